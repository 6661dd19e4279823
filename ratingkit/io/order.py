"""Puts the games in the order of play."""

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of, group_ids, played_late, round_numbers, round_order
from ratingkit.history.origins import legacy_rows, unapproved_rows
from ratingkit.io.stack import Stack
from ratingkit.kernel import Flags, Ints, contiguous, loop

_UNNUMBERED = 5 * 10**6
"""A round such as "group" or "play-off" comes after the numbered rounds, and before the named ones."""


def put_in_order(games: Stack) -> None:
    """Sort the games by date, and those of one event and one day by round. Otherwise they stay as they were listed."""
    games.sort("date")
    if "round" in games.frame:
        _sort_rounds(games)
        _mark_postponed(games)


def _sort_rounds(games: Stack) -> None:
    """Sort each table's games of one event and one moment by round, within the places that they have.

    With no dates, a round that comes again may be the event's next edition. So only a falling order is turned.
    """
    frame = games.frame
    rounds = np.where(legacy_rows(games.places), 0, round_numbers(frame))
    moments = contiguous(frame["date"].to_numpy().view(np.int64), np.int64)
    events = codes_of(frame, "event") + 1
    is_early = np.zeros(len(frame), bool)
    _mark_early(
        contiguous(rounds, np.int32), events, moments, np.full(events.max(initial=0) + 1, -1, np.int32), is_early
    )
    if not is_early.any():
        return
    group = group_ids(events, pd.factorize(moments)[0], codes_of(frame, "list"), games.places.file)
    order = np.select([rounds > 0, rounds < 0], [rounds, round_order(-1) + 1 + rounds], _UNNUMBERED)
    steps = pd.Series(order)[rounds != 0].groupby(group[rounds != 0]).diff()
    unsorted = np.unique(group[steps.index[steps < 0]])
    if frame["date"].isna().any():
        unsorted = np.setdiff1d(unsorted, group[steps.index[steps > 0]])
    rows = np.flatnonzero(np.isin(group, unsorted))
    positions = np.arange(len(frame))
    positions[rows[np.argsort(group[rows], kind="stable")]] = rows[np.lexsort((order[rows], group[rows]))]
    games.keep(positions)


@loop
def _mark_early(rounds: Ints, events: Ints, moments: Positions, last_row: Ints, is_early: Flags) -> None:
    """Set `is_early` for the rows of an earlier round than their event's last row of the same moment."""
    for row in range(len(rounds)):
        if rounds[row] != 0:
            last = last_row[events[row]]
            if last >= 0 and moments[last] == moments[row]:
                is_early[row] = round_order(rounds[row]) < round_order(rounds[last])
            last_row[events[row]] = row


def _mark_postponed(games: Stack) -> None:
    """Set `played_late` on the games of a round that was postponed until after the round that opened the event.

    The flag is stored with the games, so that an approval's events stay as they were when it was made.
    """
    frame = games.frame
    if frame["date"].notna().all() and (late := played_late(frame) & unapproved_rows(games.places)).any():
        frame["played_late"] = late | frame.get("played_late", False)

"""A voided game moves no rating, but what it prints of a newcomer's rating is still where that player starts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ratingkit.engine.schedule import schedule_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.rules import RuleBook


def with_printed_starts(history: History, book: RuleBook, rows: Sequence[int], voided: Sequence[int]) -> History:
    """The history, with the starts of the players in these `rows` printed at their first games that are not `voided`.

    So the start is among the games that count, and an approval needs nothing else to compute it again.
    """
    if not {"rating1", "rating2"} & set(history.games):
        return history
    try:
        schedule = schedule_of(history, book)
    except InputError:  # these rules give no list, and say why when they are asked for one
        return history
    games, pairings, event = history.games.copy(), schedule.pairings, history.events.of_row
    seats = np.union1d(pairings.first[list(rows)], pairings.second[list(rows)])
    for seat in seats[seats >= 0]:
        is_first = pairings.first == seat
        remaining = np.setdiff1d(np.flatnonzero(is_first | (pairings.second == seat)), voided)
        opening = remaining[np.isin(event[remaining], event[remaining[:1]])]
        printed = np.where(is_first[opening], pairings.printed1[opening], pairings.printed2[opening])
        if len(opening) and np.isnan(printed).all() and not np.isnan(schedule.printed_start[seat]):
            games.loc[opening[0], "rating1" if is_first[opening[0]] else "rating2"] = schedule.printed_start[seat]
    return replace(history, games=games)

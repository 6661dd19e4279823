"""Keeps a newcomer's starting rating when the game that prints it is voided.

A game "prints" a rating when its row gives one, in the column `rating1` or `rating2`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ratingkit.engine.schedule import schedule_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.vocabulary import NATIONAL_STARTS
from ratingkit.rules import RuleBook


def with_printed_starts(history: History, book: RuleBook, rows: Sequence[int], voided: Sequence[int]) -> History:
    """Return the history with the starting ratings of the players in `rows` copied to their first games not `voided`.

    The start is then among the games that count, so an approval needs nothing else to compute it again.
    """
    if not {"rating1", "rating2", *NATIONAL_STARTS} & set(history.games):
        return history
    try:
        schedule = schedule_of(history, book)
    except InputError:  # these rules give no list, and say why when they are asked for one
        return history
    games = history.games.copy()
    pairings = schedule.pairings
    event = history.events.of_row
    seats = np.union1d(pairings.first[list(rows)], pairings.second[list(rows)])
    for seat in seats[seats >= 0]:
        is_first = pairings.first == seat
        remaining = np.setdiff1d(np.flatnonzero(is_first | (pairings.second == seat)), voided)
        first_event = remaining[np.isin(event[remaining], event[remaining[:1]])]
        printed = np.where(is_first[first_event], pairings.printed1[first_event], pairings.printed2[first_event])
        if len(first_event) and np.isnan(printed).all() and not np.isnan(schedule.printed_start[seat]):
            games.loc[first_event[0], "rating1" if is_first[first_event[0]] else "rating2"] = schedule.printed_start[
                seat
            ]
    return replace(history, games=games)

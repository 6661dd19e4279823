"""The rated games as the machine takes them: a lane for each player of each, in batches that can be worked at once."""

from typing import NamedTuple

import numpy as np

from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Codes, Ints, allocating_loop

BATCH = 256
"""Lanes in a batch: enough to share the cost of a step, and few enough to stay in the cache."""


class Lanes(NamedTuple):
    """`own` and `other` are the two sides, and `side` is +1 or −1. In a period, a player's lanes lie side by side."""

    seat: Ints
    row: Ints
    own: Ints
    other: Ints
    side: Codes
    batch_starts: Ints
    period_starts: Ints
    """The first batch of each period, unless every game is one."""
    widest: int


def lanes_of(pairings: Pairings, seats: int, period: Ints | None) -> Lanes:
    """`period` is each row's, or None if games are rated one by one."""
    seat, row, side = _by_game(pairings)
    period_starts: Ints = np.zeros(0, np.int32)
    if period is None:
        starts = _independent(seat, row, seats)
    else:
        order = np.argsort(period[row].astype(np.int64) * seats + seat, kind="stable")
        seat, row, side = seat[order], row[order], side[order]
        starts = _whole_players(seat, period[row])
        numbers = np.arange(period.max(initial=-1) + 2)
        period_starts = np.searchsorted(period[row[starts[:-1]]], numbers).astype(np.int32)
    first, second = pairings.first[row], pairings.second[row]
    own = np.where(side > 0, first, second) if len(pairings.team_seats) else seat
    return Lanes(
        seat,
        row,
        own,
        np.where(side > 0, second, first),
        side,
        starts,
        period_starts,
        int(np.diff(starts).max(initial=1)),
    )


@allocating_loop
def _by_game(pairings: Pairings) -> tuple[Ints, Ints, Codes]:
    rows, room = np.flatnonzero(pairings.outcome == PLAYED), 0
    for row in rows:
        room += side_size(pairings, pairings.first[row]) + side_size(pairings, pairings.second[row])
    seat, of_row, sign, lane = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int8), 0
    for row in rows:
        for own_sign, side in ((1, pairings.first[row]), (-1, pairings.second[row])):
            for position in range(side_size(pairings, side)):
                seat[lane], of_row[lane], sign[lane] = member(pairings, side, position), row, own_sign
                lane += 1
    return seat, of_row, sign


@allocating_loop
def _independent(seat: Ints, row: Ints, seats: int) -> Ints:
    """Runs of games in which nobody plays twice, so that none waits for the result of another."""
    starts, latest, game_start = [0], np.full(seats, -1), 0
    for lane in range(len(seat)):
        if row[lane] != row[game_start]:
            game_start = lane
        if game_start > starts[-1] and (latest[seat[lane]] >= starts[-1] or lane - starts[-1] >= BATCH):
            starts.append(game_start)
        latest[seat[lane]] = lane
    if len(seat):
        starts.append(len(seat))
    return np.array(starts, np.int32)


@allocating_loop
def _whole_players(seat: Ints, period: Ints) -> Ints:
    """Runs of lanes within one period, which part no player's games."""
    starts = [0]
    for lane in range(1, len(seat) + 1):
        closes = lane == len(seat) or period[lane] != period[lane - 1]
        if closes or (seat[lane] != seat[lane - 1] and lane - starts[-1] >= BATCH):
            starts.append(lane)
    return np.array(starts, np.int32)

"""The rated games laid out for the machine: a lane for each player of each game, in batches evaluated at once."""

from typing import NamedTuple

import numpy as np

from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Codes, Ints, allocating_loop

BATCH_SIZE = 256
"""Lanes in a batch: enough to share the cost of a step, and few enough to stay in the cache."""


class Lanes(NamedTuple):
    """Parallel arrays with a lane for each player of each rated game.

    `sign` is +1 on the game's first side and −1 on its second. Within a period, a player's lanes are adjacent.
    """

    seat: Ints
    row: Ints
    own_side: Ints
    opponent_side: Ints
    sign: Codes
    batch_starts: Ints
    period_starts: Ints
    """The first batch of each period. It is empty if games are rated one by one."""
    largest_batch: int


def lanes_of(pairings: Pairings, seats: int, period: Ints | None) -> Lanes:
    """Lay the played games out as lanes. `period` is each row's period, or None if games are rated one by one."""
    seat, row, sign = _lanes_in_game_order(pairings)
    period_starts: Ints = np.zeros(0, np.int32)
    if period is None:
        starts = _game_batch_starts(seat, row, seats)
    else:
        order = np.argsort(period[row].astype(np.int64) * seats + seat, kind="stable")
        seat, row, sign = seat[order], row[order], sign[order]
        starts = _period_batch_starts(seat, period[row])
        numbers = np.arange(period.max(initial=-1) + 2)
        period_starts = np.searchsorted(period[row[starts[:-1]]], numbers).astype(np.int32)
    first, second = pairings.first[row], pairings.second[row]
    own_side = np.where(sign > 0, first, second) if len(pairings.team_seats) else seat
    return Lanes(
        seat,
        row,
        own_side,
        np.where(sign > 0, second, first),
        sign,
        starts,
        period_starts,
        int(np.diff(starts).max(initial=1)),
    )


@allocating_loop
def _lanes_in_game_order(pairings: Pairings) -> tuple[Ints, Ints, Codes]:
    """Return the seat, row and sign of each lane."""
    rows = np.flatnonzero(pairings.outcome == PLAYED)
    count = 0
    for row in rows:
        count += side_size(pairings, pairings.first[row]) + side_size(pairings, pairings.second[row])
    seat, of_row, sign = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int8)
    lane = 0
    for row in rows:
        for side_sign, side in ((1, pairings.first[row]), (-1, pairings.second[row])):
            for position in range(side_size(pairings, side)):
                seat[lane], of_row[lane], sign[lane] = member(pairings, side, position), row, side_sign
                lane += 1
    return seat, of_row, sign


@allocating_loop
def _game_batch_starts(seat: Ints, row: Ints, seats: int) -> Ints:
    """Split the lanes into batches in which nobody plays twice, so that no game needs the result of another."""
    starts, latest, game_start = [0], np.full(seats, -1), 0
    for lane in range(len(seat)):
        if row[lane] != row[game_start]:
            game_start = lane
        if game_start > starts[-1] and (latest[seat[lane]] >= starts[-1] or lane - starts[-1] >= BATCH_SIZE):
            starts.append(game_start)
        latest[seat[lane]] = lane
    if len(seat):
        starts.append(len(seat))
    return np.array(starts, np.int32)


@allocating_loop
def _period_batch_starts(seat: Ints, period: Ints) -> Ints:
    """Split the lanes into batches that stay within one period and keep each player's games together."""
    starts = [0]
    for lane in range(1, len(seat) + 1):
        closes = lane == len(seat) or period[lane] != period[lane - 1]
        if closes or (seat[lane] != seat[lane - 1] and lane - starts[-1] >= BATCH_SIZE):
            starts.append(lane)
    return np.array(starts, np.int32)

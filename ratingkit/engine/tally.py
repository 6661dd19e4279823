"""The sums of an event that is rated as a whole: each player's games, points and opponents, and the field."""

from typing import NamedTuple

import numpy as np

from ratingkit.engine.groups import Groups, entries_of, game_at, largest_group, positions_of
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import Printed, printed_or
from ratingkit.kernel import Floats, Records, kernel, records


class Participant(NamedTuple):
    """One player's figures in an event."""

    rating: float
    games: float
    points: float
    opponents_average: float


class FieldTotals(NamedTuple):
    """The number and average rating of the players with a rated game in an event."""

    size: float
    average: float


class Sums:
    """One entry's running totals: games, points and the opponents' ratings."""

    games: float
    points: float
    opponents: float


class Tally(NamedTuple):
    """The state for rating whole events: each entry's rating in `used`, and the `sums` of the event that is closing."""

    groups: Groups
    used: Floats
    sums: Records[Sums]


def new_tally(groups: Groups) -> Tally:
    return Tally(groups, np.empty(len(groups.seats)), records(Sums, largest_group(groups)))


@kernel
def take_ratings(rules: Printed, pairings: Pairings, tally: Tally, event: int, rating: Floats) -> None:
    """Store the rating that each entry brings to an event. If several are printed, the first is used."""
    groups, places = tally.groups, positions_of(tally.groups, event)
    for entry in entries_of(groups, event):
        tally.used[entry] = rating[groups.seats[entry]]
    if rules.printed_ratings:
        for position in range(places.stop - 1, places.start - 1, -1):
            for entry, printed in (
                (groups.entry1[position], pairings.printed1),
                (groups.entry2[position], pairings.printed2),
            ):
                if entry >= 0:
                    tally.used[entry] = printed_or(rules, printed, groups.rows[position], tally.used[entry])


@kernel
def _entry_sums(tally: Tally, event: int, entry: int) -> Sums:
    return tally.sums[max(entry - tally.groups.entry_starts[event], 0)]


@kernel
def count_game(tally: Tally, event: int, position: int, result: float) -> tuple[float, float]:
    """Add the game at a position to both players' sums, and return their ratings."""
    _, first, second = game_at(tally.groups, position)
    for entry, opponent, score in ((first, second, result), (second, first, 1 - result)):
        sums = _entry_sums(tally, event, entry)
        sums.games += 1
        sums.points += score
        sums.opponents += tally.used[opponent]
    return tally.used[first], tally.used[second]


@kernel
def field_of(tally: Tally, event: int) -> FieldTotals:
    size, total = 0.0, 0.0
    for entry in entries_of(tally.groups, event):
        if _entry_sums(tally, event, entry).games:
            size += 1
            total += tally.used[entry]
    return FieldTotals(size, total / size)


@kernel
def take_entry(tally: Tally, event: int, entry: int) -> Participant:
    """Return one player's figures, and clear their sums for the next event."""
    sums = _entry_sums(tally, event, entry)
    participant = Participant(tally.used[entry], sums.games, sums.points, sums.opponents / sums.games)
    sums.games = sums.points = sums.opponents = 0.0
    return participant

"""The sums of an event that is rated as a whole: each player's games, points and opponents, and the field."""

from typing import NamedTuple

import numpy as np

from ratingkit.engine.groups import Groups, entries_of, game_at, largest_group, places_of
from ratingkit.engine.schedule import Pairings
from ratingkit.engine.sides import Printed, or_printed
from ratingkit.kernel import Floats, Records, kernel, records


class Participant(NamedTuple):
    """One player in an event."""

    rating: float
    games: float
    points: float
    opponents_average: float


class FieldTotals(NamedTuple):
    """Everybody with a rated game in an event."""

    size: float
    average: float


class Sums:
    games: float
    points: float
    opponents: float


class Tally(NamedTuple):
    """The rating that each entry brought, and the sums of the entries of the one event that is closing."""

    groups: Groups
    used: Floats
    sums: Records[Sums]


def new_tally(groups: Groups) -> Tally:
    return Tally(groups, np.empty(len(groups.seats)), records(Sums, largest_group(groups)))


@kernel
def take_ratings(rules: Printed, pairings: Pairings, tally: Tally, event: int, rating: Floats) -> None:
    """Note the rating that each entry brings to an event. Of several printed ones, the first holds."""
    groups, places = tally.groups, places_of(tally.groups, event)
    for entry in entries_of(groups, event):
        tally.used[entry] = rating[groups.seats[entry]]
    if rules.printed_ratings:
        for at in range(places.stop - 1, places.start - 1, -1):
            for entry, printed in ((groups.entry1[at], pairings.printed1), (groups.entry2[at], pairings.printed2)):
                if entry >= 0:
                    tally.used[entry] = or_printed(rules, printed, groups.rows[at], tally.used[entry])


@kernel
def _sums(tally: Tally, event: int, entry: int) -> Sums:
    return tally.sums[max(entry - tally.groups.entry_starts[event], 0)]


@kernel
def count_game(tally: Tally, event: int, at: int, result: float) -> tuple[float, float]:
    """Add the game at a place to both players' sums, and give their ratings."""
    _, first, second = game_at(tally.groups, at)
    for own, other, score in ((first, second, result), (second, first, 1 - result)):
        sums = _sums(tally, event, own)
        sums.games += 1
        sums.points += score
        sums.opponents += tally.used[other]
    return tally.used[first], tally.used[second]


@kernel
def field_of(tally: Tally, event: int) -> FieldTotals:
    size, total = 0.0, 0.0
    for entry in entries_of(tally.groups, event):
        if _sums(tally, event, entry).games:
            size, total = size + 1, total + tally.used[entry]
    return FieldTotals(size, total / size)


@kernel
def take_entry(tally: Tally, event: int, entry: int) -> Participant:
    """One player's figures, which are then cleared for the next event."""
    sums = _sums(tally, event, entry)
    taken = Participant(tally.used[entry], sums.games, sums.points, sums.opponents / sums.games)
    sums.games = sums.points = sums.opponents = 0.0
    return taken

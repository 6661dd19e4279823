"""How duels and round robins move the league's Elo (§2)."""

from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, expectation, in_force
from ratingkit.engine.groups import Groups, take_ratings
from ratingkit.engine.journal import Journal, Place, mark, place_of, record, settle
from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.engine.sides import or_printed, pay_share, side_rating
from ratingkit.history.results import FORFEIT, PLAYED
from ratingkit.kernel import Floats, Ints, Rules, kernel, loop


class Duel(NamedTuple):
    own: float
    opponent: float
    expected: float
    score: float
    k: float
    members: float


class RoundRobin(NamedTuple):
    own: float
    average: float
    expected: float
    games: float
    points: float
    k: float


class State(NamedTuple):
    """Each seat's E and games; and each round-robin entry's opening E, rated games and points."""

    rating: Floats
    games: Floats
    used: Floats
    counted: Floats
    points: Floats


@kernel
def status(rules: Rules, outcome: int, notice: float) -> int:
    """A no-show is rated as a loss, unless there was notice enough."""
    if outcome == FORFEIT:
        return lines.NOTICE if notice >= rules.notice_hours else lines.RATED
    return lines.RATED if outcome == PLAYED else lines.UNPLAYED


@kernel
def _pay(rules: Rules, pairings: Pairings, state: State, journal: Journal, place: Place, side: int, duel: Duel) -> None:
    change, size = formulas.elo_change(duel.k, duel.score, duel.expected), side_size(pairings, side)
    for position in range(size):
        seat = member(pairings, side, position)
        pay_share(journal, place, rules, seat, state.rating, state.games, change, size, position, duel)


@kernel
def _duel(book: Compiled, rules: Rules, pairings: Pairings, state: State, journal: Journal, row: int) -> None:
    first, second, score = pairings.first[row], pairings.second[row], pairings.result[row]
    own = or_printed(rules, pairings.printed1, row, side_rating(rules, pairings, first, state.rating))
    other = or_printed(rules, pairings.printed2, row, side_rating(rules, pairings, second, state.rating))
    expected = expectation(book, rules, rules.expectation, own - other)
    mark(journal, row, lines.RATED, expected)
    place, sizes = place_of(pairings.day[row], row, rules), (side_size(pairings, first), side_size(pairings, second))
    _pay(rules, pairings, state, journal, place, first, Duel(own, other, expected, score, rules.k, float(sizes[0])))
    _pay(
        rules,
        pairings,
        state,
        journal,
        place,
        second,
        Duel(other, own, 1 - expected, 1 - score, rules.k, float(sizes[1])),
    )


@kernel
def _round_robin(
    book: Compiled,
    rules: Rules,
    pairings: Pairings,
    notice: Floats,
    groups: Groups,
    state: State,
    journal: Journal,
    group: int,
) -> None:
    for at in range(groups.row_starts[group], groups.row_starts[group + 1]):
        row, first, second = groups.rows[at], groups.entry1[at], groups.entry2[at]
        found, forecast = status(rules, pairings.outcome[row], notice[row]), np.nan
        if found == lines.RATED:
            for entry, score in ((first, pairings.result[row]), (second, 1 - pairings.result[row])):
                state.counted[entry] += 1
                state.points[entry] += score
            if len(journal.status):
                forecast = expectation(
                    book, rules, rules.round_robin_expectation, state.used[first] - state.used[second]
                )
        mark(journal, row, found, forecast)
    entries = range(groups.entry_starts[group], groups.entry_starts[group + 1])
    players, total = 0, 0.0
    for entry in entries:
        if state.counted[entry]:
            players, total = players + 1, total + state.used[entry]
    place = place_of(pairings.day[groups.last_row[group]], groups.last_row[group], rules)
    for entry in entries:
        if state.counted[entry]:
            own, games, seat = state.used[entry], state.counted[entry], groups.seats[entry]
            expected = expectation(book, rules, rules.round_robin_expectation, own - total / players)
            change = formulas.elo_change(rules.k, state.points[entry] / games, expected)
            record(
                journal,
                place,
                seat,
                lines.EVENT,
                change,
                RoundRobin(own, total / players, expected, games, state.points[entry], rules.k),
            )
            settle(journal, place, seat, state.rating, change, rules.rounding)
            state.games[seat] += games


@loop
def row_by_row(
    book: Compiled,
    pairings: Pairings,
    notice: Floats,
    group_of: Ints,
    groups: Groups,
    state: State,
    journal: Journal,
    start: int,
    end: int,
) -> None:
    for row in range(start, end):
        group = group_of[row]
        rules = in_force(book, pairings.day[row if group < 0 else groups.first_row[group]])
        if group < 0:
            found = status(rules, pairings.outcome[row], notice[row])
            if found == lines.RATED:
                _duel(book, rules, pairings, state, journal, row)
            else:
                mark(journal, row, found, np.nan)
            continue
        if row == groups.first_row[group]:
            take_ratings(rules, pairings, groups, group, state.rating, state.used)
        if row == groups.last_row[group]:
            _round_robin(book, rules, pairings, notice, groups, state, journal, group)

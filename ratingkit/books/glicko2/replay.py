"""The loop of Glicko-2, with a period each month."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from ratingkit.books.glicko2.clauses import UNIT, evidence, expected_score, idle_variance, rate_month, weight
from ratingkit.books.glicko2.keys import Rules
from ratingkit.days import day_of, period_of
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine, Spans
from ratingkit.engine.groups import OPEN, Agenda, Groups, entries_of, largest_group, periods_of, positions_of
from ratingkit.engine.journal import (
    EVENT,
    RATED,
    UNPLAYED,
    Journal,
    Place,
    mark,
    mark_ratings,
    place_of,
    record,
    round_and_apply,
)
from ratingkit.engine.schedule import Pairings
from ratingkit.formulas import UNROUNDED
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints, Records, kernel, loop, records


class Month(NamedTuple):
    """The working of one player's month, as the journal records it."""

    rating: float
    rd: float
    games: float
    points: float
    expected: float
    surprise: float
    volatility: float
    new_rd: float


class PlayerMonth:
    """One player in the open month: their values at its start, and sums over their games."""

    rating: float
    variance: float
    weight: float
    information: float
    surprise: float
    games: float
    points: float
    expected: float


class State(NamedTuple):
    """The replay's state. `variance` is φ² as it stood before the month `since`."""

    rating: Floats
    games: Floats
    variance: Floats
    volatility: Floats
    since: Ints
    entries: Records[PlayerMonth]


class Months(NamedTuple):
    """The games grouped by month, with each month's `number` since 1970, its first day, and the agenda."""

    groups: Groups
    number: Ints
    first_day: Ints
    agenda: Agenda


@kernel
def _open_month(groups: Groups, state: State, group: int, month: int) -> None:
    """Store each player's rating and variance at the start of a month, and reset their sums."""
    for index, entry in enumerate(entries_of(groups, group)):
        seat, player = groups.seats[entry], state.entries[index]
        player.variance = idle_variance(state.variance[seat], state.volatility[seat], month - state.since[seat])
        player.rating, player.weight = state.rating[seat], weight(player.variance)
        player.information = player.surprise = player.games = player.points = player.expected = 0.0


@kernel
def _add_game(player: PlayerMonth, expected: float, g: float, score: float) -> None:
    information, surprise = evidence(g, score, expected)
    player.information += information
    player.surprise += surprise
    player.games += 1
    player.points += score
    player.expected += expected


@kernel
def _add_games(pairings: Pairings, groups: Groups, state: State, journal: Journal, group: int) -> None:
    """Add a month's games to both players' sums, and record each game's status and forecast."""
    offset = groups.entry_starts[group]
    for index in positions_of(groups, group):
        row = groups.rows[index]
        if pairings.outcome[row] != PLAYED:
            mark(journal, row, UNPLAYED, np.nan)
            continue
        first, second = state.entries[groups.entry1[index] - offset], state.entries[groups.entry2[index] - offset]
        expected1 = expected_score(first.rating, second.rating, second.weight)
        expected2 = expected_score(second.rating, first.rating, first.weight)
        _add_game(first, expected1, second.weight, pairings.result[row])
        _add_game(second, expected2, first.weight, 1 - pairings.result[row])
        if len(journal.status):
            forecast = expected_score(first.rating, second.rating, weight(first.variance + second.variance))
            mark(journal, row, RATED, forecast)
            mark_ratings(journal, row, first.rating, second.rating)


@kernel
def _update_player(rules: Rules, state: State, journal: Journal, place: Place, seat: int, player: PlayerMonth) -> None:
    """Update a player's rating, variance and volatility at the end of a month."""
    update = rate_month(rules, player.variance, state.volatility[seat], player.information, player.surprise)
    if len(journal.wanted):
        rd, new_rd = UNIT * sqrt(player.variance), UNIT * sqrt(update.variance)
        month = Month(
            player.rating, rd, player.games, player.points, player.expected, player.surprise, update.volatility, new_rd
        )
        record(journal, place, seat, EVENT, update.change, month)
    round_and_apply(journal, place, seat, state.rating, update.change, UNROUNDED)
    state.variance[seat], state.volatility[seat] = update.variance, update.volatility
    state.games[seat] += player.games


@loop
def _rate_months(
    book: Compiled, pairings: Pairings, months: Months, state: State, journal: Journal, start: int, end: int
) -> None:
    """Carry out a range of the agenda: open a month, or close it and update everybody who played in it."""
    groups, agenda = months.groups, months.agenda
    for step in range(start, end):
        group = agenda.item[step]
        if agenda.action[step] == OPEN:
            _open_month(groups, state, group, months.number[group])
            continue
        _add_games(pairings, groups, state, journal, group)
        rules: Rules = in_force(book, months.first_day[group])
        place = place_of(day_of(agenda.moment[step]), groups.last_row[group], rules)
        for index, entry in enumerate(entries_of(groups, group)):
            if state.entries[index].games:
                _update_player(rules, state, journal, place, groups.seats[entry], state.entries[index])
                state.since[groups.seats[entry]] = months.number[group] + 1


class Glicko2Engine(Engine):
    """Glicko-2's replay, which keeps a deviation and a volatility beside each rating, and updates them monthly."""

    names_events = False

    def prepare(self) -> None:
        """Group the games by month, and start each player at their listed RD and volatility, or else the book's."""
        self.schedule.require_dates()
        self.months, self.spans = self.cached("months", self._months)
        rules: Rules = self.in_force(self.debuts())
        rd, volatility = self.schedule.listed_values("rd"), self.schedule.listed_values("volatility")
        # Doubt about a rating grows from the start of the history, and about a newcomer from their first game.
        doubt_from = np.where(np.isnan(rd), self.schedule.first_day, self.pairings.day[:1].sum())
        self.state = State(
            self.rating,
            self.games,
            variance=(np.where(rd > 0, rd, rules.rd) / UNIT) ** 2,
            volatility=np.where(volatility > 0, volatility, rules.volatility),
            since=period_of(doubt_from, "month"),
            entries=records(PlayerMonth, largest_group(self.months.groups)),
        )

    def advance(self, moment: int) -> None:
        """Open and close the months that are due by a moment."""
        steps = self.take_range(self.months.agenda.until(moment))
        _rate_months(self.compiled, self.pairings, self.months, self.state, self.journal, *steps)

    def columns(self) -> dict[str, Floats]:
        """Return each seat's volatility, and its RD as it has grown over the idle months up to the list's day."""
        state = self.state
        variance = idle_variance(state.variance, state.volatility, period_of(self.on + 1, "month") - state.since)
        return {"rd": UNIT * np.sqrt(variance), "volatility": state.volatility}

    def _months(self) -> tuple[Months, Spans]:
        """Return the games grouped by month, and each month's first day of play and closing day."""
        groups, first, last, agenda = periods_of(self.schedule, "month")
        spans = Spans(self.pairings.day[groups.first_row], last)
        return Months(groups, period_of(first, "month"), first, agenda), spans

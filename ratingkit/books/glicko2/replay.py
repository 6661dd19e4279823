"""Glicko-2, by the steps of Glickman's "Example of the Glicko-2 system", with a period each month."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.days import period_of
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.groups import CLOSE, Agenda, Groups, by_calendar
from ratingkit.engine.journal import Journal, mark, place_of, record, settle
from ratingkit.engine.schedule import Pairings
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Floats, Ints, Rules, exp, kernel, loop
from ratingkit.text.language import Message

UNIT = 173.7178
"""Rating points in one unit of Glicko-2's own scale."""
_SCALE = UNIT * 2.302585092994046
RATING, VARIANCE, WEIGHT, INFORMATION, SURPRISE, GAMES, POINTS, EXPECTED = range(8)


class Month(NamedTuple):
    own: float
    rd: float
    games: float
    points: float
    expected: float
    surprise: float
    volatility: float
    new_rd: float


class State(NamedTuple):
    """`variance` is φ² as it stood before the month `since`. `work` has a row for each entry of the open month."""

    rating: Floats
    games: Floats
    variance: Floats
    volatility: Floats
    since: Ints
    work: Any


@kernel
def weight(variance: float) -> float:
    """g(φ): how much an opponent counts, given the doubt about their rating (step 3)."""
    return float(1 / np.sqrt(1 + 3 * variance / np.pi**2))


@kernel
def _imbalance(step: float, square: float, spread: float, jump: float, tau: float) -> float:
    """Glickman's f at x = ln σ² + step."""
    grown = square * exp(step)
    return float(grown * (jump - spread - grown) / (2 * (spread + grown) ** 2) - step / tau**2)


@kernel
def new_volatility(volatility: float, spread: float, jump: float, tau: float) -> float:
    """σ′ by the Illinois algorithm (step 5), where `spread` is φ² + v and `jump` is Δ²."""
    square = volatility * volatility
    a, b = 0.0, np.log((jump - spread) / square) if jump > spread else -tau
    at_a, at_b = _imbalance(a, square, spread, jump, tau), _imbalance(b, square, spread, jump, tau)
    while jump <= spread and at_b < 0:
        b -= tau
        at_b = _imbalance(b, square, spread, jump, tau)
    for _ in range(100):
        if abs(b - a) <= 1e-6 or abs(at_b) * tau**2 <= 1e-7:
            break
        c = a + (a - b) * at_a / (at_b - at_a)
        at_c = _imbalance(c, square, spread, jump, tau)
        a, at_a = (b, at_b) if at_c * at_b <= 0 else (a, at_a / 2)
        b, at_b = c, at_c
    return float(volatility * exp(b / 2))


@kernel
def _close(
    rules: Rules, pairings: Pairings, groups: Groups, state: State, journal: Journal, group: int, month: int, day: int
) -> None:
    work, offset = state.work, groups.entry_starts[group]
    for at in range(groups.row_starts[group], groups.row_starts[group + 1]):
        row, first, second = groups.rows[at], groups.entry1[at] - offset, groups.entry2[at] - offset
        if pairings.outcome[row] != PLAYED:
            mark(journal, row, lines.UNPLAYED, np.nan)
            continue
        for own, other, score in ((first, second, pairings.result[row]), (second, first, 1 - pairings.result[row])):
            g = work[other, WEIGHT]
            expected = formulas.logistic(g * (work[own, RATING] - work[other, RATING]), _SCALE)
            work[own, INFORMATION] += g * g * expected * (1 - expected)
            work[own, SURPRISE] += g * (score - expected)
            work[own, GAMES] += 1
            work[own, POINTS] += score
            work[own, EXPECTED] += expected
        if len(journal.status):
            g = weight(work[first, VARIANCE] + work[second, VARIANCE])
            mark(journal, row, lines.RATED, formulas.logistic(g * (work[first, RATING] - work[second, RATING]), _SCALE))
    place = place_of(day, groups.last_row[group], rules)
    for entry in range(groups.entry_starts[group + 1] - offset):
        seat, own = groups.seats[offset + entry], work[entry]
        if own[GAMES]:
            v = 1 / max(own[INFORMATION], 1e-100)
            volatility = new_volatility(state.volatility[seat], own[VARIANCE] + v, (v * own[SURPRISE]) ** 2, rules.tau)
            variance = 1 / (1 / (own[VARIANCE] + volatility**2) + own[INFORMATION])
            change = UNIT * variance * own[SURPRISE]
            if len(journal.wanted):
                old, new = UNIT * np.sqrt(own[VARIANCE]), UNIT * np.sqrt(variance)
                working = Month(
                    own[RATING], old, own[GAMES], own[POINTS], own[EXPECTED], own[SURPRISE], volatility, new
                )
                record(journal, place, seat, lines.EVENT, change, working)
            settle(journal, place, seat, state.rating, change, formulas.UNROUNDED)
            state.variance[seat], state.volatility[seat], state.since[seat] = variance, volatility, month + 1
            state.games[seat] += own[GAMES]


@kernel
def idle_variance(variance: Any, volatility: Any, months: Any) -> Any:
    """φ² after months without a game (step 6)."""
    return variance + np.maximum(months, 0) * volatility**2


@loop
def _month_by_month(
    book: Compiled,
    pairings: Pairings,
    groups: Groups,
    months: Ints,
    state: State,
    journal: Journal,
    agenda: Agenda,
    start: int,
    end: int,
) -> None:
    for at in range(start, end):
        group = agenda.item[at]
        if agenda.action[at] == CLOSE:
            rules = in_force(book, agenda.moment[at - 1] // 2)
            _close(rules, pairings, groups, state, journal, group, months[group], agenda.moment[at] // 2)
            continue
        offset = groups.entry_starts[group]
        for entry in range(groups.entry_starts[group + 1] - offset):
            seat = groups.seats[offset + entry]
            variance = idle_variance(state.variance[seat], state.volatility[seat], months[group] - state.since[seat])
            state.work[entry, RATING], state.work[entry, VARIANCE] = state.rating[seat], variance
            state.work[entry, WEIGHT] = weight(variance)
            for column in range(INFORMATION, EXPECTED + 1):
                state.work[entry, column] = 0.0


class Glicko2(Engine):
    def prepare(self) -> None:
        self.need_dates()
        self.groups, self.months, self.closing, self.agenda = self.kept("months", self._months)
        rules, rd, volatility = (
            self.in_force(self.entered),
            self.schedule.given("rd"),
            self.schedule.given("volatility"),
        )
        # Doubt about a rating grows from the start of the history, and about a newcomer from their first game.
        known = np.where(np.isnan(rd), self.schedule.first_day, self.pairings.day[:1].sum())
        self.state = State(
            self.rating,
            self.games,
            (np.where(rd > 0, rd, rules["rd"]) / UNIT) ** 2,
            np.where(volatility > 0, volatility, rules["volatility"]),
            period_of(known, "month"),
            np.empty((np.diff(self.groups.entry_starts).max(initial=0), EXPECTED + 1)),
        )

    def advance(self, moment: int) -> None:
        stretch = self.stretch(self.agenda.until(moment))
        _month_by_month(
            self.compiled, self.pairings, self.groups, self.months, self.state, self.journal, self.agenda, *stretch
        )

    def last_day(self) -> int:
        return int(self.closing[-1])

    def columns(self) -> dict[str, Any]:
        state = self.state
        variance = idle_variance(state.variance, state.volatility, period_of(self.on + 1, "month") - state.since)
        return {"rd": UNIT * np.sqrt(variance), "volatility": state.volatility}

    def closing_remarks(self) -> Iterator[Message]:
        yield from super().closing_remarks()
        yield from self.unfinished(self.pairings.day[self.groups.first_row], self.closing)

    def _months(self) -> tuple[Groups, Ints, Ints, Agenda]:
        groups, first, last, agenda = by_calendar(self.schedule, "month")
        return groups, period_of(first, "month"), last, agenda


ENGINE = Glicko2

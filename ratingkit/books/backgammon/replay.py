"""The backgammon federation's tournament rating, with reliability points."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.days import day_date, day_number, period_of, period_start
from ratingkit.engine import journal as lines
from ratingkit.engine.categories import by_category
from ratingkit.engine.compiled import Compiled, expectation, in_force
from ratingkit.engine.engine import Engine, Stop
from ratingkit.engine.groups import (
    CLOSE,
    OPEN,
    Agenda,
    Groups,
    agenda_of,
    event_agenda,
    grouped,
    refuse_unclear,
    take_ratings,
)
from ratingkit.engine.journal import Journal, mark, place_of, record, settle
from ratingkit.engine.schedule import Pairings
from ratingkit.errors import InputError
from ratingkit.history.events import ROUND_ROBIN, codes_of, count_cycles
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Floats, Ints, Rules, kernel, loop
from ratingkit.text.language import Message, msg

CATEGORIES = {
    "Чемпионат России": "championship",
    "Кубок России": "cup",
    "Проф Лига": "pro-league",
    "Кубок ФСНР": "stage",
}
GAMES, POINTS, OPPONENTS = range(3)


class Event(NamedTuple):
    own: float
    average: float
    share: float
    games: float
    participants: float
    cycles: float
    expected: float
    points: float
    k: float
    reliability: float


class Decay(NamedTuple):
    before: Any
    earned: Any
    shortfall: Any
    deduction: Any


class Events(NamedTuple):
    """`cycles` is how often each pair played in a round robin, and 0 in any other event."""

    groups: Groups
    first_day: Ints
    cycles: Ints
    reliability: Floats


class State(NamedTuple):
    rating: Floats
    games: Floats
    earned: Floats
    used: Floats
    tally: Any


@kernel
def expected_points(share: float, games: float, participants: float, cycles: float) -> float:
    """M × Pe, or in a round robin H × Pe − 0.5 for each cycle (§8)."""
    return cycles * (participants * share - 0.5) if cycles else games * share


def year_end_decay(rules: Rules, rating: Any, earned: Any) -> Decay:
    """Charge for missing reliability points, stopping at the floor (§6, §7)."""
    shortfall = np.maximum(0, rules.yearly_quota - earned)
    charge = np.fmin(formulas.round_by(shortfall * rules.decay_share, rules.rounding), rules.decay_limit)
    return Decay(rating, earned, shortfall, np.minimum(charge, np.maximum(0, rating - rules.decay_floor)))


@kernel
def _close(
    book: Compiled,
    rules: Rules,
    pairings: Pairings,
    events: Events,
    state: State,
    journal: Journal,
    event: int,
    day: int,
) -> None:
    groups, tally = events.groups, state.tally
    offset, end = groups.entry_starts[event], groups.entry_starts[event + 1]
    for entry in range(end - offset):
        tally[entry, GAMES] = tally[entry, POINTS] = tally[entry, OPPONENTS] = 0.0
    for at in range(groups.row_starts[event], groups.row_starts[event + 1]):
        row, first, second = groups.rows[at], groups.entry1[at], groups.entry2[at]
        if pairings.outcome[row] != PLAYED:
            mark(journal, row, lines.UNPLAYED, np.nan)
            continue
        for own, other, score in ((first, second, pairings.result[row]), (second, first, 1 - pairings.result[row])):
            tally[own - offset, GAMES] += 1
            tally[own - offset, POINTS] += score
            tally[own - offset, OPPONENTS] += state.used[other]
        if len(journal.status):
            mark(
                journal,
                row,
                lines.RATED,
                expectation(book, rules, rules.expectation, state.used[first] - state.used[second]),
            )
    participants, total, cycles = 0.0, 0.0, float(events.cycles[event])
    for entry in range(offset, end):
        if tally[entry - offset, GAMES]:
            participants, total = participants + 1, total + state.used[entry]
    place = place_of(day, groups.last_row[event], rules)
    for entry in range(offset, end):
        games, points, seat = tally[entry - offset, GAMES], tally[entry - offset, POINTS], groups.seats[entry]
        if games:
            average = total / participants if cycles else tally[entry - offset, OPPONENTS] / games
            share = expectation(book, rules, rules.expectation, state.used[entry] - average)
            expected = expected_points(share, games, participants, cycles)
            change = formulas.elo_change(rules.k, points, expected)
            reliability = events.reliability[event]
            working = Event(
                state.used[entry], average, share, games, participants, cycles, expected, points, rules.k, reliability
            )
            record(journal, place, seat, lines.EVENT, change, working)
            settle(journal, place, seat, state.rating, change, rules.rounding)
            state.games[seat] += games
            state.earned[seat] += reliability


@loop
def _event_by_event(
    book: Compiled,
    pairings: Pairings,
    events: Events,
    state: State,
    journal: Journal,
    agenda: Agenda,
    start: int,
    end: int,
) -> None:
    for at in range(start, end):
        event = agenda.item[at]
        rules = in_force(book, events.first_day[event])
        if agenda.action[at] == OPEN:
            take_ratings(rules, pairings, events.groups, event, state.rating, state.used)
        else:
            _close(book, rules, pairings, events, state, journal, event, agenda.moment[at] // 2)


class Backgammon(Engine):
    def prepare(self) -> None:
        groups, cycles = self.kept("events", self._events)
        self.closing, self.agenda = self.kept(self.book["period"], partial(self._agenda, groups))
        reliability = by_category(self, "reliability_points", CATEGORIES, in_names=True)
        self.categorised = not np.isnan(reliability).all()
        self.events = Events(groups, self.pairings.day[groups.first_row], cycles, np.nan_to_num(reliability))
        tally = np.empty((np.diff(groups.entry_starts).max(initial=0), 3))
        self.state = State(self.rating, self.games, np.zeros(len(self.schedule)), np.empty(len(groups.seats)), tally)

    def advance(self, moment: int) -> None:
        stretch = self.stretch(self.agenda.until(moment))
        _event_by_event(self.compiled, self.pairings, self.events, self.state, self.journal, self.agenda, *stretch)

    def last_day(self) -> int:
        return int(self.closing.max())

    def stops(self) -> Iterator[Stop]:
        if self.history.dated and len(self.pairings.day):
            first = day_date(self.pairings.day[0]).year
            for year in range(min(first, self.book["decay_from"] or first), day_date(self.on).year + 1):
                yield Stop(2 * day_number(date(year, 1, 1)), partial(self.state.earned.fill, 0))
                if year >= (self.book["decay_from"] or first):
                    yield Stop(2 * day_number(date(year, 12, 31)) + 1, partial(self._end_year, date(year, 12, 31)))

    def columns(self) -> dict[str, Any]:
        """§4"""
        rules = self.in_force(self.on)
        return {"reliability": self.state.earned, "confirmed": self.state.earned >= rules.yearly_quota}

    def closing_remarks(self) -> Iterator[Message]:
        yield from super().closing_remarks()
        yield from self.unfinished(self.events.first_day, self.closing)
        due = date(day_date(self.on + 1).year, 12, 31)
        if self.history.dated and self.in_force(day_number(due)).yearly_quota:
            yield msg(
                "Ratings that are not confirmed next decay on {day}.",
                day=max(due, due.replace(year=self.book["decay_from"] or 1)),
            )

    def _end_year(self, end: date) -> None:
        day = day_number(end)
        rules, begun = self.in_force(day), day_date(self.pairings.day[0])
        if not rules.yearly_quota:
            return
        problems = []
        if begun.month > 3 and self.book["decay_from"] is None:
            problems.append(
                msg(
                    "The history begins on {day}, so that year may be incomplete. "
                    "Set decay_from to the first year whose end counts.",
                    day=begun,
                )
            )
        if not self.categorised:
            problems.append(
                msg("No event has a category, so everybody would decay. Give the categories, or set yearly_quota to 0.")
            )
        if problems:
            raise InputError(*problems)
        decay = year_end_decay(rules, self.rating, self.state.earned)
        seats = np.flatnonzero((self.entered <= day) & (decay.deduction > 0))
        after = self.rating[seats] - decay.deduction[seats]
        self.put(day, -1, seats, lines.DECAY, after, [figures[seats] for figures in decay])

    def _events(self) -> tuple[Groups, Ints]:
        refuse_unclear(self.history)
        groups = grouped(self.schedule, self.history.events.of_row)
        played = self.pairings.outcome == PLAYED
        first, second = (np.where(played, side, np.int32(-1)) for side in (self.pairings.first, self.pairings.second))
        asked = codes_of(self.history.events.table, "format") == ROUND_ROBIN
        return groups, count_cycles(first, second, groups.rows, groups.row_starts, asked, len(self.schedule))[0]

    def _agenda(self, groups: Groups) -> tuple[Ints, Agenda]:
        days, period = self.pairings.day, self.book["period"]
        if period == "event":
            return days[groups.last_row], event_agenda(groups, days)
        self.need_dates()
        number = period_of(days[groups.last_row], period)
        first, last = period_start(number, period), period_start(number + 1, period) - 1
        return last, agenda_of((OPEN, 2 * first + 1, 0), (CLOSE, 2 * last + 1, 1 + groups.last_row))


ENGINE = Backgammon

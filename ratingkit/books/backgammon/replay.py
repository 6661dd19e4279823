"""The backgammon federation's loop: event by event, with a stop at each year's end."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from ratingkit.books.backgammon.clauses import is_confirmed, rate_event, rating_change, year_end_decay
from ratingkit.books.backgammon.keys import Rules
from ratingkit.days import day_date, day_number, day_of, end_of, period_of, period_start, start_of
from ratingkit.engine import journal as lines
from ratingkit.engine.categories import by_category
from ratingkit.engine.compiled import Compiled, expectation, in_force
from ratingkit.engine.engine import Engine, Spans, Stop
from ratingkit.engine.groups import (
    CLOSE,
    OPEN,
    Agenda,
    Groups,
    agenda_of,
    build_groups,
    check_events,
    entries_of,
    event_agenda,
    positions_of,
)
from ratingkit.engine.journal import Journal, apply_change, mark, mark_ratings, place_of, record
from ratingkit.engine.schedule import NOBODY, Pairings
from ratingkit.engine.tally import Tally, count_game, field_of, new_tally, take_entry, take_ratings
from ratingkit.errors import InputError
from ratingkit.history.events import ROUND_ROBIN, codes_of, count_cycles
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats, Ints, kernel, loop
from ratingkit.text.language import Message, msg

CATEGORIES = {
    "Чемпионат России": "championship",
    "Кубок России": "cup",
    "Проф Лига": "pro-league",
    "Кубок ФСНР": "stage",
}


class EventArrays(NamedTuple):
    """Per-event data. `cycles` is how often each pair played in a round robin, and 0 in any other event."""

    first_day: Ints
    cycles: Ints
    reliability: Floats
    agenda: Agenda


class State(NamedTuple):
    """The replay's state. `earned` is each seat's reliability points in the current year."""

    rating: Floats
    games: Floats
    earned: Floats
    tally: Tally


@kernel
def _tally_games(book: Compiled, rules: Rules, pairings: Pairings, tally: Tally, journal: Journal, event: int) -> None:
    """Add an event's played games to the tally, and record each game's status and forecast."""
    for index in positions_of(tally.groups, event):
        row = tally.groups.rows[index]
        if pairings.outcome[row] != PLAYED:
            mark(journal, row, lines.UNPLAYED, np.nan)
            continue
        first, second = count_game(tally, event, index, pairings.result[row])
        if len(journal.status):
            mark(journal, row, lines.RATED, expectation(book, rules, rules.expectation, first - second))
            mark_ratings(journal, row, first, second)


@loop
def _rate_events(
    book: Compiled, pairings: Pairings, events: EventArrays, state: State, journal: Journal, start: int, end: int
) -> None:
    """Carry out a range of the agenda: take ratings when an event opens, and apply its changes when it closes."""
    agenda, tally, groups = events.agenda, state.tally, state.tally.groups
    for step in range(start, end):
        event = agenda.item[step]
        rules: Rules = in_force(book, events.first_day[event])
        if agenda.action[step] == OPEN:
            take_ratings(rules, pairings, tally, event, state.rating)
            continue
        _tally_games(book, rules, pairings, tally, journal, event)
        field = field_of(tally, event)
        place = place_of(day_of(agenda.moment[step]), groups.last_row[event], rules)
        for entry in entries_of(groups, event):
            seat, player = groups.seats[entry], take_entry(tally, event, entry)
            if player.games:
                working = rate_event(book, rules, player, field, float(events.cycles[event]), events.reliability[event])
                change = rating_change(rules, state.rating[seat], working)
                record(journal, place, seat, lines.EVENT, change.raw, working)
                apply_change(journal, place, seat, state.rating, change, rules.rounding)
                state.games[seat] += player.games
                state.earned[seat] += working.reliability


class BackgammonEngine(Engine):
    """The backgammon federation's replay, which rates whole events and counts each year's reliability points."""

    def prepare(self) -> None:
        """Group the games into events, and look up the reliability points of each event's category."""
        groups, cycles = self.cached("events", self._group_events)
        closing, agenda = self.cached(self.book["period"], partial(self._agenda, groups))
        self.spans = Spans(self.pairings.day[groups.first_row], closing)
        reliability = by_category(self, "reliability_points", CATEGORIES, in_names=True)
        self.has_categories = not np.isnan(reliability).all()
        self.events = EventArrays(self.spans.first_day, cycles, np.nan_to_num(reliability), agenda)
        self.state = State(self.rating, self.games, np.zeros(len(self.schedule)), new_tally(groups))

    def advance(self, moment: int) -> None:
        """Open and close the events that are due by a moment."""
        steps = self.take_range(self.events.agenda.until(moment))
        _rate_events(self.compiled, self.pairings, self.events, self.state, self.journal, *steps)

    def stops(self) -> Iterator[Stop]:
        """Reset reliability points at the start of each year, and apply decay at its end."""
        if self.history.dated and len(self.pairings.day):
            first_year = day_date(self.pairings.day[0]).year
            for year in range(min(first_year, self.book["decay_from"] or first_year), day_date(self.on).year + 1):
                yield Stop(start_of(day_number(date(year, 1, 1))), partial(self.state.earned.fill, 0))
                if year >= (self.book["decay_from"] or first_year):
                    yield Stop(end_of(day_number(date(year, 12, 31))), partial(self._apply_decay, date(year, 12, 31)))

    def columns(self) -> dict[str, Floats | Flags]:
        return {"reliability": self.state.earned, "confirmed": is_confirmed(self.in_force(self.on), self.state.earned)}

    def closing_remarks(self) -> Iterator[Message]:
        """Say when ratings that are not confirmed will next decay."""
        due = date(day_date(self.on + 1).year, 12, 31)
        if self.history.dated and self.in_force(day_number(due)).yearly_quota:
            yield msg(
                "On {day}, players with too few reliability points will lose rating points.",
                day=max(due, due.replace(year=self.book["decay_from"] or 1)),
            )

    def _apply_decay(self, year_end: date) -> None:
        """Lower the unconfirmed ratings at a year's end (§6, §7).

        Raise `InputError` if no event has a category, or if the history begins after March and `decay_from` is not set.
        """
        day = day_number(year_end)
        rules: Rules = self.in_force(day)
        history_start = day_date(self.pairings.day[0])
        if not rules.yearly_quota:
            return
        problems = []
        if history_start.month > 3 and self.book["decay_from"] is None:
            problems.append(
                msg(
                    "The results begin on {day}, so that year's events may be incomplete. Fill in the rule {rule}.",
                    day=history_start,
                    rule=self.book.rule("decay_from").mention,
                )
            )
        if not self.has_categories:
            problems.append(
                msg(
                    "No event has a category, so every rating would decay. "
                    "Give the events their categories, or set the rule {rule} to 0.",
                    rule=self.book.rule("yearly_quota").mention,
                )
            )
        if problems:
            raise InputError(*problems)
        decay = year_end_decay(rules, self.rating, self.state.earned)
        seats = np.flatnonzero((self.entered <= day) & (decay.deduction > 0))
        after = self.rating[seats] - decay.deduction[seats]
        self.set_ratings(day, lines.NO_ROW, seats, lines.DECAY, after, [figures[seats] for figures in decay])

    def _group_events(self) -> tuple[Groups, Ints]:
        """Return the rows grouped by event, and each event's number of round-robin cycles."""
        check_events(self.history)
        groups = build_groups(self.schedule, self.history.events.of_row)
        played = self.pairings.outcome == PLAYED
        first, second = (
            np.where(played, side, np.int32(NOBODY)) for side in (self.pairings.first, self.pairings.second)
        )
        is_round_robin = codes_of(self.history.events.table, "format") == ROUND_ROBIN
        cycles = count_cycles(first, second, groups.rows, groups.row_starts, is_round_robin, len(self.schedule))[0]
        return groups, cycles

    def _agenda(self, groups: Groups) -> tuple[Ints, Agenda]:
        """Return the day on which each event is rated, and the order in which events open and close."""
        days, period = self.pairings.day, self.book["period"]
        if period == "event":
            return days[groups.last_row], event_agenda(groups, days)
        self.schedule.require_dates()
        number = period_of(days[groups.last_row], period)
        first, last = period_start(number, period), period_start(number + 1, period) - 1
        return last, agenda_of((OPEN, end_of(first), 0), (CLOSE, end_of(last), 1 + groups.last_row))

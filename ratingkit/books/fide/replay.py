"""FIDE's engine. It prepares the input of the loop in `monthly.py`: the events, their lists, and the players."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.fide import clauses
from ratingkit.books.fide.keys import Rules
from ratingkit.books.fide.monthly import (
    NO_POOL_EVENT,
    Calendar,
    Counts,
    EventRecord,
    Player,
    PoolEvent,
    StartListEntry,
    State,
    fill_current_ks,
    rate_lists,
)
from ratingkit.days import ALWAYS, day_date, day_number, day_numbers, end_of, period_of, period_start, start_of
from ratingkit.engine.engine import Engine, Spans, Stop
from ratingkit.engine.groups import CLOSE, ENTER, OPEN, Groups, agenda_of, build_groups
from ratingkit.engine.journal import Journal
from ratingkit.engine.lists import refuse_match_scores
from ratingkit.engine.schedule import NOBODY, float_column
from ratingkit.errors import InputError
from ratingkit.history.events import MATCH, codes_of, group_ids, group_rows
from ratingkit.history.vocabulary import CHESS
from ratingkit.kernel import Flags, Floats, Ints, column, contiguous, records
from ratingkit.rules import Conversion
from ratingkit.text.language import Message, counted, msg

PUBLISHED_TOP, PUBLISHED_USUAL, PUBLISHED_NEW = 10, 20, 40
"""K as FIDE's own lists print it, whatever a reform makes of it."""


class EventParts(NamedTuple):
    """Events, with long ones split by month. Each has the day that the whole event ended, and its report day."""

    groups: Groups
    ended: Ints
    reported: Ints


class FideEngine(Engine):
    """FIDE's replay, in which ratings change on monthly lists, and a player can be unrated."""

    leaves_unrated = True

    def prepare(self) -> None:
        """Check the history, assign each event to the list that rates it, and create the loop's state."""
        self.schedule.require_dates()
        self.cached(("checked", self.book.begins), self._check_history)
        events = self.cached(self.book["long_event_days"], self._split_events)
        deadlines = [(day, rules["closing_days"], rules["report_lists"]) for day, rules in self.book.timeline]
        self.calendar, self.spans = self.cached(
            (self.book["long_event_days"], *deadlines), partial(self._calendar, events)
        )
        self.state = self._initial_state(len(events.groups.seats))
        self.peak, self.born = column(self.state.players, "peak"), column(self.state.players, "born")

    def run(self, on: int, journal: Journal, extra: Iterator[Stop]) -> None:
        """Replay, then raise `InputError` if a player started below the floor.

        Players whose listed rating met the floor when the results began are exempt, even if a reform then raised it.
        """
        column(self.state.players, "entry_rating")[self.schedule.first_day > on] = np.nan
        super().run(on, journal, extra)
        floors = column(self.state.players, "violated_floor")
        listed = self.listed_ratings(self.schedule.listed_values)
        allowed = ~np.isnan(listed) & ~clauses.is_under_floor(self.in_force(self.pairings.day[:1].sum()), listed)
        if len(too_low := np.flatnonzero((floors > 0) & ~allowed)):
            names = [f"{self.name(seat)} ({self.start[seat]:g})" for seat in too_low[:20]]
            problem = msg(
                "FIDE has no ratings under {floor}, but these players start lower: {names}. "
                "If these are national ratings, choose FShR's rules. Otherwise lower the rule {rule}.",
                floor=floors[too_low[0]],
                rule=self.book.rule("floor").mention,
                names=[*names, "…"] if len(too_low) > len(names) else names,
            )
            raise InputError(problem)

    def advance(self, moment: int) -> None:
        """Enter the players, open the events and publish the lists that are due by a moment."""
        steps = self.take_range(self.calendar.agenda.until(moment))
        rate_lists(self.compiled, self.pairings, self.calendar, self.state, self.journal, *steps)

    def stops(self) -> Iterator[Stop]:
        """Yield the book's one-off conversion of low ratings, if the history begins before its day."""
        day = self.book["conversion_date"]
        if day and (self.pairings.day[:1] < day_number(day)).any():
            rules: Rules = self.in_force(day_number(day))
            conversion = Conversion(day, below=rules.conversion_below, share=rules.conversion_share)
            yield Stop(start_of(day_number(day)), partial(self.convert, conversion))

    def set_ratings(self, day: int, rows: Any, seats: Any, kind: int, after: Floats, working: Any) -> None:
        """Set several ratings, and raise the peaks that they pass, since K depends on the peak."""
        super().set_ratings(day, rows, seats, kind, after, working)
        self.peak[seats] = np.fmax(self.peak[seats], after)

    def decide(self, day: int, rows: Ints) -> None:
        """Apply one day's decisions, and then make sure that players marked as established do not count as new."""
        super().decide(day, rows)
        established = float_column(self.history.listed, "established")[rows] == 1
        self.establish(self.schedule.listed_seats[rows[established]], self.in_force(day).new_games)

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        """Take peaks from these rows, and games for players who arrive by them, and empty their first-rating pools."""
        games, peak = self._implied_games_and_peaks(partial(float_column, listed), self.born[seats], day)
        arriving = np.isnan(self.rating[seats]) | (self.schedule.first_day[seats] >= day)
        self.establish(seats[arriving], games[arriving])
        self.peak[seats] = np.fmax(self.peak[seats], peak)
        column(self.state.players, "newest_pooled")[seats] = NO_POOL_EVENT

    def columns(self) -> dict[str, Floats | Flags]:
        """Return each seat's current K, peak and birth year, and whether it is inactive or established."""
        rules: Rules = self.in_force(self.on)
        rated = ~np.isnan(self.rating)
        ks = np.empty(len(self.rating))
        fill_current_ks(self.compiled, self.state, self.on, day_date(self.on).year, ks)
        last_game = self.idle_since(column(self.state.players, "last_game"))
        return {
            "k": ks,
            "peak": self.peak,
            "birth_year": self.born,
            "inactive": rated & clauses.is_inactive(rules, last_game, self.on),
            "established": self.games >= rules.new_games,
        }

    def closing_remarks(self) -> Iterator[Message]:
        if short := self.state.counts[0].short_games:
            yield counted(
                "{n:,} game is rated as standard, as the file says. "
                "By clause 1.1, its time control is too short for that.",
                "{n:,} games are rated as standard, as the file says. "
                "By clause 1.1, their time control is too short for that.",
                short,
            )

    def _check_history(self) -> None:
        """Reject match scores, lists that FIDE does not have, and games from before the book begins."""
        history, book, lists = self.history, self.book, self.schedule.lists
        refuse_match_scores(history, book)
        unknown_list = np.array([name not in CHESS for name in lists.names], bool)[lists.of_row]
        history.refuse(unknown_list, msg("FIDE's lists are standard, rapid and blitz. Write one of these."))
        if book.begins:
            quick = np.array([name != CHESS[0] for name in lists.names], bool)[lists.of_row]
            begins = np.where(quick, day_number(book.editions[1].effective or book.begins), day_number(book.begins))
            if (early := self.pairings.day < begins).any():
                problem = msg(
                    "this game is from before {day}, when the rules “{book}” begin for this list. "
                    "Choose one edition of the rules for all your results: {names}.",
                    book=book.name,
                    day=day_date(begins[np.argmax(early)]),
                    names=[f"{book.name}@{edition.effective}" for edition in book.editions],
                )
                history.refuse(np.bincount([np.argmax(early)]), problem)

    def _split_events(self) -> EventParts:
        """Group the rows by event and list, splitting long events by month (4.1)."""
        days, games = self.pairings.day, self.history.games
        event = group_ids(self.history.events.of_row, self.schedule.lists.of_row)
        rows, starts = group_rows(event, int(event.max(initial=-1)) + 1)
        began, ended = days[rows[starts[:-1]]], days[rows[starts[1:] - 1]]
        is_long = clauses.is_cut_at_months(self.in_force(0), began, ended)
        part = group_ids(event, np.where(is_long[event], period_of(days, "month"), 0)) if is_long.any() else event
        groups = build_groups(self.schedule, part)
        reported = days[groups.last_row]
        if "reported" in games:
            of_part, of_event = (games["reported"].groupby(by).transform("max") for by in (part, event))
            reported = np.maximum(
                reported, day_numbers(of_part.fillna(of_event).fillna(games["date"]).iloc[groups.last_row])
            )
        return EventParts(groups, ended[event[groups.last_row]], reported)

    def _calendar(self, events: EventParts) -> tuple[Calendar, Spans]:
        """Assign each event to the list that rates it (7.1, 9.1), and build the agenda."""
        schedule, groups, lists = self.schedule, events.groups, self.schedule.lists
        first_day = self.pairings.day[groups.first_row]
        rules: Rules = self.in_force(first_day)
        due = clauses.month_of_list(rules, self.pairings.day[groups.last_row])
        month = clauses.month_of_list(rules, events.reported)
        late = (month > due) & clauses.is_too_late(rules, events.ended, month)
        month = np.where(late, due, month)
        months = contiguous(np.unique(month), np.int32)
        formats = codes_of(self.history.events.table, "format")[self.history.events.of_row[groups.first_row]]
        standard = np.array([name == CHESS[0] for name in lists.names], bool)[lists.of_row[groups.first_row]]
        event_records = records(
            EventRecord,
            len(first_day),
            first_day=first_day,
            year=period_of(first_day, "year") + 1970,
            standard=standard,
            match=formats == MATCH,
            late=late,
            plain=standard & ~late & (formats != MATCH) & (len(lists.minutes) == 0),
        )
        entrants = contiguous(np.flatnonzero(schedule.first_row >= 0), np.int32)
        start_list = np.empty(len(groups.rows), np.int32)
        start_list[groups.rows] = period_start(period_of(first_day, "month"), "month").repeat(
            np.diff(groups.row_starts)
        )
        agenda = agenda_of(
            (CLOSE, start_of(period_start(months, "month")), 0),
            (ENTER, end_of(start_list[schedule.first_row[entrants]]), 0),
            (OPEN, end_of(first_day), 1),
        )
        events_by_list, starts = group_rows(contiguous(np.searchsorted(months, month), np.int32), len(months))
        calendar = Calendar(
            groups, event_records, lists.minutes, lists.overruled, events_by_list, starts, months, entrants, agenda
        )
        return calendar, Spans(first_day, period_start(month, "month"))

    def _implied_games_and_peaks(
        self, read_column: Callable[[str], Floats], born: Floats, day: int
    ) -> tuple[Floats, Floats]:
        """Return games and peaks from the players table, inferring missing ones from a published K (8.3.3)."""
        rules: Rules = self.in_force(day)
        k, games, peak = read_column("k"), read_column("games"), read_column("peak")
        junior = day_date(day).year - born <= rules.junior_age
        peak_from_k = np.select(
            [k == PUBLISHED_TOP, (k == PUBLISHED_USUAL) & junior], [rules.top_from, rules.junior_below], np.nan
        )
        established = (read_column("established") == 1) | (np.isnan(games) & ((k != PUBLISHED_NEW) | junior))
        return np.fmax(games, np.where(established, rules.new_games, 0)), np.where(np.isnan(peak), peak_from_k, peak)

    def _initial_state(self, entries: int) -> State:
        """Build the loop's state from the players table, with room for `entries` places in events.

        Raise `InputError` if nobody has a rating or is given one, since nobody could then earn one.
        """
        schedule, seats = self.schedule, len(self.schedule)
        if np.isnan(self.start).all() and not self.decisions and seats:
            raise InputError(
                msg(
                    "Nobody has a rating, so nobody can earn one. "
                    "Add a table of players with their ratings, or fill in the rule {rule}.",
                    rule=self.book.rule("start").mention,
                )
            )
        listed_rating = self.listed_ratings(schedule.listed_values)
        rated = ~np.isnan(self.initial_rating)
        born = float_column(self.history.people, "birth_year")[schedule.seat_player]
        games, peak = self._implied_games_and_peaks(schedule.listed_values, born, self.pairings.day[:1].sum())
        self.games[~rated] = 0
        self.establish(rated, games[rated])
        standard = schedule.seats_on(CHESS[0])
        standard[standard == np.arange(seats)] = NOBODY
        # A newcomer to rapid or blitz takes a standard rating, if there is one by then, before the book's start.
        entry_rating = np.where(rated | (standard == NOBODY), self.start, np.nan)
        present = ~np.isnan(listed_rating) | ((self.entered == ALWAYS) & ~rated)
        self.start[:] = self.rating[:] = np.where(present, entry_rating, np.nan)
        players = records(
            Player,
            seats,
            peak=np.fmax(peak, self.rating),
            born=born,
            entry_rating=entry_rating,
            standard_seat=standard,
            last_game=ALWAYS,
            newest_pooled=NO_POOL_EVENT,
        )
        return State(
            self.rating,
            self.games,
            self.assumed,
            self.start,
            players,
            entries=records(StartListEntry, entries),
            pending=records(PoolEvent, seats),
            pooled=records(PoolEvent, entries),
            counts=records(Counts, 1),
        )

"""The international chess rating: standard, rapid and blitz."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ratingkit.books.fide.monthly import Calendar, Desk, Players, current_ks, list_by_list
from ratingkit.days import ALWAYS, day_date, day_number, day_numbers, period_of, period_start
from ratingkit.engine.engine import Engine, Stop
from ratingkit.engine.groups import CLOSE, ENTER, OPEN, Agenda, Groups, agenda_of, grouped
from ratingkit.engine.journal import Journal
from ratingkit.engine.lists import refuse_match_scores
from ratingkit.engine.schedule import figures_of
from ratingkit.errors import InputError
from ratingkit.history.events import numbered, rows_by
from ratingkit.history.vocabulary import CHESS
from ratingkit.kernel import Floats, Ints, plain
from ratingkit.rules import Conversion
from ratingkit.text.language import Message, msg

PUBLISHED_TOP, PUBLISHED_USUAL, PUBLISHED_NEW = 10, 20, 40
"""K as FIDE's own lists print it, whatever a reform makes of it."""


class Fide(Engine):
    def prepare(self) -> None:
        self.need_dates()
        self.kept(("checked", self.book.begins), self._check)
        closing_days = tuple(map(tuple, self.compiled.editions[["from_day", "closing_days"]].tolist()))
        groups, reported = self.kept(self.book["long_event_days"], self._events)
        self.calendar, self.closing, self.agenda = self.kept(
            (self.book["long_event_days"], closing_days), partial(self._calendar, groups, reported)
        )
        self.players = self._players()
        seats, entries = len(self.schedule), len(groups.seats)
        self.desk = Desk(
            np.empty(entries),
            np.empty(entries, np.int8),
            np.zeros(seats, np.int32),
            np.zeros(seats),
            np.zeros((seats, 2)),
            np.zeros((seats, 5)),
            np.empty((entries, 5)),
            np.zeros(1, np.int32),
        )

    def run(self, on: int, journal: Journal, extra: Iterator[Stop]) -> None:
        self.players.waiting[self.schedule.first_day > on] = np.nan
        super().run(on, journal, extra)
        if len(low := np.flatnonzero(self.players.too_low)):
            problem = msg(
                "These players start below the floor of {floor}: {names}. "
                "If these are national ratings, use the fshr book, or else lower floor.",
                floor=self.players.too_low[low[0]],
                names=[f"{self.name(seat)} ({self.start[seat]:g})" for seat in low[:20]] + ["…"] * (len(low) > 20),
            )
            raise InputError(problem)

    def advance(self, moment: int) -> None:
        shared = self.compiled, self.pairings, self.calendar, self.players, self.desk, self.journal
        list_by_list(*shared, self.agenda, *self.stretch(self.agenda.until(moment)))

    def last_day(self) -> int:
        return int(self.closing.max())

    def stops(self) -> Iterator[Stop]:
        day = self.book["conversion_date"]
        if day and (self.pairings.day[:1] < day_number(day)).any():
            rules = self.in_force(day_number(day))
            conversion = Conversion(day, below=rules.conversion_below, share=rules.conversion_share)
            yield Stop(2 * day_number(day), partial(self.convert, conversion))

    def put(self, day: int, rows: Any, seats: Any, kind: int, after: Floats, working: Any) -> None:
        super().put(day, rows, seats, kind, after, working)
        self.players.peak[seats] = np.fmax(self.players.peak[seats], after)

    def on_decision(self, day: int, seats: Any, listed: Any) -> None:
        games, peak = self._implied(partial(figures_of, listed), self.players.born[seats], day)
        arriving = np.isnan(self.rating[seats]) | (self.schedule.first_day[seats] >= day)
        self.games[seats] = np.where(arriving, np.maximum(games, self.games[seats]), self.games[seats])
        self.players.peak[seats] = np.fmax(self.players.peak[seats], peak)
        self.players.newest_part[seats] = -1

    def columns(self) -> dict[str, Any]:
        players, rules = self.players, self.in_force(self.on)
        ks = np.empty(len(self.rating))
        current_ks(self.compiled, players, self.on, day_date(self.on).year, ks)
        seen = np.maximum(players.last_game, np.maximum(self.entered, self.pairings.day[:1].max(initial=ALWAYS)))
        inactive = ~np.isnan(self.rating) & (self.on - seen.astype(np.int64) > rules.inactive_days)  # 7.2.2
        return {
            "k": ks,
            "peak": players.peak,
            "birth_year": players.born,
            "inactive": inactive & bool(len(self.pairings.day)),
        }

    def closing_remarks(self) -> Iterator[Message]:
        yield from super().closing_remarks()
        yield from self.unfinished(self.calendar.first_day, self.closing)

    def _check(self) -> None:
        history, book, lists = self.history, self.book, self.schedule.lists
        refuse_match_scores(history, book)
        other = np.array([name not in CHESS for name in lists.names], bool)[lists.of_row]
        history.refuse(other, msg("FIDE's lists are standard, rapid and blitz. Write one of these."))
        if book.begins:
            quick = np.array([name != CHESS[0] for name in lists.names], bool)[lists.of_row]
            begins = np.where(quick, day_number(book.editions[1].effective or book.begins), day_number(book.begins))
            if (early := self.pairings.day < begins).any():
                problem = msg(
                    "{book} begins on {day} for this list, and this game is earlier. "
                    "Choose one edition for the whole history: {names}.",
                    book=book.name,
                    day=day_date(begins[np.argmax(early)]),
                    names=[f"{book.name}@{edition.effective}" for edition in book.editions],
                )
                history.refuse(np.bincount([np.argmax(early)]), problem)

    def _events(self) -> tuple[Groups, Ints]:
        """Events, of which the long ones are cut at the months (4.1), and the day from which each can be rated."""
        days, games = self.pairings.day, self.history.games
        event = numbered(self.history.events.of_row, self.schedule.lists.of_row)
        rows, starts = rows_by(event, int(event.max(initial=-1)) + 1)
        long = days[rows[starts[1:] - 1]] - days[rows[starts[:-1]]] > self.book["long_event_days"]
        part = numbered(event, np.where(long[event], period_of(days, "month"), 0)) if long.any() else event
        groups = grouped(self.schedule, part)
        ready = days[groups.last_row]
        if "reported" in games:
            own, whole = (games["reported"].groupby(by).transform("max") for by in (part, event))
            reported = own.fillna(whole).fillna(games["date"]).iloc[groups.last_row]
            ready = np.maximum(ready, day_numbers(reported))
        return groups, ready

    def _calendar(self, groups: Groups, ready: Ints) -> tuple[Calendar, Ints, Agenda]:
        """An event is rated on the first list that is at least `closing_days` after it (7.1)."""
        schedule, first_day = self.schedule, self.pairings.day[groups.first_row]
        wait = np.maximum(self.in_force(first_day)["closing_days"], 1).astype(np.int32)
        month = period_of(ready + wait - 1, "month") + 1
        months, number = np.unique(month, return_inverse=True)
        standard = np.array([name == CHESS[0] for name in schedule.lists.names], bool)[
            schedule.lists.of_row[groups.first_row]
        ]
        entrants = plain(np.flatnonzero(schedule.first_row >= 0), np.int32)
        event = np.empty(len(groups.rows), np.int32)
        event[groups.rows] = np.repeat(np.arange(len(first_day), dtype=np.int32), np.diff(groups.row_starts))
        start_list = period_start(period_of(first_day, "month"), "month")[event[schedule.first_row[entrants]]]
        calendar = Calendar(
            groups,
            first_day,
            period_of(first_day, "year") + 1970,
            standard,
            schedule.lists.minutes,
            *rows_by(plain(number, np.int32), len(months)),
            months,
            entrants,
        )
        agenda = agenda_of(
            (CLOSE, 2 * period_start(months, "month"), 0), (ENTER, 2 * start_list + 1, 0), (OPEN, 2 * first_day + 1, 1)
        )
        return calendar, period_start(month, "month"), agenda

    def _implied(self, column: Callable[[str], Floats], born: Floats, day: int) -> tuple[Floats, Floats]:
        """Games and peaks from the players table, where a published K stands in for what is missing (8.3.3)."""
        rules, k, games, peak = self.in_force(day), column("k"), column("games"), column("peak")
        junior = day_date(day).year - born <= rules.junior_age
        by_k = np.select(
            [k == PUBLISHED_TOP, (k == PUBLISHED_USUAL) & junior], [rules.top_from, rules.junior_below], np.nan
        )
        new = (k == PUBLISHED_NEW) & ~junior
        return np.where(np.isnan(games), rules.new_games * ~new, games), np.where(np.isnan(peak), by_k, peak)

    def _players(self) -> Players:
        schedule = self.schedule
        if np.isnan(self.start).all() and not self.decisions and len(self.start):
            raise InputError(
                msg("Nobody has a rating, so nobody can earn one. Give a players table with ratings, or set start.")
            )
        given, rated = self.stated(schedule.given), ~np.isnan(self.brought)
        born = figures_of(self.history.people, "birth_year")[schedule.seat_player]
        games, peak = self._implied(schedule.given, born, self.pairings.day[:1].sum())
        self.games[:] = games * rated
        standard = schedule.seats_on(CHESS[0])
        standard[standard == np.arange(len(standard))] = -1
        # A newcomer to rapid or blitz takes a standard rating, if there is one by then, before the book's start.
        waiting = np.where(rated | (standard < 0), self.start, np.nan)
        present = ~np.isnan(given) | ((self.entered == ALWAYS) & ~rated)
        self.start[:] = self.rating[:] = np.where(present, waiting, np.nan)
        peak = np.fmax(peak, self.rating)
        never, no_pool = np.full(len(schedule), ALWAYS, np.int32), np.full(len(schedule), -1, np.int32)
        return Players(
            self.rating, self.games, peak, born, self.start, waiting, standard, never, no_pool, np.zeros(len(schedule))
        )


ENGINE = Fide

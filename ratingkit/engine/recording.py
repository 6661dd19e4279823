"""The result of a replay. Details such as the ledger come from replaying again with a journal."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ratingkit.days import day_date, end_of, months_later
from ratingkit.engine.adjustments import Adjusted, adjustment_stops
from ratingkit.engine.engine import Engine
from ratingkit.engine.journal import Journal, new_journal
from ratingkit.engine.ledger import JournalLines, ledger_of, lines_of
from ratingkit.engine.schedule import Schedule
from ratingkit.engine.systems import System, system_of
from ratingkit.history import History
from ratingkit.kernel import Flags, Floats, Ints
from ratingkit.rules import RuleBook

T = TypeVar("T")


class SeatState(NamedTuple):
    """The state in which a replay ends, as an array with a value for each seat."""

    entered: Ints
    """The day from which the seat is on its list."""
    initial_rating: Floats
    """The rating that the player came with, or NaN for a newcomer."""
    start: Floats
    rating: Floats
    """The part of the rating that forecasts use."""
    total: Floats
    """The rating as the list shows it, with any prize points."""
    games: Floats
    """The games that the rules count, which include any that they assume for an established player."""
    recorded_games: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """A finished replay as arrays. Only the core may use `_engine`: other code asks for what it needs here."""

    _engine: Engine
    adjusted: Adjusted = field(default_factory=dict)
    _cache: dict[object, object] = field(default_factory=dict, init=False)

    def cached(self, key: object, make: Callable[[], T]) -> T:
        """Return `make()`, kept with this run. A slider tries many reforms against one run of the current rules."""
        if key not in self._cache:
            self._cache[key] = make()
        return cast(T, self._cache[key])

    @property
    def history(self) -> History:
        """The history that was replayed."""
        return self._engine.history

    @property
    def book(self) -> RuleBook:
        """The rules that it was replayed under."""
        return self._engine.book

    @property
    def schedule(self) -> Schedule:
        """The history as arrays, with a seat for each player on each list."""
        return self._engine.schedule

    @property
    def day_number(self) -> int:
        """The day of the list, as `days` numbers it."""
        return self._engine.on

    @cached_property
    def state(self) -> SeatState:
        """Each seat's ratings and games at the end of the replay."""
        engine = self._engine
        return SeatState(
            entered=engine.entered,
            initial_rating=engine.initial_rating,
            start=engine.start,
            rating=engine.rating,
            total=engine.totals(engine.on),
            games=engine.games,
            recorded_games=engine.games - engine.assumed,
        )

    @cached_property
    def system(self) -> System:
        """The book's system, which says what the book can do."""
        return system_of(self.book)

    @property
    def on(self) -> date | None:
        """The day of the list, or None if nothing has a date."""
        dated = self.history.dated and (len(self.history.games) or self._engine.on)
        return day_date(self._engine.on) if dated else None

    @property
    def inactive_months(self) -> int | None:
        """The months without a game after which a player loses their rank, or None if there is no limit."""
        return self._setting("inactive_months")

    @property
    def min_games(self) -> int:
        """The games that a player needs for a rank on this list."""
        return self._setting("min_games") or 0

    def _setting(self, key: str) -> int | None:
        """A rule's value on the day of the list, or None if the book has no such rule."""
        return self.book.values_on(day_date(self._engine.on))[key] if self.book.has(key) else None

    @cached_property
    def short_of_games(self) -> Flags:
        """The seats that are listed with a rating, and have too few games for a rank."""
        state = self.state
        return (state.recorded_games < self.min_games) & ~np.isnan(state.rating) & (state.entered <= self.day_number)

    @cached_property
    def unranked(self) -> Flags:
        """The seats that have no rank, because they are inactive or have too few games."""
        return self.inactive | self.short_of_games if self.min_games else self.inactive

    @cached_property
    def inactive(self) -> Flags:
        """The seats that have a rating, but have lost their rank through inactivity."""
        engine = self._engine
        if not self.inactive_months:
            return np.zeros(len(engine.schedule), bool)
        engine.schedule.require_dates()
        since = engine.idle_since(engine.schedule.last_played(engine.rows_until(end_of(engine.on))))
        return (months_later(np.minimum(since, engine.on), self.inactive_months) <= engine.on) & ~np.isnan(
            engine.rating
        )

    @cached_property
    def seats(self) -> Ints:
        """The seat of each row of the list: list by list, highest first, ties by name, and the unranked last."""
        engine, schedule = self._engine, self._engine.schedule
        seats = engine.cached("by name", self._seats_by_name)
        seats = seats[engine.entered[seats] <= engine.on]
        totals = self.state.total[seats]
        return seats[np.lexsort((-totals.round(7), self.unranked[seats] | np.isnan(totals), schedule.seat_list[seats]))]

    @property
    def persons(self) -> Ints:
        """For each row of the list, the player's position in the history's `people`."""
        persons: Ints = self.schedule.seat_player[self.seats]
        return persons

    @cached_property
    def marks(self) -> Journal:
        """The journal with each row's status and forecast."""
        journal = self._engine.journal
        return journal if len(journal.status) else self._record_marks()

    @cached_property
    def ratings_used(self) -> tuple[Floats, Floats]:
        """The ratings of the first and the second side that each row was rated by, or NaN."""
        marks = self.marks if len(self.marks.rating1) else self._record_marks()
        return marks.rating1, marks.rating2

    def lines(self, seats: ArrayLike | None = None, *, working: bool = False) -> JournalLines:
        """The journal lines of some seats, or of all. With `working`, they include the figures behind each change."""
        wanted = np.full(len(self._engine.schedule), seats is None)
        wanted[np.asarray([] if seats is None else seats, int)] = True
        capacity = 1000 + (4 * len(self.history.games) if seats is None else 0)
        # An explanation will ask for the marks next, and one replay can give both.
        rows = len(self.history.games) if working and "marks" not in self.__dict__ else 0
        while True:
            journal = self._replay_into(
                new_journal(wanted, capacity, self.system.width if working else 1, rows, ratings=True)
            )
            if rows:
                empty = new_journal()
                self.__dict__["marks"] = journal._replace(lines=empty.lines, figures=empty.figures)
            if journal.length[0] <= capacity:
                return lines_of(journal)
            capacity = int(journal.length[0])

    def ledger_of(self, seats: ArrayLike | None) -> pd.DataFrame:
        """The ledger of some seats, or of all."""
        return ledger_of(self._engine, self.lines(seats))

    def _record_marks(self) -> Journal:
        """Replay to record each row's status, forecast and ratings."""
        return self._replay_into(new_journal(rows=len(self.history.games), ratings=True))

    def _replay_into(self, journal: Journal) -> Journal:
        """Run the replay again on a new engine, and return the journal that it filled."""
        engine = type(self._engine)(self.history, self.book, self._engine.until)
        engine.run(self._engine.on, journal, adjustment_stops(engine, self._engine.on, self.adjusted))
        return journal

    def _seats_by_name(self) -> Ints:
        name_rank = np.argsort(self.history.people["player"].argsort().to_numpy())
        return np.argsort(name_rank[self._engine.schedule.seat_player], kind="stable").astype(np.int32)

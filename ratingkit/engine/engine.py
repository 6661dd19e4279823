"""The base class of every system's replay: starting ratings, and the changes made between runs of games."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ratingkit.days import ALWAYS, NEVER, day_date, day_number, day_of, end_of, period_of, period_start, start_of
from ratingkit.engine.compiled import compile_book
from ratingkit.engine.journal import CONVERSION, DECISION, NO_ROW, Journal, Transition, record_many
from ratingkit.engine.schedule import NOBODY, Seats, float_column, schedule_of
from ratingkit.formulas import UNROUNDED, round_by
from ratingkit.history import History
from ratingkit.kernel import Flags, Floats, Ints
from ratingkit.revisions import FIRST_REVISION
from ratingkit.rules import Conversion, RuleBook
from ratingkit.text.language import Message, Text, msg

T = TypeVar("T")


class Stop(NamedTuple):
    """An action to run once everything up to a moment has been rated."""

    moment: int
    action: Callable[[], None]


class Spans(NamedTuple):
    """The events or periods that are rated as a whole: each one's first day of play, and the day that rates it."""

    first_day: Ints
    closing: Ints


class Converted(NamedTuple):
    """The working of a conversion's journal line: the rating before and after, and the conversion's parameters."""

    before: Floats | float
    after: Floats | float
    factor: float
    shift: float
    below: float
    share: float


class Engine:
    """The state of one replay. A system's subclass implements `prepare` and `advance`, and may override more."""

    rates_teams: ClassVar[bool] = False
    names_events: ClassVar[bool] = True
    """Whether a line of the kind `EVENT` belongs to one event, and not to a period."""
    kind_names: ClassVar[Mapping[int, str]] = {}
    """The kinds of line that this system's ledger renames."""
    leaves_unrated: ClassVar[bool] = False
    """Whether a player can be on the list with no rating."""
    rating_label: ClassVar[Text] = ""
    """The label of `rating`, in a system whose `totals` add something to it."""
    spans = Spans(np.zeros(0, np.int32), np.zeros(0, np.int32))
    gives_advantage = False
    """Whether a rule favours the first player, unless the game is neutral."""
    on: int
    journal: Journal

    def __init__(self, history: History, book: RuleBook, until: int = NEVER) -> None:
        """`until` is the day of the list, if one was requested."""
        self.history = history
        self.book = book
        self.until = until
        self.schedule = schedule_of(history, book)
        self.pairings = self.schedule.pairings
        self.compiled = compile_book(book)
        self.entered = self.schedule.entered
        self.remarks: list[Message] = []
        if history.teams and not self.rates_teams:
            has_team = np.minimum(self.pairings.first, self.pairings.second) < NOBODY
            history.refuse(
                has_team, msg("The rules “{book}” cannot rate teams. Choose Elo or the online league.", book=book.name)
            )
        if len(book.timeline) > 1 or book.conversions or book.adjustments or self.schedule.decided.any():
            self.schedule.require_dates()
        self.decisions = self.schedule.decisions(self.listed_ratings(partial(float_column, history.listed)))
        listed_rating = self.listed_ratings(self.schedule.listed_values)
        self.initial_rating = np.where(np.isnan(listed_rating), self.schedule.printed_start, listed_rating)
        """The rating that each seat arrives with, or NaN."""
        self.start = self.starts()
        self.games = np.nan_to_num(self.schedule.listed_values("games"))
        self.assumed = np.zeros(len(self.games))
        """The part of `games` that only keeps a player from being new, and that the list does not show."""
        self.rating = self.start.copy()
        self.done = 0
        self.prepare()

    def prepare(self) -> None:
        """Check the history against the book, and create the loop's state."""

    def advance(self, moment: int) -> None:
        """Rate everything up to a moment that has not been rated yet."""
        raise NotImplementedError

    def stops(self) -> Iterator[Stop]:
        """Yield the actions that the system applies to all players at once, such as decay."""
        yield from ()

    def last_day(self) -> int:
        """The first day by which every game is counted."""
        return int(self.spans.closing.max(initial=self.pairings.day[-1]))

    def totals(self, day: int) -> Floats:
        """The ratings as a list shows them."""
        return self.rating

    def columns(self) -> dict[str, NDArray[Any]]:
        """The book's own columns of the list, for every seat."""
        return {}

    def decode_working(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the working table with any coded values replaced by words."""
        return table

    def closing_remarks(self) -> Iterator[Message]:
        """Yield this system's own notes on the list, such as what falls due next."""
        yield from ()

    def listed_ratings(self, column: Callable[[str], Floats]) -> Floats:
        """The ratings in the players table: its "rating" column, or else "elo". `column` reads a column by name."""
        rating = column("rating")
        return np.where(np.isnan(rating), column("elo"), rating)

    def starts(self) -> Floats:
        """Each seat's starting rating: the one it arrives with, or else a newcomer's on the day of its debut."""
        starts = self.initial_rating.copy()
        new = np.isnan(self.initial_rating)
        starts[new] = self.in_force(self.debuts()[new]).start
        return starts

    def debuts(self) -> Ints:
        """The day of each seat's first game or award. Until it has one, the day of the list's latest game."""
        if len(self.book.timeline) == 1 or self.book.revision == FIRST_REVISION:
            return self.entered
        rows = self.rows_until(end_of(self.until))
        latest = self.pairings.day[rows - 1] if rows else ALWAYS
        return np.where(self.entered == ALWAYS, np.minimum(self.schedule.first_day, latest), self.entered)

    def track_peaks(self, on: int) -> Iterator[Stop]:
        """Start tracking `peaks`. Each recorded change updates them, and these stops cover prizes and first ratings."""
        self.journal = self.journal._replace(peak=self.rating.copy())
        first, last = period_of([self.pairings.day[0], on], "month")
        for day in np.union1d(self.pairings.day, period_start(np.arange(first, last + 1), "month")).tolist():
            yield Stop(end_of(day), partial(self._update_peaks, day))

    def _update_peaks(self, day: int) -> None:
        if len(self.journal.peak):
            self.journal.peak[:] = self.peaks(day)

    def peaks(self, day: int) -> Floats:
        """Each seat's highest rating so far, as a list shows it."""
        return np.fmax(self.journal.peak, self.totals(day))

    def establish(self, seats: Seats | Flags, games: Floats | float) -> None:
        """Raise these seats' game counts to at least `games`, and record the added games as assumed."""
        shortfall = np.maximum(games - self.games[seats], 0)
        self.games[seats] += shortfall
        self.assumed[seats] += shortfall

    def default_day(self) -> int:
        """The day of the list if none was requested: the first that counts every game and decision."""
        days = [day for day, _ in self.decisions[-1:]]
        return max([*days, self.last_day()] if len(self.pairings.day) else days, default=0)

    def run(self, on: int, journal: Journal, extra: Iterator[Stop]) -> None:
        """Replay to the end of the day `on`, pausing for the system's stops, conversions, decisions and `extra`."""
        self.on = on
        self.journal = journal
        stops = [*self.stops()]
        stops += [
            Stop(start_of(day_number(conversion.day)), partial(self.convert, conversion))
            for conversion in self.book.conversions
        ]
        stops += [Stop(start_of(day), partial(self.decide, day, rows)) for day, rows in self.decisions]
        for moment, action in sorted([*stops, *extra], key=lambda stop: stop.moment):
            if moment <= end_of(on):
                self.advance(moment)
                action()
        self.advance(end_of(on))

    def convert(self, conversion: Conversion) -> None:
        """Apply a one-off conversion to every rating that exists at the start of its day."""
        day = day_number(conversion.day)
        seats = np.flatnonzero((self.entered < day) & ~np.isnan(self.rating))
        before = self.rating[seats]
        _, shift, factor, below, share = conversion
        change = (factor - 1) * before + shift + share * np.maximum(below - before, 0)
        after = before + round_by(change, self.in_force(day)["rounding"] if self.book.has("rounding") else UNROUNDED)
        moved = after != before
        working = Converted(before[moved], after[moved], factor, shift, below, share)
        self.set_ratings(day, NO_ROW, seats[moved], CONVERSION, after[moved], working)

    def decide(self, day: int, rows: Ints) -> None:
        """Apply one day's decisions, which are these rows of the players table."""
        seats, listed = self.schedule.listed_seats[rows], self.history.listed.iloc[rows]
        seats, first = np.unique(seats, return_index=True)
        rows, listed = rows[first], listed.iloc[first]
        after = self.listed_ratings(partial(float_column, listed))
        replaces_computed = (self.schedule.first_day[seats] < day) & (self.rating[seats] != after)
        replacements = zip(seats[replaces_computed], after[replaces_computed], strict=True)
        for seat, new in islice(replacements, max(0, 20 - len(self.remarks))):
            remark = msg(
                "On {day}, a decision changes the rating of {player} from {old} to {new}.",
                player=self.name(seat),
                day=day_date(day),
                old=self.rating[seat],
                new=new,
            )
            self.remarks.append(remark)
        self.on_decision(day, seats, listed)
        counts = float_column(listed, "games")
        counted_seats = seats[~np.isnan(counts)]
        self.games[counted_seats], self.assumed[counted_seats] = counts[~np.isnan(counts)], 0
        if len(self.journal.peak):  # one who has not played yet had no other rating
            self.journal.peak[seats[self.schedule.first_day[seats] >= day]] = np.nan
        self.set_ratings(day, rows, seats, DECISION, after, Transition(self.rating[seats], after))

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        """Update the system's other state from these rows of the players table."""

    def set_ratings(
        self,
        day: int,
        rows: NDArray[np.integer] | int,
        seats: Seats,
        kind: int,
        after: Floats,
        working: Iterable[ArrayLike],
    ) -> None:
        """Set several ratings, and record a journal line for each."""
        change = after - np.nan_to_num(self.rating[seats])
        record_many(self.journal, (day, rows, self.in_force(day)["edition"]), seats, kind, change, working)
        self.rating[seats] = after
        self._update_peaks(day)

    def in_force(self, days: ArrayLike) -> Any:
        """The edition in force on a day, or on each of several. If the book has only one, that one is returned."""
        editions = self.compiled.editions
        if len(editions) == 1:
            return editions[0]
        selected = editions[np.searchsorted(editions["from_day"], days, "right") - 1]
        return selected.view(np.recarray) if selected.ndim else selected

    def rows_until(self, moment: int) -> int:
        """How many rows have been played by a moment."""
        return int(np.searchsorted(self.pairings.day, np.int32(day_of(moment - 1)), "right"))

    def take_range(self, end: int) -> tuple[int, int]:
        """Mark the rows or agenda items before `end` as done, and return the range of those that were not yet."""
        start, self.done = self.done, max(self.done, end)
        return start, self.done

    def cached(self, key: object, make: Callable[[], T]) -> T:
        """Return `make()`, cached on the history. The result must depend only on the history and the key."""
        cache = self.schedule.cache.setdefault(self.book.system, {})
        if key not in cache:
            cache[key] = make()
        value: T = cache[key]
        return value

    def name(self, seat: int) -> str:
        """The name of a seat's player."""
        return self.schedule.player_name(seat)

    def idle_since(self, last_game: Ints) -> Ints:
        """The day of each seat's last game. For a seat with none, the day that it entered or the history began."""
        first_day = self.pairings.day[0] if len(self.pairings.day) else self.on
        return np.maximum(last_game, np.maximum(self.entered, first_day))

    def non_finite_seats(self) -> Flags:
        """Which seats have a rating that is not a finite number."""
        return np.isinf(self.rating) if self.leaves_unrated else ~np.isfinite(self.rating)

"""`replay`, and the finished run that it gives."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_date, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.adjustments import Adjusted, adjustment_stops, missing_function
from ratingkit.engine.engine import Engine
from ratingkit.engine.ledger import Lines, ledger_of, lines_of
from ratingkit.engine.systems import engine_of
from ratingkit.errors import InputError
from ratingkit.history import History, as_history
from ratingkit.rules import RuleBook, load_rules
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, counted, msg

if TYPE_CHECKING:
    from ratingkit.engine.explanation.explaining import Explanation

Book = RuleBook | PathLike
"""A book, or what `load_rules` takes."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A history under a book, at the end of the day `on`. All but the list is worked out on first use."""

    engine: Engine
    adjusted: Adjusted = field(default_factory=dict)

    @property
    def history(self) -> History:
        return self.engine.history

    @property
    def book(self) -> RuleBook:
        return self.engine.book

    @property
    def on(self) -> date | None:
        """The day of the list, unless nothing has a date."""
        dated = self.history.dated and (len(self.history.games) or self.engine.on)
        return day_date(self.engine.on) if dated else None

    @cached_property
    def seats(self) -> Any:
        """The seat of each row of the list: list by list, from the top, equals by name."""
        engine, schedule = self.engine, self.engine.schedule
        seats = engine.kept("by name", lambda: np.argsort(_alphabet(self.history)[schedule.seat_player], kind="stable"))
        seats = seats[engine.entered[seats] <= engine.on]
        return seats[np.lexsort((-engine.totals(engine.on)[seats].round(7), schedule.seat_list[seats]))]

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """The list: list, rank, player, rating, games, the book's own columns, and the starting rating."""
        engine, schedule, seats = self.engine, self.engine.schedule, self.seats
        rating, own_list, people = engine.totals(engine.on)[seats], schedule.seat_list[seats], self.history.people
        position = np.arange(len(seats))
        # Float noise must not part equals.
        new = (np.diff(rating.round(7), prepend=np.inf) != 0) | (np.diff(own_list, prepend=-1) != 0)
        rank = np.maximum.accumulate(position * new) - np.searchsorted(own_list, own_list) + 1
        columns = {
            "list": pd.array(schedule.lists.names, dtype="str").take(own_list),
            "rank": pd.arrays.IntegerArray(rank, np.isnan(rating)),
            "player": people["player"].array.take(schedule.seat_player[seats]),
            "rating": rating,
            "games": (engine.games - engine.assumed)[seats].astype(np.int64),
            **{name: values[seats] for name, values in engine.columns().items()},
            "start": engine.start[seats],
        }
        if "id" in people:
            columns["id"] = people["id"].array.take(schedule.seat_player[seats])
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def ledger(self) -> pd.DataFrame:
        """Every movement: date, list, player, kind, change, the rating after it, event and opponent."""
        return ledger_of(self.engine, self.lines())

    @cached_property
    def marks(self) -> journal.Journal:
        """The journal with each row's status and forecast."""
        own = self.engine.journal
        return own if len(own.status) else self._again(journal.new_journal(rows=len(self.history.games)))

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """The rated games, each with the first player's `expected` score before it."""
        games = self.history.games.iloc[:, :5].assign(expected=self.marks.forecast)
        return games[games["expected"].notna()]

    @cached_property
    def unrated(self) -> pd.DataFrame:
        """The rows up to the day of the list that moved no rating, each with its `reason`."""
        from ratingkit.engine.explanation.unrated import unrated_games

        return unrated_games(self.engine, self.marks.status).astype({"reason": "str"})

    @property
    def notes(self) -> list[str]:
        """What the list has left out, what decisions replaced, and what falls due next."""
        return [str(remark) for remark in self.remarks]

    @cached_property
    def remarks(self) -> tuple[Message, ...]:
        return (*self.engine.remarks, *self.engine.closing_remarks())

    @property
    def title(self) -> Message:
        if self.on is None:
            return msg("Rating list: {book}", book=self.book.label)
        return msg("Rating list on {day}: {book}", day=self.on, book=self.book.label)

    @property
    def finding(self) -> Message:
        rated = self.ratings.dropna(subset="rating")
        if rated.empty:
            return msg("Nobody has a rating yet.")
        top = rated.iloc[0]
        return counted(
            "{n:,} player has a rating. {player} leads with {rating:.0f}.",
            "{n:,} players have a rating. {player} leads with {rating:.0f}.",
            rated["player"].nunique(),
            player=top["player"],
            rating=top["rating"],
        )

    def explain(
        self, player: str, *, event: str | None = None, period: str | None = None, list: str | None = None
    ) -> "Explanation":
        """A player's working, for all of the history, one `event`, or one `period` (2026, 2026-03, a day)."""
        from ratingkit.engine.explanation.explaining import explain

        return explain(self, player, event, period, list)

    def working(self, since: Day | None = None) -> pd.DataFrame:
        """The ledger after a day, player by player, with the figures behind each change."""
        from ratingkit.engine.explanation.working import working_table

        return working_table(self, None if since is None else parse_day(since))

    def lines(self, seats: Any = None, *, working: bool = False) -> Lines:
        """The journal of some seats, or of all."""
        wanted = np.full(len(self.engine.schedule), seats is None)
        wanted[seats if seats is not None else []] = True
        room = 1000 + (4 * len(self.history.games) if seats is None else 0)
        # An explanation will ask for the marks next, and one replay can give both.
        rows = len(self.history.games) if working and "marks" not in self.__dict__ else 0
        while True:
            written = self._again(journal.new_journal(wanted, room, journal.WIDTH if working else 1, rows))
            if rows:
                self.__dict__["marks"] = written._replace(lines=None, figures=None)
            if written.count[0] <= room:
                return lines_of(written)
            room = int(written.count[0])

    def _again(self, written: journal.Journal) -> journal.Journal:
        engine = type(self.engine)(self.history, self.book)
        engine.run(self.engine.on, written, adjustment_stops(engine, self.engine.on, self.adjusted))
        return written

    def __repr__(self) -> str:
        return f"{self.title}\n{self.ratings}"

    def _repr_html_(self) -> str:
        table = self.ratings.to_html(index=False, max_rows=20, na_rep="")
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.title))}</b>{table}</div>'


def replay(history: History, book: Book, on: Day | None = None) -> Run:
    """Rate a history under a book, up to the end of a day: by default the first that counts everything.

    >>> from ratingkit import read_history
    >>> games = read_history("white,black,result\\nOrlova,Sokol,1-0")
    >>> replay(games, "elo").ratings["rating"].tolist()
    [1510.0, 1490.0]
    """
    return replayed(history, book, on)


def replayed(
    history: History, book: Book, on: Day | None, *, marks: bool = False, adjusted: Adjusted | None = None
) -> Run:
    """`replay`, which may also note forecasts as it goes, or take the lines of users' rules as data."""
    history, book = as_history(history), load_rules(book)
    if adjusted is None:
        for name in (*(rule.name for rule in book.adjustments if rule.function is None), *_needed(history, book)):
            raise missing_function(name)
    run = Run(engine_of(book.system)(history, book), dict(adjusted or {}))
    if on is not None:
        run.engine.need_dates()
    day = run.engine.default_day() if on is None else day_number(parse_day(on))
    if day > day_number(date(9000, 1, 1)):
        raise InputError(msg('"{text}" is not a date. Write it as 2026-03-14.', text=on))
    written = journal.new_journal(rows=len(history.games) * marks)
    run.engine.run(day, written, adjustment_stops(run.engine, day, run.adjusted))
    return run


def _needed(history: History, book: RuleBook) -> list[str]:
    """Users' rules that an approval in the history had, and that the book lacks."""
    return [name for name in history.own_rules if name not in {rule.name for rule in book.adjustments}]


def _alphabet(history: History) -> Any:
    return np.argsort(history.people["player"].argsort().to_numpy())

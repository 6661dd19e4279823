"""`replay`, and the finished run that it gives."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import NEVER, Day, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.adjustments import Adjusted, adjustment_stops, missing_function
from ratingkit.engine.explanation.explaining import Explanation, explain
from ratingkit.engine.explanation.unrated import unrated_games
from ratingkit.engine.explanation.working import working_table
from ratingkit.engine.recording import Recording
from ratingkit.engine.remarks import refuse_broken, remarks_of
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.rules import RuleBook, load_rules
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, counted, first_few, msg

Book = RuleBook | PathLike
"""A book, or what `load_rules` takes."""
_PRIVATE = re.compile(
    r"(\b|_)(e?mail|(tele)?phone|tel|mobile|address|passport|почта|тел|телефон|адрес|паспорт|снилс|инн)(\b|_|\d)", re.I
)
"""Columns of the players table that a list, which is made to be published, does not carry."""


class Run(Recording):
    """A history under a book, at the end of the day `on`. All but the list is worked out on first use."""

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """The list: list, rank, player, rating, games, the book's columns, the starting rating, the players' own."""
        engine, schedule, seats = self._engine, self._engine.schedule, self.seats
        rating, own_list, people = self.state.total[seats], schedule.seat_list[seats], self.history.people
        position = np.arange(len(seats))
        # Float noise must not part equals.
        new = (np.diff(rating.round(7), prepend=np.inf) != 0) | (np.diff(own_list, prepend=-1) != 0)
        rank = np.maximum.accumulate(position * new) - np.searchsorted(own_list, own_list) + 1
        own = engine.columns()
        if self.resting_months:
            own["inactive"] = self.resting | own.get("inactive", False)
        columns: dict[str, Any] = {
            "list": pd.array(schedule.lists.names, dtype="str").take(own_list),
            "rank": pd.arrays.IntegerArray(rank, np.isnan(rating) | self.unranked[seats]),
            "player": people["player"].array.take(schedule.seat_player[seats]),
            "rating": rating,
            "games": self.state.recorded_games[seats].astype(np.int64),
            **{name: values[seats] for name, values in own.items()},
            "start": engine.start[seats],
        }
        for name in sorted(people.columns, key=lambda name: name != "id"):
            if name not in columns and not _PRIVATE.search(str(name)):
                columns[name] = people[name].array.take(schedule.seat_player[seats])
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def ledger(self) -> pd.DataFrame:
        """Every movement: date, list, player, kind, change, the rating after it, event and opponent."""
        return self.ledger_of(None)

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """The rated games, each with the first player's `expected` score before it."""
        games = self.history.games.iloc[:, :5].assign(expected=self.marks.forecast)
        return games[games["expected"].notna()]

    @cached_property
    def unrated(self) -> pd.DataFrame:
        """The rows up to the day of the list that moved no rating, each with its `reason`."""
        return unrated_games(self._engine, self.marks.status).astype({"reason": "str"})

    @property
    def notes(self) -> list[str]:
        """What the list has left out, what decisions replaced, and what falls due next."""
        return [str(remark) for remark in self.remarks]

    @cached_property
    def remarks(self) -> tuple[Message, ...]:
        return tuple(remarks_of(self))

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
        ranked = rated.dropna(subset="rank")
        if ranked.empty:
            return counted(
                "{n:,} player has a rating, and nobody has a rank.",
                "{n:,} players have a rating, and nobody has a rank.",
                rated["player"].nunique(),
            )
        top = ranked.iloc[0]
        level = ranked["player"][(ranked["list"] == top["list"]) & (ranked["rating"].round() == round(top["rating"]))]
        if len(level) > 1:
            return counted(
                "{n:,} player has a rating. At the top, with {rating:.0f}: {players}.",
                "{n:,} players have a rating. At the top, with {rating:.0f}: {players}.",
                rated["player"].nunique(),
                players=first_few(level.tolist(), 3),
                rating=top["rating"],
            )
        return counted(
            "{n:,} player has a rating. {player} leads with {rating:.0f}.",
            "{n:,} players have a rating. {player} leads with {rating:.0f}.",
            rated["player"].nunique(),
            player=top["player"],
            rating=top["rating"],
        )

    def explain(
        self, player: str, *, event: str | None = None, period: str | None = None, list: str | None = None
    ) -> Explanation:
        """A player's working, for all of the history, one `event`, or one `period` (2026, 2026-03, a day)."""
        return explain(self, player, event, period, list)

    def working(self, since: Day | None = None) -> pd.DataFrame:
        """The ledger after a day, player by player, with the figures behind each change."""
        return working_table(self, None if since is None else parse_day(since))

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
    history: History,
    book: Book,
    on: Day | None,
    *,
    marks: bool = False,
    ratings: bool = False,
    adjusted: Adjusted | None = None,
) -> Run:
    """`replay`, which may also note forecasts and their `ratings` as it goes, or take users' rules' lines as data."""
    if not isinstance(history, History):
        from ratingkit.io.reading import read_history  # the core loads no reader until one is needed

        history = read_history(history)
    book = load_rules(book)
    if adjusted is None:
        for name in (*(rule.name for rule in book.adjustments if rule.function is None), *_needed(history, book)):
            raise missing_function(name)
    if book.editions and not history.dated:  # games with no dates are taken for today's
        book = replace(book, editions=(), restated=True)
    until = NEVER if on is None else day_number(parse_day(on))
    run = Run(system_of(book).engine(history, book, until), dict(adjusted or {}))
    if on is not None:
        run._engine.need_dates()
    day = run._engine.default_day() if on is None else until
    if day > day_number(date(9000, 1, 1)):
        raise InputError(msg('"{text}" is not a date. Write it as 2026-03-14.', text=on))
    written = journal.new_journal(rows=len(history.games) if marks else 0, ratings=ratings)
    run._engine.run(day, written, adjustment_stops(run._engine, day, run.adjusted))
    refuse_broken(run)
    return run


def replay_unconverted(history: History, book: RuleBook, day: int) -> Run:
    """Replay up to a day with forecasts recorded, and without the one-off conversions of the book's system."""
    engine = system_of(book).engine(history, book)
    engine.converts = False
    engine.run(day, journal.new_journal(rows=len(history.games)), iter(()))
    return Run(engine)


def _needed(history: History, book: RuleBook) -> list[str]:
    """Users' rules that an approval in the history had, and that the book lacks."""
    return [name for name in history.own_rules if name not in {rule.name for rule in book.adjustments}]

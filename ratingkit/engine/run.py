"""`replay`, and the `Run` that it returns."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property
from html import escape

import numpy as np
import pandas as pd

from ratingkit.days import NEVER, Day, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.adjustments import Adjusted, adjustment_stops, missing_function_error
from ratingkit.engine.explanation.explaining import Explanation, Selection, explain
from ratingkit.engine.explanation.unrated import unrated_games
from ratingkit.engine.explanation.working import working_of
from ratingkit.engine.recording import Recording
from ratingkit.engine.remarks import check_finite_ratings, remarks_of
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.history.origins import row_message
from ratingkit.rules import RuleBook, load_rules
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, counted, first_few, msg

Book = RuleBook | PathLike
"""A book, or any name or path that `load_rules` accepts."""
_PRIVATE_COLUMN = re.compile(
    r"(\b|_)(e?mail|(tele)?phone|tel|mobile|address|passport|почта|тел|телефон|адрес|паспорт|снилс|инн)(\b|_|\d)", re.I
)
"""Personal columns of the players table. A list is meant to be published, so it leaves them out."""


class Run(Recording):
    """The result of `replay`: a history rated under a book, as it stands at the end of one day.

    Everything but the ratings themselves is computed on first use.

    Attributes:
        ratings: The rating list.
        ledger: Every change of a rating.
        forecasts: The rated games, with their expected scores.
        unrated: The games that were not rated, with the reasons.
        notes: Remarks on the list, such as what it leaves out.
        on: The day of the list, or None if nothing has a date.
        history: The history that was rated.
        book: The rules that rated it.
        system: What the book can do.

    >>> from ratingkit import read_history
    >>> run = replay(read_history("white,black,result\\nOrlova,Sokol,1-0"), "elo")
    >>> run.ledger[["player", "change", "rating"]].to_numpy().tolist()
    [['Orlova', 10.0, 1510.0], ['Sokol', -10.0, 1490.0]]
    """

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """The rating list: list, rank, player, rating, games, the book's columns, start, and the players' columns."""
        engine, schedule, seats = self._engine, self._engine.schedule, self.seats
        rating = self.state.total[seats]
        list_codes = schedule.seat_list[seats]
        people = self.history.people
        position = np.arange(len(seats))
        # Rounded, so that floating-point noise does not break a tie.
        starts_rank = (np.diff(rating.round(7), prepend=np.inf) != 0) | (np.diff(list_codes, prepend=-1) != 0)
        rank = np.maximum.accumulate(position * starts_rank) - np.searchsorted(list_codes, list_codes) + 1
        book_columns = engine.columns()
        if self.inactive_months:
            book_columns["inactive"] = self.inactive | book_columns.get("inactive", False)
        columns: dict[str, object] = {
            "list": pd.array(schedule.lists.names, dtype="str").take(list_codes),
            "rank": pd.arrays.IntegerArray(rank, np.isnan(rating) | self.unranked[seats]),
            "player": people["player"].array.take(schedule.seat_player[seats]),
            "rating": rating,
            "games": self.state.recorded_games[seats].astype(np.int64),
            **{name: values[seats] for name, values in book_columns.items()},
            "start": engine.start[seats],
        }
        for name in sorted(people.columns, key=lambda name: name != "id"):
            if name not in columns and not _PRIVATE_COLUMN.search(str(name)):
                columns[name] = people[name].array.take(schedule.seat_player[seats])
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def ledger(self) -> pd.DataFrame:
        """Every change of a rating: date, list, player, kind, change, the rating after it, event and opponent."""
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
        """Remarks on the list: what it leaves out, what decisions replaced, and what falls due next."""
        return [str(remark) for remark in self.remarks]

    @cached_property
    def remarks(self) -> tuple[Message, ...]:
        """The `notes` as messages, which are translated when they are shown."""
        return tuple(remarks_of(self))

    @property
    def title(self) -> Message:
        """A heading for the list, with its day and its book."""
        if self.on is None:
            return msg("Rating list: {book}", book=self.book.label)
        return msg("Rating list on {day}: {book}", day=self.on, book=self.book.label)

    @property
    def finding(self) -> Message:
        """A short summary of the list: how many players are rated, and who leads."""
        rated = self.ratings.dropna(subset="rating")
        if rated.empty:
            return msg("Nobody has a rating yet.")
        leaders = leaders_of(rated)
        if leaders.empty:
            return counted(
                "{n:,} player has a rating, but nobody has a place in the ranking.",
                "{n:,} players have a rating, but nobody has a place in the ranking.",
                rated["player"].nunique(),
            )
        top = leaders.iloc[0]
        if len(leaders) > 1:
            return counted(
                "{n:,} player has a rating. At the top, with {rating:.0f}: {players}.",
                "{n:,} players have a rating. At the top, with {rating:.0f}: {players}.",
                rated["player"].nunique(),
                players=first_few(leaders["player"].tolist(), 3),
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
        """Show step by step how a player's rating was computed.

        Args:
            player: The player's name or id, or a surname that only one player has.
            event: Show only this event.
            period: Show only this year ("2026"), month ("2026-03") or day.
            list: Show only this rating list, such as "rapid".

        Returns:
            The explanation. `str()` gives it as text, and a notebook shows it as a table.

        >>> from ratingkit import read_history
        >>> run = replay(read_history("white,black,result\\nOrlova,Sokol,1-0"), "elo")
        >>> "20 × (1 − 0.5) = +10" in str(run.explain("Orlova"))
        True
        """
        return explain(self, player, Selection(event, period, list))

    def working(self, since: Day | None = None) -> pd.DataFrame:
        """Return the ledger, player by player, with the figures behind each change.

        Args:
            since: Include only the changes after this day.

        Returns:
            A table with the ledger's columns and the book's figures, such as `k` and `expected`.

        >>> from ratingkit import read_history
        >>> run = replay(read_history("white,black,result\\nOrlova,Sokol,1-0"), "elo")
        >>> run.working()[["player", "k", "score", "expected", "change"]].to_numpy().tolist()
        [['Orlova', 20.0, 1.0, 0.5, 10.0], ['Sokol', 20.0, 0.0, 0.5, -10.0]]
        """
        return working_of(self, None if since is None else parse_day(since)).table

    def __repr__(self) -> str:
        return f"{self.title}\n{self.ratings}"

    def _repr_html_(self) -> str:
        table = self.ratings.to_html(index=False, max_rows=20, na_rep="")
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.title))}</b>{table}</div>'


def replay(history: History, book: Book, on: Day | None = None) -> Run:
    """Rate a history under a rule book.

    Args:
        history: The games, from `read_history`.
        book: A rule book, or any name or path that `load_rules` accepts.
        on: Rate up to the end of this day. The default is the first day by which everything is counted.

    Returns:
        The finished run, with its rating list, ledger and explanations.

    >>> from ratingkit import read_history
    >>> games = read_history("white,black,result\\nOrlova,Sokol,1-0")
    >>> replay(games, "elo").ratings["rating"].tolist()
    [1510.0, 1490.0]
    """
    return replay_with(history, book, on)


def ask_about_zeros(history: History, book: RuleBook) -> None:
    """Raise a `Question` if a player who is listed with 0 would start above everybody. Its answers are the reader's."""
    start = book["start"] if history.zero_rows and book.has("start") else None
    if start is not None and start > history.listed["rating"].max():
        places, row = history.places["players"], history.zero_rows[0]
        problem = msg(
            "{name} has a rating of 0. "
            "If that means no rating, they would start at {start}, above everybody in this list. "
            "Read the file again, and say what 0 means.",
            name=history.listed["player"].iloc[row],
            start=start,
        )
        meanings = {"rating": msg("0 is a rating"), "unrated": msg("0 means no rating")}
        said = places.origins[places.file[row]].assume
        raise Question(
            row_message(places.files[places.file[row]], places.row[row], problem),
            answers={label: {"assume": {**said, "zero": meaning}} for meaning, label in meanings.items()},
        )


def replay_with(
    history: History,
    book: Book,
    on: Day | None,
    *,
    marks: bool = False,
    ratings: bool = False,
    adjusted: Adjusted | None = None,
) -> Run:
    """`replay`, with options for internal callers.

    `marks` records each row's status and forecast in the same pass, and `ratings` also the ratings behind them.
    `adjusted` supplies the stored results of users' Python rules.
    """
    if not isinstance(history, History):
        from ratingkit.io.reading import read_history  # the core loads no reader until one is needed

        history = read_history(history)
    book = load_rules(book)
    if adjusted is None:
        for name in (
            *(rule.name for rule in book.adjustments if rule.function is None),
            *_missing_rules(history, book),
        ):
            raise missing_function_error(name)
    ask_about_zeros(history, book)
    if book.editions and not history.dated:  # games with no dates are taken for today's
        book = replace(book, editions=(), restated=True)
    until = NEVER if on is None else day_number(parse_day(on))
    run = Run(system_of(book).engine(history, book, until), dict(adjusted or {}))
    if on is not None:
        run._engine.schedule.require_dates()
    day = run._engine.default_day() if on is None else until
    if day > day_number(date(9000, 1, 1)):
        raise InputError(
            msg(
                '"{text}" is not a date. Check the day and the month. A date looks like 14.03.2026 or 2026-03-14.',
                text=on,
            )
        )
    run_journal = journal.new_journal(rows=len(history.games) if marks else 0, ratings=ratings)
    run._engine.run(day, run_journal, adjustment_stops(run._engine, day, run.adjusted))
    check_finite_ratings(run)
    return run


def _missing_rules(history: History, book: RuleBook) -> list[str]:
    """The names of users' rules that an approval in the history had, and that the book lacks."""
    return [name for name in history.own_rules if name not in {rule.name for rule in book.adjustments}]


def leaders_of(ratings: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that share the top place of a list, or of the first of several. They may be none."""
    ranked = ratings.dropna(subset=["rank", "rating"])
    if ranked.empty:
        return ranked
    top = ranked.iloc[0]
    leaders: pd.DataFrame = ranked[(ranked["list"] == top["list"]) & (ranked["rank"] == top["rank"])]
    return leaders

"""Who gains under a reform."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_date, day_number, parse_day
from ratingkit.engine.ledger import ledger_of
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.history import History, as_history
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.forecasts import banded, player_groups, quality, scored_from
from ratingkit.text.language import Message, counted, msg

SAME = 1e-6
"""Ratings this near are the same."""


def side_by_side(old: Run, new: Run) -> pd.DataFrame:
    """Two lists, a row a player, in the order of the first."""
    before, after = old.ratings, new.ratings
    if (
        old.engine.schedule is new.engine.schedule
        and np.array_equal(old.engine.entered, new.engine.entered)
        and old.on == new.on
    ):
        position = np.empty(len(old.engine.schedule), int)
        position[new.seats] = np.arange(len(new.seats))
        matched = after[["rating", "rank"]].iloc[position[old.seats]].reset_index(drop=True)
        table = before.assign(after=matched["rating"], rank_after=matched["rank"])
    else:
        if len(old.engine.schedule.lists.names) == len(new.engine.schedule.lists.names) == 1:
            after = after.assign(list=old.engine.schedule.lists.names[0])
        after = after[["list", "player", "rating", "rank"]].rename(columns={"rating": "after", "rank": "rank_after"})
        table = before.merge(after, how="outer", on=["list", "player"]).sort_values(["list", "rank"], ignore_index=True)
    table = table.rename(columns={"rating": "before", "rank": "rank_before"})
    table["change"], table["rank_change"] = table["after"] - table["before"], table["rank_before"] - table["rank_after"]
    return table[["list", "player", "before", "after", "change", "rank_before", "rank_after", "rank_change", "games"]]


def has_moved(players: pd.DataFrame) -> Any:
    return (players["change"].abs() > SAME) | (players["before"].isna() != players["after"].isna())


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """One history under several books, on one day. The first run is the current rules."""

    runs: tuple[Run, ...]
    warm_up: float = 0

    @property
    def title(self) -> Message:
        return (
            msg("Who gains under “{book}”?", book=self.runs[1].book.label)
            if len(self.runs) == 2
            else msg("Reforms side by side")
        )

    @cached_property
    def _tables(self) -> list[pd.DataFrame]:
        return [side_by_side(self.runs[0], run) for run in self.runs[1:]]

    @cached_property
    def players(self) -> pd.DataFrame:
        """list, player, before, after, change, the ranks and games. With several reforms, `book` says which."""
        if len(self.runs) == 2:
            return self._tables[0]
        return pd.concat(
            [t.assign(book=str(r.book.label)) for t, r in zip(self._tables, self.runs[1:], strict=True)],
            ignore_index=True,
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row a reform: how many it moves, and by how much."""
        return pd.DataFrame(
            {
                "book": run.book.label,
                "moved": has_moved(table).sum(),
                "mean_change": table["change"].mean(),
                "low": table["change"].min(),
                "high": table["change"].max(),
            }
            for run, table in zip(self.runs[1:], self._tables, strict=True)
        )

    @cached_property
    def forecast(self) -> Study:
        """Which forecasts better, on the games that all the books rate."""
        return quality(*self.runs, warm_up=self.warm_up)

    @property
    def finding(self) -> Message:
        at = int(np.argmax([table["change"].abs().sum() + has_moved(table).sum() for table in self._tables]))
        table, run = self._tables[at], self.runs[at + 1]
        moved = has_moved(table)
        if not moved.any():
            return msg("Nobody's rating changes: {reason}", reason=_why_nobody(self.runs[0], run))
        ends = [table.iloc[int(np.argmax(sign * table["change"].fillna(0)))] for sign in (1, -1)]
        parts = [msg("{player} gains most ({change:+.1f})", player=ends[0]["player"], change=ends[0]["change"])] * bool(
            ends[0]["change"] > SAME
        )
        parts += [
            msg("{player} loses most ({change:+.1f})", player=ends[1]["player"], change=ends[1]["change"])
        ] * bool(ends[1]["change"] < -SAME)
        finding = counted(
            "{n:,} rating of {all:,} changes: {ends}.",
            "{n:,} ratings of {all:,} change: {ends}.",
            moved.sum(),
            all=len(table),
            ends=parts or [msg("only by being gained or lost")],
        )
        return (
            finding
            if len(self.runs) == 2
            else msg("“{book}” moves the most. {finding}", book=run.book.label, finding=finding)
        )

    def movers(self, count: int = 10) -> Study:
        """The biggest gainers and losers."""
        table = self.players[self.players["change"].abs() > SAME].sort_values("change", ascending=False)
        ends = pd.concat([table[table["change"] > 0].head(count), table[table["change"] < 0].tail(count)])
        return Study("movers", msg("The biggest gainers and losers"), self.finding, ends.reset_index(drop=True))

    def by(self, column: str = "rating") -> Study:
        """The mean change by `rating` band, `activity`, `age`, `list`, or any column of the players table."""
        parts = []
        for run, table in zip(self.runs[1:], self._tables, strict=True):
            found = table.groupby(self._groups(table, column), observed=True)["change"].agg(
                players="count", mean_change="mean"
            )
            parts.append(
                found[found["players"] > 0]
                .rename_axis("group")
                .reset_index()
                .astype({"group": "str"})
                .assign(book=run.book.label)
            )
        table = pd.concat(parts, ignore_index=True)[["book", "group", "players", "mean_change"]]
        finding = self.finding
        if len(self.runs) == 2 and (table["mean_change"].abs() > SAME).any():
            best, worst = (table.iloc[int(np.argmax(sign * table["mean_change"]))] for sign in (1, -1))
            finding = msg(
                "The group “{best}” fares best ({gain:+.1f} on average), and “{worst}” worst ({loss:+.1f}).",
                best=best["group"],
                gain=best["mean_change"],
                worst=worst["group"],
                loss=worst["mean_change"],
            )
        titles = {
            "rating": msg("Mean change by rating"),
            "activity": msg("Mean change by games played"),
            "age": msg("Mean change by age"),
        }
        return Study(
            "groups",
            titles.get(column, msg("Mean change by {column}", column=column)),
            finding,
            table,
            {"value": "mean_change"},
        )

    def crossings(self, rating: float | None = None, *, top: int | None = None) -> Study:
        """Who crosses a rating, such as a title's or a section's, or enters or leaves the `top` places."""
        if (rating is None) == (top is None):
            raise InputError(msg("Give either a rating or a number of top places."))
        table = self.players
        was, now = (
            (table[f"rank_{when}"] <= top).fillna(False) if top is not None else table[when] >= rating
            for when in ("before", "after")
        )
        table = table.assign(status=np.where(now, "rises above", "falls below"))[was != now].reset_index(drop=True)
        line = msg("the top {n}", n=top) if top is not None else msg("a rating of {rating}", rating=rating)
        rising = int((table["status"] == "rises above").sum())
        finding = msg(
            "The line is {line}. Players who rise above it: {up}; who fall below it: {down}.",
            line=line,
            up=rising,
            down=len(table) - rising,
        )
        return Study("movers", msg("Who crosses the line?"), finding, table)

    def path(self, player: str) -> Study:
        """One player's rating over time under each book, on the list where they stand first."""
        return path_of(self.runs, player)

    def _groups(self, table: pd.DataFrame, column: str) -> Any:
        if column == "rating":
            low, high = np.nan_to_num([table["before"].min(), table["before"].max()])
            step = next(
                step
                for step in (50, 100, 200, 500, 10 ** np.ceil(np.log10(max(high - low, 1))) / 10)
                if high - low <= 10 * step
            )
            return banded(table["before"], np.arange(low // step * step, high + 1, step))
        if column == "list":
            return table["list"]
        history = self.runs[0].history
        return (
            player_groups(history, column, self.runs[0])
            .iloc[pd.Index(history.people["player"]).get_indexer(pd.Index(table["player"]))]
            .array
        )

    def __repr__(self) -> str:
        return f"{self.title}\n{self.finding}\n{self.players}"

    def _repr_html_(self) -> str:
        return Study("", self.title, self.finding, self.players)._repr_html_()


def own_ledger(run: Run, person: int) -> tuple[Any, pd.DataFrame]:
    """A person's seat on the list where they stand first, as an array that may be empty, and its lines."""
    seats = run.seats[run.engine.schedule.seat_player[run.seats] == person][:1]
    return seats, ledger_of(run.engine, run.lines(seats))


def path_of(runs: tuple[Run, ...], player: str) -> Study:
    person, parts, ends = runs[0].history.find(player), [], []
    for run in runs:
        seats, ledger = own_ledger(run, person)
        ledger.loc[ledger["kind"] == "unrated", "rating"] = np.nan
        steps = (
            ledger.drop_duplicates("date", keep="last") if run.history.dated else ledger[ledger["kind"] != "rounding"]
        )
        parts.append(steps[["date", "rating"]].assign(book=np.full(len(steps), run.book.label)))
        ends += [
            Message("{rating:.0f} ({book})", {"rating": r, "book": run.book.label})
            for r in run.engine.totals(run.engine.on)[seats]
        ]
    name = runs[0].history.people["player"].iloc[person]
    finding = msg("{player} ends on {ratings}.", player=name, ratings=ends)
    return Study(
        "path", msg("{player}: the rating over time", player=name), finding, pd.concat(parts, ignore_index=True)
    )


def compare(history: History, book: Book, *reforms: Book, on: Day | None = None, warm_up: float = 0) -> Comparison:
    """Replay a history under the current rules and under each reform, up to the same day.

    >>> import ratingkit as rk
    >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
    >>> rk.compare(games, elo, elo.amend(k=30)).players["change"].tolist()
    [5.0, -5.0]
    """
    if not reforms:
        raise InputError(msg("Give at least one reform to compare with."))
    history, books = as_history(history), [load_rules(own) for own in (book, *reforms)]
    if history.own_rules and set(history.own_rules) <= {rule.name for own in books for rule in own.adjustments}:
        history = replace(history, own_rules=())  # doing without an approval's own rule is then what is being asked
    return compared([replay(history, own, on) for own in books], warm_up)


def compared(runs: list[Run], warm_up: float = 0) -> Comparison:
    """Runs brought to the latest of their days."""
    scored_from(runs[0].history, warm_up, 0)
    day = max(run.engine.on for run in runs)
    return Comparison(
        tuple(run if run.engine.on == day else replay(run.history, run.book, day_date(day)) for run in runs), warm_up
    )


def compare_starts(
    history: History, reform: Book, day: Day, *, on: Day | None = None, warm_up: float = 0, **conversion: float
) -> Comparison:
    """A reform backdated, started on a day, and started with a conversion (as `RuleBook.convert` takes it)."""
    return compare(
        history,
        load_rules(reform).unamended,
        *starts_of(load_rules(reform), parse_day(day), conversion),
        on=on,
        warm_up=warm_up,
    )


def starts_of(reform: RuleBook, day: date, conversion: dict[str, float]) -> list[RuleBook]:
    values = {key: value for _, changes in reform.amendments for key, value in changes.items()}
    base = replace(reform.unamended, adjustments=reform.adjustments)
    dated = replace(base, adjustments=tuple(rule._replace(effective=day) for rule in base.adjustments)).amend(
        day, **values
    )
    books = [base.amend(**values).titled(msg("Backdated")), dated.titled(msg("From {day}", day=day))]
    if conversion or reform.conversions:
        converted = (
            dated.convert(day, **conversion)
            if conversion
            else replace(dated, conversions=tuple(own._replace(day=day) for own in reform.conversions))
        )
        books.append(converted.titled(msg("From {day}, with a conversion", day=day)))
    return books


def _why_nobody(old: Run, new: Run) -> Message:
    changes = new.book.differences(old.book)
    if changes.empty:
        return msg("the rules are the same.")
    if changes["effective"].notna().all() and len(new.history.games):
        begins = min(changes["effective"])
        if day_number(begins) > new.history.days[: new.engine.rows_until(2 * new.engine.on + 1)].max(initial=0):
            return msg("the reform begins on {day}, after the last game on this list.", day=begins)
    rules = [
        Message(new.book.rules[key].label) if key in new.book.rules else label
        for key, label in changes[["key", "rule"]].to_numpy()
    ]
    return msg("nothing up to the day of the list is touched by what differs ({rules}).", rules=rules[:5])

"""Who gains under a reform."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_date, day_number, parse_day
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.schedule import figures_of
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.io.reading import as_history
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.reform import Reform
from ratingkit.study import bands, gains
from ratingkit.study.drawings import draw_changes, draw_groups, draw_movers
from ratingkit.study.gains import SAME, has_moved, side_by_side
from ratingkit.study.games import WARM_UP, Games, Window, distinct_labels, played_games, span_of, whole_scope
from ratingkit.study.paths import path_of
from ratingkit.study.quality import quality, reform_day
from ratingkit.study.result import HasOverview, Scope, Sentence, Spec, Study, sentences
from ratingkit.study.scales import same_scale
from ratingkit.text.headings import name_words
from ratingkit.text.language import Message, Text, msg

_OTHER_SCALE = msg("The rules are on different scales, so compare places and forecasts, and not points.")
_TITLES = {
    "rating": msg("Mean change by rating"),
    "activity": msg("Mean change by games played"),
    "age": msg("Mean change by age"),
    "list": msg("Mean change by list"),
}
name_words({"loses a rating": msg("loses a rating"), "gains a rating": msg("gains a rating")})


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(HasOverview):
    """One history under several books, on one day. The first run is the current rules.

    `list` keeps one list. `warm_up`, `since` and `until` choose the games whose forecasts are scored.
    """

    runs: tuple[Run, ...]
    warm_up: float = WARM_UP
    list: str | None = None
    since: Day | None = None
    until: Day | None = None

    def __post_init__(self) -> None:
        if (self.warm_up, self.list, self.since, self.until) != (WARM_UP, None, None, None):
            span_of(self.runs[0].schedule, Window(self.list, self.since, self.until, self.warm_up))

    @cached_property
    def labels(self) -> Sequence[Text]:
        """What each book is called. No two are called the same."""
        return distinct_labels(run.book for run in self.runs)

    @property
    def title(self) -> Sentence:
        if len(self.runs) > 2:
            return Sentence(msg("Reforms side by side"))
        return Sentence(msg("Who gains under “{book}”?", book=self.labels[1]))

    def _games(self, name: str | None = None) -> Games:
        """All the games of one list, on which its ratings rest."""
        return played_games(self.runs, Window(name or self.list, warm_up=0))

    @property
    def scope(self) -> Scope:
        return whole_scope(self.runs, self.list)

    @cached_property
    def _tables(self) -> Sequence[pd.DataFrame]:
        tables = [side_by_side(self.runs[0], run) for run in self.runs[1:]]
        if self.list is None:
            return tables
        return [table[table["list"] == self._games().list_name].reset_index(drop=True) for table in tables]

    @cached_property
    def same_scale(self) -> bool:
        """Whether the books' points are the same size. If not, findings and charts compare places."""
        return all(same_scale(self.runs[0], run) for run in self.runs[1:])

    @cached_property
    def players(self) -> pd.DataFrame:
        """list, player, before, after, change, the ranks and games. With several reforms, `book` says which."""
        if len(self.runs) == 2:
            return self._tables[0]
        named = [table.assign(book=str(label)) for table, label in zip(self._tables, self.labels[1:], strict=True)]
        return pd.concat(named, ignore_index=True)

    @property
    def table(self) -> pd.DataFrame:
        return self.players

    @property
    def clear(self) -> bool:
        """Whether any rating differs. Both lists are exact, so that needs no interval."""
        return bool(has_moved(self.players).any())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row a reform: how many ratings are lost, gained and moved, and the mean, least and greatest change."""
        return pd.DataFrame(
            {
                "book": label,
                "lost": gains.is_lost(table).sum(),
                "gained": gains.is_gained(table).sum(),
                "moved": has_moved(table).sum(),
                "mean_change": table["change"].mean(),
                "low": table["change"].min(),
                "high": table["change"].max(),
            }
            for label, table in zip(self.labels[1:], self._tables, strict=True)
        )

    @cached_property
    def forecast(self) -> Study:
        """Which forecasts better, on the games that all the books rate."""
        return quality(*self.runs, list=self.list, since=self.since, until=self.until, warm_up=self.warm_up)

    @cached_property
    def _boldest(self) -> int:
        """The reform that takes away or gives the most ratings, or else moves the most points."""
        sizes = [((gains.is_lost(t) | gains.is_gained(t)).sum(), t["change"].abs().sum()) for t in self._tables]
        return sizes.index(max(sizes))

    def _of_boldest(self, *parts: Message | None) -> Message:
        """Sentences on the boldest reform, after the ratings that it takes away and gives."""
        table, label = self._tables[self._boldest], self.labels[self._boldest + 1]
        if not has_moved(table).any():
            if ranks := gains.ranks_lost_and_gained(table):
                return ranks
            reason = _why_nobody(self.runs[0], self.runs[self._boldest + 1])
            return msg("Nobody's rating changes: {reason}", reason=reason)
        which = msg("“{book}” changes the most.", book=label) if len(self.runs) > 2 else None
        return sentences(which, gains.lost_and_gained(table), None if self.same_scale else _OTHER_SCALE, *parts)

    @property
    def finding(self) -> Sentence:
        table = self._tables[self._boldest]
        return Sentence(self._of_boldest(gains.who_moves(table) if self.same_scale else gains.how_order_changes(table)))

    @property
    def measure(self) -> str:
        """The column of `players` that findings and charts go by."""
        return "change" if self.same_scale else "rank_change"

    @property
    def mean_column(self) -> str:
        """The column in which `by` gives each group's mean of the `measure`."""
        return "mean_change" if self.same_scale else "mean_places"

    def _study(self, title: Text, finding: Text, table: pd.DataFrame, draw: Callable[..., Spec]) -> Study:
        chart = partial(draw, measure=self.measure)
        return Study(title, finding, table, draw=chart, clear=self.clear and not table.empty, scope=self.scope)

    @property
    def overview(self) -> Study:
        return self._study(self.title, self.finding, self.players, draw_changes)

    def movers(self, count: int = 10) -> Study:
        """The highest-rated of those who lose or gain a rating, then the biggest gainers and losers."""
        table, measure = self.players, self.measure
        parts = [
            table[gains.is_lost(table)].nlargest(count, "before"),
            table[gains.is_gained(table)].nlargest(count, "after"),
            table[(table[measure] > SAME).fillna(False)].nlargest(count, measure),
            table[(table[measure] < -SAME).fillna(False)].nsmallest(count, measure)[::-1],
        ]
        title = msg("The biggest gainers and losers")
        return self._study(title, self.finding, pd.concat(parts, ignore_index=True), draw_movers)

    def by(self, column: str = "rating", *, list: str | None = None) -> Study:
        """The mean change on one list by `rating` band, `activity`, `age` or a column of the players; or by `list`."""
        games = self._games(list)
        tables = self._tables
        if column != "list":
            tables = [table[table["list"] == games.list_name] for table in tables]
        # All the reforms' rows are grouped at once, so that they share their bands.
        groups = self._groups(pd.concat(tables), column)
        ends = np.cumsum([len(table) for table in tables])
        parts = [
            gains.group_means(table, groups[end - len(table) : end], self.measure, self.mean_column)
            for table, end in zip(tables, ends, strict=True)
        ]
        sentence, estimate = gains.who_fares_best(parts[self._boldest], self.mean_column)
        for part, label in zip(parts, self.labels[1:], strict=True):
            part.insert(0, "book", np.full(len(part), label))
        title = _TITLES.get(column, msg("Mean change by {column}", column=column))
        draw = partial(draw_groups, value=self.mean_column, by=column, order=groups.categories.astype("str"))
        table, finding = pd.concat(parts, ignore_index=True), self._of_boldest(sentence)
        if column == "list":
            return Study(title, finding, table, draw=draw, clear=bool(estimate), scope=self.scope)
        return games.with_scope(Study(title, finding, table, draw=draw, clear=bool(estimate), estimate=estimate))

    def _groups(self, table: pd.DataFrame, column: str) -> pd.Categorical:
        """Each row's group, as the player stands on the day of the list."""
        history, day = self.runs[0].history, self.runs[0].on
        if column == "rating":
            rating = table["before"].fillna(table["after"]).to_numpy()
            return bands.banded(rating, bands.rating_bands(rating))
        if column == "activity":
            return bands.in_equal_bands(table["games"].fillna(0).to_numpy(float), 5)
        if column == "list":
            return pd.Categorical(table["list"], table["list"].unique())
        people = pd.Index(history.people["player"]).get_indexer(pd.Index(table["player"]))
        if column == "age":
            bands.need_ages(history)
            year = day.year if day else np.nan
            return bands.banded(year - figures_of(history.people, "birth_year")[people], bands.AGES)
        return bands.column_groups(history, column).take(people)

    def crossings(self, rating: float | None = None, *, top: int | None = None) -> Study:
        """Who loses or gains a rating; then who crosses a rating, such as a title's, or the line of `top` places."""
        if (rating is None) == (top is None):
            raise InputError(msg("Give either a rating or a number of top places."))
        table = self.players
        was, now = (
            (table[f"rank_{when}"] <= top).fillna(False).astype(bool) if top is not None else table[when] >= rating
            for when in ("before", "after")
        )
        kinds = {
            "loses a rating": gains.is_lost(table),
            "gains a rating": gains.is_gained(table),
            "rises above": now & ~was,
            "falls below": was & ~now,
        }
        status = np.select([*kinds.values()], [*kinds], "")
        own = table["book"] == str(self.labels[self._boldest + 1]) if "book" in table else True
        up, down = (kinds[name] & own for name in ("rises above", "falls below"))
        crossing = msg(
            "The line is {line}. Rising above it: {up:,}{up_lists}. Falling below it: {down:,}{down_lists}.",
            line=msg("the top {n}", n=top) if top is not None else msg("a rating of {rating}", rating=rating),
            up=up.sum(),
            up_lists=gains.per_list(table, up),
            down=down.sum(),
            down_lists=gains.per_list(table, down),
        )
        table = table.assign(status=status)[status != ""]
        table = table.sort_values("change", key=pd.Series.notna, kind="stable", ignore_index=True)
        return self._study(msg("Who crosses the line?"), self._of_boldest(crossing), table, draw_movers)

    def path(self, player: str, *, list: str | None = None) -> Study:
        """One player's rating over time under each book: by default, on the list where they stand first."""
        return path_of(self.runs, player, self._games(list).list_name if list or self.list else None)

    def __repr__(self) -> str:
        return repr(self.overview)

    def _repr_html_(self) -> str:
        return self.overview._repr_html_()


def compare(
    history: History, book: Book, *reforms: Book, on: Day | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Comparison:  # fmt: skip
    """Replay a history under the current rules and under each reform, up to the same day: `on`, or else `until`.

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
    runs = [replay(history, own, until if on is None else on) for own in books]
    return compared(runs, warm_up, list=list, since=since, until=until)


def compared(
    runs: Sequence[Run], warm_up: float = WARM_UP, *,
    list: str | None = None, since: Day | None = None, until: Day | None = None,
) -> Comparison:  # fmt: skip
    """Runs brought to the latest of their days."""
    day = max(run.day_number for run in runs)
    level = tuple(run if run.day_number == day else replay(run.history, run.book, day_date(day)) for run in runs)
    return Comparison(level, warm_up, list, since, until)


def compare_starts(
    history: History, reform: Book, day: Day, *, book: Book | None = None, on: Day | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    **conversion: float,
) -> Comparison:  # fmt: skip
    """A reform backdated, started on a day, and started with a conversion (as `RuleBook.convert` takes it).

    `book` is the rules in force: by default, the book that the reform stands on.
    """
    reform = load_rules(reform)
    current = reform.unamended if book is None else load_rules(book)
    starts = starts_of(Reform.between(current, reform), parse_day(day), conversion)
    return compare(history, current, *starts, on=on, list=list, since=since, until=until, warm_up=warm_up)


def starts_of(reform: Reform, day: date, conversion: Mapping[str, float]) -> list[RuleBook]:
    """A reform backdated, begun on a day, and begun on that day with a conversion: the given one, or else its own."""
    unconverted = reform._replace(changes=replace(reform.changes, conversions=()))
    dated = unconverted.moved_to(day).book
    books = [unconverted.moved_to(None).book.titled(msg("Backdated")), dated.titled(msg("From {day}", day=day))]
    conversions = [{**conversion}] if conversion else [planned._asdict() for planned in reform.changes.conversions]
    for figures in conversions:
        dated = dated.convert(**figures | {"day": day})
    return [*books, dated.titled(msg("From {day}, with a conversion", day=day))] if conversions else books


def _why_nobody(old: Run, new: Run) -> Message:
    changes, begins = new.book.differences(old.book), reform_day(old.book, new.book)
    if changes.empty:
        return msg("the rules are the same.")
    days = new.history.days[new.history.days <= new.day_number]
    if begins and len(days) and day_number(begins) > days[-1]:
        return msg("the reform begins on {day}, after the last game on this list.", day=begins)
    rules = [
        Message(new.book.rules[key].label) if key in new.book.rules else label
        for key, label in zip(changes["key"], changes["rule"], strict=True)
    ]
    return msg("nothing up to the day of the list is touched by what differs ({rules}).", rules=rules[:5])

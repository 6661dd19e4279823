"""Comparing the rating lists that one history gives under the current rules and under reforms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_date, day_number, parse_day
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.schedule import float_column
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.cells import is_among
from ratingkit.io.reading import as_history
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.reform import Reform
from ratingkit.study import bands, gains
from ratingkit.study.drawings import draw_changes, draw_groups, draw_movers
from ratingkit.study.gains import TOLERANCE, has_moved, side_by_side
from ratingkit.study.games import WARM_UP, Games, Window, distinct_labels, played_games, span_of, whole_scope
from ratingkit.study.paths import rating_path
from ratingkit.study.quality import quality, reform_day
from ratingkit.study.result import HasOverview, Scope, Sentence, Spec, Study, sentences
from ratingkit.study.scales import same_scale
from ratingkit.text.headings import register_terms
from ratingkit.text.language import Message, Text, msg

_OTHER_SCALE = msg("These rules use different scales of points, so compare places and predictions instead.")
_TITLES = {
    "rating": msg("Average change by rating"),
    "activity": msg("Average change by games played"),
    "age": msg("Average change by age"),
    "list": msg("Average change by list"),
}
register_terms({"loses a rating": msg("becomes unrated"), "gains a rating": msg("is rated only under the reform")})


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(HasOverview):
    """The ratings that one history gives under several books on the same day. `compare` makes one.

    Attributes:
        runs: One run for each book. The first is under the current rules, and the others are the reforms.
        list: The only list to compare. By default, `players` has the ratings of every list.
        since, until, warm_up: Which games' forecasts are scored: see "Which games" in docs/studies.md.

    >>> import ratingkit as rk
    >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
    >>> rk.compare(games, elo, elo.amend(k=30)).summary[["moved", "low", "high"]].to_dict("records")
    [{'moved': 2, 'low': -5.0, 'high': 5.0}]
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
        """Each book's label, made unique."""
        return distinct_labels(run.book for run in self.runs)

    @property
    def title(self) -> Sentence:
        """The heading, which names the reform if there is only one."""
        if len(self.runs) > 2:
            return Sentence(msg("Reforms side by side"))
        return Sentence(msg("Who gains under “{book}”?", book=self.labels[1]))

    def _games(self, name: str | None = None) -> Games:
        """Return all the played games of one list, with no warm-up left out."""
        return played_games(self.runs, Window(name or self.list, warm_up=0))

    @property
    def scope(self) -> Scope:
        """The results, rules and games that were compared."""
        return whole_scope(self.runs, self.list)

    @cached_property
    def _tables(self) -> Sequence[pd.DataFrame]:
        """For each reform, its list side by side with that of the current rules."""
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
        """A table with a row for each rating: list, player, before, after, change, the ranks and games.

        With several reforms, the column `book` says which reform a row is for.
        """
        if len(self.runs) == 2:
            return self._tables[0]
        labelled = [table.assign(book=str(label)) for table, label in zip(self._tables, self.labels[1:], strict=True)]
        return pd.concat(labelled, ignore_index=True)

    @property
    def table(self) -> pd.DataFrame:
        """The main table, which is `players`."""
        return self.players

    @property
    def clear(self) -> bool:
        """Whether any rating differs. Both lists are exact, so that needs no interval."""
        return bool(has_moved(self.players).any())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each reform: the ratings lost, gained and moved, and the mean, least and greatest change."""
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
        """A study of which book forecasts better, on the games that all the books rate."""
        return quality(*self.runs, list=self.list, since=self.since, until=self.until, warm_up=self.warm_up)

    @cached_property
    def _largest_reform(self) -> int:
        """The index of the reform that removes or adds the most ratings, or else moves the most points."""
        sizes = [
            ((gains.is_lost(table) | gains.is_gained(table)).sum(), table["change"].abs().sum())
            for table in self._tables
        ]
        return sizes.index(max(sizes))

    def _describe_largest_reform(self, *parts: Message | None) -> Message:
        """Say which ratings the largest reform removes and adds, followed by `parts`; or else why it changes none."""
        table = self._tables[self._largest_reform]
        label = self.labels[self._largest_reform + 1]
        if not has_moved(table).any():
            if ranks := gains.describe_ranks_lost_and_gained(table):
                return ranks
            reason = _why_nothing_changes(self.runs[0], self.runs[self._largest_reform + 1])
            return msg("Nobody's rating changes: {reason}", reason=reason)
        which = msg("“{book}” makes the most difference.", book=label) if len(self.runs) > 2 else None
        return sentences(
            which, gains.describe_lost_and_gained(table), None if self.same_scale else _OTHER_SCALE, *parts
        )

    @property
    def finding(self) -> Sentence:
        """What the largest reform does to the ratings, or to the players' order if the books' scales differ."""
        table = self._tables[self._largest_reform]
        return Sentence(
            self._describe_largest_reform(
                gains.describe_moves(table) if self.same_scale else gains.describe_order_changes(table)
            )
        )

    @property
    def measure(self) -> str:
        """The column of `players` that findings and charts use: the change in points, or else in places."""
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
        """The title, the finding and `players` as one study, with a chart of the changes."""
        return self._study(self.title, self.finding, self.players, draw_changes)

    def movers(self, count: int = 10) -> Study:
        """List the players whom the reform affects most.

        Args:
            count: The most players to list of each kind.

        Returns:
            A `Study` whose table has the highest-rated players who lose or gain a rating, then the biggest gainers
            and losers.

        >>> import ratingkit as rk
        >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
        >>> rk.compare(games, elo, elo.amend(k=30)).movers(1).table["player"].tolist()
        ['Orlova', 'Sokol']
        """
        table = self.players
        measure = self.measure
        parts = [
            table[gains.is_lost(table)].nlargest(count, "before"),
            table[gains.is_gained(table)].nlargest(count, "after"),
            table[(table[measure] > TOLERANCE).fillna(False)].nlargest(count, measure),
            table[(table[measure] < -TOLERANCE).fillna(False)].nsmallest(count, measure)[::-1],
        ]
        title = msg("The biggest gainers and losers")
        return self._study(title, self.finding, pd.concat(parts, ignore_index=True), draw_movers)

    def by(self, column: str = "rating", *, list: str | None = None) -> Study:
        """Give the mean change for each group of players, grouped as they are on the day of the list.

        Args:
            column: "rating", "activity", "age" or a column of the players table, to group the players of one list;
                or "list", to compare the lists.
            list: The list to look at. The default is the comparison's list, or else the one with most games.

        Returns:
            A `Study` with a row for each reform and group.

        >>> import ratingkit as rk
        >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
        >>> rk.compare(games, elo, elo.amend(k=30)).by("rating").table.columns.tolist()
        ['book', 'group', 'players', 'lost', 'gained', 'mean_change', 'low', 'high']
        """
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
        sentence, estimate = gains.describe_groups(parts[self._largest_reform], self.mean_column)
        for part, label in zip(parts, self.labels[1:], strict=True):
            part.insert(0, "book", np.full(len(part), label))
        title = _TITLES.get(column, msg("Average change by {column}", column=column))
        draw = partial(draw_groups, value=self.mean_column, by=column, order=groups.categories.astype("str"))
        table = pd.concat(parts, ignore_index=True)
        finding = self._describe_largest_reform(sentence)
        if column == "list":
            return Study(title, finding, table, draw=draw, clear=bool(estimate), scope=self.scope)
        return games.with_scope(Study(title, finding, table, draw=draw, clear=bool(estimate), estimate=estimate))

    def _groups(self, table: pd.DataFrame, column: str) -> pd.Categorical:
        """Return each row's group, as the player stands on the day of the list."""
        history = self.runs[0].history
        day = self.runs[0].on
        if column == "rating":
            rating = table["before"].fillna(table["after"]).to_numpy()
            return bands.to_bands(rating, bands.rating_band_starts(rating))
        if column == "activity":
            return bands.to_quantile_bands(table["games"].fillna(0).to_numpy(float), 5)
        if column == "list":
            return pd.Categorical(table["list"], table["list"].unique())
        people = pd.Index(history.people["player"]).get_indexer(pd.Index(table["player"]))
        if column == "age":
            bands.require_ages(history)
            year = day.year if day else np.nan
            return bands.to_bands(year - float_column(history.people, "birth_year")[people], bands.AGE_BANDS)
        return bands.column_groups(history.people, column).take(people)

    def crossings(self, rating: float | None = None, *, top: int | None = None) -> Study:
        """List the players who cross a threshold, after those who lose or gain a rating.

        Args:
            rating: The threshold as a rating, such as the one that a title needs.
            top: The threshold as a number of top places. Give either this or `rating`.

        Returns:
            A `Study` whose table has those rows of `players`, each with a `status`.

        >>> import ratingkit as rk
        >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
        >>> rk.compare(games, elo, elo.amend(k=30)).crossings(1512).table[["player", "status"]].to_numpy().tolist()
        [['Orlova', 'rises above']]
        """
        if (rating is None) == (top is None):
            raise InputError(msg("Give either a rating or a number of top places."))
        table = self.players
        was_above, is_above = (
            (table[f"rank_{when}"] <= top).fillna(False).astype(bool) if top is not None else table[when] >= rating
            for when in ("before", "after")
        )
        kinds = {
            "loses a rating": gains.is_lost(table),
            "gains a rating": gains.is_gained(table),
            "rises above": is_above & ~was_above,
            "falls below": was_above & ~is_above,
        }
        status = np.select([*kinds.values()], [*kinds], "")
        in_largest_reform = table["book"] == str(self.labels[self._largest_reform + 1]) if "book" in table else True
        up, down = (kinds[name] & in_largest_reform for name in ("rises above", "falls below"))
        crossing = msg(
            "The cut-off is {line}. Players who rise above it: {up:,}{up_lists}. "
            "Players who fall below it: {down:,}{down_lists}.",
            line=msg("the top {n}", n=top) if top is not None else msg("a rating of {rating}", rating=rating),
            up=up.sum(),
            up_lists=gains.counts_per_list(table, up),
            down=down.sum(),
            down_lists=gains.counts_per_list(table, down),
        )
        table = table.assign(status=status)[status != ""]
        table = table.sort_values("change", key=pd.Series.notna, kind="stable", ignore_index=True)
        return self._study(msg("Who crosses the cut-off?"), self._describe_largest_reform(crossing), table, draw_movers)

    def path(self, player: str, *, list: str | None = None) -> Study:
        """Follow one player's rating over time under each book.

        Args:
            player: The player's name.
            list: The list to look at. The default is the comparison's list, or else the first that the player is on.

        Returns:
            A `Study` whose table has the date, the rating and the book.

        >>> import ratingkit as rk
        >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
        >>> float(rk.compare(games, elo, elo.amend(k=30)).path("Orlova").table["rating"].max())
        1515.0
        """
        return rating_path(self.runs, player, self._games(list).list_name if list or self.list else None)

    def __repr__(self) -> str:
        return repr(self.overview)

    def _repr_html_(self) -> str:
        return self.overview._repr_html_()


class ActiveComparison(Comparison):
    """A comparison of today's players alone: those of one list who played in its last year. Places are among them."""

    @cached_property
    def _tables(self) -> Sequence[pd.DataFrame]:
        games = self._games()
        names = games.schedule.seat_columns(np.flatnonzero(games.active))["player"]
        tables = [side_by_side(self.runs[0], run) for run in self.runs[1:]]
        return [
            gains.ranked_anew(table[(table["list"] == games.list_name) & is_among(table["player"], names)])
            for table in tables
        ]

    @property
    def scope(self) -> Scope:
        return self._games().scope


def compare(
    history: History, book: Book, *reforms: Book, on: Day | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
) -> Comparison:  # fmt: skip
    """Replay a history under the current rules and under each reform, up to the same day.

    Args:
        history: The results.
        book: The current rules.
        *reforms: One or more books to compare with them.
        on: The day of the rating lists. The default is `until`, if that is given.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Comparison`.

    >>> import ratingkit as rk
    >>> games, elo = rk.read_history("white,black,result\\nOrlova,Sokol,1-0"), rk.load_rules("elo")
    >>> rk.compare(games, elo, elo.amend(k=30)).players["change"].tolist()
    [5.0, -5.0]
    """
    if not reforms:
        raise InputError(msg("Give at least one reform to compare with."))
    history = as_history(history)
    books = [load_rules(source) for source in (book, *reforms)]
    if history.own_rules and set(history.own_rules) <= {rule.name for rules in books for rule in rules.adjustments}:
        history = replace(history, own_rules=())  # some book has each custom rule, so the others omit it on purpose
    runs = [replay(history, rules, until if on is None else on) for rules in books]
    return compare_runs(runs, warm_up, list=list, since=since, until=until)


def compare_runs(
    runs: Sequence[Run], warm_up: float = WARM_UP, *,
    list: str | None = None, since: Day | None = None, until: Day | None = None,
) -> Comparison:  # fmt: skip
    """Compare existing runs, as of the day on which the last of them ends."""
    return Comparison(on_latest_day(runs), warm_up, list, since, until)


def on_latest_day(runs: Sequence[Run]) -> tuple[Run, ...]:
    """Return the runs with any that ends before the latest replayed up to that day, as a monthly book ends later."""
    day = max(run.day_number for run in runs)
    return tuple(run if run.day_number == day else replay(run.history, run.book, day_date(day)) for run in runs)


def compare_starts(
    history: History, reform: Book, day: Day, *, book: Book | None = None, on: Day | None = None,
    list: str | None = None, since: Day | None = None, until: Day | None = None, warm_up: float = WARM_UP,
    **conversion: float,
) -> Comparison:  # fmt: skip
    """Compare ways to introduce a reform: backdated, from a given day, and from that day with a conversion.

    Args:
        history: The results.
        reform: The reformed rules.
        day: The day on which the reform starts.
        book: The rules in force. The default is the book that the reform amends.
        on: The day of the rating lists. The default is `until`, if that is given.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        **conversion: The arguments of `RuleBook.convert`, such as `shift`. The default is the reform's own conversion.

    Returns:
        A `Comparison` of the rules in force with each way. If there is no conversion, the third is left out.

    >>> import ratingkit as rk
    >>> reform = rk.load_rules("elo").amend(k=30)
    >>> len(rk.compare_starts(rk.sample("hand"), reform, "2026-03-15", shift=100).summary)
    3
    """
    reform = load_rules(reform)
    current = reform.unamended if book is None else load_rules(book)
    starts = start_variants(Reform.between(current, reform), parse_day(day), conversion)
    return compare(history, current, *starts, on=on, list=list, since=since, until=until, warm_up=warm_up)


def start_variants(reform: Reform, day: date, conversion: Mapping[str, float]) -> list[RuleBook]:
    """Return a reform's books: backdated, started on `day`, and started on `day` with a conversion.

    The conversion is the given one, or else the reform's own. If there is neither, the third book is left out.
    """
    unconverted = reform._replace(changes=replace(reform.changes, conversions=()))
    dated = unconverted.moved_to(day).book
    books = [
        unconverted.moved_to(None).book.titled(msg("From the first game")),
        dated.titled(msg("From {day}", day=day)),
    ]
    conversions = [{**conversion}] if conversion else [planned._asdict() for planned in reform.changes.conversions]
    for arguments in conversions:
        dated = dated.convert(**arguments | {"day": day})
    return [*books, dated.titled(msg("From {day}, with a conversion", day=day))] if conversions else books


def _why_nothing_changes(old: Run, new: Run) -> Message:
    """Explain why no rating differs between two runs, as the end of a sentence."""
    changes = new.book.differences(old.book)
    begins = reform_day(old.book, new.book)
    if changes.empty:
        return msg("the rules are the same.")
    days = new.history.days[new.history.days <= new.day_number]
    if begins and len(days) and day_number(begins) > days[-1]:
        return msg("the reform begins on {day}, after the last game on this list.", day=begins)
    edition = new.book.unamended
    if old.book.system == edition.system and old.book.unamended != edition:
        return msg(
            "both sets of rules give the same ratings. "
            "If the current rules already contain this reform, compare it with “{rules}”.",
            rules=edition.label,
        )
    rules = [
        Message(new.book.rules[key].label) if key in new.book.rules else label
        for key, label in zip(changes["key"], changes["rule"], strict=True)
    ]
    return msg("no game up to the date of the list is affected by what differs ({rules}).", rules=rules[:5])

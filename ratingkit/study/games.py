"""Which games a study looks at, and who the players were when they played them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ratingkit.days import NEVER, Day, day_date, day_number, parse_day, period_of
from ratingkit.engine.run import Run
from ratingkit.engine.schedule import Schedule, float_column
from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.history.outcomes import PLAYED
from ratingkit.history.vocabulary import list_name
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook
from ratingkit.study.intervals import Numbers
from ratingkit.study.result import Scope, Study, describe_list, sentences
from ratingkit.text.language import Message, Text, first_few, msg

S = TypeVar("S", bound=Study)
WARM_UP = 0.2
"""The share of games that is left unscored while ratings find their level."""
LATEST_SHARE = 0.3
"""The share of games, at the end, that tuning does not see and on which every claim about forecasts is checked."""
NEW_GAMES = 30
YEAR = 365.25
RECENT_YEARS = 5
"""A commission asks about today, so by default it is told about this many of the last years."""
_GAMES_TO_SETTLE = 150
"""Ratings count as settled once the player of a typical game has played this many games."""


class Window(NamedTuple):
    """The arguments that choose which games a study looks at.

    Ratings are always replayed from the first game, whatever the window is.

    Attributes:
        list: The name of the rating list. Of several lists, the default is the one with most games.
        since: The first day to look at. By default there is no limit.
        until: The last day to look at. By default there is no limit.
        warm_up: The share of the list's played games, up to `until`, that is left unscored while ratings settle.
    """

    list: str | None = None
    since: Day | None = None
    until: Day | None = None
    warm_up: float = WARM_UP


class Span(NamedTuple):
    """A `Window` resolved to a list's number and a range of rows in the history's games.

    The rows run from `start` up to, but not including, `end`. The latest games (`LATEST_SHARE`) begin at `late`.
    """

    list: int
    start: int
    late: int
    end: int


def span_of(schedule: Schedule, window: Window, last_day: int = NEVER, held_out: float = LATEST_SHARE) -> Span:
    """Validate a window and resolve it to rows.

    The warm-up is a share of the list's played games up to the end of the window. The latest games are the share
    `held_out` of those from its first day to its last.
    """
    history = schedule.history
    names = schedule.lists.names
    if not isinstance(window.warm_up, int | float) or not 0 <= window.warm_up < 1:
        raise InputError(msg("warm_up is the share of games left unscored: from 0 to under 1."))
    if window.list is None:
        list_number = int(np.bincount(schedule.lists.of_row, minlength=1).argmax()) if len(names) > 1 else 0
    elif list_name(window.list) in names:
        list_number = names.index(list_name(window.list))
    elif not any(names):
        raise InputError(msg("These results are on one list, which has no name. Leave the list out."))
    else:
        raise unknown_choice_error("list", window.list, names)
    since, until = (None if day is None else day_number(parse_day(day)) for day in (window.since, window.until))
    if not history.dated and (since is not None or until is not None):
        raise InputError(msg("The games have no dates, so they cannot be chosen by date. Add a date column."))
    if since is not None and until is not None and since > until:
        raise InputError(msg("The first date is after the last one. Swap them."))
    end = int(np.searchsorted(history.days, np.int32(last_day if until is None else min(until, last_day)), "right"))
    played = np.flatnonzero(_played_on_list(schedule, list_number)[:end])
    first = 0 if since is None else int(np.searchsorted(history.days, np.int32(since)))
    start = max(first, _row_after(played, window.warm_up))
    late = _row_after(played[np.searchsorted(played, first) :], 1 - held_out)
    return Span(list_number, start, max(start, late), end)


def _row_after(rows: Numbers, share: float) -> int:
    """Return the row that follows the first `share` of these rows."""
    return int(rows[int(share * len(rows) + 1e-9)]) if len(rows) else 0


def _played_on_list(schedule: Schedule, list_number: int) -> Flags:
    played: Flags = (schedule.history.outcomes == PLAYED) & (schedule.lists.of_row == list_number)
    return played


def played_rows(schedule: Schedule, span: Span) -> Flags:
    """Return a mask of the history's games that were played within a span."""
    rows = _played_on_list(schedule, span.list)
    rows[: span.start], rows[span.end :] = False, False
    return rows


def distinct_labels(books: Iterable[RuleBook]) -> list[Text]:
    """Return each book's label, adding a number to any that repeats an earlier one."""
    seen = Counter[str]()
    labels = list[Text]()
    for book in books:
        seen[str(book.label)] += 1
        number = seen[str(book.label)]
        labels.append(Message("{label} ({n})", {"label": book.label, "n": number}) if number > 1 else book.label)
    return labels


def scope_of(schedule: Schedule, books: Iterable[RuleBook], rows: Flags, name: str = "") -> Scope:
    """Return the `Scope` for a mask of the history's games, on the list called `name`."""
    history = schedule.history
    count = int(np.count_nonzero(rows))
    since = until = None
    if history.dated and count:
        since, until = day_date(history.days[rows.argmax()]), day_date(history.days[-1 - rows[::-1].argmax()])
    files = [source.name for source in history.sources]
    results: Text = history.summary
    if files:
        results = Message("{files} ({summary})", {"files": first_few(files, 3), "summary": results})
    return Scope(results, tuple(distinct_labels(books)), name, since, until, count)


@dataclass(frozen=True, eq=False)
class Games:
    """The games that a study looks at, under one or more books. `rows` marks them in the history's games."""

    runs: tuple[Run, ...]
    span: Span
    rows: Flags

    def __len__(self) -> int:
        return int(np.count_nonzero(self.rows))

    @property
    def schedule(self) -> Schedule:
        return self.runs[0].schedule

    @property
    def list_name(self) -> str:
        return self.schedule.lists.names[self.span.list]

    @property
    def scope(self) -> Scope:
        return scope_of(self.schedule, [run.book for run in self.runs], self.rows, self.list_name)

    @property
    def late(self) -> Flags:
        """A mask of those of these games that are among the latest 30%."""
        return np.flatnonzero(self.rows) >= self.span.late

    @property
    def events(self) -> Numbers:
        """Each game's cluster: its event, or the game itself where all are in one event."""
        events: Numbers = self.runs[0].history.events.of_row[self.rows]
        return events if len(events) and events.min() < events.max() else np.arange(len(events))

    @cached_property
    def settling(self) -> bool:
        """Whether ratings may still be settling.

        They may if the list's first games were mostly between unrated players, and these games begin soon after.
        """
        run = self.runs[0]
        played = np.flatnonzero(_played_on_list(self.schedule, self.span.list)[: self.span.end])

        def seats_in(rows: Numbers) -> Numbers:
            seats: Numbers = np.r_[run.schedule.pairings.first[rows], run.schedule.pairings.second[rows]]
            return seats[seats >= 0]

        founders = seats_in(played[: max(1, int(WARM_UP * len(played)))])
        if not len(self) or 2 * np.isnan(run.state.initial_rating[founders]).sum() <= len(founders):
            return False
        earlier = seats_in(played[played < self.rows.argmax()])
        return not len(earlier) or bool(np.median(np.bincount(earlier)[earlier]) < _GAMES_TO_SETTLE)

    @cached_property
    def active(self) -> Flags:
        """A mask of today's seats: those who played in the list's last year, up to the end of these games."""
        pairings = self.schedule.pairings
        days = pairings.day[: self.span.end][_played_on_list(self.schedule, self.span.list)[: self.span.end]]
        is_recent = self.schedule.last_played(self.span.end) > days[-1:].sum() - YEAR
        active: Flags = is_recent & (self.schedule.seat_list == self.span.list)
        return active

    def only(self, mask: Flags) -> "Games":
        """Return a subset of these games. `mask` has one entry for each of them."""
        rows = self.rows.copy()
        rows[self.rows] = mask
        return replace(self, rows=rows)

    def duels(self) -> "Games":
        """Return the games that have a single player on each side."""
        pairings = self.schedule.pairings
        return self.only(np.minimum(pairings.first, pairings.second)[self.rows] >= 0)

    def sides(self) -> "Sides":
        """Return the games from each player's side, in the first run."""
        return self._sides

    @cached_property
    def _sides(self) -> "Sides":
        return Sides(self.runs[0], np.flatnonzero(self.rows))

    def with_list_name(self, finding: Text) -> Text:
        """Return the finding, followed by the list's name if there are several lists."""
        return sentences(finding, describe_list(self.list_name)) if len(self.schedule.lists.names) > 1 else finding

    def with_scope(self, study: S) -> S:
        """Return the study with these games as its scope. If there are several lists, its finding names this one."""
        return replace(
            study, finding=self.with_list_name(study.finding.source), scope=self.scope, clear=bool(study.clear)
        )


def played_games(runs: Sequence[Run], window: Window) -> Games:
    """Return the games that were played within a window, up to the day of the first run's list."""
    if not all(isinstance(run, Run) for run in runs):
        raise InputError(msg("This study takes a run. Make one with replay(history, book)."))
    run = runs[0]
    span = span_of(run.schedule, window, run.day_number)
    return Games(tuple(runs), span, played_rows(run.schedule, span))


def whole_scope(runs: Sequence[Run], name: str | None = None) -> Scope:
    """Return the scope of all the games behind the ratings: on the list called `name`, or else on every list."""
    run = runs[0]
    if name is not None or len(run.schedule.lists.names) == 1:
        return played_games(runs, Window(name, warm_up=0)).scope
    played = (run.history.outcomes == PLAYED) & (run.history.days <= run.day_number)
    return scope_of(run.schedule, [run.book for run in runs], played)


def scored_games(runs: Sequence[Run], window: Window) -> Games:
    """Return the played games within a window for which every run has a forecast."""
    games = played_games(runs, window)
    has_forecast = np.logical_and.reduce([~np.isnan(run.marks.forecast) for run in runs])
    return replace(games, rows=games.rows & has_forecast)


def recent_games(runs: Sequence[Run], window: Window) -> Games:
    """Return the scored games of single players: those of the last five years, unless the window has a first day."""
    games = scored_games(runs, window).duels()
    return games if window.since is not None else last_years(games)


def last_years(games: Games) -> Games:
    """Return the last five years of these games."""
    days = games.schedule.pairings.day[games.rows]
    return games.only(days > days[-1:].sum() - RECENT_YEARS * YEAR)


class Sides:
    """The games from the players' side: two entries a game, describing each player at the time. Teams are left out.

    Every attribute is an array with a value for each side. An unknown age or rating is NaN.
    """

    def __init__(self, run: Run, rows: Numbers) -> None:
        self.run = run
        pairings = run.schedule.pairings
        seats = np.r_[pairings.first[rows], pairings.second[rows]]
        single = seats >= 0
        self.row: Numbers = np.tile(rows, 2)[single]
        self.seat: Numbers = seats[single]
        self.is_first: Flags = np.repeat([True, False], len(rows))[single]

    def __len__(self) -> int:
        return len(self.row)

    def _by_side(self, first: Floats, second: Floats) -> Floats:
        """Take each side's value from `first` or `second`, according to which player of the game it is."""
        return np.where(self.is_first, first[self.row], second[self.row])

    @cached_property
    def player(self) -> Numbers:
        """The player's row in the history's people."""
        players: Numbers = self.run.schedule.seat_player[self.seat]
        return players

    @cached_property
    def expected(self) -> Floats:
        return self._by_side(self.run.marks.forecast, 1 - self.run.marks.forecast)

    @cached_property
    def actual(self) -> Floats:
        return self._by_side(self.run.schedule.pairings.result, 1 - self.run.schedule.pairings.result)

    @cached_property
    def surprise(self) -> Floats:
        """The actual score minus the expected score."""
        residual = (self.run.schedule.pairings.result - self.run.marks.forecast)[self.row]
        return np.where(self.is_first, residual, -residual)

    @cached_property
    def rating(self) -> Floats:
        return self._by_side(*self.run.ratings_used)

    @cached_property
    def opponent_rating(self) -> Floats:
        return self._by_side(*self.run.ratings_used[::-1])

    @cached_property
    def age(self) -> Floats:
        """The year of the game minus the year of birth."""
        history = self.run.history
        if not history.dated:
            return np.full(len(self), np.nan)
        year = period_of(history.days[self.row], "year") + 1970
        ages: Floats = year - float_column(history.people, "birth_year")[self.player]
        return ages

    @cached_property
    def games(self) -> Floats:
        """The number of the player's earlier games on the list, including those given in the players table."""
        schedule = self.run.schedule
        earlier = _earlier_games(schedule)[self.row, np.where(self.is_first, 0, 1)]
        games: Floats = earlier + np.nan_to_num(schedule.listed_values("games"))[self.seat]
        return games

    @cached_property
    def is_new(self) -> Flags:
        """Whether the player is a newcomer: one who came with no rating, and has had under `NEW_GAMES` games."""
        is_new: Flags = np.isnan(self.run.state.initial_rating)[self.seat] & (self.games < NEW_GAMES)
        return is_new


def _earlier_games(schedule: Schedule) -> Numbers:
    """Return two columns: how many games the first and the second player of each row had played before it."""
    cache = schedule.cache.setdefault("study", {})
    if "earlier games" not in cache:
        pairings = schedule.pairings
        seats = np.where((pairings.outcome == PLAYED)[:, None], np.c_[pairings.first, pairings.second], -1).ravel()
        cache["earlier games"] = pd.Series(seats).groupby(seats).cumcount().to_numpy(np.int32).reshape(-1, 2)
    earlier: Numbers = cache["earlier games"]
    return earlier

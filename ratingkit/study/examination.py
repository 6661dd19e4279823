"""The figure and the verdict for each of the check-up's questions, under one run. `wording.py` words them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import period_of
from ratingkit.engine.ledger import JournalLines
from ratingkit.engine.run import Run, replay_with
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook
from ratingkit.study import drift
from ratingkit.study.games import Games, Window, last_years, played_games, recent_games, scored_games
from ratingkit.study.intervals import MIN_CLUSTERS, MIN_GAMES, Numbers
from ratingkit.study.islands import islands_of
from ratingkit.study.quality import LEAST_CHANGE, error_change
from ratingkit.study.regression import Regression
from ratingkit.study.result import NO_ESTIMATE, Estimate
from ratingkit.study.scales import home_ground
from ratingkit.study.variants import Variant, Variants
from ratingkit.study.verdicts import QUESTIONS, verdict_of
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

_NOT_GROUPS = ("player", "id", "aliases", "birth_year")


class Reading(NamedTuple):
    """A question's verdict and figure. `row` is the one that it quotes of the table of groups, of Ks or of islands."""

    verdict: str
    estimate: Estimate = NO_ESTIMATE
    row: int | None = None


def estimate_in(row: "pd.Series[float]") -> Estimate:
    """Return the estimate in a table's row."""
    return Estimate(float(row["size"]), float(row["low"]), float(row["high"]))


def examine(run: Run, window: Window, advantage: bool | None) -> "Examination":
    """Return a run's examination, which is kept with the run."""
    return run.cached(("examination", window, advantage), lambda: Examination(run, window, advantage))


class Examination:
    """One run's figures, each worked out when it is first asked for. `advantage` is as `checkup` takes it."""

    def __init__(self, run: Run, window: Window, advantage: bool | None) -> None:
        self.run = run
        self.window = window
        self.advantage = advantage
        self.games = recent_games([run], window)
        self._readings: dict[str, Reading] = {}
        self._by_years: dict[int, dict[int, Regression]] = {}

    def replayed(self, book: RuleBook) -> Run:
        """Return the same results under other rules.

        An approval holds only the lines of users' own rules, so those of this run are used.
        """
        return replay_with(self.run.history, book, self.run.on, marks=True, ratings=True, adjusted=self.run.adjusted)

    def reading(self, question: str) -> Reading:
        """Return the verdict and the figure for one of `QUESTIONS`."""
        if question not in self._readings:
            self._readings[question] = Reading("inapplicable") if self.lack(question) else self._read(question)
        return self._readings[question]

    def read_all(self, progress: Progress | None) -> None:
        """Work out every reading, with progress and a way to stop."""
        for done, question in enumerate(QUESTIONS):
            if progress:
                progress(done, len(QUESTIONS))
            self.reading(question)

    def size_like(self, question: str, other: "Examination") -> Estimate:
        """Return a question's figure, for the group that another examination of the same results quotes."""
        row = other.reading(question).row
        if question != "groups" or row is None or self.lack(question):
            return self.reading(question).estimate
        return estimate_in(self.groups.reindex([row]).iloc[0])

    @property
    def alarms(self) -> Iterator[str]:
        """Yield the questions that have a problem."""
        return (question for question in QUESTIONS if self.reading(question).verdict == "alarm")

    def lack(self, question: str) -> Message | None:
        """Say what a question would need that the results or the rules do not have."""
        history = self.run.history
        if question != "islands" and not self.run.system.forecasts:
            return msg("These rules make no predictions, so there is nothing to compare the results with.")
        if question != "k" and history.teams and not len(self.island_games):
            return msg("This check needs games of one player against one, and yours are between teams.")
        if question in ("juniors", "drift") and not history.dated:
            return msg("To check this, add a date column to your games.")
        if question == "juniors" and history.people.filter(["birth_year"]).isna().all(axis=None):
            return msg("To check juniors, add years of birth to your players.")
        if question == "groups" and not self._group_columns:
            return msg("To compare regions or clubs, add that column to your players.")
        if question == "advantage" and not self.home.any():
            return msg("To check the advantage of playing at home or with White, the games have to say who had it.")
        if question == "k" and not self._other_ks:
            return msg("These rules have no K.")
        return None

    def _read(self, question: str) -> Reading:
        if question == "groups":
            return most_striking(self.groups)
        if question == "drift":
            return self._read_drift()
        if question == "k":
            return self._read_k()
        if question == "islands":
            return self._read_islands()
        return read_term(self.regression, question)

    @cached_property
    def home(self) -> Floats:
        return home_ground(self.run, self.advantage)

    @cached_property
    def regression(self) -> Regression:
        return Regression(self.games, self.home)

    def regressions_by_years(self, length: int) -> dict[int, Regression]:
        """Return a regression for each stretch of so many years, by its last. They cover all the scored games."""
        if length not in self._by_years:
            games = scored_games([self.run], self.window).duels()
            years = period_of(games.schedule.pairings.day[games.rows], "year") + 1970
            ends = years + (years.max() - years) % length
            self._by_years[length] = {end: Regression(games.only(ends == end), self.home) for end in np.unique(ends)}
        return self._by_years[length]

    @cached_property
    def _group_columns(self) -> dict[str, pd.Categorical]:
        """The columns of the players table in which a value is shared by enough players to make a group."""
        columns = {}
        for name, column in self.run.history.people.drop(columns=[*_NOT_GROUPS], errors="ignore").items():
            is_measurement = column.dtype.kind == "f" and (column.dropna() % 1).any()
            counts = column.value_counts()
            if not is_measurement and (counts >= MIN_CLUSTERS).any() and counts.max() < len(column):
                columns[str(name)] = pd.Categorical(column)
        return columns

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row for each group of each column that has enough games. Its index is the same under any rules."""
        tables = []
        first_row = 0
        for name, values in self._group_columns.items():
            table = self.regression.by_group(values.codes[self.regression.sides.player]).dropna(subset="low")
            labels = [Message("{a}: {b}", {"a": name, "b": value}) for value in values.categories[table.index]]
            table.insert(0, "group", pd.Series(labels, table.index, object))
            tables.append(table.set_axis(table.index + first_row))
            first_row += len(values.categories)
        return pd.concat(tables)

    def members(self, row: int) -> Numbers:
        """Return 0 for each person in the group of this row of `groups`, and −1 for the others."""
        for values in self._group_columns.values():
            if row < len(values.categories):
                break
            row -= len(values.categories)
        return np.where(values.codes == row, 0, -1)

    @cached_property
    def lines(self) -> JournalLines:
        return self.run.lines()

    def player_years(self, games: Games) -> pd.DataFrame:
        """Return `drift.player_years` for some of this run's games."""
        return drift.player_years(games, self.lines)

    @cached_property
    def recent_player_years(self) -> pd.DataFrame:
        return self.player_years(self.games)

    def _read_drift(self) -> Reading:
        estimate = drift.yearly_change(self.recent_player_years) if len(self.games) else NO_ESTIMATE
        is_ageing = estimate.clear and drift.ageing(self.recent_player_years)
        return Reading("ageing" if is_ageing else verdict_of("drift", estimate), estimate)

    @cached_property
    def k_games(self) -> Games:
        """The games on which K is judged: all the scored ones, as tuning has them."""
        return scored_games([self.run], self.window)

    @cached_property
    def _other_ks(self) -> list[Variant]:
        return Variants(self.run.book, self.k_games.scope.until).other_ks()

    @cached_property
    def ks(self) -> tuple[list[Variant], pd.DataFrame]:
        """A few other Ks, and for each the change of the prediction error on the latest games and the `early` ones."""
        games = self.k_games
        variants = self._other_ks
        rows = []
        for variant in variants:
            other = self.replayed(variant.book)
            change = error_change(replace(games, rows=games.rows & ~np.isnan(other.marks.forecast)), self.run, other)
            rows.append((variant.words, int(games.late.sum()), *change.late, change.early.value))
        return variants, pd.DataFrame(rows, columns=["group", "games", "size", "low", "high", "early"])

    def _read_k(self) -> Reading:
        """The earlier games choose among the other Ks, and the latest judge the choice."""
        late = self.k_games.late
        if min(late.sum(), (~late).sum()) < MIN_GAMES:
            return Reading("few")
        variants, table = self.ks
        best = int(table["early"].argmin())
        estimate = estimate_in(table.iloc[best])
        if not (table["early"][best] < 0 and estimate.high < 0 and estimate.value <= -LEAST_CHANGE):
            return Reading("few" if np.isnan(estimate.low) else "fine", estimate, best)
        is_settling = variants[best].factor > 1 and self.k_games.only(late).settling
        return Reading("settling" if is_settling else verdict_of("k", estimate), estimate, best)

    @cached_property
    def island_games(self) -> Games:
        """The last years' games. Over a longer time, generations would look like islands."""
        return last_years(played_games([self.run], self.window)).duels()

    @cached_property
    def islands(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The islands, and their members. They depend on no rule's value, so all the runs of a schedule share them."""
        games = self.island_games
        cache = games.schedule.cache.setdefault("islands", {})
        if games.span not in cache:
            cache[games.span] = islands_of(games) if len(games) >= MIN_GAMES else (pd.DataFrame(), pd.DataFrame())
        found: tuple[pd.DataFrame, pd.DataFrame] = cache[games.span]
        return found

    def _read_islands(self) -> Reading:
        table, _ = self.islands
        if table.empty:
            return Reading("few")
        return Reading("alarm" if table["alarm"][0] else "fine", estimate_in(table.iloc[0]), 0)


def read_term(regression: Regression, name: str) -> Reading:
    """Return the reading of one of a regression's terms. A young list is too narrow, and mends that by itself."""
    estimate = regression.estimate(name)
    is_settling = name == "gaps" and estimate.low > 0 and regression.games.settling
    return Reading("settling" if is_settling else verdict_of(name, estimate), estimate)


def most_striking(groups: pd.DataFrame) -> Reading:
    """Return the reading of a table of groups: that of the one that is clearly furthest off, or else least certain.

    Two groups that make up the whole list are equally far off, and the smaller is named.
    """
    readings = [
        Reading(verdict_of("groups", estimate_in(row)), estimate_in(row), int(str(index)))
        for index, row in groups.dropna(subset="low").sort_values("players", kind="stable").iterrows()
    ]
    if clear := [reading for reading in readings if reading.estimate.clear]:
        return max(clear, key=lambda reading: round(abs(reading.estimate.value), 3))
    return max(readings, key=lambda reading: reading.estimate.reach, default=Reading("few"))

"""The figures that a check-up takes of a pool and of its healthy twins, and when they differ beyond chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.engine import journal
from ratingkit.engine.ledger import JournalLines
from ratingkit.engine.run import Run
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats
from ratingkit.study.games import Games
from ratingkit.study.intervals import ALPHA, MIN_CLUSTERS, MIN_GAMES, Means, Numbers, clustered_means
from ratingkit.study.scales import scale_of
from ratingkit.study.twin import JUNIOR_AGE, chance_of, healthy_twins, in_sections, log_odds, twin_count
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, Text, msg

NEW_GAMES, YEAR = 30, 365.25
MATTERS = {"gaps": 0.10, "juniors": 20, "newcomers": 20, "groups": 20, "drift": 2}
"""The size from which a clear difference is an alarm: of slope, in points, and in points a year."""
CHANCE_OF_EACH = ALPHA / 3
_ONE_OFF = (
    journal.CONVERSION,
    journal.DECISION,
    journal.RESCALING,
    journal.FIRST_RATING,
    journal.UNRATED,
    journal.ENTRY,
)


@dataclass(frozen=True)
class Surprise:
    """How far groups of players score from their forecasts: as a shift of their ratings, or as a slope on the gap.

    `sign` is 1 where the player stands first in the row of the games, and −1 where second. With no `unit`,
    which is the points to one of log odds, the figure is the slope, less one.
    """

    real: Run
    labels: Sequence[Text]
    group: Numbers
    row: Numbers
    seat: Numbers
    sign: Floats
    unit: float | None

    def _scores(self, run: Run, size: Floats) -> tuple[Floats, Floats]:
        """What each game says for a larger size, and how much it can say."""
        expected = run.marks.forecast[self.row]
        lever = self.sign if self.unit else log_odds(expected)
        if size.any():
            expected = chance_of(log_odds(expected) + lever * size[self.group])
        pull, weight = lever * (run.schedule.pairings.result[self.row] - expected), lever**2 * expected * (1 - expected)
        unrated = np.isnan(pull)
        pull[unrated], weight[unrated] = 0, 0
        return pull, weight

    def sizes(self, run: Run) -> Floats:
        """Logistic regression, by Newton's steps. A faint pull to zero keeps a group that always won finite."""
        size, count = np.zeros(len(self.labels)), len(self.labels)
        for _ in range(8):
            pull, weight = (np.bincount(self.group, values, count) for values in self._scores(run, size))
            step = ((pull - 0.1 * size) / (weight + 0.1)).clip(-1, 1)
            size += step
            if np.abs(step).max(initial=0) < 0.1:
                break
        return size * (self.unit or 1)

    def means(self) -> Means:
        size, count = self.sizes(self.real), len(self.labels)
        pull, weight = self._scores(self.real, size / (self.unit or 1))
        means = clustered_means(pull, self.group, self.seat, count)
        error = means.error * means.size / (np.bincount(self.group, weight, count) + 0.1) * (self.unit or 1)
        return means._replace(mean=size, error=np.where(means.size >= MIN_GAMES, error, np.nan))


@dataclass(frozen=True)
class Drift:
    """Points a year, from the day `since` to each player's last game. `years` is 0 for all but the cohort."""

    real: JournalLines
    since: int
    until: Numbers
    years: Floats
    games: int
    labels: Sequence[Text] = (msg("Established adults"),)

    def _counts(self, found: JournalLines) -> Flags:
        """A conversion or a decision is no drift."""
        return (found.day > self.since) & (found.day <= self.until[found.seat]) & ~np.isin(found.kind, _ONE_OFF)

    @cached_property
    def moves(self) -> tuple[Numbers, Numbers, Numbers, Floats]:
        """The day, seat, kind and change of each of the real run's lines that counts."""
        found, counts = self.real, self._counts(self.real)
        return found.day[counts], found.seat[counts], found.kind[counts], found.figures[counts, 0]

    def sizes(self, twin: Run) -> Floats:
        found = twin.lines()
        return np.array([found.figures[self._counts(found), 0].sum() / self.years.sum()])

    def means(self) -> Means:
        _, seat, _, change = self.moves
        cohort, rate = np.flatnonzero(self.years), change.sum() / self.years.sum()
        off = (np.bincount(seat, change, len(self.years)) - rate * self.years)[cohort]
        means = clustered_means(off, np.zeros(len(cohort), np.int8), cohort, 1)
        error = means.error / self.years[cohort].mean()
        return means._replace(size=np.array([self.games]), mean=np.array([rate]), error=error)


class Pool:
    """Who is who in the scored games of single players. Flags are for each side of each game."""

    def __init__(self, games: Games) -> None:
        self.run, self.games = games.runs[0], games.duels()
        self.sides = self.games.sides()
        self.listed = ~np.isnan(self.run.state.initial_rating)
        self.junior: Flags = self.sides.age <= JUNIOR_AGE

    @cached_property
    def unit(self) -> float:
        return scale_of(self.run).unit

    @cached_property
    def settled(self) -> Flags:
        """The sides of those who came with a rating, or are past their first games."""
        settled: Flags = self.listed[self.sides.seat] | (self.sides.games >= NEW_GAMES)
        return settled

    def _opposite(self, flags: Flags) -> Flags:
        return np.roll(flags, len(self.games))

    @cached_property
    def established(self) -> Flags:
        """For each seat. The cohort is frozen when scoring begins: those admitted later would hide a drift."""
        schedule, start = self.games.schedule, self.games.span.start
        played = schedule.pairings.outcome[:start] == PLAYED
        seats = np.r_[schedule.pairings.first[:start][played], schedule.pairings.second[:start][played]]
        games = np.bincount(seats[seats >= 0], minlength=len(schedule)) + np.nan_to_num(schedule.listed_values("games"))
        established: Flags = self.listed | (games >= NEW_GAMES)
        return established

    @cached_property
    def adults(self) -> Flags:
        """The sides of the established who are no juniors."""
        adults: Flags = self.established[self.sides.seat] & ~self.junior
        return adults

    @cached_property
    def _favourites(self) -> tuple[Numbers, Floats, Floats]:
        """The favourite's side in each game between settled players, and the two ratings."""
        first, second = (rating[self.sides.row[: len(self.games)]] for rating in self.run.ratings_used)
        games = np.flatnonzero((self.settled & self._opposite(self.settled))[: len(first)] & ~np.isnan(first + second))
        first, second = first[games], second[games]
        return games + len(self.games) * (first < second), first, second

    @property
    def in_sections(self) -> bool:
        _, first, second = self._favourites
        return len(first) >= MIN_GAMES and in_sections(first, second)

    def _surprise(
        self, labels: Sequence[Text], parts: Sequence[tuple[Numbers, Numbers]], unit: float | None
    ) -> Surprise:
        """`parts` has pairs of some sides and their groups."""
        sides, group = (np.concatenate([np.zeros(0, int), *(part[at] for part in parts)]) for at in (0, 1))
        sign = np.where(self.sides.is_first[sides], 1.0, -1.0)
        return Surprise(self.run, labels, group, self.sides.row[sides], self.sides.seat[sides], sign, unit)

    def _one(self, label: Text, sides: Flags) -> Surprise:
        return self._surprise([label], [(np.flatnonzero(sides), np.zeros(sides.sum(), int))], self.unit)

    def gaps(self) -> Surprise:
        """All the games, and then the lower, middle and upper third by the players' mean rating."""
        sides, first, second = self._favourites
        labels, parts, level = [msg("All levels")], [(sides, np.zeros(len(sides), int))], (first + second) / 2
        if len(level) and np.ptp(edges := np.quantile(level, [1 / 3, 2 / 3]).round(-1)):
            low, high = edges
            labels += [msg("Under {rating:.0f}", rating=low), Message("{a:.0f}–{b:.0f}", {"a": low, "b": high - 1})]
            labels.append(msg("{rating:.0f} and over", rating=high))
            parts.append((sides, 1 + np.searchsorted(edges, level, "right")))
        return self._surprise(labels, parts, None)

    def juniors(self) -> Surprise:
        return self._one(msg("Juniors"), self.junior & self._opposite(self.adults))

    def newcomers(self) -> Surprise:
        return self._one(msg("Newcomers"), ~self.settled & self._opposite(self.established[self.sides.seat]))

    @property
    def columns(self) -> pd.DataFrame:
        """The columns of the players table that may put them in groups."""
        people = self.run.history.people.drop(columns=["player", "id", "aliases", "birth_year"], errors="ignore")
        measured = [name for name, column in people.items() if column.dtype.kind == "f" and (column.dropna() % 1).any()]
        return people.drop(columns=measured).dropna(axis=1, how="all")

    def groups(self) -> Surprise:
        """Each value that five players or more have in a column, against those who have another."""
        labels, parts, settled = list[Text](), [], self.settled & self._opposite(self.settled)
        for name, column in self.columns.items():
            codes, values = pd.factorize(column)
            large = np.bincount(codes + 1, minlength=len(values) + 1)[1:] >= MIN_CLUSTERS
            side_codes = codes[self.sides.player]
            sides = np.flatnonzero(
                settled & np.append(large, False)[side_codes] & (side_codes != np.roll(side_codes, len(self.games)))
            )
            parts.append((sides, len(labels) + np.cumsum(large)[side_codes[sides]] - 1))
            labels += [Message("{column}: {value}", {"column": name, "value": value}) for value in values[large]]
        return self._surprise(labels, parts, self.unit)

    def drift(self) -> Drift | None:
        """None where established adults have played for under half a year, on average."""
        schedule, sides = self.games.schedule, self.sides
        cohort = np.zeros(len(schedule), bool)
        cohort[sides.seat[self.adults]] = True
        cohort[sides.seat[self.junior]] = False
        if not self.run.history.dated or not cohort.any():
            return None
        days = schedule.pairings.day
        since, end = int(days[self.games.span.start]), self.games.span.end
        found = self.run.lines()
        last = self.run.day_number if end == len(days) else days[end - 1]
        played = (found.kind <= journal.EVENT) & (found.day <= last) & cohort[found.seat]
        until = np.full(len(schedule), since)
        np.maximum.at(until, found.seat[played], found.day[played].astype(int))
        years = np.maximum(until - np.maximum(schedule.first_day, since), 0) / YEAR
        if years.sum() < 0.5 * cohort.sum():
            return None
        games = np.count_nonzero(cohort[sides.seat] | cohort[sides.opponent_seat]) // 2
        return Drift(found, since, np.where(years > 0, until, since), years, int(games))


def judged(
    run: Run, symptoms: Mapping[str, Surprise | Drift], progress: Progress | None = None
) -> dict[str, pd.DataFrame]:
    """For each symptom, a row a group. It is `clear` if it differs from both zero and the twins, in one direction."""
    twins: dict[str, list[Floats]] = {name: [] for name in symptoms}
    for done, twin in enumerate(healthy_twins(run) if symptoms else ()):
        if progress:
            progress(done, twin_count(run))
        for name, symptom in symptoms.items():
            twins[name].append(symptom.sizes(twin))
    tables = {}
    for name, symptom in symptoms.items():
        means, healthy = symptom.means(), np.array(twins[name])
        usual, size = healthy.mean(axis=0), means.mean
        # A few players' games can agree by luck, so no error is taken as less than the scatter of the twins.
        error = np.maximum(means.error, healthy.std(axis=0, ddof=1)) * np.sqrt(1 + 1 / len(healthy))
        reach = means._replace(
            error=error, degrees_of_freedom=np.maximum(means.degrees_of_freedom, len(healthy) - 1)
        ).margin(CHANCE_OF_EACH)
        beyond = np.abs(size - size.clip(np.minimum(usual, 0), np.maximum(usual, 0)))
        columns = {"group": symptom.labels, "players": means.clusters, "games": means.size, "size": size}
        columns |= {"low": size - reach, "high": size + reach, "twin": usual}
        columns |= {"clear": beyond > reach, "alarm": beyond > np.maximum(reach, MATTERS[name])}
        tables[name] = pd.DataFrame(columns).dropna(subset="low")
    return tables

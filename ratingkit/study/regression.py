"""Are these ratings off? One regression of the results on the kinds of player, beside the book's own forecasts."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.kernel import Flags, Floats
from ratingkit.study.games import Games
from ratingkit.study.intervals import MIN_CLUSTERS, MIN_GAMES, Numbers
from ratingkit.study.logistic import Fit, Observations
from ratingkit.study.result import NO_ESTIMATE, Estimate
from ratingkit.study.scales import earlier_advantage, scale_of

TERMS = ("advantage", "gaps", "newcomers", "juniors")
JUNIOR_AGE = 18
ALPHA = 0.01
"""How often an interval may miss or, among a column's groups, how often any of them may."""
_LEAST_FORECAST = 0.01
_LEAST_ODDS = 1e-9
_SAME_TERM = 0.9
"""Two terms that correlate by more than this cannot be told apart."""


class Term(NamedTuple):
    """A term's `values` in the `games` where it is not zero, given by position, and how many `players` it rests on."""

    games: Numbers
    values: Floats
    players: int

    @property
    def is_measurable(self) -> bool:
        return len(self.games) >= MIN_GAMES and self.players >= MIN_CLUSTERS


def with_interval(value: float, error: float, players: int, comparisons: int = 1) -> Estimate:
    """Return a value with its interval, by Student's t on the number of players.

    >>> [round(figure, 2) for figure in with_interval(10, 1, 5)]
    [10, 5.4, 14.6]
    """
    from scipy import special

    margin = float(special.stdtrit(players - 1, 1 - ALPHA / comparisons / 2) * error)
    return Estimate(value, value - margin, value + margin)


class Regression:
    """The regression on some scored games of single players.

    Args:
        games: The games. Their first run gives the forecasts.
        home: For each row of the history, 1 if the first player has home ground or White.
        without: One of `TERMS` to leave out, where groups are to be fitted that ask the same thing.
    """

    def __init__(self, games: Games, home: Floats, without: str = "") -> None:
        self.games = games
        self.sides = games.sides()
        run = games.runs[0]
        self._home = home[games.rows]
        # Where the book's advantage has changed, it is the latest that is judged.
        excess = earlier_advantage(run, games.rows) * self._home
        self.scale = scale_of(run, games.only(excess == 0).rows)
        forecast = run.marks.forecast[games.rows].clip(_LEAST_FORECAST, 1 - _LEAST_FORECAST)
        self._offset = np.log(forecast / (1 - forecast)) - excess / self.scale.unit
        self._players, seats = pd.factorize(self.sides.seat)
        self._player_count = len(seats)
        self.gap: Floats = self._offset - self.scale.advantage * self._home
        """Each game's log odds, without the book's own advantage."""
        self.terms = {
            "advantage": self._term_of_games(self._home),
            "gaps": self._term_of_games(self.gap),
            "newcomers": self._term_of_sides(np.flatnonzero(self.sides.is_new)),
            "juniors": self._term_of_sides(np.flatnonzero(self.is_junior)),
        }
        self._fitted = [name for name, term in self.terms.items() if term.is_measurable and name != without]
        self._lengths = np.array([np.linalg.norm(self.terms[name].values) for name in self._fitted])

    @property
    def is_junior(self) -> Flags:
        """For each side, whether the player is a junior who is no longer a newcomer."""
        return (self.sides.age <= JUNIOR_AGE) & ~self.sides.is_new

    def estimate(self, name: str) -> Estimate:
        """Return one of `TERMS`: `gaps` as a share of the gap, and the others in rating points."""
        if name not in self._fitted:
            return NO_ESTIMATE
        index = self._fitted.index(name)
        coefficient, error = float(self._fit.coefficients[index]), float(self._fit.errors[index])
        estimate = with_interval(coefficient, error, self.terms[name].players)
        return estimate if name == "gaps" else estimate.times(self.scale.unit)

    def by_group(self, codes: Numbers) -> pd.DataFrame:
        """Fit each group of sides in turn, beside the other terms. `codes` has each side's group, or −1.

        Returns:
            A row for each group that has a game against others, by its code: its `players`, its `games`, their
            `expected` and `actual` score, and how far they play above their ratings, as `size`, `low` and `high`.
        """
        terms = {code: self._term_of_sides(sides) for code, sides in _positions_by_code(codes)}
        comparisons = sum(term.is_measurable for term in terms.values())
        rows = {code: self._row(term, comparisons) for code, term in terms.items() if len(term.games)}
        columns = {"players": int, "games": int} | dict.fromkeys(["expected", "actual", "size", "low", "high"], float)
        return pd.DataFrame([*rows.values()], pd.Index(rows, int), [*columns]).astype(columns)

    def by_favourite(self, codes: Numbers) -> pd.DataFrame:
        """Like `by_group`, for the favourites in each group of games. `codes` has each game's group, or −1."""
        is_favourite = np.r_[self.gap, -self.gap] > _LEAST_ODDS
        return self.by_group(np.where(is_favourite, np.tile(codes, 2), -1))

    def _row(self, term: Term, comparisons: int) -> tuple[float, ...]:
        games = self._fit.games
        expected = 1 / (1 + np.exp(-term.values * games.offset[term.games]))
        actual = 0.5 + term.values * (games.result[term.games] - 0.5)
        estimate = NO_ESTIMATE
        if term.is_measurable:
            coefficient, error = self._fit_for(term).beside(term.games, term.values)
            estimate = with_interval(coefficient, error, term.players, comparisons).times(self.scale.unit)
        return term.players, len(term.games), expected.mean(), actual.mean(), *estimate

    def _fit_for(self, group: Term) -> Fit:
        """Return the fit to set a group beside, less any term that the group repeats, as "U18" does juniors."""
        games = self._fit.games
        lengths = self._lengths * np.linalg.norm(group.values)
        is_repeated = np.abs(games.design[:, group.games] @ group.values) > _SAME_TERM * lengths
        return Fit(games._replace(design=games.design[~is_repeated])) if is_repeated.any() else self._fit

    @cached_property
    def _fit(self) -> Fit:
        design = np.zeros((len(self._fitted), len(self._offset)))
        for row, name in zip(design, self._fitted, strict=True):
            row[self.terms[name].games] = self.terms[name].values
        results = self.games.schedule.pairings.result[self.games.rows]
        first, second = np.split(self._players, 2)
        return Fit(Observations(design, self._offset, results, first, second, self._player_count))

    def _term_of_games(self, values: Floats) -> Term:
        games = np.flatnonzero(np.abs(values) > _LEAST_ODDS)
        return Term(games, values[games], self._count_players(np.r_[games, games + len(values)]))

    def _term_of_sides(self, sides: Numbers) -> Term:
        """Return the first player's flag less the second's, given the positions of the flagged sides."""
        is_second, games = np.divmod(sides, max(len(self._offset), 1))
        meets_other = np.bincount(games)[games] == 1
        signs = np.where(is_second[meets_other], -1.0, 1.0)
        return Term(games[meets_other], signs, self._count_players(sides[meets_other]))

    def _count_players(self, sides: Numbers) -> int:
        return int(np.count_nonzero(np.bincount(self._players[sides])))


def _positions_by_code(codes: Numbers) -> Iterator[tuple[int, Numbers]]:
    """Yield each code from 0 up that occurs, with its positions."""
    order = np.argsort(codes, kind="stable")
    distinct, starts = np.unique(codes[order], return_index=True)
    for code, positions in zip(distinct.tolist(), np.split(order, starts[1:]), strict=False):
        if code >= 0:
            yield code, positions

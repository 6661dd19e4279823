"""Logistic regression of games' results with an offset, a ridge, and errors that allow for both players of a game."""

from typing import NamedTuple

import numpy as np

from ratingkit.kernel import Floats
from ratingkit.study.intervals import Numbers

RIDGE = 0.1
"""A faint pull toward zero, which keeps finite the coefficient of a group that always won."""
_MAX_STEPS = 30
_TOLERANCE = 1e-4
_LEAST_VARIANCE = 0.5
"""A run of wins by favourites shows no scatter, so no variance is taken as under this share of the model's own."""


class Observations(NamedTuple):
    """Games to fit. `design` has a row for each term, and a column for each game.

    `first` and `second` number the players, from 0 to under `players`.
    """

    design: Floats
    offset: Floats
    result: Floats
    first: Numbers
    second: Numbers
    players: int

    def residuals_and_weights(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return each game's result less its fitted expectation, and the variance of that expectation."""
        expected = 1 / (1 + np.exp(-(self.offset + coefficients @ self.design)))
        return self.result - expected, expected * (1 - expected)

    def with_term(self, games: Numbers, term: Floats) -> "Observations":
        """Return some of the games, with one more term."""
        design = np.vstack([self.design[:, games], term])
        return Observations(
            design, self.offset[games], self.result[games], self.first[games], self.second[games], self.players
        )


class Sums(NamedTuple):
    """All that the errors need of some games: the information, the scores' products, and each player's scores."""

    information: Floats
    products: Floats
    by_player: Floats

    @classmethod
    def of(cls, games: Observations, coefficients: Floats) -> "Sums":
        residuals, weights = games.residuals_and_weights(coefficients)
        scores = games.design * residuals
        by_player = np.zeros((len(scores), games.players))
        for total, score in zip(by_player, scores, strict=True):
            total += np.bincount(games.first, score, games.players) + np.bincount(games.second, score, games.players)
        return cls((games.design * weights) @ games.design.T, scores @ scores.T, by_player)

    def errors(self) -> Floats:
        """Return the larger of the plain sandwich error and the one clustered on both players, for each term."""
        bread = np.linalg.inv(self.information + RIDGE * np.eye(len(self.information)))
        plain = np.diag(bread @ self.products @ bread)
        # Each game is in two players' sums, and must count once.
        clustered = ((bread @ self.by_player) ** 2).sum(axis=1) - plain
        errors: Floats = np.sqrt(np.maximum.reduce([plain, clustered, _LEAST_VARIANCE * np.diag(bread)]))
        return errors


class Fit:
    """The coefficients that fit some games best, with their standard errors."""

    def __init__(self, games: Observations) -> None:
        self.games = games
        zeros = np.zeros(len(games.design))
        self.coefficients = _maximise(games, zeros, zeros, RIDGE * np.eye(len(zeros)))
        self.sums = Sums.of(games, self.coefficients)
        self.errors = self.sums.errors()

    def beside(self, games: Numbers, term: Floats) -> tuple[float, float]:
        """Return the coefficient and error of one more term, which is zero outside the games at these positions.

        The likelihood of all the other games is taken as quadratic, so that a group costs only its own games.
        """
        start = np.append(self.coefficients, 0)
        without = self.games.with_term(games, np.zeros(len(games)))
        within = self.games.with_term(games, term)
        whole = Sums(
            np.pad(self.sums.information, (0, 1)),
            np.pad(self.sums.products, (0, 1)),
            np.pad(self.sums.by_player, ((0, 1), (0, 0))),
        )
        others = Sums(*map(np.subtract, whole, Sums.of(without, start)))
        # At the best fit, the slope of the other games' likelihood cancels that of these.
        slope = -without.design @ without.residuals_and_weights(start)[0]
        coefficients = _maximise(within, start, slope, others.information + RIDGE * np.eye(len(start)))
        errors = Sums(*map(np.add, others, Sums.of(within, coefficients))).errors()
        return float(coefficients[-1]), float(errors[-1])


def _maximise(games: Observations, start: Floats, slope: Floats, curvature: Floats) -> Floats:
    """Maximise by Newton's method the games' log likelihood, plus a quadratic that has this shape at `start`."""
    coefficients = start
    for _ in range(_MAX_STEPS):
        residuals, weights = games.residuals_and_weights(coefficients)
        gradient = games.design @ residuals + slope - curvature @ (coefficients - start)
        step = np.linalg.solve((games.design * weights) @ games.design.T + curvature, gradient)
        length = np.abs(step).max(initial=0)
        # Where results are one-sided, a long step would overshoot.
        coefficients = coefficients + step / max(length, 1)
        if length < _TOLERANCE:
            break
    return coefficients

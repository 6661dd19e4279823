"""Fitting the filter's constants to the earlier games."""

from itertools import count
from typing import NamedTuple

import numpy as np

from ratingkit.kernel import Flags, Floats
from ratingkit.study.work import Progress, parallel_map
from ratingkit.study.yardstick.kalman import Constants, Evidence, Filtered, run_filter

_PRIORS = {
    "entry_spread": (0.9, 0.4),
    "shortfall": (0.5, 1.0),
    "pull": (0.15, 0.2),
    "learning": (0.01, 0.03),
    "wander": (0.25, 0.15),
    "form": (0.03, 0.05),
    "stretch": (1.0, 0.2),
    "youth": (0.03, 0.05),
    "growth": (0.015, 0.02),
    "decline": (0.003, 0.01),
    "margin": (0.5, 0.3),
    "special_spread": (0.25, 0.15),
}
"""Each constant's default, and its unit. The prior is the default, give or take one unit."""
_STEP = 1e-5
_MAX_GRADIENTS = 15
_TOLERANCE = 1e-4
"""The search stops when a step gains less than this share of the loss."""


class Model(NamedTuple):
    """The games, the constants that were fitted to the earlier ones, and the filter's pass over all of them."""

    evidence: Evidence
    constants: Constants
    state: Filtered


def fit_model(evidence: Evidence, start: int, end: int, progress: Progress | None) -> Model:
    """Fit the constants to the games from `start` up to `end`, and forecast every game with them."""
    constants = _fit_constants(evidence, start, end, progress)
    return Model(evidence, constants, run_filter(evidence, constants, len(evidence.year)))


def _fit_constants(evidence: Evidence, start: int, end: int, progress: Progress | None) -> Constants:
    """Find the most probable constants, given the results of the games from `start` up to `end`, by L-BFGS."""
    from scipy import optimize, special

    defaults, units = np.array([_PRIORS[name] for name in Constants._fields]).T
    free = _informed(evidence, end)
    defaults *= free
    results = evidence.pairings.result[start:end]
    gradients = count()

    def constants_at(shifts: Floats) -> Constants:
        values = defaults.copy()
        values[free] += units[free] * shifts
        return Constants(*values.tolist())

    def odds_at(shifts: Floats) -> Floats:
        return run_filter(evidence, constants_at(shifts), end).odds[start:]

    def linearised(shifts: Floats) -> tuple[Floats, Floats]:
        """Return the forecasts' log odds, and their slopes in each constant."""
        if progress:
            progress(min(next(gradients), _MAX_GRADIENTS), _MAX_GRADIENTS)
        points = [shifts, *(shifts + _STEP * np.eye(len(shifts)))]
        odds, *shifted = parallel_map(odds_at, points, None, None)
        return odds, (np.array(shifted) - odds) / _STEP

    # The search runs in coordinates in which the curvature at the defaults is 1, which saves most of its steps.
    origin = np.zeros(free.sum())
    at_defaults = odds, slopes = linearised(origin)
    weighted = slopes * special.expit(odds) * special.expit(-odds)
    curvature = np.einsum("ig,jg", weighted, slopes) + np.eye(len(slopes))
    whitening = np.linalg.inv(np.linalg.cholesky(curvature / end)).T

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        shifts = whitening @ point
        odds, slopes = linearised(shifts) if point.any() else at_defaults
        loss = (np.logaddexp(0, odds) - results * odds).sum() + shifts @ shifts / 2
        gradient = np.einsum("ig,g", slopes, special.expit(odds) - results) + shifts
        return loss / end, gradient @ whitening / end

    options = {"maxfun": _MAX_GRADIENTS, "ftol": _TOLERANCE}
    bounds = [(-1, 1)] * len(origin)  # with bounds, however wide, the first step is Newton's and not of unit length
    best = optimize.minimize(loss_and_gradient, origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return constants_at(whitening @ best.x)


def _informed(evidence: Evidence, end: int) -> Flags:
    """Return a mask of the constants that these games say something about. The others are left at 0."""
    informed = dict.fromkeys(("youth", "growth", "decline"), not np.isnan(evidence.born).all())
    informed["margin"] = not np.isnan(evidence.margin[:end]).all()
    informed["special_spread"] = bool(np.ptp(evidence.kind[:end]))
    return np.array([informed.get(name, True) for name in Constants._fields])

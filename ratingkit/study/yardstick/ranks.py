"""How far the leading players' strengths and ranks could be off.

The filter treats players as independent, so it misses that a whole section or region can be off together. The full
covariance of a Bradley–Terry fit does not.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ratingkit.engine.schedule import FIRST_TEAM
from ratingkit.kernel import Flags, Floats, column
from ratingkit.study.intervals import Numbers
from ratingkit.study.yardstick.fitting import Model
from ratingkit.study.yardstick.kalman import Evidence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEADERS = 20
_MAX_PLAYERS = 1000
"""The covariance is of this many players at most. The strengths of the others count as known."""
_DRAWS = 2000
_LEAST_WEIGHT = 0.01
_PRIOR_PRECISION = 0.1
_FLAT_PRECISION = 1e-6
_LEAST_LINKS = 4
"""A player hardly meets the rest if all the chains of games between them tell less than this many direct games."""


def leaders(model: Model, active: Flags) -> pd.DataFrame:
    """Return the strongest active seats, with strength and error in log odds, rank, and its 90% range.

    Strengths are counted from the mean of the active players.
    """
    strength = model.constants.stretch * column(model.state.players, "mean")
    seats, errors, apart = _draw_errors(model, strength, active)
    draws = strength[seats] + errors
    rank = np.arange(1, min(len(seats), _LEADERS) + 1)
    drawn_ranks = [(draws >= draws[:, [place - 1]]).sum(axis=1) for place in rank]
    low, high = np.quantile(drawn_ranks, [0.05, 0.95], axis=1, method="nearest")
    seats, apart = seats[:_LEADERS], apart[:_LEADERS]
    table = {
        "strength": strength[seats] - strength[active].mean(),
        "error": np.where(apart, np.nan, errors[:, :_LEADERS].std(axis=0)),
        "rank": rank,
        "rank_low": pd.arrays.IntegerArray(np.minimum(low, rank), apart, copy=True),
        "rank_high": pd.arrays.IntegerArray(np.maximum(high, rank), apart, copy=True),
    }
    return pd.DataFrame(table, seats)


def _draw_errors(model: Model, strength: Floats, active: Flags) -> tuple[Numbers, Floats, Flags]:
    """Return the active seats from the strongest down, draws of their errors, and which of them hardly meet the rest.

    The fit knows next to nothing of those, so their errors are the filter's own.
    """
    design, weight, odds = _recent_games(model, active)
    seats = np.flatnonzero(active | (abs(design).sum(axis=0) > 0))
    seats = seats[np.lexsort((-strength[seats], ~active[seats]))][:_MAX_PLAYERS]
    contenders = seats[active[seats]]
    count = len(contenders)
    covariance = _covariance(design[:, seats], weight / (2 + 2 * np.cosh(odds)), _PRIOR_PRECISION)
    apart = _hardly_meet(design[:, seats], weight, count)
    noise = np.random.default_rng(0).standard_normal((_DRAWS, count))
    errors = noise @ np.linalg.cholesky(covariance[:count, :count]).T
    errors -= errors[:, ~apart].mean(axis=1, keepdims=True)
    own_errors = noise * np.sqrt(column(model.state.players, "variance")[contenders])
    return contenders, np.where(apart, own_errors, errors), apart


def _recent_games(model: Model, active: Flags) -> tuple["csr_array", Floats, Floats]:
    """Return the design matrix of the games that still count, their weights, and their forecasts' log odds.

    A game's weight fades over the years in which a typical strength wanders by as much as it is now uncertain.
    """
    evidence, constants, state = model
    fading = constants.wander**2 / np.median(column(state.players, "variance")[active])
    weight = np.exp(fading * (evidence.year - evidence.year[-1]))
    recent = weight > _LEAST_WEIGHT
    design = _shares(evidence, evidence.pairings.first[recent]) - _shares(evidence, evidence.pairings.second[recent])
    return design, weight[recent], state.odds[recent]


def _shares(evidence: Evidence, sides: Numbers) -> "csr_array":
    """Return a matrix with a row for each of these sides, which holds each seat's share of that side."""
    from scipy import sparse

    pairings, seats = evidence.pairings, len(evidence.born)
    sizes = np.diff(pairings.team_starts)
    teams = sparse.csr_array((1 / sizes.repeat(sizes), pairings.team_seats, pairings.team_starts), (len(sizes), seats))
    shares = sparse.vstack([sparse.eye_array(seats), teams], format="csr")
    return shares[np.where(sides >= 0, sides, seats + FIRST_TEAM - sides)]


def _covariance(design: "csr_array", information: Floats, prior_precision: float) -> Floats:
    """Return the covariance of a Bradley–Terry fit, given each game's information."""
    precision = (design.T @ (design * information[:, None])).toarray()
    return np.linalg.inv(precision + prior_precision * np.eye(len(precision)))


def _hardly_meet(design: "csr_array", weight: Floats, contenders: int) -> Flags:
    """Return a mask of the players who are linked to the best-connected contender by too few games.

    If each game had an information of 1, the variance of a gap would be 1 over the direct games that the links equal.
    """
    covariance = _covariance(design, weight, _FLAT_PRECISION)[:contenders, :contenders]
    anchor = covariance.diagonal().argmin()
    apart: Flags = covariance.diagonal() + covariance[anchor, anchor] - 2 * covariance[anchor] > 1 / _LEAST_LINKS
    return apart

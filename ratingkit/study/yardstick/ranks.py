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
from ratingkit.study.yardstick.kalman import Constants, Evidence, Filtered

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEADERS = 20
_MAX_PLAYERS = 1000
"""The covariance is of this many players at most. The strengths of the others count as known."""
_DRAWS = 2000
_LEAST_WEIGHT = 0.01
_PRIOR_PRECISION = 0.3
_FLAT_PRECISION = 1e-6
_MAX_GAP_VARIANCE = 1.0
"""A player hardly meets the rest if the games that link them tell less than four even games would."""


def leaders(model: Model, active: Flags) -> pd.DataFrame:
    """Return the strongest active seats, with strength and error in log odds, rank, and its 90% range.

    Strengths are counted from the mean of the active players.
    """
    evidence, constants, state = model
    strength = constants.stretch * column(state.players, "mean")
    seats = np.lexsort((-strength, np.isnan(column(state.players, "year")), ~active))[:_MAX_PLAYERS]
    contenders = min(int(active.sum()), len(seats))
    shown = min(contenders, LEADERS)
    information = _information(evidence, state.odds, _memory(constants, state, active), seats)

    covariance = np.linalg.inv(information + _PRIOR_PRECISION * np.eye(len(seats)))[:contenders, :contenders]
    errors = np.random.default_rng(0).standard_normal((_DRAWS, contenders)) @ np.linalg.cholesky(covariance).T
    errors -= errors.mean(axis=1, keepdims=True)
    draws = strength[seats[:contenders]] + errors
    ranks = np.array([(draws >= draws[:, [leader]]).sum(axis=1) for leader in range(shown)])
    low, high = np.quantile(ranks, [0.05, 0.95], axis=1, method="nearest")
    rank = np.arange(1, shown + 1)
    apart = _hardly_meet(information, contenders)[:shown]
    table = {
        "strength": strength[seats[:shown]] - strength[active].mean(),
        "error": np.where(apart, np.nan, errors[:, :shown].std(axis=0)),
        "rank": rank,
        "rank_low": pd.arrays.IntegerArray(np.minimum(low, rank), apart),
        "rank_high": pd.arrays.IntegerArray(np.maximum(high, rank), apart),
    }
    return pd.DataFrame(table, seats[:shown])


def _memory(constants: Constants, state: Filtered, active: Flags) -> float:
    """Return the years in which a typical strength wanders by as much as it is now uncertain."""
    return float(np.median(column(state.players, "variance")[active]) / max(constants.wander**2, 1e-6))


def _information(evidence: Evidence, odds: Floats, memory: float, seats: Numbers) -> Floats:
    """Return the Bradley–Terry information matrix of some seats. A game counts for less as it gets older."""
    weight = np.exp((evidence.year - evidence.year[-1]) / memory)
    recent = weight > _LEAST_WEIGHT
    first, second = (_shares(evidence, sides[recent]) for sides in (evidence.pairings.first, evidence.pairings.second))
    design = (first - second)[:, seats]
    game_information = weight[recent] / (2 + 2 * np.cosh(odds[recent]))
    information: Floats = (design.T @ (design * game_information[:, None])).toarray()
    return information


def _shares(evidence: Evidence, sides: Numbers) -> "csr_array":
    """Return a matrix with a row for each of these sides, which holds each seat's share of that side."""
    from scipy import sparse

    pairings, seats = evidence.pairings, len(evidence.born)
    sizes = np.diff(pairings.team_starts)
    teams = sparse.csr_array((1 / sizes.repeat(sizes), pairings.team_seats, pairings.team_starts), (len(sizes), seats))
    shares = sparse.vstack([sparse.eye_array(seats), teams], format="csr")
    return shares[np.where(sides >= 0, sides, seats + FIRST_TEAM - sides)]


def _hardly_meet(information: Floats, contenders: int) -> Flags:
    """Return a mask of the players whose gap to the best-known contender the games alone leave open."""
    anchor = information.diagonal()[:contenders].argmax()
    covariance = np.linalg.inv(information + _FLAT_PRECISION * np.eye(len(information)))
    apart: Flags = covariance.diagonal() + covariance[anchor, anchor] - 2 * covariance[anchor] > _MAX_GAP_VARIANCE
    return apart

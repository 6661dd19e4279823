"""The log loss of forecasts, and its change from one set of forecasts to another."""

import numpy as np

from ratingkit.engine.journal import FORECAST_CLIP
from ratingkit.kernel import Floats
from ratingkit.study.intervals import ALPHA, Numbers, clustered_mean
from ratingkit.study.result import NO_ESTIMATE, Estimate


def log_loss(forecasts: Floats, results: Floats) -> Floats:
    """Return each game's log loss, which findings call the forecast's error."""
    expected = forecasts.clip(FORECAST_CLIP, 1 - FORECAST_CLIP)
    losses: Floats = -(results * np.log(expected) + (1 - results) * np.log(1 - expected))
    return losses


def loss_change(before: Floats, after: Floats, clusters: Numbers, alpha: float = ALPHA) -> Estimate:
    """Estimate the change from one set of games' losses to another, in percent of the first."""
    if not len(before):
        return NO_ESTIMATE
    return clustered_mean(after - before, clusters, alpha).times(100 / float(before.mean()))

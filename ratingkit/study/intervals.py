"""Confidence intervals for the means of clustered games, such as those of one player or of one event."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.kernel import Floats
from ratingkit.study.result import Estimate

Numbers = NDArray[np.integer]
ALPHA = 0.05
"""The significance level: how often an interval may miss or, in a table of groups, how often any of them may."""
MIN_GAMES = 30
MIN_CLUSTERS = 5
_MIN_DEGREES_OF_FREEDOM = 2


class Means(NamedTuple):
    """The means of several groups, as arrays with an entry for each group.

    `size` counts the group's values and `clusters` its clusters. `error` is the standard error of the mean.
    """

    size: Numbers
    clusters: Numbers
    mean: Floats
    error: Floats
    degrees_of_freedom: Floats

    def margin(self, alpha: float = ALPHA) -> Floats:
        """Return each group's margin of error, Bonferroni-corrected so that all hold together at level `alpha`."""
        from scipy import special

        comparisons = max(1, int(np.count_nonzero(~np.isnan(self.error))))
        margin: Floats = special.stdtrit(self.degrees_of_freedom, 1 - alpha / comparisons / 2) * self.error
        return margin

    def estimate(self, alpha: float = ALPHA) -> Estimate:
        """Return the mean of the only group, with its interval."""
        mean = float(self.mean[0])
        margin = float(self.margin(alpha)[0])
        return Estimate(mean, mean - margin, mean + margin)


def clustered_means(values: Floats, groups: Numbers, clusters: Numbers, count: int) -> Means:
    """Return the mean and cluster-robust standard error of each of `count` groups, numbered from 0.

    The error is NaN for a group with too few clusters. A cluster's residual is enlarged for its leverage on the mean,
    and clusters of unequal size give fewer degrees of freedom.
    """
    width = int(clusters.max(initial=0)) + 1
    cell, keys = pd.factorize(groups.astype(np.int64) * width + clusters)
    group = keys // width
    cell_size = np.bincount(cell)
    cell_sum = np.bincount(cell, values)
    size = np.bincount(groups, minlength=count)
    cluster_count = np.bincount(group, minlength=count)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.bincount(group, cell_sum, count) / size
        share = cell_size / size[group]
        error = np.sqrt(np.bincount(group, (cell_sum - cell_size * mean[group]) ** 2 / (1 - share), count)) / size
        degrees_of_freedom = 1 / np.bincount(group, share**2, count) - 1
    enough = (cluster_count >= MIN_CLUSTERS) & (degrees_of_freedom >= _MIN_DEGREES_OF_FREEDOM)
    return Means(size, cluster_count, mean, np.where(enough, error, np.nan), degrees_of_freedom)


def clustered_mean(values: Floats, clusters: Numbers, alpha: float = ALPHA) -> Estimate:
    """Return one mean with its interval. Values are rounded first, so that floating-point noise counts as zero.

    >>> [round(figure, 2) for figure in clustered_mean(np.arange(1.0, 6), np.arange(5))]
    [3.0, 1.04, 4.96]
    """
    return clustered_means(values.round(9), np.zeros(len(values), np.int8), clusters, 1).estimate(alpha)

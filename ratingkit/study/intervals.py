"""Intervals for means of games that go together: those of one player, or those of one event."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.kernel import Floats
from ratingkit.study.result import Estimate

Numbers = NDArray[np.integer]
CHANCE = 0.05
"""How often an interval may miss; or, of a table of groups, how often any of them may."""
FEWEST_GAMES, FEWEST_CLUSTERS, _LEAST_FREEDOM = 30, 5, 2


class Means(NamedTuple):
    """For each group: its values' count, clusters, mean, the mean's standard error, and degrees of freedom."""

    size: Numbers
    clusters: Numbers
    mean: Floats
    error: Floats
    freedom: Floats

    def reach(self, chance: float = CHANCE) -> Floats:
        """How far each interval goes to either side, for all of them to hold together, but for this chance."""
        from scipy import special

        looks = max(1, int(np.count_nonzero(~np.isnan(self.error))))
        reach: Floats = special.stdtrit(self.freedom, 1 - chance / looks / 2) * self.error
        return reach

    def estimate(self, chance: float = CHANCE) -> Estimate:
        """The mean of the only group, with its interval."""
        mean, reach = float(self.mean[0]), float(self.reach(chance)[0])
        return Estimate(mean, mean - reach, mean + reach)


def clustered_means(values: Floats, groups: Numbers, clusters: Numbers, count: int) -> Means:
    """The mean of each of `count` groups, numbered from 0. One that rests on too few clusters has no error.

    A cluster's deviation is enlarged for its pull on the mean, and clusters of unequal size count as fewer.
    """
    width = int(clusters.max(initial=0)) + 1
    cell, keys = pd.factorize(groups.astype(np.int64) * width + clusters)
    group, cell_size, cell_sum = keys // width, np.bincount(cell), np.bincount(cell, values)
    size, found = np.bincount(groups, minlength=count), np.bincount(group, minlength=count)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.bincount(group, cell_sum, count) / size
        share = cell_size / size[group]
        error = np.sqrt(np.bincount(group, (cell_sum - cell_size * mean[group]) ** 2 / (1 - share), count)) / size
        freedom = 1 / np.bincount(group, share**2, count) - 1
    enough = (found >= FEWEST_CLUSTERS) & (freedom >= _LEAST_FREEDOM)
    return Means(size, found, mean, np.where(enough, error, np.nan), freedom)


def clustered_mean(values: Floats, clusters: Numbers, chance: float = CHANCE) -> Estimate:
    """One mean with its interval. What is left of equal figures by the rounding of arithmetic counts as zero.

    >>> [round(figure, 2) for figure in clustered_mean(np.arange(1.0, 6), np.arange(5))]
    [3.0, 1.04, 4.96]
    """
    return clustered_means(values.round(9), np.zeros(len(values), np.int8), clusters, 1).estimate(chance)

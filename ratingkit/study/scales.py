"""Whether two books' points are the same size."""

import numpy as np

from ratingkit.engine.run import Run
from ratingkit.rules import RuleBook
from ratingkit.study.tables import WIDTH_KEYS

USUAL_UNIT = float(400 / np.log(10))
"""The rating points per unit of log odds under plain Elo."""
_SAME_SCALE_RATIO, _SAME_WIDTH_RATIO = 1.3, 1.05
"""The largest ratios of slopes that count as the same scale. The first is for tables and curves that are meant for
one scale. The second is stricter, because two widths of one curve differ on purpose."""
_MAX_GAMES = 20_000
_MIN_SPREAD = 0.3


def unit_of(run: Run, default: float = USUAL_UNIT) -> float:
    """Estimate the rating points per unit of log odds from a run's latest forecasts, or else return `default`."""
    first, second = run.ratings_used
    rows = np.flatnonzero((run.marks.forecast > 0.12) & (run.marks.forecast < 0.88))[-_MAX_GAMES:]
    gap = first[rows] - second[rows]
    forecast = run.marks.forecast[rows]
    # Where a cap has set the forecast, many games have the same one, whatever their gaps.
    lead = np.abs(forecast - 0.5)
    capped = np.isclose(lead, lead.max(initial=0))
    usable = ~np.isnan(gap) & ~capped if capped.sum() > 1 else ~np.isnan(gap)
    gap = gap[usable]
    odds = np.log(forecast[usable] / (1 - forecast[usable]))
    if len(gap) < 2 or np.ptp(odds) < _MIN_SPREAD:
        return default
    (gap_variance, covariance), (_, odds_variance) = np.cov(gap, odds)
    return float(gap_variance / covariance) if covariance > 0.5 * np.sqrt(gap_variance * odds_variance) else default


def _ratio_or_one(ratio: float, old: RuleBook, new: RuleBook) -> float:
    """Return the ratio of two books' units, or exactly 1 if it is near 1 or unknown."""
    changed = set(new.differences(old)["key"])
    widened = old.system == new.system and "expectation" not in changed and changed & set(WIDTH_KEYS.values())
    limit = _SAME_WIDTH_RATIO if widened else _SAME_SCALE_RATIO
    return ratio if ratio > limit or ratio < 1 / limit else 1.0


def scale_factor(run: Run) -> float:
    """Return how many of a run's points make one point of plain Elo."""
    return _ratio_or_one(unit_of(run) / USUAL_UNIT, run.book.unamended, run.book)


def same_scale(old: Run, new: Run) -> bool:
    """Return whether two runs' ratings can be compared in points.

    Ratings that make no forecasts are on a scale of their own, as are those of a system with another starting rating.
    """
    starts = {run.book["start"] for run in (old, new)} - {None}
    if old.system.forecasts != new.system.forecasts or (old.book.system != new.book.system and len(starts) > 1):
        return False
    if set(new.book.differences(old.book)["key"]) <= {old.system.k_key}:  # saves two replays when a slider moves K
        return True
    return (
        not old.system.forecasts or _ratio_or_one(unit_of(new, np.nan) / unit_of(old, np.nan), old.book, new.book) == 1
    )

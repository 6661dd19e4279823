"""Whether two books' points are the same size."""

import numpy as np

from ratingkit.engine.run import Run
from ratingkit.rules import RuleBook
from ratingkit.study.tables import WIDTHS

USUAL_UNIT = float(400 / np.log(10))
"""The points to one unit of log odds, under plain Elo."""
_LIKE, _LIKE_WIDTHS = 1.3, 1.05
"""Tables and curves that are meant for one scale differ in slope by under the first. Two widths of a curve differ
on purpose, and only the second is let pass."""
_MOST_GAMES, _LEAST_SPREAD = 20_000, 0.3


def unit_of(run: Run, otherwise: float = USUAL_UNIT) -> float:
    """The points to one unit of log odds in a run's latest forecasts, or `otherwise` if they do not show it."""
    first, second = run.used
    rows = np.flatnonzero((run.marks.forecast > 0.12) & (run.marks.forecast < 0.88))[-_MOST_GAMES:]
    gap, forecast = first[rows] - second[rows], run.marks.forecast[rows]
    # Where a cap has set the forecast, many games have the same one, whatever their gaps.
    lead = np.abs(forecast - 0.5)
    capped = np.isclose(lead, lead.max(initial=0))
    kept = ~np.isnan(gap) & ~capped if capped.sum() > 1 else ~np.isnan(gap)
    gap, odds = gap[kept], np.log(forecast[kept] / (1 - forecast[kept]))
    if len(gap) < 2 or np.ptp(odds) < _LEAST_SPREAD:
        return otherwise
    (scatter, together), (_, odds_scatter) = np.cov(gap, odds)
    return float(scatter / together) if together > 0.5 * np.sqrt(scatter * odds_scatter) else otherwise


def _stretch(ratio: float, old: RuleBook, new: RuleBook) -> float:
    """The ratio of two books' units: exactly 1 where they are alike, or not known."""
    changed = set(new.differences(old)["key"])
    widened = old.system == new.system and "expectation" not in changed and changed & set(WIDTHS.values())
    like = _LIKE_WIDTHS if widened else _LIKE
    return ratio if ratio > like or ratio < 1 / like else 1.0


def stretch_of(run: Run) -> float:
    """How many of a run's points make one of plain Elo."""
    return _stretch(unit_of(run) / USUAL_UNIT, run.book.unamended, run.book)


def same_scale(old: Run, new: Run) -> bool:
    """Ratings that make no forecasts are on a scale of their own, as are those of a system that starts elsewhere."""
    starts = {run.book["start"] for run in (old, new)} - {None}
    if old.system.forecasts != new.system.forecasts or (old.book.system != new.book.system and len(starts) > 1):
        return False
    if set(new.book.differences(old.book)["key"]) <= {old.system.k_key}:  # which spares a slider of K two replays
        return True
    return not old.system.forecasts or _stretch(unit_of(new, np.nan) / unit_of(old, np.nan), old.book, new.book) == 1

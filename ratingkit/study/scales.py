"""What a book's points are worth, where it gives an advantage, and whether two books' points are the same size."""

from typing import NamedTuple

import numpy as np

from ratingkit.days import day_number
from ratingkit.engine.run import Run
from ratingkit.engine.schedule import float_column
from ratingkit.kernel import Flags, Floats
from ratingkit.rules import RuleBook
from ratingkit.study.intervals import MIN_GAMES
from ratingkit.study.tables import WIDTH_KEYS

USUAL_UNIT = float(400 / np.log(10))
"""The rating points per unit of log odds under plain Elo."""
_SAME_SCALE_RATIO, _SAME_WIDTH_RATIO = 1.3, 1.05
"""The largest ratios of slopes that count as the same scale. The first is for tables and curves that are meant for
one scale. The second is stricter, because two widths of one curve differ on purpose."""
_MAX_GAMES = 20_000
_MIN_SPREAD = 0.3
_LEAST_FORECAST = 0.12
"""Beyond this, tables and curves that are meant for one scale part ways."""
_LEAST_ADVANTAGE = 3
"""In points. A smaller one is left by the rounding of a table."""
_FEWEST_LOSSES = 0.05
"""A first player who loses no more than this share of games is named first for winning."""


class Scale(NamedTuple):
    """How a book turns ratings into forecasts: its points per unit of log odds, and its own advantage in log odds."""

    unit: float
    advantage: float


def scale_of(run: Run, rows: Flags | None = None, default_unit: float = USUAL_UNIT) -> Scale:
    """Regress the log odds of a run's latest forecasts, among `rows`, on the rating gap and on home ground."""
    forecasts = run.marks.forecast
    gaps = np.subtract(*run.ratings_used)
    is_usable = (forecasts > _LEAST_FORECAST) & (forecasts < 1 - _LEAST_FORECAST) & ~np.isnan(gaps)
    usable = np.flatnonzero(is_usable if rows is None else is_usable & rows)[-_MAX_GAMES:]
    # Where a cap has set the forecast, many games have the same one, whatever their gaps.
    lead = np.abs(forecasts[usable] - 0.5)
    capped = np.isclose(lead, lead.max(initial=0))
    usable = usable[~capped] if capped.sum() > 1 else usable
    gap = gaps[usable]
    odds = np.log(forecasts[usable] / (1 - forecasts[usable]))
    if len(gap) < 2 or np.ptp(odds) < _MIN_SPREAD:
        return Scale(default_unit, 0)
    # A book with no advantage always favours the higher rating.
    has_advantage = np.any(odds * gap < 0)
    design = np.column_stack([gap, _not_neutral(run)[usable] * has_advantage])
    (slope, advantage), *_ = np.linalg.lstsq(design, odds)
    is_explained = slope * gap.std() > 0.5 * odds.std()
    return Scale(float(1 / slope), float(advantage)) if is_explained else Scale(default_unit, 0)


def home_ground(run: Run, advantage: bool | None = None) -> Floats:
    """Return 1 for each row whose first player has home ground or White, and 0 for the others.

    Many clubs list the winner or the stronger player first, which would look like an advantage. So the order counts
    only if the files or the book give it a meaning, or if `advantage` says that it has one.
    """
    at_home = _not_neutral(run)
    if advantage is None:
        scale = scale_of(run)
        advantage = bool(run.history.first_side) or abs(scale.advantage * scale.unit) > _LEAST_ADVANTAGE
    return at_home * (advantage and not names_winner_first(run))


def names_winner_first(run: Run) -> bool:
    """Return whether the first player hardly ever loses, of the games that an advantage would apply to."""
    results = run.schedule.pairings.result[_not_neutral(run) > 0]
    return len(results) >= MIN_GAMES and bool(np.mean(results < 0.5) <= _FEWEST_LOSSES)


def earlier_advantage(run: Run, rows: Flags) -> Floats:
    """Return by how many points the book's advantage was larger in each of these games than in the last of them."""
    key, timeline = run.system.remedy_keys.advantage, run.book.timeline
    if not key or len(timeline) == 1 or not rows.any():
        return np.zeros(np.count_nonzero(rows))
    begins = [day_number(edition.effective) for edition in timeline if edition.effective]
    values = np.array([edition.values.get(key) or 0 for edition in timeline], float)
    allowed: Floats = values[np.searchsorted(begins, run.history.days[rows], "right")]
    return allowed - float(allowed[-1])


def _not_neutral(run: Run) -> Floats:
    return 1 - np.nan_to_num(float_column(run.history.games, "neutral"))


def _ratio_or_one(ratio: float, old: RuleBook, new: RuleBook) -> float:
    """Return the ratio of two books' units, or exactly 1 if it is near 1 or unknown."""
    changed = set(new.differences(old)["key"])
    widened = old.system == new.system and "expectation" not in changed and changed & set(WIDTH_KEYS.values())
    limit = _SAME_WIDTH_RATIO if widened else _SAME_SCALE_RATIO
    return ratio if ratio > limit or ratio < 1 / limit else 1.0


def scale_factor(run: Run) -> float:
    """Return how many of a run's points make one point of plain Elo."""
    return _ratio_or_one(scale_of(run).unit / USUAL_UNIT, run.book.unamended, run.book)


def same_scale(old: Run, new: Run) -> bool:
    """Return whether two runs' ratings can be compared in points.

    Ratings that make no forecasts are on a scale of their own, as are those of a system with another starting rating.
    """
    starts = {run.book["start"] for run in (old, new)} - {None}
    if old.system.forecasts != new.system.forecasts or (old.book.system != new.book.system and len(starts) > 1):
        return False
    if set(new.book.differences(old.book)["key"]) <= {old.system.k_key}:  # saves two replays when a slider moves K
        return True
    if not old.system.forecasts:
        return True
    old_unit, new_unit = (scale_of(run, default_unit=np.nan).unit for run in (old, new))
    return _ratio_or_one(new_unit / old_unit, old.book, new.book) == 1

"""The plain formulas, on numbers and arrays alike. The rule books call these very functions.

A gap is the player's rating less the opponent's. This module needs only numpy: `kernel` lets loops inline it.
"""

import csv
import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratingkit.errors import InputError, not_among, suggestion
from ratingkit.text.language import msg

Figures = Any
"""A number, or an array of numbers."""

ROUNDINGS = ("half-away", "half-even", "toward-zero", "none")
HALF_AWAY, HALF_EVEN, TOWARD_ZERO, UNROUNDED = range(4)
TOLERANCE = 1e-9
"""A value this near a rounding boundary is on it: in floats, 10 × (0.5 − 9 × 0.05) falls short of 0.5."""
SIGMA = 80000**0.5
TABLES = {"fide-table": "fide.csv", "backgammon-table": "backgammon.csv", "league-table": "league.csv"}
"""The printed tables of expected scores, and their files."""
_LN10 = 2.302585092994046


def exp(x: Figures) -> Figures:
    """e to the power x. Loops get a version in plain arithmetic, which vectorises as the C library's does not."""
    return np.exp(x)


def erf(x: Figures) -> Figures:
    """The error function."""
    # np.vectorize drops the labels of a pandas column, and np.copysign restores them.
    return np.copysign(np.vectorize(math.erf, otypes=[float])(x), x)


def logistic(gap: Figures, scale: Figures = 400.0) -> Figures:
    """The expected score 1 / (1 + 10^(−gap / scale)).

    >>> print(f"{logistic(1800 - 2000):.2f}")
    0.24
    """
    return 1 / (1 + exp(np.multiply(gap, -_LN10 / scale)))


def inverse_logistic(share: Figures, scale: Figures = 400.0) -> Figures:
    """The gap at which a share of the points is expected: scale × log₁₀(share / (1 − share)). Infinite at 0 and 1.

    >>> print(f"{inverse_logistic(0.75):.0f}")
    191
    """
    share = _checked_share(share)
    with np.errstate(divide="ignore"):
        return scale * np.log10(share / (1 - share))


def performance(opponents_average: Figures, share: Figures, scale: Figures = 400.0, limit: Figures = 800.0) -> Figures:
    """The rating that would expect this share of the points against the opponents' average.

    No rating expects all the points, or none, so the gap stops at `limit`, as it does in FIDE's table.

    >>> print(f"{performance(1800, 3 / 4):.0f}", performance(1800, 4 / 4))
    1991 2600.0
    """
    return np.add(opponents_average, np.clip(inverse_logistic(share, scale), -limit, limit))


def standard_error(games: Figures, expected: Figures = 0.5, scale: Figures = 400.0) -> Figures:
    """How far from the truth a rating measured by so many games usually is, in points. Draws would lessen it.

    It is the luck in the share of points, √(E (1 − E) / games), over the slope of the curve at the expected score E.

    >>> print(f"{standard_error(30):.0f}")
    63
    """
    if np.any(np.less(games, 0)):
        raise InputError(msg("The number of games cannot be negative."))
    expected = _checked_share(expected)
    with np.errstate(divide="ignore"):
        return scale / _LN10 / np.sqrt(np.multiply(games, expected * (1 - expected)))


def _checked_share(given: Figures) -> Figures:
    share = np.multiply(given, 1.0)
    if np.any((share < 0) | (share > 1)):
        raise InputError(msg("A share of the points is from 0 to 1: 3 points of 4 are 0.75."))
    return share


def normal(gap: Figures, sigma: Figures = SIGMA) -> Figures:
    """The expected score Φ(gap / sigma), as Arpad Elo first had it.

    >>> print(f"{normal(200):.2f}")
    0.76
    """
    return 0.5 + 0.5 * erf(np.divide(gap, sigma * 2**0.5))


def linear(gap: Figures, span: Figures = 850.0) -> Figures:
    """The expected score 0.5 + gap / span, kept within 0 and 1.

    >>> print(linear(85), linear(500))
    0.6 1.0
    """
    return np.minimum(np.maximum(0.5 + np.divide(gap, span), 0.0), 1.0)


@cache
def printed_table(file: str) -> tuple[tuple[int, ...], ...]:
    """The rows of one of the printed tables that come with the package."""
    with (Path(__file__).parent / "rules" / "tables" / Path(file).name).open(encoding="utf-8", newline="") as text:
        return tuple(tuple(map(int, row)) for row in list(csv.reader(text))[1:])


def table_row(gap: Figures, table: ArrayLike) -> Figures:
    """The position of the last row whose `gap_from` the rounded gap reaches."""
    return np.searchsorted(np.asarray(table)[:, 0], half_up(np.abs(gap)), side="right") - 1


def from_table(gap: Figures, table: ArrayLike | str) -> Figures:
    """The expected score by a printed table's name, or by rows of (gap_from, percent).

    >>> print(from_table(200, "fide-table"), from_table(-17.5, [(0, 50), (18, 55)]))
    0.76 0.45
    """
    if isinstance(table, str) and table not in TABLES:
        raise not_among("table", table, TABLES)
    rows = np.asarray(printed_table(TABLES[table]) if isinstance(table, str) else table)
    if rows.shape[1:] != (2,) or rows[0, 0] != 0 or np.any(rows[1:, 0] <= rows[:-1, 0]):
        raise InputError(msg("A table has rows of a gap and a percentage. Its gaps begin at 0, and rise."))
    share = own_share(gap, rows[table_row(gap, rows), 1])
    return share + np.where(np.isnan(gap), np.nan, 0)


def own_share(gap: Figures, percent: Figures) -> Figures:
    """The expected score, where the higher-rated side expects `percent` and the other side the rest."""
    return (50 + np.copysign(1.0, gap) * (percent - 50)) / 100


def capped(gap: Figures, cap: Figures) -> Figures:
    """A gap as it counts under a cap. A cap of NaN is no cap.

    >>> print(capped(-500, 400))
    -400
    """
    return np.fmax(np.fmin(gap, cap), -cap)


def elo_change(k: Figures, score: Figures, expected: Figures) -> Figures:
    """K × (score − expected).

    >>> print(f"{elo_change(20, 1, logistic(-200)):.2f}")
    15.19
    """
    return k * np.subtract(score, expected)


def half_up(value: Figures) -> Figures:
    """The nearest whole number, and the greater of two that are equally near."""
    return np.floor(np.add(value, 0.5 + TOLERANCE))


def round_by(value: Figures, rounding: float) -> Figures:
    """A value rounded in the way that has this position in `ROUNDINGS`."""
    if rounding == UNROUNDED:
        return value
    size = np.abs(value)
    whole = np.floor(size + TOLERANCE) if rounding == TOWARD_ZERO else half_up(size)
    if rounding == HALF_EVEN:
        whole = whole - (whole % 2) * (whole - size >= 0.5 - TOLERANCE)
    return np.copysign(whole, value) + 0.0


def rounded(change: Figures, rounding: str = "half-away") -> Figures:
    """A change rounded as exact arithmetic would round it.

    >>> print(rounded(-2.5), rounded(-2.5, "half-even"), rounded(2.9, "toward-zero"))
    -3.0 -2.0 2.0
    """
    if rounding not in ROUNDINGS:
        hint = suggestion(rounding, ROUNDINGS)
        raise InputError(msg('"{name}" is not a way of rounding. {hint}', name=rounding, hint=hint))
    return round_by(change, ROUNDINGS.index(rounding))


def team_share(change: Figures, members: Figures, position: Figures) -> Figures:
    """One member's whole share of a whole change. What is left over goes to those named first.

    >>> print(team_share(-8, 3, np.arange(3)))
    [-3. -3. -2.]
    """
    return np.copysign(np.floor((np.abs(change) + members - 1 - position) / members), change) + 0.0


def score_share(own: Figures, other: Figures) -> Figures:
    """A side's share of all that was scored, and a half at 0:0.

    >>> print(score_share(3, 1), score_share(0, 0))
    0.75 0.5
    """
    goalless = np.add(own, other) == 0
    return (own + 0.5 * goalless) / (np.add(own, other) + goalless)


def margin_factor(margin: Figures, winners_gap: Figures, base: float = 2.2, slope: float = 0.001) -> Figures:
    """What K is multiplied by for a margin of victory: more for a wide one, less for a favourite's.

    >>> print(f"{margin_factor(3, 0):.3f}")
    1.386
    """
    drawn = np.equal(margin, 0)
    # After an upset across some 2,000 points the divisor would reach zero.
    divisor = drawn + (1 - drawn) * np.maximum(base + np.multiply(slope, winners_gap), base / 10)
    return np.log(np.maximum(np.abs(margin), 1) + 1) * base / divisor

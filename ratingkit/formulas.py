"""The plain formulas, on numbers and arrays alike. The rule books call these very functions.

A gap is the player's own rating less the opponent's.
"""

from typing import Any

import numpy as np

from ratingkit.errors import InputError, suggestion
from ratingkit.kernel import erf, exp, kernel, within
from ratingkit.text.language import msg

Figures = Any
"""A number, or an array of numbers."""

ROUNDINGS = ("half-away", "half-even", "toward-zero", "none")
HALF_AWAY, HALF_EVEN, TOWARD_ZERO, UNROUNDED = range(4)
TOLERANCE = 1e-9
"""A value this near a rounding boundary is on it: in floats, 10 × (0.5 − 9 × 0.05) falls short of 0.5."""
SIGMA = 80000**0.5
_LN10 = 2.302585092994046


@kernel
def logistic(gap: Figures, scale: Figures = 400.0) -> Figures:
    """The expected score 1 / (1 + 10^(−gap / scale)).

    >>> print(f"{logistic(1800 - 2000):.2f}")
    0.24
    """
    return 1 / (1 + exp(np.multiply(gap, -_LN10 / scale)))


@kernel
def normal(gap: Figures, sigma: Figures = SIGMA) -> Figures:
    """The expected score Φ(gap / sigma), as Arpad Elo first had it.

    >>> print(f"{normal(200):.2f}")
    0.76
    """
    return 0.5 + 0.5 * erf(np.divide(gap, sigma * 2**0.5))


@kernel
def linear(gap: Figures, span: Figures = 850.0) -> Figures:
    """The expected score 0.5 + gap / span, kept within 0 and 1.

    >>> print(linear(85), linear(500))
    0.6 1.0
    """
    return np.minimum(np.maximum(0.5 + np.divide(gap, span), 0.0), 1.0)


def table_row(gap: Figures, table: Any) -> Figures:
    """The position of the last row whose `gap_from` the rounded gap reaches."""
    return np.searchsorted(np.asarray(table)[:, 0], half_up(np.abs(gap)), side="right") - 1


def from_table(gap: Figures, table: Any) -> Figures:
    """The expected score by a table whose rows are (gap_from, percent).

    >>> print(from_table(-17.5, [(0, 50), (18, 55)]))
    0.45
    """
    return own_share(gap, np.asarray(table)[table_row(gap, table), 1])


@kernel
def own_share(gap: Figures, percent: Figures) -> Figures:
    """The expected score, where the higher-rated side expects `percent` and the other side the rest."""
    return (50 + np.copysign(1.0, gap) * (percent - 50)) / 100


@kernel
def capped(gap: Figures, cap: Figures) -> Figures:
    """A gap as it counts under a cap. A cap of NaN is no cap.

    >>> print(capped(-500, 400))
    -400
    """
    return within(gap, cap)


@kernel
def elo_change(k: Figures, score: Figures, expected: Figures) -> Figures:
    """K × (score − expected).

    >>> print(f"{elo_change(20, 1, logistic(-200)):.2f}")
    15.19
    """
    return k * np.subtract(score, expected)


@kernel
def half_up(value: Figures) -> Figures:
    """The nearest whole number, and the greater of two that are equally near."""
    return np.floor(np.add(value, 0.5 + TOLERANCE))


@kernel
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


@kernel
def team_share(change: Figures, members: Figures, position: Figures) -> Figures:
    """One member's whole share of a whole change. What is left over goes to those named first.

    >>> print(team_share(-8, 3, np.arange(3)))
    [-3. -3. -2.]
    """
    return np.copysign(np.floor((np.abs(change) + members - 1 - position) / members), change) + 0.0


@kernel
def score_share(own: Figures, other: Figures) -> Figures:
    """A side's share of all that was scored, and a half at 0:0.

    >>> print(score_share(3, 1), score_share(0, 0))
    0.75 0.5
    """
    goalless = np.add(own, other) == 0
    return (own + 0.5 * goalless) / (np.add(own, other) + goalless)


@kernel
def margin_factor(margin: Figures, winners_gap: Figures, base: float = 2.2, slope: float = 0.001) -> Figures:
    """What K is multiplied by for a margin of victory: more for a wide one, less for a favourite's.

    >>> print(f"{margin_factor(3, 0):.3f}")
    1.386
    """
    drawn = np.equal(margin, 0)
    # After an upset across some 2,000 points the divisor would reach zero.
    divisor = drawn + (1 - drawn) * np.maximum(base + np.multiply(slope, winners_gap), base / 10)
    return np.log(np.maximum(np.abs(margin), 1) + 1) * base / divisor

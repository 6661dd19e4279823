"""The basic rating formulas, for numbers and arrays alike. The rule books call these same functions.

A gap is the player's rating minus the opponent's. This module needs only numpy; `kernel` registers it with numba.
"""

import csv
import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratingkit.errors import InputError, suggestion, unknown_choice_error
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
    """Return e to the power x. Compiled loops use a version that vectorises, which the C library's does not."""
    return np.exp(x)


def log(x: Figures) -> Figures:
    """Return the natural logarithm of a positive x. As with `exp`, compiled loops use a version that vectorises."""
    return np.log(x)


def erf(x: Figures) -> Figures:
    """Return the error function of x."""
    numbers = np.asarray(x, float)
    values = np.fromiter(map(math.erf, numbers.ravel().tolist()), float).reshape(numbers.shape)
    return np.copysign(values, x)  # changes no value, and restores the labels of a pandas column


def logistic(gap: Figures, scale: Figures = 400.0) -> Figures:
    """Compute the expected score on the logistic curve: 1 / (1 + 10^(−gap / scale)).

    Args:
        gap: The player's rating minus the opponent's.
        scale: The gap at which the odds are 10 to 1.

    Returns:
        The expected score, from 0 to 1.

    >>> print(f"{logistic(1800 - 2000):.2f}")
    0.24
    """
    return 1 / (1 + exp(np.multiply(gap, -_LN10 / scale)))


def inverse_logistic(share: Figures, scale: Figures = 400.0) -> Figures:
    """Compute the gap at which a share of the points is expected: scale × log₁₀(share / (1 − share)).

    Args:
        share: The share of the points, from 0 to 1.
        scale: The gap at which the odds are 10 to 1.

    Returns:
        The gap in rating points, which is infinite at a share of 0 or 1.

    >>> print(f"{inverse_logistic(0.75):.0f}")
    191
    """
    share = _checked_share(share)
    with np.errstate(divide="ignore"):
        return scale * np.log10(share / (1 - share))


def performance(opponents_average: Figures, share: Figures, scale: Figures = 400.0, limit: Figures = 800.0) -> Figures:
    """Compute the performance rating: the rating that expects this share against the opponents' average.

    Args:
        opponents_average: The opponents' average rating.
        share: The share of the points scored, from 0 to 1.
        scale: The gap at which the odds are 10 to 1.
        limit: The largest gap from the average, as in FIDE's table. No rating expects all the points, or none.

    Returns:
        The performance rating.

    >>> print(f"{performance(1800, 3 / 4):.0f}", performance(1800, 4 / 4))
    1991 2600.0
    """
    return np.add(opponents_average, np.clip(inverse_logistic(share, scale), -limit, limit))


def standard_error(games: Figures, expected: Figures = 0.5, scale: Figures = 400.0) -> Figures:
    """Compute the standard error of a rating that is estimated from a number of games. Draws would reduce it.

    It is the standard error of the share of points, √(E (1 − E) / games), over the slope of the curve at E.

    Args:
        games: The number of games.
        expected: The expected score E of each game, from 0 to 1.
        scale: The gap at which the odds are 10 to 1.

    Returns:
        The standard error in rating points.

    >>> print(f"{standard_error(30):.0f}")
    63
    """
    if np.any(np.less(games, 0)):
        raise InputError(msg("The number of games cannot be negative."))
    expected = _checked_share(expected)
    with np.errstate(divide="ignore"):
        return scale / _LN10 / np.sqrt(np.multiply(games, expected * (1 - expected)))


def _checked_share(value: Figures) -> Figures:
    """Return a share as floats, or raise `InputError` if it is outside the range from 0 to 1."""
    share = np.multiply(value, 1.0)
    if np.any((share < 0) | (share > 1)):
        raise InputError(msg("A share of the points is from 0 to 1: 3 points of 4 are 0.75."))
    return share


def normal(gap: Figures, sigma: Figures = SIGMA) -> Figures:
    """Compute the expected score on the normal curve, as Arpad Elo first did: Φ(gap / sigma).

    Args:
        gap: The player's rating minus the opponent's.
        sigma: The standard deviation of the difference between two players' performances.

    Returns:
        The expected score, from 0 to 1.

    >>> print(f"{normal(200):.2f}")
    0.76
    """
    return 0.5 + 0.5 * erf(np.divide(gap, sigma * 2**0.5))


def linear(gap: Figures, span: Figures = 850.0) -> Figures:
    """Compute the expected score on a straight line: 0.5 + gap / span, clipped to 0 and 1.

    Args:
        gap: The player's rating minus the opponent's.
        span: The width of the range of gaps over which the score rises from 0 to 1.

    Returns:
        The expected score, from 0 to 1.

    >>> print(linear(85), linear(500))
    0.6 1.0
    """
    return np.minimum(np.maximum(0.5 + np.divide(gap, span), 0.0), 1.0)


@cache
def printed_table(file: str) -> tuple[tuple[int, ...], ...]:
    """Load the rows of one of the printed tables that come with the package."""
    with (Path(__file__).parent / "rules" / "tables" / Path(file).name).open(encoding="utf-8", newline="") as text:
        return tuple(tuple(map(int, row)) for row in list(csv.reader(text))[1:])


def table_row(gap: Figures, table: ArrayLike) -> Figures:
    """Return the index of the last row whose `gap_from` the rounded size of the gap reaches."""
    return np.searchsorted(np.asarray(table)[:, 0], half_up(np.abs(gap)), side="right") - 1


def from_table(gap: Figures, table: ArrayLike | str) -> Figures:
    """Look up the expected score in a table.

    Args:
        gap: The player's rating minus the opponent's. Its size is rounded to a whole number.
        table: A name in `TABLES`, or rows of (gap_from, percent) for the higher-rated side, with gaps rising from 0.

    Returns:
        The expected score, from 0 to 1.

    >>> print(from_table(200, "fide-table"), from_table(-17.5, [(0, 50), (18, 55)]))
    0.76 0.45
    """
    if isinstance(table, str) and table not in TABLES:
        raise unknown_choice_error("table", table, TABLES)
    rows = np.asarray(printed_table(TABLES[table]) if isinstance(table, str) else table)
    if rows.shape[1:] != (2,) or rows[0, 0] != 0 or np.any(rows[1:, 0] <= rows[:-1, 0]):
        raise InputError(
            msg("Each row of the table needs a gap and a percentage. The gaps have to begin at 0, and rise.")
        )
    share = score_from_percent(gap, rows[table_row(gap, rows), 1])
    return share + np.where(np.isnan(gap), np.nan, 0)


def score_from_percent(gap: Figures, percent: Figures) -> Figures:
    """Return the player's expected score, given the `percent` that the higher-rated side expects."""
    return (50 + np.copysign(1.0, gap) * (percent - 50)) / 100


def capped(gap: Figures, cap: Figures) -> Figures:
    """Limit the size of a gap.

    Args:
        gap: The player's rating minus the opponent's.
        cap: The largest size that counts. NaN means no cap.

    Returns:
        The gap, clipped to the range from −cap to cap.

    >>> print(capped(-500, 400))
    -400
    """
    return np.fmax(np.fmin(gap, cap), -cap)


def elo_change(k: Figures, score: Figures, expected: Figures) -> Figures:
    """Compute the Elo rating change: K × (score − expected).

    Args:
        k: The K-factor.
        score: The points scored.
        expected: The points expected.

    Returns:
        The change in rating points, not rounded.

    >>> print(f"{elo_change(20, 1, logistic(-200)):.2f}")
    15.19
    """
    return k * np.subtract(score, expected)


def half_up(value: Figures) -> Figures:
    """Round to the nearest whole number, with halves rounded up."""
    return np.floor(np.add(value, 0.5 + TOLERANCE))


def round_by(value: Figures, rounding: float) -> Figures:
    """Round to a whole number. `rounding` is the index of the method in `ROUNDINGS`."""
    if rounding == UNROUNDED:
        return value
    size = np.abs(value)
    whole = np.floor(size + TOLERANCE) if rounding == TOWARD_ZERO else half_up(size)
    if rounding == HALF_EVEN:
        whole = whole - (whole % 2) * (whole - size >= 0.5 - TOLERANCE)
    return np.copysign(whole, value) + 0.0


def rounded(change: Figures, rounding: str = "half-away") -> Figures:
    """Round a change to a whole number as exact arithmetic would, despite floating-point error.

    Args:
        change: The value to round.
        rounding: "half-away", "half-even", "toward-zero" or "none".

    Returns:
        The rounded value, as a float.

    >>> print(rounded(-2.5), rounded(-2.5, "half-even"), rounded(2.9, "toward-zero"))
    -3.0 -2.0 2.0
    """
    if rounding not in ROUNDINGS:
        hint = suggestion(rounding, ROUNDINGS)
        raise InputError(msg('"{name}" is not a way of rounding. {hint}', name=rounding, hint=hint))
    return round_by(change, ROUNDINGS.index(rounding))


def team_share(change: Figures, members: Figures, position: Figures) -> Figures:
    """Split a team's whole-number change among its members. The remainder goes to those named first.

    Args:
        change: The team's change.
        members: The number of members.
        position: The member's position in the team, from 0.

    Returns:
        That member's share, a whole number.

    >>> print(team_share(-8, 3, np.arange(3)))
    [-3. -3. -2.]
    """
    return np.copysign(np.floor((np.abs(change) + members - 1 - position) / members), change) + 0.0


def score_share(scored: Figures, conceded: Figures) -> Figures:
    """Compute a side's share of all the goals or points in a game.

    Args:
        scored: What the side scored.
        conceded: What its opponent scored.

    Returns:
        The share from 0 to 1, which is 0.5 at 0:0.

    >>> print(score_share(3, 1), score_share(0, 0))
    0.75 0.5
    """
    goalless = np.add(scored, conceded) == 0
    return (scored + 0.5 * goalless) / (np.add(scored, conceded) + goalless)


def margin_factor(margin: Figures, winners_gap: Figures, base: float = 2.2, slope: float = 0.001) -> Figures:
    """Compute the multiplier of K for a margin of victory: larger for a wide one, smaller for a favourite's.

    Args:
        margin: The difference between the two scores.
        winners_gap: The winner's rating minus the loser's.
        base: The constant of the correction for the favourite.
        slope: The weight of each rating point in that correction.

    Returns:
        ln(|margin| + 1) × base / (base + slope × winners_gap), or ln 2 × base for a draw.

    >>> print(f"{margin_factor(3, 0):.3f}")
    1.386
    """
    drawn = np.equal(margin, 0)
    # After an upset across some 2,000 points the divisor would reach zero.
    divisor = drawn + (1 - drawn) * np.maximum(base + np.multiply(slope, winners_gap), base / 10)
    return np.log(np.maximum(np.abs(margin), 1) + 1) * base / divisor

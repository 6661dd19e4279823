"""The search behind SOLVE, one step at a time, so that the machine can run many players' searches together.

It starts at a guess, and bisects towards the bound at which a rising expression would reach zero. If that fails, it
tries the other bound, for a falling one. If zero is never reached, the root is the bound that comes nearer to it.
"""

import numpy as np

from ratingkit.kernel import kernel

_EPSILON = 1e-13
"""A sum this near zero is zero."""
_AT_GUESS, _RISING, _FALLING = range(3)


class Search:
    """The record of one search. While it `is_open`, it needs the expression's value at `x`."""

    is_open: bool
    stage: int
    x: float
    guess: float
    low: float
    high: float
    sign: float
    """The expression times this is negative at the guess."""
    short: float
    """The end of the interval at which zero is not yet reached."""
    far: float
    """The other end: a bound at first, and later a point at which zero is reached."""
    residual: float
    """0 once zero has been reached. Until then, the expression's absolute value at `short`."""
    root: float
    root_residual: float
    """The `residual` with which `root` was found. It is infinite if the expression failed there."""


@kernel
def begin(search: Search, guess: float, low: float, high: float, failed: float) -> None:
    """Open a search between two bounds. If they are not in order it stays closed, with an error for its root."""
    search.is_open = low <= high
    search.root = low if np.isnan(low) else high if np.isnan(high) else failed
    search.stage = _AT_GUESS
    search.low, search.high = low, high
    search.x = search.guess = min(max(guess, low), high)


@kernel
def advance(search: Search, value: float, solves_falling: bool) -> None:
    """Take the expression's value at `x`, and choose the next `x` or close the search."""
    if search.stage == _AT_GUESS:
        search.root = value if np.isnan(value) else search.guess
        search.is_open = abs(value) > _EPSILON
        search.sign = 1.0 if value < 0 else -1.0
        _start_stage(search, _RISING)
    elif np.isnan(value):
        _end_stage(search, value, np.inf, solves_falling)
    elif _narrow(search, value):
        _end_stage(search, search.far, search.residual, solves_falling)
    if search.is_open:
        search.x = _middle(search)


@kernel
def _middle(search: Search) -> float:
    return search.short / 2 + search.far / 2


@kernel
def _start_stage(search: Search, stage: int) -> None:
    search.stage = stage
    search.short = search.guess
    search.far = search.high if (search.sign > 0) == (stage == _RISING) else search.low
    search.residual = np.inf


@kernel
def _narrow(search: Search, value: float) -> bool:
    """Move one end of the interval to `x`, and return whether the interval cannot be halved again."""
    if search.sign * value >= -_EPSILON:
        search.far = search.x
        search.residual = 0.0
    else:
        search.short = search.x
        search.residual = abs(value) if search.residual else 0.0
    return _middle(search) in (search.short, search.far) or abs(search.far - search.short) < _EPSILON


@kernel
def _end_stage(search: Search, root: float, residual: float, solves_falling: bool) -> None:
    """Keep a stage's root if it is the best so far, and go on to the falling stage if that is needed."""
    is_nearer_zero = residual + _EPSILON < search.root_residual < np.inf
    if search.stage == _RISING or residual == 0 or is_nearer_zero:
        search.root, search.root_residual = root, residual
    search.is_open = search.stage == _RISING and residual != 0 and solves_falling
    if search.is_open:
        _start_stage(search, _FALLING)

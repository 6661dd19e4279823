"""The steps of Glickman's "Example of the Glicko-2 system". A variance is φ², the square of RD / 173.7178."""

from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.glicko2.keys import Rules
from ratingkit.formulas import Figures, exp
from ratingkit.kernel import kernel

UNIT = 173.7178
"""Rating points in one unit of Glicko-2's own scale (step 2)."""
_SCALE = UNIT * log(10)


class Update(NamedTuple):
    """A player's new volatility σ′ and variance φ′² after a month, and the change in rating points."""

    volatility: float
    variance: float
    change: float


@kernel
def weight(variance: float) -> float:
    """Step 3. g(φ): how much an opponent counts, given the doubt about their rating."""
    return 1 / sqrt(1 + 3 * variance / pi**2)


@kernel
def expected_score(rating: float, opponent: float, g: float) -> float:
    """Step 3. E = 1 / (1 + exp(−g × (μ − the opponent's μ)))."""
    return float(formulas.logistic(g * (rating - opponent), _SCALE))


@kernel
def evidence(g: float, score: float, expected: float) -> tuple[float, float]:
    """Steps 3 and 4. One game's part of the information 1 / v, and of the surprise Δ / v."""
    return g * g * expected * (1 - expected), g * (score - expected)


@kernel
def _imbalance(step: float, square: float, spread: float, jump: float, tau: float) -> float:
    """Glickman's f at x = ln σ² + step."""
    grown = square * exp(step)
    return float(grown * (jump - spread - grown) / (2 * (spread + grown) ** 2) - step / tau**2)


@kernel
def new_volatility(volatility: float, spread: float, jump: float, tau: float) -> float:
    """Step 5. σ′ by the Illinois algorithm, where `spread` is φ² + v and `jump` is Δ²."""
    square = volatility * volatility
    a, b = 0.0, np.log((jump - spread) / square) if jump > spread else -tau
    at_a, at_b = _imbalance(a, square, spread, jump, tau), _imbalance(b, square, spread, jump, tau)
    while jump <= spread and at_b < 0:
        b -= tau
        at_b = _imbalance(b, square, spread, jump, tau)
    for _ in range(100):
        if abs(b - a) <= 1e-6 or abs(at_b) * tau**2 <= 1e-7:
            break
        c = a + (a - b) * at_a / (at_b - at_a)
        at_c = _imbalance(c, square, spread, jump, tau)
        a, at_a = (b, at_b) if at_c * at_b <= 0 else (a, at_a / 2)
        b, at_b = c, at_c
    return float(volatility * exp(b / 2))


@kernel
def idle_variance(variance: Figures, volatility: Figures, months: Figures) -> Figures:
    """Step 6. Each month without a game adds σ² to φ²."""
    return variance + np.maximum(months, 0) * volatility**2


@kernel
def rate_month(rules: Rules, variance: float, volatility: float, information: float, surprise: float) -> Update:
    """Steps 5 to 8. φ′² = 1 / (1 / (φ² + σ′²) + 1 / v), and μ gains φ′² × the surprise."""
    v = 1 / max(information, 1e-100)
    volatility = new_volatility(volatility, variance + v, (v * surprise) ** 2, rules.tau)
    variance = 1 / (1 / (variance + volatility**2) + information)
    return Update(volatility, variance, UNIT * variance * surprise)

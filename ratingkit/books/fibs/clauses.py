"""The rating formula of the First Internet Backgammon Server."""

from math import sqrt
from typing import NamedTuple

from ratingkit import formulas
from ratingkit.books.fibs.keys import Rules
from ratingkit.kernel import kernel


class Match(NamedTuple):
    """One player's working for a match to `length` points. `boost` is the newcomer's multiplier at `experience`."""

    rating: float
    opponent: float
    gap: float
    length: float
    expected: float
    score: float
    experience: float
    boost: float
    k: float
    change: float


@kernel
def chance(rules: Rules, rating: float, opponent: float, length: float) -> float:
    """The chance of winning a match to n points: 1 / (1 + 10^(−gap × √n / 2000))."""
    return float(formulas.logistic((rating - opponent) * sqrt(length), rules.scale))


@kernel
def boost(rules: Rules, experience: float) -> float:
    """A newcomer's multiplier: 5 − experience / 100, and never under 1."""
    return max(1.0, rules.boost_start - experience / rules.boost_step) if rules.boost else 1.0


@kernel
def rate_match(
    rules: Rules, rating: float, opponent: float, length: float, expected: float, score: float, earlier: float
) -> Match:
    """4 × √n × the multiplier × (score − chance), unrounded. Experience is the sum of the matches' lengths."""
    experience = earlier if rules.earlier_only else earlier + length
    multiplier = boost(rules, experience)
    change = formulas.elo_change(rules.k * sqrt(length) * multiplier, score, expected)
    return Match(rating, opponent, rating - opponent, length, expected, score, experience, multiplier, rules.k, change)

"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Curves
from ratingkit.engine.sides import Teams


class Rules(Curves, Teams, Protocol):
    """The values of one edition of the league's book."""

    k: float
    round_robin_expectation: float
    notice_hours: float
    prize_growth: float
    prize_years: float
    reform_base: float
    reform_divisor: float

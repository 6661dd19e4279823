"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Curves
from ratingkit.engine.sides import Printed


class Rules(Curves, Printed, Protocol):
    """The values of one edition of the backgammon book."""

    k: float
    rounding: float
    yearly_quota: float
    decay_floor: float
    decay_share: float
    decay_limit: float

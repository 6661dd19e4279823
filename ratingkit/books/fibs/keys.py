"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Edition
from ratingkit.engine.sides import Printed


class Rules(Edition, Printed, Protocol):
    """The values of one edition of the FIBS book."""

    k: float
    scale: float
    boost: float
    boost_start: float
    boost_step: float
    earlier_only: float

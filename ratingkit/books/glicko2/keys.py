"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Edition


class Rules(Edition, Protocol):
    """The values of one edition of the Glicko-2 book."""

    rd: float
    volatility: float
    tau: float

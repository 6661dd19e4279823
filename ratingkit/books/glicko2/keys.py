"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Edition


class Rules(Edition, Protocol):
    rd: float
    volatility: float
    tau: float

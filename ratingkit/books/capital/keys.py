"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Edition


class Rules(Edition, Protocol):
    scaled: float
    factor: float

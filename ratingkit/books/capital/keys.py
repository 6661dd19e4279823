"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Edition


class Rules(Edition, Protocol):
    """The values of one edition of the capital book."""

    scaled: float
    factor: float

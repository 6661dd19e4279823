"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Curves
from ratingkit.engine.sides import Teams

SHARE, LOG = 1, 2
"""The choices of `margin`, after none."""


class Rules(Curves, Teams, Protocol):
    """The values of one edition of the Elo book, or of a book that extends it."""

    start: float
    k: float
    k_bands: float
    k_new: float
    new_games: float
    k_junior: float
    junior_age: float
    k_scale: float
    cap: float
    floor: float
    advantage: float
    margin: float
    margin_base: float
    margin_slope: float
    season_return: float
    season_mean: float

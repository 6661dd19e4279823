"""The scaled difference of capitals, in the order of its source.

T is the largest total capital of any game. D is a player's capital difference: the sum, over their games, of their
capital less the opponent's, with each game scaled up to a total of T.
"""

from typing import NamedTuple

from ratingkit.books.capital.keys import Rules
from ratingkit.formulas import Figures
from ratingkit.kernel import kernel


class Game(NamedTuple):
    """One player's working for a game: `before` is the rating, `largest` is T, and `scaled` is 0 by the old formula."""

    before: float
    own_capital: float
    other_capital: float
    largest: float
    factor: float
    scaled: float
    change: float


class Rescaling(NamedTuple):
    """The working of a rescaling: T grows from `old` to `new`, and earlier games are worth `shares` times T."""

    before: float
    shares: float
    old: float
    new: float
    change: float


@kernel
def difference(capital: Figures, other_capital: Figures, largest: Figures, scaled: float) -> Figures:
    """One game's part of D: (own − opponent's) / (own + opponent's) × T, or by the old formula the difference."""
    return (capital - other_capital) / (capital + other_capital) * largest if scaled else capital - other_capital


@kernel
def rate_game(rules: Rules, rating: float, capital: float, other_capital: float, largest: float) -> Game:
    """The rating is the start, plus a factor times D over all of the player's games.

    Return the working of one game, whose `change` is the factor times that game's part of D.
    """
    change = rules.factor * difference(capital, other_capital, largest, rules.scaled)
    return Game(rating, capital, other_capital, largest, rules.factor, rules.scaled, change)


@kernel
def rescale(rating: float, shares: float, old: float, new: float) -> Rescaling:
    """A game larger than any before scales up all earlier games, of which the player has won `shares` times T.

    Return the working, whose `change` is what the rating gains when T grows from `old` to `new`.
    """
    return Rescaling(rating, shares, old, new, shares * (new - old))

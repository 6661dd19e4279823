"""A side of a game, which is one player or a team: its rating, and how its change is shared."""

from typing import Protocol

import numpy as np

from ratingkit.engine.journal import GAME, Journal, Place, Total, apply_change, record
from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.formulas import UNROUNDED, round_by, team_share
from ratingkit.kernel import Floats, kernel

MEAN = 1


class Printed(Protocol):
    """The key of a book that can use the ratings printed beside a game."""

    printed_ratings: float


class Teams(Printed, Protocol):
    """The keys of a book that rates teams."""

    team_rating: float
    rounding: float


@kernel
def printed_or(rules: Printed, printed: Floats, row: int, rating: float) -> float:
    """The rating printed beside a game, if the book uses those and there is one; otherwise `rating`."""
    return float(printed[row]) if rules.printed_ratings and len(printed) and not np.isnan(printed[row]) else rating


@kernel
def side_rating(rules: Teams, pairings: Pairings, side: int, rating: Floats) -> float:
    """A player's rating, or the mean or sum of a team's ratings."""
    if side >= 0:
        return float(rating[side])
    total = 0.0
    for position in range(side_size(pairings, side)):
        total += rating[member(pairings, side, position)]
    return total / side_size(pairings, side) if rules.team_rating == MEAN else total


@kernel
def pay_share(
    journal: Journal, place: Place, rules: Teams, seat: int, rating: Floats, games: Floats,
    change: float, size: int, position: int, working: tuple[float, ...],
) -> None:  # fmt: skip
    """Rate a game for one member of a side: record it, count it, and add their share of the rounded change."""
    record(journal, place, seat, GAME, change / size, working)
    games[seat] += 1
    share = round_by(change, rules.rounding)
    if size > 1:
        share = share / size if rules.rounding == UNROUNDED else team_share(share, size, position)
    apply_change(journal, place, seat, rating, Total(rating[seat], change / size, share), rules.rounding)

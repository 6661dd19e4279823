"""Elo's rule, K × (score − expected), with the variants from which a commission builds its own. NaN is "none"."""

from math import isnan
from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.elo.keys import LOG, SHARE, Rules
from ratingkit.engine.compiled import Compiled, band, expectation
from ratingkit.formulas import Figures
from ratingkit.kernel import kernel

USUAL, BY_RATING, NEW, OF_TEAM, JUNIOR = 0.0, 1.0, 2.0, 3.0, 4.0


class K(NamedTuple):
    """A side's K, and the `case` that gave it: `USUAL`, `BY_RATING`, `NEW`, `JUNIOR` or `OF_TEAM`."""

    value: float
    case: float


class Game(NamedTuple):
    """One side's working: `k_case` says which K applies, `factor` scales K for the margin, `members` is its size."""

    rating: float
    opponent: float
    advantage: float
    gap: float
    expected: float
    score: float
    k: float
    k_case: float
    factor: float
    members: float


@kernel
def k_factor(book: Compiled, rules: Rules, rating: float, games: float, age: float) -> K:
    """A junior's K, or else a new player's, or else that of the rating's band, or else everybody's."""
    if not isnan(rules.k_junior) and age <= rules.junior_age:
        return K(rules.k_junior * rules.k_scale, JUNIOR)
    if not isnan(rules.k_new) and games < rules.new_games:
        return K(rules.k_new * rules.k_scale, NEW)
    if not isnan(rules.k_bands):
        return K(band(book, rules.k_bands, rating) * rules.k_scale, BY_RATING)
    return K(rules.k * rules.k_scale, USUAL)


@kernel
def forecast(book: Compiled, rules: Rules, rating: float, opponent: float, advantage: float) -> tuple[float, float]:
    """The gap, with the first player's advantage and under the cap, and the score that it leads one to expect."""
    gap = formulas.capped(rating - opponent + advantage, rules.cap)
    return gap, expectation(book, rules, rules.expectation, gap)


@kernel
def by_margin(rules: Rules, result: float, scored: float, conceded: float, gap: float) -> tuple[float, float]:
    """The score and the multiplier of K, where the margin of victory counts: as a share, or by its logarithm."""
    if rules.margin == SHARE:
        return formulas.score_share(scored, conceded), 1.0
    if rules.margin == LOG:
        winners_gap = gap if scored > conceded else -gap
        return result, formulas.margin_factor(scored - conceded, winners_gap, rules.margin_base, rules.margin_slope)
    return result, 1.0


@kernel
def change_of(game: Game) -> float:
    """K × (score − expected)."""
    return float(formulas.elo_change(game.k * game.factor, game.score, game.expected))


@kernel
def new_season(rules: Rules, rating: float) -> float:
    """Before a player's first game of a season, their rating goes a share of the way back to the mean."""
    mean = rules.start if isnan(rules.season_mean) else rules.season_mean
    return float(rating + formulas.round_by(rules.season_return * (mean - rating), rules.rounding))


def points_for_norm(games: Figures, percent: float) -> Figures:
    """A rank needs the norm's percentage of one event's games, rounded up to half a point."""
    return np.ceil(2 * games * percent / 100 - formulas.TOLERANCE) / 2

"""The clauses of FIDE's Rating Regulations (Handbook B.02), each as one function."""

from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, band
from ratingkit.kernel import Rules, kernel

TOP, JUNIOR, NEW, USUAL = range(4)


class FirstRating(NamedTuple):
    games: float
    points: float
    opponents: float
    draws: float
    average: float
    percent: float
    dp: float
    rating: float


@kernel
def k_class(rules: Rules, peak: float, age: float, games: float) -> int:
    """The first of the four cases that fits (8.3.3). An unknown age is an adult's."""
    if peak >= rules.top_from:
        return TOP
    if age <= rules.junior_age and not peak >= rules.junior_below:
        return JUNIOR
    return NEW if games < rules.new_games else USUAL


@kernel
def k_of_class(rules: Rules, case: int) -> float:
    return float((rules.k_top, rules.k_junior, rules.k_new, rules.k)[case] * rules.k_scale)


@kernel
def limited_k(rules: Rules, k: float, games: float) -> float:
    """K × n may not pass 700 on one list (8.3.3)."""
    return float(np.floor(rules.k_limit / games)) if k * games > rules.k_limit else k


@kernel
def counted_gap(rules: Rules, own: float, opponent: float, standard: bool, widest: bool) -> float:
    """The gap under the cap (8.3.1). `widest` says that the player has no larger gap in the event."""
    free = (standard and own >= rules.uncapped_from) or (rules.cap_once and own > opponent and not widest)
    return own - opponent if free else float(formulas.capped(own - opponent, rules.cap))


@kernel
def game_status(rules: Rules, first: float, second: float, minutes: float, standard: bool, day: int) -> int:
    """Whether a played game counts: by its time control (1.1), and in rapid and blitz by its gap."""
    higher = np.fmax(first, second)
    if minutes <= rules.blitz_over:
        return lines.TOO_FAST
    if standard:
        if (higher >= rules.long_from and minutes < rules.long_minutes) or (
            higher >= rules.medium_from and minutes < rules.medium_minutes
        ):
            return lines.TOO_SHORT
    elif day >= rules.lopsided_since and abs(first - second) >= rules.lopsided_gap and higher > rules.lopsided_over:
        return lines.LOPSIDED
    return lines.RATED


@kernel
def first_rating(book: Compiled, rules: Rules, games: float, points: float, opponents: float) -> FirstRating:
    """A rating from a pool of games, where `opponents` is the sum of their ratings (8.2)."""
    draws = rules.first_draws
    average = (opponents + draws * rules.first_opponent) / (games + draws)
    percent = formulas.half_up(100 * (points + draws / 2) / (games + draws))
    dp = band(book, rules.dp_table, percent)
    if not np.isnan(rules.first_step) and 2 * points >= games:
        dp = rules.first_step * (2 * points - games)
    rating = np.fmin(formulas.half_up(average + dp), rules.first_limit)
    return FirstRating(games, points, opponents, draws, average, percent, dp, rating)

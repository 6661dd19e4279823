"""FIDE's Rating Regulations (Handbook B.02), clause by clause.

No rating, and a rule that is off, are NaN, with which every comparison is false. Months are counted from 1970.
"""

from math import isnan
from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.fide.keys import Rules
from ratingkit.days import period_of
from ratingkit.engine.compiled import Compiled, band, expectation
from ratingkit.engine.journal import Total
from ratingkit.formulas import Figures
from ratingkit.kernel import kernel

TOP, JUNIOR, NEW, USUAL = range(4)


class PooledResults(NamedTuple):
    """An unrated player's games against rated opponents, and the sum of those opponents' ratings."""

    games: float
    points: float
    opponents: float


class FirstRating(NamedTuple):
    """The working of a first rating (8.2).

    `opponents` is the sum of the opponents' ratings, and `draws` counts the added draws. `dp` is what the score adds to
    the `average`: by half points over 50% if `by_steps` is 1, and otherwise from the table.
    """

    games: float
    points: float
    opponents: float
    draws: float
    average: float
    percent: float
    by_steps: float
    dp: float
    rating: float


class K(NamedTuple):
    """A player's K on one list: `full` is the K of their `case`, and `limited` is what the limit for `games` leaves."""

    case: float
    full: float
    games: float
    limited: float


class Game(NamedTuple):
    """One side's working for a game. `case`, `full_k`, `games` and `k` are the four fields of the player's `K`."""

    rating: float
    opponent: float
    gap: float
    expected: float
    score: float
    case: float
    full_k: float
    games: float
    k: float
    change: float


@kernel
def is_too_short(rules: Rules, first: float, second: float, minutes: float) -> bool:
    """1.1. A standard game needs 120 minutes each if a player is rated 2400 or more, 90 from 1800, and else 60."""
    higher = np.fmax(first, second)
    if higher >= rules.long_from and minutes < rules.long_minutes:
        return True
    if higher >= rules.medium_from and minutes < rules.medium_minutes:
        return True
    return minutes < rules.standard_from


@kernel
def is_lopsided(rules: Rules, first: float, second: float, day: int) -> bool:
    """Rapid and blitz. A game is not rated if the gap is 600 or more and a player is rated over 2600."""
    wide = abs(first - second) >= rules.lopsided_gap
    return day >= rules.lopsided_since and wide and max(first, second) > rules.lopsided_over


def is_cut_at_months(rules: Rules, first_day: Figures, last_day: Figures) -> Figures:
    """4.1. An event that lasts over 30 days is rated month by month."""
    return last_day - first_day > rules.long_event_days


@kernel
def is_unrated_match(rules: Rules, first: float, second: float) -> bool:
    """6.1. A match in which a player is unrated is not rated."""
    return bool(rules.rated_matches_only) and (isnan(first) or isnan(second))


def month_of_list(rules: Rules, ready: Figures) -> Figures:
    """7.1. A list comes out on the 1st of each month, with the events that were ready 3 days before."""
    return period_of(ready + np.maximum(rules.closing_days, 1).astype(int) - 1, "month") + 1


@kernel
def is_in_pool(rules: Rules, month: int, new_list: int) -> bool:
    """7.1.4. Games toward a first rating are pooled over the newest 26 lists."""
    return month > new_list - rules.pool_lists


@kernel
def is_enough(rules: Rules, pool: PooledResults) -> bool:
    """7.1.4. A first rating needs 5 games against rated opponents."""
    return pool.games >= rules.first_games


@kernel
def is_under_floor(rules: Rules, rating: Figures) -> Figures:
    """7.1.4, 7.2.1. A first rating under 1400 is not published, and a player who drops under it is unrated again."""
    return rating < rules.floor


def is_inactive(rules: Rules, last_game: Figures, day: int) -> Figures:
    """7.2.2. A player with no rated game for a year is inactive."""
    return day - last_game > rules.inactive_days


@kernel
def is_dropped(event: PooledResults, earlier: PooledResults) -> bool:
    """8.2.1. An unrated player's first event is disregarded if they scored nothing in it."""
    return event.points == 0 and earlier.games == 0


@kernel
def first_rating(book: Compiled, rules: Rules, pool: PooledResults) -> FirstRating:
    """8.2.2. Two draws against 1800 are added. 8.2.3. The rating is the average + dp, rounded, and at most 2200."""
    games, points, opponents = pool
    draws = rules.first_draws
    average = (opponents + draws * rules.first_opponent) / (games + draws)
    percent = formulas.half_up(100 * (points + draws / 2) / (games + draws))
    by_steps = not isnan(rules.first_step) and points >= games / 2  # until 2024: 20 for each half point over 50%
    dp = rules.first_step * (2 * points - games) if by_steps else band(book, rules.dp_table, percent)
    rating = np.fmin(formulas.half_up(average + dp), rules.first_limit)
    return FirstRating(games, points, opponents, draws, average, percent, 1.0 if by_steps else 0.0, dp, rating)


@kernel
def counted_gap(rules: Rules, rating: float, opponent: float, standard: bool, widest: bool) -> float:
    """8.3.1. A gap over 400 counts as 400, except in standard chess for a player rated 2650 or more."""
    if standard and rating >= rules.uncapped_from:
        return rating - opponent
    if rules.cap_once and rating > opponent and not widest:  # until 2024: only at a favourite's widest gap of the event
        return rating - opponent
    return float(formulas.capped(rating - opponent, rules.cap))


@kernel
def rate_game(book: Compiled, rules: Rules, rating: float, opponent: float, gap: float, score: float, k: K) -> Game:
    """8.3.2. Each game gives K × (score − the probability that table 8.1.2 gives for the gap)."""
    expected = expectation(book, rules, rules.expectation, gap)
    change = formulas.elo_change(k.limited, score, expected)
    return Game(rating, opponent, gap, expected, score, k.case, k.full, k.games, k.limited, change)


@kernel
def k_case(rules: Rules, peak: float, age: float, games: float) -> int:
    """8.3.3. K is 10 once a player has had 2400; 40 to the year of turning 18, under 2300; 40 until 30 games; or 20."""
    if peak >= rules.top_from:
        return TOP
    if age <= rules.junior_age and not peak >= rules.junior_below:
        return JUNIOR
    return NEW if games < rules.new_games else USUAL


@kernel
def full_k(rules: Rules, case: int) -> float:
    if case == USUAL:
        return rules.k
    if case == TOP:
        return rules.k_top
    return rules.k_junior if case == JUNIOR else rules.k_new


@kernel
def k_factor(rules: Rules, case: int, games: float) -> K:
    """8.3.3. If K × the player's n games on one list passes 700, K is the largest whole number that does not."""
    k = full_k(rules, case) * rules.k_scale
    return K(float(case), k, games, np.floor(rules.k_limit / games) if k * games > rules.k_limit else k)


@kernel
def list_change(rules: Rules, rating: float, changes: float) -> Total:
    """8.3.4. The changes of all a player's games on a list are added up, and rounded once."""
    return Total(rating, changes, formulas.round_by(changes, rules.rounding))


def is_too_late(rules: Rules, last_day: Figures, month: Figures) -> Figures:
    """9.1. An event is not rated if its report misses the third list after it ends."""
    return month > period_of(last_day, "month") + rules.report_lists

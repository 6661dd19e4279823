"""The online league's regulation for 2004, clause by clause. §5, a newcomer's E, is a value in `book.toml`."""

from math import ceil, log2
from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.league.keys import Rules
from ratingkit.days import months_later
from ratingkit.engine.compiled import Compiled, expectation
from ratingkit.engine.journal import FIRST_SYSTEM_REASON, RATED, UNPLAYED
from ratingkit.engine.tally import FieldTotals, Participant
from ratingkit.formulas import Figures
from ratingkit.history.outcomes import FORFEIT, PLAYED
from ratingkit.kernel import kernel

NOTICE = FIRST_SYSTEM_REASON


class Duel(NamedTuple):
    """One side's working for a duel. `change` is the whole side's, before it is rounded and shared among `members`."""

    rating: float
    opponent: float
    gap: float
    expected: float
    score: float
    k: float
    members: float
    change: float


class RoundRobin(NamedTuple):
    """One player's working for a round robin. `average` is the participants' average E, and `expected` is per game."""

    rating: float
    average: float
    gap: float
    expected: float
    games: float
    points: float
    k: float
    change: float


class AfterTie(NamedTuple):
    """What became of a player after a level tie."""

    plays_on: bool
    meets_a_loser: bool


class Transfer(NamedTuple):
    """The working of the reform (§4), which splits an old rating into `elo` and `prize` points.

    `old_prizes` are the prizes of the year before last, which are dropped. `awarded` is the part of `prize` that the
    awards table accounts for.
    """

    old_rating: Figures
    elo: Figures
    old_prizes: Figures
    prize: Figures
    awarded: Figures


def total(elo: Figures, prize: Figures) -> Figures:
    """§1. The total rating R is Elo E plus prize points P."""
    return elo + prize


@kernel
def rate_duel(book: Compiled, rules: Rules, rating: float, opponent: float, score: float, members: float) -> Duel:
    """§2. E gains 20 × (result − F(own E − the opponent's)), rounded. F is given by the table of stakes."""
    expected = expectation(book, rules, rules.expectation, rating - opponent)
    change = formulas.elo_change(rules.k, score, expected)
    return Duel(rating, opponent, rating - opponent, expected, score, rules.k, members, change)


@kernel
def opposite(duel: Duel, members: float) -> Duel:
    """§2. What one side wins, the other loses."""
    return Duel(duel.opponent, duel.rating, -duel.gap, 1 - duel.expected, 1 - duel.score, duel.k, members, -duel.change)


@kernel
def rate_round_robin(book: Compiled, rules: Rules, player: Participant, field: FieldTotals) -> RoundRobin:
    """§2. In a round robin E gains 20 × (average result − F(E − the participants' average E)), rounded."""
    gap = player.rating - field.average
    expected = expectation(book, rules, rules.round_robin_expectation, gap)
    change = formulas.elo_change(rules.k, player.points / player.games, expected)
    return RoundRobin(player.rating, field.average, gap, expected, player.games, player.points, rules.k, change)


@kernel
def final_round(entrants: int, highest_numbered: int, named_rounds: int) -> int:
    """§3. The bracket fits the true number of entrants. Rounds with names (1/2, final) follow those with numbers."""
    needed = ceil(log2(max(entrants, 1)))
    return max(needed, highest_numbered + named_rounds) if named_rounds else needed


@kernel
def level_tie(first: AfterTie, second: AfterTie) -> int:
    """§3, assumed. Who won a level tie, as +1, −1 or 0 for neither: whoever plays on, and not for third place."""
    if first.plays_on and second.plays_on:
        return int(second.meets_a_loser) - int(first.meets_a_loser)
    return int(first.plays_on) - int(second.plays_on)


@kernel
def rounds_passed(before: int, number: int, won: bool) -> int:
    """§3. Winning a tie passes its round, by play, forfeit or bye alike. Rounds that were skipped count as byes."""
    return max(before, number if won else number - 1)


def prize_points(rules: Rules, base: Figures, passed: Figures, final: Figures) -> Figures:
    """§3. Passing round n earns B × 2^n. Winning the final earns the same as reaching it, and a lone final none."""
    return np.where(final > 1, base * rules.prize_growth ** np.minimum(passed, final - 1), 0)


def expiry_date(rules: Rules, earned: Figures) -> Figures:
    """§3. Prize points burn exactly a year after they were earned."""
    return months_later(earned, 12 * rules.prize_years)


def reform(rules: Rules, old: Figures, old_prizes: Figures, awarded: Figures) -> Transfer:
    """§4. An old rating A gives E = 1000 + (A − 1000) / 6, and P = A − E, less the prizes of the year before last."""
    elo = rules.reform_base + formulas.round_by((old - rules.reform_base) / rules.reform_divisor, rules.rounding)
    return Transfer(old, elo, old_prizes, old - elo - old_prizes, awarded)


@kernel
def game_status(rules: Rules, outcome: int, notice: float) -> int:
    """After §5. A no-show loses a rated game, unless they gave 48 hours' notice or neither player came."""
    if outcome == FORFEIT:
        return NOTICE if notice >= rules.notice_hours else RATED
    return RATED if outcome == PLAYED else UNPLAYED

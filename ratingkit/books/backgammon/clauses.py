"""The backgammon federation's method, clause by clause.

§1: each kind of game has its own list. §3 (the start) and §5 (reliability points) are values in `book.toml`.
"""

from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.books.backgammon.keys import Rules
from ratingkit.engine.compiled import Compiled, expectation
from ratingkit.engine.journal import Total
from ratingkit.engine.tally import FieldTotals, Participant
from ratingkit.formulas import Figures
from ratingkit.kernel import kernel


class Decay(NamedTuple):
    """The working of a year-end decay: the rating `before`, the reliability points `earned`, and what is missing."""

    before: Figures
    earned: Figures
    shortfall: Figures
    deduction: Figures


class EventChange(NamedTuple):
    """One player's working for an event.

    `share` is the expected score of one game, `cycles` is 0 unless the event is a round robin, and `reliability` is the
    reliability points that the event gives.
    """

    rating: float
    average: float
    gap: float
    share: float
    games: float
    participants: float
    cycles: float
    expected: float
    points: float
    k: float
    reliability: float


def is_confirmed(rules: Rules, earned: Figures) -> Figures:
    """§4, §6. A rating is confirmed by 150 reliability points in a year."""
    return earned >= rules.yearly_quota


def year_end_decay(rules: Rules, rating: Figures, earned: Figures) -> Decay:
    """§6. Otherwise it falls by what is missing, but not below 1500. §7. A rating under 1500 does not change."""
    shortfall = np.maximum(0, rules.yearly_quota - earned)
    charge = np.fmin(formulas.round_by(shortfall * rules.decay_share, rules.rounding), rules.decay_limit)
    return Decay(rating, earned, shortfall, np.minimum(charge, np.maximum(0, rating - rules.decay_floor)))


@kernel
def rate_event(
    book: Compiled, rules: Rules, player: Participant, field: FieldTotals, cycles: float, reliability: float
) -> EventChange:
    """§8. The expected points E, where Pe is the table's percentage for the gap to an average rating."""
    average = field.average if cycles else player.opponents_average
    gap = player.rating - average
    share = expectation(book, rules, rules.expectation, gap)
    in_a_swiss = player.games * share  # M × Pe for M games, as in a match
    in_a_round_robin = cycles * (field.size * share - 0.5)  # H × Pe − 0.5 for H players, in each cycle
    expected = in_a_round_robin if cycles else in_a_swiss
    return EventChange(
        player.rating,
        average,
        gap,
        share,
        player.games,
        field.size,
        cycles,
        expected,
        player.points,
        rules.k,
        reliability,
    )


@kernel
def rating_change(rules: Rules, rating: float, event: EventChange) -> Total:
    """§8. R = 10 × (points − E), rounded, and added to the old rating."""
    change = formulas.elo_change(rules.k, event.points, event.expected)
    return Total(rating, change, formulas.round_by(change, rules.rounding))

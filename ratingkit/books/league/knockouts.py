"""Who passed which round of a knockout, and when. A tie is one pair's games in one round, or a bye."""

from typing import NamedTuple

import numpy as np

from ratingkit.books.league.clauses import AfterTie, final_round, level_tie, rounds_passed
from ratingkit.engine.schedule import NOBODY, Schedule
from ratingkit.history.events import round_order
from ratingkit.history.outcomes import DOUBLE_FORFEIT
from ratingkit.kernel import Ints, Records, column, contiguous, kernel, loop, records

MAX_ROUNDS = 30


class Passes(NamedTuple):
    """The rounds passed, with an entry for each player and round. `final` is the number of the event's last round."""

    seat: Ints
    row: Ints
    round: Ints
    final: Ints


class TieSide:
    """One side of a tie. A tie's two sides are adjacent, and `_resolve_ties` fills in the last three fields."""

    seat: int
    opponent: int
    round: int
    lead: float
    contested: bool
    opening_row: int
    closing_row: int
    number: int
    passed_before: int
    passed: int


class KnockoutPlayer:
    """A player's state in the knockout that is being resolved."""

    event: int
    latest_round: int
    last_opponent: int
    passed: int
    eliminated: bool


def passes_of(schedule: Schedule, rows: Ints) -> Passes:
    """Return the rounds that each player passed, given the rows of the knockouts."""
    sides, starts = _tie_sides(schedule, rows)
    finals = np.zeros(len(starts) - 1, np.int32)
    _resolve_ties(sides, starts, records(KnockoutPlayer, len(schedule) + 1, event=-1), finals)
    before = column(sides, "passed_before")
    count = column(sides, "passed") - before
    side = np.repeat(np.arange(len(count)), count)
    number = before[side] + 1 + np.arange(len(side)) - (np.cumsum(count) - count)[side]
    won = number == column(sides, "number")[side]
    row = np.where(won, column(sides, "closing_row")[side], column(sides, "opening_row")[side])
    return Passes(column(sides, "seat")[side], row, number, np.repeat(finals, np.diff(starts))[side])


def _tie_sides(schedule: Schedule, rows: Ints) -> tuple[Records[TieSide], Ints]:
    """Return the sides of all ties in the order of play, and the index at which each event begins."""
    pairings, history = schedule.pairings, schedule.history
    first, second, code = pairings.first[rows], pairings.second[rows], history.rounds[rows]
    order_of_play = np.where(code < 0, 2 * MAX_ROUNDS + code, code)
    keys = np.array([np.minimum(first, second), np.maximum(first, second), order_of_play, history.events.of_row[rows]])
    order = np.lexsort(keys)
    rows, keys = rows[order], keys[:, order]
    opens = np.diff(keys, prepend=np.iinfo(np.int32).min).any(axis=0)
    tie = np.cumsum(opens) - 1
    opening, closing = rows[opens], rows[np.roll(opens, -1)]
    contested = pairings.outcome[rows] != DOUBLE_FORFEIT
    sign = np.where(pairings.first[rows] == pairings.first[opening][tie], 1, -1)
    lead = np.bincount(tie, np.where(contested, sign * (2 * pairings.result[rows] - 1), 0))
    lead = np.where(pairings.second[opening] < 0, 1.0, lead)
    contested = np.bincount(tie, contested) > 0
    # Level ties come last in their round, when it is known who has lost and will only play for third place.
    *_, order_of_play, event = keys[:, opens]
    ties = np.lexsort(((lead == 0) & contested, order_of_play, event))
    seats = np.maximum(np.c_[pairings.first[opening], pairings.second[opening]][ties], NOBODY)
    sides = records(
        TieSide,
        seats.size,
        seat=seats.ravel(),
        opponent=seats[:, ::-1].ravel(),
        round=history.rounds[opening][ties].repeat(2),
        lead=np.c_[lead, -lead][ties].ravel(),
        contested=contested[ties].repeat(2),
        opening_row=opening[ties].repeat(2),
        closing_row=closing[ties].repeat(2),
    )
    return sides, contiguous(np.r_[np.flatnonzero(np.diff(event.repeat(2), prepend=-1)), seats.size], np.int32)


@kernel
def _register_entrants(
    sides: Records[TieSide], start: int, end: int, entrants: Records[KnockoutPlayer], event: int
) -> int:
    """Reset an event's entrants, note each one's last round and opponent, and return the number of the final."""
    count, numbered, named = 0, 0, 0
    for index in range(start, end):
        side = sides[index]
        entrant = entrants[side.seat]
        numbered, named = max(numbered, side.round), max(named, -side.round)
        if side.seat != NOBODY and entrant.event != event:
            entrant.event, entrant.passed, entrant.eliminated = event, 0, False
            count += 1
        entrant.latest_round, entrant.last_opponent = round_order(side.round), side.opponent
    return final_round(count, numbered, named)


@kernel
def _after_tie(side: TieSide, entrants: Records[KnockoutPlayer]) -> AfterTie:
    """Return whether a player has a later round, and whether their last opponent is already eliminated."""
    entrant = entrants[side.seat]
    return AfterTie(entrant.latest_round > round_order(side.round), entrants[entrant.last_opponent].eliminated)


@loop
def _resolve_ties(sides: Records[TieSide], starts: Ints, entrants: Records[KnockoutPlayer], finals: Ints) -> None:
    """Decide each tie, and fill in the rounds passed and `finals`. `NOBODY` uses the spare last entrant."""
    for event in range(len(finals)):
        final = _register_entrants(sides, starts[event], starts[event + 1], entrants, event)
        for index in range(starts[event], starts[event + 1], 2):
            first, second = sides[index], sides[index + 1]
            if first.lead == 0 and first.contested:
                first.lead = level_tie(_after_tie(first, entrants), _after_tie(second, entrants))
                second.lead = -first.lead
            for side in (first, second):
                entrant = entrants[side.seat]
                if side.seat != NOBODY and not entrant.eliminated:  # whoever is out earns no more
                    side.number = side.round if side.round > 0 else final + side.round + 1
                    side.passed_before = entrant.passed
                    side.passed = entrant.passed = rounds_passed(entrant.passed, side.number, side.lead > 0)
                    entrant.eliminated = side.lead < 0 or not side.contested
                    final = max(final, side.number)
        finals[event] = final

"""Who passed which round of a knockout, and when. A tie is one pair's games in one round, or a bye."""

from typing import NamedTuple

import numpy as np

from ratingkit.books.league.clauses import Sequel, final_round, level_tie, rounds_passed
from ratingkit.engine.schedule import NOBODY, Schedule
from ratingkit.history.events import round_order
from ratingkit.history.outcomes import DOUBLE_FORFEIT
from ratingkit.kernel import Ints, Records, column, kernel, loop, plain, records

MOST_ROUNDS = 30


class Passes(NamedTuple):
    """A line for each round that somebody passed. `final` is the number of the event's last round."""

    seat: Ints
    row: Ints
    round: Ints
    final: Ints


class TieSide:
    """One side of a tie. The two of a tie stand next to each other, and the loop fills in the last three fields."""

    seat: int
    opponent: int
    round: int
    lead: float
    met: bool
    opening_row: int
    closing_row: int
    number: int
    passed_before: int
    passed: int


class KnockoutPlayer:
    """One player in the knockout that is being read."""

    event: int
    latest_round: int
    last_opponent: int
    passed: int
    out: bool


def passes_of(schedule: Schedule, rows: Ints) -> Passes:
    """From the rows of the knockouts."""
    sides, starts = _ties(schedule, rows)
    finals = np.zeros(len(starts) - 1, np.int32)
    _play_out(sides, starts, records(KnockoutPlayer, len(schedule) + 1, event=-1), finals)
    before, count = column(sides, "passed_before"), column(sides, "passed") - column(sides, "passed_before")
    side = np.repeat(np.arange(len(count)), count)
    number = before[side] + 1 + np.arange(len(side)) - (np.cumsum(count) - count)[side]
    won = number == column(sides, "number")[side]
    row = np.where(won, column(sides, "closing_row")[side], column(sides, "opening_row")[side])
    return Passes(column(sides, "seat")[side], row, number, np.repeat(finals, np.diff(starts))[side])


def _ties(schedule: Schedule, rows: Ints) -> tuple[Records[TieSide], Ints]:
    """The sides of all ties in the order of play, and where each event begins among them."""
    pairings, history = schedule.pairings, schedule.history
    first, second, code = pairings.first[rows], pairings.second[rows], history.rounds[rows]
    order_of_play = np.where(code < 0, 2 * MOST_ROUNDS + code, code)
    keys = np.array([np.minimum(first, second), np.maximum(first, second), order_of_play, history.events.of_row[rows]])
    order = np.lexsort(keys)
    rows, keys = rows[order], keys[:, order]
    opens = np.diff(keys, prepend=np.iinfo(np.int32).min).any(axis=0)
    tie, opening, closing = np.cumsum(opens) - 1, rows[opens], rows[np.roll(opens, -1)]
    met = pairings.outcome[rows] != DOUBLE_FORFEIT
    sign = np.where(pairings.first[rows] == pairings.first[opening][tie], 1, -1)
    lead = np.bincount(tie, np.where(met, sign * (2 * pairings.result[rows] - 1), 0))
    lead, met = np.where(pairings.second[opening] < 0, 1.0, lead), np.bincount(tie, met) > 0
    # Level ties come last in their round, when it is known who has lost and will only play for third place.
    *_, order_of_play, event = keys[:, opens]
    ties = np.lexsort(((lead == 0) & met, order_of_play, event))
    seats = np.maximum(np.c_[pairings.first[opening], pairings.second[opening]][ties], NOBODY)
    sides = records(
        TieSide,
        seats.size,
        seat=seats.ravel(),
        opponent=seats[:, ::-1].ravel(),
        round=history.rounds[opening][ties].repeat(2),
        lead=np.c_[lead, -lead][ties].ravel(),
        met=met[ties].repeat(2),
        opening_row=opening[ties].repeat(2),
        closing_row=closing[ties].repeat(2),
    )
    return sides, plain(np.r_[np.flatnonzero(np.diff(event.repeat(2), prepend=-1)), seats.size], np.int32)


@kernel
def _draw_up(sides: Records[TieSide], start: int, end: int, entrants: Records[KnockoutPlayer], event: int) -> int:
    """Note an event's entrants and where each is last seen, and give the number of its final."""
    count, numbered, named = 0, 0, 0
    for at in range(start, end):
        side = sides[at]
        entrant, numbered, named = entrants[side.seat], max(numbered, side.round), max(named, -side.round)
        if side.seat != NOBODY and entrant.event != event:
            entrant.event, entrant.passed, entrant.out = event, 0, False
            count += 1
        entrant.latest_round, entrant.last_opponent = round_order(side.round), side.opponent
    return final_round(count, numbered, named)


@kernel
def _sequel(side: TieSide, entrants: Records[KnockoutPlayer]) -> Sequel:
    entrant = entrants[side.seat]
    return Sequel(entrant.latest_round > round_order(side.round), entrants[entrant.last_opponent].out)


@loop
def _play_out(sides: Records[TieSide], starts: Ints, entrants: Records[KnockoutPlayer], finals: Ints) -> None:
    """`NOBODY` has the spare last place among the entrants."""
    for event in range(len(finals)):
        final = _draw_up(sides, starts[event], starts[event + 1], entrants, event)
        for at in range(starts[event], starts[event + 1], 2):
            first, second = sides[at], sides[at + 1]
            if first.lead == 0 and first.met:
                first.lead = level_tie(_sequel(first, entrants), _sequel(second, entrants))
                second.lead = -first.lead
            for side in (first, second):
                entrant = entrants[side.seat]
                if side.seat != NOBODY and not entrant.out:  # whoever is out earns no more
                    side.number = side.round if side.round > 0 else final + side.round + 1
                    side.passed_before = entrant.passed
                    side.passed = entrant.passed = rounds_passed(entrant.passed, side.number, side.lead > 0)
                    entrant.out, final = side.lead < 0 or not side.met, max(final, side.number)
        finals[event] = final

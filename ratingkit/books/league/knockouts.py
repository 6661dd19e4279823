"""Who passed which round of a knockout, and when (§3)."""

from typing import Any, NamedTuple

import numpy as np

from ratingkit.engine.schedule import Pairings, Schedule
from ratingkit.history.events import round_order
from ratingkit.history.results import DOUBLE_FORFEIT
from ratingkit.kernel import Ints, allocating_loop

MOST_ROUNDS = 30


class Passes(NamedTuple):
    """A line for each round that somebody passed. `final` is the number of the event's last round."""

    seat: Ints
    row: Ints
    round: Ints
    final: Ints


def passes_of(schedule: Schedule, rows: Any) -> Passes:
    """From the rows of the knockouts."""
    pairings, history = schedule.pairings, schedule.history
    first, second, codes = pairings.first[rows], pairings.second[rows], history.rounds[rows]
    event = history.events.of_row[rows]
    order = np.lexsort(
        (np.minimum(first, second), np.maximum(first, second), np.where(codes < 0, 100 + codes, codes), event)
    )
    starts = np.flatnonzero(np.diff(event[order], prepend=-1, append=-1))
    found = _passes(pairings, history.rounds, rows[order], starts, len(schedule))
    return Passes(*(np.ascontiguousarray(column) for column in found.T))


@allocating_loop
def _passes(pairings: Pairings, rounds: Ints, rows: Any, starts: Any, seats: int) -> Any:
    found: list[Any] = [(0, 0, 0, 0)][:0]
    seen, latest, last_opponent, passed = np.full((4, seats + 1), -1, np.int64)
    out = np.zeros(seats + 1, np.bool_)
    for event in range(len(starts) - 1):
        own = rows[starts[event] : starts[event + 1]]
        entrants, numbered, named = 0, 0, 0
        for row in own:
            numbered, named = max(numbered, rounds[row]), max(named, -rounds[row])
            for seat, other in (
                (pairings.first[row], pairings.second[row]),
                (pairings.second[row], pairings.first[row]),
            ):
                if seat >= 0 and seen[seat] != event:
                    seen[seat], passed[seat], out[seat] = event, 0, False
                    entrants += 1
                latest[seat], last_opponent[seat] = round_order(rounds[row]), other
        final = max(int(np.ceil(np.log2(entrants))), numbered + named if named else 0)
        begun, start = len(found), 0
        while start < len(own):
            end = start
            while end < len(own) and rounds[own[end]] == rounds[own[start]]:
                end += 1
            code = rounds[own[start]]
            number = code if code > 0 else final + code + 1
            # Level ties come second, when it is known who has lost and will only play for third place.
            for level_ties in (False, True):
                at = start
                while at < end:
                    opening, a, b = own[at], pairings.first[own[at]], pairings.second[own[at]]
                    lead, met, closing = 0.0, False, opening
                    while at < end and pairings.first[own[at]] in (a, b) and pairings.second[own[at]] in (a, b):
                        closing = own[at]
                        if pairings.outcome[closing] != DOUBLE_FORFEIT:
                            met = True
                            lead += (2 * pairings.result[closing] - 1) * (1 if pairings.first[closing] == a else -1)
                        at += 1
                    if level_ties != (lead == 0 and met and b >= 0):
                        continue
                    if b < 0:
                        lead = 1.0
                    elif level_ties:
                        lead = 1.0 * (latest[a] > round_order(code)) - (latest[b] > round_order(code))
                        if lead == 0 and latest[a] > round_order(code):
                            lead = 1.0 * out[last_opponent[b]] - out[last_opponent[a]]
                    for seat, won in ((a, lead), (b, -lead)):
                        if seat >= 0 and not out[seat]:
                            final = max(final, number)
                            for skipped in range(passed[seat] + 1, number):
                                found.append((np.int64(seat), np.int64(opening), skipped, 0))
                            if won > 0 and passed[seat] < number:
                                found.append((np.int64(seat), np.int64(closing), np.int64(number), 0))
                            passed[seat] = max(passed[seat], number - (won <= 0))
                            out[seat] = won < 0 or not met
            start = end
        for at in range(begun, len(found)):
            found[at] = (found[at][0], found[at][1], found[at][2], final)
    table = np.empty((len(found), 4), np.int32)
    for at, line in enumerate(found):
        for column in range(4):
            table[at, column] = line[column]
    return table

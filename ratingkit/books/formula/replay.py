"""The loop of a formula book: it gathers each batch's ratings, has the machine work the lines, and pays."""

from typing import NamedTuple

import numpy as np

from ratingkit.books.formula.lanes import Lanes
from ratingkit.engine import journal as lines
from ratingkit.engine.groups import OPEN, Agenda, Groups
from ratingkit.engine.journal import Journal, Place, mark, mark_ratings, record
from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.expressions.machine import Machine, wide, work
from ratingkit.expressions.program import UNUSED
from ratingkit.formulas import TOLERANCE
from ratingkit.kernel import Codes, Floats, Ints, kernel, loop

NONE_FAILED = -1


class State(NamedTuple):
    rating: Floats
    games: Floats
    peak: Floats


class Slots(NamedTuple):
    """The steps that the loop fills in, by their built-in names, and those that it reads. Any may be `UNUSED`."""

    rating: int
    games: int
    peak: int
    own: int
    opponent: int
    opponent_before: int
    opponent_games: int
    opponent_peak: int
    pass_: int
    expected: int
    change: int
    new_rating: int


class CompiledEdition(NamedTuple):
    """One edition's lines, ready to be worked. `of_game` and `of_period` are the steps that the journal records."""

    number: int
    passes: int
    averages_teams: bool
    machine: Machine
    slots: Slots
    fact_steps: Ints
    facts: Floats
    of_game: Ints
    of_period: Ints


class BatchState(NamedTuple):
    """All that a batch is rated with. `opening` is the state as its period opened, and `state` as it stands."""

    pairings: Pairings
    lanes: Lanes
    state: State
    opening: State
    first_pass: Floats
    working: Floats
    failed_batch: Ints


class Periods(NamedTuple):
    """`opening` is kept by entry, for the periods within which something else happens."""

    groups: Groups
    agenda: Agenda
    last_day: Ints
    opening: State


@kernel
def _of_side(pairings: Pairings, side: int, figures: Floats, averaged: bool) -> float:
    total, size = 0.0, side_size(pairings, side)
    for position in range(size):
        total += figures[member(pairings, side, position)]
    return total / size if averaged else total


@kernel
def _fill(machine: Machine, step: int, pairings: Pairings, sides: Ints, figures: Floats, averaged: bool) -> None:
    if step == UNUSED:
        return
    out = machine.figures[step]
    if len(pairings.team_seats):
        for lane in range(len(sides)):
            out[lane] = _of_side(pairings, sides[lane], figures, averaged)
    else:
        for lane in range(len(sides)):
            out[lane] = figures[np.uint32(sides[lane])]  # unsigned, so that no index is looked at for a minus


@loop
def _work_batch(edition: CompiledEdition, desk: BatchState, start: int, end: int, pass_: int) -> int:
    """Work the lines for the lanes from `start` up to `end`. Gives the lane that failed, if one did."""
    machine, slots, opening, pairings = edition.machine, edition.slots, desk.opening, desk.pairings
    seats, own, other = desk.lanes.seat[start:end], desk.lanes.own[start:end], desk.lanes.other[start:end]
    mean = edition.averages_teams
    _fill(machine, slots.rating, pairings, seats, opening.rating, mean)
    _fill(machine, slots.games, pairings, seats, opening.games, mean)
    _fill(machine, slots.peak, pairings, seats, opening.peak, mean)
    _fill(machine, slots.own, pairings, own, opening.rating, mean)
    _fill(machine, slots.opponent, pairings, other, opening.rating if pass_ == 1 else desk.first_pass, mean)
    _fill(machine, slots.opponent_before, pairings, other, opening.rating, mean)
    _fill(machine, slots.opponent_games, pairings, other, opening.games, True)
    _fill(machine, slots.opponent_peak, pairings, other, opening.peak, True)
    if slots.pass_ != UNUSED:
        machine.figures[slots.pass_, : end - start].fill(pass_)
    for at in range(len(edition.fact_steps)):
        out, facts = machine.figures[edition.fact_steps[at]], edition.facts[at, start:end]
        for lane in range(len(facts)):
            out[lane] = facts[lane]
    failed = work(machine, seats)
    if failed == NONE_FAILED and pass_ == 1 and slots.expected != UNUSED:
        failed = _no_forecast(machine.figures[slots.expected], desk.lanes.side[start:end])
    desk.failed_batch[0] = start
    return failed if failed == NONE_FAILED else start + failed


@kernel
def _no_forecast(expected: Floats, side: Codes) -> int:
    """The first lane in which the first player's expected score is not within 0 and 1."""
    found = False
    for lane in range(len(side)):
        found |= (side[lane] > 0) & (abs(expected[lane] - 0.5) > 0.5 + TOLERANCE)
    for lane in range(len(side) if found else 0):
        if side[lane] > 0 and abs(expected[lane] - 0.5) > 0.5 + TOLERANCE:
            return lane
    return NONE_FAILED


@loop
def _mark_games(edition: CompiledEdition, desk: BatchState, journal: Journal, start: int, end: int) -> None:
    """A team's forecast is that of the member who is named first."""
    lanes, pairings, step = desk.lanes, desk.pairings, edition.slots.expected
    for lane in range(start, end):
        if lanes.side[lane] > 0 and lanes.seat[lane] == member(pairings, lanes.own[lane], 0):
            mark(
                journal,
                lanes.row[lane],
                lines.RATED,
                np.nan if step == UNUSED else edition.machine.figures[step, lane - start],
            )
            own = _of_side(pairings, lanes.own[lane], desk.opening.rating, edition.averages_teams)
            other = _of_side(pairings, lanes.other[lane], desk.opening.rating, edition.averages_teams)
            mark_ratings(journal, lanes.row[lane], own, other)


@kernel
def _note(machine: Machine, steps: Ints, lane: int, working: Floats) -> None:
    for at in range(len(steps)):
        working[at] = np.nan if steps[at] == UNUSED else machine.figures[steps[at], lane]


@loop
def _record(
    edition: CompiledEdition, desk: BatchState, journal: Journal, start: int, end: int, day: int, last_row: int
) -> None:
    """A line for each game, and one for what else the period has added. With no `last_row`, a game is a period."""
    lanes, machine, working, total = desk.lanes, edition.machine, desk.working, 0.0
    has_working = journal.figures.shape[1] > 1
    for lane in range(start, end):
        seat, row, at = lanes.seat[lane], wide(lanes.row[lane]), lane - start
        closes = lane + 1 == end or lanes.seat[lane + 1] != seat
        gain = machine.figures[edition.slots.new_rating, at] - desk.opening.rating[seat]
        journal.moved[0] += abs(gain) if closes else 0.0
        if not (len(journal.wanted) and journal.wanted[seat]):
            continue
        own_day = wide(desk.pairings.day[row]) if last_row == lines.NO_ROW else day
        change = machine.figures[edition.slots.change, at]
        if has_working:
            _note(machine, edition.of_game, at, working)
        record(journal, Place(own_day, row, edition.number), seat, lines.GAME, change, working)
        total += change
        # Float dust gets no line, unless the gain is whole: such lines have to add up exactly.
        if closes and (has_working or abs(gain - total) > TOLERANCE or gain == np.rint(gain)):
            _note(machine, edition.of_period, at, working)
            working[0], working[1], working[2] = lines.Total(desk.state.rating[seat], total, gain)
            place = Place(own_day, max(last_row, row), edition.number)
            record(journal, place, seat, lines.ROUNDING, gain - total, working)
        total = 0.0 if closes else total


@kernel
def _pay(desk: BatchState, seats: Ints, new_rating: Floats) -> None:
    """A period adds `new_rating − rating` to the rating as it stands."""
    state, last = desk.state, len(seats) - 1
    for lane in range(len(seats)):
        seat = np.uint32(seats[lane])
        state.games[seat] += 1
        if lane == last or seats[lane + 1] != seats[lane]:
            rating = new_rating[lane] + (state.rating[seat] - desk.opening.rating[seat])
            state.rating[seat], state.peak[seat] = rating, max(rating, state.peak[seat])


@kernel
def _rate(edition: CompiledEdition, desk: BatchState, journal: Journal, starts: Ints, day: int, last_row: int) -> int:
    """Rate the batches that lie between these lanes, which are one period or games that share no player."""
    new_rating = edition.machine.figures[edition.slots.new_rating]
    for pass_ in range(1, edition.passes + 1):
        for batch in range(len(starts) - 1):
            start, end = wide(starts[batch]), wide(starts[batch + 1])
            failed = _work_batch(edition, desk, start, end, pass_)
            if failed != NONE_FAILED:
                return failed
            if pass_ == 1 and len(journal.status):
                _mark_games(edition, desk, journal, start, end)
            if pass_ < edition.passes:
                for lane in range(start, end):
                    desk.first_pass[desk.lanes.seat[lane]] = new_rating[lane - start]
                continue
            if len(journal.wanted) or len(journal.status):
                _record(edition, desk, journal, start, end, day, last_row)
            _pay(desk, desk.lanes.seat[start:end], new_rating)
    return NONE_FAILED


@loop
def game_by_game(edition: CompiledEdition, desk: BatchState, journal: Journal, starts: Ints) -> int:
    for batch in range(len(starts) - 1):
        failed = _rate(edition, desk, journal, starts[batch : batch + 2], wide(0), wide(lines.NO_ROW))
        if failed != NONE_FAILED:
            return failed
    return NONE_FAILED


@kernel
def _copy(source: State, at: int, target: State, to: int) -> None:
    target.rating[to], target.games[to], target.peak[to] = source.rating[at], source.games[at], source.peak[at]


@loop
def period_by_period(
    edition: CompiledEdition, desk: BatchState, journal: Journal, periods: Periods, start: int, end: int
) -> int:
    groups, agenda, lanes = periods.groups, periods.agenda, desk.lanes
    for at in range(start, end):
        group = agenda.item[at]
        entries = range(groups.entry_starts[group], groups.entry_starts[group + 1])
        if agenda.action[at] == OPEN:
            if at + 1 == end or agenda.item[at + 1] != group:
                for entry in entries:
                    _copy(desk.state, groups.seats[entry], periods.opening, entry)
            continue
        just_opened = at > start and agenda.item[at - 1] == group
        for entry in entries:
            seat = groups.seats[entry]
            if just_opened:
                _copy(desk.state, seat, desk.opening, seat)
            else:
                _copy(periods.opening, entry, desk.opening, seat)
        starts = lanes.batch_starts[lanes.period_starts[group] : lanes.period_starts[group + 1] + 1]
        failed = _rate(edition, desk, journal, starts, wide(periods.last_day[group]), wide(groups.last_row[group]))
        if failed != NONE_FAILED:
            return failed
    return NONE_FAILED

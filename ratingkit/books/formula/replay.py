"""The loop of a formula book: for each batch it gathers the ratings, evaluates the lines and applies the changes."""

from typing import NamedTuple

import numpy as np

from ratingkit.books.formula.lanes import Lanes
from ratingkit.engine import journal as lines
from ratingkit.engine.groups import OPEN, Agenda, Groups
from ratingkit.engine.journal import Journal, Place, mark, mark_ratings, record
from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.expressions.machine import Machine, as_int64, run_program
from ratingkit.expressions.program import UNUSED
from ratingkit.formulas import TOLERANCE
from ratingkit.kernel import Codes, Floats, Ints, inlined, kernel, loop

NONE_FAILED = -1


class State(NamedTuple):
    """Ratings, counts of games and peaks: either the current ones, or a copy from when a period opened."""

    rating: Floats
    games: Floats
    peak: Floats


class Slots(NamedTuple):
    """The machine's steps that the loop fills in, and the last three, which it reads. Any may be `UNUSED`.

    The fields that it fills in are looked up by name, so they must match the built-in names of formulas.
    """

    rating: int
    games: int
    peak: int
    side_rating: int
    opponent: int
    opponent_before: int
    opponent_games: int
    opponent_peak: int
    pass_: int
    expected: int
    change: int
    new_rating: int


class CompiledEdition(NamedTuple):
    """One edition's lines, ready to evaluate. The journal records `game_steps` and `period_steps`."""

    number: int
    passes: int
    averages_teams: bool
    machine: Machine
    slots: Slots
    fact_steps: Ints
    facts: Floats
    game_steps: Ints
    period_steps: Ints


class BatchState(NamedTuple):
    """Everything needed to rate a batch. `opening` is the state when its period opened, and `state` the current one."""

    pairings: Pairings
    lanes: Lanes
    state: State
    opening: State
    first_pass: Floats
    working: Floats
    failed_batch: Ints


class Batch(NamedTuple):
    """The lanes from `start` up to `end`, with their period's last day and row.

    If each game is a period, `last_row` is `NO_ROW`, `day` is not used, and no two of the games share a player.
    """

    start: int
    end: int
    day: int
    last_row: int


class Periods(NamedTuple):
    """The rating periods. `opening` saves each entry's state, for periods during which something else happens."""

    groups: Groups
    agenda: Agenda
    last_day: Ints
    opening: State


@kernel
def _side_value(pairings: Pairings, side: int, figures: Floats, averaged: bool) -> float:
    """Return the sum of a value over a side's members, or its mean if `averaged`."""
    total, size = 0.0, side_size(pairings, side)
    for position in range(size):
        total += figures[member(pairings, side, position)]
    return total / size if averaged else total


@kernel
def _fill_step(machine: Machine, step: int, pairings: Pairings, sides: Ints, figures: Floats, averaged: bool) -> None:
    """Load one input step of the machine with the value of each lane's side."""
    if step == UNUSED:
        return
    out = machine.figures[step]
    if len(pairings.team_seats):
        for lane in range(len(sides)):
            out[lane] = _side_value(pairings, sides[lane], figures, averaged)
    else:
        for lane in range(len(sides)):
            out[lane] = figures[np.uint32(sides[lane])]  # unsigned, so that numba skips its negative-index check


@kernel
def _load_batch(edition: CompiledEdition, context: BatchState, start: int, end: int, pass_: int) -> None:
    """Load the machine's inputs for the lanes from `start` up to `end`."""
    machine, slots, opening, pairings = edition.machine, edition.slots, context.opening, context.pairings
    seats = context.lanes.seat[start:end]
    sides, opponents = context.lanes.own_side[start:end], context.lanes.opponent_side[start:end]
    averaged = edition.averages_teams
    _fill_step(machine, slots.rating, pairings, seats, opening.rating, averaged)
    _fill_step(machine, slots.games, pairings, seats, opening.games, averaged)
    _fill_step(machine, slots.peak, pairings, seats, opening.peak, averaged)
    _fill_step(machine, slots.side_rating, pairings, sides, opening.rating, averaged)
    opponent_rating = opening.rating if pass_ == 1 else context.first_pass
    _fill_step(machine, slots.opponent, pairings, opponents, opponent_rating, averaged)
    _fill_step(machine, slots.opponent_before, pairings, opponents, opening.rating, averaged)
    _fill_step(machine, slots.opponent_games, pairings, opponents, opening.games, True)
    _fill_step(machine, slots.opponent_peak, pairings, opponents, opening.peak, True)
    if slots.pass_ != UNUSED:
        machine.figures[slots.pass_, : end - start].fill(pass_)
    for index in range(len(edition.fact_steps)):
        out, facts = machine.figures[edition.fact_steps[index]], edition.facts[index, start:end]
        for lane in range(len(facts)):
            out[lane] = facts[lane]


@kernel
def _first_invalid_forecast(expected: Floats, sign: Codes) -> int:
    """Return the first lane in which the first player's expected score is outside 0 to 1, or `NONE_FAILED`."""
    any_invalid = False
    for lane in range(len(sign)):
        any_invalid |= (sign[lane] > 0) & (abs(expected[lane] - 0.5) > 0.5 + TOLERANCE)
    for lane in range(len(sign) if any_invalid else 0):
        if sign[lane] > 0 and abs(expected[lane] - 0.5) > 0.5 + TOLERANCE:
            return lane
    return NONE_FAILED


@loop
def _mark_games(edition: CompiledEdition, context: BatchState, journal: Journal, start: int, end: int) -> None:
    """Record each game's status, forecast and ratings. A team's forecast is that of its first-named member."""
    lanes, pairings, step = context.lanes, context.pairings, edition.slots.expected
    for lane in range(start, end):
        if lanes.sign[lane] > 0 and lanes.seat[lane] == member(pairings, lanes.own_side[lane], 0):
            mark(
                journal,
                lanes.row[lane],
                lines.RATED,
                np.nan if step == UNUSED else edition.machine.figures[step, lane - start],
            )
            rating = _side_value(pairings, lanes.own_side[lane], context.opening.rating, edition.averages_teams)
            opponent = _side_value(pairings, lanes.opponent_side[lane], context.opening.rating, edition.averages_teams)
            mark_ratings(journal, lanes.row[lane], rating, opponent)


@kernel
def _copy_working(machine: Machine, steps: Ints, lane: int, working: Floats) -> None:
    """Copy one lane's values of these steps into `working`."""
    for index in range(len(steps)):
        working[index] = np.nan if steps[index] == UNUSED else machine.figures[steps[index], lane]


@loop
def _record_batch(edition: CompiledEdition, context: BatchState, journal: Journal, batch: Batch) -> None:
    """Write a journal line for each game, and one for whatever else the period added."""
    start, end, day, last_row = batch
    lanes, machine, working = context.lanes, edition.machine, context.working
    total = 0.0
    has_working = journal.figures.shape[1] > 1
    for lane in range(start, end):
        seat, row = lanes.seat[lane], as_int64(lanes.row[lane])
        offset = lane - start
        is_last_lane = lane + 1 == end or lanes.seat[lane + 1] != seat
        gain = machine.figures[edition.slots.new_rating, offset] - context.opening.rating[seat]
        journal.moved[0] += abs(gain) if is_last_lane else 0.0
        if not (len(journal.wanted) and journal.wanted[seat]):
            continue
        line_day = as_int64(context.pairings.day[row]) if last_row == lines.NO_ROW else day
        change = machine.figures[edition.slots.change, offset]
        if has_working:
            _copy_working(machine, edition.game_steps, offset, working)
        record(journal, Place(line_day, row, edition.number), seat, lines.GAME, change, working)
        total += change
        # A floating-point residue gets no line, unless the gain is whole: such lines have to add up exactly.
        if is_last_lane and (has_working or abs(gain - total) > TOLERANCE or gain == np.rint(gain)):
            _copy_working(machine, edition.period_steps, offset, working)
            working[0], working[1], working[2] = lines.Total(context.state.rating[seat], total, gain)
            place = Place(line_day, max(last_row, row), edition.number)
            record(journal, place, seat, lines.ROUNDING, gain - total, working)
        total = 0.0 if is_last_lane else total


@kernel
def _keep_ratings(context: BatchState, seats: Ints, new_rating: Floats, passes_left: int) -> None:
    """Keep the new ratings for the next pass. After the last, apply the changes and update games and peaks."""
    if passes_left:
        for lane in range(len(seats)):
            context.first_pass[seats[lane]] = new_rating[lane]
        return
    state, last = context.state, len(seats) - 1
    for lane in range(len(seats)):
        seat = np.uint32(seats[lane])
        state.games[seat] += 1
        if lane == last or seats[lane + 1] != seats[lane]:
            rating = new_rating[lane] + (state.rating[seat] - context.opening.rating[seat])
            state.rating[seat], state.peak[seat] = rating, max(rating, state.peak[seat])


@inlined
def _rate_batch(edition: CompiledEdition, context: BatchState, journal: Journal, batch: Batch, pass_: int) -> int:
    """Make one pass over a batch, and return the lane that failed, or `NONE_FAILED`."""
    machine, slots, lanes = edition.machine, edition.slots, context.lanes
    start, end = batch.start, batch.end
    _load_batch(edition, context, start, end, pass_)
    failed = run_program(machine, lanes.seat[start:end])
    if failed == NONE_FAILED and pass_ == 1 and slots.expected != UNUSED:
        failed = _first_invalid_forecast(machine.figures[slots.expected], lanes.sign[start:end])
    if failed != NONE_FAILED:
        context.failed_batch[0] = start
        return start + failed
    if pass_ == 1 and len(journal.status):
        _mark_games(edition, context, journal, start, end)
    if pass_ == edition.passes and (len(journal.wanted) or len(journal.status)):
        _record_batch(edition, context, journal, batch)
    _keep_ratings(context, lanes.seat[start:end], machine.figures[slots.new_rating], edition.passes - pass_)
    return NONE_FAILED


@loop
def rate_games(edition: CompiledEdition, context: BatchState, journal: Journal, starts: Ints) -> int:
    """Rate each game as a period, in the batches bounded by `starts`. Return the lane that failed, or `NONE_FAILED`."""
    for index in range(len(starts) - 1):
        batch = Batch(as_int64(starts[index]), as_int64(starts[index + 1]), as_int64(0), as_int64(lines.NO_ROW))
        for pass_ in range(1, edition.passes + 1):
            failed = _rate_batch(edition, context, journal, batch, pass_)
            if failed != NONE_FAILED:
                return failed
    return NONE_FAILED


@inlined
def _rate_period(edition: CompiledEdition, context: BatchState, journal: Journal, periods: Periods, group: int) -> int:
    """Make each pass over all of a period's batches, and return the lane that failed, or `NONE_FAILED`."""
    starts, first_batches = context.lanes.batch_starts, context.lanes.period_starts
    day, last_row = as_int64(periods.last_day[group]), as_int64(periods.groups.last_row[group])
    for pass_ in range(1, edition.passes + 1):
        for index in range(first_batches[group], first_batches[group + 1]):
            batch = Batch(as_int64(starts[index]), as_int64(starts[index + 1]), day, last_row)
            failed = _rate_batch(edition, context, journal, batch, pass_)
            if failed != NONE_FAILED:
                return failed
    return NONE_FAILED


@kernel
def _copy_player(source: State, source_index: int, target: State, target_index: int) -> None:
    target.rating[target_index] = source.rating[source_index]
    target.games[target_index] = source.games[source_index]
    target.peak[target_index] = source.peak[source_index]


@loop
def rate_periods(
    edition: CompiledEdition, context: BatchState, journal: Journal, periods: Periods, start: int, end: int
) -> int:
    """Open and close the agenda's periods from `start` up to `end`. Return the lane that failed, or `NONE_FAILED`."""
    groups, agenda = periods.groups, periods.agenda
    for index in range(start, end):
        group = agenda.item[index]
        entries = range(groups.entry_starts[group], groups.entry_starts[group + 1])
        if agenda.action[index] == OPEN:
            if index + 1 == end or agenda.item[index + 1] != group:
                for entry in entries:
                    _copy_player(context.state, groups.seats[entry], periods.opening, entry)
            continue
        just_opened = index > start and agenda.item[index - 1] == group
        for entry in entries:
            seat = groups.seats[entry]
            if just_opened:
                _copy_player(context.state, seat, context.opening, seat)
            else:
                _copy_player(periods.opening, entry, context.opening, seat)
        failed = _rate_period(edition, context, journal, periods, group)
        if failed != NONE_FAILED:
            return failed
    return NONE_FAILED

"""User-defined adjustments, which are applied to ratings at the end of each month or year."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import ALWAYS, day_date, end_of, period_of, period_start, start_of
from ratingkit.engine.engine import Engine, Stop
from ratingkit.engine.journal import KINDS, NO_ROW, Transition
from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.engine.user_columns import NOTHING, ages, header_of, missing_column_notes, player_cells, players_headers
from ratingkit.errors import InputError
from ratingkit.expressions import program as formulas
from ratingkit.expressions.assembly import Cells, Constants, assemble, describe_failure, encode_inputs, unmatched_texts
from ratingkit.expressions.compiler import compile_adjustment
from ratingkit.expressions.machine import run_program
from ratingkit.expressions.names import canonical
from ratingkit.expressions.program import Program
from ratingkit.expressions.syntax import FormulaError
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints, loop
from ratingkit.revisions import FIRST_REVISION
from ratingkit.rules.rule_set import Adjustment, UserFunction
from ratingkit.text.language import msg

Adjusted = dict[tuple[str, int], tuple[Ints, Floats]]
"""The seats and changes that each Python rule produced, by rule name and day. A later replay reuses them."""
_COLUMN_OF_NAME = {name: name for name in ("list", "player", "date", "rating", "games", "points", "change")}
_COLUMN_OF_NAME |= {"score": "points", "список": "list", "игрок": "player", "дата": "date"}
"""The column of the period's table that each name in a formula means."""


class _Period(NamedTuple):
    """A month or a year, with an array that is filled with the ratings when it opens."""

    first_day: int
    last_day: int
    opening: Floats


def adjustment_stops(engine: Engine, on: int, adjusted: Adjusted) -> Iterator[Stop]:
    """Yield the stops that record each period's opening ratings and apply each adjustment at its end."""
    rules = engine.book.adjustments if len(engine.pairings.day) else ()
    if any("peak" in _names_in(engine, rule) for rule in rules):
        yield from engine.track_peaks(on)
    openings = []
    for number, rule in enumerate(rules):
        if rule.formula:
            _check_names(engine, rule)
        first, last = period_of([engine.pairings.day[0], on + 1], rule.every)
        starts = period_start(np.arange(first, last + 1), rule.every).tolist()
        opening = np.zeros(len(engine.schedule))
        for start, end in pairwise(starts):
            if engine.book.adjustment_on(rule.name, day_date(end - 1)) is rule:
                openings.append(Stop(end_of(start - 1), partial(_record_opening, engine, start, opening)))
                period = _Period(start, end - 1, opening)
                yield Stop(end_of(end - 1), partial(_apply_adjustment, engine, number, period, adjusted))
    yield from openings  # last, so that a period opens after all the rules have closed the one before


def missing_function_error(name: str) -> InputError:
    """The error for a Python rule whose function was lost when its book was stored."""
    problem = msg(
        'The rule "{name}" is written in Python, so it could not be stored. Add it again with book.adjust.', name=name
    )
    return InputError(problem)


def _record_opening(engine: Engine, day: int, opening: Floats) -> None:
    opening[:] = engine.totals(day - 1)


def _apply_adjustment(engine: Engine, number: int, period: _Period, adjusted: Adjusted) -> None:
    """Apply one adjustment. A formula is always evaluated, so that no stored result can stand in for it."""
    rule = engine.book.adjustments[number]
    day = period.last_day
    if not rule.formula and (rule.name, day) in adjusted:
        seats, change = adjusted[rule.name, day]
    elif rule.function is None:  # an approval stores only the lines that moved somebody
        return
    else:
        seats, table = _period_table(engine, *period)
        if isinstance(rule.function, str):
            change = _evaluate_formula(engine, rule, seats, table, day)
        else:
            change = _call_function(rule.name, rule.function, table)
            adjusted[rule.name, day] = seats[change != 0], change[change != 0]
        seats, change = seats[change != 0], change[change != 0]
    before = engine.rating[seats]
    engine.set_ratings(day, NO_ROW, seats, len(KINDS) + number, before + change, Transition(before, before + change))


def _period_table(engine: Engine, start: int, day: int, opening: Floats) -> tuple[Ints, pd.DataFrame]:
    """The rated seats, and a table of their results in the period from `start` to `day`."""
    totals = engine.totals(day)
    seats = np.flatnonzero((engine.entered <= day) & ~np.isnan(totals)).astype(np.int32)
    games, points = np.zeros((2, len(totals)))
    _count_games(engine.pairings, engine.rows_until(start_of(start)), engine.rows_until(end_of(day)), games, points)
    columns = {
        **engine.schedule.seat_columns(seats),
        "date": pd.Timestamp(day_date(day)),
        "rating": totals[seats],
        "games": games[seats].astype(int),
        "points": points[seats],
        "change": np.nan_to_num(totals - np.where(np.isnan(opening), engine.start, opening))[seats],
    }
    return seats, pd.DataFrame(columns)


def _program(engine: Engine, rule: Adjustment) -> Program:
    return compile_adjustment(rule.name, rule.formula, engine.book.revision)


def _names_in(engine: Engine, rule: Adjustment) -> set[str]:
    """The canonical names that a rule's formula uses."""
    return (
        {canonical(reference.node.text) for reference in _program(engine, rule).column_references}
        if rule.formula
        else set()
    )


def _derived_names(engine: Engine) -> list[str]:
    """The names that are computed for a formula, unless the players table has a column of that name."""
    return ["age"] if engine.book.revision == FIRST_REVISION else ["age", "idle", "peak"]


def _derived_values(engine: Engine, name: str, seats: Ints, day: int) -> Floats:
    """The value of `age`, `peak` or `idle` for each seat on a day."""
    if name == "age":
        return ages(engine.schedule, seats, day)
    if name == "peak":
        return engine.peaks(day)[seats]
    last_game = engine.schedule.last_played(engine.rows_until(end_of(day)))[seats]
    return np.where(last_game == ALWAYS, np.nan, day - last_game.astype(float))


def _players_column(engine: Engine, name: str, seats: Ints) -> Cells | None:
    """The cells of the players' column that a name refers to, or None if it refers to none."""
    header = header_of(name, players_headers(engine.schedule), "players")
    return player_cells(engine.schedule, header, seats) if header and canonical(name) not in _COLUMN_OF_NAME else None


def _check_names(engine: Engine, rule: Adjustment) -> None:
    """Raise an error for an unknown name in a formula, and add remarks on likely mistakes."""
    program, headers = _program(engine, rule), players_headers(engine.schedule)
    known = [*_COLUMN_OF_NAME, *_derived_names(engine)]
    unknown = [reference for reference in program.column_references if canonical(reference.node.text) not in known]
    missing = [reference for reference in unknown if not header_of(reference.node.text, headers, "players")]
    for reference in (reference for reference in missing if canonical(reference.node.text) in ("idle", "peak")):
        remark = msg(
            'These rules are still calculated as in an earlier version of ratingkit, which did not know "{name}". '
            "To use that name, accept the fix under “Rules” on the Start page.",
            name=reference.node.text,
        )
        if not reference.optional:
            raise FormulaError(rule.name, remark)
        engine.remarks.append(remark)
    engine.remarks += missing_column_notes(missing, known + headers)
    columns = encode_inputs(program, lambda step: _players_column(engine, str(step.what), np.zeros(0, np.int32)), 0)
    engine.remarks += unmatched_texts(program, Constants({}, engine.book.tables), columns)
    if "peak" in known and "peak" in headers and "peak" in _names_in(engine, rule):
        remark = msg(
            'The rule "{name}" takes the peak from your table of players, so it does not rise with the rating. '
            "To use the highest rating so far, rename that column.",
            name=rule.name,
        )
        engine.remarks.append(remark)


def _evaluate_formula(engine: Engine, rule: Adjustment, seats: Ints, table: pd.DataFrame, day: int) -> Floats:
    """Evaluate a rule's formula on the period's table, and return each seat's change."""

    def fetch(step: formulas.Step) -> Cells:
        if (name := canonical(str(step.what))) in _COLUMN_OF_NAME:
            return Cells(table[_COLUMN_OF_NAME[name]])
        if column := _players_column(engine, str(step.what), seats):
            return column
        if name in _derived_names(engine):
            return Cells(pd.Series(_derived_values(engine, name, seats, day)))
        return Cells(NOTHING, 0 * seats)

    program = _program(engine, rule)
    inputs = encode_inputs(program, fetch, len(seats))
    machine = assemble(program, Constants({}, engine.book.tables), inputs, len(seats), alone=True)
    machine.figures[inputs.steps, : len(seats)] = inputs.figures
    if (lane := run_program(machine, seats)) >= 0:
        arguments = {"name": rule.name, "day": day_date(day), "player": engine.name(seats[lane])}
        cause = describe_failure(program, machine, inputs, lane)[1]
        raise FormulaError(rule.name, msg('The rule "{name}" on {day}, for {player}: {why}', why=cause, **arguments))
    change: Floats = machine.figures[program.lines[0].step, : len(seats)]
    return change


def _call_function(name: str, function: UserFunction, table: pd.DataFrame) -> Floats:
    """Call a user's Python rule on the period's table, and return its validated change for each row."""
    try:
        result = function(table.copy())
        if isinstance(result, pd.Series):
            index = table.index if result.index.dtype.kind in "iu" else pd.Index(table["player"])
            if not result.index.isin(index).all():
                raise KeyError(result.index[~result.index.isin(index)][0])
            result = result.astype(float).reindex(index, fill_value=0)
        change = np.broadcast_to(np.asarray(result, np.float64), len(table))
    except Exception as error:
        raise InputError(msg('The rule "{name}" failed: {cause}', name=name, cause=repr(error))) from error
    if not np.isfinite(change).all():
        raise InputError(msg('The rule "{name}" must give a number for each player.', name=name))
    return change


@loop
def _count_games(pairings: Pairings, start: int, end: int, games: Floats, points: Floats) -> None:
    """Add the played games and points of a range of rows to each seat's totals."""
    for row in range(start, end):
        score = pairings.result[row]
        for side, side_score in ((pairings.first[row], score), (pairings.second[row], 1 - score)):
            for position in range(side_size(pairings, side) if pairings.outcome[row] == PLAYED else 0):
                games[member(pairings, side, position)] += 1
                points[member(pairings, side, position)] += side_score

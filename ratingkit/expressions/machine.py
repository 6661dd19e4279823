"""The virtual machine, which evaluates a formula's steps for many players at once.

Each step has a row of figures, with one element (a lane) for each player of each game being rated. So the cost of
dispatching an operation is shared by all the lanes, the arithmetic vectorises, and no formula needs machine code.

A failed operation gives a NaN whose payload holds the cause and the step where it arose. Operations propagate it, and
only a whole line that evaluates to NaN is an error. That is why a branch which is not taken cannot fail.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratingkit import formulas
from ratingkit.expressions import bisection
from ratingkit.kernel import Floats, Ints, Records, inlined, kernel, loop

BLANK, UNREADABLE, NOT_FINITE, NO_ROW = range(1, 5)
"""The causes of an error."""
_CAUSES = 8
_NAN = 0x7FF8 << 48
OPERATIONS = (
    *("+", "-", "*", "/", "^", "negative", "=", "<>", "<", "<=", ">", ">=", "MIN", "MAX", "ABS", "SQRT", "LN", "EXP"),
    *("LOG10", "INT", "ROUNDUP", "ROUND", "TRUNC", "ROUND to digits", "TRUNC to digits", "LOGISTIC", "NORMAL"),
    *("may be blank", "IF", "IFBLANK", "band", "row", "percent", "SUM", "SOLVE"),
)
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATIVE, EQUAL, UNEQUAL, LESS, AT_MOST, MORE, AT_LEAST = range(12)
MIN, MAX, ABS, SQRT, LN, EXP, LOG10, INT, ROUNDUP, ROUND, TRUNC, ROUND_TO, TRUNC_TO, LOGISTIC, NORMAL = range(12, 27)
COPY, IF, IFBLANK, BAND, ROW, PERCENT, SUM, SOLVE = range(27, len(OPERATIONS))
INSTRUCTION = np.dtype(
    [(field, np.int32) for field in ("operation", "step", "a", "b", "c", "high", "guess", "enabled", "start", "end")]
)
"""a, b and c are the operands, and a lookup has its table's rows from `start` to `end`.

SOLVE has three more operands. The instructions that depend on its x stand just before it, from `start` on.
"""
_AWAY_FROM_ZERO = len(formulas.ROUNDINGS)
"""The rounding of ROUNDUP, which no book has as a setting."""


class Machine(NamedTuple):
    """A program's instructions, and the memory that they run on.

    `figures` has a row for each step. `keys` and `entries` are the two columns of all the tables.
    """

    code: NDArray[np.void]
    figures: Floats
    keys: Floats
    entries: Floats
    lines: Ints
    searches: Records[bisection.Search]
    tolerance: float
    """Two numbers that differ by no more than this are equal."""
    solves_falling: bool
    """Whether SOLVE also finds the root of a decreasing expression."""


@kernel
def as_int64(number: int) -> int:
    """Cast to int64. Otherwise numba would compile a loop again for each integer type, and for each literal."""
    return int(np.int64(number))


@kernel
def error_nan(cause: int, step: int) -> float:
    """Return a NaN whose payload holds the cause of an error and the step where it arose."""
    return np.int64(_NAN + cause + _CAUSES * step).view(np.float64)


@kernel
def decode_error(figure: float) -> tuple[int, int]:
    """Return the cause and the step that `error_nan` stored in a NaN."""
    payload = np.float64(figure).view(np.int64) & 0xFFFFFFFF
    return payload % _CAUSES, payload // _CAUSES  # type: ignore[return-value]


@kernel
def _checked(result: float, a: float, b: float, failed: float) -> float:
    """Return the result of an operation on a and b. A NaN operand propagates, and any other failure is `failed`."""
    result = result if abs(result) < np.inf else failed
    result = b if np.isnan(b) else result
    return a if np.isnan(a) else result


@kernel
def _map_lanes(
    function: Callable[[float, float], float], out: Floats, left: Floats, right: Floats, failed: float
) -> None:
    """Apply a function in each lane."""
    for lane in range(len(out)):
        a, b = left[lane], right[lane]
        out[lane] = _checked(1.0 * function(a, b), a, b, failed)


@kernel
def _round_to_whole(value: float, rounding: int) -> float:
    if rounding == _AWAY_FROM_ZERO:
        return np.copysign(np.ceil(abs(value) - formulas.TOLERANCE), value) + 0.0  # type: ignore[no-any-return]
    return formulas.round_by(value, rounding)  # type: ignore[no-any-return]


@kernel
def _round_to_digits(value: float, digits: float, rounding: int) -> float:
    unit: float = 10.0 ** min(abs(np.trunc(digits)), 300.0)
    if digits < 0:
        return _round_to_whole(value / unit, rounding) * unit
    return _round_to_whole(value * unit, rounding) / unit if abs(value * unit) < 2.0**53 else value


@kernel
def _power(out: Floats, bases: Floats, exponents: Floats, failed: float) -> None:
    """Raise to a power in each lane. That is slow, so squares are multiplied, and a player's lanes share a result."""
    are_squares = True
    for lane in range(len(out)):
        are_squares &= exponents[lane] == 2
    if are_squares:
        _map_lanes(operator.mul, out, bases, bases, failed)
        return
    last_base = last_exponent = result = np.nan
    for lane in range(len(out)):
        base, exponent = bases[lane], exponents[lane]
        if base != last_base or exponent != last_exponent:
            result = _checked(np.power(base, exponent), base, exponent, failed)
        out[lane] = result
        last_base, last_exponent = base, exponent


@kernel
def _arithmetic(operation: int, out: Floats, a: Floats, b: Floats, failed: float) -> None:
    """Add, subtract, multiply, divide, raise to a power or negate, in each lane."""
    if operation == ADD:
        _map_lanes(operator.add, out, a, b, failed)
    elif operation == SUBTRACT:
        _map_lanes(operator.sub, out, a, b, failed)
    elif operation == MULTIPLY:
        _map_lanes(operator.mul, out, a, b, failed)
    elif operation == DIVIDE:
        _map_lanes(np.divide, out, a, b, failed)
    elif operation == POWER:
        _power(out, a, b, failed)
    else:
        _map_lanes(lambda x, _: 0.0 - x, out, a, a, failed)


@kernel
def _compare(operation: int, out: Floats, left: Floats, right: Floats, tolerance: float) -> None:
    if_less = 1.0 * (operation in (UNEQUAL, LESS, AT_MOST))
    if_equal = 1.0 * (operation in (EQUAL, AT_MOST, AT_LEAST))
    if_more = 1.0 * (operation in (UNEQUAL, MORE, AT_LEAST))
    for lane in range(len(out)):
        a, b = left[lane], right[lane]
        result = if_less if b - a > tolerance else if_equal
        result = if_more if a - b > tolerance else result
        result = b if np.isnan(b) else result
        out[lane] = a if np.isnan(a) else result


@kernel
def _rounding_function(operation: int, out: Floats, a: Floats, b: Floats, failed: float) -> None:
    """Apply one of the rounding functions in each lane. `b` is the number of digits, for those that take it."""
    if operation == ROUND:
        _map_lanes(lambda x, _: formulas.round_by(x, formulas.HALF_AWAY), out, a, a, failed)
    elif operation == TRUNC:
        _map_lanes(lambda x, _: formulas.round_by(x, formulas.TOWARD_ZERO), out, a, a, failed)
    elif operation == ROUND_TO:
        _map_lanes(lambda x, digits: _round_to_digits(x, digits, formulas.HALF_AWAY), out, a, b, failed)
    elif operation == TRUNC_TO:
        _map_lanes(lambda x, digits: _round_to_digits(x, digits, formulas.TOWARD_ZERO), out, a, b, failed)
    elif operation == ROUNDUP:
        _map_lanes(lambda x, digits: _round_to_digits(x, digits, _AWAY_FROM_ZERO), out, a, b, failed)
    else:
        _map_lanes(lambda x, _: np.floor(x + formulas.TOLERANCE), out, a, a, failed)


@kernel
def _exponential(out: Floats, exponents: Floats, failed: float) -> None:
    """Raise e to a power in each lane. `formulas.exp` is faster than numpy's, but holds only between ±700."""
    any_extreme = False
    for lane in range(len(out)):
        any_extreme |= abs(exponents[lane]) > 700
    if any_extreme:
        _map_lanes(lambda x, _: np.exp(x), out, exponents, exponents, failed)
    else:
        _map_lanes(lambda x, _: formulas.exp(x), out, exponents, exponents, failed)


@kernel
def _math_function(operation: int, out: Floats, a: Floats, b: Floats, failed: float) -> None:
    """Apply a numeric function, such as `LOGISTIC`, `MIN` or `SQRT`, in each lane."""
    if operation == LOGISTIC:
        _map_lanes(lambda gap, scale: formulas.logistic(gap, scale) if scale else np.nan, out, a, b, failed)
    elif operation == NORMAL:
        _map_lanes(lambda gap, sigma: formulas.normal(gap, sigma) if sigma else np.nan, out, a, b, failed)
    elif operation == MIN:
        _map_lanes(lambda x, y: x if x < y else y, out, a, b, failed)
    elif operation == MAX:
        _map_lanes(lambda x, y: x if x > y else y, out, a, b, failed)
    elif INT <= operation <= TRUNC_TO:
        _rounding_function(operation, out, a, b, failed)
    elif operation == LOG10:
        _map_lanes(lambda x, _: np.log10(x), out, a, a, failed)
    elif operation == ABS:
        _map_lanes(lambda x, _: abs(x), out, a, a, failed)
    elif operation == SQRT:
        _map_lanes(lambda x, _: np.sqrt(x), out, a, a, failed)
    elif operation == LN:
        _map_lanes(lambda x, _: formulas.log(x), out, a, a, failed)
    else:
        _exponential(out, a, failed)


@kernel
def _select(operation: int, out: Floats, a: Floats, b: Floats, c: Floats) -> None:
    """Execute COPY, IF or IFBLANK."""
    if operation == COPY:
        for lane in range(len(out)):
            out[lane] = a[lane]
    elif operation == IF:
        for lane in range(len(out)):
            condition, yes, no = a[lane], b[lane], c[lane]
            chosen = yes if condition != 0 else no
            out[lane] = condition if np.isnan(condition) else chosen
    else:
        for lane in range(len(out)):
            value, fallback = a[lane], b[lane]
            out[lane] = fallback if np.isnan(value) & (decode_error(value)[0] == BLANK) else value


@kernel
def _look_up(operation: int, out: Floats, sought: Floats, keys: Floats, entries: Floats) -> None:
    """Look up each lane's key. The first entry is the default: in a table by text, the row "*" or an error."""
    for lane in range(len(out)):
        out[lane] = entries[0]
    for row in range(1, len(keys)):
        key, entry = keys[row], entries[row]
        if operation == ROW:
            for lane in range(len(out)):
                out[lane] = entry if sought[lane] == key else out[lane]
        elif operation == BAND:
            for lane in range(len(out)):
                out[lane] = entry if sought[lane] >= key - formulas.TOLERANCE else out[lane]
        else:
            for lane in range(len(out)):
                out[lane] = entry if formulas.half_up(abs(sought[lane])) >= key else out[lane]
    for lane in range(len(out)):
        result = formulas.score_from_percent(sought[lane], out[lane]) if operation == PERCENT else out[lane]
        out[lane] = sought[lane] if np.isnan(sought[lane]) else result


@kernel
def _sum(out: Floats, terms: Floats, seats: Ints, failed: float) -> None:
    """Set each lane to the sum over all the lanes of its player, which are adjacent."""
    total, lanes = 0.0, len(seats)
    for lane in range(lanes):
        total = terms[lane] + (total if lane and seats[max(lane - 1, 0)] == seats[lane] else 0.0)
        out[lane] = total
    for lane in range(lanes - 1, -1, -1):
        total = total if lane + 1 < lanes and seats[min(lane + 1, lanes - 1)] == seats[lane] else out[lane]
        out[lane] = failed if np.isinf(total) else total


@loop
def _execute(machine: Machine, first: int, last: int, seats: Ints, start: int, end: int) -> None:
    """Execute the instructions from `first` up to `last`, in the lanes from `start` up to `end`."""
    for instruction in machine.code[first:last]:
        operation = instruction["operation"]
        failed = error_nan(NOT_FINITE, instruction["step"])
        out = machine.figures[instruction["step"], start:end]
        a = machine.figures[instruction["a"], start:end]
        b = machine.figures[instruction["b"], start:end]
        if operation <= NEGATIVE:
            _arithmetic(operation, out, a, b, failed)
        elif operation <= AT_LEAST:
            _compare(operation, out, a, b, machine.tolerance)
        elif operation <= NORMAL:
            _math_function(operation, out, a, b, failed)
        elif operation <= IFBLANK:
            _select(operation, out, a, b, machine.figures[instruction["c"], start:end])
        elif operation <= PERCENT:
            rows = slice(instruction["start"], instruction["end"])
            _look_up(operation, out, a, machine.keys[rows], machine.entries[rows])
        else:
            _sum(out, a, seats[start:end], failed)


@kernel
def _next_stretch(enabled: Floats, first: int) -> tuple[int, int]:
    """Return the start and end of the next stretch of enabled lanes, from `first` on. It is empty if there is none."""
    start = first
    while start < len(enabled) and enabled[start] != 1:
        start += 1
    end = start
    while end < len(enabled) and enabled[end] == 1:
        end += 1
    return start, end


@inlined
def _solve(machine: Machine, address: int, seats: Ints) -> None:
    """Execute SOLVE in the lanes whose conditions lead to it. In the others it fails."""
    instruction, lanes = machine.code[address], len(seats)
    machine.figures[instruction["step"], :lanes].fill(error_nan(NOT_FINITE, instruction["step"]))
    end = as_int64(0)
    while end < lanes:
        start, end = _next_stretch(machine.figures[instruction["enabled"], :lanes], end)
        _solve_together(machine, address, seats, start, end)


@inlined
def _solve_together(machine: Machine, address: int, seats: Ints, start: int, end: int) -> None:
    """Bisect in step in the lanes from `start` up to `end`, starting from the rating."""
    instruction, figures, searches = machine.code[address], machine.figures, machine.searches
    out, x, value = figures[instruction["step"]], figures[instruction["b"]], figures[instruction["a"]]
    low, high, guess = figures[instruction["c"]], figures[instruction["high"]], figures[instruction["guess"]]
    failed = error_nan(NOT_FINITE, instruction["step"])
    for lane in range(start, end):
        bisection.begin(searches[lane], guess[lane], low[lane], high[lane], failed)
    is_any_open = start < end
    while is_any_open:
        for lane in range(start, end):
            x[lane] = searches[lane].x
        _execute(machine, as_int64(instruction["start"]), address, seats, start, end)
        is_any_open = False
        for lane in range(start, end):
            if searches[lane].is_open:
                bisection.advance(searches[lane], value[lane], machine.solves_falling)
                is_any_open |= searches[lane].is_open
    for lane in range(start, end):
        out[lane] = searches[lane].root


@loop
def run_program(machine: Machine, seats: Ints) -> int:
    """Run the program, with a lane for each of these seats. Return the first lane in which a line fails, or −1."""
    lanes = len(seats)
    first = as_int64(0)
    padded = (lanes + 15) // 16 * 16  # whole vectors are faster than a remainder
    for address in range(len(machine.code)):
        instruction = machine.code[address]
        if instruction["operation"] == SOLVE:
            _execute(machine, first, as_int64(instruction["start"]), seats, as_int64(0), padded)
            _solve(machine, address, seats)
            first = address + 1
    _execute(machine, first, len(machine.code), seats, as_int64(0), padded)
    failed = False
    for step in machine.lines:
        figures = machine.figures[step]
        for lane in range(lanes):
            failed |= np.isnan(figures[lane])
    for lane in range(lanes if failed else 0):
        for step in machine.lines:
            if np.isnan(machine.figures[step, lane]):
                return lane
    return -1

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
from ratingkit.kernel import Floats, Ints, kernel, loop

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
"""a, b and c are the operands. SOLVE has three more, and a lookup has its table's rows from `start` to `end`."""
_EPSILON = 1e-13
"""For SOLVE, a sum this near zero is zero."""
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
def _map_lanes(
    function: Callable[[float, float], float], out: Floats, left: Floats, right: Floats, failed: float
) -> None:
    """Apply a function in each lane. A NaN operand propagates, and any other non-finite result becomes `failed`."""
    for lane in range(len(out)):
        a, b = left[lane], right[lane]
        result = 1.0 * function(a, b)
        result = result if abs(result) < np.inf else failed
        result = b if np.isnan(b) else result
        out[lane] = a if np.isnan(a) else result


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
    """Raise to a power in each lane. Squares are common, and multiplying is many times faster."""
    are_squares = True
    for lane in range(len(out)):
        are_squares &= exponents[lane] == 2
    if are_squares:
        _map_lanes(operator.mul, out, bases, bases, failed)
    else:
        _map_lanes(np.power, out, bases, exponents, failed)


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
def _evaluate_at(machine: Machine, address: int, seats: Ints, start: int, end: int, x: float) -> float:
    """Evaluate the expression of the SOLVE instruction at `address`, for one player and one value of x."""
    instruction = machine.code[address]
    for lane in range(start, end):
        machine.figures[instruction["b"], lane] = x
    _execute(machine, as_int64(instruction["start"]), address, seats, start, end)
    return machine.figures[instruction["a"], start]  # type: ignore[no-any-return]


@loop
def _bisect(
    machine: Machine, address: int, seats: Ints, lanes: tuple[int, int], interval: tuple[float, float], sign: float
) -> tuple[float, float]:
    """Bisect an interval, at whose start the expression times `sign` is negative, to find where it reaches zero.

    Return that x and 0. If zero is never reached, return the interval's end and the expression's absolute value there.
    """
    below, reached = interval
    residual = np.inf
    while True:
        middle = below / 2 + reached / 2
        is_done = middle in (below, reached) or abs(reached - below) < _EPSILON
        if is_done and residual < np.inf:
            return reached, residual
        value = _evaluate_at(machine, address, seats, lanes[0], lanes[1], middle)
        if np.isnan(value):
            return value, np.inf
        if sign * value >= -_EPSILON:
            reached = middle
            residual = 0.0
        else:
            below = middle
            residual = abs(value) if residual else 0.0


@loop
def _solve(machine: Machine, address: int, seats: Ints, start: int, end: int) -> float:
    """Find a root for one player, starting from the rating. Try a rising expression first, and then a falling one."""
    instruction = machine.code[address]
    low, high = machine.figures[instruction["c"], start], machine.figures[instruction["high"], start]
    if not low <= high:
        return low if np.isnan(low) else high if np.isnan(high) else error_nan(NOT_FINITE, instruction["step"])
    guess: float = min(max(machine.figures[instruction["guess"], start], low), high)
    value = _evaluate_at(machine, address, seats, start, end, guess)
    if not abs(value) > _EPSILON:
        return value if np.isnan(value) else guess
    sign, if_rising, if_falling = (1.0, high, low) if value < 0 else (-1.0, low, high)
    root, residual = _bisect(machine, address, seats, (start, end), (guess, if_rising), sign)
    if residual and machine.solves_falling:
        other_root, other_residual = _bisect(machine, address, seats, (start, end), (guess, if_falling), sign)
        if other_residual == 0 or other_residual + _EPSILON < residual < np.inf:
            return other_root
    return root


@loop
def run_program(machine: Machine, seats: Ints) -> int:
    """Run the program, with a lane for each of these seats. Return the first lane in which a line fails, or −1."""
    lanes = len(seats)
    first = as_int64(0)
    padded = (lanes + 15) // 16 * 16  # whole vectors are faster than a remainder
    for address in range(len(machine.code)):
        instruction = machine.code[address]
        if instruction["operation"] == SOLVE:
            _execute(machine, first, address, seats, as_int64(0), padded)
            first = address + 1
            start = as_int64(0)
            for end in range(1, lanes + 1):
                if end == lanes or seats[end] != seats[start]:
                    enabled = machine.figures[instruction["enabled"], start] == 1
                    solution = (
                        _solve(machine, address, seats, start, end)
                        if enabled
                        else error_nan(NOT_FINITE, instruction["step"])
                    )
                    machine.figures[instruction["step"], start:end].fill(solution)
                    start = end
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

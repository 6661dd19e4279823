"""Works a formula's steps for many players at once.

Each step has a row of figures, with a place (a lane) for each player of each game at hand. So the cost of
choosing an operation is shared by all the lanes, the arithmetic vectorises, and no formula is ever compiled.

What cannot be worked is a NaN that carries its cause and the step where it arose. Operations hand it on, and
only a whole line that ends as one is an error: that is why a branch which is not taken cannot fail.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratingkit import formulas
from ratingkit.kernel import Floats, Ints, kernel, loop

BLANK, UNREADABLE, NOT_FINITE, NO_ROW = range(1, 5)
_CAUSES, _NAN = 8, 0x7FF8 << 48
OPERATIONS = (
    *("+", "-", "*", "/", "^", "negative", "=", "<>", "<", "<=", ">", ">=", "MIN", "MAX", "ABS", "SQRT", "LN", "EXP"),
    *("LOG10", "INT", "ROUNDUP", "ROUND", "TRUNC", "ROUND to digits", "TRUNC to digits", "LOGISTIC", "NORMAL"),
    *("may be blank", "IF", "IFBLANK", "band", "row", "percent", "SUM", "SOLVE"),
)
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATIVE, EQUAL, UNEQUAL, LESS, AT_MOST, MORE, AT_LEAST = range(12)
MIN, MAX, ABS, SQRT, LN, EXP, LOG10, INT, ROUNDUP, ROUND, TRUNC, ROUND_TO, TRUNC_TO, LOGISTIC, NORMAL = range(12, 27)
COPY, IF, IFBLANK, BAND, ROW, PERCENT, SUM, SOLVE = range(27, len(OPERATIONS))
INSTRUCTION = np.dtype(
    [(field, np.int32) for field in ("operation", "step", "a", "b", "c", "high", "near", "wanted", "start", "end")]
)
"""a, b and c are the operands. SOLVE has three more, and a lookup has its table's rows from `start` to `end`."""
_ZERO = 1e-13
"""For SOLVE, a sum this near zero is zero."""
_AWAY_FROM_ZERO = len(formulas.ROUNDINGS)
"""The rounding of ROUNDUP, which no book has as a setting."""


class Machine(NamedTuple):
    """`figures` has a row for each step. `keys` and `entries` are the two columns of all the tables."""

    code: NDArray[np.void]
    figures: Floats
    keys: Floats
    entries: Floats
    lines: Ints
    tolerance: float
    """Two numbers that are this near are equal."""
    solves_falling: bool


@kernel
def wide(number: int) -> int:
    """A whole number of the one type. A loop would be compiled again for each other type, and for each literal."""
    return int(np.int64(number))


@kernel
def fault(cause: int, step: int) -> float:
    return np.int64(_NAN + cause + _CAUSES * step).view(np.float64)


@kernel
def cause_of(figure: float) -> tuple[int, int]:
    """Why a figure is a NaN, and the step where it became one."""
    payload = np.float64(figure).view(np.int64) & 0xFFFFFFFF
    return payload % _CAUSES, payload // _CAUSES  # type: ignore[return-value]


@kernel
def _each(function: Callable[[float, float], float], out: Floats, left: Floats, right: Floats, failed: float) -> None:
    for lane in range(len(out)):
        a, b = left[lane], right[lane]
        result = 1.0 * function(a, b)
        result = result if abs(result) < np.inf else failed
        result = b if np.isnan(b) else result
        out[lane] = a if np.isnan(a) else result


@kernel
def _to_whole(value: float, rounding: int) -> float:
    if rounding == _AWAY_FROM_ZERO:
        return np.copysign(np.ceil(abs(value) - formulas.TOLERANCE), value) + 0.0  # type: ignore[no-any-return]
    return formulas.round_by(value, rounding)  # type: ignore[no-any-return]


@kernel
def _to_digits(value: float, digits: float, rounding: int) -> float:
    unit: float = 10.0 ** min(abs(np.trunc(digits)), 300.0)
    if digits < 0:
        return _to_whole(value / unit, rounding) * unit
    return _to_whole(value * unit, rounding) / unit if abs(value * unit) < 2.0**53 else value


@kernel
def _arithmetic(operation: int, out: Floats, a: Floats, b: Floats, failed: float) -> None:
    if operation == ADD:
        _each(operator.add, out, a, b, failed)
    elif operation == SUBTRACT:
        _each(operator.sub, out, a, b, failed)
    elif operation == MULTIPLY:
        _each(operator.mul, out, a, b, failed)
    elif operation == DIVIDE:
        _each(np.divide, out, a, b, failed)
    elif operation == POWER:
        _each(np.power, out, a, b, failed)
    else:
        _each(lambda x, _: 0.0 - x, out, a, a, failed)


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
def _function(operation: int, out: Floats, a: Floats, b: Floats, failed: float) -> None:
    if operation == LOGISTIC:
        _each(lambda gap, scale: formulas.logistic(gap, scale) if scale else np.nan, out, a, b, failed)
    elif operation == NORMAL:
        _each(lambda gap, sigma: formulas.normal(gap, sigma) if sigma else np.nan, out, a, b, failed)
    elif operation == MIN:
        _each(lambda x, y: x if x < y else y, out, a, b, failed)
    elif operation == MAX:
        _each(lambda x, y: x if x > y else y, out, a, b, failed)
    elif operation == ROUND:
        _each(lambda x, _: formulas.round_by(x, formulas.HALF_AWAY), out, a, a, failed)
    elif operation == TRUNC:
        _each(lambda x, _: formulas.round_by(x, formulas.TOWARD_ZERO), out, a, a, failed)
    elif operation == ROUND_TO:
        _each(lambda x, digits: _to_digits(x, digits, formulas.HALF_AWAY), out, a, b, failed)
    elif operation == TRUNC_TO:
        _each(lambda x, digits: _to_digits(x, digits, formulas.TOWARD_ZERO), out, a, b, failed)
    elif operation == ROUNDUP:
        _each(lambda x, digits: _to_digits(x, digits, _AWAY_FROM_ZERO), out, a, b, failed)
    elif operation == INT:
        _each(lambda x, _: np.floor(x + formulas.TOLERANCE), out, a, a, failed)
    elif operation == LOG10:
        _each(lambda x, _: np.log10(x), out, a, a, failed)
    elif operation == ABS:
        _each(lambda x, _: abs(x), out, a, a, failed)
    elif operation == SQRT:
        _each(lambda x, _: np.sqrt(x), out, a, a, failed)
    elif operation == LN:
        _each(lambda x, _: np.log(x), out, a, a, failed)
    else:
        _each(lambda x, _: np.exp(x), out, a, a, failed)


@kernel
def _choose(operation: int, out: Floats, a: Floats, b: Floats, c: Floats) -> None:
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
            given, otherwise = a[lane], b[lane]
            out[lane] = otherwise if np.isnan(given) & (cause_of(given)[0] == BLANK) else given


@kernel
def _look_up(operation: int, out: Floats, sought: Floats, keys: Floats, entries: Floats) -> None:
    """The first entry stands unless another's key is met. Of a table by text, it is that of "*", or a fault."""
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
        found = formulas.own_share(sought[lane], out[lane]) if operation == PERCENT else out[lane]
        out[lane] = sought[lane] if np.isnan(sought[lane]) else found


@kernel
def _sum(out: Floats, terms: Floats, seats: Ints, failed: float) -> None:
    """A player's lanes lie side by side, and each gets the sum of them all."""
    total, lanes = 0.0, len(seats)
    for lane in range(lanes):
        total = terms[lane] + (total if lane and seats[max(lane - 1, 0)] == seats[lane] else 0.0)
        out[lane] = total
    for lane in range(lanes - 1, -1, -1):
        total = total if lane + 1 < lanes and seats[min(lane + 1, lanes - 1)] == seats[lane] else out[lane]
        out[lane] = failed if np.isinf(total) else total


@loop
def _work(machine: Machine, first: int, last: int, seats: Ints, start: int, end: int) -> None:
    """Work the instructions from `first` up to `last`, in the lanes from `start` up to `end`."""
    for own in machine.code[first:last]:
        operation, failed = own["operation"], fault(NOT_FINITE, own["step"])
        out, a = machine.figures[own["step"], start:end], machine.figures[own["a"], start:end]
        b = machine.figures[own["b"], start:end]
        if operation <= NEGATIVE:
            _arithmetic(operation, out, a, b, failed)
        elif operation <= AT_LEAST:
            _compare(operation, out, a, b, machine.tolerance)
        elif operation <= NORMAL:
            _function(operation, out, a, b, failed)
        elif operation <= IFBLANK:
            _choose(operation, out, a, b, machine.figures[own["c"], start:end])
        elif operation <= PERCENT:
            rows = slice(own["start"], own["end"])
            _look_up(operation, out, a, machine.keys[rows], machine.entries[rows])
        else:
            _sum(out, a, seats[start:end], failed)


@kernel
def _value_at(machine: Machine, at: int, seats: Ints, start: int, end: int, x: float) -> float:
    """The expression of the SOLVE at this place in the code, for one player."""
    own = machine.code[at]
    for lane in range(start, end):
        machine.figures[own["b"], lane] = x
    _work(machine, wide(own["start"]), at, seats, start, end)
    return machine.figures[own["a"], start]  # type: ignore[no-any-return]


@loop
def _bisect(
    machine: Machine, at: int, seats: Ints, lanes: tuple[int, int], way: tuple[float, float], sign: float
) -> tuple[float, float]:
    """Halve a way, at whose start the expression times `sign` is negative, down to where it reaches zero.

    Gives that x and 0; or, if zero is never reached, the way's end and how far from zero the expression is there.
    """
    (short, reached), miss = way, np.inf
    while True:
        middle = short / 2 + reached / 2
        is_done = middle in (short, reached) or abs(reached - short) < _ZERO
        if is_done and miss < np.inf:
            return reached, miss
        value = _value_at(machine, at, seats, lanes[0], lanes[1], middle)
        if np.isnan(value):
            return value, np.inf
        if sign * value >= -_ZERO:
            reached, miss = middle, 0.0
        else:
            short, miss = middle, abs(value) if miss else 0.0


@loop
def _solve(machine: Machine, at: int, seats: Ints, start: int, end: int) -> float:
    """Look for zero from the rating on: first as if the expression rose, and then the other way."""
    instruction = machine.code[at]
    low, high = machine.figures[instruction["c"], start], machine.figures[instruction["high"], start]
    if not low <= high:
        return low if np.isnan(low) else high if np.isnan(high) else fault(NOT_FINITE, instruction["step"])
    near: float = min(max(machine.figures[instruction["near"], start], low), high)
    value = _value_at(machine, at, seats, start, end, near)
    if not abs(value) > _ZERO:
        return value if np.isnan(value) else near
    sign, if_rising, if_falling = (1.0, high, low) if value < 0 else (-1.0, low, high)
    root, miss = _bisect(machine, at, seats, (start, end), (near, if_rising), sign)
    if miss and machine.solves_falling:
        other_root, other_miss = _bisect(machine, at, seats, (start, end), (near, if_falling), sign)
        if other_miss == 0 or other_miss + _ZERO < miss < np.inf:
            return other_root
    return root


@loop
def work(machine: Machine, seats: Ints) -> int:
    """Work every step, in a lane for each of these seats. Gives the first lane in which a line fails, or −1."""
    lanes, first = len(seats), wide(0)
    padded = (lanes + 15) // 16 * 16  # whole vectors are faster than a remainder
    for at in range(len(machine.code)):
        own = machine.code[at]
        if own["operation"] == SOLVE:
            _work(machine, first, at, seats, wide(0), padded)
            first, start = at + 1, wide(0)
            for end in range(1, lanes + 1):
                if end == lanes or seats[end] != seats[start]:
                    wanted = machine.figures[own["wanted"], start] == 1
                    solution = _solve(machine, at, seats, start, end) if wanted else fault(NOT_FINITE, own["step"])
                    machine.figures[own["step"], start:end].fill(solution)
                    start = end
    _work(machine, first, len(machine.code), seats, wide(0), padded)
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

"""Assembly of a `Program` for the machine: encoding its columns and tables as numbers, and explaining its errors."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA

from ratingkit.errors import suggestion
from ratingkit.expressions.bisection import Search
from ratingkit.expressions.machine import (
    BLANK,
    COPY,
    INSTRUCTION,
    NO_ROW,
    OPERATIONS,
    UNREADABLE,
    Machine,
    decode_error,
    error_nan,
    run_program,
)
from ratingkit.expressions.names import BUILT_IN, iso_dates, looks_like_date, normalise_cell
from ratingkit.expressions.program import Program, Rows, Step, Value, dependencies, source_column
from ratingkit.expressions.syntax import FormulaError, fold_text
from ratingkit.formulas import TOLERANCE
from ratingkit.history.cells import UnreadableCell, cell_text, parse_number, truncate
from ratingkit.kernel import Floats, Ints, records
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import Message, msg

_YES_NO = {"yes": 1.0, "no": 0.0, "да": 1.0, "нет": 0.0}
_TRUTHS = {"true": 1.0, "false": 0.0, "истина": 1.0, "ложь": 0.0, **_YES_NO}
_NO_DATE = "\0"
"""Stands for a cell that has to be a date, but is not."""
_SMALL_TABLE = 10
_WITHOUT_YO = str.maketrans("ёЁ", "еЕ")


class Constants(NamedTuple):
    """The constants of a program: the values and tables of one edition by key, and the printed tables by name."""

    values: Mapping[str, Value]
    tables: Mapping[str, Rows]


class Cells(NamedTuple):
    """A column of input for the machine.

    `rows` gives each lane's row of the column (−1 for none), and `pooled` then combines a team's figures into one.
    """

    column: "pd.Series[float] | pd.Series[str]"
    rows: Ints | None = None
    pooled: Callable[[Floats, bool], Floats] | None = None


class Inputs(NamedTuple):
    """The inputs that do not depend on ratings: a row of `figures` for each of `steps`, with an element per lane.

    A text is encoded as its position in `texts`, which are sorted. `spellings` are those texts as they were written.
    """

    steps: Ints
    figures: Floats
    uniform: Mapping[int, float]
    """The inputs that are the same in every lane, by step. They are not among `steps`."""
    texts: Mapping[str, int]
    spellings: list[str]
    cell_texts: Mapping[int, list[str]]
    """The distinct texts of each column that is read as text, by its step."""


Fetch = Callable[[Step], Cells | None]
"""Returns the cells of a column or of a built-in name, or None if they change as games are rated."""


def as_number(text: str) -> float:
    """Convert a cell to a number: NaN if it is blank, and infinity if it is not a number."""
    if (name := fold_text(text)) in _TRUTHS:
        return _TRUTHS[name]
    try:
        return parse_number(text, "") if text else np.nan
    except UnreadableCell:
        return np.inf


def normalise_text(text: str) -> str:
    """Normalise a text for comparison, keeping its letter case. The cells 1,50 and 1.5 become the same."""
    figure = as_number(text) if fold_text(text) not in _YES_NO else np.inf
    return f"{figure + 0.0:.15g}" if np.isfinite(figure) else " ".join(text.translate(_WITHOUT_YO).split())


def text_key(text: str) -> str:
    """Return the key by which texts are compared: `normalise_text`, and without letter case."""
    return fold_text(normalise_text(text))


def encode_inputs(program: Program, fetch: Fetch, lanes: int) -> Inputs:
    """Fetch the columns and built-ins that a program reads, and encode them as numbers for each lane."""
    steps = {index: program.steps[index] for index in program.live}
    fetched = {index: fetch(step) for index, step in steps.items() if step.operation in ("column", "built-in")}
    cells = {index: column for index, column in fetched.items() if column is not None}
    text_columns = {
        index: _encode_texts(column, program, str(steps[index].what))
        for index, column in cells.items()
        if steps[index].is_text
    }
    literals = [str(step.what) for step in steps.values() if step.operation == "constant" and step.is_text]
    spellings = {
        text_key(text): text
        for text in (*literals, *(text for _, distinct in text_columns.values() for text in distinct))
    }
    texts = {text: position for position, text in enumerate(sorted(spellings))}
    figures = np.empty((len(cells), lanes))
    for row, (index, column) in zip(figures, cells.items(), strict=True):
        if index in text_columns:
            codes, distinct = text_columns[index]
            special = {"": np.nan, _NO_DATE: np.inf}
            values = np.array([*(special.get(text, texts[text_key(text)]) for text in distinct), np.nan])[codes]
        else:
            values = _encode_numbers(column)
        row[:] = values if column.rows is None else np.append(values, np.nan)[column.rows]
        if column.pooled:
            row[:] = column.pooled(row, steps[index].is_text)
        row[np.isnan(row)] = error_nan(BLANK, index)
        row[np.isinf(row)] = error_nan(UNREADABLE, index)
    cell_texts = {index: distinct for index, (_, distinct) in text_columns.items()}
    uniform = {index: row[0] for index, row in zip(cells, figures, strict=True) if _is_uniform(row)}
    varies = np.array([index not in uniform for index in cells], bool)
    varying_steps = np.array([*cells], np.int32)[varies]
    return Inputs(varying_steps, figures[varies], uniform, texts, [spellings[text] for text in texts], cell_texts)


def _is_uniform(row: Floats) -> bool:
    bits = row.view(np.int64)  # two errors are equal only as bits
    return len(bits) > 0 and bool((bits == bits[0]).all())


def _encode_texts(cells: Cells, program: Program, column: str) -> tuple[Ints, list[str]]:
    """Return a column's codes and distinct texts. Dates are spelt as 2026-03-14, so that they sort by the calendar."""
    codes, distinct = _factorize(cells)
    if column in program.date_columns:
        return codes, [
            day or (text and _NO_DATE) for text, day in zip(distinct, iso_dates(distinct, column), strict=True)
        ]
    return codes, [normalise_cell(text, "", program.revision) if looks_like_date(text) else text for text in distinct]


def _factorize(cells: Cells) -> tuple[Ints, list[str]]:
    codes, distinct = pd.factorize(cells.column)
    return codes.astype(np.int32), [cell_text(cell) for cell in distinct.tolist()]


def _encode_numbers(cells: Cells) -> Floats:
    if cells.column.dtype.kind in "iufb":
        return np.asarray(cells.column.to_numpy(np.float64, na_value=np.nan), np.float64)
    codes, distinct = _factorize(cells)
    return np.array([*map(as_number, distinct), np.nan])[codes]


class _Order(NamedTuple):
    """The steps that are executed once, and those that are executed for each batch."""

    once: list[int]
    each_time: list[int]
    equation_starts: dict[int, int]
    """For each SOLVE, the position in `each_time` of the first step that depends on its x."""


def assemble(program: Program, constants: Constants, inputs: Inputs, lanes: int, *, alone: bool) -> Machine:
    """Assemble a machine with room for this many lanes. Whatever is the same in every game is computed now, once.

    `alone` means that each lane is a whole period, as when each game is one, so that SUM has nothing to add up.
    """
    figures = np.zeros((len(program.steps), (lanes + 15) // 16 * 16 + 8))
    known = _known_figures(program, constants, inputs)
    for index, figure in known.items():
        figures[index] = figure
    order = _order_operations(program, known)
    code: list[tuple[int, ...]] = []
    rows: list[tuple[float, float]] = []
    for index in (*order.once, *order.each_time):
        step = program.steps[index]
        start = order.equation_starts[index] if step.operation == "SOLVE" else len(rows)
        if step.operation in ("band", "row", "percent"):
            rows += _encode_table(program, index, constants, inputs)
        operands = (*step.operands, *[step.operands[0]] * 5)[:6]
        operation = COPY if alone and step.operation == "SUM" else OPERATIONS.index(step.operation)
        code.append((operation, index, *operands, start, len(rows)))
    setup, rest = np.split(np.array(code, INSTRUCTION), [len(order.once)])
    keys, entries = np.array(rows, np.float64).reshape(-1, 2).T.copy()
    lines = np.array([line.step for line in program.lines], np.int32)
    revised = program.revision > FIRST_REVISION
    tolerance = TOLERANCE if revised else 0.0
    machine = Machine(setup, figures, keys, entries, lines, records(Search, lanes), tolerance, revised)
    run_program(machine, np.zeros(lanes, np.int32))
    return machine._replace(code=rest)


def _order_operations(program: Program, known: Collection[int]) -> _Order:
    """Set apart the operations on known figures, and move those that depend on an x to just before its SOLVE."""
    order = _Order([], [], {})
    fixed = set(known)
    depends_on_x: set[int] = set()
    equation: list[int] = []
    for index in program.live:
        step = program.steps[index]
        if step.operation == "x":
            depends_on_x.add(index)
        elif step.operation == "SOLVE":
            order.equation_starts[index] = len(order.each_time)
            order.each_time.extend([*equation, index])
            equation = []
        elif depends_on_x.intersection(step.operands):
            depends_on_x.add(index)
            equation.append(index)
        elif step.operation in OPERATIONS and step.operation != "SUM" and fixed.issuperset(step.operands):
            fixed.add(index)
            order.once.append(index)
        elif step.operation in OPERATIONS:
            order.each_time.append(index)
    return order


def _known_figures(program: Program, constants: Constants, inputs: Inputs) -> dict[int, float]:
    """Return the constants, the edition's values and the uniform inputs, by step."""
    known = dict(inputs.uniform)
    for index in program.live:
        step = program.steps[index]
        if step.operation == "constant":
            known[index] = inputs.texts[text_key(str(step.what))] if step.is_text else float(step.what)
        elif step.operation == "value":
            known[index] = float(constants.values[str(step.what)])
    return known


def resolve_table(program: Program, index: int, constants: Constants) -> Rows:
    """Return the table of a lookup step. Its text keys are normalised like the cells that are looked up."""
    step = program.steps[index]
    table: Rows | str = constants.values.get(str(step.what), str(step.what))
    if isinstance(table, str):
        return constants.tables[table]
    if step.operation != "row":
        return table
    column = source_column(program.steps, step.operands[0])
    name = next(source.name for source in program.sources if source.key == step.what)
    rows: dict[str, float] = {}
    for text, entry in table:
        if rows.setdefault(normalised := normalise_cell(text, column, program.revision), entry) != entry:
            problem = msg(
                'In the table {name}, "{text}" is read as "{spelt}", like a row above it. '
                "To tell them apart, look up a column with another header.",
                name=name,
                text=text,
                spelt=normalised,
            )
            raise FormulaError(name, problem)
    return tuple(rows.items())


def _encode_table(program: Program, index: int, constants: Constants, inputs: Inputs) -> list[tuple[float, float]]:
    """Return a lookup's table as numeric (key, entry) rows. An exact-match table has its default entry first."""
    step, table = program.steps[index], resolve_table(program, index, constants)
    if step.operation != "row":
        return [(float(start), entry) for start, entry in table]
    by_text = program.steps[step.operands[0]].is_text
    keys = [inputs.texts.get(text_key(str(name)), np.nan) if by_text else as_number(str(name)) for name, _ in table]
    default = next((entry for name, entry in table if name == "*"), error_nan(NO_ROW, index))
    return [(np.nan, default), *((key, entry) for key, (_, entry) in zip(keys, table, strict=True) if np.isfinite(key))]


def unmatched_texts(program: Program, constants: Constants, inputs: Inputs) -> Iterator[Message]:
    """Yield a note on each text that the program looks for in a column, and that no cell there has."""
    for sought, searched_step in _sought_texts(program, constants):
        text_steps = [index for index in dependencies(program.steps, [searched_step]) if program.steps[index].is_text]
        cells = [text for index in text_steps for text in inputs.cell_texts.get(index, ()) if text]
        literals = [
            str(program.steps[index].what) for index in text_steps if program.steps[index].operation == "constant"
        ]
        known = set(map(text_key, (*cells, *literals)))
        sought_keys = set(map(text_key, sought))
        unmatched_cells = [text for text in cells if text_key(text) not in sought_keys][:2000]
        if len(sought) > _SMALL_TABLE:
            # A large table names more than any one history has, so only near misses are reported.
            sought = [text for text in sought if any(OSA.distance(text, cell) == 1 for cell in unmatched_cells)]
        for text in sought if unmatched_cells else ():  # where every cell finds its row, no row is misspelt
            if text_key(text) not in known:
                yield msg(
                    'The rules look for "{text}" in the column "{column}", and it is never there. {hint}',
                    text=truncate(text),
                    column=source_column(program.steps, searched_step),
                    hint=suggestion(text, unmatched_cells),
                )


def _sought_texts(program: Program, constants: Constants) -> Iterator[tuple[list[str], int]]:
    """Yield text literals and the text keys of tables, with the step that they are matched against."""
    for index in program.live:
        step = program.steps[index]
        if step.operation in ("=", "<>") and program.steps[step.operands[0]].is_text:
            for side, other in (step.operands, step.operands[::-1]):
                if program.steps[side].operation == "constant":
                    yield [str(program.steps[side].what)], other
        elif step.operation == "row" and program.steps[step.operands[0]].is_text:
            yield [text for text, _ in resolve_table(program, index, constants) if text != "*"], step.operands[0]


def describe_failure(program: Program, machine: Machine, inputs: Inputs, lane: int) -> tuple[str, Message]:
    """Return the name of the first line that failed in a lane, and the reason."""
    line = next(line for line in program.lines if np.isnan(machine.figures[line.step, lane]))
    cause, index = decode_error(machine.figures[line.step, lane])
    step = program.steps[index]
    name = next(
        (reference.node.text for reference in program.column_references if fold_text(reference.node.text) == step.what),
        step.what,
    )
    if cause == BLANK:
        written = name if str(name).isidentifier() else f"[{name}]"
        reason = msg('"{name}" is blank. Fill it in, or write {mended}.', name=name, mended=f"IFBLANK({written}, …)")
        if step.operation == "built-in":
            reason = msg("{problem} It stands for {meaning}.", problem=reason, meaning=BUILT_IN[str(step.what)].meaning)
    elif cause == UNREADABLE and step.is_text:
        reason = msg('the cell in the column "{name}" is not one date. Write it as 2026-03-14.', name=name)
    elif cause == UNREADABLE:
        reason = msg('the cell in the column "{name}" is not a number. Correct it.', name=name)
    elif cause == NO_ROW:
        sought = machine.figures[step.operands[0], lane]
        text = truncate(inputs.spellings[int(sought)]) if program.steps[step.operands[0]].is_text else sought
        reason = msg(
            'the table {name} has no row "{text}". Correct the cell, add that row, or add a row "*" for any other.',
            name=name,
            text=text,
        )
    else:
        operands = [machine.figures[operand, lane] for operand in step.operands]
        template = "{a} {sign} {b}" if step.operation in "+-*/^" else "{sign}({all})"
        arguments = {"a": operands[0], "b": operands[-1], "all": operands[2:4] or operands, "sign": step.operation}
        reason = msg(
            "{part} cannot be calculated. It may divide by zero: use IF or MAX to prevent that.",
            part=Message(template, arguments),
        )
    return line.source.name, reason

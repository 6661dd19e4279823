"""Fits a formula's steps to the machine: columns become numbers, tables become rows, and faults become words."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA

from ratingkit.errors import suggestion
from ratingkit.expressions.machine import (
    BLANK,
    COPY,
    INSTRUCTION,
    NO_ROW,
    OPERATIONS,
    UNREADABLE,
    Machine,
    cause_of,
    fault,
)
from ratingkit.expressions.names import BUILT_IN, as_read, iso_dates, looks_like_date
from ratingkit.expressions.program import Program, Rows, Step, Value, column_behind, needed
from ratingkit.expressions.syntax import FormulaError, folded
from ratingkit.formulas import TOLERANCE
from ratingkit.history.cells import Unreadable, cell_text, number, short
from ratingkit.kernel import Floats, Ints
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import Message, msg

_ANSWERS = {"yes": 1.0, "no": 0.0, "да": 1.0, "нет": 0.0}
_TRUTHS = {"true": 1.0, "false": 0.0, "истина": 1.0, "ложь": 0.0, **_ANSWERS}
_NO_DATE = "\0"
"""Stands for a cell that has to be a date, and is none."""
_SMALL_TABLE = 10
_WITHOUT_YO = str.maketrans("ёЁ", "еЕ")


class Constants(NamedTuple):
    """The values and tables of one edition by their keys, and the printed tables by their names."""

    values: Mapping[str, Value]
    tables: Mapping[str, Rows]


class Cells(NamedTuple):
    """A column, the row of it that each lane has (−1 for none), and what then makes one figure of a team's."""

    column: "pd.Series[float] | pd.Series[str]"
    rows: Ints | None = None
    pooled: Callable[[Floats, bool], Floats] | None = None


class Inputs(NamedTuple):
    """What is known before any rating is: a row of `figures` for each of `steps`, with a place for each lane.

    A text is its position in `texts`, which are in order, and `spellings` are those texts as they were written.
    """

    steps: Ints
    figures: Floats
    texts: Mapping[str, int]
    spellings: list[str]
    cell_texts: Mapping[int, list[str]]
    """The distinct texts of each column that is read as text, by its step."""


Fetch = Callable[[Step], Cells | None]
"""The cells of a column or of a built-in name, unless they change as games are rated."""


def as_number(text: str) -> float:
    """A cell's number: NaN if it is blank, and infinity if it has none."""
    if (name := folded(text)) in _TRUTHS:
        return _TRUTHS[name]
    try:
        return number(text, "") if text else np.nan
    except Unreadable:
        return np.inf


def tidied(text: str) -> str:
    """A text as it is compared, but for its letter case. The cells 1,50 and 1.5 are the same."""
    figure = as_number(text) if folded(text) not in _ANSWERS else np.inf
    return f"{figure + 0.0:.15g}" if np.isfinite(figure) else " ".join(text.translate(_WITHOUT_YO).split())


def as_text(text: str) -> str:
    return folded(tidied(text))


def inputs_of(program: Program, fetch: Fetch, lanes: int) -> Inputs:
    steps = {at: program.steps[at] for at in program.live}
    fetched = {at: fetch(step) for at, step in steps.items() if step.operation in ("column", "built-in")}
    cells = {at: own for at, own in fetched.items() if own is not None}
    worded = {at: _texts(column, program, str(steps[at].what)) for at, column in cells.items() if steps[at].is_text}
    written = [str(step.what) for step in steps.values() if step.operation == "constant" and step.is_text]
    spellings = {as_text(text): text for text in (*written, *(text for _, own in worded.values() for text in own))}
    texts = {text: position for position, text in enumerate(sorted(spellings))}
    figures = np.empty((len(cells), lanes))
    for row, (at, own) in zip(figures, cells.items(), strict=True):
        if at in worded:
            codes, distinct = worded[at]
            special = {"": np.nan, _NO_DATE: np.inf}
            values = np.array([*(special.get(text, texts[as_text(text)]) for text in distinct), np.nan])[codes]
        else:
            values = _numbers(own)
        row[:] = values if own.rows is None else np.append(values, np.nan)[own.rows]
        if own.pooled:
            row[:] = own.pooled(row, steps[at].is_text)
        row[np.isnan(row)] = fault(BLANK, at)
        row[np.isinf(row)] = fault(UNREADABLE, at)
    cell_texts = {at: distinct for at, (_, distinct) in worded.items()}
    return Inputs(np.array([*cells], np.int32), figures, texts, [spellings[text] for text in texts], cell_texts)


def _texts(cells: Cells, program: Program, column: str) -> tuple[Ints, list[str]]:
    """Dates are spelt as 2026-03-14, so that their order as texts is that of the calendar."""
    codes, distinct = _distinct(cells)
    if column in program.date_columns:
        return codes, [
            day or (text and _NO_DATE) for text, day in zip(distinct, iso_dates(distinct, column), strict=True)
        ]
    return codes, [as_read(text, "", program.revision) if looks_like_date(text) else text for text in distinct]


def _distinct(cells: Cells) -> tuple[Ints, list[str]]:
    codes, distinct = pd.factorize(cells.column)
    return codes.astype(np.int32), [cell_text(cell) for cell in distinct.tolist()]


def _numbers(cells: Cells) -> Floats:
    if cells.column.dtype.kind in "iufb":
        return np.asarray(cells.column.to_numpy(np.float64, na_value=np.nan), np.float64)
    codes, distinct = _distinct(cells)
    return np.array([*map(as_number, distinct), np.nan])[codes]


def machine_of(program: Program, constants: Constants, inputs: Inputs, lanes: int, *, alone: bool) -> Machine:
    """A machine with room for this many lanes, and with the constants and the values of an edition in place.

    Where each lane is `alone`, as a game that is a period is, there is nothing to add up.
    """
    figures = np.zeros((len(program.steps), (lanes + 15) // 16 * 16 + 8))
    code: list[tuple[int, ...]] = []
    rows: list[tuple[float, float]] = []
    begun: dict[int, int] = {}
    for at in program.live:
        step = program.steps[at]
        begun[at] = len(code)
        if step.operation == "constant":
            figures[at] = inputs.texts[as_text(str(step.what))] if step.is_text else float(step.what)
        elif step.operation == "value":
            figures[at] = float(constants.values[str(step.what)])
        elif step.operation in OPERATIONS:
            start = begun[step.operands[1]] if step.operation == "SOLVE" else len(rows)
            if step.operation in ("band", "row", "percent"):
                rows += _rows(program, at, constants, inputs)
            operands = (*step.operands, *[step.operands[0]] * 5)[:6]
            operation = COPY if alone and step.operation == "SUM" else OPERATIONS.index(step.operation)
            code.append((operation, at, *operands, start, len(rows)))
    keys, entries = np.array(rows, np.float64).reshape(-1, 2).T.copy()
    lines = np.array([line.step for line in program.lines], np.int32)
    revised = program.revision > FIRST_REVISION
    return Machine(np.array(code, INSTRUCTION), figures, keys, entries, lines, TOLERANCE if revised else 0.0, revised)


def table_of(program: Program, at: int, constants: Constants) -> Rows:
    """The rows that a lookup goes by. Their texts are spelt as the cells that are looked up."""
    step = program.steps[at]
    table: Rows | str = constants.values.get(str(step.what), str(step.what))
    if isinstance(table, str):
        return constants.tables[table]
    if step.operation != "row":
        return table
    column = column_behind(program.steps, step.operands[0])
    name = next(source.name for source in program.sources if source.key == step.what)
    rows: dict[str, float] = {}
    for text, entry in table:
        if rows.setdefault(spelt := as_read(text, column, program.revision), entry) != entry:
            problem = msg(
                'In the table {name}, "{text}" is read as "{spelt}", like a row above it. '
                "To tell them apart, look up a column with another header.",
                name=name,
                text=text,
                spelt=spelt,
            )
            raise FormulaError(name, problem)
    return tuple(rows.items())


def _rows(program: Program, at: int, constants: Constants, inputs: Inputs) -> list[tuple[float, float]]:
    step, table = program.steps[at], table_of(program, at, constants)
    if step.operation != "row":
        return [(float(start), entry) for start, entry in table]
    by_text = program.steps[step.operands[0]].is_text
    keys = [inputs.texts.get(as_text(str(name)), np.nan) if by_text else as_number(str(name)) for name, _ in table]
    other = next((entry for name, entry in table if name == "*"), fault(NO_ROW, at))
    return [(np.nan, other), *((key, entry) for key, (_, entry) in zip(keys, table, strict=True) if np.isfinite(key))]


def unmatched_texts(program: Program, constants: Constants, inputs: Inputs) -> Iterator[Message]:
    """A note on each text that is looked for in a column, and that no cell there has."""
    for sought, among in _sought_texts(program, constants):
        behind = [at for at in needed(program.steps, [among]) if program.steps[at].is_text]
        cells = [text for at in behind for text in inputs.cell_texts.get(at, ()) if text]
        literals = [str(program.steps[at].what) for at in behind if program.steps[at].operation == "constant"]
        known = set(map(as_text, (*cells, *literals)))
        rows = set(map(as_text, sought))
        spare = [text for text in cells if as_text(text) not in rows][:2000]
        if len(sought) > _SMALL_TABLE:  # it names more than any one history has, so only a near miss is worth a word
            sought = [text for text in sought if any(OSA.distance(text, cell) == 1 for cell in spare)]
        for text in sought if spare else ():  # where every cell finds its row, no row is misspelt
            if as_text(text) not in known:
                yield msg(
                    'The rules look for "{text}" in the column "{column}", and it is never there. {hint}',
                    text=short(text),
                    column=column_behind(program.steps, among),
                    hint=suggestion(text, spare),
                )


def _sought_texts(program: Program, constants: Constants) -> Iterator[tuple[list[str], int]]:
    """Texts in quotes and rows of tables, with the step that they are matched against."""
    for at in program.live:
        step = program.steps[at]
        if step.operation in ("=", "<>") and program.steps[step.operands[0]].is_text:
            for side, other in (step.operands, step.operands[::-1]):
                if program.steps[side].operation == "constant":
                    yield [str(program.steps[side].what)], other
        elif step.operation == "row" and program.steps[step.operands[0]].is_text:
            yield [text for text, _ in table_of(program, at, constants) if text != "*"], step.operands[0]


def failure(program: Program, machine: Machine, inputs: Inputs, lane: int) -> tuple[str, Message]:
    """The first line that failed in a lane, and why."""
    line = next(line for line in program.lines if np.isnan(machine.figures[line.step, lane]))
    cause, at = cause_of(machine.figures[line.step, lane])
    step = program.steps[at]
    name = next((own.node.text for own in program.mentions if folded(own.node.text) == step.what), step.what)
    if cause == BLANK:
        written = name if str(name).isidentifier() else f"[{name}]"
        why = msg('"{name}" is blank. Fill it in, or write {mended}.', name=name, mended=f"IFBLANK({written}, …)")
        if step.operation == "built-in":
            why = msg("{problem} It stands for {meaning}.", problem=why, meaning=BUILT_IN[str(step.what)].meaning)
    elif cause == UNREADABLE and step.is_text:
        why = msg('the cell in the column "{name}" is not one date. Write it as 2026-03-14.', name=name)
    elif cause == UNREADABLE:
        why = msg('the cell in the column "{name}" is not a number. Correct it.', name=name)
    elif cause == NO_ROW:
        sought = machine.figures[step.operands[0], lane]
        text = short(inputs.spellings[int(sought)]) if program.steps[step.operands[0]].is_text else sought
        why = msg(
            'the table {name} has no row "{text}". Correct the cell, add that row, or add a row "*" for any other.',
            name=name,
            text=text,
        )
    else:
        operands = [machine.figures[operand, lane] for operand in step.operands]
        template = "{a} {sign} {b}" if step.operation in "+-*/^" else "{sign}({all})"
        known = {"a": operands[0], "b": operands[-1], "all": operands[2:4] or operands, "sign": step.operation}
        why = msg("{part} is not a finite number. Guard against it with IF or MAX.", part=Message(template, known))
    return line.source.name, why

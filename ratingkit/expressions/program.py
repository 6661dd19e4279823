"""The compiled form of a book's formulas: a list of numbered steps.

The calculation, the explanation and the spreadsheet all come from these steps. A step is one operation on
earlier steps, so a formula can do nothing but arithmetic.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ratingkit.expressions.names import canonical
from ratingkit.expressions.syntax import Node

Value = Any
"""A rule's value, whose type follows from its kind: a number, a truth, a word, a date, `Rows`, a curve or None."""
Rows = tuple[tuple[Value, ...], ...]

UNUSED = -1
"""Stands for the step of a line or a name that the program does not have."""
GAME, PERIOD, ADJUSTMENT = "game", "period", "own rule"
RESULTS = ((GAME, "expected"), (GAME, "change"), (PERIOD, "new_rating"))
"""The lines that a replay reads."""


class Declaration(NamedTuple):
    """The declaration of a value, a table or a line. `text` is a line's formula, or a table's lookup operation."""

    key: str
    name: str
    section: str
    text: str = ""


class Step(NamedTuple):
    """One operation on earlier steps. `what` is a constant, or the name of a value, table, built-in or column."""

    operation: str
    operands: tuple[int, ...] = ()
    what: str | float = ""
    is_text: bool = False


class ColumnReference(NamedTuple):
    """A reference to a column in a line. It may be blank if `optional`, and refers to one game if `in_game`."""

    line: Declaration
    node: Node
    optional: bool
    in_game: bool
    equated: bool
    """Whether it is one side of = or <>, so that it could be a text whose quotes were forgotten."""


class ProgramLine(NamedTuple):
    """A compiled line. `figures` are the parts of its text that an explanation replaces by their steps' values."""

    source: Declaration
    step: int
    figures: tuple[tuple[Node, int], ...]


class Program(NamedTuple):
    """The compiled formulas of a book. `live` lists the steps that some line needs, in order."""

    sources: tuple[Declaration, ...]
    steps: tuple[Step, ...]
    live: tuple[int, ...]
    lines: tuple[ProgramLine, ...]
    column_references: tuple[ColumnReference, ...]
    unused: tuple[Declaration, ...]
    revision: int
    date_columns: frozenset[str]
    """The columns that are compared with a date, so that each of their cells has to be one."""

    def step_of_line(self, section: str, name: str) -> int:
        """Return the step of a line, or `UNUSED`."""
        lines = (line for line in self.lines if line.source.section == section)
        return next((line.step for line in lines if canonical(line.source.name) == name), UNUSED)

    def step_of_built_in(self, name: str) -> int:
        """Return the step of a built-in name, or `UNUSED`."""
        wanted = Step("built-in", what=name)
        return next((index for index in self.live if self.steps[index] == wanted), UNUSED)

    def uses(self, *built_in: str) -> bool:
        """Return whether any line needs one of these built-in names."""
        return any(self.step_of_built_in(name) != UNUSED for name in built_in)


def dependencies(steps: Sequence[Step], roots: Sequence[int]) -> tuple[int, ...]:
    """Return these steps and all the steps that they depend on, in order."""
    required = set(roots)
    for index in reversed(range(len(steps))):
        if index in required:
            required.update(steps[index].operands)
    return tuple(sorted(required))


def source_column(steps: Sequence[Step], index: int) -> str:
    """Return the name of the column that a step takes its text from, or "" if there is none."""
    pending = {index}
    while pending:
        pending.remove(latest := max(pending))
        if (step := steps[latest]).is_text:
            if step.operation == "column":
                return str(step.what)
            pending.update(step.operands)
    return ""

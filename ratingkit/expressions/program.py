"""A book's lines as numbered steps.

The calculation, the explanation and the spreadsheet all come from these steps. A step is one operation on
earlier steps, so a formula can reach nothing but arithmetic.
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


class Source(NamedTuple):
    """A value, a table or a line. `text` is a line's formula, or the step that looks a table up."""

    key: str
    name: str
    section: str
    text: str = ""


class Step(NamedTuple):
    """`what` is a constant, or the name of a value, a table, a built-in or a column."""

    operation: str
    operands: tuple[int, ...] = ()
    what: str | float = ""
    is_text: bool = False


class Mention(NamedTuple):
    """Where a line names a column, whether it can do without it, and whether a single game is at hand there."""

    line: Source
    node: Node
    optional: bool
    in_game: bool
    equated: bool
    """Whether it is one side of = or <>, where a text without its quotes would stand."""


class ProgramLine(NamedTuple):
    """`figures` are the parts of the text that an explanation replaces by their steps' values."""

    source: Source
    step: int
    figures: tuple[tuple[Node, int], ...]


class Program(NamedTuple):
    """`live` are the steps that some line needs, in order."""

    sources: tuple[Source, ...]
    steps: tuple[Step, ...]
    live: tuple[int, ...]
    lines: tuple[ProgramLine, ...]
    mentions: tuple[Mention, ...]
    unused: tuple[Source, ...]
    revision: int
    date_columns: frozenset[str]
    """The columns that are compared with a date, so that each of their cells has to be one."""

    def result(self, section: str, name: str) -> int:
        """The step of a line, or `UNUSED`."""
        own = (line for line in self.lines if line.source.section == section)
        return next((line.step for line in own if canonical(line.source.name) == name), UNUSED)

    def built_in(self, name: str) -> int:
        """The step of a built-in name, or `UNUSED`."""
        return next((at for at in self.live if self.steps[at] == Step("built-in", what=name)), UNUSED)

    def uses(self, *built_in: str) -> bool:
        """Whether a line needs any of these built-in names."""
        return any(self.built_in(name) != UNUSED for name in built_in)


def needed(steps: Sequence[Step], wanted: Sequence[int]) -> tuple[int, ...]:
    """These steps and all that they rest on, in order."""
    found = set(wanted)
    for at in reversed(range(len(steps))):
        if at in found:
            found.update(steps[at].operands)
    return tuple(sorted(found))


def column_behind(steps: Sequence[Step], at: int) -> str:
    """The name of the column whose text a step hands on, if there is one."""
    ahead = {at}
    while ahead:
        ahead.remove(latest := max(ahead))
        if (step := steps[latest]).is_text:
            if step.operation == "column":
                return str(step.what)
            ahead.update(step.operands)
    return ""

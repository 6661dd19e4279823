"""Which of a program's steps the working shows, and under what headings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ratingkit.engine.user_columns import header_of
from ratingkit.expressions.names import canonical
from ratingkit.expressions.program import GAME, PERIOD, Program, dependencies
from ratingkit.expressions.syntax import fold_text
from ratingkit.rules import RuleBook
from ratingkit.text.headings import register_headings
from ratingkit.text.language import msg

TOTALS = ("standing", "of_games", "gain")
"""The figures that begin a period's line in any book."""
_BUILT_IN_HEADINGS = {"side_rating": "own", "opponent": "against", "rating": "opening", "played": "period_games"}
_LEDGER_COLUMNS = (
    "list",
    "player",
    "date",
    "kind",
    "event",
    "opponent",
    "before",
    "change",
    "rating",
    "seat",
    "edition",
)
register_headings(opening=msg("Rating as the period began"), period_games=msg("Games in the period"))


class Columns(NamedTuple):
    """The working's columns, as maps from heading to step: for a game's row, and for a period's."""

    game: dict[str, int]
    period: dict[str, int]


def value_step(program: Program, step: int) -> int:
    """Return the step that holds a step's value, looking through a "may be blank" wrapper."""
    return program.steps[step].operands[0] if program.steps[step].operation == "may be blank" else step


@lru_cache(64)
def columns_of(program: Program) -> Columns:
    """Return a program's columns: the lines' inputs, their lookups and sums, and their results."""
    headings: dict[int, str] = {}
    for step, name in _named_steps(program):
        name = " ".join(re.sub(r"[][{}.:!]", " ", name).split())[:60]
        while not name or name.isdigit() or name in (*_LEDGER_COLUMNS, *TOTALS, *headings.values()):
            name += "′"
        headings.setdefault(step, name)
    roots = {GAME: [], PERIOD: [program.step_of_built_in("rating")]}
    for line in program.lines:
        roots[line.source.section] += [line.step, *(step for _, step in line.figures)]
    sums = _dependencies(program, roots[PERIOD], stops=("SOLVE",))
    roots[GAME] += [program.steps[index].operands[0] for index in sums if program.steps[index].operation == "SUM"]
    game, period = (_dependencies(program, steps, stops=("SUM", "SOLVE")) for steps in roots.values())
    change = program.step_of_line(GAME, "change")
    if change not in period and program.steps[change].operands:
        headings[change] = "change"
    return Columns(*({headings[index]: index for index in steps if index in headings} for steps in (game, period)))


def headings_of(book: RuleBook) -> tuple[list[str], list[str]]:
    """Return the headings of a game's row and those of a period's, over all the editions."""
    editions = [columns_of(book.program(values)) for _, values in book.timeline]
    game, period = (
        list(dict.fromkeys(name for columns in part for name in columns)) for part in zip(*editions, strict=True)
    )
    return [name for name in game if name != "change"], period


def intermediate_headings(book: RuleBook) -> set[str]:
    """The headings that a page leaves out: parts of lines, the new rating, and what the ledger has already."""
    headings = set()
    for _, values in book.timeline:
        program = book.program(values)
        lines = {line.step for line in program.lines if canonical(line.source.name) != "new_rating"}
        game, period = columns_of(program)
        for heading, position in (game | period).items():
            step = program.steps[position]
            is_input = step.operation == "built-in" or (
                step.operation == "column" and not header_of(str(step.what), _LEDGER_COLUMNS, "games")
            )
            if not is_input and position not in lines:
                headings.add(heading)
    return headings


def _named_steps(program: Program) -> Iterator[tuple[int, str]]:
    """Yield each step that gets a column, with a name for it. If a step comes twice, its first name is used."""
    steps = {index: program.steps[index] for index in program.live}
    spellings = {fold_text(reference.node.text): reference.node.text for reference in program.column_references}
    for index, step in steps.items():
        if step.operation == "built-in":
            yield index, _BUILT_IN_HEADINGS.get(str(step.what), str(step.what))
    yield from ((line.step, line.source.name) for line in program.lines)
    yield from ((index, spellings[str(step.what)]) for index, step in steps.items() if step.operation == "column")
    for line in program.lines:
        for node, index in line.figures:
            if steps[value_step(program, index)].operation not in ("constant", "value"):
                yield value_step(program, index), line.source.text[node.start : node.end]
    for index, step in steps.items():
        if step.operation == "SUM":
            yield from ((step.operands[0], "to add up"), (index, "sum"))


def _dependencies(program: Program, roots: list[int], stops: tuple[str, ...]) -> tuple[int, ...]:
    """Return the roots and the steps that they depend on, without following the operations in `stops`."""
    return dependencies(
        [step._replace(operands=()) if step.operation in stops else step for step in program.steps], roots
    )

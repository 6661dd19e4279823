"""Which of a program's steps the working shows, and under what headings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ratingkit.expressions.program import GAME, PERIOD, Program, needed
from ratingkit.expressions.syntax import folded
from ratingkit.rules import RuleBook
from ratingkit.text.headings import name_columns
from ratingkit.text.language import msg

TOTALS = ("standing", "of_games", "gain")
"""The figures that begin a period's line in any book."""
_BUILT_IN = {"opponent": "against", "rating": "opening", "played": "period_games"}
_OF_THE_LEDGER = (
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
name_columns(opening=msg("Opening rating"), period_games=msg("Games in the period"))


class Columns(NamedTuple):
    """The step of each heading: on the row of a game, and on that of a period."""

    game: dict[str, int]
    period: dict[str, int]


def figure_of(program: Program, step: int) -> int:
    return program.steps[step].operands[0] if program.steps[step].operation == "may be blank" else step


@lru_cache(64)
def columns_of(program: Program) -> Columns:
    """What the lines take, what is looked up or added up on the way, and what they give."""
    headings: dict[int, str] = {}
    for step, name in _named(program):
        name = " ".join(re.sub(r"[][{}.:!]", " ", name).split())[:60]
        while not name or name.isdigit() or name in (*_OF_THE_LEDGER, *TOTALS, *headings.values()):
            name += "′"
        headings.setdefault(step, name)
    roots = {GAME: [], PERIOD: [program.built_in("rating")]}
    for line in program.lines:
        roots[line.source.section] += [line.step, *(step for _, step in line.figures)]
    sums = _reached(program, roots[PERIOD], stops=("SOLVE",))
    roots[GAME] += [program.steps[at].operands[0] for at in sums if program.steps[at].operation == "SUM"]
    game, period = (_reached(program, own, stops=("SUM", "SOLVE")) for own in roots.values())
    change = program.result(GAME, "change")
    if change not in period and program.steps[change].operands:
        headings[change] = "change"
    return Columns(*({headings[at]: at for at in own if at in headings} for own in (game, period)))


def headings_of(book: RuleBook) -> tuple[list[str], list[str]]:
    """Those of a game's row and those of a period's, over all the editions."""
    editions = [columns_of(book.program(values)) for _, values in book.timeline]
    game, period = (list(dict.fromkeys(name for own in part for name in own)) for part in zip(*editions, strict=True))
    return [name for name in game if name != "change"], period


def intermediate_headings(book: RuleBook) -> set[str]:
    """The headings that a page leaves out: parts of lines, the new rating, and what the ledger has already."""
    headings = set()
    for _, values in book.timeline:
        program = book.program(values)
        lines = {line.step for line in program.lines if line.source.name != "new_rating"}
        game, period = columns_of(program)
        for heading, position in (game | period).items():
            step = program.steps[position]
            is_input = step.operation == "built-in" or (step.operation == "column" and step.what not in _OF_THE_LEDGER)
            if not is_input and position not in lines:
                headings.add(heading)
    return headings


def _named(program: Program) -> Iterator[tuple[int, str]]:
    """The steps that get a column. Of two names for one step, the first stands."""
    steps = {at: program.steps[at] for at in program.live}
    written = {folded(mention.node.text): mention.node.text for mention in program.mentions}
    for at, step in steps.items():
        if step.operation == "built-in":
            yield at, _BUILT_IN.get(str(step.what), str(step.what))
    yield from ((line.step, line.source.name) for line in program.lines)
    yield from ((at, written[str(step.what)]) for at, step in steps.items() if step.operation == "column")
    for line in program.lines:
        for node, at in line.figures:
            if steps[figure_of(program, at)].operation not in ("constant", "value"):
                yield figure_of(program, at), line.source.text[node.start : node.end]
    for at, step in steps.items():
        if step.operation == "SUM":
            yield from ((step.operands[0], "to add up"), (at, "sum"))


def _reached(program: Program, roots: list[int], stops: tuple[str, ...]) -> tuple[int, ...]:
    """The roots and the steps that they rest on, but for the operands of some operations."""
    return needed([step._replace(operands=()) if step.operation in stops else step for step in program.steps], roots)

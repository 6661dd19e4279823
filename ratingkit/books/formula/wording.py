"""Explanations for a formula book: each line with the recorded numbers substituted for its names."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ratingkit.books.formula.columns import TOTALS, columns_of, value_step
from ratingkit.books.formula.engine import FormulaEngine
from ratingkit.engine import journal
from ratingkit.engine.explanation.steps import (
    HeadingAndSteps,
    JournalLine,
    WorkingStep,
    arithmetic,
    multiplying_out,
    printed_step,
    rating_step,
)
from ratingkit.expressions.names import canonical, names_in
from ratingkit.expressions.program import GAME, PERIOD, Program
from ratingkit.expressions.syntax import Node, parse
from ratingkit.rules import format_value
from ratingkit.rules.sections import PLAIN_PERIOD
from ratingkit.text.language import Message, Precise, current_language, msg

_SIGNS = {"*": " × ", "-": " − ", "^": "^", "<=": " ≤ ", ">=": " ≥ ", "<>": " ≠ "}
_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda dividend, divisor: dividend / (divisor or np.nan),
    "may be blank": float,
    "IFBLANK": lambda figure, otherwise: otherwise if np.isnan(figure) else figure,
}
Figure = float | str


@dataclass(frozen=True)
class _Substitution:
    """A part of a line with values substituted, and its result. Like a message, it is formatted when displayed."""

    tree: Node
    values: Mapping[Node, Figure]
    result: Figure

    def __str__(self) -> str:
        working, result = self.text(self.tree), _format_value(self.result)
        return result if working == result else f"{working} = {result}"

    def text(self, node: Node, after_sign: bool = False) -> str:
        """Format a node with its values. If `after_sign`, a negative number gets parentheses."""
        if (figure := self.values.get(node)) is not None and (node is not self.tree or not node.parts):
            text = _format_value(figure)
            return f"({text})" if after_sign and text.startswith("−") else text
        if node.kind == "call":
            return f"{node.text}({('; ' if current_language() == 'ru' else ', ').join(map(self.text, node.parts))})"
        if node.kind == "brackets":
            return f"({self.text(node.parts[0])})"
        if node.kind == "signed":
            return node.text.replace("-", "−") + self.text(node.parts[0], True)
        if node.parts:
            signs = [node.text] if node.kind == "comparison" else node.text
            rest = zip(signs, node.parts[1:], strict=True)
            first = self.text(node.parts[0], after_sign or node.text == "^")
            return first + "".join(_SIGNS.get(sign, f" {sign} ") + self.text(part, True) for sign, part in rest)
        if node.kind == "number":
            return _format_number(float(node.text), current_language())
        return {"text": '"{}"', "column": "[{}]"}.get(node.kind, "{}").format(node.text)


def game_steps(line: JournalLine) -> HeadingAndSteps:
    """Explain one side's game: the gap if the lines use both ratings, and then the lines with their numbers."""
    recorded = _recorded_values(line, GAME)
    program = _program_of(line)
    rating, opponent = (recorded.get(program.step_of_built_in(name)) for name in ("side_rating", "opponent"))
    steps: list[WorkingStep] = []
    if isinstance(rating, float) and isinstance(opponent, float):
        gap = arithmetic("{own} − {other} = {gap:+}", own=rating, other=opponent, gap=rating - opponent)
        if line.rules["passes"] == 2:
            gap = msg("{gap}, against the opponent's rating after the first pass", gap=gap)
        else:
            steps += printed_step(line, rating, opponent)
        steps.append(WorkingStep(msg("Gap"), gap, ("passes",) if line.rules["passes"] == 2 else ()))
    recorded |= _precise_figures(program, recorded, {program.step_of_line(GAME, "expected")})
    return line.game_heading(), [*steps, *_formula_steps(line, GAME, recorded)]


def _precise_figures(program: Program, recorded: Mapping[int, Figure], small: set[int]) -> dict[int, Figure]:
    """Return the figures of the first line that uses one of the `small` steps, with the decimals to multiply it out.

    A line that is more than plain arithmetic keeps its four decimals.
    """
    numbers = {step: figure for step, figure in recorded.items() if not isinstance(figure, str)}
    given = {index: numbers[index] for index in numbers if program.steps[index].operation in ("constant", "value")}
    for _, result, parts in program.lines:
        steps = [step for _, part in parts if (step := value_step(program, part)) in numbers and step not in given]
        if not small.isdisjoint(steps) and result in numbers:
            break
    else:
        return {}

    def worked(*figures: float) -> float:
        return _worked(program, result, given | dict(zip(steps, figures, strict=True)))

    exact = [numbers[step] for step in steps]
    if np.isnan(worked(*exact)):
        return {}
    return dict(zip(steps, multiplying_out(numbers[result], worked, *exact), strict=True))


def _worked(program: Program, index: int, figures: Mapping[int, float]) -> float:
    """Compute a step from these figures as a reader would. Return NaN if it needs more than plain arithmetic."""
    step = program.steps[index]
    if index in figures or step.operation not in _ARITHMETIC:
        return figures.get(index, np.nan)
    return _ARITHMETIC[step.operation](*(_worked(program, operand, figures) for operand in step.operands))


def period_steps(line: JournalLine) -> HeadingAndSteps:
    total, program = line.working(journal.Total), _program_of(line)
    if [source.text for source, _, _ in program.lines if source.section == PERIOD] == [*PLAIN_PERIOD.values()]:
        by_game = line.rules["period"] == "game"
        steps = [] if by_game else [WorkingStep(msg("Change"), arithmetic("{raw:+}", raw=total.raw), ("period",))]
    else:
        recorded = _recorded_values(line, PERIOD)
        sums = {step for step in recorded if program.steps[step].operation == "SUM"}
        steps = list(_formula_steps(line, PERIOD, recorded | _precise_figures(program, recorded, sums)))
    return [line.date, msg("Total")], [*steps, rating_step(total.before, total.before + total.rounded)]


def _program_of(line: JournalLine) -> Program:
    assert isinstance(line.engine, FormulaEngine)
    return line.engine.programs[line.edition]


def _recorded_values(line: JournalLine, section: str) -> dict[int, Figure]:
    """Return the values by step: those that the journal line recorded, and the book's constants."""
    engine, program = line.engine, _program_of(line)
    assert isinstance(engine, FormulaEngine)
    game, period = columns_of(program)
    headings = engine.headings[0] if section == GAME else [*TOTALS, *engine.headings[1]]
    row = dict(zip(["change", *headings], line.figures, strict=False))
    values: dict[int, Figure] = {step: row[name] for name, step in (game if section == GAME else period).items()}
    for index in program.live:
        step = program.steps[index]
        if step.operation in ("constant", "value"):
            values[index] = step.what if step.operation == "constant" else float(line.rules[str(step.what)])
        elif index in values and step.is_text and not np.isnan(float(values[index])):
            values[index] = engine.facts.inputs(program).spellings[int(values[index])]
    return values


def _formula_steps(line: JournalLine, section: str, recorded: Mapping[int, Figure]) -> Iterator[WorkingStep]:
    """Yield a step for each line of a section, followed by a step for each of its lookups, sums and solves."""
    book, program = line.engine.book, _program_of(line)
    keys = {canonical(source.name): source.key for source in program.sources if source.section in ("values", "tables")}
    for source, result, parts in (formula for formula in program.lines if formula.source.section == section):
        tree, rule = parse(source.name, source.text), book.rules[source.key]
        values = {node: recorded[value_step(program, step)] for node, step in parts}
        used = [keys[name] for name in names_in(source.name, source.text) if name in keys]
        label = rule.name if rule.label == rule.name else Message(rule.label)
        yield WorkingStep(
            label, arithmetic("{line}", line=_Substitution(tree, values, recorded[result])), (source.key, *used)
        )
        for node, figure in {_shape(node): (node, values[node]) for node in values if node.kind == "call"}.values():
            if node != tree and figure == figure:
                yield WorkingStep("", arithmetic("{part}", part=_Substitution(node, values, figure)))


def _shape(node: Node) -> object:
    """Return a key that is equal for identical subexpressions, wherever they are in the text."""
    return node.kind, node.text, *map(_shape, node.parts)


def _format_value(figure: Figure) -> str:
    if isinstance(figure, str):
        return f'"{figure}"'
    is_small = abs(figure) < 0.01 and not isinstance(figure, Precise)
    return _format_number(float(f"{round(figure, 10):.5g}") if is_small else figure, current_language())


@lru_cache(1024, typed=True)
def _format_number(number: float, _language: str) -> str:
    """The same few constants and figures come up on every line, in the language that is in the cache's key."""
    return str(format_value(number))

"""Each line with the numbers put in, from the figures that the loop recorded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ratingkit.books.formula.columns import TOTALS, columns_of, figure_of
from ratingkit.books.formula.engine import FormulaEngine
from ratingkit.engine import journal
from ratingkit.engine.explanation.steps import JournalLine, Worded, WorkingStep, figures, printed_step, rating_step
from ratingkit.expressions.names import canonical, names_in
from ratingkit.expressions.program import GAME, PERIOD
from ratingkit.expressions.syntax import Node, parse
from ratingkit.rules import shown
from ratingkit.rules.sections import PLAIN_PERIOD
from ratingkit.text.language import Message, current_language, msg

_SIGNS = {"*": " × ", "-": " − ", "^": "^", "<=": " ≤ ", ">=": " ≥ ", "<>": " ≠ "}
Figure = float | str


@dataclass(frozen=True)
class _Substitution:
    """A part of a line, and what it comes to. It is worded when shown, as a message is."""

    tree: Node
    known: tuple[tuple[Node, Figure], ...]
    result: Figure

    def __str__(self) -> str:
        working, result = self.text(self.tree), _shown(self.result)
        return result if working == result else f"{working} = {result}"

    def text(self, node: Node, after_sign: bool = False) -> str:
        known = dict(self.known)
        if node in known and (node is not self.tree or not node.parts):
            text = _shown(known[node])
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
        leaves = {"number": lambda text: str(shown(float(text))), "text": _shown, "column": "[{}]".format}
        return leaves[node.kind](node.text) if node.kind in leaves else node.text


def game_steps(line: JournalLine) -> Worded:
    recorded = _recorded(line, GAME)
    program = line.engine.book.program(line.rules)
    own, opponent = (recorded.get(program.built_in(name)) for name in ("own", "opponent"))
    steps: list[WorkingStep] = []
    if isinstance(own, float) and isinstance(opponent, float):
        gap = figures("{own} − {other} = {gap:+}", own=own, other=opponent, gap=own - opponent)
        if line.rules["passes"] == 2:
            gap = msg("{gap}, against the opponent's rating after the first pass", gap=gap)
        else:
            steps += printed_step(line, own, opponent)
        steps.append(WorkingStep(msg("Gap"), gap, ("passes",) if line.rules["passes"] == 2 else ()))
    return line.game_heading(), [*steps, *_lines(line, GAME, recorded)]


def period_steps(line: JournalLine) -> Worded:
    total, program = line.working(journal.Total), line.engine.book.program(line.rules)
    steps = list(_lines(line, PERIOD, _recorded(line, PERIOD)))
    if [own.source.text for own in program.lines if own.source.section == PERIOD] == [*PLAIN_PERIOD.values()]:
        by_game = line.rules["period"] == "game"
        steps = [] if by_game else [WorkingStep(msg("Change"), figures("{raw:+}", raw=total.raw), ("period",))]
    return [line.date, msg("Total")], [*steps, rating_step(total.before, total.before + total.rounded)]


def _recorded(line: JournalLine, section: str) -> dict[int, Figure]:
    """The figure of each step that the line has, or that the book gives."""
    engine, program = line.engine, line.engine.book.program(line.rules)
    assert isinstance(engine, FormulaEngine)
    game, period = columns_of(program)
    headings = engine.headings[0] if section == GAME else [*TOTALS, *engine.headings[1]]
    row = dict(zip(["change", *headings], line.figures, strict=False))
    found: dict[int, Figure] = {step: row[name] for name, step in (game if section == GAME else period).items()}
    for at in program.live:
        step = program.steps[at]
        if step.operation in ("constant", "value"):
            found[at] = step.what if step.operation == "constant" else float(line.rules[str(step.what)])
        elif at in found and step.is_text and not np.isnan(float(found[at])):
            found[at] = engine.facts.inputs(program).spellings[int(found[at])]
    return found


def _lines(line: JournalLine, section: str, recorded: Mapping[int, Figure]) -> Iterator[WorkingStep]:
    """What a line looks up, adds up or solves is a step under it."""
    book, program = line.engine.book, line.engine.book.program(line.rules)
    keys = {canonical(own.name): own.key for own in program.sources if own.section in ("values", "tables")}
    for source, result, parts in (own for own in program.lines if own.source.section == section):
        tree, rule = parse(source.name, source.text), book.rules[source.key]
        known = tuple((node, recorded[figure_of(program, step)]) for node, step in parts)
        used = [keys[name] for name in names_in(source.name, source.text) if name in keys]
        label = rule.name if rule.label == rule.name else Message(rule.label)
        yield WorkingStep(
            label, figures("{line}", line=_Substitution(tree, known, recorded[result])), (source.key, *used)
        )
        for node, figure in {_shape(node): (node, own) for node, own in known}.values():
            if node.kind == "call" and node != tree and figure == figure:
                yield WorkingStep("", figures("{part}", part=_Substitution(node, known, figure)))


def _shape(node: Node) -> object:
    """A part of a line, whatever its place in the text."""
    return node.kind, node.text, *map(_shape, node.parts)


def _shown(figure: Figure) -> str:
    if isinstance(figure, str):
        return f'"{figure}"'
    return str(shown(float(f"{round(figure, 10):.5g}") if abs(figure) < 0.01 else figure))

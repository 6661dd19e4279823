"""Formulas respelt with the Russian names of the language."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from ratingkit.expressions.functions import FUNCTIONS, function_name
from ratingkit.expressions.names import RUSSIAN, canonical
from ratingkit.expressions.syntax import FormulaError, Node, parse, walk


def in_russian(formula: str, keep: Collection[str] = (), renamed: Mapping[str, str] | None = None) -> str:
    """Respell a formula's built-in names and functions in Russian, with semicolons between arguments.

    Texts, columns and other names stay as they are. Decimal points become commas, unless that could be misread.

    Args:
        formula: One line.
        keep: Names to leave as they are, such as those that the book defines.
        renamed: New spellings of other names, by their canonical form.

    Raises:
        FormulaError: The line cannot be parsed.

    >>> in_russian("IF(games < 30, 1.5, 1) * k * (score - expected)", keep=["expected"])
    'ЕСЛИ(партии < 30; 1,5; 1) * k * (очки - expected)'
    """
    kept = set(map(canonical, keep))
    names = {name: new for name, new in {**RUSSIAN, **(renamed or {})}.items() if name not in kept}
    tree = parse(formula, formula)
    edits = [edit for node in walk(tree) for edit in _edits(formula, node, names)]
    commas = [
        (node.start, node.end, re.sub(r"(?<=\d)\.(?=\d)", ",", formula[node.start : node.end]))
        for node in _numbers(tree)
    ]
    with suppress(
        FormulaError
    ):  # with no semicolon in the line, ROUND(x * 0,5) has two arguments, and 1,125 is refused
        with_commas = _edited(formula, edits + commas)
        if [node.text for node in _numbers(parse(formula, with_commas))] == [node.text for node in _numbers(tree)]:
            return with_commas
    return _edited(formula, edits)


def _edits(formula: str, node: Node, names: Mapping[str, str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the new text of a node's name, and of the separators between its arguments."""
    if node.kind == "name":
        yield node.start, node.end, names.get(canonical(node.text), node.text)
    if node.kind == "call":
        function = FUNCTIONS.get(function_name(node.text))
        yield node.start, node.start + len(node.text), function.russian if function else node.text
        for left, right in pairwise(node.parts):
            yield left.end, right.start, formula[left.end : right.start].replace(",", ";")


def _numbers(tree: Node) -> list[Node]:
    return [node for node in walk(tree) if node.kind == "number"]


def _edited(formula: str, edits: list[tuple[int, int, str]]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        formula = formula[:start] + text + formula[end:]
    return formula

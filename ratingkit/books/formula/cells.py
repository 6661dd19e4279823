"""The lines as spreadsheet formulas. In a formula, `{k}` is that column's cell in the same row."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.formula.columns import columns_of
from ratingkit.engine.explanation.cells import PERCENT, SheetLine
from ratingkit.expressions.assembly import Constants, as_number, normalise_text, resolve_table
from ratingkit.expressions.program import GAME, PERIOD, Rows, Step
from ratingkit.expressions.syntax import COMPARISONS
from ratingkit.revisions import FIRST_REVISION
from ratingkit.rules import RuleBook
from ratingkit.rules.rule_set import Values

_MAX_LENGTH, _MAX_DEPTH = 6000, 60
"""Excel accepts no longer or deeper formula. Past these limits, the cell holds only the value."""
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_PRECEDENCE = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_FUNCTIONS = {
    **{name: name + "({0})" for name in ("ABS", "SQRT", "LN", "LOG10", "EXP")},
    **{name: name + "({0},{1})" for name in ("MIN", "MAX")},
    "negative": "(0-({0}))",
    "ROUND": "ROUND(ROUND({0},9),0)",
    "TRUNC": "TRUNC(ROUND({0},9))",
    "ROUND to digits": "ROUND(ROUND({0},9+TRUNC({1})),TRUNC({1}))",
    "TRUNC to digits": "TRUNC(ROUND({0},9+TRUNC({1})),TRUNC({1}))",
    "ROUNDUP": "ROUNDUP(ROUND({0},9+TRUNC({1})),TRUNC({1}))",
    "INT": "INT(ROUND({0},9))",
    "LOGISTIC": "(1/(1+10^MIN(300,-({0})/({1}))))",
    "NORMAL": "NORMSDIST(({0})/({1}))",
    "IF": "IF({0},{1},{2})",
    "IFBLANK": "IFERROR({0},{1})",
    "may be blank": 'IF({0}="",NA(),{0})',
    "band": "VLOOKUP(MAX({0}+1E-9,INDEX({table},1,1)),{table},2)",
    "percent": f"({PERCENT})",
    "row": "IF(SUMPRODUCT(1*(INDEX({table},0,1)={0})),SUMPRODUCT((INDEX({table},0,1)={0})*INDEX({table},0,2)),{other})",
}
_WITH_TOLERANCE = {
    "=": "ABS({0})<=1E-9",
    "<>": "ABS({0})>1E-9",
    "<": "{0}<-1E-9",
    "<=": "{0}<=1E-9",
    ">": "{0}>1E-9",
    ">=": "{0}>=-1E-9",
}
"""Each comparison of two numbers, as a test of their difference."""
_RANGE = "\0"
"""Delimits a placeholder for a range that depends on the row: a column's heading, or the step of a lookup."""


class _Term(NamedTuple):
    """A piece of a formula. For a comparison, `condition` is its text before it is turned into 1 or 0."""

    text: str
    precedence: int = _ATOM
    condition: str = ""

    def as_operand(self, precedence: int) -> str:
        """Return the text, in parentheses if it binds less tightly than `precedence`."""
        return self.text if self.precedence >= precedence else f"({self.text})"


class CellFormulas:
    """The formulas of one edition: those of a game's row, and those of a period's."""

    def __init__(self, book: RuleBook, values: Values) -> None:
        self.values, self.program = values, book.program(values)
        steps = self.program.steps
        self.columns = columns_of(self.program)
        lookups = (index for index in self.program.live if steps[index].operation in ("band", "percent", "row"))
        self.tables = {str(index): self.lookup_table(index, book) for index in lookups}
        self.game, self.period = self.formulas(self.columns.game), self.formulas(self.columns.period)
        change = _heading(self.columns.game, self.program.step_of_line(GAME, "change"))
        new_rating = _heading(self.columns.period, self.program.step_of_line(PERIOD, "new_rating"))
        self.game |= {} if change == "change" else {"change": f"{{{change}}}"}
        self.period["change"] = f"{{{new_rating}}}-{{opening}}-SUM({_RANGE}change{_RANGE})"

    def cells(self, formulas: dict[str, str], line: SheetLine) -> dict[str, str]:
        """Fill in the ranges of a row's formulas. A value left uncomputed by a branch not taken gets no formula."""
        filled = {}
        for name, formula in formulas.items():
            parts = formula.split(_RANGE)
            parts[1::2] = [
                line.lookup(self.tables[key]) if key in self.tables else line.over(key) for key in parts[1::2]
            ]
            if not pd.isna(line.figures[name]):
                filled[name] = "".join(parts)
        return filled

    def formulas(self, columns: dict[str, int]) -> dict[str, str]:
        """Return each computed column's formula; inputs have none. Later steps refer to a column by its cell."""
        terms: dict[int, _Term | None] = {}
        formulas = {}
        heading = {step: name for name, step in columns.items()}
        for index in self.program.live:
            step = self.program.steps[index]
            term = self.term(index, step, [terms[operand] for operand in step.operands])
            if (
                step.operation == "SUM"
                and columns is self.columns.period
                and step.operands[0] in self.columns.game.values()
            ):
                term = _Term(f"SUM({_RANGE}{_heading(self.columns.game, step.operands[0])}{_RANGE})")
            if term and (len(term.text) > _MAX_LENGTH or _depth(term.text) > _MAX_DEPTH):
                term = None
            if term and index in heading:
                formulas[heading[index]] = term.text
            terms[index] = _Term(f"{{{heading[index]}}}") if index in heading else term
        return formulas

    def term(self, index: int, step: Step, operands: list[_Term | None]) -> _Term | None:
        """Translate one step, given its operands. Return None if it has no spreadsheet formula."""
        if step.operation == "constant" and step.is_text:
            text = normalise_text(str(step.what)).translate({0: None, ord('"'): '""', ord("{"): "{{", ord("}"): "}}"})
            return _Term(f'"{text}"') if len(text) < 255 else None
        if step.operation in ("constant", "value"):
            return _number(step.what if step.operation == "constant" else self.values[str(step.what)])
        parts = [operand for operand in operands if operand]
        if not parts or len(parts) < len(operands) or step.operation in ("SUM", "SOLVE"):
            return None
        if step.operation in _PRECEDENCE:
            precedence = _PRECEDENCE[step.operation]
            left = parts[0].as_operand(precedence + 1 if precedence == _POWER else precedence)
            return _Term(left + step.operation + parts[1].as_operand(precedence + 1), precedence)
        if step.operation in COMPARISONS:
            condition = self.condition(step, *parts)
            return _Term(f"IF({condition},1,0)", condition=condition)
        texts = [part.text for part in parts]
        if step.operation == "IF":
            texts[0] = parts[0].condition or texts[0]
        default = next((_number(entry).text for name, entry in self.tables.get(str(index), ()) if name == "*"), "NA()")
        return _Term(_FUNCTIONS[step.operation].format(*texts, table=f"{_RANGE}{index}{_RANGE}", other=default))

    def condition(self, comparison: Step, left: _Term, right: _Term) -> str:
        """Return a comparison's text. Numbers are compared with a tolerance, except in the first revision."""
        if self.program.steps[comparison.operands[0]].is_text or self.program.revision == FIRST_REVISION:
            return left.text + comparison.operation + right.text
        return _WITH_TOLERANCE[comparison.operation].format(f"{left.text}-{right.as_operand(_PRODUCT)}")

    def lookup_table(self, index: int, book: RuleBook) -> Rows:
        """Return a lookup step's table, with its first column converted to compare with the value looked up."""
        lookup = self.program.steps[index]
        rows = resolve_table(self.program, index, Constants(self.values, book.tables))
        if lookup.operation != "row":
            return rows
        key = normalise_text if self.program.steps[lookup.operands[0]].is_text else as_number
        return tuple((name if key(name) == np.inf else key(name), entry) for name, entry in rows)


def _heading(columns: dict[str, int], step: int) -> str:
    return next(name for name, index in columns.items() if index == step)


def _number(figure: str | float) -> _Term:
    return _Term(repr(float(figure)).removesuffix(".0").upper(), _ATOM if float(figure) >= 0 else _SUM)


def _depth(formula: str) -> int:
    """Return how deeply parentheses nest, or 0 for a formula that is too short to pass the limit."""
    return max(accumulate((sign == "(") - (sign == ")") for sign in formula)) if len(formula) > 2 * _MAX_DEPTH else 0

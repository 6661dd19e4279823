"""The lines as spreadsheet formulas. In a formula, `{k}` is that column's cell in the same row."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.formula.columns import columns_of
from ratingkit.engine.explanation.cells import PERCENT, SheetLine
from ratingkit.expressions.assembly import Constants, as_number, table_of, tidied
from ratingkit.expressions.program import GAME, PERIOD, Rows, Step
from ratingkit.expressions.syntax import COMPARISONS
from ratingkit.revisions import FIRST_REVISION
from ratingkit.rules import RuleBook
from ratingkit.rules.rule_set import Values

_LONGEST, _DEEPEST = 6000, 60
"""Excel takes no longer or deeper formula. Past these, the figure stands without one."""
_SUM, _PRODUCT, _POWER, _WHOLE = range(4)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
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
"""Stands on both sides of a range that only the row can give: a column's heading, or the step of a lookup."""


class _Term(NamedTuple):
    """`binding` is how tightly it holds together, and `test` is a comparison before it is made a number."""

    text: str
    binding: int = _WHOLE
    test: str = ""

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class CellFormulas:
    """The formulas of one edition: those of a game's row, and those of a period's."""

    def __init__(self, book: RuleBook, values: Values) -> None:
        self.values, self.program = values, book.program(values)
        steps, self.columns = self.program.steps, columns_of(self.program)
        lookups = (at for at in self.program.live if steps[at].operation in ("band", "percent", "row"))
        self.tables = {str(at): self.rows(at, book) for at in lookups}
        self.game, self.period = self.formulas(self.columns.game), self.formulas(self.columns.period)
        change = _heading(self.columns.game, self.program.result(GAME, "change"))
        new_rating = _heading(self.columns.period, self.program.result(PERIOD, "new_rating"))
        self.game |= {} if change == "change" else {"change": f"{{{change}}}"}
        self.period["change"] = f"{{{new_rating}}}-{{opening}}-SUM({_RANGE}change{_RANGE})"

    def cells(self, formulas: dict[str, str], line: SheetLine) -> dict[str, str]:
        """A figure that could not be worked, in a branch that was not taken, stays an empty cell."""
        filled = {}
        for name, formula in formulas.items():
            parts = formula.split(_RANGE)
            parts[1::2] = [
                line.lookup(self.tables[own]) if own in self.tables else line.over(own) for own in parts[1::2]
            ]
            if not pd.isna(line.figures[name]):
                filled[name] = "".join(parts)
        return filled

    def formulas(self, columns: dict[str, int]) -> dict[str, str]:
        """A step that has a column is a reference to it in the steps that follow. What is given has no formula."""
        terms: dict[int, _Term | None] = {}
        formulas, heading = {}, {step: name for name, step in columns.items()}
        for at in self.program.live:
            step = self.program.steps[at]
            term = self.term(at, step, [terms[operand] for operand in step.operands])
            if (
                step.operation == "SUM"
                and columns is self.columns.period
                and step.operands[0] in self.columns.game.values()
            ):
                term = _Term(f"SUM({_RANGE}{_heading(self.columns.game, step.operands[0])}{_RANGE})")
            if term and (len(term.text) > _LONGEST or _depth(term.text) > _DEEPEST):
                term = None
            if term and at in heading:
                formulas[heading[at]] = term.text
            terms[at] = _Term(f"{{{heading[at]}}}") if at in heading else term
        return formulas

    def term(self, at: int, step: Step, operands: list[_Term | None]) -> _Term | None:
        if step.operation == "constant" and step.is_text:
            text = tidied(str(step.what)).translate({0: None, ord('"'): '""', ord("{"): "{{", ord("}"): "}}"})
            return _Term(f'"{text}"') if len(text) < 255 else None
        if step.operation in ("constant", "value"):
            return _number(step.what if step.operation == "constant" else self.values[str(step.what)])
        parts = [operand for operand in operands if operand]
        if not parts or len(parts) < len(operands) or step.operation in ("SUM", "SOLVE"):
            return None
        if step.operation in _BINDING:
            binding = _BINDING[step.operation]
            left = parts[0].within(binding + 1 if binding == _POWER else binding)
            return _Term(left + step.operation + parts[1].within(binding + 1), binding)
        if step.operation in COMPARISONS:
            test = self.test(step, *parts)
            return _Term(f"IF({test},1,0)", test=test)
        texts = [part.text for part in parts]
        if step.operation == "IF":
            texts[0] = parts[0].test or texts[0]
        other = next((_number(entry).text for name, entry in self.tables.get(str(at), ()) if name == "*"), "NA()")
        return _Term(_FUNCTIONS[step.operation].format(*texts, table=f"{_RANGE}{at}{_RANGE}", other=other))

    def test(self, comparison: Step, left: _Term, right: _Term) -> str:
        if self.program.steps[comparison.operands[0]].is_text or self.program.revision == FIRST_REVISION:
            return left.text + comparison.operation + right.text
        return _WITH_TOLERANCE[comparison.operation].format(f"{left.text}-{right.within(_PRODUCT)}")

    def rows(self, at: int, book: RuleBook) -> Rows:
        """A table whose first column can be compared with what is sought."""
        lookup, rows = self.program.steps[at], table_of(self.program, at, Constants(self.values, book.tables))
        if lookup.operation != "row":
            return rows
        key = tidied if self.program.steps[lookup.operands[0]].is_text else as_number
        return tuple((name if key(name) == np.inf else key(name), entry) for name, entry in rows)


def _heading(columns: dict[str, int], step: int) -> str:
    return next(name for name, at in columns.items() if at == step)


def _number(figure: str | float) -> _Term:
    return _Term(repr(float(figure)).removesuffix(".0").upper(), _WHOLE if float(figure) >= 0 else _SUM)


def _depth(formula: str) -> int:
    return max(accumulate((sign == "(") - (sign == ")") for sign in formula)) if len(formula) > 2 * _DEEPEST else 0

"""The spreadsheet formulas that several books share. In a formula, `{gap}` is that column's cell in the same row."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ratingkit.expressions.program import Rows, Value
from ratingkit.formulas import TOLERANCE
from ratingkit.rules import RuleBook

CHANGE = "{k}*({score}-{expected})"
PERCENT = "(50+SIGN({0})*(VLOOKUP(ROUND(ROUND(ABS({0}),9),0),{table},2)-50))/100"
"""The expected score of a gap, by a table of percentages."""


class SheetLine(NamedTuple):
    """One row of the working, with what is needed to write its formulas."""

    figures: Mapping[Any, Any]
    rules: Mapping[str, Value]
    book: RuleBook
    lookup: Callable[[Rows], str]
    """Returns the cell range of a table, which is put on a separate sheet."""
    over: Callable[[str], str]
    """Returns the cell range of a column over the games that this line adds up."""


def gap_cell(line: SheetLine) -> dict[str, str]:
    """The formula of the rating gap, with any advantage, and with the cap if it applied."""
    figures = line.figures
    formula = "{own}-{against}"
    if "advantage" in figures:
        formula += "+{advantage}"
    if abs(figures["own"] - figures["against"] + figures.get("advantage", 0) - figures["gap"]) > TOLERANCE:
        formula = f"MAX(-{line.rules['cap']},MIN({line.rules['cap']},{formula}))"
    return {"gap": formula}


def expectation_cell(line: SheetLine, key: str = "expectation", column: str = "expected") -> dict[str, str]:
    """The formula of the expected score. A curve given as a Python function has none, so its cell keeps the value."""
    curve, rules = line.rules[key], line.rules
    if (table := line.book.table_of(curve)) is not None:
        return {column: PERCENT.format("{gap}", table=line.lookup(table))}
    curves = {
        "logistic": f"1/(1+10^(-{{gap}}/{rules['scale']}))",
        "normal": f"NORMSDIST({{gap}}/{rules['sigma']})",
        "linear": f"MAX(0,MIN(1,0.5+{{gap}}/{rules['linear_span']}))",
    }
    return {column: curves[curve]} if isinstance(curve, str) else {}

"""The working as spreadsheet formulas, so that a line can be checked without this package."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from ratingkit.history.writers.tables import write_frame
from ratingkit.rules import RuleBook
from ratingkit.rules.rule import Rows
from ratingkit.text.headings import heading, trimmed
from ratingkit.text.language import say

_FIGURES = (
    *("own", "against", "own_capital", "other_capital", "largest", "advantage", "length", "gap", "games"),
    *("participants", "cycles", "share", "expected", "score", "k", "boost", "factor", "members"),
)
_ROUNDED = {
    "half-away": "ROUND({x},0)",
    "toward-zero": "TRUNC({x})",
    "half-even": "IF(ABS({x}-TRUNC({x}))=0.5,2*ROUND({x}/2,0),ROUND({x},0))",
}


class Working:
    """The sheet of lines. The ratings that a game used are figures; all that follows from them is formulas."""

    def __init__(self, workbook: Any, sheet: Any, book: RuleBook, lines: pd.DataFrame) -> None:
        self.workbook, self.sheet, self.book = workbook, sheet, book
        self.tables: dict[Rows, str] = {}
        self.lookups: Any = None
        self.last_cells: dict[int, str] = {}
        """Where each seat's last rating stands."""
        if "against" in lines and "gap" not in lines:
            lines = lines.assign(gap=lines["own"] - lines["against"])
        lines = lines.assign(before=lines["rating"] - lines["change"])
        columns = [
            "list",
            "player",
            "date",
            "kind",
            "event",
            "opponent",
            *(name for name in _FIGURES if name in lines),
            "before",
            "change",
            "rating",
        ]
        table = trimmed(lines[columns])
        self.places = {name: at for at, name in enumerate(table.columns)}
        self.letters = {name: xl_col_to_name(at) for name, at in self.places.items()}
        write_frame(workbook, sheet, table.rename(columns=heading))
        seat, games_from, teamed = -1, 0, False
        for row, line in enumerate(lines.to_dict("records"), 2):
            cells = {name: f"{letter}{row}" for name, letter in self.letters.items()}
            formulas = {"rating": "{before}+{change}"}
            if line["seat"] == seat:
                formulas["before"] = f"{self.letters['rating']}{row - 1}"
            rules = book.timeline[line["edition"]].values
            if line["kind"] in ("game", "event"):
                games_from = games_from if games_from and line["seat"] == seat else row
                teamed = line.get("members", 1) > 1 and rules.get("period", "game") == "game"
                formulas |= self._of_game(line, rules)
            elif line["kind"] == "rounding" and games_from:
                total = f"SUM({self.letters['change']}{games_from}:{self.letters['change']}{row - 1})"
                formulas |= (
                    {}
                    if teamed
                    else {"change": _ROUNDED[rules["rounding"]].format(x=f"ROUND({total},9)") + f"-{total}"}
                )
            if line["kind"] not in ("game", "event") or (rules.get("rounding") == "none" and book.system != "fide"):
                games_from = 0
            for name, formula in formulas.items():
                sheet.write_formula(row - 1, self.places[name], formula.format(**cells), None, line[name])
            seat = line["seat"]
            self.last_cells[seat] = f"'{sheet.name}'!{cells['rating']}"

    def _of_game(self, line: Mapping[Any, Any], rules: Mapping[str, Any]) -> dict[str, str]:
        system = self.book.system
        if system == "capital":
            scaled = "/({own_capital}+{other_capital})*{largest}" * rules["scaled"]
            return {"change": "{factor}*({own_capital}-{other_capital})" + scaled}
        if system == "glicko2":
            return {}
        gap = "{own}-{against}" + "+{advantage}" * ("advantage" in line)
        if not np.isclose(line["gap"], line["own"] - line["against"] + line.get("advantage", 0)):
            gap = f"MAX(-{rules['cap']},MIN({rules['cap']},{gap}))"
        formulas = {"gap": gap, "change": "{k}*({score}-{expected})" + "*{factor}" * ("factor" in line)}
        if system == "fibs":
            expected = f"1/(1+10^(-{{gap}}*SQRT({{length}})/{rules['scale']}))"
            return formulas | {"expected": expected, "change": formulas["change"] + "*SQRT({length})*{boost}"}
        whole = system == "league" and line["kind"] == "event"
        if curve := self._curve(rules["round_robin_expectation" if whole else "expectation"], rules):
            formulas["share" if system == "backgammon" else "expected"] = curve
        if system == "backgammon":
            formulas["expected"] = "IF({cycles}>0,{cycles}*({participants}*{share}-0.5),{games}*{share})"
        if whole:
            formulas["change"] = "{k}*({score}/{games}-{expected})"
        elif "members" in line:
            formulas["change"] += "/{members}"
        return formulas

    def _curve(self, curve: Any, rules: Mapping[str, Any]) -> str | None:
        if (table := self.book.table_of(curve)) is not None:
            return f"(50+SIGN({{gap}})*(VLOOKUP(ROUND(ROUND(ABS({{gap}}),9),0),{self._range(table)},2)-50))/100"
        return {
            "logistic": f"1/(1+10^(-{{gap}}/{rules['scale']}))",
            "normal": f"NORMSDIST({{gap}}/{rules['sigma']})",
            "linear": f"MAX(0,MIN(1,0.5+{{gap}}/{rules['linear_span']}))",
        }.get(curve if isinstance(curve, str) else "")

    def _range(self, table: Rows) -> str:
        if table not in self.tables:
            self.lookups = self.lookups or self.workbook.add_worksheet(say("Tables"))
            left = 3 * len(self.tables)
            for at, row in enumerate(((heading("gap_from"), heading("percent")), *table)):
                self.lookups.write_row(at, left, row)
            self.lookups.set_column(left, left + 1, 14)
            self.tables[table] = (
                f"'{self.lookups.name}'!${xl_col_to_name(left)}$2:${xl_col_to_name(left + 1)}${len(table) + 1}"
            )
        return self.tables[table]

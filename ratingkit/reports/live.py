"""The working as spreadsheet formulas, so that a line can be checked without this package."""

from functools import partial
from typing import Any

import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from ratingkit.engine.explanation.cells import SheetLine
from ratingkit.engine.systems import system_of
from ratingkit.expressions.program import Rows
from ratingkit.io.writers.tables import write_frame
from ratingkit.rules import RuleBook
from ratingkit.text.headings import heading, trimmed
from ratingkit.text.language import say

_ROUNDED = {
    "half-away": "ROUND({x},0)",
    "toward-zero": "TRUNC({x})",
    "half-even": "IF(ABS({x}-TRUNC({x}))=0.5,2*ROUND({x}/2,0),ROUND({x},0))",
}


class Working:
    """The sheet of lines. The ratings that a game used are figures; all that follows from them is formulas."""

    def __init__(self, workbook: Any, sheet: Any, book: RuleBook, lines: pd.DataFrame) -> None:
        self.workbook, system = workbook, system_of(book)
        self.tables: dict[Rows, str] = {}
        self.lookups: Any = None
        self.last_cells: dict[int, str] = {}
        """Where each seat's last rating stands."""
        lines = lines.assign(before=lines["rating"] - lines["change"])
        columns = ["list", "player", "date", "kind", "event", "opponent", *system.sheet, "before", "change", "rating"]
        table = trimmed(lines[columns])
        places = {name: at for at, name in enumerate(table.columns)}
        self.letters = {name: xl_col_to_name(at) for name, at in places.items()}
        write_frame(workbook, sheet, table.rename(columns=heading))
        cells_of = {system.kind_name(kind): wording.cells for kind, wording in system.wordings.items() if wording.cells}
        seat, day, opened, shared = -1, None, 2, False
        for row, line in enumerate(lines.to_dict("records"), 2):
            formulas, rules = {"rating": "{before}+{change}"}, book.timeline[line["edition"]].values
            if line["seat"] == seat:
                formulas["before"] = f"{self.letters['rating']}{row - 1}"
            if (line["seat"], line["date"]) != (seat, day):
                seat, day, opened = line["seat"], line["date"], row
            over = partial(self._over, opened, row - 1)
            if line["kind"] in cells_of:
                formulas |= cells_of[line["kind"]](SheetLine(line, rules, book, self._range, over))
            elif line["kind"] == "rounding" and opened < row and not shared:
                total = f"SUM({over('change')})"
                formulas["change"] = _ROUNDED[rules["rounding"]].format(x=f"ROUND({total},9)") + f"-{total}"
            if line["kind"] not in ("game", "event"):
                opened = row + 1
            # A team's change is rounded before it is shared, which one member's lines cannot show.
            shared = line.get("members", 1) > 1 and rules.get("period", "game") == "game"
            cells = {name: f"{letter}{row}" for name, letter in self.letters.items()}
            for name, formula in formulas.items():
                sheet.write_formula(row - 1, places[name], formula.format(**cells), None, line[name])
            self.last_cells[seat] = f"'{sheet.name}'!{cells['rating']}"

    def _over(self, first: int, last: int, name: str) -> str:
        return f"{self.letters[name]}{first}:{self.letters[name]}{last}"

    def _range(self, table: Rows) -> str:
        if table not in self.tables:
            self.lookups = self.lookups or self.workbook.add_worksheet(say("Tables"))
            left = 3 * len(self.tables)
            for at, row in enumerate(((say("From"), say("Value")), *table)):
                for column, cell in enumerate(row, left):
                    write = self.lookups.write_string if isinstance(cell, str) else self.lookups.write_number
                    write(at, column, cell)
            self.lookups.set_column(left, left + 1, 14)
            self.tables[table] = (
                f"'{self.lookups.name}'!${xl_col_to_name(left)}$2:${xl_col_to_name(left + 1)}${len(table) + 1}"
            )
        return self.tables[table]

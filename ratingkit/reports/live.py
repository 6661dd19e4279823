"""Write the working as spreadsheet formulas, so that a line can be checked without this package."""

from functools import partial

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from ratingkit.engine.explanation.cells import SheetLine
from ratingkit.engine.systems import system_of
from ratingkit.expressions.program import Rows
from ratingkit.io.writers.tables import write_frame
from ratingkit.rules import RuleBook
from ratingkit.text.headings import heading, translate_cells
from ratingkit.text.language import say

_ROUNDING_FORMULAS = {
    "half-away": "ROUND({x},0)",
    "toward-zero": "TRUNC({x})",
    "half-even": "IF(ABS({x}-TRUNC({x}))=0.5,2*ROUND({x}/2,0),ROUND({x},0))",
}


class WorkingSheet:
    """The worksheet of a run's working, which is written when the object is created.

    The ratings that a game used are plain numbers. All that follows from them is formulas.
    """

    def __init__(self, workbook: Workbook, sheet: Worksheet, book: RuleBook, lines: pd.DataFrame) -> None:
        """Write the lines to the sheet, and then replace each figure that can be computed by its formula."""
        self.workbook = workbook
        system = system_of(book)
        self.tables: dict[Rows, str] = {}
        self.lookups: Worksheet | None = None
        self.last_cells: dict[int, str] = {}
        """The address of the cell with each seat's last rating."""
        lines = lines.assign(before=lines["rating"] - lines["change"])
        columns = ["list", "player", "date", "kind", "event", "opponent", *system.sheet, "before", "change", "rating"]
        table = translate_cells(lines[columns])
        positions = {name: index for index, name in enumerate(table.columns)}
        self.letters = {name: xl_col_to_name(index) for name, index in positions.items()}
        write_frame(workbook, sheet, table.rename(columns=heading))
        formulas_by_kind = {
            system.kind_name(kind): wording.cells for kind, wording in system.wordings.items() if wording.cells
        }
        seat, day = -1, None
        first_row = 2  # of the lines that the next total or rounding adds up
        is_team_share = False
        for row, line in enumerate(lines.to_dict("records"), 2):
            formulas = {"rating": "{before}+{change}"}
            rules = book.timeline[line["edition"]].values
            if line["seat"] == seat:
                formulas["before"] = f"{self.letters['rating']}{row - 1}"
            if (line["seat"], line["date"]) != (seat, day):
                seat, day = line["seat"], line["date"]
                first_row = row
            column_range = partial(self._column_range, first_row, row - 1)
            if line["kind"] in formulas_by_kind:
                formulas |= formulas_by_kind[line["kind"]](
                    SheetLine(line, rules, book, self._table_range, column_range)
                )
            elif line["kind"] == "rounding" and first_row < row and not is_team_share:
                total = f"SUM({column_range('change')})"
                formulas["change"] = _ROUNDING_FORMULAS[rules["rounding"]].format(x=f"ROUND({total},9)") + f"-{total}"
            if line["kind"] not in ("game", "event"):
                first_row = row + 1
            # A team's change is rounded before it is shared, which one member's lines cannot show.
            is_team_share = line.get("members", 1) > 1 and rules.get("period", "game") == "game"
            cells = {name: f"{letter}{row}" for name, letter in self.letters.items()}
            for name, formula in formulas.items():
                sheet.write_formula(row - 1, positions[name], formula.format(**cells), None, line[name])
            self.last_cells[seat] = f"'{sheet.name}'!{cells['rating']}"

    def _column_range(self, first: int, last: int, name: str) -> str:
        return f"{self.letters[name]}{first}:{self.letters[name]}{last}"

    def _table_range(self, table: Rows) -> str:
        """Return the range of a look-up table, writing it to the sheet of tables on first use."""
        if table not in self.tables:
            self.lookups = self.lookups or self.workbook.add_worksheet(say("Tables"))
            left = 3 * len(self.tables)
            for index, row in enumerate(((say("From"), say("Value")), *table)):
                for column, cell in enumerate(row, left):
                    write = self.lookups.write_string if isinstance(cell, str) else self.lookups.write_number
                    write(index, column, cell)
            self.lookups.set_column(left, left + 1, 14)
            self.tables[table] = (
                f"'{self.lookups.name}'!${xl_col_to_name(left)}$2:${xl_col_to_name(left + 1)}${len(table) + 1}"
            )
        return self.tables[table]

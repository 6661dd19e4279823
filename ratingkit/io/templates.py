"""Blank workbooks in which to enter results for a rule book."""

import io

from ratingkit.engine.systems import system_of
from ratingkit.io.writers.tables import new_workbook
from ratingkit.rules import RuleBook, load_rules


def template(book: RuleBook | str) -> bytes:
    """Return a blank XLSX with the columns that a book reads. Its cells are text, so that 1-0 stays 1-0."""
    system = system_of(load_rules(book))
    sheets = {
        "games": ["date", "event", "player1", "player2", "result", *system.template.games],
        "players": ["player", "rating", *system.template.players],
    }
    if system.prizes:
        sheets["awards"] = ["date", "player", "points", "reason"]
    target = io.BytesIO()
    with new_workbook(target) as workbook:
        for name, columns in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.set_column(0, len(columns) - 1, 18, workbook.add_format({"num_format": "@"}))
            sheet.write_row(0, 0, columns, workbook.add_format({"bold": True, "bottom": 1}))
            sheet.freeze_panes(1, 0)
    return target.getvalue()

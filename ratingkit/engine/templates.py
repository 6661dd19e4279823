"""Blank workbooks for a book's results."""

import io

from ratingkit.history.writers.tables import new_workbook

_TEMPLATES = {
    "elo": ("score1 score2", "games"),
    "fide": ("round time_control id1 id2", "id list games peak birth_year"),
    "fshr": ("round list", "list"),
    "league": ("round format category notice_hours", "old_rating old_prizes"),
    "backgammon": ("round format category list", "list"),
    "capital": ("round capital1 capital2", ""),
    "fibs": ("length", "experience"),
    "glicko2": ("", "rd volatility"),
}


def template(book: str) -> bytes:
    """A blank workbook with the columns that a book reads. Its cells are text, so that 1-0 stays 1-0."""
    games, players = _TEMPLATES[book.partition("@")[0]]
    sheets = {"games": f"date event player1 player2 result {games}", "players": f"player rating {players}"}
    target = io.BytesIO()
    with new_workbook(target) as workbook:
        for name, columns in {
            **sheets,
            **({"awards": "date player points reason"} if book == "league" else {}),
        }.items():
            sheet = workbook.add_worksheet(name)
            sheet.set_column(0, len(columns.split()) - 1, 18, workbook.add_format({"num_format": "@"}))
            sheet.write_row(0, 0, columns.split(), workbook.add_format({"bold": True, "bottom": 1}))
            sheet.freeze_panes(1, 0)
    return target.getvalue()

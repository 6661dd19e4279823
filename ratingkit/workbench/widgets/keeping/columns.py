"""The card on which a table's layout is changed: the row of its headings, and what each column holds."""

from collections.abc import Callable, Iterator
from functools import partial
from html import escape

from ratingkit.history.cells import truncate
from ratingkit.history.layout import Layout
from ratingkit.history.vocabulary import NATIONAL_STARTS
from ratingkit.io.finder import LaidOut
from ratingkit.io.roles import ROLES
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.controls import dropdown
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import box, hint, html, row, words

_SAMPLE_ROWS = 2
_COLUMNS_IN_SIGHT = 7
_MOST_COLUMNS = 80
_MOST_HEADER_ROWS = 20
_USUAL_ROLES = ("date", "player1", "player2", "result", "score1", "score2", "winner", "loser", "event", "round")
_UNUSUAL_ROLES = ("played", "unplayed", "match_score", "event_file", "played_late", "birth_year1", "birth_year2")
"""The roles of columns that only our own files have. They are offered to no column that lacks them."""
_ROLE_NAMES: dict[str, Message] = {
    "rated": msg("Rated? (yes or no)"),
    "unrated": msg("Not rated? (yes or no)"),
    "forfeit": msg("Forfeit? (yes or no)"),
    "tied": msg("Draw? (yes or no)"),
    "status": msg("Remark, such as “walkover”"),
    "given_name": msg("First name"),
    "patronymic": msg("Patronymic"),
}


def columns_card(table: LaidOut, change: Callable[[Layout], object], *, is_alone: bool) -> Element:
    """Describe a table's first rows under a choice of role for each column. `change` is given the new layout."""
    sheet, layout = table
    title = say("Columns of the sheet “{sheet}”", sheet=sheet.name) if sheet.name and not is_alone else say("Columns")
    rows = {n: str(n) for n, cells in enumerate(sheet.rows[: max(_MOST_HEADER_ROWS, layout.row)], 1) if any(cells)}

    def move_headings(number: int) -> None:
        cells = sheet.rows[number - 1] if number else [""] * max(map(len, sheet.rows))
        change(Layout(tuple(cells), () if number else tuple(cells), number, layout.kind))

    more = say("There are more columns to the right.") if len(layout.headings) > _COLUMNS_IN_SIGHT else ""
    label = say("The headings are in row")
    header_row = dropdown(label, rows | {0: say("none")}, layout.row, move_headings, "field inline short")
    return box(
        "card",
        box("row level", words(title, "heading"), header_row),
        box("roles", _columns(table, change), key=(layout.row, layout.headings)),
        row(hint(say("Later files with these headings will be read in the same way.")), hint(more)),
        key=sheet.name,
    )


def _columns(table: LaidOut, change: Callable[[Layout], object]) -> Iterator[Content]:
    sheet, layout = table
    sample = [cells for cells in sheet.rows[layout.row :] if any(cells)][:_SAMPLE_ROWS]

    def set_role(position: int, role: str) -> None:
        change(layout.with_role(position, role))

    for position, (title, role) in enumerate(zip(layout.headings[:_MOST_COLUMNS], layout.roles, strict=False)):
        cells = [truncate(text) for cells in sample for text in (cells[position : position + 1] or [""])]
        if title or role or any(cells):
            label = truncate(title) or say("column {n}", n=position + 1)
            roles = _role_names(layout.kind, role)
            chooser = dropdown(label, roles, role, partial(set_role, position), "field" if role else "field unused")
            markup = "".join(f'<div class="rk-cell">{escape(text) or "&nbsp;"}</div>' for text in cells)
            yield box("role", chooser, html(markup), key=position)


def _role_names(kind: str, current: str) -> dict[str, str]:
    """Return the roles on offer for a kind of table, the usual ones first."""
    roles = [role for role in (*_USUAL_ROLES, *ROLES[kind]) if role in ROLES[kind]]
    offered = (role for role in roles if role == current or role not in (*_UNUSUAL_ROLES, *NATIONAL_STARTS))
    return {"": say("Not used")} | {role: str(_ROLE_NAMES.get(role) or term(heading(role))) for role in offered}

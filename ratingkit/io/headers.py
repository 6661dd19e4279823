"""Finds the row of a sheet's headings: the one that the user has said, or the first that suggests the needed roles."""

from collections.abc import Sequence
from dataclasses import replace

from ratingkit.errors import InputError
from ratingkit.history.cells import truncate
from ratingkit.history.layout import Layout
from ratingkit.history.origins import Origin
from ratingkit.history.vocabulary import lookup_key
from ratingkit.io.legacy import legacy_roles
from ratingkit.io.roles import REQUIRED_ROLES, has_required_roles, suggested_roles
from ratingkit.io.sheets import HEAD_ROWS, Sheet
from ratingkit.text.headings import heading
from ratingkit.text.language import Text, msg

_MOST_HEADINGS = 500


class UnknownColumns(InputError):
    """An error for a table whose layout lacks a role that is needed."""


def given_layout(sheet: Sheet, kinds: Sequence[str], origin: Origin) -> Layout | None:
    """Return the first of the user's layouts whose headings are in the sheet, at the row where they are."""
    for layout in origin.layouts:
        for row, cells in enumerate(sheet.rows[:HEAD_ROWS] if layout.kind in kinds else (), 1):
            if layout.has_headings(cells) and origin.header_row in (None, row):
                headings = _headings(cells)
                roles = layout.roles and (*layout.roles, *[""] * len(headings))[: len(headings)]
                return replace(layout, headings=headings, roles=roles, row=row)
    return None


def find_layout(sheet: Sheet, kinds: Sequence[str], origin: Origin) -> Layout | None:
    """Return the suggested layout at the first row that has the needed roles of one of these kinds, or None."""
    for kind in kinds:
        rows = range(1, len(sheet.rows[:HEAD_ROWS]) + 1) if origin.header_row is None else [origin.header_row]
        fewest = min(map(len, REQUIRED_ROLES[kind]))
        single_column = None
        for row in (row for row in rows if 0 < row <= len(sheet.rows) and len(sheet.rows[row - 1]) >= fewest):
            layout = suggested_layout(sheet, row, kind, origin)
            if not has_required_roles(kind, layout.roles):
                continue
            if len(set(layout.roles) - {"", "given_name", "patronymic"}) > 1:
                return layout
            if origin.legacy or origin.header_row or not _is_title(sheet, row):
                single_column = single_column or layout
        layout = single_column or suggested_layout(sheet, 0, kind, origin)
        if has_required_roles(kind, layout.roles) and (layout.row or not origin.header_row):
            return layout
    return None


def suggested_layout(sheet: Sheet, row: int, kind: str, origin: Origin) -> Layout:
    """Return the roles that a row's cells suggest as headings. For row 0, they are those given by position."""
    if row:
        headings = _headings(sheet.rows[row - 1] if row <= len(sheet.rows) else [])
        roles = (legacy_roles if origin.legacy else suggested_roles)(headings[:_MOST_HEADINGS], kind, origin.columns)
        return Layout(headings, (*roles, *[""] * (len(headings) - len(roles))), row, kind)
    width = max(map(len, sheet.rows[:HEAD_ROWS]), default=0)
    return Layout(("",) * width, tuple(origin.columns.get(position, "") for position in range(width)), 0, kind)


def headless_layout(sheet: Sheet, kinds: Sequence[str], origin: Origin) -> Layout | None:
    """Return the first of the user's layouts that has no headings, and as many columns as the sheet."""
    width = max(map(len, sheet.rows[:HEAD_ROWS]), default=0)
    fitting = (layout for layout in origin.layouts if layout.kind in kinds and len(layout.roles) == width)
    return next((layout for layout in fitting if layout.row == 0), None)


def likeliest_layout(sheet: Sheet, kind: str, origin: Origin) -> Layout:
    """Return the suggested layout at the row that looks most like headings, for a sheet in which none will do."""
    if origin.header_row is not None or not sheet.rows:
        return suggested_layout(sheet, origin.header_row or 0, kind, origin)

    def likeness(layout: Layout) -> tuple[bool, int]:
        return not _is_title(sheet, layout.row), len(set(layout.roles) - {""})

    rows = range(1, len(sheet.rows[:HEAD_ROWS]) + 1)
    return max((suggested_layout(sheet, row, kind, origin) for row in rows), key=likeness)


def unknown_columns_error(place: Text, layout: Layout) -> UnknownColumns:
    """Return the error for a layout that lacks a needed role."""
    missing = min((sorted(required - set(layout.roles)) for required in REQUIRED_ROLES[layout.kind][:2]), key=len)
    return UnknownColumns(
        msg(
            "{place}: no column is named {missing}. The headings are: {headings}. "
            "Say what each column holds, or which row has the headings.",
            place=place,
            missing=[heading(role) for role in missing],
            headings=[truncate(cell) for cell in layout.headings if cell][:30] or [msg("none")],
        )
    )


def is_national_list(cells: Sequence[str]) -> bool:
    """Whether a header is that of a federation's list for Swiss-Manager, which has a file for each rating list."""
    return {"idno", "rtgnat"} <= set(map(lookup_key, cells[:30]))


def _headings(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in cells)


def _is_title(sheet: Sheet, row: int) -> bool:
    """Whether a row has at most half as many different cells as the fullest row below it."""
    counts = [len(set(cells) - {""}) for cells in sheet.rows[row - 1 : HEAD_ROWS]]
    return 2 * counts[0] <= max(counts)

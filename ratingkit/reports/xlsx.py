"""Write a report as a workbook: the report itself, the list, and the working as live formulas."""

import io

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.image import Image
from xlsxwriter.worksheet import Worksheet

from ratingkit.approvals.findings.blocks import PAGE_BREAK, Heading, Paragraph, Picture, ReportTable
from ratingkit.engine.run import Run
from ratingkit.io.writers.tables import EXCEL_ROWS, new_workbook, write_frame
from ratingkit.reports.document import Document, Room
from ratingkit.reports.live import WorkingSheet
from ratingkit.text.headings import heading, with_headings
from ratingkit.text.language import say

ROOM = Room(lines=100_000, is_own_sheet=True)
_PARAGRAPH_COLUMNS, _PARAGRAPH_CHARS = 8, 130
"""The columns that a paragraph spans, and the characters that fit in them."""
_WIDTHS = 26, 30, 15
_PAGE_ROWS = 70
_MAX_ROW_HEIGHT = 409
_PICTURE_PIXELS, _ROW_PIXELS, _SCREEN_DPI = 672, 20, 96
_STYLES: dict[str, dict[str, str | int]] = {
    "title": {"bold": True, "font_size": 16},
    "heading": {"bold": True, "font_size": 12, "font_color": "#0B4F79"},
    "head": {"bold": True, "bg_color": "#EBEBEB", "indent": 1},
    "figures": {"bold": True, "bg_color": "#EBEBEB", "align": "right"},
    "subheading": {"bold": True, "text_wrap": False},
    "cell": {"indent": 1},
    "note": {"italic": True},
    "small": {"font_size": 9},
    "plain": {},
    "lead": {},
}


def write(document: Document) -> bytes:
    """Return the document as an xlsx file, with sheets for the list and the working if the document has them."""
    target = io.BytesIO()
    with new_workbook(target) as workbook:
        _write_report_sheet(workbook, document)
        if document.run:
            _write_list_sheets(workbook, document.run, document.working)
        for number, sheet in enumerate(workbook.worksheets()):
            sheet.set_footer(f"&L&8{document.stamp}&R&8&P / &N")
            sheet.set_paper(9)
            sheet.fit_to_pages(1, 0)
            if number:
                sheet.set_landscape()
                sheet.freeze_panes(1, 0)
                sheet.repeat_rows(0)
    return target.getvalue()


def _write_list_sheets(workbook: Workbook, run: Run, lines: pd.DataFrame | None) -> None:
    """Write the list, and any lines of its working, to which its ratings then refer."""
    ratings = run.ratings.iloc[: EXCEL_ROWS - 1]
    sheet = workbook.add_worksheet(say("The list"))
    table = with_headings(ratings)
    write_frame(workbook, sheet, table)
    if lines is None:
        return
    working = WorkingSheet(workbook, workbook.add_worksheet(say("Calculation")), run.book, lines)
    column = list(table.columns).index(heading("rating"))
    for row, (seat, rating) in enumerate(zip(run.seats, ratings["rating"], strict=False), 1):
        if seat in working.last_cells and rating == rating:  # not NaN
            sheet.write_formula(row, column, working.last_cells[seat], None, rating)


def _write_report_sheet(workbook: Workbook, document: Document) -> None:
    """Write the document's blocks down one sheet, referring to another sheet for a long list."""
    sheet = workbook.add_worksheet(say("Report"))
    for column, width in enumerate(_WIDTHS):
        sheet.set_column(column, column if column < 2 else 20, width)
    sheet.hide_gridlines(2)
    styles = {
        name: workbook.add_format({"text_wrap": True, "valign": "top", **style}) for name, style in _STYLES.items()
    }
    row = 0

    def write_across(text: str, style: str, height: float = 15) -> None:
        nonlocal row
        sheet.merge_range(row, 0, row, _PARAGRAPH_COLUMNS - 1, "", styles[style])
        sheet.write_string(row, 0, text, styles[style])
        lines = sum(1 + int(len(line) * height / 15) // _PARAGRAPH_CHARS for line in text.split("\n"))
        sheet.set_row(row, min(_MAX_ROW_HEIGHT, height * lines))
        row += 1

    write_across(document.title, "title", 24)
    write_across(document.stamp, "heading" if document.draft else "small", 18)
    breaks = []
    for block in document.blocks:
        if block == PAGE_BREAK:
            breaks.append(row)
        elif isinstance(block, Heading):
            row += 1
            write_across(block.text, "heading", 18)
        elif isinstance(block, Paragraph):
            write_across(block.text, block.style)
        elif isinstance(block, Picture):
            row = _write_picture(sheet, row, block)
        elif len(block.grid.rows) > ROOM.lines:
            write_across(say("See the sheet “{name}”.", name=say("The list")), "plain")
        else:
            if block.role == "players" and len(block.grid.rows) > _PAGE_ROWS:
                sheet.repeat_rows(row)
            row = _write_table(workbook, sheet, styles, row, block)
    sheet.set_h_pagebreaks(breaks)


def _write_picture(sheet: Worksheet, top: int, picture: Picture) -> int:
    """Insert a picture at the row `top`, and return the row for the next block."""
    image = Image(io.BytesIO(picture.png()))
    image.description = say("Chart")
    scale = _PICTURE_PIXELS / (image.width * _SCREEN_DPI / image.x_dpi)
    sheet.insert_image(top, 0, image, {"x_scale": scale, "y_scale": scale})
    return top + int(_PICTURE_PIXELS * image.height / image.width / _ROW_PIXELS) + 2


def _write_table(workbook: Workbook, sheet: Worksheet, styles: dict[str, Format], top: int, table: ReportTable) -> int:
    """Write a table from the row `top` down, and return the row for the next block."""
    grid = table.grid
    formats = {}
    for column, text in enumerate(grid.headings):
        sheet.write_string(top, column, text, styles["figures" if grid.figures[column] else "head"])
        all_integers = all(number is None or number % 1 == 0 for number in grid.numbers.get(column, ()))
        formats[column] = workbook.add_format({"num_format": "0" if all_integers else "0.00##", "valign": "top"})
    for index, row in enumerate([grid.headings, *grid.rows]):
        # A row does not grow by itself for text that wraps.
        lines = max(1 + len(text) // (_WIDTHS[min(column, 2)] - 2) for column, text in enumerate(row))
        sheet.set_row(top + index, 15 * lines if len(row) == len(grid.headings) else 15)
    for index, row in enumerate(grid.rows):
        for column, text in enumerate(row):
            if column not in grid.numbers:
                sheet.write_string(top + 1 + index, column, text, styles["cell" if len(row) > 1 else "subheading"])
            elif (number := grid.numbers[column][index]) is not None:
                sheet.write_number(top + 1 + index, column, number, formats[column])
    return top + len(grid.rows) + 2

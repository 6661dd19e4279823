"""A report as a workbook: the report itself, the list, and the working in live formulas."""

import io
from typing import Any

from ratingkit.headings import heading, worded
from ratingkit.history.export import EXCEL_ROWS, new_workbook, write_frame
from ratingkit.language import say
from ratingkit.reports.document import Document, Heading, Paragraph, Picture, Table
from ratingkit.reports.live import Working
from ratingkit.reports.pictures import picture

MOST_LINES = 100_000
_COLUMNS, _LETTERS = 10, 16
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16},
    "heading": {"bold": True, "font_size": 12, "font_color": "#0B4F79"},
    "head": {"bold": True, "bg_color": "#EBEBEB"},
    "note": {"italic": True},
    "small": {"font_size": 9},
    **{name: {} for name in ("plain", "lead")},
}


def write(document: Document) -> bytes:
    target = io.BytesIO()
    with new_workbook(target) as workbook:
        _report(workbook, document)
        if document.run and document.working is not None:
            ratings = document.run.ratings.iloc[: EXCEL_ROWS - 1]
            sheet, table = workbook.add_worksheet(say("The list")), worded(ratings)
            write_frame(workbook, sheet, table)
            working = Working(workbook, workbook.add_worksheet(say("Working")), document.run.book, document.working)
            column = list(table.columns).index(heading("rating"))
            for row, (seat, rating) in enumerate(zip(document.run.seats, ratings["rating"], strict=False), 1):
                if seat in working.last_cells and rating == rating:
                    sheet.write_formula(row, column, working.last_cells[seat], None, rating)
        for number, sheet in enumerate(workbook.worksheets()):
            sheet.set_footer(f"&L&8{document.stamp}&R&8&P / &N")
            sheet.set_paper(9)
            sheet.fit_to_pages(1, 0)
            if number:
                sheet.set_landscape()
                sheet.freeze_panes(1, 0)
                sheet.repeat_rows(0)
    return target.getvalue()


def _report(workbook: Any, document: Document) -> None:
    sheet = workbook.add_worksheet(say("Report"))
    sheet.set_column(0, _COLUMNS + 5, _LETTERS)
    sheet.hide_gridlines(2)
    styles = {
        name: workbook.add_format({**style, "text_wrap": True, "valign": "top"}) for name, style in _STYLES.items()
    }
    row = 0

    def across(text: str, style: str, height: float = 15) -> None:
        nonlocal row
        sheet.merge_range(row, 0, row, _COLUMNS - 1, "", styles[style])
        sheet.write_string(row, 0, text, styles[style])
        sheet.set_row(
            row,
            min(
                409,
                height * sum(1 + int(len(line) * height / 15) // (_COLUMNS * _LETTERS) for line in text.split("\n")),
            ),
        )
        row += 1

    across(document.title, "title", 24)
    across(document.stamp, "heading" if document.draft else "small", 18)
    for block in document.blocks:
        if isinstance(block, Heading):
            row += 1
            across(block.text, "heading", 18)
        elif isinstance(block, Paragraph):
            across(block.text, block.style)
        elif isinstance(block, Picture):
            drawn = picture(block.chart)
            sheet.insert_image(row, 0, "chart.png", {"image_data": io.BytesIO(drawn), "description": say("Chart")})
            row += int.from_bytes(drawn[20:24]) * 96 // 200 // 20 + 2
        elif block.role == "working" or len(block.grid.rows) > MOST_LINES:
            across(
                say("See the sheet “{name}”.", name=say("Working") if block.role == "working" else say("The list")),
                "plain",
            )
        else:
            row = _table(workbook, sheet, styles, row, block)


def _table(workbook: Any, sheet: Any, styles: dict[str, Any], top: int, table: Table) -> int:
    grid = table.grid
    for column, text in enumerate(grid.headings):
        sheet.write_string(top, column, text, styles["head"])
    for column in range(len(grid.headings)):
        numbers = grid.numbers.get(column)
        style = styles["plain"]
        if numbers is not None:
            style = workbook.add_format(
                {"num_format": "0" if all(n is None or n % 1 == 0 for n in numbers) else "0.0###", "valign": "top"}
            )
        for at, row in enumerate(grid.rows):
            if numbers is not None and numbers[at] is not None:
                sheet.write_number(top + 1 + at, column, numbers[at], style)
            elif numbers is None and column < len(row):
                sheet.write_string(top + 1 + at, column, row[column], style if len(row) == len(grid.headings) else None)
    return top + len(grid.rows) + 2

"""A report as PDF/A, in which a missing glyph is an error and not a silent box."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from ratingkit.errors import InputError
from ratingkit.reports.document import Block, Document, Picture, ReportTable
from ratingkit.reports.lines import ColumnSpan, Ruler
from ratingkit.study.pictures import picture
from ratingkit.text.language import current_language, msg

MOST_LINES = 25_000
MOST_ROWS = 70_000
"""In all the tables of a report, which then takes about 1.5 GB."""
_SHORT_ROWS = 500
"""A report with more rows sets them as lines of text, and goes without the tags that are most of a PDF's size."""
_TEXT_WIDTH, _INSET, _INDENT = 493.2, 3, 10
"""Points. A text that follows a figure is indented."""


def write(document: Document) -> bytes:
    rows = [row for block in document.blocks if isinstance(block, ReportTable) for row in block.grid.rows]
    if len(rows) > MOST_ROWS:
        problem = msg(
            "A PDF holds at most {most:,} rows of tables, and this report has {n:,}. Choose another format.",
            most=MOST_ROWS,
            n=len(rows),
        )
        raise InputError(problem)
    long = len(rows) > _SHORT_ROWS
    ruler = Ruler((text for row in rows for text in row), current_language()) if long else None
    with TemporaryDirectory() as name:
        folder = Path(name)
        whole = {
            "title": document.title,
            "stamp": document.stamp,
            "draft": document.draft,
            "lang": current_language(),
            "long": long,
            "inset": _INSET,
            "blocks": [
                {"kind": type(block).__name__, **_fields(block, folder / f"{number}.png", ruler)}
                for number, block in enumerate(document.blocks)
            ],
        }
        data = re.sub(r"(?<!\\)((?:\\\\)*)\\(u00[01].|[bf])", r"\1 ", json.dumps(whole, ensure_ascii=False))
        (folder / "report.json").write_text(data, "utf-8")
        (folder / "report.typ").write_bytes(Path(__file__).with_name("report.typ").read_bytes())
        try:
            return bytes(typst.compile(str(folder / "report.typ"), pdf_standards="a-2b", pdf_tags=not long) or b"")
        except typst.TypstError as error:
            problem = msg(
                "The PDF could not be made: {cause}. Install a font that has these letters, or choose DOCX or HTML.",
                cause=str(error),
            )
            raise InputError(problem) from None


def _fields(block: Block, image: Path, ruler: Ruler | None) -> dict[str, object]:
    """What report.typ needs of a block. A chart is drawn into `image`."""
    if isinstance(block, Picture):
        image.write_bytes(picture(block.chart))
        return {"file": image.name}
    return _table(block, ruler) if isinstance(block, ReportTable) else block._asdict()


def _table(table: ReportTable, ruler: Ruler | None) -> dict[str, object]:
    """A table's measures in points, and its rows under their subheadings: as cells, or with a ruler as lines."""
    grid, signed = table.grid, table.role == "signatures"
    indents = [_INDENT if before and not figure else _INSET for before, figure in pairwise([False, *grid.figures])]
    letters = [own + (indent - _INSET) / 5 for own, indent in zip(table.widths(), indents, strict=True)]
    size = min(9, 1020 / sum(letters))
    columns = [_TEXT_WIDTH * own / max(sum(letters), 0 if signed else 60) for own in letters]
    rows = [row for row in grid.rows if len(row) == len(columns)]
    places = [
        ColumnSpan((end - width + indent) / size, (end - _INSET) / size, figure)
        for end, width, indent, figure in zip(accumulate(columns), columns, indents, grid.figures, strict=True)
    ]
    written = iter(ruler.lines(rows, places) if ruler else rows)
    sections: list[tuple[str | None, list[Sequence[str]]]] = [(None, [])]
    for row in grid.rows:
        if len(row) == len(columns):
            sections[-1][1].append(next(written))
        else:
            sections.append((row[0], []))
    return {
        "headings": grid.headings,
        "figures": grid.figures,
        "size": size,
        "columns": columns,
        "indents": indents,
        "padding": 10 if signed else _INSET,
        "breakable": len(grid.rows) > 12,
        "sections": sections,
    }

"""Write a report as PDF/A, in which a missing glyph is an error and not a silent box."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from ratingkit.approvals.findings.blocks import Block, Picture, ReportTable
from ratingkit.errors import InputError
from ratingkit.reports.document import Document, Room
from ratingkit.reports.lines import ColumnSpan, Ruler
from ratingkit.text.language import current_language, msg

ROOM = Room(lines=25_000)
MAX_ROWS = 70_000
"""The limit for all the tables of a report together. At the limit, writing takes about 1.5 GB."""
_SHORT_ROWS = 500
"""A report with more rows sets them as lines of text, and goes without the tags that are most of a PDF's size."""
_TEXT_WIDTH, _INSET, _INDENT = 493.2, 3, 10
"""Points. A text that follows a figure is indented."""
_EMOJI = re.compile("[\U0001f000-\U0001faff\u2300-\u23ff\u2600-\u2653\u2668-\u27bf\u2b00-\u2bff\ufe0f\u200d]")
"""Few computers have a font for these that a PDF can hold. Chess pieces and suits of cards are not among them."""


def write(document: Document) -> bytes:
    """Return the document as a PDF typeset by Typst. Raise `InputError` if it has too many rows or cannot be set."""
    rows = [row for block in document.blocks if isinstance(block, ReportTable) for row in block.grid.rows]
    if len(rows) > MAX_ROWS:
        problem = msg(
            "A PDF holds at most {most:,} rows of tables, and this report has {n:,}. Choose another format.",
            most=MAX_ROWS,
            n=len(rows),
        )
        raise InputError(problem)
    is_long = len(rows) > _SHORT_ROWS
    ruler = Ruler((text for row in rows for text in row), current_language()) if is_long else None
    with TemporaryDirectory() as name:
        folder = Path(name)
        fields = {
            "title": document.title,
            "stamp": document.stamp,
            "draft": document.draft,
            "lang": current_language(),
            "long": is_long,
            "inset": _INSET,
            "blocks": [
                {"kind": block.kind, **_block_fields(block, folder / f"{number}.png", ruler)}
                for number, block in enumerate(document.blocks)
            ],
        }
        # Replace JSON's escapes of control characters with spaces.
        data = re.sub(r"(?<!\\)((?:\\\\)*)\\(u00[01].|[bf])", r"\1 ", json.dumps(fields, ensure_ascii=False))
        (folder / "report.json").write_text(_EMOJI.sub(_emoji_name, data), "utf-8")
        (folder / "report.typ").write_bytes(Path(__file__).with_name("report.typ").read_bytes())
        try:
            return bytes(typst.compile(str(folder / "report.typ"), pdf_standards="a-2b", pdf_tags=not is_long) or b"")
        except typst.TypstError as error:
            problem = msg(
                "The PDF could not be made: {cause}. Install a font that has these letters, or choose DOCX or HTML.",
                cause=str(error),
            )
            raise InputError(problem) from None


def _emoji_name(match: re.Match[str]) -> str:
    """Return an emoji's name in brackets, or nothing for a mark that only shapes one."""
    return f"[{unicodedata.name(match[0], '').lower()}]" if unicodedata.category(match[0]) == "So" else ""


def _block_fields(block: Block, image: Path, ruler: Ruler | None) -> dict[str, object]:
    """Return what report.typ needs of a block. A chart is drawn into the file `image`."""
    if isinstance(block, Picture):
        image.write_bytes(block.png())
        return {"file": image.name}
    return _table_fields(block, ruler) if isinstance(block, ReportTable) else asdict(block)


def _table_fields(table: ReportTable, ruler: Ruler | None) -> dict[str, object]:
    """Return a table's sizes in points, and its rows by subheading: as cells, or as lines if there is a ruler."""
    grid = table.grid
    is_signatures = table.role == "signatures"
    indents = [_INDENT if before and not figure else _INSET for before, figure in pairwise([False, *grid.figures])]
    char_widths = [chars + (indent - _INSET) / 5 for chars, indent in zip(table.widths(), indents, strict=True)]
    size = min(9, 1020 / sum(char_widths))
    columns = [_TEXT_WIDTH * chars / max(sum(char_widths), 0 if is_signatures else 60) for chars in char_widths]
    rows = [row for row in grid.rows if len(row) == len(columns)]
    spans = [
        ColumnSpan((end - width + indent) / size, (end - _INSET) / size, figure)
        for end, width, indent, figure in zip(accumulate(columns), columns, indents, grid.figures, strict=True)
    ]
    body_rows = iter(ruler.lines(rows, spans) if ruler else rows)
    sections: list[tuple[str | None, list[Sequence[str]]]] = [(None, [])]
    for row in grid.rows:
        if len(row) == len(columns):
            sections[-1][1].append(next(body_rows))
        else:
            sections.append((row[0], []))
    return {
        "headings": grid.headings,
        "figures": grid.figures,
        "size": size,
        "columns": columns,
        "indents": indents,
        "padding": 10 if is_signatures else _INSET,
        "breakable": len(grid.rows) > 12,
        "sections": sections,
    }

"""A report as a Word document."""

import io
from html import escape
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Pt

from ratingkit.papers.reports.document import PAGE_BREAK, Document, Heading, Paragraph, Picture, Table, printable
from ratingkit.papers.reports.pictures import picture

MOST_LINES = 25_000
_TEXT_WIDTH = 9860
"""Twentieths of a point, between the margins of an A4 page."""


def write(document: Document) -> bytes:
    word = docx.Document()
    word.core_properties.title, word.core_properties.author, word.core_properties.comments = (
        printable(document.title)[:250],
        "",
        "",
    )
    section = word.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.header_distance = section.footer_distance = Cm(0.8)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(1.8)
    styles: Any = word.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    styles["Title"].font.size, styles["Footer"].font.size = Pt(20), Pt(8)
    styles["Normal"].paragraph_format.space_after = Pt(4)
    cell = styles.add_style("Cell", 1)
    cell.font.name, cell.font.size, cell.paragraph_format.space_after, cell.paragraph_format.line_spacing = (
        "Calibri",
        Pt(8),
        Pt(0),
        1,
    )
    footer = section.footer.paragraphs[0]
    footer.text = document.stamp + " · "
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    if document.draft:
        section.header.paragraphs[0].add_run(document.stamp).bold = True
    word.add_heading(printable(document.title), 0)
    for block in document.blocks:
        if isinstance(block, Heading):
            word.add_heading(printable(block.text), block.level)
        elif block == PAGE_BREAK:
            word.add_page_break()  # type: ignore[no-untyped-call]
        elif isinstance(block, Paragraph):
            run = word.add_paragraph(style="Quote" if block.style == "note" else None).add_run(printable(block.text))
            run.font.size = {"lead": Pt(12), "small": Pt(9)}.get(block.style)
        elif isinstance(block, Picture):
            for above in word.paragraphs[-2:]:
                above.paragraph_format.keep_with_next = True
            word.add_picture(io.BytesIO(picture(block.chart)), width=Cm(17.4))
        else:
            word.paragraphs[-1].paragraph_format.keep_with_next = True
            table = parse_xml(_table(block))
            parts, table[:] = list(table), []
            word.add_paragraph()._p.addprevious(table)
            table.extend(parts)  # row by row: lxml takes quadratic time to move a whole table between documents
    target = io.BytesIO()
    word.save(target)
    return target.getvalue()


def _table(table: Table) -> str:
    """The table's XML. python-docx would take minutes to build a long one cell by cell."""
    grid, letters = table.grid, table.widths()
    widths = [round(_TEXT_WIDTH * own / max(sum(letters), 60)) for own in letters]

    def cell(text: str, right: bool, bold: bool = False, extra: str = "") -> str:
        layout = "<w:keepNext/>" * (bold or table.role == "signatures") + '<w:jc w:val="right"/>' * right
        look = "<w:b/>" * bold + '<w:sz w:val="13"/>' * (bold and right and sum(letters) > 100)
        run = f'<w:r>{look and f"<w:rPr>{look}</w:rPr>"}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'
        properties = extra and f"<w:tcPr>{extra}</w:tcPr>"
        return f'<w:tc>{properties}<w:p><w:pPr><w:pStyle w:val="Cell"/>{layout}</w:pPr>{run}</w:p></w:tc>'

    shaded = '<w:shd w:val="clear" w:fill="EBEBEB"/>'
    head = "".join(cell(text, right, True, shaded) for text, right in zip(grid.headings, grid.figures, strict=True))
    opening = "<w:tr><w:trPr><w:cantSplit/>" + '<w:trHeight w:val="560"/>' * (table.role == "signatures") + "</w:trPr>"
    rows = (
        cell(row[0], False, True, f'<w:gridSpan w:val="{len(widths)}"/>')
        if len(row) < len(widths)
        else "".join(map(cell, row, grid.figures))
        for row in grid.rows
    )
    rules = "".join(f'<w:{side} w:val="single" w:sz="2" w:color="BEBEBE"/>' for side in ("top", "bottom", "insideH"))
    margins = "".join(
        f'<w:{side} w:w="{size}" w:type="dxa"/>'
        for side, size in (("top", 20), ("left", 50), ("bottom", 20), ("right", 50))
    )
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return printable(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{rules}</w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{columns}</w:tblGrid>'
        f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{head}</w:tr>{''.join(f'{opening}{row}</w:tr>' for row in rows)}</w:tbl>"
    )

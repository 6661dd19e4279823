"""Write a report as a Word document."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from html import escape

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_BREAK
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt
from docx.text.run import Run

from ratingkit.approvals.findings.blocks import PAGE_BREAK, Heading, Paragraph, Picture, ReportTable
from ratingkit.reports.document import Document, Room, printable
from ratingkit.text.language import current_language

ROOM = Room(lines=25_000)
_TEXT_WIDTH = 9860
"""Twentieths of a point, between the margins of an A4 page."""
_LANGUAGE_TAGS = {"en": "en-GB", "ru": "ru-RU"}


def write(document: Document) -> bytes:
    """Return the document as an A4 Word file, with its stamp and the page number in the footer."""
    word = docx.Document()
    _set_language_and_layout(word)
    word.core_properties.title = printable(document.title)[:250]
    word.core_properties.author = word.core_properties.comments = ""
    section = word.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.header_distance = section.footer_distance = Cm(0.8)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(1.8)
    styles = word.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    styles["Title"].font.size = Pt(20)
    styles["Footer"].font.size = Pt(8)
    styles["Normal"].paragraph_format.space_after = Pt(4)
    cell = styles.add_style("Cell", 1)
    cell.font.name, cell.font.size = "Calibri", Pt(8)
    cell.paragraph_format.space_after = Pt(0)
    cell.paragraph_format.line_spacing = 1
    footer = section.footer.paragraphs[0]
    footer.text = document.stamp + " · "
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    if document.draft:
        section.header.paragraphs[0].add_run(document.stamp).bold = True
    _add_blocks(word, document)
    target = io.BytesIO()
    word.save(target)
    return _fill_tables(target, [block for block in document.blocks if isinstance(block, ReportTable)])


def _fill_tables(saved: io.BytesIO, tables: Sequence[ReportTable]) -> bytes:
    """Return the saved file with its empty tables filled in. As python-docx's elements, a row would take 15 KB."""
    target = io.BytesIO()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            first, *rest = old.read(name).split(b"<w:tbl/>") if name == "word/document.xml" else [old.read(name)]
            with new.open(name, "w") as part:
                part.write(first)
                for table, after in zip(tables, rest, strict=False):
                    part.writelines(printable(piece).encode() for piece in _table_xml(table))
                    part.write(after)
    return target.getvalue()


def _set_language_and_layout(word: WordFile) -> None:
    """Set the language for Word's spelling check, and ask for its present layout and not that of 2007."""
    word.core_properties.language = language = _LANGUAGE_TAGS[current_language()]
    settings = word.settings.element
    for tag in (*word.styles.element.iter(qn("w:lang")), *settings.iter(qn("w:themeFontLang"))):
        tag.set(qn("w:val"), language)
    for setting in settings.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")


def _add_blocks(word: WordFile, document: Document) -> None:
    """Add the title and the blocks, with an empty placeholder for each table.

    Everything is inserted before a closing paragraph, since python-docx searches the whole text to add at its end.
    """
    end = word.add_paragraph()
    styles = {name: word.styles[name].style_id for name in ("Title", "Quote", "Heading 1", "Heading 2")}
    paragraphs = []

    def add(text: str = "", style: str = "") -> Run:
        paragraphs.append(end.insert_paragraph_before())
        paragraphs[-1]._p.style = styles.get(style)
        return paragraphs[-1].add_run(printable(text))

    add(document.title, "Title")
    for block in document.blocks:
        if isinstance(block, Heading):
            add(block.text, f"Heading {block.level}")
        elif block == PAGE_BREAK:
            add().add_break(WD_BREAK.PAGE)
        elif isinstance(block, Paragraph):
            run = add(block.text, "Quote" if block.style == "note" else "")
            run.font.size = {"lead": Pt(12), "small": Pt(9)}.get(block.style)
        elif isinstance(block, Picture):
            for above in paragraphs[-2:]:
                above.paragraph_format.keep_with_next = True
            add().add_picture(io.BytesIO(block.png()), width=Cm(17.4))
        else:
            paragraphs[-1].paragraph_format.keep_with_next = True
            end._p.addprevious(OxmlElement("w:tbl"))
            add()
    end._p.getparent().remove(end._p)


def _table_xml(table: ReportTable) -> Iterator[str]:
    """Yield the table's XML, row by row. python-docx would take minutes to build a long one cell by cell."""
    grid = table.grid
    char_widths = table.widths()
    widths = [round(_TEXT_WIDTH * chars / max(sum(char_widths), 60)) for chars in char_widths]

    def cell(text: str, right: bool, bold: bool = False, extra: str = "") -> str:
        layout = "<w:keepNext/>" * (bold or table.role == "signatures") + '<w:jc w:val="right"/>' * right
        font = "<w:b/>" * bold + '<w:sz w:val="13"/>' * (bold and right and sum(char_widths) > 100)
        run = f'<w:r>{font and f"<w:rPr>{font}</w:rPr>"}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'
        properties = extra and f"<w:tcPr>{extra}</w:tcPr>"
        return f'<w:tc>{properties}<w:p><w:pPr><w:pStyle w:val="Cell"/>{layout}</w:pPr>{run}</w:p></w:tc>'

    shaded = '<w:shd w:val="clear" w:fill="EBEBEB"/>'
    head = "".join(cell(text, right, True, shaded) for text, right in zip(grid.headings, grid.figures, strict=True))
    row_start = (
        "<w:tr><w:trPr><w:cantSplit/>" + '<w:trHeight w:val="560"/>' * (table.role == "signatures") + "</w:trPr>"
    )
    rows = (
        cell(row[0], False, True, f'<w:gridSpan w:val="{len(widths)}"/>')
        if len(row) < len(widths)
        else "".join(map(cell, row, grid.figures))
        for row in grid.rows
    )
    borders = "".join(f'<w:{side} w:val="single" w:sz="2" w:color="BEBEBE"/>' for side in ("top", "bottom", "insideH"))
    margins = "".join(
        f'<w:{side} w:w="{size}" w:type="dxa"/>'
        for side, size in (("top", 20), ("left", 50), ("bottom", 20), ("right", 50))
    )
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    yield (
        f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{borders}</w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{columns}</w:tblGrid>'
        f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{head}</w:tr>"
    )
    yield from (f"{row_start}{row}</w:tr>" for row in rows)
    yield "</w:tbl>"

"""Read workbooks (xlsx, xls, ods) as sheets of text cells."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from html import unescape
from posixpath import basename
from typing import Any

from ratingkit.errors import InputError
from ratingkit.history.cells import cell_text
from ratingkit.history.origins import Upload
from ratingkit.io.sheets import MAX_CELLS, Grid, Sheet, damaged_file_error, read_member, too_many_cells_error
from ratingkit.io.table import NO_VALUE
from ratingkit.text.language import msg

CellAddress = tuple[int, int]
"""A row and a column, counted from 0."""
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_FILLED = re.compile(rb'c r="([A-Z]{1,3})\d+"[^>]*(?<!/)>')
_UNCOMPUTED = re.compile(
    rb'c r="([A-Z]{1,3})(\d+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^/]*?>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_SPARE_CELLS = 2_000_000
"""How many empty cells a workbook may have around its filled ones, beyond fifty for each of those."""


@dataclass
class SheetDetails:
    """The facts about a sheet that calamine does not report, read from its XML.

    `errors` holds the text of the cells that have no value, and `filled` counts the non-empty cells.
    """

    merged: list[tuple[CellAddress, CellAddress]] = field(default_factory=list)
    errors: dict[CellAddress, str] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    filled: int = 0
    height: int = 0
    width: int = 0


def workbook_sheets(upload: Upload, archive: zipfile.ZipFile | None) -> list[Sheet]:
    """Return a workbook's sheets, with merged cells filled. `archive` is None for an xls, which is not a zip."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    cached_text = lru_cache(4096, typed=True)(cell_text)  # days and results repeat

    def text(cell: Hashable) -> str:
        return cell.value if isinstance(cell, CellError) else cached_text(cell)

    sheets = []
    try:
        is_ods = archive is not None and "content.xml" in archive.namelist()
        details_by_sheet = (_ods_details if is_ods else _xlsx_details)(archive, upload.name) if archive else {}
        _check_extent(details_by_sheet, upload.name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        for metadata in workbook.sheets_metadata:
            if metadata.visible != SheetVisibleEnum.Visible:
                sheets.append(Sheet(upload.name, metadata.name, [], hidden=True))
                continue
            sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=not is_ods)
            details = details_by_sheet.get(metadata.name, SheetDetails())
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for cells in rows:  # in place, or garbage collection takes longer than the reading
                cells[:] = [cell.strip() if type(cell) is str else text(cell) for cell in cells]
            for (row, column), error in details.errors.items():
                if row < len(rows):
                    rows[row] += [""] * (column + 1 - len(rows[row]))
                    rows[row][column] = error
            _fill_merged_cells(rows, details.merged if is_ods else sheet.merged_cell_ranges or ())
            hidden = [row for row in details.hidden_rows if row <= len(rows) and any(rows[row - 1])]
            sheets.append(Sheet(upload.name, metadata.name, rows, hidden_rows=hidden))
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # a panic in calamine's Rust is no Exception
        raise damaged_file_error(upload.name) from None
    return sheets


def _fill_merged_cells(rows: Grid, ranges: Iterable[tuple[CellAddress, CellAddress]]) -> None:
    """Copy the top left cell of each merged range into the rest of the range."""
    for (top, left), (bottom, right) in ranges:
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])


def _check_extent(details_by_sheet: dict[str, SheetDetails], file: str) -> None:
    """Raise `InputError` if the sheets are too large or too sparse.

    calamine allocates a sheet's whole rectangle, so one stray cell in a far corner would end the process.
    """
    spare = _SPARE_CELLS
    for name, details in details_by_sheet.items():
        if details.height * details.width > MAX_CELLS:
            raise too_many_cells_error(file)
        spare -= max(details.height * details.width - 50 * details.filled, 0)
        if spare < 0:
            problem = msg(
                '{file}, sheet "{sheet}": something is typed far from the table, as far as row {row} and column '
                "{column}. Delete the rows and columns around the table, or save it as CSV.",
                file=file,
                sheet=name,
                row=details.height,
                column=details.width,
            )
            raise InputError(problem)


def _column_number(letters: bytes) -> int:
    """Convert a column's letters to its number: A is 1."""
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)


def _xlsx_details(archive: zipfile.ZipFile, file: str) -> dict[str, SheetDetails]:
    """Scan each sheet of an xlsx file for its size, its hidden rows, and formulas that have no stored value."""
    names = _sheet_names(archive, file)
    details_by_sheet = {}
    for part in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
            content = read_member(archive, part, file)
            details = details_by_sheet[names.get(basename(part), part)] = SheetDetails()
            columns = _FILLED.findall(content)
            details.filled = len(columns)
            details.width = max(map(_column_number, set(columns)), default=0)
            last = max(content.rfind(b"v>"), content.rfind(b"is>"), 0)
            details.height = max(map(int, re.findall(rb'row r="(\d+)"', content[:last])), default=0)
            if b"<f" in content:
                details.errors = {
                    (int(row) - 1, _column_number(letters) - 1): NO_VALUE
                    for letters, row in _UNCOMPUTED.findall(content)
                }
            if b" hidden=" in content:
                details.hidden_rows = list(map(int, re.findall(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"', content)))
    return details_by_sheet


def _sheet_names(archive: zipfile.ZipFile, file: str) -> dict[str, str]:
    """Map the name of each worksheet's XML file to the sheet's name."""

    def elements(part: str, tag: str) -> list[dict[str, str]]:
        xml = read_member(archive, part, file).decode() if part in archive.namelist() else ""
        matches = re.findall(rf'<(?:\w+:)?{tag}((?:\s+[\w:]+="[^"]*")+)', xml)
        return [dict(re.findall(r'(\w+)="([^"]*)"', attributes)) for attributes in matches]

    parts = {link["Id"]: basename(link["Target"]) for link in elements("xl/_rels/workbook.xml.rels", "Relationship")}
    return {
        parts.get(sheet.get("id", ""), ""): unescape(sheet["name"]) for sheet in elements("xl/workbook.xml", "sheet")
    }


def _ods_details(archive: zipfile.ZipFile, file: str) -> dict[str, SheetDetails]:
    """Scan each sheet of an ods file for its size, its hidden rows, and its merged and error cells."""
    from lxml import etree

    details_by_sheet: dict[str, SheetDetails] = defaultdict(SheetDetails)
    root = etree.fromstring(read_member(archive, "content.xml", file), etree.XMLParser(resolve_entities=False))
    for table in root.iter(_TABLE + "table"):
        top = 0
        details = details_by_sheet[table.get(_TABLE + "name")]
        for row in table.iter(_TABLE + "table-row"):
            left = 0
            next_top = top + int(row.get(_TABLE + "number-rows-repeated", 1))
            if row.get(_TABLE + "visibility") in ("collapse", "filter"):
                details.hidden_rows.append(top + 1)
            for cell in row:
                down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if down * across > 1:
                    details.merged.append(((top, left), (top + down - 1, left + across - 1)))
                if cell.get(_CALC_TYPE) == "error":
                    details.errors[top, left] = "".join(cell.itertext())
                left += int(cell.get(_TABLE + "number-columns-repeated", 1))
                if len(cell):
                    details.filled += 1
                    details.height = next_top
                    details.width = max(details.width, left)
            top = next_top
    return details_by_sheet

"""Workbooks (xlsx, xls, ods) as grids of texts."""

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
from ratingkit.io.sheets import MOST_CELLS, Grid, Sheet, damaged, too_many_cells, unzipped
from ratingkit.io.table import NO_VALUE
from ratingkit.text.language import msg

Spot = tuple[int, int]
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
class Extras:
    """What a sheet's XML says, and calamine does not tell."""

    merged: list[tuple[Spot, Spot]] = field(default_factory=list)
    faulty: dict[Spot, str] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    filled: int = 0
    height: int = 0
    width: int = 0


def workbook_sheets(upload: Upload, archive: zipfile.ZipFile | None) -> list[Sheet]:
    """Each sheet, with merged cells filled. An xls is no archive."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    written = lru_cache(4096, typed=True)(cell_text)  # days and results repeat

    def text(cell: Hashable) -> str:
        return cell.value if isinstance(cell, CellError) else written(cell)

    sheets = []
    try:
        is_ods = archive is not None and "content.xml" in archive.namelist()
        extras = (_of_ods if is_ods else _of_xlsx)(archive, upload.name) if archive else {}
        _check_extent(extras, upload.name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                sheets.append(Sheet(upload.name, about.name, [], hidden=True))
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
            own = extras.get(about.name, Extras())
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for cells in rows:  # in place, or the collector of garbage takes longer than the reading
                cells[:] = [cell.strip() if type(cell) is str else text(cell) for cell in cells]
            for (row, column), fault in own.faulty.items():
                if row < len(rows):
                    rows[row] += [""] * (column + 1 - len(rows[row]))
                    rows[row][column] = fault
            _fill_merged_cells(rows, own.merged if is_ods else sheet.merged_cell_ranges or ())
            hidden = [row for row in own.hidden_rows if row <= len(rows) and any(rows[row - 1])]
            sheets.append(Sheet(upload.name, about.name, rows, hidden_rows=hidden))
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # a panic in calamine's Rust is no Exception
        raise damaged(upload.name) from None
    return sheets


def _fill_merged_cells(rows: Grid, ranges: Iterable[tuple[Spot, Spot]]) -> None:
    """Copy the top left cell of each merged range into the rest of the range."""
    for (top, left), (bottom, right) in ranges:
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])


def _check_extent(extras: dict[str, Extras], file: str) -> None:
    """calamine makes room for a sheet's whole rectangle, so one stray cell in a far corner would end the process."""
    spare = _SPARE_CELLS
    for name, own in extras.items():
        if own.height * own.width > MOST_CELLS:
            raise too_many_cells(file)
        spare -= max(own.height * own.width - 50 * own.filled, 0)
        if spare < 0:
            problem = msg(
                '{file}, sheet "{sheet}": something is typed far from the table, as far as row {row} and column '
                "{column}. Delete the rows and columns around the table, or save it as CSV.",
                file=file,
                sheet=name,
                row=own.height,
                column=own.width,
            )
            raise InputError(problem)


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)


def _of_xlsx(archive: zipfile.ZipFile, file: str) -> dict[str, Extras]:
    names, extras = _sheet_names(archive, file), {}
    for part in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
            content = unzipped(archive, part, file)
            own = extras[names.get(basename(part), part)] = Extras()
            columns = _FILLED.findall(content)
            own.filled, own.width = len(columns), max(map(_column, set(columns)), default=0)
            last = max(content.rfind(b"v>"), content.rfind(b"is>"), 0)
            own.height = max(map(int, re.findall(rb'row r="(\d+)"', content[:last])), default=0)
            if b"<f" in content:
                own.faulty = {(int(row) - 1, _column(at) - 1): NO_VALUE for at, row in _UNCOMPUTED.findall(content)}
            if b" hidden=" in content:
                own.hidden_rows = list(map(int, re.findall(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"', content)))
    return extras


def _sheet_names(archive: zipfile.ZipFile, file: str) -> dict[str, str]:
    """Each sheet's name, by the name of its part."""

    def elements(part: str, tag: str) -> list[dict[str, str]]:
        xml = unzipped(archive, part, file).decode() if part in archive.namelist() else ""
        found = re.findall(rf'<(?:\w+:)?{tag}((?:\s+[\w:]+="[^"]*")+)', xml)
        return [dict(re.findall(r'(\w+)="([^"]*)"', attributes)) for attributes in found]

    parts = {own["Id"]: basename(own["Target"]) for own in elements("xl/_rels/workbook.xml.rels", "Relationship")}
    return {parts.get(own.get("id", ""), ""): unescape(own["name"]) for own in elements("xl/workbook.xml", "sheet")}


def _of_ods(archive: zipfile.ZipFile, file: str) -> dict[str, Extras]:
    from lxml import etree

    extras: dict[str, Extras] = defaultdict(Extras)
    root = etree.fromstring(unzipped(archive, "content.xml", file), etree.XMLParser(resolve_entities=False))
    for table in root.iter(_TABLE + "table"):
        top, own = 0, extras[table.get(_TABLE + "name")]
        for row in table.iter(_TABLE + "table-row"):
            left, following = 0, top + int(row.get(_TABLE + "number-rows-repeated", 1))
            if row.get(_TABLE + "visibility") in ("collapse", "filter"):
                own.hidden_rows.append(top + 1)
            for cell in row:
                down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if down * across > 1:
                    own.merged.append(((top, left), (top + down - 1, left + across - 1)))
                if cell.get(_CALC_TYPE) == "error":
                    own.faulty[top, left] = "".join(cell.itertext())
                left += int(cell.get(_TABLE + "number-columns-repeated", 1))
                if len(cell):
                    own.filled, own.height, own.width = own.filled + 1, following, max(own.width, left)
            top = following
    return extras

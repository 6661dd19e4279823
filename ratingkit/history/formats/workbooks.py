"""Workbooks (xlsx, xls, ods) as grids of texts."""

import io
import re
import zipfile
from collections import defaultdict
from functools import reduce

from ratingkit.errors import InputError
from ratingkit.history.sheets import MOST_CELLS, Sheet, damaged, too_many_cells, unzipped
from ratingkit.history.table import Upload, cell_text

Merged = tuple[tuple[int, int], tuple[int, int]]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def workbook_sheets(upload: Upload, archive: zipfile.ZipFile | None) -> list[Sheet]:
    """Each sheet, with merged cells filled. An xls is no archive."""
    from python_calamine import CalamineWorkbook

    sheets = []
    try:
        is_ods = archive is not None and "content.xml" in archive.namelist()
        merged = _ods_merges(archive, upload.name) if archive and is_ods else {}
        if archive and not is_ods:
            _check_extent(archive, upload.name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
            rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            for (top, left), (bottom, right) in merged[name] if is_ods else sheet.merged_cell_ranges or ():
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
            sheets.append(Sheet(upload.name, name, rows))
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # a panic in calamine's Rust is no Exception
        raise damaged(upload.name) from None
    return sheets


def _check_extent(archive: zipfile.ZipFile, file: str) -> None:
    """calamine makes room for a sheet's whole rectangle, so one stray cell in a far corner would end the process."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            content = unzipped(archive, name, file)
            filled = re.findall(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', content)
            columns = max((reduce(lambda n, letter: 26 * n + letter - 64, own, 0) for own in set(filled)), default=0)
            if columns and columns * max(map(int, re.findall(rb'row r="(\d+)"', content)), default=0) > MOST_CELLS:
                raise too_many_cells(file)


def _ods_merges(archive: zipfile.ZipFile, file: str) -> dict[str, list[Merged]]:
    """calamine does not report the merged cells of an ods."""
    from lxml import etree

    merged: dict[str, list[Merged]] = defaultdict(list)
    root = etree.fromstring(unzipped(archive, "content.xml", file), etree.XMLParser(resolve_entities=False))
    for table in root.iter(_TABLE + "table"):
        top = width = 0
        for row in table.iter(_TABLE + "table-row"):
            left, following = 0, top + int(row.get(_TABLE + "number-rows-repeated", 1))
            for cell in row:
                down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if down * across > 1:
                    merged[table.get(_TABLE + "name")].append(((top, left), (top + down - 1, left + across - 1)))
                left += int(cell.get(_TABLE + "number-columns-repeated", 1))
                if len(cell) and following * (width := max(width, left)) > MOST_CELLS:
                    raise too_many_cells(file)
            top = following
    return merged

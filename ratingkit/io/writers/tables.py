"""Write tables and histories as CSV or XLSX, so that a spreadsheet never evaluates users' text."""

import io
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ratingkit.errors import InputError
from ratingkit.history.cells import factorize
from ratingkit.history.events import codes_of
from ratingkit.history.model import History
from ratingkit.io.writers.trf import trf_text
from ratingkit.storage import PathLike, save
from ratingkit.text.headings import decimals, with_headings
from ratingkit.text.language import Text, current_language, msg, say

if TYPE_CHECKING:
    from xlsxwriter.workbook import Workbook
    from xlsxwriter.worksheet import Worksheet

EXCEL_ROWS = 1_048_576
_CHUNK_ROWS = 20_000


def csv_bytes(frame: pd.DataFrame, *, for_excel: bool = True, russian: bool = False) -> bytes:
    """Return a table as CSV at full precision.

    `for_excel` adds a byte-order mark, and an apostrophe before text that looks like a formula. `russian` uses the
    semicolons and decimal commas that a Russian Excel expects.
    """
    separator = ";" if russian else ","
    header = _quote_texts(pa.array(list(map(str, frame.columns)), pa.large_string()), separator, for_excel)
    pieces = [b"\xef\xbb\xbf" * for_excel, separator.join(header.to_pylist()).encode(), b"\n"]
    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(lambda item: _encode_column(item[1], separator, for_excel), frame.items()))
        pieces += pool.map(lambda start: _csv_lines(columns, start, separator), range(0, len(frame), _CHUNK_ROWS))
    return b"".join(pieces)


def _csv_lines(columns: list[pa.Array], start: int, separator: str) -> pa.Buffer:
    """Return the CSV lines for one chunk of rows, from row `start` on."""
    cells = [column.slice(start, _CHUNK_ROWS) for column in columns]
    cells = [
        chunk.dictionary_decode() if isinstance(chunk, pa.DictionaryArray) else _format_numbers(chunk, separator)
        for chunk in cells
    ]
    lines = pc.binary_join_element_wise(*cells, pa.scalar(separator, pa.large_string()), null_handling="replace")
    terminated = pa.concat_arrays([lines, pa.array([""], pa.large_string())])
    as_list = pa.LargeListArray.from_arrays([0, len(terminated)], terminated)
    return pc.binary_join(as_list, pa.scalar("\n", pa.large_string()))[0].as_buffer()


def _encode_column(column: "pd.Series[Any]", separator: str, guard: bool) -> pa.Array:
    """Return a column as dictionary-encoded CSV cells, or as raw numbers if they seldom repeat."""
    if column.dtype == np.float64 and column.iloc[:: 1 + len(column) // 1000].nunique() > 500:
        return pa.array(column.to_numpy(), from_pandas=True)
    codes, distinct = factorize(column)
    if column.dtype.kind in "iuf":
        texts = _format_numbers(pa.array(distinct, from_pandas=True), separator)
    else:
        words = distinct.astype("str") if column.dtype.kind == "M" else list(map(str, distinct.tolist()))
        texts = _quote_texts(pa.array(list(words), pa.large_string()), separator, guard)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), texts, safe=False)


def _format_numbers(numbers: pa.Array, separator: str) -> pa.Array:
    texts = numbers.cast(pa.large_string())
    short = pc.less(pc.binary_length(texts), 9)
    # A fourth decimal keeps 1.125 from being read back as a thousand.
    if pc.any(pc.match_substring_regex(texts.filter(short), r"\.\d{3}$")).as_py():
        texts = pc.if_else(short, pc.replace_substring_regex(texts, r"(\.\d{3})$", r"\10"), texts)
    return pc.replace_substring(texts, ".", ",") if separator == ";" else texts


def _quote_texts(texts: pa.Array, separator: str, guard: bool) -> pa.Array:
    """Quote the texts that need it in CSV. `guard` puts an apostrophe before those that look like formulas."""
    if guard:
        texts = pc.replace_substring_regex(texts, r"^('*[-=+@\t\r]|'+\d)", r"'\1")
    quoted = pc.replace_substring_regex(pc.replace_substring(texts, '"', '""'), r"(?s)^(.+)$", r'"\1"')
    return pc.if_else(pc.match_substring_regex(texts, f'[{separator}"\r\n]'), quoted, texts)


def new_workbook(target: io.BytesIO) -> "Workbook":
    import xlsxwriter

    return xlsxwriter.Workbook(target, {"in_memory": True, "use_zip64": True, "nan_inf_to_errors": True})


def write_frame(workbook: "Workbook", sheet: "Worksheet", frame: pd.DataFrame, top: int = 0) -> None:
    """Write a table to a worksheet from row `top` on, under a bold header."""
    bold, right = (workbook.add_format({"bold": True, "bottom": 1, "align": side}) for side in ("left", "right"))
    day = workbook.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
    moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss", "align": "left"})
    for position, (name, column) in enumerate(frame.items()):
        sheet.write_string(top, position, str(name), right if column.dtype.kind in "iuf" else bold)
        rows = np.flatnonzero(column.notna())
        values = column.iloc[rows].tolist()
        kind = column.dtype.kind
        for row, value in zip((rows + top + 1).tolist(), values, strict=True):
            if kind in "iuf":
                sheet.write_number(row, position, value)
            elif kind == "b":
                sheet.write_boolean(row, position, value)
            elif kind == "M" and value.year > 1900:  # Excel's calendar goes no further back
                sheet.write_datetime(row, position, value, moment if value.hour or value.minute else day)
            else:
                sheet.write_string(row, position, str(value).removesuffix(" 00:00:00" * (kind == "M")))
        longest = max((len(str(value)) for value in values[:200]), default=0) if kind == "O" else 10
        places = _decimal_places(str(name), column)
        style = workbook.add_format({"num_format": f"{0:.{places}f}"}) if kind == "f" else None
        sheet.set_column(position, position, min(60, max(longest, len(str(name)), 8) + 3), style)


def _decimal_places(name: str, column: "pd.Series[Any]") -> int:
    return decimals(name, column.dropna().to_numpy(float)) if column.dtype.kind == "f" else 0


def export_displayed_table(frame: pd.DataFrame, kind: str, title: Text = "") -> bytes:
    """Return a page's table as `xlsx` or `csv`, with the page's headings and decimals.

    XLSX keeps the exact values, and has the title above the table.
    """
    table = with_headings(frame)
    if kind == "xlsx":
        return xlsx_bytes({say("Table"): table}, str(title))
    for position, (name, column) in enumerate(table.items()):
        if column.dtype.kind == "f":  # Python's own rounding is the page's, and numpy's is not
            places = _decimal_places(str(name), column)
            table.isetitem(position, np.array([round(value, places) + 0.0 for value in column.astype(float).tolist()]))
    return csv_bytes(table, russian=current_language() == "ru")


def xlsx_bytes(tables: Mapping[str, pd.DataFrame], title: str = "") -> bytes:
    """Return a workbook with a sheet for each table. A table too long for Excel continues on further sheets.

    A `title` takes the first row of every sheet.
    """
    target = io.BytesIO()
    top = 1 if title else 0
    rows = EXCEL_ROWS - 1 - top
    with new_workbook(target) as workbook:
        for name, frame in tables.items():
            for part, start in enumerate(range(0, max(len(frame), 1), rows)):
                sheet = workbook.add_worksheet(f"{name} {part + 1}" if part else name)
                if title:
                    sheet.write_string(0, 0, title, workbook.add_format({"bold": True}))
                sheet.freeze_panes(top + 1, 0)
                write_frame(workbook, sheet, frame.iloc[start : start + rows], top)
    return target.getvalue()


def history_tables(history: History) -> dict[str, pd.DataFrame]:
    """Return the games, players and awards tables from which `read_history` would rebuild this history."""
    tables = {"games": history.games.drop(columns="played"), "players": history.listed, "awards": history.awards}
    if "id" in history.people:
        ids = history.people["id"].array
        for name in ("players", "awards"):
            tables[name] = tables[name].assign(
                id=ids.take(tables[name]["player"].cat.codes.to_numpy(), allow_fill=True)
            )
    if "birth_year" in history.people and "birth_year" not in history.listed:
        # These came with a tournament report. In the players table they would put everybody on the list at once.
        born = np.r_[history.people["birth_year"], np.full(len(history.teams) + 1, np.nan)]
        tables["games"] = tables["games"].assign(
            **{f"birth_year{side}": born[codes_of(history.games, f"player{side}")] for side in "12"}
        )
    if not history.dated:
        tables["games"] = tables["games"].drop(columns="date")
    return {name: frame for name, frame in tables.items() if len(frame) or name == "games"}


def write_history(history: History, path: PathLike) -> Path:
    """Write a history as CSV (the games), XLSX (all tables) or TRF, according to the path's suffix."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".xlsx", ".trf"):
        raise wrong_suffix_error(path, [".csv", ".xlsx", ".trf"])
    if suffix == ".trf":
        return save(path, trf_text(history).encode(), inputs=history.paths)
    tables = history_tables(history)
    if suffix == ".xlsx":
        return save(path, xlsx_bytes(tables), inputs=history.paths)
    table = tables["games"] if len(history.games) else tables.get("players", tables["games"])
    return write_table(table, path, inputs=history.paths)


def write_table(frame: pd.DataFrame, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Path:
    """Write a table as XLSX, or as the CSV that Excel expects in the user's language."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise wrong_suffix_error(path, [".csv", ".xlsx"])
    if suffix == ".xlsx":
        return save(path, xlsx_bytes({"players": frame}), inputs=inputs)
    return save(path, csv_bytes(frame, russian=current_language() == "ru"), inputs=inputs)


def wrong_suffix_error(path: PathLike, known: list[str]) -> InputError:
    """Return the error for a path that ends in none of the `known` suffixes."""
    return InputError(msg("{file}: the name has to end in one of {endings}.", file=path, endings=known))

"""Load, unzip and decode files within the size limits, and split delimited text into a `Sheet` of cells."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
import pyarrow as pa

from ratingkit.errors import InputError, open_error
from ratingkit.history.cells import Column, cell_text
from ratingkit.history.origins import Upload
from ratingkit.text.language import Text, msg

MAX_FILE_SIZE = 2 * 10**9
MAX_CELLS = MAX_GAMES = 50_000_000
HEAD_ROWS = 60
"""How many rows at the top of a sheet are searched for its header."""
ENCODINGS = ("utf_8", "cp1251", "cp1252", "utf_16")
SEPARATORS = "\t;,|"
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_SMALL_FILE = 30_000
_UTF8_NAME = 0x800
Grid = list[list[str]]


@dataclass
class Sheet:
    """A grid of text cells. For a text file, `rows` holds only the first rows, and `utf8` the whole file."""

    file: str
    name: str
    rows: Grid
    utf8: bytes = b""
    separator: str = ""
    titles: list[str] = field(default_factory=list)
    hidden: bool = False
    hidden_rows: list[int] = field(default_factory=list)
    frame: pd.DataFrame | None = None
    """The rows below the first, if the sheet stands for a DataFrame."""
    first_row: int = 1
    """The number by which messages call its first row."""

    @property
    def place(self) -> Text:
        """The file and sheet, as messages name them."""
        return msg('{file}, sheet "{sheet}"', file=self.file, sheet=self.name) if self.name else self.file

    @property
    def names(self) -> tuple[str, ...]:
        """The names by which the events table may refer to this sheet."""
        return tuple(filter(None, (self.name, PurePath(self.file).stem, self.file))) if self.frame is None else ()

    def all_rows(self) -> Grid:
        return _split_rows(self.file, decode_utf8(self.utf8), self.separator, None) if self.separator else self.rows

    def body(self, start: int) -> list[Column]:
        """Return the rows from position `start` on, as a list of columns."""
        if self.frame is not None:
            return [column.array for _, column in self.frame.items()]
        columns = self._fast_body(start) if len(self.utf8) > _SMALL_FILE and len(self.rows) == HEAD_ROWS else None
        if columns is not None:
            return columns
        rows = self.all_rows()[start:]
        width = max(map(len, rows), default=0)
        if len(rows) * width > 10 * MAX_CELLS:
            raise too_many_cells_error(self.file)
        cells = np.array([row if len(row) == width else row + [""] * (width - len(row)) for row in rows], object)
        return list(cells.T)

    def _fast_body(self, start: int) -> list[Column] | None:
        """Read `body` with pyarrow, which is many times faster.

        Return None if the rows differ in length, or need the more lenient parser.
        """
        from pyarrow import csv as arrow_csv

        if any("\n" in cell for row in self.rows[:start] for cell in row):
            return None
        names = [str(position) for position in range(len(self.rows[start - 1 if start else 0]))]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(self.utf8),
                arrow_csv.ReadOptions(column_names=names, skip_rows=start, block_size=1 << 25),
                arrow_csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=b'"' in self.utf8, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
            )
        except pa.ArrowInvalid:
            return None
        frame: pd.DataFrame = table.to_pandas(self_destruct=True, split_blocks=True)
        del table
        if len(frame) > 5_000_000:
            pa.default_memory_pool().release_unused()
        for name in names:
            texts = frame[name].cat.categories
            if texts.str.match(r"""['=]|\s+"|.*\n""").any():
                if texts.str.match(r'\s+"|.*\n').any():
                    return None
                frame[name] = frame[name].map(unescape_cell)
        return [column.array for _, column in frame.items()]


def load_file(path: Path) -> Upload:
    """Read a file from disk, within the size limit."""
    try:
        check_size(path.name, path.stat().st_size)
        return Upload(path.name, path.read_bytes(), path=path.absolute())
    except OSError as error:
        raise open_error(path, error) from None


def check_size(file: str, size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise InputError(msg("{file} is over the limit of 2 GB a file, unpacked. Split it.", file=file))


def check_games(count: int) -> None:
    if count > MAX_GAMES:
        raise InputError(msg("There are more games than the limit of 50 million."))


def too_many_cells_error(file: str) -> InputError:
    return InputError(msg("{file} is over the limit of 50 million cells a sheet. Save it as CSV.", file=file))


def damaged_file_error(file: str) -> InputError:
    """Return the error for a file that is damaged, truncated or protected by a password."""
    return InputError(msg("{file} is damaged, cut short or locked by a password. Save it again.", file=file))


def open_zip(upload: Upload) -> zipfile.ZipFile:
    """Open a zip in memory, and check its unpacked size."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    except DAMAGED_ZIP:
        raise damaged_file_error(upload.name) from None
    check_size(upload.name, sum(member.file_size for member in archive.infolist()))
    return archive


def zip_members(archive: zipfile.ZipFile, file: str) -> dict[str, str]:
    """Map each file's correctly decoded name to its name in the zip. Windows does not record the names' encoding."""
    from charset_normalizer import from_bytes

    members = [member for member in archive.infolist() if not member.is_dir()]
    unmarked = [
        member.filename for member in members if not member.flag_bits & _UTF8_NAME and not member.filename.isascii()
    ]
    matches = from_bytes("\n".join(unmarked).encode("cp437", "replace"), cp_isolation=["utf_8", "cp866"], threshold=9)
    best = min(matches, key=lambda match: match.encoding != "utf_8", default="")
    decoded = dict(zip(unmarked, str(best).split("\n"), strict=False))
    names = {decoded.get(member.filename, member.filename).replace("\\", "/"): member.filename for member in members}
    if len(names) < len(members):
        raise InputError(msg("{file} holds two files of one name. Unpack it, and rename one.", file=file))
    return names


def read_member(archive: zipfile.ZipFile, member: str, file: str) -> bytes:
    """Return the content of one member of a zip. `file` names the zip in errors."""
    try:
        with archive.open(member) as stream:
            return stream.read(archive.getinfo(member).file_size + 1)
    except DAMAGED_ZIP:
        raise damaged_file_error(file) from None


def as_utf8(upload: Upload, encoding: str | None) -> tuple[bytes, str]:
    """Return a file's text as UTF-8, which takes half the memory of a string, and its original encoding.

    The encoding is detected if none is given.
    """
    if not encoding:
        from charset_normalizer import from_bytes

        # The library ranks its matches by how usual their letters are, but text is never valid UTF-8 by chance.
        matches = from_bytes(upload.content, cp_isolation=list(ENCODINGS), threshold=1)
        best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if best is None:
            raise InputError(
                msg(
                    "The letters in {file} cannot be read. Choose its encoding, or save it as an Excel file.",
                    file=upload.name,
                )
            )
        return (upload.content if best.encoding == "utf_8" else str(best).encode(errors="replace")), best.encoding
    try:
        return upload.content.decode(encoding).encode(), encoding
    except (LookupError, UnicodeError):
        problem = msg(
            '{file} cannot be read in the encoding "{name}". Choose another encoding.', file=upload.name, name=encoding
        )
        raise InputError(problem) from None


def decode_utf8(utf8: bytes) -> str:
    return utf8.decode("utf-8-sig", "replace")


def frame_sheet(title: str, frame: pd.DataFrame, first_row: int) -> Sheet:
    """Return a DataFrame as a sheet, whose headings are in the row numbered `first_row`."""
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    return Sheet(title, "", [[cell_text(name) for name in frame.columns]], frame=frame, first_row=first_row)


def text_sheets(file: str, utf8: bytes) -> Iterator[Sheet]:
    """Yield the text split by each separator that occurs in it, commonest first. The header decides which is right."""
    head = decode_utf8(utf8[:400_000])
    counts = {mark: head.count(mark) for mark in SEPARATORS}
    for separator in sorted(filter(counts.get, SEPARATORS), key=lambda mark: -counts[mark]) or "\t":
        yield text_sheet(file, utf8, separator)


def text_sheet(file: str, utf8: bytes, separator: str) -> Sheet:
    """Return delimited text as a sheet, with only its first rows split into cells."""
    return Sheet(file, "", _split_rows(file, decode_utf8(utf8[:400_000]), separator, HEAD_ROWS), utf8, separator)


def _split_rows(file: str, text: str, separator: str, max_rows: int | None) -> Grid:
    """Split delimited text into rows of cells: the first `max_rows`, or all if that is None."""
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = list(islice(lines, max_rows))
    except csv.Error:
        rows = None
    if max_rows is None and (rows is None or ('"' in text and _has_unclosed_quote(rows, separator))):
        raise InputError(msg("{file} has a quotation mark that is never closed. Remove it.", file=file))
    if "'" in text or '="' in text:
        return [[unescape_cell(cell) for cell in row] for row in rows or ()]
    return rows or []


def _has_unclosed_quote(rows: Grid, separator: str) -> bool:
    """Whether a cell holds a whole row, as it does after a stray quotation mark."""
    lines = (line for row in rows for cell in row if "\n" in cell for line in cell.split("\n")[1:])
    width = max(map(len, rows[:HEAD_ROWS]), default=0)
    return any(line.count(separator) >= max(2, width - 1) for line in lines)


def unescape_cell(cell: str) -> str:
    """Remove the ="…" wrapper or the leading apostrophe that stops Excel from evaluating a CSV cell."""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell.startswith("'") and re.match(r"'+[-=+@\d]", cell) else cell

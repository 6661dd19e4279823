"""Files turned into text or into grids of cells, within the limits."""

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

from ratingkit.errors import InputError, not_opened
from ratingkit.history.cells import Column
from ratingkit.history.origins import Upload
from ratingkit.text.language import Text, msg

LARGEST_FILE = 2 * 10**9
MOST_CELLS = MOST_GAMES = 50_000_000
HEAD = 60
ENCODINGS = ("utf_8", "cp1251", "cp1252", "utf_16")
SEPARATORS = "\t;,|"
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_SMALL_FILE = 30_000
_UTF8_NAME = 0x800
Grid = list[list[str]]


@dataclass
class Sheet:
    """A grid of texts. Of a text file, `rows` are only the first, and `utf8` is all of it."""

    file: str
    name: str
    rows: Grid
    utf8: bytes = b""
    separator: str = ""
    titles: list[str] = field(default_factory=list)
    hidden: bool = False
    hidden_rows: list[int] = field(default_factory=list)

    @property
    def place(self) -> Text:
        return msg('{file}, sheet "{sheet}"', file=self.file, sheet=self.name) if self.name else self.file

    @property
    def names(self) -> tuple[str, ...]:
        """What the events table may call it."""
        return tuple(filter(None, (self.name, PurePath(self.file).stem, self.file)))

    def all_rows(self) -> Grid:
        return _split(self.file, text_of(self.utf8), self.separator, None) if self.separator else self.rows

    def body(self, start: int) -> list[Column]:
        """The columns of the rows from a position on."""
        columns = self._regular_body(start) if len(self.utf8) > _SMALL_FILE and len(self.rows) == HEAD else None
        if columns is not None:
            return columns
        rows = self.all_rows()[start:]
        width = max(map(len, rows), default=0)
        if len(rows) * width > 10 * MOST_CELLS:
            raise too_many_cells(self.file)
        cells = np.array([row if len(row) == width else row + [""] * (width - len(row)) for row in rows], object)
        return list(cells.T)

    def _regular_body(self, start: int) -> list[Column] | None:
        """The same rows many times faster, where all have the same number of cells."""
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
                frame[name] = frame[name].map(unguard)
        return [column.array for _, column in frame.items()]


def load(path: Path) -> Upload:
    try:
        check_size(path.name, path.stat().st_size)
        return Upload(path.name, path.read_bytes(), path=path.absolute())
    except OSError as error:
        raise not_opened(path, error) from None


def check_size(file: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(msg("{file} is over the limit of 2 GB a file, unpacked. Split it.", file=file))


def check_games(count: int) -> None:
    if count > MOST_GAMES:
        raise InputError(msg("There are more games than the limit of 50 million."))


def too_many_cells(file: str) -> InputError:
    return InputError(msg("{file} is over the limit of 50 million cells a sheet. Save it as CSV.", file=file))


def damaged(file: str) -> InputError:
    return InputError(msg("{file} is damaged, cut short or locked by a password. Save it again.", file=file))


def open_zip(upload: Upload) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    except DAMAGED_ZIP:
        raise damaged(upload.name) from None
    check_size(upload.name, sum(member.file_size for member in archive.infolist()))
    return archive


def zip_members(archive: zipfile.ZipFile, file: str) -> dict[str, str]:
    """The zip's own name of each file, by the name that its maker saw. Windows does not say how names are encoded."""
    from charset_normalizer import from_bytes

    members = [member for member in archive.infolist() if not member.is_dir()]
    unmarked = [own.filename for own in members if not own.flag_bits & _UTF8_NAME and not own.filename.isascii()]
    matches = from_bytes("\n".join(unmarked).encode("cp437", "replace"), cp_isolation=["utf_8", "cp866"], threshold=9)
    best = min(matches, key=lambda match: match.encoding != "utf_8", default="")
    decoded = dict(zip(unmarked, str(best).split("\n"), strict=False))
    names = {decoded.get(own.filename, own.filename).replace("\\", "/"): own.filename for own in members}
    if len(names) < len(members):
        raise InputError(msg("{file} holds two files of one name. Unpack it, and rename one.", file=file))
    return names


def unzipped(archive: zipfile.ZipFile, member: str, file: str) -> bytes:
    try:
        with archive.open(member) as packed:
            return packed.read(archive.getinfo(member).file_size + 1)
    except DAMAGED_ZIP:
        raise damaged(file) from None


def as_utf8(upload: Upload, encoding: str | None) -> tuple[bytes, str]:
    """A file's text, and the encoding in which it was read. As UTF-8 it takes half the memory of a string."""
    if not encoding:
        from charset_normalizer import from_bytes

        # The library ranks its matches by how usual their letters are, but text is never valid UTF-8 by chance.
        matches = from_bytes(upload.content, cp_isolation=list(ENCODINGS), threshold=1)
        best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if best is None:
            raise InputError(msg("{file} is not text in a known encoding. Choose its encoding.", file=upload.name))
        return (upload.content if best.encoding == "utf_8" else str(best).encode(errors="replace")), best.encoding
    try:
        return upload.content.decode(encoding).encode(), encoding
    except (LookupError, UnicodeError):
        problem = msg('{file} is not in the encoding "{name}". Choose another.', file=upload.name, name=encoding)
        raise InputError(problem) from None


def text_of(utf8: bytes) -> str:
    return utf8.decode("utf-8-sig", "replace")


def text_sheets(file: str, utf8: bytes) -> Iterator[Sheet]:
    """The text split at each possible separator, for the header to choose from."""
    head = text_of(utf8[:400_000])
    counts = {mark: head.count(mark) for mark in SEPARATORS}
    for separator in sorted(filter(counts.get, SEPARATORS), key=lambda mark: -counts[mark]) or "\t":
        yield text_sheet(file, utf8, separator)


def text_sheet(file: str, utf8: bytes, separator: str) -> Sheet:
    return Sheet(file, "", _split(file, text_of(utf8[:400_000]), separator, HEAD), utf8, separator)


def _split(file: str, text: str, separator: str, most: int | None) -> Grid:
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = list(islice(lines, most))
    except csv.Error:
        rows = None
    if most is None and (rows is None or ('"' in text and _swallowed(rows, separator))):
        raise InputError(msg("{file} has a quotation mark that is never closed. Remove it.", file=file))
    if "'" in text or '="' in text:
        return [[unguard(cell) for cell in row] for row in rows or ()]
    return rows or []


def _swallowed(rows: Grid, separator: str) -> bool:
    """Whether a cell holds a whole row, as it does after a stray quotation mark."""
    lines = (line for row in rows for cell in row if "\n" in cell for line in cell.split("\n")[1:])
    width = max(map(len, rows[:HEAD]), default=0)
    return any(line.count(separator) >= max(2, width - 1) for line in lines)


def unguard(cell: str) -> str:
    """Undoes the two ways in which a CSV keeps Excel from running a cell."""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell.startswith("'") and re.match(r"'+[-=+@\d]", cell) else cell

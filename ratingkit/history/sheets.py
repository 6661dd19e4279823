"""Files turned into text or into grids of cells, within the limits."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ratingkit.errors import InputError, not_opened
from ratingkit.history.table import Upload
from ratingkit.text.language import Text, msg

LARGEST_FILE = 2 * 10**9
MOST_CELLS = MOST_GAMES = 50_000_000
HEAD = 60
ENCODINGS = ("utf_8", "cp1251", "cp1252", "utf_16")
SEPARATORS = "\t;,|"
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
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

    @property
    def place(self) -> Text:
        return msg('{file}, sheet "{sheet}"', file=self.file, sheet=self.name) if self.name else self.file

    def all_rows(self) -> Grid:
        return _split(self.file, text_of(self.utf8), self.separator, None) if self.separator else self.rows

    def body(self, start: int) -> pd.DataFrame:
        """The rows from a position on, indexed as a spreadsheet numbers them."""
        frame = self._regular_body(start) if self.separator and len(self.rows) == HEAD else None
        if frame is None:
            rows = self.all_rows()[start:]
            width = max(map(len, rows), default=0)
            if len(rows) * width > 10 * MOST_CELLS:
                raise too_many_cells(self.file)
            frame = pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=object).astype("category")
        frame.index = pd.RangeIndex(start + 1, start + 1 + len(frame))
        return frame

    def _regular_body(self, start: int) -> pd.DataFrame | None:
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
                return None if texts.str.match(r'\s+"|.*\n').any() else self._unguarded(frame)
        return frame.set_axis(range(len(names)), axis=1)

    @staticmethod
    def _unguarded(frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({n: frame[name].map(unguard) for n, name in enumerate(frame.columns)})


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
    for separator in sorted(SEPARATORS, key=lambda mark: -head.count(mark)):
        yield Sheet(file, "", _split(file, head, separator, HEAD), utf8, separator)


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


def html_sheets(file: str, text: str) -> list[Sheet]:
    """Each innermost table of a saved page, with the page's headings as its titles."""
    import lxml.etree
    import lxml.html

    try:
        page = lxml.html.fromstring(text.encode(errors="replace"), parser=lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.LxmlError:
        raise damaged(file) from None

    def words(element: Any) -> str:
        return " ".join(element.text_content().split())

    titles = [words(heading) for heading in page.xpath("//h1|//h2")]
    titles += [words(row) for row in page.xpath("//tr[td[1][normalize-space()='Date' or normalize-space()='Дата']]")]
    return [
        Sheet(file, "", [[words(c) for c in row.xpath("td|th")] for row in table.xpath(".//tr")], titles=titles)
        for table in page.xpath("//table[not(.//table)]")
    ]

"""From whatever a user gives to tables: each file goes to the reader that its content calls for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history import frozen, headers, sheets
from ratingkit.history.formats import crosstable, fide_list, pgn, trf
from ratingkit.history.formats.workbooks import workbook_sheets
from ratingkit.history.sheets import Sheet
from ratingkit.history.table import Table, Upload
from ratingkit.history.vocabulary import TABLES, squeezed
from ratingkit.text.language import Message, msg

Source = str | os.PathLike[str] | pd.DataFrame | Upload | Sequence[Any]
SUFFIXES = {".csv", ".tsv", ".txt", ".tab", ".trf", ".trfx", ".pgn", ".htm", ".html", ".xml", ".zip"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods"}
_KINDS = ("games", "awards", "players", "events")
_RESULT = re.compile(r"[01½]\s*[-:–]\s*[01½]|1/2-1/2|2000-01-01")


@dataclass
class Gathering:
    """The tables of several sources, and what was noticed on the way."""

    encoding: str | None
    mapping: Mapping[str | int, str]
    day_first: bool | None
    tables: list[Table] = field(default_factory=list)
    files: list[Upload] = field(default_factory=list)
    approvals: list[frozen.Opened] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)
    """What the last approval says of itself."""
    frames: int = 0

    def add(self, source: Source | None, kind: str | None, *, chosen: bool = True) -> None:
        """`kind` is the table that the user says it is. A file that was `chosen` has to be of some use."""
        if source is None:
            return
        if isinstance(source, pd.DataFrame):
            sheets.check_games(len(source))
            self.frames += 1
            place = "DataFrame" if self.frames == 1 else f"DataFrame {self.frames}"
            self.tables.append(headers.frame_table(source, (kind,) if kind else _KINDS[:1], self.mapping, place))
        elif isinstance(source, frozen.Opened):
            self._approval(source, kind)
        elif isinstance(source, Upload):
            sheets.check_size(source.name, len(source.content))
            self.files.append(source)
            self._file(source, kind, chosen)
        elif isinstance(source, str) and "\n" in source:
            self.files.append(Upload("pasted.txt", source.encode(errors="replace")))
            self._text(*self.files[-1], kind, chosen)
        elif isinstance(source, str | os.PathLike):
            self._path(Path(source), kind, chosen)
        elif isinstance(source, list | tuple):
            for part in source:
                self.add(part, kind, chosen=chosen)
        else:
            raise InputError(
                msg("Give a file, a folder, a DataFrame or a list of these, not {kind}.", kind=type(source).__name__)
            )

    def _path(self, path: Path, kind: str | None, chosen: bool) -> None:
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            self.add(sheets.load(path), kind, chosen=chosen)
            return
        for inner in sorted(path.rglob("*")):
            if inner.is_file() and not any(part.startswith((".", "~$")) for part in inner.relative_to(path).parts):
                name = inner.relative_to(path).as_posix()
                if inner.suffix.lower() in SUFFIXES:
                    self.add(Upload(name, sheets.load(inner).content), kind, chosen=False)
                else:
                    self.notes.append(_passed_over(name))

    def _file(self, upload: Upload, kind: str | None, chosen: bool, packed: bool = False) -> None:
        if upload.content.startswith(b"PK\3\4"):
            archive = sheets.open_zip(upload)
            names = archive.namelist()
            if frozen.MANIFEST in names:
                self.files = [own for own in self.files if own is not upload]
                self._approval(frozen.Opened(upload.name, frozen.open_approval(upload)), kind)
            elif {"[Content_Types].xml", "mimetype"} & set(names):
                self._sheets(workbook_sheets(upload, archive), kind, chosen)
            elif packed:
                raise InputError(msg("{file} is a zip inside a zip. Unpack it.", file=upload.name))
            else:
                inner = sorted(n for n in names if PurePath(n).suffix.lower() in SUFFIXES and "__MACOSX" not in n)
                for name in inner:
                    member = Upload(name, sheets.unzipped(archive, name, upload.name))
                    self._file(member, kind, chosen and len(inner) == 1, packed=True)
        elif upload.content.startswith(b"\xd0\xcf\x11\xe0"):
            self._sheets(workbook_sheets(upload, None), kind, chosen)
        else:
            if len(upload.content) > 6 * sheets.MOST_GAMES and not re.search(
                rb'\[White "|<player', upload.content[:10_000]
            ):
                sheets.check_games(upload.content.count(b"\n") - 1)
            utf8, encoding = sheets.as_utf8(upload, self.encoding)
            if not self.encoding and encoding.startswith("cp"):
                words = list(dict.fromkeys(re.findall(r"\w*[^\0-\x7f]\w*", sheets.text_of(utf8[:10_000]))))[:5]
                note = msg(
                    "{file} was read as {encoding}: {words}. If that looks wrong, choose the encoding.",
                    file=upload.name,
                    encoding=encoding,
                    words=words or ["…"],
                )
                self.notes.append(note)
            self._text(upload.name, utf8, kind, chosen)

    def _approval(self, approval: frozen.Opened, kind: str | None) -> None:
        name, parts = approval
        if kind == "players":
            self._text(name, parts["list.csv"], kind, True)
            return
        self.approvals.append(
            frozen.Opened(name, {own: parts[own] for own in (frozen.MANIFEST, frozen.RECORD, "list.csv")})
        )
        self.record = frozen.record_of(parts, name)
        self.tables += frozen.tables_of(parts, name)

    def _text(self, file: str, utf8: bytes, kind: str | None, chosen: bool) -> None:
        head = sheets.text_of(utf8[:100_000])
        if not head.strip():
            raise InputError(msg("{file} is empty.", file=file))
        if "\0" in head:
            raise InputError(msg("{file} is not text in a known encoding. Choose its encoding.", file=file))
        if fide_list.is_fide_list(head):
            self.tables.append(fide_list.read_fide_list(file, sheets.text_of(utf8)))
        elif kind is None and trf.is_trf(head):
            self.tables.append(trf.read_trf(file, sheets.text_of(utf8), self.day_first))
        elif kind is None and pgn.is_pgn(head):
            self.tables.append(pgn.read_pgn(file, utf8))
        elif re.search(r"(?i)<(!doctype html|html|table)\b", head) and head.lstrip().startswith("<"):
            self._sheets(sheets.html_sheets(file, sheets.text_of(utf8)) or [Sheet(file, "", [])], kind, chosen)
        else:
            splits = list(sheets.text_sheets(file, utf8))
            table = self._table(splits, self._kinds(PurePath(file).stem, kind, chosen))
            self._keep([table] if table else [], [] if table else splits[:1], kind, chosen)

    def _sheets(self, grids: list[Sheet], kind: str | None, chosen: bool) -> None:
        filled = [sheet for sheet in grids if any(map(any, sheet.rows))] or grids[:1]
        named = [sheet for sheet in filled if TABLES.get(squeezed(sheet.name)) == kind] if kind else []
        tables, unread = [], []
        for sheet in named or filled:
            title = sheet.name if len(filled) > 1 or squeezed(sheet.name) in TABLES else PurePath(sheet.file).stem
            if table := self._table([sheet], self._kinds(title, kind, chosen and len(filled) == 1)):
                tables.append((sheet, table))
            else:
                unread.append(sheet)
        tournaments = [(sheet, table) for sheet, table in tables if table.kind == "games"]
        for sheet, table in tournaments if len(tournaments) > 1 else ():
            if "event" not in table.frame and not re.fullmatch(r"(?i)((sheet|лист) ?\d*)?", sheet.name):
                table.frame = table.frame.assign(event=sheet.name)
        self._keep([table for _, table in tables], unread, kind, chosen)

    def _keep(self, tables: list[Table], unread: list[Sheet], kind: str | None, chosen: bool) -> None:
        """A sheet that cannot be read is passed over only if it shows no results, and is not all there is."""
        for sheet in sorted(unread, key=lambda sheet: -len(sheet.rows)):
            wanted = kind or TABLES.get(squeezed(sheet.name or PurePath(sheet.file).stem))
            results = any(_RESULT.fullmatch(cell.strip()) for row in sheet.rows[: sheets.HEAD] for cell in row)
            if (chosen and not tables) or (not kind and (wanted or results)):
                raise headers.unknown_columns(sheet, wanted or "games", self.mapping)
            if sheet.name or not tables:
                self.notes.append(_passed_over(sheet.place))
        self.tables += tables

    @staticmethod
    def _kinds(title: str, kind: str | None, alone: bool) -> tuple[str, ...]:
        """A list of names among other sheets may be standings, so it is the players table only by its name."""
        named = [TABLES[word] for word in map(squeezed, re.findall(r"[^\W\d_]+", title)) if word in TABLES]
        return (kind,) if kind else ("games", *named, *(["listing"] if alone and "games" not in named else []))

    def _table(self, splits: Sequence[Sheet], kinds: tuple[str, ...]) -> Table | None:
        for kind in dict.fromkeys(kinds):
            found = [(sheet, header) for sheet in splits for header in self._headers(sheet, kind)]
            if found:
                return headers.sheet_table(*max(found, key=lambda pair: sum(map(bool, pair[1].names))))
            for sheet in splits if kind == "games" else ():
                if layout := crosstable.find_layout(sheet, self.mapping):
                    return crosstable.read_crosstable(sheet, layout)
        return None

    def _headers(self, sheet: Sheet, kind: str) -> Iterator[headers.Header]:
        header = headers.find_header(sheet, _KINDS[1:] if kind == "listing" else (kind,), self.mapping)
        if header and kind == "listing":
            # Unasked, a table is not taken for another kind while it may be games under unknown headers.
            cells = [cell for row in sheet.rows[header.position + 1 :][:20] for cell in row]
            telling = set(header.names) & {"rating", "elo", "old_rating", "points", "format", "category"}
            sides = {"player1", "player2", "result"} & set(
                headers.column_names(sheet.rows[header.position], "games", self.mapping)
            )
            if not telling or sides or any(_RESULT.fullmatch(cell.strip()) for cell in cells):
                return
        if header:
            yield header


def _passed_over(place: Any) -> Message:
    return msg("{place} holds no table of results, and was passed over.", place=place)

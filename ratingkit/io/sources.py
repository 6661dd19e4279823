"""From whatever a user gives to tables: each file goes to the reader that its content calls for."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from ratingkit.errors import InputError, not_among, not_opened
from ratingkit.history.origins import OpenedApproval, Origin, Upload
from ratingkit.history.vocabulary import squeezed
from ratingkit.io import approval_files, headers, sheets
from ratingkit.io.formats import crosstable, fide_list, foreign, pages, pgn, trf
from ratingkit.io.formats.workbooks import workbook_sheets
from ratingkit.io.results import looks_like_result
from ratingkit.io.sheets import Sheet
from ratingkit.io.table import KINDS, Table, Typed
from ratingkit.io.vocabulary import TABLES
from ratingkit.storage import is_clutter
from ratingkit.text.language import Message, Text, msg

Source = str | os.PathLike[str] | pd.DataFrame | Upload | Typed | OpenedApproval | Sequence[object]
SUFFIXES = {".csv", ".tsv", ".txt", ".tab", ".trf", ".trfx", ".pgn", ".htm", ".html", ".xml", ".zip"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods", ".json"}
_KINDS = ("games", "awards", "players", "events")


@dataclass
class Loader:
    """The tables of several sources, and what was noticed on the way."""

    choices: Origin
    """How a file is read, unless it says otherwise."""
    mapping: Mapping[str | int, str]
    origins: list[Origin] = field(default_factory=list)
    """Everything that was given. The last is being read."""
    paths: list[Path] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    files: list[Upload] = field(default_factory=list)
    approvals: list[OpenedApproval] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)
    """What the last approval says of itself."""
    frames: int = 0
    unopened: list[tuple[int, int, Upload]] = field(default_factory=list)
    """Approvals, each with its place among the tables and among the origins."""

    def add(self, source: object, kind: str | None, *, chosen: bool = True) -> None:
        """`kind` is the table that the user says it is. A file that was `chosen` has to be of some use."""
        if isinstance(source, pd.DataFrame):
            self.frames += 1
            self._frame("DataFrame" if self.frames == 1 else f"DataFrame {self.frames}", source, kind, 2)
        elif isinstance(source, Typed):
            self._frame(source.title, source.frame, kind, 1)
        elif isinstance(source, OpenedApproval):
            self.origins.append(Origin(source.name, stored=True))
            self.tables += self._approval(source, self.origins[-1])
        elif isinstance(source, Upload):
            self._upload(source, source.kind or kind, chosen)
        elif isinstance(source, str) and "\n" in source:
            self._upload(Upload("pasted.txt", source.encode(errors="replace"), "utf-8"), kind, chosen)
        elif isinstance(source, str | os.PathLike):
            self._add_path(source, kind, chosen)
        elif isinstance(source, list | tuple):
            for part in source:
                self.add(part, kind, chosen=chosen)
        elif source is not None:
            raise InputError(
                msg("Give a file, a folder, a DataFrame or a list of these, not {kind}.", kind=type(source).__name__)
            )

    def _add_path(self, path: str | os.PathLike[str], kind: str | None, chosen: bool) -> None:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            self._folder(Path(path), "", kind, set())
        else:
            self._upload(sheets.load(Path(path)), kind, chosen)

    def _begin(self, upload: Upload) -> None:
        usual = self.choices
        day_first = usual.day_first if upload.day_first is None else upload.day_first
        skip = usual.skip_bad_rows if upload.skip_bad_rows is None else upload.skip_bad_rows
        self.origins.append(Origin(upload.name, upload.encoding or usual.encoding, day_first, skip))
        self.paths += [upload.path] if upload.path else []

    def _take(self, *tables: Table) -> None:
        for table in tables:
            table.origin = self.origins[-1]
            if not len(table.frame) and not table.faults and not table.origin.stored:
                table.note(
                    msg("There are no games in it.") if table.kind == "games" else msg("There are no rows in it.")
                )
        self.tables += tables

    def _frame(self, title: str, frame: pd.DataFrame, kind: str | None, first_row: int) -> None:
        sheets.check_games(len(frame))
        self._begin(Upload(title, b""))
        self._take(headers.frame_table(frame, (kind or "games",), self.mapping, title, first_row))

    def _folder(self, folder: Path, prefix: str, kind: str | None, seen: set[Path]) -> None:
        """Every file in a folder and those under it. A link is followed, but not round in a circle."""
        seen.add(folder.resolve())
        try:
            entries = sorted(folder.iterdir(), key=lambda path: _in_order(path.name))
        except OSError as error:
            raise not_opened(folder, error) from None
        for path in entries:
            name = prefix + path.name
            if is_clutter(path):
                continue
            if os.path.isdir(path):  # noqa: PTH112
                if path.resolve() not in seen:
                    self._folder(path, name + "/", kind, seen)
            elif path.suffix.lower() in SUFFIXES:
                self._upload(sheets.load(path)._replace(name=name), kind, False)
            else:
                self._begin(Upload(name, b"", path=path.absolute()))
                self.notes.append(_not_read(name))

    def _upload(self, upload: Upload, kind: str | None, chosen: bool) -> None:
        if kind is not None and kind not in KINDS:
            raise not_among("kind", kind, KINDS)
        sheets.check_size(upload.name, len(upload.content))
        self._begin(upload)
        if is_clutter(upload.name) and PurePath(upload.name).suffix.lower() not in SUFFIXES:
            self.notes.append(_not_read(upload.name))
        else:
            self.files.append(upload)
            before = len(self.tables), len(self.notes), len(self.unopened)
            self._file(upload, kind, chosen)
            if before == (len(self.tables), len(self.notes), len(self.unopened)):
                self.notes.append(_passed_over(upload.name))

    def _file(self, upload: Upload, kind: str | None, chosen: bool, in_zip: bool = False) -> None:
        archive = sheets.open_zip(upload) if upload.content.startswith((b"PK\3\4", b"PK\5\6")) else None
        names = archive.namelist() if archive else []
        if problem := foreign.what_else(upload.name, upload.content, names):
            raise foreign.NotATable(problem)
        if approval_files.MANIFEST in names:
            if not in_zip:
                self.files.pop()
            given = self.origins[-1]
            self.origins[-1] = replace(given, stored=True)
            if kind == "players":
                self._text(upload.name, approval_files.open_approval(upload)["list.csv"], kind, True)
            else:
                self.unopened.append((len(self.tables), len(self.origins) - 1, upload))
            if in_zip:  # the zip's other files are not stored ones
                self.origins.append(given)
        elif {"[Content_Types].xml", "mimetype"} & set(names) or foreign.is_old_office(upload.content):
            self._sheets(workbook_sheets(upload, archive), kind, chosen)
        elif archive:
            if in_zip:
                raise InputError(msg("{file} is a zip inside a zip. Unpack it.", file=upload.name))
            self._add_zip(upload.name, archive, kind, chosen)
        else:
            self._text(upload.name, self._decode(upload), kind, chosen)

    def _add_zip(self, file: str, archive: zipfile.ZipFile, kind: str | None, chosen: bool) -> None:
        members = sheets.zip_members(archive, file)
        members = {name: entry for name, entry in members.items() if not any(map(is_clutter, PurePath(name).parts))}
        readable = [name for name in members if PurePath(name).suffix.lower() in SUFFIXES]
        self.notes += [_not_read(name) for name in sorted(members.keys() - readable)]
        for name in sorted(readable, key=_in_order):
            member = Upload(name, sheets.unzipped(archive, members[name], file))
            self._file(member, kind, chosen and len(readable) == 1, in_zip=True)

    def _decode(self, upload: Upload) -> bytes:
        """Return a text file as UTF-8, with a note if a Windows encoding was guessed. Refuse one with too many rows."""
        content = upload.content
        if len(content) > 6 * sheets.MOST_GAMES and not re.search(rb'\[White "|<player', content[:10_000]):
            sheets.check_games(content.count(b"\n") - 1)
        utf8, encoding = sheets.as_utf8(upload, self.origins[-1].encoding)
        if not self.origins[-1].encoding and encoding.startswith("cp"):
            words = list(dict.fromkeys(re.findall(r"\w*[^\0-\x7f]\w*", sheets.text_of(utf8[:10_000]))))[:5]
            note = msg(
                "{file} was read as {encoding}: {words}. If that looks wrong, choose the encoding.",
                file=upload.name,
                encoding=encoding.replace("cp", "Windows-"),
                words=words or ["…"],
            )
            self.notes.append(note)
        return utf8

    def open_approvals(self) -> None:
        """Read the approvals that were given, but for those that another of them continues or replaces."""
        links = [approval_files.links_of(upload) for _, _, upload in self.unopened]
        earlier, added = {link for own, others in links for link in others if link != own}, 0
        for (position, origin, upload), (fingerprint, _) in zip(self.unopened, links, strict=True):
            if fingerprint in earlier:
                self.notes.append(
                    msg("{file} was passed over: another of the approvals takes its place.", file=upload.name)
                )
                continue
            earlier.add(fingerprint)
            tables = self._approval(
                OpenedApproval(upload.name, approval_files.open_approval(upload)), self.origins[origin]
            )
            self.tables[position + added : position + added] = tables
            added += len(tables)

    def _approval(self, approval: OpenedApproval, origin: Origin) -> list[Table]:
        light = (approval_files.MANIFEST, approval_files.RECORD, "list.csv")
        self.approvals = [own._replace(parts={part: own.parts[part] for part in light}) for own in self.approvals]
        self.approvals.append(approval)
        self.record = approval_files.record_of(approval.parts, approval.name)
        return [replace(table, origin=origin) for table in approval_files.tables_of(approval.parts, approval.name)]

    def _text(self, file: str, utf8: bytes, kind: str | None, chosen: bool) -> None:
        utf8, has_prose = pages.without_markdown(utf8)
        if has_prose:
            self.notes.append(msg("{file}: the words around the table were passed over.", file=file))
        head = sheets.text_of(utf8[:100_000])
        if not head.strip():
            raise InputError(msg("{file} is empty.", file=file))
        if "\0" in head:
            raise InputError(msg("{file} is not text in a known encoding. Choose its encoding.", file=file))
        if fide_list.is_fide_list(head):
            self._take(fide_list.read_fide_list(file, sheets.text_of(utf8)))
        elif kind in (None, "games") and trf.is_trf(head):
            self._take(trf.read_trf(file, sheets.text_of(utf8), self.origins[-1].day_first))
        elif kind in (None, "games") and pgn.is_pgn(head):
            self._take(pgn.read_pgn(file, utf8))
        elif pages.is_html(head):
            self._sheets(pages.html_sheets(file, sheets.text_of(utf8)), kind, chosen)
        elif pages.is_json(head):
            self._sheets(pages.json_sheets(file, sheets.text_of(utf8)), kind, chosen)
        else:
            splits = list(sheets.text_sheets(file, utf8))
            table = self._table(splits, self._kinds(PurePath(file).stem, kind, chosen))
            self._keep([table] if table else [], [] if table else splits[:1], kind, chosen)

    def _sheets(self, grids: list[Sheet], kind: str | None, chosen: bool) -> None:
        self.notes += [msg("{place} is hidden, and was passed over.", place=own.place) for own in grids if own.hidden]
        filled = [sheet for sheet in grids if any(map(any, sheet.rows))] or grids[:1]
        named = (
            [sheet for sheet in filled if TABLES.get(squeezed(sheet.name)) == kind]
            if kind not in (None, "games")
            else []
        )
        self.notes += [_passed_over(sheet.place) for sheet in filled if named and sheet not in named]
        tables, unread = [], []
        for sheet in named or filled:
            title = sheet.name if len(filled) > 1 or squeezed(sheet.name) in TABLES else PurePath(sheet.file).stem
            if table := self._table([sheet], self._kinds(title, kind, chosen and len(filled) == 1)):
                tables.append((sheet, table))
                if hidden := sheet.hidden_rows:
                    table.note(msg("Hidden rows were read too ({n:,}): {rows}.", n=len(hidden), rows=hidden[:10]))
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
            named = TABLES.get(squeezed(sheet.name or PurePath(sheet.file).stem))
            results = any(looks_like_result(cell) for row in sheet.rows[: sheets.HEAD] for cell in row)
            if (chosen and not tables) or (kind in (None, "games") and (named or results)):
                raise headers.unknown_columns(sheet, kind or named or "games", self.mapping)
            if sheet.name or not tables:
                self.notes.append(_passed_over(sheet.place))
        self._take(*tables)

    @staticmethod
    def _kinds(title: str, kind: str | None, alone: bool) -> tuple[str, ...]:
        """A list of names among other sheets may be standings, so it is the players table only by its name."""
        named = [TABLES[word] for word in map(squeezed, re.findall(r"[^\W\d_]+", title)) if word in TABLES]
        if kind == "games":
            return ("games",) if alone else ("games", *named)
        return (kind,) if kind else ("games", *named, *(["listing"] if alone and "games" not in named else []))

    def _table(self, splits: Sequence[Sheet], kinds: tuple[str, ...]) -> Table | None:
        if any(sheet.rows and headers.is_national_list(sheet.rows[0]) for sheet in splits):
            kinds = ("players",)
        for kind in dict.fromkeys(kinds):
            found = [(sheet, header) for sheet in splits for header in self._headers(sheet, kind)]
            if found:
                table = headers.sheet_table(*max(found, key=lambda pair: sum(map(bool, pair[1].names))))
                if kind == "listing" and table.kind == "players":
                    table.note(msg("It holds no games, and was taken for players and their starting ratings."))
                return table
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
            if not telling or sides or any(looks_like_result(cell) for cell in cells):
                return
        if header:
            yield header


def _in_order(name: str) -> list[tuple[str, str]]:
    """A key that puts names in one order on every system, whatever their letter case."""
    return [(unicodedata.normalize("NFC", part).casefold(), part) for part in name.split("/")]


def _not_read(file: str) -> Message:
    return msg("{file} is not of a kind that is read, and was passed over.", file=file)


def _passed_over(place: Text) -> Message:
    return msg("{place} holds no table of results, and was passed over.", place=place)

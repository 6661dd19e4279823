"""Load files, folders, zips and DataFrames as tables, choosing each file's reader by its content."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import pandas as pd

from ratingkit.errors import InputError, open_error, unknown_choice_error
from ratingkit.folders import is_register_state, state_path
from ratingkit.history.origins import OpenedApproval, Origin, Upload
from ratingkit.history.vocabulary import lookup_key
from ratingkit.io import approval_files, sheets
from ratingkit.io.finder import LaidOut, TableFinder, candidate_kinds
from ratingkit.io.formats import fide_list, foreign, pages, pgn, trf
from ratingkit.io.formats.workbooks import workbook_sheets
from ratingkit.io.questions import check_answers
from ratingkit.io.results import looks_like_result
from ratingkit.io.roles import ColumnMapping, normalise_mapping
from ratingkit.io.sheets import Sheet
from ratingkit.io.table import KINDS, Table, TypedTable
from ratingkit.io.vocabulary import TABLES
from ratingkit.storage import is_clutter
from ratingkit.text.language import Message, Text, msg

Source = str | os.PathLike[str] | pd.DataFrame | Upload | TypedTable | OpenedApproval | Sequence[object]
SUFFIXES = {".csv", ".tsv", ".txt", ".tab", ".trf", ".trfx", ".pgn", ".htm", ".html", ".xml", ".zip"}
SUFFIXES |= {".xlsx", ".xlsm", ".xls", ".ods", ".json"}


@dataclass
class Loader:
    """Reads sources one by one, and collects their tables and notes."""

    defaults: Origin
    """The reading options for files that do not set their own."""
    origins: list[Origin] = field(default_factory=list)
    """One for each source so far. The last is the one being read."""
    paths: list[Path] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    files: list[Upload] = field(default_factory=list)
    approvals: list[OpenedApproval] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    record: approval_files.RecordFields = field(default_factory=approval_files.RecordFields)
    """The approval.json of the last approval."""
    laid_out: list[LaidOut] = field(default_factory=list)
    """Every table that has headings, even one that could not be read."""
    frame_count: int = 0
    unopened: list[tuple[int, int, Upload]] = field(default_factory=list)
    """The approvals still to be read, each with its index in `tables` and its index in `origins`."""

    def add(self, source: object, kind: str | None, *, required: bool = True) -> None:
        """Read a source of any supported type.

        `kind` is the kind of table that the user says it is. A `required` file is one that the user chose directly: it
        is an error, and not just a note, if it holds no usable table.
        """
        if isinstance(source, pd.DataFrame):
            self.frame_count += 1
            self._add_frame("DataFrame" if self.frame_count == 1 else f"DataFrame {self.frame_count}", source, kind, 1)
        elif isinstance(source, TypedTable):
            self._add_frame(source.title, source.frame, kind, 0)
        elif isinstance(source, OpenedApproval):
            self.origins.append(Origin(source.name, legacy=True, stored=True))
            self.tables += self._read_approval(source, self.origins[-1])
        elif isinstance(source, Upload):
            self._add_upload(source, source.kind or kind, required)
        elif isinstance(source, str) and "\n" in source:
            self._add_upload(Upload("pasted.txt", source.encode(errors="replace"), "utf-8"), kind, required)
        elif isinstance(source, str | os.PathLike):
            self._add_path(source, kind, required)
        elif isinstance(source, list | tuple):
            for part in source:
                self.add(part, kind, required=required)
        elif source is not None:
            raise InputError(
                msg("Give a file, a folder, a DataFrame or a list of these, not {kind}.", kind=type(source).__name__)
            )

    @property
    def _finder(self) -> TableFinder:
        """The finder for the source that is being read."""
        return TableFinder(self.origins[-1], self.laid_out)

    def _add_path(self, path: str | os.PathLike[str], kind: str | None, required: bool) -> None:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            self._add_folder(Path(path), "", kind, set())
        else:
            self._add_upload(sheets.load_file(Path(path)), kind, required)

    def _begin_source(self, upload: Upload) -> None:
        """Record a new source, with its reading options, as the one being read."""
        defaults = self.defaults
        origin = replace(
            defaults,
            name=upload.name,
            encoding=upload.encoding or defaults.encoding,
            day_first=defaults.day_first if upload.day_first is None else upload.day_first,
            skip_bad_rows=defaults.skip_bad_rows if upload.skip_bad_rows is None else upload.skip_bad_rows,
            header_row=defaults.header_row if upload.header_row is None else upload.header_row,
            layouts=(*upload.layouts, *defaults.layouts),
            assume={**defaults.assume, **(upload.assume or {})},
            legacy=upload.legacy,
        )
        check_answers(origin.assume)
        self.origins.append(origin)
        self.paths += [upload.path] if upload.path else []

    def _store_tables(self, *tables: Table) -> None:
        """Store tables under the current source, with a note on any that is empty."""
        for table in tables:
            table.origin = self.origins[-1]
            if not len(table.frame) and not table.faults and not table.origin.stored:
                table.note(
                    msg("There are no games in it.") if table.kind == "games" else msg("There are no rows in it.")
                )
        self.tables += tables

    def _add_frame(self, title: str, frame: pd.DataFrame, kind: str | None, first_row: int) -> None:
        sheets.check_games(len(frame))
        self._begin_source(Upload(title, b""))
        self.origins[-1] = replace(self.origins[-1], header_row=None)
        sheet = sheets.frame_sheet(title, frame, first_row)
        table = self._finder.find_in_frame(sheet, kind or "games")
        self._finish_file([table] if table else [], [] if table else [sheet], kind, True)

    def _add_folder(self, folder: Path, prefix: str, kind: str | None, seen: set[Path]) -> None:
        """Read every file in a folder and its subfolders. Links are followed, but no folder is visited twice."""
        if state_path(folder).exists():
            problem = msg(
                "{folder} is a club's folder. Its files lack the club's corrections and rules. "
                "Give an approved list's ZIP file instead, or open the club in the workbench.",
                folder=folder,
            )
            raise InputError(problem)
        seen.add(folder.resolve())
        try:
            entries = sorted(folder.iterdir(), key=lambda path: _file_sort_key(path.name))
        except OSError as error:
            raise open_error(folder, error) from None
        for path in entries:
            name = prefix + path.name
            if is_clutter(path):
                continue
            if os.path.isdir(path):  # noqa: PTH112
                if path.resolve() not in seen:
                    self._add_folder(path, name + "/", kind, seen)
            elif path.suffix.lower() in SUFFIXES:
                self._add_upload(sheets.load_file(path)._replace(name=name), kind, False)
            else:
                self._begin_source(Upload(name, b"", path=path.absolute()))
                self.notes.append(_unsupported_note(name))

    def _add_upload(self, upload: Upload, kind: str | None, required: bool) -> None:
        """Record a file as a source and read it, with a note if it yields nothing."""
        if kind is not None and kind not in KINDS:
            raise unknown_choice_error("kind", kind, KINDS)
        sheets.check_size(upload.name, len(upload.content))
        self._begin_source(upload)
        if is_clutter(upload.name) and PurePath(upload.name).suffix.lower() not in SUFFIXES:
            self.notes.append(_unsupported_note(upload.name))
        else:
            self.files.append(upload)
            before = len(self.tables), len(self.notes), len(self.unopened)
            self._add_content(upload, kind, required)
            if before == (len(self.tables), len(self.notes), len(self.unopened)):
                self.notes.append(_no_table_note(upload.name))

    def _add_content(self, upload: Upload, kind: str | None, required: bool, in_zip: bool = False) -> None:
        """Read a file as an approval, a workbook, a zip or text, according to its content."""
        archive = sheets.open_zip(upload) if upload.content.startswith((b"PK\3\4", b"PK\5\6")) else None
        names = archive.namelist() if archive else []
        if problem := foreign.unsupported_message(upload.name, upload.content, names):
            raise foreign.NotATable(problem)
        if approval_files.MANIFEST in names:
            if not in_zip:
                self.files.pop()
            origin = self.origins[-1]
            self.origins[-1] = Origin(origin.name, legacy=True, stored=True)
            if kind == "players":
                self._add_text(upload.name, approval_files.open_approval(upload)["list.csv"], kind, True)
            else:
                self.unopened.append((len(self.tables), len(self.origins) - 1, upload))
            if in_zip:  # the zip's other files are not stored ones
                self.origins.append(origin)
        elif {"[Content_Types].xml", "mimetype"} & set(names) or foreign.is_old_office(upload.content):
            self._add_sheets(workbook_sheets(upload, archive), kind, required)
        elif archive:
            if in_zip:
                raise InputError(msg("{file} is a ZIP file inside another one. Unpack it first.", file=upload.name))
            self._add_zip(upload.name, archive, kind, required)
        else:
            self._add_text(upload.name, self._decode(upload), kind, required)

    def _add_zip(self, file: str, archive: zipfile.ZipFile, kind: str | None, required: bool) -> None:
        members = sheets.zip_members(archive, file)
        if any(map(is_register_state, members)) and not self.origins[-1].legacy:
            raise InputError(
                msg("{file} is a backup of a whole club, not a file of results. Restore it instead.", file=file)
            )
        members = {name: entry for name, entry in members.items() if not any(map(is_clutter, PurePath(name).parts))}
        readable = [name for name in members if PurePath(name).suffix.lower() in SUFFIXES]
        self.notes += [_unsupported_note(name) for name in sorted(members.keys() - readable)]
        for name in sorted(readable, key=_file_sort_key):
            member = Upload(name, sheets.read_member(archive, members[name], file))
            self._add_content(member, kind, required and len(readable) == 1, in_zip=True)

    def _decode(self, upload: Upload) -> bytes:
        """Return a text file as UTF-8, with a note if a Windows encoding was guessed. Refuse one with too many rows."""
        if len(upload.content) > 6 * sheets.MAX_GAMES and not re.search(rb'\[White "|<player', upload.content[:10_000]):
            sheets.check_games(upload.content.count(b"\n") - 1)
        utf8, encoding = sheets.as_utf8(upload, self.origins[-1].encoding)
        if not self.origins[-1].encoding and encoding.startswith("cp"):
            words = list(dict.fromkeys(re.findall(r"\w*[^\0-\x7f]\w*", sheets.decode_utf8(utf8[:10_000]))))[:5]
            note = msg(
                "{file} was read in the encoding {encoding}: {words}. "
                "If these words look wrong, choose another encoding.",
                file=upload.name,
                encoding=encoding.replace("cp", "Windows-"),
                words=words or ["…"],
            )
            self.notes.append(note)
        return utf8

    def open_approvals(self) -> None:
        """Read the queued approvals, except those that another of them continues or replaces."""
        links = [approval_files.read_links(upload) for _, _, upload in self.unopened]
        superseded = {link for fingerprint, others in links for link in others if link != fingerprint}
        added = 0
        for (position, origin, upload), (fingerprint, _) in zip(self.unopened, links, strict=True):
            if fingerprint in superseded:
                self.notes.append(
                    msg("{file} was skipped, since another approval continues or replaces it.", file=upload.name)
                )
                continue
            superseded.add(fingerprint)
            tables = self._read_approval(
                OpenedApproval(upload.name, approval_files.open_approval(upload)), self.origins[origin]
            )
            self.tables[position + added : position + added] = tables
            added += len(tables)

    def _read_approval(self, approval: OpenedApproval, origin: Origin) -> list[Table]:
        """Record an approval as the latest, and return its tables. Earlier approvals keep only their small parts."""
        small_parts = (approval_files.MANIFEST, approval_files.RECORD, "list.csv")
        self.approvals = [
            earlier._replace(parts={part: earlier.parts[part] for part in small_parts}) for earlier in self.approvals
        ]
        self.approvals.append(approval)
        self.record = approval_files.read_record_json(approval.parts, approval.name)
        tables = approval_files.read_tables(approval.parts, approval.name, origin)
        return [replace(table, first_side=self.record.get("first_side", "")) for table in tables]

    def _add_text(self, file: str, utf8: bytes, kind: str | None, required: bool) -> None:
        """Detect the format of a UTF-8 text, and read its tables."""
        utf8, has_prose = pages.strip_markdown(utf8)
        if has_prose:
            self.notes.append(msg("{file}: the text around the table was skipped.", file=file))
        head = sheets.decode_utf8(utf8[:100_000])
        if not head.strip():
            raise InputError(msg("{file} is empty.", file=file))
        if "\0" in head:
            raise InputError(
                msg(
                    "The letters in {file} cannot be read. Choose its encoding, or save it as an Excel file.", file=file
                )
            )
        if fide_list.is_fide_list(head):
            self._store_tables(fide_list.read_fide_list(file, sheets.decode_utf8(utf8)))
        elif kind in (None, "games") and trf.is_trf(head):
            self._store_tables(trf.read_trf(file, sheets.decode_utf8(utf8), self.origins[-1]))
        elif kind in (None, "games") and pgn.is_pgn(head):
            self._store_tables(pgn.read_pgn(file, utf8, self.origins[-1].legacy))
        elif pages.is_html(head):
            self._add_sheets(pages.html_sheets(file, sheets.decode_utf8(utf8)), kind, required)
        elif pages.is_json(head):
            self._add_sheets(pages.json_sheets(file, sheets.decode_utf8(utf8)), kind, required)
        else:
            candidates = list(sheets.text_sheets(file, utf8))
            table = self._finder.find(candidates, candidate_kinds(PurePath(file).stem, kind, required))
            self._finish_file([table] if table else [], [] if table else candidates[:1], kind, required)

    def _add_sheets(self, all_sheets: list[Sheet], kind: str | None, required: bool) -> None:
        """Read the table on each sheet. Where several sheets hold games, a sheet's name is its default event."""
        self.notes += [
            msg("{place} is hidden, and was skipped.", place=sheet.place) for sheet in all_sheets if sheet.hidden
        ]
        filled = [sheet for sheet in all_sheets if any(map(any, sheet.rows))] or all_sheets[:1]
        named = (
            [sheet for sheet in filled if TABLES.get(lookup_key(sheet.name)) == kind]
            if kind not in (None, "games")
            else []
        )
        self.notes += [_no_table_note(sheet.place) for sheet in filled if named and sheet not in named]
        tables, unread = [], []
        for sheet in named or filled:
            title = sheet.name if len(filled) > 1 or lookup_key(sheet.name) in TABLES else PurePath(sheet.file).stem
            if table := self._finder.find([sheet], candidate_kinds(title, kind, required and len(filled) == 1)):
                tables.append((sheet, table))
                if hidden := sheet.hidden_rows:
                    table.note(msg("Hidden rows were read too ({n:,}): {rows}.", n=len(hidden), rows=hidden[:10]))
            else:
                unread.append(sheet)
        tournaments = [(sheet, table) for sheet, table in tables if table.kind == "games"]
        for sheet, table in tournaments if len(tournaments) > 1 else ():
            if "event" not in table.frame and not re.fullmatch(r"(?i)((sheet|лист) ?\d*)?", sheet.name):
                table.frame = table.frame.assign(event=sheet.name)
        self._finish_file([table for _, table in tables], unread, kind, required)

    def _finish_file(self, tables: list[Table], unread: list[Sheet], kind: str | None, required: bool) -> None:
        """Store a file's tables, and note the sheets that could not be read.

        Such a sheet is an error instead if it seems to hold results, or if a required file has no other table.
        """
        for sheet in sorted(unread, key=lambda sheet: -len(sheet.rows)):
            named_kind = TABLES.get(lookup_key(sheet.name or PurePath(sheet.file).stem))
            has_results = any(looks_like_result(cell) for row in sheet.rows[: sheets.HEAD_ROWS] for cell in row)
            if (required and not tables) or (kind in (None, "games") and (named_kind or has_results)):
                raise self._finder.unknown_columns_error(sheet, kind or named_kind or "games")
            if sheet.name or not tables:
                self.notes.append(_no_table_note(sheet.place))
        self._store_tables(*tables)


def layouts_in(upload: Upload, columns: ColumnMapping) -> list[LaidOut]:
    """Return each table of a file with its layout, as far as the file can be read."""
    loader = Loader(Origin(columns=normalise_mapping(columns)))
    with suppress(InputError):
        loader.add(upload, None)
    return loader.laid_out


def _file_sort_key(name: str) -> list[tuple[str, str]]:
    """Return a sort key that orders file names alike on every system, whatever their letter case."""
    return [(unicodedata.normalize("NFC", part).casefold(), part) for part in name.split("/")]


def _unsupported_note(file: str) -> Message:
    return msg("{file} was skipped, since files of this kind cannot be read.", file=file)


def _no_table_note(place: Text) -> Message:
    return msg("{place} has no table of results, and was skipped.", place=place)

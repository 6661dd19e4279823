"""A register's files: those that count, those that were removed, and those that keep it from being read."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ipywidgets as w

from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.io.duplicates import DuplicateEventError
from ratingkit.io.sheets import load_file
from ratingkit.io.table import BadRows
from ratingkit.io.templates import template
from ratingkit.register.intake import KINDS, Choices
from ratingkit.register.register import Register
from ratingkit.register.state import StoredFile
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.controls import button, fold, hint, row, styled
from ratingkit.workbench.widgets.keeping.events import event_details
from ratingkit.workbench.widgets.keeping.reading import answers, file_choices, remedies, unread_columns
from ratingkit.workbench.widgets.keeping.section import FEW, Section, item, latest, not_kept, table_of, titled, words
from ratingkit.workbench.widgets.parts import Download
from ratingkit.workbench.widgets.rules import book_names

MOST_NOTES = 50


def reread(section: Section, register: Register, file: StoredFile | str, choices: Choices) -> None:
    section.do(lambda: register.reread(file, **choices))


def fault_of(register: Register) -> InputError | None:
    try:
        register.history  # noqa: B018
    except InputError as error:
        return error
    return None


class Files(Section):
    def parts(self, register: Register) -> Iterator[w.Widget]:
        readable = fault_of(register) is None
        if not register.writable:
            yield not_kept(register)
        elif not register.files:
            yield hint(say("There are no files yet. Drop them on the left, or paste a table."))
        yield from latest(register.files, partial(self.line, register, readable))
        yield from titled(say("Removed files"), latest(register.removed_files, partial(self._removed, register)))
        yield from titled(say("What you have said of columns"), self._columns(register))
        if readable and (notes := register.history.notes[:MOST_NOTES]):
            yield fold(say("Remarks on the files: {n}", n=len(notes)), lambda: map(hint, notes))
        yield fold(say("Paste from a spreadsheet"), self._paste)
        yield fold(say("Blank templates"), self._templates)

    def line(self, register: Register, readable: bool, file: StoredFile) -> w.Widget:
        choose = partial(reread, self, register, file)

        def options() -> Iterator[w.Widget]:
            yield file_choices(file.model_dump(), choose)
            if readable and file.kind != "official":
                yield from unread_columns(register.history, "players" if file.kind == "players" else "games", choose)

        about = _about(register, file) if readable else file.name
        remove = self.act(say("Remove"), partial(_remove, register, file))
        return w.VBox(
            [item(about, self._download(register, file), remove), fold(say("Read this file differently"), options)]
        )

    def _removed(self, register: Register, file: StoredFile) -> w.Widget:
        if file.set_aside:
            look = button(
                say("Look"), lambda: self.host.add([Upload(file.name, register.content_of(file))]), self.notice
            )
            return item(say("{file} (set aside)", file=file.name), self._download(register, file), look)
        return item(
            file.name, self._download(register, file), self.act(say("Bring back"), partial(register.restore, file))
        )

    def _download(self, register: Register, file: StoredFile) -> w.Widget:
        return Download(say("Download"), lambda: (file.name, register.content_of(file)), self.notice.guard)

    def _columns(self, register: Register) -> Iterator[w.Widget]:
        for header, name in register.columns.items():
            by_position = header[:1] == "#" and header[1:].isdecimal()
            column = say("Column {n}", n=int(header[1:]) + 1) if by_position else header
            forget = self.act(say("Undo"), partial(register.forget_column, header))
            yield item(f"{column} → {heading(name) or '—'}", forget)

    def _paste(self) -> Iterator[w.Widget]:
        area = w.Textarea(rows=5, placeholder=say("Copy the cells with their header, and paste them here."))

        def add() -> None:
            if not area.value.strip():
                raise InputError(msg("There is nothing to add. Choose a file, or paste a table with its header."))
            self.host.add([area.value + "\n"])
            area.value = ""

        yield from (styled(area, "wide"), row(button(say("Add"), add, self.notice, primary=True)))

    def _templates(self) -> Iterator[w.Widget]:
        def make(name: str) -> tuple[str, bytes]:
            return f"{name}.xlsx", template(name)

        books = book_names(reforms=False).items()
        yield row(*(Download(str(title), partial(make, name), self.notice.guard) for name, title in books))


class Trouble(Files):
    """What stands between a register and its list. It is empty when nothing does."""

    def parts(self, register: Register) -> Iterator[w.Widget]:
        if error := fault_of(register):
            yield styled(w.VBox(list(self._mending(register, error))), "card")
        if waiting := register.waiting:
            found = counted(
                "{n:,} file in the register's folder is new or has been changed, and does not count until you keep it: "
                "{names}.",
                "{n:,} files in the register's folder are new or have been changed, and do not count until you keep "
                "them: {names}.",
                len(waiting),
                names=[path.name for path in waiting[:FEW]],
            )
            look = button(say("Look"), lambda: self.host.add(list(map(load_file, waiting))), self.notice)
            yield item(found, look, self.act(say("Set aside"), partial(self._set_aside, register, waiting)))

    def _set_aside(self, register: Register, paths: list[Path]) -> Message:
        self.host.forget(paths)
        for path in paths:
            register.set_aside(path)
        return msg("Set aside. The list is as it was, and nothing is lost: see “Removed files”.")

    def _mending(self, register: Register, error: InputError) -> Iterator[w.Widget]:
        files = [file for file in register.files if file.kind != "official"]
        names = error.files if isinstance(error, BadRows) else [file.name for file in files if file.name in str(error)]
        suspects = [file for file in files if file.name in names] or files
        yield words(say("There is no list until this is put right."), "heading")
        yield words(error, "error")
        if isinstance(error, DuplicateEventError):
            yield from self._versions(register, error)
        for file in suspects[:1]:
            yield from remedies(error, register.columns, partial(reread, self, register, file))
        if isinstance(error, BadRows):
            yield fold(say("Give an event's date, list or format"), lambda: event_details(self, register))
        yield from latest(suspects, partial(self.line, register, False))
        yield from titled(say("What you have said of columns"), self._columns(register))

    def _versions(self, register: Register, twice: DuplicateEventError) -> Iterator[w.Widget]:
        offered: dict[object, Choices] = {}
        if not twice.too_few:
            offered[say("{newer} replaces these events", newer=twice.newer)] = {"repeats": "replace"}
        offered[say("These are other games: keep both")] = {"repeats": "separate"}
        yield from (hint(say("The rows that differ: {n}", n=len(twice.differences))), table_of(twice.differences, 6))
        yield answers(offered, partial(reread, self, register, twice.newer))


def _about(register: Register, file: StoredFile) -> str:
    """A file's name, and what became of it."""
    account = next((other for other in register.history.accounts if other.name == file.name), None)
    if account is None:
        return f"{file.name}: {KINDS['official']}"
    parts: list[Message] = [KINDS[kind] for kind in account.kinds]
    if games := account.rows.get("games"):
        parts.append(counted("{n:,} game", "{n:,} games", games))
    if account.skipped:
        parts.append(msg("rows skipped: {n:,}", n=account.skipped))
    if account.replaced:
        parts.append(msg("games replaced by a later file: {n:,}", n=account.replaced))
    return f"{file.name}: {', '.join(map(str, parts))}"


def _remove(register: Register, file: StoredFile) -> Message:
    register.remove(file)
    if older := next((version for version in register.files if version.slot == file.slot), None):
        return msg(
            "{file} is removed, and its earlier version, {older}, counts again.", file=file.name, older=older.name
        )
    return msg("{file} is removed. You can bring it back under “Removed files”.", file=file.name)

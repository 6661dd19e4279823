"""A club's files: those that count, those that were removed, and those that keep it from being read."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import cast

from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.io.duplicates import DuplicateEventError
from ratingkit.io.sheets import load_file
from ratingkit.io.table import BadRows
from ratingkit.io.templates import template
from ratingkit.register.copies import copy_path
from ratingkit.register.intake import FILE_CHOICES, Choices
from ratingkit.register.preview import KINDS
from ratingkit.register.register import Register
from ratingkit.register.state import StoredFile
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import FEW, Sections, fold, folds, latest, text
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.events import event_details
from ratingkit.workbench.widgets.keeping.reading import answers, remedies
from ratingkit.workbench.widgets.layout import box, button, column, hint, item, row, titled, words
from ratingkit.workbench.widgets.parts import download, file_drop, table
from ratingkit.workbench.widgets.rules import book_names

MOST_NOTES = 50


def reread(register: Register, file: StoredFile | str, choices: Choices) -> None:
    """Read a kept file again with other choices."""
    register.reread(file, **choices)


def fault_of(register: Register) -> InputError | None:
    """Return what keeps a club's results from being read, if anything does."""
    try:
        register.history  # noqa: B018
    except InputError as error:
        return error
    return None


def results_drop(panel: ClubPanel) -> Element:
    """Describe the place to drop results, with the links to paste them and to get a blank table."""
    sections: Sections = {say("Paste a table"): partial(_paste, panel), say("Download a blank table"): _templates}
    zone = file_drop(say("Drop your results here, or choose a file"), panel.add, multiple=True)
    opened = say("Paste a table") if panel.draft.get("pasted", "") else ""
    return box("dropping", zone, folds(panel.screen, "adding", sections, opened))


def files_tab(panel: ClubPanel) -> Iterator[Content]:
    """Describe the files, with what was said of their columns and what looks odd in them."""
    register, screen = panel.register, panel.screen
    is_readable = fault_of(register) is None
    yield column(latest(screen.under("files"), register.files, partial(_file_line, panel, is_readable)))
    removed = latest(screen.under("removed"), register.removed_files, partial(_removed_line, panel))
    yield titled(say("Removed files"), removed), _said_of_columns(register)
    if is_readable and (notes := register.history.notes[:MOST_NOTES]):
        yield fold(screen, say("Remarks on the files: {n}", n=len(notes)), lambda: map(hint, notes))


def trouble(panel: ClubPanel) -> Iterator[Content]:
    """Describe what stands between a club and its list. There is nothing when all is well."""
    register = panel.register
    if error := fault_of(register):
        yield box("card", _mending(panel, error))
    if waiting := register.waiting:
        found = counted(
            "{n:,} file in the club's folder is new or changed, and does not count until you add it: {names}.",
            "{n:,} files in the club's folder are new or changed, and do not count until you add them: {names}.",
            len(waiting),
            names=[path.name for path in waiting[:FEW]],
        )
        look = button(say("Have a look"), lambda: panel.add(list(map(load_file, waiting))))
        yield box("card", item(found, look, button(say("Ignore"), partial(_set_aside, register, waiting))))


def reread_button(panel: ClubPanel, file: StoredFile) -> Element:
    """Describe a button that shows a kept file as if it were new, so that its reading can be changed."""

    def look_again() -> None:
        choices = cast(Choices, file.model_dump(include={*FILE_CHOICES, "assume"}))
        panel.add([Upload(file.name, panel.register.content_of(file))], **choices | Choices(replaces=file.name))

    return button(say("Change how it is read"), look_again, about=file.id)


def _file_line(panel: ClubPanel, is_readable: bool, file: StoredFile) -> Element:
    register = panel.register
    again = reread_button(panel, file)
    return item(
        _about(register, file) if is_readable else file.name,
        again if file in register.store.state().replaceable_files else None,
        _download(register, file),
        button(say("Remove"), partial(_remove, register, file)),
    )


def _removed_line(panel: ClubPanel, file: StoredFile) -> Element:
    register = panel.register
    name = file.name
    versions = [version for version in register.store.state().files if version.name == file.name]
    if len(versions) > 1:
        name = say("{file}, version {n} of {all}", file=name, n=versions.index(file) + 1, all=len(versions))
        with suppress(OSError):  # a copy that is lost says so when it is asked for
            added = datetime.fromtimestamp(copy_path(register.folder, file.sha256).stat().st_mtime)
            name = say("{file}, added on {day} at {time}", file=name, day=added.date(), time=f"{added:%H:%M}")
    if file.set_aside:
        look = button(say("Have a look"), lambda: panel.add([Upload(file.name, register.content_of(file))]))
        return item(say("{file} (ignored)", file=name), _download(register, file), look)
    return item(name, _download(register, file), button(say("Bring back"), partial(register.restore, file)))


def _download(register: Register, file: StoredFile) -> Element:
    return download(say("Download"), lambda: (file.name, register.content_of(file)))


def _said_of_columns(register: Register) -> Element:
    lines = []
    for header, name in register.columns.items():
        is_position = header[:1] == "#" and header[1:].isdecimal()
        shown = say("Column {n}", n=int(header[1:]) + 1) if is_position else header
        lines.append(
            item(f"{shown} → {heading(name) or '—'}", button(say("Undo"), partial(register.forget_column, header)))
        )
    return titled(say("Column choices that are remembered"), lines)


def _paste(panel: ClubPanel) -> Content:
    area = text(panel.draft, "pasted", say("Copy the cells with their headings, and paste them here"), rows=5)

    def add() -> None:
        if not area.value:
            raise InputError(msg("There is nothing to add. Choose a file, or paste a table with its headings."))
        panel.add([panel.draft.get("pasted", "") + "\n"])

    return area, row(button(say("Add"), add))


def _templates() -> Element:
    def make(name: str) -> tuple[str, bytes]:
        return f"{name}.xlsx", template(name)

    return row(download(title, partial(make, name)) for name, title in book_names(reforms=False).items())


def _set_aside(register: Register, paths: list[Path]) -> Message:
    for path in paths:
        register.set_aside(path)
    return msg("Ignored. The list stays as it was, and you can find the file under “Removed files”.")


def _mending(panel: ClubPanel, error: InputError) -> Iterator[Content]:
    register, screen = panel.register, panel.screen.under("mending")
    files = [file for file in register.files if file.kind != "official"]
    names = error.files if isinstance(error, BadRows) else [file.name for file in files if file.name in str(error)]
    suspects = [file for file in files if file.name in names] or files
    yield words(say("The list cannot be calculated until this is corrected."), "heading"), panel.error(error)
    if isinstance(error, DuplicateEventError):
        yield _versions(register, error)
    for file in suspects[:1]:
        yield remedies(error, partial(reread, register, file))
    if isinstance(error, BadRows):
        yield fold(screen, say("Fill in an event's date, list or format"), partial(event_details, panel))
    yield latest(screen, suspects, partial(_file_line, panel, False)), _said_of_columns(register)


def _versions(register: Register, twice: DuplicateEventError) -> Iterator[Content]:
    offered: dict[object, Choices] = {}
    if not twice.too_few:
        offered[say("{newer} replaces these events", newer=twice.newer)] = {"repeats": "replace"}
    offered[say("These are other games: keep both")] = {"repeats": "separate"}
    yield hint(say("The rows that differ: {n}", n=len(twice.differences))), table(twice.differences, 6)
    yield answers(offered, partial(reread, register, twice.newer))


def _about(register: Register, file: StoredFile) -> str:
    """Return a file's name, and what became of it."""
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

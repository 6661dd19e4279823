"""Previews a file before it is added: what it is, how it would change the games, and what to ask the user."""

from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path, PurePath
from typing import Literal, TypedDict

import pandas as pd

from ratingkit.engine.run import ask_about_zeros
from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.folders import REGISTER_SUBFOLDER, numbered_name, stored_name
from ratingkit.history import Upload
from ratingkit.history.layout import Layout, checked_layouts
from ratingkit.io.approval_files import digest
from ratingkit.io.duplicates import DuplicateEventError
from ratingkit.io.finder import LaidOut
from ratingkit.io.questions import about_namesakes, merged_answers
from ratingkit.io.reading import empty_history
from ratingkit.io.sheets import load_file
from ratingkit.io.sources import layouts_in
from ratingkit.io.writers.tables import csv_bytes
from ratingkit.register import questions
from ratingkit.register.chain import is_approval, lost_approval, open_chain_start
from ratingkit.register.copies import CHOICES_FILE, digest_of
from ratingkit.register.preview import Preview
from ratingkit.register.results import (
    Reading,
    column_choices,
    keep_layouts,
    read_official,
    read_results,
    upload_of,
)
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import Kind, RegisterState, Repeats, StoredFile, as_events
from ratingkit.register.versions import moved_corrections
from ratingkit.revisions import REVISION
from ratingkit.text.language import msg, say

FileInput = str | PathLike[str] | Upload | pd.DataFrame
"""A file, pasted text or a table."""
FILE_CHOICES = ("kind", "encoding", "day_first", "skip_bad_rows", "day", "repeats", "header_row")
"""The `Choices` that are stored with a file just as they are given."""


class Choices(TypedDict, total=False):
    """The options for adding a file. All but `columns` and `events` apply to that file alone."""

    replaces: str | None
    """The name of the stored file of which this is a new version. If it is that very file, it is read again."""
    beside: bool
    """Whether it is a separate file, although a stored file has the same name."""
    adopt: bool
    """For an approval, whether its rules become the rules in force."""
    kind: Kind | None
    encoding: str | None
    day_first: bool | None
    skip_bad_rows: bool
    day: date | None
    """For an official list, its date."""
    columns: Mapping[str, str | None]
    header_row: int | None
    layouts: Sequence[Layout]
    """How to read its tables. Later files with the same headings are read in the same way."""
    assume: Mapping[str, str]
    """Answers to the reader's questions. Those about a table go on to later files with its headings."""
    events: Sequence[Mapping[str, object]]
    """Details of events. Each row replaces the register's row for that event."""
    repeats: Repeats | None
    """With `replace`, its events replace an earlier file's reports of them. With `separate`, both count."""
    stands: Literal["file", "correction"] | None
    """Which one wins, where the file changes or drops a game that was corrected."""


def look(
    folder: Path, state: RegisterState, read: Callable[[], Reading], source: FileInput, choices: Choices
) -> Preview:
    """Preview adding a file, and change `state` to what it would become. `read` returns the current reading."""
    refuse_unknown_choices(choices)
    upload = _as_upload(source, state)
    before = _reading_or_empty(read)
    sha256 = digest(upload.content)
    is_official = choices.get("kind") == "official"
    if lost_approval(folder, state, upload):
        entry = StoredFile(name=upload.name, path="", sha256=sha256, slot=state.free_slot)
        return Preview(entry, upload.content, before.history, before, ("lost approval",))
    candidates = (file for file in state.current_files if (file.kind == "official") == is_official)
    duplicate = next((file for file in candidates if file.sha256 == sha256), None)
    edited = edited_file(folder, state, upload.path) if not (duplicate or choices.get("beside")) else None
    older = _replaced_file(state, choices, duplicate) or edited
    if duplicate and not (older is duplicate and choices.get("replaces")) and older in (None, duplicate):
        return Preview(duplicate, upload.content, before.history, before, (), known=True)
    _refuse_replacing_start(state, older)
    unchanged = state.model_copy(deep=True) if duplicate else None
    file = _enter(folder, state, upload, older, duplicate, choices)
    if is_approval(upload) and file.kind not in ("players", "official"):
        _check_chain_start(state, upload, choices)
    unsaved = {sha256: upload.content}
    if file.kind == "official":
        official = read_official(folder, state, unsaved)
        keep_layouts(state, [file], official or before.history)
        return Preview(file, upload.content, before.history, before, ("official",), state == unchanged, official)
    may_be_official = len(before.uncorrected.games) > 0 and not file.kind and not older
    after = (_read_or_ask if may_be_official else _read_with_file)(folder, state, unsaved, file)
    if not (taken_for := _kinds(after, file)):
        raise InputError(msg("{file} holds no results, ratings, awards or events.", file=file.name))
    if after.history.file_names("players").iloc[list(after.history.zero_rows[:1])].eq(file.name).any():
        ask_about_zeros(after.history, rules_in_force(state))
    if edited and not choices.get("replaces"):
        questions.ask_if_other_games(edited, before, after)
    keep_layouts(state, state.counted_files, after.uncorrected)
    if _carry_over_corrections(state, file, before, after, choices):
        after = _read_with_file(folder, state, unsaved, file)
    return Preview(file, upload.content, before.history, after, taken_for, known=state == unchanged)


def laid_out(folder: Path, state: RegisterState, source: FileInput, choices: Choices) -> list[LaidOut]:
    """Return each table of a file with the layout that `look` would read it by, even if that does not get far."""
    upload = _as_upload(source, state)
    same = next((file for file in state.current_files if file.sha256 == digest(upload.content)), None)
    older = same if same and same.name == choices.get("replaces") else None
    file = _enter(folder, state, upload, older, same, choices | Choices(beside=True))
    columns = state.official_columns if file.kind == "official" else state.columns
    return layouts_in(upload_of(folder, state, file, {file.sha256: upload.content}), column_choices(columns))


def _enter(
    folder: Path,
    state: RegisterState,
    upload: Upload,
    older: StoredFile | None,
    same: StoredFile | None,
    choices: Choices,
) -> StoredFile:
    """Enter a file and its choices in the state. `same` is a current file with its content, if there is one."""
    chosen = checked_layouts(choices.get("layouts", ()))
    if same and same is older:
        file = state.files[state.files.index(same)] = with_choices(state, same, choices)
        for other in state.counted_files:  # those that have lost their roles may be mended by the same layouts
            if not all(layout.roles for layout in state.layouts_of(other)) and other is not file:
                state.set_layouts(other, [*chosen, *state.layouts_of(other)])
    else:
        file = _new_entry(folder, state, upload, older, choices)
        state.set_layouts(file, [*chosen, *upload.layouts, *(layout.reopened() for layout in state.remembered_layouts)])
        state.files.append(file)
        if same:  # it was added beside the file that it turns out to replace
            same.removed = True
    file.revision, file.legacy = REVISION, False
    state.name_columns(choices.get("columns"), file)
    # A list of players may bring namesakes, and with them a question about the games that are already kept.
    namesakes = about_namesakes(file.assume)
    for other in state.counted_files:
        if not other.legacy:
            other.assume = namesakes | other.assume
    events = (*state.events, *as_events(choices.get("events")))
    state.events = list({row.get("event"): row for row in events}.values())
    return file


def with_choices(state: RegisterState, file: StoredFile, choices: Choices) -> StoredFile:
    """Return a file's entry with these choices over its own. What they may change in its layouts is proposed afresh."""
    changed = {key: value for key, value in choices.items() if key in FILE_CHOICES}
    entry = StoredFile.from_fields(
        **file.model_dump() | changed | {"assume": merged_answers(file.assume, choices.get("assume", {}))}
    )
    kept = [] if (entry.header_row, entry.kind) != (file.header_row, file.kind) else state.layouts_of(file)
    if choices.get("assume"):
        kept = [layout.reopened() for layout in kept]
    state.set_layouts(entry, [*checked_layouts(choices.get("layouts", ())), *kept])
    if entry.assume or entry.layouts or entry.header_row is not None:  # the earlier reader knows none of these
        entry.revision, entry.legacy = REVISION, False
    return entry


def refuse_unknown_choices(choices: Choices) -> None:
    if unknown := set(choices) - set(Choices.__annotations__):
        raise unknown_choice_error("add", min(unknown), Choices.__annotations__)


def edited_file(folder: Path, state: RegisterState, path: Path | None) -> StoredFile | None:
    """Return the current file that was stored at this path in the register's folder, if any."""
    matches = [file for file in state.files if file.path == _name_in(folder, path) and file in state.current_files]
    return matches[-1] if matches else None


def find_file(
    files: Sequence[StoredFile], query: str | PathLike[str] | StoredFile, among: Sequence[StoredFile]
) -> StoredFile:
    """Return a file's entry in `files`. A name, or the path it was added from, means the latest match in `among`."""
    by_name = {file.name: file for file in among}
    if isinstance(query, StoredFile):
        wanted: StoredFile | None = query
    else:
        by_source = {file.source: file for file in among}
        wanted = (
            by_name.get(str(query)) or by_source.get(str(Path(query).absolute())) or by_name.get(PurePath(query).name)
        )
    for file in files:
        if wanted and file.id == wanted.id:
            return file
    name = query.name if isinstance(query, StoredFile) else query
    raise InputError(msg('There is no file "{name}" here. There are: {names}.', name=name, names=[*by_name] or ["—"]))


def restored_entry(state: RegisterState, file: StoredFile) -> StoredFile:
    """Return a removed file's entry as it is once restored: renumbered, if its name has been taken since."""
    taken_names = {other.name for other in state.current_files if other.slot != file.slot}
    return file.model_copy(update={"removed": False, "name": numbered_name(file.name, taken_names.__contains__)})


def _as_upload(source: FileInput, state: RegisterState) -> Upload:
    if isinstance(source, pd.DataFrame):
        source = csv_bytes(source).decode("utf-8-sig")
    if isinstance(source, str) and ("\n" in source or not source.strip()):
        if not source.strip():
            raise InputError(msg("There is nothing to add. Choose a file, or paste a table with its headings."))
        name = numbered_name(say("Pasted table") + ".txt", lambda text: any(file.name == text for file in state.files))
        return Upload(name, source.encode("utf-8-sig", errors="replace"))
    if not isinstance(source, Upload | str | PathLike):
        raise InputError(msg("Add one file, or one table, at a time."))
    return source if isinstance(source, Upload) else load_file(Path(source))


def _reading_or_empty(read: Callable[[], Reading]) -> Reading:
    """Return the reading, or an empty one if it fails, since the new file may be what repairs the register."""
    try:
        return read()
    except InputError:
        return Reading.from_history(empty_history())


def _name_in(folder: Path, path: Path | None) -> str | None:
    """Return a file's name if it is directly inside the folder, and otherwise None."""
    return path.name if path and path.parent.resolve() == folder.resolve() else None


def _refuse_replacing_start(state: RegisterState, older: StoredFile | None) -> None:
    if older and older not in state.replaceable_files:
        raise InputError(
            msg(
                "This club began from the approval {file}, which cannot be replaced. "
                "Add only the new results, or correct single games.",
                file=older.name,
            )
        )


def _check_chain_start(state: RegisterState, upload: Upload, choices: Choices) -> None:
    """Check that an approval can start the register's chain, and ask before it brings other rules."""
    book = open_chain_start(upload).book
    if state.active_links:
        raise InputError(
            msg(
                "{file} is an approval, and this club already has its own. "
                "Add only the new results, or start another club from this file.",
                file=upload.name,
            )
        )
    if "adopt" not in choices:
        questions.ask_if_other_rules(book, upload.name, state)


def _replaced_file(state: RegisterState, choices: Choices, duplicate: StoredFile | None) -> StoredFile | None:
    """Return the file that the choices say is replaced, if any."""
    if not (name := choices.get("replaces")):
        return state.official if choices.get("kind") == "official" else None
    try:
        return find_file(state.files, name, among=state.current_files)
    except InputError:
        if duplicate is None:
            raise
    return None  # it has been replaced already, by this very file


def _new_entry(
    folder: Path, state: RegisterState, upload: Upload, older: StoredFile | None, choices: Choices
) -> StoredFile:
    """Return a new file's entry, with a unique name and the slot of the file that it replaces."""
    taken_names = {file.name for file in state.current_files if file is not older}
    is_answered = older or choices.get("beside") or choices.get("repeats") or choices.get("kind") == "official"
    if upload.name in taken_names and not is_answered:
        raise questions.about_name(upload.name, state)
    sha256 = digest(upload.content)
    taken_paths = {file.path.casefold() for file in state.files} | {CHOICES_FILE, REGISTER_SUBFOLDER}

    def is_taken(name: str) -> bool:
        return (name.casefold() in taken_paths or (folder / name).exists()) and digest_of(folder / name) != sha256

    path = _name_in(folder, upload.path) or numbered_name(stored_name(upload.name), is_taken)
    fields: dict[str, object] = {
        "name": numbered_name(upload.name, taken_names.__contains__),
        "kind": older.kind if older else None,
        "source": str(upload.path or ""),
    }
    if older and older.path == _name_in(folder, upload.path):
        fields |= _choices_of_edited(older, upload)
    options = {**upload._asdict(), **choices}
    fields |= {key: options[key] for key in (*FILE_CHOICES, "assume") if options.get(key) is not None}
    return StoredFile.from_fields(**fields, path=path, sha256=sha256, slot=older.slot if older else state.free_slot)


def _choices_of_edited(older: StoredFile, upload: Upload) -> dict[str, object]:
    """Return the name and choices that an edited file inherits. The encoding is dropped if Excel saved it as UTF-8."""
    inherited = older.model_dump(include={"name", "assume", *FILE_CHOICES})
    return inherited | {"encoding": None} if upload.content.startswith(BOM_UTF8) else inherited


def _read_with_file(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes], file: StoredFile) -> Reading:
    """Read the results with the new file, and ask if it repeats an earlier file's events."""
    try:
        return read_results(folder, state, unsaved)
    except DuplicateEventError as clash:
        if file.name == clash.newer:
            raise questions.about_repeats(clash, file, state) from clash
        if file.name != clash.older:
            raise
    # A new version has its first version's slot, but is the newer report, so move that slot to the end.
    versions = [version for version in state.files if version.slot == file.slot]
    slot = state.free_slot
    for version in versions:
        version.slot = slot
    return _read_with_file(folder, state, unsaved, file)


def _read_or_ask(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes], file: StoredFile) -> Reading:
    """Like `_read_with_file`, but if the file is a list of ratings, ask about that before raising any error."""
    try:
        after = _read_with_file(folder, state, unsaved, file)
    except InputError:
        questions.ask_if_ratings(upload_of(folder, state, file, unsaved), state)
        raise
    if not {"games", "approval"} & set(_kinds(after, file)):
        questions.ask_if_ratings(upload_of(folder, state, file, unsaved), state)
    return after


def _kinds(reading: Reading, file: StoredFile) -> tuple[str, ...]:
    return next(account.kinds for account in reading.uncorrected.accounts if account.name == file.name)


def _carry_over_corrections(
    state: RegisterState, file: StoredFile, before: Reading, after: Reading, choices: Choices
) -> bool:
    """Carry corrections over to the file, resolving disputes by the choice `stands`. Return whether any moved."""
    moved = moved_corrections(state, before, after)
    winner = choices.get("stands")
    if (disputed := [move.correction.told for move in moved if move.disputed]) and not winner:
        raise questions.about_corrections(disputed, file)
    for correction, location, is_disputed, _ in moved:
        if is_disputed and winner == "file":
            correction.yields_to.append(file.sha256)
        elif location:
            correction.locations.append(location)
        else:
            correction.revived_in.append(file.sha256)
    return bool(moved)

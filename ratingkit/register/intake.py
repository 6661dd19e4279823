"""A file is looked at before it is kept: what it is, what it would do to the games, and what has to be asked."""

from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, Literal, TypedDict

import pandas as pd

from ratingkit.approvals.games import games_that_differ
from ratingkit.approvals.status import INNER
from ratingkit.errors import InputError, not_among
from ratingkit.folders import file_name, numbered_name
from ratingkit.history import History, Upload
from ratingkit.io.approval_files import digest
from ratingkit.io.duplicates import SameEventTwice
from ratingkit.io.reading import empty_history
from ratingkit.io.sheets import load
from ratingkit.io.writers.tables import csv_bytes
from ratingkit.register import questions
from ratingkit.register.backup import is_backup
from ratingkit.register.chain import is_approval, lost_approval, start_of_chain
from ratingkit.register.copies import CHOICES, digest_of
from ratingkit.register.results import Reading, left_out_of, read_official, read_results, upload_of
from ratingkit.register.state import Kind, RegisterState, Repeats, StoredFile, as_columns, as_events
from ratingkit.register.versions import moved_corrections
from ratingkit.text.language import Message, msg, say

Given = str | PathLike[str] | Upload | pd.DataFrame
"""A file, pasted text or a table."""
KINDS = {
    "games": msg("results"),
    "players": msg("starting ratings"),
    "awards": msg("awards"),
    "events": msg("details of events"),
    "official": msg("the official list, to reconcile against"),
    "approval": msg("an approved list, with its results and rules"),
    "lost approval": msg("this register's missing approval"),
}


FILE_CHOICES = ("kind", "encoding", "day_first", "skip_bad_rows", "day", "repeats")
"""The `Choices` that a kept file remembers."""


class Choices(TypedDict, total=False):
    """How to take a file. All but `columns` and `events` are that file's alone."""

    replaces: str | None
    """The name of the kept file of which this is a new version."""
    beside: bool
    """It is not a new version of the kept file whose name it has."""
    adopt: bool
    """Of an approval: whether its rules become the rules in force."""
    kind: Kind | None
    encoding: str | None
    day_first: bool | None
    skip_bad_rows: bool
    day: date | None
    """Of an official list: the day that it is the list of."""
    columns: Mapping[str, str | None]
    events: Sequence[Mapping[str, object]]
    """Details of events, each row in place of the register's row of that event."""
    repeats: Repeats | None
    """With `replace`, its events replace an earlier file's reports of them. With `separate`, both count."""
    stands: Literal["file", "correction"] | None
    """Which stands, where it changes or drops a game that was corrected."""


@dataclass(frozen=True)
class Preview:
    """What keeping a file would do. Nothing has changed yet."""

    file: StoredFile
    content: bytes
    before: History
    reading: Reading
    taken_for: tuple[str, ...]
    """Keys of `KINDS`."""
    known: bool = False
    """Whether the register has this very file already."""
    official: History | None = None

    @cached_property
    def games(self) -> pd.DataFrame:
        """The games that it would drop, change and add."""
        return games_that_differ(self.before.games, self.reading.history.games)

    @property
    def finding(self) -> Message:
        if self.known:
            return msg("The register has this file already, as {file}.", file=self.file.name)
        taken = msg("{file} is taken for: {kinds}.", file=self.file.name, kinds=[KINDS[own] for own in self.taken_for])
        if self.games.empty and "games" not in self.taken_for:
            return taken
        counts = {status: (self.games["status"] == status).sum() for status in ("added", "changed", "dropped")}
        return msg("{taken} Games added: {added:,}; changed: {changed:,}; dropped: {dropped:,}.", taken=taken, **counts)

    @property
    def notes(self) -> list[str]:
        """What the reading says that it did not say before."""
        old = set(self.before.notes)
        return [note for note in (*map(str, left_out_of(self.reading)), *self.reading.history.notes) if note not in old]


def look(folder: Path, state: RegisterState, read: Callable[[], Reading], given: Given, choices: Choices) -> Preview:
    """`read` gives the register's reading as it is. `state` is changed into what the register would be."""
    refuse_unknown(choices)
    upload, before = _as_upload(given, state), _or_nothing(read)
    _refuse_backup(upload)
    sha256, is_official = digest(upload.content), choices.get("kind") == "official"
    if lost_approval(folder, state, upload):
        entry = StoredFile(name=upload.name, path="", sha256=sha256, slot=state.free_slot)
        return Preview(entry, upload.content, before.history, before, ("lost approval",))
    twins = (file for file in state.standing if (file.kind == "official") == is_official)
    twin = next((file for file in twins if file.sha256 == sha256), None)
    edited = edited_file(folder, state, upload.path) if not (twin or choices.get("beside")) else None
    older = _replaced(state, choices, twin) or edited
    if twin and older in (None, twin):
        return Preview(twin, upload.content, before.history, before, (), known=True)
    _refuse_replacing_start(state, older)
    if twin:  # it was kept beside the file that it turns out to replace
        twin.removed = True
    file = _placed(folder, state, upload, older, choices)
    state.files.append(file)
    if is_approval(upload) and file.kind not in ("players", "official"):
        _check_start(state, upload, choices)
    unsaved = {sha256: upload.content}
    if file.kind == "official":
        state.official_columns |= as_columns(choices.get("columns"))
        official = read_official(folder, state, unsaved)
        return Preview(file, upload.content, before.history, before, ("official",), official=official)
    state.columns |= as_columns(choices.get("columns"))
    events = (*state.events, *as_events(choices.get("events")))
    state.events = list({row.get("event"): row for row in events}.values())
    may_be_official = len(before.given.games) > 0 and not file.kind and not older
    after = _read_or_ask(folder, state, unsaved, file) if may_be_official else _read(folder, state, unsaved, file)
    if not (taken_for := _kinds(after, file)):
        raise InputError(msg("{file} holds no results, ratings, awards or events.", file=file.name))
    if edited and not choices.get("replaces"):
        questions.ask_if_other_games(edited, before, after)
    if _settle_corrections(state, file, before, after, choices):
        after = _read(folder, state, unsaved, file)
    return Preview(file, upload.content, before.history, after, taken_for)


def refuse_unknown(choices: Choices) -> None:
    if unknown := set(choices) - set(Choices.__annotations__):
        raise not_among("add", min(unknown), Choices.__annotations__)


def edited_file(folder: Path, state: RegisterState, path: Path | None) -> StoredFile | None:
    """The file that counts, and that lay at this path in the register's folder."""
    lay_there = [file for file in state.files if file.path == _name_in(folder, path) and file in state.standing]
    return lay_there[-1] if lay_there else None


def kept_file(
    files: Sequence[StoredFile], given: str | PathLike[str] | StoredFile, among: Sequence[StoredFile]
) -> StoredFile:
    """A file's entry. A name, or the path that it was added from, means the latest that has it `among` some."""
    names = {file.name: file for file in among}
    if isinstance(given, StoredFile):
        wanted: StoredFile | None = given
    else:
        sources = {file.source: file for file in among}
        wanted = names.get(str(given)) or sources.get(str(Path(given).absolute())) or names.get(PurePath(given).name)
    for file in files:
        if wanted and file.id == wanted.id:
            return file
    name = given.name if isinstance(given, StoredFile) else given
    raise InputError(msg('There is no file "{name}" here. There are: {names}.', name=name, names=[*names] or ["—"]))


def restored(state: RegisterState, file: StoredFile) -> StoredFile:
    others = {own.name for own in state.standing if own.slot != file.slot}
    return file.model_copy(update={"removed": False, "name": numbered_name(file.name, others.__contains__)})


def _as_upload(given: Given, state: RegisterState) -> Upload:
    if isinstance(given, pd.DataFrame):
        given = csv_bytes(given).decode("utf-8-sig")
    if isinstance(given, str) and ("\n" in given or not given.strip()):
        if not given.strip():
            raise InputError(msg("There is nothing to add. Choose a file, or paste a table with its header."))
        name = numbered_name(say("Pasted table") + ".txt", lambda own: any(file.name == own for file in state.files))
        return Upload(name, given.encode("utf-8-sig", errors="replace"))
    if not isinstance(given, Upload | str | PathLike):
        raise InputError(msg("Add one file, or one table, at a time."))
    return given if isinstance(given, Upload) else load(Path(given))


def _or_nothing(read: Callable[[], Reading]) -> Reading:
    """A register that cannot be read may be mended by the very file that is looked at."""
    try:
        return read()
    except InputError:
        return Reading.of(empty_history())


def _name_in(folder: Path, path: Path | None) -> str | None:
    """A file's name, if it lies in the folder itself."""
    return path.name if path and path.parent.resolve() == folder.resolve() else None


def _refuse_backup(upload: Upload) -> None:
    if is_backup(upload):
        raise InputError(
            msg("{file} is a backup of a whole register, not a file of results. Restore it instead.", file=upload.name)
        )


def _refuse_replacing_start(state: RegisterState, older: StoredFile | None) -> None:
    if older and older not in state.replaceable:
        raise InputError(
            msg(
                "{file} is the approval that this register began from, so it has no new version. "
                "Add the new results alone, or correct single games.",
                file=older.name,
            )
        )


def _check_start(state: RegisterState, upload: Upload, choices: Choices) -> None:
    """An approval among the files begins the chain, and brings its rules."""
    book = start_of_chain(upload).book
    if state.links:
        raise InputError(
            msg(
                "{file} is an approval, and this register has its own. Add the new results alone, or start another "
                "register from it.",
                file=upload.name,
            )
        )
    if "adopt" not in choices:
        questions.ask_if_other_rules(book, upload.name, state)


def _replaced(state: RegisterState, choices: Choices, twin: StoredFile | None) -> StoredFile | None:
    if not (name := choices.get("replaces")):
        return state.official if choices.get("kind") == "official" else None
    try:
        return kept_file(state.files, name, among=state.standing)
    except InputError:
        if twin is None:
            raise
    return None  # it has been replaced already, by this very file


def _placed(
    folder: Path, state: RegisterState, upload: Upload, older: StoredFile | None, choices: Choices
) -> StoredFile:
    """The file's entry: in the slot of the one that it replaces, and under a name that no other has."""
    others = {file.name for file in state.standing if file is not older}
    is_asked = older or choices.get("beside") or choices.get("repeats") or choices.get("kind") == "official"
    if upload.name in others and not is_asked:
        raise questions.about_name(upload.name, state)
    sha256, paths = digest(upload.content), {file.path.casefold() for file in state.files} | {CHOICES, INNER}

    def is_taken(name: str) -> bool:
        return (name.casefold() in paths or (folder / name).exists()) and digest_of(folder / name) != sha256

    path = _name_in(folder, upload.path) or numbered_name(file_name(upload.name), is_taken)
    fields = {
        "name": numbered_name(upload.name, others.__contains__),
        "kind": older.kind if older else None,
        "source": str(upload.path or ""),
    }
    if older and older.path == _name_in(folder, upload.path):
        fields |= _choices_of_edited(older, upload)
    given = {**upload._asdict(), **choices}
    fields |= {key: given[key] for key in FILE_CHOICES if given.get(key) is not None}
    return StoredFile.checked(**fields, path=path, sha256=sha256, slot=older.slot if older else state.free_slot)


def _choices_of_edited(older: StoredFile, upload: Upload) -> dict[str, Any]:
    """A file that was edited keeps its name and is read as before, unless Excel has saved it as UTF-8."""
    kept = older.model_dump(include={"name", *FILE_CHOICES})
    return kept | {"encoding": None} if upload.content.startswith(BOM_UTF8) else kept


def _read(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes], file: StoredFile) -> Reading:
    try:
        return read_results(folder, state, unsaved)
    except SameEventTwice as twice:
        if file.name == twice.newer:
            raise questions.about_repeats(twice, file, state) from twice
        if file.name != twice.older:
            raise
    # A new version stands in its first one's place, and is the newer all the same.
    versions, slot = [version for version in state.files if version.slot == file.slot], state.free_slot
    for version in versions:
        version.slot = slot
    return _read(folder, state, unsaved, file)


def _read_or_ask(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes], file: StoredFile) -> Reading:
    """`_read`, unless the file is a list of ratings. That is asked about first, whatever else is wrong with it."""
    try:
        after = _read(folder, state, unsaved, file)
    except InputError:
        questions.ask_if_ratings(upload_of(folder, file, unsaved), state)
        raise
    if not {"games", "approval"} & set(_kinds(after, file)):
        questions.ask_if_ratings(upload_of(folder, file, unsaved), state)
    return after


def _kinds(reading: Reading, file: StoredFile) -> tuple[str, ...]:
    return next(account.kinds for account in reading.given.accounts if account.name == file.name)


def _settle_corrections(
    state: RegisterState, file: StoredFile, before: Reading, after: Reading, choices: Choices
) -> bool:
    """Carry the corrections over to the file, or let it stand where the two disagree. Says whether any moved."""
    moved, stands = moved_corrections(state, before, after), choices.get("stands")
    if (disputed := [game.correction.told for game in moved if game.disputed]) and not stands:
        raise questions.about_corrections(disputed, file)
    for correction, location, is_disputed, _ in moved:
        if is_disputed and stands == "file":
            correction.yields_to.append(file.sha256)
        elif location:
            correction.locations.append(location)
        else:
            correction.revived_in.append(file.sha256)
    return bool(moved)

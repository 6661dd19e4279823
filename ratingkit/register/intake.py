"""A file is looked at before it is kept: what it is, what it would do to the games, and what has to be asked."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from typing import Literal, TypedDict

import pandas as pd

from ratingkit.errors import InputError, not_among
from ratingkit.folders import file_name, numbered_name
from ratingkit.history import History, Upload, empty_history
from ratingkit.history.sheets import load
from ratingkit.history.twice import SameEventTwice
from ratingkit.history.vocabulary import TABLES, squeezed
from ratingkit.history.writers.tables import csv_bytes
from ratingkit.papers.causes import correction_told
from ratingkit.papers.games import games_that_differ
from ratingkit.register.chain import is_approval, start_of_chain
from ratingkit.register.results import CHOICES, Reading, read_official, read_results
from ratingkit.register.rules import book_of
from ratingkit.register.state import INNER, KeptFile, Kind, Repeats, State
from ratingkit.register.versions import moved_corrections
from ratingkit.text.language import Message, counted, msg, say

Given = str | PathLike[str] | Upload | pd.DataFrame
"""A file, pasted text or a table."""
KINDS = {
    "games": msg("results"),
    "players": msg("starting ratings"),
    "awards": msg("awards"),
    "events": msg("details of events"),
    "official": msg("the official list, to reconcile against"),
    "approval": msg("an approved list, with its results and rules"),
}


_KEEP_BOTH = msg("These are other games: keep both")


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
    columns: Mapping[str, str]
    events: Sequence[Mapping[str, str]]
    """Details of events, each row in place of the register's row of that event."""
    repeats: Repeats | None
    """With `replace`, its events replace an earlier file's reports of them. With `separate`, both count."""
    stands: Literal["file", "correction"] | None
    """Which stands, where it changes or drops a game that was corrected."""


class Question(InputError):
    """A file that can be taken in several ways. Each answer has the choices to look at it again with."""

    def __init__(self, *problems: Message, answers: Mapping[Message, Choices] | None = None) -> None:
        super().__init__(*problems)
        self.answers = answers or {}


@dataclass(frozen=True)
class Preview:
    """What keeping a file would do. Nothing has changed yet."""

    file: KeptFile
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
        return [note for note in (*map(str, self.reading.left_out), *self.reading.history.notes) if note not in old]


def look(folder: Path, state: State, read: Callable[[], Reading], given: Given, choices: Choices) -> Preview:
    """`read` gives the register's reading as it is. `state` is changed into what the register would be."""
    if unknown := set(choices) - set(Choices.__annotations__):
        raise not_among("add", min(unknown), Choices.__annotations__)
    upload, before = _as_upload(given, state), _or_nothing(read)
    is_official = choices.get("kind") == "official"
    twins = (own for own in state.standing if (own.kind == "official") == is_official)
    twin = next((own for own in twins if _holds(folder / own.path, upload.content)), None)
    older = _replaced(state, choices, twin)
    if twin and older in (None, twin):
        return Preview(twin, upload.content, before.history, before, (), known=True)
    if twin:  # it was kept beside the file that it turns out to replace
        twin.removed = True
    file = _placed(folder, state, upload, older, choices)
    state.files.append(file)
    if is_approval(upload) and file.kind not in ("players", "official"):
        _check_start(state, upload, choices)
    unsaved = {file.path: upload.content}
    if file.kind == "official":
        state.official_columns |= choices.get("columns", {})
        official = read_official(folder, state, unsaved)
        return Preview(file, upload.content, before.history, before, ("official",), official=official)
    state.columns |= choices.get("columns", {})
    state.events = list({own["event"]: dict(own) for own in (*state.events, *choices.get("events", ()))}.values())
    after = _read(folder, state, unsaved, file)
    if _settle_corrections(state, file, before, after, choices):
        after = _read(folder, state, unsaved, file)
    taken_for = next(own.kinds for own in after.given.accounts if own.name == file.name)
    if not taken_for:
        raise InputError(msg("{file} holds no results, ratings, awards or events.", file=file.name))
    if taken_for == ("players",) and not file.kind and not choices.get("replaces"):
        _ask_what_ratings(file, before.given, after.given)
    return Preview(file, upload.content, before.history, after, taken_for)


def kept_file(files: Sequence[KeptFile], given: str | PathLike[str] | KeptFile, among: Sequence[KeptFile]) -> KeptFile:
    """A file's entry. A name, or the path that it was added from, means the latest that has it `among` some."""
    names = {file.name: file for file in among}
    if isinstance(given, KeptFile):
        wanted: KeptFile | None = given
    else:
        sources = {file.source: file for file in among}
        wanted = names.get(str(given)) or sources.get(str(Path(given).absolute())) or names.get(PurePath(given).name)
    for file in files:
        if wanted and file.path == wanted.path:
            return file
    name = given.name if isinstance(given, KeptFile) else given
    raise InputError(msg('There is no file "{name}" here. There are: {names}.', name=name, names=[*names] or ["—"]))


def restored(state: State, file: KeptFile) -> KeptFile:
    others = {own.name for own in state.standing if own.slot != file.slot}
    return file.model_copy(update={"removed": False, "name": numbered_name(file.name, others.__contains__)})


def _as_upload(given: Given, state: State) -> Upload:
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


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _check_start(state: State, upload: Upload, choices: Choices) -> None:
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
    own = book_of(state.adopted[-1].book) if state.adopted else book
    if (own.system != book.system or len(book.differences(own))) and "adopt" not in choices:
        raise Question(
            msg(
                "{file} was approved under other rules than those in force: {rules}.",
                file=upload.name,
                rules=book.label,
            ),
            answers={msg("Adopt its rules"): {"adopt": True}, msg("Keep the rules in force"): {"adopt": False}},
        )


def _replaced(state: State, choices: Choices, twin: KeptFile | None) -> KeptFile | None:
    if not (name := choices.get("replaces")):
        return state.official if choices.get("kind") == "official" else None
    try:
        return kept_file(state.files, name, among=state.standing)
    except InputError:
        if twin is None:
            raise
    return None  # it has been replaced already, by this very file


def _placed(folder: Path, state: State, upload: Upload, older: KeptFile | None, choices: Choices) -> KeptFile:
    """The file's entry: in the slot of the one that it replaces, and under a name that no other has."""
    others = {file.name for file in state.standing if file is not older}
    is_asked = older or choices.get("beside") or choices.get("repeats") or choices.get("kind") == "official"
    if upload.name in others and not is_asked:
        raise Question(
            msg("The register has a file called {file}. Is this its new version?", file=upload.name),
            answers={**_new_version(upload.name), _KEEP_BOTH: {"beside": True}},
        )
    paths = {file.path.casefold() for file in state.files} | {CHOICES, INNER}

    def is_taken(name: str) -> bool:
        path = folder / name
        return name.casefold() in paths or (path.exists() and not _holds(path, upload.content))

    inherited = {"kind": older.kind if older else None, "source": str(upload.path or "")}
    own = {key: value for key, value in {**upload._asdict(), **choices}.items() if value is not None}
    fields = inherited | {key: value for key, value in own.items() if key in KeptFile.model_fields}
    fields["name"] = numbered_name(upload.name, others.__contains__)
    fields["path"] = numbered_name(file_name(upload.name), is_taken)
    return KeptFile.checked(slot=older.slot if older else state.free_slot, **fields)


def _new_version(older: str) -> dict[Message, Choices]:
    return {msg("It is the new version of {file}", file=older): {"replaces": older}}


def _read(folder: Path, state: State, unsaved: Mapping[str, bytes], file: KeptFile) -> Reading:
    try:
        return read_results(folder, state, unsaved)
    except SameEventTwice as twice:
        if file.name == twice.older:  # a new version stands in its first one's place, and is the newer all the same
            versions, slot = [own for own in state.files if own.slot == file.slot], state.free_slot
            for version in versions:
                version.slot = slot
            return _read(folder, state, unsaved, file)
        if file.name != twice.newer:
            raise
        answers: dict[Message, Choices] = {}
        is_version = any(own.slot == file.slot and own is not file for own in state.files)
        if (is_version or not twice.whole) and not twice.too_few:
            events = msg("It is the new version of these events only: {events}", events=list(twice.events[:5]))
            answers[events] = {"repeats": "replace"}
        if not is_version:
            answers |= _new_version(twice.older)
        raise Question(*twice.problems, answers={**answers, _KEEP_BOTH: {"repeats": "separate"}}) from twice


def _settle_corrections(state: State, file: KeptFile, before: Reading, after: Reading, choices: Choices) -> bool:
    """Carry the corrections over to the file, or let it stand where the two disagree. Says whether any moved."""
    moved, stands = list(moved_corrections(state, before, after)), choices.get("stands")
    if (disputed := [own.correction.told for own in moved if own.disputed]) and not stands:
        raise Question(
            counted(
                "{file} changes or drops {n:,} game that you corrected. Which stands?",
                "{file} changes or drops {n:,} games that you corrected. Which stands?",
                len(disputed),
                file=file.name,
            ),
            *map(correction_told, disputed),
            answers={
                msg("The correction stands"): {"stands": "correction"},
                msg("The file stands"): {"stands": "file"},
            },
        )
    for correction, spot, is_disputed in moved:
        if (is_disputed and stands == "file") or not (spot or correction.told.after):
            correction.yields_to.append(file.path)
        elif spot:
            correction.spots.append(spot)
        else:
            correction.revived_in.append(file.path)
    return bool(moved)


def _ask_what_ratings(file: KeptFile, before: History, after: History) -> None:
    """Once there are games, a plain list of ratings may as well be where they led as where they began."""
    named = any(TABLES.get(squeezed(word)) == "players" for word in re.findall(r"[^\W\d_]+", file.name))
    own = after.listed[(after.file_names("players") == file.name).to_numpy()]
    decisions = "date" in own and own["date"].notna().all()
    if len(before.games) and not named and not decisions:
        raise Question(
            msg("{file} is a list of ratings. Are these starting ratings, or the official list?", file=file.name),
            answers={
                msg("Starting ratings"): {"kind": "players"},
                msg("The official list, to reconcile against"): {"kind": "official"},
            },
        )

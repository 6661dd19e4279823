"""The results of a register: its files, the corrections of single games, and merged names."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

import pandas as pd

from ratingkit.approvals.record import records_in
from ratingkit.days import Day, parse_day
from ratingkit.errors import InputError, not_among
from ratingkit.history import History, Upload
from ratingkit.history.cells import cell_text
from ratingkit.history.events import SPLITS
from ratingkit.io.sheets import load
from ratingkit.register import chain, intake
from ratingkit.register.backup import is_backup
from ratingkit.register.copies import content_of, keep_copy, unknown_files
from ratingkit.register.corrections import GameQuery, When, correction_of
from ratingkit.register.intake import Choices, Given, Preview, kept_file
from ratingkit.register.results import Reading, read_official
from ratingkit.register.state import Correction, RegisterState, StoredFile, as_columns, as_events
from ratingkit.register.store import Store
from ratingkit.register.versions import find_again, moved_corrections
from ratingkit.revisions import REVISION
from ratingkit.storage import PathLike, save
from ratingkit.text.language import msg


class ResultsMixin:
    """The part of a `Register` that holds results. Whatever fails leaves it as it was."""

    store: Store

    @property
    def history(self) -> History:
        """The games that count: the newest version of each file, as corrected."""
        return self.store.reading().history

    @property
    def official(self) -> History | None:
        """The official list, to reconcile against."""
        return read_official(self.store.folder, self.store.state(), {})

    @property
    def files(self) -> list[StoredFile]:
        """The version of each file that counts, the official list among them."""
        return self.store.state().standing

    @property
    def removed_files(self) -> list[StoredFile]:
        state = self.store.state()
        added = {file.sha256 for file in state.files if not file.set_aside}
        return [file for file in state.files if file.removed and not (file.set_aside and file.sha256 in added)]

    @property
    def waiting(self) -> list[Path]:
        """Files that were put into the folder by hand, or changed there. They count once they have been added."""
        if not self.store.writable:
            return []
        folder, state = self.store.folder, self.store.state()
        unknown = [path for path in unknown_files(folder, state) if not is_backup(path)]
        approved = {paper.fingerprint for paper in chain.chain_of(folder, state).papers} if unknown else set()
        approvals = {path for path, fingerprint, _ in records_in(unknown) if fingerprint in approved}
        return [path for path in unknown if path not in approvals]

    def set_aside(self, path: PathLike) -> None:
        """Keep one of `waiting` among the `removed_files`. A changed file is put back as it was."""
        folder, path = self.store.folder, self.store.folder / Path(path).name
        with self.store.editing() as state:
            if path not in self.waiting:
                return
            sha256, edited = keep_copy(folder, load(path).content), intake.edited_file(folder, state, path)
            entry = StoredFile(name=path.name, path="" if edited else path.name, sha256=sha256, slot=state.free_slot)
            entry.removed = entry.set_aside = True
            state.files.append(entry)
        try:
            if edited:
                save(path, content_of(folder, edited))
        except InputError:  # Excel still has it open, so it goes on waiting
            with self.store.editing() as state:
                state.files.remove(entry)
            raise

    def content_of(self, file: PathLike | StoredFile) -> bytes:
        """One of `files` or `removed_files`, as it was given."""
        state = self.store.state()
        return content_of(self.store.folder, kept_file(state.files, file, among=[*state.files, *state.standing]))

    def look(self, given: Given, **choices: Unpack[Choices]) -> Preview:
        """What `add` would do, or the error or `Question` that it would raise. It changes nothing."""
        return intake.look(self.store.folder, self.store.state(), self.store.reading, given, choices)

    def add(self, given: Given, **choices: Unpack[Choices]) -> Preview:
        """Keep a file, pasted text or a table, if it reads. `replaces` drops the whole of an older file."""
        folder = self.store.folder
        with self.store.editing() as state:
            preview = intake.look(folder, state, self.store.reading, given, choices)
            upload = Upload(preview.file.name, preview.content)
            if lost := chain.lost_approval(folder, state, upload):
                save(chain.new_path(folder, Path(lost.link.path).name), preview.content, replace=False)
                return preview
            keep_copy(folder, preview.content)
            if preview.known:
                return preview
            if "approval" in preview.taken_for:
                chain.take_chain(folder, state, upload, preview.file.id, adopt=choices.get("adopt", True))
            if not (folder / preview.file.path).exists():
                save(folder / preview.file.path, preview.content, replace=False)
            if preview.file.kind != "official":
                self.store.remember(state, preview.reading)
        return preview

    def reread(self, name: PathLike | StoredFile, **choices: Unpack[Choices]) -> None:
        """Change how a kept file is read. This is how a register that no longer reads is mended, file by file."""
        intake.refuse_unknown(choices)
        with self.store.editing() as state:
            file = kept_file(state.files, name, among=state.standing)
            columns = state.official_columns if file.kind == "official" else state.columns
            columns.update(as_columns(choices.get("columns")))
            changed = {key: value for key, value in choices.items() if key in intake.FILE_CHOICES}
            state.files[state.files.index(file)] = StoredFile.checked(**{**file.model_dump(), **changed})

    def remove(self, file: PathLike | StoredFile) -> None:
        """Take out one of `files`. The version that it replaced counts again, and `restore` brings it back."""
        with self._changing_versions() as state:
            kept_file(state.files, file, among=state.standing).removed = True

    def restore(self, file: PathLike | StoredFile, **choices: Unpack[Choices]) -> None:
        """Bring back one of `removed_files`, as the newest of its versions. One that was only set aside is added."""
        if (found := kept_file(self.store.state().files, file, among=self.removed_files)).set_aside:
            self.add(Upload(found.name, self.content_of(found)), **choices)
            return
        with self._changing_versions() as state:
            found = kept_file(state.files, found, among=())
            if found.removed:
                state.files.remove(found)
                state.files.append(intake.restored(state, found))

    @contextmanager
    def _changing_versions(self) -> Iterator[RegisterState]:
        """Corrections follow their games into the version that comes to count, unless that one stood against them."""
        with self.store.editing() as state:
            before = self._readable(state) if state.corrections else None
            yield state
            if before and (after := self._readable(state)):
                for correction, location, _, uncertain in moved_corrections(state, before, after):
                    if location and location.file not in correction.yields_to and not uncertain:
                        correction.locations.append(location)

    @property
    def corrections(self) -> list[Correction]:
        """Every correction of a game, oldest first. Those that are `withdrawn` can be restored."""
        return self.store.state().corrections

    def correct(
        self, player: str, opponent: str, on: Day | None = None, *, result: str | float | None, reason: str,
        round: str | int | None = None, event: str | None = None, number: int | None = None,
    ) -> None:  # fmt: skip
        """Give one game another result, which is the first-named player's. None voids the game."""
        day, of_round = None if on is None else parse_day(on), None if round is None else cell_text(round)
        with self.store.editing() as state:
            sought = GameQuery((player, opponent), When(day, event, of_round), number)
            reading = self.store.reading(state)
            correction = correction_of(reading.given, reading.digests, sought, result, str(reason or ""))
            if state.corrections[-1:] != [correction]:
                state.corrections.append(correction)

    def withdraw(self, position: int, *, withdrawn: bool = True) -> None:
        """Take back one of `corrections`, or with `withdrawn=False` put it in force again."""
        with self.store.editing() as state:
            if position not in range(-len(state.corrections), len(state.corrections)):
                raise InputError(msg("There is no such correction."))
            state.corrections[position].withdrawn = withdrawn
            self._find_games(state, [state.corrections[position]])

    def _find_games(self, state: RegisterState, corrections: Sequence[Correction]) -> None:
        """Look again for the games of those of these corrections that no file is known to have."""
        if reading := self._readable(state):
            for correction in corrections:
                if correction.told in reading.lost and correction.revision == REVISION:
                    find_again(correction, reading)

    @property
    def merges(self) -> dict[str, str]:
        return self.store.state().merges

    def merge(self, name: str, meant: str) -> None:
        """Take one name for another player's, in every file that there is and that will come."""
        with self.store.editing() as state:
            if state.merges.get(name) == meant:
                return
            given = self.store.reading(state).given
            typed = name
            name, meant = (str(given.people["player"].iloc[given.find(text)]) for text in (name, meant))
            if name == meant:
                raise InputError(msg("These are two spellings of one player already."))
            if given.match_players(pd.Series([typed]))["by_merge"].any():
                raise InputError(msg("{name} is already merged into {meant}. Undo that first.", name=typed, meant=name))
            state.merges[name] = meant
            self.store.reading(state)
            theirs = [made for made in state.corrections if {name, meant} & {made.told.player1, made.told.player2}]
            self._find_games(state, theirs)

    def unmerge(self, name: str) -> None:
        with self.store.editing() as state:
            state.merges.pop(name, None)

    @property
    def columns(self) -> dict[str, str]:
        """What the user has said that headers hold. It carries on to later files."""
        return self.store.state().columns

    def forget_column(self, header: str) -> None:
        with self.store.editing() as state:
            state.columns.pop(header, None)

    @property
    def event_details(self) -> list[dict[str, str]]:
        return self.store.state().events

    def describe_events(self, rows: Sequence[Mapping[str, object]]) -> None:
        """Give what the files lack, as rows of an events table: an event's date, list, format or category."""
        with self.store.editing() as state:
            readable = self._readable(state)
            state.events = as_events(rows)
            if readable:
                self.store.reading(state)

    @property
    def split(self) -> str | None:
        return self.store.state().split

    def split_events(self, split: str | None) -> None:
        """Say where an event starts again: each `day`, each `month`, `never`, or None for the usual rule."""
        if split is not None and split not in SPLITS:
            raise not_among("split", split, SPLITS)
        with self.store.editing() as state:
            state.split = split

    def _readable(self, state: RegisterState) -> Reading | None:
        try:
            return self.store.reading(state)
        except InputError:
            return None

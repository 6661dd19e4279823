"""The results of a register: its files, the corrections of single games, and merged names."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

import pandas as pd

from ratingkit.approvals.record import read_records
from ratingkit.days import Day, parse_day
from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.history import History, Upload
from ratingkit.history.cells import cell_text
from ratingkit.history.events import SPLITS
from ratingkit.io.sheets import load_file
from ratingkit.register import chain, intake
from ratingkit.register.backup import is_backup
from ratingkit.register.copies import content_of, store_copy, unknown_files
from ratingkit.register.corrections import GameQuery, When, build_correction
from ratingkit.register.intake import Choices, FileInput, find_file
from ratingkit.register.memo import memoized
from ratingkit.register.preview import Preview
from ratingkit.register.results import Reading, column_choices, read_official
from ratingkit.register.state import Correction, RegisterState, StoredFile, as_events
from ratingkit.register.store import Store
from ratingkit.register.versions import carry_corrections, rematch_correction
from ratingkit.revisions import REVISION
from ratingkit.storage import PathLike, save
from ratingkit.text.language import msg


class ResultsMixin:
    """The part of `Register` that manages results. A call that fails leaves the register unchanged."""

    store: Store

    @property
    @memoized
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
        return self.store.state().current_files

    @property
    def removed_files(self) -> list[StoredFile]:
        """The files that were removed or set aside, which `restore` can bring back."""
        state = self.store.state()
        added = {file.sha256 for file in state.files if not file.set_aside}
        return [file for file in state.files if file.removed and not (file.set_aside and file.sha256 in added)]

    @property
    def waiting(self) -> list[Path]:
        """Files that were put into the folder by hand, or changed there. They count once they have been added."""
        if not self.store.writable:
            return []
        folder = self.store.folder
        state = self.store.state()
        unknown = [path for path in unknown_files(folder, state) if not is_backup(path)]
        approved = {approval.fingerprint for approval in chain.chain_of(folder, state).approvals} if unknown else set()
        approvals = {path for path, fingerprint, _ in read_records(unknown) if fingerprint in approved}
        return [path for path in unknown if path not in approvals]

    def set_aside(self, path: PathLike) -> None:
        """Put a `waiting` file among the `removed_files`. If it is an edited file, put back the version that counts.

        Args:
            path: The file's path or name.
        """
        folder = self.store.folder
        path = self.store.folder / Path(path).name
        with self.store.editing() as state:
            if path not in self.waiting:
                return
            sha256 = store_copy(folder, load_file(path).content)
            edited = intake.edited_file(folder, state, path)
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
        """Return any version of a file, as it was added.

        Args:
            file: One of `files` or `removed_files`, or its name.

        Returns:
            The file's bytes.
        """
        state = self.store.state()
        return content_of(self.store.folder, find_file(state.files, file, among=[*state.files, *state.current_files]))

    def look(self, given: FileInput, **choices: Unpack[Choices]) -> Preview:
        """Preview what `add` would do, or raise the error or `Question` that it would raise. Nothing changes.

        Args:
            given: A file, pasted text or a DataFrame.
            **choices: As for `add`.

        Returns:
            A preview, with what the file is taken for (`finding`), some `examples` of how it was read, its `layouts`,
            and the `games` it would add, change and drop.
        """
        return intake.look(self.store.folder, self.store.fresh_state(), self.store.reading, given, choices)

    def add(self, given: FileInput, **choices: Unpack[Choices]) -> Preview:
        """Add a file to the register, if it can be read.

        Args:
            given: A file, pasted text or a DataFrame.
            **choices: How to read it and what it replaces, as listed in `docs/register.md`. `replaces` drops the whole
                of an older file.

        Returns:
            What was done, in the form that `look` returns.
        """
        folder = self.store.folder
        with self.store.editing() as state:
            preview = intake.look(folder, state, self.store.reading, given, choices)
            upload = Upload(preview.file.name, preview.content)
            if lost := chain.lost_approval(folder, state, upload):
                save(chain.new_path(folder, Path(lost.link.path).name), preview.content, replace=False)
                return preview
            store_copy(folder, preview.content)
            if preview.known:
                return preview
            if "approval" in preview.taken_for:
                chain.import_chain(
                    folder, state, chain.ApprovalFile(upload, preview.file.id), adopt=choices.get("adopt", True)
                )
            if not (folder / preview.file.path).exists():
                save(folder / preview.file.path, preview.content, replace=False)
            if preview.file.kind != "official":
                self.store.set_reading(state, preview.reading)
        return preview

    def reread(self, name: PathLike | StoredFile, **choices: Unpack[Choices]) -> None:
        """Change how a stored file is read. A register that no longer reads can be repaired this way, file by file.

        Args:
            name: One of `files`, or its name.
            **choices: The reading choices to change, as for `add`.
        """
        intake.refuse_unknown_choices(choices)
        with self.store.editing() as state:
            file = find_file(state.files, name, among=state.current_files)
            state.files[state.files.index(file)] = intake.with_choices(state, file, choices)
            state.name_columns(choices.get("columns"), file)

    def remove(self, file: PathLike | StoredFile) -> None:
        """Remove a file, so that the version that it replaced counts again. `restore` brings it back.

        Args:
            file: One of `files`, or its name.
        """
        with self._changing_versions() as state:
            find_file(state.files, file, among=state.current_files).removed = True

    def restore(self, file: PathLike | StoredFile, **choices: Unpack[Choices]) -> None:
        """Bring back a removed file as the newest of its versions. A file that was only set aside is added.

        Args:
            file: One of `removed_files`, or its name.
            **choices: As for `add`. They apply only to a file that was set aside.
        """
        if (entry := find_file(self.store.state().files, file, among=self.removed_files)).set_aside:
            self.add(Upload(entry.name, self.content_of(entry)), **choices)
            return
        with self._changing_versions() as state:
            entry = find_file(state.files, entry, among=())
            if entry.removed:
                state.files.remove(entry)
                state.files.append(intake.restored_entry(state, entry))

    @contextmanager
    def _changing_versions(self) -> Iterator[RegisterState]:
        """Edit the state, then carry corrections over to the versions that now count, unless those overruled them."""
        with self.store.editing() as state:
            before = self._reading_or_none(state) if state.corrections else None
            yield state
            if before and (after := self._reading_or_none(state)):
                carry_corrections(state, before, after)

    @property
    def corrections(self) -> list[Correction]:
        """Every correction of a game, oldest first. Those that are `withdrawn` can be restored."""
        return self.store.state().corrections

    def correct(
        self, player: str, opponent: str, on: Day | None = None, *, result: str | float | None, reason: str,
        round: str | int | None = None, event: str | None = None, number: int | None = None,
    ) -> None:  # fmt: skip
        """Change the result of one game, or void it.

        Args:
            player: One of the game's players.
            opponent: The other player.
            on: The day of the game.
            result: The result for `player`, such as "1-0". None voids the game.
            reason: Why it is corrected, which the approval will record.
            round: The game's round, if several games match.
            event: The game's event, if several games match.
            number: Which of the matching games it is, from 1.
        """
        day = None if on is None else parse_day(on)
        round_name = None if round is None else cell_text(round)
        with self.store.editing() as state:
            query = GameQuery((player, opponent), When(day, event, round_name), number)
            reading = self.store.reading(state)
            correction = build_correction(reading.uncorrected, reading.digests, query, result, str(reason or ""))
            if state.corrections[-1:] != [correction]:
                state.corrections.append(correction)

    def withdraw(self, position: int, *, withdrawn: bool = True) -> None:
        """Withdraw a correction.

        Args:
            position: Its index in `corrections`.
            withdrawn: False puts it in force again.
        """
        with self.store.editing() as state:
            if position not in range(-len(state.corrections), len(state.corrections)):
                raise InputError(msg("There is no such correction."))
            state.corrections[position].withdrawn = withdrawn
            self._rematch_corrections(state, [state.corrections[position]])

    def _rematch_corrections(self, state: RegisterState, corrections: Sequence[Correction]) -> None:
        """Search again for the games of any of these corrections that are unmatched."""
        if reading := self._reading_or_none(state):
            for correction in corrections:
                if correction.told in reading.unmatched and correction.revision == REVISION:
                    rematch_correction(correction, reading)

    @property
    def merges(self) -> dict[str, str]:
        """Each merged name, with the player whom it stands for."""
        return self.store.state().merges

    def merge(self, name: str, meant: str) -> None:
        """Treat one name as another player's, in all present and future files.

        Args:
            name: The name to merge.
            meant: The player whom it stands for.
        """
        with self.store.editing() as state:
            if state.merges.get(name) == meant:
                return
            history = self.store.reading(state).uncorrected
            alias, player = (str(history.people["player"].iloc[history.find(text)]) for text in (name, meant))
            if alias == player:
                raise InputError(msg("These two names are already merged."))
            if history.match_players(pd.Series([name]))["by_merge"].any():
                raise InputError(msg("{name} is already merged into {meant}. Undo that first.", name=name, meant=alias))
            state.merges[alias] = player
            self.store.reading(state)  # raises if the files no longer read
            affected = [
                correction
                for correction in state.corrections
                if {alias, player} & {correction.told.player1, correction.told.player2}
            ]
            self._rematch_corrections(state, affected)

    def unmerge(self, name: str) -> None:
        """Undo a merge.

        Args:
            name: The name that was merged.
        """
        with self.store.editing() as state:
            state.merges.pop(name, None)

    @property
    def columns(self) -> dict[str, str]:
        """The column that each header stands for, as the user has chosen. It applies to later files too."""
        return self.store.state().columns

    def forget_column(self, header: str) -> None:
        """Forget which column a header was said to stand for.

        Args:
            header: A key of `columns`.
        """
        with self.store.editing() as state:
            if header in state.columns:
                state.name_columns(column_choices({header: ""}))
                del state.columns[header]

    @property
    def event_details(self) -> list[dict[str, str]]:
        """The rows of the events table, as given to `describe_events`."""
        return self.store.state().events

    def describe_events(self, rows: Sequence[Mapping[str, object]]) -> None:
        """Replace the events table, which supplies what the files lack: an event's date, list, format or category.

        Args:
            rows: A dictionary for each event.
        """
        with self.store.editing() as state:
            was_readable = self._reading_or_none(state)
            state.events = as_events(rows)
            if was_readable:
                self.store.reading(state)  # raises if the files no longer read

    @property
    def split(self) -> str | None:
        """The setting of `split_events`."""
        return self.store.state().split

    def split_events(self, split: str | None) -> None:
        """Set when games under one event's name start a new event.

        Args:
            split: Each "day", each "month", "never", or None for the usual rule.
        """
        if split is not None and split not in SPLITS:
            raise unknown_choice_error("split", split, SPLITS)
        with self.store.editing() as state:
            state.split = split

    def _reading_or_none(self, state: RegisterState) -> Reading | None:
        try:
            return self.store.reading(state)
        except InputError:
            return None

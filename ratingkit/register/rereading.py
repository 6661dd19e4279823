"""Brings the files that an earlier release kept under the present reader, at once only if that changes no row."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ratingkit.engine.run import ask_about_zeros
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.io.table import TypedTable
from ratingkit.io.writers.tables import csv_bytes
from ratingkit.register.results import column_choices, keep_layouts, read_official, read_results, upload_of
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.register.versions import carry_corrections
from ratingkit.revisions import REVISION


def update_unchanged_files(folder: Path, state: RegisterState) -> None:
    """Give the present revision to each file that then has the same rows. Any other waits as a pending fix."""
    counted = [file for file in state.counted_files if file.legacy]
    for files in (counted, *([file] for file in state.files if file.legacy and file not in counted)):
        _update_if_unchanged(folder, state, files)


def outdated_files(state: RegisterState) -> list[StoredFile]:
    """Return the current files for which a new reading is pending. One that was lost has nothing to read."""
    return [file for file in state.current_files if file.revision < REVISION and file.sha256]


def with_files_reread(folder: Path, state: RegisterState) -> RegisterState:
    """Return a copy of the state with the `outdated_files` read anew, except those that raise a question."""
    state = state.model_copy(deep=True)
    if files := outdated_files(state):
        before = read_results(folder, state, {})
        _update_if_readable(folder, state, files)
        after = read_results(folder, state, {})
        keep_layouts(state, state.counted_files, after.uncorrected)
        carry_corrections(state, before, after)
    return state


def _update_if_readable(folder: Path, state: RegisterState, files: Sequence[StoredFile]) -> None:
    """Bring these files under the present reader, except those with which the register then cannot be read."""
    for file in files:
        file.revision, file.legacy = REVISION, False
    try:
        ask_about_zeros(read_results(folder, state, {}).history, rules_in_force(state))
        read_official(folder, state, {})
    except InputError:
        for file in files:
            file.legacy = True
        for half in _halves(files):
            _update_if_readable(folder, state, half)


def _update_if_unchanged(folder: Path, state: RegisterState, files: Sequence[StoredFile]) -> None:
    """Compare these files' two readings. They are read together, which is much faster, and halved if they differ."""
    with suppress(InputError):
        old, new = (_read(folder, state, files, legacy) for legacy in (True, False))
        ask_about_zeros(new, rules_in_force(state))
        if _tables(old) == _tables(new):
            keep_layouts(state, files, new)
            for file in files:
                file.revision, file.legacy = REVISION, False
            return
    for half in _halves(files):
        _update_if_unchanged(folder, state, half)


def _halves(files: Sequence[StoredFile]) -> list[Sequence[StoredFile]]:
    return [files[: len(files) // 2], files[len(files) // 2 :]] if len(files) > 1 else []


def _read(folder: Path, state: RegisterState, files: Sequence[StoredFile], legacy: bool) -> History:
    uploads = [upload_of(folder, state, file, {})._replace(legacy=legacy) for file in files]
    columns = state.official_columns if [file.kind for file in files] == ["official"] else state.columns
    events = TypedTable("", pd.DataFrame(state.events)) if state.events else None
    return read_history(uploads, events=events, columns=column_choices(columns), aliases=state.merges, separate=True)


def _tables(history: History) -> list[bytes]:
    return [csv_bytes(table) for table in (history.games, history.listed, history.people, history.awards)]

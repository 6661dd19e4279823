"""Finds the files that an earlier release kept, and that this one would read in the same way."""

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
from ratingkit.register.results import column_choices, keep_layouts, upload_of
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.revisions import FIRST_REVISION, REVISION


def update_unchanged_files(folder: Path, state: RegisterState) -> None:
    """Give the present revision to each file that then has the same rows. Any other waits as a pending fix."""
    files = [file for file in state.files if file.revision == FIRST_REVISION and not file.set_aside]
    counted = [file for file in state.counted_files if file.revision == FIRST_REVISION]
    _update_if_unchanged(folder, state, counted)
    for file in (file for file in files if file.id not in {other.id for other in counted}):
        _update_if_unchanged(folder, state, [file])


def _update_if_unchanged(folder: Path, state: RegisterState, files: Sequence[StoredFile]) -> None:
    """Compare these files' two readings. They are read together, which is much faster, and halved if they differ."""
    with suppress(InputError):
        old, new = (_read(folder, state, files, legacy) for legacy in (True, False))
        ask_about_zeros(new, rules_in_force(state))
        if _tables(old) == _tables(new):
            keep_layouts(state, files, new)
            for file in files:
                file.revision = REVISION
            return
    for half in (files[: len(files) // 2], files[len(files) // 2 :]) if len(files) > 1 else ():
        _update_if_unchanged(folder, state, half)


def _read(folder: Path, state: RegisterState, files: Sequence[StoredFile], legacy: bool) -> History:
    uploads = [upload_of(folder, state, file, {})._replace(legacy=legacy) for file in files]
    columns = state.official_columns if [file.kind for file in files] == ["official"] else state.columns
    events = TypedTable("", pd.DataFrame(state.events)) if state.events else None
    return read_history(uploads, events=events, columns=column_choices(columns), aliases=state.merges, separate=True)


def _tables(history: History) -> list[bytes]:
    return [csv_bytes(table) for table in (history.games, history.listed, history.people, history.awards)]

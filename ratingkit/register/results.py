"""Reads a register's files as one history, each with its own choices, and applies the corrections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ratingkit.approvals.causes import describe_game
from ratingkit.approvals.record import CorrectedGame
from ratingkit.history import History, Upload
from ratingkit.history.cells import recode
from ratingkit.history.notes import uncounted_rows
from ratingkit.io.reading import empty_history, read_history
from ratingkit.io.table import TypedTable
from ratingkit.register.copies import content_of
from ratingkit.register.corrections import Digests, Located, apply_corrections, locate
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.register.voiding import with_printed_starts
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import Message, counted, say


class Reading(NamedTuple):
    """A register's files read as one history. `history` has the corrections applied."""

    history: History
    uncorrected: History
    """The games as the files have them, before any correction."""
    digests: Digests
    located: Mapping[int, Located]
    """The game of each correction that applies, by the correction's position."""
    corrected: Sequence[CorrectedGame] = ()
    unmatched: Sequence[CorrectedGame] = ()
    """The corrections whose games are in no file."""

    @classmethod
    def from_history(cls, history: History) -> Self:
        """Wrap a history that does not come from a register's files."""
        return cls(history, history, pd.Series(dtype="str"), {})


def upload_of(folder: Path, state: RegisterState, file: StoredFile, unsaved: Mapping[str, bytes]) -> Upload:
    """Return a stored file's content and reading choices, in the form that `read_history` accepts."""
    return Upload(
        name=file.name,
        content=unsaved[file.sha256] if file.sha256 in unsaved else content_of(folder, file),
        encoding=file.encoding,
        day_first=file.day_first,
        skip_bad_rows=file.skip_bad_rows,
        kind="players" if file.kind == "official" else file.kind,
        path=folder / file.path,
        header_row=file.header_row,
        layouts=state.layouts_of(file),
        assume=file.assume,
        legacy=file.legacy,
    )


def read_results(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes]) -> Reading:
    """Read the files that count, and apply the corrections.

    `unsaved` maps hashes to the content of files that are only being previewed.
    """
    uploads = [upload_of(folder, state, file, unsaved) for file in state.counted_files]
    active = {position: correction for position, correction in enumerate(state.corrections) if not correction.withdrawn}
    counted_hashes = {file.sha256 for file in state.counted_files}
    uncorrected, digests = _read_uploads(uploads, state)
    revived = {
        position: Upload(
            say("Correction {n}", n=position + 1), correction.table.encode(), "utf-8-sig", kind="games", legacy=True
        )
        for position, correction in active.items()
        if counted_hashes.intersection(correction.revived_in) and not locate(uncorrected, digests, correction)
    }
    if revived:
        with_revived, digests = _read_uploads([*uploads, *revived.values()], state)
        uncorrected = replace(with_revived, first_side=uncorrected.first_side)  # a correction keeps no headings
    located = {}
    unmatched = []
    for position, correction in active.items():
        if position in revived:
            row = int(np.argmax(uncorrected.file_names() == revived[position].name))
            located[position] = Located(row, correction.told.after, revived=True)
        elif game := locate(uncorrected, digests, correction):
            located[position] = game
        elif not state.is_overruled(correction):
            unmatched.append(correction.told)
    history, corrected = _corrected_history(uncorrected, located, state)
    return Reading(history, uncorrected, digests, located, corrected, unmatched)


def _corrected_history(
    history: History, located: Mapping[int, Located], state: RegisterState
) -> tuple[History, list[CorrectedGame]]:
    """Apply the latest correction of each game, keeping the starting ratings that voided games print."""
    latest = {game.row: (game, state.corrections[position]) for position, game in located.items()}
    voided = {row: correction for row, (game, correction) in latest.items() if game.after is None}
    if with_ratings := [row for row, correction in voided.items() if correction.revision > FIRST_REVISION]:
        history = with_printed_starts(history, rules_in_force(state), with_ratings, list(voided))
    return apply_corrections(history, [(game, correction.told.reason) for game, correction in latest.values()])


def read_official(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes]) -> History | None:
    if state.official is None:
        return None
    return read_history(
        upload_of(folder, state, state.official, unsaved), columns=column_choices(state.official_columns)
    )


def _read_uploads(uploads: list[Upload], state: RegisterState) -> tuple[History, Digests]:
    """Read the uploads as one history, and return it with the hash of each game's file."""
    if not uploads:
        return replace(empty_history(), aliases=state.merges), pd.Series(dtype="str")
    repeats_by_name = {file.name: file.repeats for file in state.counted_files}
    history = read_history(
        uploads,
        events=TypedTable(say("The events' details"), pd.DataFrame(state.events)) if state.events else None,
        columns=column_choices(state.columns),
        split=state.split,
        aliases=state.merges,
        replace=[name for name, repeats in repeats_by_name.items() if repeats == "replace"],
        separate=[upload.name for upload in uploads if repeats_by_name.get(upload.name, "separate") == "separate"],
    )
    names = history.file_names().cat
    digests = {file.name: file.sha256 for file in state.counted_files}
    return history, pd.Series(recode(names.codes.to_numpy(), [digests.get(name, "") for name in names.categories]))


def keep_layouts(state: RegisterState, files: Sequence[StoredFile], history: History) -> None:
    """Store with these files the layouts that they were read with, so that they are never read in another way."""
    layouts = {account.name: account.layouts for account in history.accounts}
    for file in files:
        state.set_layouts(file, layouts.get(file.name, ()))


def column_choices(columns: Mapping[str, str]) -> dict[str | int, str]:
    """Convert stored column choices back to the form that `read_history` accepts."""
    return {int(key[1:]) if key[:1] == "#" and key[1:].isdecimal() else key: name for key, name in columns.items()}


def corrected_games_up_to(reading: Reading, day: date | None) -> list[CorrectedGame]:
    """The corrected games that were played by the end of a day."""
    return [game for game in reading.corrected if not (day and game.day and game.day > day)]


def left_out_notes(reading: Reading, day: date | None = None) -> Iterator[Message]:
    """Describe what is in the files but does not count in the list of a day."""
    uncorrected = reading.uncorrected
    corrected = corrected_games_up_to(reading, day)
    unmatched = reading.unmatched
    yield from uncounted_rows(uncorrected)
    if voided := sum(game.after is None for game in corrected):
        yield counted("{n:,} game was cancelled.", "{n:,} games were cancelled.", voided)
    if unmatched:
        yield counted(
            "{n:,} correction does not apply, since no file has its game: {games}.",
            "{n:,} corrections do not apply, since no file has their games: {games}.",
            len(unmatched),
            games=[describe_game(game.day, game.event, game.player1, game.player2) for game in unmatched],
        )

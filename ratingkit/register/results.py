"""A register's files read as one history, each under its own choices, with the corrections laid over them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ratingkit.approvals.causes import game_named
from ratingkit.approvals.record import CorrectedGame
from ratingkit.history import History, Upload
from ratingkit.history.cells import recoded
from ratingkit.io.reading import empty_history, read_history
from ratingkit.io.table import Typed
from ratingkit.register.copies import content_of
from ratingkit.register.corrections import Digests, Located, applied, locate
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState, StoredFile
from ratingkit.register.voiding import with_printed_starts
from ratingkit.revisions import FIRST_REVISION
from ratingkit.text.language import Message, counted, say


class Reading(NamedTuple):
    history: History
    given: History
    """The games as the files have them, before any correction."""
    digests: Digests
    located: Mapping[int, Located]
    """The game of each correction that applies, by the correction's position."""
    corrected: Sequence[CorrectedGame] = ()
    lost: Sequence[CorrectedGame] = ()
    """The corrections whose games no file has."""

    @classmethod
    def of(cls, history: History) -> Self:
        """A history that comes from no register's files."""
        return cls(history, history, pd.Series(dtype="str"), {})


def upload_of(folder: Path, file: StoredFile, unsaved: Mapping[str, bytes]) -> Upload:
    return Upload(
        name=file.name,
        content=unsaved[file.sha256] if file.sha256 in unsaved else content_of(folder, file),
        encoding=file.encoding,
        day_first=file.day_first,
        skip_bad_rows=file.skip_bad_rows,
        kind="players" if file.kind == "official" else file.kind,
        path=folder / file.path,
    )


def read_results(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes]) -> Reading:
    """`unsaved` has the content of a file that is only being looked at, by its hash."""
    uploads = [upload_of(folder, file, unsaved) for file in state.counted]
    made = {position: made for position, made in enumerate(state.corrections) if not made.withdrawn}
    counted_files = {file.sha256 for file in state.counted}
    given, digests = _read(uploads, state)
    revived = {
        position: Upload(say("Correction {n}", n=position + 1), correction.table.encode(), "utf-8-sig", kind="games")
        for position, correction in made.items()
        if counted_files.intersection(correction.revived_in) and not locate(given, digests, correction)
    }
    if revived:
        given, digests = _read([*uploads, *revived.values()], state)
    located, lost = {}, []
    for position, correction in made.items():
        if position in revived:
            row = int(np.argmax(given.file_names() == revived[position].name))
            located[position] = Located(row, correction.told.after, revived=True)
        elif found := locate(given, digests, correction):
            located[position] = found
        elif not state.is_overruled(correction):
            lost.append(correction.told)
    history, corrected = _corrected(given, located, state)
    return Reading(history, given, digests, located, corrected, lost)


def _corrected(
    given: History, located: Mapping[int, Located], state: RegisterState
) -> tuple[History, list[CorrectedGame]]:
    latest = {game.row: (game, state.corrections[position]) for position, game in located.items()}
    voided = {row: correction for row, (game, correction) in latest.items() if game.after is None}
    if with_ratings := [row for row, correction in voided.items() if correction.revision > FIRST_REVISION]:
        given = with_printed_starts(given, rules_in_force(state), with_ratings, list(voided))
    return applied(given, [(game, correction.told.reason) for game, correction in latest.values()])


def read_official(folder: Path, state: RegisterState, unsaved: Mapping[str, bytes]) -> History | None:
    if state.official is None:
        return None
    return read_history(upload_of(folder, state.official, unsaved), columns=column_choices(state.official_columns))


def _read(uploads: list[Upload], state: RegisterState) -> tuple[History, Digests]:
    if not uploads:
        return replace(empty_history(), aliases=state.merges), pd.Series(dtype="str")
    kept = {file.name: file.repeats for file in state.counted}
    history = read_history(
        uploads,
        events=Typed(say("The events' details"), pd.DataFrame(state.events)) if state.events else None,
        columns=column_choices(state.columns),
        split=state.split,
        aliases=state.merges,
        replace=[name for name, repeats in kept.items() if repeats == "replace"],
        separate=[upload.name for upload in uploads if kept.get(upload.name, "separate") == "separate"],
    )
    names, digests = history.file_names().cat, {file.name: file.sha256 for file in state.counted}
    return history, pd.Series(recoded(names.codes.to_numpy(), [digests.get(name, "") for name in names.categories]))


def column_choices(columns: Mapping[str, str]) -> dict[str | int, str]:
    return {int(key[1:]) if key[:1] == "#" and key[1:].isdecimal() else key: name for key, name in columns.items()}


def corrected_by(reading: Reading, day: date | None) -> list[CorrectedGame]:
    """The corrected games that were played by the end of a day."""
    return [game for game in reading.corrected if not (day and game.day and game.day > day)]


def left_out_of(reading: Reading, day: date | None = None) -> Iterator[Message]:
    """What the files hold that the list of a day does not count."""
    given, corrected, lost = reading.given, corrected_by(reading, day), reading.lost
    for account in given.accounts:
        if account.skipped:
            yield counted(
                "{n:,} row of {file} was skipped.",
                "{n:,} rows of {file} were skipped.",
                account.skipped,
                file=account.name,
            )
    if pending := sum(account.pending for account in given.accounts):
        yield counted("{n:,} game is not played yet.", "{n:,} games are not played yet.", pending)
    if voided := sum(game.after is None for game in corrected):
        yield counted("{n:,} game was voided.", "{n:,} games were voided.", voided)
    if lost:
        yield counted(
            "{n:,} correction does not apply, since no file has its game: {games}.",
            "{n:,} corrections do not apply, since no file has their games: {games}.",
            len(lost),
            games=[game_named(game.day, game.event, game.player1, game.player2) for game in lost],
        )

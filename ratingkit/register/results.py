"""A register's files read as one history, each under its own choices, with the corrections laid over them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from ratingkit.history import History, Typed, Upload, empty_history, read_history
from ratingkit.history.sheets import load
from ratingkit.history.table import recoded
from ratingkit.papers.causes import game_named
from ratingkit.papers.record import CorrectedGame
from ratingkit.register.corrections import Located, Paths, applied, locate
from ratingkit.register.state import KeptFile, State
from ratingkit.storage import is_clutter
from ratingkit.text.language import Message, counted, say

CHOICES = "choices.json"
"""Where the first release kept a set's reading choices."""


class Reading(NamedTuple):
    history: History
    given: History
    """The games as the files have them, before any correction."""
    paths: Paths
    located: Mapping[int, Located]
    """The game of each correction that applies, by the correction's position."""
    corrected: Sequence[CorrectedGame] = ()
    left_out: Sequence[Message] = ()

    @classmethod
    def of(cls, history: History) -> Self:
        """A history that comes from no register's files."""
        return cls(history, history, pd.Series(dtype="str"), {})


def loose_files(folder: Path) -> list[Path]:
    """The files that lie in a folder itself, in one order on every system."""
    found = (path for path in folder.glob("*") if path.is_file() and not is_clutter(path) and path.name != CHOICES)
    return sorted(found, key=lambda path: path.name)


def upload_of(folder: Path, file: KeptFile, unsaved: Mapping[str, bytes]) -> Upload:
    path = folder / file.path
    upload = Upload("", unsaved[file.path], path=path) if file.path in unsaved else load(path)
    return upload._replace(
        name=file.name,
        encoding=file.encoding,
        day_first=file.day_first,
        skip_bad_rows=file.skip_bad_rows,
        kind="players" if file.kind == "official" else file.kind,
    )


def read_results(folder: Path, state: State, unsaved: Mapping[str, bytes]) -> Reading:
    """`unsaved` has the content of a file that is being looked at, and is not in the folder yet."""
    uploads = [upload_of(folder, file, unsaved) for file in state.counted]
    made = {position: own for position, own in enumerate(state.corrections) if not own.withdrawn}
    counted_paths = {file.path for file in state.counted}
    given, paths = _read(uploads, state)
    revived = {
        position: Upload(say("Correction {n}", n=position + 1), own.table.encode(), encoding="utf-8-sig", kind="games")
        for position, own in made.items()
        if counted_paths.intersection(own.revived_in) and not locate(given, paths, own)
    }
    if revived:
        given, paths = _read([*uploads, *revived.values()], state)
    located, lost = {}, []
    for position, correction in made.items():
        if position in revived:
            row = int(np.argmax(given.file_names() == revived[position].name))
            located[position] = Located(row, correction.told.after, revived=True)
        elif found := locate(given, paths, correction):
            located[position] = found
        elif not any(file.path in correction.yields_to and not file.removed for file in state.files):
            lost.append(correction.told)
    history, corrected = applied(given, [(own, made[position].told.reason) for position, own in located.items()])
    return Reading(history, given, paths, located, corrected, tuple(_left_out(given, corrected, lost)))


def read_official(folder: Path, state: State, unsaved: Mapping[str, bytes]) -> History | None:
    if state.official is None:
        return None
    return read_history(upload_of(folder, state.official, unsaved), columns=_positions(state.official_columns))


def _read(uploads: list[Upload], state: State) -> tuple[History, Paths]:
    if not uploads:
        return replace(empty_history(), aliases=state.merges), pd.Series(dtype="str")
    kept = {file.name: file.repeats for file in state.counted}
    history = read_history(
        uploads,
        events=Typed(say("The events' details"), pd.DataFrame(state.events)) if state.events else None,
        columns=_positions(state.columns),
        split=state.split,
        aliases=state.merges,
        replace=[name for name, repeats in kept.items() if repeats == "replace"],
        separate=[upload.name for upload in uploads if kept.get(upload.name, "separate") == "separate"],
    )
    names, paths = history.file_names().cat, {file.name: file.path for file in state.counted}
    return history, pd.Series(recoded(names.codes.to_numpy(), [paths.get(name, "") for name in names.categories]))


def _positions(columns: Mapping[str, str]) -> dict[str | int, str]:
    return {int(key[1:]) if key[:1] == "#" and key[1:].isdecimal() else key: name for key, name in columns.items()}


def _left_out(given: History, corrected: Sequence[CorrectedGame], lost: Sequence[CorrectedGame]) -> Iterator[Message]:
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

"""Follows corrected games from one version of the results to the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.approvals.games import result_texts
from ratingkit.history import History
from ratingkit.history.cells import cell_text
from ratingkit.history.differences import compare_games
from ratingkit.history.names import name_keys
from ratingkit.kernel import Flags
from ratingkit.register.corrections import games_of_the_day, location_of, reverse_result, search
from ratingkit.register.results import Reading
from ratingkit.register.state import Correction, Location, RegisterState


class MovedCorrection(NamedTuple):
    """A correction whose game is no longer where it was. `location` is its new place, or None if it was dropped."""

    correction: Correction
    location: Location | None
    disputed: bool
    """Whether the new version disagrees with both the old version and the correction."""
    uncertain: bool = False
    """Whether the game at `location` may be another one, so that the correction goes there only if the user says so."""


def moved_corrections(state: RegisterState, before: Reading, after: Reading) -> list[MovedCorrection]:
    """Return the corrections whose games move, disappear or come back between two readings."""
    return [*_displaced_corrections(state, before, after), *_returning_corrections(state, before, after)]


def carry_corrections(state: RegisterState, before: Reading, after: Reading) -> None:
    """Carry corrections over to where their games now are, unless that is uncertain or the file overruled them."""
    for correction, location, _, uncertain in moved_corrections(state, before, after):
        if location and location.file not in correction.yields_to and not uncertain:
            correction.locations.append(location)


def _returning_corrections(state: RegisterState, before: Reading, after: Reading) -> Iterator[MovedCorrection]:
    """Yield the corrections that had no game, and whose games the new reading brings back."""
    for position, correction in enumerate(state.corrections):
        applies = position in before.located or position in after.located
        if applies or correction.withdrawn or state.is_overruled(correction):
            continue
        old_rows, new_rows = (games_of_the_day(reading.uncorrected, correction.told) for reading in (before, after))
        if len(new_rows) > len(old_rows) and (match := search(after.uncorrected, correction, _only_in(after, before))):
            location = location_of(after.uncorrected, after.digests, match.row, match.after)
            yield MovedCorrection(correction, location, match.disputed, uncertain=match.disputed)


def rematch_correction(correction: Correction, reading: Reading) -> None:
    """Add its game's location to an unmatched correction, if a file has that game undisputed."""
    if (match := search(reading.uncorrected, correction)) and not match.disputed:
        location = location_of(reading.uncorrected, reading.digests, match.row, match.after)
        if location not in correction.locations:
            correction.locations.append(location)


def _displaced_corrections(state: RegisterState, before: Reading, after: Reading) -> Iterator[MovedCorrection]:
    """Yield each correction that applied before and no longer finds its game, with the game's new place, if any."""
    for position, (row, result, revived) in before.located.items():
        located = after.located.get(position)
        if located and not located.revived:
            continue
        game = before.uncorrected.games.iloc[[row]]
        same_row = _reread_row(before, after, row)
        old = before.uncorrected.games[_only_in(before, after) & _shares_a_player(before.uncorrected, game)]
        new = after.uncorrected.games[
            _only_in(after, before) & _shares_a_player(after.uncorrected, game) & (after.digests != "")
        ]
        if same_row is not None or row not in old.index:
            new_row, changed = same_row, False
        else:
            new_row, changed = _successor(old, row, new)
        if new_row is None:
            yield MovedCorrection(state.corrections[position], None, not revived)
            continue
        successor = after.uncorrected.games.loc[[new_row]]
        old_result = result_texts(game)[0]
        (first, second), (new_first, new_second) = _player_keys(game), _player_keys(successor)
        if first == new_second or second == new_first:
            result, old_result = result and reverse_result(result), reverse_result(old_result)
        (new_result,) = result_texts(successor)
        same_day = game["date"].dt.normalize().isin(successor["date"].dt.normalize())
        uncertain = {first, second} != {new_first, new_second} or (new_result != old_result and not same_day.all())
        if same_row is not None:
            uncertain, changed = False, new_result != old_result
        location = location_of(after.uncorrected, after.digests, new_row, result)
        yield MovedCorrection(
            state.corrections[position], location, uncertain or (changed and new_result != result), uncertain
        )


def _reread_row(before: Reading, after: Reading, row: int) -> int | None:
    """Return the game that the same row of the same file has become, if that file is only read in another way."""
    old = location_of(before.uncorrected, before.digests, row, None)
    in_row = (after.uncorrected.places["games"].row == old.row) & (after.digests == old.file).to_numpy()
    places = {new: location_of(after.uncorrected, after.digests, new, None) for new in np.flatnonzero(in_row).tolist()}
    in_sheet = [new for new, place in places.items() if place.sheet == old.sheet and old.file]
    # A row of a report has a game for each round, and the opponent tells them apart.
    same = [new for new in in_sheet if places[new].turn == old.turn and set(places[new].names) == set(old.names)]
    is_table_row = pd.isna(before.uncorrected.games.iloc[row].get("event_file"))
    return next(iter(in_sheet if is_table_row else same), None)


def _only_in(reading: Reading, other: Reading) -> Flags:
    """Return a mask of the revived games, and of those from files that have fewer games in the other reading."""
    counts, other_counts = reading.digests.value_counts(), other.digests.value_counts()
    grown = [file for file, count in counts.items() if not file or count > other_counts.get(file, 0)]
    return reading.digests.isin(grown).to_numpy()


def _shares_a_player(history: History, game: pd.DataFrame) -> Flags:
    """Return a mask of the games that involve either player of this game."""
    sides = history.games["player1"].cat.categories
    players = sides[np.isin(name_keys(sides.array).to_pylist(), _player_keys(game))]
    return (history.games["player1"].isin(players) | history.games["player2"].isin(players)).to_numpy()


def _player_keys(game: pd.DataFrame) -> list[str]:
    """Return the normalised names of a game's two players."""
    keys: list[str] = name_keys([cell_text(game[side].iloc[0]) for side in ("player1", "player2")]).to_pylist()
    return keys


def _successor(old: pd.DataFrame, row: int, new: pd.DataFrame) -> tuple[int | None, bool]:
    """Return the row in `new` that an old game has become, or None, and whether the game has changed."""
    diff = compare_games(old, new)
    game = old.loc[[row]]
    if row in diff.before.index:
        return int(diff.changed.index[diff.before.index == row][0]), True
    if row in diff.dropped.index:
        # A corrected name makes a dropped game and an added one, on the same occasion.
        occasion = [name for name in ("date", "event", "round") if name in old and name in new]
        same = diff.added[occasion].astype(object).map(cell_text) == game[occasion].iloc[0].map(cell_text)
        rows = diff.added.index[same.all(axis=1)]
        return int(rows[0]) if len(rows) == 1 else None, True
    # Repeats are paired in their order. If one of them was dropped, it may have been this one.
    (new_row,) = _identical_rows(old.loc[:row], new).difference(_identical_rows(old.loc[: row - 1], new))
    return int(new_row), len(_identical_rows(game, diff.dropped)) > 0


def _identical_rows(old: pd.DataFrame, new: pd.DataFrame) -> "pd.Index[int]":
    """The new rows that repeat old ones in every cell."""
    diff = compare_games(old, new)
    return new.index.difference(diff.added.index.union(diff.changed.index))

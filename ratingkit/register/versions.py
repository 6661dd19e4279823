"""A corrected game, followed from one version of the results to the next."""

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
from ratingkit.register.corrections import games_of_the_day, location_of, search, turned
from ratingkit.register.results import Reading
from ratingkit.register.state import Correction, Location, RegisterState


class Moved(NamedTuple):
    """A correction whose game is no longer where it was. `location` is where it is now, unless it was dropped."""

    correction: Correction
    location: Location | None
    disputed: bool
    """Whether the new version says something else of the game than both the old one and the correction."""
    uncertain: bool = False
    """Whether the game at `location` may be another one, so that the correction goes there only if the user says so."""


def moved_corrections(state: RegisterState, before: Reading, after: Reading) -> list[Moved]:
    return [*_followed(state, before, after), *_found_again(state, before, after)]


def _found_again(state: RegisterState, before: Reading, after: Reading) -> Iterator[Moved]:
    for position, correction in enumerate(state.corrections):
        applies = position in before.located or position in after.located
        if applies or correction.withdrawn or state.is_overruled(correction):
            continue
        had, has = (games_of_the_day(reading.given, correction.told) for reading in (before, after))
        if len(has) > len(had) and (match := search(after.given, correction, _only_in(after, before))):
            location = location_of(after.given, after.digests, match.row, match.after)
            yield Moved(correction, location, match.disputed, uncertain=match.disputed)


def find_again(correction: Correction, reading: Reading) -> None:
    """Give a correction that applies nowhere the place of its game, if a file has that game as it was."""
    if (match := search(reading.given, correction)) and not match.disputed:
        location = location_of(reading.given, reading.digests, match.row, match.after)
        if location not in correction.locations:
            correction.locations.append(location)


def _followed(state: RegisterState, before: Reading, after: Reading) -> Iterator[Moved]:
    for position, (row, result, revived) in before.located.items():
        still = after.located.get(position)
        if still and not still.revived:
            continue
        game = before.given.games.iloc[[row]]
        old = before.given.games[_only_in(before, after) & _near(before.given, game)]
        new = after.given.games[_only_in(after, before) & _near(after.given, game) & (after.digests != "")]
        found, changed = _successor(old, row, new)
        if found is None:
            yield Moved(state.corrections[position], None, not revived)
            continue
        successor, was = new.loc[[found]], result_texts(game)[0]
        (first, second), (new_first, new_second) = _names(game), _names(successor)
        if first == new_second or second == new_first:
            result, was = result and turned(result), turned(was)
        (now,), same_day = result_texts(successor), game["date"].dt.normalize().isin(successor["date"].dt.normalize())
        uncertain = {first, second} != {new_first, new_second} or (now != was and not same_day.all())
        location = location_of(after.given, after.digests, found, result)
        yield Moved(state.corrections[position], location, uncertain or (changed and now != result), uncertain)


def _only_in(reading: Reading, other: Reading) -> Flags:
    """The games of the files of which the other reading has fewer, and the revived ones."""
    counts, others = reading.digests.value_counts(), other.digests.value_counts()
    grown = [file for file, count in counts.items() if not file or count > others.get(file, 0)]
    return reading.digests.isin(grown).to_numpy()


def _near(history: History, game: pd.DataFrame) -> Flags:
    """The games of either of a game's players."""
    sides = history.games["player1"].cat.categories
    own = sides[np.isin(name_keys(sides.array).to_pylist(), _names(game))]
    return (history.games["player1"].isin(own) | history.games["player2"].isin(own)).to_numpy()


def _names(game: pd.DataFrame) -> list[str]:
    keys: list[str] = name_keys([cell_text(game[side].iloc[0]) for side in ("player1", "player2")]).to_pylist()
    return keys


def _successor(old: pd.DataFrame, row: int, new: pd.DataFrame) -> tuple[int | None, bool]:
    """The new game that an old one has become, and whether it has changed."""
    found, game = compare_games(old, new), old.loc[[row]]
    if row in found.before.index:
        return int(found.changed.index[found.before.index == row][0]), True
    if row in found.dropped.index:
        # A name that was put right makes a dropped game and an added one, on the same occasion.
        occasion = [name for name in ("date", "event", "round") if name in old and name in new]
        same = found.added[occasion].astype(object).map(cell_text) == game[occasion].iloc[0].map(cell_text)
        rows = found.added.index[same.all(axis=1)]
        return int(rows[0]) if len(rows) == 1 else None, True
    # Repeats are paired in their order. If one of them was dropped, it may have been this one.
    (twin,) = _repeated(old.loc[:row], new).difference(_repeated(old.loc[: row - 1], new))
    return int(twin), len(_repeated(game, found.dropped)) > 0


def _repeated(old: pd.DataFrame, new: pd.DataFrame) -> "pd.Index[int]":
    """The new rows that repeat old ones in every cell."""
    found = compare_games(old, new)
    return new.index.difference(found.added.index.union(found.changed.index))

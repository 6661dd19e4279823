"""Several tables of one kind, stacked into one that remembers where each row came from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import union_categoricals

from ratingkit.history.cells import Column, Positions, as_words
from ratingkit.history.origins import Places
from ratingkit.io.columns import typed
from ratingkit.io.table import Fault, Table
from ratingkit.kernel import Flags, Ints
from ratingkit.text.language import Message

_NO_WORDS = pd.CategoricalDtype(pd.Index([], dtype="str"))
_EMPTY = {"b": False, "M": np.datetime64("NaT", "us")}
_SMALL_TABLE, _LONGEST_RUN = 2000, 200
_OFTEN_EMPTY = {"unplayed", "played", "time_control", "rating1", "rating2", "id1", "id2"}


@dataclass
class Stack:
    frame: pd.DataFrame
    places: Places
    good: Flags
    tables: Sequence[Table]
    left: dict[str, Counter[int]]
    """How many rows each table has lost, by the reason."""

    def refuse(self, rows: ArrayLike, problem: Message) -> None:
        """Mark rows as bad. One that is bad already is not named again."""
        bad = np.asarray(rows) & self.good
        if bad.any():
            files, file, row, _ = self.places.take(bad)
            for own in np.unique(file):
                self.tables[own].faults.append(Fault(files[own], row[file == own], problem))
            self.good &= ~bad

    def drop(self, rows: Flags, reason: str) -> None:
        """Leave rows out. It is the only way for a row to go, so that each is accounted for."""
        if rows.any():
            self.left[reason].update(dict(enumerate(np.bincount(self.places.file[rows]).tolist())))
            self._keep(~rows)

    def sort(self, column: str) -> None:
        if not self.frame[column].is_monotonic_increasing and self.frame[column].notna().all():
            self._keep(np.argsort(self.frame[column].to_numpy(), kind="stable"))

    def _keep(self, rows: Positions | Flags) -> None:
        self.frame = self.frame.iloc[rows].reset_index(drop=True)
        self.places, self.good = self.places.take(rows), self.good[rows]

    def sizes(self) -> list[int]:
        """How many rows each table has left."""
        if len(self.tables) == 1:
            return [len(self.frame)]
        return list(map(int, np.bincount(self.places.file, minlength=len(self.tables))))


def stacked(tables: Sequence[Table], needed: Mapping[str, str]) -> Stack:
    """`needed` are the columns to add if no table has them, each with the letter of its numpy kind."""
    # A report's reader has left out the games that it found a fault in.
    unread = Counter({at: len(table.faults) - len(table.refused) for at, table in enumerate(tables)})
    frames = [frame for run in _runs(tables) for frame in _typed_together(run)]
    sizes = [len(table.frame) for table in tables]
    places = Places(
        tuple(table.place for table in tables),
        np.repeat(np.arange(len(tables), dtype=np.int32), sizes),
        np.concatenate([np.zeros(0, np.int32), *(_row_numbers(frame) for frame in frames)]),
        tuple(table.origin for table in tables),
    )
    names = dict.fromkeys(name for frame in frames for name in frame.columns)
    columns = {name: _joined(name, frames) for name in names}
    columns |= {name: blank(kind, sum(sizes)) for name, kind in needed.items() if name not in columns}
    frame = pd.DataFrame(columns, copy=False)
    good = np.concatenate([np.zeros(0, bool), *(table.good_rows() for table in tables)])
    return Stack(frame, places, good, tables, defaultdict(Counter, skipped=unread))


def _row_numbers(frame: pd.DataFrame) -> Ints:
    if isinstance(rows := frame.index, pd.RangeIndex):
        return np.arange(rows.start, rows.stop, rows.step, dtype=np.int32)
    return rows.to_numpy(np.int32)


def _runs(tables: Sequence[Table]) -> Iterator[list[Table]]:
    """The tables in their order, with small ones of one shape together."""

    def shape(table: Table) -> object:
        if len(table.frame) > _SMALL_TABLE:
            return id(table)
        return set(table.frame.columns.tolist()) - _OFTEN_EMPTY, table.origin.day_first, table.origin.stored

    for _, alike in groupby(tables, shape):
        run = list(alike)
        yield from (run[start : start + _LONGEST_RUN] for start in range(0, len(run), _LONGEST_RUN))


def _typed_together(run: list[Table]) -> list[pd.DataFrame]:
    """Many small tables take the time of one, unless a cell is bad or has to be read in the light of its own table."""
    if len(run) > 1:
        joint = Table(run[0].kind, "", pd.concat([table.frame for table in run]), origin=run[0].origin)
        frame = typed(joint)
        if not joint.faults and not joint.by_context:
            return [frame]
    return [typed(table) for table in run]


def blank(kind: str, size: int) -> Column:
    """An empty column, by the letter of its numpy kind."""
    if kind == "O":
        return pd.Categorical.from_codes(np.full(size, -1, np.int8), dtype=_NO_WORDS, validate=False)
    return np.full(size, _EMPTY.get(kind, np.nan))


def _joined(name: str, frames: Sequence[pd.DataFrame]) -> Column:
    if len(frames) == 1:
        only: Column = frames[0][name].array
        return only
    kinds = {frame[name].dtype.kind for frame in frames if name in frame}
    kind = kinds.pop() if len(kinds) == 1 else "f" if kinds <= set("iuf") else "O"
    parts = [frame[name].array if name in frame else blank(kind, len(frame)) for frame in frames]
    if kind != "O":
        return np.concatenate([np.asarray(part) for part in parts])
    return union_categoricals([own if isinstance(own, pd.Categorical) else as_words(pd.Series(own)) for own in parts])

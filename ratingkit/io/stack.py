"""Concatenate the tables of one kind, keeping track of the file and row that each row came from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import union_categoricals

from ratingkit.errors import Question
from ratingkit.history.cells import Column, Positions, text_categories
from ratingkit.history.origins import RowSources
from ratingkit.io.columns import parse_table
from ratingkit.io.table import Fault, Table
from ratingkit.kernel import Flags, Ints
from ratingkit.text.language import Message

_NO_CATEGORIES = pd.CategoricalDtype(pd.Index([], dtype="str"))
_EMPTY = {"b": False, "M": np.datetime64("NaT", "us")}
_SMALL_TABLE = 2000
_MAX_BATCH = 200
_OFTEN_EMPTY = {"unplayed", "played", "time_control", "rating1", "rating2", "id1", "id2"}


@dataclass
class Stack:
    """The parsed rows of several tables of one kind in one frame.

    `places` gives each row's source, and `good` is False for the rows that have a fault.
    """

    frame: pd.DataFrame
    places: RowSources
    good: Flags
    tables: Sequence[Table]
    dropped: dict[str, Counter[int]]
    """The number of rows dropped, by reason and then by table."""

    def refuse(self, rows: ArrayLike, problem: Message) -> None:
        """Mark rows as bad, and record a fault in their tables. A row that is already bad is not reported again."""
        bad = np.asarray(rows) & self.good
        if bad.any():
            files, file, row, _ = self.places.take(bad)
            for table in np.unique(file):
                self.tables[table].faults.append(Fault(files[table], row[file == table], problem))
            self.good &= ~bad

    def refuse_row(self, row: int, problem: Message) -> None:
        """Mark one row as bad."""
        table = self.tables[self.places.file[row]]
        table.faults.append(Fault(table.place, [self.places.row[row]], problem))
        self.good[row] = False

    def drop(self, rows: Flags, reason: str) -> None:
        """Remove rows and count them under `reason`. No row is removed otherwise, so that all are accounted for."""
        if rows.any():
            self.dropped[reason].update(dict(enumerate(np.bincount(self.places.file[rows]).tolist())))
            self.keep(~rows)

    def sort(self, column: str) -> None:
        """Sort the rows stably by a column, unless it has missing values."""
        if not self.frame[column].is_monotonic_increasing and self.frame[column].notna().all():
            self.keep(np.argsort(self.frame[column].to_numpy(), kind="stable"))

    def keep(self, rows: Positions | Flags) -> None:
        """Keep these rows, in this order."""
        self.frame = self.frame.iloc[rows].reset_index(drop=True)
        self.places, self.good = self.places.take(rows), self.good[rows]

    def sizes(self) -> list[int]:
        """Return the number of rows that each table has left."""
        if len(self.tables) == 1:
            return [len(self.frame)]
        return list(map(int, np.bincount(self.places.file, minlength=len(self.tables))))


def stack_tables(tables: Sequence[Table], required: Mapping[str, str]) -> Stack:
    """Parse tables and concatenate them.

    `required` maps the columns to add, if no table has them, to their numpy dtype kinds.
    """
    # A report's reader has left out the games that it found a fault in.
    unread = Counter({index: len(table.faults) - len(table.refused) for index, table in enumerate(tables)})
    frames = [frame for batch in _batches(tables) for frame in _parse_batch(batch)]
    sizes = [len(table.frame) for table in tables]
    places = RowSources(
        tuple(table.place for table in tables),
        np.repeat(np.arange(len(tables), dtype=np.int32), sizes),
        np.concatenate([np.zeros(0, np.int32), *(_row_numbers(frame) for frame in frames)]),
        tuple(table.origin for table in tables),
    )
    names = dict.fromkeys(name for frame in frames for name in frame.columns)
    columns = {name: _concat_column(name, frames) for name in names}
    columns |= {name: _empty_column(kind, sum(sizes)) for name, kind in required.items() if name not in columns}
    frame = pd.DataFrame(columns, copy=False)
    good = np.concatenate([np.zeros(0, bool), *(table.good_rows() for table in tables)])
    return Stack(frame, places, good, tables, defaultdict(Counter, skipped=unread))


def _row_numbers(frame: pd.DataFrame) -> Ints:
    if isinstance(rows := frame.index, pd.RangeIndex):
        return np.arange(rows.start, rows.stop, rows.step, dtype=np.int32)
    return rows.to_numpy(np.int32)


def _batches(tables: Sequence[Table]) -> Iterator[list[Table]]:
    """Yield the tables in order, in batches: consecutive small tables with the same columns go together."""

    def shape(table: Table) -> object:
        if len(table.frame) > _SMALL_TABLE:
            return id(table)
        origin = table.origin
        columns = set(table.frame.columns.tolist()) - _OFTEN_EMPTY
        return columns, table.layout, table.assume, origin.day_first, origin.legacy, origin.stored

    for _, similar in groupby(tables, shape):
        group = list(similar)
        yield from (group[start : start + _MAX_BATCH] for start in range(0, len(group), _MAX_BATCH))


def _parse_batch(batch: list[Table]) -> list[pd.DataFrame]:
    """Parse a batch of small tables as one, which is much faster.

    They are parsed one by one instead if a cell is bad, or if its value depends on the rest of its table.
    """
    if len(batch) > 1:
        first, frame = batch[0], pd.concat([table.frame for table in batch])
        combined = Table(first.kind, "", frame, origin=first.origin, layout=first.layout, roles=first.roles)
        with suppress(Question):  # it is asked again of the one table that it concerns
            frame = parse_table(combined)
            if not combined.faults and not combined.context_dependent:
                return [frame]
    return [parse_table(table) for table in batch]


def _empty_column(kind: str, size: int) -> Column:
    """Return a column of missing values of a numpy dtype kind."""
    if kind == "O":
        return pd.Categorical.from_codes(np.full(size, -1, np.int8), dtype=_NO_CATEGORIES, validate=False)
    return np.full(size, _EMPTY.get(kind, np.nan))


def _concat_column(name: str, frames: Sequence[pd.DataFrame]) -> Column:
    """Concatenate one column of all frames, with missing values for the frames that lack it."""
    if len(frames) == 1:
        only: Column = frames[0][name].array
        return only
    kinds = {frame[name].dtype.kind for frame in frames if name in frame}
    kind = kinds.pop() if len(kinds) == 1 else "f" if kinds <= set("iuf") else "O"
    parts = [frame[name].array if name in frame else _empty_column(kind, len(frame)) for frame in frames]
    if kind != "O":
        return np.concatenate([np.asarray(part) for part in parts])
    return union_categoricals(
        [part if isinstance(part, pd.Categorical) else text_categories(pd.Series(part)) for part in parts]
    )

"""A table as a reader hands it over, and the faults found in it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionArray

from ratingkit.errors import InputError
from ratingkit.kernel import Flags, Ints
from ratingkit.text.language import Message, Text, msg

LISTED_ROWS = 1000
KINDS = ("games", "players", "awards", "events")
Positions = NDArray[np.integer[Any]]
Texts = NDArray[np.object_]
Column = NDArray[Any] | ExtensionArray
Value = TypeVar("Value")
NO_VALUE = "#VALUE?"
"""Stands for a formula that was saved without its value."""
_ERROR_STARTS = ("#", "Err:", "Ошибка:")
_SHEET_ERROR = (
    r"#(?:N/A|Н/Д|NV|(?:REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|ССЫЛКА|ЗНАЧ|ДЕЛ/0|ИМЯ|ЧИСЛО|ПУСТО|ПЕРЕНОС)[!?]|#{2,})"
    r"|(?:Err|Ошибка):5\d\d"
)


class Upload(NamedTuple):
    """A file in memory. A choice that is made here overrules `read_history`'s, for this file alone."""

    name: str
    content: bytes
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool | None = None
    kind: str | None = None
    """What it holds: games, players, awards or events."""
    path: Path | None = None
    """Where on disk it was read from."""


class Typed(NamedTuple):
    """A table that was typed into a page. Messages call it by its title, and count its rows from 1."""

    title: str
    frame: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Origin:
    """One file as it was given, and the choices under which it is read."""

    name: str = ""
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool = False
    stored: bool = False
    """Whether it is an approval, whose tables were checked when they were first read and have to stay as they are."""


class Places(NamedTuple):
    """The file or sheet, and the row, that each row of a table came from."""

    files: tuple[Text, ...]
    file: Ints
    row: Ints
    origins: tuple[Origin, ...]
    """What each of `files` was given as, or in."""

    def take(self, rows: Positions | Flags) -> "Places":
        return self._replace(file=self.file[rows], row=self.row[rows])


class Unreadable(Exception):
    """A cell that cannot be read. Its message says what is wrong and what to do, but not where."""


class Fault(NamedTuple):
    place: Text
    rows: Sequence[int] | Positions
    problem: Message


class BadRows(InputError):
    """Rows that cannot be read, which `skip_bad_rows` would leave out."""

    files: tuple[str, ...] = ()
    """The names under which their files were given."""


@dataclass
class Table:
    """Cells under the columns' own names. The frame's index is the row as a spreadsheet numbers it."""

    kind: str
    place: Text
    frame: pd.DataFrame
    names: tuple[str, ...] = ()
    """What the events table may call it: its sheet, its file."""
    titled: bool = False
    """Whether its date is only what a title suggests, which the events table may correct."""
    people: pd.DataFrame | None = None
    """What a tournament report says of its players."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    refused: list[Positions] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    passed: int = 0
    """How many rows with some text were passed over: titles, repeated headers, totals and footers."""
    by_context: bool = False
    """Whether it has to be read by itself: a cell's reading depended on its column, or called for a note."""

    @property
    def file(self) -> str:
        return str(self.place.arguments["file"]) if isinstance(self.place, Message) else self.place

    def refuse(self, rows: Flags, problem: Message) -> None:
        if rows.any():
            self.refused.append(np.flatnonzero(rows))
            self.faults.append(Fault(self.place, self.frame.index.to_numpy()[self.refused[-1]], problem))

    def note(self, remark: Message) -> None:
        self.notes.append(Message("{place}: {remark}", {"place": self.place, "remark": remark}))

    def good_rows(self) -> Flags:
        good = np.ones(len(self.frame), bool)
        for rows in self.refused:
            good[rows] = False
        return good

    def texts(self, column: str) -> tuple[Positions, list[str]]:
        """A column as codes and its distinct texts. The last text is the empty one, which code −1 reaches."""
        cells = self.frame[column]
        codes, distinct = factorized(cells)
        return codes, [*map(str.strip if distinct.dtype == "str" else cell_text, distinct.tolist()), ""]

    def read(self, codes: Positions, texts: Sequence[str], parse: Callable[[str], Value], blank: Value) -> list[Value]:
        """Each distinct text parsed once. The rows of one that cannot be read are refused."""
        values, problems = [], {}
        for code, text in enumerate(texts):
            try:
                if is_sheet_error(text) and not self.origin.stored:
                    raise Unreadable(_no_value(text))
                values.append(parse(text) if text else blank)
            except Unreadable as error:
                values.append(blank)
                problems[code] = error.args[0]
        if problems:
            rows = np.flatnonzero(np.isin(codes, list(problems)))
            self.refused.append(rows)
            for at in pd.Series(rows).groupby(codes[rows]).indices.values():
                self.faults.append(
                    Fault(self.place, self.frame.index.to_numpy()[rows[at]], problems[codes[rows[at[0]]]])
                )
        return values

    def words(self, column: str, parse: Callable[[str], str | None] = str) -> "pd.Categorical[str]":
        """A column as categories of text, in which an empty cell is missing."""
        if parse is str and self.frame[column].dtype in ("str", "category"):
            names = as_words(self.frame[column])  # there may be a million, which seldom need a look one by one
            if not any(map(is_sheet_error, names.categories[names.categories.str.startswith(_ERROR_STARTS)])):
                return names
        codes, texts = self.texts(column)
        return recoded(codes, self.read(codes, texts, parse, None))


def is_sheet_error(text: str) -> bool:
    """Whether a text is what a spreadsheet shows in place of a value."""
    return text.startswith(_ERROR_STARTS) and bool(re.fullmatch(_SHEET_ERROR, text))


def _no_value(text: str) -> Message:
    if text == NO_VALUE:
        return msg("a formula was saved without its value. Open the file in a spreadsheet, and save it again.")
    return msg('a spreadsheet shows "{text}" in place of a value. Mend the formula, or type the value.', text=text)


def frame_of(columns: Mapping[str, Column], rows: "pd.Index[int]") -> pd.DataFrame:
    """Columns as a frame. Plain texts go into one block, which is many times quicker to make for a small table."""
    texts = [column for column in columns.values() if isinstance(column, np.ndarray)]
    if texts and len(texts) == len(columns):
        return pd.DataFrame(np.array(texts, object).T, rows, _index(tuple(columns)), dtype=object, copy=False)
    return pd.DataFrame(columns, rows, copy=False)


@lru_cache(64)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names)


def cell_text(cell: object) -> str:
    """Any cell as the text that a person would have typed."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else repr(float(cell))
        # A fourth decimal keeps a true 1.125 from looking like a thousand.
        return text + "0" if text[-4:-3] == "." else text
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def factorized(cells: "pd.Series[Any]") -> tuple[Positions, "pd.Index[Any]"]:
    """A column as codes and its distinct values. pyarrow does text and numbers in half of pandas' time."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy(), cells.cat.categories
    if cells.dtype == "str" or cells.dtype == np.float64:
        coded = pa.table([pa.array(cells)], ["cells"])[0].dictionary_encode().combine_chunks()
        return coded.indices.fill_null(-1).to_numpy(), pd.Index(coded.dictionary.to_pandas())
    try:
        return pd.factorize(cells)
    except TypeError:  # cells that hold lists
        return pd.factorize(cells.astype(str))


def as_words(cells: "pd.Series[Any]") -> "pd.Categorical[str]":
    """Any cells as categories of text, in which an empty cell is missing."""
    codes, distinct = factorized(cells)
    texts = distinct.str.strip() if distinct.dtype == "str" else pd.Index(list(map(cell_text, distinct)), dtype="str")
    if distinct.dtype == "str" and texts.equals(distinct) and not (texts == "").any():
        return pd.Categorical.from_codes(codes, distinct, validate=False)
    return recoded(codes, texts.where(texts != "").insert(len(texts), np.nan))


def recoded(codes: Positions, values: ArrayLike | Sequence[str | None]) -> "pd.Categorical[str]":
    """The categories `values[codes]`, where values may repeat or be missing."""
    merged, distinct = factorized(pd.Series(values, dtype="str"))
    return pd.Categorical.from_codes(merged.take(codes), distinct, validate=False)


def in_row(place: Text, row: int, problem: Text) -> Message:
    return msg("{place}, row {row}: {problem}", place=place, row=int(row), problem=problem)


def listed_faults(faults: Sequence[Fault]) -> list[Message]:
    """A line for each bad row, in the order of the files, and a count of those past the first thousand."""
    places = {place: order for order, place in enumerate(dict.fromkeys(fault.place for fault in faults))}
    lines = [(fault.place, row, fault.problem) for fault in faults for row in fault.rows[:LISTED_ROWS]]
    lines = list(dict.fromkeys(lines))
    more = sum(max(len(fault.rows) - LISTED_ROWS, 0) for fault in faults) + max(len(lines) - LISTED_ROWS, 0)
    lines.sort(key=lambda line: (places[line[0]], line[1]))
    listed = [in_row(*line) for line in lines[:LISTED_ROWS]]
    return [*listed, msg("More faults of the kind: {more:,}.", more=more)] if more else listed


def short(text: str) -> str:
    """A cell as a message quotes it."""
    return text if len(text) <= 60 else text[:60] + "…"

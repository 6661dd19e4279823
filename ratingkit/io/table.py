"""A table as a reader hands it over, and the faults found in it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.cells import (
    Column,
    Positions,
    Unreadable,
    as_words,
    cell_text,
    factorized,
    recoded,
)
from ratingkit.history.origins import Origin, in_row
from ratingkit.kernel import Flags
from ratingkit.text.language import Message, Text, msg

LISTED_ROWS = 1000
KINDS = ("games", "players", "awards", "events")
Value = TypeVar("Value")
NO_VALUE = "#VALUE?"
"""Stands for a formula that was saved without its value."""
_ERROR_STARTS = ("#", "Err:", "Ошибка:")
_SHEET_ERROR = (
    r"#(?:N/A|Н/Д|NV|(?:REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|ССЫЛКА|ЗНАЧ|ДЕЛ/0|ИМЯ|ЧИСЛО|ПУСТО|ПЕРЕНОС)[!?]|#{2,})"
    r"|(?:Err|Ошибка):5\d\d"
)


class Typed(NamedTuple):
    """A table that was typed into a page. Messages call it by its title, and count its rows from 1."""

    title: str
    frame: pd.DataFrame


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


def listed_faults(faults: Sequence[Fault]) -> list[Message]:
    """A line for each bad row, in the order of the files, and a count of those past the first thousand."""
    places = {place: order for order, place in enumerate(dict.fromkeys(fault.place for fault in faults))}
    lines = [(fault.place, row, fault.problem) for fault in faults for row in fault.rows[:LISTED_ROWS]]
    lines = list(dict.fromkeys(lines))
    more = sum(max(len(fault.rows) - LISTED_ROWS, 0) for fault in faults) + max(len(lines) - LISTED_ROWS, 0)
    lines.sort(key=lambda line: (places[line[0]], line[1]))
    listed = [in_row(*line) for line in lines[:LISTED_ROWS]]
    return [*listed, msg("More faults of the kind: {more:,}.", more=more)] if more else listed

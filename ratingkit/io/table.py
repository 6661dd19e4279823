"""`Table`, which every reader returns, and the faults found in its rows."""

import re
from collections import defaultdict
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
    UnreadableCell,
    cell_text,
    factorize,
    recode,
    text_categories,
)
from ratingkit.history.layout import Layout
from ratingkit.history.origins import MOST_EXAMPLES, Origin, row_message, rows_message
from ratingkit.history.vocabulary import lookup_key
from ratingkit.io.questions import CONVENTIONS, decide, merged_answers
from ratingkit.kernel import Flags
from ratingkit.text.language import Message, Text, msg

MAX_LISTED_ROWS = 1000
KINDS = ("games", "players", "awards", "events")
Value = TypeVar("Value")
NO_VALUE = "#VALUE?"
"""The placeholder for a formula that was saved without its value."""
_ERROR_STARTS = ("#", "Err:", "Ошибка:")
_SHEET_ERROR = (
    r"#(?:N/A|Н/Д|NV|(?:REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|ССЫЛКА|ЗНАЧ|ДЕЛ/0|ИМЯ|ЧИСЛО|ПУСТО|ПЕРЕНОС)[!?]|#{2,})"
    r"|(?:Err|Ошибка):5\d\d"
)


class TypedTable(NamedTuple):
    """A table that was typed into a page. Messages refer to it by its title, and number its rows from 1."""

    title: str
    frame: pd.DataFrame


class Fault(NamedTuple):
    """A problem in some rows of a file or sheet."""

    place: Text
    rows: Sequence[int] | Positions
    problem: Message


class BadRows(InputError):
    """An error that lists unreadable rows, which `skip_bad_rows` would leave out."""

    files: tuple[str, ...] = ()
    """The names of the sources that have bad rows."""


@dataclass
class Table:
    """One table of unparsed cells under standard column names, with its faults and notes.

    The frame's index is the row number as a spreadsheet shows it.
    """

    kind: str
    place: Text
    frame: pd.DataFrame
    names: tuple[str, ...] = ()
    """The names by which the events table may refer to it: its sheet's and its file's."""
    date_from_title: bool = False
    """Whether its date was only inferred from a title, so that the events table may override it."""
    people: pd.DataFrame | None = None
    """The players' details, if the table comes from a tournament report."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    refused: list[Positions] = field(default_factory=list)
    """The positions of the bad rows in the frame."""
    origin: Origin = field(default_factory=Origin)
    ignored_rows: int = 0
    """The number of non-empty rows that were ignored: titles, repeated headers, totals and footers."""
    context_dependent: bool = False
    """Whether it must be parsed alone, because a cell's value depended on the rest of its column or needed a note."""
    layout: Layout | None = None
    """How it was read, unless its format has a reader of its own."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The role of each column of the frame that has one in the layout."""
    unused: Sequence[Text] = ()
    """The columns that have no role."""
    first_side: str = ""
    """What it says of each game's first player: "home", "white" or nothing."""

    @property
    def assume(self) -> dict[str, str]:
        """The answers that the user has given about this file, or earlier about its layout."""
        return merged_answers(self.layout.assume if self.layout else {}, self.origin.assume)

    def decide(self, convention: str, problem: Message) -> str:
        """Return what the user has chosen for one of the `CONVENTIONS`, or else raise a `Question`."""
        options = {(convention, value): label for value, label in CONVENTIONS[convention].items()}
        return decide(self.place, problem, options, self.assume)[1]

    def has_heading(self, pattern: str | re.Pattern[str], role: str) -> bool:
        """Whether the column with this role has a heading in which a pattern is found."""
        pairs = zip(self.layout.headings, self.layout.roles, strict=True) if self.layout else ()
        return any(other == role and re.search(pattern, lookup_key(heading)) for heading, other in pairs)

    @property
    def has_sides(self) -> bool:
        """Whether it has a first and a second player, and not just a winner and a loser."""
        return "player1" in self.frame and "player2" in self.frame

    @property
    def file(self) -> str:
        return str(self.place.arguments["file"]) if isinstance(self.place, Message) else self.place

    def refuse(self, rows: Flags, problem: Message) -> None:
        """Mark rows as bad, and record the problem as a fault."""
        if rows.any():
            self.refused.append(np.flatnonzero(rows))
            self.faults.append(Fault(self.place, self.frame.index.to_numpy()[self.refused[-1]], problem))

    def note(self, remark: Message) -> None:
        """Add a note, prefixed with the table's file or sheet."""
        self.notes.append(Message("{place}: {remark}", {"place": self.place, "remark": remark}))

    def good_rows(self) -> Flags:
        good = np.ones(len(self.frame), bool)
        for rows in self.refused:
            good[rows] = False
        return good

    def distinct_texts(self, column: str) -> tuple[Positions, list[str]]:
        """Return a column as codes and distinct texts. The last text is empty, so that code −1 selects it."""
        cells = self.frame[column]
        codes, distinct = factorize(cells)
        return codes, [*map(str.strip if distinct.dtype == "str" else cell_text, distinct.tolist()), ""]

    def parse_texts(
        self, codes: Positions, texts: Sequence[str], parse: Callable[[str], Value], blank: Value
    ) -> list[Value]:
        """Parse each distinct text once. An unreadable text gives `blank`, and its rows are marked as bad."""
        values = []
        problems = {}
        for code, text in enumerate(texts):
            try:
                if is_sheet_error(text) and not self.origin.stored:
                    raise UnreadableCell(_sheet_error_message(text))
                values.append(parse(text) if text else blank)
            except UnreadableCell as error:
                values.append(blank)
                problems[code] = error.args[0]
        if problems:
            rows = np.flatnonzero(np.isin(codes, list(problems)))
            self.refused.append(rows)
            for group in pd.Series(rows).groupby(codes[rows]).indices.values():
                self.faults.append(
                    Fault(self.place, self.frame.index.to_numpy()[rows[group]], problems[codes[rows[group[0]]]])
                )
        return values

    def categorical(self, column: str, parse: Callable[[str], str | None] = str) -> "pd.Categorical[str]":
        """Return a column as a categorical of parsed texts, in which an empty cell is missing."""
        if parse is str and self.frame[column].dtype in ("str", "category"):
            names = text_categories(self.frame[column])  # there may be a million, which seldom need checking one by one
            if not any(map(is_sheet_error, names.categories[names.categories.str.startswith(_ERROR_STARTS)])):
                return names
        codes, texts = self.distinct_texts(column)
        return recode(codes, self.parse_texts(codes, texts, parse, None))


def is_sheet_error(text: str) -> bool:
    """Whether a text is a spreadsheet's error value, such as #REF!."""
    return text.startswith(_ERROR_STARTS) and bool(re.fullmatch(_SHEET_ERROR, text))


def _sheet_error_message(text: str) -> Message:
    if text == NO_VALUE:
        return msg("a formula was saved without its value. Open the file in a spreadsheet, and save it again.")
    return msg('the spreadsheet shows "{text}" in place of a value. Correct the formula, or type the value.', text=text)


def make_frame(columns: Mapping[str, Column], rows: "pd.Index[int]") -> pd.DataFrame:
    """Build a frame from columns. Plain texts go into one block, which is many times faster for a small table."""
    texts = [column for column in columns.values() if isinstance(column, np.ndarray)]
    if texts and len(texts) == len(columns):
        return pd.DataFrame(np.array(texts, object).T, rows, _cached_index(tuple(columns)), dtype=object, copy=False)
    return pd.DataFrame(columns, rows, copy=False)


@lru_cache(64)
def _cached_index(names: tuple[str, ...]) -> "pd.Index[str]":
    return pd.Index(names)


def fault_messages(faults: Sequence[Fault]) -> list[Message]:
    """Return one message for each cause, with the number of its rows and the first few of them."""
    by_cause = defaultdict(list)
    for fault in faults:
        by_cause[fault.problem.template].append(fault)
    places = list(dict.fromkeys(fault.place for fault in faults))
    messages = []
    for same in by_cause.values():
        examples = _first_rows(same, MOST_EXAMPLES)
        count = len({(fault.place, row) for fault in same for row in np.asarray(fault.rows).tolist()})
        place, row, _ = examples[0]
        messages.append((places.index(place), row, rows_message(examples, max(count, len(examples)))))
    return [message for *_, message in sorted(messages, key=lambda entry: entry[:2])]


def skipped_notes(faults: Sequence[Fault]) -> list[Message]:
    """Return a note for each of the first thousand rows that were skipped, and a count of the rest."""
    lines = _first_rows(faults, MAX_LISTED_ROWS)
    notes = [msg("Skipped: {fault}", fault=row_message(*line)) for line in lines]
    more = sum(len(fault.rows) for fault in faults) - len(lines) if len(lines) == MAX_LISTED_ROWS else 0
    return [*notes, msg("More rows were skipped: {more:,}.", more=more)] if more else notes


def _first_rows(faults: Sequence[Fault], limit: int) -> list[tuple[Text, int, Message]]:
    """Return the place, number and problem of the first bad rows, in file order."""
    places = {place: order for order, place in enumerate(dict.fromkeys(fault.place for fault in faults))}
    lines = dict.fromkeys((fault.place, int(row), fault.problem) for fault in faults for row in fault.rows[:limit])
    return sorted(lines, key=lambda line: (places[line[0]], line[1]))[:limit]

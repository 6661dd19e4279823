"""Where a history came from: its files, and the file and row behind each row of its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ratingkit.history.cells import Positions
from ratingkit.history.layout import Layout
from ratingkit.kernel import Flags, Ints
from ratingkit.text.language import Message, Text, counted, msg

MOST_EXAMPLES = 3


class Upload(NamedTuple):
    """A file held in memory, for `read_history`. An option set here overrides the call's, for this file alone.

    Attributes:
        name: The file's name.
        content: The file's bytes.
        encoding: The text encoding.
        day_first: Whether an ambiguous date has the day before the month.
        skip_bad_rows: Whether to skip rows that cannot be read, instead of raising an error.
        kind: What the file holds: "games", "players", "awards" or "events".
        path: Where on disk it was read from.
        header_row: The row of the headings, from 1, or 0 if there are none.
        layouts: How to read the tables that have the headings of one of these.
        assume: Answers to the reader's questions.
        legacy: Whether to read it as releases 0.1 and 0.2 did. A register reads so the files that those releases kept.

    >>> from ratingkit import read_history
    >>> upload = Upload("club.csv", b"date,white,black,result\\n03/04/2026,Orlova,Sokol,1-0", day_first=True)
    >>> print(read_history(upload).games["date"][0].date())
    2026-04-03
    """

    name: str
    content: bytes
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool | None = None
    kind: str | None = None
    path: Path | None = None
    header_row: int | None = None
    layouts: Sequence[Layout] = ()
    assume: Mapping[str, str] | None = None
    legacy: bool = False


@dataclass(frozen=True, eq=False)
class Origin:
    """One input file, and the options with which it is read."""

    name: str = ""
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool = False
    columns: Mapping[str | int, str] = field(default_factory=dict)
    """The roles that the user has named, by a heading's lookup key or by position."""
    header_row: int | None = None
    layouts: Sequence[Layout] = ()
    assume: Mapping[str, str] = field(default_factory=dict)
    legacy: bool = False
    """Whether it has to give the rows that it gave under releases 0.1 and 0.2, which asked nothing. Approvals do."""
    stored: bool = False
    """Whether it is an approval, whose tables were checked when they were first read and have to stay as they are."""


class RowSources(NamedTuple):
    """The file or sheet, and the row, that each row of a table came from."""

    files: tuple[Text, ...]
    file: Ints
    row: Ints
    origins: tuple[Origin, ...]
    """For each of `files`, the input file that it is or that contains it."""

    def take(self, rows: Positions | Flags) -> "RowSources":
        return self._replace(file=self.file[rows], row=self.row[rows])


def row_message(place: Text, row: int, problem: Text) -> Message:
    """Prefix a problem with the file and row where it occurs."""
    return msg("{place}, row {row}: {problem}", place=place, row=int(row), problem=problem)


def rows_message(examples: Sequence[tuple[Text, int, Message]], count: int) -> Message:
    """Say once what is wrong with `count` rows. Each example is a place, a row and its problem, and three are named."""
    first, *others = examples[:MOST_EXAMPLES]
    if not others:
        return row_message(*first)
    references = []
    for place, row, problem in others:
        reference = msg("row {row}", row=int(row))
        if place != first[0]:
            reference = msg("{place}, row {row}", place=place, row=int(row))
        if values := [value for key, value in problem.arguments.items() if value != first[2].arguments[key]]:
            reference = Message("{words}: {about}", {"words": reference, "about": values[0]})
        references.append(reference)
    return counted(
        "{problem} The same goes for {n:,} more row ({rows}).",
        "{problem} The same goes for {n:,} more rows ({rows}).",
        count - 1,
        problem=row_message(*first),
        rows=references + [Message("…")] * (count > MOST_EXAMPLES),
    )


class Account(NamedTuple):
    """A summary of how one input file was read."""

    name: str
    kinds: tuple[str, ...]
    """What it was read as: games, players, awards, events, or an approval. Empty if it was ignored."""
    rows: Mapping[str, int]
    """How many rows of each kind were kept."""
    skipped: int
    pending: int
    """Games that are not played yet."""
    replaced: int
    """Games for which a later file has a newer version."""
    passed: int = 0
    """Rows that were ignored as titles, repeated headers, totals or footers, or as a game's second telling."""
    layouts: tuple[Layout, ...] = ()
    """How its tables were read. A TRF, a PGN and a crosstable have none."""


class OpenedApproval(NamedTuple):
    """An approval whose parts match its manifest."""

    name: str
    parts: Mapping[str, bytes]


def unapproved_rows(places: RowSources) -> Flags:
    """Flag the rows that did not come from an approval."""
    return np.array([not origin.stored for origin in places.origins], bool).take(places.file)


def legacy_rows(places: RowSources) -> Flags:
    """Flag the rows that are read as releases 0.1 and 0.2 read them."""
    return np.array([origin.legacy for origin in places.origins], bool).take(places.file)

"""Where a history came from: its files, and the file and row behind each row of its tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ratingkit.history.cells import Positions
from ratingkit.kernel import Flags, Ints
from ratingkit.text.language import Message, Text, msg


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


@dataclass(frozen=True, eq=False)
class Origin:
    """One input file, and the options with which it is read."""

    name: str = ""
    encoding: str | None = None
    day_first: bool | None = None
    skip_bad_rows: bool = False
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
    """Rows that were ignored as titles, repeated headers, totals or footers."""


class OpenedApproval(NamedTuple):
    """An approval whose parts match its manifest."""

    name: str
    parts: Mapping[str, bytes]


def unapproved_rows(places: RowSources) -> Flags:
    """Flag the rows that did not come from an approval."""
    return np.array([not origin.stored for origin in places.origins], bool).take(places.file)

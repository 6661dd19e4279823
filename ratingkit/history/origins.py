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


def in_row(place: Text, row: int, problem: Text) -> Message:
    return msg("{place}, row {row}: {problem}", place=place, row=int(row), problem=problem)


class Account(NamedTuple):
    """What became of one file that was given."""

    name: str
    kinds: tuple[str, ...]
    """What it was taken for: games, players, awards, events, or an approval. None, if it was passed over."""
    rows: Mapping[str, int]
    """How many rows of each kind were kept."""
    skipped: int
    pending: int
    """Games that are not played yet."""
    replaced: int
    """Games for which a later file has a newer version."""
    passed: int = 0
    """Titles, repeated headers, totals and footers."""


class OpenedApproval(NamedTuple):
    """An approval whose parts match its manifest."""

    name: str
    parts: Mapping[str, bytes]


def fresh(places: Places) -> Flags:
    """Which rows did not come in an approval."""
    return np.array([not origin.stored for origin in places.origins], bool).take(places.file)

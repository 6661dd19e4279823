"""`Preview`: what a file is taken for, how it was read, and what adding it would change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.approvals.games import games_that_differ
from ratingkit.history import History
from ratingkit.history.cells import Positions
from ratingkit.history.examples import Example, game_examples, rating_examples
from ratingkit.history.layout import Layout
from ratingkit.register.results import Reading, left_out_notes
from ratingkit.register.state import StoredFile
from ratingkit.text.language import Message, msg

KINDS = {
    "games": msg("results"),
    "players": msg("starting ratings"),
    "awards": msg("awards"),
    "events": msg("details of events"),
    "official": msg("the official list, to compare with"),
    "approval": msg("an approved list, with its results and rules"),
    "lost approval": msg("this club's missing approval"),
}


@dataclass(frozen=True)
class Preview:
    """The effect of adding a file. `before` is the history without it, and `reading` is the result with it."""

    file: StoredFile
    content: bytes
    before: History
    reading: Reading
    taken_for: tuple[str, ...]
    """What the file holds, as keys of `KINDS`."""
    known: bool = False
    """Whether the register has this very file already."""
    official: History | None = None

    @cached_property
    def games(self) -> pd.DataFrame:
        """The games that it would drop, change and add."""
        return games_that_differ(self.before.games, self.reading.history.games)

    @property
    def finding(self) -> Message:
        """A summary of what the file is taken for, and of how many games it adds, changes and drops."""
        if self.known:
            return msg("The club already has this file, as {file}.", file=self.file.name)
        taken = msg("{file} holds {kinds}.", file=self.file.name, kinds=[KINDS[kind] for kind in self.taken_for])
        if self.games.empty and "games" not in self.taken_for:
            return taken
        counts = {status: (self.games["status"] == status).sum() for status in ("added", "changed", "dropped")}
        return msg("{taken} Games added: {added:,}; changed: {changed:,}; removed: {dropped:,}.", taken=taken, **counts)

    @property
    def layouts(self) -> tuple[Layout, ...]:
        """How its tables were read. A TRF, a PGN and a crosstable have none."""
        accounts = (self.official or self.reading.uncorrected).accounts
        return next((account.layouts for account in accounts if account.name == self.file.name), ())

    @cached_property
    def rows(self) -> Positions:
        """The positions of its games among `reading.uncorrected.games`."""
        return np.flatnonzero(self.reading.uncorrected.file_names() == self.file.name)

    @cached_property
    def read_back(self) -> list[Example]:
        """A few of its games or ratings, each with its row."""
        history = self.official or self.reading.uncorrected
        if len(self.rows) and not self.official:
            return game_examples(history, self.rows)
        return rating_examples(history, np.flatnonzero(history.file_names("players") == self.file.name))

    @property
    def examples(self) -> list[str]:
        """A few of its games in sentences, such as "Ann Ash beat Dan Dale, 3–1"."""
        return [str(example.sentence) for example in self.read_back]

    @property
    def notes(self) -> list[str]:
        """The notes on the reading that are new with this file."""
        old = {*self.before.notes, *map(str, left_out_notes(Reading.from_history(self.before)))}
        return [
            note for note in (*map(str, left_out_notes(self.reading)), *self.reading.history.notes) if note not in old
        ]

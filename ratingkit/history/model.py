"""A history: the games, the players and the awards, read and in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_number, day_numbers, parse_day
from ratingkit.errors import InputError, suggestion
from ratingkit.history.events import Events, codes_of, find_events
from ratingkit.history.frozen import Opened
from ratingkit.history.names import name_keys
from ratingkit.history.results import PLAYED
from ratingkit.history.table import Upload, in_row
from ratingkit.history.vocabulary import round_code
from ratingkit.kernel import Codes, Ints, plain
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, Text, counted, msg


class Places(NamedTuple):
    """The file and the row that each row of a table came from."""

    files: tuple[Text, ...]
    file: Any
    row: Any

    def take(self, rows: Any) -> "Places":
        return Places(self.files, self.file[rows], self.row[rows])


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """What `read_history` gives. Treat it as read-only: replays keep what they derive from it."""

    games: pd.DataFrame
    """A row a pairing, in the order of play. Both player columns have the same categories: people, then teams."""
    people: pd.DataFrame
    """A row a person, in the order of those categories."""
    listed: pd.DataFrame
    """The players table as it was given."""
    awards: pd.DataFrame
    teams: tuple[tuple[int, ...], ...]
    places: Mapping[str, Places]
    split: str | None = None
    remarks: tuple[Message, ...] = ()
    sources: tuple[Upload, ...] = ()
    approvals: tuple[Opened, ...] = ()
    """The approvals that this history carries on from."""
    own_rules: tuple[str, ...] = ()
    """The names of the users' own rules that those approvals were made with."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    truth: pd.DataFrame | None = None
    """Of a simulated history: each player's true strength, and how it changes."""
    cache: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def players(self) -> pd.DataFrame:
        """The players table, with a row added for everybody else."""
        people = self.people.set_index("player")
        listed = self.listed.drop(columns=people.columns, errors="ignore").astype({"player": "str"})
        others = pd.DataFrame({"player": people.index.difference(pd.Index(listed["player"]), sort=False)})
        return pd.concat([listed, others], ignore_index=True).join(people, on="player")

    @property
    def notes(self) -> list[str]:
        """What was guessed, skipped or looks odd."""
        return [str(remark) for remark in self.all_remarks]

    @cached_property
    def all_remarks(self) -> tuple[Message, ...]:
        from ratingkit.history.notes import oddities

        return (*self.remarks, *oddities(self))

    @cached_property
    def dated(self) -> bool:
        return bool(self.games["date"].iloc[:1].notna().all())

    @cached_property
    def days(self) -> Ints:
        """Each row's day as a number. With no dates, all rows are on day 0."""
        return day_numbers(self.games["date"]) if self.dated else np.zeros(len(self.games), np.int32)

    @cached_property
    def outcomes(self) -> Codes:
        """How each row came about: `PLAYED`, `FORFEIT` and so on."""
        return plain(codes_of(self.games, "unplayed"), np.int8)

    @cached_property
    def rounds(self) -> Ints:
        if "round" not in self.games:
            return np.zeros(len(self.games), np.int32)
        codes, names = pd.factorize(self.games["round"])
        return np.array([*map(round_code, names), 0], np.int32)[codes]

    @cached_property
    def events(self) -> Events:
        return find_events(self.games, self.days, self.rounds, self.split)

    def find(self, player: str) -> int:
        """A person's position, from their name in any spelling that counts as the same, or their id."""
        names = pd.Index(self.people["player"])
        if player in names:
            return int(names.get_indexer(pd.Index([player]))[0])
        keys = pd.Series(name_keys(names.array), dtype="str")
        key = name_keys([str(player)])[0].as_py()
        for same in (keys == key, self.people.get("id") == str(player), keys.str.startswith(key + " ")):
            if np.sum(same) == 1:
                return int(np.argmax(same))
        near = names[keys.str.startswith(key[:3])][:2000]
        hint = suggestion(str(player), near if len(near) else names[:2000])
        raise InputError(msg('There is no one player called "{name}". {hint}', name=player, hint=hint))

    def refuse(self, rows: Any, problem: Message, table: str = "games") -> None:
        """Raise an error that names these rows, if there are any, by their files."""
        if len(found := np.flatnonzero(rows)):
            files, file, row = self.places[table].take(found[:20])
            lines = [in_row(files[own], number, problem) for own, number in zip(file, row, strict=True)]
            more = [msg("More faults of the kind: {more:,}.", more=len(found) - len(lines))]
            raise InputError(*lines, *more[: len(found) > len(lines)])

    def only(self, rows: Any) -> "History":
        """The same players and awards, with only these rows of the games."""
        places = {**self.places, "games": self.places["games"].take(rows)}
        return replace(self, games=self.games.iloc[rows].reset_index(drop=True), places=places, sources=())

    def until(self, day: Day) -> "History":
        """The history with only the games up to the end of a day."""
        return self.only(np.flatnonzero(self.days <= day_number(parse_day(day))))

    def save(self, path: PathLike) -> Path:
        """Write the games as `.csv`, all the tables as `.xlsx`, or one event as `.trf`."""
        from ratingkit.history.writers.tables import write_history

        return write_history(self, path)

    @property
    def summary(self) -> Message:
        """What was understood, in a line."""
        parts = [
            counted("{n:,} game", "{n:,} games", int((self.outcomes == PLAYED).sum())),
            counted("{n:,} player", "{n:,} players", len(self.people)),
        ]
        if self.dated and len(self.games):
            first, last = (self.games["date"].iloc[row].date() for row in (0, -1))
            parts.append(msg("from {first} to {last}", first=first, last=last))
        return Message("{parts}", {"parts": parts})

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "cache": {}}

    def __repr__(self) -> str:
        return f"<History: {self.summary}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.summary))}</b><ul>{notes}</ul></div>'

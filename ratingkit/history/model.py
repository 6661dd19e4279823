"""The `History` class: games, players and awards, validated and in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ratingkit.days import Day, day_number, day_numbers, parse_day
from ratingkit.errors import InputError, suggestion
from ratingkit.history.cells import Positions, recode
from ratingkit.history.events import Events, codes_of, find_events, round_numbers
from ratingkit.history.names import name_keys, resolved_keys, table_aliases
from ratingkit.history.notes import anomaly_notes
from ratingkit.history.origins import MOST_EXAMPLES, Account, OpenedApproval, RowSources, Upload, rows_message
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Codes, Ints, contiguous
from ratingkit.storage import PathLike
from ratingkit.text.language import Message, counted, msg


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """Games, players and awards, as `read_history` returns them.

    Treat it as read-only, since replays cache what they derive from it.

    Attributes:
        games: One row per pairing, in the order of play.
        players: The players table, with a row added for each player that it does not list.
        awards: The awards table.
        notes: What was guessed, was skipped or looks odd.
        accounts: What became of each file, in the order in which they were given.

    >>> from ratingkit import read_history
    >>> history = read_history("white,black,result\\nOrlova,Sokol,1-0\\nSokol,Kim,0-1")
    >>> history
    <History: 2 games, 3 players>
    >>> history.games["result"].tolist()
    [1.0, 0.0]
    """

    games: pd.DataFrame
    """One row per pairing, in the order of play. Both player columns have the same categories: people, then teams."""
    people: pd.DataFrame
    """One row per person, in the order of those categories."""
    listed: pd.DataFrame
    """The players table as it was given."""
    awards: pd.DataFrame
    teams: tuple[tuple[int, ...], ...]
    places: Mapping[str, RowSources]
    split: str | None = None
    remarks: tuple[Message, ...] = ()
    sources: tuple[Upload, ...] = ()
    approvals: tuple[OpenedApproval, ...] = ()
    """The approvals that this history continues from. Only the last has all its parts."""
    own_rules: tuple[str, ...] = ()
    """The names of the user-defined rules that those approvals were made with."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    truth: pd.DataFrame | None = None
    """For a simulated history: each player's true strength, and how it changes."""
    invented: bool = False
    """Whether it is a sample."""
    accounts: tuple[Account, ...] = ()
    """What became of each file, in the order in which they were given."""
    paths: tuple[Path, ...] = ()
    """The files on disk that it was read from, which must not be overwritten."""
    zero_rows: tuple[int, ...] = ()
    """The rows of `listed` whose rating was 0, where nobody has said what that means. They have no rating meanwhile."""
    first_side: str = ""
    """What the files say of each game's first player: "home", "white", or nothing if the order may mean anything."""
    cache: dict[object, Any] = field(default_factory=dict, init=False)

    @cached_property
    def players(self) -> pd.DataFrame:
        """The players table, with a row added for each player that it does not list."""
        people = self.people.set_index("player")
        listed = self.listed.drop(columns=people.columns, errors="ignore").astype({"player": "str"})
        others = pd.DataFrame({"player": people.index.difference(pd.Index(listed["player"]), sort=False)})
        return pd.concat([listed, others], ignore_index=True).join(people, on="player")

    def file_names(self, table: str = "games") -> "pd.Series[str]":
        """Return the name of the file that each row of the games, players or awards came from."""
        places = self.places[table]
        return pd.Series(recode(places.file, [origin.name for origin in places.origins]))

    @cached_property
    def dated(self) -> bool:
        """Whether the games have dates."""
        return bool(self.games["date"].iloc[:1].notna().all())

    def cell(self, column: str, row: int) -> Any:
        """One cell of the games, or None if it is blank. This is many times as fast as asking the table."""
        if (key := ("cells", column)) not in self.cache:
            cells = self.games[column].astype("category").array if column in self.games else None
            self.cache[key] = None if cells is None else (cells.codes, [*cells.categories.tolist(), None])
        if self.cache[key] is None:
            return None
        codes, values = self.cache[key]
        return values[codes[row]]

    @cached_property
    def days(self) -> Ints:
        """Each row's day as a number. With no dates, all rows are on day 0."""
        return day_numbers(self.games["date"]) if self.dated else np.zeros(len(self.games), np.int32)

    @cached_property
    def outcomes(self) -> Codes:
        """Each row's outcome code: `PLAYED`, `FORFEIT` and so on."""
        return contiguous(codes_of(self.games, "unplayed"), np.int8)

    @cached_property
    def rounds(self) -> Ints:
        """Each game's round as a number, as `round_code` gives it, or 0 if it has none."""
        return round_numbers(self.games)

    @cached_property
    def events(self) -> Events:
        """The events that the games form: a table of them, and the event of each game."""
        return find_events(self.games, self.days, self.rounds, self.split)

    @cached_property
    def _name_keys(self) -> "pd.Series[str]":
        return pd.Series(name_keys(self.people["player"].array), dtype="str")

    def match_players(self, names: "pd.Series[str]", ids: "pd.Series[str] | None" = None) -> pd.DataFrame:
        """Look up players who are named elsewhere, such as in an earlier or an official list.

        Match by id first, then by name in any equivalent spelling, and then by alias.
        A player who was matched by one id is not matched to another id by name.
        The result has the index of `names`, and two columns: `person` is a position in `people` or −1, and `by_merge`
        says that the name was found only as another's alias.
        """
        names = names.astype("str")
        person = _positions(self._name_keys, pd.Series(name_keys(names.array), dtype="str"))
        unknown = person < 0
        if ids is not None and "id" in self.people:
            by_id = _positions(self.people["id"], ids)
            has_another_id = ids.notna().to_numpy() & np.isin(person, by_id)
            person = np.where((by_id >= 0) | has_another_id, by_id, person)
            unknown &= by_id < 0
        if unknown.any():
            aliases = {**table_aliases(self.listed), **self.aliases}
            person[unknown] = _positions(self._name_keys, resolved_keys(names[unknown], aliases))
        return pd.DataFrame({"person": person, "by_merge": unknown & (person >= 0)}, index=names.index)

    def find(self, player: str) -> int:
        """Return a person's position from what a user typed: anything that `match_players` accepts, or a surname."""
        names = pd.Index(self.people["player"])
        if player in names:
            return int(names.get_indexer(pd.Index([player]))[0])
        typed = pd.Series([str(player)], dtype="str")
        person = int(self.match_players(typed, ids=typed)["person"].iloc[0])
        if person >= 0:
            return person
        key = name_keys(typed.array)[0].as_py()
        same_surname = np.flatnonzero(self._name_keys.str.startswith(key + " "))
        if len(same_surname) == 1:
            return int(same_surname[0])
        candidates = names[self._name_keys.str.startswith(key[:3])][:2000]
        hint = suggestion(str(player), candidates if len(candidates) else names[:2000])
        raise InputError(
            msg('There is no player called "{name}", or there are several. {hint}', name=player, hint=hint)
        )

    def refuse(self, rows: ArrayLike, problem: Message, table: str = "games") -> None:
        """If any rows are flagged, raise an `InputError` that counts them and says where the first few are."""
        if len(bad_rows := np.flatnonzero(rows)):
            files, file, row, _ = self.places[table].take(bad_rows[:MOST_EXAMPLES])
            examples = [(files[index], number, problem) for index, number in zip(file, row, strict=True)]
            raise InputError(rows_message(examples, len(bad_rows)))

    def only(self, rows: Positions) -> Self:
        """Return a history with the same players and awards, but only these rows of the games."""
        places = {**self.places, "games": self.places["games"].take(rows)}
        return replace(self, games=self.games.iloc[rows].reset_index(drop=True), places=places, sources=())

    def until(self, day: Day) -> Self:
        """Return the history with only the games up to the end of a day.

        Args:
            day: The last day to keep, as a date or as text such as "2026-03-14".

        Returns:
            A new history, with the same players and awards.

        >>> from ratingkit import read_history
        >>> history = read_history("date,white,black,result\\n2026-03-14,Kim,Sokol,1-0\\n2026-03-15,Sokol,Kim,1-0")
        >>> len(history.until("2026-03-14").games)
        1
        """
        return self.only(np.flatnonzero(self.days <= day_number(parse_day(day))))

    @property
    def summary(self) -> Message:
        """A one-line description: the numbers of games and players, and the range of dates."""
        parts = [
            counted("{n:,} game", "{n:,} games", int((self.outcomes == PLAYED).sum())),
            counted("{n:,} player", "{n:,} players", len(self.people)),
        ]
        if self.dated and len(self.games):
            first, last = (self.games["date"].iloc[row].date() for row in (0, -1))
            parts.append(msg("from {first} to {last}", first=first, last=last))
        if self.invented:
            parts.append(msg("invented"))
        return Message("{parts}", {"parts": parts})

    @property
    def notes(self) -> list[str]:
        """What was guessed, was skipped or looks odd, in the current language."""
        return [str(remark) for remark in self.all_remarks]

    @cached_property
    def all_remarks(self) -> tuple[Message, ...]:
        """The `notes` as messages that are not yet translated."""
        return (*self.remarks, *anomaly_notes(self))

    def save(self, path: PathLike) -> Path:
        """Write the history to a file.

        Args:
            path: Its suffix chooses the content: the games for `.csv`, all the tables for `.xlsx`, or one event
                for `.trf`. It cannot be a file that the history was read from.

        Returns:
            The path of the file.

        >>> from tempfile import TemporaryDirectory
        >>> from ratingkit import read_history
        >>> history = read_history("white,black,result\\nOrlova,Sokol,1-0")
        >>> with TemporaryDirectory() as folder:
        ...     read_history(history.save(Path(folder, "games.csv")))
        <History: 1 game, 2 players>
        """
        from ratingkit.io.writers.tables import write_history  # the core loads no writer until one is needed

        return write_history(self, path)

    def __repr__(self) -> str:
        return f"<History: {self.summary}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.summary))}</b><ul>{notes}</ul></div>'

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "cache": {}}


def _positions(known: "pd.Series[str]", sought: "pd.Series[str]") -> Positions:
    """Return the position in `known` of each sought text, or −1. A blank matches nothing."""
    distinct = known.reset_index(drop=True).dropna().drop_duplicates()
    matches = pd.Index(distinct).get_indexer(pd.Index(sought))
    return np.append(distinct.index, -1)[matches]

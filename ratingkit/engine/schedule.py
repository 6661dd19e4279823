"""A history as loops take it. A seat is one player on one list."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import ALWAYS, NEVER, day_numbers
from ratingkit.engine.lists import Lists, assign_lists, lists_key
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.events import codes_of
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Codes, Flags, Floats, Ints, kernel, loop, plain
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg

NOBODY = -1
FIRST_TEAM = -2


class Pairings(NamedTuple):
    """A side is a seat, `NOBODY` in a bye, or team number t as `FIRST_TEAM` − t."""

    day: Ints
    first: Ints
    second: Ints
    result: Floats
    outcome: Codes
    printed1: Floats
    printed2: Floats
    team_starts: Ints
    team_seats: Ints


@dataclass(eq=False)
class Schedule:
    history: History
    lists: Lists
    keys: "pd.Index[int]"
    """Each seat as list × people + player."""
    pairings: Pairings
    listed_seats: Ints
    """The seat of each row of the players table, or −1."""
    award_seats: Ints
    cache: dict[str, dict[Any, Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def seat_list(self) -> Any:
        return self.keys.to_numpy() // max(1, len(self.history.people))

    @cached_property
    def seat_player(self) -> Any:
        return self.keys.to_numpy() % max(1, len(self.history.people))

    @cached_property
    def first_row(self) -> Ints:
        """Each seat's first row of the games, or −1."""
        first = np.full(len(self), -1, np.int32)
        _first_rows(self.pairings, first)
        return first

    @cached_property
    def first_day(self) -> Ints:
        return plain(np.append(self.pairings.day, NEVER)[self.first_row], np.int32)

    @cached_property
    def entered(self) -> Ints:
        """The day from which each seat is on its list."""
        entered = self.first_day.copy()
        entered[self.listed_seats[self.listed_seats >= 0]] = ALWAYS
        return entered

    @cached_property
    def decided(self) -> Flags:
        """Which rows of the players table are decisions."""
        listed = self.history.listed
        return listed["date"].notna().to_numpy() if "date" in listed else np.zeros(len(listed), bool)

    @cached_property
    def printed_start(self) -> Floats:
        """The first rating printed for each seat in its first event."""
        start = np.full(len(self), np.nan)
        if len(self.pairings.printed1):
            _first_printed(self.pairings, self.history.events.of_row, self.first_row, start)
        return start

    def last_played(self, end: int) -> Ints:
        """The day of each seat's last played game before a row, or `ALWAYS`."""
        last = np.full(len(self), ALWAYS, np.int32)
        _last_played(self.pairings, end, last)
        return last

    def rows_of(self, seat: int) -> Flags:
        """Which rows a seat is in, alone or in a team."""
        pairings = self.pairings
        following = np.searchsorted(pairings.team_starts, np.flatnonzero(pairings.team_seats == seat), "right")
        sides = [seat, *(FIRST_TEAM - (following - 1))]
        return np.isin(pairings.first, sides, kind="sort") | np.isin(pairings.second, sides, kind="sort")

    def given(self, column: str) -> Floats:
        """What the players table gives for each seat, decisions apart."""
        values = np.full(len(self), np.nan)
        if column in self.history.listed:
            figures = figures_of(self.history.listed, column)
            rows = np.flatnonzero(~self.decided & (self.listed_seats >= 0) & ~np.isnan(figures))[::-1]
            values[self.listed_seats[rows]] = figures[rows]
        return values

    def decisions(self, ratings: Floats) -> list[tuple[int, Any]]:
        """The rows of the players table that set one of these ratings, day by day."""
        rows = np.flatnonzero(self.decided & ~np.isnan(ratings))
        if not len(rows):
            return []
        days = day_numbers(self.history.listed["date"].iloc[rows])
        return [(int(str(day)), rows[at]) for day, at in pd.Series(rows).groupby(days).indices.items()]

    def who(self, seats: Any) -> dict[str, Any]:
        """The list and the player of each of these seats, as columns."""
        return {
            "list": pd.array(self.lists.names, dtype="str").take(self.seat_list[seats]),
            "player": self.history.people["player"].array.take(self.seat_player[seats]),
        }

    def player_name(self, seat: int) -> str:
        return str(self.history.people["player"].iloc[self.seat_player[seat]])

    def require_dates(self) -> None:
        """Raise an error if the games have no dates."""
        if not self.history.dated:
            raise InputError(
                msg(
                    "These rules need the calendar, and the games have no dates. "
                    "Add a date column, or give each event's date in the events table."
                )
            )

    def seats_on(self, name: str) -> Ints:
        """The same player's seat on another list, or −1."""
        if name not in self.lists.names:
            return np.full(len(self), -1, np.int32)
        wanted = self.lists.names.index(name) * len(self.history.people) + self.seat_player
        return plain(self.keys.get_indexer(pd.Index(wanted)), np.int32)


def figures_of(table: pd.DataFrame, column: str) -> Floats:
    return plain(table[column], np.float64) if column in table else np.full(len(table), np.nan)


def played_scores(history: History) -> tuple[Floats, Floats]:
    """Both sides' scores, in which a negative one counts as 0, and so does all of a game that was not played."""
    first, second = figures_of(history.games, "score1"), figures_of(history.games, "score2")
    played = history.outcomes == PLAYED
    return np.where(played, np.maximum(first, 0), 0), np.where(played, np.maximum(second, 0), 0)


def schedule_of(history: History, book: RuleBook) -> Schedule:
    key = ("schedule", lists_key(book))
    if key not in history.cache:
        history.cache[key] = _schedule(history, assign_lists(history, book))
    schedule: Schedule = history.cache[key]
    return schedule


def _schedule(history: History, lists: Lists) -> Schedule:
    games, people = history.games, len(history.people)
    sides = [codes_of(games, side) for side in ("player1", "player2")]
    lineups = np.zeros((0, 2), np.int64)
    if history.teams:
        both = np.concatenate(sides)
        teamed = both >= people
        packed = np.tile(lists.of_row, 2)[teamed].astype(np.int64) * len(history.teams) + both[teamed] - people
        number, distinct = pd.factorize(packed)
        both[teamed] = FIRST_TEAM - number
        sides, lineups = np.split(both, 2), np.c_[np.divmod(distinct, len(history.teams))]
    members = [history.teams[team] for team in lineups[:, 1]]
    starts = np.r_[0, np.cumsum([len(team) for team in members], dtype=int)]
    columns: list[tuple[Any, Any]] = [
        *((lists.of_row, side) for side in sides),
        (np.repeat(lineups[:, 0], np.diff(starts)), np.array([m for team in members for m in team], np.int32)),
        *(_table_seats(history, table, lists.names) for table in ("players", "awards")),
    ]
    keys: Any = pd.RangeIndex(people)
    if len(lists.names) > 1:
        packed_keys = [(own.astype(np.int64) * people + player)[player >= 0] for own, player in columns]
        keys = pd.Index(np.sort(pd.unique(np.concatenate(packed_keys))))
        for (_, player), own in zip(columns, packed_keys, strict=True):
            player[player >= 0] = keys.get_indexer(own)
    first, second, team_seats, listed, awards = (player for _, player in columns)
    printed = "rating1" in games or "rating2" in games
    printed1, printed2 = (figures_of(games, side) if printed else np.zeros(0) for side in ("rating1", "rating2"))
    pairings = Pairings(
        history.days,
        first,
        second,
        figures_of(games, "result"),
        history.outcomes,
        printed1,
        printed2,
        plain(starts, np.int32),
        team_seats,
    )
    return Schedule(history, lists, keys, pairings, listed, awards)


def _table_seats(history: History, kind: str, names: tuple[str, ...]) -> tuple[Any, Ints]:
    """Each row's list and player. A row with no list belongs to the only one."""
    table = history.listed if kind == "players" else history.awards
    own = pd.Index(names).get_indexer(pd.Index(table["list"])) if "list" in table else np.full(len(table), -1)
    player = codes_of(table, "player").copy()
    if len(names) > 1:
        figures = [name for name in ("rating", "elo", "old_rating", "points") if name in table]
        problem = msg("there are several lists ({names}), and this row names none. Give its list.", names=list(names))
        history.refuse((own < 0) & table[figures].notna().any(axis=1).to_numpy(), problem, kind)
        player[own < 0] = NOBODY
    return own, player


@kernel
def without_teams(pairings: Pairings) -> Pairings:
    """The same pairings, of which the compiler can tell that they have no team."""
    day, first, second, result, outcome, printed1, printed2, team_starts, team_seats = pairings
    return Pairings(day, first, second, result, outcome, printed1, printed2, team_starts, team_seats[:0])


@kernel
def side_of(pairings: Pairings, sides: Ints, row: int) -> int:
    """A side of a game that was played, which without teams is always a seat."""
    return int(sides[row] if len(pairings.team_seats) else max(sides[row], 0))


@kernel
def side_size(pairings: Pairings, side: int) -> int:
    if side >= NOBODY:
        return 1 if side >= 0 else 0
    return int(pairings.team_starts[FIRST_TEAM - side + 1] - pairings.team_starts[FIRST_TEAM - side])


@kernel
def member(pairings: Pairings, side: int, position: int) -> int:
    return side if side >= 0 else int(pairings.team_seats[pairings.team_starts[FIRST_TEAM - side] + position])


def is_on_side(pairings: Pairings, side: int, seat: int) -> bool:
    return any(member(pairings, side, position) == seat for position in range(side_size(pairings, side)))


@loop
def _last_played(pairings: Pairings, end: int, last: Ints) -> None:
    for row in range(end):
        if pairings.outcome[row] == PLAYED:
            for side in (pairings.first[row], pairings.second[row]):
                for position in range(side_size(pairings, side)):
                    last[member(pairings, side, position)] = pairings.day[row]


@loop
def _first_rows(pairings: Pairings, first: Ints) -> None:
    for row in range(len(pairings.day) - 1, -1, -1):
        for side in (pairings.first[row], pairings.second[row]):
            for position in range(side_size(pairings, side)):
                first[member(pairings, side, position)] = row


@loop
def _first_printed(pairings: Pairings, event: Ints, first_row: Ints, start: Floats) -> None:
    for row in range(len(event)):
        for seat, printed in (
            (pairings.first[row], pairings.printed1[row]),
            (pairings.second[row], pairings.printed2[row]),
        ):
            if seat >= 0 and np.isnan(start[seat]) and event[row] == event[first_row[seat]]:
                start[seat] = printed

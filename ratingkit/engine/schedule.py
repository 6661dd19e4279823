"""A history as arrays that compiled loops can take. A seat is one player on one list."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.days import ALWAYS, NEVER, day_numbers
from ratingkit.engine.lists import Lists, assign_lists, lists_key
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.events import codes_of
from ratingkit.history.outcomes import PLAYED
from ratingkit.history.vocabulary import NATIONAL_STARTS
from ratingkit.kernel import Codes, Flags, Floats, Ints, contiguous, kernel, loop
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg

NOBODY = -1
FIRST_TEAM = -2
Seats = NDArray[np.integer]


class Pairings(NamedTuple):
    """The games as columns, with seats in place of players.

    A side (`first`, `second`) is a seat, `NOBODY` in a bye, or `FIRST_TEAM` − t for team number t.
    """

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
    """A history's seats and pairings, with a cache for whatever does not depend on a rule's value."""

    history: History
    lists: Lists
    keys: "pd.Index[int]"
    """Each seat as list × people + player."""
    pairings: Pairings
    listed_seats: Ints
    """The seat of each row of the players table, or −1."""
    award_seats: Ints
    cache: dict[str, dict[object, Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def seat_list(self) -> Any:
        """Each seat's list, as an index into `lists.names`."""
        return self.keys.to_numpy() // max(1, len(self.history.people))

    @cached_property
    def seat_player(self) -> Any:
        """Each seat's player, as a position in the history's `people`."""
        return self.keys.to_numpy() % max(1, len(self.history.people))

    @cached_property
    def first_row(self) -> Ints:
        """Each seat's first row of the games, or −1."""
        first = np.full(len(self), -1, np.int32)
        _fill_first_rows(self.pairings, first)
        return first

    @cached_property
    def first_day(self) -> Ints:
        """The day of each seat's first row, or `NEVER`."""
        return contiguous(np.append(self.pairings.day, NEVER)[self.first_row], np.int32)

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
            _fill_first_printed(self.pairings, self.history.events.of_row, self.first_row, start)
        return start

    def last_played(self, end: int) -> Ints:
        """The day of each seat's last played game before a row, or `ALWAYS`."""
        last = np.full(len(self), ALWAYS, np.int32)
        _fill_last_played(self.pairings, end, last)
        return last

    def rows_of(self, seat: int) -> Flags:
        """Which rows a seat is in, alone or in a team."""
        pairings = self.pairings
        following = np.searchsorted(pairings.team_starts, np.flatnonzero(pairings.team_seats == seat), "right")
        sides = [seat, *(FIRST_TEAM - (following - 1))]
        return np.isin(pairings.first, sides, kind="sort") | np.isin(pairings.second, sides, kind="sort")

    def seats_in(self, row: int) -> list[int]:
        """The seats that are in a row, alone or in a team."""
        pairings = self.pairings
        seats: list[int] = []
        for side in (int(pairings.first[row]), int(pairings.second[row])):
            if side <= FIRST_TEAM:
                start, end = pairings.team_starts[FIRST_TEAM - side : FIRST_TEAM - side + 2]
                seats += pairings.team_seats[start:end].tolist()
            elif side != NOBODY:
                seats.append(side)
        return seats

    def listed_values(self, column: str) -> Floats:
        """Each seat's value in a column of the players table, or NaN. Rows that are decisions are ignored."""
        values = np.full(len(self), np.nan)
        if column in self.history.listed:
            figures = float_column(self.history.listed, column)
            rows = np.flatnonzero(~self.decided & (self.listed_seats >= 0) & ~np.isnan(figures))[::-1]
            values[self.listed_seats[rows]] = figures[rows]
        return values

    def decisions(self, ratings: Floats) -> list[tuple[int, Any]]:
        """The decisions that set a rating, as (day, rows of the players table). `ratings` has a value for each row."""
        rows = np.flatnonzero(self.decided & ~np.isnan(ratings))
        if not len(rows):
            return []
        days = day_numbers(self.history.listed["date"].iloc[rows])
        return [(int(str(day)), rows[positions]) for day, positions in pd.Series(rows).groupby(days).indices.items()]

    def seat_columns(self, seats: "Seats | pd.Series[int]") -> dict[str, Any]:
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
                    "These rules need the dates of the games. "
                    "Add a date column, or fill in each event's date under “Events”."
                )
            )

    def seats_on(self, name: str) -> Ints:
        """For each seat, the same player's seat on the named list, or −1."""
        if name not in self.lists.names:
            return np.full(len(self), -1, np.int32)
        wanted = self.lists.names.index(name) * len(self.history.people) + self.seat_player
        return contiguous(self.keys.get_indexer(pd.Index(wanted)), np.int32)


def float_column(table: pd.DataFrame, column: str) -> Floats:
    """A column as floats, or all NaN if the table lacks it."""
    return contiguous(table[column], np.float64) if column in table else np.full(len(table), np.nan)


def played_scores(history: History) -> tuple[Floats, Floats]:
    """Both sides' scores. A negative score counts as 0, as do both scores of a game that was not played."""
    first, second = float_column(history.games, "score1"), float_column(history.games, "score2")
    played = history.outcomes == PLAYED
    return np.where(played, np.maximum(first, 0), 0), np.where(played, np.maximum(second, 0), 0)


def schedule_of(history: History, book: RuleBook) -> Schedule:
    """The schedule of a history under a book, cached on the history."""
    key = "schedule", lists_key(book), _takes_national_ratings(history, book)
    if key not in history.cache:
        history.cache[key] = _build_schedule(history, book)
    schedule: Schedule = history.cache[key]
    return schedule


def printed_ratings(history: History, book: RuleBook) -> list[Floats]:
    """The ratings printed beside each game, for each side. A national one comes first, if the book takes those."""
    ratings = [float_column(history.games, name) for name in ("rating1", "rating2")]
    if not _takes_national_ratings(history, book):
        return ratings
    national = [float_column(history.games, name) for name in NATIONAL_STARTS]
    return [np.where(np.isnan(ours), fides, ours) for ours, fides in zip(national, ratings, strict=True)]


def _takes_national_ratings(history: History, book: RuleBook) -> bool:
    return book.national_ratings and any(name in history.games for name in NATIONAL_STARTS)


def _build_schedule(history: History, book: RuleBook) -> Schedule:
    """Number the seats and the teams, and turn the games, players and awards into arrays of those numbers."""
    games = history.games
    lists = assign_lists(history, book)
    people_count = len(history.people)
    sides = [codes_of(games, side) for side in ("player1", "player2")]
    lineups = np.zeros((0, 2), np.int64)
    if history.teams:
        both = np.concatenate(sides)
        is_team = both >= people_count
        packed = np.tile(lists.of_row, 2)[is_team].astype(np.int64) * len(history.teams) + both[is_team] - people_count
        number, distinct = pd.factorize(packed)
        both[is_team] = FIRST_TEAM - number
        sides = np.split(both, 2)
        lineups = np.c_[np.divmod(distinct, len(history.teams))]
    members = [history.teams[team] for team in lineups[:, 1]]
    starts = np.r_[0, np.cumsum([len(team) for team in members], dtype=int)]
    columns: list[tuple[NDArray[np.integer], Ints]] = [
        *((lists.of_row, side) for side in sides),
        (
            np.repeat(lineups[:, 0], np.diff(starts)),
            np.array([person for team in members for person in team], np.int32),
        ),
        *(_lists_and_players(history, table, lists.names) for table in ("players", "awards")),
    ]
    keys: Any = pd.RangeIndex(people_count)
    if len(lists.names) > 1:
        packed_keys = [(codes.astype(np.int64) * people_count + player)[player >= 0] for codes, player in columns]
        keys = pd.Index(np.sort(pd.unique(np.concatenate(packed_keys))))
        for (_, player), seat_keys in zip(columns, packed_keys, strict=True):
            player[player >= 0] = keys.get_indexer(seat_keys)
    first, second, team_seats, listed, awards = (player for _, player in columns)
    has_printed = any(name in games for name in ("rating1", "rating2", *NATIONAL_STARTS))
    printed1, printed2 = printed_ratings(history, book) if has_printed else (np.zeros(0), np.zeros(0))
    pairings = Pairings(
        history.days,
        first,
        second,
        float_column(games, "result"),
        history.outcomes,
        printed1,
        printed2,
        contiguous(starts, np.int32),
        team_seats,
    )
    return Schedule(history, lists, keys, pairings, listed, awards)


def _lists_and_players(history: History, kind: str, names: tuple[str, ...]) -> tuple[NDArray[np.intp], Ints]:
    """The list and player of each row of the players or awards table. If there is one list, rows may omit it."""
    table = history.listed if kind == "players" else history.awards
    list_codes = pd.Index(names).get_indexer(pd.Index(table["list"])) if "list" in table else np.full(len(table), -1)
    player = codes_of(table, "player").copy()
    if len(names) > 1:
        figures = [name for name in ("rating", "elo", "old_rating", "points") if name in table]
        problem = msg("there are several lists ({names}), and this row names none. Write its list.", names=list(names))
        history.refuse((list_codes < 0) & table[figures].notna().any(axis=1).to_numpy(), problem, kind)
        player[list_codes < 0] = NOBODY
    return list_codes, player


@kernel
def without_teams(pairings: Pairings) -> Pairings:
    """The same pairings with no teams, so that the compiler can drop the code for them."""
    day, first, second, result, outcome, printed1, printed2, team_starts, team_seats = pairings
    return Pairings(day, first, second, result, outcome, printed1, printed2, team_starts, team_seats[:0])


@kernel
def side_of(pairings: Pairings, sides: Ints, row: int) -> int:
    """One side of a played game. If there are no teams, it is always a seat."""
    return int(sides[row] if len(pairings.team_seats) else max(sides[row], 0))


@kernel
def side_size(pairings: Pairings, side: int) -> int:
    if side >= NOBODY:
        return 1 if side >= 0 else 0
    return int(pairings.team_starts[FIRST_TEAM - side + 1] - pairings.team_starts[FIRST_TEAM - side])


@kernel
def member(pairings: Pairings, side: int, position: int) -> int:
    """The seat of a side's member at a position. A single player is the only member of their side."""
    return side if side >= 0 else int(pairings.team_seats[pairings.team_starts[FIRST_TEAM - side] + position])


def is_on_side(pairings: Pairings, side: int, seat: int) -> bool:
    return any(member(pairings, side, position) == seat for position in range(side_size(pairings, side)))


@loop
def _fill_last_played(pairings: Pairings, end: int, last: Ints) -> None:
    for row in range(end):
        if pairings.outcome[row] == PLAYED:
            for side in (pairings.first[row], pairings.second[row]):
                for position in range(side_size(pairings, side)):
                    last[member(pairings, side, position)] = pairings.day[row]


@loop
def _fill_first_rows(pairings: Pairings, first: Ints) -> None:
    for row in range(len(pairings.day) - 1, -1, -1):
        for side in (pairings.first[row], pairings.second[row]):
            for position in range(side_size(pairings, side)):
                first[member(pairings, side, position)] = row


@loop
def _fill_first_printed(pairings: Pairings, event: Ints, first_row: Ints, start: Floats) -> None:
    for row in range(len(event)):
        for seat, printed in (
            (pairings.first[row], pairings.printed1[row]),
            (pairings.second[row], pairings.printed2[row]),
        ):
            if seat >= 0 and np.isnan(start[seat]) and event[row] == event[first_row[seat]]:
                start[seat] = printed

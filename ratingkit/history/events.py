"""Which rows make one event, and what format it has."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.days import day_numbers, period_of
from ratingkit.history.vocabulary import FORMATS, round_code
from ratingkit.kernel import Flags, Ints, allocating_loop, kernel, plain

SPLITS = ("day", "month", "never")
PAUSE, LONG_PAUSE, SERIES = 14, 180, 90
DUEL, MATCH, SWISS, ROUND_ROBIN, KNOCKOUT, TEAM = range(len(FORMATS))


class Rows(NamedTuple):
    day: Ints
    first: Ints
    second: Ints
    round: Ints
    grid: Flags
    """Whether the row's format is given as a round robin."""
    late: Flags
    """Whether it is of a first round that was postponed, and so begins nothing."""


class Events(NamedTuple):
    of_row: Ints
    """Each row's event. Events are numbered in the order of their first rows."""
    table: pd.DataFrame


def codes_of(games: pd.DataFrame, column: str) -> Ints:
    """A column of categories as numbers, with −1 for an empty cell or a column that is not there."""
    return games[column].array.codes.astype(np.int32) if column in games else np.full(len(games), -1, np.int32)


def round_numbers(games: pd.DataFrame) -> Ints:
    """Each row's round, as `round_code` numbers it."""
    if "round" not in games:
        return np.zeros(len(games), np.int32)
    codes, names = pd.factorize(games["round"])
    return np.array([*map(round_code, names), 0], np.int32)[codes]


def numbered(*keys: NDArray[Any]) -> Ints:
    """A number for each distinct combination of keys, in the order in which they first come."""
    packed = np.zeros(len(keys[0]), np.int64)
    for key in keys if len(packed) else ():
        low, size = int(key.min()), int(key.max()) - int(key.min()) + 1
        if size > 1:
            packed = pd.factorize(packed)[0] if packed.max() > 2**62 // size else packed
            packed = packed * size + (key.astype(np.int64) - low)
    return plain(pd.factorize(packed)[0], np.int32)


@allocating_loop
def rows_by(group: Ints, count: int) -> tuple[Ints, Ints]:
    """The rows in order of their group, and where each group begins among them. Group −1 is left out."""
    starts = np.zeros(count + 2, np.int32)
    for own in group:
        if own >= 0:
            starts[own + 2] += 1
    for own in range(count):
        starts[own + 2] += starts[own + 1]
    rows = np.empty(starts[-1], np.int32)
    for row, own in enumerate(group):
        if own >= 0:
            rows[starts[own + 1]] = row
            starts[own + 1] += 1
    return rows, starts[:-1]


def find_events(games: pd.DataFrame, days: Ints, rounds: Ints, split: str | None, apart: Ints | None = None) -> Events:
    """The events of games that are in the order of their days. Rows that differ in `apart` are never one event."""
    name, file = codes_of(games, "event"), codes_of(games, "event_file")
    names = games["format"].cat.categories if "format" in games else ()
    given = np.array([*map(FORMATS.index, names), -1], np.int32)[codes_of(games, "format")]
    loose, whole = name < 0, file >= 0
    part = period_of(days, "month") if split == "month" else days if split == "day" else np.zeros_like(days)
    part = np.where(whole, 0, np.where(loose, days, part))
    series = numbered(codes_of(games, "list"), name, file, part, np.where(loose, given, -1))
    series = series if apart is None else numbered(series, apart)
    late = plain(games.get("played_late", np.zeros(len(games))), np.bool_)
    rows = Rows(days, codes_of(games, "player1"), codes_of(games, "player2"), rounds, given == ROUND_ROBIN, late)
    sides = len(games["player1"].cat.categories)
    index = series
    if split is None and len(games):
        index = numbered(series, _editions(rows, *rows_by(series, series.max() + 1), whole, sides))
    count = int(index.max(initial=-1)) + 1
    order, starts = rows_by(index, count)
    first, last = order[starts[:-1]], order[starts[1:] - 1]

    def most(values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values[order], starts[:-1]) if count else values[:0]

    def of_event(column: str) -> "pd.Categorical[str]":
        categories = games[column].cat.categories if column in games else pd.Index([], dtype="str")
        return pd.Categorical.from_codes(most(codes_of(games, column)), categories)

    def clash(codes: Ints) -> Flags:
        return most((codes >= 0) & (codes != most(codes)[index]))

    stated = most(given)
    cycles, players = count_cycles(rows.first, rows.second, order, starts, (stated < 0) & ~loose[first], sides)
    found = np.where((cycles > 0) & (players >= 4), ROUND_ROBIN, np.where(most(rounds < 0), KNOCKOUT, SWISS))
    table = pd.DataFrame(
        {
            "event": of_event("event"),
            "list": of_event("list"),
            "format": pd.Categorical.from_codes(np.where(stated >= 0, stated, found), pd.Index(FORMATS)),
            "category": of_event("category"),
            "first_row": first,
            "last_row": last,
            "format_given": stated >= 0,
            "has_rounds": most(rounds != 0),
            "split": np.bincount(series[first], minlength=1)[series[first]] > 1,
            "mixed": clash(given) | clash(codes_of(games, "category")),
        }
    )
    table["series"] = (days[last] - days[first] > SERIES) & ~table["has_rounds"] & ~whole[first] & (split is None)
    table["series"] &= stated != ROUND_ROBIN
    return Events(index, table)


def played_late(games: pd.DataFrame) -> Flags:
    """Of games in the order of their days, those of rounds before the one with which their event began.

    An event in which somebody plays one round on two days was held twice, and has none.
    """
    name, rounds = codes_of(games, "event"), round_numbers(games)
    opening = np.zeros(name.max(initial=-1) + 2, np.int32)
    days = day_numbers(games["date"])
    opening[name[::-1]] = rounds[::-1]
    late = np.zeros(len(games), bool)
    doubtful = np.unique(name[(rounds > 0) & (rounds < opening[name]) & (name >= 0)])
    if len(doubtful):
        rows = np.flatnonzero(np.isin(name, doubtful) & (rounds > 0))
        own = pd.DataFrame(
            {"series": numbered(name[rows], codes_of(games, "list")[rows]), "day": days[rows], "round": rounds[rows]}
        )
        pauses = (own.groupby("series")["day"].diff() > LONG_PAUSE).groupby(own["series"]).cumsum()
        own["event"] = numbered(own["series"].to_numpy(), pauses.to_numpy())
        first_day = own["day"] == own.groupby("event")["day"].transform("min")
        began = own["round"].where(first_day).groupby(own["event"]).transform("min")
        seats = pd.concat([own.assign(player=codes_of(games, side)[rows]) for side in ("player1", "player2")])
        seats = seats[seats["player"] >= 0].drop_duplicates()
        twice = seats["event"][seats.duplicated(["event", "round", "player"])]
        late[rows] = (own["round"] < began) & ~own["event"].isin(twice)
    return late


@kernel
def round_order(code: int) -> int:
    """Rounds in the order of play: numbered ones, then named ones up to the final."""
    return code if code >= 0 else 10**7 + code


@kernel
def _pair(rows: Rows, row: int) -> Any:
    return (min(rows.first[row], rows.second[row]) << 32) + max(rows.first[row], rows.second[row])


@allocating_loop
def _editions(rows: Rows, order: Ints, starts: Ints, whole: Flags, sides: int) -> Ints:
    """Which holding of its event each row belongs to, as a monthly cup has many."""
    edition = np.zeros(len(order), np.int32)
    opened, went_on = np.full(sides + 1, -1, np.int32), np.full(sides + 1, -1, np.int32)
    current = 0
    for series in range(len(starts) - 1):
        own = order[starts[series] : starts[series + 1]]
        if whole[own[0]] or rows.day[own[0]] == rows.day[own[-1]]:
            continue
        has_rounds, grid = False, False
        for row in own:
            has_rounds |= rows.round[row] != 0
            grid |= rows.grid[row]
        met = {np.int64(-1)}
        start, earliest = 0, 2**30
        while start < len(own):
            # A stretch is one day where there are rounds, and otherwise lasts until a pause.
            end = start + 1
            while end < len(own) and rows.day[own[end]] - rows.day[own[end - 1]] <= (0 if has_rounds else PAUSE):
                end += 1
            again = start == 0 or rows.day[own[start]] - rows.day[own[start - 1]] > LONG_PAUSE
            for row in own[start:end]:
                if has_rounds and rows.round[row] != 0 and round_order(rows.round[row]) <= earliest:
                    for side in (rows.first[row], rows.second[row]):
                        again |= (
                            side >= 0 and not rows.late[row] and opened[side] == current and went_on[side] == current
                        )
                elif not has_rounds:
                    again |= not grid or (rows.second[row] >= 0 and _pair(rows, row) in met)
            if again:
                current, earliest, met = current + 1, 2**30, {np.int64(-1)}
            for row in own[start:end]:
                edition[row] = current
                if rows.round[row] != 0:
                    earliest = min(earliest, round_order(rows.round[row]))
                if grid and not has_rounds:
                    met.add(_pair(rows, row))
            for row in own[start:end]:
                if rows.round[row] != 0:
                    marks = opened if round_order(rows.round[row]) == earliest else went_on
                    marks[rows.first[row]] = marks[rows.second[row]] = current
            start = end
    return edition


@allocating_loop
def count_cycles(first: Ints, second: Ints, order: Ints, starts: Ints, asked: Flags, sides: int) -> tuple[Ints, Ints]:
    """How often everybody in each event met everybody else (0 if unequally often), and how many they are."""
    cycles, players = np.zeros(len(asked), np.int32), np.zeros(len(asked), np.int32)
    seen, place = np.full(sides, -1, np.int32), np.zeros(sides, np.int32)
    for event in np.flatnonzero(asked):
        own = order[starts[event] : starts[event + 1]]
        count, pairings = 0, 0
        for row in own:
            pairings += second[row] >= 0
            for side in (first[row], second[row]):
                if side >= 0 and seen[side] != event:
                    seen[side], place[side] = event, count
                    count += 1
        players[event], pairs = count, count * (count - 1) // 2
        if pairings and pairings % pairs == 0:
            met = np.zeros((count, count), np.int32)
            cycles[event] = pairings // pairs
            for row in own:
                if second[row] >= 0:
                    a, b = place[first[row]], place[second[row]]
                    met[min(a, b), max(a, b)] += 1
                    cycles[event] *= met[min(a, b), max(a, b)] <= pairings // pairs
    return cycles, players

"""Grouping of games into events, and detection of each event's format."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.days import day_numbers, period_of
from ratingkit.history.vocabulary import FORMATS, round_code
from ratingkit.kernel import Flags, Ints, allocating_loop, contiguous, kernel

SPLITS = ("day", "month", "never")
PAUSE_DAYS = 14
"""An event without rounds may start again after a longer gap than this."""
LONG_PAUSE_DAYS = 180
"""Any event starts again after a longer gap than this."""
SERIES_DAYS = 90
"""An event without rounds that lasts longer than this is flagged as a series."""
DUEL, MATCH, SWISS, ROUND_ROBIN, KNOCKOUT, TEAM = range(len(FORMATS))
_NO_ROUND_YET = 2**30


class _GameColumns(NamedTuple):
    """The columns of the games that decide where a new edition of an event starts."""

    day: Ints
    first: Ints
    second: Ints
    round: Ints
    round_robin: Flags
    """Whether the row's format is given as a round robin."""
    late: Flags
    """Whether the row is a postponed first-round game, which does not start a new edition."""


class _Progress(NamedTuple):
    """For each side, the last edition in which it played the first round, and the last in which it played another."""

    opened: Ints
    continued: Ints


class Events(NamedTuple):
    """The events of a history: a table with one row per event, and the event of each game."""

    of_row: Ints
    """Each row's event. Events are numbered in the order of their first rows."""
    table: pd.DataFrame


def codes_of(games: pd.DataFrame, column: str) -> Ints:
    """Return a categorical column's codes, with −1 for an empty cell or a missing column."""
    return games[column].array.codes.astype(np.int32) if column in games else np.full(len(games), -1, np.int32)


def round_numbers(games: pd.DataFrame) -> Ints:
    """Return each row's round, as `round_code` numbers it."""
    if "round" not in games:
        return np.zeros(len(games), np.int32)
    codes, names = pd.factorize(games["round"])
    return np.array([*map(round_code, names), 0], np.int32)[codes]


def group_ids(*keys: NDArray[Any]) -> Ints:
    """Number the distinct combinations of keys in order of first appearance, and return each row's number."""
    packed = np.zeros(len(keys[0]), np.int64)
    for key in keys if len(packed) else ():
        minimum = int(key.min())
        size = int(key.max()) - minimum + 1
        if size > 1:
            packed = pd.factorize(packed)[0] if packed.max() > 2**62 // size else packed
            packed = packed * size + (key.astype(np.int64) - minimum)
    return contiguous(pd.factorize(packed)[0], np.int32)


@allocating_loop
def group_rows(group: Ints, count: int) -> tuple[Ints, Ints]:
    """Return the rows sorted by group, and the offset at which each group starts. Group −1 is left out."""
    starts = np.zeros(count + 2, np.int32)
    for code in group:
        if code >= 0:
            starts[code + 2] += 1
    for code in range(count):
        starts[code + 2] += starts[code + 1]
    rows = np.empty(starts[-1], np.int32)
    for row, code in enumerate(group):
        if code >= 0:
            rows[starts[code + 1]] = row
            starts[code + 1] += 1
    return rows, starts[:-1]


def find_events(games: pd.DataFrame, days: Ints, rounds: Ints, split: str | None, apart: Ints | None = None) -> Events:
    """Group games, which are sorted by day, into events. Rows that differ in `apart` are never one event."""
    name, file = codes_of(games, "event"), codes_of(games, "event_file")
    format_names = games["format"].cat.categories if "format" in games else ()
    row_format = np.array([*map(FORMATS.index, format_names), -1], np.int32)[codes_of(games, "format")]
    unnamed = name < 0
    in_event_file = file >= 0
    period = period_of(days, "month") if split == "month" else days if split == "day" else np.zeros_like(days)
    period = np.where(in_event_file, 0, np.where(unnamed, days, period))
    series = group_ids(codes_of(games, "list"), name, file, period, np.where(unnamed, row_format, -1))
    series = series if apart is None else group_ids(series, apart)
    late = contiguous(games.get("played_late", np.zeros(len(games))), np.bool_)
    rows = _GameColumns(
        days, codes_of(games, "player1"), codes_of(games, "player2"), rounds, row_format == ROUND_ROBIN, late
    )
    side_count = len(games["player1"].cat.categories)
    event_of_row = series
    if split is None and len(games):
        event_of_row = group_ids(
            series, _editions(rows, *group_rows(series, series.max() + 1), in_event_file, side_count)
        )
    count = int(event_of_row.max(initial=-1)) + 1
    order, starts = group_rows(event_of_row, count)
    first, last = order[starts[:-1]], order[starts[1:] - 1]

    def event_max(values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values[order], starts[:-1]) if count else values[:0]

    def event_column(column: str) -> "pd.Categorical[str]":
        categories = games[column].cat.categories if column in games else pd.Index([], dtype="str")
        return pd.Categorical.from_codes(event_max(codes_of(games, column)), categories)

    def has_conflict(codes: Ints) -> Flags:
        return event_max((codes >= 0) & (codes != event_max(codes)[event_of_row]))

    stated_format = event_max(row_format)
    cycles, players = count_cycles(
        rows.first, rows.second, order, starts, (stated_format < 0) & ~unnamed[first], side_count
    )
    inferred_format = np.where(
        (cycles > 0) & (players >= 4), ROUND_ROBIN, np.where(event_max(rounds < 0), KNOCKOUT, SWISS)
    )
    table = pd.DataFrame(
        {
            "event": event_column("event"),
            "list": event_column("list"),
            "format": pd.Categorical.from_codes(
                np.where(stated_format >= 0, stated_format, inferred_format), pd.Index(FORMATS)
            ),
            "category": event_column("category"),
            "first_row": first,
            "last_row": last,
            "format_given": stated_format >= 0,
            "has_rounds": event_max(rounds != 0),
            "split": np.bincount(series[first], minlength=1)[series[first]] > 1,
            "mixed": has_conflict(row_format) | has_conflict(codes_of(games, "category")),
        }
    )
    table["series"] = (
        (days[last] - days[first] > SERIES_DAYS) & ~table["has_rounds"] & ~in_event_file[first] & (split is None)
    )
    table["series"] &= stated_format != ROUND_ROBIN
    return Events(event_of_row, table)


def played_late(games: pd.DataFrame) -> Flags:
    """Flag the games of rounds before the one with which their event began. The games must be sorted by day.

    An event in which somebody plays one round on two days was held twice, and has no late games.
    """
    name, rounds = codes_of(games, "event"), round_numbers(games)
    opening_round = np.zeros(name.max(initial=-1) + 2, np.int32)
    days = day_numbers(games["date"])
    opening_round[name[::-1]] = rounds[::-1]
    late = np.zeros(len(games), bool)
    candidates = np.unique(name[(rounds > 0) & (rounds < opening_round[name]) & (name >= 0)])
    if len(candidates):
        rows = np.flatnonzero(np.isin(name, candidates) & (rounds > 0))
        frame = pd.DataFrame(
            {"series": group_ids(name[rows], codes_of(games, "list")[rows]), "day": days[rows], "round": rounds[rows]}
        )
        pauses = (frame.groupby("series")["day"].diff() > LONG_PAUSE_DAYS).groupby(frame["series"]).cumsum()
        frame["event"] = group_ids(frame["series"].to_numpy(), pauses.to_numpy())
        first_day = frame["day"] == frame.groupby("event")["day"].transform("min")
        first_round = frame["round"].where(first_day).groupby(frame["event"]).transform("min")
        appearances = pd.concat([frame.assign(player=codes_of(games, side)[rows]) for side in ("player1", "player2")])
        appearances = appearances[appearances["player"] >= 0].drop_duplicates()
        held_twice = appearances["event"][appearances.duplicated(["event", "round", "player"])]
        late[rows] = (frame["round"] < first_round) & ~frame["event"].isin(held_twice)
    return late


@kernel
def round_order(code: int) -> int:
    """Return a key that sorts rounds in the order of play: numbered ones, then named ones up to the final."""
    return code if code >= 0 else 10**7 + code


@kernel
def _pair_key(rows: _GameColumns, row: int) -> np.int64:
    """Pack a row's two sides into one number, whichever of them is first."""
    return np.int64((min(rows.first[row], rows.second[row]) << 32) + max(rows.first[row], rows.second[row]))


@kernel
def _stretch_end(rows: _GameColumns, series_rows: Ints, start: int, max_gap: int) -> int:
    """Return the first position after `start` that follows a gap of over `max_gap` days, or the end of the series."""
    end = start + 1
    while end < len(series_rows) and rows.day[series_rows[end]] - rows.day[series_rows[end - 1]] <= max_gap:
        end += 1
    return end


@kernel
def _restarts_rounds(rows: _GameColumns, stretch: Ints, first_round: int, progress: _Progress, edition: int) -> bool:
    """Return whether someone who played the edition's first round and a later one is back at or before the first."""
    restarts = False
    for row in stretch:
        if rows.round[row] != 0 and round_order(rows.round[row]) <= first_round and not rows.late[row]:
            for side in (rows.first[row], rows.second[row]):
                restarts |= side >= 0 and progress.opened[side] == edition and progress.continued[side] == edition
    return restarts


@kernel
def _record_progress(rows: _GameColumns, stretch: Ints, first_round: int, progress: _Progress, edition: int) -> None:
    """Mark the sides of these rows as having played the edition's first round, or a later one."""
    for row in stretch:
        if rows.round[row] != 0:
            marks = progress.opened if round_order(rows.round[row]) == first_round else progress.continued
            marks[rows.first[row]] = marks[rows.second[row]] = edition


@allocating_loop
def _editions(rows: _GameColumns, order: Ints, starts: Ints, in_event_file: Flags, side_count: int) -> Ints:
    """Number the editions of events that recur under one name, such as a monthly cup. Return each row's edition."""
    edition_of_row = np.zeros(len(order), np.int32)
    progress = _Progress(np.full(side_count + 1, -1, np.int32), np.full(side_count + 1, -1, np.int32))
    edition = 0
    for series in range(len(starts) - 1):
        series_rows = order[starts[series] : starts[series + 1]]
        if in_event_file[series_rows[0]] or rows.day[series_rows[0]] == rows.day[series_rows[-1]]:
            continue
        has_rounds = rows.round[series_rows].any()
        is_round_robin = rows.round_robin[series_rows].any()
        pairs_met = {np.int64(-1)}  # the dummy entry tells numba the type
        first_round = _NO_ROUND_YET
        start = 0
        while start < len(series_rows):
            # A stretch is one day where there are rounds, and otherwise lasts until a pause.
            end = _stretch_end(rows, series_rows, start, 0 if has_rounds else PAUSE_DAYS)
            stretch = series_rows[start:end]
            is_new = start == 0 or rows.day[stretch[0]] - rows.day[series_rows[start - 1]] > LONG_PAUSE_DAYS
            if has_rounds:
                is_new |= _restarts_rounds(rows, stretch, first_round, progress, edition)
            else:
                for row in stretch:
                    is_new |= not is_round_robin or (rows.second[row] >= 0 and _pair_key(rows, row) in pairs_met)
            if is_new:
                edition += 1
                first_round = _NO_ROUND_YET
                pairs_met = {np.int64(-1)}
            for row in stretch:
                edition_of_row[row] = edition
                if rows.round[row] != 0:
                    first_round = min(first_round, round_order(rows.round[row]))
                if is_round_robin and not has_rounds:
                    pairs_met.add(_pair_key(rows, row))
            _record_progress(rows, stretch, first_round, progress, edition)
            start = end
    return edition_of_row


@allocating_loop
def count_cycles(
    first: Ints, second: Ints, order: Ints, starts: Ints, requested: Flags, side_count: int
) -> tuple[Ints, Ints]:
    """Return how often each pair met in each requested event (0 if unequally often), and its number of players."""
    cycles, players = np.zeros(len(requested), np.int32), np.zeros(len(requested), np.int32)
    last_event, position = np.full(side_count, -1, np.int32), np.zeros(side_count, np.int32)
    for event in np.flatnonzero(requested):
        event_rows = order[starts[event] : starts[event + 1]]
        count, pairings = 0, 0
        for row in event_rows:
            pairings += second[row] >= 0
            for side in (first[row], second[row]):
                if side >= 0 and last_event[side] != event:
                    last_event[side], position[side] = event, count
                    count += 1
        players[event] = count
        pairs = count * (count - 1) // 2
        if pairings and pairings % pairs == 0:
            meetings = np.zeros((count, count), np.int32)
            cycles[event] = pairings // pairs
            for row in event_rows:
                if second[row] >= 0:
                    a, b = position[first[row]], position[second[row]]
                    meetings[min(a, b), max(a, b)] += 1
                    cycles[event] *= meetings[min(a, b), max(a, b)] <= pairings // pairs
    return cycles, players

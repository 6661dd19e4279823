"""Rows that are rated together, as an event or a period is, and the order in which they open and close."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratingkit.days import end_of, period_of, period_start
from ratingkit.engine.schedule import Pairings, Schedule, member, side_size
from ratingkit.history import History
from ratingkit.history.events import group_ids, group_rows
from ratingkit.kernel import Flags, Ints, allocating_loop, contiguous, kernel
from ratingkit.text.language import msg

OPEN, CLOSE, ENTER = range(3)
NO_GROUP = -1


class Groups(NamedTuple):
    """The rows of the games, arranged in groups that are rated together.

    An entry is one seat in one group. `entry1` and `entry2` are parallel to `rows`, and hold each row's two entries.
    """

    rows: Ints
    row_starts: Ints
    entry1: Ints
    entry2: Ints
    seats: Ints
    entry_starts: Ints
    first_row: Ints
    last_row: Ints


class Agenda(NamedTuple):
    """The actions of a replay in time order, each with its moment and the item that it applies to."""

    moment: Ints
    action: Ints
    item: Ints

    def until(self, moment: int) -> int:
        """The number of actions up to and including a moment."""
        return int(np.searchsorted(self.moment, np.int32(moment), "right"))


def build_groups(schedule: Schedule, group: Ints) -> Groups:
    """Build the groups from each row's group number, which counts from 0 or is `NO_GROUP`."""
    rows, starts = group_rows(contiguous(group, np.int32), int(group.max(initial=-1)) + 1)
    entries = _build_entries(schedule.pairings, rows, starts, len(schedule))
    return Groups(rows, starts, *entries, rows[starts[:-1]], rows[starts[1:] - 1])


def agenda_of(*parts: tuple[int, NDArray[np.integer], NDArray[np.integer] | int]) -> Agenda:
    """Build an agenda from parts: (action, its items' moments, their order within a moment). The sort is stable."""
    moment = np.concatenate([part[1] for part in parts]).astype(np.int64)
    within = np.concatenate([np.broadcast_to(part[2], len(part[1])) for part in parts])
    order = np.argsort((moment << 32) + within, kind="stable")
    action = np.repeat([part[0] for part in parts], [len(part[1]) for part in parts])
    item = np.concatenate([np.arange(len(part[1])) for part in parts])
    return Agenda(*(contiguous(column[order], np.int32) for column in (moment, action, item)))


def event_agenda(groups: Groups, days: Ints) -> Agenda:
    """An agenda in which each group opens just before its first row, and closes just after its last."""
    first, last = groups.first_row, groups.last_row
    return agenda_of((OPEN, end_of(days[first]), first), (CLOSE, end_of(days[last]), last))


def periods_of(schedule: Schedule, period: str) -> tuple[Groups, Ints, Ints, Agenda]:
    """Group the games by event, month, quarter or year. Return the groups, their first and last days, and an agenda."""
    if period == "event":
        check_events(schedule.history)
        groups = build_groups(schedule, group_ids(schedule.history.events.of_row, schedule.lists.of_row))
        days = schedule.pairings.day
        return groups, days[groups.first_row], days[groups.last_row], event_agenda(groups, days)
    number = period_of(schedule.pairings.day, period)
    groups = build_groups(schedule, group_ids(number))
    group_period = number[groups.first_row]
    first, last = period_start(group_period, period), period_start(group_period + 1, period) - 1
    return groups, first, last, agenda_of((OPEN, end_of(first), 0), (CLOSE, end_of(last), 1))


def check_events(history: History, whole: Flags | bool = True) -> None:
    """Raise an error for an event that mixes formats or may be a series. `whole` marks those rated as a whole."""
    events = history.events.table
    faults = {
        "mixed": msg("the rows of this event give different formats or categories. Give each part its own name."),
        "series": msg(
            "this event has no rounds and lasts over 90 days, so it may be a series of events. "
            "Say how to split it: by day, by month or never."
        ),
    }
    for column, problem in faults.items():
        faulty_rows = events["first_row"].to_numpy()[
            events[column].to_numpy() & (whole if column == "series" else True)
        ]
        if len(faulty_rows):
            history.refuse(np.bincount(faulty_rows), problem)


@kernel
def positions_of(groups: Groups, group: int) -> range:
    """A group's positions in `rows`, `entry1` and `entry2`. The `max` spares the loop a check of each index."""
    return range(max(groups.row_starts[group], 0), groups.row_starts[group + 1])


@kernel
def entries_of(groups: Groups, group: int) -> range:
    return range(max(groups.entry_starts[group], 0), groups.entry_starts[group + 1])


@kernel
def game_at(groups: Groups, position: int) -> tuple[int, int, int]:
    """The row at a position, and the entries of its two players. Valid only for a game that was played."""
    return max(groups.rows[position], 0), max(groups.entry1[position], 0), max(groups.entry2[position], 0)


def largest_group(groups: Groups) -> int:
    """The number of entries in the largest group."""
    return int(np.diff(groups.entry_starts).max(initial=0))


@allocating_loop
def _build_entries(pairings: Pairings, rows: Ints, starts: Ints, seat_count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Number the entries, and return `entry1`, `entry2`, `seats` and `entry_starts` of `Groups`."""
    capacity = 0
    for row in rows:
        capacity += side_size(pairings, pairings.first[row]) + side_size(pairings, pairings.second[row])
    entries = np.full((2, len(rows)), -1, np.int32)
    seat_of = np.empty(capacity, np.int32)
    entry_starts = np.zeros(len(starts), np.int32)
    latest_entry = np.full(seat_count, -1, np.int32)
    count = 0
    for group in range(len(starts) - 1):
        for index in range(starts[group], starts[group + 1]):
            for side_index, side in enumerate((pairings.first[rows[index]], pairings.second[rows[index]])):
                for position in range(side_size(pairings, side)):
                    seat = member(pairings, side, position)
                    if latest_entry[seat] < entry_starts[group]:
                        latest_entry[seat] = count
                        seat_of[count] = seat
                        count += 1
                    entries[side_index, index] = latest_entry[seat]
        entry_starts[group + 1] = count
    return entries[0], entries[1], seat_of[:count].copy(), entry_starts

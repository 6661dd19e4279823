"""Rows that are rated together, as an event or a period is, and the order in which they open and close."""

from typing import Any, NamedTuple

import numpy as np

from ratingkit.days import end_of, period_of, period_start
from ratingkit.engine.schedule import Pairings, Schedule, member, side_size
from ratingkit.history import History
from ratingkit.history.events import numbered, rows_by
from ratingkit.kernel import Ints, allocating_loop, kernel, plain
from ratingkit.text.language import msg

OPEN, CLOSE, ENTER = range(3)
NO_GROUP = -1


class Groups(NamedTuple):
    """An entry is one seat in one group. `entry1` and `entry2` go with `rows`, place for place."""

    rows: Ints
    row_starts: Ints
    entry1: Ints
    entry2: Ints
    seats: Ints
    entry_starts: Ints
    first_row: Ints
    last_row: Ints


class Agenda(NamedTuple):
    """What happens at which moment, in order."""

    moment: Ints
    action: Ints
    item: Ints

    def until(self, moment: int) -> int:
        return int(np.searchsorted(self.moment, np.int32(moment), "right"))


def grouped(schedule: Schedule, group: Ints) -> Groups:
    """The groups numbered from 0 for each row. A row may have `NO_GROUP`."""
    rows, starts = rows_by(plain(group, np.int32), int(group.max(initial=-1)) + 1)
    entries = _entries(schedule.pairings, rows, starts, len(schedule))
    return Groups(rows, starts, *entries, rows[starts[:-1]], rows[starts[1:] - 1])


def agenda_of(*parts: tuple[int, Any, Any]) -> Agenda:
    """From actions, each with the moments of its items and their order within a moment. Equals stay as given."""
    moment = np.concatenate([part[1] for part in parts]).astype(np.int64)
    within = np.concatenate([np.broadcast_to(part[2], len(part[1])) for part in parts])
    order = np.argsort((moment << 32) + within, kind="stable")
    action = np.repeat([part[0] for part in parts], [len(part[1]) for part in parts])
    item = np.concatenate([np.arange(len(part[1])) for part in parts])
    return Agenda(*(plain(column[order], np.int32) for column in (moment, action, item)))


def event_agenda(groups: Groups, days: Ints) -> Agenda:
    """Each group opens just before its first row, and closes just after its last."""
    first, last = groups.first_row, groups.last_row
    return agenda_of((OPEN, end_of(days[first]), first), (CLOSE, end_of(days[last]), last))


def periods_of(schedule: Schedule, period: str) -> tuple[Groups, Ints, Ints, Agenda]:
    """A group for each event, month, quarter or year that has games, with its first and last day."""
    if period == "event":
        refuse_unclear(schedule.history)
        groups, days = (
            grouped(schedule, numbered(schedule.history.events.of_row, schedule.lists.of_row)),
            schedule.pairings.day,
        )
        return groups, days[groups.first_row], days[groups.last_row], event_agenda(groups, days)
    number = period_of(schedule.pairings.day, period)
    groups = grouped(schedule, numbered(number))
    own = number[groups.first_row]
    first, last = period_start(own, period), period_start(own + 1, period) - 1
    return groups, first, last, agenda_of((OPEN, end_of(first), 0), (CLOSE, end_of(last), 1))


def refuse_unclear(history: History, whole: Any = True) -> None:
    """Refuse events that cannot be rated as they stand. `whole` says which would be rated as a whole."""
    events = history.events.table
    faults = {
        "mixed": msg("the rows of this event give different formats or categories. Give each part its own name."),
        "series": msg(
            "this event has no rounds and lasts over 90 days, so it may be a series. "
            "Say where it starts again: split = day, month or never."
        ),
    }
    for column, problem in faults.items():
        found = events["first_row"].to_numpy()[events[column].to_numpy() & (whole if column == "series" else True)]
        if len(found):
            history.refuse(np.bincount(found), problem)


@kernel
def places_of(groups: Groups, group: int) -> range:
    """Where a group stands in `rows`, `entry1` and `entry2`. The `max` spares the loop a check of each index."""
    return range(max(groups.row_starts[group], 0), groups.row_starts[group + 1])


@kernel
def entries_of(groups: Groups, group: int) -> range:
    return range(max(groups.entry_starts[group], 0), groups.entry_starts[group + 1])


@kernel
def game_at(groups: Groups, at: int) -> tuple[int, int, int]:
    """The row at a place, and the entries of its two players, where it is a game that was played."""
    return max(groups.rows[at], 0), max(groups.entry1[at], 0), max(groups.entry2[at], 0)


def largest_group(groups: Groups) -> int:
    return int(np.diff(groups.entry_starts).max(initial=0))


@allocating_loop
def _entries(pairings: Pairings, rows: Ints, starts: Ints, seats: int) -> tuple[Ints, Ints, Ints, Ints]:
    room = 0
    for row in rows:
        room += side_size(pairings, pairings.first[row]) + side_size(pairings, pairings.second[row])
    entries = np.full((2, len(rows)), -1, np.int32)
    seat_of, entry_starts = np.empty(room, np.int32), np.zeros(len(starts), np.int32)
    latest = np.full(seats, -1, np.int32)
    count = 0
    for group in range(len(starts) - 1):
        for at in range(starts[group], starts[group + 1]):
            for which, side in enumerate((pairings.first[rows[at]], pairings.second[rows[at]])):
                for position in range(side_size(pairings, side)):
                    seat = member(pairings, side, position)
                    if latest[seat] < entry_starts[group]:
                        latest[seat], seat_of[count] = count, seat
                        count += 1
                    entries[which, at] = latest[seat]
        entry_starts[group + 1] = count
    return entries[0], entries[1], seat_of[:count].copy(), entry_starts

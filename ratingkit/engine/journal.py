"""What a loop writes down when asked: ledger lines with their working, forecasts, and why a game was not rated."""

from typing import Any, NamedTuple

import numpy as np

from ratingkit.formulas import UNROUNDED, round_by
from ratingkit.kernel import Codes, Flags, Floats, Rules, kernel

KINDS = (
    *("game", "event", "rounding", "floor", "season", "decision", "conversion", "prize", "expiry", "decay"),
    *("rescaling", "first rating", "unrated", "entry", "pool"),
)
"""The kinds of line. Those of a user's own rules are numbered after these."""
GAME, EVENT, ROUNDING, FLOOR, SEASON, DECISION, CONVERSION, PRIZE, EXPIRY, DECAY = range(10)
RESCALING, FIRST_RATING, UNRATED, ENTRY, POOL = range(10, len(KINDS))
NOT_YET, RATED, UNPLAYED, NOTICE, TOO_FAST, TOO_SHORT, LOPSIDED, NO_RATINGS, ONE_RATING, NO_CAPITAL = range(10)
DAY, SEAT, KIND, ROW, EDITION = range(5)
WIDTH = 12
"""A line's figures: its change, and then its working."""


class Journal(NamedTuple):
    """An array of no length is one that nobody asked for. `count` may pass the room that `lines` has."""

    wanted: Flags
    lines: Any
    figures: Any
    count: Any
    status: Codes
    forecast: Floats
    moved: Floats


class Place(NamedTuple):
    """When a line falls, the row of the table that it comes from, and the edition that rules it."""

    day: int
    row: int
    edition: int


class Total(NamedTuple):
    before: float
    raw: float
    rounded: float


class Step(NamedTuple):
    """The working of a line that takes a rating from one figure to another."""

    before: Any
    after: Any


def new_journal(wanted: Any = (), room: int = 0, width: int = 1, rows: int = 0) -> Journal:
    return Journal(
        np.array(wanted, bool),
        np.empty((room, 5), np.int32),
        np.zeros((room, width)),
        np.zeros(1, np.int64),
        np.zeros(rows, np.int8),
        np.full(rows, np.nan),
        np.zeros(1),
    )


@kernel
def silenced(journal: Journal) -> Journal:
    """A journal of which the compiler can tell that nothing is asked of it."""
    wanted, lines, figures, count, status, forecast, moved = journal
    return Journal(wanted[:0], lines, figures, count, status[:0], forecast, moved)


@kernel
def place_of(day: int, row: int, rules: Rules) -> Place:
    return Place(int(np.int64(day)), int(np.int64(row)), int(rules.edition))


@kernel
def record(journal: Journal, place: Place, seat: int, kind: int, change: float, working: Any) -> None:
    if len(journal.wanted) and journal.wanted[seat]:
        _write(journal, place, seat, kind, change, working)


@kernel
def _write(journal: Journal, place: Place, seat: int, kind: int, change: float, working: Any) -> None:
    at = journal.count[0]
    journal.count[0] += 1
    if at < len(journal.lines):
        journal.lines[at, DAY], journal.lines[at, SEAT], journal.lines[at, KIND] = place.day, seat, kind
        journal.lines[at, ROW], journal.lines[at, EDITION] = place.row, place.edition
        journal.figures[at, 0] = change
        for position in range(min(len(working), journal.figures.shape[1] - 1)):
            journal.figures[at, position + 1] = working[position]


@kernel
def mark(journal: Journal, row: int, status: int, forecast: float) -> None:
    if len(journal.status):
        journal.status[row], journal.forecast[row] = status, forecast


@kernel
def settle(journal: Journal, place: Place, seat: int, rating: Floats, raw: float, rounding: float) -> None:
    """Round what a player's games have added up to, and add it to the rating."""
    pay(journal, place, seat, rating, Total(rating[seat], raw, round_by(raw, rounding)), rounding)


@kernel
def pay(journal: Journal, place: Place, seat: int, rating: Floats, total: Total, rounding: float) -> None:
    if rounding != UNROUNDED or journal.figures.shape[1] > 1:
        record(journal, place, seat, ROUNDING, total.rounded - total.raw, total)
    rating[seat] += total.rounded
    if len(journal.status):
        journal.moved[0] += abs(total.rounded)


@kernel
def move(journal: Journal, place: Place, seat: int, kind: int, rating: Floats, after: float) -> None:
    """Set a rating. In the ledger, having none counts as 0."""
    before = rating[seat]
    change = (0.0 if np.isnan(after) else after) - (0.0 if np.isnan(before) else before)
    record(journal, place, seat, kind, change, Step(before, after))
    rating[seat] = after


def post(journal: Journal, place: Any, seats: Any, kind: int, change: Any, working: Any) -> None:
    """`record` for many seats at once. Each part of `place` and `working` is one value, or one a seat."""
    if not len(journal.wanted):
        return
    kept = journal.wanted[seats]
    start = int(journal.count[0])
    journal.count[0] += kept.sum()
    if journal.count[0] <= len(journal.lines):
        day, row, edition = place
        for target, columns in (
            (journal.lines, (day, seats, kind, row, edition)),
            (journal.figures, (change, *working)),
        ):
            for position, values in enumerate(columns[: target.shape[1]]):
                target[start : journal.count[0], position] = np.broadcast_to(values, kept.shape)[kept]

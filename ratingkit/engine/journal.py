"""What a loop writes down when asked: ledger lines with their working, forecasts, and why a game was not rated."""

from typing import Any, NamedTuple

import numpy as np

from ratingkit.engine.compiled import Edition
from ratingkit.formulas import UNROUNDED, round_by
from ratingkit.kernel import Codes, Flags, Floats, Ints, Records, column, kernel, records

KINDS = (
    *("game", "event", "rounding", "floor", "season", "decision", "conversion", "prize", "expiry", "decay"),
    *("rescaling", "first rating", "unrated", "entry", "pool"),
)
"""The kinds of line. Those of a user's own rules are numbered after these."""
GAME, EVENT, ROUNDING, FLOOR, SEASON, DECISION, CONVERSION, PRIZE, EXPIRY, DECAY = range(10)
RESCALING, FIRST_RATING, UNRATED, ENTRY, POOL = range(10, len(KINDS))
NOT_YET, RATED, UNPLAYED, TOO_FAST, OWN_REASON = range(5)
"""What became of a row. A system numbers its own reasons from `OWN_REASON`."""
MOST_REASONS = 32
NO_ROW, OPENS_DAY = -1, -2
"""The row of a line that comes from none, and of one that must also come first on its day."""
SURE = 0.001
"""A forecast is scored as if it were at least this far from 0 and from 1."""


class LineHeader:
    """Whose line it is, of what kind, and its `Place`."""

    day: int
    seat: int
    kind: int
    row: int
    edition: int


class Journal(NamedTuple):
    """An array of no length is one that nobody asked for. `length` may pass the room that there is for lines."""

    wanted: Flags
    lines: Records[LineHeader]
    figures: Floats
    """A row for each line: its change, and then its working."""
    length: Ints
    status: Codes
    forecast: Floats
    rating1: Floats
    rating2: Floats
    moved: Floats
    left_out: Ints
    """How many played games each reason has left unrated."""
    peak: Floats
    """Each seat's highest rating so far."""


class Place(NamedTuple):
    """When a line falls, the row of the table that it comes from, and the edition that rules it."""

    day: int
    row: int
    edition: int


class Total(NamedTuple):
    before: float
    raw: float
    rounded: float


class Transition(NamedTuple):
    """The working of a line that takes a rating from one figure to another."""

    before: Any
    after: Any


def new_journal(wanted: Any = (), room: int = 0, width: int = 1, rows: int = 0, *, ratings: bool = False) -> Journal:
    return Journal(
        wanted=np.array(wanted, bool),
        lines=records(LineHeader, room),
        figures=np.zeros((room, width)),
        length=np.zeros(1, np.int32),
        status=np.zeros(rows, np.int8),
        forecast=np.full(rows, np.nan),
        rating1=np.full(rows if ratings else 0, np.nan),
        rating2=np.full(rows if ratings else 0, np.nan),
        moved=np.zeros(1),
        left_out=np.zeros(MOST_REASONS, np.int32),
        peak=np.zeros(0),
    )


@kernel
def silenced(journal: Journal) -> Journal:
    """A journal of which the compiler can tell that nothing is asked of it."""
    wanted, lines, figures, length, status, forecast, rating1, rating2, moved, left_out, peak = journal
    return Journal(
        wanted[:0], lines, figures, length, status[:0], forecast, rating1[:0], rating2, moved, left_out, peak[:0]
    )


@kernel
def place_of(day: int, row: int, rules: Edition) -> Place:
    return Place(int(np.int64(day)), int(np.int64(row)), int(rules.edition))


@kernel
def record(journal: Journal, place: Place, seat: int, kind: int, change: float, working: Any) -> None:
    if len(journal.wanted) and journal.wanted[seat]:
        _write(journal, place, seat, kind, change, working)


@kernel
def _write(journal: Journal, place: Place, seat: int, kind: int, change: float, working: Any) -> None:
    at = journal.length[0]
    journal.length[0] += 1
    if at < len(journal.figures):
        line = journal.lines[at]
        line.day, line.seat, line.kind, line.row, line.edition = place.day, seat, kind, place.row, place.edition
        journal.figures[at, 0] = change
        for position in range(min(len(working), journal.figures.shape[1] - 1)):
            journal.figures[at, position + 1] = working[position]


@kernel
def mark(journal: Journal, row: int, status: int, forecast: float) -> None:
    """Note what became of a row, and the first player's expected score."""
    if status > UNPLAYED:
        journal.left_out[status] += 1
    if len(journal.status):
        journal.status[row], journal.forecast[row] = status, forecast


@kernel
def mark_ratings(journal: Journal, row: int, first: float, second: float) -> None:
    """Note the two ratings that a game was rated by."""
    if len(journal.rating1):
        journal.rating1[row], journal.rating2[row] = first, second


@kernel
def settle(journal: Journal, place: Place, seat: int, rating: Floats, raw: float, rounding: float) -> None:
    """Round what a player's games have added up to, and add it to the rating."""
    pay(journal, place, seat, rating, Total(rating[seat], raw, round_by(raw, rounding)), rounding)


@kernel
def pay(journal: Journal, place: Place, seat: int, rating: Floats, total: Total, rounding: float) -> None:
    if rounding != UNROUNDED or journal.figures.shape[1] > 1:
        record(journal, place, seat, ROUNDING, total.rounded - total.raw, total)
    rating[seat] += total.rounded
    if len(journal.peak):
        journal.peak[seat] = np.fmax(journal.peak[seat], rating[seat])
    if len(journal.status):
        journal.moved[0] += abs(total.rounded)


@kernel
def move(journal: Journal, place: Place, seat: int, kind: int, rating: Floats, after: float) -> None:
    """Set a rating. In the ledger, having none counts as 0."""
    before = rating[seat]
    change = (0.0 if np.isnan(after) else after) - (0.0 if np.isnan(before) else before)
    record(journal, place, seat, kind, change, Transition(before, after))
    rating[seat] = after


def post(journal: Journal, place: Any, seats: Any, kind: int, change: Any, working: Any) -> None:
    """`record` for many seats at once. Each part of `place` and `working` is one value, or one a seat."""
    if not len(journal.wanted):
        return
    kept = journal.wanted[seats]
    start = int(journal.length[0])
    journal.length[0] += kept.sum()
    if journal.length[0] <= len(journal.figures):
        fields = [column(journal.lines, name) for name in ("day", "row", "edition", "seat", "kind")]
        for target, values in zip((*fields, *journal.figures.T), (*place, seats, kind, change, *working), strict=False):
            target[start : journal.length[0]] = np.broadcast_to(values, kept.shape)[kept]

"""What a loop can record on request: ledger lines with their working, forecasts, and why a game was not rated."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
NOT_YET, RATED, UNPLAYED, TOO_FAST, FIRST_SYSTEM_REASON = range(5)
"""The status of a row. A system numbers its own reasons from `FIRST_SYSTEM_REASON`."""
MAX_REASONS = 32
NO_ROW, OPENS_DAY = -1, -2
"""The `row` of a line that comes from no row. `OPENS_DAY` also sorts the line first on its day."""
FORECAST_CLIP = 0.001
"""A forecast is scored as if it were at least this far from 0 and from 1."""


class LineHeader:
    """The fields that identify a journal line: its seat, its kind and its `Place`."""

    day: int
    seat: int
    kind: int
    row: int
    edition: int


class Journal(NamedTuple):
    """The arrays that a replay records into. An empty array means that this output was not requested.

    `wanted` marks the seats whose lines are recorded. `length` counts those lines, and may exceed the capacity.
    """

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
    """Where a journal line belongs: its day, the table row that it comes from, and the edition in force."""

    day: int
    row: int
    edition: int


class Total(NamedTuple):
    """The working of a rounding line: the rating before, and the change before and after rounding."""

    before: float
    raw: float
    rounded: float


class Transition(NamedTuple):
    """The working of a line that takes a rating from one value to another."""

    before: Any
    after: Any


def new_journal(
    wanted: ArrayLike = (), capacity: int = 0, width: int = 1, rows: int = 0, *, ratings: bool = False
) -> Journal:
    """Allocate a journal for `capacity` lines of `width` figures, and for the status and forecast of `rows` games.

    With `ratings`, it also records the two ratings that each game was rated by.
    """
    return Journal(
        wanted=np.array(wanted, bool),
        lines=records(LineHeader, capacity),
        figures=np.zeros((capacity, width)),
        length=np.zeros(1, np.int32),
        status=np.zeros(rows, np.int8),
        forecast=np.full(rows, np.nan),
        rating1=np.full(rows if ratings else 0, np.nan),
        rating2=np.full(rows if ratings else 0, np.nan),
        moved=np.zeros(1),
        left_out=np.zeros(MAX_REASONS, np.int32),
        peak=np.zeros(0),
    )


@kernel
def null_journal(journal: Journal) -> Journal:
    """A journal that records nothing, so that the compiler can drop its code."""
    wanted, lines, figures, length, status, forecast, rating1, rating2, moved, left_out, peak = journal
    return Journal(
        wanted[:0], lines, figures, length, status[:0], forecast, rating1[:0], rating2, moved, left_out, peak[:0]
    )


@kernel
def place_of(day: int, row: int, rules: Edition) -> Place:
    return Place(int(np.int64(day)), int(np.int64(row)), int(rules.edition))


@kernel
def record(
    journal: Journal, place: Place, seat: int, kind: int, change: float, working: tuple[float, ...] | Floats
) -> None:
    """Append a line to the journal, if its seat is wanted."""
    if len(journal.wanted) and journal.wanted[seat]:
        _append_line(journal, place, seat, kind, change, working)


@kernel
def _append_line(
    journal: Journal, place: Place, seat: int, kind: int, change: float, working: tuple[float, ...] | Floats
) -> None:
    """Count a line, and store it if the journal has room."""
    index = journal.length[0]
    journal.length[0] += 1
    if index < len(journal.figures):
        line = journal.lines[index]
        line.day, line.row, line.edition = place.day, place.row, place.edition
        line.seat = seat
        line.kind = kind
        journal.figures[index, 0] = change
        for position in range(min(len(working), journal.figures.shape[1] - 1)):
            journal.figures[index, position + 1] = working[position]


@kernel
def mark(journal: Journal, row: int, status: int, forecast: float) -> None:
    """Record a row's status, and the first player's expected score."""
    if status > UNPLAYED:
        journal.left_out[status] += 1
    if len(journal.status):
        journal.status[row], journal.forecast[row] = status, forecast


@kernel
def mark_ratings(journal: Journal, row: int, first: float, second: float) -> None:
    """Record the two ratings that a game was rated by."""
    if len(journal.rating1):
        journal.rating1[row], journal.rating2[row] = first, second


@kernel
def round_and_apply(journal: Journal, place: Place, seat: int, rating: Floats, raw: float, rounding: float) -> None:
    """Round a player's total change `raw`, and add it to the rating."""
    apply_change(journal, place, seat, rating, Total(rating[seat], raw, round_by(raw, rounding)), rounding)


@kernel
def apply_change(journal: Journal, place: Place, seat: int, rating: Floats, total: Total, rounding: float) -> None:
    """Add a rounded change to a rating, and record the rounding, the peak and the total movement."""
    if rounding != UNROUNDED or journal.figures.shape[1] > 1:
        record(journal, place, seat, ROUNDING, total.rounded - total.raw, total)
    rating[seat] += total.rounded
    if len(journal.peak):
        journal.peak[seat] = np.fmax(journal.peak[seat], rating[seat])
    if len(journal.status):
        journal.moved[0] += abs(total.rounded)


@kernel
def set_rating(journal: Journal, place: Place, seat: int, kind: int, rating: Floats, after: float) -> None:
    """Set a rating and record the change. In the ledger, having no rating counts as 0."""
    before = rating[seat]
    change = (0.0 if np.isnan(after) else after) - (0.0 if np.isnan(before) else before)
    record(journal, place, seat, kind, change, Transition(before, after))
    rating[seat] = after


def record_many(
    journal: Journal,
    place: Iterable[ArrayLike],
    seats: NDArray[np.integer],
    kind: int,
    change: ArrayLike,
    working: Iterable[ArrayLike],
) -> None:
    """`record` for many seats at once. Each item of `place` and `working` is a scalar, or has a value per seat."""
    if not len(journal.wanted):
        return
    wanted = journal.wanted[seats]
    start = int(journal.length[0])
    journal.length[0] += wanted.sum()
    if journal.length[0] <= len(journal.figures):
        fields = [column(journal.lines, name) for name in ("day", "row", "edition", "seat", "kind")]
        for target, values in zip((*fields, *journal.figures.T), (*place, seats, kind, change, *working), strict=False):
            target[start : journal.length[0]] = np.broadcast_to(values, wanted.shape)[wanted]

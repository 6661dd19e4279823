"""A book as loops see it: a record of floats for each edition, and one pool that holds its tables.

None is NaN, a choice is its position, a date is its day number, and a table is its place in the pool.
The types never vary with the values, so that amending a rule compiles nothing.
"""

from functools import cache, lru_cache
from math import copysign
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ratingkit import formulas
from ratingkit.days import ALWAYS, day_number
from ratingkit.expressions.program import Rows, Value
from ratingkit.kernel import Floats, kernel
from ratingkit.rules.book import RuleBook
from ratingkit.rules.rule import CURVES, Rule, SampledCurve

LOGISTIC, NORMAL, LINEAR = -1, -2, -3


class Edition(Protocol):
    """One edition of a book. A system's `keys.py` adds its own keys, so that mypy checks them."""

    edition: float
    from_day: float


class Curves(Edition, Protocol):
    """The keys of an edition that define its expected score."""

    expectation: float
    scale: float
    sigma: float
    linear_span: float


class Compiled(NamedTuple):
    """A rule book in the form that compiled loops take."""

    editions: NDArray[np.void]
    """Records, each with its `edition` (its position) and `from_day` beside the book's keys."""
    pool: Floats
    """All the tables and curves, end to end."""


def compile_book(book: RuleBook) -> Compiled:
    keys = tuple(sorted(filter(book.has, book.rules)))
    pool = [np.zeros(1)]
    records = [
        (
            position,
            day_number(day) if day else ALWAYS,
            *(_encode_value(book, book.rules[key], values[key], pool) for key in keys),
        )
        for position, (day, values) in enumerate(book.timeline)
    ]
    return Compiled(np.array(records, _edition_dtype(keys)), np.concatenate(pool))


@kernel
def in_force(book: Compiled, day: int) -> Any:
    """The edition in force on a day. The caller annotates it with the type of its book's keys."""
    position = len(book.editions) - 1
    while position > 0 and book.editions[position]["from_day"] > day:
        position -= 1
    return book.editions[position]


@kernel
def expectation(book: Compiled, rules: Curves, curve: float, gap: float) -> float:
    """The expected score by a curve or table, where `curve` is such a rule's value: `rules.expectation`."""
    if curve >= 0:
        return _pooled_score(book.pool, max(int(curve), 0), gap)
    if curve == LOGISTIC:
        return float(formulas.logistic(gap, rules.scale))
    return float(formulas.normal(gap, rules.sigma) if curve == NORMAL else formulas.linear(gap, rules.linear_span))


@kernel
def _pooled_score(pool: Floats, offset: int, gap: float) -> float:
    """The expected score for a gap, from the curve that begins at `offset` in the pool.

    A curve is stored as its widest gap, whether to interpolate between points, and its score at each whole gap.
    """
    widest, interpolates = pool[offset], pool[offset + 1]
    gap = gap if abs(gap) < widest else copysign(widest, gap)
    middle = offset + 2 + int(widest) + 1
    if not interpolates:
        return float(pool[max(middle + int(gap + copysign(0.5 + formulas.TOLERANCE, gap)), 0)])
    low, high = pool[middle + int(gap)], pool[middle + int(gap + copysign(1.0, gap))]
    return float(low + abs(gap - int(gap)) * (high - low))


@kernel
def band(book: Compiled, table: float, value: float) -> float:
    """Look up a value in a two-column table: the entry of the last row that it reaches, or else of the first."""
    offset = int(table)
    rows = int(book.pool[offset])
    reached = 0
    for row in range(1, rows):
        reached += value >= book.pool[offset + 1 + row] - formulas.TOLERANCE
    return float(book.pool[offset + 1 + rows + reached])


@cache
def _edition_dtype(keys: tuple[str, ...]) -> np.dtype[np.void]:
    return np.dtype((np.record, [(key, np.float64) for key in ("edition", "from_day", *keys)]), align=True)


def _encode_value(book: RuleBook, rule: Rule, value: Value, pool: list[Floats]) -> float:
    """Encode a rule's value as one float. A table or a curve is appended to `pool`, and its offset is returned."""
    if value is None or rule.named_rows:
        return np.nan
    if rule.kind == "choice":
        return rule.choices.index(value)
    if rule.kind == "date":
        return day_number(value)
    if rule.kind not in ("table", "curve"):
        return float(value)
    if value in CURVES:
        return (LOGISTIC, NORMAL, LINEAR)[CURVES.index(value)]
    offset = sum(map(len, pool))
    if rule.kind == "table":
        pool.append(np.r_[len(value), np.array(value, np.float64).T.ravel()])
    else:
        pool.append(_encode_curve(value if isinstance(value, SampledCurve) else book.table_of(value)))
    return offset


@lru_cache(32)
def _encode_curve(curve: SampledCurve | Rows) -> Floats:
    """Lay out a curve for the pool. An extra gap at each end spares the loop a bounds check."""
    if isinstance(curve, SampledCurve):
        percent = np.array(curve.percent, np.float64)
    else:
        rows = np.array(curve, np.float64)
        percent = rows[formulas.table_row(np.arange(np.ceil(rows[-1, 0]) + 1), rows), 1]
    gaps = np.arange(-len(percent), len(percent) + 1)
    scores = formulas.score_from_percent(gaps, percent.take(np.abs(gaps), mode="clip"))
    return np.concatenate([[len(percent) - 1, isinstance(curve, SampledCurve)], scores])

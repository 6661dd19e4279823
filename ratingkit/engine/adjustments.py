"""A user's own rules, called at the end of each month or year."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_number, period_of, period_start
from ratingkit.engine.engine import Engine, Stop
from ratingkit.engine.journal import KINDS, Step
from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.errors import InputError
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Floats, loop
from ratingkit.text.language import msg

Adjusted = dict[tuple[str, int], tuple[Any, Floats]]
"""What each rule added on each day, as seats and changes. A later replay takes it from here."""


def adjustment_stops(engine: Engine, on: int, adjusted: Adjusted) -> Iterator[Stop]:
    days, openings = engine.pairings.day, []
    for number, rule in enumerate(engine.book.adjustments if len(days) else ()):
        first, last = period_of([days[0], on + 1], rule.every)
        starts = period_start(np.arange(first, last + 1), rule.every).tolist()
        opening = np.zeros(len(engine.schedule))
        for start, end in pairwise(starts):
            openings.append(Stop(2 * start - 1, partial(_note_opening, engine, start, opening)))
            if rule.effective is None or day_number(rule.effective) < end:
                yield Stop(2 * end - 1, partial(_adjust, engine, number, start, end - 1, opening, adjusted))
    yield from openings  # last, so that a period opens after all the rules have closed the one before


def _note_opening(engine: Engine, day: int, opening: Floats) -> None:
    opening[:] = engine.totals(day - 1)


def _adjust(engine: Engine, number: int, start: int, day: int, opening: Floats, adjusted: Adjusted) -> None:
    rule = engine.book.adjustments[number]
    if (rule.name, day) not in adjusted:
        if rule.function is None:  # an approval stores only the lines that moved somebody
            return
        totals = engine.totals(day)
        seats = np.flatnonzero((engine.entered <= day) & ~np.isnan(totals))
        games, points = np.zeros((2, len(totals)))
        _count(engine.pairings, engine.rows_until(2 * start), engine.rows_until(2 * day + 1), games, points)
        table = pd.DataFrame(
            {
                **engine.schedule.who(seats),
                "date": pd.Timestamp(day_date(day)),
                "rating": totals[seats],
                "games": games[seats].astype(int),
                "points": points[seats],
                "change": np.nan_to_num(totals - np.where(np.isnan(opening), engine.start, opening))[seats],
            }
        )
        change = _answer(rule.name, rule.function, table)
        adjusted[rule.name, day] = seats[change != 0], change[change != 0]
    seats, change = adjusted[rule.name, day]
    before = engine.rating[seats]
    engine.put(day, -1, seats, len(KINDS) + number, before + change, Step(before, before + change))


def missing_function(name: str) -> InputError:
    problem = msg(
        'The rule "{name}" is a Python function, which no file stores. Give it again with book.adjust.', name=name
    )
    return InputError(problem)


def _answer(name: str, function: Any, table: pd.DataFrame) -> Floats:
    try:
        given = function(table.copy())
        if isinstance(given, pd.Series):
            index = table.index if given.index.dtype.kind in "iu" else pd.Index(table["player"])
            if not given.index.isin(index).all():
                raise KeyError(given.index[~given.index.isin(index)][0])
            given = given.astype(float).reindex(index, fill_value=0)
        change = np.broadcast_to(np.asarray(given, np.float64), len(table))
    except Exception as error:
        raise InputError(msg('The rule "{name}" failed: {cause}', name=name, cause=repr(error))) from error
    if not np.isfinite(change).all():
        raise InputError(msg('The rule "{name}" must give a number for each player.', name=name))
    return change


@loop
def _count(pairings: Pairings, start: int, end: int, games: Floats, points: Floats) -> None:
    for row in range(start, end):
        score = pairings.result[row]
        for side, own in ((pairings.first[row], score), (pairings.second[row], 1 - score)):
            for position in range(side_size(pairings, side) if pairings.outcome[row] == PLAYED else 0):
                games[member(pairings, side, position)] += 1
                points[member(pairings, side, position)] += own

"""The ledger with the figures behind each change, as a report or a spreadsheet shows it."""

from datetime import date
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ratingkit.books.backgammon import replay as backgammon
from ratingkit.books.capital import replay as capital
from ratingkit.books.elo import replay as elo
from ratingkit.books.fibs import replay as fibs
from ratingkit.books.fide import monthly
from ratingkit.books.glicko2 import replay as glicko2
from ratingkit.books.league import games as league
from ratingkit.days import day_number
from ratingkit.engine import journal
from ratingkit.engine.ledger import Lines, context, is_movement, named, running_totals
from ratingkit.formulas import UNROUNDED

if TYPE_CHECKING:
    from ratingkit.engine.run import Run

_SHAPES: dict[str, dict[int, Any]] = {
    "elo": {journal.GAME: elo.Game},
    "league": {journal.GAME: league.Duel, journal.EVENT: league.RoundRobin},
    "backgammon": {journal.EVENT: backgammon.Event},
    "capital": {journal.GAME: capital.Game},
    "fide": {journal.GAME: monthly.Game},
    "fibs": {journal.GAME: fibs.Match},
    "glicko2": {journal.EVENT: glicko2.Month},
}
_COLUMNS = {"opponent": "against", "average": "against", "points": "score"}
_OF_CAPITAL = {"own": "own_capital", "opponent": "other_capital"}


def working_table(run: "Run", since: date | None) -> pd.DataFrame:
    """`seat` and `edition` say whose line it is, and by which of the book's timeline."""
    engine, found = run.engine, run.lines(working=True)
    change, after = running_totals(engine, found)
    position = np.full(len(engine.schedule), -1)
    position[run.seats] = np.arange(len(run.seats))
    kept = is_movement(found, change)
    if "rounding" in run.book.rules:
        kept |= (found.kind == journal.ROUNDING) & (engine.compiled.editions["rounding"][found.edition] != UNROUNDED)
    if since:
        kept &= found.day > day_number(since)
    rows = np.flatnonzero(kept & (position[found.seat] >= 0))
    rows = rows[np.argsort(position[found.seat[rows]], kind="stable")]
    found = Lines(*(column[rows] for column in found))
    columns: dict[str, Any] = {**named(engine, found), **context(engine, found)}
    names = _OF_CAPITAL if run.book.system == "capital" else _COLUMNS
    for kind, shape in _SHAPES[run.book.system].items():
        for at, field in enumerate(shape._fields, 1):
            column = columns.setdefault(names.get(field, field), np.full(len(rows), np.nan))
            column[found.kind == kind] = found.figures[found.kind == kind, at]
    return pd.DataFrame(
        {**columns, "change": change[rows], "rating": after[rows], "seat": found.seat, "edition": found.edition}
    )

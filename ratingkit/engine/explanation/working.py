"""The ledger with the figures behind each change, as a report or a spreadsheet shows it."""

from datetime import date

import numpy as np
import pandas as pd

from ratingkit.days import day_number
from ratingkit.engine import journal
from ratingkit.engine.ledger import context, is_movement, named, running_totals
from ratingkit.engine.recording import Recording
from ratingkit.formulas import UNROUNDED


def working_table(run: Recording, since: date | None) -> pd.DataFrame:
    """`seat` and `edition` say whose line it is, and by which of the book's timeline."""
    engine, found = run._engine, run.lines(working=True)
    change, after = running_totals(engine.start, found)
    position = np.full(len(engine.schedule), -1)
    position[run.seats] = np.arange(len(run.seats))
    kept = is_movement(found, change)
    if journal.ROUNDING in run.system.wordings:
        kept |= found.kind == journal.ROUNDING
    elif run.book.has("rounding"):
        kept |= (found.kind == journal.ROUNDING) & (engine.compiled.editions["rounding"][found.edition] != UNROUNDED)
    if since:
        kept &= found.day > day_number(since)
    rows = np.flatnonzero(kept & (position[found.seat] >= 0))
    rows = rows[np.argsort(position[found.seat[rows]], kind="stable")]
    found = found.only(rows)
    columns = {**named(engine, found), **context(engine, found)}
    for kind, wording in run.system.wordings.items():
        if kind <= journal.EVENT or wording.cells:
            own = found.kind == kind
            for name, values in found.working(wording.figures).items():
                np.copyto(columns.setdefault(name, np.full(len(rows), np.nan)), values, where=own)
    columns.pop("change", None)
    columns |= {"change": change[rows], "rating": after[rows], "seat": found.seat, "edition": found.edition}
    return engine.finished_working(pd.DataFrame(columns))

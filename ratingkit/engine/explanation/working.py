"""The ledger with the figures behind each change, as a report or a spreadsheet shows it."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_number
from ratingkit.engine import journal
from ratingkit.engine.ledger import JournalLines, game_columns, identity_columns, is_movement, running_totals
from ratingkit.engine.recording import Recording
from ratingkit.formulas import UNROUNDED


class Working(NamedTuple):
    """The table of `Run.working`, and the journal's line behind each of its rows."""

    table: pd.DataFrame
    lines: JournalLines


def working_of(run: Recording, since: date | None) -> Working:
    """Return the lines after a day, player by player. The `edition` column is a position in the book's timeline."""
    engine = run._engine
    lines = run.lines(working=True)
    change, after = running_totals(engine.start, lines)
    position = np.full(len(engine.schedule), -1)
    position[run.seats] = np.arange(len(run.seats))
    shown = is_movement(lines, change)
    if journal.ROUNDING in run.system.wordings:
        shown |= lines.kind == journal.ROUNDING
    elif run.book.has("rounding"):
        shown |= (lines.kind == journal.ROUNDING) & (engine.compiled.editions["rounding"][lines.edition] != UNROUNDED)
    if since:
        shown &= lines.day > day_number(since)
    rows = np.flatnonzero(shown & (position[lines.seat] >= 0))
    rows = rows[np.argsort(position[lines.seat[rows]], kind="stable")]
    lines = lines.only(rows)
    columns = {**identity_columns(engine, lines), **game_columns(engine, lines)}
    for kind, wording in run.system.wordings.items():
        if kind <= journal.EVENT or wording.cells:
            of_kind = lines.kind == kind
            for name, values in lines.working(wording.figures).items():
                np.copyto(columns.setdefault(name, np.full(len(rows), np.nan)), values, where=of_kind)
    columns.pop("change", None)
    columns |= {"change": change[rows], "rating": after[rows], "seat": lines.seat, "edition": lines.edition}
    return Working(engine.decode_working(pd.DataFrame(columns)), lines)

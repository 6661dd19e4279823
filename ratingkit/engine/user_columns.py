"""Finds the columns of a user's tables that a formula names."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ratingkit.engine.schedule import Schedule
from ratingkit.errors import suggestion
from ratingkit.expressions.assembly import Cells
from ratingkit.expressions.names import BUILT_IN, OPPONENT
from ratingkit.expressions.program import ColumnReference
from ratingkit.expressions.syntax import error_at, fold_text
from ratingkit.history.vocabulary import BLACK_PLAYER, COLUMNS, lookup_key
from ratingkit.kernel import Floats, Ints
from ratingkit.text.language import Message, msg

BOOKKEEPING = ("result", "played", "unplayed", "match_score", "event_file", BLACK_PLAYER)
NOTHING: "pd.Series[float]" = pd.Series([np.nan])


def header_of(name: str, headers: Iterable[object], kind: str) -> str | None:
    """The header that a name refers to, or None. It allows for headers renamed on reading: Турнир is now `event`."""
    known = {fold_text(str(header)): str(header) for header in headers}
    renamed = COLUMNS.get(kind, {}).get(lookup_key(name), "")
    return known.get(fold_text(name)) or (None if renamed in ("player1", "player2", "result") else known.get(renamed))


def players_headers(schedule: Schedule) -> list[str]:
    return list(dict.fromkeys(map(str, (*schedule.history.listed.columns, *schedule.history.people.columns))))


def column_names(schedule: Schedule) -> list[str]:
    """The names by which lines can use the columns of a history."""
    games = [str(name) for name in schedule.history.games if name not in BOOKKEEPING]
    paired = [name[:-1] for name in games if name.endswith("1") and name[:-1] + "2" in games]
    single = [name for name in games if name[:-1] not in paired or name[-1] not in "12"]
    sided = [name for name in (*paired, *players_headers(schedule)) if name not in (*BUILT_IN, "list", "date")]
    return list(dict.fromkeys([*single, *sided, *(OPPONENT + name for name in sided)]))


def player_cells(schedule: Schedule, header: str, seats: Ints) -> Cells:
    """Each seat's cell in a players' column: from the seat's row of the players table, or else from the person's."""
    listed, people = schedule.history.listed, schedule.history.people
    rows = schedule.seat_player.astype(np.int32) if header in people else np.full(len(schedule), -1, np.int32)
    column = people.get(header, NOTHING)
    if header in listed and header != "player":
        listed_rows = np.flatnonzero((schedule.listed_seats >= 0) & ~schedule.decided)[::-1]
        rows[schedule.listed_seats[listed_rows]] = len(column) + listed_rows
        column = pd.concat([column.astype(object), listed[header].astype(object)], ignore_index=True).infer_objects()
    return Cells(column, rows[seats])


def ages(schedule: Schedule, seats: Ints, days: Ints | int) -> Floats:
    """The year of each day less the year of birth."""
    history = schedule.history
    if "birth_year" not in history.people or not history.dated:
        return np.full(len(seats), np.nan)
    years = np.asarray(days).astype("datetime64[D]").astype("datetime64[Y]").astype(np.int32) + 1970
    ages: Floats = years - history.people["birth_year"].to_numpy(np.float64)[schedule.seat_player][seats]
    return ages


def missing_column_notes(references: Iterable[ColumnReference], known: Iterable[str]) -> Iterator[Message]:
    """Yield a note on each of these names, which no column has. Raise an error if a line requires one."""
    names = list(known)
    noted = set()
    for line, node, optional, _, equated in references:
        hint = suggestion(node.text, names)
        if equated:
            hint = msg('If it is a text, put it in quotes: "{text}". {hint}', text=node.text, hint=hint)
        if not optional:
            problem = msg('"{name}" is not a known name, a line above or a column. {hint}', name=node.text, hint=hint)
            raise error_at(line.name, line.text, node.start, problem)
        if fold_text(node.text) not in noted:
            noted.add(fold_text(node.text))
            yield msg(
                'There is no column "{name}", so the line "{line}" takes it as blank.', name=node.text, line=line.name
            )

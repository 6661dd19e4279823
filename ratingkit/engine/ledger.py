"""A replay's journal, put in order and given names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import end_of, start_of
from ratingkit.engine import journal as lines
from ratingkit.engine.engine import Engine
from ratingkit.engine.schedule import NOBODY, is_on_side
from ratingkit.history.events import codes_of
from ratingkit.kernel import Flags, Floats, Ints, column, loop, plain

_GRAIN = 2.0**36


class JournalLines(NamedTuple):
    """The journal's lines by day. `figures` has each one's change and then, if it was asked for, its working."""

    day: Ints
    seat: Ints
    kind: Ints
    row: Ints
    edition: Ints
    figures: Floats

    @property
    def change(self) -> Floats:
        return self.figures[:, 0]

    def working(self, names: Sequence[str]) -> dict[str, Floats]:
        """The working by name, where all the lines are of the kind that has these figures."""
        return dict(zip(names, self.figures.T[1:], strict=False))

    def only(self, rows: Any) -> "JournalLines":
        return JournalLines._make(field[rows] for field in self)


def lines_of(journal: lines.Journal) -> JournalLines:
    count = journal.length[0]
    headings = (plain(column(journal.lines, name)[:count], np.int32) for name in JournalLines._fields[:-1])
    found = JournalLines._make([*headings, journal.figures[:count]])
    moment = np.where(found.row == lines.OPENS_DAY, start_of(found.day), end_of(found.day))
    return found.only(np.argsort(moment, kind="stable")) if (np.diff(moment) < 0).any() else found


def kind_names(engine: Engine) -> list[str]:
    kinds = (engine.kind_names.get(kind, name) for kind, name in enumerate(lines.KINDS))
    return [*kinds, *(rule.name for rule in engine.book.adjustments)]


def running_totals(start: Floats, found: JournalLines) -> tuple[Floats, Floats]:
    """Each line's change, and the rating after it, given each seat's starting rating."""
    change, after = found.change.copy(), np.empty(len(found.day))
    rounds = bool((found.kind == lines.ROUNDING).any())
    _add_up(found.seat, found.kind, change, after, np.nan_to_num(start), np.zeros(len(start)), rounds)
    return change, after


def is_movement(found: JournalLines, change: Floats) -> Flags:
    """Games, events and decisions are always in the ledger; other lines only if they move the rating."""
    moved: Flags = (change != 0) | (found.kind <= lines.EVENT) | (found.kind == lines.DECISION)
    return moved


def ledger_of(engine: Engine, found: JournalLines) -> pd.DataFrame:
    change, after = running_totals(engine.start, found)
    kept = is_movement(found, change)
    if not kept.all():
        found, change, after = found.only(kept), change[kept], after[kept]
    return pd.DataFrame(
        {**named(engine, found), "change": change, "rating": after, **context(engine, found)}, copy=False
    )


def named(engine: Engine, found: JournalLines) -> dict[str, Any]:
    """Each line's date, list, player and kind."""
    schedule, history = engine.schedule, engine.history
    kinds, names = pd.factorize(pd.Index(kind_names(engine)))
    dates = (found.day.astype(np.int64) * 86_400_000_000).view("datetime64[us]")
    return {
        "date": dates if history.dated else np.full(len(dates), np.datetime64("NaT", "us")),
        "list": _categories(
            schedule.seat_list.astype(np.int32)[found.seat], pd.Index(schedule.lists.names, dtype="str")
        ),
        "player": _categories(schedule.seat_player.astype(np.int32)[found.seat], pd.Index(history.people["player"])),
        "kind": _categories(kinds.astype(np.int16)[found.kind], names),
    }


def context(engine: Engine, found: JournalLines) -> dict[str, Any]:
    """The event and the opponent of each line that has one."""
    games, pairings = engine.history.games, engine.pairings
    of_game = found.kind == lines.GAME
    row = np.where(of_game | (found.kind == lines.EVENT), found.row, lines.NO_ROW)
    if not engine.names_events:
        row[:] = lines.NO_ROW
    event, first, second = (np.append(codes_of(games, name), np.int32(-1)) for name in ("event", "player1", "player2"))
    is_first = np.append(pairings.first, 0)[row] == found.seat
    if engine.history.teams:
        for at in np.flatnonzero(of_game & (np.append(pairings.first, 0)[row] < NOBODY)):
            is_first[at] = is_on_side(pairings, pairings.first[row[at]], found.seat[at])
    opponent = np.where(of_game, np.where(is_first, second[row], first[row]), -1)
    return {
        "event": _categories(event[row], games["event"].cat.categories),
        "opponent": _categories(opponent, games["player1"].cat.categories),
    }


def _categories(codes: Any, names: Any) -> Any:
    return pd.Categorical.from_codes(codes, names, validate=False)


@loop
def _add_up(seat: Ints, kind: Ints, change: Floats, after: Floats, rating: Floats, dust: Floats, rounds: bool) -> None:
    """Fills in the rating after each line.

    Where changes are rounded, each is put on a grid of 2^−36 and the rounding line takes the dust, so that
    a player's lines add up exactly, in any order.
    """
    for at in range(len(seat)):
        if rounds and kind[at] <= lines.ROUNDING:
            exact = change[at] + dust[seat[at]]
            change[at] = np.rint(exact * _GRAIN) / _GRAIN
            dust[seat[at]] = 0.0 if kind[at] == lines.ROUNDING else exact - change[at]
        rating[seat[at]] += change[at]
        after[at] = rating[seat[at]]

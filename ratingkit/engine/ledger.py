"""Turns a replay's journal into the ledger: lines sorted by day, with names and running totals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.days import end_of, start_of
from ratingkit.engine import journal
from ratingkit.engine.engine import Engine
from ratingkit.engine.schedule import NOBODY, is_on_side
from ratingkit.history.events import codes_of
from ratingkit.kernel import Flags, Floats, Ints, column, contiguous, loop

_GRAIN = 2.0**36


class JournalLines(NamedTuple):
    """A journal's lines as columns, sorted by day. `figures` has each change and then, if requested, its working."""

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
        """The working's columns under these names. They are meaningful only for lines of the matching kind."""
        return dict(zip(names, self.figures.T[1:], strict=False))

    def only(self, rows: Flags | NDArray[np.integer]) -> "JournalLines":
        """The lines selected by a mask or by positions."""
        return JournalLines._make(field[rows] for field in self)


def lines_of(recorded: journal.Journal) -> JournalLines:
    """The lines that a journal recorded, sorted by day."""
    count = recorded.length[0]
    headers = (contiguous(column(recorded.lines, name)[:count], np.int32) for name in JournalLines._fields[:-1])
    lines = JournalLines._make([*headers, recorded.figures[:count]])
    moment = np.where(lines.row == journal.OPENS_DAY, start_of(lines.day), end_of(lines.day))
    return lines.only(np.argsort(moment, kind="stable")) if (np.diff(moment) < 0).any() else lines


def kind_names(engine: Engine) -> list[str]:
    """The ledger's name for each kind of line, followed by the names of the user's adjustments."""
    kinds = (engine.kind_names.get(kind, name) for kind, name in enumerate(journal.KINDS))
    return [*kinds, *(rule.name for rule in engine.book.adjustments)]


def running_totals(start: Floats, lines: JournalLines) -> tuple[Floats, Floats]:
    """Each line's change, and the rating after it, given each seat's starting rating."""
    change = lines.change.copy()
    after = np.empty(len(lines.day))
    rounds = bool((lines.kind == journal.ROUNDING).any())
    _accumulate(lines.seat, lines.kind, change, after, np.nan_to_num(start), np.zeros(len(start)), rounds)
    return change, after


def is_movement(lines: JournalLines, change: Floats) -> Flags:
    """Which lines the ledger shows: all games, events and decisions, and any other line that moves a rating."""
    moved: Flags = (change != 0) | (lines.kind <= journal.EVENT) | (lines.kind == journal.DECISION)
    return moved


def ledger_of(engine: Engine, lines: JournalLines) -> pd.DataFrame:
    change, after = running_totals(engine.start, lines)
    shown = is_movement(lines, change)
    if not shown.all():
        lines, change, after = lines.only(shown), change[shown], after[shown]
    return pd.DataFrame(
        {**identity_columns(engine, lines), "change": change, "rating": after, **game_columns(engine, lines)},
        copy=False,
    )


def identity_columns(engine: Engine, lines: JournalLines) -> dict[str, Any]:
    """The date, list, player and kind columns for these lines."""
    schedule, history = engine.schedule, engine.history
    kinds, names = pd.factorize(pd.Index(kind_names(engine)))
    dates = (lines.day.astype(np.int64) * 86_400_000_000).view("datetime64[us]")
    return {
        "date": dates if history.dated else np.full(len(dates), np.datetime64("NaT", "us")),
        "list": _categorical(
            schedule.seat_list.astype(np.int32)[lines.seat], pd.Index(schedule.lists.names, dtype="str")
        ),
        "player": _categorical(schedule.seat_player.astype(np.int32)[lines.seat], pd.Index(history.people["player"])),
        "kind": _categorical(kinds.astype(np.int16)[lines.kind], names),
    }


def game_columns(engine: Engine, lines: JournalLines) -> dict[str, Any]:
    """The event and opponent columns for these lines, blank where a line has none."""
    games, pairings = engine.history.games, engine.pairings
    of_game = lines.kind == journal.GAME
    row = np.where(of_game | (lines.kind == journal.EVENT), lines.row, journal.NO_ROW)
    if not engine.names_events:
        row[:] = journal.NO_ROW
    event, first, second = (np.append(codes_of(games, name), np.int32(-1)) for name in ("event", "player1", "player2"))
    is_first = np.append(pairings.first, 0)[row] == lines.seat
    if engine.history.teams:
        for line in np.flatnonzero(of_game & (np.append(pairings.first, 0)[row] < NOBODY)):
            is_first[line] = is_on_side(pairings, pairings.first[row[line]], lines.seat[line])
    opponent = np.where(of_game, np.where(is_first, second[row], first[row]), -1)
    return {
        "event": _categorical(event[row], games["event"].cat.categories),
        "opponent": _categorical(opponent, games["player1"].cat.categories),
    }


def _categorical(codes: NDArray[np.integer], names: "pd.Index[str]") -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, names, validate=False)


@loop
def _accumulate(
    seat: Ints, kind: Ints, change: Floats, after: Floats, rating: Floats, residue: Floats, rounds: bool
) -> None:
    """Fill in the rating after each line.

    Where changes are rounded, each is put on a grid of 2^−36 and the rounding line takes the residue, so that
    a player's lines add up exactly, in any order.
    """
    for line in range(len(seat)):
        if rounds and kind[line] <= journal.ROUNDING:
            exact = change[line] + residue[seat[line]]
            change[line] = np.rint(exact * _GRAIN) / _GRAIN
            residue[seat[line]] = 0.0 if kind[line] == journal.ROUNDING else exact - change[line]
        rating[seat[line]] += change[line]
        after[line] = rating[seat[line]]

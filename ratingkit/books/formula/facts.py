"""The values of the names in a line that are known before any game is rated."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ratingkit.books.formula.lanes import Lanes
from ratingkit.engine.schedule import Schedule, float_column
from ratingkit.engine.user_columns import (
    BOOKKEEPING,
    NOTHING,
    ages,
    column_names,
    header_of,
    missing_column_notes,
    player_cells,
    players_headers,
)
from ratingkit.expressions.assembly import Cells, Inputs, encode_inputs
from ratingkit.expressions.compiler import per_game_name_message
from ratingkit.expressions.names import BUILT_IN, OPPONENT, canonical, without_opponent_prefix
from ratingkit.expressions.program import Program, Step
from ratingkit.expressions.syntax import error_at, fold_text
from ratingkit.history.vocabulary import BLACK_PLAYER
from ratingkit.kernel import Floats, Ints
from ratingkit.text.language import Message, msg

_CACHED_PROGRAMS = 4
"""How many programs' inputs are cached. They can be large."""
_BUILT_IN_SOURCES = ("rating", "games", "peak")
_MAY_BE_ABSENT = ("neutral", BLACK_PLAYER)
"""Columns whose absence calls for no remark."""


@dataclass(eq=False)
class Facts:
    """The inputs that a history gives to formulas, by lane.

    `period` is the number of each lane's period, and `first_row` and `first_day` are that period's.
    """

    schedule: Schedule
    lanes: Lanes
    period: Ints
    first_row: Ints
    first_day: Ints

    def __post_init__(self) -> None:
        self.inputs = lru_cache(_CACHED_PROGRAMS)(self._inputs)

    def _inputs(self, program: Program) -> Inputs:
        list(self.remarks(program))  # raises at a name that cannot be used
        return encode_inputs(program, self.fetch, len(self.lanes.seat))

    @cached_property
    def headers(self) -> tuple[list[str], list[str]]:
        """The headers of the games table, and those of the players table."""
        return [str(name) for name in self.schedule.history.games], players_headers(self.schedule)

    def fetch(self, step: Step) -> Cells | None:
        """Return the values of a column or a built-in name, or None if they depend on the replay."""
        name = str(step.what)
        if step.operation == "column":
            candidates = self.columns(name)
            return candidates[0] if candidates else self.missing_column(name)
        if (base_name := name.removeprefix(OPPONENT)) in ("age", "idle"):
            figures = ages(self.schedule, self.lanes.seat, self.first_day) if base_name == "age" else self.idle_days()
            return Cells(pd.Series(figures), None, self.opponent_values if base_name != name else None)
        values = self.game_values(name)
        return None if values is None else Cells(pd.Series(values))

    def game_values(self, name: str) -> Floats | Ints | None:
        """Return each lane's value of a built-in name that the games alone determine, or None for any other."""
        lanes, games = self.lanes, self.schedule.history.games
        if name in ("scored", "conceded", "margin"):
            first, second = (float_column(games, side)[lanes.row] for side in ("score1", "score2"))
            takes_first = (lanes.sign > 0) == (name == "scored")
            return np.abs(first - second) if name == "margin" else np.where(takes_first, first, second)
        if name == "score":
            result = self.schedule.pairings.result[lanes.row]
            return np.where(lanes.sign > 0, result, 1 - result)
        if name == "side":
            return lanes.sign.astype(np.int32)
        if name == "members":
            return np.bincount(self.sides)[self.sides].astype(np.int32)
        if name == "played":
            player = self.period.astype(np.int64) * len(self.schedule) + lanes.seat
            sizes = np.diff(np.flatnonzero(np.diff(player, prepend=-1, append=-1)))
            return np.repeat(sizes, sizes).astype(np.int32)
        return None

    @property
    def sides(self) -> Ints:
        """A number for each lane's side of its game. The other side's differs in the last bit."""
        return (2 * self.lanes.row + (self.lanes.sign < 0)).astype(np.int32)

    def opponent_values(self, figures: Floats, is_text: bool) -> Floats:
        """Return the other side's value for each lane: for a team, the mean, or the text that its members share."""
        sides = self.sides
        mean = (np.bincount(sides, figures) / np.maximum(np.bincount(sides), 1)).astype(np.float64)
        if is_text:
            mean[sides[figures != mean[sides]]] = np.nan
        return np.take(mean, sides ^ 1)

    def idle_days(self) -> Floats:
        """Days from each player's last rated game before the period to the period's first day."""
        seat, days = self.lanes.seat.astype(np.int64), self.schedule.pairings.day
        if not self.schedule.history.dated or not len(seat):
            return np.full(len(seat), np.nan)
        played = np.sort(seat * len(days) + self.lanes.row)
        before = np.searchsorted(played, seat * len(days) + self.first_row) - 1
        earlier_seat, row = np.divmod(played[before], len(days))
        return np.where((before >= 0) & (earlier_seat == seat), self.first_day - days[row], np.nan)

    def columns(self, name: str) -> list[Cells]:
        """The columns that a name can mean: the games' first, then the players'."""
        games, lanes = self.schedule.history.games, self.lanes
        games_header, pair, players_header, is_opponents = self.find_headers(name)
        candidates = [Cells(games[games_header], lanes.row)] if games_header else []
        if pair:
            both = pd.concat([games[header] for header in pair], ignore_index=True)
            candidates.append(Cells(both, lanes.row + len(games) * ((lanes.sign < 0) != is_opponents).astype(np.int32)))
        if players_header:
            cells = player_cells(self.schedule, players_header, lanes.seat)
            candidates.append(cells._replace(pooled=self.opponent_values if is_opponents else None))
        return candidates

    def find_headers(self, name: str) -> tuple[str | None, list[str], str | None, bool]:
        """Return where a name is found, and whose value it means.

        The result is its header in the games table, its pair of headers there (ending in 1 and 2), its header in the
        players table, and whether it refers to the opponent.
        """
        in_games, in_players = self.headers
        # An exact header wins over an alias of another: the players' rd is not the games' round.
        games_table, players_table = ("", "") if header_of(name, [*in_games, *in_players], "") else ("games", "players")
        games_header = header_of(name, in_games, games_table)
        base_name = (
            None if games_header or header_of(name, in_players, players_table) else without_opponent_prefix(name)
        )
        side_headers = (header_of((base_name or name) + side, in_games, games_table) for side in "12")
        pair = [header for header in side_headers if header]
        players_header = header_of(base_name or name, in_players, players_table)
        if players_header in ("player", "id"):  # these describe the player, whichever table has them
            return None, [], players_header, bool(base_name)
        if games_header in ("list", "date"):  # in the players table they say what a row is about
            return games_header, [], None, False
        return games_header, pair if len(pair) == 2 and not games_header else [], players_header, bool(base_name)

    def missing_column(self, name: str) -> Cells:
        """Return the stand-in for a column that the history lacks: blanks, or zeros for `neutral`."""
        column = NOTHING.fillna(0) if header_of(name, ["neutral"], "games") else NOTHING
        return Cells(column, np.zeros(len(self.lanes.seat), np.int32))

    def remarks(self, program: Program) -> Iterator[Message]:
        """Yield notes on the names that a program uses, and raise an error for a name that cannot be used."""
        missing = []
        for reference in program.column_references:
            line, node = reference.line, reference.node
            games_header, pair, players_header, is_opponents = self.find_headers(fold_text(node.text))
            if (games_header or pair) and players_header:
                problem = msg('both the games and the players have a column "{name}". Rename one.', name=node.text)
                raise error_at(line.name, line.text, node.start, problem)
            if not reference.in_game and (games_header or pair or (is_opponents and players_header)):
                raise error_at(line.name, line.text, node.start, per_game_name_message(node.text))
            if not (games_header or pair or players_header or header_of(node.text, _MAY_BE_ABSENT, "games")):
                missing.append(reference)
        defined = [source.name for source in program.sources]
        russian = [name.russian for name in BUILT_IN.values()]
        yield from missing_column_notes(missing, [*defined, *BUILT_IN, *russian, *column_names(self.schedule)])
        for header in (*self.headers[0], *self.headers[1]):
            if canonical(header) in BUILT_IN and header not in (*BOOKKEEPING, *_BUILT_IN_SOURCES):
                yield msg('The column "{name}" has a built-in name. In a line, write it as [{name}].', name=header)

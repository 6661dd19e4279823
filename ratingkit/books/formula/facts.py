"""What the names in a line stand for, where that is known before any game is rated."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ratingkit.books.formula.lanes import Lanes
from ratingkit.engine.schedule import Schedule, figures_of
from ratingkit.engine.user_columns import (
    BOOKKEEPING,
    NOTHING,
    ages,
    column_names,
    header_of,
    lacking,
    of_players,
    players_headers,
)
from ratingkit.expressions.assembly import Cells, Inputs, inputs_of
from ratingkit.expressions.compiler import of_one_game
from ratingkit.expressions.names import BUILT_IN, OPPONENT, canonical, without_opponent_prefix
from ratingkit.expressions.program import Program, Step
from ratingkit.expressions.syntax import error_at, folded
from ratingkit.history.vocabulary import BLACK_PLAYER
from ratingkit.kernel import Floats, Ints
from ratingkit.text.language import Message, msg

_PROGRAMS_KEPT = 4
"""What a program takes from a history is kept for only so many, as it can be large."""
_FEED_BUILT_INS = ("rating", "games", "peak")
_MAY_BE_ABSENT = ("neutral", BLACK_PLAYER)
"""Columns whose absence calls for no remark."""


@dataclass(eq=False)
class Facts:
    """`first_row` and `first_day` are those of each lane's period, and `period` is its number."""

    schedule: Schedule
    lanes: Lanes
    period: Ints
    first_row: Ints
    first_day: Ints

    def __post_init__(self) -> None:
        self.inputs = lru_cache(_PROGRAMS_KEPT)(self._inputs)

    def _inputs(self, program: Program) -> Inputs:
        list(self.remarks(program))  # raises at a name that cannot be used
        return inputs_of(program, self.fetch, len(self.lanes.seat))

    @cached_property
    def headers(self) -> tuple[list[str], list[str]]:
        """Those of the games and those of the players."""
        return [str(name) for name in self.schedule.history.games], players_headers(self.schedule)

    def fetch(self, step: Step) -> Cells | None:
        name = str(step.what)
        if step.operation == "column":
            found = self.columns(name)
            return found[0] if found else self.no_column(name)
        if (own := name.removeprefix(OPPONENT)) in ("age", "idle"):
            figures = ages(self.schedule, self.lanes.seat, self.first_day) if own == "age" else self.idle()
            return Cells(pd.Series(figures), None, self.across if own != name else None)
        known = self.of_game(name)
        return None if known is None else Cells(pd.Series(known))

    def of_game(self, name: str) -> Floats | Ints | None:
        lanes, games = self.lanes, self.schedule.history.games
        if name in ("scored", "conceded", "margin"):
            first, second = (figures_of(games, side)[lanes.row] for side in ("score1", "score2"))
            takes_first = (lanes.side > 0) == (name == "scored")
            return np.abs(first - second) if name == "margin" else np.where(takes_first, first, second)
        if name == "score":
            result = self.schedule.pairings.result[lanes.row]
            return np.where(lanes.side > 0, result, 1 - result)
        if name == "side":
            return lanes.side.astype(np.int32)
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
        return (2 * self.lanes.row + (self.lanes.side < 0)).astype(np.int32)

    def across(self, figures: Floats, is_text: bool) -> Floats:
        """The other side's figure: of a team, the mean, or the text that its members share."""
        sides = self.sides
        mean = (np.bincount(sides, figures) / np.maximum(np.bincount(sides), 1)).astype(np.float64)
        if is_text:
            mean[sides[figures != mean[sides]]] = np.nan
        return np.take(mean, sides ^ 1)

    def idle(self) -> Floats:
        """Days from each player's last rated game before the period to the period's first day."""
        seat, days = self.lanes.seat.astype(np.int64), self.schedule.pairings.day
        if not self.schedule.history.dated or not len(seat):
            return np.full(len(seat), np.nan)
        played = np.sort(seat * len(days) + self.lanes.row)
        before = np.searchsorted(played, seat * len(days) + self.first_row) - 1
        whose, row = np.divmod(played[before], len(days))
        return np.where((before >= 0) & (whose == seat), self.first_day - days[row], np.nan)

    def columns(self, name: str) -> list[Cells]:
        """The columns that a name can mean: the games' first, then the players'."""
        games, lanes = self.schedule.history.games, self.lanes
        own_header, pair, players_header, is_opponents = self.located(name)
        found = [Cells(games[own_header], lanes.row)] if own_header else []
        if pair:
            both = pd.concat([games[header] for header in pair], ignore_index=True)
            found.append(Cells(both, lanes.row + len(games) * ((lanes.side < 0) != is_opponents).astype(np.int32)))
        if players_header:
            cells = of_players(self.schedule, players_header, lanes.seat)
            found.append(cells._replace(pooled=self.across if is_opponents else None))
        return found

    def located(self, name: str) -> tuple[str | None, list[str], str | None, bool]:
        """A name's header in the games, its pair of headers there, its header in the players, and whose it is."""
        of_games, of_people = self.headers
        # A header as it is written comes before another's spelling: the players' rd is not the games' round.
        games, players = ("", "") if header_of(name, [*of_games, *of_people], "") else ("games", "players")
        whole = header_of(name, of_games, games)
        own = None if whole or header_of(name, of_people, players) else without_opponent_prefix(name)
        found = (header_of((own or name) + side, of_games, games) for side in "12")
        pair = [header for header in found if header]
        players_header = header_of(own or name, of_people, players)
        if players_header in ("player", "id"):  # a person's own, in whichever table it stands
            return None, [], players_header, bool(own)
        if whole in ("list", "date"):  # in the players table they say what a row is about
            return whole, [], None, False
        return whole, pair if len(pair) == 2 and not whole else [], players_header, bool(own)

    def no_column(self, name: str) -> Cells:
        column = NOTHING.fillna(0) if header_of(name, ["neutral"], "games") else NOTHING
        return Cells(column, np.zeros(len(self.lanes.seat), np.int32))

    def remarks(self, program: Program) -> Iterator[Message]:
        """Notes on the names that a program uses. A name that cannot be used is an error."""
        missing = []
        for mention in program.mentions:
            line, node = mention.line, mention.node
            whole, pair, players_header, is_opponents = self.located(folded(node.text))
            if (whole or pair) and players_header:
                problem = msg('both the games and the players have a column "{name}". Rename one.', name=node.text)
                raise error_at(line.name, line.text, node.start, problem)
            if not mention.in_game and (whole or pair or (is_opponents and players_header)):
                raise error_at(line.name, line.text, node.start, of_one_game(node.text))
            if not (whole or pair or players_header or header_of(node.text, _MAY_BE_ABSENT, "games")):
                missing.append(mention)
        own = [source.name for source in program.sources]
        russian = [name.russian for name in BUILT_IN.values()]
        yield from lacking(missing, [*own, *BUILT_IN, *russian, *column_names(self.schedule)])
        for header in (*self.headers[0], *self.headers[1]):
            if canonical(header) in BUILT_IN and header not in (*BOOKKEEPING, *_FEED_BUILT_INS):
                yield msg('The column "{name}" has a built-in name. In a line, write it as [{name}].', name=header)

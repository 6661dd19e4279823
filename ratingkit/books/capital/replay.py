"""The loop of the capital difference: game by game, with earlier games rescaled when they are next needed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.capital.clauses import rate_game, rescale
from ratingkit.books.capital.keys import Rules
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.journal import (
    FIRST_SYSTEM_REASON,
    GAME,
    RATED,
    RESCALING,
    UNPLAYED,
    Journal,
    mark,
    place_of,
    record,
)
from ratingkit.engine.schedule import Pairings, played_scores
from ratingkit.history import History
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints, Records, column, kernel, loop, records
from ratingkit.text.language import msg

NO_CAPITAL = FIRST_SYSTEM_REASON


class Player:
    """A player's state: the `shares` of T that they have won, the T last scaled to (`basis`), and their list."""

    shares: float
    basis: float
    list: int


class Largest:
    """The largest game on a list: its total capital T, and its row."""

    total: float
    row: int


class State(NamedTuple):
    """What the loop updates: each seat's rating, games and shares of T, and each list's largest game."""

    rating: Floats
    games: Floats
    players: Records[Player]
    largest: Records[Largest]


def capitals(history: History) -> tuple[Floats, Floats]:
    """Return both players' capitals in each row. Raise `InputError` if a played game lacks one."""
    first, second = played_scores(history)
    history.refuse(
        np.isnan(first + second), msg("this game needs both players' capitals. Add the columns capital1 and capital2.")
    )
    return first, second


@kernel
def _rescale_player(book: Compiled, pairings: Pairings, state: State, journal: Journal, seat: int) -> None:
    """Rescale a player's earlier games to the current T. Doing so only when needed keeps the cost linear."""
    player = state.players[seat]
    largest = state.largest[player.list]
    if player.basis != largest.total and player.shares:
        day = pairings.day[largest.row]
        scaling = rescale(state.rating[seat], player.shares, player.basis, largest.total)
        record(journal, place_of(day, largest.row, in_force(book, day)), seat, RESCALING, scaling.change, scaling)
        state.rating[seat] += scaling.change
    player.basis = largest.total


@loop
def _rate_games(
    book: Compiled,
    pairings: Pairings,
    game_capitals: tuple[Floats, Floats],
    state: State,
    journal: Journal,
    start: int,
    end: int,
) -> None:
    """Rate a range of rows in order, and then rescale every player to their list's current T."""
    for row in range(start, end):
        first, second = game_capitals[0][row], game_capitals[1][row]
        if first + second == 0:
            mark(journal, row, NO_CAPITAL if pairings.outcome[row] == PLAYED else UNPLAYED, np.nan)
            continue
        mark(journal, row, RATED, np.nan)
        rules: Rules = in_force(book, pairings.day[row])
        largest = state.largest[state.players[pairings.first[row]].list]
        if first + second > largest.total:
            largest.total, largest.row = first + second, row
        for seat, capital, other_capital in (
            (pairings.first[row], first, second),
            (pairings.second[row], second, first),
        ):
            _rescale_player(book, pairings, state, journal, seat)
            game = rate_game(rules, state.rating[seat], capital, other_capital, largest.total)
            record(journal, place_of(pairings.day[row], row, rules), seat, GAME, game.change, game)
            state.rating[seat] += game.change
            state.games[seat] += 1
            journal.moved[0] += abs(game.change)
            if rules.scaled:
                state.players[seat].shares += game.change / largest.total
    if end > start:
        for seat in range(len(state.rating)):
            _rescale_player(book, pairings, state, journal, seat)


class CapitalEngine(Engine):
    """The replay of the capital difference, which rates game by game from both players' capitals."""

    def prepare(self) -> None:
        """Read each game's capitals, and create the loop's state."""
        self.capitals = self.cached("capitals", lambda: capitals(self.history))
        players = records(Player, len(self.schedule), list=self.schedule.seat_list)
        self.state = State(self.rating, self.games, players, records(Largest, len(self.schedule.lists.names)))

    def advance(self, moment: int) -> None:
        """Rate the games that have been played by a moment."""
        rows = self.take_range(self.rows_until(moment))
        _rate_games(self.compiled, self.pairings, self.capitals, self.state, self.journal, *rows)

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        """Forget these players' earlier games, so that a larger game does not rescale a decided rating."""
        column(self.state.players, "shares")[seats] = 0

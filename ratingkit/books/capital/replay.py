"""The loop of the capital difference: game by game, with earlier games rescaled when they are next needed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.books.capital.clauses import rate_game, rescale
from ratingkit.books.capital.keys import Rules
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.journal import GAME, OWN_REASON, RATED, RESCALING, UNPLAYED, Journal, mark, place_of, record
from ratingkit.engine.schedule import Pairings, played_scores
from ratingkit.history import History
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints, Records, column, kernel, loop, records
from ratingkit.text.language import msg

NO_CAPITAL = OWN_REASON


class Player:
    """Their games' `shares` of T, the T that their rating was last scaled to, and their list."""

    shares: float
    basis: float
    list: int


class Largest:
    """A list's T, and the row that set it."""

    total: float
    row: int


class State(NamedTuple):
    rating: Floats
    games: Floats
    players: Records[Player]
    largest: Records[Largest]


def capitals(history: History) -> tuple[Floats, Floats]:
    first, second = played_scores(history)
    history.refuse(np.isnan(first + second), msg("a played game needs both capitals. Give capital1 and capital2."))
    return first, second


@kernel
def _catch_up(book: Compiled, pairings: Pairings, state: State, journal: Journal, seat: int) -> None:
    """Bring a player's earlier games up to the largest. Doing so only when needed keeps the cost linear."""
    player = state.players[seat]
    largest = state.largest[player.list]
    if player.basis != largest.total and player.shares:
        day, scaling = (
            pairings.day[largest.row],
            rescale(state.rating[seat], player.shares, player.basis, largest.total),
        )
        record(journal, place_of(day, largest.row, in_force(book, day)), seat, RESCALING, scaling.change, scaling)
        state.rating[seat] += scaling.change
    player.basis = largest.total


@loop
def _game_by_game(
    book: Compiled,
    pairings: Pairings,
    both: tuple[Floats, Floats],
    state: State,
    journal: Journal,
    start: int,
    end: int,
) -> None:
    for row in range(start, end):
        first, second = both[0][row], both[1][row]
        if first + second == 0:
            mark(journal, row, NO_CAPITAL if pairings.outcome[row] == PLAYED else UNPLAYED, np.nan)
            continue
        mark(journal, row, RATED, np.nan)
        rules: Rules = in_force(book, pairings.day[row])
        largest = state.largest[state.players[pairings.first[row]].list]
        if first + second > largest.total:
            largest.total, largest.row = first + second, row
        for seat, own, opponent in ((pairings.first[row], first, second), (pairings.second[row], second, first)):
            _catch_up(book, pairings, state, journal, seat)
            game = rate_game(rules, state.rating[seat], own, opponent, largest.total)
            record(journal, place_of(pairings.day[row], row, rules), seat, GAME, game.change, game)
            state.rating[seat] += game.change
            state.games[seat] += 1
            journal.moved[0] += abs(game.change)
            if rules.scaled:
                state.players[seat].shares += game.change / largest.total
    if end > start:
        for seat in range(len(state.rating)):
            _catch_up(book, pairings, state, journal, seat)


class CapitalEngine(Engine):
    def prepare(self) -> None:
        self.capitals = self.kept("capitals", lambda: capitals(self.history))
        players = records(Player, len(self.schedule), list=self.schedule.seat_list)
        self.state = State(self.rating, self.games, players, records(Largest, len(self.schedule.lists.names)))

    def advance(self, moment: int) -> None:
        rows = self.stretch(self.rows_until(moment))
        _game_by_game(self.compiled, self.pairings, self.capitals, self.state, self.journal, *rows)

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        column(self.state.players, "shares")[seats] = 0

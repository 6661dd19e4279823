"""The scaled capital difference."""

from typing import Any, NamedTuple

import numpy as np

from ratingkit.engine import journal as lines
from ratingkit.engine.compiled import Compiled, in_force
from ratingkit.engine.engine import Engine
from ratingkit.engine.journal import Journal, mark, place_of, record
from ratingkit.engine.schedule import Pairings, figures_of
from ratingkit.history import History
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Floats, Ints, kernel, loop
from ratingkit.text.language import msg


class Game(NamedTuple):
    before: float
    own: float
    opponent: float
    largest: float
    factor: float
    scaled: float


class Rescaling(NamedTuple):
    before: float
    shares: float
    old: float
    new: float


class State(NamedTuple):
    """Of each seat: its games' `shares` of T, and the T in its rating. Of each list: T, and the row that set it."""

    rating: Floats
    games: Floats
    shares: Floats
    basis: Floats
    seat_list: Ints
    largest: Floats
    largest_row: Ints


@kernel
def difference(own: Any, opponent: Any, largest: Any, scaled: float) -> Any:
    """One game's part of D: (own − opponent's) / (own + opponent's) × T, or by the old formula the difference."""
    return (own - opponent) / (own + opponent) * largest if scaled else own - opponent


def capitals(history: History) -> tuple[Floats, Floats]:
    """Both players' capitals, in which a debt counts as 0, and so does all of a game that was not played."""
    first, second = figures_of(history.games, "score1"), figures_of(history.games, "score2")
    played = history.outcomes == PLAYED
    return np.where(played, np.maximum(first, 0), 0), np.where(played, np.maximum(second, 0), 0)


def refuse_missing(history: History, rows: Any) -> None:
    history.refuse(rows, msg("a played game needs both capitals. Give capital1 and capital2."))


@kernel
def _rescale(book: Compiled, pairings: Pairings, state: State, journal: Journal, seat: int) -> None:
    """Bring a player's earlier games up to the largest. Doing so only when needed keeps the cost linear."""
    largest, row = state.largest[state.seat_list[seat]], state.largest_row[state.seat_list[seat]]
    if state.basis[seat] != largest and state.shares[seat]:
        change = state.shares[seat] * (largest - state.basis[seat])
        place = place_of(pairings.day[row], row, in_force(book, pairings.day[row]))
        record(
            journal,
            place,
            seat,
            lines.RESCALING,
            change,
            Rescaling(state.rating[seat], state.shares[seat], state.basis[seat], largest),
        )
        state.rating[seat] += change
    state.basis[seat] = largest


@loop
def _game_by_game(
    book: Compiled,
    pairings: Pairings,
    capital1: Floats,
    capital2: Floats,
    state: State,
    journal: Journal,
    start: int,
    end: int,
) -> None:
    for row in range(start, end):
        first, second = capital1[row], capital2[row]
        if first + second == 0:
            mark(journal, row, lines.NO_CAPITAL if pairings.outcome[row] == PLAYED else lines.UNPLAYED, np.nan)
            continue
        mark(journal, row, lines.RATED, np.nan)
        rules, own_list = in_force(book, pairings.day[row]), state.seat_list[pairings.first[row]]
        if first + second > state.largest[own_list]:
            state.largest[own_list], state.largest_row[own_list] = first + second, row
        largest = state.largest[own_list]
        for seat, own, opponent in ((pairings.first[row], first, second), (pairings.second[row], second, first)):
            _rescale(book, pairings, state, journal, seat)
            change = rules.factor * difference(own, opponent, largest, rules.scaled)
            working = Game(state.rating[seat], own, opponent, largest, rules.factor, rules.scaled)
            record(journal, place_of(pairings.day[row], row, rules), seat, lines.GAME, change, working)
            state.rating[seat] += change
            state.shares[seat] += rules.scaled * change / largest
            state.games[seat] += 1
            journal.moved[0] += abs(change)
    for seat in range(len(state.rating) if end > start else 0):
        _rescale(book, pairings, state, journal, seat)


class Capital(Engine):
    forecasts = False

    def prepare(self) -> None:
        self.capitals = self.kept("capitals", self._capitals)
        seats, lists = len(self.schedule), len(self.schedule.lists.names)
        own_list = self.schedule.seat_list.astype(np.int32)
        self.state = State(
            self.rating,
            self.games,
            np.zeros(seats),
            np.zeros(seats),
            own_list,
            np.zeros(lists),
            np.zeros(lists, np.int32),
        )

    def advance(self, moment: int) -> None:
        _game_by_game(
            self.compiled,
            self.pairings,
            *self.capitals,
            self.state,
            self.journal,
            *self.stretch(self.rows_until(moment)),
        )

    def on_decision(self, day: int, seats: Any, listed: Any) -> None:
        self.state.shares[seats] = 0

    def _capitals(self) -> tuple[Floats, Floats]:
        first, second = capitals(self.history)
        refuse_missing(self.history, np.isnan(first + second))
        return first, second


ENGINE = Capital

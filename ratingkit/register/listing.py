"""Lists a register's games, so that the user can pick one to correct."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ratingkit.approvals.games import result_texts
from ratingkit.history import History
from ratingkit.history.cells import cell_text
from ratingkit.history.events import codes_of
from ratingkit.kernel import Flags
from ratingkit.register.corrections import GameQuery, When
from ratingkit.register.register import Register
from ratingkit.text.language import say

MOST_GAMES = 5000


def games_of(register: Register, players: Sequence[str] = ()) -> pd.DataFrame:
    """Return the games that all these players were in, latest first, each with its result as it counts now.

    Voided games are included. The index holds the rows that `query_for_row` takes.
    """
    reading = register.store.reading()
    history = reading.uncorrected
    wanted = codes_of(history.games, "player2") >= 0
    for player in players:
        wanted &= _plays_in(history, player)
    games = history.games.iloc[np.flatnonzero(wanted)[: -MOST_GAMES - 1 : -1]]
    table = games[[name for name in ("date", "event", "round", "player1", "player2") if name in games]]
    results = pd.Series(result_texts(games), games.index, "str")
    for row, after, _ in reading.located.values():
        if row in results.index:
            results[row] = say("{result}, corrected", result=after) if after else say("cancelled")
    return table.dropna(axis="columns", how="all").assign(result=results)


def query_for_row(history: History, row: int) -> GameQuery:
    """Return the query that identifies the game in a row, in the terms that `Register.correct` takes."""
    games = history.games.iloc[: row + 1]
    game = history.games.iloc[row]
    pair = [game["player1"], game["player2"]]
    meetings = games[games["player1"].isin(pair) & games["player2"].isin(pair)]
    occasions = meetings.reindex(columns=["date", "event", "round"]).astype(object).map(cell_text)
    _, event, round_name = occasion = occasions.iloc[-1]
    day = game["date"].date() if history.dated else None
    return GameQuery((pair[0], pair[1]), When(day, event, round_name), int((occasions == occasion).all(axis=1).sum()))


def _plays_in(history: History, player: str) -> Flags:
    person = history.find(player)
    teams = [len(history.people) + number for number, members in enumerate(history.teams) if person in members]
    first, second = (np.isin(codes_of(history.games, side), [person, *teams]) for side in ("player1", "player2"))
    return first | second

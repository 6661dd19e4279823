"""A register's games as a list to pick one from."""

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
    """The games that all these players were in, latest first, each with its result as it counts now.

    Voided games are among them. The index is what `sought_at` takes.
    """
    reading = register.store.reading()
    given = reading.given
    wanted = codes_of(given.games, "player2") >= 0
    for player in players:
        wanted &= _plays_in(given, player)
    games = given.games.iloc[np.flatnonzero(wanted)[: -MOST_GAMES - 1 : -1]]
    table = games[[name for name in ("date", "event", "round", "player1", "player2") if name in games]]
    results = pd.Series(result_texts(games), games.index, "str")
    for row, after, _ in reading.located.values():
        if row in results.index:
            results[row] = say("{result}, corrected", result=after) if after else say("voided")
    return table.dropna(axis="columns", how="all").assign(result=results)


def sought_at(given: History, row: int) -> GameQuery:
    """What tells a game from all others, as `Register.correct` takes it."""
    games, game = given.games.iloc[: row + 1], given.games.iloc[row]
    pair = [game["player1"], game["player2"]]
    met = games[games["player1"].isin(pair) & games["player2"].isin(pair)]
    where = met.reindex(columns=["date", "event", "round"]).astype(object).map(cell_text)
    _, event, of_round = own = where.iloc[-1]
    day = game["date"].date() if given.dated else None
    return GameQuery((pair[0], pair[1]), When(day, event, of_round), int((where == own).all(axis=1).sum()))


def _plays_in(history: History, player: str) -> Flags:
    person = history.find(player)
    teams = [len(history.people) + number for number, members in enumerate(history.teams) if person in members]
    first, second = (np.isin(codes_of(history.games, side), [person, *teams]) for side in ("player1", "player2"))
    return first | second

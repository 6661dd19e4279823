"""Scoring for an event's standings: a point for each match, with D as the tie-break."""

import numpy as np
import pandas as pd

from ratingkit.books.capital.clauses import difference
from ratingkit.books.capital.replay import capitals
from ratingkit.days import day_date
from ratingkit.engine.systems import Scores
from ratingkit.history import History
from ratingkit.history.events import codes_of, group_ids
from ratingkit.history.outcomes import DOUBLE_FORFEIT, PLAYED
from ratingkit.rules import RuleBook


def scores(event: History, book: RuleBook) -> Scores:
    """Return each row's points and tie-break for the standings.

    A match is one pair's games in a round. A positive D wins it, and with no game played its forfeits decide.
    """
    rules, games = book.values_on(day_date(event.days[0])), event.games
    capital1, capital2 = capitals(event)
    largest = max((capital1 + capital2).max(), 1e-300)
    contested = event.outcomes != DOUBLE_FORFEIT
    with np.errstate(invalid="ignore"):
        lead = np.nan_to_num(difference(capital1, capital2, largest, rules["scaled"]))
    result = games["result"].to_numpy()
    if rules["points_for"] == "game":
        return Scores(result * contested, 1.0 * contested, lead)
    first, second = codes_of(games, "player1"), codes_of(games, "player2")
    rounds = pd.factorize(games.get("round", np.zeros(len(games))))[0]
    byes = np.where(second < 0, np.arange(len(games)), 0)
    match = group_ids(np.minimum(first, second), np.maximum(first, second), rounds, byes)
    sign = np.where(first < second, 1, -1)
    by_capital = np.sign((np.bincount(match, sign * lead) / largest).round(9))
    by_forfeit = np.sign(np.bincount(match, np.where(contested, sign * (2 * result - 1), 0)))
    won = np.where(np.bincount(match, event.outcomes == PLAYED) > 0, by_capital, by_forfeit)
    stake = contested / np.maximum(np.bincount(match, contested)[match], 1)
    return Scores(stake * (1 + sign * won[match]) / 2, stake, lead)

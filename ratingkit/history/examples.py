"""Reads games back in sentences, so that their owner can see that a file was understood."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions
from ratingkit.history.model import History
from ratingkit.history.outcomes import BYE, DOUBLE_FORFEIT, FORFEIT, NOT_RATED, PLAYED
from ratingkit.text.language import Message, Text, msg

_MOST_EXAMPLES = 4
_FEWEST_EXAMPLES = 2


class Example(NamedTuple):
    """One row of a file, and what it was taken to say."""

    place: Text
    row: int
    sentence: Message
    day: date | None = None


def game_examples(history: History, rows: Positions) -> list[Example]:
    """Describe a few of these games: the first of each kind, such as a win of either side, a draw and a forfeit."""
    places = history.places["games"]
    rows = rows[np.lexsort((places.row[rows], places.file[rows]))]
    outcome = history.outcomes[rows]
    result = history.games["result"].to_numpy()[rows]
    firsts = np.unique(np.where(outcome == PLAYED, -1 - result, outcome), return_index=True)[1]
    # A win shows best whether the sides are right, so wins come first.
    is_win = (outcome == PLAYED) & (result != 0.5)
    chosen = sorted({*firsts, *range(len(rows))[:_FEWEST_EXAMPLES]}, key=lambda index: (not is_win[index], index))
    examples = []
    for row in rows[chosen[:_MOST_EXAMPLES]]:
        game = history.games.iloc[row]
        day = game["date"].date() if history.dated else None
        sentence = _sentence(game, history.outcomes[row])
        examples.append(Example(places.files[places.file[row]], int(places.row[row]), sentence, day))
    return examples


def rating_examples(history: History, rows: Positions) -> list[Example]:
    """Describe the first few of these rows of the players table."""
    places = history.places["players"]
    ratings = history.listed.reindex(columns=["rating", "elo", "old_rating"]).iloc[rows[:_MOST_EXAMPLES]]
    examples = []
    for row, rating in zip(rows, ratings.bfill(axis=1)["rating"], strict=False):
        name = history.listed["player"].iloc[row]
        sentence = msg("{name} has a rating of {rating}", name=name, rating=rating)
        if np.isnan(rating):
            sentence = msg("{name} has no rating", name=name)
        examples.append(Example(places.files[places.file[row]], int(places.row[row]), sentence))
    return examples


def _sentence(game: "pd.Series[float]", outcome: int) -> Message:
    """Say what happened in one game, with the winner first."""
    sides = "21" if game["result"] == 0 and outcome not in (BYE, DOUBLE_FORFEIT, NOT_RATED) else "12"
    names = {"first": game["player" + sides[0]], "second": game["player" + sides[1]]}
    unplayed = {
        BYE: msg("{first} had no opponent", **names),
        FORFEIT: msg("{first} won by forfeit against {second}", **names),
        DOUBLE_FORFEIT: msg("{first} and {second} both forfeited", **names),
        NOT_RATED: msg("{first} and {second}: not rated", **names),
    }
    if outcome in unplayed:
        return unplayed[outcome]
    played = (
        msg("{first} drew with {second}", **names) if game["result"] == 0.5 else msg("{first} beat {second}", **names)
    )
    scores = [game.get("score" + side, np.nan) for side in sides]
    if np.isnan(scores).any():
        return played
    return Message("{played}, {first}–{second}", {"played": played, "first": scores[0], "second": scores[1]})

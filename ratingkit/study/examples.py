"""Small calculations with no file. Each makes a history of its own, and the ordinary replay rates it."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book, Run, replay
from ratingkit.errors import InputError
from ratingkit.history import read_history
from ratingkit.rules import load_rules
from ratingkit.text.language import Message, msg, say

DAY = "2026-03-14"


def one_event(
    book: Book,
    rating: float | None,
    opponents: Sequence[Any],
    scores: Sequence[Any],
    *,
    format: str = "swiss",
    **details: Any,
) -> Run:
    """One player's event, from the opponents' ratings and the scores against them. The player is the first person.

    `details` are the player's other columns, such as `games` or `birth_year`.

    >>> run = one_event("backgammon", 2337, [2312] * 9, [1] * 6 + [0.5, 0, 0])
    >>> int(run.ratings["rating"].max())
    2354
    """
    if not 0 < len(opponents) == len(scores) <= 200:
        raise InputError(msg("Give from 1 to 200 games, each with the opponent's rating and a result."))
    names = [say("Player"), *(say("Opponent {n}", n=number + 1) for number in range(len(opponents)))]
    rows = [(names[0], name, score) for name, score in zip(names[1:], scores, strict=True)]
    if format == "round-robin":  # the other games do not touch this player's figure
        rows += [(first, second, 0.5) for first, second in combinations(names[1:], 2)]
    games = pd.DataFrame(rows, columns=["player1", "player2", "result"]).assign(
        date=DAY, event=say("Event"), format=format
    )
    players = pd.DataFrame(
        [
            {"player": names[0], "rating": rating, **details},
            *({"player": n, "rating": r} for n, r in zip(names[1:], opponents, strict=True)),
        ]
    )
    return replay(read_history(games, players), book)


def spread(points: float, games: int) -> list[float]:
    """Results that add up to so many points."""
    if not 0 <= points <= games or points % 0.5:
        raise InputError(msg("Points go in halves, from 0 to the number of games."))
    return list(np.clip(points - np.arange(games), 0, 1))


def team_game(book: Book, first: Sequence[Any], second: Sequence[Any], score: float) -> Run:
    """One game of two teams, from their members' ratings."""
    sides = [[f"{letter}{number + 1}" for number in range(len(side))] for letter, side in (("A", first), ("B", second))]
    games = pd.DataFrame(
        {
            "player1": [" + ".join(sides[0])],
            "player2": " + ".join(sides[1]),
            "result": score,
            "format": "team",
            "date": DAY,
        }
    )
    return replay(read_history(games, pd.DataFrame({"player": sides[0] + sides[1], "rating": [*first, *second]})), book)


def capital_match(book: Book, capitals: Sequence[Sequence[Any]]) -> Run:
    games = pd.DataFrame(list(capitals), columns=["capital1", "capital2"])
    return replay(read_history(games.assign(player1=say("Player"), player2=say("Opponent"))), book)


def league_conversion(book: Book, old_rating: float, old_prizes: float) -> Run:
    players = pd.DataFrame({"player": [say("Player")], "old_rating": old_rating, "old_prizes": old_prizes})
    return replay(read_history(None, players), load_rules(book))


def working_of(run: Run) -> Explanation:
    """The steps of the player whom a small calculation is about, under its outcome, with no made-up dates."""
    engine = run.engine
    seat = int(np.argmax(engine.schedule.seat_player == 0))
    before, after = engine.start[seat], engine.totals(engine.on)[seat]
    if np.isnan(before + after):
        title = msg("No rating yet.") if np.isnan(after) else msg("The first rating is {rating}.", rating=after)
    else:
        title = msg(
            "The rating goes from {before} to {after} ({change:+}).", before=before, after=after, change=after - before
        )
    blocks = run.explain(engine.name(seat)).blocks[1:-1]
    return Explanation(
        title,
        [own._replace(heading=[part for part in own.heading if isinstance(part, Message)]) for own in blocks],
        run.book,
    )

"""Small calculations that need no file. An event becomes a small history, which the ordinary replay rates."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.days import Day, parse_day
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book, Run, replay
from ratingkit.errors import InputError
from ratingkit.io.reading import read_history
from ratingkit.io.table import TypedTable
from ratingkit.rules import load_rules
from ratingkit.study.tables import WIDTH_KEYS, expected_percents
from ratingkit.text.language import Message, msg, say

DAY = "2026-03-14"


def expected_score(book: Book, gap: formulas.Figures, rule: str = "expectation") -> formulas.Figures:
    """Return the score that a book's curve or table expects at a rating gap. No cap on the gap is applied.

    Args:
        book: The rules.
        gap: The player's rating minus the opponent's, as a number or an array.
        rule: The key of the rule that holds the curve or table.

    Returns:
        The expected share of the points, from 0 to 1, in the shape of `gap`.

    >>> print(expected_score("league", 71))
    0.6
    """
    book = load_rules(book)
    curve = book[rule]
    if rows := book.table_of(curve):
        return formulas.from_table(gap, rows)
    width = book[WIDTH_KEYS[curve]] if curve in WIDTH_KEYS else None
    return expected_percents(curve, np.ravel(gap), width).reshape(np.shape(gap)) / 100


def one_event(
    book: Book,
    rating: float | None,
    opponents: Sequence[float | str | None],
    scores: Sequence[float | str],
    *,
    format: str = "swiss",
    on: Day = DAY,
    **details: object,
) -> Run:
    """Rate one player's event from the opponents' ratings and the scores against them.

    Args:
        book: The rules.
        rating: The player's rating before the event, or None if they are unrated.
        opponents: Each opponent's rating.
        scores: The player's result against each opponent.
        format: The event's format, such as "swiss", "round-robin" or "duel".
        on: The day of the event.
        **details: The player's other columns, such as `games`, `birth_year` or `peak`.

    Returns:
        A `Run` in which the player is the first person. `working_of` explains it.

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
        date=parse_day(on).isoformat(), event=say("Event"), format=format
    )
    players = pd.DataFrame(
        [
            {"player": names[0], "rating": rating, **details},
            *({"player": name, "rating": opponent} for name, opponent in zip(names[1:], opponents, strict=True)),
        ]
    )
    return replay(read_history(TypedTable(say("Games"), games), TypedTable(say("Players"), players)), book)


def working_of(run: Run) -> Explanation:
    """Explain, step by step, the rating of the player in a run from `one_event`.

    Args:
        run: What `one_event` returned.

    Returns:
        An `Explanation` with no dates, whose title states the outcome.

    >>> print(working_of(one_event("league", 1160, [1089], [1], format="duel")).title)
    The rating goes from 1160 to 1168 (+8).
    """
    seat = int(np.argmax(run.schedule.seat_player == 0))
    before, after = run.state.start[seat], run.state.total[seat]
    if np.isnan(before):
        title = msg("No rating yet.") if np.isnan(after) else msg("The first rating is {rating}.", rating=after)
    elif np.isnan(after):
        title = msg("The rating of {before} falls under the floor, and the player becomes unrated.", before=before)
    else:
        title = msg(
            "The rating goes from {before} to {after} ({change:+}).", before=before, after=after, change=after - before
        )
    blocks = run.explain(run.schedule.player_name(seat)).blocks[1:-1]
    return Explanation(
        title,
        [block._replace(heading=[part for part in block.heading if isinstance(part, Message)]) for block in blocks],
        run.book,
    )

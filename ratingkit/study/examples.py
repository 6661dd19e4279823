"""Small calculations that need no file. An event becomes a small history, which the ordinary replay rates."""

from collections.abc import Sequence
from datetime import date
from itertools import combinations

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.days import Day, parse_day
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.schedule import float_column
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.history.cells import UnreadableCell, cell_text
from ratingkit.io.reading import read_history
from ratingkit.io.results import read_result
from ratingkit.io.table import TypedTable
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.result import sentences
from ratingkit.study.tables import WIDTH_KEYS, expected_percents
from ratingkit.text.language import Message, msg, say

DAY = "2026-03-14"
_GAMES, _PLAYERS = "games", "players"
_NO_RATING = msg("No rating yet.")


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
        opponents: Each opponent's rating, or None for an unrated one.
        scores: The player's result against each opponent.
        format: The event's format, such as "swiss", "round-robin" or "duel".
        on: The day of the event.
        **details: The player's other columns, such as `games`, `birth_year` or `peak`.

    Returns:
        A `Run` in which the player is the first person. `working_of` explains it.

    Raises:
        InputError: A figure cannot be used. The message names the game, and no table or key.

    >>> run = one_event("backgammon", 2337, [2312] * 9, [1] * 6 + [0.5, 0, 0])
    >>> int(run.ratings["rating"].max())
    2354
    """
    if not 0 < len(opponents) == len(scores) <= 200:
        raise InputError(msg("Type from 1 to 200 games, each with the opponent's rating and a result."))
    book, day = load_rules(book), parse_day(on)
    if book.begins and day < book.begins:
        raise InputError(
            msg("The rules “{book}” begin on {day}. Choose a later date.", book=book.title, day=book.begins)
        )
    for number, score in enumerate(scores, 1):
        if not _is_result(score):
            raise InputError(msg("Game {n}: a result is 1, ½ or 0.", n=number))
    names = [say("Player"), *(say("Opponent {n}", n=number + 1) for number in range(len(opponents)))]
    rows = [(names[0], name, score) for name, score in zip(names[1:], scores, strict=True)]
    if format == "round-robin":  # the other games do not touch this player's figure
        rows += [(first, second, 0.5) for first, second in combinations(names[1:], 2)]
    games = pd.DataFrame(rows, columns=["player1", "player2", "result"]).assign(
        date=day.isoformat(), event=say("Event"), format=format
    )
    players = pd.DataFrame(
        [
            {"player": names[0], "rating": rating, **details},
            *({"player": name, "rating": opponent} for name, opponent in zip(names[1:], opponents, strict=True)),
        ]
    )
    try:
        history = read_history(TypedTable(_GAMES, games), TypedTable(_PLAYERS, players))
        _check_ratings(book, day, float_column(history.listed, "rating"))
        return replay(history, book)
    except InputError as error:
        raise InputError(*map(_by_game, error.problems)) from None


def _is_result(score: object) -> bool:
    try:
        return not np.isnan(read_result(cell_text(score)).score)
    except UnreadableCell:
        return False


def _check_ratings(book: RuleBook, day: date, ratings: Floats) -> None:
    """Refuse a rating under the day's floor, and an event in which nobody can be rated. The player's comes first."""
    rules, why_unrated = book.values_on(day), system_of(book).why_unrated
    if book.has("floor") and rules["floor"] is not None and (too_low := ratings < rules["floor"]).any():
        remedy = (
            msg("Leave the box empty for an unrated player.")
            if too_low[0]
            else msg("Leave the box empty for an unrated opponent.")
        )
        raise InputError(
            msg("{book} has no ratings under {floor}. {remedy}", book=book.title, floor=rules["floor"], remedy=remedy)
        )
    if why_unrated and rules["start"] is None and np.isnan(ratings).all():
        raise InputError(sentences(_NO_RATING, why_unrated(rules, {})))


def _by_game(problem: Message) -> Message:
    """Reword a problem in a row of the two tables, which the caller never saw, to name the game or the player."""
    place, row, fault = (problem.arguments.get(name) for name in ("place", "row", "problem"))
    if not isinstance(row, int):
        return problem
    number = row if place == _GAMES else row - 1
    return (
        msg("Game {n}: {problem}", n=number, problem=fault) if number else msg("The player: {problem}", problem=fault)
    )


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
    if np.isnan(before) and np.isnan(after) and run.system.why_unrated:
        lines = run.lines(np.array([seat]), working=True)
        workings = dict(zip(lines.kind.tolist(), lines.figures[:, 1:].tolist(), strict=True))
        rules = run.book.timeline[lines.edition[-1]].values if workings else run.book.values_on(run.on or date.max)
        title = sentences(_NO_RATING, run.system.why_unrated(rules, workings))
    elif np.isnan(before):
        title = msg("The first rating is {rating}.", rating=after)
    elif np.isnan(after):
        title = msg(
            "The rating of {before} falls below the lowest possible one, so the player becomes unrated.", before=before
        )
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

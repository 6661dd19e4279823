"""Seeded questions for a class. The ordinary replay gives each answer and its working."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ratingkit import formulas
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.errors import InputError
from ratingkit.history.cells import parse_typed_number
from ratingkit.rules import load_rules
from ratingkit.study.examples import one_event, working_of
from ratingkit.text.language import Message, msg

_RESULTS = {
    1.0: msg("beats a player rated"),
    0.5: msg("draws with a player rated"),
    0.0: msg("loses to a player rated"),
}
_ROUND_GAPS = (-400, -300, -200, -150, -100, -50, 50, 100, 150, 200, 300, 400)
_SPARE_GAPS = tuple(gap for gap in range(-390, 400, 10) if gap % 50)
_MAX_DECIMALS = 6
"""The most decimals of an answer that are checked."""


class QuestionKind(IntEnum):
    """What an exercise asks for."""

    EXPECTATION, CHANGE, RATING, EVENT = range(4)


class Exercise(NamedTuple):
    """A question with its exact answer, and the working that leads to it."""

    question: Message
    answer: float
    working: Explanation
    by_hand: tuple[float, ...] = ()
    """The other accepted answers, which come from rounding the expected scores to two, three and four decimals."""
    decimals: int = 0
    """The fewest decimals to which an answer must be right."""

    def is_right(self, given: str | float) -> bool:
        """Return whether an answer is right in every digit that it has. 0,24 and 24% both mean 0.24."""
        text = str(given).strip()
        value = parse_typed_number(text.removesuffix("%"), msg("Your answer")) / (100 if text.endswith("%") else 1)
        decimals = next(
            (n for n in range(self.decimals, _MAX_DECIMALS) if abs(round(value, n) - value) < 1e-9), _MAX_DECIMALS
        )
        return any(abs(value - right) <= 0.5 / 10**decimals + 1e-9 for right in (self.answer, *self.by_hand))


def exercises(seed: int = 1, count: int = 8) -> list[Exercise]:
    """Generate questions on Elo for a class.

    Four kinds take turns: an expected score, a change, a new rating, and an event of three games.

    Args:
        seed: The seed of the random draws. The same seed gives the same questions.
        count: The number of questions, from 1 to 100.

    Returns:
        A list of `Exercise`, each with its `question`, `answer` and `working`.

    >>> exercises(1)[0].is_right("0,24")
    True
    """
    if not 1 <= count <= 100 or seed < 0:
        raise InputError(msg("Choose from 1 to 100 questions, and a worksheet number of 0 or more."))
    random = np.random.default_rng(seed)
    spare_random = np.random.default_rng([seed, 1])
    questions, seen = [], set()
    for position in range(count):
        kind = QuestionKind(position % len(QuestionKind))
        rating = 50 * int(random.integers(24, 45))
        k = int(random.choice([10, 20, 40]))
        games = 3 if kind == QuestionKind.EVENT else 1
        gaps = random.choice(_ROUND_GAPS, games, replace=False).tolist()
        scores = random.choice(list(_RESULTS), games).tolist()
        # A duplicate is redrawn from a separate generator, so that a printed sheet's other questions stay the same.
        while (key := _question_key(kind, k, gaps, scores)) in seen:
            gaps = spare_random.choice(_SPARE_GAPS, games, replace=False).tolist()
        seen.add(key)
        questions.append(_exercise(kind, rating, k, [rating + gap for gap in gaps], scores))
    return questions


def _question_key(kind: QuestionKind, k: int, gaps: Sequence[int], scores: Sequence[float]) -> object:
    """Return a key for finding duplicates. Two questions that differ only in the player's rating are the same."""
    return gaps[0] if kind == QuestionKind.EXPECTATION else (k, frozenset(zip(gaps, scores, strict=True)))


def _exercise(kind: QuestionKind, rating: int, k: int, opponents: Sequence[int], scores: Sequence[float]) -> Exercise:
    """Build one question with its answer and working, and the answers that rounding by hand would give."""
    run = one_event(load_rules("elo").amend(k=k, period="event"), rating, opponents, scores)
    working = working_of(run)
    expected = formulas.logistic(np.subtract(rating, opponents))
    if kind == QuestionKind.EXPECTATION:
        question = msg(
            "What score does a player rated {own} expect against {other}? Give two decimals.",
            own=rating,
            other=opponents[0],
        )
        gap_and_expectation = working.blocks[0]._replace(heading=[], steps=working.blocks[0].steps[:2])
        title = msg("The expected score is {expected:.2f}.", expected=expected[0])
        return Exercise(question, float(expected[0]), Explanation(title, [gap_and_expectation], run.book), decimals=2)
    games = [
        Message("{result} {other}", {"result": _RESULTS[score], "other": other})
        for score, other in zip(scores, opponents, strict=True)
    ]
    fields = {"own": rating, "games": games, "k": k}
    if kind == QuestionKind.CHANGE:
        question = msg("A player rated {own} {games}. With K = {k}, by how much does their rating change?", **fields)
    else:
        question = msg("In one event, a player rated {own} {games}. With K = {k}, what is their new rating?", **fields)
    start = 0 if kind == QuestionKind.CHANGE else rating
    exact, *by_hand = (
        start + float(formulas.elo_change(k, scores, shares).sum())
        for shares in (expected, expected.round(2), expected.round(3), expected.round(4))
    )
    return Exercise(question, exact, working, tuple(by_hand))

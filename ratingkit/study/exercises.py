"""Seeded questions for a class. The ordinary replay gives each answer and its working."""

from typing import NamedTuple

import numpy as np

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.errors import InputError
from ratingkit.history.figures import number
from ratingkit.history.table import Unreadable
from ratingkit.rules import load_rules
from ratingkit.study.examples import one_event, working_of
from ratingkit.text.language import Message, msg

_RESULTS = {1.0: msg("beats"), 0.5: msg("draws with"), 0.0: msg("loses to")}


class Exercise(NamedTuple):
    question: Message
    answer: float
    tolerance: float
    working: Explanation

    def is_right(self, given: str | float) -> bool:
        """An answer as a pupil types it: 0,24 and 24% are both 0.24."""
        text = str(given).strip()
        try:
            value = number(text.removesuffix("%"), "") / (100 if text.endswith("%") else 1)
        except Unreadable:
            raise InputError(msg("Give a number.")) from None
        return abs(value - self.answer) <= self.tolerance + 1e-9


def exercises(seed: int = 1, count: int = 8) -> list[Exercise]:
    """Questions of four kinds in turn: an expectation, a change, a new rating, and an event of three games."""
    if not 1 <= count <= 100 or seed < 0:
        raise InputError(msg("Give from 1 to 100 questions, and a seed of 0 or more."))
    random, found = np.random.default_rng(seed), []
    for position in range(count):
        kind, own, k = position % 4, 50 * int(random.integers(24, 45)), int(random.choice([10, 20, 40]))
        others = [
            own + 50 * int(gap)
            for gap in random.choice([-8, -6, -4, -3, -2, -1, 1, 2, 3, 4, 6, 8], 3 if kind == 3 else 1, replace=False)
        ]
        scores = [float(score) for score in random.choice(list(_RESULTS), len(others))]
        run = one_event(load_rules("elo").amend(k=k, period="event"), own, others, scores)
        after = float(run.engine.rating[0])
        games = [
            Message("{result} {other}", {"result": _RESULTS[score], "other": other})
            for score, other in zip(scores, others, strict=True)
        ]
        if kind == 0:
            question = msg(
                "What score does a player rated {own} expect against {other}? Give two decimals.",
                own=own,
                other=others[0],
            )
            answer, tolerance = float(run.forecasts["expected"].iloc[0]), 0.01
        elif kind == 1:
            question = msg(
                "A player rated {own} {games}, with K = {k}. By how much does the rating change?",
                own=own,
                games=games,
                k=k,
            )
            answer, tolerance = after - own, 0.5
        else:
            question = msg(
                "In one event a player rated {own} {games}, with K = {k}. What is the new rating?",
                own=own,
                games=games,
                k=k,
            )
            answer, tolerance = after, 1.0
        found.append(Exercise(question, answer, tolerance, working_of(run)))
    return found

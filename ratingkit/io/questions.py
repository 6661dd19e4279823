"""The reader's questions. `assume` holds their answers, and is looked at only where there is a doubt."""

from collections.abc import Mapping

from ratingkit.errors import Question, unknown_choice_error
from ratingkit.io.roles import ROLES
from ratingkit.text.language import Message, Text, msg

Answer = tuple[str, str]
"""An entry of `assume`: a heading and its role, a name and whom it means, or one of `CONVENTIONS` and its value."""
CONVENTIONS = {
    "both_sides": {"once": msg("Count each game once"), "twice": msg("Every row is a game")},
    "negative": {"forfeit": msg("The player forfeited"), "score": msg("It is a real score")},
    "counts": {"winner": msg("The winner's name"), "result": msg("The result")},
    "zero": {"unrated": msg("0 means no rating"), "rating": msg("0 is a rating")},
    "pairs": {"players": msg("Two players"), "sides": msg("One side, with one rating")},
    "arbiter": {"unrated": msg("Not rated"), "draw": msg("A draw"), "win": msg("½–0 is a win, and 0–0 is not rated")},
}
"""What a file's cells may mean, with the words for each meaning."""


def decide(place: Text, problem: Message, options: Mapping[Answer, Message], assume: Mapping[str, str]) -> Answer:
    """Return the option that has been answered. Otherwise raise a `Question` that offers each by its label.

    Each answer includes the earlier ones, so that a call can be repeated with just the last.
    """
    if answered := [answer for answer in assume.items() if answer in options]:
        return answered[-1]
    answers = {label: {"assume": {**assume, key: value}} for (key, value), label in options.items()}
    located = Message("{place}: {remark}", {"place": place, "remark": problem}) if place else problem
    raise Question(located, answers=answers)


def check_answers(assume: Mapping[str, str]) -> None:
    """Refuse an unknown value of a convention, since a default would otherwise stand in for it unnoticed."""
    for key, value in assume.items():
        if key in CONVENTIONS and value not in (*CONVENTIONS[key], *ROLES["games"]):
            raise unknown_choice_error(key, value, CONVENTIONS[key])

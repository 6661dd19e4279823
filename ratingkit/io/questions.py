"""The reader's questions. `assume` holds their answers, and is looked at only where there is a doubt."""

import re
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
    "pairs": {"players": msg("Two players"), "sides": msg("One team, with one rating")},
    "arbiter": {"unrated": msg("Not rated"), "draw": msg("A draw"), "win": msg("½–0 is a win, and 0–0 is not rated")},
}
"""What a file's cells may mean, with the words for each meaning."""
WITH_BIRTH = re.compile(r"(.+) \((?:1[89]|20)\d\d(?:-\d\d-\d\d)?\)")
"""A namesake's name, as `tell_namesakes_apart` writes it."""
_ALL_ROLES = {role for roles in ROLES.values() for role in roles}


def decide(place: Text, problem: Message, options: Mapping[Answer, Message], assume: Mapping[str, str]) -> Answer:
    """Return the option that has been answered. Otherwise raise a `Question` that offers each by its label.

    Each answer includes the earlier ones, so that a call can be repeated with just the last.
    """
    if answered := [answer for answer in assume.items() if answer in options]:
        return answered[-1]
    answers = {label: {"assume": {**assume, key: value}} for (key, value), label in options.items()}
    located = Message("{place}: {remark}", {"place": place, "remark": problem}) if place else problem
    raise Question(located, answers=answers)


def merged_answers(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """Return both sets of answers, with the later ones last. A column loses its role to one that is chosen later."""
    taken_roles = {value for key, value in later.items() if key not in CONVENTIONS} & _ALL_ROLES
    standing = (key for key, value in earlier.items() if key in CONVENTIONS or value not in taken_roles)
    return {key: earlier[key] for key in standing if key not in later} | dict(later)


def about_namesakes(assume: Mapping[str, str]) -> dict[str, str]:
    """Return the answers that say which namesake has played, or that none has. They are true of one file only."""
    return {
        name: person
        for name, person in assume.items()
        if WITH_BIRTH.fullmatch(person) or (person == name and person not in _ALL_ROLES)
    }


def check_answers(assume: Mapping[str, str]) -> None:
    """Refuse an unknown value of a convention, since a default would otherwise stand in for it unnoticed."""
    for key, value in assume.items():
        if key in CONVENTIONS and value not in (*CONVENTIONS[key], *ROLES["games"]):
            raise unknown_choice_error(key, value, CONVENTIONS[key])

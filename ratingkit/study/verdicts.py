"""The check-up's questions, and the verdict that a figure earns."""

from typing import NamedTuple

from ratingkit.study.result import Estimate
from ratingkit.text.language import Message, msg


class Question(NamedTuple):
    """One of the check-up's questions.

    Its figure, as printed with `decimals`, is a problem beyond `matters`. It is surely fine within `tolerable`.
    """

    title: Message
    topic: Message
    unit: Message
    matters: float = 20
    tolerable: float = 50
    decimals: int = 0


_POINTS = msg("rating points")
QUESTIONS = {
    "advantage": Question(
        msg("Do the rules allow for home or White advantage?"), msg("Home or White advantage"), _POINTS
    ),
    "gaps": Question(
        msg("Do favourites score what the gap promises?"), msg("Rating gaps"), msg("share of a gap"), 0.15, 0.3, 2
    ),
    "newcomers": Question(msg("Are newcomers rated fairly?"), msg("Newcomers"), _POINTS),
    "juniors": Question(msg("Are juniors rated fairly?"), msg("Juniors"), _POINTS),
    "groups": Question(msg("Is any region, club or other group out of line?"), msg("Groups"), _POINTS),
    "drift": Question(
        msg("Do experienced players gain or lose points year by year?"),
        msg("Yearly rise or fall"),
        msg("points a year"),
        2,
        20,
    ),
    "k": Question(msg("Would another K predict better?"), msg("K"), msg("% of the prediction error"), 2, decimals=1),
    "islands": Question(
        msg("Do some players rarely play the rest?"), msg("Isolated players"), msg("% of games"), decimals=1
    ),
}
VERDICTS = {
    "alarm": msg("Problem"),
    "small": msg("Small problem"),
    "ageing": msg("Due to age"),
    "settling": msg("Temporary"),
    "fine": msg("Fine"),
    "few": msg("Too few games"),
    "inapplicable": msg("Not checked"),
}
"""From the most urgent to the least."""
CLEAR_VERDICTS = ("alarm", "small", "ageing", "settling")
"""The verdicts on a figure that is beyond chance."""


def verdict_of(question: str, figure: Estimate) -> str:
    """Return the key in `VERDICTS` that a figure earns by its size and its interval.

    >>> figures = [(21, 1, 41), (19, 1, 37), (9, -31, 49), (30, -1, 61)]
    >>> [verdict_of("juniors", Estimate(*figure)) for figure in figures]
    ['alarm', 'small', 'fine', 'few']
    """
    limits = QUESTIONS[question]
    if figure.clear:
        return "alarm" if round(abs(figure.value), limits.decimals) > limits.matters else "small"
    return "fine" if figure.reach <= limits.tolerable else "few"


def method() -> list[Message]:
    """Return the check-up's method in everyday words, a paragraph at a time."""
    return [
        msg(
            "Before each game, the two ratings promise each player a score. "
            "The check-up compares those promises with the results. "
            "It works out how much better or worse each kind of player does than promised."
        ),
        msg(
            "Newcomers came with no rating, and have played under 30 games. Everybody else is experienced. "
            "Juniors are experienced players of 18 or under. "
            "The yearly rise or fall is that of players aged 25 or more."
        ),
        msg(
            "Something is a problem if it is beyond chance, and large enough to matter. "
            "That means an error of over 20 points, or a rise or fall of over 2 points a year. "
            "For a gap of 100 points, it means an error of over 15. "
            "In the check-up, the truth lies within the likely range 99 times in 100."
        ),
        msg(
            "A change is offered only after your games have been rated again under it. "
            "It has to remove at least a third of the problem, cause no new one, and predict no worse. "
            "That is no promise for the future."
        ),
    ]

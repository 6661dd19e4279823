"""The choices that an untidy file needs: the answers about it, its encoding, its dates and its bad rows."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast, get_args

from ratingkit.errors import InputError, Question
from ratingkit.io.questions import CONVENTIONS
from ratingkit.io.table import BadRows
from ratingkit.register.intake import Choices
from ratingkit.register.preview import KINDS
from ratingkit.register.state import Kind
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import checkbox, dropdown
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import button, row

Choose = Callable[[Choices], object]
"""Reads one file again, with these choices over those that it has."""
_CONVENTIONS = {
    "both_sides": msg("If a game is listed for both players"),
    "negative": msg("A negative score"),
    "counts": msg("If the winner and the result differ"),
    "zero": msg("A rating of 0"),
    "pairs": msg("A name such as “Ash / Birch”"),
    "arbiter": msg("An arbiter's ½–0 or 0–0"),
}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1251": "Windows-1251",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "utf-16": "UTF-16",
    "cp866": "DOS 866",
    "koi8-r": "KOI8-R",
}


def answers(offered: Mapping[object, Choices], choose: Choose) -> Element:
    """Describe a button for each answer to a question."""
    return row(button(label, partial(choose, choices)) for label, choices in offered.items())


def remedies(error: InputError, choose: Choose) -> Content:
    """Describe the ways on from a file that does not read."""
    if isinstance(error, Question):
        return answers({label: cast(Choices, choices) for label, choices in error.answers.items()}, choose)
    if isinstance(error, BadRows):
        return answers({say("Go on without these rows"): {"skip_bad_rows": True}}, choose)
    return None


def conventions(assumed: Mapping[str, str], choose: Choose) -> Element:
    """Describe a choice for each of the conventions that a file is read by."""

    def set_to(key: str, value: str) -> None:
        choose({"assume": {key: value}})

    return row(
        dropdown(label, CONVENTIONS[key], assumed[key], partial(set_to, key), "field wide")
        for key, label in _CONVENTIONS.items()
        if key in assumed
    )


def file_choices(now: Mapping[str, object], choose: Choose) -> Element:
    """Describe the choices that are one file's alone."""

    def set_to(key: str, value: object) -> None:
        choose(cast(Choices, {key: value}))

    def offer(key: str, label: str, options: Mapping[object, object]) -> Element:
        return dropdown(label, {None: say("decide automatically"), **options}, now.get(key), partial(set_to, key))

    return row(
        offer("kind", say("The file holds"), {kind: name for kind, name in KINDS.items() if kind in get_args(Kind)}),
        offer("encoding", say("Encoding, if letters are garbled"), dict(_ENCODINGS.items())),
        offer("day_first", say("01/02/2026 is"), {True: say("1 February"), False: say("2 January")}),
        checkbox(say("Skip bad rows"), bool(now.get("skip_bad_rows")), partial(set_to, "skip_bad_rows")),
    )

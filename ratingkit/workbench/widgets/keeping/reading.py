"""The choices that an untidy file needs: its columns, its encoding, its dates and its bad rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import cast, get_args

import ipywidgets as w

from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.io.headers import UnknownColumns, column_names, normalise_mapping
from ratingkit.io.table import BadRows
from ratingkit.register.intake import KINDS, Choices
from ratingkit.register.state import Kind
from ratingkit.text.headings import heading
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import Notice, button, choice, hint, row, styled

Choose = Callable[[Choices], None]
"""Reads one file again, with these choices over those that it has."""
_INTERNAL = ("played", "unplayed", "match_score", "event_file", "birth_year1", "birth_year2")
_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1251": "Windows-1251",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "utf-16": "UTF-16",
    "cp866": "DOS 866",
    "koi8-r": "KOI8-R",
}


def answers(offered: Mapping[object, Choices], choose: Choose) -> w.HBox:
    return row(*(button(str(label), partial(choose, choices), Notice()) for label, choices in offered.items()))


def remedies(error: InputError, said: Mapping[str, str | None], choose: Choose) -> Iterator[w.Widget]:
    """The ways on from a file that does not read. `said` is what the user has said of headers so far."""
    if isinstance(error, Question):
        yield answers({label: cast(Choices, choices) for label, choices in error.answers.items()}, choose)
    elif isinstance(error, UnknownColumns):
        yield from column_picker(error.headers, error.kind, said, choose)
    elif isinstance(error, BadRows):
        yield answers({say("Go on without these rows"): {"skip_bad_rows": True}}, choose)


def column_picker(
    headers: Sequence[str], kind: str, said: Mapping[str, str | None], choose: Choose
) -> Iterator[w.Widget]:
    known = {"": "—"} | {name: heading(name) for name in COLUMNS[kind].values() if name not in _INTERNAL}
    guessed = column_names(headers, kind, normalise_mapping(said))
    picks = [styled(choice(header, known, name), "column") for header, name in zip(headers, guessed, strict=True)]
    headless = w.Checkbox(description=say("This row is not a header: the table has none"), indent=False)

    def apply() -> None:
        if headless.value:
            choose({"columns": {f"#{at}": pick.value for at, pick in enumerate(picks)}})
        else:
            moved = (pick for pick, was in zip(picks, guessed, strict=True) if pick.value != was)
            choose({"columns": {pick.description: pick.value for pick in moved}})

    yield hint(say("Say what each column holds. Later files with these headers are read in the same way."))
    yield row(*(pick for pick in picks if pick.description))
    yield row(button(say("Use these columns"), apply, Notice(), primary=True), headless)


def unread_columns(history: History, kind: str, choose: Choose) -> Iterator[w.Widget]:
    """A picker for the columns that were carried along, but mean nothing to the rules."""
    table = history.games if kind == "games" else history.players
    if headers := [str(name) for name in table.columns if name not in COLUMNS[kind].values()]:
        yield from list(column_picker(headers, kind, {}, choose))


def file_choices(now: Mapping[str, object], choose: Choose) -> w.HBox:
    """What is one file's alone."""
    automatic = {"": say("as it appears")}
    kinds = {kind: name for kind, name in KINDS.items() if kind in get_args(Kind)}
    dates = {True: say("1 February"), False: say("2 January")}
    controls = {
        "kind": choice(say("The file holds"), automatic | kinds, now.get("kind")),
        "encoding": choice(say("Encoding, if letters are garbled"), automatic | _ENCODINGS, now.get("encoding")),
        "day_first": choice(say("01/02/2026 is"), automatic | dates, now.get("day_first")),
        "skip_bad_rows": w.Checkbox(bool(now.get("skip_bad_rows")), description=say("Skip bad rows"), indent=False),
    }

    def moved(key: str, _: object) -> None:
        value = controls[key].value
        choose(cast(Choices, {key: None if value == "" else value}))

    for key, control in controls.items():
        control.observe(partial(moved, key), "value")
    return row(*controls.values())

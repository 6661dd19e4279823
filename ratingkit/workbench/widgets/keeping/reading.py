"""The choices that an untidy file needs: its columns, its encoding, its dates and its bad rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import cast, get_args

from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.io.headers import UnknownColumns, column_names, normalise_mapping
from ratingkit.io.table import BadRows
from ratingkit.register.intake import KINDS, Choices
from ratingkit.register.state import Kind
from ratingkit.text.headings import heading
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import checkbox, choice, dropdown, tick
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import button, hint, row
from ratingkit.workbench.widgets.state import State

Choose = Callable[[Choices], object]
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


def answers(offered: Mapping[object, Choices], choose: Choose) -> Element:
    """Describe a button for each answer to a question."""
    return row(button(label, partial(choose, choices)) for label, choices in offered.items())


def remedies(state: State, error: InputError, said: Mapping[str, str | None], choose: Choose) -> Content:
    """Describe the ways on from a file that does not read. `said` is what the user has said of headers so far."""
    if isinstance(error, Question):
        return answers({label: cast(Choices, choices) for label, choices in error.answers.items()}, choose)
    if isinstance(error, UnknownColumns):
        return column_picker(state, error.headers, error.kind, said, choose)
    if isinstance(error, BadRows):
        return answers({say("Go on without these rows"): {"skip_bad_rows": True}}, choose)
    return None


def column_picker(
    state: State, headers: Sequence[str], kind: str, said: Mapping[str, str | None], choose: Choose
) -> Iterator[Content]:
    """Describe a choice of meaning for each column of a table of this kind."""
    picked = state.under(f"columns of {kind}")
    known = {"": "—"} | {name: heading(name) for name in COLUMNS[kind].values() if name not in _INTERNAL}
    guessed = [name if name in known else "" for name in column_names(headers, kind, normalise_mapping(said))]
    picks = [choice(picked, f"{at} {header}", header, known, guessed[at]) for at, header in enumerate(headers)]
    headless = tick(picked, "headless", say("This row is not a header: the table has none"))

    def apply() -> None:
        if headless.value:
            choose({"columns": {f"#{at}": pick.value for at, pick in enumerate(picks)}})
        else:
            choose({"columns": {headers[at]: pick.value for at, pick in enumerate(picks) if pick.value != guessed[at]}})
        picked.clear()

    yield hint(say("Say what each column holds. Later files with these headers are read in the same way."))
    yield row(pick for pick, header in zip(picks, headers, strict=True) if header)
    yield row(button(say("Use these columns"), apply, "main"), headless)


def unread_headers(history: History, kind: str) -> list[str]:
    """Return the columns that were carried along, but mean nothing to the rules."""
    table = history.games if kind == "games" else history.players
    return [str(name) for name in table.columns if name not in COLUMNS[kind].values()]


def unread_columns(state: State, history: History, kind: str, choose: Choose) -> Content:
    """Describe a picker for the `unread_headers`, if there are any."""
    headers = unread_headers(history, kind)
    return column_picker(state, headers, kind, {}, choose) if headers else None


def file_choices(now: Mapping[str, object], choose: Choose) -> Element:
    """Describe the choices that are one file's alone."""

    def set_to(key: str, value: object) -> None:
        choose(cast(Choices, {key: value}))

    def offer(key: str, label: str, options: Mapping[object, object]) -> Element:
        return dropdown(label, {None: say("as it appears"), **options}, now.get(key), partial(set_to, key))

    return row(
        offer("kind", say("The file holds"), {kind: name for kind, name in KINDS.items() if kind in get_args(Kind)}),
        offer("encoding", say("Encoding, if letters are garbled"), dict(_ENCODINGS.items())),
        offer("day_first", say("01/02/2026 is"), {True: say("1 February"), False: say("2 January")}),
        checkbox(say("Skip bad rows"), bool(now.get("skip_bad_rows")), partial(set_to, "skip_bad_rows")),
    )

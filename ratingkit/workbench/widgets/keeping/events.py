"""What a register's files do not say of its events: their dates, lists, formats and categories."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

import ipywidgets as w

from ratingkit.errors import InputError
from ratingkit.history.vocabulary import FORMATS
from ratingkit.register.register import Register
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.controls import choice, hint, row
from ratingkit.workbench.widgets.keeping.section import Section, not_kept
from ratingkit.workbench.widgets.parts import Grid

_COLUMNS = ("event", "date", "list", "format", "category")
MOST_EVENTS = 200


class Events(Section):
    def parts(self, register: Register) -> Iterator[w.Widget]:
        if not register.writable:
            yield not_kept(register)
            return
        yield from event_details(self, register)
        splits = {"": say("automatic"), "day": say("each day"), "month": say("each month"), "never": say("never")}
        split = choice(say("An event starts again"), splits, register.split)
        split.observe(lambda _: self.do(lambda: register.split_events(split.value or None)), "value")
        yield split


def event_details(section: Section, register: Register, names: Sequence[str] = ()) -> Iterator[w.Widget]:
    """A grid of these events, or of the register's latest. An event with no name of its own goes by its file's."""
    saved = {line["event"]: line for line in register.event_details}
    with suppress(InputError):
        names = names or register.history.games["event"].dropna().unique()[-MOST_EVENTS:].tolist()
    names = list(dict.fromkeys([*(names or (PurePath(file.name).stem for file in register.files)), *saved]))
    grid = Grid(
        [heading(column) for column in _COLUMNS],
        [[name, *(saved.get(name, {}).get(column, "") for column in _COLUMNS[1:])] for name in names],
        fixed=1,
        options={str(_COLUMNS.index("format")): [["", ""], *([term(name), name] for name in FORMATS)]},
    )

    def save() -> Message:
        typed = (dict(zip(_COLUMNS, cells, strict=True)) for cells in grid.value)
        lines = {line["event"]: line for line in register.event_details}
        lines |= {line["event"]: line for line in typed if line != saved.get(line["event"]) and _says(line, saved)}
        register.describe_events([line for line in lines.values() if _says(line, {})])
        return msg("Saved.")

    yield hint(say("What you type here fills in what the files lack."))
    yield from (grid, row(section.act(say("Save"), save, primary=True)))


def _says(line: dict[str, str], saved: dict[str, dict[str, str]]) -> bool:
    """Whether a row gives a detail, or takes back those that were saved."""
    return line["event"] in saved or any(line.get(column) for column in _COLUMNS[1:])

"""What a register's files do not say of its events: their dates, lists, formats and categories."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath

import ipywidgets as w

from ratingkit.errors import InputError
from ratingkit.history.vocabulary import FORMATS
from ratingkit.register.register import Register
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.controls import Notice, button, choice, hint, row
from ratingkit.workbench.widgets.keeping.section import Section, not_kept
from ratingkit.workbench.widgets.parts import Grid

_COLUMNS = ("event", "date", "list", "format", "category")
MOST_EVENTS = 200
Line = Mapping[str, object]


class EventsTab(Section):
    def parts(self, register: Register) -> Iterator[w.Widget]:
        if not register.writable:
            yield not_kept(register)
            return
        yield from event_details(self, register)
        splits = {"": say("automatic"), "day": say("each day"), "month": say("each month"), "never": say("never")}
        split = choice(say("An event starts again"), splits, register.split)
        split.observe(lambda _: self.do(lambda: register.split_events(split.value or None)), "value")
        yield split


def event_details(section: Section, register: Register) -> Iterator[w.Widget]:
    """A grid of the register's latest events. An event with no name of its own goes by its file's."""
    names = [PurePath(file.name).stem for file in register.files]
    with suppress(InputError):
        names = register.history.games["event"].dropna().unique()[-MOST_EVENTS:].tolist() or names
    grid = _EventDetails([*names, *(line.get("event", "") for line in register.event_details)], register.event_details)

    def save() -> Message:
        lines = {line.get("event"): line for line in (*register.event_details, *grid.changed)}
        register.describe_events([line for line in lines.values() if any(map(line.get, _COLUMNS[1:]))])
        return msg("Saved.")

    yield hint(say("What you type here fills in what the files lack."))
    yield from (grid, row(section.act(say("Save"), save, primary=True)))


def details_of_file(name: str, known: Sequence[Line], use: Callable[[list[Line]], None]) -> Iterator[w.Widget]:
    """The same for a file that is only looked at, so that nothing is saved."""
    grid = _EventDetails([PurePath(name).stem], known)
    yield from (grid, row(button(say("Use these details"), lambda: use(grid.changed), Notice(), primary=True)))


class _EventDetails(Grid):
    def __init__(self, names: Sequence[str], known: Sequence[Line]) -> None:
        saved = {line.get("event"): line for line in known}
        self._shown = [
            [name, *(str(saved.get(name, {}).get(column, "")) for column in _COLUMNS[1:])]
            for name in dict.fromkeys(names)
        ]
        formats = [["", ""], *([term(name), name] for name in FORMATS)]
        headings = [heading(column) for column in _COLUMNS]
        super().__init__(headings, self._shown, fixed=1, options={str(_COLUMNS.index("format")): formats})

    @property
    def changed(self) -> list[Line]:
        return [dict(zip(_COLUMNS, cells, strict=True)) for cells in self.value if cells not in self._shown]

"""What a club's files do not say of its events: their dates, lists, formats and categories."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath

from ratingkit.errors import InputError
from ratingkit.history.vocabulary import FORMATS
from ratingkit.register.register import Register
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import Control, dropdown
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.grid import grid
from ratingkit.workbench.widgets.layout import button, hint, row
from ratingkit.workbench.widgets.state import State

_COLUMNS = ("event", "date", "list", "format", "category")
MOST_EVENTS = 200
Line = Mapping[str, object]


def events_tab(panel: ClubPanel) -> Iterator[Content]:
    """Describe the details of the events, and when an event's name begins a new one."""
    register = panel.register
    splits = {None: say("automatically"), "day": say("by day"), "month": say("by month"), "never": say("never")}
    yield event_details(panel)
    yield row(dropdown(say("Split events that share a name"), splits, register.split, register.split_events))


def event_details(panel: ClubPanel) -> Iterator[Content]:
    """Describe a grid of the club's latest events, and the button that saves it."""
    register, typed = panel.register, panel.draft.under("events")
    names = [*_event_names(register), *(str(line.get("event", "")) for line in register.event_details)]
    changed = _details_grid(typed, names, register.event_details)

    def save() -> Message:
        lines = {line.get("event"): line for line in (*register.event_details, *changed.value)}
        register.describe_events([line for line in lines.values() if any(map(line.get, _COLUMNS[1:]))])
        typed.clear()
        return msg("Saved.")

    yield hint(say("What you type here is used wherever the files do not say."))
    yield changed, row(button(say("Save"), save, "main"))


def details_of_file(state: State, name: str, known: Sequence[Line], use: Callable[[list[Line]], object]) -> Content:
    """Describe the same for a file that is only looked at, so that nothing is saved."""
    changed = _details_grid(state.under("details"), [PurePath(name).stem], known)
    return changed, row(button(say("Use these details"), lambda: use(changed.value)))


def _event_names(register: Register) -> list[str]:
    """Return the latest events. Games with no event go by their file's name, as all do until they can be read."""
    try:
        history = register.history
    except InputError:
        return [PurePath(file.name).stem for file in register.files if file.kind in (None, "games")]
    named: list[str] = history.games["event"].dropna().unique()[-MOST_EVENTS:].tolist()
    return named or [PurePath(account.name).stem for account in history.accounts if "games" in account.kinds]


def _details_grid(state: State, names: Sequence[str], known: Sequence[Line]) -> Control[list[Line]]:
    """Return a grid with a row for each event, whose value is the rows that were changed."""
    saved = {line.get("event"): line for line in known}
    rows = {name: [name, *(str(saved.get(name, {}).get(key, "")) for key in _COLUMNS[1:])] for name in names}
    formats = [["", ""], *([term(name), name] for name in FORMATS)]
    options = {str(_COLUMNS.index("format")): formats}
    # What is typed is kept by event, so that it outlasts the arrival of other events.
    shown = [state.get(name, cells) for name, cells in rows.items()]
    element = grid(State(), "details", list(map(heading, _COLUMNS)), shown, fixed=1, options=options).element

    def keep(lines: Sequence[list[str]]) -> None:
        for cells in lines:
            state.forget(cells[0]) if cells == rows[cells[0]] else state.set(cells[0], cells)

    element.on_change = keep
    element.on_message = lambda widget, paste, _: keep(widget.pasted(**paste))
    return Control(
        element, lambda: [dict(zip(_COLUMNS, state.get(name, []), strict=True)) for name in rows if name in state]
    )

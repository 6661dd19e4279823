"""Controls that show a value of a page's state, and set it when the user changes them.

Each takes the state, the value's name in it, and a label. A box keeps the very text that was typed, and reads it only
when its value is asked for, so it can never show one thing and mean another.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import ipywidgets as w

from ratingkit.errors import InputError
from ratingkit.history.cells import parse_typed_number
from ratingkit.history.dates import parse_typed_day
from ratingkit.text.language import Text, current_language, msg, say
from ratingkit.workbench.widgets.elements import Content, Element, Handler
from ratingkit.workbench.widgets.layout import box, column, row
from ratingkit.workbench.widgets.state import State

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Sections = Mapping[str, Callable[[], Content]]
"""What each fold, tab or view shows, by its title."""
FEW = 8


@dataclass(frozen=True)
class Control(Generic[T_co]):
    """An element, and the way to read its value. It can stand wherever content can."""

    element: Element
    read: Callable[[], T_co]

    @property
    def value(self) -> T_co:
        """The value as it is now. Raises `InputError` if what was typed cannot be read."""
        return self.read()

    def __iter__(self) -> Iterator[Element]:
        yield self.element


class Scale(NamedTuple):
    """A slider's ends and step. Only if it `is_open` can a number beyond the ends be typed beside it."""

    low: float
    high: float
    step: float = 1
    is_open: bool = False


def as_typed(value: object) -> str:
    """Return a number or a day as a user of the current language would type it, and any other value as text."""
    russian = current_language() == "ru"
    if isinstance(value, date):
        return f"{value:%d.%m.%Y}" if russian else value.isoformat()
    if isinstance(value, float):
        return f"{value:.15g}".replace(".", "," if russian else ".")
    return "" if value is None else str(value)


def text(
    state: State, name: str, label: Text, default: str = "", *, placeholder: Text = "", rows: int = 1
) -> Control[str]:
    """Return a form's box, whose text is kept at every key and used only when a button is pressed."""
    traits = {"description": str(label), "value": state.get(name, default), "placeholder": str(placeholder)}
    kind, size = (w.Text, {}) if rows == 1 else (w.Textarea, {"rows": rows})
    element = Element(kind, {**traits, **size}, "field", key=name, on_change=partial(state.set, name), redraws=False)
    return Control(element, lambda: state.get(name, default).strip())


def _live_box(
    state: State, name: str, label: Text, default: object, read: Callable[[], T], **traits: object
) -> Control[T]:
    """Return a box that the page follows as soon as the user pauses. It is marked while it cannot be read."""
    style = "field live"
    try:
        read()
    except InputError:
        style += " invalid"
    traits |= {"description": str(label), "value": as_typed(state.get(name, default))}
    kind = w.Combobox if "options" in traits else w.Text
    return Control(Element(kind, traits, style, key=name, on_change=partial(state.set, name), redraws=False), read)


def live_text(state: State, name: str, label: Text, default: str = "", **traits: object) -> Control[str]:
    """Return a box for a text that the page follows. `traits` may give a `placeholder`, and `options` to suggest."""
    return _live_box(state, name, label, default, lambda: state.get(name, default).strip(), **traits)


def _number_in(state: State, name: str, label: Text, default: float) -> float:
    value: float | str = state.get(name, default)
    return parse_typed_number(value, label) if isinstance(value, str) else value


def number(state: State, name: str, label: Text, default: float) -> Control[float]:
    """Return a box for a number."""
    return _live_box(state, name, label, default, partial(_number_in, state, name, label, default))


def optional_number(state: State, name: str, label: Text, empty: Text = "") -> Control[float | None]:
    """Return a box for a number that may be left out. `empty` says what that means."""

    def read() -> float | None:
        return _number_in(state, name, label, 0) if as_typed(state.get(name, "")).strip() else None

    return _live_box(state, name, label, "", read, placeholder=str(empty))


def day(state: State, name: str, label: Text, default: date | None = None, empty: Text = "") -> Control[date | None]:
    """Return a box for a day, in any form that a file may have it. `empty` says what no day means."""

    def read() -> date | None:
        typed = as_typed(state.get(name, default)).strip()
        return parse_typed_day(typed, label) if typed else None

    return _live_box(state, name, label, default, read, placeholder=str(empty))


def slider(state: State, name: str, label: Text, default: float, scale: Scale) -> Control[float]:
    """Return a slider with a box beside it. A number that is typed there is taken exactly, between the steps too."""
    low, high = min(scale.low, default), max(scale.high, default)
    is_whole = not scale.is_open and all(isinstance(figure, int) for figure in (default, low, scale.step))

    shown = round(default, 4) or default

    def read() -> float:
        value = _number_in(state, name, label, default)
        if value == shown:
            return default
        if is_whole and not float(value).is_integer():
            raise InputError(msg("{place}: type a whole number.", place=label))
        if not (scale.is_open or low <= value <= high):
            raise InputError(msg("{place}: type a number from {low} to {high}.", place=label, low=low, high=high))
        return int(value) if is_whole else value

    typed = _live_box(state, name, label, shown, read)
    position = default if "invalid" in typed.element.style else read()
    position = min(max(low + round((position - low) / scale.step) * scale.step, low), high)

    def move(value: float) -> None:
        # The browser also reports where it has put the handle, which is not the user's doing.
        if abs(value - position) > scale.step / 2:
            state.set(name, round(value, 10))

    traits = {
        "description": str(label),
        "min": low,
        "max": high,
        "step": scale.step,
        "value": position,
        "readout": False,
    }
    handle = Element(w.FloatSlider, traits, "handle", key=(low, high), on_change=move)
    return Control(box("slider", handle, typed, key=name), read)


def checkbox(label: Text, value: bool, on_change: Handler) -> Element:
    """Return a tick box that calls a function, for a value that is kept elsewhere."""
    traits = {"description": str(label), "value": value, "indent": False}
    return Element(w.Checkbox, traits, "tick", key=str(label), on_change=on_change)


def tick(state: State, name: str, label: Text, default: bool = False) -> Control[bool]:
    """Return a tick box."""
    return Control(
        checkbox(label, state.get(name, default), partial(state.set, name)), lambda: state.get(name, default)
    )


def dropdown(
    label: Text, options: Mapping[T, object], value: T | None, on_change: Handler, style: str = "field"
) -> Element:
    """Return a choice that calls a function. `options` has each value's label. `style` may be "buttons" or "tabs"."""
    kind = w.Dropdown if style.startswith("field") else w.ToggleButtons
    keys = list(options)
    traits: dict[str, object] = {
        "description": str(label),
        "options": tuple((str(name), position) for position, name in enumerate(options.values())),
        "value": next((position for position, key in enumerate(keys) if key == value), None),
    }
    return Element(kind, traits, style, key=str(label), on_change=lambda position: on_change(keys[position]))


def choice(
    state: State, name: str, label: Text, options: Mapping[T, object], default: T | None = None, *, style: str = "field"
) -> Control[T]:
    """Return a choice among at least one option. If the chosen one is gone, it is the default, or else the first."""

    def read() -> T:
        by_text = {str(option): option for option in options}
        return by_text.get(str(state.get(name, default)), by_text.get(str(default), next(iter(options))))

    return Control(dropdown(label, options, read(), lambda option: state.set(name, str(option)), style), read)


def folds(state: State, name: str, sections: Sections, opened: str = "") -> Element:
    """Return a line of links, each of which opens its section underneath. Only the open one is worked out."""
    chosen = state.get(name, opened)
    shown = chosen if chosen in ("", *sections) else opened  # it may have been chosen in another language

    def toggle(title: str) -> Element:
        traits = {"description": title, "value": title == shown}
        return Element(w.ToggleButton, traits, "fold", key=title, on_change=lambda on: state.set(name, title * on))

    body = column(sections[shown]() if shown in sections else None, key=shown)
    return box("folds", row(map(toggle, sections)), body, key=name)


def fold(state: State, title: str, make: Callable[[], Content], opened: bool = False) -> Element:
    """Return a link that opens one section underneath it."""
    return folds(state, f"fold {title}", {title: make}, title if opened else "")


def latest(state: State, things: Sequence[T], line: Callable[[T], Content]) -> Iterable[Content]:
    """Yield a line for each of the last few things, and the earlier ones in a fold."""
    if earlier := things[:-FEW]:
        yield folds(state, "earlier", {say("Earlier ones: {n}", n=len(earlier)): lambda: map(line, earlier)})
    yield from map(line, things[-FEW:])

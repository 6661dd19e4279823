"""The control that suits each argument of a function that is explored."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import takewhile
from numbers import Real
from typing import Any

import ipywidgets as w
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.cells import UnreadableCell, parse_typed_number
from ratingkit.history.outcomes import PLAYED
from ratingkit.io.results import read_result
from ratingkit.rules import format_value
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, Text, msg
from ratingkit.workbench.widgets.controls import (
    Control,
    Scale,
    choice,
    day,
    live_text,
    number,
    optional_number,
    slider,
    tick,
)
from ratingkit.workbench.widgets.elements import Element
from ratingkit.workbench.widgets.grid import grid
from ratingkit.workbench.widgets.layout import column
from ratingkit.workbench.widgets.state import State

NO_DEFAULT = inspect.Parameter.empty
MOST_BUTTONS = 3
Maker = Callable[[State], Control[object]]
"""Makes an argument's control from what has been typed."""
Figures = Sequence[float | None]


@dataclass(frozen=True)
class GivenWidget:
    """The maker for a reader's own widget, or for a `fixed` value, which has no control."""

    widget: w.ValueWidget

    def __call__(self, state: State) -> Control[object]:
        return Control(
            Element(self.widget) if isinstance(self.widget, w.Widget) else column(), lambda: self.widget.value
        )


@dataclass(frozen=True)
class SliderMaker:
    """The maker for a range."""

    name: str
    label: Text
    default: float
    scale: Scale

    def __call__(self, state: State) -> Control[object]:
        return slider(state, self.name, self.label, self.default, self.scale)

    def player(self, state: State) -> Element:
        """Return a ▶ button that moves the slider."""
        traits: dict[str, object] = {"min": self.scale.low, "max": self.scale.high, "step": self.scale.step}
        with suppress(InputError):
            traits["value"] = self(state).value
        return Element(
            w.Play, {**traits, "interval": 250, "show_repeat": False}, on_change=partial(state.set, self.name)
        )


def control_maker(name: str, described: object, default: object) -> Maker:
    """Return the maker for a range, some options, a widget or a value. In a tuple, labels may go before it."""
    parts = described if isinstance(described, tuple) else (described,)
    labels = [] if isinstance(described, str) else [*takewhile(lambda part: isinstance(part, Message | str), parts)]
    label = labels[0] if labels else heading(name).replace("_", " ")
    match parts[len(labels) :]:
        case [w.Widget() | w.fixed() as widget]:
            return GivenWidget(widget)
        case [Real() as low, Real() as high, *step] if low < high:
            return _slider(name, label, default, low, high, *step)
        case [Mapping() as options]:
            return _choice(name, label, {value: title for title, value in options.items()}, default)
        case [Iterable() as options] if not isinstance(options, str | pd.DataFrame):
            return _choice(name, label, {value: format_value(value) for value in options}, default)
        case [value]:
            return _box(name, [label], value)
        case [] if default is not NO_DEFAULT:
            return _box(name, labels or [label], default)
    raise InputError(
        msg("Give {name} a default value, a range such as {name}=(10, 60), or a list of options.", name=name)
    )


def _slider(name: str, label: Text, default: object, low: Any, high: Any, step: float | None = None) -> Maker:
    if step is None:
        is_whole = all(not isinstance(figure, float) for figure in (low, high, default))
        step = 1 if is_whole else 0.1 if high - low > 2 else 0.01
    middle = low + (high - low) / 2 // step * step
    start = default if isinstance(default, int | float) else type(low + step)(middle)
    return SliderMaker(name, label, start, Scale(low, high, step))


def _choice(name: str, label: Text, options: Mapping[object, object], default: object) -> Maker:
    style = "buttons" if len(options) <= MOST_BUTTONS else "field"
    return lambda state: choice(state, name, label, options, default, style=style)


def _box(name: str, labels: Sequence[Text], value: Any) -> Maker:
    """Return the maker that suits a value. One that nobody could type is passed on as it is."""
    label = labels[0]
    match value:
        case bool():
            return lambda state: tick(state, name, label, value)
        case int() | float():
            return lambda state: number(state, name, label, value)
        case str():
            return lambda state: live_text(state, name, label, value)
        case date():
            return lambda state: _required(day(state, name, label, value), label)
        case None:
            return lambda state: optional_number(state, name, label)
        case [Real(), *_]:
            return partial(_list, name, label, value)
        case [[Real(), *rest], *_]:
            return partial(_table, name, labels if len(labels) > len(rest) else [label] * (1 + len(rest)), value)
    return GivenWidget(w.fixed(value))


def _required(control: Control[date | None], label: Text) -> Control[date]:
    def read() -> date:
        if control.value is None:
            raise InputError(msg("{place}: type a date.", place=label))
        return control.value

    return Control(control.element, read)


def _list(name: str, label: Text, default: Figures, state: State) -> Control[object]:
    rows = _table(name, [label], [[figure] for figure in default], state)
    return Control(rows.element, lambda: [figure for (figure,) in rows.value])


def _table(name: str, labels: Sequence[Text], default: Sequence[Figures], state: State) -> Control[list[Figures]]:
    """Return a grid of numbers. A fault names its row as the page counts it."""
    cells = grid(state, name, labels, default)
    examples = list(zip(*default, strict=True))

    def read() -> list[Figures]:
        rows: list[Figures] = [
            tuple(
                _figure(cell, msg("{column}, row {row}", column=label, row=position), example)
                for cell, label, example in zip(line, labels, examples, strict=False)
            )
            for position, line in enumerate(cells.value, 1)
            if "".join(line).strip()
        ]
        if not rows:
            raise InputError(msg("{column}: fill in at least one row.", column=labels[0]))
        return rows

    return Control(cells.element, read)


def _figure(cell: str, place: Text, example: Figures) -> float | None:
    """Read a cell as its column's `example` shows: it may be empty if one there is, and like 1-0 if all are results."""
    if None in example and not cell.strip():
        return None
    if set(example) <= {0, 0.5, 1}:
        with suppress(UnreadableCell):
            if (result := read_result(cell)).outcome == PLAYED and result.score in (0, 0.5, 1):
                return result.score if result.score % 1 else int(result.score)
    return parse_typed_number(cell, place)

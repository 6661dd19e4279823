"""Stock controls as the panels lay them out, and the line on which a fault is shown."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from html import escape
from typing import Any, TypeVar

import ipywidgets as w
import traitlets

from ratingkit.days import parse_day
from ratingkit.errors import InputError, Question
from ratingkit.rules import by_titles
from ratingkit.text.language import current_language, say

T = TypeVar("T")


def styled(widget: w.Widget, *classes: str) -> w.Widget:
    widget._dom_classes = (*widget._dom_classes, *(f"rk-{name}" for name in classes))
    return widget


def paragraph(text: object, style: str) -> str:
    return f'<div class="rk-{style}">{escape(str(text))}</div>' if str(text) else ""


def hint(text: object) -> w.HTML:
    return w.HTML(paragraph(text, "quiet"))


def row(*children: w.Widget) -> w.HBox:
    return styled(w.HBox(children), "row")


def inside(widget: w.Widget) -> Iterator[w.Widget]:
    """A widget, and all that it holds at any depth."""
    yield widget
    for child in getattr(widget, "children", ()):
        yield from inside(child)


def show(widget: w.Widget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


class Slider(w.FloatSlider):  # type: ignore[misc]
    """Holds any value exactly. A browser snaps a slider to its steps as it draws it, which is not the user's doing.

    With `typed`, a number that is typed beside the slider is taken as it is, between the steps or beyond the ends.
    """

    def __init__(self, label: str, value: float, low: float, high: float, step: float, typed: bool = False) -> None:
        self.usual = low, high, step
        super().__init__(value, description=label, **_scale(value, *self.usual))
        styled(self, "stacked", *([f"exact-{self.model_id}"] if typed else []))
        self.on_msg(lambda _, content, __: self.hold(content["typed"]))

    def hold(self, value: float) -> None:
        with self.hold_sync(), self.hold_trait_notifications():
            for name, setting in {**_scale(value, *self.usual), "value": value}.items():
                setattr(self, name, setting)

    def get_state(self, *keys: object, **options: object) -> dict[str, object]:
        """With the value last, or the browser would fit it to the ends and steps that it had before."""
        return dict(sorted(super().get_state(*keys, **options).items(), key=lambda item: item[0] == "value"))

    def set_state(self, sync_data: dict[str, float]) -> None:
        if abs(sync_data.get("value", math.inf) - self.value) > 0.51 * self.step:
            super().set_state(sync_data)


def _scale(value: float, low: float, high: float, step: float) -> dict[str, float | str]:
    """Ends that take the value in, and steps that meet it to within a hundredth of the usual one."""
    low -= step * max(0, math.ceil((low - value) / step))
    high += step * max(0, math.ceil((value - high) / step))
    finer = (step / parts for parts in (1, 2, 5, 10, 20, 50))
    step = next((size for size in finer if abs(math.remainder(value - low, size)) < 1e-9), step / 100)
    digits = max(len(f"{figure:.8f}".rstrip("0").partition(".")[2]) for figure in (low, step))
    return {"min": low, "max": high, "step": step, "readout_format": f".{digits}f"}


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> w.Widget:
    """Its range grows to hold its value. With a whole value and step, it gives whole numbers."""
    if not all(float(figure).is_integer() for figure in (value, low, step)):
        return Slider(label, value, low, high, step)
    limits = {"min": min(low, value), "max": max(high, value), "step": math.gcd(int(step), int(value - low))}
    return styled(w.IntSlider(value, description=label, **limits), "stacked")


def number(label: str, value: float, step: float = 1) -> w.FloatText:
    return styled(w.FloatText(value, description=label, step=step), "stacked")


def text(label: str, value: str = "", placeholder: str = "") -> w.Text:
    return styled(w.Text(value, description=label, placeholder=placeholder, continuous_update=False), "stacked")


class Day(w.Text):  # type: ignore[misc]
    """A box for a day, in any form that a file may have it. `empty` says what no day means."""

    def __init__(self, label: str, empty: str) -> None:
        super().__init__(description=label, placeholder=empty, continuous_update=False)
        styled(self, "stacked")

    @property
    def day(self) -> date | None:
        return parse_day(self.value) if self.value.strip() else None

    @day.setter
    def day(self, day: date | None) -> None:
        self.value = "" if day is None else f"{day:%d.%m.%Y}" if current_language() == "ru" else day.isoformat()


def choice(label: str, options: Mapping[T, object], value: object = None, *, buttons: bool = False) -> w.Widget:
    """`options` gives the label of each value."""
    pairs = [(str(name), key) for key, name in options.items()]
    chosen = {"value": value} if value in options else {}
    return styled((w.ToggleButtons if buttons else w.Dropdown)(options=pairs, description=label, **chosen), "stacked")


def offer(widget: w.Widget, options: Mapping[T, object], value: object = None) -> None:
    """Give a choice other options. It keeps its value, or takes this one, if it still can."""
    pairs, wanted = tuple((str(name), key) for key, name in options.items()), widget.value if value is None else value
    if pairs != tuple(widget.options):
        widget.options = pairs
    widget.value = wanted if wanted in options else next(iter(options), None)


class Ticks(w.VBox):  # type: ignore[misc]
    """Several of some options, by a tick at each. `value` is the keys of those that are ticked."""

    value = traitlets.Tuple()

    def __init__(self, label: str) -> None:
        self.heading, self.boxes, self._labels = hint(label), dict[str, w.Checkbox](), dict[str, str]()
        super().__init__()

    def offer(self, options: Mapping[str, object]) -> None:
        if (labels := {key: str(label) for key, label in options.items()}) == self._labels:
            return
        self._labels = labels
        self.boxes = {key: w.Checkbox(key in self.value, description=labels[key], indent=False) for key in labels}
        for box in self.boxes.values():
            box.observe(self._read, "value")
        self.children = [self.heading, *self.boxes.values()] if labels else []
        self._read(None)

    def _read(self, _: object) -> None:
        self.value = tuple(key for key, box in self.boxes.items() if box.value)


def button(label: str, action: Callable[[], object], notice: "Notice", *, primary: bool = False) -> w.Button:
    made = w.Button(description=label, button_style="primary" if primary else "")
    made.on_click(lambda _: notice.guard(action))
    return made


def fold(label: str, make: Callable[[], Iterable[w.Widget]], opened: bool = False) -> w.VBox:
    """A section that is built when it is first opened."""
    toggle, body = styled(w.ToggleButton(description=label), "fold"), w.VBox()

    def turn(_: object) -> None:
        body.children = body.children or tuple(make())
        show(body, toggle.value)

    toggle.observe(turn, "value")
    toggle.value = opened
    return w.VBox([toggle, body])


class Notice(w.HTML):  # type: ignore[misc]
    """An exception in a callback shows nothing by itself, so every action runs under `guard`."""

    error: Exception | None = None

    def guard(self, action: Callable[[], object]) -> Any:
        """What the action gives, or None if it fails."""
        self.value, self.error = "", None
        try:
            with by_titles():
                return action()
        except Exception as error:
            self.fail(error)
            return None

    def fail(self, error: Exception) -> None:
        self.error, words = error, error.asked if isinstance(error, Question) else str(error)
        if not isinstance(error, InputError):
            logging.getLogger("ratingkit").debug("a panel failed", exc_info=error)
            words = say("Something unexpected went wrong: {cause}", cause=repr(error))
        self.value = paragraph(words, "error").replace("<div", '<div role="alert"', 1)

    def tell(self, words: object) -> None:
        self.value = paragraph(words, "done")

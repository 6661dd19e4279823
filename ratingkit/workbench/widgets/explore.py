"""A reader's own function as a live panel, with a control for each argument."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from itertools import takewhile
from numbers import Real
from typing import Any, NamedTuple

import ipywidgets as w
import pandas as pd

from ratingkit.days import parse_day
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.history.cells import UnreadableCell, parse_number
from ratingkit.rules import RuleBook, format_value, load_rules
from ratingkit.study.custom import answer, figure_study
from ratingkit.study.drawings import LineChart
from ratingkit.study.pictures import figure_json
from ratingkit.study.result import Study
from ratingkit.study.sweeps import is_sweep
from ratingkit.study.work import Progress
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, Text, counted, current_language, msg, say
from ratingkit.workbench.widgets.controls import choice, number, slider, text
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Grid
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import LongView, View

MOST_BUTTONS = 3
_NO_DEFAULT = inspect.Parameter.empty


class Field(NamedTuple):
    """An argument's control, and what turns the control's value into the argument."""

    control: w.Widget
    read: Callable[[Any], object] = lambda value: value


def explore(
    function: Callable[..., object],
    /,
    *,
    history: History | None = None,
    book: RuleBook | str | None = None,
    **controls: object,
) -> "Exploration":
    """A panel that shows what the function returns, again whenever a control moves. `docs/notebooks.md` has the forms.

    >>> def stake(k=32, score=1):
    ...     return f"Between equals, the change is {k * (score - 0.5):+}."
    >>> explore(stake, k=(10, 60), score=[1, 0.5, 0]).view.result.finding
    'Between equals, the change is +16.0.'
    """
    return Exploration(function, controls, history, None if book is None else load_rules(book))


class Exploration(Panel):
    """`controls` holds each argument's control, by the argument's name."""

    def __init__(
        self,
        function: Callable[..., object],
        described: Mapping[str, object],
        history: History | None,
        book: RuleBook | None,
    ) -> None:
        defaults = _defaults(function, described)
        self.function, self.wanted = function, set(defaults) & {"history", "book", "progress"}
        self.book = book
        if "history" in self.wanted or ("book" in self.wanted and book is None):
            self.results = Results(history=history, book=book)
        self.fields = {
            name: _field(name, described.get(name, ()), default)
            for name, default in defaults.items()
            if name not in self.wanted
        }
        self.controls = {name: field.control for name, field in self.fields.items()}
        self.player = w.HBox()
        side = [self.results, *self.controls.values(), self.player]
        view = LongView(self._compute) if "progress" in self.wanted else View(self._compute)
        super().__init__([control for control in side if isinstance(control, w.Widget)], {"": lambda: view})

    def play(self, name: str) -> "Exploration":
        """Add a ▶ button, which moves this argument's slider of whole numbers by itself."""
        control = self.controls[name]
        button = w.Play(control.value, min=control.min, max=control.max, step=control.step, interval=250)
        w.link((control, "value"), (button, "value"))
        self.player.children = [button]
        return self

    def _compute(self, progress: Progress | None = None) -> object:
        arguments = {name: field.read(field.control.value) for name, field in self.fields.items()}
        if self.results and "history" in self.wanted:
            arguments["history"] = self.results.history
        if "book" in self.wanted:
            arguments["book"] = self.results.rules if self.results else self.book
        if progress:
            arguments["progress"] = progress
        result = _showable(self.function(**arguments), self.function)
        # Pages of the points behind a line tell a reader nothing. They can be downloaded.
        self.view.with_table = not (isinstance(result, Study) and isinstance(result.draw, LineChart))
        return result


def _defaults(function: Callable[..., object], described: Mapping[str, object]) -> dict[str, object]:
    """Each argument's default. A function with `**others` has an argument for every control that is described."""
    parameters = inspect.signature(function).parameters.values()
    defaults = {
        parameter.name: parameter.default
        for parameter in parameters
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
    for name in described:
        if name not in defaults and not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
            hint = suggestion(name, defaults)
            raise InputError(msg('The function has no argument "{name}". {hint}', name=name, hint=hint))
        defaults.setdefault(name, _NO_DEFAULT)
    return defaults


def _field(name: str, described: object, default: object) -> Field:
    """A description is a range, some options, a widget or a value. In a tuple, labels may go before it."""
    parts = described if isinstance(described, tuple) else (described,)
    labels = [] if isinstance(described, str) else [*takewhile(lambda part: isinstance(part, Message | str), parts)]
    label = str(labels[0]) if labels else heading(name).replace("_", " ")
    match parts[len(labels) :]:
        case [w.Widget() | w.fixed() as control]:
            return Field(control)
        case [Real() as low, Real() as high, *step] if low < high:
            return Field(_slider(label, default, low, high, *step))
        case [Mapping() as options]:
            return Field(_choice(label, {value: name for name, value in options.items()}, default))
        case [Iterable() as options] if not isinstance(options, str | pd.DataFrame):
            return Field(_choice(label, {value: format_value(value) for value in options}, default))
        case [value]:
            return _box([label], value)
        case [] if default is not _NO_DEFAULT:
            return _box(labels or [label], default)
    raise InputError(
        msg("Give {name} a default value, a range such as {name}=(10, 60), or a list of options.", name=name)
    )


def _slider(label: str, default: object, low: Any, high: Any, step: float | None = None) -> w.Widget:
    if step is None:
        whole = all(not isinstance(figure, float) for figure in (low, high, default))
        step = 1 if whole else 0.1 if high - low > 2 else 0.01
    middle = low + (high - low) / 2 // step * step
    return slider(label, default if isinstance(default, int | float) else middle, low, high, step)


def _choice(label: str, options: Mapping[object, object], default: object) -> w.Widget:
    return choice(label, options, default, buttons=len(options) <= MOST_BUTTONS)


def _box(labels: Sequence[Text], value: Any) -> Field:
    """The control that suits a value. One that nobody could type is passed on as it is."""
    label = str(labels[0])
    match value:
        case bool():
            return Field(w.Checkbox(value, description=label, indent=False))
        case int() | float():
            return Field(number(label, value), lambda figure: _figure(str(figure), label))
        case str():
            return Field(text(label, value))
        case date():
            return Field(text(label, value.strftime(say("%Y-%m-%d"))), parse_day)
        case None:
            return Field(text(label), lambda typed: _figure(typed, label) if typed.strip() else None)
        case [Real(), *_]:
            grid = Grid([label], [[figure] for figure in value])
            return Field(grid, lambda _: [figure for (figure,) in _rows(grid)])
        case [[Real(), *rest], *_]:
            grid = Grid(labels if len(labels) > len(rest) else [label] * (1 + len(rest)), value)
            return Field(grid, lambda _: _rows(grid))
    return Field(w.fixed(value))


def _figure(typed: str, place: Text) -> float:
    """A number as it was typed, and an int if it is whole. 1,500 is thousands in English, and a fraction in Russian."""
    if current_language() == "en" and re.fullmatch(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*", typed):
        typed = typed.replace(",", "")
    try:
        figure = parse_number(typed.strip(), "")
    except UnreadableCell:
        figure = float("nan")
    if pd.isna(figure):
        raise InputError(msg("{place}: give a number.", place=place))
    return int(figure) if figure.is_integer() else figure


def _rows(grid: Grid) -> list[tuple[float, ...]]:
    """The rows that have something in them, as numbers. A fault names the row as the page counts it."""
    rows = [
        tuple(
            _figure(cell, msg("{column}, row {row}", column=column, row=position))
            for column, cell in zip(grid.columns, cells, strict=True)
        )
        for position, cells in enumerate(grid.value, 1)
        if "".join(cells).strip()
    ]
    if not rows:
        raise InputError(msg("{column}: fill in at least one row.", column=grid.columns[0]))
    return rows


def _showable(result: Any, function: Callable[..., object]) -> object:
    """A table, a figure or a sentence as a study, which is named after the function and says its docstring."""
    title = getattr(function, "__name__", "").replace("_", " ").replace("<lambda>", "").strip().capitalize()
    title, about = title or say("Result"), (inspect.getdoc(function) or "") if inspect.isfunction(function) else ""
    if hasattr(result, "to_plotly_json"):
        return figure_study(figure_json(result), title, about)
    if isinstance(result, pd.Series | pd.DataFrame) and not is_sweep(result):
        numbered = result.index.names == [None] and result.index.dtype.kind == "i"
        table = pd.DataFrame(result).reset_index(drop=numbered)
        return answer(title, about or counted("{n:,} row.", "{n:,} rows.", len(table)), table)
    if isinstance(result, Message | str | Real):
        return answer(title, Message("{result}", {"result": result}))
    if result is None:
        raise InputError(msg("The function returned nothing. End it with return, and what is to be shown."))
    return result

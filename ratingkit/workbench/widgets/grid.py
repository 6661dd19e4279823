"""A small table to type or paste into."""

import csv
import io
from collections.abc import Sequence
from functools import partial

import anywidget
import traitlets

from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import Control, as_typed
from ratingkit.workbench.widgets.elements import Element
from ratingkit.workbench.widgets.parts import static
from ratingkit.workbench.widgets.state import State

Cells = list[list[str]]


def without_headings(lines: Cells) -> Cells:
    """Return pasted lines without the first, if that has no figure in it."""
    return lines if any(map(str.isdigit, "".join(lines[0]))) else lines[1:]


class Grid(anywidget.AnyWidget):  # type: ignore[misc]
    """A table whose `value` is its rows of texts.

    The first `fixed` columns cannot be changed, and `options` has the choices of some columns by their positions.
    If there is a `replacing` function, a table that is pasted into the first cell goes through it, and replaces all.
    """

    _esm = static("grid.js")
    value = traitlets.List[list[str]]().tag(sync=True)
    columns = traitlets.List[str]().tag(sync=True)
    fixed = traitlets.Int().tag(sync=True)
    options = traitlets.Dict().tag(sync=True)
    words = traitlets.Dict().tag(sync=True)
    replacing = traitlets.Callable(None, allow_none=True)

    def pasted(self, text: str, at: int = 0, place: int = 0) -> Cells:
        """Return the rows after cells from a spreadsheet are pasted, from row `at` and column `place` on."""
        lines = list(csv.reader(io.StringIO(text, newline=None), "excel-tab"))
        width = len(self.columns)
        rows = [list(row) for row in self.value]
        if self.replacing is not None and at == place == 0 and len(lines) > 1 and max(map(len, lines)) >= width:
            lines, rows = self.replacing(lines), []
        if not self.fixed:
            rows += [[""] * width for _ in range(at + len(lines) - len(rows))]
        for row, line in zip(rows[at:], lines, strict=False):
            for column, cell in zip(range(place, width), line, strict=False):
                offered = {label.casefold(): value for label, value in self.options.get(str(column), ())}
                row[column] = offered.get(cell.strip().casefold(), cell.strip())
        return rows


def grid(
    state: State, name: str, columns: Sequence[object], default: Sequence[Sequence[object]], **traits: object
) -> Control[Cells]:
    """Return a grid, whose value is its cells as they were typed. `traits` are those of `Grid`."""

    def read() -> Cells:
        return [list(map(as_typed, row)) for row in state.get(name, default)]

    words = {"add": say("Add a row"), "insert": say("Add a row below"), "remove": say("Remove")}
    headings = list(map(str, columns))
    element = Element(
        Grid,
        {"value": read(), "columns": headings, "words": words, **traits},
        "typed-table",
        key=(name, headings),
        on_change=partial(state.set, name),
        on_message=lambda widget, paste, _: state.set(name, widget.pasted(**paste)),
    )
    return Control(element, read)

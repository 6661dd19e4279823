"""The widgets that ipywidgets lacks: a chart, a paged table, an editable grid, an upload and a download."""

import csv
import io
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

import anywidget
import numpy as np
import pandas as pd
import traitlets

from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.study.charts import PLOTLY_CONFIG
from ratingkit.text.headings import format_table, translate_cells
from ratingkit.text.language import current_language, msg, say

LARGEST_UPLOAD = 200 * 10**6
Guard = Callable[[Callable[[], Any]], Any]
"""Runs an action, and shows on the page what goes wrong in it."""


def static(name: str) -> str:
    return (files("ratingkit.workbench.widgets") / "static" / name).read_text("utf-8")


def _synced(trait: Any) -> Any:
    return trait.tag(sync=True)


class Chart(anywidget.AnyWidget):  # type: ignore[misc]
    """A plotly figure, from its JSON. The stock FigureWidget would send 5 MB of script for each."""

    _esm = static("chart.js")
    figure = _synced(traitlets.Dict())
    config = _synced(traitlets.Dict(PLOTLY_CONFIG))

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(lambda *_: self.send("plotly", [(files("plotly") / "package_data" / "plotly.min.js").read_bytes()]))


class PagedTable(anywidget.AnyWidget):  # type: ignore[misc]
    """A table of any length. Only the page in view goes to the browser."""

    _esm = static("table.js")
    page = _synced(traitlets.Dict())
    query = _synced(traitlets.Dict())
    words = _synced(traitlets.Dict())

    def __init__(self, picked: Callable[["pd.Series[Any]"], None] | None = None, size: int = 12) -> None:
        super().__init__(words={"search": say("Search"), "back": say("Previous page"), "forth": say("Next page")})
        self.frame = self.visible = pd.DataFrame()
        self.picked, self.size = picked, size
        self.observe(lambda _: self.show(self.frame), "query")
        self.on_msg(lambda _, row, __: self.pick(row))

    def pick(self, row: int) -> None:
        if self.picked and 0 <= row < len(self.visible):
            self.picked(self.visible.iloc[row])

    def show(self, frame: pd.DataFrame) -> None:
        self.frame, query = frame, self.query
        if text := query.get("text", "").strip().lower().replace("ё", "е"):
            texts = (
                column.astype("str").str.lower().str.replace("ё", "е")
                for _, column in translate_cells(frame).items()
                if column.dtype.kind == "O"
            )
            frame = frame[
                sum((cells.str.contains(text, regex=False).to_numpy() for cells in texts), np.zeros(len(frame))) > 0
            ]
        if query.get("column", len(frame.columns)) < len(
            (shown := translate_cells(frame) if "column" in query else frame).columns
        ):
            order = (
                shown.iloc[:, query["column"]]
                .reset_index(drop=True)
                .sort_values(ascending=not query.get("down"), kind="stable")
            )
            frame = frame.iloc[order.index]
        start = query.get("start", 0) if 0 <= query.get("start", 0) < len(frame) else 0
        self.visible = frame.iloc[start : start + self.size]
        headings, figures, rows = format_table(self.visible if len(frame) else self.frame.iloc[:0])
        counted = say(
            "{first:,}–{last:,} of {all:,}", first=min(start + 1, len(frame)), last=start + len(rows), all=len(frame)
        )
        self.page = {
            "headings": headings if len(self.frame) else [],
            "figures": figures,
            "rows": rows,
            "start": start,
            "size": self.size,
            "total": len(frame),
            "counted": counted,
            "long": len(self.frame) > self.size or bool(text),
            "pickable": bool(self.picked),
        }


class Grid(anywidget.AnyWidget):  # type: ignore[misc]
    """A small table to type or paste into. `value` is its rows of texts.

    With `whole`, rows that are pasted into the first cell are the new table, and none of the old is left below them.
    """

    _esm = static("grid.js")
    value = _synced(traitlets.List())
    columns = _synced(traitlets.List())
    fixed = _synced(traitlets.Int())
    options = _synced(traitlets.Dict())
    words = _synced(traitlets.Dict())

    def __init__(
        self, columns: Sequence[object], rows: Sequence[Sequence[str | float]], whole: bool = False, **traits: object
    ) -> None:
        words = {"add": say("Add a row"), "insert": say("Add a row below"), "remove": say("Remove")}
        super().__init__(columns=list(map(str, columns)), words=words, **traits)
        self.whole = whole
        self.fill(rows)
        self.on_msg(lambda _, pasted, __: self.paste(**pasted))

    def paste(self, text: str, at: int = 0, place: int = 0) -> None:
        """Put cells that were copied from a spreadsheet into the grid, from one of its cells down and to the right."""
        lines, width = list(csv.reader(io.StringIO(text, newline=None), "excel-tab")), len(self.columns)
        if self.whole and len(lines) > 1 and not any(map(str.isdigit, "".join(lines[0]))):
            del lines[0]  # the headings were copied too
        replaced = self.whole and at == place == 0 and len(lines) > 1 and len(lines[0]) >= width
        rows = [] if replaced else [list(row) for row in self.value]
        if not self.fixed:
            rows += [[""] * width for _ in range(at + len(lines) - len(rows))]
        for row, line in zip(rows[at:], lines, strict=False):
            for column, cell in zip(range(place, width), line, strict=False):
                offered = {label.casefold(): value for label, value in self.options.get(str(column), ())}
                row[column] = offered.get(cell.strip().casefold(), cell.strip())
        self.value = rows

    def fill(self, rows: Sequence[Sequence[str | float]]) -> None:
        point = "," if current_language() == "ru" else "."
        self.value = [
            [cell if isinstance(cell, str) else str(cell).removesuffix(".0").replace(".", point) for cell in row]
            for row in rows
        ]

    @property
    def rows(self) -> list[list[str]]:
        """The rows that have something in them."""
        return [row for row in self.value if any(cell.strip() for cell in row)]


class FileDrop(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = static("upload.js")
    label = _synced(traitlets.Unicode())
    multiple = _synced(traitlets.Bool())
    limit = _synced(traitlets.Int(LARGEST_UPLOAD))

    def __init__(
        self, label: str, receive: Callable[[list[Upload]], None], guard: Guard, multiple: bool = False
    ) -> None:
        super().__init__(label=label, multiple=multiple)
        self.receive, self._pieces = receive, list[tuple[str, bytearray]]()
        self.on_msg(lambda _, content, buffers: guard(lambda: self._take(content, buffers)))

    def _take(self, content: dict[str, Any], buffers: list[Any]) -> None:
        if "name" in content:
            self._pieces += [(content["name"], bytearray())] * content["first"]
            self._pieces[-1][1].extend(buffers[0])
            return
        pieces, self._pieces = self._pieces, []
        if "refused" in content:
            raise InputError(
                msg(
                    "{file} is over the limit of 200 MB through the browser. "
                    "Copy it into the workspace's results folder.",
                    file=content["refused"],
                )
            )
        if "unread" in content:
            raise InputError(
                msg("The browser could not read {file}. Choose files, not a folder.", file=content["unread"])
            )
        self.receive([Upload(name, bytes(content)) for name, content in pieces])


class Download(anywidget.AnyWidget):  # type: ignore[misc]
    """A button that saves what `make` gives: a file's name and its bytes."""

    _esm = static("download.js")
    label = _synced(traitlets.Unicode())

    def __init__(self, label: str, make: Callable[[], tuple[str, bytes]], guard: Guard) -> None:
        super().__init__(label=label)
        self.make = make
        self.on_msg(lambda *_: self._deliver(guard(make)))

    def _deliver(self, made: tuple[str, bytes] | None) -> None:
        self.send(made[0] if made else "", [made[1]] if made else [])

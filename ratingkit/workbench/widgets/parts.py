"""The widgets that ipywidgets lacks: a chart, a paged table, an upload and a download."""

from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import anywidget
import numpy as np
import pandas as pd
import traitlets

from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.study.charts import PLOTLY_CONFIG
from ratingkit.study.result import Spec
from ratingkit.text.headings import format_table, heading, translate_cells
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.elements import Element

LARGEST_UPLOAD = 200 * 10**6
Row = Mapping[str, Any]
"""One row of a table, by its columns' names. Its index is under "index"."""
MakeFile = Callable[[], tuple[str, bytes]]
"""Returns a file's name and content."""


def static(name: str) -> str:
    """Return the text of a script or a style sheet."""
    return (files("ratingkit.workbench.widgets") / "static" / name).read_text("utf-8")


class Chart(anywidget.AnyWidget):  # type: ignore[misc]
    """A plotly figure, from its JSON. The stock FigureWidget would send 5 MB of script for each."""

    _esm = static("chart.js")
    figure = traitlets.Dict().tag(sync=True)
    config = traitlets.Dict(PLOTLY_CONFIG).tag(sync=True)
    pictured = traitlets.Bool().tag(sync=True)
    on_picture = traitlets.Callable(None, allow_none=True)

    def __init__(self, **traits: object) -> None:
        super().__init__(**traits)
        self.on_msg(self._hear)

    def _hear(self, _: object, message: object, buffers: Sequence[bytes]) -> None:
        if message == "plotly":
            self.send("plotly", [(files("plotly") / "package_data" / "plotly.min.js").read_bytes()])
        elif self.pictured:
            self.on_picture(self.figure, bytes(buffers[0]))


def chart(figure: Spec, on_picture: Callable[[Spec, bytes], object] | None = None) -> Element:
    """Return a chart. `on_picture` is called with the figure and its PNG, whenever the browser has drawn it anew."""
    return Element(Chart, {"figure": figure, "pictured": bool(on_picture), "on_picture": on_picture}, "chart")


class PagedTable(anywidget.AnyWidget):  # type: ignore[misc]
    """A table of any length. Only the page in view goes to the browser, whose `query` searches, sorts and turns it."""

    _esm = static("table.js")
    page = traitlets.Dict().tag(sync=True)
    query = traitlets.Dict().tag(sync=True)
    pickable = traitlets.Bool().tag(sync=True)
    words = traitlets.Dict().tag(sync=True)

    def __init__(self, frame: pd.DataFrame, size: int = 12, **traits: object) -> None:
        words = {"search": say("Search"), "back": say("Previous page"), "forth": say("Next page")}
        super().__init__(words=words, **traits)
        self.size = size
        self._frame = frame
        self._turn()
        self.observe(lambda _: self._turn(), "query")

    @property
    def frame(self) -> pd.DataFrame:
        """The whole table."""
        return self._frame

    @frame.setter
    def frame(self, frame: pd.DataFrame) -> None:
        if frame is not self._frame:
            self._frame = frame
            self._turn()

    def row(self, position: int) -> Row:
        """Return a row of the page in view."""
        return {"index": self._visible.index[position], **self._visible.iloc[position]}

    def _turn(self) -> None:
        """Send the page that the query asks for."""
        sought = self.query.get("text", "").strip()
        found = _sorted(_containing(self.frame, sought), self.query.get("column"), bool(self.query.get("down")))
        start = self.query.get("start", 0)
        start = start if 0 <= start < len(found) else 0
        self._visible = found.iloc[start : start + self.size]
        headings, figures, rows = format_table(self._visible if len(found) else self.frame.iloc[:0])
        first, last = min(start + 1, len(found)), start + len(rows)
        self.page = {
            "headings": headings if len(self.frame) else [],
            "figures": figures,
            "rows": rows,
            "subject": next((at for at, name in enumerate(headings) if name == heading("player")), 0),
            "start": start,
            "size": self.size,
            "total": len(found),
            "counted": say("{first:,}–{last:,} of {all:,}", first=first, last=last, all=len(found)),
            "long": len(self.frame) > self.size or bool(sought),
        }


def _containing(frame: pd.DataFrame, sought: str) -> pd.DataFrame:
    """Return the rows that have this text in a cell, in any letter case."""
    if not sought:
        return frame
    found = np.zeros(len(frame), bool)
    for _, cells in translate_cells(frame).items():
        if cells.dtype.kind == "O":
            texts = cells.astype("str").str.lower().str.replace("ё", "е")
            found |= texts.str.contains(sought.lower().replace("ё", "е"), regex=False).to_numpy(bool)
    return frame[found]


def _sorted(frame: pd.DataFrame, column: int | None, descending: bool) -> pd.DataFrame:
    """Return the rows in the order of one of the columns that are shown."""
    if column is None or column >= len((shown := translate_cells(frame)).columns):
        return frame
    cells = shown.iloc[:, column].reset_index(drop=True)
    return frame.iloc[cells.sort_values(ascending=not descending, kind="stable").index]


def table(frame: pd.DataFrame, size: int = 12, on_pick: Callable[[Row], object] | None = None) -> Element:
    """Return a table of `size` rows a page. `on_pick` is called with a row that is clicked."""
    return Element(
        PagedTable,
        {"size": size, "frame": frame, "pickable": bool(on_pick)},
        "rows",
        on_message=lambda widget, position, _: on_pick and on_pick(widget.row(position)),
    )


class FileDrop(anywidget.AnyWidget):  # type: ignore[misc]
    """A place to drop or choose files, which arrive in pieces."""

    _esm = static("upload.js")
    label = traitlets.Unicode().tag(sync=True)
    multiple = traitlets.Bool().tag(sync=True)
    limit = traitlets.Int(LARGEST_UPLOAD).tag(sync=True)

    def __init__(self, **traits: object) -> None:
        super().__init__(**traits)
        self._pieces: list[tuple[str, bytearray]] = []

    def take(self, message: Mapping[str, str], buffers: Sequence[bytes]) -> list[Upload]:
        """Note one message from the browser. Return the files if it was the last, and otherwise none."""
        if "name" in message:
            if message["first"]:
                self._pieces.append((message["name"], bytearray()))
            self._pieces[-1][1].extend(buffers[0])
            return []
        pieces, self._pieces = self._pieces, []
        if "refused" in message:
            problem = msg(
                "{file} is over 200 MB, which is too large for the browser. Copy it into the club's folder instead.",
                file=message["refused"],
            )
            raise InputError(problem)
        if "unread" in message:
            raise InputError(
                msg("The browser could not read {file}. Choose files, not a folder.", file=message["unread"])
            )
        return [Upload(name, bytes(content)) for name, content in pieces]


def file_drop(label: Text, receive: Callable[[list[Upload]], object], multiple: bool = False) -> Element:
    """Return a place to drop files, which are given to `receive`."""

    def take(widget: FileDrop, message: Mapping[str, str], buffers: Sequence[bytes]) -> object:
        uploads = widget.take(message, buffers)
        return receive(uploads) if uploads else None

    return Element(FileDrop, {"label": str(label), "multiple": multiple}, "upload", key=str(label), on_message=take)


class Download(anywidget.AnyWidget):  # type: ignore[misc]
    """A button that saves a file, which is made only when it is pressed."""

    _esm = static("download.js")
    label = traitlets.Unicode().tag(sync=True)
    waiting = traitlets.Unicode().tag(sync=True)

    def deliver(self, make: MakeFile) -> None:
        """Make the file and send it. If that fails, the browser is told that none is coming."""
        name, content = "", b""
        try:
            name, content = make()
        finally:
            self.send(name, [content])


def download(label: Text, make: MakeFile) -> Element:
    """Return a button that saves a file."""
    return Element(
        Download,
        {"label": str(label), "waiting": say("making the file…")},
        "download",
        key=str(label),
        on_message=lambda widget, *_: widget.deliver(make),
        redraws=False,
    )

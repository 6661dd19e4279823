"""A dossier: charts, tables and explanations pinned with notes, each in a file of its own."""

import json
import re
import secrets
import time
from base64 import b64encode
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from html import unescape
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from ratingkit.approvals.findings.blocks import TextTable
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Run
from ratingkit.errors import InputError, open_error
from ratingkit.storage import PathLike, check_format, ensure_folder, save
from ratingkit.study import charts
from ratingkit.study.comparison import Comparison
from ratingkit.study.custom import study_of
from ratingkit.study.drawings import OwnFigure
from ratingkit.study.inquiry import Inquiry
from ratingkit.study.pictures import check_printable
from ratingkit.study.result import Spec, Study
from ratingkit.text.language import LANGUAGES, Message, Text, current_language, msg, say, speaking

FORMAT = 2
MAX_ROWS = 2000
SHORT_TABLE_ROWS = 25


class Content(BaseModel):
    """What a pin shows, in one language."""

    model_config = ConfigDict(defer_build=True)

    title: str
    finding: str = ""
    chart: Spec | None = None
    table: TextTable | None = None
    remarks: list[str] = []


class Basis(BaseModel):
    """What a pin rests on: the SHA-256 of its register's `ratings` on a `day`, or after all the games."""

    model_config = ConfigDict(defer_build=True)

    day: date | None
    ratings: str


class Pin(BaseModel):
    """One item of a dossier: a result with a note, or a note alone.

    `content` is the result in each language, as it was when pinned. It is empty for a note alone.
    """

    model_config = ConfigDict(defer_build=True)

    format: int = FORMAT
    id: str
    order: float
    note: str = ""
    player: str = ""
    event: str = ""
    content: dict[str, Content] = {}
    origin: dict[str, str] = {}
    """The results, rules and day that it was made from, in each language."""
    picture: str = ""
    """The PNG that a browser drew of a user's own figure, in base64."""
    title: str = ""
    """The title that was given in place of the result's."""
    basis: Basis | None = None
    is_outdated: bool = False
    """Whether it was stale, and was kept. The report says so."""
    is_list: bool = False
    """Whether it is a whole rating list, which a register can work out again."""

    @property
    def made_from(self) -> str:
        """The pin's `origin` in the current language."""
        return self.origin.get(current_language(), "")

    @property
    def shown(self) -> Content:
        """The content in the current language, or else in any. A note alone has its player or event as a title."""
        return self.content.get(current_language()) or next(
            iter(self.content.values()), Content(title=self.player or self.event)
        )


class Dossier:
    """A folder of pins: results and notes that go into a report. Two notebooks may write to it at once.

    Attributes:
        folder: The folder, which has a JSON file for each pin. It is created with the first pin.

    >>> import tempfile
    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     dossier = rk.Dossier(folder)
    ...     working = dossier.pin(run.explain("Orlova"), "Checked by hand.")
    ...     remark = dossier.annotate("Late entry.", player="Chizhova")
    ...     [pin.note for pin in dossier.pins]
    ['Checked by hand.', 'Late entry.']
    """

    def __init__(self, folder: PathLike, basis: Callable[[object], Basis | None] = lambda _: None) -> None:
        self.folder = Path(folder)
        self._basis = basis

    @property
    def pins(self) -> list[Pin]:
        """The pins, in order."""
        return read_pins(self.files())

    def files(self) -> dict[str, bytes]:
        """Return the contents of the pins' files, by name."""
        contents = {}
        for path in sorted(self.folder.glob("*.json")):
            try:
                contents[path.name] = path.read_bytes()
            except FileNotFoundError:  # removed meanwhile, by another notebook
                continue
        return contents

    def pin(
        self, result: object, note: str = "", *, title: Text = "", table: bool | None = None, origin: Text = ""
    ) -> Pin:
        """Add a result to the end of the dossier.

        Args:
            result: A study, a run, a comparison, an explanation, a DataFrame, a Series or a plotly figure.
            note: A remark to print with it.
            title: A title in place of the result's.
            table: True keeps the table alone, and False keeps no table. By default the chart is kept, and the table
                too if it is short or there is no chart. A plotly figure is kept alone.
            origin: What it was made from. The default is the results, rules and day that the result records.

        Returns:
            The new pin.
        """
        return self._add(note=note, basis=self._basis(result), **_fields_of(result, title, table, origin))

    def update(self, pin: Pin, result: object, *, table: bool | None = None, origin: Text = "") -> Pin:
        """Put a newer result in a pin's place, with the same note. The arguments are as `pin` takes them."""
        fields = {
            "basis": self._basis(result),
            "format": FORMAT,
            "is_outdated": False,
            **_fields_of(result, pin.title, table, origin),
        }
        return self._write(self._reload(pin).model_copy(update=fields))

    def keep(self, pin: Pin) -> Pin:
        """Say that a stale pin is meant to stay as it is, and return the updated pin."""
        return self._write(self._reload(pin).model_copy(update={"basis": None, "is_outdated": True}))

    def annotate(self, note: str, *, player: str = "", event: str = "") -> Pin:
        """Add a note on a player, on an event, or on the whole report.

        Args:
            note: The text.
            player: The player that it is about, if any.
            event: The event that it is about, if any.

        Returns:
            The new pin.
        """
        return self._add(note=note, player=player, event=event)

    def edit(self, pin: Pin, note: str) -> Pin:
        """Replace a pin's note, and return the updated pin."""
        return self._write(self._reload(pin).model_copy(update={"note": note}))

    def move(self, pin: Pin, position: int) -> Pin:
        """Move a pin to a position, counted from 0, and return the updated pin. Only its own file changes."""
        orders = [other.order for other in self.pins if other.id != pin.id] or [pin.order]
        padded = [orders[0] - 2, *orders, orders[-1] + 2e-3]
        position = min(max(position, 0), len(orders))
        midpoint = (padded[position] + padded[position + 1]) / 2
        return self._write(self._reload(pin).model_copy(update={"order": midpoint}))

    def remove(self, pin: Pin) -> None:
        """Move a pin to `removed`, from where `restore` can bring it back.

        Args:
            pin: One of `pins`.
        """
        self._move_file(pin, self.removed)

    def restore(self, pin: Pin) -> None:
        """Bring back a removed pin.

        Args:
            pin: One of `removed.pins`.
        """
        self.removed._move_file(pin, self)

    @property
    def removed(self) -> "Dossier":
        """The dossier of removed pins."""
        return Dossier(self.folder / "removed")

    def take(self, pin: Pin) -> Pin:
        """Add a copy of another dossier's pin to the end of this one, and return the copy."""
        return self._write(pin.model_copy(update={"order": self._next_order()}))

    def _move_file(self, pin: Pin, other: "Dossier") -> None:
        try:
            self._path(pin).replace(ensure_folder(other.folder) / self._path(pin).name)
        except FileNotFoundError:  # an earlier click has moved it already
            return
        except OSError as error:
            raise open_error(self._path(pin), error) from None

    def _next_order(self) -> float:
        return max((pin.order for pin in self.pins), default=0) + 1

    def _add(self, **fields: Any) -> Pin:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        return self._write(Pin(id=name, order=self._next_order(), **fields))

    def _reload(self, pin: Pin) -> Pin:
        """Return the pin as it is now stored, since another notebook may have changed it."""
        current = next((stored for stored in self.pins if stored.id == pin.id), None)
        if current is None:
            raise InputError(msg("This has been removed from the report."))
        return current

    def _path(self, pin: Pin) -> Path:
        return self.folder / f"{Path(pin.id).name}.json"

    def _write(self, pin: Pin) -> Pin:
        ensure_folder(self.folder)
        save(self._path(pin), pin.model_dump_json().encode())
        return pin


def read_pins(files: Mapping[str, bytes]) -> list[Pin]:
    """Parse pins from their files' contents, and return them in order."""
    pins = []
    for name, content in files.items():
        try:
            fields = json.loads(content)
            check_format(name, fields["format"], FORMAT)
            pins.append(Pin.model_validate({**fields, "id": Path(name).stem}))
        except InputError:
            raise
        except (ValidationError, ValueError, KeyError, TypeError):
            raise InputError(
                msg("{file} is not a part of this report. Move it out of the folder.", file=name)
            ) from None
    return sorted(pins, key=lambda pin: (pin.order, pin.id))


def pins_with_names(pins: Iterable[Pin], players: Collection[str]) -> list[Pin]:
    """Return the pins that name any of these players, in their words, their table or the labels of their chart."""
    names = set(players)

    def has_name(pin: Pin) -> bool:
        content = pin.shown
        cells = [cell for row in (content.table.rows if content.table else ()) for cell in row]
        traces = content.chart["data"] if content.chart else ()
        labels = [unescape(str(trace.get(key))) for trace in traces for key in ("name", "text", "labels")]
        ticks = {unescape(str(value)) for trace in traces for axis in "xy" for value in trace.get(axis, ())}
        long_cells = {cell for cell in cells if " · " in cell}
        words = " ".join([pin.player, pin.note, content.title, content.finding, *labels, *long_cells])
        return not names.isdisjoint({*cells, *ticks}) or any(
            re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words) for name in names if name in words
        )

    return [pin for pin in pins if has_name(pin)]


def files_of(dossier: Dossier | PathLike | None) -> dict[str, bytes]:
    """Return the pin files of a dossier or of its folder, by name. None has no files."""
    if dossier is None or isinstance(dossier, Dossier):
        return dossier.files() if dossier else {}
    if not Path(dossier).is_dir():
        raise InputError(msg("The folder {folder} does not hold a report's contents.", folder=dossier))
    return Dossier(dossier).files()


def origin_of(result: object) -> Text:
    """Describe the results, rules and day that a result was made from, as far as it records them."""
    if isinstance(result, Study):
        return result.scope.text if result.scope else ""
    if isinstance(result, Explanation):
        return msg("Rules: {book}.", book=result.book.label)
    runs = (result,) if isinstance(result, Run) else result.runs if isinstance(result, Comparison | Inquiry) else ()
    return describe_origin(runs[0].history.summary, [run.book.label for run in runs], runs[0].on) if runs else ""


def describe_origin(results: Text, books: list[Text], day: date | None) -> Message:
    """Return a sentence that names the results, the rules and the list's day."""
    origin = msg("Results: {results}. Rules: {books}.", results=results, books=books)
    return msg("{origin} This is the list of {day}.", origin=origin, day=day) if day else origin


def _fields_of(result: object, title: Text, table: bool | None, origin: Text) -> dict[str, object]:
    """Return what a pin stores of a result. Raise `InputError` for a user's figure that could not be printed."""
    study = study_of(result, title or msg("Result"))
    picture = b""
    if isinstance(study, Study) and isinstance(study.draw, OwnFigure) and not table:
        picture = study.draw.picture
        if not picture:
            check_printable(study.draw.figure)
        table = False
    content, origins = {}, {}
    for language in LANGUAGES:
        with speaking(language):
            content[language] = _content(study, str(title), table)
            origins[language] = str(origin or origin_of(result))
    return {
        "content": content,
        "origin": origins,
        "picture": b64encode(picture).decode(),
        "title": str(title),
        "is_list": isinstance(result, Run),
    }


def _content(study: Study | Explanation, title: str, table: bool | None) -> Content:
    """Return what a pin of a result shows, in the current language."""
    if isinstance(study, Explanation):
        parts, assumptions = study.parts()
        rows = [row for heading, steps in parts for row in ([heading], *map(list, steps))]
        steps_table = TextTable.of_texts([say("Step"), say("Calculation"), say("Clause")], rows)
        return Content(title=title or str(study.title), table=steps_table, remarks=assumptions)
    content = Content(title=title or str(study.title), finding=str(study.finding))
    if charts.has_chart(study) and not table:
        content.chart = charts.chart_spec(study)
    include_table = (len(study.table) <= SHORT_TABLE_ROWS or not content.chart) if table is None else table
    return _with_table(content, study.table) if include_table else content


def _with_table(content: Content, frame: pd.DataFrame) -> Content:
    content.table = TextTable.of(frame.head(MAX_ROWS))
    if len(frame) > MAX_ROWS:
        content.remarks = [say("The first {shown:,} rows of {all:,}.", shown=MAX_ROWS, all=len(frame))]
    return content

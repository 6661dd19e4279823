"""A dossier: charts, tables and explanations pinned with notes, each in a file of its own."""

import json
import secrets
import time
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Run
from ratingkit.errors import InputError, not_opened
from ratingkit.storage import PathLike, check_format, folder_at, save
from ratingkit.study import charts
from ratingkit.study.comparison import Comparison
from ratingkit.study.inquiry import Inquiry
from ratingkit.study.pictures import plain_figure, refuse_unprintable
from ratingkit.study.result import Study
from ratingkit.study.sweeps import is_sweep
from ratingkit.study.traces import values
from ratingkit.text.headings import cells, trimmed
from ratingkit.text.language import LANGUAGES, Message, Text, current_language, msg, say, speaking

FORMAT = 1
MOST_ROWS, FEW_ROWS = 2000, 25


class TextTable(BaseModel):
    """A table as a page shows it. A row of one cell is a subheading. `numbers` keeps the figures exact."""

    model_config = ConfigDict(defer_build=True)

    headings: list[str]
    figures: list[bool]
    rows: list[list[str]]
    numbers: dict[int, list[float | None]] = {}

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "TextTable":
        headings, figures, rows = cells(frame)
        columns = enumerate(column for _, column in trimmed(frame).items())
        numbers = {at: values(column) for at, column in columns if figures[at]}
        return cls.model_construct(headings=headings, figures=figures, rows=rows, numbers=numbers)


class Content(BaseModel):
    model_config = ConfigDict(defer_build=True)

    title: str
    finding: str = ""
    chart: dict[str, Any] | None = None
    table: TextTable | None = None
    remarks: list[str] = []


class Pin(BaseModel):
    """`content` is kept in each language, as it was when pinned. A plain note has none."""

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

    @property
    def made_from(self) -> str:
        return self.origin.get(current_language(), "")

    @property
    def shown(self) -> Content:
        return self.content.get(current_language()) or next(
            iter(self.content.values()), Content(title=self.player or self.event)
        )


class Dossier:
    """A folder of pins. Two notebooks may write to it at once."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)

    @property
    def pins(self) -> list[Pin]:
        return read_pins(self.files())

    def files(self) -> dict[str, bytes]:
        found = {}
        for path in sorted(self.folder.glob("*.json")):
            try:
                found[path.name] = path.read_bytes()
            except FileNotFoundError:  # removed meanwhile, by another notebook
                continue
        return found

    def pin(
        self, result: Any, note: str = "", *, title: Text = "", table: bool | None = None, origin: Text = ""
    ) -> Pin:
        """Keep a study, a run, a comparison, an explanation, a DataFrame or a plotly figure.

        A result keeps its chart, and its table if that is short. `table` asks for the table alone, or for none.
        """
        content, origins = {}, {}
        for language in LANGUAGES:
            with speaking(language):
                content[language] = _content(result, str(title), table)
                origins[language] = str(origin or origin_of(result))
        return self._add(note=note, content=content, origin=origins)

    def annotate(self, note: str, *, player: str = "", event: str = "") -> Pin:
        """A note on a player, on an event, or on the whole."""
        return self._add(note=note, player=player, event=event)

    def edit(self, pin: Pin, note: str) -> Pin:
        return self._write(self._fresh(pin).model_copy(update={"note": note}))

    def move(self, pin: Pin, position: int) -> Pin:
        """Put a pin at a position, counted from 0. Only its own file changes."""
        orders = [other.order for other in self.pins if other.id != pin.id] or [pin.order]
        padded, position = [orders[0] - 2, *orders, orders[-1] + 2e-3], min(max(position, 0), len(orders))
        return self._write(self._fresh(pin).model_copy(update={"order": (padded[position] + padded[position + 1]) / 2}))

    def remove(self, pin: Pin) -> None:
        """Take a pin out. It waits in `removed`, from where `restore` brings it back."""
        self._hand_over(pin, self.removed)

    def restore(self, pin: Pin) -> None:
        self.removed._hand_over(pin, self)

    @property
    def removed(self) -> "Dossier":
        return Dossier(self.folder / "removed")

    def take(self, pin: Pin) -> Pin:
        """Keep a copy of another dossier's pin, after those that are here."""
        return self._write(pin.model_copy(update={"order": self._next_order()}))

    def _hand_over(self, pin: Pin, other: "Dossier") -> None:
        try:
            self._path(pin).replace(folder_at(other.folder) / self._path(pin).name)
        except FileNotFoundError:  # it has gone already, by an earlier click
            return
        except OSError as error:
            raise not_opened(self._path(pin), error) from None

    def _next_order(self) -> float:
        return max((pin.order for pin in self.pins), default=0) + 1

    def _add(self, **fields: Any) -> Pin:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        return self._write(Pin(id=name, order=self._next_order(), **fields))

    def _fresh(self, pin: Pin) -> Pin:
        found = next((own for own in self.pins if own.id == pin.id), None)
        if found is None:
            raise InputError(msg("This pin has been removed."))
        return found

    def _path(self, pin: Pin) -> Path:
        return self.folder / f"{Path(pin.id).name}.json"

    def _write(self, pin: Pin) -> Pin:
        folder_at(self.folder)
        save(self._path(pin), pin.model_dump_json().encode())
        return pin


def read_pins(files: Mapping[str, bytes]) -> list[Pin]:
    pins = []
    for name, content in files.items():
        try:
            fields = json.loads(content)
            check_format(name, fields["format"], FORMAT)
            pins.append(Pin.model_validate({**fields, "id": Path(name).stem}))
        except InputError:
            raise
        except (ValidationError, ValueError, KeyError, TypeError):
            raise InputError(msg("{file} is not a pin of a dossier. Move it out of the folder.", file=name)) from None
    return sorted(pins, key=lambda pin: (pin.order, pin.id))


def files_of(dossier: Dossier | PathLike | None) -> dict[str, bytes]:
    if dossier is None or isinstance(dossier, Dossier):
        return dossier.files() if dossier else {}
    if not Path(dossier).is_dir():
        raise InputError(msg("{folder} is not a dossier's folder.", folder=dossier))
    return Dossier(dossier).files()


def origin_of(result: object) -> Text:
    """The results, rules and day that a result was made from, as far as it knows them."""
    if isinstance(result, Study):
        return str(result.scope or "")
    if isinstance(result, Explanation):
        return msg("Rules: {book}.", book=result.book.label)
    runs = (result,) if isinstance(result, Run) else result.runs if isinstance(result, Comparison | Inquiry) else ()
    return made_from(runs[0].history.summary, [own.book.label for own in runs], runs[0].on) if runs else ""


def made_from(results: Text, books: list[Text], day: date | None) -> Message:
    origin = msg("Results: {results}. Rules: {books}.", results=results, books=books)
    return msg("{origin} The list of {day}.", origin=origin, day=day) if day else origin


def _content(result: Any, title: str, table: bool | None) -> Content:
    if isinstance(result, Explanation):
        parts, assumptions = result.parts()
        rows = [row for heading, steps in parts for row in ([heading], *map(list, steps))]
        grid = TextTable(headings=[say("Step"), say("Working"), say("Clause")], figures=[False] * 3, rows=rows)
        return Content(title=title or str(result.title), table=grid, remarks=assumptions)
    if hasattr(result, "to_plotly_json"):
        drawn = plain_figure(result)
        refuse_unprintable(drawn)
        return Content(title=title or drawn["layout"].get("title", {}).get("text", ""), chart=drawn)
    if isinstance(result, pd.DataFrame) and not is_sweep(result):
        return _with_table(Content(title=title), result)
    study = charts.as_study(result)
    content = Content(title=title or str(study.title), finding=str(study.finding))
    if study.draw and not table:
        content.chart = charts.spec(study)
    wanted = (len(study.table) <= FEW_ROWS or not content.chart) if table is None else table
    return _with_table(content, study.table) if wanted else content


def _with_table(content: Content, frame: pd.DataFrame) -> Content:
    content.table = TextTable.of(frame.head(MOST_ROWS))
    if len(frame) > MOST_ROWS:
        content.remarks = [say("The first {shown:,} rows of {all:,}.", shown=MOST_ROWS, all=len(frame))]
    return content

"""The blocks that a paper is made of. All their text is already translated and formatted."""

from base64 import b64decode
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from ratingkit.study.pictures import chart_png
from ratingkit.study.result import Spec
from ratingkit.study.traces import json_values
from ratingkit.text.headings import Decimals, decimals, format_table, translate_cells
from ratingkit.text.language import say

_ALWAYS_PRINTED = ("player", "rating")


class TextTable(BaseModel):
    """A table whose cells are formatted for display.

    `figures` says which columns are numeric, and `numbers` keeps their exact values, by column index.
    A row of one cell is a subheading.
    """

    model_config = ConfigDict(defer_build=True)

    headings: list[str]
    figures: list[bool]
    rows: list[list[str]]
    numbers: dict[int, list[float | None]] = {}

    @classmethod
    def of(cls, frame: pd.DataFrame, places: Decimals = decimals) -> "TextTable":
        headings, figures, rows = format_table(frame, places)
        columns = enumerate(column for _, column in translate_cells(frame).items())
        numbers = {index: json_values(column) for index, column in columns if figures[index]}
        return cls.model_construct(headings=headings, figures=figures, rows=rows, numbers=numbers)

    @classmethod
    def of_texts(cls, headings: list[str], rows: list[list[str]], figures: Collection[int] = ()) -> "TextTable":
        """Make a table of cells that are text already. The columns numbered in `figures` are set as figures are."""
        return cls(headings=headings, figures=[column in figures for column in range(len(headings))], rows=rows)


@dataclass(frozen=True)
class Heading:
    """A section's heading. Level 1 is the highest."""

    text: str
    level: Literal[1, 2] = 1
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Paragraph:
    """A paragraph. A `lead` is a finding, a `note` is someone's remark, and a `break` only ends the page."""

    text: str
    style: Literal["plain", "lead", "note", "small", "break"] = "plain"
    kind: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class Picture:
    """A chart, as plotly's JSON. `drawn` is the PNG that a browser made of it, if any, in base64."""

    chart: Spec
    drawn: str = ""
    kind: Literal["picture"] = "picture"

    def png(self) -> bytes:
        """Return the picture without the chart's title, which a paper has as a heading."""
        untitled = {**self.chart, "layout": {**self.chart.get("layout", {}), "title": {}}}
        return b64decode(self.drawn) if self.drawn else chart_png(untitled)


@dataclass(frozen=True)
class ReportTable:
    """A table. Its `role` marks the list that a search filters, each player's lines, and the table to sign in."""

    grid: TextTable
    role: Literal["", "players", "working", "signatures"] = ""
    kind: Literal["table"] = "table"

    def widths(self) -> list[float]:
        """Return each column's width in characters, such that no word is cut and a long text wraps."""
        sample = [row for row in self.grid.rows[:: 1 + len(self.grid.rows) // 500] if len(row) > 1]
        return [
            max(
                min(max((len(row[column]) for row in sample), default=0), 36),
                *(len(word) * 1.15 for word in heading.split()),
                2,
            )
            + 2
            for column, heading in enumerate(self.grid.headings)
        ]


@dataclass(frozen=True)
class Slot:
    """The place of a rating list, or of its calculation. They are printed from the figures that `verify` checks."""

    part: Literal["list", "calculation"]
    kind: Literal["slot"] = "slot"


PAGE_BREAK = Paragraph("", "break")
Block = Heading | Paragraph | Picture | ReportTable


class Paper(BaseModel):
    """What a report says, in one language."""

    model_config = ConfigDict(defer_build=True)

    title: str
    blocks: list[Annotated[Block | Slot, Field(discriminator="kind")]]


def table_blocks(
    frame: pd.DataFrame, role: Literal["", "players"] = "", most_rows: int | None = None
) -> Iterator[Block]:
    """Yield a table without its columns of blanks or zeros, unless it has no rows.

    >>> [table] = table_blocks(pd.DataFrame({"player": ["Orlova"], "change": [0], "games": [3]}))
    >>> table.grid.headings
    ['Player', 'Games']
    """
    shown = frame.iloc[:most_rows]
    is_kept = [name in _ALWAYS_PRINTED or _says_something(column) for name, column in shown.items()]
    if len(shown) and any(is_kept):
        yield ReportTable(TextTable.of(shown.loc[:, is_kept]), role)
    if len(shown) < len(frame):
        yield Paragraph(say("The first {shown:,} rows of {all:,}.", shown=len(shown), all=len(frame)), "small")


def _says_something(column: pd.Series) -> bool:
    cells = column.dropna()
    return bool((cells.abs() > 1e-9).any() if cells.dtype.kind in "iufb" else (cells.astype("str") != "").any())

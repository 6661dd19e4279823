"""The one model of a report that every format is written from. All its text is worded already."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from ratingkit.approvals.dossier import TextTable
from ratingkit.engine.run import Run


class Heading(NamedTuple):
    text: str
    level: int = 1


class Paragraph(NamedTuple):
    """`style` is plain, lead (a finding), note (someone's remark) or small."""

    text: str
    style: str = "plain"


class Picture(NamedTuple):
    chart: dict[str, Any]


class ReportTable(NamedTuple):
    """`role` is "players" for the list that a search filters, and "working" for each player's lines."""

    grid: TextTable
    role: str = ""

    def widths(self) -> list[float]:
        """Each column's width in letters: no word is cut, and a long text wraps."""
        rows = [row for row in self.grid.rows[:: 1 + len(self.grid.rows) // 500] if len(row) > 1]
        return [
            max(
                min(max((len(row[at]) for row in rows), default=0), 36),
                *(len(word) * 1.15 for word in heading.split()),
                2,
            )
            + 2
            for at, heading in enumerate(self.grid.headings)
        ]


PAGE_BREAK = Paragraph("", "break")
Block = Heading | Paragraph | Picture | ReportTable


@dataclass
class Document:
    """`stamp` goes on every page: the fingerprint, or the word DRAFT."""

    title: str
    stamp: str
    draft: bool
    blocks: list[Block] = field(default_factory=list)
    run: Run | None = None
    working: pd.DataFrame | None = None


def printable(text: str) -> str:
    """Text without the control characters that XML forbids."""
    return re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)

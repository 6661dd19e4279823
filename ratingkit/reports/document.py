"""The document model that every format is written from. All its text is already translated and formatted."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from ratingkit.approvals.dossier import TextTable
from ratingkit.engine.run import Run
from ratingkit.study.result import Spec


class Heading(NamedTuple):
    """A section's heading. Level 1 is the highest."""

    text: str
    level: int = 1


class Paragraph(NamedTuple):
    """A paragraph of text. `style` is plain, lead (a finding), note (someone's remark) or small."""

    text: str
    style: str = "plain"


class Picture(NamedTuple):
    """A chart in a report, held as its plotly specification."""

    chart: Spec


class ReportTable(NamedTuple):
    """A table in a report.

    `role` is "players" for the list that a search filters, "working" for each player's lines, "signatures" for the
    table to sign in, and otherwise empty.
    """

    grid: TextTable
    role: str = ""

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


PAGE_BREAK = Paragraph("", "break")
Block = Heading | Paragraph | Picture | ReportTable


@dataclass
class Document:
    """A report that is ready to be written in any format.

    `stamp` goes on every page: the fingerprint, or the word DRAFT. A rating list has `run` and `working`, from which
    the spreadsheet's formulas are made.
    """

    title: str
    stamp: str
    draft: bool
    blocks: list[Block] = field(default_factory=list)
    run: Run | None = None
    working: pd.DataFrame | None = None


def printable(text: str) -> str:
    """Replace the control characters that XML forbids with spaces."""
    return re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)

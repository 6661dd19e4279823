"""A report as the writers of every format take it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from ratingkit.approvals.findings.blocks import Block
from ratingkit.engine.run import Run


class Room(NamedTuple):
    """How many lines of a list's calculation a format takes, and whether they go on a sheet of their own."""

    lines: int
    is_own_sheet: bool = False


NO_CALCULATION = Room(lines=0)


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

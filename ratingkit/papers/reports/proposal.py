"""What a reform proposal says."""

from collections.abc import Iterator, Sequence

import numpy as np

from ratingkit.papers.approval import Approval
from ratingkit.papers.dossier import Grid, Pin
from ratingkit.papers.reports.document import Block, Document, Heading, Paragraph, Picture, Table
from ratingkit.papers.reports.sections import assumptions, dated, evidence, remarks, signatures, stamp_of, status
from ratingkit.study import charts
from ratingkit.study.comparison import Comparison, has_moved
from ratingkit.text.language import say

MOST_MOVERS = 1000


def compose(result: Comparison, approval: Approval | None, pins: Sequence[Pin]) -> Document:
    stamp = stamp_of(approval)
    title = say("Reform proposal: {books}", books=[run.book.label for run in result.runs[1:]])
    document = Document(title, stamp, not approval, [*status(result.runs[0], approval), *_proposal(result, pins)])
    document.blocks += [
        *remarks(result.runs[0], approval),
        *assumptions([run.book for run in result.runs]),
        *signatures(),
    ]
    return document


def _proposal(comparison: Comparison, pins: Sequence[Pin]) -> Iterator[Block]:
    current = comparison.runs[0]
    yield Heading(say("Finding"))
    yield Paragraph(str(comparison.finding), "lead")
    if current.engine.forecasts:
        yield Paragraph(str(comparison.forecast.finding), "lead")
    yield Picture(charts.spec(comparison))
    for run in comparison.runs[1:]:
        yield Heading(say("Old rule beside new") + (f": {run.book.label}" if len(comparison.runs) > 2 else ""))
        yield from [Paragraph(str(run.book.reason), "note")] * bool(run.book.reason)
        if run.book.system == current.book.system:
            yield Table(Grid.of(dated(run.book.differences(current.book))))
        else:
            yield Table(
                Grid(
                    headings=[say("Old"), say("New")],
                    figures=[False, False],
                    rows=[[f"{own.book.label}. {own.book.about}" for own in (current, run)]],
                )
            )
    yield from evidence(pins)
    moved = comparison.players[has_moved(comparison.players)]
    if len(moved):
        yield Heading(say("Ratings that change"))
        if len(moved) > MOST_MOVERS:
            yield Paragraph(
                say("The {shown:,} largest changes of {all:,}.", shown=MOST_MOVERS, all=len(moved)), "small"
            )
            moved = moved.loc[moved["change"].abs().fillna(np.inf).nlargest(MOST_MOVERS).index].sort_index()
        yield Table(Grid.of(moved.drop(columns="rank_change")), "players")

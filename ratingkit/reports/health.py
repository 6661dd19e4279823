"""Compose the health report of a check-up."""

from collections.abc import Iterator, Sequence
from functools import partial

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.reports.document import PAGE_BREAK, Block, Document, Heading, Paragraph, ReportTable
from ratingkit.reports.findings import closing_sections, limits_section, method_section, study_section
from ratingkit.reports.sections import evidence, stamp_of, status
from ratingkit.study.checkup import Checkup
from ratingkit.study.result import sentences
from ratingkit.study.wording import topic_of
from ratingkit.text.language import say

MAX_NAMES = 200


def compose(result: Checkup, approval: Approval | None, pins: Sequence[Pin], names: bool = True) -> Document:
    """Return the health report. It is a draft unless there is an approval."""
    blocks = [*status(result.runs[0], approval), *_front_page(result, names), PAGE_BREAK]
    blocks += [*_evidence(result, names), *evidence(pins), *method_section(result.warm_up, with_checkup=True)]
    blocks += limits_section(
        say("The reforms that are offered are first things to try. Assess each one before a vote.")
    )
    blocks += closing_sections(result.runs, approval, names)
    if names and "islands" in result.alarms:
        members = result.answers["islands"].facts["members"]
        blocks += [PAGE_BREAK, Heading(say("Annex: players who hardly meet the rest"))]
        if len(members) > MAX_NAMES:
            blocks.append(
                Paragraph(say("The first {shown:,} rows of {all:,}.", shown=MAX_NAMES, all=len(members)), "small")
            )
        blocks.append(ReportTable(TextTable.of(members.head(MAX_NAMES)), "players"))
    title = say("The rating's health: {book}", book=result.runs[0].book.label)
    return Document(title, stamp_of(approval), not approval, blocks)


def _evidence(checkup: Checkup, names: bool) -> Iterator[Block]:
    """Yield the figures with their ranges, and each one's chart. The order at the top names players."""
    figures = checkup.table.dropna(subset="size")
    if figures.empty:
        return
    yield Heading(say("The evidence"))
    topics = figures["question"].astype(object).map(partial(topic_of, history=checkup.runs[0].history))
    yield ReportTable(TextTable.of(figures.assign(question=topics)[["question", "size", "low", "high", "unit"]]))
    for question, answer in checkup.answers.items():
        if answer.draw:
            yield from study_section(answer, ["most_active"], with_table=question in ("groups", "islands"))
    if names and checkup.benchmark:
        yield from study_section(checkup.benchmark.order, with_table=False)


def _front_page(checkup: Checkup, names: bool) -> Iterator[Block]:
    """Yield page 1: every answer, with the problems first, and then the model's two."""
    yield Paragraph(str(sentences(checkup.headline, checkup.first_step)), "lead")
    for heading, text in checkup.paragraphs(names)[1:]:
        yield Heading(str(heading), 2)
        yield Paragraph(str(text))
    if checkup.scope:
        yield Paragraph(str(checkup.scope), "small")

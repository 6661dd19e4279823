"""What the report on a rating's health says."""

from collections.abc import Iterator, Sequence

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.reports.document import PAGE_BREAK, Block, Document, Heading, Paragraph, ReportTable
from ratingkit.reports.findings import closing, how_sure, in_detail, limits, method
from ratingkit.reports.sections import evidence, stamp_of, status
from ratingkit.study.checkup import TOPICS, Checkup
from ratingkit.text.language import say

MOST_NAMES = 200


def compose(result: Checkup, approval: Approval | None, pins: Sequence[Pin], names: bool = True) -> Document:
    blocks = [*status(result.runs[0], approval), *_front(result), PAGE_BREAK]
    answered = [answer for answer in result.answers.values() if len(answer.table)]
    if answered:
        blocks.append(Heading(say("The evidence")))
    for answer in answered:
        blocks += in_detail(answer, ["most_active"])
    blocks += [*evidence(pins), *method(result.warm_up, result)]
    blocks += limits(say("The reforms that are offered are first things to try. Assess each one before a vote."))
    blocks += closing(result.runs, approval, names)
    if names and "islands" in result.alarms:
        members = result.answers["islands"].facts["members"]
        blocks += [PAGE_BREAK, Heading(say("Annex: players who hardly meet the rest"))]
        if len(members) > MOST_NAMES:
            blocks.append(
                Paragraph(say("The first {shown:,} rows of {all:,}.", shown=MOST_NAMES, all=len(members)), "small")
            )
        blocks.append(ReportTable(TextTable.of(members.head(MOST_NAMES)), "players"))
    title = say("The rating's health: {book}", book=result.runs[0].book.label)
    return Document(title, stamp_of(approval), not approval, blocks)


def _front(checkup: Checkup) -> Iterator[Block]:
    """Page 1: all seven answers, with the alarms first."""
    yield Paragraph(str(checkup.finding), "lead")
    for question in checkup.by_urgency:
        yield Heading(checkup.heading(question), 2)
        yield Paragraph(str(checkup.answers[question].finding))
    if checkup.remedies:
        yield Heading(say("What to try"), 2)
        tries = (f"{str(TOPICS[name]).capitalize()}: {own.advice}" for name, own in checkup.remedies.items())
        yield Paragraph("\n".join(tries))
    if checkup.twins:
        yield Paragraph(
            say("A healthy twin is the same pool with no fault in it, and shows what chance alone does."), "small"
        )
    yield how_sure()
    if checkup.scope:
        yield Paragraph(str(checkup.scope), "small")

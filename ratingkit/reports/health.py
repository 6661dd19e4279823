"""Compose the health report of a check-up."""

from collections.abc import Iterator, Sequence

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.reports.document import PAGE_BREAK, Block, Document, Heading, Paragraph, ReportTable
from ratingkit.reports.findings import closing_sections, confidence_note, limits_section, method_section, study_section
from ratingkit.reports.sections import evidence, stamp_of, status
from ratingkit.study.checkup import TOPICS, Checkup
from ratingkit.text.language import say

MAX_NAMES = 200


def compose(result: Checkup, approval: Approval | None, pins: Sequence[Pin], names: bool = True) -> Document:
    """Return the health report. It is a draft unless there is an approval."""
    blocks = [*status(result.runs[0], approval), *_front_page(result), PAGE_BREAK]
    answered = [answer for answer in result.answers.values() if len(answer.table)]
    if answered:
        blocks.append(Heading(say("The evidence")))
    for answer in answered:
        blocks += study_section(answer, ["most_active"])
    blocks += [*evidence(pins), *method_section(result.warm_up, result)]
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


def _front_page(checkup: Checkup) -> Iterator[Block]:
    """Yield page 1: all seven answers, with the alarms first."""
    yield Paragraph(str(checkup.finding), "lead")
    for question in checkup.by_urgency:
        yield Heading(checkup.heading(question), 2)
        yield Paragraph(str(checkup.answers[question].finding))
    if checkup.remedies:
        yield Heading(say("What to try"), 2)
        suggestions = (
            f"{str(TOPICS[name]).capitalize()}: {remedy.advice}" for name, remedy in checkup.remedies.items()
        )
        yield Paragraph("\n".join(suggestions))
    if checkup.twins:
        yield Paragraph(
            say("A healthy twin is the same pool with no fault in it, and shows what chance alone does."), "small"
        )
    yield confidence_note()
    if checkup.scope:
        yield Paragraph(str(checkup.scope), "small")

"""Compose the health report of a check-up."""

from collections.abc import Iterator

from ratingkit.approvals.draft import Draft
from ratingkit.approvals.findings import sections
from ratingkit.approvals.findings.blocks import (
    PAGE_BREAK,
    Block,
    Heading,
    Paper,
    Paragraph,
    ReportTable,
    TextTable,
    table_blocks,
)
from ratingkit.approvals.findings.evidence import chart_blocks, closing_sections, method_section, with_range
from ratingkit.study.checkup import Checkup
from ratingkit.study.result import Study, sentences
from ratingkit.study.verdicts import QUESTIONS
from ratingkit.study.wording import topic_of
from ratingkit.text.language import Text, msg, say

MAX_NAMES = 200
MAX_GROUPS = 25


def compose(draft: Draft, checkup: Checkup, names: bool) -> Paper:
    """Return the health report. Without `names`, it leaves out the order at the top and the annex."""
    history = checkup.runs[0].history
    answered = {
        question: answer
        for question, answer in checkup.answers.items()
        if answer.estimate and (question != "islands" or answer.clear)
    }
    topics: dict[Text, Study] = {topic_of(question, history): answer for question, answer in answered.items()}
    limit = say("These changes are only the first things to try. Look at each one in “Try a reform” before a vote.")
    blocks = [
        *sections.opening(draft),
        *_front_page(checkup, names),
        PAGE_BREAK,
        *(_evidence(checkup, answered, names) if answered else ()),
        *sections.pinned(draft.pins),
        *method_section(checkup, topics),
        *closing_sections(draft, limit, names),
    ]
    if names and "islands" in checkup.alarms:
        blocks += [PAGE_BREAK, Heading(say("Annex: players who rarely play the rest"))]
        blocks += table_blocks(checkup.answers["islands"].facts["members"], "players", MAX_NAMES)
    return Paper(title=sections.title_of(draft, msg("Health report")), blocks=[*blocks])


def _front_page(checkup: Checkup, names: bool) -> Iterator[Block]:
    """Yield page 1: every answer, with the problems first, and then the model's two."""
    yield Paragraph(str(sentences(checkup.headline, checkup.first_step)), "lead")
    for heading, text in checkup.paragraphs(names)[1:]:
        yield Heading(str(heading), 2)
        yield Paragraph(str(text))


def _evidence(checkup: Checkup, answered: dict[str, Study], names: bool) -> Iterator[Block]:
    """Yield the figures with their ranges, and each one's chart."""
    yield Heading(say("The evidence"))
    rows = [
        [str(topic_of(question, checkup.runs[0].history)), with_range(question, figure), str(QUESTIONS[question].unit)]
        for question, answer in answered.items()
        if (figure := answer.estimate)
    ]
    yield ReportTable(TextTable.of_texts([say("Question"), say("Figure, with its likely range"), say("Unit")], rows))
    for question, answer in answered.items():
        blocks = chart_blocks(answer)
        if question in ("groups", "islands") and answer.clear:
            blocks += table_blocks(answer.table.drop(columns="most_active", errors="ignore"), most_rows=MAX_GROUPS)
        yield from [Heading(str(answer.title), 2), *blocks] if blocks else ()
    if names and checkup.benchmark and (blocks := chart_blocks(checkup.benchmark.order)):
        yield from (Heading(str(checkup.benchmark.order.title), 2), *blocks)

"""Compose a reform proposal. Its first page stands alone, and names nobody."""

from collections.abc import Iterator, Sequence

import numpy as np

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.reports.document import PAGE_BREAK, Block, Document, Heading, Paragraph, ReportTable
from ratingkit.reports.findings import closing_sections, limits_section, method_section, study_section
from ratingkit.reports.sections import evidence, format_differences, stamp_of, status
from ratingkit.rules import format_value
from ratingkit.study.assessment import QUESTIONS, Assessment
from ratingkit.study.comparison import Comparison
from ratingkit.study.gains import has_moved
from ratingkit.text.language import counted, format_argument, say

MAX_MOVERS = 100
MAX_CHANGES = 6
MAX_VALUE_LENGTH = 70
_COMPARISON_QUESTIONS = ("changes", "forecasts", "inflation")
"""The questions that a plain comparison can answer, with no check-up."""
_HIDDEN_COLUMNS = {
    "forecasts": ["brier", "loss_change", "loss_low", "loss_high"],
    "alarms": ["size_before", "size", "low", "high"],
}
"""Columns that repeat what the sentence or another column says, and would crowd the page."""


def compose(
    result: Assessment | Comparison, approval: Approval | None, pins: Sequence[Pin], names: bool = True
) -> Document:
    """Return the reform proposal. It is a draft unless there is an approval."""
    if isinstance(result, Assessment):
        reforms = [result]
        questions = tuple(QUESTIONS)
    else:
        window = {name: getattr(result, name) for name in ("list", "since", "until", "warm_up")}
        reforms = [Assessment((result.runs[0], run), **window) for run in result.runs[1:]]
        questions = _COMPARISON_QUESTIONS
    blocks = [*status(result.runs[0], approval)]
    for reform in reforms:
        if len(reforms) > 1:
            blocks.append(Heading(str(reform.runs[1].book.label)))
        blocks += [*_front_page(reform, questions), PAGE_BREAK]
    for reform in reforms:
        suffix = f": {reform.runs[1].book.label}" if len(reforms) > 1 else ""
        blocks += _reform_evidence(reform, questions, suffix, names)
    blocks += [*evidence(pins), *method_section(result.warm_up, "alarms" in questions), *_proposal_limits()]
    blocks += closing_sections(result.runs, approval, names)
    if names:
        blocks += _annex(result.active if isinstance(result, Assessment) else result)
    title = say("Reform proposal: {books}", books=[run.book.label for run in result.runs[1:]])
    return Document(title, stamp_of(approval), not approval, blocks)


def _front_page(reform: Assessment, questions: Sequence[str]) -> Iterator[Block]:
    """Yield the first page: what is proposed, the finding, each question's answer, and the recommendation."""
    yield Heading(say("What is proposed"), 2)
    yield Paragraph("\n".join(_describe_changes(reform)))
    if reason := str(reform.runs[1].book.reason):
        yield Paragraph(reason, "note")
    yield Heading(say("Finding"), 2)
    yield Paragraph(str(reform.finding if "alarms" in questions else reform.verdict), "lead")
    for number, question in enumerate(questions, 1):
        yield Heading(f"{number}. {QUESTIONS[question]}", 2)
        yield Paragraph(str(getattr(reform, question).finding))
    yield Heading(say("The commissioner's recommendation"), 2)
    yield Paragraph(reform.recommendation or say("None has been given."), "note")


def _describe_changes(reform: Assessment) -> Iterator[str]:
    """Yield the lines that say in plain words what the reform changes."""
    old, new = (run.book for run in reform.runs)
    if old.system != new.system:
        yield say("To replace “{old}” by “{new}”. {about}", old=old.label, new=new.label, about=new.about)
        return
    changes = new.differences(old)
    if changes.empty:
        yield say("The proposed rules are the same as the current ones.")
        return
    days = [day for day in changes["effective"].unique() if day]
    same_day = len(days) == 1 and changes["effective"].notna().all()
    if same_day:
        yield say("To change “{book}” from {day}:", book=old.label, day=days[0])
    elif days:
        yield say("To change “{book}”:", book=old.label)
    else:
        yield say("To change “{book}”, and rate past results again:", book=old.label)
    for key, rule, before, after, day in changes.head(MAX_CHANGES).itertuples(index=False):
        if max(len(before), len(after)) > MAX_VALUE_LENGTH and key in new.rules:
            change = say("new values")
        elif key not in new.rules and before == str(
            format_value(None)
        ):  # a conversion, or a rule of one's own, is added
            change = after
        else:
            change = say("{new} in place of {old}", new=after, old=before)
        yield f"• {rule} — {change}" + (f" ({format_argument(day)})" if day and not same_day else "")
    if (more := len(changes) - MAX_CHANGES) > 0:
        yield str(counted("{n} more change is on the next page.", "{n} more changes are on the next page.", more))


def _reform_evidence(reform: Assessment, questions: Sequence[str], heading_suffix: str, names: bool) -> Iterator[Block]:
    """Yield the old rules beside the new, and then a section for each question."""
    old, new = (run.book for run in reform.runs)
    yield Heading(say("Old rule beside new") + heading_suffix)
    if new.reason:
        yield Paragraph(str(new.reason), "note")
    if old.system == new.system:
        yield ReportTable(TextTable.of(format_differences(new.differences(old))))
    else:
        rows = [[f"{book.label}. {book.about}" for book in (old, new)]]
        yield ReportTable(TextTable(headings=[say("Old"), say("New")], figures=[False, False], rows=rows))
    yield Heading(say("The evidence") + heading_suffix)
    if names and len(reform.top.table):
        yield from study_section(reform.top)
    for question in questions:
        hidden = _HIDDEN_COLUMNS.get(question, ())
        yield from study_section(getattr(reform, question), hidden, with_table=question != "changes")


def _proposal_limits() -> Iterator[Block]:
    return limits_section(
        say(
            "The games were played under the current rules. Under others, people may choose other events and "
            "opponents. A reform that was chosen by looking at these same games may do less well on later ones."
        )
    )


def _annex(comparison: Comparison) -> Iterator[Block]:
    """Yield the annex of the players whose ratings change the most, if any change."""
    moved = comparison.players[has_moved(comparison.players)]
    if moved.empty:
        return
    yield PAGE_BREAK
    yield Heading(say("Annex: ratings that change"))
    if len(moved) > MAX_MOVERS:
        yield Paragraph(say("The {shown:,} largest changes of {all:,}.", shown=MAX_MOVERS, all=len(moved)), "small")
        size = moved["change" if comparison.same_scale else "rank_change"].astype(float).abs().fillna(np.inf)
        moved = moved.loc[size.nlargest(MAX_MOVERS).index].sort_index()
    yield ReportTable(TextTable.of(moved.drop(columns="rank_change")), "players")

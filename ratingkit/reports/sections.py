"""The sections that several reports share."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.engine.run import Run
from ratingkit.reports.document import Block, Heading, Paragraph, Picture, ReportTable
from ratingkit.rules import RuleBook, format_value
from ratingkit.rules.rule_set import ENDED
from ratingkit.text.language import current_language, format_argument, say


def stamp_of(approval: Approval | None) -> str:
    """Return the text for every page: the approval's fingerprint, or the word DRAFT."""
    if approval is None:
        return say("DRAFT")
    return say("Fingerprint: {fingerprint}", fingerprint=approval.fingerprint)


def status(run: Run, approval: Approval | None) -> Iterator[Block]:
    """Yield the opening paragraphs: who approved the report or that it is a draft, and the results it covers."""
    if approval:
        record = approval.record
        decision = say("Decision no. {number}.", number=record.decision) if record.decision else ""
        day = record.when and record.when.date()
        yield Paragraph(f"{say('Approved by {by} on {day}.', by=record.by, day=day)} {decision}")
        if record.note:
            yield Paragraph(record.note, "note")
        yield from (Paragraph(str(line), "small") for line in approval.caveats)
    else:
        yield Paragraph(say("This is a draft. It has not been approved."))
    yield Paragraph(say("Results: {summary}.", summary=run.history.summary), "small")


def format_differences(differences: pd.DataFrame) -> pd.DataFrame:
    """Return a table of rule differences for display: with the effective dates as text, and without the keys."""
    return differences.assign(
        effective=[format_argument(day) if day else say("always") for day in differences["effective"]]
    ).drop(columns="key")


def evidence(pins: Sequence[Pin]) -> Iterator[Block]:
    """Yield the section of a dossier's pins, if there are any."""
    if pins:
        yield Heading(say("Evidence and notes"))
    for number, pin in enumerate(pins, 1):
        content = pin.shown
        yield Heading(f"{number}. {content.title or say('Note')}", 2)
        for text, style in ((content.finding, "plain"), (pin.note, "note")):
            if text:
                yield Paragraph(text, style)
        if content.chart:
            yield Picture({**content.chart, "layout": {**content.chart.get("layout", {}), "title": {}}})
        if content.table and content.table.headings:
            yield ReportTable(content.table)
        yield from (Paragraph(remark, "small") for remark in (*content.remarks, pin.made_from) if remark)


def run_notes(run: Run, approval: Approval | None) -> Iterator[Block]:
    """Return the section of notes on the calculation: the approval's stored ones, or else the run's."""
    if approval is None:
        return notes([*run.history.notes, *run.notes])
    return notes([*in_current_language(approval.record.notes), *in_current_language(approval.record.left_out)])


def notes(texts: Sequence[str]) -> Iterator[Block]:
    """Yield the section of notes on the calculation, if there are any."""
    if texts:
        yield Heading(say("Notes on the calculation"))
    yield from (Paragraph(text, "small") for text in texts)


def in_current_language(texts: Mapping[str, list[str]]) -> list[str]:
    """Return the current language's texts, from those that are stored in each language."""
    return texts.get(current_language(), [])


def written_rules(book: RuleBook) -> Iterator[Block]:
    """Yield the section of formulas that a body wrote for itself, which no built-in regulation describes."""
    keys = [key for key in book.rules if book.formula_rules and book.has(key)]
    keys = [key for key in keys if book[key] is not None or not book.rules[key].yields]  # it came after some approvals
    rows = [[str(book.rules[key].title), str(book.rules[key].shown(book[key]))] for key in keys]
    rows += [
        [str(rule.name), str(rule.shown(book[rule.key]))] for rule in book.formula_rules if book[rule.key] is not None
    ]
    for rule in (rule for rule in book.adjustments if rule.formula):
        name = say("{changes} from {day}", changes=rule.name, day=rule.effective) if rule.effective else rule.name
        rows.append([name, str(format_value(None)) if rule.formula == ENDED else rule.formula])
    if rows:
        yield Heading(say("The rule's formulas"))
        yield ReportTable(TextTable(headings=[say("Rule"), say("Value")], figures=[False, False], rows=rows))


def assumptions(books: Sequence[RuleBook]) -> Iterator[Block]:
    """Yield the section of assumptions. One that does not hold for every book names those for which it does."""
    holders: dict[str, list[str]] = {}
    for book in books:
        for text in dict.fromkeys(map(str, book.assumptions.values())):
            holders.setdefault(text, []).append(str(book.label))
    texts = [text if len(labels) == len(books) else f"{', '.join(labels)}: {text}" for text, labels in holders.items()]
    if texts:
        yield Heading(say("Assumptions"))
        yield from (Paragraph(f"{number}. {text}", "small") for number, text in enumerate(texts, 1))


def signatures() -> Iterator[Block]:
    """Yield a heading and a blank table to sign in."""
    yield Heading(say("Signatures"))
    headings = [say("Position"), say("Name"), say("Signature"), say("Date")]
    yield ReportTable(TextTable(headings=headings, figures=[False] * 4, rows=[[" " * 20] * 4] * 3), "signatures")

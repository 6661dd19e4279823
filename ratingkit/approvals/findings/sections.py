"""The sections that every paper has: its opening, its pins, its rules and its signatures."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ratingkit.approvals.dossier import Pin
from ratingkit.approvals.draft import Draft, caveats_of, runs_of
from ratingkit.approvals.findings.blocks import Block, Heading, Paragraph, Picture, ReportTable, TextTable, table_blocks
from ratingkit.engine.explanation.citations import assumptions_of
from ratingkit.engine.run import Run
from ratingkit.rules import RuleBook, format_value
from ratingkit.rules.rule_set import ENDED
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Text, current_language, format_argument, msg, say

register_headings(value=msg("Value"))


def title_of(draft: Draft, subject: Text) -> str:
    """Return a paper's title, which begins with the club if there is one."""
    return " · ".join(filter(None, (draft.record.body, str(subject))))


def opening(draft: Draft) -> Iterator[Block]:
    """Yield who approved a paper or that it is a draft, and the rules and results that it rests on."""
    record, run = draft.record, runs_of(draft.result)[0]
    yield Paragraph(str(record.signature))
    if record.note:
        yield Paragraph(record.note, "note")
    results = say("Results: {summary}.", summary=run.history.summary)
    yield Paragraph(f"{rules_sentence(run.book)} {results}", "small")
    yield from (Paragraph(str(line), "small") for line in (caveats_of(draft.result) if record.when else ()))


def rules_sentence(book: RuleBook) -> str:
    """Name a rule book. Its amendments pile up over the years, so they are left to their table."""
    if len(book.differences()):
        return say("Rules: {book}, with amendments.", book=book.unamended.label)
    return say("Rules: {book}.", book=book.unamended.label)


def format_differences(differences: pd.DataFrame) -> pd.DataFrame:
    """Return a table of rule differences for display: with the effective dates as text, and without the keys."""
    return differences.assign(
        effective=[format_argument(day) if day else say("always") for day in differences["effective"]]
    ).drop(columns="key")


def pinned(pins: Sequence[Pin]) -> Iterator[Block]:
    """Yield the section of a dossier's pins, if there are any. What several were made from is said once."""
    if pins:
        yield Heading(say("Added charts, tables and notes"))
    origin = ""
    for number, pin in enumerate(pins, 1):
        content = pin.shown
        yield Heading(f"{number}. {content.title or say('Note')}", 2)
        if pin.is_outdated:
            yield Paragraph(say("This was calculated before the latest changes to the games or the rules."), "note")
        if content.finding:
            yield Paragraph(content.finding)
        if pin.note:
            yield Paragraph(pin.note, "note")
        if content.chart:
            yield Picture(content.chart, pin.picture)
        if content.table and content.table.headings and content.table.rows:
            yield ReportTable(content.table)
        yield from (Paragraph(remark, "small") for remark in content.remarks)
        if pin.made_from not in ("", origin):
            origin = pin.made_from
            yield Paragraph(origin, "small")


def in_current_language(texts: Mapping[str, list[str]]) -> list[str]:
    """Return the current language's texts, from those that are stored in each language."""
    return texts.get(current_language(), [])


def amendments(book: RuleBook) -> Iterator[Block]:
    """Yield the section of a book's amendments, if it has any."""
    if len(differences := book.differences()):
        yield Heading(say("Amendments to the rules"))
        yield from table_blocks(format_differences(differences).drop(columns="old").rename(columns={"new": "value"}))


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
        yield Heading(say("The formulas of the rules"))
        yield ReportTable(TextTable.of_texts([say("Rule"), say("Value")], rows))


def assumptions(runs: Sequence[Run]) -> Iterator[Block]:
    """Yield the assumptions that touched these results. One that does not hold for every book names those it does."""
    holders: dict[str, list[str]] = {}
    for run in runs:
        for text in dict.fromkeys(map(str, assumptions_of(run))):
            holders.setdefault(text, []).append(str(run.book.label))
    texts = [text if len(labels) == len(runs) else f"{', '.join(labels)}: {text}" for text, labels in holders.items()]
    if texts:
        yield Heading(say("Assumptions"))
        yield from (Paragraph(f"{number}. {text}", "small") for number, text in enumerate(texts, 1))


def signatures() -> Iterator[Block]:
    """Yield a heading and a blank table to sign in."""
    yield Heading(say("Signatures"))
    headings = [say("Position"), say("Name"), say("Signature"), say("Date")]
    yield ReportTable(TextTable.of_texts(headings, [[" " * 20] * 4] * 3), "signatures")

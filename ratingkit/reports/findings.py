"""The sections that the proposal and the health report share: evidence, method and limits."""

from collections.abc import Iterator, Sequence

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.dossier import TextTable
from ratingkit.engine.run import Run
from ratingkit.reports.document import Block, Heading, Paragraph, Picture, ReportTable
from ratingkit.reports.sections import assumptions, run_notes, signatures
from ratingkit.study import charts
from ratingkit.study.result import Study
from ratingkit.study.verdicts import method
from ratingkit.text.language import say

MAX_ROWS = 25


def study_section(study: Study, hidden_columns: Sequence[str] = (), *, with_table: bool = True) -> Iterator[Block]:
    """Yield a study's title, finding, chart, table and scope."""
    yield Heading(str(study.title), 2)
    yield Paragraph(str(study.finding))
    if study.draw and len(study.table):
        chart = charts.chart_spec(study)
        yield Picture({**chart, "layout": {**chart["layout"], "title": {}}})
    if with_table and len(study.table):
        yield ReportTable(TextTable.of(study.table.drop(columns=[*hidden_columns], errors="ignore").head(MAX_ROWS)))
        if len(study.table) > MAX_ROWS:
            yield Paragraph(say("The first {shown:,} rows of {all:,}.", shown=MAX_ROWS, all=len(study.table)), "small")
    if study.scope:
        yield Paragraph(str(study.scope), "small")


def method_section(warm_up: float, with_checkup: bool) -> Iterator[Block]:
    """Yield the section on how forecasts are scored, and on how the check-up judges a figure."""
    yield Heading(say("Method"))
    yield Paragraph(
        say(
            "Every game is rated again from the results. The first {share:.0f}% of games are left unscored while "
            "ratings find their level. The prediction error is the log loss of the score that was expected before "
            "each game. A difference in it is reported only if chance would give it less than once in 20 times.",
            share=100 * warm_up,
        )
    )
    yield from (Paragraph(str(text)) for text in (method() if with_checkup else ()))


def limits_section(*texts: str | None) -> Iterator[Block]:
    """Yield the section on what the results cannot show, with these extra paragraphs."""
    yield Heading(say("What these results cannot show"))
    decline = say(
        "Results show only differences in strength. They cannot tell deflation from a real decline of everybody, "
        "nor say anything of games that were not reported."
    )
    yield from (Paragraph(text) for text in (decline, *texts) if text)


def closing_sections(runs: Sequence[Run], approval: Approval | None, names: bool) -> Iterator[Block]:
    """Yield the notes, assumptions and signatures. Without `names`, a note that names a player is left out."""
    notes = [*run_notes(runs[0], approval)]
    if not names:
        people = runs[0].history.people["player"].tolist()
        notes[1:] = [note for note in notes[1:] if not any(name in str(note[0]) for name in people)]
    if notes[1:]:
        yield from notes
    yield from assumptions([run.book for run in runs])
    yield from signatures()

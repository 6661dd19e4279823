"""What a rating list and a reform proposal say."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_number, parse_day
from ratingkit.engine.run import Run
from ratingkit.papers.approval import Approval
from ratingkit.papers.changes import changes_since, last_approved
from ratingkit.papers.dossier import Grid, Pin
from ratingkit.papers.reports.document import Block, Document, Heading, Paragraph, Picture, Table
from ratingkit.rules import RuleBook
from ratingkit.study import charts
from ratingkit.study.comparison import Comparison, has_moved
from ratingkit.text.headings import term, trimmed
from ratingkit.text.language import current_language, say, word

_SHOWN = ("own", "against", "own_capital", "other_capital", "largest", "expected", "score", "k")
MOST_MOVERS = 1000


def compose(result: Run | Comparison, approval: Approval | None, pins: Sequence[Pin], most_lines: int) -> Document:
    stamp = say("Fingerprint: {fingerprint}", fingerprint=approval.fingerprint) if approval else say("DRAFT")
    if isinstance(result, Comparison):
        title = say("Reform proposal: {books}", books=[run.book.label for run in result.runs[1:]])
        document = Document(title, stamp, not approval, [*_status(result.runs[0], approval), *_proposal(result, pins)])
        document.blocks += [
            *_remarks(result.runs[0], approval),
            *_assumptions([run.book for run in result.runs]),
            *_signatures(),
        ]
        return document
    document = Document(str(result.title), stamp, not approval, [*_status(result, approval)], result)
    changes, since = _changes(result, approval)
    document.blocks += [
        *_rating_list(result, changes, since),
        *_replaced(approval),
        *_evidence(pins),
        *_remarks(result, approval),
    ]
    if len(differences := result.book.differences()):
        document.blocks += [Heading(say("Amendments")), Table(Grid.of(_dated(differences)))]
    document.blocks += [*_assumptions([result.book]), *_signatures(), Heading(say("Each player's working"))]
    days: Any = result.lines().day if 4 * len(result.history.games) > most_lines else []
    if len(days) > most_lines and (since is None or days[-most_lines - 1] > day_number(since)):
        since = day_date(days[-most_lines - 1])
        document.blocks.append(
            Paragraph(
                say("The whole working is too long for this format. An approval's ledger has all of it."), "small"
            )
        )
    if since and result.on:
        document.blocks.append(Paragraph(say("The lines after {day}.", day=since), "small"))
    document.working = result.working(since)
    idle = (document.working["kind"] == "rounding") & (document.working["change"].abs() < 1e-9)
    document.blocks.append(Table(_working(document.working[~idle], pins), "working"))
    return document


def _status(run: Run, approval: Approval | None) -> Iterator[Block]:
    if approval:
        record = approval.record
        decision = say("Decision no. {number}.", number=record.decision) if record.decision else ""
        yield Paragraph(f"{say('Approved by {by} on {day}.', by=record.by, day=record.when.date())} {decision}")
        yield from [Paragraph(record.note, "note")] * bool(record.note)
        yield from (Paragraph(str(line), "small") for line in approval.verdict[3:])
    else:
        yield Paragraph(say("This is a draft. It has not been approved."))
    yield Paragraph(say("Results: {summary}.", summary=run.history.summary), "small")


def _changes(run: Run, approval: Approval | None) -> tuple[pd.DataFrame, date | None]:
    if approval:
        stored, day = approval.table("changes.csv"), approval.record.previous_on
        return changes_since(run, None) if stored is None else stored, parse_day(day) if day else None
    last = last_approved(run)
    return changes_since(run, last), last.on if last else None


def _rating_list(run: Run, changes: pd.DataFrame, since: date | None) -> Iterator[Block]:
    yield Paragraph(str(run.finding), "lead")
    yield Paragraph(
        say("Changes are since the list of {day}.", day=since)
        if since
        else say("Changes are since each player's start."),
        "small",
    )
    own = run.ratings.drop(columns=["start", "peak", "birth_year"], errors="ignore")
    table = pd.concat([own.iloc[:, :4], changes.iloc[:, 4:].reset_index(drop=True), own.iloc[:, 4:]], axis=1)
    corrected = table["correction"] != 0 if "correction" in table else np.zeros(len(table), bool)
    for name, part in (table if corrected.any() else table.drop(columns="correction", errors="ignore")).groupby(
        "list", sort=False
    ):
        yield Heading(say("The list") + (f": {term(name)}" if name else ""))
        yield Table(Grid.of(part.drop(columns="list")), "players")
    if corrected.any():
        yield Heading(say("Corrections to the last list"))
        yield Paragraph(
            say("Late or corrected results, or other rules, move these figures that were already approved.")
        )
        yield Table(Grid.of(table[corrected][["list", "player", "previous", "correction"]]))


def _replaced(approval: Approval | None) -> Iterator[Block]:
    if approval and (table := approval.table("replaced.csv")) is not None:
        yield Heading(say("What this approval corrects"))
        yield Paragraph(
            say("It replaces the approval with the fingerprint {fingerprint}.", fingerprint=approval.record.replaces),
            "small",
        )
        yield Table(Grid.of(table)) if len(table) else Paragraph(say("No rating differs."))


def _dated(differences: pd.DataFrame) -> pd.DataFrame:
    return differences.assign(effective=[word(day) if day else say("always") for day in differences["effective"]]).drop(
        columns="key"
    )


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
            yield Table(Grid.of(_dated(run.book.differences(current.book))))
        else:
            yield Table(
                Grid(
                    headings=[say("Old"), say("New")],
                    figures=[False, False],
                    rows=[[f"{own.book.label}. {own.book.about}" for own in (current, run)]],
                )
            )
    yield from _evidence(pins)
    moved = comparison.players[has_moved(comparison.players)]
    if len(moved):
        yield Heading(say("Ratings that change"))
        if len(moved) > MOST_MOVERS:
            yield Paragraph(
                say("The {shown:,} largest changes of {all:,}.", shown=MOST_MOVERS, all=len(moved)), "small"
            )
            moved = moved.loc[moved["change"].abs().fillna(np.inf).nlargest(MOST_MOVERS).index].sort_index()
        yield Table(Grid.of(moved.drop(columns="rank_change")), "players")


def _evidence(pins: Sequence[Pin]) -> Iterator[Block]:
    yield from [Heading(say("Evidence and notes"))] * bool(pins)
    for number, pin in enumerate(pins, 1):
        content = pin.shown
        yield Heading(f"{number}. {content.title or say('Note')}", 2)
        yield from [Paragraph(content.finding)] * bool(content.finding)
        yield from [Paragraph(pin.note, "note")] * bool(pin.note)
        if content.chart:
            yield Picture({**content.chart, "layout": {**content.chart.get("layout", {}), "title": {}}})
        if content.table:
            yield Table(content.table)
        yield from (Paragraph(remark, "small") for remark in content.remarks)


def _remarks(run: Run, approval: Approval | None) -> Iterator[Block]:
    notes = approval.record.notes.get(current_language(), []) if approval else [*run.history.notes, *run.notes]
    yield from [Heading(say("Notes on the calculation"))] * bool(notes)
    yield from (Paragraph(note, "small") for note in notes)


def _assumptions(books: Sequence[RuleBook]) -> Iterator[Block]:
    """One that does not hold for every book names those for which it does."""
    holders: dict[str, list[str]] = {}
    for book in books:
        for text in dict.fromkeys(map(str, book.assumptions.values())):
            holders.setdefault(text, []).append(str(book.label))
    texts = [text if len(own) == len(books) else f"{', '.join(own)}: {text}" for text, own in holders.items()]
    if texts:
        yield Heading(say("Assumptions"))
        yield from (Paragraph(f"{number}. {text}", "small") for number, text in enumerate(texts, 1))


def _signatures() -> Iterator[Block]:
    yield Heading(say("Signatures"))
    headings = [say("Position"), say("Name"), say("Signature"), say("Date")]
    yield Table(Grid(headings=headings, figures=[False] * 4, rows=[[" " * 20] * 4] * 3), "signatures")


def _working(lines: pd.DataFrame, pins: Sequence[Pin]) -> Grid:
    """One table, in which each player has a subheading."""
    texts = trimmed(lines[["kind", "event", "opponent"]]).astype("str").fillna("")
    what = (texts["event"] + " · " + texts["opponent"]).str.strip(" ·")
    table = lines[["date"] * bool(lines["date"].notna().any())].assign(event=what.where(what != "", texts["kind"]))
    shown = [name for name in _SHOWN if name in lines]
    if lines["kind"].eq("event").any():
        shown.insert(max(len(shown) - 2, 0), "games")
    grid = Grid.of(pd.concat([table, lines[[*shown, "change", "rating"]]], axis=1))
    notes = {pin.player: pin.note for pin in pins if pin.player}
    starts = np.flatnonzero(np.diff(lines["seat"], prepend=-1))
    rows: list[list[str]] = []
    for (start, end), first in zip(
        np.c_[starts, np.r_[starts[1:], len(lines)][: len(starts)]], lines.iloc[starts].to_dict("records"), strict=True
    ):
        opening = round(first["rating"] - first["change"], 2)
        parts = (first["player"], term(first["list"]), say("from {rating}", rating=opening), notes.get(first["player"]))
        rows += [[" · ".join(filter(None, parts))], *grid.rows[start:end]]
    return Grid.model_construct(headings=grid.headings, figures=grid.figures, rows=rows, numbers={})

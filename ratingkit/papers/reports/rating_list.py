"""What a rating list says."""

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
from ratingkit.papers.reports.document import Block, Document, Heading, Paragraph, Table
from ratingkit.papers.reports.sections import assumptions, dated, evidence, remarks, signatures, stamp_of, status
from ratingkit.text.headings import term, trimmed
from ratingkit.text.language import say

_SHOWN = ("own", "against", "own_capital", "other_capital", "largest", "expected", "score", "k")


def compose(result: Run, approval: Approval | None, pins: Sequence[Pin], most_lines: int) -> Document:
    stamp = stamp_of(approval)
    document = Document(str(result.title), stamp, not approval, [*status(result, approval)], result)
    changes, since = _changes(result, approval)
    document.blocks += [
        *_rating_list(result, changes, since),
        *_replaced(approval),
        *evidence(pins),
        *remarks(result, approval),
    ]
    if len(differences := result.book.differences()):
        document.blocks += [Heading(say("Amendments")), Table(Grid.of(dated(differences)))]
    document.blocks += [*assumptions([result.book]), *signatures(), Heading(say("Each player's working"))]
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

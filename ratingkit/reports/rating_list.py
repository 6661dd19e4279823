"""What a rating list says."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.causes import correction_told
from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.approvals.draft import Draft
from ratingkit.approvals.published import Cut, cut, cut_named, unknown_to_cut
from ratingkit.approvals.record import described
from ratingkit.days import day_date, parse_day
from ratingkit.engine.journal import ROUNDING
from ratingkit.engine.run import Run
from ratingkit.formulas import TOLERANCE
from ratingkit.reports import sections
from ratingkit.reports.document import Block, Document, Heading, Paragraph, ReportTable
from ratingkit.text.headings import name_columns, term, trimmed
from ratingkit.text.language import msg, say

Paper = Draft | Approval
_MOST_FIGURES = 12
"""On a line of the working. More would be too small to read on A4."""
_USUAL_FIGURES = ("own", "opening", "against", "expected", "score", "k")

name_columns(value=msg("Value"), causes=msg("Causes"), why_left=msg("Why"))


def compose(paper: Paper, run: Run, most_lines: int, where: Cut | None) -> Document:
    """The whole list with its working, or only the list as `where` cuts it."""
    approval, record = paper if isinstance(paper, Approval) else None, paper.record
    title = " · ".join(
        filter(
            None, (record.body, _title(run) if record.body else str(run.title), str(cut_named(where)) if where else "")
        )
    )
    document = Document(title, sections.stamp_of(approval), not approval, [*sections.status(run, approval)], run)
    since = parse_day(record.previous_on) if record.previous_on else None
    changes = changes_since(run, None) if (stored := paper.table("changes.csv")) is None else stored
    if record.replaces:
        document.blocks.append(Paragraph(_replaces(paper), "lead"))
    document.blocks += _list(paper, run, changes, since, where)
    if where:
        document.blocks += sections.signatures()
        return document
    document.blocks += [
        *_corrections(paper),
        *_replaced(paper),
        *_corrected_games(paper, since),
        *sections.evidence(paper.pins),
        *sections.notes(sections.spoken(record.notes)),
    ]
    if len(differences := run.book.differences()):
        amendments = sections.dated(differences).drop(columns="old").rename(columns={"new": "value"})
        document.blocks += [Heading(say("Amendments")), ReportTable(TextTable.of(amendments))]
    document.blocks += [
        *sections.written_rules(run.book),
        *sections.assumptions([run.book]),
        *sections.signatures(),
        Heading(say("Each player's working")),
    ]
    openings = _openings(changes) if since else {}
    if (later := _fits_from(run, most_lines)) and (since is None or later > since):
        since, openings = later, {}
        too_long = say("The whole working is too long for this format. An approval's ledger has all of it.")
        document.blocks.append(Paragraph(too_long, "small"))
    if since and run.on:
        document.blocks.append(Paragraph(say("The lines after {day}.", day=since), "small"))
    document.working = run.working(since)
    lines = _without_idle_lines(document.working, run)
    columns = run.system.printed_columns(lines)
    if len(columns) > _MOST_FIGURES:
        too_wide = say("Some figures of each line do not fit on a page. The spreadsheet's working has them all.")
        document.blocks.append(Paragraph(too_wide, "small"))
    document.blocks.append(ReportTable(_working(lines, _fitting(columns, run), paper.pins, openings), "working"))
    return document


def _title(run: Run) -> str:
    """A register's amendments pile up over the years, so they stay in their table."""
    return str(described(msg("Rating list"), run.on.isoformat() if run.on else None, ""))


def _list(paper: Paper, run: Run, changes: pd.DataFrame, since: date | None, where: Cut | None) -> Iterator[Block]:
    if not where:
        yield Paragraph(str(run.finding), "lead")
    yield from (Paragraph(text, "note") for text in sections.spoken(paper.record.left_out))
    yield from (Paragraph(str(remark), "note") for remark in unknown_to_cut(run, where))
    if since:
        yield Paragraph(say("Changes are since the list of {day}, or a newcomer's start.", day=since), "small")
    else:
        yield Paragraph(say("Changes are since each player's start."), "small")
    own = run.ratings.drop(columns=["start", "peak"], errors="ignore")
    moves = changes[["previous", "correction", "change"] if since else ["change"]].reset_index(drop=True)
    if since and not moves["correction"].any():
        moves = moves.drop(columns="correction")
    table = pd.concat([own.loc[:, :"rating"], moves, own.loc[:, "games":]], axis=1)
    for name, part in cut(table, run, where).groupby("list", sort=False):
        yield Heading(say("The list") + (f": {term(name)}" if name else ""))
        yield ReportTable(TextTable.of(part.drop(columns="list")), "players")


def what_it_corrects(paper: Paper) -> Iterator[Block]:
    """What a list replaces, and what it corrects in the last one, as a page shows it before the approval."""
    if paper.record.replaces:
        yield Paragraph(_replaces(paper), "lead")
    yield from (*_corrections(paper), *_replaced(paper))


def _corrections(paper: Paper) -> Iterator[Block]:
    corrected, left = paper.table("corrected.csv"), paper.table("left.csv")
    if corrected is None and (changes := paper.table("changes.csv")) is not None:
        corrected = changes.loc[changes["correction"] != 0, ["list", "player", "previous", "correction"]]
    if corrected is not None and (len(corrected) or paper.record.causes):
        yield Heading(say("Corrections to the last list"))
        yield Paragraph(
            say("Late or corrected results, or other rules, move these figures that were already approved.")
        )
        yield from _traced(corrected, paper.record.causes)
    if left is not None and len(left):
        yield Heading(say("No longer on the list"))
        why = [
            say("merged into {player}", player=player) if player else say("no game or starting rating counts any more")
            for player in left["merged"].fillna("")
        ]
        yield ReportTable(TextTable.of(left.drop(columns="merged").assign(why_left=why)))


def _replaces(paper: Paper) -> str:
    record = paper.record
    return say(
        "It replaces this approval: {paper}, with the fingerprint {fingerprint}.",
        paper=described(msg("Rating list"), record.replaces_on, record.replaces_decision),
        fingerprint=record.replaces,
    )


def _replaced(paper: Paper) -> Iterator[Block]:
    if (table := paper.table("replaced.csv")) is None:
        return
    yield Heading(say("What this approval corrects"))
    if len(table):
        yield from _traced(table, paper.record.replaces_causes)
    else:
        yield Paragraph(say("No rating differs."))


def _traced(table: pd.DataFrame, causes: Mapping[str, list[str]]) -> Iterator[Block]:
    for number, sentence in enumerate(sections.spoken(causes), 1):
        yield Paragraph(f"{number}. {sentence}")
    if "causes" in table:
        table = table.assign(causes=table["causes"].replace("", say("through opponents' ratings")))
    if len(table):
        yield ReportTable(TextTable.of(table))


def _corrected_games(paper: Paper, since: date | None) -> Iterator[Block]:
    """Those of this period. Earlier ones are among the causes of the list that first had them."""
    games = [game for game in paper.record.corrections if not (since and game.day and game.day <= since)]
    if games:
        yield Heading(say("Games corrected or voided"))
    yield from (Paragraph(str(correction_told(game))) for game in games)


def _fits_from(run: Run, most_lines: int) -> date | None:
    """The day after which the working has no more lines than a format takes, unless all of it fits."""
    if 4 * len(run.history.games) <= most_lines:
        return None
    days = run.lines().day
    return day_date(days[-most_lines - 1]) if len(days) > most_lines else None


def _openings(changes: pd.DataFrame) -> dict[tuple[str, str], str]:
    """For each corrected player, the way from the figure that was published to the one that the working starts from."""
    return {
        (row["list"], row["player"]): say(
            "from {previous} with a correction of {correction:+}, which makes {rating}",
            previous=round(row["previous"], 2),
            correction=round(row["correction"], 2),
            rating=round(row["previous"] + row["correction"], 2),
        )
        for row in changes[changes["correction"] != 0].to_dict("records")
    }


def _without_idle_lines(working: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Leave out each rounding, or end of a period, that changes nothing."""
    kind = run.system.kind_name(ROUNDING)
    return working[(working["kind"] != kind) | (working["change"].abs() >= TOLERANCE)]


def _fitting(columns: Sequence[str], run: Run) -> list[str]:
    """As many of the columns as a page takes. The usual figures and those that the results give are the last to go."""
    essential = {*_USUAL_FIGURES, *run.history.games.columns}
    kept = sorted(columns, key=lambda name: name not in essential)[:_MOST_FIGURES]
    return [name for name in columns if name in kept]


def _working(
    lines: pd.DataFrame, columns: Sequence[str], pins: Sequence[Pin], openings: Mapping[tuple[str, str], str]
) -> TextTable:
    """One table, in which each player has a subheading."""
    texts = trimmed(lines[["kind", "event", "opponent"]]).astype("str").fillna("")
    what = (texts["event"] + " · " + texts["opponent"]).str.strip(" ·")
    table = lines[["date"] if lines["date"].notna().any() else []].assign(event=what.where(what != "", texts["kind"]))
    grid = TextTable.of(pd.concat([table, lines[[*columns, "change", "rating"]]], axis=1))
    notes: dict[str, list[str]] = {}
    for pin in pins:
        notes.setdefault(pin.player, []).append(pin.note)
    starts = np.flatnonzero(np.diff(lines["seat"], prepend=-1)).tolist()
    rows: list[list[str]] = []
    for start, end, first in zip(
        starts, [*starts[1:], len(lines)], lines.iloc[starts].to_dict("records"), strict=False
    ):
        opening = openings.get((first["list"], first["player"]))
        opening = opening or say("from {rating}", rating=round(first["rating"] - first["change"], 2))
        parts = (first["player"], term(first["list"]), opening, *notes.get(first["player"], ()))
        rows += [[" · ".join(filter(None, parts))], *grid.rows[start:end]]
    return TextTable.model_construct(headings=grid.headings, figures=grid.figures, rows=rows, numbers={})

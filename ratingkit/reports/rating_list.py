"""Compose the report of a rating list."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.causes import describe_correction
from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.dossier import Pin, TextTable
from ratingkit.approvals.draft import Draft
from ratingkit.approvals.filters import ListFilter, blank_cell_remarks, describe_filter, filter_list
from ratingkit.approvals.record import approval_label
from ratingkit.days import day_date, parse_day
from ratingkit.engine.journal import ROUNDING
from ratingkit.engine.run import Run
from ratingkit.formulas import TOLERANCE
from ratingkit.reports import sections
from ratingkit.reports.document import Block, Document, Heading, Paragraph, ReportTable
from ratingkit.text.headings import register_headings, term, translate_cells
from ratingkit.text.language import msg, say

_MAX_FIGURES = 12
"""The most figures on a line of the working. More would be too small to read on A4."""
_USUAL_FIGURES = ("own", "opening", "against", "expected", "score", "k")

register_headings(value=msg("Value"), causes=msg("Causes"), why_left=msg("Why"))


def compose(source: Draft | Approval, run: Run, max_lines: int, where: ListFilter | None) -> Document:
    """Return the whole list with its working, or only the part of the list that matches `where`."""
    approval = source if isinstance(source, Approval) else None
    record = source.record
    list_name = _short_title(run) if record.body else str(run.title)
    title = " · ".join(filter(None, (record.body, list_name, str(describe_filter(where)) if where else "")))
    document = Document(title, sections.stamp_of(approval), not approval, [*sections.status(run, approval)], run)
    since = parse_day(record.previous_on) if record.previous_on else None
    changes = changes_since(run, None) if (stored := source.table("changes.csv")) is None else stored
    if record.replaces:
        document.blocks.append(Paragraph(_replacement_sentence(source), "lead"))
    document.blocks += _list_section(source, run, changes, since, where)
    if where:
        document.blocks += sections.signatures()
        return document
    document.blocks += [
        *_corrections_section(source),
        *_replacement_section(source),
        *_corrected_games_section(source, since),
        *sections.evidence(source.pins),
        *sections.notes(sections.in_current_language(record.notes)),
    ]
    if len(differences := run.book.differences()):
        amendments = sections.format_differences(differences).drop(columns="old").rename(columns={"new": "value"})
        document.blocks += [Heading(say("Amendments")), ReportTable(TextTable.of(amendments))]
    document.blocks += [
        *sections.written_rules(run.book),
        *sections.assumptions([run.book]),
        *sections.signatures(),
        Heading(say("Each player's working")),
    ]
    openings = _corrected_openings(changes) if since else {}
    if (cutoff := _working_cutoff(run, max_lines)) and (since is None or cutoff > since):
        since, openings = cutoff, {}
        too_long = say("The whole working is too long for this format. An approval's ledger has all of it.")
        document.blocks.append(Paragraph(too_long, "small"))
    if since and run.on:
        document.blocks.append(Paragraph(say("The lines after {day}.", day=since), "small"))
    document.working = run.working(since)
    lines = _without_zero_roundings(document.working, run)
    columns = run.system.printed_columns(lines)
    if len(columns) > _MAX_FIGURES:
        too_wide = say("Some figures of each line do not fit on a page. The spreadsheet's working has them all.")
        document.blocks.append(Paragraph(too_wide, "small"))
    document.blocks.append(
        ReportTable(_working_table(lines, _columns_that_fit(columns, run), source.pins, openings), "working")
    )
    return document


def _short_title(run: Run) -> str:
    """Return a title without the rules: a register's amendments pile up over the years, so they stay in their table."""
    return str(approval_label(msg("Rating list"), run.on.isoformat() if run.on else None, ""))


def _list_section(
    source: Draft | Approval, run: Run, changes: pd.DataFrame, since: date | None, where: ListFilter | None
) -> Iterator[Block]:
    """Yield the notes on the ratings, and then a table for each list, with the changes since the previous one."""
    if not where:
        yield Paragraph(str(run.finding), "lead")
    yield from (Paragraph(text, "note") for text in sections.in_current_language(source.record.left_out))
    yield from (Paragraph(str(remark), "note") for remark in blank_cell_remarks(run, where))
    if since:
        yield Paragraph(say("Changes are since the list of {day}, or a newcomer's start.", day=since), "small")
    else:
        yield Paragraph(say("Changes are since each player's start."), "small")
    ratings = run.ratings.drop(columns=["start", "peak"], errors="ignore")
    moves = changes[["previous", "correction", "change"] if since else ["change"]].reset_index(drop=True)
    if since and not moves["correction"].any():
        moves = moves.drop(columns="correction")
    table = pd.concat([ratings.loc[:, :"rating"], moves, ratings.loc[:, "games":]], axis=1)
    for name, part in filter_list(table, run, where).groupby("list", sort=False):
        yield Heading(say("The list") + (f": {term(name)}" if name else ""))
        yield ReportTable(TextTable.of(part.drop(columns="list")), "players")


def correction_blocks(source: Draft | Approval) -> Iterator[Block]:
    """Yield what a list replaces and what it corrects in the last one, for the screen before it is approved."""
    if source.record.replaces:
        yield Paragraph(_replacement_sentence(source), "lead")
    yield from (*_corrections_section(source), *_replacement_section(source))


def _corrections_section(source: Draft | Approval) -> Iterator[Block]:
    """Yield the corrections to the last list, and the players who are no longer on the list."""
    corrected, left = source.table("corrected.csv"), source.table("left.csv")
    if corrected is None and (changes := source.table("changes.csv")) is not None:
        corrected = changes.loc[changes["correction"] != 0, ["list", "player", "previous", "correction"]]
    if corrected is not None and (len(corrected) or source.record.causes):
        yield Heading(say("Corrections to the last list"))
        yield Paragraph(
            say("Late or corrected results, or other rules, move these figures that were already approved.")
        )
        yield from _causes_and_table(corrected, source.record.causes)
    if left is not None and len(left):
        yield Heading(say("No longer on the list"))
        why = [
            say("merged into {player}", player=player) if player else say("no game or starting rating counts any more")
            for player in left["merged"].fillna("")
        ]
        yield ReportTable(TextTable.of(left.drop(columns="merged").assign(why_left=why)))


def _replacement_sentence(source: Draft | Approval) -> str:
    record = source.record
    return say(
        "It replaces this approval: {paper}, with the fingerprint {fingerprint}.",
        paper=approval_label(msg("Rating list"), record.replaces_on, record.replaces_decision),
        fingerprint=record.replaces,
    )


def _replacement_section(source: Draft | Approval) -> Iterator[Block]:
    """Yield the differences from the approval that this one replaces, if any."""
    if (table := source.table("replaced.csv")) is None:
        return
    yield Heading(say("What this approval corrects"))
    if len(table):
        yield from _causes_and_table(table, source.record.replaces_causes)
    else:
        yield Paragraph(say("No rating differs."))


def _causes_and_table(table: pd.DataFrame, causes: Mapping[str, list[str]]) -> Iterator[Block]:
    """Yield the numbered causes, and then the table of players that refers to them."""
    for number, sentence in enumerate(sections.in_current_language(causes), 1):
        yield Paragraph(f"{number}. {sentence}")
    if "causes" in table:
        table = table.assign(causes=table["causes"].replace("", say("through opponents' ratings")))
    if len(table):
        yield ReportTable(TextTable.of(table))


def _corrected_games_section(source: Draft | Approval, since: date | None) -> Iterator[Block]:
    """Yield this period's corrected games. Earlier ones are among the causes of the list that first had them."""
    games = [game for game in source.record.corrections if not (since and game.day and game.day <= since)]
    if games:
        yield Heading(say("Games corrected or voided"))
    yield from (Paragraph(str(describe_correction(game))) for game in games)


def _working_cutoff(run: Run, max_lines: int) -> date | None:
    """Return the day after which the working has at most `max_lines` lines, or None if all of it fits."""
    if 4 * len(run.history.games) <= max_lines:
        return None
    days = run.lines().day
    return day_date(days[-max_lines - 1]) if len(days) > max_lines else None


def _corrected_openings(changes: pd.DataFrame) -> dict[tuple[str, str], str]:
    """Return, for each corrected player, a phrase that leads from the published rating to the working's first one."""
    return {
        (row["list"], row["player"]): say(
            "from {previous} with a correction of {correction:+}, which makes {rating}",
            previous=round(row["previous"], 2),
            correction=round(row["correction"], 2),
            rating=round(row["previous"] + row["correction"], 2),
        )
        for row in changes[changes["correction"] != 0].to_dict("records")
    }


def _without_zero_roundings(working: pd.DataFrame, run: Run) -> pd.DataFrame:
    """Leave out each rounding, or end of a period, that changes nothing."""
    kind = run.system.kind_name(ROUNDING)
    return working[(working["kind"] != kind) | (working["change"].abs() >= TOLERANCE)]


def _columns_that_fit(columns: Sequence[str], run: Run) -> list[str]:
    """Return the columns that fit on a page. The usual figures and the results' columns are the last to go."""
    essential = {*_USUAL_FIGURES, *run.history.games.columns}
    selected = sorted(columns, key=lambda name: name not in essential)[:_MAX_FIGURES]
    return [name for name in columns if name in selected]


def _working_table(
    lines: pd.DataFrame, columns: Sequence[str], pins: Sequence[Pin], openings: Mapping[tuple[str, str], str]
) -> TextTable:
    """Return the working as one table, in which each player has a subheading."""
    texts = translate_cells(lines[["kind", "event", "opponent"]]).astype("str").fillna("")
    description = (texts["event"] + " · " + texts["opponent"]).str.strip(" ·")
    table = lines[["date"] if lines["date"].notna().any() else []].assign(
        event=description.where(description != "", texts["kind"])
    )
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

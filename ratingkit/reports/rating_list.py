"""The tables of a rating list, and of each player's calculation, from the figures that were checked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.draft import Draft
from ratingkit.approvals.filters import ListFilter, blank_cell_remarks, filter_list
from ratingkit.approvals.findings.blocks import Block, Heading, Paragraph, ReportTable, TextTable, table_blocks
from ratingkit.days import day_date, parse_day
from ratingkit.engine import journal
from ratingkit.engine.explanation.explaining import line_steps
from ratingkit.engine.explanation.steps import HeadingAndSteps
from ratingkit.engine.explanation.working import Working, working_of
from ratingkit.engine.run import Run
from ratingkit.formulas import TOLERANCE
from ratingkit.kernel import Floats
from ratingkit.reports.document import NO_CALCULATION, Room
from ratingkit.text.headings import format_table, register_headings, term, translate_cells
from ratingkit.text.language import format_argument, msg, say

register_headings(event_and_opponent=msg("Event and opponent"))

_MAX_FIGURES = 11
"""The most columns of figures that can be read on A4. Any more are written out beside the event."""
_USUAL_FIGURES = ("own", "opening", "against", "expected", "score", "k")


@dataclass(frozen=True)
class RatingList:
    """The list of a draft or of an approval. `room` is what a format has for its calculation."""

    draft: Draft
    run: Run
    room: Room = NO_CALCULATION

    @property
    def since(self) -> date | None:
        """The day of the list before it."""
        previous = self.draft.record.previous_on
        return parse_day(previous) if previous else None

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each row's previous rating, correction and change."""
        stored = self.draft.table("changes.csv")
        return (changes_since(self.run, None) if stored is None else stored).reset_index(drop=True)

    def tables(self, where: ListFilter | None) -> Iterator[Block]:
        """Yield a table for each list, of the players who match `where`."""
        yield from (Paragraph(str(remark), "note") for remark in blank_cell_remarks(self.run, where))
        ratings = self.run.ratings.drop(columns=["start", "peak"], errors="ignore")
        moves = self.changes[["previous", "correction", "change"] if self.since else ["change"]]
        table = pd.concat([ratings.loc[:, :"rating"], moves, ratings.loc[:, "games":]], axis=1)
        for name, part in filter_list(table, self.run, where).groupby("list", sort=False):
            yield Heading(say("The list") + (f": {term(name)}" if name else ""))
            yield from table_blocks(part.drop(columns="list"), "players")

    @cached_property
    def _first_day(self) -> date | None:
        """The day after which lines are printed: that of the last list, or a later one if there are too many."""
        if 4 * len(self.run.history.games) <= self.room.lines or len(days := self.run.lines().day) <= self.room.lines:
            return self.since
        return max(day_date(days[-self.room.lines - 1]), self.since or date.min)

    @cached_property
    def working(self) -> Working:
        """The lines that are printed."""
        return working_of(self.run, self._first_day)

    def calculation(self) -> Iterator[Block]:
        """Yield each player's lines, with every figure that their changes follow from."""
        is_whole = self._first_day == self.since
        table, lines = self.working
        is_printed = (lines.kind != journal.ROUNDING) | (table["change"].abs() >= TOLERANCE).to_numpy()
        if is_whole and not is_printed.any():
            return
        yield Heading(say("Each player's calculation"))
        if not is_whole:
            yield Paragraph(
                say("This format has room for only the latest games. The approval's ZIP file has them all."),
                "small",
            )
        if self._first_day and self.run.on:
            yield Paragraph(say("Only what happened after {day} is shown.", day=self._first_day), "small")
        if is_printed.any() and self.room.is_own_sheet:
            yield Paragraph(say("See the sheet “{name}”.", name=say("Calculation")))
        elif is_printed.any():
            yield Paragraph(
                say("Figures are rounded for print, so your own calculation may differ in the last digit."), "small"
            )
            printed = Working(table[is_printed], lines.only(is_printed))
            openings = self._corrected_openings() if self.since and is_whole else {}
            yield ReportTable(self._by_player(printed.table, _lines_table(self.run, printed), openings), "working")

    def _corrected_openings(self) -> dict[tuple[str, str], str]:
        """Return, for each corrected player, a phrase that leads from the published rating to their first line."""
        return {
            (row["list"], row["player"]): say(
                "from {previous}, corrected by {correction:+} to {rating}",
                previous=round(row["previous"], 2),
                correction=round(row["correction"], 2),
                rating=round(row["previous"] + row["correction"], 2),
            )
            for row in self.changes[self.changes["correction"] != 0].to_dict("records")
        }

    def _by_player(self, lines: pd.DataFrame, grid: TextTable, openings: Mapping[tuple[str, str], str]) -> TextTable:
        """Return the table of lines with a subheading for each player, which has any notes on them."""
        notes: dict[str, list[str]] = {}
        for pin in self.draft.pins:
            notes.setdefault(pin.player, []).append(pin.note)
        starts = np.flatnonzero(np.diff(lines["seat"], prepend=-1)).tolist()
        rows: list[list[str]] = []
        for start, end, first in zip(
            starts, [*starts[1:], len(lines)], lines.iloc[starts].to_dict("records"), strict=True
        ):
            opening = openings.get((first["list"], first["player"]))
            opening = opening or say("from {rating}", rating=round(first["rating"] - first["change"], 2))
            parts = (first["player"], term(first["list"]), opening, *notes.get(first["player"], ()))
            rows += [[" · ".join(filter(None, parts))], *grid.rows[start:end]]
        return TextTable.model_construct(headings=grid.headings, figures=grid.figures, rows=rows, numbers={})


def _lines_table(run: Run, working: Working) -> TextTable:
    """Return a row for each line. A game or an event has its figures in columns, and any other line has words."""
    table, lines = working
    is_played = lines.kind <= journal.EVENT
    figures = table.loc[is_played, run.system.printed_columns(table[is_played])].reindex(table.index)
    columns = _columns_that_fit([*figures.columns], run)
    texts = translate_cells(table[["kind", "event", "opponent"]]).astype("str").fillna("")
    about = (texts["event"] + " · " + texts["opponent"]).str.strip(" ·")
    events = about.where(is_played, texts["kind"]).to_numpy(object)
    in_words = ~is_played & ((lines.kind != journal.ROUNDING) | (journal.ROUNDING in run.system.wordings))
    events[in_words] = [*map(_in_words, line_steps(run, lines.only(in_words)))]
    headings, _, others = format_table(figures.drop(columns=columns), _places)
    for line, cells in enumerate(others):
        events[line] += "".join(f"; {name} = {cell}" for name, cell in zip(headings, cells, strict=True) if cell)
    described = table[["date"] if table["date"].notna().any() else []].assign(event_and_opponent=events)
    return TextTable.of(pd.concat([described, figures[columns], table[["change", "rating"]]], axis=1), _places)


def _in_words(line: HeadingAndSteps) -> str:
    """Return a line of an explanation as one text, without its day."""
    (_, *heading), steps = line
    title = ", ".join(format_argument(part) for part in heading if part)
    return ". ".join([title, *(f"{step.label}: {step.value}".removeprefix(": ") for step in steps)])


def _columns_that_fit(columns: Sequence[str], run: Run) -> list[str]:
    """Return the columns that fit on a page. The usual figures and the results' columns are the last to go."""
    essential = {*_USUAL_FIGURES, *run.history.games.columns}
    selected = sorted(columns, key=lambda name: name not in essential)[:_MAX_FIGURES]
    return [name for name in columns if name in selected]


def _places(name: str, figures: Floats) -> int:
    """Return the decimals that a column needs for a check by hand: two for points, and up to four for the rest."""
    most = 2 if name in ("change", "rating") or np.abs(figures).max(initial=0) > 500 else 4
    return next((places for places in range(most) if np.allclose(figures, figures.round(places), 0, 1e-7)), most)

"""The engine of a formula book: it compiles each edition's lines, and passes the games to the loop."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
import pandas as pd

from ratingkit.books.formula import replay
from ratingkit.books.formula.columns import TOTALS, columns_of, headings_of
from ratingkit.books.formula.facts import Facts
from ratingkit.books.formula.lanes import lanes_of
from ratingkit.books.formula.replay import BatchState, CompiledEdition, Periods, Slots, State
from ratingkit.days import end_of
from ratingkit.engine import journal
from ratingkit.engine.engine import Engine, Spans, Stop
from ratingkit.engine.groups import periods_of
from ratingkit.engine.schedule import float_column
from ratingkit.engine.user_columns import header_of
from ratingkit.errors import InputError
from ratingkit.expressions.assembly import Constants, assemble, describe_failure, normalise_text, unmatched_texts
from ratingkit.expressions.program import RESULTS, UNUSED
from ratingkit.expressions.syntax import FormulaError
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Floats, Ints
from ratingkit.text.headings import register_terms
from ratingkit.text.language import Message, msg

register_terms({"period": msg("period")})


class FormulaEngine(Engine):
    """The replay of a formula book, which evaluates the book's own lines for each game and each period."""

    rates_teams = True
    kind_names: ClassVar[Mapping[int, str]] = {journal.ROUNDING: "period"}

    def prepare(self) -> None:
        """Compile each edition's lines, group the games if they are rated by period, and create the loop's state."""
        seats, self.period = len(self.schedule), self.book["period"]
        self.programs = [self.book.program(values) for _, values in self.book.timeline]
        columns = (reference.node.text for program in self.programs for reference in program.column_references)
        self.gives_advantage = any(header_of(name, ["neutral"], "games") for name in columns)
        self.editions: dict[int, CompiledEdition] = {}
        self.establish(
            ~np.isnan(self.initial_rating) & np.isnan(self.schedule.listed_values("games")), self.book["assumed_games"]
        )
        state = opening = State(self.rating, self.games, np.fmax(self.schedule.listed_values("peak"), self.rating))
        if self.period != "game":
            if self.period != "event":
                self.schedule.require_dates()
            groups, self.first_days, last, agenda = self.cached(
                self.period, lambda: periods_of(self.schedule, self.period)
            )
            self.spans = Spans(self.pairings.day[groups.first_row], last)
            self.periods = Periods(groups, agenda, last, State(*np.empty((3, len(groups.seats)))))
            opening = State(*np.empty((3, seats)))
        self.facts = self.cached(("facts", self.period), self._facts)
        self.headings = headings_of(self.book)
        working = np.empty(len(TOTALS) + max(map(len, self.headings)))
        self.context = BatchState(
            self.pairings, self.facts.lanes, state, opening, np.empty(seats), working, np.zeros(1, np.int32)
        )

    def advance(self, moment: int) -> None:
        """Rate what is due by a moment, one edition at a time, and raise an error if a line cannot be computed."""
        lanes, rows = self.context.lanes, self.rows_until(moment)
        np.maximum(self.context.state.peak, self.rating, out=self.context.state.peak)
        if self.period == "game":
            first, last = self.take_range(int(np.searchsorted(lanes.row, np.int32(rows))))
        else:
            first, last = self.take_range(self.periods.agenda.until(moment))
        if first >= last:
            return
        changes = [index for index in self.edition_changes if first < index < last]
        for start, end in pairwise([first, *changes, last]):
            if self.period == "game":
                edition = self._edition(self.pairings.day[lanes.row[start]])
                inside = slice(*np.searchsorted(lanes.batch_starts, np.array([start + 1, end], np.int32)))
                starts = np.r_[start, lanes.batch_starts[inside], end].astype(np.int32)
                failed = replay.rate_games(edition, self.context, self.journal, starts)
            else:
                edition = self._edition(self.first_days[self.periods.agenda.item[start]])
                failed = replay.rate_periods(edition, self.context, self.journal, self.periods, start, end)
            if failed != replay.NONE_FAILED:
                self._raise_failure(edition, failed)

    def run(self, on: int, run_journal: journal.Journal, extra: Iterator[Stop]) -> None:
        """Replay, and then mark the rows that were not played in the journal."""
        super().run(on, run_journal, extra)
        if len(run_journal.status):
            rows = self.rows_until(end_of(on))
            run_journal.status[:rows][self.pairings.outcome[:rows] != PLAYED] = journal.UNPLAYED

    @cached_property
    def edition_changes(self) -> list[int]:
        """The lanes, or the items of the agenda, at which the edition changes."""
        if len(self.programs) == 1:
            return []
        by_game = self.period == "game"
        days = self.pairings.day[self.context.lanes.row] if by_game else self.first_days[self.periods.agenda.item]
        return [int(index) + 1 for index in np.flatnonzero(np.diff(self.in_force(days)["edition"]))]

    def on_decision(self, day: int, seats: Ints, listed: pd.DataFrame) -> None:
        """Update peaks and assumed games. For a player who has not played yet, the decision is the first rating."""
        peak = self.context.state.peak
        newcomers = seats[self.schedule.first_day[seats] >= day]
        self.establish(newcomers[np.isnan(self.schedule.listed_values("games")[newcomers])], self.book["assumed_games"])
        peak[newcomers] = np.fmax(self.schedule.listed_values("peak"), np.nan_to_num(self.initial_rating, nan=-np.inf))[
            newcomers
        ]
        peak[seats] = np.fmax(peak[seats], float_column(listed, "peak"))

    def columns(self) -> dict[str, Floats]:
        """Add the peak to the list if the lines use it, so that the next period can start from the list."""
        return {"peak": self.context.state.peak} if self.programs[-1].uses("peak", "opponent_peak") else {}

    def closing_remarks(self) -> Iterator[Message]:
        """Yield each note on the editions' lines once, and name the values, tables and lines that nothing uses."""
        remarks = (remark for number in self.editions for remark in self._remarks_on(number))
        yield from {str(remark): remark for remark in remarks}.values()
        used = {source.key for program in self.programs for source in set(program.sources) - set(program.unused)}
        for source in self.programs[-1].unused:
            if source.key not in used:
                yield msg('Nothing uses "{name}", so it moves no rating.', name=source.name)

    def _remarks_on(self, edition: int) -> Iterator[Message]:
        program, values = self.programs[edition], self.book.timeline[edition].values
        yield from self.facts.remarks(program)
        yield from unmatched_texts(program, Constants(values, self.book.tables), self.facts.inputs(program))

    def peaks(self, day: int) -> Floats:
        return np.maximum(self.context.state.peak, self.rating)

    def decode_working(self, table: pd.DataFrame) -> pd.DataFrame:
        """Replace the recorded number of each text by the text, spelt as in the spreadsheet's formulas."""
        table = table.drop(columns=list(TOTALS))
        for number in self.editions:
            program = self.programs[number]
            spellings = pd.Series([normalise_text(text) for text in self.facts.inputs(program).spellings], dtype=object)
            game, period = columns_of(program)
            for name in (name for name, step in (game | period).items() if program.steps[step].is_text):
                in_edition = table["edition"] == number
                table[name] = table[name].astype(object).mask(in_edition, table[name][in_edition].map(spellings))
        return table

    def _facts(self) -> Facts:
        period = None
        if self.period != "game":
            groups, period = self.periods.groups, np.empty(len(self.pairings.day), np.int32)
            period[groups.rows] = np.repeat(np.arange(len(groups.first_row)), np.diff(groups.row_starts))
        lanes = lanes_of(self.pairings, len(self.schedule), period)
        if period is None:
            return Facts(self.schedule, lanes, lanes.row, lanes.row, self.pairings.day[lanes.row])
        lane_period = period[lanes.row]
        return Facts(self.schedule, lanes, lane_period, groups.first_row[lane_period], self.first_days[lane_period])

    def _edition(self, day: int) -> CompiledEdition:
        """Return the edition in force on a day, compiling it on first use."""
        number = int(self.in_force(day)["edition"])
        if number not in self.editions:
            program, values = self.programs[number], self.book.timeline[number].values
            inputs = self.facts.inputs(program)
            game, period = columns_of(program)
            input_steps = [program.step_of_built_in(name.rstrip("_")) for name in Slots._fields[: -len(RESULTS)]]
            self.editions[number] = CompiledEdition(
                number,
                int(values["passes"]),
                values["team_rating"] == "mean",
                assemble(
                    program,
                    Constants(values, self.book.tables),
                    inputs,
                    self.context.lanes.largest_batch,
                    alone=self.period == "game",
                ),
                Slots(*input_steps, *(program.step_of_line(*line) for line in RESULTS)),
                inputs.steps,
                inputs.figures,
                np.array([game.get(name, UNUSED) for name in self.headings[0]], np.int32),
                np.array([period.get(name, UNUSED) for name in (*TOTALS, *self.headings[1])], np.int32),
            )
        return self.editions[number]

    def _raise_failure(self, edition: CompiledEdition, lane: int) -> None:
        """Raise a `FormulaError` that names the game, the player and the line that failed in a lane."""
        program = self.programs[edition.number]
        offset = lane - self.context.failed_batch[0]
        if np.isnan(edition.machine.figures[edition.machine.lines, offset]).any():
            line_name, reason = describe_failure(program, edition.machine, self.facts.inputs(program), offset)
        else:
            line_name = next(line.source.name for line in program.lines if line.step == edition.slots.expected)
            expected = edition.machine.figures[edition.slots.expected, offset]
            reason = msg("an expected score has to be from 0 to 1, and this one is {value}.", value=expected)
        row = self.context.lanes.row[lane]
        first, second = self.history.games[["player1", "player2"]].iloc[row]
        names = {
            "first": first,
            "second": second,
            "line": line_name,
            "player": self.name(self.context.lanes.seat[lane]),
        }
        try:
            self.history.refuse(
                np.bincount([row]), msg('{first} – {second}, line "{line}" for {player}: {why}', why=reason, **names)
            )
        except InputError as error:
            raise FormulaError(line_name, error.problems[0]) from None

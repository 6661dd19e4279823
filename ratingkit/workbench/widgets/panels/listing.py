"""What Rate and Approve share: the register's list of a day, with all that it leaves out or corrects."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date

import ipywidgets as w
import pandas as pd

from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.draft import Draft
from ratingkit.approvals.filters import blank_cell_remarks, describe_filter, filter_choices, filter_list
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.register.chain import StoredApproval
from ratingkit.reports import document
from ratingkit.study.result import Study, sentences
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import Day, paragraph, styled
from ratingkit.workbench.widgets.cuts import Cuts
from ratingkit.workbench.widgets.keeping.section import table_of, words
from ratingkit.workbench.widgets.panel import Panel, working
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import View


class ListPanel(Panel):
    """A day and a cut that were chosen for one register are not carried to another."""

    results: Results

    def __init__(
        self, results: Results, tabs: Mapping[str, Callable[[], w.Widget]], before: Sequence[w.Widget] = (),
        after: Sequence[w.Widget] = (),
    ) -> None:  # fmt: skip
        self.results, self.day, self.cuts = results, Day(say("Day of the list"), ""), Cuts()
        self._register = results.choice.value
        super().__init__([results, *before, self.day, *after, self.cuts], tabs)

    @property
    def proposed_day(self) -> date | None:
        register = self.results.register
        return self.cached(
            ("day", register.history, register.rules, register.chain.last_day), lambda: register.next_day
        )

    @property
    def on(self) -> date | None:
        return self.day.day or self.proposed_day

    @property
    def unfinished(self) -> tuple[str, ...]:
        """The events that wait for a later list."""
        return tuple(self.results.register.unfinished(self.on))

    @property
    def current(self) -> Run:
        return self.list_of(self.on, self.unfinished)

    @property
    def compared_with(self) -> StoredApproval | None:
        """The approved list that `previous` comes from."""
        chain = self.results.register.chain
        return chain.of_day(self.on) or chain.before(self.on)

    def draft(self) -> Draft:
        return self.results.register.draft(self.on, self.unfinished)

    def list_of(self, on: date | None, without: tuple[str, ...] | None = None) -> Run:
        """Without these events, or else those that the approved list of that day left for later."""
        register, on = self.results.register, on or self.proposed_day
        events = tuple(register.unfinished(on, without))
        return self.cached((register.history, register.rules, on, events), lambda: register.run(on, events))

    def refresh(self) -> None:
        if self._register != self.results.choice.value:
            self._register = self.results.choice.value
            self.cuts.offer({})
            self.day.day = None
        self.day.placeholder = ""
        with suppress(InputError):  # the view says what is wrong
            if day := self.proposed_day:
                self.day.placeholder = say("{day} (proposed)", day=day)
            self.cuts.offer(filter_choices(self.current))
        super().refresh()

    def the_list(self) -> View:
        beside = styled(w.HTML(), "beside")

        def compute() -> Study:
            beside.value = self.left_out()
            return self._list()

        return View(compute, detail=lambda picked: working(self.current, picked), actions=[beside])

    def left_out(self) -> str:
        """All that the list does not count, as HTML."""
        run = self.current
        notes = [*self.results.register.not_counted(run.on, self.unfinished), *run.notes]
        notes += blank_cell_remarks(run, self.cuts.where)
        return "".join(paragraph(note, "asked") for note in notes)

    def _list(self) -> Study:
        run, last, where = self.current, self.compared_with, self.cuts.where
        changes = self.cached((run, last and last.fingerprint), lambda: changes_since(run, last and last.summary))
        ratings = run.ratings.drop(columns="start")
        moves = changes[["previous", "correction", "change"]]
        table = filter_list(
            pd.concat([ratings.loc[:, :"player"], moves, ratings.loc[:, "rating":]], axis=1), run, where
        )
        title = Message("{body} · {list}", {"body": name_of(self.results.register), "list": run.title})
        if where:
            title = Message("{title} · {cut}", {"title": title, "cut": describe_filter(where)})
        since = msg("Changes are since each player's start.")
        if last:
            since = msg("Changes are since this approval: {paper}.", paper=last.record.label)
        shown = counted(
            "{n:,} player is shown: {cut}.", "{n:,} players are shown: {cut}.", len(table), cut=describe_filter(where)
        )
        day = msg("The list of {day}.", day=run.on) if run.on else None
        if (same_day := self.results.register.chain.of_day(run.on)) and (
            not last or last.fingerprint != same_day.fingerprint
        ):
            day = msg("The list of {day}. This day has an approved list already.", day=run.on)
        return Study(title, sentences(day, shown if where else run.finding, since if len(table) else None), table)


def on_screen(blocks: Iterable[document.Block]) -> Iterator[w.Widget]:
    """A part of a report, in the report's own words."""
    for block in blocks:
        if isinstance(block, document.Heading):
            yield words(block.text, "heading")
        elif isinstance(block, document.Paragraph):
            yield words(block.text, "asked" if block.style == "lead" else "plain")
        elif isinstance(block, document.ReportTable):
            yield table_of(pd.DataFrame(block.grid.rows, columns=block.grid.headings), 8)

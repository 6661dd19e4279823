"""Rate and reconcile: the list, each player's working, and whether it matches the official one."""

from datetime import date
from typing import Any

import ipywidgets as w

from ratingkit.days import parse_day
from ratingkit.engine.explanation.unrated import unrated_games
from ratingkit.engine.run import Run
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.history import Upload
from ratingkit.storage import shipped
from ratingkit.study.comparison import side_by_side
from ratingkit.study.reconciliation import corrections, reconcile
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.controls import Notice, choice, offer, text
from ratingkit.workbench.widgets.panel import Panel, working
from ratingkit.workbench.widgets.parts import FileDrop
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import LongView, View


class Rated(Panel):
    """A panel on some results under some rules, up to a day."""

    def __init__(self, results: Results, rules: RuleControls, tabs: dict[str, Any], *more: Any) -> None:
        self.results, self.rules = results, rules
        self.day = text(say("Day of the list"), placeholder=say("after the last game"))
        super().__init__([results, rules, *more, self.day], tabs)

    @property
    def on(self) -> date | None:
        return parse_day(self.day.value) if self.day.value.strip() else None

    @property
    def current(self) -> Run:
        return self.run(self.results.history, self.rules.book, self.on)

    def explained(self, picked: Any) -> Any:
        return working(self.current, picked)

    def the_list(self) -> View:
        return View(self._list, detail=self.explained)

    def _list(self) -> Study:
        """The list; and once a rule has been moved, who gains by it."""
        run = self.current
        table = run.ratings.drop(columns="start")
        if run.book == self.rules.base:
            return Study("list", run.title, _with_notes(run), table)
        comparison = self.compare(run.history, self.rules.base, run.book, on=self.on)
        moved = side_by_side(run, comparison.runs[0])
        before = (
            moved["after"] if len(moved) == len(table) else table[["list", "player"]].merge(moved, how="left")["after"]
        )
        table.insert(4, "before", before)
        table.insert(5, "change", table["rating"] - before)
        return Study("comparison", comparison.title, comparison.finding, table)


def _with_notes(run: Run) -> Message:
    parts = dict(zip("abcd", (run.finding, *run.remarks[-3:]), strict=False))
    return Message(" ".join(f"{{{name}}}" for name in parts), parts)


class RateAndReconcile(Rated):
    def __init__(self) -> None:
        self.official: Upload | None = None
        tabs = {
            say("The list"): self.the_list,
            say("Not rated"): lambda: View(self._unrated),
            say("Reconcile"): self._reconcile,
            say("Corrections"): self._corrections,
        }
        super().__init__(Results(), RuleControls(), tabs)

    def _unrated(self) -> Study:
        table = unrated_games(self.current.engine, self.current.marks.status)
        return Study(
            "",
            msg("Not rated"),
            counted("{n:,} row moved no rating.", "{n:,} rows moved no rating.", len(table)),
            table,
        )

    def _reconcile(self) -> Any:
        def receive(uploads: list[Upload]) -> None:
            self.official = uploads[0]
            self.refresh()

        def compute(progress: Progress) -> Study:
            official = self.official or (
                shipped("data") / "official.csv" if self.results.choice.value == "club" else None
            )
            if official is None:
                raise InputError(msg("Drop the official list above: a table of players and their ratings."))
            return reconcile(self.results.history, self.rules.book, official, on=self.on, progress=progress)

        notice = Notice()
        self.official_drop = FileDrop(say("Drop the official list here, or click to choose"), receive, notice.guard)
        return LongView(compute, w.VBox([self.official_drop, notice]), detail=self.explained)

    def _corrections(self) -> Any:
        self.newer = choice(say("The corrected or late file"), {})

        def compute() -> Study:
            own = self.results.set
            names = [path.name for path in reversed(own.files)] if own else []
            if own is None or len(names) < 2:
                raise InputError(
                    msg("Add a corrected or late report to your results. This shows who moves because of it.")
                )
            if list(self.newer.options) != [(name, name) for name in names]:
                offer(self.newer, {name: name for name in names}, names[0])
            before = self.kept(
                (own.state, self.newer.value), lambda: own.read(leaving_out=self.newer.value or names[0])
            )
            return corrections(before, self.results.history, self.rules.book, on=self.on)

        return View(compute, self.newer, detail=self.explained)

"""Simulate: what rules do in ten years, and whether they can be abused."""

from functools import partial
from typing import Any

from ratingkit.engine.run import Book
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import distinct
from ratingkit.study.result import Study
from ratingkit.study.trials import trial
from ratingkit.study.work import Progress
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import Notice, choice, fold, hint, row, show, slider
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.panels.reform import try_button
from ratingkit.workbench.widgets.reforms import ReformEditor
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import LongView


class Simulate(Panel):
    """`history` and `book` stand in for the register's results and rules."""

    results: Results

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.results, notice = Results(history=history, book=book), Notice()
        self.reform = ReformEditor(self.results)
        self.saving = self.reform.saving
        sources = {"invented": say("Invented players"), "own": say("Players rated as ours are")}
        self.source = choice(say("Who plays"), sources, "invented" if history is None else "own")
        self.sizes = {
            "players": slider(say("Players"), 100, 20, 1000, 20),
            "years": slider(say("Years"), 10, 1, 30),
            "runs": slider(say("Times to repeat the simulation"), 8, 2, 100, 2),
            "growth": slider(say("A junior's growth, points a year"), 80, 0, 200, 10),
            "farmers": slider(say("Players who seek out weak opponents"), 2, 0, 6),
            "sitters": slider(say("Players who stop playing to keep a rating"), 2, 0, 6),
            "seed": slider(say("Number of the random draw"), 1, 1, 100),
        }
        self.shares = {
            "newcomers": slider(say("Newcomers, % a year"), 10, 0, 50, 5),
            "leavers": slider(say("Leavers, % a year"), 10, 0, 50, 5),
            "juniors": slider(say("Juniors, % of newcomers"), 30, 0, 100, 10),
            "draws": slider(say("Draws between equals, %"), 20, 0, 60, 5),
        }
        sliders = [*self.sizes.values(), *self.shares.values()]
        first, rest = sliders[:3], sliders[3:]
        for control in sliders:
            control.continuous_update = False
        for control in rest:
            control.observe(lambda _: self.refresh(), "value")
        titles = {
            "error": say("How true ratings are"),
            "drift": say("Inflation"),
            "settling": say("How soon newcomers settle"),
            "abuse": say("Abuse"),
        }
        tabs = {title: partial(LongView, partial(self._study, name)) for name, title in titles.items()}
        trying = row(try_button(self, lambda: self.reform.book, notice, say("Try it on the register's results")))
        more = fold(say("More about the players"), lambda: rest)
        about = hint(say("The games here are invented. The reform applies from the simulation's first day."))
        super().__init__([self.results, self.reform, self.source, *first, more, trying, notice], tabs, [about])

    @property
    def shown_books(self) -> list[RuleBook]:
        return distinct([self.results.rules, self.reform.book])

    def refresh(self) -> None:
        show(self.sizes["players"], self.source.value == "invented")
        super().refresh()

    def _study(self, name: str, progress: Progress) -> Study:
        books = self.shown_books
        given = {key: control.value for key, control in self.sizes.items()}
        given |= {key: control.value / 100 for key, control in self.shares.items()}
        run = self.run(self.results.history, books[0]) if self.source.value == "own" else None
        population: dict[str, Any] = given | ({"players": run.ratings} if run else {})
        study: Study = getattr(
            self.cached((books, given, run), partial(trial, *books, progress=progress, **population)), name
        )
        return study

"""Simulate: what rules do in ten years, and whether they can be abused."""

from functools import partial
from typing import Any

import ipywidgets as w

from ratingkit.engine.study import Study
from ratingkit.study.trials import trial
from ratingkit.study.work import Progress
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import choice, fold, slider
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import LongView


class Simulate(Panel):
    def __init__(self) -> None:
        self.rules, self.results = RuleControls(first=("k", "yearly_quota")), Results()
        self.source = choice(
            say("Who plays"), {"invented": say("Invented players"), "own": say("Those of the results below")}
        )
        self.sizes = {
            "players": slider(say("Players"), 100, 20, 1000, 20),
            "years": slider(say("Years"), 10, 1, 30),
            "runs": slider(say("Runs"), 8, 2, 100, 2),
            "growth": slider(say("A junior's growth, points a year"), 80, 0, 200, 10),
            "farmers": slider(say("Players who farm weak opponents"), 2, 0, 6),
            "sitters": slider(say("Players who sit on a rating"), 2, 0, 6),
            "seed": slider(say("Seed"), 1, 1, 100),
        }
        self.shares = {
            "newcomers": slider(say("Newcomers, % a year"), 10, 0, 50, 5),
            "leavers": slider(say("Leavers, % a year"), 10, 0, 50, 5),
            "juniors": slider(say("Juniors, % of newcomers"), 30, 0, 100, 10),
            "draws": slider(say("Draws between equals, %"), 20, 0, 60, 5),
        }
        rest = [*list(self.sizes.values())[3:], *self.shares.values()]
        for control in (*self.sizes.values(), *rest):
            control.continuous_update = False
        for control in (*rest, self.results):
            control.observe(lambda _: self.refresh(), "value")
        titles = {"error": say("Error"), "drift": say("Drift"), "settling": say("Settling"), "abuse": say("Abuse")}
        tabs = {title: partial(LongView, partial(self._study, name)) for name, title in titles.items()}
        own = w.VBox([self.results], layout={"display": "none"})
        own.wide = self.results.wide
        self.source.observe(
            lambda change: setattr(own.layout, "display", None if change["new"] == "own" else "none"), "value"
        )
        super().__init__(
            [self.rules, self.source, own, *list(self.sizes.values())[:3], fold(say("The population"), lambda: rest)],
            tabs,
        )

    def _study(self, name: str, progress: Progress) -> Study:
        base, book = self.rules.base, self.rules.book
        books = [base, book] if book != base else [base]
        given: dict[str, Any] = {key: control.value for key, control in self.sizes.items()}
        given |= {key: control.value / 100 for key, control in self.shares.items()}
        run = self.run(self.results.history, base) if self.source.value == "own" else None
        population: dict[str, Any] = given | ({"players": run.ratings} if run else {})
        found = self.kept(
            (books, given, run),
            lambda: trial(*books, progress=progress, **population),
        )
        study: Study = getattr(found, name)
        return study

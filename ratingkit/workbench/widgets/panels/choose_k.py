"""Choose K: which K, and for whom."""

from typing import Any

import numpy as np

from ratingkit.study.forecasts import surprise
from ratingkit.study.sweeps import jump_study, sweep, tune
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, say
from ratingkit.workbench.widgets.controls import Notice, choice, offer, slider
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import LongView, View


class ChooseK(Panel):
    def __init__(self) -> None:
        self.results, self.rules = Results(), RuleControls(first=("k",))
        self.key, self.second = choice(say("Vary"), {}), choice(say("And also"), {})
        self.warm_up = slider(say("Warm-up left unscored, %"), 20, 0, 60, 5)
        self.groups = choice(
            say("Group by"), {"activity": say("Games played"), "rating": say("Rating"), "age": say("Age")}, buttons=True
        )
        self._offer()
        self.rules.observe(lambda _: self._offer(), "value")
        tabs = {
            say("Which forecasts best"): lambda: LongView(self._sweep),
            say("How ratings jump"): lambda: LongView(self._jumps),
            say("Tune and check"): lambda: LongView(self._tune),
            say("Who feels it"): lambda: LongView(self._felt, self.groups),
            say("Who is underrated"): lambda: View(self._underrated),
        }
        super().__init__([self.results, self.rules, self.key, self.second, self.warm_up], tabs)

    @property
    def share(self) -> float:
        return float(self.warm_up.value / 100)

    @property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.key.value, self.second.value))))

    def _offer(self) -> None:
        book = Notice().guard(lambda: self.rules.book)  # a fault is for the view to show
        keys = (
            {key: Message(rule.label) for key, rule in book.rules.items() if rule.range and not book.idle(key)}
            if book
            else {}
        )
        offer(
            self.key,
            keys,
            None if self.key.value in keys else next((key for key in ("k", "k_scale", "tau") if key in keys), None),
        )
        offer(self.second, {"": "—", **keys})

    def _sweep(self, progress: Progress) -> Any:
        history, book, values = self.results.history, self.rules.book, dict[str, Any]()
        for key in self.varied:
            rule, count = book.rules[key], 34 if len(self.varied) == 1 else 12
            assert rule.range
            steps = np.round(np.linspace(*rule.range, count) / (rule.step or 1)) * (rule.step or 1)
            values[key] = sorted(
                {*steps.round(6).tolist(), *([book[key]] if book[key] is not None and len(self.varied) == 1 else [])}
            )
        return self.kept(
            (history, book, values, self.share),
            lambda: sweep(history, book, warm_up=self.share, progress=progress, **values),
        )

    def _jumps(self, progress: Progress) -> Any:
        return jump_study(self._sweep(progress))

    def _tune(self, progress: Progress) -> Any:
        return tune(self.results.history, self.rules.book, *self.varied, warm_up=self.share, progress=progress)

    def _underrated(self) -> Any:
        run = self.run(self.results.history, self.rules.book)
        return surprise(run, "age" if "birth_year" in run.history.people else "activity", warm_up=self.share)

    def _felt(self, progress: Progress) -> Any:
        """Who gains if the best setting replaces the current one."""
        table, book = self._sweep(progress), self.rules.book
        best = table.loc[table["log_loss"].fillna(0).idxmin()]
        return self.compare(self.results.history, book, book.amend(**{key: best[key] for key in self.varied})).by(
            self.groups.value
        )

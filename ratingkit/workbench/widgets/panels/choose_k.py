"""Choose K: which K, and for whom."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ratingkit.days import day_date
from ratingkit.engine.run import Book
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.study.comparison import compare_runs
from ratingkit.study.forecasts import surprise
from ratingkit.study.games import WARM_UP
from ratingkit.study.result import Study
from ratingkit.study.sweeps import best_values, jump_study, sweep
from ratingkit.study.tuning import Tuning, tune
from ratingkit.study.work import Progress
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.adopting import Adopt, Proposed, SaveProposal
from ratingkit.workbench.widgets.controls import Notice, choice, fold, hint, offer, row, slider
from ratingkit.workbench.widgets.lab import LabPanel
from ratingkit.workbench.widgets.panels.reform import try_button
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import LongView

_POINTS_ON_A_LINE, _POINTS_ON_A_SIDE = 34, 12


class ChooseK(LabPanel):
    """`history` and `book` stand in for the register's results and rules."""

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.results = Results(history=history, book=book)
        self.saving = SaveProposal(self.results, self._best)
        self.key, self.second = choice(say("Vary"), {}), choice(say("And also"), {})
        self.warm_up = slider(say("First games left unscored while ratings settle, %"), 100 * WARM_UP, 0, 60, 5)
        self._offer()
        self.results.observe(lambda _: self._offer(), "value")
        unjudged = say("Its forecasts can be judged only on games that did not pick it: see “Check on later games”.")
        tabs: dict[str, Callable[[], LongView]] = {
            say("Which forecasts best"): lambda: self._choosing(self._sweep, self._best, unjudged),
            say("Check on later games"): lambda: self._choosing(self._tune, lambda: self._tune().facts["book"]),
            say("How ratings jump"): lambda: LongView(lambda progress: jump_study(self._sweep(progress))),
            say("Who feels it"): partial(self._by_group, self._felt),
            say("Who is underrated"): partial(self._by_group, self._underrated),
        }
        super().__init__([self.key, self.second, self.warm_up], tabs)

    @property
    def share(self) -> float:
        return float(self.warm_up.value / 100)

    @property
    def varied(self) -> list[str]:
        keys = [key for key in dict.fromkeys((self.key.value, self.second.value)) if key in self._numbers]
        if not keys:
            raise InputError(msg("These rules have no number to vary."))
        return keys

    @property
    def _numbers(self) -> list[str]:
        """The rules that can be varied, with the nearest thing to a K first."""
        book = self.results.rules
        keys = [key for key, rule in book.rules.items() if rule.range and not book.no_effect_reason(key)]
        return sorted(
            keys, key=lambda key: (key != system_of(book).k_key, not book.rules[key].section, book[key] is None)
        )

    @property
    def _inputs(self) -> tuple[object, ...]:
        return self.results.history, self.results.rules, self.varied, self.list_name, self.share

    def _offer(self) -> None:
        titles = {key: self.results.rules.rules[key].title for key in self._numbers}
        offer(self.key, titles)
        offer(self.second, {"": "—", **titles})

    def _choosing(self, compute: Callable[[Progress], object], best: Proposed, remark: str = "") -> LongView:
        """A view whose best value can be tried as a reform, or adopted."""
        notice = Notice()
        adopting = fold(say("Adopt it"), lambda: [Adopt(self.results, best)])
        return LongView(compute, actions=[row(try_button(self, best, notice), hint(remark)), notice, adopting])

    def _by_group(self, compute: Callable[[str, Progress], Study]) -> LongView:
        names = {"activity": say("Games played"), "rating": say("Rating"), "age": say("Age")}
        groups = choice(say("Group by"), names, buttons=True)
        return LongView(lambda progress: compute(groups.value, progress), groups)

    def _sweep(self, progress: Progress | None = None) -> pd.DataFrame:
        history, book, keys = self.results.history, self.results.rules, self.varied
        values = {key: _tried(book, key, _POINTS_ON_A_SIDE if keys[1:] else _POINTS_ON_A_LINE) for key in keys}
        options: dict[str, Value] = {"list": self.list_name, "warm_up": self.share, "progress": progress, **values}
        return self.cached(("sweep", self._inputs), partial(sweep, history, book, **options))

    def _best(self, progress: Progress | None = None) -> RuleBook:
        """The sweep's best, which has seen every game."""
        history, book = self.results.history, self.results.rules.amend(None, **best_values(self._sweep(progress)))
        return replace(book, fitted_until=day_date(history.days[-1]) if history.dated else None)

    def _tune(self, progress: Progress | None = None) -> Tuning:
        history, book = self.results.history, self.results.rules
        tuning = partial(tune, history, book, *self.varied, list=self.list_name, warm_up=self.share, progress=progress)
        return self.cached(("tune", self._inputs), tuning)

    def _felt(self, group: str, progress: Progress) -> Study:
        """Who gains if the best setting replaces the current one."""
        runs = [self.run(self.results.history, book) for book in (self.results.rules, self._best(progress))]
        return compare_runs(runs, list=self.list_name).by(group)

    def _underrated(self, group: str, _: Progress) -> Study:
        run = self.run(self.results.history, self.results.rules)
        return surprise(run, group, list=self.list_name, warm_up=self.share)


def _tried(book: RuleBook, key: str, count: int) -> list[float]:
    """Values across a rule's usual range, and the one in force."""
    rule = book.rules[key]
    assert rule.range
    steps = np.round(np.linspace(*rule.range, count) / (rule.step or 1)) * (rule.step or 1)
    return sorted({*steps.round(6).tolist(), book[key]} - {None})

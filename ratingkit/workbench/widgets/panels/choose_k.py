"""Choose K: which K, and for whom."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import same_rules
from ratingkit.study.comparison import compare_runs
from ratingkit.study.forecasts import surprise
from ratingkit.study.games import WARM_UP
from ratingkit.study.result import Study, sentences
from ratingkit.study.sweeps import SweepTable, jump_study, sweep, sweep_chart
from ratingkit.study.tuning import Tuning, describe_settings, tune
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Control, Scale, Sections, choice, fold, slider
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import Card, hint, row
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import StudyPage, prediction_card
from ratingkit.workbench.widgets.proposing import SaveProposal
from ratingkit.workbench.widgets.view import CHART_ONLY, Display, view

_POINTS_ON_A_LINE, _POINTS_ON_A_SIDE = 34, 12


class ChooseK(StudyPage):
    """The value of one or two rules that predicts best. `history` and `book` stand in for the club's."""

    draft_name = "Choose K"

    @property
    def saving(self) -> SaveProposal:
        return SaveProposal(self, self.draft.under("saving"), lambda: self.tuning.book)

    @property
    def rule_choices(self) -> tuple[Control[str], Control[str]]:
        """The choices of the rule to vary, and of a second one. The nearest thing to a K comes first."""
        book = self.rules
        keys = [key for key, rule in book.rules.items() if rule.range and not book.no_effect_reason(key)]
        if not keys:
            raise InputError(msg("These rules have no number to vary."))
        keys.sort(key=lambda key: (key != system_of(book).k_key, not book.rules[key].section, book[key] is None))
        titles = {key: book.rules[key].title for key in keys}
        first = choice(self.draft, "rule", say("The rule to vary"), titles)
        return first, choice(self.draft, "second rule", say("A second rule to vary"), {"": "—", **titles})

    @property
    def warm_up(self) -> Control[float]:
        label = say("Early games to leave out while ratings settle, %")
        return slider(self.draft, "warm-up", label, round(100 * WARM_UP), Scale(0, 60, 5))

    @property
    def varied(self) -> list[str]:
        """The keys of the rules that are varied."""
        return list(dict.fromkeys(filter(None, (control.value for control in self.rule_choices))))

    @property
    def tuning(self) -> Tuning:
        """The values that the earlier games choose, checked on the later ones."""
        options: dict[str, Value] = {"list": self.list_name, "warm_up": self.warm_up.value / 100}
        compute = partial(tune, self.history, self.rules, *self.varied, **options)
        return self.jobs.result((compute.args, options), lambda progress: compute(progress=progress))

    def side(self) -> Iterator[Content]:
        first, second = self.rule_choices
        yield self.list_chooser(), first
        yield hint(
            say(
                "K is the most that one game can move a rating. A high K follows form quickly, but ratings jump. "
                "A low K is steady, but slow."
            )
            if first.value == "k"
            else ""
        )
        yield self.part("next step", self._next_step)
        yield fold(
            self.screen,
            say("More settings"),
            lambda: (second, self.warm_up),
            "warm-up" in self.draft or bool(second.value),
        )

    def answer(self) -> Answer:
        tuning = self.tuning
        method = msg("The value is picked on the earlier games, and then tested on recent ones.")
        cards = [
            _value_card(say("Today"), self.rules, self.varied),
            _value_card(say("Best on the earlier games"), tuning.book, self.varied),
            prediction_card(tuning, say("with the best value")),
        ]
        return Answer(tuning.facts["verdict"], sentences(method, *tuning.facts["caveats"]), cards)

    def tabs(self) -> Sections:
        return {
            say("Every value"): lambda: view(self, "sweep", self._every_value, Display(finding=False, rows=0)),
            say("The test on recent games"): lambda: view(self, "tuning", lambda: self.tuning, CHART_ONLY),
            say("How ratings jump"): lambda: view(self, "jumps", lambda: jump_study(self._sweep()), CHART_ONLY),
            say("Who gains"): partial(self._by_group, self._gains),
            say("Who is underrated"): partial(self._by_group, self._underrated),
        }

    def _next_step(self) -> Iterator[Content]:
        best = self.tuning.book
        if prediction_card(self.tuning).tone == "good":
            yield row(self.try_button(lambda: best, say("See who would gain")))
            yield fold(self.screen, say("Adopt the best value"), lambda: Adopt(self, lambda: best))
        elif not same_rules(best, self.rules):
            yield row(self.try_button(lambda: best, say("See who would gain"), "link"))

    def _every_value(self) -> Study:
        """Return the sweep with the tuning's choice, so that the page has no second best value."""
        tuning = self.tuning
        chosen = {} if same_rules(tuning.book, self.rules) else tuning.values
        return replace(self._sweep().overview, finding=tuning.finding, draw=partial(sweep_chart, chosen=chosen))

    def _sweep(self) -> SweepTable:
        """Return every value's error on the earlier games, so that the chart shows the choice that was made."""
        keys, best = self.varied, self.tuning.book
        count = _POINTS_ON_A_SIDE if keys[1:] else _POINTS_ON_A_LINE
        options: dict[str, Value] = {key: sorted({*_tried(self.rules, key, count), best[key]} - {None}) for key in keys}
        since = self.tuning.scope.since if self.tuning.scope else None
        options |= {"list": self.list_name, "since": since, "until": best.fitted_until}
        options["warm_up"] = 0 if since else self.warm_up.value / 100
        compute = partial(sweep, self.history, self.rules, **options)
        return self.jobs.result((compute.args, options), lambda progress: compute(progress=progress))

    def _by_group(self, compute: Callable[[str], Study]) -> Content:
        names = {"activity": say("Games played"), "rating": say("Rating"), "age": say("Age")}
        group = choice(self.screen, "group", say("Group by"), names, style="field inline")
        return row(group), view(self, "groups", partial(compute, group.value), CHART_ONLY)

    def _gains(self, group: str) -> Study:
        """Return who gains if the best value replaces the one in force."""
        return compare_runs([self.run(self.rules), self.run(self.tuning.book)], list=self.list_name).by(group)

    def _underrated(self, group: str) -> Study:
        compute = partial(surprise, self.run(self.rules), group, list=self.list_name, warm_up=self.warm_up.value / 100)
        return self.jobs.result((compute.args, compute.keywords), lambda _: compute())


def _value_card(label: Text, book: RuleBook, keys: Sequence[str]) -> Card:
    """Return a card with some rules' latest values, and the day since which they hold, unless they always have."""
    days = [day for (_, old), (day, new) in pairwise(book.timeline) if any(old[key] != new[key] for key in keys)]
    return Card(label, describe_settings(book, keys), msg("since {day}", day=days[-1]) if days else "")


def _tried(book: RuleBook, key: str, count: int) -> list[float]:
    """Return values across a rule's usual range, and the one in force."""
    rule = book.rules[key]
    assert rule.range
    steps = np.round(np.linspace(*rule.range, count) / (rule.step or 1)) * (rule.step or 1)
    return [*steps.round(6).tolist(), book[key]]

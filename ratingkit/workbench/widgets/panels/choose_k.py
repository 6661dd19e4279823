"""Choose K: which K, and for whom."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Value
from ratingkit.rules import RuleBook
from ratingkit.study.comparison import compare_runs
from ratingkit.study.forecasts import surprise
from ratingkit.study.games import WARM_UP
from ratingkit.study.result import Study
from ratingkit.study.sweeps import SweepTable, jump_study, sweep
from ratingkit.study.tuning import Tuning, tune
from ratingkit.text.language import Message, msg, say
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
        return SaveProposal(self, self.draft.under("saving"), self._best)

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
        return first, choice(self.draft, "second rule", say("And also"), {"": "—", **titles})

    @property
    def warm_up(self) -> Control[float]:
        label = say("First games left unscored while ratings settle, %")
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
            say("A high K follows form quickly, but jumps. A low one is steady, but slow.")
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
        tuning, book = self.tuning, self.rules
        values, change = tuning.facts["values"], tuning.estimate
        best, now = _settings(book, values), _settings(book, {key: book[key] for key in values})
        predictions = prediction_card(change, say("with the best value, on recent games"))
        if predictions.tone == "good":
            headline = msg("{best} would have predicted recent games {better}.", best=best, better=predictions.figure)
        elif change is None or np.isnan(change.low):
            headline = msg("There are too few games to tell whether another value is better.")
        elif str(best) == str(now):
            headline = msg("Today's {now} predicted the earlier games best.", now=now)
        else:
            headline = msg("{now} can stay: {best} does not predict clearly better.", best=best, now=now)
        cards = [Card(say("Today"), now), Card(say("Best on the earlier games"), best), predictions]
        return Answer(headline, say("The value is picked on the earlier games, and then tested on recent ones."), cards)

    def tabs(self) -> Sections:
        return {
            say("Every value"): lambda: view(self, "sweep", self._sweep, Display(finding=False, rows=0)),
            say("The test on recent games"): lambda: view(self, "tuning", lambda: self.tuning, CHART_ONLY),
            say("How ratings jump"): lambda: view(self, "jumps", lambda: jump_study(self._sweep()), CHART_ONLY),
            say("Who gains"): partial(self._by_group, self._gains),
            say("Who is underrated"): partial(self._by_group, self._underrated),
        }

    def _best(self) -> RuleBook:
        return self.tuning.facts["book"]

    def _next_step(self) -> Iterator[Content]:
        best = self._best()
        if any(best[key] != self.rules[key] for key in self.varied):
            yield row(self.try_button(lambda: best, say("See who would gain")))
            yield fold(self.screen, say("Adopt the best value"), lambda: Adopt(self, lambda: best))

    def _sweep(self) -> SweepTable:
        """Return every value's error on the earlier games, so that the chart shows the choice that was made."""
        keys, best = self.varied, self._best()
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
        return compare_runs([self.run(self.rules), self.run(self._best())], list=self.list_name).by(group)

    def _underrated(self, group: str) -> Study:
        compute = partial(surprise, self.run(self.rules), group, list=self.list_name, warm_up=self.warm_up.value / 100)
        return self.jobs.result((compute.args, compute.keywords), lambda _: compute())


def _settings(book: RuleBook, values: Mapping[str, Value]) -> Message:
    rules = book.rules
    return Message(
        "{parts}", {"parts": [rules[key].setting(rules[key].validate_value(value)) for key, value in values.items()]}
    )


def _tried(book: RuleBook, key: str, count: int) -> list[float]:
    """Return values across a rule's usual range, and the one in force."""
    rule = book.rules[key]
    assert rule.range
    steps = np.round(np.linspace(*rule.range, count) / (rule.step or 1)) * (rule.step or 1)
    return [*steps.round(6).tolist(), book[key]]

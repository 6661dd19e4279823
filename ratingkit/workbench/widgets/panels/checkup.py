"""Is our rating healthy: a line for each question, what would have mended each problem, and a yardstick."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ratingkit.approvals.draft import Draft
from ratingkit.study.benchmark import Benchmark
from ratingkit.study.checkup import Checkup as Findings
from ratingkit.study.remedies import Remedy
from ratingkit.study.result import Estimate
from ratingkit.study.verdicts import CLEAR_VERDICTS, QUESTIONS, VERDICTS, method
from ratingkit.study.work import Cancelled, Progress
from ratingkit.text.language import counted, say
from ratingkit.workbench.widgets.controls import Control, Sections, fold, folds, tick
from ratingkit.workbench.widgets.elements import Content, Element, flatten
from ratingkit.workbench.widgets.layout import box, button, column, hint, html, row, words
from ratingkit.workbench.widgets.panels.studying import CHECKUP_PAGE, StudyPage, checkup_span
from ratingkit.workbench.widgets.view import Display, view

_MINOR_QUESTIONS = ("groups", "k", "islands")
_GAUGED = ("advantage", "newcomers", "juniors", "groups")
_GAUGE_POINTS = 150
"""A gauge runs from this many points under a rating to as many over it."""
_DETAIL = Display(finding=False, rows=0)


class Checkup(StudyPage):
    """The check-up of the club's rating. `history` and `book` stand in for its results and rules."""

    draft_name = CHECKUP_PAGE

    @property
    def has_advantage(self) -> Control[bool]:
        return tick(self.draft, "advantage", say("In our games, the player named first is at home, or has White"))

    @property
    def findings(self) -> Findings:
        """The answers, which are worked out beside the page."""
        run = self.run(self.rules)
        since, until = (box.value for box in checkup_span(self.draft))
        found = Findings((run,), list=self.list_name, since=since, until=until, advantage=self.advantage)
        return self.jobs.result((run, found.window, found.advantage), found.examined)

    @property
    def remedies(self) -> dict[str, Remedy]:
        """The remedies, which follow the answers."""
        found = self.findings
        return self.jobs.result((found, "remedies"), found.search_remedies)

    @property
    def benchmark(self) -> Benchmark | None:
        """The statistical model, which follows the remedies."""
        found = self.findings

        def fit(progress: Progress) -> Benchmark | None:
            if model := found.fit_model(progress):
                model.order  # noqa: B018 - it is worked out here, beside the page
            return model

        return self.jobs.result((found, "model"), fit)

    def body(self) -> Content:
        headline = row(self._quiet_part("answer", self._headline), self._quiet_part("first step", self._first_step))
        lines = self._quiet_part("lines", self._lines)
        model = self.part("model", self._model)
        report = self._quiet_part("report", self._printing)
        return box("main checkup", box("lead", headline), self._settings(), lines, model, report)

    def _quiet_part(self, name: str, make: Callable[[], Content]) -> Element:
        """Describe a part that is empty if its work was stopped. The model comes last, so its part says so for all."""

        def unless_stopped() -> Iterator[Content]:
            with suppress(Cancelled):
                yield from flatten(make())

        return self.part(name, unless_stopped)

    def _headline(self) -> Content:
        found = self.findings
        self.results["overview"] = found.overview
        return words(found.headline, "headline")

    def _first_step(self) -> Content:
        return words(self.findings.first_step if self.remedies else "", "next")

    def _settings(self) -> Content:
        """Describe which games were looked at, with links to choose others and to the method."""
        sections: Sections = {
            say("Other years"): lambda: row(checkup_span(self.draft)),
            say("How this is calculated"): lambda: map(words, method()),
        }
        is_chosen = any(self.draft.get(name, "") for name in ("since", "until"))
        opened = say("Other years") if is_chosen else ""
        return box(
            "scope",
            self.list_chooser(),
            self._quiet_part("scope", self._scope),
            folds(self.screen, "settings", sections, opened),
        )

    def _scope(self) -> Content:
        scope = self.findings.scope
        badge = words(say("An example: these players are invented.") if self.shows_sample else "", "badge")
        return row(badge, hint(scope.games_text if scope else ""))

    def _lines(self) -> Iterator[Content]:
        """Describe a line for each question, the problems first. Those with little to say are a click away."""
        verdicts = self.findings.by_urgency
        minor = [
            question
            for question, verdict in verdicts.items()
            if verdict == "inapplicable" or (question in _MINOR_QUESTIONS and verdict not in CLEAR_VERDICTS)
        ]
        more = str(counted("{n} more check", "{n} more checks", len(minor)))
        main = [self._line(question) for question in verdicts if question not in minor]
        yield box(
            "card checks", main, fold(self.screen, more, lambda: map(self._line, minor), not main) if minor else None
        )

    def _line(self, question: str) -> Element:
        answer = self.findings.answers[question]
        verdict = answer.facts["verdict"]
        is_open = self.screen.get("question", "") == question
        label = say("Details") if question in ("k", "islands") else say("By year")
        toggle = button(label, partial(self.screen.set, "question", "" if is_open else question), "link")
        has_remedy = verdict == "alarm" or (question == "k" and verdict == "small")
        advice = self._quiet_part(f"{question} advice", partial(self._advice, question)) if has_remedy else None
        asks_order = question == "advantage" and (verdict == "inapplicable" or self.advantage)
        line = box(
            "check",
            words(VERDICTS[verdict], f"verdict-{verdict}"),
            column(words(answer.facts["answer"], "finding"), advice, self.has_advantage if asks_order else None),
            _gauge(answer.estimate, verdict) if question in _GAUGED and answer.estimate else html(""),
            box("actions", toggle if answer.draw else None),
        )
        return column(line, view(self, question, lambda: answer, _DETAIL) if is_open else None, key=question)

    def _advice(self, question: str) -> Content:
        """Describe what would have mended a problem. Only the remedy to try first has the main button."""
        remedies = self.remedies
        advice = hint(self.findings.advice(question))
        # Try a reform judges by today's games, so a remedy for other years would not mean the same there.
        if question not in remedies or self.findings.until:
            return advice
        style = "main" if question == next(iter(remedies)) else "link"
        return row(advice, self.try_button(lambda: remedies[question].reform, say("Try this change"), style))

    def _model(self) -> Iterator[Content]:
        """Describe how much better the rules could be, and how sure the order is, if there are enough games."""
        if not (model := self.benchmark):
            return
        ranges = partial(view, self, "order", lambda: model.order, _DETAIL)
        test = partial(view, self, "benchmark", lambda: model, _DETAIL)
        yield box(
            "twins",
            box(
                "card",
                words(model.title, "heading"),
                words(model.finding),
                fold(self.screen, say("See the test"), test),
            ),
            box(
                "card",
                words(model.order.title, "heading"),
                words(model.order.finding),
                fold(self.screen, say("See the ranges"), ranges),
            ),
        )

    def _printing(self) -> Content:
        found = self.findings
        about = say("This is a draft of the health report. To approve it, go to “Approve and report”.")

        def draft() -> Draft:
            self.jobs.wait()
            return self.register.draft_of(found)

        return fold(
            self.screen, say("Download the report"), partial(self.draft_buttons, about, say("Health report"), draft)
        )


def _gauge(estimate: Estimate, verdict: str) -> Element:
    """Return a small picture of a figure in points with its interval, against the band that does not matter."""
    value, low, high = (50 + 50 * max(-1, min(figure / _GAUGE_POINTS, 1)) for figure in estimate)
    band = 50 * QUESTIONS["juniors"].matters / _GAUGE_POINTS
    label = say("Likely range: from {low:+} to {high:+} points", low=round(estimate.low), high=round(estimate.high))
    return html(
        f'<svg class="rk-gauge rk-gauge-{verdict}" role="img" aria-label="{label}"><title>{label}</title>'
        f'<rect x="{50 - band:.1f}%" width="{2 * band:.1f}%" height="18"/><line x1="50%" x2="50%" y2="18"/>'
        f'<line class="rk-range" x1="{low:.1f}%" x2="{high:.1f}%" y1="9" y2="9"/>'
        f'<circle cx="{value:.1f}%" cy="9" r="4"/><text y="31">{say("overrated")}</text>'
        f'<text x="100%" y="31" text-anchor="end">{say("underrated")}</text></svg>'
    )

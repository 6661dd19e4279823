"""Is our rating healthy: seven questions, their answers, and a reform to try for each alarm."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from ratingkit.study.checkup import QUESTIONS, TOPICS, VERDICTS
from ratingkit.study.checkup import Checkup as Findings
from ratingkit.study.work import Progress
from ratingkit.text.language import say
from ratingkit.workbench.frame import NOTEBOOKS
from ratingkit.workbench.widgets.controls import Control, Sections, day, fold
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import box, button, column, row, words
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import StudyPage
from ratingkit.workbench.widgets.view import CHART_ONLY, view


class Checkup(StudyPage):
    """The check-up of the club's rating. `history` and `book` stand in for its results and rules."""

    draft_name = "Is our rating healthy"

    @property
    def span(self) -> tuple[Control[date | None], Control[date | None]]:
        """The boxes for the first and the last day to look at."""
        since = day(self.screen, "since", say("Look at games from"), empty=say("after the first fifth"))
        return since, day(self.screen, "until", say("Look at games up to"), empty=say("the last game"))

    @property
    def findings(self) -> Findings:
        """The answers, which are worked out beside the page."""
        run, name = self.run(self.rules), self.list_name
        since, until = (box.value for box in self.span)

        def examine(progress: Progress) -> Findings:
            found = Findings((run,), list=name, since=since, until=until)
            found.examined(progress)
            return found

        return self.jobs.result((run, name, since, until), examine)

    def side(self) -> Content:
        return self.list_chooser(), self.span, self.part("report", self._printing)

    def answer(self) -> Answer:
        about = say("Each question is also put to invented results with no fault, to tell a problem from chance.")
        return Answer(NOTEBOOKS["Is our rating healthy"], about)

    def tabs(self) -> Sections:
        return {say("All the answers"): self._replies} | {_tab_of(name): partial(self._one, name) for name in QUESTIONS}

    def _printing(self) -> Content:
        found = self.findings
        about = say("The health report, as a draft. It is approved on the page “Approve and report”.")
        buttons = partial(self.draft_buttons, about, say("Health report"), lambda: self.register.draft_of(found))
        return fold(self.screen, say("Print a draft"), buttons)

    def _replies(self) -> Iterator[Content]:
        """Describe each question with its verdict and its answer, the alarms first. A question opens its own tab."""
        found = self.findings
        yield words(found.finding, "finding")
        for question, verdict in found.by_urgency.items():
            reply = words(VERDICTS[verdict], f"verdict-{verdict}"), words(found.answers[question].finding)
            opening = button(QUESTIONS[question], partial(self.go_to, _tab_of(question)), "link")
            yield box("answer", opening, column(reply, self._advice(question, "")))
        yield view(self, "all", lambda: found, replace(CHART_ONLY, finding=False))

    def _one(self, question: str) -> Content:
        return self._advice(question, "main"), view(self, question, lambda: self.findings.answers[question])

    def _advice(self, question: str, style: str) -> Content:
        """Describe what to try for one question, if there is anything."""
        remedy = self.findings.remedies.get(question)
        return row(
            [words(remedy.advice, "change"), self.try_button(lambda: remedy.reform, style=style)] if remedy else None
        )


def _tab_of(question: str) -> str:
    return str(TOPICS[question]).capitalize()

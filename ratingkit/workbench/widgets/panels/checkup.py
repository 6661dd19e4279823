"""Is our rating healthy: seven questions, their answers, and a reform to try for each alarm."""

from collections.abc import Iterator
from functools import partial

import ipywidgets as w

from ratingkit.engine.run import Book
from ratingkit.history import History
from ratingkit.study.checkup import QUESTIONS, TOPICS, VERDICTS
from ratingkit.study.checkup import Checkup as Findings
from ratingkit.study.result import Study
from ratingkit.study.work import Progress
from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import Day, Notice, button, paragraph, row, styled
from ratingkit.workbench.widgets.lab import LabPanel
from ratingkit.workbench.widgets.panels.reform import try_button
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import LongView

_COLOURS = {"alarm": "#b3261e", "slight": "#8a5a00", "quiet": "#007a58", "unknown": "#55606a"}


class Checkup(LabPanel):
    """`history` and `book` stand in for the register's results and rules."""

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.results = Results(history=history, book=book)
        self.since = Day(say("Look at games from"), say("after the first fifth"))
        self.until = Day(say("Look at games up to"), say("the last game"))
        about = say("The health report, as a draft. It is approved on the page “Approve and report”.")
        paper = self.drafts(about, say("Health report"), lambda: self.results.register.draft_of(self.checkup))
        tabs = {say("All the answers"): lambda: LongView(self._examined, table=False, actions=[Replies(self)])}
        for question in QUESTIONS:
            answer, advice = partial(self._answer, question), Advice(self, question)
            tabs[self.tab_of(question)] = partial(LongView, answer, actions=[advice])
        super().__init__([self.since, self.until, *paper], tabs)

    @staticmethod
    def tab_of(question: str) -> str:
        return str(TOPICS[question]).capitalize()

    @property
    def checkup(self) -> Findings:
        """Its answers are kept with the run."""
        run = self.run(self.results.history, self.results.rules)
        return Findings((run,), list=self.list_name, since=self.since.day, until=self.until.day)

    def _examined(self, progress: Progress) -> Findings:
        found = self.checkup
        found.examined(progress)
        return found

    def _answer(self, question: str, progress: Progress) -> Study:
        return self._examined(progress).answers[question]


class Advice(w.VBox):  # type: ignore[misc]
    """What to try for one question, if there is anything, and the way to Try a reform."""

    def __init__(self, panel: Checkup, question: str, style: str = "primary") -> None:
        super().__init__()
        self.panel, self.question, self.button_style = panel, question, style

    def refresh(self) -> None:
        remedy, notice = self.panel.checkup.remedies.get(self.question), Notice()
        self.children = []
        if remedy:
            tried = try_button(self.panel, lambda: remedy.reform, notice)
            tried.button_style = self.button_style
            self.children = [row(w.HTML(paragraph(remedy.advice, "change")), tried), notice]


class Replies(w.VBox):  # type: ignore[misc]
    """Each question with its verdict and its answer, the alarms first. A question opens its own tab."""

    def __init__(self, panel: Checkup) -> None:
        super().__init__()
        self.panel = panel

    def refresh(self) -> None:
        self.children = [*self._rows(self.panel.checkup)]

    def _rows(self, found: Findings) -> Iterator[w.Widget]:
        for question, verdict in found.by_urgency.items():
            opened = partial(setattr, self.panel.tabs, "value", self.panel.tab_of(question))
            words = paragraph(found.answers[question].finding, "reply")
            words = f'<b style="color: {_COLOURS[verdict]}">{VERDICTS[verdict]}</b>{words}'
            advice = Advice(self.panel, question, style="")
            advice.refresh()
            reply = w.VBox([w.HTML(words), advice], layout={"flex": "1 1 0"})
            yield styled(w.HBox([button(str(QUESTIONS[question]), opened, Notice()), reply]), "answer")

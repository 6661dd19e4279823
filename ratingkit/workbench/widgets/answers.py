"""The five answers about a reform, each shown as soon as it is known."""

import time
from collections.abc import Callable
from functools import partial

import ipywidgets as w

from ratingkit.study.assessment import QUESTIONS, Assessment
from ratingkit.study.result import Study
from ratingkit.text.language import say
from ratingkit.workbench.widgets.background import Background, Publish, attempt
from ratingkit.workbench.widgets.controls import Notice, button, paragraph, styled

_SLOW = ("alarms", "outlook")
_QUICK_AFTER, _SLOW_AFTER, _TICK = 0.15, 1.0, 0.05
"""Seconds for which the controls must stay still before answers are begun, so that a slider stays live."""
_GAMES_A_SECOND = 1_000_000
"""A large history waits longer, since an answer that has begun holds up the next move for longer."""


class Answers(w.VBox):  # type: ignore[misc]
    """`opened` is called with a question's name when it is clicked."""

    def __init__(self, opened: Callable[[str], None]) -> None:
        self.background, self.lines = Background(), {name: Notice() for name in QUESTIONS}
        self.rows = {
            name: styled(w.HBox([button(str(question), partial(opened, name), Notice()), self.lines[name]]), "answer")
            for name, question in QUESTIONS.items()
        }
        super().__init__(list(self.rows.values()))
        styled(self, "answers")
        self._answered: Assessment | None = None
        self._findings: dict[str, str] = {}

    def clear(self) -> None:
        self.background.abandon()
        self._answered = None
        for line in self.lines.values():
            line.value, line.error = "", None

    def answer(self, assessment: Assessment) -> None:
        if assessment is self._answered:
            return
        self.background.abandon()
        self._answered = assessment
        for name, line in self.lines.items():
            self.rows[name].add_class("rk-waiting")
            if name in _SLOW or not line.value:
                # The old answer keeps its room, unseen, so that the chart below does not jump.
                room = paragraph(self._findings.get(name, "—"), "room")
                line.value = paragraph(say("Working it out…"), "pending") + room
        self.background.start(partial(self._work, assessment))

    def _work(self, assessment: Assessment, publish: Publish) -> None:
        def carry_on(*_: int) -> None:
            publish(lambda: None)

        def answer(name: str) -> Study:
            if name == "outlook":
                return assessment.simulated(carry_on)
            for checkup in assessment.checkups if name == "alarms" else ():
                checkup.examined(carry_on)
            study: Study = getattr(assessment, name)
            return study

        began = time.monotonic() + len(assessment.runs[0].history.games) / _GAMES_A_SECOND
        for name in sorted(QUESTIONS, key=_SLOW.__contains__):
            while time.monotonic() < began + (_SLOW_AFTER if name in _SLOW else _QUICK_AFTER):
                time.sleep(_TICK)
                carry_on()
            publish(partial(self._show, name, attempt(partial(answer, name))))

    def _show(self, name: str, outcome: Callable[[], Study]) -> None:
        line = self.lines[name]
        if study := line.guard(outcome):
            self._findings[name] = study.finding
            line.value = paragraph(study.finding, "reply")
        self.rows[name].remove_class("rk-waiting")

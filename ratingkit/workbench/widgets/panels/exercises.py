"""Exercises: a question at a time, with its working, and the worksheet to print."""

from functools import partial

import ipywidgets as w

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.errors import InputError
from ratingkit.reports.worksheet import worksheet_bytes
from ratingkit.study.exercises import Exercise, exercises
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import Notice, button, hint, paragraph, row, slider, text
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Download
from ratingkit.workbench.widgets.view import Board, View


class Exercises(Panel):
    def __init__(self) -> None:
        self.seed, self.count = slider(say("Worksheet"), 1, 1, 100), slider(say("Questions"), 8, 4, 24, 4)
        self.position, self.revealed = 0, False
        self.question, self.notice, self.verdict = w.HTML(), Notice(), Notice()
        self.answer = text(say("Your answer"))
        self.answer.observe(lambda change: change["new"] and self.verdict.guard(self._check), "value")
        self.check = button(say("Check"), self._check, self.verdict, primary=True)
        self.reveal = button(say("Show the working"), self._reveal, self.verdict)
        self.next = button(say("Next question"), lambda: self._go(self.position + 1), self.verdict)
        self.downloads = {
            kind: Download(
                say("Worksheet and key, {format}", format=kind.upper()),
                partial(self._worksheet, kind),
                self.notice.guard,
            )
            for kind in ("pdf", "docx")
        }
        self.working = View(self._working)
        for control in (self.seed, self.count):
            control.observe(lambda _: self._go(0), "value")
        board = Board([self.question, row(self.answer, self.check, self.reveal, self.next), self.verdict, self.working])
        advice = hint(say("The same number always gives the same questions."))
        super().__init__([self.seed, self.count, advice, *self.downloads.values(), self.notice], {"": lambda: board})

    @property
    def exercise(self) -> Exercise:
        sheet = self.seed.value, self.count.value
        return self.cached(sheet, lambda: exercises(*sheet))[self.position]

    def _go(self, position: int) -> None:
        self.position, self.revealed = position % self.count.value, False
        self.answer.value = self.verdict.value = ""
        self.refresh()

    def _working(self) -> Explanation | None:
        self.question.value = paragraph(f"{self.position + 1}. {self.exercise.question}", "finding")
        return self.exercise.working if self.revealed else None

    def _check(self) -> None:
        if not self.exercise.is_right(self.answer.value):
            raise InputError(msg("Not yet. Try again, or look at the working."))
        self._reveal()
        self.verdict.tell(say("Right! More exactly, {answer}.", answer=self.exercise.answer))

    def _reveal(self) -> None:
        self.revealed = True
        self.refresh()

    def _worksheet(self, kind: str) -> tuple[str, bytes]:
        return f"{say('Worksheet')} {self.seed.value}.{kind}", worksheet_bytes(kind, self.seed.value, self.count.value)

"""Exercises: a question at a time, with its calculation, and the worksheet to print."""

from collections.abc import Iterator
from functools import partial

from ratingkit.reports.worksheet import worksheet_bytes
from ratingkit.study.exercises import Exercise, exercises
from ratingkit.text.language import say
from ratingkit.workbench.chosen import NO_CLUB
from ratingkit.workbench.widgets.controls import Control, Scale, slider, text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import box, button, form_row, hint, titled, words
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import download
from ratingkit.workbench.widgets.state import State
from ratingkit.workbench.widgets.view import view


class Exercises(Panel):
    """Questions on Elo, to answer on the page or to print."""

    draft_name = "Exercises"
    draft_club = NO_CLUB

    @property
    def sheet(self) -> tuple[Control[float], Control[float]]:
        """The worksheet's number, and how many questions it has."""
        seed = slider(self.draft, "seed", say("Worksheet"), 1, Scale(1, 100))
        return seed, slider(self.draft, "count", say("Questions"), 8, Scale(4, 24, 4))

    def draw(self) -> Content:
        formats = [
            download(say("Worksheet and key, {format}", format=kind.upper()), partial(self._worksheet, kind))
            for kind in ("pdf", "docx")
        ]
        advice = hint(say("The same number always gives the same questions."))
        side = box("side", self.sheet, advice, titled(say("For the class"), formats))
        return box("columns", side, box("main", self.part("question", self._question)))

    def _question(self) -> Iterator[Content]:
        seed, count = (int(control.value) for control in self.sheet)
        position = self.draft.get(f"position {seed}", 0) % count
        exercise = self.cached((seed, count), lambda: exercises(seed, count))[position]
        attempt = self.screen.under(f"{seed} {position}")
        answer = text(self.draft, f"answer {seed} {position}", say("Your answer"))

        def go_on() -> None:
            self.draft.forget(f"answer {seed} {position}")
            attempt.clear()
            self.draft.set(f"position {seed}", position + 1)

        yield hint(say("Question {n} of {all}", n=position + 1, all=count)), words(exercise.question, "headline")
        yield form_row(
            answer,
            button(say("Check"), lambda: attempt.set("right", exercise.is_right(answer.value)), "main"),
            button(say("Show the calculation"), partial(attempt.set, "revealed", True)),
            button(say("Next question"), go_on),
        )
        yield _verdict(exercise, attempt)
        if attempt.get("right", False) or "revealed" in attempt:
            yield view(self, "calculation", lambda: exercise.working)

    def _worksheet(self, kind: str) -> tuple[str, bytes]:
        seed, count = (int(control.value) for control in self.sheet)
        return f"{say('Worksheet')} {seed}.{kind}", worksheet_bytes(kind, seed, count)


def _verdict(exercise: Exercise, attempt: State) -> Content:
    if attempt.get("right", False):
        return words(say("Right! More exactly, {answer}.", answer=exercise.answer), "done")
    return words(say("Not yet. Try again, or look at the calculation.") if "right" in attempt else "", "error")

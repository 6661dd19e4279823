"""Simulate: what rules do in ten years, and whether they can be abused."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from ratingkit.rules import RuleBook
from ratingkit.rules.reform import distinct
from ratingkit.study.result import Study
from ratingkit.study.trials import Trial, trial
from ratingkit.text.language import Text, counted, format_argument, msg, say
from ratingkit.workbench.widgets.controls import Control, Scale, Sections, choice, fold, slider
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import Card, row
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import StudyPage
from ratingkit.workbench.widgets.proposing import SaveProposal
from ratingkit.workbench.widgets.reforms import ReformEditor
from ratingkit.workbench.widgets.view import Display, view

_SIZES = {
    "players": (msg("Players"), 100, Scale(20, 1000, 20)),
    "years": (msg("Years"), 10, Scale(1, 30)),
    "runs": (msg("Times to repeat the simulation"), 8, Scale(2, 100, 2)),
    "growth": (msg("A junior's growth, points a year"), 80, Scale(0, 200, 10)),
    "farmers": (msg("Players who seek out weak opponents"), 2, Scale(0, 6)),
    "sitters": (msg("Players who stop playing to keep a rating"), 2, Scale(0, 6)),
    "seed": (msg("Number of the random draw"), 1, Scale(1, 100)),
}
_PERCENTAGES = {
    "newcomers": (msg("Newcomers, % a year"), 10, Scale(0, 50, 5)),
    "leavers": (msg("Leavers, % a year"), 10, Scale(0, 50, 5)),
    "juniors": (msg("Juniors, % of newcomers"), 30, Scale(0, 100, 10)),
    "draws": (msg("Draws between equals, %"), 20, Scale(0, 60, 5)),
}
"""The label, the default and the scale of each of `trial`'s arguments."""
_STILL_FOR = 0.3
"""Seconds for which the controls must stay still before a simulation is begun."""


class Simulate(StudyPage):
    """The rules on invented players whose true strength is known. `history` and `book` stand in for the club's."""

    draft_name = "Simulate"
    shows_sample = False

    def body(self) -> Content:
        self.reform = ReformEditor(self)
        return super().body()

    @property
    def saving(self) -> SaveProposal:
        return self.reform.saving

    @property
    def shown_books(self) -> list[RuleBook]:
        return distinct([self.rules, self.reform.book])

    @property
    def source(self) -> Control[str]:
        sources = {"invented": say("Invented players"), "ours": say("Players rated as ours are")}
        usual = "invented" if self.given_history is None else "ours"
        return choice(self.draft.under("players"), "source", say("Who plays"), sources, usual)

    @property
    def sliders(self) -> dict[str, Control[float]]:
        """The controls of the invented players. Their number is not asked if they are rated as the club's are."""
        described = {
            key: parts
            for key, parts in (_SIZES | _PERCENTAGES).items()
            if key != "players" or self.source.value == "invented"
        }
        return {key: slider(self.draft.under("players"), key, *parts) for key, parts in described.items()}

    @property
    def trial(self) -> Trial:
        """The simulation, which runs beside the page."""
        books = self.shown_books
        given = {key: box.value / 100 if key in _PERCENTAGES else box.value for key, box in self.sliders.items()}
        run = self.run(books[0]) if self.source.value == "ours" else None
        population: dict[str, Any] = given | ({"players": run.ratings} if run else {})
        return self.jobs.result(
            (books, given, run), lambda progress: trial(*books, progress=progress, **population), _STILL_FOR
        )

    def side(self) -> Iterator[Content]:
        yield self.reform, row(self.try_button(lambda: self.reform.book, say("Try it on real results")))
        is_set = bool(self.draft.under("players"))
        yield fold(self.screen, say("The invented players"), lambda: (self.source, self.sliders.values()), is_set)

    def answer(self) -> Answer:
        result, years = self.trial, self.sliders["years"].value
        about = counted(
            "Invented players, whose true strength is known, play for {n} year. Luck keeps any rating a little off.",
            "Invented players, whose true strength is known, play for {n} years. Luck keeps any rating a little off.",
            int(years),
        )
        errors = _final(result.error, "error", years)
        if not errors:
            return Answer(say("Too few players are left at the end to tell."), about)
        cards = [
            _card(say("A rating is typically off by"), errors, ".0f"),
            _card(say("All ratings together drift by"), _final(result.drift, "drift", years), "+z.0f"),
        ]
        change = result.error.estimate
        if len(errors) == 1:
            headline = counted(
                "In the end, today's rules put a typical rating {n} point off.",
                "In the end, today's rules put a typical rating {n} points off.",
                round(errors[0]),
            )
        elif change is None or math.isnan(change.low):
            headline = msg("There are too few repeats to tell what the change does.")
        elif not change.clear:
            headline = msg("The change makes ratings neither clearly truer nor clearly less true.")
        elif change.value < 0:
            headline = msg("The change brings ratings closer to the players' true strength.")
        else:
            headline = msg("The change takes ratings further from the players' true strength.")
        return Answer(headline, about, cards)

    def tabs(self) -> Sections:
        titles = {
            "error": say("How true ratings are"),
            "drift": say("Inflation"),
            "settling": say("How soon newcomers settle"),
            "abuse": say("Abuse"),
        }
        return {title: partial(self._study, name) for name, title in titles.items()}

    def _study(self, name: str) -> Content:
        return view(
            self, name, lambda: getattr(self.trial, name), Display(finding=name in ("settling", "abuse"), rows=0)
        )


def _final(study: Study, measure: str, years: float) -> list[float]:
    """Return each book's figure in the last year."""
    figures: list[float] = study.table[measure][study.table["year"] == years].tolist()
    return figures


def _card(label: Text, figures: list[float], spec: str) -> Card:
    """Return a card with the last book's figure, and under it that of today's rules if there is a reform."""
    today, last = (format_argument(figure, spec) for figure in (figures[0], figures[-1]))
    note = say("points, against {today} under today's rules", today=today) if figures[1:] else say("rating points")
    return Card(label, last, note)

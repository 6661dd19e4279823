"""Simulate: what rules do in ten years, and whether they can be abused."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import distinct
from ratingkit.study.likeness import GAMES_A_YEAR, MOST_PLAYERS, likeness_of
from ratingkit.study.result import Study, sentences
from ratingkit.study.simulation import Pool
from ratingkit.study.trials import NOT_SIMULATED, STEADY_ADULTS, Trial, signed, trial
from ratingkit.text.language import Text, counted, msg, say
from ratingkit.workbench.widgets.controls import Control, Scale, Sections, fold, slider
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import Card, button, hint, row
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import StudyPage
from ratingkit.workbench.widgets.proposing import SaveProposal
from ratingkit.workbench.widgets.reforms import ReformEditor
from ratingkit.workbench.widgets.view import Display, view

_SIZES = {
    "players": (msg("Players"), Scale(20, 1000, 20)),
    "years": (msg("Years"), Scale(1, 30)),
    "runs": (msg("Times to repeat the simulation"), Scale(2, 100, 2)),
    "spread": (msg("Typical distance from the average strength, points"), Scale(50, 500, 10)),
    "activity": (msg("Games a year, for each player"), Scale(2, 160, 2)),
    "newcomers": (msg("Newcomers, % a year"), Scale(0, 50, 5)),
    "leavers": (msg("Players who leave, % a year"), Scale(0, 50, 5)),
    "juniors": (msg("Juniors, % of newcomers"), Scale(0, 100, 10)),
    "growth": (msg("A junior's growth, points a year"), Scale(0, 200, 10)),
    "draws": (msg("Draws between equals, %"), Scale(0, 60, 5)),
    "farmers": (msg("Players who seek out weak opponents"), Scale(0, 6)),
    "sitters": (msg("Players who stop playing to keep a rating"), Scale(0, 6)),
    "seed": (msg("Random number (change it for other players)"), Scale(1, 100)),
}
"""The label and the scale of each of `trial`'s arguments."""
_ASSUMED = {"years": 10, "runs": 8, "farmers": 2, "sitters": 2, "seed": 1}
"""The arguments that results cannot give."""
_UNITS = {"activity": GAMES_A_YEAR, **dict.fromkeys(("newcomers", "leavers", "juniors", "draws"), 100)}
"""What a slider shows where its argument is 1."""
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
        return distinct([self.reform.baseline, self.reform.book])

    @property
    def pool(self) -> Pool | None:
        """The pool that is fitted to the club's results, unless they are too few."""
        with suppress(InputError):
            run = self.run(self.reform.baseline)
            return self.cached(("pool", run), lambda: likeness_of(run))
        return None

    @property
    def sliders(self) -> dict[str, Control[float]]:
        """The controls of the invented players, which start as the club's are."""
        usual = _ASSUMED | (self.pool or Pool())._asdict()
        return {
            key: slider(self.draft.under("players"), key, label, round(usual[key] * _UNITS.get(key, 1)), scale)
            for key, (label, scale) in _SIZES.items()
        }

    @property
    def trial(self) -> Trial:
        """The simulation, which runs beside the page."""
        books = self.shown_books
        given: dict[str, Any] = {
            key: box.value / _UNITS[key] if key in _UNITS else box.value for key, box in self.sliders.items()
        }
        given["like"] = self.history if self.pool else None
        return self.jobs.result((books, given), lambda progress: trial(*books, progress=progress, **given), _STILL_FOR)

    def side(self) -> Iterator[Content]:
        typed = self.draft.under("players")
        yield self.reform, row(self.try_button(lambda: self.reform.book, say("Try it on real results")))
        reset = button(say("Back to the usual players"), typed.clear, "link") if typed else None
        yield fold(self.screen, say("The invented players"), lambda: (self.sliders.values(), reset), bool(typed))
        yield self.part("assumptions", self._assumptions)

    def _assumptions(self) -> Content:
        figures = {key: box.value for key, box in self.sliders.items()}
        source = (
            msg("They are modelled on your own players, but there are never more than {most}.", most=MOST_PLAYERS)
            if self.pool
            else msg("They are modelled on a typical club, since your results are too few or have no dates.")
        )
        pool = msg(
            "There are {players} players, typically {spread} points from the average. "
            "Each plays {activity} games a year. Each year {newcomers}% join and {leavers}% leave.",
            **figures,
        )
        juniors = msg(
            "Of the newcomers, {juniors}% are juniors, who gain {growth} points a year for four years.", **figures
        )
        return hint(sentences(pool, juniors if figures["juniors"] else None, source))

    def answer(self) -> Answer:
        result, years = self.trial, self.sliders["years"].value
        about = sentences(
            counted(
                "Invented players, whose true strength is known, play for {n} year.",
                "Invented players, whose true strength is known, play for {n} years.",
                int(years),
            ),
            STEADY_ADULTS,
            NOT_SIMULATED,
        )
        errors = _final(result.error, "error", years)
        if not errors:
            return Answer(say("Too few players are left at the end to tell."), about)
        cards = [
            _card(say("A typical rating is wrong by"), errors),
            _card(say("All ratings together move by"), [*map(signed, _final(result.drift, "drift", years))]),
        ]
        change = result.error.estimate
        if len(errors) == 1:
            headline = counted(
                "Under the current rules, a typical rating ends {n} point from the true strength.",
                "Under the current rules, a typical rating ends {n} points from the true strength.",
                errors[0],
            )
        elif change is None or math.isnan(change.low):
            headline = msg("There are too few repeats to tell what the change does.")
        elif not change.clear or errors[0] == errors[-1]:
            headline = msg("In this simulation, the change makes no clear difference.")
        elif change.value < 0:
            headline = msg("The change brings ratings closer to the players' true strength.")
        else:
            headline = msg("The change takes ratings further from the players' true strength.")
        return Answer(headline, about, cards)

    def tabs(self) -> Sections:
        titles = {
            "error": say("Accuracy"),
            "drift": say("Rise or fall"),
            "settling": say("Newcomers"),
            "abuse": say("Gaming the rules"),
        }
        return {title: partial(self._study, name) for name, title in titles.items()}

    def _study(self, name: str) -> Content:
        return view(
            self, name, lambda: getattr(self.trial, name), Display(finding=name in ("settling", "abuse"), rows=0)
        )


def _final(study: Study, measure: str, years: float) -> list[int]:
    """Return each book's figure in the last year, in whole points."""
    return [round(figure) for figure in study.table[measure][study.table["year"] == years]]


def _card(label: Text, figures: Sequence[object]) -> Card:
    """Return a card with the last book's figure, and under it that of today's rules if there is a reform."""
    note = (
        say("points, against {before} without the change", before=figures[0]) if figures[1:] else say("rating points")
    )
    return Card(label, str(figures[-1]), note)

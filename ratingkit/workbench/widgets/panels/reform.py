"""Try a reform: the four answers that a commission wants before a vote, and the detail behind each."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from html import escape
from typing import TypeVar

import pandas as pd

from ratingkit.approvals.draft import Draft
from ratingkit.days import day_date
from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.reform import Reform, distinct, same_rules
from ratingkit.study.assessment import Assessment, describe_share
from ratingkit.study.balance import balance, levels
from ratingkit.study.comparison import ActiveComparison, Comparison, start_variants
from ratingkit.study.forecasts import band_grid, calibration
from ratingkit.study.inflation import LEAST_SWING
from ratingkit.study.problems import WORDED_COLUMNS
from ratingkit.study.result import Study, sentences
from ratingkit.study.winners import TOP, rises_and_falls
from ratingkit.study.wording import points
from ratingkit.study.work import Progress
from ratingkit.text.headings import heading
from ratingkit.text.language import Message, counted, format_argument, msg, say
from ratingkit.workbench.widgets.adopting import NO_DAY_FOR_A_BOOK, Adopt
from ratingkit.workbench.widgets.controls import Sections, choice, folds, live_text, number, tick
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import Card, box, button, card_figure, column, hint, html, row, words
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import REFORM_PAGE, StudyPage, prediction_card
from ratingkit.workbench.widgets.proposing import NOTHING_PROPOSED, SaveProposal
from ratingkit.workbench.widgets.reforms import ReformEditor, reforms_of
from ratingkit.workbench.widgets.view import CHART_ONLY, USUAL, Display, view

T = TypeVar("T")
_NOTABLE_SHIFT = 30
_STILL_FOR = 0.15
"""Seconds for which the controls must stay still before an answer is begun, so that a slider stays live."""
_GAMES_A_SECOND = 1_000_000
"""A large history waits longer, since an answer that has begun holds up the next move for longer."""


class TryReform(StudyPage):
    """Opens on `reform` if one is given. `history` and `book` stand in for the club's results and rules."""

    draft_name = REFORM_PAGE

    def __init__(self, reform: Book | None = None, *, history: History | None = None, book: Book | None = None) -> None:
        self.given_reform = load_rules(reform) if reform else None
        if reform:
            self.draft_name = ""
        super().__init__(history=history, book=book)

    def body(self) -> Content:
        self.reform = ReformEditor(self, self.given_reform)
        return super().body()

    @property
    def saving(self) -> SaveProposal:
        return self.reform.saving

    @property
    def shown_books(self) -> list[RuleBook]:
        return [self.reform.baseline, self.reform.book]

    @property
    def assessment(self) -> Assessment:
        runs = self.runs(self.shown_books, self.on)
        name, advantage = self.list_name, self.advantage
        return self.cached((runs, name, advantage), lambda: Assessment(runs, list=name, advantage=advantage))

    @property
    def comparison(self) -> Comparison:
        """The comparison of today's players."""
        return self.assessment.active

    def side(self) -> Iterator[Content]:
        yield self.list_chooser(), self.reform, self.day
        sections: Sections = {
            say("Save as a proposal"): lambda: self.saving,
            say("Print a draft"): self._printing,
            say("Adopt these rules"): partial(self.part, "adopt", self._adopting),
        }
        yield box("steps", folds(self.screen, "keeping", sections))

    def lead(self) -> Iterator[Content]:
        """Describe the verdict, and the four answers as cards, which are also the page's tabs."""
        yield self.part("verdict", super().lead)
        if not same_rules(*self.shown_books):
            figures = self._who_gains, self._predictions, self._problems, self._swings
            yield box("card-tabs", map(self._card_tab, self.tabs(), figures))

    def answer(self) -> Answer:
        if same_rules(*self.shown_books):
            return Answer(
                say("These are the current rules."),
                say("To try a change, move a rule on the left, or start from a ready reform."),
            )
        verdict = self._beside_page("verdict", lambda assessment, _: assessment.verdict)
        return Answer(sentences(verdict, _side_effect(self._answer_to("inflation"))))

    def tabs(self) -> Sections:
        return {
            say("Who gains"): self._changes,
            say("Predictions"): self._forecasts,
            say("Problems"): lambda: view(self, "alarms", self._problems_in_words, CHART_ONLY),
            say("Jumps in ratings"): self._inflation,
        }

    def open_tab(self) -> Content:
        title = self.open_title
        return None if same_rules(*self.shown_books) else self.part(f"tab {title}", self.tabs()[title])

    def _card_tab(self, title: str, card: Callable[[], Card]) -> Element:
        is_open = title == self.open_title
        figure = self.part(f"card {title}", lambda: card_figure(card()))
        return box("card open" if is_open else "card", button(title, partial(self.go_to, title), "link"), figure)

    def _beside_page(self, name: str, compute: Callable[[Assessment, Progress], T]) -> T:
        """Return something of the assessment, which is worked out once the controls are still."""
        assessment = self.assessment
        delay = _STILL_FOR + len(self.history.games) / _GAMES_A_SECOND if name == "verdict" else 0
        return self.jobs.result((assessment, name), partial(compute, assessment), delay)

    def _answer_to(self, question: str) -> Study:
        self._beside_page("verdict", lambda assessment, _: assessment.verdict)
        return self._beside_page(question, lambda assessment, progress: assessment.answer(question, progress))

    def _who_gains(self) -> Card:
        active = self.comparison
        up, down, typical = rises_and_falls(active.players[active.measure])
        note = say("typically by {points}", points=points(typical)) if up + down and round(typical) else ""
        return Card(
            "", say("{up:,} up, {down:,} down", up=up, down=down), note if active.same_scale else say("by place")
        )

    def _predictions(self) -> Card:
        self._answer_to("alarms")  # the model that the share needs is the slowest, so it goes last
        card = prediction_card(self._answer_to("forecasts"))
        share = self.assessment.share
        return card._replace(note=Message("{a}", {"a": [card.note, describe_share(share)]})) if share else card

    def _problems(self) -> Card:
        study = self._answer_to("alarms")
        if study.table.empty:
            return Card("", say("Too few games"))
        solved, eased, caused = (study.facts[outcome] for outcome in ("solved", "eased", "caused"))
        today = solved + eased + study.facts["left"]
        figure = say("{n} of {all} solved", n=solved, all=today) if today else say("None to solve")
        if eased and not solved:
            figure = say("{n} of {all} eased", n=eased, all=today)
        note = counted("but {n} new one", "but {n} new ones", caused) if caused else say("and no new one")
        note = say("{n} eased, {new}", n=eased, new=note) if eased and solved else note
        return Card("", figure, note, "bad" if caused else "good" if solved else "")

    def _problems_in_words(self) -> Study:
        study = self._answer_to("alarms")
        summary = study.facts.get("summary", study.finding.source)
        return replace(study, finding=summary, table=study.table.filter(WORDED_COLUMNS))

    def _swings(self) -> Card:
        study = self._answer_to("inflation")
        if study.estimate is None:
            return Card("", say("Cannot tell"))
        swing, shift = round(study.facts["swing"]), round(study.estimate.value)
        note = say("average rating: {n:+}", n=shift) if shift else say("the average holds steady")
        if abs(study.facts["swing"]) < LEAST_SWING:
            return Card("", say("About the same"), note)
        if swing > 0:
            return Card("", say("{n}% larger", n=swing), note, "bad")
        return Card("", say("{n}% smaller", n=-swing), note)

    def _adopting(self) -> Adopt:
        return Adopt(self, lambda: self.reform.book, self.reform.reset)

    def _printing(self) -> Content:
        about = say(
            "This prints the proposal as you see it here. "
            "To add your recommendation or to approve it, save it and go to “Approve and report”."
        )
        return self.draft_buttons(about, say("Proposal"), self._draft_paper)

    def _draft_paper(self) -> Draft:
        if same_rules(*self.shown_books):
            raise InputError(NOTHING_PROPOSED)
        opened = self.saving.opened
        saved = opened if opened and same_rules(opened.book, self.reform.book) else None
        self.jobs.wait()
        return self.register.draft_of(self.assessment, saved)

    def _with_details(self, name: str, main: Callable[[], Content], details: Sections) -> Content:
        """Describe a tab's main view, and links to others. One that is opened takes its place."""
        is_replaced = self.screen.get(name, "") in details
        parts = {title: partial(self.part, title, make) for title, make in details.items()}
        return column(None if is_replaced else main()), folds(self.screen, name, parts)

    def _changes(self) -> Content:
        by_player = Display(finding=False, run_of=lambda: self.comparison.runs[1])

        def main() -> Content:
            chart = view(self, "players", lambda: self.assessment.changes, Display(finding=False, rows=0))
            summary = self.part("summary", lambda: words(self.assessment.changes.facts["summary"]))
            return summary, box("pair", chart, self.part("top ten", lambda: _top_ten(self.assessment.top)))

        details: Sections = {
            say("Every player"): lambda: view(self, "everybody", lambda: self.assessment.comparison, by_player),
            say("By group"): self._by_group,
            say("Titles and top places"): partial(self._thresholds, replace(by_player, finding=True)),
            say("One player"): self._one_player,
            say("Other reforms"): self._side_by_side,
            say("When to start"): lambda: view(self, "starts", self._starts),
        }
        return self._with_details("changes", main, details)

    def _forecasts(self) -> Content:
        main = partial(view, self, "forecasts", partial(self._answer_to, "forecasts"), CHART_ONLY)
        details: Sections = {
            say("By rating gap"): partial(self._of_one, calibration),
            say("Each rating level against each other"): partial(self._of_one, band_grid),
        }
        return self._with_details("forecasts", main, details)

    def _inflation(self) -> Content:
        main = partial(view, self, "inflation", partial(self._answer_to, "inflation"), CHART_ONLY)
        details: Sections = {
            say("Where points come from"): partial(self._of_one, balance),
            say("Ratings over the years"): partial(self._of_one, levels),
        }
        return self._with_details("inflation", main, details)

    def _of_one(self, study: Callable[..., Study]) -> Iterator[Content]:
        which = choice(self.screen, "which", "", {1: say("The reform"), 0: say("Current rules")}, style="buttons")
        yield which
        run, name = self.comparison.runs[which.value], self.list_name
        yield view(self, "one", lambda: self.jobs.result((study, run, name), lambda _: study(run, list=name)))

    def _by_group(self) -> Content:
        groups = {"rating": say("Rating"), "activity": say("Games played"), "age": say("Age"), "list": say("List")}
        columns = self.history.people.columns.drop(["player", "id", "birth_year", *groups], errors="ignore")
        group = choice(self.screen, "group", say("Group by"), groups | {name: heading(name) for name in columns})
        return row(group), view(self, "groups", lambda: self.comparison.by(group.value))

    def _thresholds(self, display: Display) -> Content:
        kind = choice(
            self.screen, "threshold", "", {"top": say("Top places"), "rating": say("Rating")}, style="buttons"
        )
        label, usual = (say("Number of top places"), 10) if kind.value == "top" else (say("Rating to reach"), 2000)
        line = number(self.draft, kind.value, label, usual)

        def compute() -> Study:
            crossings = self.comparison.crossings
            if kind.value == "top" and line.value % 1:
                raise InputError(msg("{place}: type a whole number.", place=label))
            return crossings(top=int(line.value)) if kind.value == "top" else crossings(line.value)

        return row(kind, line), view(self, "crossings", compute, display)

    def _one_player(self) -> Content:
        name = live_text(self.screen, "player", say("Player"), placeholder=say("the leader"))

        def compute() -> Study:
            return self.assessment.comparison.path(name.value or next(iter(self.comparison.players["player"]), ""))

        return row(name), view(self, "path", compute, CHART_ONLY)

    def _beside(self, *reforms: RuleBook) -> Comparison:
        return ActiveComparison(self.runs([self.shown_books[0], *reforms], self.on), list=self.list_name)

    def _starts(self) -> Study:
        current, reform = self.shown_books
        if reform.unamended != current.unamended:
            raise InputError(NO_DAY_FOR_A_BOOK)
        self.run(current, self.on).schedule.require_dates()
        days = self.history.days
        begins = self.reform.effective.value or (day_date(days[len(days) // 2]) if len(days) else date.today())
        return self._beside(*start_variants(Reform.between(current, reform), begins, {})).by("rating")

    def _side_by_side(self) -> Content:
        what = choice(
            self.screen, "what", "", {"by": say("Who gains"), "forecast": say("Predictions")}, style="buttons"
        )
        offered = reforms_of(self.register)
        ticks = {key: tick(self.screen.under("beside"), key, book.label) for key, book in offered.items()}

        def compute() -> Study:
            _, *reforms = distinct([*self.shown_books, *(offered[key] for key in ticks if ticks[key].value)])
            comparison = self._beside(*reforms or [self.reform.book])
            return comparison.by("rating") if what.value == "by" else comparison.forecast

        return row(hint(say("Compare it with") if ticks else ""), ticks.values(), what), view(
            self, "beside", compute, USUAL
        )


def _side_effect(inflation: Study) -> Message | None:
    """Say what a reform does to all ratings, if that is large enough for the heading."""
    shift = inflation.estimate.value if inflation.estimate else 0
    swing = inflation.facts.get("swing", 0)
    if abs(shift) >= _NOTABLE_SHIFT:
        return msg("The whole list rises.") if shift > 0 else msg("The whole list falls.")
    if abs(swing) >= LEAST_SWING:
        return msg("Ratings jump more.") if swing > 0 else msg("Ratings jump less.")
    return None


def _top_ten(top: Study) -> Element:
    """Return the first places under the reform, each with the rating today and the places gained or lost."""
    cells = [f'<tr><th></th><th></th><th class="rk-figure">{say("Today")}</th>']
    cells.append(f'<th class="rk-figure">{say("After")}</th><th></th></tr>')
    for rank, player, before, after, places in top.table.dropna(subset="rank_after").head(TOP).itertuples(index=False):
        move = "" if pd.isna(places) or not places else f"{'▲' if places > 0 else '▼'} {abs(places)}"
        cells.append(
            f'<tr><td class="rk-figure">{rank}</td><td>{escape(player)}</td>'
            f'<td class="rk-figure">{format_argument(before)}</td>'
            f'<td class="rk-figure"><b>{format_argument(after)}</b></td><td class="rk-word rk-quiet">{move}</td></tr>'
        )
    return box("card top", words(top.title, "heading"), html(f'<table class="rk-table">{"".join(cells)}</table>'))

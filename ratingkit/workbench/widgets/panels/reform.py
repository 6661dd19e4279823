"""Try a reform: the five answers that a commission wants before a vote, and the detail behind each."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from ratingkit.approvals.draft import Draft
from ratingkit.days import day_date
from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.rules import RuleBook, load_rules
from ratingkit.rules.reform import Reform, distinct, same_rules
from ratingkit.study.assessment import QUESTIONS, Assessment
from ratingkit.study.balance import balance, levels
from ratingkit.study.comparison import Comparison, compare_runs, start_variants
from ratingkit.study.forecasts import band_grid, calibration
from ratingkit.study.gains import TOLERANCE
from ratingkit.study.result import Study
from ratingkit.study.work import Progress
from ratingkit.text.headings import heading
from ratingkit.text.language import counted, msg, say
from ratingkit.workbench.widgets.adopting import NO_DAY_FOR_A_BOOK, Adopt
from ratingkit.workbench.widgets.controls import Sections, choice, folds, live_text, number, tick
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import Card, box, hint, row, words
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import REFORM_PAGE, StudyPage, prediction_card
from ratingkit.workbench.widgets.proposing import NOTHING_PROPOSED, SaveProposal
from ratingkit.workbench.widgets.reforms import ReformEditor, reforms_of
from ratingkit.workbench.widgets.view import CHART_ONLY, USUAL, Display, view

_SLOW = ("alarms", "outlook")
_QUICK_AFTER, _SLOW_AFTER = 0.15, 0.5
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
        return [self.rules, self.reform.book]

    @property
    def assessment(self) -> Assessment:
        runs = tuple(self.run(book, self.on) for book in self.shown_books)
        return self.cached((runs, self.list_name), lambda: Assessment(runs, list=self.list_name))

    @property
    def comparison(self) -> Comparison:
        return self.assessment.comparison

    def side(self) -> Iterator[Content]:
        yield self.list_chooser(), self.reform, self.day
        sections: Sections = {
            say("Save as a proposal"): lambda: self.saving,
            say("Print a draft"): self._printing,
            say("Adopt these rules"): partial(self.part, "adopt", self._adopting),
        }
        yield folds(self.screen, "keeping", sections)

    def answer(self) -> Answer:
        if same_rules(*self.shown_books):
            return Answer(say("Nothing is changed yet."), say("Move a rule on the left, or start from a ready reform."))
        change = self.comparison.players[self.comparison.measure]
        moves = say("{up:,} up, {down:,} down", up=(change > TOLERANCE).sum(), down=(change < -TOLERANCE).sum())
        predictions = prediction_card(self._answer_to("forecasts").estimate)
        verdicts = {
            "good": msg("This change would have predicted results better."),
            "bad": msg("This change would have predicted results worse."),
            "": msg("These results do not show that this change predicts better."),
        }
        return Answer(verdicts[predictions.tone], self.reform.book.label, [Card(say("Who gains"), moves), predictions])

    def tabs(self) -> Sections:
        return {
            say("Who gains"): self._changes,
            say("Predictions"): self._forecasts,
            say("Problems"): lambda: view(self, "alarms", partial(self._answer_to, "alarms")),
            say("Inflation"): self._inflation,
            say("In ten years"): lambda: view(self, "outlook", partial(self._answer_to, "outlook")),
            say("All the answers"): self._all_answers,
            say("Other reforms"): self._others,
        }

    def _answer_to(self, question: str) -> Study:
        """Return one of the five answers, which is worked out beside the page."""
        assessment = self.assessment

        def compute(progress: Progress) -> Study:
            if question == "outlook":
                return assessment.simulated(progress)
            for checkup in assessment.checkups if question == "alarms" else ():
                checkup.examined(progress)
            study: Study = getattr(assessment, question)
            return study

        delay = (_SLOW_AFTER if question in _SLOW else _QUICK_AFTER) + len(self.history.games) / _GAMES_A_SECOND
        return self.jobs.result((assessment, question), compute, delay)

    def _all_answers(self) -> Iterator[Content]:
        for name, question in sorted(QUESTIONS.items(), key=lambda pair: pair[0] in _SLOW):
            yield box("answer", words(question, "heading"), self.part(name, partial(self._finding, name)))

    def _finding(self, question: str) -> Content:
        return words(self._answer_to(question).finding)

    def _adopting(self) -> Adopt:
        return Adopt(self, lambda: self.reform.book, self.reform.reset)

    def _printing(self) -> Content:
        about = say(
            "The proposal as it stands on this page. To add your recommendation, or to approve it, save it and choose "
            "it on the page “Approve and report”."
        )
        return self.draft_buttons(about, say("Proposal"), self._draft_paper)

    def _draft_paper(self) -> Draft:
        if same_rules(*self.shown_books):
            raise InputError(NOTHING_PROPOSED)
        opened = self.saving.opened
        saved = opened if opened and same_rules(opened.book, self.reform.book) else None
        self.jobs.wait()
        return self.register.draft_of(self.assessment, saved)

    def _details(self, name: str, views: Sections) -> Iterator[Content]:
        """Describe a choice among several views of one subject, and the chosen view."""
        chosen = choice(self.screen, name, say("Show"), {title: title for title in views}, style="field inline")
        yield row(chosen), self.part(chosen.value, views[chosen.value])

    def _changes(self) -> Content:
        by_player = Display(run_of=lambda: self.comparison.runs[1])
        views: Sections = {
            say("Every player"): lambda: view(self, "players", lambda: self.comparison, by_player),
            say("Biggest changes"): lambda: view(self, "movers", self.comparison.movers, by_player),
            say("By group"): self._by_group,
            say("Titles and top places"): partial(self._thresholds, by_player),
            say("One player"): self._one_player,
            say("Old rule and new"): lambda: view(self, "differences", self._differences),
        }
        return self._details("changes", views)

    def _forecasts(self) -> Content:
        views: Sections = {
            say("Both sets of rules"): lambda: view(self, "forecasts", partial(self._answer_to, "forecasts")),
            say("By rating gap"): partial(self._of_one, calibration),
            say("Band against band"): partial(self._of_one, band_grid),
        }
        return self._details("forecasts", views)

    def _inflation(self) -> Content:
        views: Sections = {
            say("Both sets of rules"): lambda: view(self, "inflation", partial(self._answer_to, "inflation")),
            say("Where points come from"): partial(self._of_one, balance),
            say("Ratings over the years"): partial(self._of_one, levels),
        }
        return self._details("inflation", views)

    def _others(self) -> Content:
        views: Sections = {
            say("Side by side"): self._side_by_side,
            say("Ways to start"): lambda: view(self, "starts", self._starts),
        }
        return self._details("others", views)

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
            return self.comparison.path(name.value or next(iter(self.comparison.players["player"]), ""))

        return row(name), view(self, "path", compute, CHART_ONLY)

    def _beside(self, *reforms: RuleBook) -> Comparison:
        return compare_runs([self.run(book, self.on) for book in (self.rules, *reforms)], list=self.list_name)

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

        return row(hint(say("Set beside it") if ticks else ""), ticks.values(), what), view(
            self, "beside", compute, USUAL
        )

    def _differences(self) -> Study:
        table = self.reform.book.differences(self.rules).drop(columns="key")
        finding = counted("{n} rule differs.", "{n} rules differ.", len(table))
        return Study(msg("Old rule beside new"), finding, table)

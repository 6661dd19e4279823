"""Try a reform: the five answers that a commission wants before a vote, and the detail behind each."""

from collections.abc import Callable
from datetime import date
from urllib.parse import quote, urlencode

import ipywidgets as w
import pandas as pd

from ratingkit.approvals.draft import Draft
from ratingkit.days import day_date
from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.rules import RuleBook, by_titles, load_rules, read_rules, verified_toml
from ratingkit.rules.reform import Reform, distinct, same_rules
from ratingkit.study.assessment import QUESTIONS, Assessment
from ratingkit.study.balance import balance, levels
from ratingkit.study.comparison import Comparison, compare_runs, start_variants
from ratingkit.study.forecasts import band_grid, calibration
from ratingkit.study.result import Study
from ratingkit.study.work import Progress
from ratingkit.text.headings import heading
from ratingkit.text.language import counted, msg, say
from ratingkit.workbench.widgets.adopting import NO_DAY_FOR_A_BOOK, NOTHING_PROPOSED, Adopt, Proposed, SaveProposal
from ratingkit.workbench.widgets.answers import Answers
from ratingkit.workbench.widgets.controls import (
    Day,
    Notice,
    Ticks,
    button,
    choice,
    fold,
    hint,
    number,
    offer,
    show,
    text,
)
from ratingkit.workbench.widgets.lab import LabPanel
from ratingkit.workbench.widgets.page import asked_for, in_app
from ratingkit.workbench.widgets.panel import Panel, working
from ratingkit.workbench.widgets.reforms import ReformEditor, reforms_of
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import Details, LongView, View


def try_button(panel: Panel, proposed: Proposed, notice: Notice, label: str | None = None) -> w.Button:
    """Takes rules to Try a reform, on the same results, and saves nothing."""

    def go() -> None:
        results, book = panel.results, proposed()
        assert results
        if in_app():
            address = urlencode({"results": results.choice.value, "reform": verified_toml(book)})
            panel.page.go(f"{quote('Try a reform')}.ipynb?{address}")
        else:
            panel.step_aside(TryReform(book, results=results))

    return button(label or say("Try it as a reform"), go, notice, primary=True)


class TryReform(LabPanel):
    """Opens on `reform` if one is given. `history` and `book` stand in for the register's results and rules."""

    saving: SaveProposal

    def __init__(
        self,
        reform: Book | None = None,
        *,
        history: History | None = None,
        book: Book | None = None,
        results: Results | None = None,
    ) -> None:
        self.results, self.notice = results or Results(history=history, book=book), Notice()
        self.reform = ReformEditor(self.results, load_rules(reform) if reform else self.notice.guard(self._sent))
        self.saving, self.adopt = self.reform.saving, Adopt(self.results, lambda: self.reform.book)
        self.day = Day(say("Day of the list"), say("after the last game"))
        self.unchanged = hint(say("Nothing is changed yet. Move a rule on the left, or start from a ready reform."))
        tabs = {
            say("Who gains"): self._changes,
            say("Forecasts"): self._forecasts,
            say("Faults"): self._alarms,
            say("Inflation"): self._inflation,
            say("In ten years"): lambda: LongView(lambda progress: self._awaited().simulated(progress)),
            say("Other reforms"): self._others,
        }
        self.answers = Answers(lambda name: setattr(self.tabs, "index", [*QUESTIONS].index(name)))
        keeping = [
            fold(say("Save as a proposal"), lambda: [self.saving]),
            fold(say("Print a draft"), self._printing),
            fold(say("Adopt these rules"), lambda: [self.adopt]),
        ]
        super().__init__([self.reform, self.day, *keeping], tabs, [self.notice, self.unchanged, self.answers])

    @property
    def on(self) -> date | None:
        return self.day.day

    @property
    def shown_books(self) -> list[RuleBook]:
        return [self.results.rules, self.reform.book]

    @property
    def assessment(self) -> Assessment:
        runs = tuple(self.run(self.results.history, book, self.on) for book in self.shown_books)
        return self.cached((runs, self.list_name), lambda: Assessment(runs, list=self.list_name))

    @property
    def comparison(self) -> Comparison:
        return self.assessment.comparison

    def refresh(self) -> None:
        self.adopt.refresh()
        try:
            with by_titles():
                unchanged = same_rules(*self.shown_books)
                assessment = None if unchanged else self.assessment
        except InputError:  # the view shows it
            unchanged, assessment = False, None
        show(self.unchanged, unchanged)
        if assessment:
            self.answers.answer(assessment)
        else:
            self.answers.clear()
        super().refresh()

    def _printing(self) -> list[w.Widget]:
        about = say(
            "The proposal as it stands on this page. To add your recommendation, or to approve it, save it and choose "
            "it on the page “Approve and report”."
        )
        return self.drafts(about, say("Proposal"), self._draft)

    def _draft(self) -> Draft:
        if same_rules(*self.shown_books):
            raise InputError(NOTHING_PROPOSED)
        opened = self.saving.opened if self.saving else None
        saved = opened if opened and same_rules(opened.book, self.reform.book) else None
        return self.results.register.draft_of(self._awaited(), saved)

    def _sent(self) -> RuleBook | None:
        """The reform that another page of the app has sent here."""
        if not (sent := asked_for("reform")):
            return None
        if asked_for("results") in dict(self.results.choice.options).values():
            self.results.choice.value = asked_for("results")
        return read_rules(sent.encode(), say("The reform"))

    def _awaited(self) -> Assessment:
        """A slow answer is worked out once, for the list of answers."""
        self.answers.background.wait()
        return self.assessment

    def _explained(self, picked: "pd.Series[str]") -> Explanation:
        return working(self.comparison.runs[1], picked)

    def _changes(self) -> Details:
        return Details(
            {
                say("Every player"): lambda: View(lambda: self.comparison, detail=self._explained),
                say("Biggest changes"): lambda: View(lambda: self.comparison.movers(), detail=self._explained),
                say("By group"): self._by_group,
                say("Titles and top places"): self._thresholds,
                say("One player"): self._one_player,
                say("Old rule and new"): lambda: View(self._differences),
            }
        )

    def _forecasts(self) -> Details:
        return Details(
            {
                say("Both sets of rules"): lambda: View(lambda: self.assessment.forecasts),
                say("By rating gap"): lambda: self._of_one(calibration),
                say("Band against band"): lambda: self._of_one(band_grid),
            }
        )

    def _alarms(self) -> LongView:
        return LongView(lambda _: self._awaited().alarms)

    def _inflation(self) -> Details:
        return Details(
            {
                say("Both sets of rules"): lambda: View(lambda: self.assessment.inflation),
                say("Where points come from"): lambda: self._of_one(balance),
                say("Ratings over the years"): lambda: self._of_one(levels),
            }
        )

    def _others(self) -> Details:
        return Details({say("Side by side"): self._side_by_side, say("Ways to start"): lambda: View(self._starts)})

    def _of_one(self, study: Callable[..., Study]) -> LongView:
        which = choice("", {1: say("The reform"), 0: say("Current rules")}, buttons=True)

        def compute(_: Progress) -> Study:
            return study(self.comparison.runs[which.value], list=self.list_name)

        return LongView(compute, which)

    def _by_group(self) -> View:
        known = {"rating": say("Rating"), "activity": say("Games played"), "age": say("Age"), "list": say("List")}
        column = choice(say("Group by"), known)

        def compute() -> Study:
            columns = self.results.history.people.columns.drop(["player", "id", "birth_year"], errors="ignore")
            offer(column, known | {name: heading(name) for name in columns if name not in known})
            return self.comparison.by(column.value)

        return View(compute, column)

    def _thresholds(self) -> View:
        lines = {"top": number(say("Number of top places"), 10), "rating": number(say("Rating to reach"), 2000, 50)}
        kind = choice("", {"top": say("Top places"), "rating": say("Rating")}, buttons=True)

        def compute() -> Study:
            for name, line in lines.items():
                show(line, name == kind.value)
            return self.comparison.crossings(**{kind.value: lines[kind.value].value})

        return View(compute, kind, *lines.values(), detail=self._explained)

    def _one_player(self) -> View:
        name = text(say("Player"), placeholder=say("the leader"))

        def compute() -> Study:
            comparison = self.comparison
            return comparison.path(name.value.strip() or next(iter(comparison.players["player"]), ""))

        return View(compute, name, table=False)

    def _beside(self, *reforms: RuleBook) -> Comparison:
        runs = [self.run(self.results.history, book, self.on) for book in (self.results.rules, *reforms)]
        return compare_runs(runs, list=self.list_name)

    def _starts(self) -> Study:
        current, reform = self.shown_books
        if reform.unamended != current.unamended:
            raise InputError(NO_DAY_FOR_A_BOOK)
        self.run(self.results.history, current, self.on).schedule.require_dates()
        days = self.results.history.days
        day = self.reform.effective.day or (day_date(days[len(days) // 2]) if len(days) else date.today())
        return self._beside(*start_variants(Reform.between(current, reform), day, {})).by("rating")

    def _side_by_side(self) -> View:
        what = choice("", {"by": say("Who gains"), "forecast": say("Forecasts")}, buttons=True)
        self.others = Ticks(say("Set beside it"))

        def compute() -> Study:
            offered = reforms_of(self.results)
            self.others.offer({key: book.label for key, book in offered.items()})
            _, *reforms = distinct([*self.shown_books, *(offered[key] for key in self.others.value)])
            comparison = self._beside(*reforms or [self.reform.book])
            return comparison.by("rating") if what.value == "by" else comparison.forecast

        return View(compute, self.others, what)

    def _differences(self) -> Study:
        table = self.reform.book.differences(self.results.rules).drop(columns="key")
        finding = counted("{n} rule differs.", "{n} rules differ.", len(table))
        return Study(msg("Old rule beside new"), finding, table)

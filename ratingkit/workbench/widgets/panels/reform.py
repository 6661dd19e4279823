"""Try a reform: who gains, is it better, does it inflate."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from ratingkit.days import parse_day
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.balance import balance, levels
from ratingkit.study.comparison import Comparison, starts_of
from ratingkit.study.forecasts import band_grid, calibration
from ratingkit.text.language import counted, msg, say
from ratingkit.workbench.widgets.controls import Notice, button, choice, fold, number, offer, row, styled, text
from ratingkit.workbench.widgets.panel import working
from ratingkit.workbench.widgets.panels.rate import Rated
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls, book_names, save_reform
from ratingkit.workbench.widgets.view import View


class TryReform(Rated):
    """Give a `reform` to start from one that was written in Python."""

    def __init__(self, reform: RuleBook | None = None) -> None:
        self.notice, self.effective = Notice(), text(say("In force from"), placeholder=say("always"))
        self.conversion = {
            "shift": number(say("Add to every rating"), 0, 10),
            "factor": number(say("Multiply every rating by"), 1, 0.05),
            "below": number(say("Compress ratings below"), 0, 50),
            "share": number(say("by this share of the distance"), 0, 0.05),
        }
        self.title, self.reason = text(say("Title")), text(say("Reason"))
        self.save = button(say("Save the reform"), self._save, self.notice, primary=True)
        self.others = styled(
            w.SelectMultiple(description=say("Beside it (Ctrl+click for several)"), rows=6), "stacked", "wide"
        )
        self._offer_others()
        for control in self.conversion.values():
            control.observe(lambda _: self.refresh(), "value")
        tabs = {
            say("Who gains"): lambda: View(self.comparison, detail=self._explained),
            say("Biggest changes"): lambda: View(lambda: self.comparison().movers(), detail=self._explained),
            say("By group"): self._by_group,
            say("Thresholds"): self._thresholds,
            say("One player"): self._one_player,
            say("Forecasts"): lambda: View(lambda: self.comparison().forecast),
            say("By gap"): lambda: self._of_one(calibration),
            say("Band against band"): lambda: self._of_one(band_grid),
            say("Where points come from"): lambda: self._of_one(balance),
            say("Inflation"): lambda: self._of_one(levels),
            say("Ways to start"): lambda: View(self._starts),
            say("Side by side"): self._side_by_side,
            say("Old and new"): lambda: View(self._differences),
        }
        more = [
            self.effective,
            fold(say("Convert ratings on that day"), self.conversion.values),
            fold(say("Save"), lambda: [self.title, self.reason, row(self.save), self.notice]),
        ]
        rules = RuleControls(reform)
        if rules.choice.value == "elo":  # so that the page opens on a reform, and not on "nothing changes"
            rules.controls["k"].field.value = 32
        super().__init__(Results(), rules, tabs, *more)

    @property
    def converting(self) -> dict[str, float]:
        given = {key: control.value for key, control in self.conversion.items()}
        return given if (given["shift"], given["factor"], given["share"]) != (0, 1, 0) else {}

    @property
    def reform(self) -> RuleBook:
        day = parse_day(self.effective.value) if self.effective.value.strip() else None
        book = self.rules.amended(day)
        if day and self.rules.chosen != self.rules.base:
            book = starts_of(book, day, {})[-1].titled(book.reform_title, book.reason)
        if self.converting and not day:
            raise InputError(msg("A conversion needs a day. Fill in “In force from”."))
        return book.convert(day, **self.converting) if day and self.converting else book

    def comparison(self) -> Comparison:
        return self.compare(self.results.history, self.rules.base, self.reform, on=self.on)

    def _explained(self, picked: Any) -> Any:
        return working(self.comparison().runs[1], picked)

    def _of_one(self, study: Callable[..., Study]) -> View:
        which = choice("", {1: say("The reform"), 0: say("Current rules")}, buttons=True)
        return View(lambda: study(self.comparison().runs[which.value]), which)

    def _by_group(self) -> View:
        known = {"rating": say("Rating"), "activity": say("Games played"), "age": say("Age"), "list": say("List")}
        column = choice(say("Group by"), known)

        def compute() -> Study:
            offer(
                column,
                known
                | {name: name for name in self.results.history.people.columns[1:] if name not in ("id", "birth_year")},
            )
            return self.comparison().by(column.value)

        return View(compute, column)

    def _thresholds(self) -> View:
        kind, line = (
            choice("", {"top": say("Top places"), "rating": say("Rating")}, buttons=True),
            number(say("The line"), 10),
        )
        return View(lambda: self.comparison().crossings(**{kind.value: line.value}), kind, line, detail=self._explained)

    def _one_player(self) -> View:
        name = text(say("Player"), placeholder=say("the leader"))
        return View(
            lambda: self.comparison().path(name.value.strip() or self.comparison().players["player"].iloc[0]),
            name,
            table=False,
        )

    def _starts(self) -> Study:
        history = self.results.history
        day = (
            parse_day(self.effective.value)
            if self.effective.value.strip()
            else history.games["date"].iloc[len(history.games) // 2]
        )
        self.run(history, self.rules.base).engine.need_dates()
        return self.compare(
            history, self.rules.base, *starts_of(self.rules.book, parse_day(day), self.converting), on=self.on
        ).by("rating")

    def _side_by_side(self) -> View:
        what = choice("", {"by": say("Who gains"), "forecast": say("Forecasts")}, buttons=True)

        def compute() -> Study:
            books = [
                self.rules.base,
                *[self.reform] * (self.reform != self.rules.base or not self.others.value),
                *map(load_rules, self.others.value),
            ]
            comparison = self.compare(self.results.history, *books, on=self.on)
            return comparison.by("rating") if what.value == "by" else comparison.forecast

        return View(compute, self.others, what)

    def _differences(self) -> Study:
        table = self.reform.differences()
        return Study(
            "", msg("Old rule beside new"), counted("{n} rule differs.", "{n} rules differ.", len(table)), table
        )

    def _save(self) -> None:
        reform = self.reform
        save_reform(
            reform.titled(self.title.value or reform.reform_title, self.reason.value or reform.reason), self.notice
        )
        self._offer_others()

    def _offer_others(self) -> None:
        self.others.options = [(str(label), name) for name, label in book_names().items()]

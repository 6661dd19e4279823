"""Table or curve: what a look-up table costs, and which is truer."""

from typing import Any

import ipywidgets as w

from ratingkit.engine.study import Study
from ratingkit.rules import RuleBook, load_rules, shown
from ratingkit.rules.rule import CURVES, TABLES
from ratingkit.study.comparison import Comparison
from ratingkit.study.tables import WIDTHS, make_table, table_against_curve, table_origin
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import Notice, button, choice, fold, number
from ratingkit.workbench.widgets.panel import Panel, working
from ratingkit.workbench.widgets.parts import Grid
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import book_names, save_reform
from ratingkit.workbench.widgets.view import View


class TableOrCurve(Panel):
    def __init__(self) -> None:
        self.elo, self.results, self.notice = load_rules("elo"), Results(), Notice()
        self.table = choice(say("Table"), {name: shown(name) for name in TABLES})
        self.grid = Grid([say("Gap from"), say("Percent")], self.elo.tables[self.table.value])
        self.curve = choice(say("Curve"), {name: shown(name) for name in CURVES})
        self.width = number(say("The curve's width (scale or σ)"), 400, 10)
        self.book = choice(say("Rules"), book_names(("elo", "fide", "fshr", "league", "backgammon"), reforms=False))
        self.step = number(say("Step, percent"), 5)
        self.table.observe(lambda change: self.grid.fill(self.elo.tables[change["new"]]), "value")
        self.curve.observe(lambda change: setattr(self.width, "value", self.elo[WIDTHS[change["new"]]]), "value")
        self.grid.observe(lambda _: self.refresh(), "value")
        save = button(say("Save this table as a reform"), self._save, self.notice)
        tabs = {
            say("Gap by gap"): lambda: View(self._gaps),
            say("Difference"): lambda: View(self._difference, table=False),
            say("Where it came from"): lambda: View(lambda: table_origin(self.rows)),
            say("Points and ranks"): lambda: View(
                self._compared, detail=lambda picked: working(self._compared().runs[1], picked)
            ),
            say("Which is truer"): lambda: View(lambda: self._compared().forecast),
            say("Make a table"): lambda: View(
                self._made, self.step, button(say("Use it as the table"), self._use, self.notice)
            ),
        }
        editing = fold(say("Edit the table"), lambda: [self.grid, w.HBox([save])])
        super().__init__([self.table, editing, self.notice, self.curve, self.width, self.results, self.book], tabs)

    @property
    def rows(self) -> Any:
        """The table by its name, until it has been edited."""
        rows = self.elo.rule("expectation").checked(self.grid.rows)
        return self.table.value if rows == self.elo.tables[self.table.value] else rows

    def _gaps(self) -> Study:
        return table_against_curve(self.rows, self.curve.value, width=self.width.value)

    def _difference(self) -> Study:
        study, axes = self._gaps(), (msg("Rating gap, points"), msg("Table less curve, points of percentage"))
        return Study("lines", study.title, study.finding, study.table[["gap", "difference"]], {"axes": axes})

    def _books(self) -> tuple[RuleBook, RuleBook]:
        book = load_rules(self.book.value)
        by_curve = book.amend(expectation=self.curve.value, **{WIDTHS[self.curve.value]: self.width.value})
        return book.amend(expectation=self.rows).titled(msg("Table")), by_curve.titled(msg("Curve"))

    def _compared(self) -> Comparison:
        return self.compare(self.results.history, *self._books())

    def _made(self) -> Study:
        table = make_table(self.curve.value, self.step.value, width=self.width.value)
        table.insert(1, "gap_to", table["gap_from"].shift(-1) - 1)
        return Study(
            "",
            msg("A table from the curve"),
            msg("The curve in steps of {step}%. Rows: {rows}.", step=self.step.value, rows=len(table)),
            table,
        )

    def _use(self) -> None:
        self.grid.fill(self._made().table[["gap_from", "percent"]].to_numpy().tolist())
        self.tabs.index = 0

    def _save(self) -> None:
        save_reform(self._books()[0].titled(say("A table of our own")), self.notice)

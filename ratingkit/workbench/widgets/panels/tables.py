"""Table or curve: what a look-up table costs, and which is truer."""

from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.expressions.program import Rows
from ratingkit.formulas import TABLES
from ratingkit.history import History
from ratingkit.register.rules import Proposal
from ratingkit.rules import RuleBook, format_value, load_rules
from ratingkit.rules.reform import same_rules
from ratingkit.rules.rule import CURVES
from ratingkit.study.comparison import Comparison, compare_runs
from ratingkit.study.drawings import LineChart
from ratingkit.study.result import Study
from ratingkit.study.tables import WIDTH_KEYS, make_table, table_against_curve, table_origin
from ratingkit.text.language import Text, msg, say
from ratingkit.workbench.widgets.adopting import SaveProposal
from ratingkit.workbench.widgets.controls import Notice, button, choice, fold, hint, number, offer, row
from ratingkit.workbench.widgets.lab import LabPanel
from ratingkit.workbench.widgets.panel import working
from ratingkit.workbench.widgets.panels.reform import try_button
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import rule_grid, table_in
from ratingkit.workbench.widgets.view import View

_RULE, _IN_FORCE = "expectation", "in force"


class TableOrCurve(LabPanel):
    """`history` and `book` stand in for the register's results and rules."""

    saving: SaveProposal

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.usual, self.results, self.notice = load_rules("elo"), Results(history=history, book=book), Notice()
        self.saving = SaveProposal(self.results, lambda: self._with_table(self.rows), self._saved)
        self.table, self.grid = choice(say("Table"), {}), rule_grid(self.usual.rules[_RULE], ())
        self.curve = choice(say("Curve"), {name: format_value(name) for name in CURVES})
        self.width = number(say("The curve's width, in rating points"), 400, 10)
        self.step = number(say("Step, percent"), 5)
        self.table.observe(lambda _: self._fill(), "value")
        self.curve.observe(lambda _: self._usual_width(), "value")
        self.results.observe(lambda _: self._follow(), "value")
        self._shown_for: tuple[str, RuleBook] | None = None
        self._follow()
        tabs = {
            say("Gap by gap"): lambda: View(self._gaps),
            say("Difference"): lambda: View(self._difference, table=False),
            say("Where it came from"): lambda: View(lambda: table_origin(self.rows)),
            say("Points and ranks"): lambda: View(
                self._compared, detail=lambda picked: working(self._compared().runs[1], picked)
            ),
            say("Which is truer"): lambda: View(lambda: self._compared().forecast),
            say("Make a table"): self._making,
        }
        pasting = hint(say("Type here, or paste two columns from a spreadsheet into the first cell."))
        controls = [
            self.table,
            fold(say("Edit the table"), lambda: [pasting, self.grid]),
            fold(say("Save the table as a proposal"), lambda: [self.saving]),
            row(try_button(self, lambda: self._with_table(self.rows), self.notice, say("Try the table as a reform"))),
            self.curve,
            self.width,
            row(try_button(self, self._with_curve, self.notice, say("Try the curve as a reform"))),
            self.notice,
        ]
        super().__init__(controls, tabs)
        self.grid.observe(lambda _: self.refresh(), "value")

    @property
    def rows(self) -> str | Rows:
        """A printed table by its name, and any other as its rows."""
        rows: Rows = table_in(self.grid, self.usual.rules[_RULE])
        names = sorted(TABLES, key=lambda name: name != self.table.value)
        return next((name for name in names if self.usual.tables[name] == rows), rows)

    def refresh(self) -> None:
        self.notice.value = ""
        self.saving.refresh()
        super().refresh()

    @property
    def _saved_tables(self) -> dict[str, Proposal]:
        """The proposals that bring a table of their own."""
        now = _custom_table(self.results.rules)
        return {
            proposal.id: proposal
            for proposal in self.results.register.proposals
            if _custom_table(proposal.book) not in (None, now)
        }

    def _follow(self) -> None:
        """Open on the table that was saved last, or else on the one in force, and on the curve in force."""
        book = self.results.rules
        if self._shown_for == (shown_for := (self.results.choice.value, book)):
            return
        self._shown_for, in_force = shown_for, book[_RULE] if book.has(_RULE) else None
        default = _IN_FORCE if _custom_table(book) else in_force if in_force in TABLES else next(iter(TABLES))
        self._offer(next(reversed(self._saved_tables), default))
        self._fill()
        self.curve.value = in_force if in_force in CURVES else CURVES[0]
        self._usual_width()

    def _offer(self, chosen: str) -> None:
        names: dict[str, Text] = {
            key: say("Saved: {name}", name=proposal.book.label) for key, proposal in self._saved_tables.items()
        }
        if _custom_table(self.results.rules):
            names[_IN_FORCE] = say("The table in force")
        offer(self.table, names | {name: format_value(name) for name in TABLES}, chosen)

    def _fill(self) -> None:
        saved = self._saved_tables.get(self.table.value)
        rows = self.usual.tables.get(self.table.value) or _custom_table(saved.book if saved else self.results.rules)
        self.grid.fill(rows or ())
        # A proposal that changes more than the table is not one to save over from here.
        whole = saved and self.results.rules.has(_RULE) and rows and same_rules(saved.book, self._with_table(rows))
        self.saving.take_up(saved if whole else None)

    def _saved(self, proposal: Proposal) -> None:
        self._offer(proposal.id if proposal.id in self._saved_tables else self.table.value)
        self.saving.take_up(None if proposal.removed else proposal)
        self.refresh()

    def _usual_width(self) -> None:
        book, key = self.results.rules, WIDTH_KEYS[self.curve.value]
        self.width.value = (book if book.has(key) else self.usual)[key]

    def _amended(self, **values: object) -> RuleBook:
        book = self.results.rules
        if not all(map(book.has, values)):
            raise InputError(
                msg("The rules in force, {rules}, have no choice between a table and a curve.", rules=book.label)
            )
        return book.amend(None, **{key: value for key, value in values.items() if _differs(book, key, value)})

    def _with_table(self, rows: str | Rows) -> RuleBook:
        return self._amended(expectation=rows)

    def _with_curve(self) -> RuleBook:
        return self._amended(expectation=self.curve.value, **{WIDTH_KEYS[self.curve.value]: self.width.value})

    def _gaps(self) -> Study:
        return table_against_curve(self.rows, self.curve.value, width=self.width.value)

    def _difference(self) -> Study:
        study, axes = self._gaps(), (msg("Rating gap, points"), msg("Difference, percent"))
        return Study(study.title, study.finding, study.table[["gap", "difference"]], draw=LineChart(axes))

    def _compared(self) -> Comparison:
        rules = self.results.rules.label
        books = (
            self._with_table(self.rows).titled(msg("{rules}, by the table", rules=rules)),
            self._with_curve().titled(msg("{rules}, by the curve", rules=rules)),
        )
        return compare_runs([self.run(self.results.history, book) for book in books], list=self.list_name)

    def _making(self) -> View:
        notice = Notice()
        trying = try_button(self, lambda: self._with_table(self._made_rows()), notice)
        actions = [row(trying, button(say("Use it as the table"), self._use, notice)), notice]
        return View(self._made, self.step, actions=actions)

    def _made_rows(self) -> Rows:
        return tuple(self._made().table[["gap_from", "percent"]].itertuples(index=False, name=None))

    def _made(self) -> Study:
        table = make_table(self.curve.value, self.step.value, width=self.width.value)
        table.insert(1, "gap_to", table["gap_from"].shift(-1) - 1)
        finding = msg("The curve in steps of {step}%. Rows: {rows}.", step=self.step.value, rows=len(table))
        return Study(msg("A table from the curve"), finding, table)

    def _use(self) -> None:
        self.grid.fill(self._made_rows())
        self.tabs.index = 0


def _custom_table(book: RuleBook) -> Rows | None:
    """The rows of a book's table of expected scores, unless it is a curve or a printed table."""
    return book[_RULE] if book.has(_RULE) and type(book[_RULE]) is tuple else None


def _differs(book: RuleBook, key: str, value: object) -> bool:
    return any(values[key] != value for _, values in book.timeline)

"""Table or curve: what a look-up table costs, and which is truer."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from ratingkit.errors import InputError
from ratingkit.expressions.program import Rows, Value
from ratingkit.formulas import TABLES
from ratingkit.register.rules import Proposal
from ratingkit.rules import RuleBook, format_value, load_rules
from ratingkit.rules.reform import same_rules
from ratingkit.rules.rule import CURVES
from ratingkit.study.comparison import Comparison, compare_runs
from ratingkit.study.drawings import LineChart
from ratingkit.study.quality import quality
from ratingkit.study.result import Study
from ratingkit.study.tables import WIDTH_KEYS, make_table, table_against_curve, table_origin
from ratingkit.text.language import Text, format_argument, msg, say
from ratingkit.workbench.widgets.controls import Control, Sections, choice, fold, folds, number
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import Card, button, hint, row
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.studying import StudyPage, prediction_card
from ratingkit.workbench.widgets.proposing import SaveProposal
from ratingkit.workbench.widgets.rules import rule_grid
from ratingkit.workbench.widgets.view import CHART_ONLY, Display, view

_RULE, _IN_FORCE, _TYPED = "expectation", "in force", "typed"


class TableOrCurve(StudyPage):
    """A table of expected scores beside a curve. `history` and `book` stand in for the club's results and rules."""

    draft_name = "Table or curve"

    def body(self) -> Content:
        self.table = self._table_choice()
        self.grid = self._grid()
        in_force = self.rules[_RULE] if self.rules.has(_RULE) else None
        self.curve = choice(self.draft, "curve", say("Curve"), {name: format_value(name) for name in CURVES}, in_force)
        key = WIDTH_KEYS[self.curve.value]
        usual_width = (self.rules if self.rules.has(key) else load_rules("elo"))[key]
        self.width = number(self.draft, key, say("The curve's scale, points"), usual_width)
        return super().body()

    @property
    def rows(self) -> str | Rows:
        """A printed table by its name, and any other as its rows."""
        rows: Rows = self.grid.value
        names = sorted(TABLES, key=lambda name: name != self.table.value)
        return next((name for name in names if load_rules("elo").tables[name] == rows), rows)

    @property
    def saving(self) -> SaveProposal:
        saved = self._saved_tables().get(self.table.value)
        # A proposal that changes more than the table is not one to save over from here.
        is_whole = (
            saved and self.rules.has(_RULE) and same_rules(saved.book, self._amended(expectation=saved.book[_RULE]))
        )
        opened = saved if is_whole else None
        return SaveProposal(self, self.draft.under("saving"), self._with_table, opened, self._open_saved)

    def side(self) -> Iterator[Content]:
        advice = hint(say("Type here, or paste a table from a spreadsheet into the first cell."))
        is_typed = self.table.value in self._typed_keys
        yield self.list_chooser(), self.table
        yield fold(self.screen, say("Edit or paste a table"), lambda: (advice, self.grid), is_typed)
        yield self.curve, self.width
        if self.rules.has(_RULE):
            steps = [
                (self._with_table, say("Try the table as a reform")),
                (self._with_curve, say("Try the curve as a reform")),
            ]
            (main, main_label), (other, other_label) = steps if self._has_curve else steps[::-1]
            yield row(self.try_button(main, main_label)), row(self.try_button(other, other_label, "link"))
            yield folds(self.screen, "saving", {say("Save the table as a proposal"): lambda: self.saving})

    def answer(self) -> Answer:
        gaps = self._gaps()
        furthest = gaps.facts["furthest"]
        most = format_argument(abs(gaps.table["difference"][furthest]), ".1f")
        cards = [
            Card(
                say("The table differs from the curve by up to"),
                f"{most}%",
                say("at a rating gap of {gap}", gap=furthest),
            )
        ]
        about = say("A printed table gives the expected score in steps. A formula gives it as a smooth curve.")
        if not self.rules.has(_RULE):
            return Answer(msg("The table differs from the curve by up to {most}%.", most=most), about, cards)
        comparison = self._compared()
        moves = comparison.players["change"].abs().fillna(0)
        largest, typical = (
            format_argument(figure, ".1f") for figure in (np.ceil(10 * moves.max()) / 10, moves.median())
        )
        cards.append(Card(say("A typical rating differs by"), typical, say("rating points")))
        note = (
            say("with the table in place of the curve")
            if self._has_curve
            else say("with the curve in place of the table")
        )
        cards.append(prediction_card(self._predictions(), note))
        headline = msg("Table or curve, no player's rating differs by more than {points} points.", points=largest)
        if not comparison.clear:
            headline = msg("Table or curve, every rating is the same.")
        return Answer(headline if len(moves) else say("Nobody has a rating yet."), about, cards)

    def tabs(self) -> Sections:
        by_player = Display(run_of=lambda: self._compared().runs[1])
        return {
            say("Expected scores"): lambda: view(self, "gaps", self._gaps, Display(finding=False, rows=0)),
            say("Difference"): lambda: view(self, "difference", self._difference, CHART_ONLY),
            say("Each player"): lambda: view(self, "players", self._compared, by_player),
            say("Predictions"): lambda: view(self, "truer", self._predictions, CHART_ONLY),
            say("Where it came from"): lambda: view(self, "origin", self._origin),
            say("Make a table"): self._making,
        }

    @property
    def _has_curve(self) -> bool:
        """Whether the rules in force use a curve, so that the table is the reform."""
        return self.rules[_RULE] in CURVES

    @property
    def _typed_keys(self) -> list[str]:
        """The keys of the user's own tables, which are kept as drafts."""
        return self.draft.get(_TYPED, [])

    def _saved_tables(self) -> dict[str, Proposal]:
        """Return the proposals that bring a table of their own."""
        now = _custom_table(self.rules)
        return {
            proposal.id: proposal
            for proposal in self.register.proposals
            if _custom_table(proposal.book) not in (None, now)
        }

    def _table_choice(self) -> Control[str]:
        """Return the choice of table, which opens on the one that was saved last, or else on the one in force."""
        saved = self._saved_tables()
        names: dict[str, Text] = {
            key: say("Your own table") + (f" {number}" if number > 1 else "")
            for number, key in enumerate(self._typed_keys, 1)
        }
        names |= {key: say("Saved: {name}", name=proposal.book.label) for key, proposal in saved.items()}
        in_force = self.rules[_RULE] if self.rules.has(_RULE) else None
        if _custom_table(self.rules):
            names[_IN_FORCE], in_force = say("The current table"), _IN_FORCE
        names |= {name: format_value(name) for name in TABLES}
        usual = next(reversed(saved), in_force if in_force in names else next(iter(TABLES)))
        return choice(self.draft, "table", say("Table"), names, usual)

    def _grid(self) -> Control[Value]:
        """Return the chosen table's rows. Editing a table that is not the user's own makes a copy that is."""
        usual, name = load_rules("elo"), self.table.value
        saved = self._saved_tables().get(name)
        rows = usual.tables.get(name) or _custom_table(saved.book if saved else self.rules) or ()
        control = rule_grid(self.draft.under(name), usual.rules[_RULE], rows)
        control.element.on_change = partial(self._edit, name)
        control.element.on_message = lambda widget, paste, _: self._edit(name, widget.pasted(**paste))
        return control

    def _edit(self, key: str, rows: object) -> None:
        if key not in self._typed_keys:
            key = next(new for number in count() if (new := f"{_TYPED} {number}") not in self._typed_keys)
            self.draft.set(_TYPED, [*self._typed_keys, key])
        self.draft.under(key).set("rows", rows)
        self.draft.set("table", key)

    def _open_saved(self, proposal: Proposal) -> None:
        if proposal.id in self._saved_tables():
            self.draft.under(self.table.value).clear()
            self.draft.set(_TYPED, [key for key in self._typed_keys if key != self.table.value])
            self.draft.set("table", proposal.id)

    def _amended(self, **values: object) -> RuleBook:
        book = self.rules
        if not all(map(book.has, values)):
            raise InputError(
                msg("The current rules, {rules}, have no choice between a table and a curve.", rules=book.label)
            )
        return book.amend(None, **{key: value for key, value in values.items() if _differs(book, key, value)})

    def _with_table(self) -> RuleBook:
        return self._amended(expectation=self.rows)

    def _with_curve(self) -> RuleBook:
        return self._amended(expectation=self.curve.value, **{WIDTH_KEYS[self.curve.value]: self.width.value})

    def _gaps(self) -> Study:
        rows, curve, width = self.rows, self.curve.value, self.width.value
        return self.cached((rows, curve, width), lambda: table_against_curve(rows, curve, width=width))

    def _origin(self) -> Study:
        return self.cached(("origin", self.rows), lambda: table_origin(self.rows))

    def _difference(self) -> Study:
        study, axes = self._gaps(), (msg("Rating gap, points"), msg("Difference, percent"))
        return Study(study.title, study.finding, study.table[["gap", "difference"]], draw=LineChart(axes))

    def _compared(self) -> Comparison:
        rules = self.rules.label
        by_table = self._with_table().titled(msg("{rules}, by the table", rules=rules))
        by_curve = self._with_curve().titled(msg("{rules}, by the curve", rules=rules))
        runs = [self.run(by_table), self.run(by_curve)]
        return self.cached((runs, self.list_name), lambda: compare_runs(runs, list=self.list_name))

    def _predictions(self) -> Study:
        """Score the kind that is not in force against the kind that is, as Try a reform would."""
        runs = self._compared().runs
        ordered = runs[::-1] if self._has_curve else runs
        return self.cached(("predictions", runs, self.list_name), lambda: quality(*ordered, list=self.list_name))

    def _making(self) -> Iterator[Content]:
        step = number(self.draft, "step", say("Step, percent"), 5)

        def made() -> Study:
            table = make_table(self.curve.value, step.value, width=self.width.value)
            table.insert(1, "gap_to", table["gap_from"].shift(-1) - 1)
            finding = msg("The curve in steps of {step}%. Rows: {rows}.", step=step.value, rows=len(table))
            return Study(msg("A table from the curve"), finding, table)

        def use() -> None:
            self._edit("", made().table[["gap_from", "percent"]].to_numpy().tolist())
            self.go_to("")

        yield row(step, button(say("Use it as the table"), use)), view(self, "made", made)


def _custom_table(book: RuleBook) -> Rows | None:
    """Return the rows of a book's table of expected scores, unless it is a curve or a printed table."""
    return book[_RULE] if book.has(_RULE) and type(book[_RULE]) is tuple else None


def _differs(book: RuleBook, key: str, value: object) -> bool:
    return any(values[key] != value for _, values in book.timeline)

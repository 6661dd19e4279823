"""A formula book as it is being written, over the book that it was begun from."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

from ratingkit.expressions.respelling import in_russian
from ratingkit.expressions.syntax import FormulaError, refuse_unclear_powers
from ratingkit.rules import BOOKS, RuleBook, sections
from ratingkit.rules.reform import Changes, Reform
from ratingkit.rules.rule_set import ENDED, Adjustment
from ratingkit.text.language import Message, current_language, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import day, folds, live_text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import column, hint, words
from ratingkit.workbench.widgets.lines import Figures, Line, Lines
from ratingkit.workbench.widgets.rules import rule_control
from ratingkit.workbench.widgets.state import State


class BookEditor:
    """The controls of a book's lines, values, tables and settings. `state` has all that was typed over `opened`.

    A dated change is opened as its controls, over the rules that it changes, so that it keeps its day.
    """

    def __init__(self, panel: ClubPanel, state: State, opened: RuleBook, title: str) -> None:
        self.panel = panel
        self.opened = opened
        change = Reform.last_step(panel.rules, opened)
        self.begun = (
            change._replace(changes=Changes(conversions=change.changes.conversions)).book if change.day else opened
        )
        is_dated = any(amendment.effective for amendment in opened.amendments)
        self.amends = is_dated or opened.unamended == panel.rules.unamended
        """Whether what is written is a change: to the book in force, or to one whose dated changes have to stay."""
        self.title = live_text(state, "title", say("Name of the rules"), title, placeholder=say("A rule of your own"))
        self.effective = day(state, "day", say("In force from"), change.day, say("the first game"))
        self.values = Figures(panel, state.under("values"), opened, "values")
        self.tables = Figures(panel, state.under("tables"), opened, "tables")
        self.originals: dict[str, str] = {}
        self.game = Lines(panel, state.under("game"), self._lines_of("game"))
        self.period = Lines(panel, state.under("period"), self._lines_of("period"))
        ends = [
            Line(name, rule.formula, rule.every) for name, rule in opened.latest_adjustments.items() if rule.formula
        ]
        self.ends = Lines(panel, state.under("ends"), ends, are_ends=True)
        keys = [key for key in opened.rules if opened.has(key) and opened.formula_rules]
        self.settings = {
            key: rule_control(state.under("settings"), opened, opened.rules[key], opened[key]) for key in keys
        }

    @property
    def naming(self) -> Content:
        """The box for a change's first day, or else for a new book's name."""
        return self.effective if self.amends else self.title

    @cached_property
    def book(self) -> RuleBook:
        """What has been written: a change to the rules in force, or else a book of the user's own."""
        self._refuse_unclear_powers()
        begins = self.effective.value if self.amends else None
        book = self._rewritten(begins) if self.begun.formula_rules else self.begun
        earlier = {
            name: rule._replace(effective=begins) for name, rule in book.latest_adjustments.items() if rule.formula
        }
        rules = {name: rule._replace(function=ENDED) for name, rule in earlier.items()}
        rules |= {line.name: Adjustment(line.name, line.every, begins, line.formula) for line in self.ends.lines}
        for name, rule in rules.items():
            if rule != earlier.get(name):
                book = book.adjust(name, rule.function, rule.every, begins)
        return book

    def describe(self, error: FormulaError | None) -> Iterator[Content]:
        """Describe the lines, values, tables and settings, with a mistake at the line that has it."""
        if not self.opened.formula_rules:
            yield self._ends(error)
            return
        yield self.game.describe(say("For each player, in each game"), error)
        yield self.period.describe(say("Then once for each player, after the period"), error)
        yield words(say("Values"), "heading"), self.values.describe(error)
        ends, tables = say("Monthly or yearly rules"), say("Tables")
        more = {
            tables: lambda: self.tables.describe(error),
            ends: lambda: self._ends(error),
            say("Starting rating, period and more"): self.settings.values,
        }
        yield folds(self.panel.screen, "more", more, ends if self.ends.ids else tables if self.tables.ids else "")

    def _ends(self, error: FormulaError | None) -> Content:
        elsewhere = say("To add such a rule to the current rules, choose them under “Start from”.")
        heading = say("At the end of each month or year: what to add to a rating")
        return column(self.ends.describe(heading, error), hint("" if self.amends else elsewhere))

    def _lines_of(self, section: str) -> list[Line]:
        """Return a section's lines as they are shown. A shipped book's are respelt for a Russian page."""
        book = self.opened
        is_respelt = current_language() == "ru" and book.unamended.name in BOOKS
        names = [rule.name for rule in book.formula_rules]
        lines = []
        for rule in book.formula_rules:
            if rule.section == section and (formula := book[rule.key]) is not None:
                lines.append(Line(rule.name, in_russian(formula, keep=names) if is_respelt else formula))
                self.originals[lines[-1].formula.strip()] = formula
        return lines

    def _refuse_unclear_powers(self) -> None:
        """Check the lines that were typed here. Those that came with the book keep their meaning."""
        given = [*self.originals, *(rule.formula for rule in self.opened.adjustments)]
        for line in (*self.game.lines, *self.period.lines, *self.ends.lines):
            if line.formula not in given:
                refuse_unclear_powers(line.name, line.formula)

    def _rewritten(self, begins: date | None) -> RuleBook:
        begun = self.begun
        game, period = (
            {line.name: self.originals.get(line.formula, line.formula) for line in section.lines}
            for section in (self.game, self.period)
        )
        written = {"values": self.values.figures, "tables": self.tables.figures, "game": game}
        book, values = sections.with_entries(begun, {**written, "period": period or sections.PLAIN_PERIOD})
        if begins:
            sections.refuse_reordering(begun, book)
        values = dict.fromkeys(rule.key for rule in begun.formula_rules) | values
        values |= {key: control.value for key, control in self.settings.items() if book.has(key)}
        changed = {key: value for key, value in values.items() if value != book[key]}
        book = sections.validate_lines(book.amend(begins, **changed))
        name = self.title.value
        if self.amends or (not changed and name in ("", str(begun.title))):
            return book
        return sections.as_standalone(book, Message(name) if name else msg("A rule of your own"))

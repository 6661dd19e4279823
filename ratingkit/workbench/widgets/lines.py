"""Controls for writing a formula book: its lines, values and tables, and the names that they can use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from html import escape
from itertools import count
from typing import NamedTuple

import ipywidgets as w

from ratingkit.expressions.functions import FUNCTIONS
from ratingkit.expressions.names import GAME_NAMES, PERIOD_NAMES, PLAYER_NAMES, Name
from ratingkit.expressions.program import Value
from ratingkit.expressions.syntax import FormulaError
from ratingkit.history.cells import parse_typed_number
from ratingkit.rules import Rule, RuleBook
from ratingkit.rules.rule import Section
from ratingkit.rules.sections import check_name, default_rule
from ratingkit.text.language import Text, current_language, msg, say
from ratingkit.workbench.widgets.controls import Control, choice, fold, text
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import box, button, column, form_row, html, row, words
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.rules import rule_control
from ratingkit.workbench.widgets.state import State

_LETTERS_IN_A_ROW = 44
_AT_THE_END = {
    "en": "rating games points change age idle peak date",
    "ru": "рейтинг партии очки изменение возраст простой пик дата",
}


class Line(NamedTuple):
    """A name and its formula. `every` says how often a rule at a period's end runs."""

    name: str
    formula: str
    every: str = "year"


class Entries:
    """The named things of one section of a book, which can be added, removed and put back.

    Each has an id that stays when it is renamed. `given` has the ids of those that the book came with.
    """

    def __init__(self, panel: Panel, state: State, given: Iterable[str]) -> None:
        self.panel = panel
        self.state = state
        # The book may have been changed elsewhere since the order was set.
        self._given = list(given)
        seen = state.get("given", self._given)
        self.ids = [entry for entry in state.get("order", self._given) if entry in self._given or entry not in seen]
        for position, entry in enumerate(self._given):
            if entry not in (*seen, *self.ids):
                self.ids.insert(position, entry)

    def _set_order(self, ids: list[str]) -> None:
        self.state.set("order", ids)
        self.state.set("given", self._given)

    def _insert(self, entry: str, position: int) -> None:
        others = [other for other in self.ids if other != entry]
        self._set_order([*others[:position], entry, *others[position:]])

    def _remove_button(self, entry: str, name: str) -> Element:
        def remove() -> None:
            self._set_order([other for other in self.ids if other != entry])
            self.state.set("removed", [entry, name, self.ids.index(entry), entry in self._given])

        return button("✕", remove, "link", tooltip=say("Remove"))

    def _put_back_button(self) -> Element | None:
        entry, name, position, was_given = self.state.get("removed", ("", "", 0, False))
        if not entry or entry in self.ids or (was_given and entry not in self._given):
            return None
        return button(say("Put back “{name}”", name=name), partial(self._insert, entry, position), "link")

    def _mistake(self, name: str, error: FormulaError | None) -> Element:
        return self.panel.error(error) if error and error.line == name else words("")


class Lines(Entries):
    """The lines of a game or of a period, or with `are_ends` the rules at the end of a month or year."""

    def __init__(self, panel: Panel, state: State, given: Sequence[Line], are_ends: bool = False) -> None:
        self.given = {line.name: line for line in given}
        self.are_ends = are_ends
        super().__init__(panel, state, self.given)

    @property
    def lines(self) -> list[Line]:
        """The lines that have been written. One that has only half of its name and formula is a mistake."""
        written = [line for line in map(self._line, self.ids) if line.name or line.formula]
        for line in written:
            if not line.name or not line.formula:
                raise FormulaError(line.name, msg("Give this line both a name and a formula."))
            if [other.name for other in written].count(line.name) > 1:
                raise FormulaError(line.name, msg('The name "{name}" is given twice. Rename one.', name=line.name))
        return written

    def describe(self, heading: Text, error: FormulaError | None) -> Element:
        """Describe the lines under a heading, with a mistake under the line that has it."""
        adding = button(say("Add a rule") if self.are_ends else say("Add a line"), self._add, "link")
        entries = (self._entry(entry, error) for entry in self.ids)
        return column(row(words(heading, "heading"), adding, self._put_back_button()), column(entries))

    def _line(self, entry: str) -> Line:
        typed = self.state.under(entry)
        usual = self.given.get(entry, Line("", ""))
        return Line(*(typed.get(field, value).strip() for field, value in usual._asdict().items()))

    def _entry(self, entry: str, error: FormulaError | None) -> Element:
        typed, usual, line = self.state.under(entry), self.given.get(entry, Line("", "")), self._line(entry)
        name = text(typed, "name", say("Name of the line"), usual.name, placeholder=say("name")).element
        formula = text(typed, "formula", say("Formula"), usual.formula, placeholder=say("formula")).element
        formula.kind = w.Textarea
        formula.traits["rows"] = sum(1 + len(part) // _LETTERS_IN_A_ROW for part in line.formula.split("\n"))
        name.style, formula.style = "field live name", "field live formula"
        if self.are_ends:
            moving = choice(
                typed, "every", say("How often"), {"month": say("monthly"), "year": say("yearly")}, usual.every
            ).element
        else:
            up = partial(self._insert, entry, max(self.ids.index(entry) - 1, 0))
            moving = button("↑", up, "link", tooltip=say("Move up"))
        controls = box("line", name, formula, moving, self._remove_button(entry, line.name))
        return column(controls, self._mistake(line.name, error if line.name or line.formula else None), key=entry)

    def _add(self) -> None:
        """Add an empty line. It goes above the last, which is to use it."""
        ids = (f"new {number}" for number in count())
        entry = next(new for new in ids if new not in self.ids and not self.state.under(new))
        self._insert(entry, len(self.ids) if self.are_ends else max(len(self.ids) - 1, 0))


class Figures(Entries):
    """A book's values, or its tables."""

    def __init__(self, panel: Panel, state: State, book: RuleBook, section: Section) -> None:
        self.book = book
        self.section = section
        rules = [rule for rule in book.formula_rules if rule.section == section and book[rule.key] is not None]
        self.given = {rule.name: rule for rule in rules}
        super().__init__(panel, state, self.given)

    @property
    def figures(self) -> dict[str, Value]:
        """Each value or table by its name."""
        return {name: self._control(name).value for name in self.ids}

    def describe(self, error: FormulaError | None) -> Iterator[Content]:
        """Describe a slider or a grid for each, and the form that adds another."""
        yield column(
            column(
                box("line", self._control(name), self._remove_button(name, name)), self._mistake(name, error), key=name
            )
            for name in self.ids
        )
        label = say("Add a value") if self.section == "values" else say("Add a table")
        yield row(self._put_back_button()), fold(self.panel.screen, label, self._adding)

    def _control(self, name: str) -> Control[Value]:
        added = self.state.under("added")
        rule: Rule = default_rule(self.section, name, added.get(name, 0)) if name in added else self.given[name]
        start = rule.value if name in added else self.book[rule.key]
        label = name if rule.label.casefold() == name.casefold() else f"{name} · {rule.title}"
        return rule_control(self.state.under("typed"), self.book, rule, start, label)

    def _adding(self) -> Element:
        form = self.state.under("new")
        name = text(form, "name", say("Its name"))
        number = text(form, "number", say("Number"))
        kind = choice(form, "kind", say("Its rows are found"), {"0": say("by a number"), "*": say("by a text")})

        def add() -> None:
            check_name(name.value, self.ids)
            first_row = [0 if kind.value == "0" else "*", 1]
            first = parse_typed_number(number.value, say("Number")) if self.section == "values" else [first_row]
            default_rule(self.section, name.value, first)
            self.state.under("added").set(name.value, first)
            self.state.under("typed").under(name.value).clear()
            self._insert(name.value, len(self.ids))
            form.clear()

        return form_row(name, number if self.section == "values" else kind, button(say("Add"), add))


def names_to_use(columns: Iterable[str]) -> Element:
    """Describe the names and functions that a line can use, with their meanings, in the page's language."""
    is_russian = current_language() == "ru"

    def named(names: Mapping[str, Name]) -> dict[str, object]:
        return {name.russian if is_russian else english: name.meaning for english, name in names.items()}

    functions = {function.russian if is_russian else name: function.example for name, function in FUNCTIONS.items()}
    groups: dict[str, Mapping[str, object]] = {
        say("Anywhere"): named(PLAYER_NAMES),
        say("In a game"): named(GAME_NAMES),
        say("In a period"): named(PERIOD_NAMES),
        say("Your columns"): {name if name.isidentifier() else f"[{name}]": "" for name in columns},
        say("Functions"): functions,
        say("At the end of a month or year"): dict.fromkeys(_AT_THE_END[current_language()].split(), ""),
    }
    rows = "".join(
        f'<tr><th colspan="2">{escape(title)}</th></tr>'
        + "".join(
            f"<tr><td><code>{escape(name)}</code></td><td>{escape(str(meaning))}</td></tr>"
            for name, meaning in names.items()
        )
        for title, names in groups.items()
        if names
    )
    return html(f'<table class="rk-table">{rows}</table>')

"""Controls made from a book's own description of its rules."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import ipywidgets as w
import traitlets

from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Rows, Value
from ratingkit.rules import BOOKS, REFORMS, Rule, RuleBook, format_value, load_rules
from ratingkit.rules.rule_set import Amendment, Values
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.widgets.controls import Slider, choice, fold, hint, paragraph, show, text
from ratingkit.workbench.widgets.parts import Grid

FIRST = ("k", "k_bands", "expectation", "yearly_quota", "scaled", "tau")
"""The rules that are most often reformed, which stand above the fold."""
_MOST_VALUES = 4
_CUSTOM_TABLE = "own"
_FIGURE = Rule(key="", label="", value=0)


def book_names(shipped: Sequence[str] = BOOKS, *, reforms: bool = True) -> dict[str, Text]:
    """What a drop-down of books offers: the books, their editions and the ready reforms of them."""
    names = {name: load_rules(name).title for name in shipped}
    for name in shipped if reforms else ():
        names |= {(edition := f"{name}@{day}"): load_rules(edition).title for day, _ in load_rules(name).editions}
    for name in REFORMS if reforms else ():
        if (book := load_rules(name)).name.partition("@")[0] in shipped:
            names[name] = book.label
    return names


def leading_keys(book: RuleBook, wanted: Sequence[str] = FIRST) -> list[str]:
    """Those of the wanted rules that count in a book, with its kind of K and its first values, if any are wanted."""
    if not wanted:
        return []
    values = [rule.key for rule in book.formula_rules if rule.section == "values"][:_MOST_VALUES]
    keys = [key for key in (*wanted, "" if book.has("k") else system_of(book).k_key) if key and book.has(key)]
    return [key for key in (*keys, *values) if book[key] is not None and not book.no_effect_reason(key)]


def rule_grid(rule: Rule, rows: Rows) -> Grid:
    return Grid([Message(name) for name in rule.columns], rows, whole=True)


def table_in(grid: Grid, rule: Rule) -> Value:
    """A grid's rows as a rule's value, in whatever order they were typed. A fault names its row on the page."""
    rows = []
    for number, row in enumerate(grid.value, 1):
        if row not in grid.rows:
            continue
        try:
            figures = [_FIGURE.validate_value("".join(cell.split()).rstrip("%")) for cell in row[rule.named_rows :]]
        except InputError:
            problem = msg("“{rule}”, row {row}: fill in its numbers, or remove the row.", rule=rule.title, row=number)
            raise InputError(problem) from None
        rows.append([*row[: rule.named_rows], *figures])
    return rule.validate_value(rows if rule.named_rows else sorted(rows))


class RuleControl(w.VBox):  # type: ignore[misc]
    """One rule. `value` only counts the changes."""

    value = traitlets.Int()

    def __init__(self, book: RuleBook, key: str, start: Value) -> None:
        rule = self.rule = book.rules[key]
        self.start, label = start, str(Message(rule.label))
        self.switch = w.Checkbox(start is not None, description=label, indent=False) if rule.optional else None
        self.field = _field(rule, "" if self.switch else label, start)
        self.grid = None
        if rule.kind == "curve":
            self.grid = rule_grid(rule, book.table_of(start) or book.tables["league-table"])
        heading = hint(label) if rule.kind == "table" and not self.switch else None
        self.parts = [part for part in (self.switch, self.field, self.grid) if part]
        self._untouched = [part.value for part in self.parts]
        super().__init__([heading, *self.parts] if heading else self.parts)
        for part in self.parts:
            part.observe(self._moved, "value")
        self._arrange()

    @property
    def setting(self) -> Value:
        """What has been set. Until a part is moved it is the very value that the control began with."""
        if [part.value for part in self.parts] == self._untouched:
            return self.start
        if self.switch and not self.switch.value:
            return None
        field = self.grid if self.grid and self.field.value == _CUSTOM_TABLE else self.field
        if isinstance(field, Grid):
            return table_in(field, self.rule)
        return self.rule.validate_value(round(field.value, 10) if isinstance(field, Slider) else field.value)

    def _arrange(self) -> None:
        show(self.field, not self.switch or self.switch.value)
        if self.grid:
            show(self.grid, self.field.value == _CUSTOM_TABLE)

    def _moved(self, _: object) -> None:
        self._arrange()
        self.value += 1


def _field(rule: Rule, label: str, value: Value) -> w.Widget:
    if rule.kind == "flag":
        return w.Checkbox(value, description=label, indent=False)
    if rule.kind in ("choice", "curve"):
        options = {name: format_value(name) for name in rule.options}
        if rule.kind == "curve":
            options[_CUSTOM_TABLE] = say("a table of its own")
        return choice(label, options, value if isinstance(value, str) else _CUSTOM_TABLE)
    if rule.kind == "table":
        return rule_grid(rule, value or rule.value or ((0, 40), (1600, 20)))
    if rule.kind == "date":
        return text(label, str(value or ""), "2026-03-14")
    (low, high), step = rule.range or (0, 100), rule.step or 1
    middle = round((low + high) / 2 / step) * step
    return Slider(label, middle if value is None else value, low, high, step, typed=True)


class RuleEditor(w.VBox):  # type: ignore[misc]
    """A control for each rule of a book, but for a formula book's lines. `value` only counts the changes."""

    value = traitlets.Int()

    def __init__(self, first: Sequence[str] = FIRST) -> None:
        self.first, self.box, self.idle_note = first, w.VBox(), w.HTML()
        self.controls: dict[str, RuleControl] = {}
        super().__init__([self.box, self.idle_note])

    def show(self, book: RuleBook, values: Values | None = None) -> None:
        """Set the controls to a book, with these values in place of its own. Those are all in sight."""
        self.chosen, self.given, self.controls = book, dict(values or {}), {}
        now = {**book.timeline[-1].values, **self.given}
        keys = [
            key
            for key, rule in book.rules.items()
            if book.has(key) or (rule.section and rule.kind != "line" and now[key] is not None)
        ]
        first = list(dict.fromkeys([*leading_keys(book, self.first), *(key for key in keys if key in self.given)]))
        rest = fold(say("All rules"), lambda: [self._control(key, now[key]) for key in keys if key not in first])
        self.box.children = [*(self._control(key, now[key]) for key in first), rest]
        self.idle_note.value = ""

    def values(self, day: date | None = None) -> Values:
        """What has been set otherwise than the book has it. A rule that another makes idle is left out, and says so."""
        values = dict(self.given)
        for key, control in self.controls.items():
            if (setting := control.setting) != control.start:
                values[key] = setting
                if all(setting == edition[key] for edition in _editions_from(self.chosen, day)):
                    del values[key]
        trial = replace(self.chosen, amendments=(*self.chosen.amendments, Amendment(day, values)))
        idle = {key: cause for key in values if values[key] is not None and (cause := trial.no_effect_reason(key, day))}
        self.idle_note.value = "".join(paragraph(cause, "quiet") for cause in idle.values())
        return {key: value for key, value in values.items() if key not in idle}

    def _control(self, key: str, value: Value) -> RuleControl:
        control = self.controls[key] = RuleControl(self.chosen, key, value)
        control.observe(lambda _: setattr(self, "value", self.value + 1), "value")
        return control


def _editions_from(book: RuleBook, day: date | None) -> list[Values]:
    day = day or date.min
    return [book.values_on(day), *(values for begins, values in book.timeline if begins and begins > day)]


class RuleControls(RuleEditor):
    """A choice among the shipped books, with the controls of the chosen one."""

    def __init__(
        self, start: str | RuleBook = "elo", shipped: Sequence[str] = BOOKS, first: Sequence[str] = FIRST
    ) -> None:
        super().__init__(first)
        self.custom_books = {"given": start} if isinstance(start, RuleBook) else {}
        names = {key: book.label for key, book in self.custom_books.items()} | book_names(shipped)
        self.choice = choice(say("Rules"), names, "given" if self.custom_books else start)
        self.children = [self.choice, self.box, self.idle_note]
        self.choice.observe(self._choose, "value")
        self._choose(None)

    @property
    def book(self) -> RuleBook:
        return self.chosen.amend(None, **self.values())

    def _choose(self, _: object) -> None:
        self.show(self.custom_books.get(self.choice.value) or load_rules(self.choice.value))
        self.value += 1

"""Controls made from a book's own description of its rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.expressions.program import Rows, Value
from ratingkit.history.cells import parse_typed_number
from ratingkit.io.printed_tables import expectation_rows
from ratingkit.rules import BOOKS, REFORMS, Rule, RuleBook, format_value, load_rules
from ratingkit.rules.rule_set import Amendment, Values
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.widgets.controls import Control, Scale, choice, day, fold, slider, tick
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.grid import grid, without_headings
from ratingkit.workbench.widgets.layout import column, hint
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.state import State

FIRST = ("k", "k_bands", "expectation", "yearly_quota", "scaled", "tau")
"""The rules that are most often reformed, which stand above the fold."""
_MOST_VALUES = 4
_CUSTOM_TABLE = "own"


def book_names(shipped: Sequence[str] = BOOKS, *, reforms: bool = True) -> dict[str, Text]:
    """Return what a choice of books offers: the books, and with `reforms` their editions and ready reforms."""
    names = {name: load_rules(name).title for name in shipped}
    for name in shipped if reforms else ():
        names |= {(edition := f"{name}@{day}"): load_rules(edition).title for day, _ in load_rules(name).editions}
    for name in REFORMS if reforms else ():
        if (book := load_rules(name)).name.partition("@")[0] in shipped:
            names[name] = book.label
    return names


def leading_keys(book: RuleBook) -> list[str]:
    """Return the keys of the rules to show first: those of `FIRST` that count, the book's K and its first values."""
    values = [rule.key for rule in book.formula_rules if rule.section == "values"][:_MOST_VALUES]
    has_k = book.has("k") and not book.no_effect_reason("k")
    keys = [key for key in (*FIRST, "" if has_k else system_of(book).k_key) if key and book.has(key)]
    return [key for key in (*keys, *values) if book[key] is not None and not book.no_effect_reason(key)]


def rule_grid(state: State, rule: Rule, rows: Rows) -> Control[Value]:
    """Return a grid for a table's rows, which may be typed in any order."""
    is_expectation = rule.kind == "curve"
    columns = [Message(name) for name in rule.columns]
    cells = grid(state, "rows", columns, rows, replacing=expectation_rows if is_expectation else without_headings)

    def read() -> Value:
        if "rows" not in state:
            return rows
        table = []
        for number, line in enumerate(expectation_rows(cells.value) if is_expectation else cells.value, 1):
            if "".join(line).strip():
                place = msg("“{rule}”, row {row}", rule=rule.title, row=number)
                figures = [parse_typed_number(cell.rstrip("% "), place) for cell in line[rule.named_rows :]]
                table.append([*line[: rule.named_rows], *figures])
        return rule.validate_value(table if rule.named_rows else sorted(table))

    return Control(cells.element, read)


def rule_control(state: State, book: RuleBook, rule: Rule, start: Value, label: Text = "") -> Control[Value]:
    """Return the control of one rule. Until it is touched, its value is the very one that it began with."""
    typed = state.under(rule.key)
    label = label or Message(rule.label)
    switch = tick(typed, "on", label, start is not None) if rule.optional else None
    if switch and not switch.value:
        return Control(column(switch, key=rule.key), lambda: None)
    field = _field(typed, book, rule, start, label)
    heading = hint(label) if rule.kind == "table" and not switch else None
    element = column(switch, heading, field, key=rule.key)
    return Control(element, lambda: rule.validate_value(field.value) if typed else start)


def _field(state: State, book: RuleBook, rule: Rule, value: Value, label: Text) -> Control[Value]:
    """Return the control that suits a rule's kind."""
    options: dict[str, object] = {name: format_value(name) for name in rule.options}
    match rule.kind:
        case "flag":
            return tick(state, "value", label, bool(value))
        case "choice":
            return choice(state, "value", label, options, value)
        case "curve":
            options[_CUSTOM_TABLE] = say("a table of your own")
            curve = choice(state, "value", label, options, value if isinstance(value, str) else _CUSTOM_TABLE)
            if curve.value != _CUSTOM_TABLE:
                return Control(column(curve), curve.read)
            rows = rule_grid(state, rule, book.table_of(value) or book.tables["league-table"])
            return Control(column(curve, rows), rows.read)
        case "table":
            return rule_grid(state, rule, value or rule.value or ((0, 40), (1600, 20)))
        case "date":
            return day(state, "value", label, value)
    low, high = rule.range or (0, 100)
    step = rule.step or 1
    middle = round((low + high) / 2 / step) * step
    return slider(state, "value", label, middle if value is None else value, Scale(low, high, step, is_open=True))


class RuleEditor:
    """A control for each rule of a book, except a formula book's lines. `given` has values in place of the book's."""

    def __init__(self, panel: Panel, state: State, book: RuleBook, given: Values | None = None) -> None:
        self.panel = panel
        self.state = state
        self.book = book
        self.given = dict(given or {})
        self.starts = {**book.timeline[-1].values, **self.given}
        self.keys = [
            key
            for key, rule in book.rules.items()
            if book.has(key) or (rule.section and rule.kind != "line" and self.starts[key] is not None)
        ]

    def __iter__(self) -> Iterator[Content]:
        first = list(dict.fromkeys([*leading_keys(self.book), *(key for key in self.keys if key in self.given)]))
        rest = [key for key in self.keys if key not in first]
        yield column(map(self._control, first))
        yield fold(self.panel.screen, say("All rules"), lambda: map(self._control, rest), opened=self._is_broken(rest))

    def values(self, day: date | None = None) -> Values:
        """Return what is set otherwise than the book has it from a day on, without the rules that others make idle."""
        idle = self.idle(day)
        return {key: value for key, value in self._changed(day).items() if key not in idle}

    def idle(self, day: date | None = None) -> dict[str, Text]:
        """Return why each changed rule that has no effect has none."""
        values = self._changed(day)
        trial = replace(self.book, amendments=(*self.book.amendments, Amendment(day, values)))
        return {key: why for key in values if values[key] is not None and (why := trial.no_effect_reason(key, day))}

    def _changed(self, day: date | None) -> Values:
        first = day or date.min
        later = (values for begins, values in self.book.timeline if begins and begins > first)
        editions = [self.book.values_on(first), *later]
        values = dict(self.given)
        for key in self.keys:
            # From an earlier day, even the latest value can be a change.
            if self.state.under(key) and ((setting := self._control(key).value) != self.starts[key] or day):
                values[key] = setting
                if all(setting == edition[key] for edition in editions):
                    del values[key]
        return values

    def _is_broken(self, keys: Sequence[str]) -> bool:
        """Return whether one of these rules' controls cannot be read, so that it has to be in sight."""
        try:
            [self._control(key).value for key in keys if self.state.under(key)]
        except InputError:
            return True
        return False

    def _control(self, key: str) -> Control[Value]:
        return rule_control(self.state, self.book, self.book.rules[key], self.starts[key])


def book_control(panel: Panel, state: State, start: RuleBook, shipped: Sequence[str] = BOOKS) -> Control[RuleBook]:
    """Return a choice among `start` and some shipped books, with the controls of the chosen one."""
    names = book_names(shipped)
    usual = next((name for name in shipped if load_rules(name) == start), "given")
    options = {usual: start.label} | names if usual == "given" else names
    chosen = choice(state, "book", say("Rules"), options, usual)
    book = start if chosen.value == "given" else load_rules(chosen.value)
    editor = RuleEditor(panel, state.under(chosen.value), book)
    idle = panel.part("idle rules", lambda: map(hint, editor.idle().values()))
    return Control(
        column(chosen if len(options) > 1 else None, editor, idle), lambda: book.amend(None, **editor.values())
    )

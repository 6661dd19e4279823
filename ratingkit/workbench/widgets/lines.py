"""Controls for writing a formula book: its lines, values and tables, and the names that they can use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from html import escape

import ipywidgets as w
import traitlets

from ratingkit.expressions.functions import FUNCTIONS
from ratingkit.expressions.names import BUILT_IN, GAME_NAMES, PERIOD_NAMES, PLAYER_NAMES, Name
from ratingkit.expressions.program import Value
from ratingkit.expressions.syntax import FormulaError
from ratingkit.rules import Rule, RuleBook
from ratingkit.rules.rule import Section
from ratingkit.rules.sections import check_name, default_rule
from ratingkit.text.language import current_language, msg, say
from ratingkit.workbench.widgets.controls import Notice, button, choice, paragraph, row, styled
from ratingkit.workbench.widgets.rules import RuleControl

_LETTERS_IN_A_ROW = 48
_AT_THE_END = {
    False: "rating games points change age idle peak date",
    True: "рейтинг партии очки изменение возраст простой пик дата",
}


class Entry(w.VBox):  # type: ignore[misc]
    """One named thing, with the place where its mistake is shown. `parts` are the controls whose changes count."""

    def __init__(self, parts: list[w.Widget], buttons: list[w.Widget]) -> None:
        self.parts, self.notice = parts, Notice()
        super().__init__([w.HBox([*parts, *buttons], layout={"align_items": "flex-start"}), self.notice])

    @property
    def name(self) -> str:
        raise NotImplementedError


class LineEntry(Entry):
    """A name and its formula. A rule at a period's end also says how often it runs."""

    def __init__(self, name: str, formula: str, every: str | None, buttons: list[w.Widget]) -> None:
        self.title = w.Text(
            name, placeholder=say("name"), continuous_update=False, layout={"width": "120px", "flex": "none"}
        )
        self.formula = w.Textarea(formula, placeholder=say("formula"), layout={"width": "auto", "flex": "1 1 0"})
        periods = {"month": say("monthly"), "year": say("yearly")}
        self.every = choice("", periods, every) if every else None
        if self.every:
            self.every.layout.width = "120px"
        super().__init__([self.title, styled(self.formula, "formula"), *filter(None, [self.every])], buttons)
        self.formula.observe(lambda _: self._fit(), "value")
        self._fit()

    @property
    def name(self) -> str:
        return str(self.title.value.strip())

    def _fit(self) -> None:
        self.formula.rows = sum(1 + len(line) // _LETTERS_IN_A_ROW for line in self.formula.value.split("\n"))


class FigureEntry(Entry):
    """A value's slider, or a table's grid."""

    def __init__(self, book: RuleBook, rule: Rule, value: Value, buttons: list[w.Widget]) -> None:
        label = rule.name if rule.label.casefold() == rule.name.casefold() else f"{rule.name} · {rule.title}"
        self.control = RuleControl(
            replace(book, rules={rule.key: rule.model_copy(update={"label": label})}), rule.key, value
        )
        self.control.layout.flex = "1 1 0"
        super().__init__([self.control], buttons)

    @property
    def name(self) -> str:
        return self.control.rule.name


class Entries(w.VBox):  # type: ignore[misc]
    """A section of a book under its heading. `value` only counts the changes."""

    value = traitlets.Int()

    def __init__(self, heading: str, adding: str, fields: Sequence[w.Widget] = ()) -> None:
        self.box, self.undo, self.notice = w.VBox(), w.HBox(), Notice()
        self.adding = button(adding, self.add, self.notice)
        title = w.HTML(paragraph(heading, "heading"), layout={"flex": "1 1 0"})
        below = row(*fields, self.adding, self.undo) if fields else self.undo
        super().__init__([title if fields else row(title, self.adding), self.box, below, self.notice])

    def add(self) -> None:
        raise NotImplementedError

    @property
    def entries(self) -> list[Entry]:
        return list(self.box.children)

    def insert(self, make: Callable[[list[w.Widget]], Entry], at: int | None = None, *, movable: bool = False) -> None:
        up = [self._button("↑", say("Move up"), lambda: self.move_up(entry))] if movable else []
        entry = make([*up, self._button("✕", say("Remove"), lambda: self.remove(entry))])
        for part in entry.parts:
            part.observe(lambda _: self.changed(), "value")
        entries = self.entries
        entries.insert(len(entries) if at is None else at, entry)
        self.box.children = entries

    def remove(self, entry: Entry) -> None:
        before = self.entries
        self.box.children = [other for other in before if other is not entry]
        self.changed()
        self.undo.children = [
            button(
                say("Put back “{name}”", name=entry.name),
                partial(self._put_back, entry, before.index(entry)),
                self.notice,
            )
        ]

    def move_up(self, entry: Entry) -> None:
        entries = self.entries
        entries.insert(max(entries.index(entry) - 1, 0), entries.pop(entries.index(entry)))
        self.box.children = entries
        self.changed()

    def changed(self) -> None:
        self.value += 1

    def clear(self) -> None:
        self.box.children, self.undo.children = (), ()

    def _put_back(self, entry: Entry, at: int) -> None:
        self.box.children, self.undo.children = (*self.box.children[:at], entry, *self.box.children[at:]), ()
        self.changed()

    def _button(self, sign: str, meaning: str, action: Callable[[], None]) -> w.Widget:
        made = button(sign, action, self.notice)
        made.tooltip = meaning
        return made


class Lines(Entries):
    """The lines of a game or of a period, or with `ends` the rules at the end of a month or year."""

    def __init__(self, heading: str, ends: bool = False) -> None:
        self.ends = ends
        super().__init__(heading, say("Add a rule") if ends else say("Add a line"))

    @property
    def lines(self) -> list[LineEntry]:
        """Those that have been written. One that has only half of its name and formula is a mistake."""
        written = [line for line in self.box.children if line.name or line.formula.value.strip()]
        for line in written:
            if not line.name or not line.formula.value.strip():
                raise FormulaError(line.name, msg("Give this line both a name and a formula."))
            if [other.name for other in written].count(line.name) > 1:
                raise FormulaError(line.name, msg('The name "{name}" is given twice. Rename one.', name=line.name))
        return written

    def put(self, name: str, formula: str, every: str = "year", at: int | None = None) -> None:
        self.insert(partial(LineEntry, name, formula, every if self.ends else None), at, movable=not self.ends)

    def add(self) -> None:
        """A new line goes above the last, which is to use it."""
        self.put("", "", at=None if self.ends else -1)


class Figures(Entries):
    """The values, or the tables."""

    def __init__(self, section: Section) -> None:
        self.section, self.name = section, w.Text(placeholder=say("name"))
        if section == "values":
            self.first = w.Text(placeholder=say("number"))
            super().__init__(say("Values"), say("Add a value"), [self.name, self.first])
        else:
            self.first = choice("", {((0, 1),): say("by a number"), (("*", 1),): say("by a text")})
            super().__init__(say("Tables"), say("Add a table"), [self.name, self.first])

    @property
    def figures(self) -> dict[str, Value]:
        return {entry.name: entry.control.setting for entry in self.box.children}

    def show(self, book: RuleBook) -> None:
        self.book = book
        self.clear()
        for rule in book.formula_rules:
            if rule.section == self.section and book[rule.key] is not None:
                self.insert(partial(FigureEntry, book, rule, book[rule.key]))

    def add(self) -> None:
        name = self.name.value.strip()
        check_name(name, [entry.name for entry in self.entries])
        rule = default_rule(self.section, name, self.first.value)
        self.insert(partial(FigureEntry, self.book, rule, rule.value))
        self.name.value = ""
        self.changed()


def names_in_sight(columns: Iterable[str]) -> str:
    """The names and the functions as HTML, in the page's language. Each says what it means under the pointer."""
    russian = current_language() == "ru"

    def named(names: Mapping[str, Name]) -> dict[str, object]:
        return {name.russian if russian else english: name.meaning for english, name in names.items()}

    groups: dict[str, Mapping[str, object]] = {
        say("Anywhere"): named(PLAYER_NAMES),
        say("In a game"): named(GAME_NAMES),
        say("In a period"): named(PERIOD_NAMES),
        say("Your columns"): {name if name.isidentifier() else f"[{name}]": "" for name in columns},
        say("Functions"): {
            function.russian if russian else name: function.example for name, function in FUNCTIONS.items()
        },
        say("At the end of a month or year"): dict.fromkeys(_AT_THE_END[russian].split(), ""),
    }
    return "".join(
        f'<div class="rk-quiet" style="word-spacing:.3em"><b style="word-spacing:0">{escape(title)}:</b> '
        + " ".join(f'<code title="{escape(str(meaning))}">{escape(name)}</code>' for name, meaning in names.items())
        + "</div>"
        for title, names in groups.items()
    )


def meanings() -> list[w.Widget]:
    russian = current_language() == "ru"
    rows = [
        (f"{name.russian}, {english}" if russian else english, str(name.meaning)) for english, name in BUILT_IN.items()
    ]
    rows += [
        (f"{function.russian}, {name}" if russian else name, function.example) for name, function in FUNCTIONS.items()
    ]
    cells = "".join(
        f"<tr><td><code>{escape(name)}</code></td><td>{escape(meaning)}</td></tr>" for name, meaning in rows
    )
    return [w.HTML(f'<table class="rk-table">{cells}</table>')]

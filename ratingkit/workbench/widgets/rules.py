"""Controls made from a book's own description of its rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import ipywidgets as w
import traitlets

from ratingkit.errors import InputError
from ratingkit.rules import BOOKS, REFORMS, Rule, RuleBook, load_rules, shown
from ratingkit.rules.book import Amendment
from ratingkit.text.language import Message, say
from ratingkit.workbench.widgets.controls import Notice, Slider, choice, fold, hint, paragraph, show, text
from ratingkit.workbench.widgets.parts import Grid
from ratingkit.workbench.workspace import Workspace, free_path

_FIRST = ("k", "k_bands", "expectation", "yearly_quota", "scaled", "tau")
_OWN = "own"


def book_names(shipped: Sequence[str] = BOOKS, *, reforms: bool = True) -> dict[str, object]:
    """What a book's drop-down offers: books, their editions, ready reforms and the workspace's own."""
    names: dict[str, object] = {name: load_rules(name).title for name in shipped}
    for name in shipped if reforms else ():
        names |= {(own := f"{name}@{day}"): load_rules(own).title for day, _ in load_rules(name).editions}
    for name in REFORMS if reforms else ():
        if (book := load_rules(name)).name.partition("@")[0] in shipped:
            names[name] = book.label
    saved = sorted((Workspace.at().folder / "reforms").glob("*.toml")) if reforms else []
    return names | {str(path): say("Saved: {name}", name=path.stem) for path in saved}


class RuleControl(w.VBox):  # type: ignore[misc]
    """One rule. `value` is what has been set, as `amend` takes it."""

    value = traitlets.Any()

    def __init__(self, rule: Rule, value: Any) -> None:
        self.rule, label, columns = rule, str(Message(rule.label)), [Message(name) for name in rule.columns]
        self.switch = w.Checkbox(value is not None, description=label, indent=False) if rule.optional else None
        self.grid: Any = None
        if rule.kind == "flag":
            self.field = w.Checkbox(value, description=label, indent=False)
        elif rule.kind in ("choice", "curve"):
            options = {name: shown(name) for name in rule.options} | (
                {_OWN: say("a table of its own")} if rule.kind == "curve" else {}
            )
            self.field = choice(label, options, value if isinstance(value, str) else _OWN)
            if rule.kind == "curve":
                self.grid = Grid(columns, value if type(value) is tuple else load_rules("elo").tables["league-table"])
        elif rule.kind == "table":
            self.field = Grid(columns, value or [[0, 40], [1600, 20]])
        elif rule.kind == "date":
            self.field = text(label, str(value or ""), "2026-03-14")
        else:
            low, high = rule.range or (0, 100)
            self.field = Slider(
                label,
                value if value is not None else round((low + high) / 2 / (rule.step or 1)) * (rule.step or 1),
                low,
                high,
                rule.step or 1,
                typed=True,
            )
        if self.switch and self.field.has_trait("description"):
            self.field.description = ""
        heading = [self.switch] if self.switch else [hint(label)] * (rule.kind == "table")
        super().__init__([*heading, self.field, *([self.grid] if self.grid else [])])
        for part in filter(None, (self.switch, self.field, self.grid)):
            part.observe(self._read, "value")
        self._arrange()
        self.value = value

    def _arrange(self) -> None:
        show(self.field, not self.switch or self.switch.value)
        if self.grid:
            show(self.grid, self.field.value == _OWN)

    def _read(self, _: object) -> None:
        self._arrange()
        field = self.grid if self.grid and self.field.value == _OWN else self.field
        value = (
            field.rows
            if isinstance(field, Grid)
            else round(field.value, 10)
            if isinstance(field.value, float)
            else field.value
        )
        self.value = None if self.switch and not self.switch.value else value


class RuleControls(w.VBox):  # type: ignore[misc]
    """A choice of book, and a control for each of its rules. `value` only counts the changes."""

    value = traitlets.Int()

    def __init__(
        self, start: str | RuleBook | None = None, shipped: Sequence[str] = BOOKS, first: Sequence[str] = _FIRST
    ) -> None:
        self.shipped, self.first, self.shared = shipped, first, start is None
        self.given = {"given": start} if isinstance(start, RuleBook) else {}
        start = "given" if self.given else start or Workspace.at().settings.get("rules", "elo")
        self.choice = choice(say("Rules"), self._names(), start)
        self.controls: dict[str, RuleControl] = {}
        self.box, self.idle = w.VBox(), w.HTML()
        super().__init__([self.choice, self.box, self.idle])
        self.choice.observe(self._chosen, "value")
        self._build()

    @property
    def chosen(self) -> RuleBook:
        """The book or reform of the drop-down, before the controls."""
        return self.given.get(self.choice.value) or load_rules(self.choice.value)

    @property
    def base(self) -> RuleBook:
        return self.chosen.unamended

    @property
    def book(self) -> RuleBook:
        return self.amended(None)

    def amended(self, effective: Any) -> RuleBook:
        """The chosen book with every control that has moved, from a day on or from the reform's own."""
        book = self.chosen
        values = {key: control.rule.checked(control.value) for key, control in self.controls.items()}
        values = {key: value for key, value in values.items() if value != book[key]}
        effective = effective or next((day for day, _ in book.amendments), None)
        # A control that another has made idle keeps its place, but says that it has no effect.
        trial = replace(book, amendments=(*book.amendments, Amendment(effective, values)))
        idle = {key: cause for key in values if values[key] is not None and (cause := trial.idle(key, effective))}
        self.idle.value = "".join(paragraph(cause, "quiet") for cause in idle.values())
        values = {key: value for key, value in values.items() if key not in idle}
        return book.amend(effective, **values).titled("", book.reason) if values else book

    def _names(self) -> dict[str, object]:
        return {**{key: book.label for key, book in self.given.items()}, **book_names(self.shipped)}

    def _chosen(self, _: object) -> None:
        if self.shared:
            Workspace.at().remember(rules=self.choice.value)
        self._build()
        self.value += 1

    def _build(self) -> None:
        self.controls, self.box.children = {}, ()
        try:
            book = self.chosen
        except InputError:  # the view shows it
            return
        first = [key for key in self.first if key in book.rules and book[key] is not None and not book.idle(key)]
        rest = fold(say("All rules"), lambda: [self._control(book, key) for key in book.rules if key not in first])
        self.box.children = [*(self._control(book, key) for key in first), rest]

    def _control(self, book: RuleBook, key: str) -> Any:
        control = self.controls[key] = RuleControl(book.rules[key], book[key])
        control.observe(lambda _: setattr(self, "value", self.value + 1), "value")
        return control


def save_reform(book: RuleBook, notice: Notice) -> str:
    """Keep a reform in the workspace, under a name that no other has. The other notebooks then open on it."""
    workspace = Workspace.at()
    path = book.save(free_path(workspace.folder / "reforms", f"{book.label}.toml"))
    workspace.remember(rules=str(path))
    notice.tell(say("Saved as {file}.", file=f"reforms/{path.name}"))
    return str(path)

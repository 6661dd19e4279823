"""One rule: its description, and which values make sense for it."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from itertools import pairwise
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from ratingkit.days import parse_day
from ratingkit.errors import InputError, suggestion
from ratingkit.expressions.program import Rows, Value
from ratingkit.expressions.syntax import FormulaError, folded, parse
from ratingkit.formulas import TABLES
from ratingkit.history.cells import short
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Message, Text, msg, word

CURVES = ("logistic", "normal", "linear")
WIDEST_GAP = 4000
LARGEST = 1e9
Section = Literal["", "values", "tables", "game", "period"]
_ROWS = (list, tuple, np.ndarray)
_by_titles = ContextVar("by_titles", default=False)


class Sampled(NamedTuple):
    """A Python function of the gap, kept as its percentage at each whole gap, with straight lines between."""

    function: str
    percent: tuple[float, ...]


class Rule(BaseModel):
    """A rule as its book describes it. `docs/architecture.md` explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    key: str
    label: str
    value: Value
    kind: Literal["number", "whole", "flag", "choice", "date", "table", "curve", "line"] = "number"
    section: Section = ""
    """Where a formula book has it. The keys of such rules are their author's own words."""
    short: str = ""
    range: tuple[float, float] | None = None
    step: float | None = None
    least: float | None = None
    above: float | None = None
    most: float | None = None
    choices: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    named_rows: bool = False
    optional: bool = False
    undated: bool = False
    once: bool = False
    needs: Mapping[str, tuple[str | bool, ...]] = {}
    clause: str = ""
    assumption: str = ""
    sets_value: bool = False
    """Whether the assumption says why the rule has its value, although that is 0 or none."""
    formerly: Value = None
    """Of a rule that a later release added: the value that computes as the book did without it."""
    yields: bool = False
    """Whether a formula book's own value or line of this name hides it. Such books may be older than the rule."""

    def before_added(self) -> "Rule":
        """The rule as it holds in a stored book that does not have it yet."""
        return self if self.formerly is None else self.model_copy(update={"value": self.checked(self.formerly)})

    @property
    def options(self) -> tuple[str, ...]:
        """The words that the rule takes."""
        return (*CURVES, *TABLES) if self.kind == "curve" else self.choices

    @property
    def name(self) -> str:
        """What a formula calls it. A key has the section in front only where the name alone is another key."""
        return self.key.rpartition(".")[2]

    @property
    def title(self) -> Message:
        """What a heading or a legend calls it."""
        return Message(self.short or self.label)

    @property
    def mention(self) -> Text:
        """What an error calls it: its key to one who typed that, and its title within `by_titles`."""
        return Message("“{title}”", {"title": self.title}) if _by_titles.get() else self.key

    def setting(self, value: Value) -> Message:
        """The rule with a value, as a title has it: "K = 32"."""
        if self.kind == "line" and value:
            return Message("{rule} = {value}", {"rule": self.name, "value": short(value)})
        template = "{rule} ({value})" if type(value) is tuple else "{rule}: {value}"
        is_number = type(value) in (int, float)
        return Message("{rule} = {value}" if is_number else template, {"rule": self.title, "value": shown(value)})

    def shown(self, value: Value) -> Text:
        return value if self.kind == "line" and value else shown(value)

    def checked(self, given: object) -> Value:
        """The value in its one form. A word, as typed on a command line, is read as the rule's kind."""
        if isinstance(given, str):
            given = given.strip()
        if given is None or (isinstance(given, str) and given.lower() == "none"):
            if "none" in self.choices:
                return "none"
            if self.optional or self.section:
                return None
            raise self._refusal("none", msg("This rule cannot be switched off."))
        return self._lookup(given) if self.section == "tables" else getattr(self, f"_{self.kind}")(given)

    def _refusal(self, given: object, remedy: Text) -> InputError:
        rule, value = self.mention, short(_quoted(given))
        return FormulaError(self.name, msg("{key} cannot be {value}. {remedy}", key=rule, value=value, remedy=remedy))

    def _figure(self, given: object) -> float:
        try:
            text = str(given).replace(",", ".").replace("−", "-")
            number = float(given) if isinstance(given, Real) and not isinstance(given, bool) else float(text)
        except (ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise self._refusal(given, msg("Give a number."))
        if abs(number) > LARGEST:
            raise self._refusal(given, msg("Give a number within ±{limit:,}.", limit=LARGEST))
        return int(number) if number.is_integer() else number

    def _number(self, given: object) -> float:
        number = self._figure(given)
        if self.least is not None and number < self.least:
            raise self._refusal(given, msg("Give at least {limit}.", limit=self.least))
        if self.above is not None and number <= self.above:
            raise self._refusal(given, msg("Give more than {limit}.", limit=self.above))
        if self.most is not None and number > self.most:
            raise self._refusal(given, msg("Give at most {limit}.", limit=self.most))
        return number

    def _whole(self, given: object) -> float:
        number = self._number(given)
        if not isinstance(number, int):
            raise self._refusal(given, msg("Give a whole number."))
        return number

    def _flag(self, given: object) -> bool:
        if str(given).lower() not in ("true", "false"):
            raise self._refusal(given, msg("Give true or false."))
        return str(given).lower() == "true"

    def _choice(self, given: object) -> str:
        if str(given).lower() not in self.options:
            raise self._refusal(given, suggestion(str(given), self.options))
        return str(given).lower()

    def _date(self, given: object) -> date:
        try:
            return parse_day(given if isinstance(given, date) else str(given))
        except InputError:
            raise self._refusal(given, msg("Give a date, such as 2026-03-14.")) from None

    def _table(self, given: object) -> Rows:
        """Rows that rise by their first column, or that begin with a name. Limits hold for the last column."""
        if isinstance(given, pd.DataFrame):
            given = given.to_numpy(object)
        rows = list(given.items()) if isinstance(given, Mapping) else given
        width = len(self.columns)
        if not isinstance(rows, _ROWS) or {len(row) if isinstance(row, _ROWS) else 0 for row in rows} != {width}:
            columns = [Message(column) for column in self.columns]
            raise self._refusal(given, msg("Give a table with the columns: {columns}.", columns=columns))
        first = (lambda name: str(name).strip()) if self.named_rows else self._figure
        table: Rows = tuple((first(row[0]), *map(self._figure, row[1:-1]), self._number(row[-1])) for row in rows)
        if not self.named_rows and any(a[0] >= b[0] for a, b in pairwise(table)):
            raise self._refusal(given, msg("The first column must rise from row to row."))
        return table

    def _line(self, given: object) -> str:
        if isinstance(given, bool) or not isinstance(given, str | Real):
            raise self._refusal(given, msg("Give a formula, in quotes."))
        parse(self.name, str(given))
        return str(given)

    def _lookup(self, given: object) -> str | Rows:
        """A formula's table: a printed one by its name, rows that go by a text, or rows that go by a number."""
        if isinstance(given, str):
            return self.model_copy(update={"choices": tuple(TABLES)})._choice(given)
        by_text = self.model_copy(update={"named_rows": True})._table(given)
        is_checked = isinstance(given, tuple) and given == by_text
        is_named = isinstance(given, Mapping) or is_checked or (self.named_rows and isinstance(given, list | tuple))
        if not is_named and any(re.fullmatch(r"[-−+\d.,e]+", name) for name, _ in by_text[:1]):
            return self.model_copy(update={"named_rows": False})._table(given)
        if len({folded(name) for name, _ in by_text}) < len(by_text):
            raise self._refusal(given, msg("Give each text one row."))
        return by_text

    def _curve(self, given: object) -> str | Rows | Sampled:
        if isinstance(given, str):
            return self._choice(given)
        if callable(given):
            return self._sampled(given)
        if isinstance(given, Mapping) and set(given) == set(Sampled._fields):
            given = Sampled(**given)
        if isinstance(given, Sampled):
            if not isinstance(given.percent, list | tuple) or not given.percent:
                raise self._refusal(given.function, msg("Give a number."))
            return Sampled(str(given.function), tuple(map(self._number, given.percent)))
        table = self._table(given)
        if table[0] != (0, 50) or table[-1][0] > WIDEST_GAP:
            remedy = msg("Begin with 50 percent at a gap of 0, and end by a gap of {gap}.", gap=WIDEST_GAP)
            raise self._refusal(given, remedy)
        if any(a[1] > b[1] for a, b in pairwise(table)):
            raise self._refusal(given, msg("The percentage cannot fall as the gap grows."))
        return table

    def _sampled(self, function: Callable[[float], float]) -> Sampled:
        name = getattr(function, "__name__", "function")
        try:
            scores = np.array([float(function(float(gap))) for gap in range(-WIDEST_GAP, WIDEST_GAP + 1)])
        except Exception as error:
            raise self._refusal(name, msg("The function failed: {cause}", cause=repr(error))) from error
        # A straight line leaves 0 and 1 at gaps that its author never meant; a percentage does so at once.
        if not np.isfinite(scores).all() or not np.allclose(scores + scores[::-1], 1, rtol=0, atol=1e-6):
            remedy = msg("The function must give scores from 0 to 1, and those of two opponents must add up to 1.")
            raise self._refusal(name, remedy)
        percent = (100 * scores[WIDEST_GAP:].clip(0, 1)).round(10)
        varying = np.flatnonzero(percent != percent[-1])
        return Sampled(name, tuple(percent[: varying.max(initial=-1) + 2].tolist()))


@contextmanager
def by_titles() -> Iterator[None]:
    """Have errors name rules as a page does, where nobody sees a key."""
    token = _by_titles.set(True)
    try:
        yield
    finally:
        _by_titles.reset(token)


def shown(value: Value) -> Text:
    """A rule's value as a reader sees it."""
    if value is None:
        return msg("none")
    if isinstance(value, bool):
        return msg("yes") if value else msg("no")
    if isinstance(value, Sampled):
        return msg("the function {name}", name=value.function)
    if isinstance(value, tuple):
        if len(value) > 12:
            return msg("a table of its own (rows: {rows})", rows=len(value))
        rows = {str(at): _shown_row(row) for at, row in enumerate(value)}
        return Message("; ".join(f"{{row{at}}}" for at in rows), {f"row{at}": row for at, row in rows.items()})
    if isinstance(value, float) and 0 < abs(value) < 0.01:  # four decimals would not be enough
        return Message(f"{{value:.{len(np.format_float_positional(round(abs(value), 12))) - 2}f}}", {"value": value})
    return Message("{value}", {"value": value}) if isinstance(value, Real | date) else WORDS.get(value, str(value))


def _shown_row(row: tuple[Value, ...]) -> Message:
    start, figures = row[0], [shown(figure) for figure in row[1:]]
    if isinstance(start, str):
        return Message("{name}: {figures}", {"name": msg("any other") if start == "*" else start, "figures": figures})
    return msg("{figures} from {start}", figures=figures, start=start)


def _quoted(given: object) -> str:
    """What was given, as a refusal quotes it: a table's cells without Python's brackets."""
    if isinstance(given, list | tuple):
        return "; ".join(word(row) for row in given) or "—"
    return _quoted(list(given.items())) if isinstance(given, Mapping) else str(given)

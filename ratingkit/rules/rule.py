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
from ratingkit.expressions.syntax import FormulaError, fold_text, parse
from ratingkit.formulas import TABLES
from ratingkit.history.cells import truncate
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Message, Text, format_argument, msg

CURVES = ("logistic", "normal", "linear")
WIDEST_GAP = 4000
MAX_MAGNITUDE = 1e9
Section = Literal["", "values", "tables", "game", "period"]
_SEQUENCE_TYPES = (list, tuple, np.ndarray)
_by_titles = ContextVar("by_titles", default=False)
MOST_SPELT_ROWS = 12
"""A longer table is not spelt out as a rule's value."""


class SampledCurve(NamedTuple):
    """A Python function of the gap, stored as its percentage at each whole gap, to be interpolated linearly."""

    function: str
    percent: tuple[float, ...]


class Rule(BaseModel):
    """A rule as its book describes it: its value, its wording, and the values that it accepts.

    `range` and `step` make its slider, while `least`, `above` and `most` are the limits of a valid value.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    key: str
    label: str
    value: Value
    kind: Literal["number", "whole", "flag", "choice", "date", "table", "curve", "line"] = "number"
    section: Section = ""
    """Its section, in a formula book. The book's author chooses the keys of such rules."""
    short: str = ""
    """A shorter name than `label`, for headings and legends."""
    range: tuple[float, float] | None = None
    step: float | None = None
    least: float | None = None
    above: float | None = None
    most: float | None = None
    choices: tuple[str, ...] = ()
    """The words that a rule of the kind "choice" accepts."""
    columns: tuple[str, ...] = ()
    """The headings of a table's columns, which also fix how many cells a row has."""
    named_rows: bool = False
    """Whether a table's rows begin with a name, and not with numbers that rise."""
    optional: bool = False
    """Whether it can be switched off with "none"."""
    undated: bool = False
    """Whether it has one value for the whole history, and cannot change on a date."""
    once: bool = False
    """Whether it sets a one-off event, which a single edition such as `fide@2024-03-01` leaves out."""
    needs: Mapping[str, tuple[str | bool, ...]] = {}
    """Other rules, of which one must have a listed value (or be "none", "set" or "over 0") for this one to matter."""
    clause: str = ""
    assumption: str = ""
    sets_value: bool = False
    """Whether the assumption says why the rule has its value, although that is 0 or none."""
    formerly: Value = None
    """For a rule that a later release added: the value that gives the results of the book without it."""
    yields: bool = False
    """Whether a formula book's own value or line of this name hides it. Such books may be older than the rule."""

    def with_former_value(self) -> "Rule":
        """The rule with its `formerly` value, for a stored book that predates it."""
        return self if self.formerly is None else self.model_copy(update={"value": self.validate_value(self.formerly)})

    @property
    def options(self) -> tuple[str, ...]:
        """The words that the rule accepts as its value."""
        return (*CURVES, *TABLES) if self.kind == "curve" else self.choices

    @property
    def name(self) -> str:
        """The rule's name in a formula: its key, less the section prefix that is added when two keys would clash."""
        return self.key.rpartition(".")[2]

    @property
    def title(self) -> Message:
        """The rule's name in a heading or a legend."""
        return Message(self.short or self.label)

    @property
    def mention(self) -> Text:
        """The rule's name in an error: its key, or its title inside `by_titles`."""
        return Message("“{title}”", {"title": self.title}) if _by_titles.get() else self.key

    def setting(self, value: Value) -> Message:
        """The rule with a value, for use in a title: "K = 32". A table, a function or a formula is not spelt out."""
        if self.kind == "line" and value:
            if re.fullmatch(r"-?[\d.]+", value):
                return Message("{rule} = {value}", {"rule": self.name, "value": value})
            return msg("a new formula for “{name}”", name=self.name)
        if isinstance(value, tuple):
            return msg("{rule} changed", rule=self.title)
        template = "{rule} = {value}" if type(value) in (int, float) else "{rule}: {value}"
        return Message(template, {"rule": self.title, "value": format_value(value)})

    def shown(self, value: Value) -> Text:
        """Format a value of this rule for display."""
        return value if self.kind == "line" and value else format_value(value)

    def validate_value(self, raw: object) -> Value:
        """Validate a value and return its canonical form. Text, as from a command line, is parsed by `kind`."""
        if isinstance(raw, str):
            raw = raw.strip()
        if raw is None or (isinstance(raw, str) and raw.lower() == "none"):
            if "none" in self.choices:
                return "none"
            if self.optional or self.section:
                return None
            raise self._invalid("none", msg("This rule cannot be switched off."))
        return self._parse_lookup(raw) if self.section == "tables" else getattr(self, f"_parse_{self.kind}")(raw)

    def _invalid(self, raw: object, remedy: Text) -> InputError:
        """The error for a value that this rule cannot take."""
        rule, value = self.mention, truncate(_format_rejected(raw))
        return FormulaError(self.name, msg("{key} cannot be {value}. {remedy}", key=rule, value=value, remedy=remedy))

    def _parse_finite(self, raw: object) -> float:
        """Parse a finite number, without checking the rule's limits."""
        try:
            text = str(raw).replace(",", ".").replace("−", "-")
            number = float(raw) if isinstance(raw, Real) and not isinstance(raw, bool) else float(text)
        except (ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise self._invalid(raw, msg("Type a number."))
        if abs(number) > MAX_MAGNITUDE:
            raise self._invalid(raw, msg("Type a number within ±{limit:,}.", limit=MAX_MAGNITUDE))
        return int(number) if number.is_integer() else number

    def _parse_number(self, raw: object) -> float:
        """Parse a number within the rule's limits."""
        number = self._parse_finite(raw)
        if self.least is not None and number < self.least:
            raise self._invalid(raw, msg("Type at least {limit}.", limit=self.least))
        if self.above is not None and number <= self.above:
            raise self._invalid(raw, msg("Type more than {limit}.", limit=self.above))
        if self.most is not None and number > self.most:
            raise self._invalid(raw, msg("Type at most {limit}.", limit=self.most))
        return number

    def _parse_whole(self, raw: object) -> float:
        number = self._parse_number(raw)
        if not isinstance(number, int):
            raise self._invalid(raw, msg("Type a whole number."))
        return number

    def _parse_flag(self, raw: object) -> bool:
        if str(raw).lower() not in ("true", "false"):
            raise self._invalid(raw, msg("Give true or false."))
        return str(raw).lower() == "true"

    def _parse_choice(self, raw: object) -> str:
        if str(raw).lower() not in self.options:
            raise self._invalid(raw, suggestion(str(raw), self.options))
        return str(raw).lower()

    def _parse_date(self, raw: object) -> date:
        try:
            return parse_day(raw if isinstance(raw, date) else str(raw))
        except InputError:
            raise self._invalid(raw, msg("Type a date, such as 2026-03-14.")) from None

    def _parse_table(self, raw: object) -> Rows:
        """Parse rows that rise by their first column, or that begin with a name. Limits apply to the last column."""
        if isinstance(raw, pd.DataFrame):
            raw = raw.to_numpy(object)
        rows = list(raw.items()) if isinstance(raw, Mapping) else raw
        width = len(self.columns)
        if not isinstance(rows, _SEQUENCE_TYPES) or {
            len(row) if isinstance(row, _SEQUENCE_TYPES) else 0 for row in rows
        } != {width}:
            columns = [Message(column) for column in self.columns]
            raise self._invalid(raw, msg("Give a table with the columns: {columns}.", columns=columns))
        parse_first = (lambda name: str(name).strip()) if self.named_rows else self._parse_finite
        table: Rows = tuple(
            (parse_first(row[0]), *map(self._parse_finite, row[1:-1]), self._parse_number(row[-1])) for row in rows
        )
        if not self.named_rows and any(above[0] >= below[0] for above, below in pairwise(table)):
            raise self._invalid(raw, msg("The first column must rise from row to row."))
        return table

    def _parse_line(self, raw: object) -> str:
        if isinstance(raw, bool) or not isinstance(raw, str | Real):
            raise self._invalid(raw, msg("Give a formula, in quotes."))
        parse(self.name, str(raw))
        return str(raw)

    def _parse_lookup(self, raw: object) -> str | Rows:
        """Parse a formula's table: the name of a printed table, rows keyed by text, or rows keyed by number."""
        if isinstance(raw, str):
            return self.model_copy(update={"choices": tuple(TABLES)})._parse_choice(raw)
        by_text = self.model_copy(update={"named_rows": True})._parse_table(raw)
        is_checked = isinstance(raw, tuple) and raw == by_text
        is_named = isinstance(raw, Mapping) or is_checked or (self.named_rows and isinstance(raw, list | tuple))
        if not is_named and any(re.fullmatch(r"[-−+\d.,e]+", name) for name, _ in by_text[:1]):
            return self.model_copy(update={"named_rows": False})._parse_table(raw)
        if len({fold_text(name) for name, _ in by_text}) < len(by_text):
            raise self._invalid(raw, msg("Each text can have only one row."))
        return by_text

    def _parse_curve(self, raw: object) -> str | Rows | SampledCurve:
        """Parse an expected-score curve: a name, a Python function, its stored samples, or a table."""
        if isinstance(raw, str):
            return self._parse_choice(raw)
        if callable(raw):
            return self._sample(raw)
        if isinstance(raw, Mapping) and set(raw) == set(SampledCurve._fields):
            raw = SampledCurve(**raw)
        if isinstance(raw, SampledCurve):
            if not isinstance(raw.percent, list | tuple) or not raw.percent:
                raise self._invalid(raw.function, msg("Type a number."))
            return SampledCurve(str(raw.function), tuple(map(self._parse_number, raw.percent)))
        table = self._parse_table(raw)
        if table[0] != (0, 50) or table[-1][0] > WIDEST_GAP:
            remedy = msg("Begin with 50 percent at a gap of 0, and end by a gap of {gap}.", gap=WIDEST_GAP)
            raise self._invalid(raw, remedy)
        if any(above[1] > below[1] for above, below in pairwise(table)):
            raise self._invalid(raw, msg("The percentage cannot fall as the gap grows."))
        return table

    def _sample(self, function: Callable[[float], float]) -> SampledCurve:
        """Sample a function of the gap at each whole gap, and check that it gives valid expected scores."""
        name = getattr(function, "__name__", "function")
        try:
            scores = np.array([float(function(float(gap))) for gap in range(-WIDEST_GAP, WIDEST_GAP + 1)])
        except Exception as error:
            raise self._invalid(name, msg("The function failed: {cause}", cause=repr(error))) from error
        # A straight line leaves 0 and 1 at gaps that its author never meant; a percentage does so at once.
        if not np.isfinite(scores).all() or not np.allclose(scores + scores[::-1], 1, rtol=0, atol=1e-6):
            remedy = msg("The function must give scores from 0 to 1, and those of two opponents must add up to 1.")
            raise self._invalid(name, remedy)
        percent = (100 * scores[WIDEST_GAP:].clip(0, 1)).round(10)
        varying = np.flatnonzero(percent != percent[-1])
        return SampledCurve(name, tuple(percent[: varying.max(initial=-1) + 2].tolist()))


@contextmanager
def by_titles() -> Iterator[None]:
    """Within this context, errors name rules by title instead of by key, for pages that show no keys."""
    token = _by_titles.set(True)
    try:
        yield
    finally:
        _by_titles.reset(token)


def format_value(value: Value) -> Text:
    """Format a rule's value for display."""
    if value is None:
        return msg("none")
    if isinstance(value, bool):
        return msg("yes") if value else msg("no")
    if isinstance(value, SampledCurve):
        return msg("the function {name}", name=value.function)
    if isinstance(value, tuple):
        if len(value) > MOST_SPELT_ROWS:
            return msg("a table of your own (rows: {rows})", rows=len(value))
        rows = {str(index): _format_row(row) for index, row in enumerate(value)}
        return Message(
            "; ".join(f"{{row{index}}}" for index in rows), {f"row{index}": row for index, row in rows.items()}
        )
    if isinstance(value, float) and 0 < abs(value) < 0.01:  # four decimals would not be enough
        return Message(f"{{value:.{len(np.format_float_positional(round(abs(value), 12))) - 2}f}}", {"value": value})
    return Message("{value}", {"value": value}) if isinstance(value, Real | date) else WORDS.get(value, str(value))


def _format_row(row: tuple[Value, ...]) -> Message:
    start, figures = row[0], [format_value(figure) for figure in row[1:]]
    if isinstance(start, str):
        return Message("{name}: {figures}", {"name": msg("any other") if start == "*" else start, "figures": figures})
    return msg("{figures} from {start}", figures=figures, start=start)


def _format_rejected(raw: object) -> str:
    """Format a rejected value for an error, with a table's cells free of Python's brackets."""
    if isinstance(raw, list | tuple):
        return "; ".join(format_argument(row) for row in raw) or "—"
    return _format_rejected(list(raw.items())) if isinstance(raw, Mapping) else str(raw)

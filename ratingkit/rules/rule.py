"""One rule: its description, and which values make sense for it."""

import csv
import math
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from ratingkit.days import parse_day
from ratingkit.errors import InputError, suggestion
from ratingkit.history.table import short
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Message, Text, msg, word

CURVES = ("logistic", "normal", "linear")
TABLES = {"fide-table": "fide.csv", "backgammon-table": "backgammon.csv", "league-table": "league.csv"}
WIDEST_GAP = 4000
LARGEST = 1e9
Rows = tuple[tuple[Any, ...], ...]


class Sampled(NamedTuple):
    """A Python function of the gap, kept as its percentage at each whole gap, with straight lines between."""

    function: str
    percent: tuple[float, ...]


class Rule(BaseModel):
    """A rule as its book describes it. `docs/architecture.md` explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    key: str
    label: str
    value: Any
    kind: Literal["number", "whole", "flag", "choice", "date", "table", "curve"] = "number"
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
    formerly: Any = None
    """Of a rule that a later release added: the value that computes as the book did without it."""

    def before_added(self) -> "Rule":
        """The rule as it holds in a stored book that does not have it yet."""
        return self if self.formerly is None else self.model_copy(update={"value": self.checked(self.formerly)})

    @property
    def options(self) -> tuple[str, ...]:
        """The words that the rule takes."""
        return (*CURVES, *TABLES) if self.kind == "curve" else self.choices

    def checked(self, given: Any) -> Any:
        """The value in its one form. A word, as typed on a command line, is read as the rule's kind."""
        if isinstance(given, str):
            given = given.strip()
        if given is None or (isinstance(given, str) and given.lower() == "none"):
            if "none" in self.choices:
                return "none"
            if self.optional:
                return None
            raise self._refusal("none", msg("This rule cannot be switched off."))
        return getattr(self, f"_{self.kind}")(given)

    def _refusal(self, given: object, remedy: Text) -> InputError:
        return InputError(
            msg("{key} cannot be {value}. {remedy}", key=self.key, value=short(str(given)), remedy=remedy)
        )

    def _figure(self, given: Any) -> float:
        try:
            text = given.replace(",", ".").replace("−", "-") if isinstance(given, str) else given
            number = math.nan if isinstance(given, bool) else float(text)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise self._refusal(given, msg("Give a number."))
        if abs(number) > LARGEST:
            raise self._refusal(given, msg("Give a number within ±{limit:,}.", limit=LARGEST))
        return int(number) if number.is_integer() else number

    def _number(self, given: Any) -> float:
        number = self._figure(given)
        if self.least is not None and number < self.least:
            raise self._refusal(given, msg("Give at least {limit}.", limit=self.least))
        if self.above is not None and number <= self.above:
            raise self._refusal(given, msg("Give more than {limit}.", limit=self.above))
        if self.most is not None and number > self.most:
            raise self._refusal(given, msg("Give at most {limit}.", limit=self.most))
        return number

    def _whole(self, given: Any) -> float:
        number = self._number(given)
        if not isinstance(number, int):
            raise self._refusal(given, msg("Give a whole number."))
        return number

    def _flag(self, given: Any) -> bool:
        if str(given).lower() not in ("true", "false"):
            raise self._refusal(given, msg("Give true or false."))
        return str(given).lower() == "true"

    def _choice(self, given: Any) -> str:
        if str(given).lower() not in self.options:
            raise self._refusal(given, suggestion(str(given), self.options))
        return str(given).lower()

    def _date(self, given: Any) -> date:
        try:
            return parse_day(given)
        except InputError:
            raise self._refusal(given, msg("Give a date, such as 2026-03-14.")) from None

    def _table(self, given: Any) -> Rows:
        """Rows that rise by their first column, or that begin with a name. Limits hold for the last column."""
        if isinstance(given, pd.DataFrame):
            given = given.to_numpy(object)
        rows = list(given.items()) if isinstance(given, Mapping) else given
        shaped = isinstance(rows, list | tuple | np.ndarray) and all(
            isinstance(row, list | tuple | np.ndarray) and len(row) == len(self.columns) for row in rows
        )
        if not shaped or not len(rows):
            columns = [Message(column) for column in self.columns]
            raise self._refusal(given, msg("Give a table with the columns: {columns}.", columns=columns))
        first = (lambda name: str(name).strip()) if self.named_rows else self._figure
        table: Rows = tuple((first(row[0]), *map(self._figure, row[1:-1]), self._number(row[-1])) for row in rows)
        if not self.named_rows and any(a[0] >= b[0] for a, b in pairwise(table)):
            raise self._refusal(given, msg("The first column must rise from row to row."))
        return table

    def _curve(self, given: Any) -> str | Rows | Sampled:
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


@cache
def printed_table(file: str) -> Rows:
    """One of the printed tables that come with the package."""
    with (Path(__file__).with_name("tables") / Path(file).name).open(encoding="utf-8", newline="") as text:
        return tuple(tuple(map(int, row)) for row in list(csv.reader(text))[1:])


def shown(value: Any) -> Text:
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
        return "; ".join(f"{word(row[0])}: {word(row[1:])}" for row in value)
    return Message("{value}", {"value": value}) if isinstance(value, Real | date) else WORDS.get(value, str(value))

"""The one shape of an answer: a title, a finding, a table, whether it is clear, and what it looked at."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from html import escape
from math import nan
from typing import Any, NamedTuple

import pandas as pd

from ratingkit.text.headings import WORDS, worded
from ratingkit.text.language import Message, Text, counted, msg


class Sentence(str):
    """A text in the language of the moment, which `str()` words again, as a report in another language needs."""

    source: Text

    def __new__(cls, source: Text) -> "Sentence":
        sentence = super().__new__(cls, str(source))
        sentence.source = source.source if isinstance(source, Sentence) else source
        return sentence

    def __str__(self) -> str:
        return str(self.source)


class _Worded:
    """A field that is given as a message, and read as a `Sentence`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, study: object, owner: type) -> Sentence:
        if study is None:
            raise AttributeError(self.name)  # which tells the dataclass that the field has no default
        return Sentence(vars(study)[self.name])

    def __set__(self, study: object, text: Text) -> None:
        vars(study)[self.name] = text


def sentences(*texts: Text | None) -> Message:
    """Several sentences as one text, without those that are None."""
    given = {f"part{number}": text for number, text in enumerate(texts) if text}
    return Message(" ".join(f"{{{name}}}" for name in given), given)


class Scope(NamedTuple):
    """What a study looked at. `list` is empty where the games are on one list with no name, or on all lists."""

    results: Text
    rules: tuple[Text, ...]
    list: str
    since: date | None
    until: date | None
    games: int

    @property
    def text(self) -> Message:
        games = counted("{n:,} game", "{n:,} games", self.games)
        if self.since and self.until:
            games = msg("{games} from {since} to {until}", games=games, since=self.since, until=self.until)
        return sentences(
            msg("Looked at: {games}.", games=games),
            list_named(self.list) if self.list else None,
            msg("Rules: {rules}.", rules=[msg("“{name}”", name=label) for label in self.rules]),
            msg("Results: {results}.", results=self.results),
        )

    def __str__(self) -> str:
        return str(self.text)


def list_named(name: str) -> Message:
    return msg("List: {name}.", name=WORDS.get(name, name))


class Estimate(NamedTuple):
    """A figure with its interval, whose ends are NaN where the games are too few to give one."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return bool(self.low > 0 or self.high < 0)

    def times(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)


NO_ESTIMATE = Estimate(nan, nan, nan)


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A labelled result. `kind` chooses its chart, and `facts` holds what the chart and the finding also use.

    `clear` is true only if the data support what the finding claims. A table's estimates have `low` and `high`.
    """

    kind: str
    title: _Worded = _Worded()
    finding: _Worded = _Worded()
    table: pd.DataFrame  # type: ignore[misc]
    facts: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    clear: bool = False
    scope: Scope | None = None
    estimate: Estimate | None = None
    """The figure that the finding quotes."""

    @property
    def low(self) -> float | None:
        return self.estimate.low if self.estimate else None

    @property
    def high(self) -> float | None:
        return self.estimate.high if self.estimate else None

    def __repr__(self) -> str:
        return "\n".join(str(part) for part in (self.title, self.finding, self.scope, self.table) if part is not None)

    def _repr_html_(self) -> str:
        table = worded(self.table).to_html(index=False, max_rows=12, na_rep="")
        scope = f"<p><small>{escape(str(self.scope))}</small></p>" if self.scope else ""
        return (
            f'<div class="tex2jax_ignore"><b>{escape(self.title)}</b><p>{escape(self.finding)}</p>{table}{scope}</div>'
        )

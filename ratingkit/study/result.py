"""The result type of every study: a title, a finding, a table, whether it is clear, and what was looked at."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from html import escape
from math import nan
from typing import Any, NamedTuple

import pandas as pd

from ratingkit.text.headings import WORDS, with_headings
from ratingkit.text.language import Message, Text, counted, msg

Spec = dict[str, Any]
"""A figure or a part of one, as JSON."""


class Sentence(str):
    """A string in the current language that remembers its source message.

    `str()` translates the source again, so that a report can be written in another language.
    """

    source: Text

    def __new__(cls, source: Text) -> "Sentence":
        sentence = super().__new__(cls, str(source))
        sentence.source = source.source if isinstance(source, Sentence) else source
        return sentence

    def __str__(self) -> str:
        return str(self.source)


class _SentenceField:
    """A descriptor for a field that is set to a message and read back as a `Sentence`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, study: object, owner: type) -> Sentence:
        if study is None:
            raise AttributeError(self.name)  # which tells the dataclass that the field has no default
        return Sentence(vars(study)[self.name])

    def __set__(self, study: object, text: Text) -> None:
        vars(study)[self.name] = text


def sentences(*texts: Text | None) -> Message:
    """Join several sentences into one message, skipping any that are None."""
    parts = {f"part{number}": text for number, text in enumerate(texts) if text}
    return Message(" ".join(f"{{{name}}}" for name in parts), parts)


class Scope(NamedTuple):
    """The results, rules and games that a study looked at.

    `list` is empty if the games are on a single unnamed list, or on all lists.
    """

    results: Text
    rules: tuple[Text, ...]
    list: str
    since: date | None
    until: date | None
    games: int

    @property
    def games_text(self) -> Message:
        """The number of games, with their first and last day."""
        games = counted("{n:,} game", "{n:,} games", self.games)
        if self.since and self.until:
            return msg("{games} from {since} to {until}", games=games, since=self.since, until=self.until)
        return games

    @property
    def text(self) -> Message:
        """The scope in words."""
        return sentences(
            msg("Checked on {games}.", games=self.games_text),
            describe_list(self.list) if self.list else None,
            msg("Rules: {rules}.", rules=[msg("“{name}”", name=label) for label in self.rules]),
            msg("Results: {results}.", results=self.results),
        )

    def __str__(self) -> str:
        return str(self.text)


def describe_list(name: str) -> Message:
    """Return the sentence that names a rating list."""
    return msg("List: {name}.", name=WORDS.get(name, name))


class Estimate(NamedTuple):
    """A value with its confidence interval. The bounds are NaN if there are too few games to give one."""

    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether the interval excludes zero."""
        return bool(self.low > 0 or self.high < 0)

    @property
    def reach(self) -> float:
        """The largest size that the interval allows."""
        return max(abs(self.low), abs(self.high))

    def times(self, factor: float) -> "Estimate":
        """Return the estimate multiplied by a factor, with its bounds kept in order."""
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)


NO_ESTIMATE = Estimate(nan, nan, nan)


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """The answer to one question.

    Attributes:
        title: The question, or what the table shows.
        finding: The answer in a sentence or two.
        table: The figures. An estimate has the columns `low` and `high`.
        draw: Makes the study's chart, if it has one.
        facts: Further results that only some studies have, such as the book that `tune` chooses.
        clear: True only if the data support what the finding claims.
        scope: The results, rules and games that were looked at.
        estimate: The figure that the finding quotes, with its interval.
    """

    title: _SentenceField = _SentenceField()
    finding: _SentenceField = _SentenceField()
    table: pd.DataFrame  # type: ignore[misc]
    _: KW_ONLY
    draw: Callable[["Study"], Spec] | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)
    clear: bool = False
    scope: Scope | None = None
    estimate: Estimate | None = None

    @property
    def low(self) -> float | None:
        return self.estimate.low if self.estimate else None

    @property
    def high(self) -> float | None:
        return self.estimate.high if self.estimate else None

    def __repr__(self) -> str:
        return "\n".join(str(part) for part in (self.title, self.finding, self.scope, self.table) if part is not None)

    def _repr_html_(self) -> str:
        table = with_headings(self.table).to_html(index=False, max_rows=12, na_rep="")
        scope = f"<p><small>{escape(str(self.scope))}</small></p>" if self.scope else ""
        return (
            f'<div class="tex2jax_ignore"><b>{escape(self.title)}</b><p>{escape(self.finding)}</p>{table}{scope}</div>'
        )


class HasOverview(ABC):
    """The base class of results with several parts, which can be used wherever a study is expected."""

    @property
    @abstractmethod
    def overview(self) -> Study:
        """The study that stands for the whole result on a page, in a chart or in a report."""

    @property
    def title(self) -> Sentence:
        return self.overview.title

    @property
    def finding(self) -> Sentence:
        return self.overview.finding

    @property
    def table(self) -> pd.DataFrame:
        return self.overview.table

    @property
    def clear(self) -> bool:
        return self.overview.clear

    @property
    def scope(self) -> Scope | None:
        return self.overview.scope

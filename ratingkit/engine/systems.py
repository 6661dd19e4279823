"""The interface between shared code and a rating system's folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import NamedTuple

import pandas as pd

from ratingkit.engine.engine import Converted, Engine
from ratingkit.engine.explanation.cells import SheetLine
from ratingkit.engine.explanation.steps import HeadingAndSteps, JournalLine, WorkingStep
from ratingkit.engine.journal import KINDS
from ratingkit.expressions.program import Value
from ratingkit.history import History
from ratingkit.kernel import Floats
from ratingkit.rules import RuleBook
from ratingkit.text.language import Message


class Wording(NamedTuple):
    """How to present one kind of journal line: its steps, the names of its figures, and its spreadsheet formulas."""

    steps: Callable[[JournalLine], HeadingAndSteps]
    figures: Sequence[str] = ()
    cells: Callable[[SheetLine], dict[str, str]] | None = None


def rename_fields(figures: Sequence[str], **columns: str) -> list[str]:
    """A record's field names, renamed to columns of the working. The usual columns are `own`, `against` and `score`."""
    return [columns.get(name, name) for name in figures]


class Reason(NamedTuple):
    """Why a played game is not rated, with the keys of the rules responsible. A `noted` one is counted in the notes."""

    text: Message
    keys: tuple[str, ...] = ()
    noted: bool = False
    step: Callable[[float, float, float], WorkingStep] | None = None
    """Builds the explanation's step for one player, from their rating, the opponent's and their score."""


class Template(NamedTuple):
    """The columns of a blank workbook, beyond those that every book has."""

    games: Sequence[str] = ()
    players: Sequence[str] = ()


class Scores(NamedTuple):
    """The first player's result in each row of an event, for standings: `points` out of `stake`, and a tie-break."""

    points: Floats
    stake: Floats
    lead: Floats


class Sweep(NamedTuple):
    """A system's fast way to score many variants of a book in one pass over the games."""

    fits: Callable[[History, RuleBook, Sequence[str]], bool]
    """Whether it can vary these keys of a book."""
    sums: Callable[[History, Sequence[RuleBook], int, int], Floats]
    """For each book, the sums of log loss and Brier score from one row up to another, and of all movement."""


class RemedyKeys(NamedTuple):
    """The keys of the rules that a check-up may change to mend a problem, beside the K and the start."""

    advantage: str | None = None
    junior_k: str | None = None
    newcomer_k: str | None = None
    season_return: str | None = None
    season_mean: str | None = None
    usual_k: float = 0
    """The K that juniors and newcomers have while those rules are not set."""


@dataclass(frozen=True)
class System:
    """A rating system's engine, wordings and capabilities, as returned by `system(book)` in its `system.py`."""

    engine: type[Engine]
    wordings: Mapping[int, Wording]
    """By the journal's kind of line. Conversions, decisions and users' own rules are worded for every book."""
    sheet: Sequence[str] = ()
    """The figures of the working, in order. A spreadsheet shows them all, and a page those of `printed_columns`."""
    intermediate: Sequence[str] = ("gap",)
    """Figures that follow from the others, and that a page has no room for."""
    multipliers: Sequence[str] = ()
    """Figures that do nothing while they are 1."""
    reasons: Mapping[int, Reason] = field(default_factory=dict)
    template: Template = field(default_factory=Template)
    also_reads: Sequence[str] = ()
    """Columns that it reads, and that the template leaves out."""
    sample: str = "club"
    """The name of a history in `SAMPLES` that has the columns this system needs."""
    forecasts: bool = True
    """Whether a gap gives an expected score, so that ratings measure strength."""
    k_key: str | None = None
    """The rule that scales every change."""
    remedy_keys: RemedyKeys = field(default_factory=RemedyKeys)
    whole_events: bool = False
    """Whether an event is rated only once it is over."""
    own_list_days: bool = False
    """Whether lists are published on set days. A run's default day is then the first that counts every game."""
    prizes: bool = False
    """Whether it reads awards, and takes an event with a category and no format for a knockout."""
    not_carried: Message | None = None
    """What is lost by continuing from a rating list instead of from an approval."""
    scores: Callable[[History, RuleBook], Scores] | None = None
    """How one event's rows score in the standings, if not by their results."""
    sweep: Sweep | None = None
    why_unrated: Callable[[Mapping[str, Value], Mapping[int, list[float]]], Message] | None = None
    """Why one event gave a player no first rating, from the rules and the working of each kind of line that it left."""

    @property
    def width(self) -> int:
        """The largest number of figures in a journal line, including its change."""
        return 1 + max([len(Converted._fields), *(len(wording.figures) for wording in self.wordings.values())])

    def kind_name(self, kind: int) -> str:
        """What this book's ledger calls a kind of journal line."""
        return self.engine.kind_names.get(kind, KINDS[kind])

    def reads(self, column: str) -> bool:
        """Whether the book takes figures from a column, beyond those that every book has."""
        read = (*self.template.games, *self.template.players, *self.also_reads)
        return column.casefold() in map(str.casefold, read)

    def printed_columns(self, working: pd.DataFrame) -> list[str]:
        """The columns of `sheet` that a page shows for these lines: those that affect a change."""

        def has_effect(name: str) -> bool:
            neutral = 1 if name in self.multipliers else 0
            return bool((working[name].dropna() != neutral).any())

        return [name for name in self.sheet if name not in self.intermediate and has_effect(name)]


def system_of(book: RuleBook) -> System:
    """A book's system, whose folder is loaded when it is first needed.

    >>> from ratingkit import load_rules
    >>> system_of(load_rules("fshr")).whole_events
    True
    """
    system: System = import_module(f"ratingkit.books.{book.system}.system").system(book)
    return system

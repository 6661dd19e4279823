"""The parts of an explanation, and the steps that several books share. They put recorded figures into words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ratingkit import formulas
from ratingkit.days import day_date
from ratingkit.engine import journal
from ratingkit.engine.engine import Converted, Engine
from ratingkit.engine.schedule import is_on_side
from ratingkit.expressions.program import Value
from ratingkit.rules import Conversion
from ratingkit.rules.differences import conversion_formula
from ratingkit.rules.rule import SampledCurve
from ratingkit.text.headings import WORDS
from ratingkit.text.language import MOST_DECIMALS, Message, Precise, Text, counted, msg

W = TypeVar("W")


class WorkingStep(NamedTuple):
    """One row of an explanation. `keys` names the rules and assumptions that its value depends on."""

    label: Text
    value: Text
    keys: tuple[str, ...] = ()


class Opponent(Message):
    """The part of a heading that names the opponent. It also knows the player's own `score`."""

    @classmethod
    def named(cls, name: str, score: float) -> "Opponent":
        words = msg("against {name}", name=name, score=score)
        return cls(words.template, words.arguments)

    @property
    def name(self) -> str:
        return str(self.arguments["name"])

    @property
    def score(self) -> object:
        return self.arguments["score"]


Part = Text | date | None
HeadingAndSteps = tuple[list[Part], list[WorkingStep]]
"""A line in words: the parts of its heading, and the steps under it."""


@dataclass(frozen=True)
class JournalLine:
    """One line of the journal, with the context needed to explain it."""

    engine: Engine
    day: int
    seat: int
    kind: int
    row: int
    edition: int
    figures: list[float]

    @property
    def rules(self) -> Mapping[str, Value]:
        """The values of the rules that were in force."""
        return self.engine.book.timeline[self.edition].values

    @property
    def change(self) -> float:
        return self.figures[0]

    def working(self, record_type: type[W]) -> W:
        """The line's recorded figures, as the named tuple that the loop wrote."""
        return record_type(*self.figures[1 : 1 + len(record_type._fields)])  # type: ignore[attr-defined]

    def cell(self, column: str) -> Any:
        """A cell of the line's row of the games, or None."""
        return self.engine.history.cell(column, self.row) if self.row >= 0 else None

    @cached_property
    def side(self) -> str:
        """The player's side in the row: "1" or "2"."""
        pairings = self.engine.pairings
        return "1" if is_on_side(pairings, pairings.first[self.row], self.seat) else "2"

    @property
    def date(self) -> date | None:
        return day_date(self.day) if self.engine.history.dated else None

    def game_heading(self) -> list[Part]:
        """The parts of a game's heading: its date, its event, the opponent, and whether it was a forfeit."""
        opponent = self.cell("player2" if self.side == "1" else "player1")
        day = day_date(self.engine.pairings.day[self.row]) if self.engine.history.dated else None
        result = float(self.engine.pairings.result[self.row])
        score = result if self.side == "1" else 1 - result
        forfeit = None if self.cell("played") else WORDS["forfeit"]
        return [day, self.cell("event"), Opponent.named(opponent, score) if opponent else None, forfeit]


def arithmetic(template: str, /, **arguments: object) -> Message:
    """A message that holds only arithmetic, so that it needs no translation, only local number formats."""
    return Message(template, arguments)


def multiplying_out(result: float, formula: Callable[..., float], *figures: float) -> list[Precise]:
    """Round the figures to the fewest decimals, four or more, at which `formula` of them gives the printed result.

    A product that ends in exactly a half does not count, since a reader might round it either way.

    >>> multiplying_out(33.96082, lambda expected: 40 * (1 - expected), 0.1509795572)
    [0.15098]
    """
    for decimals in range(4, MOST_DECIMALS + 1):
        rounded = [Precise(round(figure, decimals)) for figure in figures]
        if abs(formula(*rounded) - round(result, 4)) < 0.00005 - formulas.TOLERANCE:
            break
    return rounded


def join_parts(*parts: Text | None) -> Message:
    """One message that lists the parts that are not empty."""
    return arithmetic("{parts}", parts=[part for part in parts if part])


def games_text(count: float) -> Message:
    """A count of games in words, such as "9 games"."""
    return counted("{n:,} game", "{n:,} games", int(count))


def gap_step(rating: float, opponent: float, capped_gap: float, advantage: float = 0) -> WorkingStep:
    """The step that shows the rating gap, with any advantage, and the capped gap if that differs."""
    gap = rating - opponent + advantage
    value = arithmetic("{own} − {other} = {gap:+}", own=rating, other=opponent, gap=gap)
    keys: list[str] = []
    if advantage:
        value = msg("{own} − {other} {advantage:+} (advantage) = {gap:+}", **value.arguments, advantage=advantage)
        keys = ["advantage"]
    if abs(gap - capped_gap) > formulas.TOLERANCE:
        value = join_parts(value, msg("counted as {gap:+}", gap=capped_gap))
        keys += ["cap", "cap_once"]
    return WorkingStep(msg("Gap"), value, tuple(keys))


def printed_step(line: JournalLine, rating: float, opponent: float) -> Iterator[WorkingStep]:
    """Yield a step for each side whose printed rating differs from the one that was used."""
    sides = (line.side, rating), ("2" if line.side == "1" else "1", opponent)
    for side, used in sides:
        printed = line.cell("rating" + side)
        if printed is not None and abs(printed - used) >= 0.5 and used != line.cell("national_start" + side):
            value = msg(
                "the file has {printed} for {name}, but {used} is used",
                printed=printed,
                name=line.cell("player" + side),
                used=used,
            )
            yield WorkingStep(msg("Rating in the file"), value, ("printed_ratings",))


def expectation_step(
    line: JournalLine, gap: float, expected: float, key: str = "expectation", label: Text = ""
) -> WorkingStep:
    """The step that shows how the curve or table of the rule `key` turns a gap into an expected score."""
    curve, rules = line.rules[key], line.rules
    keys: tuple[str, ...] = (key,)
    if (table := line.engine.book.table_of(curve)) is not None:
        row = int(formulas.table_row(gap, table))
        start = table[row][0]
        span = (
            arithmetic("{a}–{b}", a=start, b=np.ceil(table[row + 1][0]) - 1)
            if row + 1 < len(table)
            else msg("{gap} and over", gap=start)
        )
        value = msg("table row {span}: {percent}%", span=span, percent=Precise(100 * expected))
    elif isinstance(curve, SampledCurve):
        value = msg("the function {name}: {expected}", name=curve.function, expected=expected)
    else:
        scale, template = {
            "logistic": ("scale", "1 / (1 + 10^({against} / {scale})) = {expected}"),
            "normal": ("sigma", "Φ({gap} / {scale}) = {expected}"),
            "linear": ("linear_span", "{half} + {gap} / {scale} → {expected}"),
        }[curve]
        value = arithmetic(template, gap=gap, against=-gap, scale=rules[scale], expected=expected, half=0.5)
        keys += (scale,)
    return WorkingStep(label or msg("Expected"), value, keys)


def change_step(
    line: JournalLine,
    k: Text | float,
    score: Text | float,
    expected: float,
    members: float = 1,
    keys: tuple[str, ...] = ("k",),
) -> WorkingStep:
    """The step that shows K × (score − expected), divided among a team's members if there are several.

    Its figures come from `multiplying_out`, as do the same ones in the steps above it.
    """
    value = arithmetic("{k} × ({score} − {expected})", k=k, score=score, expected=expected)
    if members > 1:
        value = arithmetic("{change} / {members}", change=value, members=members)
        keys = (*keys, "team_rating")
    return WorkingStep(msg("Change"), arithmetic("{working} = {change:+}", working=value, change=line.change), keys)


def rating_step(before: float, after: float, label: Text = "") -> WorkingStep:
    return WorkingStep(label or msg("Rating"), arithmetic("{before} → {after}", before=before, after=after))


def transition_steps(line: JournalLine, why: Text, *keys: str) -> HeadingAndSteps:
    """The heading and step of a line that takes the rating from one value to another."""
    transition = line.working(journal.Transition)
    return [line.date, why], [
        rating_step(transition.before, transition.after, line.engine.rating_label)._replace(keys=keys)
    ]


def conversion(line: JournalLine) -> HeadingAndSteps:
    """The heading and steps of a one-off conversion."""
    working = line.working(Converted)
    formula = conversion_formula(
        Conversion(day_date(line.day), working.shift, working.factor, working.below, working.share)
    )
    steps = [
        WorkingStep(msg("Rule"), formula, ("conversion_share",)),
        rating_step(float(working.before), float(working.after)),
    ]
    return [line.date, msg("One-off conversion")], steps


def common_steps(line: JournalLine) -> HeadingAndSteps:
    """The heading and steps of a line that any book can have: a conversion, a decision or a user's adjustment."""
    if line.kind == journal.CONVERSION:
        return conversion(line)
    if line.kind == journal.DECISION:
        return transition_steps(line, msg("Decision of the commission"))
    return transition_steps(line, line.engine.book.adjustments[line.kind - len(journal.KINDS)].name)

"""The parts of an explanation, and the steps that several books share. They word the ledger, and compute nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ratingkit import formulas
from ratingkit.days import day_date
from ratingkit.engine.engine import Engine
from ratingkit.engine.schedule import member, side_size
from ratingkit.rules.rule import Sampled
from ratingkit.text.headings import WORDS
from ratingkit.text.language import Message, Text, msg

W = TypeVar("W")


class Step(NamedTuple):
    """`keys` are the rules and assumptions that the figure depends on."""

    label: Text
    value: Text
    keys: tuple[str, ...] = ()


@dataclass(frozen=True)
class Line:
    """One line of the journal, with what is needed to word it."""

    engine: Engine
    day: int
    seat: int
    kind: int
    row: int
    rules: Mapping[str, Any]
    figures: list[float]

    @property
    def change(self) -> float:
        return self.figures[0]

    def working(self, shape: type[W]) -> W:
        return shape(*self.figures[1 : 1 + len(shape._fields)])  # type: ignore[attr-defined]

    def cell(self, column: str) -> Any:
        """A cell of the line's row of the games, or None."""
        games = self.engine.history.games
        value = games[column].array[self.row] if column in games and self.row >= 0 else None
        return None if value != value else value

    @property
    def side(self) -> str:
        """Whether the player is in the row's column "1" or "2"."""
        pairings = self.engine.pairings
        first = pairings.first[self.row]
        return "1" if any(member(pairings, first, at) == self.seat for at in range(side_size(pairings, first))) else "2"

    @property
    def date(self) -> date | None:
        return day_date(self.day) if self.engine.history.dated else None

    def game_heading(self) -> list[Any]:
        """The game's own day, its event and the opponent."""
        opponent = self.cell("player2" if self.side == "1" else "player1")
        day = self.cell("date").date() if self.engine.history.dated else None
        forfeit = [] if self.cell("played") else [WORDS["forfeit"]]
        return [day, self.cell("event"), msg("against {name}", name=opponent), *forfeit]


def figures(template: str, /, **arguments: object) -> Message:
    """Arithmetic, which reads the same in every language but for its numbers."""
    return Message(template, arguments)


def joined(*parts: Text | None) -> Message:
    return figures("{parts}", parts=[part for part in parts if part])


def gap_step(line: Line, own: float, other: float, counted: float, advantage: float = 0) -> Iterator[Step]:
    gap = own - other + advantage
    if advantage:
        value = msg(
            "{own} − {other} {advantage:+} (advantage) = {gap:+}", own=own, other=other, advantage=advantage, gap=gap
        )
    else:
        value = figures("{own} − {other} = {gap:+}", own=own, other=other, gap=gap)
    capped = abs(gap - counted) > 1e-9
    keys = ("advantage",) * bool(advantage) + ("cap", "cap_once") * capped
    yield Step(msg("Gap"), joined(value, msg("counted as {gap:+}", gap=counted) if capped else None), keys)


def printed_step(line: Line, own: float, other: float) -> Iterator[Step]:
    """Where a rating printed beside the game is not the one used."""
    sides = (line.side, own), ("2" if line.side == "1" else "1", other)
    for side, used in sides:
        if (printed := line.cell("rating" + side)) is not None and abs(printed - used) >= 0.5:
            value = msg(
                "{printed} for {name}, but {used} is used", printed=printed, name=line.cell("player" + side), used=used
            )
            yield Step(msg("Printed rating"), value, ("printed_ratings",))


def expectation_step(line: Line, gap: float, expected: float, key: str = "expectation", label: Text = "") -> Step:
    curve, rules = line.rules[key], line.rules
    keys: tuple[str, ...] = (key,)
    if (table := line.engine.book.table_of(curve)) is not None:
        at = int(formulas.table_row(gap, table))
        start = table[at][0]
        span = (
            figures("{a}–{b}", a=start, b=np.ceil(table[at + 1][0]) - 1)
            if at + 1 < len(table)
            else msg("{gap} and over", gap=start)
        )
        value = msg("table row {span}: {percent}%", span=span, percent=100 * expected)
    elif isinstance(curve, Sampled):
        value = msg("the function {name}: {expected}", name=curve.function, expected=expected)
    else:
        scale, template = {
            "logistic": ("scale", "1 / (1 + 10^({against} / {scale})) = {expected}"),
            "normal": ("sigma", "Φ({gap} / {scale}) = {expected}"),
            "linear": ("linear_span", "{half} + {gap} / {scale} → {expected}"),
        }[curve]
        value = figures(template, gap=gap, against=-gap, scale=rules[scale], expected=expected, half=0.5)
        keys += (scale,)
    return Step(label or msg("Expected"), value, keys)


def change_step(
    line: Line, k: Any, score: Any, expected: float, members: float = 1, keys: tuple[str, ...] = ("k",)
) -> Step:
    template = "{k} × ({score} − {expected})" + " / {members}" * (members > 1) + " = {change:+}"
    value = figures(template, k=k, score=score, expected=expected, members=members, change=line.change)
    return Step(msg("Change"), value, keys + ("team_rating",) * (members > 1))


def rating_step(before: float, after: float, label: Text = "") -> Step:
    return Step(label or msg("Rating"), figures("{before} → {after}", before=before, after=after))

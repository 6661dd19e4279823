"""A tournament told player by player, as a TRF or a crosstable tells it, turned into games."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.names import name_keys
from ratingkit.history.table import Fault, Table
from ratingkit.history.vocabulary import player_id
from ratingkit.text.language import Message, Text, msg

_OTHER_SIDE = {"1": "0", "0": "1", "=": "=", "+": "-", "-": "+", "W": "L", "L": "W", "D": "D", "": ""}
_RESULTS = {"1": "1", "0": "0", "=": "=", "+": "+-", "-": "-+", "W": "1", "L": "0", "D": "=", "": "*"}
_BYES = {**dict.fromkeys("1+WFU", "1"), **dict.fromkeys("=DH", "="), **dict.fromkeys("0-LZ", "0")}
MARKS = {*_OTHER_SIDE, *_BYES}


class Cell(NamedTuple):
    """One game from one side. The mark is TRF's, or a match score. Opponent 0 is nobody."""

    turn: int
    opponent: int
    mark: str
    colour: str = ""


@dataclass
class Card:
    """One player's line."""

    row: int
    number: int
    name: str
    details: dict[str, str]
    cells: list[Cell] = field(default_factory=list)


def tournament(
    place: Text,
    cards: list[Card],
    of_event: Mapping[str, Any],
    faults: list[Fault],
    dates: Mapping[int, date | None] | None = None,
) -> Table:
    """Each game once, by round, where both players' lines agree. A grid has cycles where others have rounds."""
    _check_people(place, cards)
    by_number = {card.number: card for card in cards}
    grid = of_event.get("format") == "round-robin" and dates is None
    sides = {(card.number, cell.turn, cell.opponent): cell for card in cards for cell in card.cells}
    games = []
    for card in cards:
        for cell in card.cells:
            other = by_number.get(cell.opponent)
            answer = sides.get((cell.opponent, cell.turn, card.number))
            if cell.opponent and (problem := _disagreement(card, cell, other, answer)):
                faults.append(Fault(place, [card.row], problem))
            elif (game := _game(card, cell, other, answer)) is not None:
                games.append({"row": card.row, "round": cell.turn, **game})
    names = ["row", "round", "player1", "player2", "result", "unplayed", "rating1", "rating2", "id1", "id2"]
    frame = pd.DataFrame(games, columns=names).sort_values("round", kind="stable").set_index("row")
    if dates is not None:
        frame["date"] = frame["round"].map(dates)
    frame = frame.assign(**{name: value for name, value in of_event.items() if value})
    empty = [name for name in names[5:] if frame[name].replace("", None).isna().all()]
    people = pd.DataFrame([{"player": card.name, **card.details, "rating": ""} for card in cards])
    frame = frame.drop(columns=[*empty, *["round"] * grid])
    return Table("games", place, frame, people=people.drop(columns="rating"), faults=faults)


def _check_people(place: Text, cards: list[Card]) -> None:
    seen: dict[object, Card] = {}
    for card, key in zip(cards, name_keys([card.name for card in cards]).to_pylist(), strict=True):
        for mark in (card.number, player_id(card.details.get("id", "")) or ("name", key)):
            if (twin := seen.setdefault(mark, card)) is not card:
                problem = msg(
                    '{place}, rows {first} and {second}: "{name}" shares a number, an id or a name with another '
                    "player. Give each their own.",
                    place=place,
                    first=twin.row,
                    second=card.row,
                    name=card.name,
                )
                raise InputError(problem)


def _disagreement(card: Card, cell: Cell, other: Card | None, answer: Cell | None) -> Message | None:
    if other is None:
        return msg("opponent {number} is not in the table: it was cut short. Export all of it.", number=cell.opponent)
    if other is card:
        return msg('"{name}" plays against themselves. Correct one of the names.', name=card.name)
    mirrored = ":".join(cell.mark.split(":")[::-1]) if ":" in cell.mark else _OTHER_SIDE.get(cell.mark)
    agreed = answer and (answer.mark == mirrored or answer.mark == cell.mark == "-")
    if answer and agreed and not (cell.colour and cell.colour == answer.colour):
        return None
    return msg(
        'the game of {name} and {other} is "{own}" here, and "{theirs}" in row {row}. Make the two agree.',
        name=card.name,
        other=other.name,
        own=f"{cell.colour} {cell.mark}".strip(),
        theirs=f"{answer.colour} {answer.mark}".strip() if answer else "",
        row=other.row,
    )


def _game(card: Card, cell: Cell, other: Card | None, answer: Cell | None) -> dict[str, str] | None:
    """The game, from the line of whoever had White, or else comes first."""
    if other is None or answer is None:
        return {**_side(card, "1"), "result": _BYES[cell.mark]} if cell.mark in _BYES else None
    colours = {"w": 0, "": 1, "b": 2}
    if (colours[cell.colour], card.number) > (colours[answer.colour], other.number):
        return None
    result = "--" if cell.mark == answer.mark == "-" else _RESULTS.get(cell.mark, cell.mark)
    unplayed = "not rated" if cell.mark in ("W", "D", "L") else ""
    return {**_side(card, "1"), **_side(other, "2"), "result": result, "unplayed": unplayed}


def _side(card: Card, side: str) -> dict[str, str]:
    return {"player" + side: card.name, **{key + side: card.details.get(key, "") for key in ("rating", "id")}}

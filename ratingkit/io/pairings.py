"""A tournament told player by player, as a TRF or a crosstable tells it, turned into games."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.names import name_keys
from ratingkit.io.table import Fault, Table, frame_of
from ratingkit.io.vocabulary import is_nobody, player_id
from ratingkit.text.language import Message, Text, msg

_OTHER_SIDE = {"1": "0", "0": "1", "=": "=", "+": "-", "-": "+", "W": "L", "L": "W", "D": "D", "": ""}
_RESULTS = {"1": "1", "0": "0", "=": "=", "+": "+-", "-": "-+", "W": "1", "L": "0", "D": "=", "": "*"}
_BYES = {**dict.fromkeys("1+WFU", "1"), **dict.fromkeys("=DH", "="), **dict.fromkeys("0-LZ", "0")}
_SCALES = [
    {"1": win, "=": draw, "0": loss} for win, draw, loss in ((1, 0.5, 0), (2, 1, 0), (3, 1, 0), (2, 1, 1), (3, 2, 1))
]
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
    points: str = ""
    """As the report prints them."""
    cells: list[Cell] = field(default_factory=list)


def tournament(
    place: Text,
    cards: list[Card],
    of_event: Mapping[str, str | date | None],
    faults: list[Fault],
    dates: Mapping[int, date | None] | None = None,
) -> Table:
    """Each game once, by round, where both players' lines agree. A grid has cycles where others have rounds."""
    cards, notes = _entrants(place, cards)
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
                games.append((cell.turn, card.row, game))
    games.sort(key=lambda game: game[0])
    columns: dict[str, list[object]] = {} if grid else {"round": [turn for turn, _, _ in games]}
    for name in ("player1", "player2", "result", "unplayed", "rating1", "rating2", "id1", "id2"):
        texts: list[object] = [game.get(name, "") for _, _, game in games]
        if any(texts) or name in ("player1", "player2", "result"):
            columns[name] = texts
    if dates is not None:
        columns["date"] = [dates[turn] for turn, _, _ in games]
    columns |= {name: [value] * len(games) for name, value in of_event.items() if value}
    people: dict[str, list[object]] = {"player": [card.name for card in cards]}
    people |= {
        name: [card.details[name] for card in cards] for own in cards[:1] for name in own.details if name != "rating"
    }
    table = Table("games", place, _frame(columns, [row for _, row, _ in games]), faults=faults)
    table.people = _frame(people, [card.row for card in cards])
    for note in (*notes, *(() if faults else _check_points(cards))):
        table.note(note)
    return table


def _frame(columns: Mapping[str, list[object]], rows: list[int]) -> pd.DataFrame:
    index = pd.Index(np.array(rows), dtype=int)
    return frame_of({name: np.array(own, object) for name, own in columns.items()}, index)


def _entrants(place: Text, cards: list[Card]) -> tuple[list[Card], list[Message]]:
    """The lines of real players, each once. A game against a dummy is a bye, whoever it is paired with."""
    dummies = {card.number for card in cards if is_nobody(card.name)}
    cards = [card for card in cards if card.number not in dummies]
    for card in cards:
        card.cells = [
            cell._replace(opponent=0) if cell.opponent in dummies or cell.mark in ("H", "F", "U", "Z") else cell
            for cell in card.cells
        ]
    seen: dict[object, Card] = {}
    notes, idle = [], set()
    keyed = zip(cards, name_keys([card.name for card in cards]).to_pylist(), strict=True)
    for card, key in sorted(keyed, key=lambda pair: not _has_played(pair[0])):
        for mark in (player_id(card.details.get("id", "")) or ("name", key), card.number):
            if (twin := seen.setdefault(mark, card)) is card:
                continue
            rows = {"first": min(twin.row, card.row), "second": max(twin.row, card.row), "name": card.name}
            if mark == card.number or _has_played(card):
                problem = msg(
                    '{place}, rows {first} and {second}: "{name}" shares a number, an id or a name with another '
                    "player. Give each their own.",
                    place=place,
                    **rows,
                )
                raise InputError(problem)
            notes.append(
                msg(
                    '"{name}" is entered twice, in rows {first} and {second}. The line with no games was passed over.',
                    **rows,
                )
            )
            idle.add(card.row)
            break
    return [card for card in cards if card.row not in idle], notes


def _has_played(card: Card) -> bool:
    return any(cell.opponent for cell in card.cells)


def _check_points(cards: list[Card]) -> Iterator[Message]:
    """A remark on players whose printed points are not those of their games, on the scale that fits most."""
    texts = [card.points.replace("½", ".5").replace(",", ".").replace(" ", "") for card in cards]
    printed = [(card, float(text)) for card, text in zip(cards, texts, strict=True) if re.fullmatch(r"\d*\.?\d+", text)]
    if not any(points for _, points in printed):
        return
    misfits = []
    for scale in (*_SCALES, None):
        sums = ((card, points, sum(_points(cell.mark, scale) for cell in card.cells)) for card, points in printed)
        misfits.append([own for own in sums if own[1] != own[2]])
        if not misfits[-1]:
            return
    wrong = min(misfits, key=len)
    players = [
        msg(
            "{name} (row {row}) has {printed} printed and {found} by the games",
            name=card.name,
            row=card.row,
            printed=points,
            found=found,
        )
        for card, points, found in wrong[:5]
    ]
    yield msg("The printed points differ from the games ({n:,}): {players}.", n=len(wrong), players=players)


def _points(mark: str, scale: Mapping[str, float] | None) -> float:
    """What a cell is worth. With no scale, a match counts for its own score."""
    if ":" in mark:
        own, other = map(float, mark.split(":"))
        if scale is None:
            return own
        mark = "=" if own == other else "1" if own > other else "0"
    return (scale or _SCALES[0])[_BYES[mark]] if mark in _BYES and mark not in "-Z" else 0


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

"""Convert a tournament with one line per player, as in a TRF or a crosstable, into a table of games."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import NATIONAL_STARTS
from ratingkit.io.table import Fault, Table, make_frame
from ratingkit.io.vocabulary import is_bye_name, player_id
from ratingkit.text.language import Message, Text, msg

_OPPONENT_MARKS = {"1": "0", "0": "1", "=": "=", "+": "-", "-": "+", "W": "L", "L": "W", "D": "D", "": ""}
_RESULTS = {"1": "1", "0": "0", "=": "=", "+": "+-", "-": "-+", "W": "1", "L": "0", "D": "=", "": "*"}
_BYES = {**dict.fromkeys("1+WFU", "1"), **dict.fromkeys("=DH", "="), **dict.fromkeys("0-LZ", "0")}
_POINT_SCALES = [
    {"1": win, "=": draw, "0": loss} for win, draw, loss in ((1, 0.5, 0), (2, 1, 0), (3, 1, 0), (2, 1, 1), (3, 2, 1))
]
MARKS = {*_OPPONENT_MARKS, *_BYES}


class Cell(NamedTuple):
    """One game as it appears on one player's line.

    `mark` is a TRF result code or a match score. Opponent 0 means that there is no opponent.
    """

    round: int
    opponent: int
    mark: str
    colour: str = ""


@dataclass
class Card:
    """A pairing card: one player's line of a report, with their details and games."""

    row: int
    number: int
    name: str
    details: dict[str, str]
    points: str = ""
    """The player's total, as the report prints it."""
    cells: list[Cell] = field(default_factory=list)


def tournament_table(
    place: Text,
    cards: list[Card],
    event_details: Mapping[str, str | date | None],
    faults: list[Fault],
    dates: Mapping[int, date | None] | None = None,
) -> Table:
    """Build a table with each game once, in round order. A game on which the two lines disagree is a fault.

    In a round-robin grid, a cell's round is its cycle, and the table gets no round column.
    """
    cards, notes = _entrants(place, cards)
    by_number = {card.number: card for card in cards}
    is_grid = event_details.get("format") == "round-robin" and dates is None
    cells = {(card.number, cell.round, cell.opponent): cell for card in cards for cell in card.cells}
    games = []
    for card in cards:
        for cell in card.cells:
            other = by_number.get(cell.opponent)
            other_cell = cells.get((cell.opponent, cell.round, card.number))
            if cell.opponent and (problem := _disagreement(card, cell, other, other_cell)):
                faults.append(Fault(place, [card.row], problem))
            elif (game := _game(card, cell, other, other_cell)) is not None:
                games.append((cell.round, card.row, game))
    games.sort(key=lambda game: game[0])
    columns: dict[str, list[object]] = {} if is_grid else {"round": [round_number for round_number, _, _ in games]}
    for name in ("player1", "player2", "result", "unplayed", "rating1", "rating2", "id1", "id2", *NATIONAL_STARTS):
        texts: list[object] = [game.get(name, "") for _, _, game in games]
        if any(texts) or name in ("player1", "player2", "result"):
            columns[name] = texts
    if dates is not None:
        columns["date"] = [dates[round_number] for round_number, _, _ in games]
    columns |= {name: [value] * len(games) for name, value in event_details.items() if value}
    people: dict[str, list[object]] = {"player": [card.name for card in cards]}
    people |= {
        name: [card.details[name] for card in cards]
        for first in cards[:1]
        for name in first.details
        if name not in ("rating", "national_start")
    }
    table = Table("games", place, _object_frame(columns, [row for _, row, _ in games]), faults=faults)
    table.first_side = "white" if any(cell.colour for cell in cells.values()) else ""
    table.people = _object_frame(people, [card.row for card in cards])
    for note in (*notes, *(() if faults else _check_points(cards))):
        table.note(note)
    return table


def _object_frame(columns: Mapping[str, list[object]], rows: list[int]) -> pd.DataFrame:
    index = pd.Index(np.array(rows), dtype=int)
    return make_frame({name: np.array(values, object) for name, values in columns.items()}, index)


def _entrants(place: Text, cards: list[Card]) -> tuple[list[Card], list[Message]]:
    """Return the cards without dummies and duplicate entries, and a note on each duplicate.

    A game against a dummy becomes a bye, whoever it is paired with.
    """
    dummies = {card.number for card in cards if is_bye_name(card.name)}
    cards = [card for card in cards if card.number not in dummies]
    for card in cards:
        card.cells = [
            cell._replace(opponent=0) if cell.opponent in dummies or cell.mark in ("H", "F", "U", "Z") else cell
            for cell in card.cells
        ]
    seen: dict[object, Card] = {}
    notes = []
    duplicate_rows = set()
    keyed = zip(cards, name_keys([card.name for card in cards]).to_pylist(), strict=True)
    for card, key in sorted(keyed, key=lambda pair: not _has_played(pair[0])):
        for identifier in (player_id(card.details.get("id", "")) or ("name", key), card.number):
            if (earlier := seen.setdefault(identifier, card)) is card:
                continue
            fields = {"first": min(earlier.row, card.row), "second": max(earlier.row, card.row), "name": card.name}
            if identifier == card.number or _has_played(card):
                problem = msg(
                    '{place}, rows {first} and {second}: "{name}" shares a number, an ID or a name with another '
                    "player. Give each their own.",
                    place=place,
                    **fields,
                )
                raise InputError(problem)
            notes.append(
                msg(
                    '"{name}" is entered twice, in rows {first} and {second}. The row with no games was skipped.',
                    **fields,
                )
            )
            duplicate_rows.add(card.row)
            break
    return [card for card in cards if card.row not in duplicate_rows], notes


def _has_played(card: Card) -> bool:
    return any(cell.opponent for cell in card.cells)


def _check_points(cards: list[Card]) -> Iterator[Message]:
    """Yield a note on players whose printed points differ from their games, on the best-fitting points scale."""
    texts = [card.points.replace("½", ".5").replace(",", ".").replace(" ", "") for card in cards]
    printed = [(card, float(text)) for card, text in zip(cards, texts, strict=True) if re.fullmatch(r"\d*\.?\d+", text)]
    if not any(points for _, points in printed):
        return
    mismatches = []
    for scale in (*_POINT_SCALES, None):
        sums = ((card, points, sum(_points(cell.mark, scale) for cell in card.cells)) for card, points in printed)
        mismatches.append([(card, points, total) for card, points, total in sums if points != total])
        if not mismatches[-1]:
            return
    wrong = min(mismatches, key=len)
    players = [
        msg(
            "{name} (row {row}) has {printed} in the table, but {found} by the games",
            name=card.name,
            row=card.row,
            printed=points,
            found=computed,
        )
        for card, points, computed in wrong[:5]
    ]
    yield msg(
        "Some players' points in the table do not add up from their games ({n:,}): {players}.",
        n=len(wrong),
        players=players,
    )


def _points(mark: str, scale: Mapping[str, float] | None) -> float:
    """Return the points for a result on a scale. With no scale, a match counts for the player's score in it."""
    if ":" in mark:
        scored, conceded = map(float, mark.split(":"))
        if scale is None:
            return scored
        mark = "=" if scored == conceded else "1" if scored > conceded else "0"
    return (scale or _POINT_SCALES[0])[_BYES[mark]] if mark in _BYES and mark not in "-Z" else 0


def _disagreement(card: Card, cell: Cell, other: Card | None, other_cell: Cell | None) -> Message | None:
    """Return the problem if a cell has no valid opponent or contradicts the opponent's cell, or else None."""
    if other is None:
        return msg(
            "opponent {number} is not in the table, so it seems to be cut short. Export the whole table.",
            number=cell.opponent,
        )
    if other is card:
        return msg('"{name}" plays against themselves. Correct one of the names.', name=card.name)
    mirrored = ":".join(cell.mark.split(":")[::-1]) if ":" in cell.mark else _OPPONENT_MARKS.get(cell.mark)
    agreed = other_cell and (other_cell.mark == mirrored or other_cell.mark == cell.mark == "-")
    if other_cell and agreed and not (cell.colour and cell.colour == other_cell.colour):
        return None
    return msg(
        'the game of {name} and {other} is "{own}" here, and "{theirs}" in row {row}. Make the two agree.',
        name=card.name,
        other=other.name,
        own=f"{cell.colour} {cell.mark}".strip(),
        theirs=f"{other_cell.colour} {other_cell.mark}".strip() if other_cell else "",
        row=other.row,
    )


def _game(card: Card, cell: Cell, other: Card | None, other_cell: Cell | None) -> dict[str, str] | None:
    """Return a cell's game as a row, or None if it is taken from the opponent's line.

    A game is taken from White's line, or without colours from the line with the lower number.
    """
    if other is None or other_cell is None:
        return {**_side_columns(card, "1"), "result": _BYES[cell.mark]} if cell.mark in _BYES else None
    colours = {"w": 0, "": 1, "b": 2}
    if (colours[cell.colour], card.number) > (colours[other_cell.colour], other.number):
        return None
    result = "--" if cell.mark == other_cell.mark == "-" else _RESULTS.get(cell.mark, cell.mark)
    unplayed = "not rated" if cell.mark in ("W", "D", "L") else ""
    return {**_side_columns(card, "1"), **_side_columns(other, "2"), "result": result, "unplayed": unplayed}


def _side_columns(card: Card, side: str) -> dict[str, str]:
    """Return a player's name, rating and id as the columns of side "1" or "2"."""
    details = {key + side: card.details.get(key, "") for key in ("rating", "id", "national_start")}
    return {"player" + side: card.name, **details}

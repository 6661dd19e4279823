"""Crosstables: round-robin grids, and Swiss tables from chess-results, Swiss-Manager and Swiss Perfect."""

import re
from collections.abc import Mapping
from itertools import takewhile, zip_longest
from pathlib import PurePath
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.history.cells import Unreadable
from ratingkit.history.origins import in_row
from ratingkit.history.vocabulary import COLUMNS, squeezed
from ratingkit.io.formats.trf import unreadable_cell
from ratingkit.io.pairings import Card, Cell, tournament
from ratingkit.io.results import read_result
from ratingkit.io.sheets import HEAD, Sheet
from ratingkit.io.table import Fault, Table
from ratingkit.io.titles import event_of
from ratingkit.io.vocabulary import name_columns, rating_column
from ratingkit.text.language import msg

_ROUND = re.compile(r"(?i)(\d{1,3}) ?[.-]? ?(?:й )?(?:rd|тур|round|runde)\.?|(?:rd|r|тур|round)\.? ?(\d{1,3})")
_NUMBERS = {"no", "sno", "nr", "n", "", "пп", "ном", "номер", "стном", "startno"}
_DETAILS = {"fed": "fed", "фед": "fed", "locid": "id"}
_MARKS = {"½": "=", "0.5": "=", "0,5": "=", ".5": "=", "1/2": "=", "W": "1", "D": "=", "L": "0", "1.0": "1", "0.0": "0"}
_COLOURS = {"w": "w", "б": "w", "b": "b", "s": "b", "ч": "b"}
_POINTS = {"pts", "points", "pt", "total", "score", "очки", "очк", "очков", "сумма", "итого", "всегоочков"}
_SWISS_CELL = re.compile(r"(?i)\d+ ?(:[WDL=+-]|:.F|[wbбч].?)")
_NUMBERED_NAME = re.compile(r"(\d{1,5})[.)]? +(?:(?:[WA]?[GIFC]M|NM) +)?(\D.*)")
_NOT_PLAYED = {"1": "+", "0": "-", "=": "D"}
_MARK = r"½|0[.,]5|1/2|[10=+-]"

Line = tuple[int, list[str]]
"""A player's row: its number, and its cells."""


class Layout(NamedTuple):
    start: int
    """The first row after the header."""
    header: list[str]
    names: list[int]
    games: dict[int, int]
    """The round or the opponent that each column stands for."""


def find_layout(sheet: Sheet, mapping: Mapping[str | int, str]) -> Layout | None:
    """The first row that has columns numbered from 1, with a column of names in it or just above it."""
    above: list[str] = []
    for position, row in enumerate(sheet.rows[:HEAD]):
        cells = [cell.strip() for cell in row[:3000]]
        rounds = {at: int(found[1] or found[2]) for at, cell in enumerate(cells) if (found := _ROUND.fullmatch(cell))}
        games = rounds or {at: int(cell) for at, cell in enumerate(cells) if re.fullmatch(r"\d{1,4}", cell)}
        turns = sorted(set(games.values()))
        # One column headed 1 is a crosstable only after the first round of a Swiss.
        below = (cell for own in sheet.rows[position + 1 : position + 4] for at in games for cell in own[at : at + 1])
        if (
            turns
            and (rounds or turns[1:] or any(map(_SWISS_CELL.fullmatch, below)))
            and turns == list(range(1, len(turns) + 1))
        ):
            for header in (cells, [own or upper for own, upper in zip_longest(cells, above, fillvalue="")]):
                chosen = [at for at, cell in enumerate(header) if mapping.get(squeezed(cell), "").startswith("player")]
                if names := chosen[:1] if len(chosen) == 1 else name_columns(header):
                    return Layout(position + 1, header, names, games)
        above = cells
    return None


def read_crosstable(sheet: Sheet, layout: Layout) -> Table:
    rows = [[cell.strip() for cell in row] for row in sheet.all_rows()]
    header, (lines, unnamed) = layout.header, _player_lines(sheet, rows, layout)
    swiss = any(_ROUND.fullmatch(header[at]) for at in layout.games) or any(
        _SWISS_CELL.fullmatch(cells[at]) for _, cells in lines for at in layout.games
    )
    numberings = _numberings(layout, lines)
    above = (row for row in rows[: layout.start - 1] if header[layout.names[0]] not in row)
    of_event = event_of(sheet.titles or [" ".join(dict.fromkeys(filter(None, row))) for row in above])
    own_name = sheet.name if sheet.name and not re.fullmatch(r"(?i)(sheet|лист) ?\d*", sheet.name) else ""
    of_event |= {
        "event": of_event["event"] or own_name or PurePath(sheet.file).stem,
        "event_file": f"{sheet.file} {sheet.name}".strip(),
        "format": None if swiss else "round-robin",
    }
    # The games may go by the start numbers or by the order of the rows: the right way is the one in which they agree.
    tables = []
    for numbers in numberings:
        cards, faults = _cards(sheet, layout, lines, numbers, swiss)
        tables.append(tournament(sheet.place, cards, of_event, faults))
        if not tables[-1].faults:
            break
    table = min(tables, key=lambda own: len(own.faults))
    table.faults += [
        Fault(sheet.place, [row], msg("there is no name. Write it, or delete the row.")) for row in unnamed
    ]
    table.names, table.titled = sheet.names, True
    table.passed = sum(map(any, rows)) - len(lines) - len(unnamed) - 1
    return table


def _numberings(layout: Layout, lines: list[Line]) -> list[list[int]]:
    """The ways in which the players may be numbered. A number that stands before a name is taken out of it."""
    at = layout.names[0]
    columns = [own for own, cell in enumerate(layout.header[:at]) if cell and squeezed(cell) in _NUMBERS]
    written = [[cells[own].rstrip(".") for _, cells in lines] for own in columns]
    numbered = [found for _, cells in lines if (found := _NUMBERED_NAME.fullmatch(cells[at]))]
    if len(numbered) == len(lines):
        written.insert(0, [found[1] for found in numbered])
        for (_, cells), found in zip(lines, numbered, strict=True):
            cells[at] = found[2]
    whole = [list(map(int, texts)) for texts in written if all(re.fullmatch(r"\d{1,5}", text) for text in texts)]
    return [*whole, list(range(1, len(lines) + 1))]


def _cards(
    sheet: Sheet, layout: Layout, lines: list[Line], numbers: list[int], swiss: bool
) -> tuple[list[Card], list[Fault]]:
    header = layout.header
    words = [squeezed(cell) for cell in header]
    details = {} if (rating := rating_column(header)) is None else {"rating": rating}
    for at, word in enumerate(words):
        name = _DETAILS.get(word) or COLUMNS["players"].get(word)
        if name in ("fed", "id", "birth_year"):
            details.setdefault(name, at)
    points = next((at for at, word in enumerate(words) if word in _POINTS), None)
    # A round may spread over the cells under an empty header: the opponent, the colour and the result.
    columns: dict[int, list[int]] = {}
    for at, turn in layout.games.items():
        blank = takewhile(lambda later: not header[later], range(at + 1, min(at + 3, len(header))))
        columns.setdefault(turn, []).extend([at, *blank])
    cards, faults = [], []
    for number, (row, cells) in zip(numbers, lines, strict=True):
        name = " ".join(cells[at] for at in layout.names).strip()
        card = Card(row, number, name, {detail: cells[at] for detail, at in details.items()})
        card.points = "" if points is None else cells[points]
        for turn, places in sorted(columns.items()):
            texts = [cells[at] for at in places]
            try:
                card.cells += _swiss_cell(turn, texts) if swiss else _grid_cells(turn, texts, number)
            except Unreadable as error:
                faults.append(Fault(sheet.place, [row], error.args[0]))
        cards.append(card)
    return cards, faults


def _player_lines(sheet: Sheet, rows: list[list[str]], layout: Layout) -> tuple[list[Line], list[int]]:
    """The rows that name a player, each with the row of a second cycle under it, and those with games but no name.

    A footer has no games, or one text merged across all its cells.
    """
    header, at, lines = layout.header, layout.names[0], list[Line]()
    unnamed = []
    for row, cells in enumerate(rows[layout.start :], layout.start + 1):
        cells = cells + [""] * (len(header) - len(cells))
        name = cells[at]
        if name == header[at] and lines and any(later[:1] == lines[0][1][:1] for later in rows[row : row + 1]):
            raise InputError(
                in_row(sheet.place, row, msg("another table begins here. Give each its own sheet or file."))
            )
        continues = lines and cells[: at + 1] in ([""] * (at + 1), lines[-1][1][: at + 1])
        if continues and any(re.fullmatch(r"[\d½=+:,. -]+", cells[game]) for game in layout.games):
            for game in layout.games:
                lines[-1][1][game] = f"{lines[-1][1][game] or '*'} {cells[game] or '*'}"
        elif name and name != header[at] and set(cells) - {"", name}:
            lines.append((row, cells))
        elif not name and any(_SWISS_CELL.fullmatch(cells[game]) for game in layout.games):
            unnamed.append(row)
    if not lines:
        raise InputError(msg("{place}: the crosstable has no players.", place=sheet.place))
    return lines, unnamed


def _swiss_cell(turn: int, texts: list[str]) -> list[Cell]:
    text = texts[0] if len(set(texts)) == 1 else "".join(texts)
    bare = re.sub("^--(?=.)", "-", re.sub("[–—−]", "-", "".join(text.split())))
    if bare in ("", ":", "-", "*"):
        return []
    if bye := re.fullmatch(r"-(½|0[.,]5|[10+-])|(0|1|½)", bare):
        return [Cell(turn, 0, _MARKS.get(bye[1] or bye[2], bye[1] or bye[2]))]
    game = re.fullmatch(rf"(?i)(\d{{1,5}})([wbsбч:])({_MARK}|[WDL])?([KF]?)", bare)
    if not game:
        raise Unreadable(unreadable_cell(text))
    mark = (game[3] or "").upper()
    mark = _MARKS.get(mark, mark)
    return [
        Cell(turn, int(game[1]), _NOT_PLAYED.get(mark, mark) if game[4] else mark, _COLOURS.get(game[2].lower(), ""))
    ]


def _grid_cells(opponent: int, texts: list[str], own: int) -> list[Cell]:
    marks = [mark for text in texts for mark in _grid_marks(text)] if opponent != own else []
    return [Cell(cycle, opponent, mark) for cycle, mark in enumerate(marks, 1) if mark]


def _grid_marks(text: str) -> list[str]:
    bare = re.sub("[–—−]", "-", text).replace(", ", " ")
    if not bare:
        return []
    if re.fullmatch(rf"(?:(?:{_MARK}|[*.]) *[ ;\n/] *)*(?:{_MARK}|[*.])|[10½=]{{2}}|[+-]{{2}}", bare):
        marks = re.findall(rf"{_MARK}|[*.]", bare)
        return ["" if mark in "*." else _MARKS.get(mark, mark) for mark in marks]
    if bare in _MARKS:
        return [_MARKS[bare]]
    if len(scores := re.findall(r"\d+:\d+", bare)) > 1 and re.fullmatch(r"[\d: ,;\n]+", bare):
        return scores
    result = read_result(bare)
    if result.first != result.first:
        raise Unreadable(unreadable_cell(text))
    return [f"{result.first:g}:{result.second:g}"]

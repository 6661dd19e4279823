"""Crosstables: round-robin grids, and Swiss tables from chess-results, Swiss-Manager and Swiss Perfect."""

import re
from collections.abc import Mapping
from itertools import takewhile, zip_longest
from pathlib import PurePath
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.history.formats.trf import unreadable_cell
from ratingkit.history.pairings import Card, Cell, tournament
from ratingkit.history.results import read_result
from ratingkit.history.sheets import HEAD, Sheet
from ratingkit.history.table import Fault, Table, Unreadable, in_row
from ratingkit.history.titles import event_of
from ratingkit.history.vocabulary import COLUMNS, name_columns, rating_column, squeezed
from ratingkit.text.language import msg

_ROUND = re.compile(r"(?i)(\d{1,3}) ?[.-]? ?(?:й )?(?:rd|тур|round|runde)\.?|(?:rd|r|тур|round)\.? ?(\d{1,3})")
_NUMBERS = {"no", "sno", "nr", "n", "", "пп", "ном", "номер", "стном", "startno"}
_DETAILS = {"fed": "fed", "фед": "fed", "locid": "id"}
_MARKS = {"½": "=", "0.5": "=", "0,5": "=", ".5": "=", "1/2": "=", "W": "1", "D": "=", "L": "0", "1.0": "1", "0.0": "0"}
_COLOURS = {"w": "w", "б": "w", "b": "b", "s": "b", "ч": "b"}
_MARK = r"½|0[.,]5|1/2|[10=+-]"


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
        if len(turns) > (not rounds) and turns == list(range(1, len(turns) + 1)):
            for header in (cells, [own or upper for own, upper in zip_longest(cells, above, fillvalue="")]):
                chosen = [at for at, cell in enumerate(header) if mapping.get(squeezed(cell), "").startswith("player")]
                if names := chosen[:1] if len(chosen) == 1 else name_columns(header):
                    return Layout(position + 1, header, names, games)
        above = cells
    return None


def read_crosstable(sheet: Sheet, layout: Layout) -> Table:
    rows = [[cell.strip() for cell in row] for row in sheet.all_rows()]
    header, lines = layout.header, _player_lines(sheet, rows, layout)
    swiss = any(_ROUND.fullmatch(header[at]) for at in layout.games) or any(
        re.fullmatch(r"(?i)\d+ ?(:[WDL=+-]|[wbбч].?)", cells[at]) for _, cells in lines for at in layout.games
    )
    words = [squeezed(cell) if cell else None for cell in header]
    numbered = next((at for at, word in enumerate(words[: layout.names[0]]) if word in _NUMBERS), None)
    written = [cells[numbered].rstrip(".") for _, cells in lines] if numbered is not None else []
    numbers = list(map(int, written)) if all(re.fullmatch(r"\d{1,5}", text) for text in written) else []
    details = {} if (rating := rating_column(header)) is None else {"rating": rating}
    for at, word in enumerate(words):
        name = _DETAILS.get(word or "") or COLUMNS["players"].get(word or "")
        if name in ("fed", "id", "birth_year"):
            details.setdefault(name, at)
    # A round may spread over the cells under an empty header: the opponent, the colour and the result.
    columns: dict[int, list[int]] = {}
    for at, turn in layout.games.items():
        blank = takewhile(lambda later: not header[later], range(at + 1, min(at + 3, len(header))))
        columns.setdefault(turn, []).extend([at, *blank])
    cards, faults = [], []
    for position, (row, cells) in enumerate(lines):
        number, name = numbers[position] if numbers else position + 1, " ".join(cells[at] for at in layout.names)
        card = Card(row, number, name.strip(), {detail: cells[at] for detail, at in details.items()})
        for turn, places in sorted(columns.items()):
            texts = [cells[at] for at in places]
            try:
                card.cells += _swiss_cell(turn, texts) if swiss else _grid_cells(turn, texts, number)
            except Unreadable as error:
                faults.append(Fault(sheet.place, [row], error.args[0]))
        cards.append(card)
    above = (row for row in rows[: layout.start - 1] if header[layout.names[0]] not in row)
    of_event = event_of(sheet.titles or [" ".join(dict.fromkeys(filter(None, row))) for row in above])
    own_name = sheet.name if sheet.name and not re.fullmatch(r"(?i)(sheet|лист) ?\d*", sheet.name) else ""
    of_event |= {
        "event": of_event["event"] or own_name or PurePath(sheet.file).stem,
        "event_file": f"{sheet.file} {sheet.name}".strip(),
        "format": None if swiss else "round-robin",
    }
    table = tournament(sheet.place, cards, of_event, faults)
    table.names, table.titled = tuple(filter(None, (sheet.name, PurePath(sheet.file).stem, sheet.file))), True
    return table


def _player_lines(sheet: Sheet, rows: list[list[str]], layout: Layout) -> list[tuple[int, list[str]]]:
    """The rows that name a player, each with the row of a second cycle under it, if there is one.

    A footer has no games, or one text merged across all its cells.
    """
    header, at, lines = layout.header, layout.names[0], list[tuple[int, list[str]]]()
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
    if not lines:
        raise InputError(msg("{place}: the crosstable has no players.", place=sheet.place))
    return lines


def _swiss_cell(turn: int, texts: list[str]) -> list[Cell]:
    text = texts[0] if len(set(texts)) == 1 else "".join(texts)
    bare = re.sub("^--(?=.)", "-", re.sub("[–—−]", "-", "".join(text.split())))
    if bare in ("", ":", "-", "*"):
        return []
    if bye := re.fullmatch(r"-(½|0[.,]5|[10+-])|(0|1|½)", bare):
        return [Cell(turn, 0, _MARKS.get(bye[1] or bye[2], bye[1] or bye[2]))]
    game = re.fullmatch(rf"(?i)(\d{{1,5}})([wbsбч:])({_MARK}|[WDL])?[KF]?", bare)
    if not game:
        raise Unreadable(unreadable_cell(text))
    mark = (game[3] or "").upper()
    return [Cell(turn, int(game[1]), _MARKS.get(mark, mark), _COLOURS.get(game[2].lower(), ""))]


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

"""Crosstables: round-robin grids, and Swiss tables from chess-results, Swiss-Manager and Swiss Perfect."""

import re
from pathlib import PurePath
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.history.dates import date_in
from ratingkit.history.pairings import Card, Cell, tournament
from ratingkit.history.results import read_result
from ratingkit.history.sheets import HEAD, Sheet
from ratingkit.history.table import Fault, Table, Unreadable
from ratingkit.history.trf import unreadable_cell
from ratingkit.history.vocabulary import COLUMNS, squeezed
from ratingkit.language import msg

_ROUND = re.compile(r"(?i)(\d{1,3}) ?[.-]? ?(?:й )?(?:rd|тур|round|runde)\.?|(?:rd|r|тур|round)\.? ?(\d{1,3})")
_NUMBERS = {"no", "sno", "nr", "n", "", "пп", "ном", "номер", "стном", "startno"}
_DETAILS = {"rtg": "rating", "rtgi": "rating", "elo": "rating", "fed": "fed", "фед": "fed", "locid": "id"}
_MARKS = {"½": "=", "0.5": "=", "0,5": "=", ".5": "=", "1/2": "=", "W": "1", "D": "=", "L": "0", "1.0": "1", "0.0": "0"}
_COLOURS = {"w": "w", "б": "w", "b": "b", "s": "b", "ч": "b"}
_MARK = r"½|0[.,]5|1/2|[10=+-]"
_BANNER = re.compile(
    r"(?i)chess-results|swiss-manager|last update|последнее обновление|crosstable|final ranking|starting rank"
    r"|^(итогов\w+|турнирная|стартов\w+|кросс)[ -]?(таблица|положение)"
)


class Layout(NamedTuple):
    header: int
    name: int
    games: dict[int, int]
    """The round or the opponent that each column stands for."""


def find_layout(sheet: Sheet) -> Layout | None:
    """The first row that has a column of names, and columns numbered from 1."""
    for position, cells in enumerate(sheet.rows[:HEAD]):
        cells = [cell.strip() for cell in cells[:3000]]
        names = [at for at, cell in enumerate(cells) if COLUMNS["players"].get(squeezed(cell[:80])) == "player"]
        rounds = {at: int(found[1] or found[2]) for at, cell in enumerate(cells) if (found := _ROUND.fullmatch(cell))}
        plain = {at: int(cell) for at, cell in enumerate(cells) if re.fullmatch(r"\d{1,4}", cell)}
        games = rounds or plain
        turns = sorted(set(games.values()))
        if names and len(turns) > (not rounds) and turns == list(range(1, len(turns) + 1)):
            return Layout(position, names[0], games)
    return None


def read_crosstable(sheet: Sheet, layout: Layout) -> Table:
    rows = [[cell.strip() for cell in row] for row in sheet.all_rows()]
    header = rows[layout.header]
    lines = _player_lines(rows, layout)
    if not lines:
        raise InputError(msg("{place}: the crosstable has no players.", place=sheet.place))
    swiss = any(_ROUND.fullmatch(header[at]) for at in layout.games) or any(
        re.fullmatch(r"(?i)\d+ ?(:[WDL=+-]|[wbбч].?)", cells[at]) for _, cells in lines for at in layout.games
    )
    words = [squeezed(cell) if cell else None for cell in header]
    numbered = next((at for at, word in enumerate(words[: layout.name]) if word in _NUMBERS), None)
    written = [cells[numbered].rstrip(".") for _, cells in lines] if numbered is not None else []
    numbers = list(map(int, written)) if all(re.fullmatch(r"\d{1,5}", text) for text in written) else []
    details: dict[str, int] = {}
    for at, word in enumerate(words):
        name = _DETAILS.get(word or "") or COLUMNS["players"].get(word or "")
        if name in ("rating", "fed", "id", "birth_year"):
            details.setdefault(name, at)
    cards, faults = [], []
    for position, (row, cells) in enumerate(lines):
        number = numbers[position] if numbers else position + 1
        card = Card(row, number, cells[layout.name], {name: cells[at] for name, at in details.items()})
        for turn in sorted(set(layout.games.values())):
            texts = [cells[at] for at, own in layout.games.items() if own == turn]
            try:
                card.cells += _swiss_cell(turn, texts[0]) if swiss else _grid_cells(turn, texts, number)
            except Unreadable as error:
                faults.append(Fault(sheet.place, [row], error.args[0]))
        cards.append(card)
    titles = sheet.titles or [" ".join(dict.fromkeys(filter(None, row))) for row in rows[: layout.header]]
    titles = [title for title in titles if title and not _BANNER.search(title)]
    own_name = sheet.name if sheet.name and not re.fullmatch(r"(?i)(sheet|лист) ?\d*", sheet.name) else ""
    of_event = {
        "event": titles[0] if titles else own_name or PurePath(sheet.file).stem,
        "event_file": f"{sheet.file} {sheet.name}".strip(),
        "date": next(filter(None, map(date_in, titles)), None),
        "format": None if swiss else "round-robin",
    }
    table = tournament(sheet.place, cards, of_event, faults)
    table.names = tuple(filter(None, (sheet.name, PurePath(sheet.file).stem, sheet.file)))
    return table


def _player_lines(rows: list[list[str]], layout: Layout) -> list[tuple[int, list[str]]]:
    """The rows that name a player. A footer has no games, or one text merged across all its cells."""
    header, lines = rows[layout.header], []
    for row, cells in enumerate(rows[layout.header + 1 :], layout.header + 2):
        cells = cells + [""] * (len(header) - len(cells))
        name = cells[layout.name]
        others = set(cells) - {"", name}
        if name and others and name != header[layout.name]:
            lines.append((row, cells))
    return lines


def _swiss_cell(turn: int, text: str) -> list[Cell]:
    bare = re.sub("[–—−]", "-", "".join(text.split()))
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
    bare = re.sub("[–—−]", "-", text)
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

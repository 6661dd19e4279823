"""Read crosstables: round-robin grids, and Swiss tables from chess-results, Swiss-Manager and Swiss Perfect."""

import math
import re
from itertools import product, takewhile, zip_longest
from pathlib import PurePath
from typing import NamedTuple

from ratingkit.errors import InputError
from ratingkit.history.cells import UnreadableCell
from ratingkit.history.origins import Origin, row_message
from ratingkit.history.vocabulary import COLUMNS, lookup_key
from ratingkit.io.formats.trf import unreadable_cell_message
from ratingkit.io.pairings import Card, Cell, tournament_table
from ratingkit.io.results import read_plain_result
from ratingkit.io.rivals import ask_which_column, distinct_readings
from ratingkit.io.roles import named_roles
from ratingkit.io.sheets import HEAD_ROWS, Sheet
from ratingkit.io.table import Fault, Table
from ratingkit.io.titles import event_from_titles
from ratingkit.io.vocabulary import name_columns, rating_columns, without_teams
from ratingkit.text.language import msg

_ROUND = re.compile(r"(?i)(\d{1,3}) ?[.-]? ?(?:й )?(?:rd|тур|round|runde)\.?|(?:rd|r|тур|round)\.? ?(\d{1,3})")
_NUMBER_HEADERS = {"no", "sno", "nr", "n", "", "пп", "ном", "номер", "стном", "startno"}
_DETAIL_HEADERS = {"fed": "fed", "фед": "fed", "locid": "id"}
_PLAIN_RATING_HEADERS = {"rating", "rtg", "рейтинг", "рейт"}
_MARKS = {"½": "=", "0.5": "=", "0,5": "=", ".5": "=", "1/2": "=", "W": "1", "D": "=", "L": "0", "1.0": "1", "0.0": "0"}
_COLOURS = {"w": "w", "б": "w", "b": "b", "s": "b", "ч": "b"}
_POINTS_HEADERS = {"pts", "points", "pt", "total", "score", "очки", "очк", "очков", "сумма", "итого", "всегоочков"}
_SWISS_CELL = re.compile(r"(?i)\d+ ?(:[WDL=+-]|:.F|[wbбч].?)")
_NUMBERED_NAME = re.compile(r"(\d{1,5})[.)]? +(?:(?:[WA]?[GIFC]M|NM) +)?(\D.*)")
_NOT_PLAYED = {"1": "+", "0": "-", "=": "D"}
_MARK = r"½|0[.,]5|1/2|[10=+-]"

Line = tuple[int, list[str]]
"""A player's row: its number, and its cells."""


class Shape(NamedTuple):
    """Where a crosstable keeps its players' names and their games."""

    start: int
    """The first row after the header."""
    header: list[str]
    names: list[int]
    """The columns that hold the player's name."""
    games: dict[int, int]
    """The round or the opponent that each column stands for."""
    rating: int | None = None
    """The column of the starting ratings."""


def find_shape(sheet: Sheet, origin: Origin) -> Shape | None:
    """Find a crosstable's header: the first row with columns numbered from 1, and a name column in it or just above."""
    above: list[str] = []
    for position, row in enumerate(sheet.rows[:HEAD_ROWS]):
        cells = [cell.strip() for cell in row[:3000]]
        rounds = {
            column: int(match[1] or match[2]) for column, cell in enumerate(cells) if (match := _ROUND.fullmatch(cell))
        }
        games = rounds or {column: int(cell) for column, cell in enumerate(cells) if re.fullmatch(r"\d{1,4}", cell)}
        numbers = sorted(set(games.values()))
        # One column headed 1 is a crosstable only after the first round of a Swiss.
        below = (
            cell
            for later in sheet.rows[position + 1 : position + 4]
            for column in games
            for cell in later[column : column + 1]
        )
        if (
            numbers
            and (rounds or numbers[1:] or any(map(_SWISS_CELL.fullmatch, below)))
            and numbers == list(range(1, len(numbers) + 1))
        ):
            for header in (cells, [lower or upper for lower, upper in zip_longest(cells, above, fillvalue="")]):
                mapped_columns = [
                    column
                    for column, cell in enumerate(header)
                    if origin.columns.get(lookup_key(cell), "").startswith("player")
                ]
                named = name_columns(header if origin.legacy else without_teams(header))
                if names := mapped_columns if len(mapped_columns) == 1 else named:
                    return Shape(position + 1, header, names, games)
        above = cells
    return None if origin.legacy else _grid_headed_by_names(sheet)


def _grid_headed_by_names(sheet: Sheet) -> Shape | None:
    """Find a grid whose columns are headed by the names that begin its rows."""
    rows = [[cell.strip() for cell in row[:3000]] for row in sheet.rows[:HEAD_ROWS]]
    for position, column in product(range(min(len(rows), 10)), range(3)):
        header = rows[position]
        names = [name for row in rows[position + 1 :] for name in row[column : column + 1] if name]
        numbers = {lookup_key(name): number for number, name in enumerate(names, 1) if any(map(str.isalpha, name))}
        games = {at: numbers[key] for at, key in enumerate(map(lookup_key, header)) if at > column and key in numbers}
        if len(games) > 1 and sorted(games.values()) == list(range(1, len(games) + 1)):
            return Shape(
                position + 1, [*header[:column], header[column] or "name", *header[column + 1 :]], [column], games
            )
    return None


def read_crosstable(sheet: Sheet, shape: Shape, origin: Origin) -> Table:
    """Convert a crosstable into a table of games."""
    rows = [[cell.strip() for cell in row] for row in sheet.all_rows()]
    header = shape.header
    lines, unnamed = _player_lines(sheet, rows, shape)
    swiss = any(_ROUND.fullmatch(header[column]) for column in shape.games) or any(
        _SWISS_CELL.fullmatch(cells[column]) for _, cells in lines for column in shape.games
    )
    shape = shape._replace(rating=_rating_column(sheet, header, lines, origin))
    numberings = _numberings(shape, lines)
    above = (row for row in rows[: shape.start - 1] if header[shape.names[0]] not in row)
    event_details = event_from_titles(sheet.titles or [" ".join(dict.fromkeys(filter(None, row))) for row in above])
    sheet_name = sheet.name if sheet.name and not re.fullmatch(r"(?i)(sheet|лист) ?\d*", sheet.name) else ""
    event_details |= {
        "event": event_details["event"] or sheet_name or PurePath(sheet.file).stem,
        "event_file": f"{sheet.file} {sheet.name}".strip(),
        "format": None if swiss else "round-robin",
    }
    # The games may go by the start numbers or by the order of the rows: the right way is the one in which they agree.
    tables = []
    for numbers in numberings:
        cards, faults = _cards(sheet, shape, lines, numbers, swiss)
        tables.append(tournament_table(sheet.place, cards, event_details, faults))
        if not tables[-1].faults:
            break
    table = min(tables, key=lambda candidate: len(candidate.faults))
    table.faults += [
        Fault(sheet.place, [row], msg("there is no name. Write it, or delete the row.")) for row in unnamed
    ]
    table.names = sheet.names
    table.date_from_title = True
    table.ignored_rows = sum(map(any, rows)) - len(lines) - len(unnamed) - 1
    return table


def _rating_column(sheet: Sheet, header: list[str], lines: list[Line], origin: Origin) -> int | None:
    """Return the column of the starting ratings. Ask if two differ, as a national and an international one do."""
    columns = rating_columns(header)
    if origin.legacy:
        return next(iter(columns), None)
    named = named_roles(header, "players", origin.columns)
    columns = [column for column in named if named[column] == "rating"] or [at for at in columns if at not in named]
    if not columns:
        return None
    ratings = {column: [cells[column].lstrip("0") for _, cells in lines] for column in columns}
    plainly_headed = [column for column in columns if lookup_key(header[column]) in _PLAIN_RATING_HEADERS]
    rivals = distinct_readings("rating", ratings, plainly_headed)
    return ask_which_column(sheet.place, "rating", header, rivals, origin.assume)


def _numberings(shape: Shape, lines: list[Line]) -> list[list[int]]:
    """Return the possible numberings of the players. A number that precedes a name is removed from it in `lines`."""
    name_column = shape.names[0]
    columns = [
        column for column, cell in enumerate(shape.header[:name_column]) if cell and lookup_key(cell) in _NUMBER_HEADERS
    ]
    written = [[cells[column].rstrip(".") for _, cells in lines] for column in columns]
    numbered = [match for _, cells in lines if (match := _NUMBERED_NAME.fullmatch(cells[name_column]))]
    if len(numbered) == len(lines):
        written.insert(0, [match[1] for match in numbered])
        for (_, cells), match in zip(lines, numbered, strict=True):
            cells[name_column] = match[2]
    numeric = [list(map(int, texts)) for texts in written if all(re.fullmatch(r"\d{1,5}", text) for text in texts)]
    return [*numeric, list(range(1, len(lines) + 1))]


def _cards(
    sheet: Sheet, shape: Shape, lines: list[Line], numbers: list[int], swiss: bool
) -> tuple[list[Card], list[Fault]]:
    """Build each player's card under one numbering, with a fault for each unreadable cell."""
    header = shape.header
    words = [lookup_key(cell) for cell in header]
    details = {} if shape.rating is None else {"rating": shape.rating}
    for column, word in enumerate(words):
        name = _DETAIL_HEADERS.get(word) or COLUMNS["players"].get(word)
        if name in ("fed", "id", "birth_year"):
            details.setdefault(name, column)
    points = next((column for column, word in enumerate(words) if word in _POINTS_HEADERS), None)
    # A round may spread over the cells under an empty header: the opponent, the colour and the result.
    columns: dict[int, list[int]] = {}
    for column, round_or_opponent in shape.games.items():
        blank = takewhile(lambda later: not header[later], range(column + 1, min(column + 3, len(header))))
        columns.setdefault(round_or_opponent, []).extend([column, *blank])
    cards = []
    faults = []
    for number, (row, cells) in zip(numbers, lines, strict=True):
        name = " ".join(cells[column] for column in shape.names).strip()
        card = Card(row, number, name, {detail: cells[column] for detail, column in details.items()})
        card.points = "" if points is None else cells[points]
        for round_or_opponent, positions in sorted(columns.items()):
            texts = [cells[column] for column in positions]
            try:
                card.cells += (
                    _swiss_cell(round_or_opponent, texts) if swiss else _grid_cells(round_or_opponent, texts, number)
                )
            except UnreadableCell as error:
                faults.append(Fault(sheet.place, [row], error.args[0]))
        cards.append(card)
    return cards, faults


def _player_lines(sheet: Sheet, rows: list[list[str]], shape: Shape) -> tuple[list[Line], list[int]]:
    """Return the players' rows, and the numbers of the rows that have games but no name.

    A second cycle's row is merged into the player's row above it. A footer is skipped: it has no games, or one text
    merged across all its cells.
    """
    header = shape.header
    name_column = shape.names[0]
    lines: list[Line] = []
    unnamed = []
    for row, cells in enumerate(rows[shape.start :], shape.start + 1):
        cells = cells + [""] * (len(header) - len(cells))
        name = cells[name_column]
        if name == header[name_column] and lines and any(later[:1] == lines[0][1][:1] for later in rows[row : row + 1]):
            raise InputError(
                row_message(sheet.place, row, msg("another table begins here. Give each its own sheet or file."))
            )
        continues = lines and cells[: name_column + 1] in ([""] * (name_column + 1), lines[-1][1][: name_column + 1])
        if continues and any(re.fullmatch(r"[\d½=+:,. -]+", cells[game]) for game in shape.games):
            for game in shape.games:
                lines[-1][1][game] = f"{lines[-1][1][game] or '*'} {cells[game] or '*'}"
        elif name and name != header[name_column] and set(cells) - {"", name}:
            lines.append((row, cells))
        elif not name and any(_SWISS_CELL.fullmatch(cells[game]) for game in shape.games):
            unnamed.append(row)
    if not lines:
        raise InputError(msg("{place}: the crosstable has no players.", place=sheet.place))
    return lines, unnamed


def _swiss_cell(round_number: int, texts: list[str]) -> list[Cell]:
    """Parse one round of a Swiss table, such as 16w1, into one cell, or into none if it is empty."""
    text = texts[0] if len(set(texts)) == 1 else "".join(texts)
    compact = re.sub("^--(?=.)", "-", re.sub("[–—−]", "-", "".join(text.split())))
    if compact in ("", ":", "-", "*"):
        return []
    if bye := re.fullmatch(r"-(½|0[.,]5|[10+-])|(0|1|½)", compact):
        return [Cell(round_number, 0, _MARKS.get(bye[1] or bye[2], bye[1] or bye[2]))]
    game = re.fullmatch(rf"(?i)(\d{{1,5}})([wbsбч:])({_MARK}|[WDL])?([KF]?)", compact)
    if not game:
        raise UnreadableCell(unreadable_cell_message(text))
    mark = (game[3] or "").upper()
    mark = _MARKS.get(mark, mark)
    return [
        Cell(
            round_number,
            int(game[1]),
            _NOT_PLAYED.get(mark, mark) if game[4] else mark,
            _COLOURS.get(game[2].lower(), ""),
        )
    ]


def _grid_cells(opponent: int, texts: list[str], player: int) -> list[Cell]:
    """Parse a round-robin grid's entry against one opponent into a cell for each cycle."""
    marks = [mark for text in texts for mark in _grid_marks(text)] if opponent != player else []
    return [Cell(cycle, opponent, mark) for cycle, mark in enumerate(marks, 1) if mark]


def _grid_marks(text: str) -> list[str]:
    """Split a grid entry into a result mark or a match score for each cycle, with "" for an unplayed game."""
    normalised = re.sub("[–—−]", "-", text).replace(", ", " ")
    if not normalised:
        return []
    if re.fullmatch(rf"(?:(?:{_MARK}|[*.]) *[ ;\n/] *)*(?:{_MARK}|[*.])|[10½=]{{2}}|[+-]{{2}}", normalised):
        marks = re.findall(rf"{_MARK}|[*.]", normalised)
        return ["" if mark in "*." else _MARKS.get(mark, mark) for mark in marks]
    if normalised in _MARKS:
        return [_MARKS[normalised]]
    if len(scores := re.findall(r"\d+:\d+", normalised)) > 1 and re.fullmatch(r"[\d: ,;\n]+", normalised):
        return scores
    result = read_plain_result(normalised)
    if math.isnan(result.first):
        raise UnreadableCell(unreadable_cell_message(text))
    return [f"{result.first:g}:{result.second:g}"]

"""Find a sheet's header row, map its columns to standard names, and build a `Table` from the rows below."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, suggestion
from ratingkit.history.cells import Column, Positions, cell_text, truncate
from ratingkit.history.vocabulary import BLACK_PLAYER, CHESS, COLUMNS, list_name, lookup_key
from ratingkit.io.results import looks_like_result
from ratingkit.io.sheets import HEAD_ROWS, Sheet
from ratingkit.io.table import Fault, Table, is_sheet_error, make_frame
from ratingkit.io.vocabulary import is_caption, is_total, list_in_title, name_columns, rating_column
from ratingkit.text.headings import heading
from ratingkit.text.language import Text, msg

ColumnMapping = (
    Mapping[str, str | None] | Mapping[int, str | None] | Mapping[str | int, str | None] | Sequence[str | None]
)
"""The user's column mapping: a standard column name for each header, or for each position from 0."""

_STANDARD_NAMES = {name for spellings in COLUMNS.values() for name in spellings.values()}
_REQUIRED_COLUMNS = {
    "games": (
        {"player1", "player2", "result"},
        {"player1", "player2", "score1", "score2"},
        {"player1", "player2", "winner"},
        {"winner", "loser"},
    ),
    "awards": ({"player", "points", "date"},),
    "players": ({"player"},),
    "events": ({"event"},),
}
_PER_SIDE_COLUMNS = {"player": "player", "rating": "rating", "elo": "rating", "id": "id"}
_EXTRA_PLAYER = re.compile(
    r"(player|игрок|участник|team|команда)([3-9]|\d\d)|(winner|loser)[2-9]$|(partner|партнер|напарник)\d?$"
)
_DAY = re.compile(r"(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4})([ T,].*)?")
_MAX_HAND_TYPED_ROWS = 2000
"""A table of up to this many rows may have been typed by hand, so all of it is searched for totals."""
_LAST_ROWS = 20
"""How many rows at the end of a longer table are searched for totals."""


class UnknownColumns(InputError):
    """An error for a table whose header does not identify the required columns."""

    headers: tuple[str, ...] = ()
    kind = "games"


class Header(NamedTuple):
    """A table's header row: its position, and the standard name of each column (empty if it has none)."""

    kind: str
    position: int
    """The header's row, counted from 0. It is −1 if there is no header and columns are mapped by position."""
    names: list[str]
    ignored: frozenset[int] = frozenset()
    """The positions of the columns that the user mapped to None."""
    stored: bool = False
    """Whether the table comes from an approval, so that nothing is guessed or skipped."""


def normalise_mapping(columns: ColumnMapping | None) -> dict[str | int, str]:
    """Validate the user's column mapping, and normalise its keys for look-up. It may be written either way round."""
    pairs = columns.items() if isinstance(columns, Mapping) else enumerate(columns or ())
    mapping: dict[str | int, str] = {}
    for header, name in pairs:
        if name not in _STANDARD_NAMES and name not in (None, "") and header in _STANDARD_NAMES:
            header, name = name, header
        if name and name not in _STANDARD_NAMES:
            hint = suggestion(str(name), sorted(_STANDARD_NAMES))
            raise InputError(msg('"{name}" is not a column that is read. {hint}', name=name, hint=hint))
        mapping[header if isinstance(header, int) else lookup_key(str(header)) or str(header)] = name or ""
    return mapping


def column_names(cells: Sequence[str], kind: str, mapping: Mapping[str | int, str]) -> list[str]:
    """Return the standard name for each header cell, or "". If two headers name one column, the more certain wins."""
    spellings = COLUMNS[kind]
    words = [lookup_key(cell[:80]) or cell for cell in cells]
    overrides = [mapping.get(word) if mapping.get(word) in ("", *spellings.values()) else None for word in words]
    names = [
        spellings.get(word, "") if override is None else override
        for word, override in zip(words, overrides, strict=True)
    ]
    if kind == "games":
        _name_sides(words, names)
    elif kind != "events" and "player" not in overrides:
        for first in name_columns(cells)[:1]:
            names = [
                "player" if index == first else "" if name == "player" else name for index, name in enumerate(names)
            ]
    if kind == "players" and not {"rating", "elo", "old_rating"} & set(names):
        rating_index = rating_column(
            [cell if override is None else "" for cell, override in zip(cells, overrides, strict=True)]
        )
        names = ["rating" if index == rating_index else name for index, name in enumerate(names)]
    order = {word: rank for rank, word in enumerate(spellings)}
    best: dict[str, str] = {}
    for index in sorted(range(len(words)), key=lambda index: (not overrides[index], order.get(words[index], 0))):
        if best.setdefault(names[index], words[index]) != words[index]:
            names[index] = ""
    return names


def _name_sides(words: list[str], names: list[str]) -> None:
    """Assign columns to the two sides by their order, in a header such as Player, Rating, Opponent, Rating."""
    unsided = [_PER_SIDE_COLUMNS.get(COLUMNS["players"].get(word, ""), "") for word in words]
    for column in set(_PER_SIDE_COLUMNS.values()):
        unassigned = [index for index, name in enumerate(unsided) if name == column and not names[index]]
        missing = [column + side for side in "12" if column + side not in names]
        if len(unassigned) == len(missing):
            for index, name in zip(unassigned, missing, strict=True):
                names[index] = name


def find_header(sheet: Sheet, kinds: Sequence[str], mapping: Mapping[str | int, str]) -> Header | None:
    """Return the first row that names the required columns of one of these kinds of table, or None."""
    for kind in kinds:
        single_column = None
        for position, cells in enumerate(sheet.rows[:HEAD_ROWS]):
            names = (
                column_names(cells[:500], kind, mapping) if len(cells) >= min(map(len, _REQUIRED_COLUMNS[kind])) else []
            )
            if _has_required_columns(kind, names):
                if len(set(names) - {""}) > 1 or kind == "games":
                    ignored = (index for index, cell in enumerate(cells) if mapping.get(lookup_key(cell)) == "")
                    return Header(kind, position, names, frozenset(ignored))
                single_column = single_column or Header(kind, position, names)
        if single_column:
            return single_column
        width = max(map(len, sheet.rows[:HEAD_ROWS]), default=0)
        names = [mapping.get(position, "") for position in range(width)]
        if _has_required_columns(kind, names):
            return Header(kind, -1, names)
    return None


def sheet_table(sheet: Sheet, header: Header) -> Table:
    """Build a table from the rows below a sheet's header."""
    cells = sheet.rows[header.position] if header.position >= 0 else [""] * len(header.names)
    body = sheet.body(header.position + 1)
    size = len(body[0]) if body else 0
    first_row = header.position + 2
    body += [np.full(size, "", object) for _ in cells[len(body) :]]
    table = _build_table(sheet.place, body, pd.RangeIndex(first_row, first_row + size), cells, header)
    table.names = sheet.names
    for row, above in enumerate(sheet.rows[: max(header.position, 0)], 1):
        if header.kind == "games" and len(set(above) - {""}) > 2 and any(map(looks_like_result, above)):
            table.faults.append(Fault(sheet.place, [row], msg("this game stands above the header. Move it below.")))
        else:
            table.ignored_rows += any(above)
    if sheet.separator and len(body) > len(cells):
        positions = table.frame.index.to_numpy() - first_row
        extra = np.any(
            [np.array(_cell_texts(column, positions), object) != "" for column in body[len(cells) :]], axis=0
        )
        table.refuse(extra, msg("there are more cells than headers. Put a name or number with a comma in quotes."))
    if is_national_list(cells) and not header.stored and "list" not in table.frame and list_in_title(sheet.file):
        table.frame["list"] = list_in_title(sheet.file)
    return table


def is_national_list(cells: Sequence[str]) -> bool:
    """Whether a header is that of a federation's list for Swiss-Manager, which has a file for each rating list."""
    return {"idno", "rtgnat"} <= set(map(lookup_key, cells[:30]))


def frame_table(
    frame: pd.DataFrame, kinds: Sequence[str], mapping: Mapping[str | int, str], place: str, first_row: int
) -> Table:
    """Build a table from a DataFrame, whose rows are numbered from `first_row` in messages."""
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    cells = [cell_text(name) for name in frame.columns]
    header = find_header(Sheet(place, "", [cells]), kinds, mapping)
    if header is None:
        raise unknown_columns_error(Sheet(place, "", [cells]), kinds[0], mapping)
    body: list[Column] = [column.array for _, column in frame.items()]
    return _build_table(place, body, pd.RangeIndex(first_row, first_row + len(frame)), cells, header)


def unknown_columns_error(sheet: Sheet, kind: str, mapping: Mapping[str | int, str]) -> UnknownColumns:
    """Return the error for a table with no usable header. It quotes the row that looks most like one."""

    def header_score(cells: list[str]) -> tuple[int, int]:
        return len(set(column_names(cells[:500], kind, mapping)) - {""}), len(set(cells) - {""})

    cells = max(sheet.rows[:HEAD_ROWS], key=header_score, default=[])[:500]
    recognised = set(column_names(cells, kind, mapping))
    missing = min((sorted(required - recognised) for required in _REQUIRED_COLUMNS[kind][:2]), key=len)
    error = UnknownColumns(
        msg(
            "{place}: no column is named {missing}. The headers are: {headers}. "
            "Rename them, or say which of the columns is which.",
            place=sheet.place,
            missing=[heading(name) for name in missing],
            headers=[truncate(cell) for cell in cells if cell][:30] or [msg("none")],
        )
    )
    error.headers, error.kind = tuple(cells), kind
    return error


def _has_required_columns(kind: str, names: Sequence[str]) -> bool:
    return any(required <= set(names) for required in _REQUIRED_COLUMNS[kind])


def _cell_texts(column: Column, rows: Positions | slice = slice(None)) -> list[str]:
    return list(map(cell_text, column[rows].tolist()))


def _build_table(place: Text, body: list[Column], rows: "pd.Index[int]", cells: Sequence[str], header: Header) -> Table:
    """Build a table from a header and its columns, without empty rows, repeated headers, totals and captions."""
    cells = [" ".join(cell.split()) for cell in cells]
    names = header.names
    notes = []
    if header.kind == "games" and not header.stored:
        _refuse_extra_players(place, body, cells, header)
        names = _with_split_score(body, cells, names)
        if (date_column := _unnamed_date_column(body, cells, header)) is not None:
            names = [*names[:date_column], "date", *names[date_column + 1 :]]
            notes.append(msg('The column "{name}" is taken for the dates of the games.', name=cells[date_column]))
    columns = _named_columns(place, body, cells, names, header.kind)
    if header.kind == "games" and _gives_black_a_handicap(cells, names):
        columns.setdefault(BLACK_PLAYER, np.full(len(rows), 2.0))
    table = Table(header.kind, place, make_frame(columns, rows))
    first = next(names.index(name) for name in ("player1", "winner", "player", "event") if name in names)
    empty, repeated = _empty_and_header_rows(columns[names[first]], body[: len(cells)], cells)
    opponents = columns.get("player2", columns.get("loser"))
    skipped = {} if header.stored or header.kind == "events" else _total_and_caption_rows(body[: first + 1], opponents)
    for position, text in skipped.items():
        if is_total(text):
            notes.append(msg("Row {row} is a total, and was passed over.", row=int(rows[position])))
        else:
            notes.append(msg('Row {row} ("{text}") was passed over.', row=int(rows[position]), text=truncate(text)))
    if empty or repeated or skipped:
        table.frame = table.frame.drop(rows[[*empty, *repeated, *skipped]])
        table.ignored_rows = len({*repeated, *skipped})
    for note in notes:
        table.note(note)
    if header.kind == "players" and not {"rating", "elo", "old_rating"} & set(columns):
        _unpivot_list_ratings(table)
    return table


def _named_columns(place: Text, body: list[Column], cells: list[str], names: list[str], kind: str) -> dict[str, Column]:
    """Return the columns by standard name, or else by header. A person's name in several columns is joined."""
    columns: dict[str, Column] = {}
    name_positions = name_columns(cells) if kind in ("players", "awards") else []
    for position, (cell, name, column) in enumerate(zip(cells, names, body, strict=False)):
        if position in name_positions[1:] and names[name_positions[0]] == "player":
            continue
        if name == "player" and name_positions[1:] and position == name_positions[0]:
            words = zip(*(_cell_texts(body[index]) for index in name_positions), strict=True)
            column = np.array([" ".join(name_parts).strip() for name_parts in words], object)
        if name and name in columns and _cell_texts(column) != _cell_texts(columns[name]):
            raise InputError(msg('{place}: two columns are headed "{name}". Rename one.', place=place, name=cell))
        if name or cell:
            taken = not name and (cell in columns or cell in COLUMNS[kind].values())
            columns[f"{cell} ({position + 1})" if taken else name or cell] = column
    return columns


def _gives_black_a_handicap(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the second player's column is headed Black in a table with a handicap, where the colour matters."""
    words = list(map(lookup_key, cells))
    return "handicap" in words and "player2" in names and words[names.index("player2")] in ("black", "черные")


def _empty_and_header_rows(names: Column, body: list[Column], cells: list[str]) -> tuple[list[int], list[int]]:
    """Return the positions of the empty rows, and of the rows that repeat the header.

    Only rows whose cell in `names` is empty or a header's text are examined in full.
    """
    header_texts = {"", *cells}
    if isinstance(names, np.ndarray):
        candidates = np.flatnonzero([name.strip() in header_texts for name in names.tolist()])
    elif isinstance(names, pd.Categorical):
        candidates = np.flatnonzero(
            np.append(names.categories.astype("str").str.strip().isin(header_texts), True)[names.codes]
        )
    else:
        candidates = np.flatnonzero(pd.Series(names, copy=False).eq("").fillna(True) | names.isna())
    empty = []
    repeated = []
    columns = [
        _cell_texts(column, candidates) for column, cell in zip(body, cells, strict=False) if cell or not any(cells)
    ]
    for row, texts in zip(candidates.tolist(), zip(*columns, strict=True), strict=True):
        # Formulas that were filled down in advance show errors in the rows that nobody has used yet.
        if not any(text and not is_sheet_error(text) for text in texts):
            empty.append(row)
        elif header_texts.issuperset(" ".join(text.split()) for text in texts):
            repeated.append(row)
    return empty, repeated


def _total_and_caption_rows(leading: list[Column], opponents: Column | None) -> dict[int, str]:
    """Return the first text of each row that starts like a total or a caption and has no opponent, by position."""
    size = len(leading[0])
    rows = {}
    searched = slice(size - _LAST_ROWS if size > _MAX_HAND_TYPED_ROWS else 0, size)
    columns = [_cell_texts(column, searched) for column in leading if column.dtype.kind == "O"]
    labels = {text for text in set().union(*columns) if is_total(text) or is_caption(text)}
    for position, texts in enumerate(zip(*columns, strict=True), searched.start) if labels else ():
        text = next(filter(None, texts), "")
        if text in labels and not any(map(_has_letters, {*texts} - {text})):
            opponent = "" if opponents is None else cell_text(opponents[position])
            if opponent == text or not _has_letters(opponent):
                rows[position] = text
    return rows


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _refuse_extra_players(place: Text, body: list[Column], cells: list[str], header: Header) -> None:
    """Raise `InputError` if a column holds a third player or a partner."""
    for index, cell in enumerate(cells):
        if _EXTRA_PLAYER.match(lookup_key(cell)) and index not in header.ignored and any(_cell_texts(body[index])):
            problem = msg(
                '{place}: the column "{name}" has further players, and a game has two sides. '
                'Write a team as "A + B" with the format team, or give a row for each pair.',
                place=place,
                name=cell,
            )
            raise InputError(problem)


def _unnamed_date_column(body: list[Column], cells: list[str], header: Header) -> int | None:
    """Return the position of the only column that holds dates, if no column is named as the date."""
    candidates = []
    for index, (cell, name) in enumerate(zip(cells, header.names, strict=False) if "date" not in header.names else ()):
        if (
            cell
            and name in ("", "time")
            and index not in header.ignored
            and not re.search("(?i)birth|born|dob|рожд", cell)
        ):
            texts = list(filter(None, _cell_texts(body[index], slice(50))))
            if texts and all(map(_DAY.fullmatch, texts)):
                candidates.append(index)
    return candidates[0] if len(candidates) == 1 else None


def _with_split_score(body: list[Column], cells: Sequence[str], names: list[str]) -> list[str]:
    """Return `names` with `score1` and `score2` in place of a `result` that is split over two cells.

    The two cells share one header, and may have a colon in a cell between them.
    """
    if "result" not in names or "score1" in names:
        return names
    first = names.index("result")
    for second in range(first + 1, min(first + 3, len(names))):
        if cells[second] not in ("", ":", "-", cells[first]) or names[second] not in ("", "result"):
            break
        pairs = zip(_cell_texts(body[first], slice(1000)), _cell_texts(body[second], slice(1000)), strict=True)
        numeric = any(re.fullmatch(r"[\d.,½]+ [\d.,½]+", " ".join(pair)) for pair in pairs)
        if numeric and _cell_texts(body[first]) != _cell_texts(body[second]):
            return [*names[:first], "score1", *[""] * (second - first - 1), "score2", *names[second + 1 :]]
    return names


def _unpivot_list_ratings(table: Table) -> None:
    """Reshape a players table with a rating column for each chess list into a row for each player and list.

    If it has no such columns, note the columns that were not read as ratings.
    """
    frame = table.frame
    if lists := [name for name in frame.columns if list_name(name) in CHESS]:
        rest = frame.drop(columns=lists)
        parts = [rest.assign(list=name, rating=frame[name].astype(object)) for name in lists]
        table.frame = pd.concat(parts).sort_index(kind="stable")
    elif unread := [name for name in frame.columns if name not in COLUMNS["players"].values()]:
        table.note(
            msg(
                "No column is named rating, so nobody has one from here. Not read as ratings: {headers}.",
                headers=unread[:10],
            )
        )

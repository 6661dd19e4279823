"""Finds a table's header, and gives its columns their own names."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, suggestion
from ratingkit.history.cells import Column, Positions, cell_text, short
from ratingkit.history.vocabulary import BLACK_PLAYER, CHESS, COLUMNS, list_name, squeezed
from ratingkit.io.results import looks_like_result
from ratingkit.io.sheets import HEAD, Sheet
from ratingkit.io.table import Fault, Table, frame_of, is_sheet_error
from ratingkit.io.vocabulary import is_caption, is_total, list_in, name_columns, rating_column
from ratingkit.text.headings import heading
from ratingkit.text.language import Text, msg

Columns = Mapping[str, str | None] | Mapping[int, str | None] | Mapping[str | int, str | None] | Sequence[str | None]
"""The column that each header, or each position from 0, holds."""

_KNOWN = {name for spellings in COLUMNS.values() for name in spellings.values()}
_NEEDED = {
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
_SIDED = {"player": "player", "rating": "rating", "elo": "rating", "id": "id"}
_FURTHER_PLAYER = re.compile(
    r"(player|игрок|участник|team|команда)([3-9]|\d\d)|(winner|loser)[2-9]$|(partner|партнер|напарник)\d?$"
)
_DAY = re.compile(r"(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4})([ T,].*)?")
_BY_HAND, _LAST_ROWS = 2000, 20
"""Totals are looked for all through a table that may have been typed by hand, and at the end of a longer one."""


class UnknownColumns(InputError):
    """A table whose header does not say which column is which."""

    headers: tuple[str, ...] = ()
    kind = "games"


class Header(NamedTuple):
    kind: str
    position: int
    """The header's row, counted from 0. It is −1 where columns go by position."""
    names: list[str]
    unwanted: frozenset[int] = frozenset()
    """The columns that the user has said are none of ours."""
    stored: bool = False
    """Whether the table is an approval's, in which nothing is guessed or passed over."""


def mapped(columns: Columns | None) -> dict[str | int, str]:
    """The user's mapping, keyed as headers are looked up. It may be written either way round."""
    pairs = columns.items() if isinstance(columns, Mapping) else enumerate(columns or ())
    mapping: dict[str | int, str] = {}
    for header, name in pairs:
        if name not in _KNOWN and name not in (None, "") and header in _KNOWN:
            header, name = name, header
        if name and name not in _KNOWN:
            hint = suggestion(str(name), sorted(_KNOWN))
            raise InputError(msg('"{name}" is not a column that is read. {hint}', name=name, hint=hint))
        mapping[header if isinstance(header, int) else squeezed(str(header)) or str(header)] = name or ""
    return mapping


def column_names(cells: Sequence[str], kind: str, mapping: Mapping[str | int, str]) -> list[str]:
    """The known name of each header, or an empty text. Of two spellings of one column, the surer wins."""
    spellings, words = COLUMNS[kind], [squeezed(cell[:80]) or cell for cell in cells]
    chosen = [mapping.get(word) if mapping.get(word) in ("", *spellings.values()) else None for word in words]
    names = [spellings.get(word, "") if own is None else own for word, own in zip(words, chosen, strict=True)]
    if kind == "games":
        _name_sides(words, names)
    elif kind != "events" and "player" not in chosen:
        for first in name_columns(cells)[:1]:
            names = ["player" if at == first else "" if name == "player" else name for at, name in enumerate(names)]
    if kind == "players" and not {"rating", "elo", "old_rating"} & set(names):
        found = rating_column([cell if own is None else "" for cell, own in zip(cells, chosen, strict=True)])
        names = ["rating" if at == found else name for at, name in enumerate(names)]
    order = {word: rank for rank, word in enumerate(spellings)}
    best: dict[str, str] = {}
    for at in sorted(range(len(words)), key=lambda at: (not chosen[at], order.get(words[at], 0))):
        if best.setdefault(names[at], words[at]) != words[at]:
            names[at] = ""
    return names


def _name_sides(words: list[str], names: list[str]) -> None:
    """A header such as Player, Rating, Opponent, Rating names the sides by their order."""
    plain = [_SIDED.get(COLUMNS["players"].get(word, ""), "") for word in words]
    for column in set(_SIDED.values()):
        free = [at for at, name in enumerate(plain) if name == column and not names[at]]
        missing = [column + side for side in "12" if column + side not in names]
        if len(free) == len(missing):
            for at, name in zip(free, missing, strict=True):
                names[at] = name


def find_header(sheet: Sheet, kinds: Sequence[str], mapping: Mapping[str | int, str]) -> Header | None:
    """The first row that names the columns which one of these kinds of table needs."""
    for kind in kinds:
        lone = None
        for position, cells in enumerate(sheet.rows[:HEAD]):
            names = column_names(cells[:500], kind, mapping) if len(cells) >= min(map(len, _NEEDED[kind])) else []
            if _enough(kind, names):
                if len(set(names) - {""}) > 1 or kind == "games":
                    unwanted = (at for at, cell in enumerate(cells) if mapping.get(squeezed(cell)) == "")
                    return Header(kind, position, names, frozenset(unwanted))
                lone = lone or Header(kind, position, names)
        if lone:
            return lone
        width = max(map(len, sheet.rows[:HEAD]), default=0)
        names = [mapping.get(position, "") for position in range(width)]
        if _enough(kind, names):
            return Header(kind, -1, names)
    return None


def sheet_table(sheet: Sheet, header: Header) -> Table:
    cells = sheet.rows[header.position] if header.position >= 0 else [""] * len(header.names)
    body = sheet.body(header.position + 1)
    size, first = len(body[0]) if body else 0, header.position + 2
    body += [np.full(size, "", object) for _ in cells[len(body) :]]
    table = _table(sheet.place, body, pd.RangeIndex(first, first + size), cells, header)
    table.names = sheet.names
    for row, above in enumerate(sheet.rows[: max(header.position, 0)], 1):
        if header.kind == "games" and len(set(above) - {""}) > 2 and any(map(looks_like_result, above)):
            table.faults.append(Fault(sheet.place, [row], msg("this game stands above the header. Move it below.")))
        else:
            table.passed += any(above)
    if sheet.separator and len(body) > len(cells):
        kept = table.frame.index.to_numpy() - first
        extra = np.any([np.array(_texts(column, kept), object) != "" for column in body[len(cells) :]], axis=0)
        table.refuse(extra, msg("there are more cells than headers. Put a name or number with a comma in quotes."))
    if is_national_list(cells) and not header.stored and "list" not in table.frame and list_in(sheet.file):
        table.frame["list"] = list_in(sheet.file)
    return table


def is_national_list(cells: Sequence[str]) -> bool:
    """Whether a header is that of a federation's list for Swiss-Manager, which has a file for each rating list."""
    return {"idno", "rtgnat"} <= set(map(squeezed, cells[:30]))


def frame_table(
    frame: pd.DataFrame, kinds: Sequence[str], mapping: Mapping[str | int, str], place: str, first_row: int
) -> Table:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    cells = [cell_text(name) for name in frame.columns]
    header = find_header(Sheet(place, "", [cells]), kinds, mapping)
    if header is None:
        raise unknown_columns(Sheet(place, "", [cells]), kinds[0], mapping)
    body: list[Column] = [column.array for _, column in frame.items()]
    return _table(place, body, pd.RangeIndex(first_row, first_row + len(frame)), cells, header)


def unknown_columns(sheet: Sheet, kind: str, mapping: Mapping[str | int, str]) -> UnknownColumns:
    """The error for a table with no usable header, about the row that is most like one."""

    def likeness(cells: list[str]) -> tuple[int, int]:
        return len(set(column_names(cells[:500], kind, mapping)) - {""}), len(set(cells) - {""})

    cells = max(sheet.rows[:HEAD], key=likeness, default=[])[:500]
    found = set(column_names(cells, kind, mapping))
    missing = min((sorted(needed - found) for needed in _NEEDED[kind][:2]), key=len)
    error = UnknownColumns(
        msg(
            "{place}: no column is named {missing}. The headers are: {headers}. "
            "Rename them, or say which of the columns is which.",
            place=sheet.place,
            missing=[heading(name) for name in missing],
            headers=[short(cell) for cell in cells if cell][:30] or [msg("none")],
        )
    )
    error.headers, error.kind = tuple(cells), kind
    return error


def _enough(kind: str, names: Sequence[str]) -> bool:
    return any(needed <= set(names) for needed in _NEEDED[kind])


def _texts(column: Column, rows: Positions | slice = slice(None)) -> list[str]:
    return list(map(cell_text, column[rows].tolist()))


def _table(place: Text, body: list[Column], rows: "pd.Index[int]", cells: Sequence[str], header: Header) -> Table:
    cells = [" ".join(cell.split()) for cell in cells]
    names, notes = header.names, []
    if header.kind == "games" and not header.stored:
        _refuse_further_players(place, body, cells, header)
        names = _with_split_score(body, cells, names)
        if (dates := _unnamed_dates(body, cells, header)) is not None:
            names = [*names[:dates], "date", *names[dates + 1 :]]
            notes.append(msg('The column "{name}" is taken for the dates of the games.', name=cells[dates]))
    columns = _named_columns(place, body, cells, names, header.kind)
    if header.kind == "games" and _gives_black_a_handicap(cells, names):
        columns.setdefault(BLACK_PLAYER, np.full(len(rows), 2.0))
    table = Table(header.kind, place, frame_of(columns, rows))
    first = next(names.index(name) for name in ("player1", "winner", "player", "event") if name in names)
    empty, repeated = _idle_rows(columns[names[first]], body[: len(cells)], cells)
    opponents = columns.get("player2", columns.get("loser"))
    asides = {} if header.stored or header.kind == "events" else _asides(body[: first + 1], opponents)
    for at, text in asides.items():
        if is_total(text):
            notes.append(msg("Row {row} is a total, and was passed over.", row=int(rows[at])))
        else:
            notes.append(msg('Row {row} ("{text}") was passed over.', row=int(rows[at]), text=short(text)))
    if empty or repeated or asides:
        table.frame, table.passed = table.frame.drop(rows[[*empty, *repeated, *asides]]), len({*repeated, *asides})
    for note in notes:
        table.note(note)
    if header.kind == "players" and not {"rating", "elo", "old_rating"} & set(columns):
        _ratings_by_list(table)
    return table


def _named_columns(place: Text, body: list[Column], cells: list[str], names: list[str], kind: str) -> dict[str, Column]:
    """Return the columns by standard name, or else by header. A person's name in several columns is joined."""
    columns: dict[str, Column] = {}
    parts = name_columns(cells) if kind in ("players", "awards") else []
    for position, (cell, name, column) in enumerate(zip(cells, names, body, strict=False)):
        if position in parts[1:] and names[parts[0]] == "player":
            continue
        if name == "player" and parts[1:] and position == parts[0]:
            words = zip(*(_texts(body[at]) for at in parts), strict=True)
            column = np.array([" ".join(own).strip() for own in words], object)
        if name and name in columns and _texts(column) != _texts(columns[name]):
            raise InputError(msg('{place}: two columns are headed "{name}". Rename one.', place=place, name=cell))
        if name or cell:
            taken = not name and (cell in columns or cell in COLUMNS[kind].values())
            columns[f"{cell} ({position + 1})" if taken else name or cell] = column
    return columns


def _gives_black_a_handicap(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the second player's column is headed Black in a table with a handicap, where the colour matters."""
    words = list(map(squeezed, cells))
    return "handicap" in words and "player2" in names and words[names.index("player2")] in ("black", "черные")


def _idle_rows(names: Column, body: list[Column], cells: list[str]) -> tuple[list[int], list[int]]:
    """The rows that are empty, and those that repeat the header. Only a row with such a name needs a closer look."""
    marks = {"", *cells}
    if isinstance(names, np.ndarray):
        suspects = np.flatnonzero([name.strip() in marks for name in names.tolist()])
    elif isinstance(names, pd.Categorical):
        suspects = np.flatnonzero(np.append(names.categories.astype("str").str.strip().isin(marks), True)[names.codes])
    else:
        suspects = np.flatnonzero(pd.Series(names, copy=False).eq("").fillna(True) | names.isna())
    empty, repeated = [], []
    headed = [_texts(column, suspects) for column, cell in zip(body, cells, strict=False) if cell or not any(cells)]
    for row, texts in zip(suspects.tolist(), zip(*headed, strict=True), strict=True):
        # Formulas that were filled down in advance show errors in the rows that nobody has used yet.
        if not any(text and not is_sheet_error(text) for text in texts):
            empty.append(row)
        elif marks.issuperset(" ".join(text.split()) for text in texts):
            repeated.append(row)
    return empty, repeated


def _asides(leading: list[Column], opponents: Column | None) -> dict[int, str]:
    """The first words of the rows that begin as a total or a caption does, and name no opponent."""
    size, asides = len(leading[0]), {}
    last = slice(size - _LAST_ROWS if size > _BY_HAND else 0, size)
    columns = [_texts(column, last) for column in leading if column.dtype.kind == "O"]
    marks = {text for text in set().union(*columns) if is_total(text) or is_caption(text)}
    for at, texts in enumerate(zip(*columns, strict=True), last.start) if marks else ():
        text = next(filter(None, texts), "")
        if text in marks and not any(map(_has_letters, {*texts} - {text})):
            opponent = "" if opponents is None else cell_text(opponents[at])
            if opponent == text or not _has_letters(opponent):
                asides[at] = text
    return asides


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _refuse_further_players(place: Text, body: list[Column], cells: list[str], header: Header) -> None:
    for at, cell in enumerate(cells):
        if _FURTHER_PLAYER.match(squeezed(cell)) and at not in header.unwanted and any(_texts(body[at])):
            problem = msg(
                '{place}: the column "{name}" has further players, and a game has two sides. '
                'Write a team as "A + B" with the format team, or give a row for each pair.',
                place=place,
                name=cell,
            )
            raise InputError(problem)


def _unnamed_dates(body: list[Column], cells: list[str], header: Header) -> int | None:
    """In a table with no column named for the date, the only one that holds dates."""
    found = []
    for at, (cell, name) in enumerate(zip(cells, header.names, strict=False) if "date" not in header.names else ()):
        if (
            cell
            and name in ("", "time")
            and at not in header.unwanted
            and not re.search("(?i)birth|born|dob|рожд", cell)
        ):
            texts = list(filter(None, _texts(body[at], slice(50))))
            if texts and all(map(_DAY.fullmatch, texts)):
                found.append(at)
    return found[0] if len(found) == 1 else None


def _with_split_score(body: list[Column], cells: Sequence[str], names: list[str]) -> list[str]:
    """A score may stand in two cells under one header, perhaps with a colon between them."""
    if "result" not in names or "score1" in names:
        return names
    first = names.index("result")
    for second in range(first + 1, min(first + 3, len(names))):
        if cells[second] not in ("", ":", "-", cells[first]) or names[second] not in ("", "result"):
            break
        pairs = zip(_texts(body[first], slice(1000)), _texts(body[second], slice(1000)), strict=True)
        figures = any(re.fullmatch(r"[\d.,½]+ [\d.,½]+", " ".join(pair)) for pair in pairs)
        if figures and _texts(body[first]) != _texts(body[second]):
            return [*names[:first], "score1", *[""] * (second - first - 1), "score2", *names[second + 1 :]]
    return names


def _ratings_by_list(table: Table) -> None:
    """A players table may have a column of ratings for each of the chess lists."""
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

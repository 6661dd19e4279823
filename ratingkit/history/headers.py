"""Finds a table's header, and gives its columns their own names."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, suggestion
from ratingkit.history.sheets import HEAD, Sheet
from ratingkit.history.table import Table, cell_text, short
from ratingkit.history.vocabulary import CHESS, COLUMNS, TOTALS, list_name, name_columns, rating_column, squeezed
from ratingkit.text.language import Text, msg

Columns = Mapping[Any, Any] | Sequence[str | None]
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


class UnknownColumns(InputError):
    """A table whose header does not say which column is which."""

    headers: tuple[str, ...] = ()
    kind = "games"


class Header(NamedTuple):
    kind: str
    position: int
    """The header's row, counted from 0. It is −1 where columns go by position."""
    names: list[str]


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
            names = column_names(cells[:500], kind, mapping)
            if _enough(kind, names):
                if len(set(names) - {""}) > 1 or kind == "games":
                    return Header(kind, position, names)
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
    for position in range(body.shape[1], len(cells)):
        body[position] = ""
    table = _table(sheet.place, body, cells, header)
    table.names = tuple(filter(None, (sheet.name, PurePath(sheet.file).stem, sheet.file)))
    if sheet.separator and body.shape[1] > len(cells):
        extra = _filled(body.loc[table.frame.index].iloc[:, len(cells) :]).any(axis=1)
        table.refuse(extra, msg("there are more cells than headers. Put a name or number with a comma in quotes."))
    return table


def frame_table(
    frame: pd.DataFrame, kinds: Sequence[str], mapping: Mapping[str | int, str], place: str, first_row: int
) -> Table:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    cells = [cell_text(name) for name in frame.columns]
    header = find_header(Sheet(place, "", [cells]), kinds, mapping)
    if header is None:
        raise unknown_columns(Sheet(place, "", [cells]), kinds[0], mapping)
    return _table(place, frame.set_axis(pd.RangeIndex(first_row, first_row + len(frame))), cells, header)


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
            missing=missing,
            headers=[short(cell) for cell in cells if cell][:30] or [msg("none")],
        )
    )
    error.headers, error.kind = tuple(cells), kind
    return error


def _enough(kind: str, names: Sequence[str]) -> bool:
    return any(needed <= set(names) for needed in _NEEDED[kind])


def _table(place: Text, body: pd.DataFrame, cells: Sequence[str], header: Header) -> Table:
    columns: dict[str, Any] = {}
    parts = name_columns(cells) if header.kind in ("players", "awards") else []
    for position, (cell, name) in enumerate(zip(cells, _with_split_score(body, cells, header.names), strict=False)):
        column, cell = body.iloc[:, position], " ".join(cell.split())
        if position in parts[1:] and header.names[parts[0]] == "player":
            continue
        if name == "player" and parts[1:] and position == parts[0]:
            column = body.iloc[:, parts].astype(object).map(cell_text).agg(" ".join, axis=1).str.strip()
        if name and name in columns and not column.equals(columns[name]):
            raise InputError(msg('{place}: two columns are headed "{name}". Rename one.', place=place, name=cell))
        if name or cell:
            taken = not name and (cell in columns or cell in COLUMNS[header.kind].values())
            columns[f"{cell} ({position + 1})" if taken else name or cell] = column
    frame = pd.DataFrame(columns, copy=False)
    first = next(name for name in ("player1", "winner", "player", "event") if name in header.names)
    # Only rows whose first name is empty or repeats the header need a closer look.
    names = frame[first]
    if isinstance(names.dtype, pd.CategoricalDtype):
        odd = names.isin(names.cat.categories[names.cat.categories.astype("str").str.strip().isin(["", *cells])])
    else:
        odd = names.isin([""]) if names.dtype == object else names == ""
    suspects = frame[odd | names.isna()]
    if len(suspects):
        texts = suspects.astype(object).map(cell_text)
        repeated = texts.isin(["", *(cell.strip() for cell in cells)]).all(axis=1)
        frame = frame.drop(suspects.index[repeated])
    table = Table(header.kind, place, frame)
    if (
        len(frame)
        and squeezed(next(filter(None, (cell_text(cells.iloc[-1]) for _, cells in frame.items())), "")) in TOTALS
        and _no_opponent(frame)
    ):
        table.note(msg("Row {row} is a total, and was passed over.", row=int(frame.index[-1])))
        table.frame = frame.iloc[:-1]
    if header.kind == "players" and not {"rating", "elo", "old_rating"} & set(frame.columns):
        _ratings_by_list(table)
    return table


def _with_split_score(body: pd.DataFrame, cells: Sequence[str], names: list[str]) -> list[str]:
    """A score may stand in two cells under one header, perhaps with a colon between them."""
    if "result" not in names or "score1" in names:
        return names
    first = names.index("result")
    for second in range(first + 1, min(first + 3, len(names))):
        if cells[second].strip() not in ("", ":", "-", cells[first].strip()) or names[second] not in ("", "result"):
            break
        pair = body.iloc[:1000, [first, second]].astype(object).map(cell_text)
        figures = pair.map(lambda text: bool(re.fullmatch(r"[\d.,½]+", text))).all(axis=1)
        if figures.any() and not body.iloc[:, first].astype(object).equals(body.iloc[:, second].astype(object)):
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


def _no_opponent(frame: pd.DataFrame) -> bool:
    return not any(cell_text(frame[name].iloc[-1]) for name in ("player2", "loser") if name in frame)


def _filled(frame: pd.DataFrame) -> Any:
    return np.asarray(frame.astype(object).map(cell_text) != "")

"""Builds a `Table` from the rows below a sheet's headings, as its layout says."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, unknown_choice_error
from ratingkit.history.cells import Column, cell_text, column_texts, truncate
from ratingkit.history.layout import Layout
from ratingkit.history.origins import Origin
from ratingkit.history.vocabulary import BLACK_PLAYER, CHESS, COLUMNS, lookup_key
from ratingkit.io.headers import is_national_list
from ratingkit.io.results import looks_like_result
from ratingkit.io.roles import NAME_PARTS, ROLES
from ratingkit.io.sheets import Sheet
from ratingkit.io.table import Fault, Table, is_sheet_error, make_frame
from ratingkit.io.vocabulary import is_caption, is_total, list_in_title
from ratingkit.text.language import Text, msg

_MAX_HAND_TYPED_ROWS = 2000
"""A table of up to this many rows may have been typed by hand, so all of it is searched for totals."""
_LAST_ROWS = 20
"""How many rows at the end of a longer table are searched for totals."""


def body_of(sheet: Sheet, layout: Layout) -> list[Column]:
    """Return the columns below the headings: one for each heading, and more if some rows are longer."""
    body = sheet.body(layout.row)
    size = len(body[0]) if body else 0
    return body + [np.full(size, "", object) for _ in layout.headings[len(body) :]]


def build_table(sheet: Sheet, layout: Layout, body: list[Column], origin: Origin) -> Table:
    """Build a table from a sheet's body, without empty rows, repeated headings, totals and captions."""
    first_row = layout.row + sheet.first_row
    rows = pd.RangeIndex(first_row, first_row + len(body[0]))
    names = _column_names(layout)
    columns = _named_columns(sheet.place, layout, names, body)
    if layout.kind == "games" and _gives_black_a_handicap(layout):
        columns.setdefault(BLACK_PLAYER, np.full(len(rows), 2.0))
    table = Table(layout.kind, sheet.place, make_frame(columns, rows), sheet.names, origin=origin, layout=layout)
    table.roles = {name: role for name, role in zip(names, layout.roles, strict=True) if role and name in columns}
    unused = ((at, name) for at, name in enumerate(names) if not layout.roles[at])
    table.unused = [name or msg("column {n}", n=at + 1) for at, name in unused if name or _has_words(body[at])]
    if table.has_sides and table.has_heading("white|бел", "player1"):
        table.first_side = "white"
    elif table.has_sides and (table.has_heading("home|хозя", "player1") or "neutral" in columns):
        table.first_side = "home"
    _drop_other_rows(table, layout, body, columns)
    for row, above in enumerate(sheet.rows[: max(layout.row - 1, 0)], 1):
        if layout.kind == "games" and len(set(above) - {""}) > 2 and any(map(looks_like_result, above)):
            table.faults.append(
                Fault(sheet.place, [row], msg("this game stands above the headings. Move it below them."))
            )
        else:
            table.ignored_rows += any(above)
    if sheet.separator and (extra_columns := body[len(layout.headings) :]):
        positions = table.frame.index.to_numpy() - first_row
        extra = np.any([np.array(column_texts(column, positions), object) != "" for column in extra_columns], axis=0)
        table.refuse(
            extra,
            msg(
                "this row has more cells than there are headings. If a name or a number has a comma, put it in quotes."
            ),
        )
    if layout.kind == "players":
        _add_lists(table, "" if origin.stored or not is_national_list(layout.headings) else list_in_title(sheet.file))
    return table


def _column_names(layout: Layout) -> list[str]:
    """Return each column's name in the table: its role if that is a standard column, and otherwise its heading."""
    standard = set(COLUMNS[layout.kind].values())
    names: list[str] = []
    for position, (heading, role) in enumerate(zip(layout.headings, layout.roles, strict=True)):
        if role and role not in ROLES[layout.kind]:
            raise unknown_choice_error("role", role, ROLES[layout.kind])
        if role in standard or role == "result2":
            names.append("result" if role == "result2" else role)
        else:
            name = heading or role
            names.append(f"{name} ({position + 1})" if name and (name in names or name in standard) else name)
    return names


def _named_columns(place: Text, layout: Layout, names: list[str], body: list[Column]) -> dict[str, Column]:
    """Return the columns by name. A person's name in several columns is joined."""
    columns: dict[str, Column] = {}
    parts = [body[layout.roles.index(role)] for role in NAME_PARTS if role in layout.roles]
    for heading, role, name, column in zip(layout.headings, layout.roles, names, body, strict=False):
        if role == "player" and parts[1:]:
            column = np.array(
                [" ".join(words).strip() for words in zip(*map(column_texts, parts), strict=True)], object
            )
        if name in columns and column_texts(column) != column_texts(columns[name]):
            raise InputError(msg('{place}: two columns are headed "{name}". Rename one.', place=place, name=heading))
        if name and role not in NAME_PARTS[1:]:
            columns[name] = column
    return columns


def _has_words(column: Column) -> bool:
    """Whether a column begins with anything but punctuation, such as the colon of a score."""
    return any(map(lookup_key, column_texts(column, slice(_MAX_HAND_TYPED_ROWS))))


def _gives_black_a_handicap(layout: Layout) -> bool:
    """Whether the second player's column is headed Black in a table with a handicap, where the colour matters."""
    words = dict(zip(map(lookup_key, layout.headings), layout.roles, strict=True))
    return "handicap" in words and "player2" in (words.get("black"), words.get("черные"))


def _drop_other_rows(table: Table, layout: Layout, body: list[Column], columns: dict[str, Column]) -> None:
    """Drop the empty rows, the repeated headings, and with a note the totals and captions."""
    name = next(role for role in ("player1", "winner", "player", "event") if role in layout.roles)
    first = layout.roles.index(name)
    empty, repeated = _empty_and_header_rows(columns[name], body, layout.headings)
    opponents = columns.get("player2", columns.get("loser"))
    is_exempt = table.origin.stored or layout.kind == "events"
    skipped = {} if is_exempt else _total_and_caption_rows(body[: first + 1], opponents)
    rows = table.frame.index
    for position, text in skipped.items():
        if is_total(text):
            table.note(msg("Row {row} is a total, and was skipped.", row=int(rows[position])))
        else:
            table.note(msg('Row {row} ("{text}") was skipped.', row=int(rows[position]), text=truncate(text)))
    if empty or repeated or skipped:
        table.frame = table.frame.drop(rows[[*empty, *repeated, *skipped]])
        table.ignored_rows = len({*repeated, *skipped})


def _empty_and_header_rows(names: Column, body: list[Column], cells: Sequence[str]) -> tuple[list[int], list[int]]:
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
        column_texts(column, candidates) for column, cell in zip(body, cells, strict=False) if cell or not any(cells)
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
    columns = [column_texts(column, searched) for column in leading if column.dtype.kind == "O"]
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


def _add_lists(table: Table, list_of_file: str) -> None:
    """Give a players table its `list`: a row for each of its columns of chess ratings, or the list of its file."""
    frame = table.frame
    if lists := [name for name, role in table.roles.items() if role in CHESS]:
        rest = frame.drop(columns=lists)
        parts = [rest.assign(list=table.roles[name], rating=frame[name].astype(object)) for name in lists]
        table.frame = pd.concat(parts).sort_index(kind="stable")
    elif list_of_file and "list" not in frame:
        frame["list"] = list_of_file
    elif table.unused and not {"rating", "elo", "old_rating"} & set(frame):
        remark = msg(
            "No column is named rating, so this table gives nobody a rating. "
            "These columns were not read as ratings: {headers}.",
            headers=table.unused[:10],
        )
        table.note(remark)
        table.unused = table.unused[10:]

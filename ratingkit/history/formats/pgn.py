"""PGN: the tags are read, and the moves passed over."""

import re
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ratingkit.errors import InputError
from ratingkit.history.figures import time_control
from ratingkit.history.table import Table, in_row, recoded
from ratingkit.kernel import kernel, loop
from ratingkit.text.language import counted, msg

_COLUMNS = {
    "White": "player1",
    "Black": "player2",
    "Result": "result",
    "Round": "round",
    "WhiteElo": "rating1",
    "BlackElo": "rating2",
    "WhiteFideId": "id1",
    "BlackFideId": "id2",
}
_TAGS = (*_COLUMNS, "Event", "Date", "UTCDate", "UTCTime", "TimeControl")
_ONLY_A_ROUND = re.compile(r"(?i)\?*|(round|rd|тур|раунд|game|партия)\.? ?\d+(\W.*)?|\d+[-й ]*тур(\W.*)?")
_TRAILING = re.compile(r"(?i)([-–,:|( ]+((round|rd|r|board|bd|тур|доска)\.? ?[\d.]+|\d+[-й ]*тур)\)?)+$")
LINE, HAS_TEXT, HAS_MOVES, BROKEN = range(4)
NEWLINE, RETURN, SPACE, QUOTE, PERCENT, SEMICOLON, BRACKET, BACKSLASH, CLOSING, BRACE, END_BRACE = b'\n\r "%;[\\]{}'


def is_pgn(head: str) -> bool:
    return bool(re.search(r'(?m)^\s*\[(Event|White|Black|Result) +"', head))


def read_pgn(file: str, utf8: bytes) -> Table:
    data = np.frombuffer(utf8, np.uint8)
    known = np.array([list(tag.encode().ljust(16, b"\0")) for tag in _TAGS], np.uint8)
    room = len(data) // 400 + 16
    while True:
        spans, games = np.zeros((len(_TAGS), room, 2), np.int64), np.zeros((room, 4), np.int32)
        count = _scan(data, known, spans, games)
        if count <= room:
            break
        room *= 4
    if count < 0:
        raise InputError(in_row(file, -count, msg("a comment opens and is never closed. Close its brace.")))
    tags = {tag: _values(data, spans[at, :count]) for at, tag in enumerate(_TAGS)}
    line, has_text, has_moves, broken = games[:count].T
    frame = pd.DataFrame({name: tags[tag] for tag, name in _COLUMNS.items()}, index=pd.Index(line))
    table = Table("games", file, frame, names=(PurePath(file).stem, file))
    unnamed = (frame["player1"].isna() | frame["player2"].isna()).to_numpy()
    cut = (
        (broken > 0)
        | (unnamed & frame["result"].isna().to_numpy())
        | ((has_text == 0) & has_text.any() & (line == line[-1:]))
    )
    table.refuse(cut, msg("the game is damaged or cut short. Export it again."))
    frame["event"] = _each(tags["Event"], lambda name: _event(name) or PurePath(file).stem)
    frame["event_file"] = _each(tags["Event"], lambda name: None if _event(name) else file)
    frame["time_control"] = _each(tags["TimeControl"], lambda tag: time_control(tag.strip("?-"), "seconds"))
    frame["date"] = _dates(table, tags)
    if tags["Date"].isna().all() or (np.asarray(tags["Date"]) == np.asarray(tags["UTCDate"])).all():
        frame["time"] = None if tags["UTCTime"].isna().any() else tags["UTCTime"]
    forfeits = (has_moves == 0) & frame["result"].isin(["1-0", "0-1"]).to_numpy() & has_moves.any()
    if forfeits.any():
        frame["played"] = ~forfeits
        table.note(
            counted("{n:,} win with no moves is a forfeit.", "{n:,} wins with no moves are forfeits.", forfeits.sum())
        )
    table.frame = frame[
        [name for name in frame if name in ("player1", "player2", "result") or frame[name].notna().any()]
    ]
    return table


def _event(name: str) -> str:
    return "" if _ONLY_A_ROUND.fullmatch(name) else _TRAILING.sub("", name[:300])


def _each(column: Any, change: Any) -> Any:
    return recoded(column.codes, [change(text) or None for text in (*column.categories, "")])


def _dates(table: Table, tags: dict[str, Any]) -> Any:
    local, universal = (
        _each(tags[tag], lambda text: text if text[:1].isdigit() else None) for tag in ("Date", "UTCDate")
    )
    partial = np.append(local.categories.str.contains("?", regex=False), True)[local.codes]
    codes = np.where(partial & (universal.codes >= 0), universal.codes.astype(int) + len(local.categories), local.codes)
    if guessed := int((partial & (local.codes >= 0) & (universal.codes < 0)).sum()):
        table.note(msg("Dates with no day or month are taken as the first: {n:,}.", n=guessed))
    return recoded(codes, [*(text.replace("??", "01") for text in (*local.categories, *universal.categories)), None])


def _values(data: Any, spans: Any) -> Any:
    """The texts at these spans of the file, as categories. Only the distinct ones become Python strings."""
    offsets = np.zeros(len(spans) + 1, np.int64)
    np.cumsum(spans[:, 1] - spans[:, 0], out=offsets[1:])
    joined = np.empty(offsets[-1], np.uint8)
    _gather(data, np.ascontiguousarray(spans), joined)
    coded = pa.LargeStringArray.from_buffers(
        len(spans), pa.py_buffer(offsets), pa.py_buffer(joined)
    ).dictionary_encode()
    texts = [text.replace('\\"', '"').replace("\\\\", "\\").strip() or None for text in coded.dictionary.to_pylist()]
    return recoded(coded.indices.to_numpy(), texts)


@loop
def _gather(data: Any, spans: Any, joined: Any) -> None:
    at = 0
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1]):
            joined[at] = data[position]
            at += 1


@kernel
def _line_end(data: Any, at: int) -> int:
    while at < len(data) and data[at] != NEWLINE and data[at] != RETURN:
        at += 1
    return at


@kernel
def _tag(data: Any, start: int, end: int, known: Any) -> int:
    """The position of the tag whose name stands between two places, or −1."""
    while end > start and data[end - 1] <= SPACE:
        end -= 1
    for tag in range(len(known) if end - start < 16 else 0):
        same = known[tag, end - start] == 0
        for at in range(end - start if same else 0):
            if known[tag, at] != data[start + at]:
                same = False
                break
        if same:
            return tag
    return -1


@kernel
def _tag_marks(data: Any, at: int) -> tuple[int, int, int]:
    """Where a tag's two quotation marks stand, and the place after its bracket, which is 0 if it has none."""
    while at < len(data) and data[at] != QUOTE and data[at] != NEWLINE:
        at += 1
    opening, closing = at, 0
    while at < len(data) and data[at] != NEWLINE:
        if data[at] == CLOSING and closing > opening:
            return opening, closing, at + 1
        if data[at] == BACKSLASH and at + 1 < len(data) and data[at + 1] > SPACE:
            at += 1
            closing = 0
        elif data[at] != SPACE:
            closing = at if data[at] == QUOTE else 0
        at += 1
    return opening, 0, 0


@loop
def _scan(data: Any, known: Any, spans: Any, games: Any) -> int:
    """Counts the games, and fills in where their tags stand. An open comment gives minus its line."""
    game, at, line = -1, 0, 1
    while at < len(data):
        byte = data[at]
        at += 1
        if byte <= SPACE:
            line += byte == NEWLINE
        elif byte == BRACKET and (game < 0 or not games[game, HAS_TEXT] or data[at - 2] <= SPACE):
            opening, closing, after = _tag_marks(data, at)
            whole = after > 0
            tag = _tag(data, at, opening, known)
            if game < 0 or (whole and games[game, HAS_TEXT]) or (tag >= 0 and spans[tag, game, 0]):
                game += 1
                if game == len(games):
                    return game + 1
                games[game, LINE] = line
            if whole and tag >= 0:
                spans[tag, game, 0], spans[tag, game, 1] = opening + 1, closing
            games[game, BROKEN] |= not whole and (tag >= 0 or opening == len(data))
            at = after if whole else _line_end(data, at)
        elif byte == BRACE:
            opened, tagged = line, False
            while at < len(data) and data[at] != END_BRACE:
                if data[at] == NEWLINE:
                    line += 1
                    tagged |= at + 2 < len(data) and data[at + 1] == BRACKET and data[at + 2] != PERCENT
                elif data[at] == BRACE and tagged:
                    return -opened
                at += 1
            if at == len(data):
                return -opened
            at += 1
        elif byte == SEMICOLON or (byte == PERCENT and (at == 1 or data[at - 2] == NEWLINE)):
            at = _line_end(data, at)
        elif game >= 0:
            games[game, HAS_TEXT] = 1
            games[game, HAS_MOVES] |= 65 <= byte <= 122
            while games[game, HAS_MOVES] and at < len(data) and RETURN < data[at] < BRACE and data[at] != SEMICOLON:
                at += 1
    return game + 1

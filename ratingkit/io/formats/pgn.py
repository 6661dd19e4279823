"""PGN: the tags are read, and the moves passed over."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ratingkit.errors import InputError
from ratingkit.history.cells import Positions, recoded
from ratingkit.history.origins import in_row
from ratingkit.history.time_controls import speed_of
from ratingkit.io.table import Table
from ratingkit.io.time_controls import LONGEST_BARE, time_control
from ratingkit.kernel import Flags, Ints, kernel, loop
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
_TAGS = (*_COLUMNS, "Event", "Date", "UTCDate", "UTCTime", "TimeControl", "Termination", "Site")
_NOT_PLAYED = re.compile(
    r"(?i)^(?!.*\btime\b).*\b(unplayed|not played|no.?show|walk.?over|w/o|default|forfeit|неявк)\w{0,2}\b"
)
_CLOCK = re.compile(rb"%clk (\d+):(\d\d):(\d\d)")
_SERVER = re.compile(r"(?i)lichess\.org/\w{8}$|^chess\.com|\bbullet\b")
Bytes = NDArray[np.uint8]
Words: TypeAlias = "pd.Categorical[str]"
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
    frame["time_control"] = _controls(tags, utf8, spans[_TAGS.index("White"), :count, 0])
    frame["date"] = _dates(table, tags)
    timed = tags["UTCTime"].notna().all()
    if timed and (tags["Date"].isna().all() or (np.asarray(tags["Date"]) == np.asarray(tags["UTCDate"])).all()):
        frame["time"] = tags["UTCTime"]
    _mark_unplayed(table, tags["Termination"], has_moves > 0)
    table.frame = frame[
        [name for name in frame if name in ("player1", "player2", "result") or frame[name].notna().any()]
    ]
    return table


def _mark_unplayed(table: Table, termination: Words, has_moves: Flags) -> None:
    frame = table.frame
    for side, other in (("player1", "player2"), ("player2", "player1")):
        frame[side] = frame[side].mask((frame[side] == "?") & (frame[other] != "?") & ~has_moves)
    if (absent := (frame["result"] == "0-0") & ~has_moves).any():
        frame["result"] = frame["result"].astype(object).mask(absent, "--")
    finished = (frame["result"] != "*").to_numpy()
    # Many files have the moves of only a few games, or of none.
    telling = 5 * has_moves[finished].sum() >= 4 * finished.sum()
    forfeits = ~has_moves & frame["result"].isin(["1-0", "0-1"]).to_numpy() & telling
    if count := int((forfeits & frame["player1"].notna() & frame["player2"].notna()).sum()):
        table.note(counted("{n:,} win with no moves is a forfeit.", "{n:,} wins with no moves are forfeits.", count))
    said = np.array([*(bool(_NOT_PLAYED.match(text)) for text in termination.categories), False])[termination.codes]
    said |= ~has_moves & np.asarray(_each(termination, str.lower) == "abandoned")
    if (forfeits | said).any():
        frame["played"] = ~(forfeits | said)


def _controls(tags: dict[str, Words], utf8: bytes, starts: Positions) -> Words:
    """The standard has seconds, and broadcasts write minutes. A small base is settled event by event."""
    given = _each(tags["TimeControl"], lambda tag: tag.strip("?-"))
    texts = [time_control(tag, "seconds") for tag in given.categories]
    codes, ends = given.codes.astype(np.int32), np.r_[starts[1:], len(utf8)]
    for code, tag in enumerate(given.categories):
        bare = re.fullmatch(r"(?:\d+/)?(\d+)[\d+:/]*", tag)
        if not bare or int(bare[1]) >= LONGEST_BARE or (minutes := time_control(tag, "either")) == texts[code]:
            continue
        rows = np.flatnonzero(given.codes == code)
        for own in pd.Series(rows).groupby(tags["Event"].codes[rows]).indices.values():
            games = rows[own]
            clock = next(filter(None, (_CLOCK.search(utf8, starts[at], ends[at]) for at in games[:20])), None)
            if clock:  # the first reading is near the base, which in minutes is sixty times as long
                in_minutes = 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3]) > 20 * int(bare[1])
                text = minutes if in_minutes else texts[code]
            elif any(_SERVER.search(str(tags[name][games[0]])) for name in ("Site", "Event")):
                text = texts[code]
            else:
                text = minutes if speed_of(minutes) == speed_of(texts[code]) else f"{tag} (min or sec?)"
            codes[games] = len(texts)
            texts.append(text)
    return recoded(codes, [*texts, None])


def _event(name: str) -> str:
    return "" if _ONLY_A_ROUND.fullmatch(name) else _TRAILING.sub("", name[:300])


def _each(column: Words, change: Callable[[str], str | None]) -> Words:
    return recoded(column.codes, [change(text) or None for text in (*column.categories, "")])


def _dates(table: Table, tags: dict[str, Words]) -> Words:
    local, universal = (
        _each(tags[tag], lambda text: text if text[:1].isdigit() else None) for tag in ("Date", "UTCDate")
    )
    partial = np.append(local.categories.str.contains("?", regex=False), True)[local.codes]
    codes = np.where(partial & (universal.codes >= 0), universal.codes.astype(int) + len(local.categories), local.codes)
    if guessed := int((partial & (local.codes >= 0) & (universal.codes < 0)).sum()):
        table.note(msg("Dates with no day or month are taken as the first: {n:,}.", n=guessed))
    return recoded(codes, [*(text.replace("??", "01") for text in (*local.categories, *universal.categories)), None])


def _values(data: Bytes, spans: Positions) -> Words:
    """The texts at these spans of the file, as categories."""
    if not spans.any():
        return recoded(np.zeros(len(spans), np.int8), [None])
    offsets = np.zeros(len(spans) + 1, np.int64)
    np.cumsum(spans[:, 1] - spans[:, 0], out=offsets[1:])
    joined = np.empty(offsets[-1], np.uint8)
    _gather(data, np.ascontiguousarray(spans), joined)
    coded = pa.LargeStringArray.from_buffers(
        len(spans), pa.py_buffer(offsets), pa.py_buffer(joined)
    ).dictionary_encode()
    texts = pc.replace_substring(pc.replace_substring(coded.dictionary, '\\"', '"'), "\\\\", "\\")
    texts = pc.utf8_trim_whitespace(texts)
    return recoded(coded.indices.to_numpy(), pc.if_else(pc.equal(texts, ""), None, texts).to_pandas())


@loop
def _gather(data: Bytes, spans: Positions, joined: Bytes) -> None:
    at = 0
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1]):
            joined[at] = data[position]
            at += 1


@kernel
def _line_end(data: Bytes, at: int) -> int:
    while at < len(data) and data[at] != NEWLINE and data[at] != RETURN:
        at += 1
    return at


@kernel
def _tag(data: Bytes, start: int, end: int, known: Bytes) -> int:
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
def _tag_marks(data: Bytes, at: int) -> tuple[int, int, int]:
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


@kernel
def _read_tag(
    data: Bytes, position: int, line: int, game: int, known: Bytes, spans: Positions, games: Ints
) -> tuple[int, int]:
    """Record the tag that starts at `position`. Return the position after it, and the game that it belongs to.

    A tag that follows movetext or repeats an earlier tag starts a new game. Nothing is recorded if `games` is full.
    """
    opening, closing, after = _tag_marks(data, position)
    complete = after > 0
    tag = _tag(data, position, opening, known)
    if game < 0 or (complete and games[game, HAS_TEXT]) or (tag >= 0 and spans[tag, game, 0]):
        game += 1
        if game == len(games):
            return position, game
        games[game, LINE] = line
    if complete and tag >= 0:
        spans[tag, game, 0], spans[tag, game, 1] = opening + 1, closing
    games[game, BROKEN] |= not complete and (tag >= 0 or opening == len(data))
    return (after if complete else _line_end(data, position)), game


@kernel
def _skip_comment(data: Bytes, position: int) -> tuple[int, int]:
    """Return the position after a comment's closing brace (0 if it is never closed), and the line breaks in it.

    A comment that runs over a line of tags and into another opening brace counts as never closed.
    """
    newlines = 0
    has_tag = False
    while position < len(data) and data[position] != END_BRACE:
        if data[position] == NEWLINE:
            newlines += 1
            has_tag |= position + 2 < len(data) and data[position + 1] == BRACKET and data[position + 2] != PERCENT
        elif data[position] == BRACE and has_tag:
            return 0, newlines
        position += 1
    return (position + 1 if position < len(data) else 0), newlines


@loop
def _scan(data: Bytes, known: Bytes, spans: Positions, games: Ints) -> int:
    """Fill `spans` with the start and end of each game's tag values, and `games` with each game's line and flags.

    Return the number of games, which is over `len(games)` if they do not all fit. If a comment is never closed,
    return its line number, negated.
    """
    game = -1
    position = 0
    line = 1
    while position < len(data):
        byte = data[position]
        position += 1
        if byte <= SPACE:
            line += byte == NEWLINE
        elif byte == BRACKET and (game < 0 or not games[game, HAS_TEXT] or data[position - 2] <= SPACE):
            position, game = _read_tag(data, position, line, game, known, spans, games)
            if game == len(games):
                break
        elif byte == BRACE:
            position, newlines = _skip_comment(data, position)
            if position == 0:
                return -line
            line += newlines
        elif byte == SEMICOLON or (byte == PERCENT and (position == 1 or data[position - 2] == NEWLINE)):
            position = _line_end(data, position)
        elif game >= 0:
            games[game, HAS_TEXT] = 1
            games[game, HAS_MOVES] |= 65 <= byte <= 122  # from "A" to "z"
            while (
                games[game, HAS_MOVES]
                and position < len(data)
                and RETURN < data[position] < BRACE
                and data[position] != SEMICOLON
            ):
                position += 1
    return game + 1

"""Read games from the tags of a PGN file. The moves are skipped."""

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
from ratingkit.history.cells import Positions, recode
from ratingkit.history.origins import row_message
from ratingkit.history.time_controls import speed_of
from ratingkit.io.table import Table
from ratingkit.io.time_controls import AMBIGUOUS_BASE, time_control
from ratingkit.kernel import Flags, Ints, kernel, loop
from ratingkit.text.language import counted, msg

_NOT_PLAYED = re.compile(
    r"(?i)^(?!.*\btime\b).*\b(unplayed|not played|no.?show|walk.?over|w/o|default|forfeit|неявк)\w{0,2}\b"
)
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
_CLOCK = re.compile(rb"%clk (\d+):(\d\d):(\d\d)")
_SERVER = re.compile(r"(?i)lichess\.org/\w{8}$|^chess\.com|\bbullet\b")
Bytes = NDArray[np.uint8]
TextColumn: TypeAlias = "pd.Categorical[str]"
_ONLY_A_ROUND = re.compile(r"(?i)\?*|(round|rd|тур|раунд|game|партия)\.? ?\d+(\W.*)?|\d+[-й ]*тур(\W.*)?")
_TRAILING = re.compile(r"(?i)([-–,:|( ]+((round|rd|r|board|bd|тур|доска)\.? ?[\d.]+|\d+[-й ]*тур)\)?)+$")
LINE, HAS_TEXT, HAS_MOVES, BROKEN = range(4)
"""The columns of the array that `_scan` fills for each game."""
NEWLINE, RETURN, SPACE, QUOTE, PERCENT, SEMICOLON, BRACKET, BACKSLASH, END_BRACKET, BRACE, END_BRACE = b'\n\r "%;[\\]{}'


def is_pgn(head: str) -> bool:
    return bool(re.search(r'(?m)^\s*\[(Event|White|Black|Result) +"', head))


def read_pgn(file: str, utf8: bytes, legacy: bool) -> Table:
    """Convert a PGN file into a table of games, whose row numbers are the lines on which the games start."""
    data = np.frombuffer(utf8, np.uint8)
    tag_names = np.array([list(tag.encode().ljust(16, b"\0")) for tag in _TAGS], np.uint8)
    capacity = len(data) // 400 + 16
    while True:
        spans, games = np.zeros((len(_TAGS), capacity, 2), np.int64), np.zeros((capacity, 4), np.int32)
        count = _scan(data, tag_names, spans, games)
        if count <= capacity:
            break
        capacity *= 4
    if count < 0:
        raise InputError(
            row_message(file, -count, msg("a comment opens and is never closed. Add the closing bracket."))
        )
    tags = {tag: _tag_values(data, spans[index, :count]) for index, tag in enumerate(_TAGS)}
    line, has_text, has_moves, broken = games[:count].T
    frame = pd.DataFrame({name: tags[tag] for tag, name in _COLUMNS.items()}, index=pd.Index(line))
    table = Table("games", file, frame, names=(PurePath(file).stem, file), first_side="white")
    unnamed = (frame["player1"].isna() | frame["player2"].isna()).to_numpy()
    damaged = (
        (broken > 0)
        | (unnamed & frame["result"].isna().to_numpy())
        | ((has_text == 0) & has_text.any() & (line == line[-1:]))
    )
    table.refuse(damaged, msg("the game is damaged or cut short. Export it again."))
    frame["event"] = _map_categories(tags["Event"], lambda name: _event_name(name) or PurePath(file).stem)
    frame["event_file"] = _map_categories(tags["Event"], lambda name: None if _event_name(name) else file)
    white_starts = spans[_TAGS.index("White"), :count, 0]
    frame["time_control"] = _time_controls(tags, utf8, white_starts, legacy)
    if not legacy:
        frame["result"] = _for_white(tags["Result"], spans[_TAGS.index("Black"), :count, 0] < white_starts)
    frame["date"] = _dates(table, tags)
    timed = tags["UTCTime"].notna().all()
    if timed and (tags["Date"].isna().all() or (np.asarray(tags["Date"]) == np.asarray(tags["UTCDate"])).all()):
        frame["time"] = tags["UTCTime"]
    _mark_unplayed(table, tags["Termination"], has_moves > 0)
    table.frame = frame[
        [name for name in frame if name in ("player1", "player2", "result") or frame[name].notna().any()]
    ]
    return table


def _for_white(results: TextColumn, black_is_first: Flags) -> TextColumn:
    """Return the results with White first. A pair of scores is in the order of the names, but 1-0 is White's."""
    texts = [*results.categories, None]
    pairs = [re.fullmatch(r"(\d+) ?[-:] ?(\d+)", text or "") for text in texts]
    turned = [
        f"{pair[2]}-{pair[1]}" if pair and int(pair[1]) + int(pair[2]) > 1 else text
        for pair, text in zip(pairs, texts, strict=True)
    ]
    codes = results.codes.astype(np.int64) % len(texts)
    return recode(np.where(black_is_first, codes + len(texts), codes), [*texts, *turned])


def _mark_unplayed(table: Table, termination: TextColumn, has_moves: Flags) -> None:
    """Mark byes and forfeits, judging by the Termination tag and by games that have no moves."""
    frame = table.frame
    for side, other in (("player1", "player2"), ("player2", "player1")):
        frame[side] = frame[side].mask((frame[side] == "?") & (frame[other] != "?") & ~has_moves)
    if (absent := (frame["result"] == "0-0") & ~has_moves).any():
        frame["result"] = frame["result"].astype(object).mask(absent, "--")
    finished = (frame["result"] != "*").to_numpy()
    # Many files have the moves of only a few games, or of none.
    mostly_with_moves = 5 * has_moves[finished].sum() >= 4 * finished.sum()
    forfeits = ~has_moves & frame["result"].isin(["1-0", "0-1"]).to_numpy() & mostly_with_moves
    if count := int((forfeits & frame["player1"].notna() & frame["player2"].notna()).sum()):
        table.note(
            counted(
                "{n:,} win has no moves, and is taken as a forfeit.",
                "{n:,} wins have no moves, and are taken as forfeits.",
                count,
            )
        )
    declared = np.array([*(bool(_NOT_PLAYED.match(text)) for text in termination.categories), False])[termination.codes]
    declared |= ~has_moves & np.asarray(_map_categories(termination, str.lower) == "abandoned")
    if (forfeits | declared).any():
        frame["played"] = ~(forfeits | declared)


def _time_controls(tags: dict[str, TextColumn], utf8: bytes, starts: Positions, legacy: bool) -> TextColumn:
    """Return each game's time control, normalised.

    The PGN standard uses seconds, but broadcasts write minutes, so the unit of a small base time is decided for each
    event.
    """
    controls = _map_categories(tags["TimeControl"], lambda tag: tag.strip("?-"))
    texts = [time_control(tag, "seconds", legacy=legacy) for tag in controls.categories]
    codes = controls.codes.astype(np.int32)
    ends = np.r_[starts[1:], len(utf8)]
    for code, tag in enumerate(controls.categories):
        base = re.fullmatch(r"(?:\d+/)?(\d+)[\d+:/]*", tag)
        if (
            not base
            or int(base[1]) >= AMBIGUOUS_BASE
            or (minutes := time_control(tag, "either", legacy=legacy)) == texts[code]
        ):
            continue
        rows = np.flatnonzero(controls.codes == code)
        for group in pd.Series(rows).groupby(tags["Event"].codes[rows]).indices.values():
            games = rows[group]
            clock = next(filter(None, (_CLOCK.search(utf8, starts[game], ends[game]) for game in games[:20])), None)
            if clock:  # the first reading is near the base, which in minutes is sixty times as long
                in_minutes = 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3]) > 20 * int(base[1])
                text = minutes if in_minutes else texts[code]
            elif any(_SERVER.search(str(tags[name][games[0]])) for name in ("Site", "Event")):
                text = texts[code]
            else:
                text = minutes if speed_of(minutes) == speed_of(texts[code]) else f"{tag} (min or sec?)"
            codes[games] = len(texts)
            texts.append(text)
    return recode(codes, [*texts, None])


def _event_name(name: str) -> str:
    """Return an Event tag without a trailing round or board, or "" if it names only a round."""
    return "" if _ONLY_A_ROUND.fullmatch(name) else _TRAILING.sub("", name[:300])


def _map_categories(column: TextColumn, function: Callable[[str], str | None]) -> TextColumn:
    """Apply a function to each category, and to the empty text for missing values. An empty result is missing."""
    return recode(column.codes, [function(text) or None for text in (*column.categories, "")])


def _dates(table: Table, tags: dict[str, TextColumn]) -> TextColumn:
    """Return each game's Date, or its UTCDate if Date is incomplete. An unknown day or month becomes 01."""
    local, universal = (
        _map_categories(tags[tag], lambda text: text if text[:1].isdigit() else None) for tag in ("Date", "UTCDate")
    )
    partial = np.append(local.categories.str.contains("?", regex=False), True)[local.codes]
    codes = np.where(partial & (universal.codes >= 0), universal.codes.astype(int) + len(local.categories), local.codes)
    if guessed := int((partial & (local.codes >= 0) & (universal.codes < 0)).sum()):
        table.note(
            msg("Some dates have no day or month, so the first is taken. Games with such dates: {n:,}.", n=guessed)
        )
    return recode(codes, [*(text.replace("??", "01") for text in (*local.categories, *universal.categories)), None])


def _tag_values(data: Bytes, spans: Positions) -> TextColumn:
    """Return the texts at these spans of the file, unescaped, as a categorical."""
    if not spans.any():
        return recode(np.zeros(len(spans), np.int8), [None])
    offsets = np.zeros(len(spans) + 1, np.int64)
    np.cumsum(spans[:, 1] - spans[:, 0], out=offsets[1:])
    joined = np.empty(offsets[-1], np.uint8)
    _gather(data, np.ascontiguousarray(spans), joined)
    coded = pa.LargeStringArray.from_buffers(
        len(spans), pa.py_buffer(offsets), pa.py_buffer(joined)
    ).dictionary_encode()
    texts = pc.replace_substring(pc.replace_substring(coded.dictionary, '\\"', '"'), "\\\\", "\\")
    texts = pc.utf8_trim_whitespace(texts)
    return recode(coded.indices.to_numpy(), pc.if_else(pc.equal(texts, ""), None, texts).to_pandas())


@loop
def _gather(data: Bytes, spans: Positions, joined: Bytes) -> None:
    """Copy the bytes of all spans into `joined`, end to end."""
    size = 0
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1]):
            joined[size] = data[position]
            size += 1


@kernel
def _line_end(data: Bytes, position: int) -> int:
    while position < len(data) and data[position] != NEWLINE and data[position] != RETURN:
        position += 1
    return position


@kernel
def _tag_index(data: Bytes, start: int, end: int, tag_names: Bytes) -> int:
    """Return the index in `tag_names` of the tag name at `data[start:end]`, or −1."""
    while end > start and data[end - 1] <= SPACE:
        end -= 1
    for tag in range(len(tag_names) if end - start < 16 else 0):
        same = tag_names[tag, end - start] == 0
        for offset in range(end - start if same else 0):
            if tag_names[tag, offset] != data[start + offset]:
                same = False
                break
        if same:
            return tag
    return -1


@kernel
def _tag_bounds(data: Bytes, position: int) -> tuple[int, int, int]:
    """Return the positions of a tag's two quotation marks, and the position after its bracket (0 if it has none)."""
    while position < len(data) and data[position] != QUOTE and data[position] != NEWLINE:
        position += 1
    opening, closing = position, 0
    while position < len(data) and data[position] != NEWLINE:
        if data[position] == END_BRACKET and closing > opening:
            return opening, closing, position + 1
        if data[position] == BACKSLASH and position + 1 < len(data) and data[position + 1] > SPACE:
            position += 1
            closing = 0
        elif data[position] != SPACE:
            closing = position if data[position] == QUOTE else 0
        position += 1
    return opening, 0, 0


@kernel
def _read_tag(
    data: Bytes, position: int, line: int, game: int, tag_names: Bytes, spans: Positions, games: Ints
) -> tuple[int, int]:
    """Record the tag that starts at `position`. Return the position after it, and the game that it belongs to.

    A tag that follows movetext or repeats an earlier tag starts a new game. Nothing is recorded if `games` is full.
    """
    opening, closing, after = _tag_bounds(data, position)
    complete = after > 0
    tag = _tag_index(data, position, opening, tag_names)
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
def _scan(data: Bytes, tag_names: Bytes, spans: Positions, games: Ints) -> int:
    """Fill `spans` with the start and end of each game's tag values, and `games` with each game's line and flags.

    Return the number of games, which is over `len(games)` if they do not all fit. If a comment is never closed,
    return its line number, negated.
    """
    game = -1
    position = 0
    line = 1
    while position < len(data) and game < len(games):
        byte = data[position]
        position += 1
        if byte <= SPACE:
            line += byte == NEWLINE
        elif byte == BRACKET and (game < 0 or not games[game, HAS_TEXT] or data[position - 2] <= SPACE):
            position, game = _read_tag(data, position, line, game, tag_names, spans, games)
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

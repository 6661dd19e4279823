"""Normalise time controls, from notations such as 90+30 or from words."""

import re
from typing import Literal

from ratingkit.history.cells import UnreadableCell, truncate
from ratingkit.text.language import msg

Unit = Literal["minutes", "seconds", "either"]
AMBIGUOUS_BASE = 180
"""A base time of this size or more with no unit could be either seconds or minutes."""
_COUNTED_MOVES = 60
_PERIOD = r"(?:\d+/)?(\d+)(?:\+(\d+))?"
_FROM_MOVE = (
    r"(?:from|after|starting|ab|с|со|после)\b\D{0,12}?(?:(?:move|zug|хода) (\d+)|(\d+)\S{0,3} (?:move|zug|ход)\w*)"
)
_MOVES = r"x? ?\d+ ?(?:-?го )?(?:moves?|mm|ход\w*|z[uü]ge?)|(?:move|хода|zug) \d+|(?<![\d.,])\d+ ?/(?= ?\d)"
_UNITS_BY_MINUTES = {
    60: r"h|hrs?|hours?|std|ч|час\w*",
    1: r"m|mn|mins?|minut\w*|м|мин\w*|['′’]",
    1 / 60: r"""s|secs?|se[ck][ou]nd\w*|se[gk]\w*|с|сек\w*|["″”]""",
}
_QUANTITY = re.compile(
    r"(?P<before>\D*)(?P<size>\d+(?:[.,]\d+)?) ?(?P<unit>[^\W\d]+|['′’\"″”])?"
    r"(?P<each>\W*(?:(?:per|a|each|every|/) ?move|(?:на|за) (?:каждый )?ход))?"
)


def time_control(text: str, default_unit: Unit = "minutes", *, legacy: bool = False) -> str:
    """Return a control as "minutes of all periods+seconds a move", or the text itself if it is not fully understood.

    `default_unit` applies to a base time that has no unit. With "either", the size of the base decides. With
    `legacy`, only the first period's increment counts.
    """
    words = re.sub(r"^2 ?[xх×*] ?(?=[\d(])| ?[xх×*] ?2$", "", text[:200].lower().replace("''", '"'))
    if (slashed := re.fullmatch(r"(\d+) ?/ ?(\d+)", words)) and int(slashed[2]) <= min(int(slashed[1]), 30):
        if 30 <= int(slashed[1]) <= 40:  # or so many moves in that time
            return text
        words = f"{slashed[1]}+{slashed[2]}"
    if re.fullmatch(f"{_PERIOD}(:{_PERIOD})*", words) and not re.match(r"\d:", words):
        periods = re.findall(_PERIOD, words)
        base = sum(float(period[0]) for period in periods)
        increment = float(periods[0][1] or 0) or (0 if legacy else _later_increment(words))
        if default_unit == "seconds" or (
            default_unit == "either" and float(periods[0][0]) + bool(periods[0][1]) > AMBIGUOUS_BASE
        ):
            return _format_control(base / 60, increment)
        return _format_control(_checked_minutes(base, text) if default_unit == "minutes" else base, increment)
    return _parse_words(words, text, default_unit) or text


def _later_increment(control: str) -> float:
    """Return the mean increment over the first 60 moves, for periods such as 40/3600:1200+30."""
    moves_left, seconds = _COUNTED_MOVES, 0
    for moves, increment in re.findall(r"(?:(\d+)/)?\d+(?:\+(\d+))?", control):
        counted = min(int(moves or moves_left), moves_left)
        seconds += counted * int(increment or 0)
        moves_left -= counted
    return round(seconds / _COUNTED_MOVES, 1)


def _parse_words(words: str, text: str, default_unit: Unit) -> str | None:
    """Parse a control in words, such as "90 min + 30 sec per move". Return None if it is not fully understood."""
    start = re.search(_FROM_MOVE, words)
    first_move = int(start[1] or start[2]) if start else 1
    words, clauses = re.subn(_MOVES, " ", re.sub(_FROM_MOVE, " ", words))
    words = re.sub(r"(?<!\d)(\d):(\d\d)(:00)?", r"\1h \2m", words)
    periods: list[float] = []
    increments: list[float] = []
    previous_unit = 0.0
    for quantity in _QUANTITY.finditer(words):
        size = float(quantity["size"].replace(",", "."))
        unit = next(
            (minutes for minutes, names in _UNITS_BY_MINUTES.items() if re.fullmatch(names, quantity["unit"] or "")), 0
        )
        if unit >= 1 and not quantity["each"]:
            periods.append(size * unit + (periods.pop() if previous_unit > unit else 0))
        elif (
            periods
            and unit < 1
            and (unit or re.search(r"[+|]|inc|\bd|доб", quantity["before"] + (quantity["unit"] or "")))
        ):
            increments.append(size)
        elif periods or quantity["each"] or (not unit and quantity["unit"] not in (None, "d", "inc")):
            return None
        elif unit or (default_unit != "minutes" and size >= AMBIGUOUS_BASE):
            periods.append(size / 60)
        else:
            periods.append(_checked_minutes(size, text))
        previous_unit = unit
    if not periods or len(set(increments)) > 1 or "?" in words or (periods[1:] and not clauses and "+" not in words):
        return None
    # FIDE measures a control by the time for 60 moves, so an increment that begins later counts for less.
    share = min(max(_COUNTED_MOVES + 1 - first_move, 0), _COUNTED_MOVES) / _COUNTED_MOVES
    return _format_control(sum(periods), round(increments[0] * share, 1) if increments else 0)


def _checked_minutes(base: float, text: str) -> float:
    """Return a base time with no unit as minutes. Raise `UnreadableCell` if it is large enough to be seconds."""
    if base >= AMBIGUOUS_BASE:
        problem = msg('the time control "{text}" needs its unit. Write "min" or "sec" after it.', text=truncate(text))
        raise UnreadableCell(problem)
    return base


def _format_control(minutes: float, increment: float) -> str:
    return f"{minutes:g}{' min' if minutes >= AMBIGUOUS_BASE else ''}+{increment:g}"

"""Time controls as people and programs write them."""

import re
from typing import Literal

from ratingkit.history.cells import Unreadable, short
from ratingkit.text.language import msg

Unit = Literal["minutes", "seconds", "either"]
LONGEST_BARE = 180
"""From this size on, a base with no unit may as well be seconds as minutes."""
_COUNTED_MOVES = 60
_PERIOD = r"(?:\d+/)?(\d+)(?:\+(\d+))?"
_FROM_MOVE = (
    r"(?:from|after|starting|ab|с|со|после)\b\D{0,12}?(?:(?:move|zug|хода) (\d+)|(\d+)\S{0,3} (?:move|zug|ход)\w*)"
)
_MOVES = r"x? ?\d+ ?(?:-?го )?(?:moves?|mm|ход\w*|z[uü]ge?)|(?:move|хода|zug) \d+|(?<![\d.,])\d+ ?/(?= ?\d)"
_UNITS = {
    60: r"h|hrs?|hours?|std|ч|час\w*",
    1: r"m|mn|mins?|minut\w*|м|мин\w*|['′’]",
    1 / 60: r"""s|secs?|se[ck][ou]nd\w*|se[gk]\w*|с|сек\w*|["″”]""",
}
_FIGURE = re.compile(
    r"(?P<before>\D*)(?P<size>\d+(?:[.,]\d+)?) ?(?P<unit>[^\W\d]+|['′’\"″”])?"
    r"(?P<each>\W*(?:(?:per|a|each|every|/) ?move|(?:на|за) (?:каждый )?ход))?"
)


def time_control(text: str, bare: Unit = "minutes") -> str:
    """A control as minutes of all periods + seconds a move, or the text itself unless all of it is understood.

    `bare` is the unit of a base that has none. `either` goes by its size.
    """
    words = re.sub(r"^2 ?[xх×*] ?(?=[\d(])| ?[xх×*] ?2$", "", text[:200].lower().replace("''", '"'))
    if (slashed := re.fullmatch(r"(\d+) ?/ ?(\d+)", words)) and int(slashed[2]) <= min(int(slashed[1]), 30):
        if 30 <= int(slashed[1]) <= 40:  # or so many moves in that time
            return text
        words = f"{slashed[1]}+{slashed[2]}"
    if re.fullmatch(f"{_PERIOD}(:{_PERIOD})*", words) and not re.match(r"\d:", words):
        periods = re.findall(_PERIOD, words)
        base, increment = sum(float(period[0]) for period in periods), float(periods[0][1] or 0)
        if bare == "seconds" or (bare == "either" and float(periods[0][0]) + bool(increment) > LONGEST_BARE):
            return _control(base / 60, increment)
        return _control(_minutes(base, text) if bare == "minutes" else base, increment)
    return _in_words(words, text, bare) or text


def _in_words(words: str, text: str, bare: Unit) -> str | None:
    start = re.search(_FROM_MOVE, words)
    first_move = int(start[1] or start[2]) if start else 1
    words, clauses = re.subn(_MOVES, " ", re.sub(_FROM_MOVE, " ", words))
    words = re.sub(r"(?<!\d)(\d):(\d\d)(:00)?", r"\1h \2m", words)
    periods, seconds, last = list[float](), list[float](), 0.0
    for figure in _FIGURE.finditer(words):
        size = float(figure["size"].replace(",", "."))
        unit = next((own for own, names in _UNITS.items() if re.fullmatch(names, figure["unit"] or "")), 0)
        if unit >= 1 and not figure["each"]:
            periods.append(size * unit + (periods.pop() if last > unit else 0))
        elif (
            periods and unit < 1 and (unit or re.search(r"[+|]|inc|\bd|доб", figure["before"] + (figure["unit"] or "")))
        ):
            seconds.append(size)
        elif periods or figure["each"] or (not unit and figure["unit"] not in (None, "d", "inc")):
            return None
        elif unit or (bare != "minutes" and size >= LONGEST_BARE):
            periods.append(size / 60)
        else:
            periods.append(_minutes(size, text))
        last = unit
    if not periods or len(set(seconds)) > 1 or "?" in words or (periods[1:] and not clauses and "+" not in words):
        return None
    # FIDE measures a control by the time for 60 moves, so an increment that begins later counts for less.
    share = min(max(_COUNTED_MOVES + 1 - first_move, 0), _COUNTED_MOVES) / _COUNTED_MOVES
    return _control(sum(periods), round(seconds[0] * share, 1) if seconds else 0)


def _minutes(base: float, text: str) -> float:
    if base >= LONGEST_BARE:
        problem = msg('the time control "{text}" needs its unit. Write "min" or "sec" after it.', text=short(text))
        raise Unreadable(problem)
    return base


def _control(minutes: float, increment: float) -> str:
    return f"{minutes:g}{' min' if minutes >= LONGEST_BARE else ''}+{increment:g}"

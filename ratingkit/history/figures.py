"""Numbers and time controls as people write them."""

import math
import re

import numpy as np

from ratingkit.history.table import Table, Unreadable, short
from ratingkit.kernel import Floats, plain
from ratingkit.text.language import msg

LARGEST = 1e15
_NOTHING = {"-", "?", "—", "–", "na", "n/a", "nan", "none", "null", "unrated", "unr", "б/р", "нет"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_UNITS = {"h": 60, "ч": 60, "m": 1, "м": 1, "'": 1, "′": 1, "’": 1}
_MOVES = r"x? ?\d+ ?(?:-?го )?(?:moves?|mm|ход\w*|z[uü]ge?)|(?:move|хода|zug) \d+|(?<![\d.,])\d+ ?/(?= ?\d)"


def read_numbers(table: Table, column: str, *, thousands: bool = False) -> Floats:
    """A column of numbers. `thousands` says that a lone 1,500 or 1.500 there cannot be one and a half."""
    cells = table.frame[column]
    if cells.dtype.kind in "iuf":
        numbers = cells.to_numpy(np.float64, na_value=np.nan, copy=True)
        huge = np.abs(numbers) > LARGEST
        table.refuse(huge, msg('the number in the column "{column}" is too large.', column=column))
        return np.where(huge, np.nan, numbers)
    codes, texts = table.texts(column)
    doubtful = [text for text in texts if _GROUPED.fullmatch(text)]
    clear = set(texts).difference(doubtful) if doubtful else ()
    decimal = {max(".,", key=text.rfind) for text in clear if re.search(r"^[^.,]*[.,]\d+$|\..*,|,.*\.", text)}

    def parse(text: str) -> float:
        grouped = _GROUPED.fullmatch(text) if doubtful else None
        if grouped and grouped[1] not in decimal:
            if not (thousands or decimal or len(doubtful) > 2):
                problem = msg('"{text}" could be thousands or a fraction. Write it plainly.', text=text)
                raise Unreadable(problem)
            text = text.replace(grouped[1], "")
        return number(text, column)

    return plain(np.take(table.read(codes, texts, parse, np.nan), codes), np.float64)


def number(text: str, column: str) -> float:
    if text.lower() in _NOTHING:
        return math.nan
    bare = re.sub(r"[\s'’]", "", text).replace("−", "-").replace("½", ".5")
    if grouped := re.fullmatch(r"[-+]?\d{1,3}([.,])\d{3}(\1\d{3}|(?!\1)[.,]\d+)+", bare):
        bare = bare.replace(grouped[1], "")
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", bare[:400]):
        value = float(bare[:400].replace(",", "."))
        if abs(value) <= LARGEST:
            return value
    problem = msg('"{text}" in the column "{column}" is not a number. Correct it.', text=short(text), column=column)
    raise Unreadable(problem)


def birth_year(text: str) -> float:
    """The year from a year or a date of birth."""
    if year := re.search(r"(?<!\d)(1[89]|20)\d\d(?!\d)", text):
        return float(year[0])
    if not re.search("[1-9]", text):
        return math.nan
    raise Unreadable(msg('"{text}" is not a year of birth. Write it as 2009.', text=short(text)))


def time_control(text: str, bare: str = "minutes") -> str:
    """A control as minutes of all periods + seconds a move, or the text itself if it cannot be read.

    `bare` is the unit of a base that has none: `minutes`, `seconds`, or `either`, which goes by its size.
    """
    words = text[:200].lower().replace("''", '"')
    if re.fullmatch(r"(\d+/)?\d+(\+\d+)?(:(\d+/)?\d+(\+\d+)?)*", words) and not re.match(r"\d:", words):
        periods = re.findall(r"(?:\d+/)?(\d+)(?:\+(\d+))?", words)
        base, increment = sum(float(period[0]) for period in periods), float(periods[0][1] or 0)
        if bare == "seconds" or (bare == "either" and float(periods[0][0]) + bool(increment) > 180):
            return _control(base / 60, increment)
        return _control(_minutes(base, text) if bare == "minutes" else base, increment)
    words = re.sub(r"(?<!\d)(\d):(\d\d)(:00)?", r"\1h \2m", re.sub(_MOVES, " ", words))
    minutes, seconds = list[float](), list[float]()
    for figure, unit in re.findall(r"""(\d+(?:[.,]\d+)?) ?([hчmм'′’sс"″”]?)""", words):
        size = float(figure.replace(",", "."))
        if unit in _UNITS:
            minutes.append(size * _UNITS[unit])
        elif unit or minutes or seconds:
            seconds.append(size)
        else:
            minutes.append(size / 60 if bare != "minutes" and size >= 180 else _minutes(size, text))
    if not minutes and seconds:
        minutes.append(seconds.pop(0) / 60)
    return _control(sum(minutes), seconds[-1] if seconds else 0) if minutes and len(set(seconds)) < 2 else text


def control_minutes(control: str) -> float:
    """FIDE's measure of a control as `time_control` writes it: the minutes for 60 moves."""
    parts = re.fullmatch(r"(\d+(?:\.\d+)?)(?: min)?\+(\d+(?:\.\d+)?)", control)
    return float(parts[1]) + float(parts[2]) if parts else math.nan


def speed_of(control: str) -> str:
    """The chess list that a control is usual for, or an empty text."""
    minutes = control_minutes(control)
    return "" if math.isnan(minutes) else "blitz" if minutes <= 10 else "rapid" if minutes < 60 else "standard"


def _minutes(base: float, text: str) -> float:
    if base >= 180:
        problem = msg('the time control "{text}" needs its unit. Write "min" or "sec" after it.', text=short(text))
        raise Unreadable(problem)
    return base


def _control(minutes: float, increment: float) -> str:
    return f"{minutes:g}{' min' if minutes >= 180 else ''}+{increment:g}"

"""The built-in names of the formula language in English and Russian, and the normalisation of text literals."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ratingkit.days import parse_day
from ratingkit.errors import InputError
from ratingkit.expressions.syntax import fold_text, parse, walk
from ratingkit.history import dates, vocabulary
from ratingkit.history.cells import UnreadableCell
from ratingkit.revisions import FIRST_REVISION, REVISION
from ratingkit.text.language import Message, msg

OPPONENT = "opponent_"


class Name(NamedTuple):
    """The Russian spelling and the description of a built-in name."""

    russian: str
    meaning: Message


PLAYER_NAMES = {
    "rating": Name("рейтинг", msg("the player's rating at the start of the period")),
    "games": Name("партии", msg("the player's games before the period")),
    "peak": Name("пик", msg("the player's highest rating so far")),
    "age": Name("возраст", msg("the year of the game minus the year of birth")),
    "idle": Name("простой", msg("days since the last game before the period")),
    "pass": Name("проход", msg("which pass this is: 1 or 2")),
    "passes": Name("проходы", msg("how many passes there are")),
}
GAME_NAMES = {
    "opponent": Name("соперник", msg("the opponent's rating")),
    "gap": Name("разница", msg("the player's rating minus the opponent's")),
    "opponent_before": Name("соперник_до", msg("the opponent's rating at the start of the period, in either pass")),
    "opponent_games": Name("соперник_партии", msg("the opponent's games before the period")),
    "opponent_peak": Name("соперник_пик", msg("the opponent's highest rating so far")),
    "opponent_age": Name("соперник_возраст", msg("the opponent's age")),
    "opponent_idle": Name("соперник_простой", msg("days since the opponent's last game")),
    "score": Name("очки", msg("1 for a win, ½ for a draw, 0 for a loss")),
    "scored": Name("забито", msg("the player's goals or points in the game")),
    "conceded": Name("пропущено", msg("the opponent's goals or points in the game")),
    "margin": Name("перевес", msg("the size of the difference between the two")),
    "side": Name("сторона", msg("+1 for the first player, −1 for the second")),
    "members": Name("состав", msg("how many players are in the player's team")),
}
PERIOD_NAMES = {"played": Name("сыграно", msg("the player's rated games in the period"))}
BUILT_IN = PLAYER_NAMES | GAME_NAMES | PERIOD_NAMES
BOOLEANS = {"true": 1.0, "false": 0.0}

RUSSIAN = {english: name.russian for english, name in BUILT_IN.items()} | {
    "true": "истина",
    "false": "ложь",
    "expected": "ожидание",
    "change": "изменение",
    "new_rating": "новый_рейтинг",
}
"""The usual Russian spelling of each name that the language knows."""

_SYNONYMS = {russian: english for english, russian in RUSSIAN.items()} | {
    "партий": "games",
    "результат": "score",
    "проходов": "passes",
    "х": "x",
}
_NORMALISERS: dict[str, Callable[[str], object]] = {
    "list": vocabulary.list_name,
    "format": vocabulary.format_name,
    "round": vocabulary.round_name,
    "date": parse_day,
}
"""For each column whose cells are normalised when a file is read, the function that does it."""
_DATE = re.compile(r"(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](\d\d|\d{4}))([ T]\d\d?:[\d:.]+)?")


@lru_cache(4096)
def canonical(name: str) -> str:
    """Return the canonical spelling of a name.

    >>> canonical("Rating"), canonical("Возраст_соперника"), canonical("соперник_клуб")
    ('rating', 'opponent_age', 'opponent_клуб')
    """
    name = fold_text(name)
    if name not in _SYNONYMS and (base := without_opponent_prefix(name)):
        name = OPPONENT + _SYNONYMS.get(base, base)
    return "opponent" if name == "opponent_rating" else _SYNONYMS.get(name, name)


@lru_cache(4096)
def names_in(line: str, text: str) -> Sequence[str]:
    """Return the canonical names that a line mentions, in source order."""
    return [canonical(node.text) for node in walk(parse(line, text)) if node.kind == "name"]


def without_opponent_prefix(name: str) -> str | None:
    """Strip the prefix or suffix that marks a folded name as the opponent's. Return None if it has none."""
    match = re.fullmatch(r"(?:opponent|соперник)_(.+)|(.+)[_ ]соперника", name)
    return match and (match[1] or match[2])


def normalise_cell(text: str, column: str, revision: int = REVISION) -> str:
    """Normalise a text as the column's cells are when a file is read, so that the two can be compared.

    >>> normalise_cell("Полуфинал", "тур"), normalise_cell("1.9.26", "date"), normalise_cell("Полуфинал", "event")
    ('1/2', '2026-09-01', 'Полуфинал')
    """
    if revision > FIRST_REVISION and (is_date_column(column) or looks_like_date(text)):
        return iso_date(text, keep_time=not is_date_column(column)) or text
    normalise = _NORMALISERS.get(_standard_column(column), str)
    try:
        return str(normalise(text.strip()) or text)
    except (InputError, UnreadableCell):
        return text


def is_date_column(column: str) -> bool:
    return _standard_column(column) == "date"


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text.strip()))


def iso_date(text: str, *, keep_time: bool = True, order: str = "") -> str | None:
    """Convert a text to an ISO date, parsing it as a file's dates are. Return None if it is invalid or ambiguous.

    `order` is "dmy" or "mdy", if that is known. A year, or a year and a month, stands for its first day.
    """
    if partial := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", text.strip()):
        text = f"{partial[1]}-{partial[2] or 1}-1"
    readings = dates.date_candidates(text)
    moments = {readings[order]} if order in readings else set(readings.values())
    if len(moments) != 1:
        return None
    return str(moments.pop()).removesuffix(" 00:00:00") if keep_time else str(moments.pop().date())


def iso_dates(texts: Sequence[str], column: str) -> list[str | None]:
    """Convert a column's cells to ISO dates, all in the order of day and month that the unambiguous ones imply."""
    order = dates.infer_date_order(map(dates.date_candidates, texts)) or ""
    return [iso_date(text, keep_time=not is_date_column(column), order=order) for text in texts]


def _standard_column(column: str) -> str:
    """Return the standard name of a column of the games, or "" if it is not a standard one."""
    return vocabulary.COLUMNS["games"].get(vocabulary.lookup_key(column), "")

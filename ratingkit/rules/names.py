"""The names and functions that a formula knows, in English and in Russian."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ratingkit.days import parse_day
from ratingkit.errors import InputError
from ratingkit.history import vocabulary
from ratingkit.history.table import Unreadable
from ratingkit.rules.syntax import folded
from ratingkit.text.language import Message, msg

OPPONENT = "opponent_"


class Name(NamedTuple):
    russian: str
    meaning: Message


class Function(NamedTuple):
    russian: str
    fewest: int
    most: int
    example: str


OF_A_PLAYER = {
    "rating": Name("рейтинг", msg("the player's rating as the period opens")),
    "games": Name("партии", msg("the player's games before the period")),
    "peak": Name("пик", msg("the player's highest rating so far")),
    "age": Name("возраст", msg("the year less the year of birth")),
    "idle": Name("простой", msg("days since the last game before the period")),
    "pass": Name("проход", msg("which pass this is: 1 or 2")),
    "passes": Name("проходы", msg("how many passes there are")),
}
OF_A_GAME = {
    "opponent": Name("соперник", msg("the other side's rating")),
    "gap": Name("разница", msg("the own side's rating less the other side's")),
    "opponent_before": Name("соперник_до", msg("the other side's opening rating, in either pass")),
    "opponent_games": Name("соперник_партии", msg("the opponent's games before the period")),
    "opponent_peak": Name("соперник_пик", msg("the opponent's highest rating so far")),
    "opponent_age": Name("соперник_возраст", msg("the opponent's age")),
    "opponent_idle": Name("соперник_простой", msg("days since the opponent's last game")),
    "score": Name("очки", msg("1 for a win, ½ for a draw, 0 for a loss")),
    "scored": Name("забито", msg("the own side's goals or points in the game")),
    "conceded": Name("пропущено", msg("the other side's goals or points in the game")),
    "margin": Name("перевес", msg("the size of the difference between the two")),
    "side": Name("сторона", msg("+1 for the first player, −1 for the second")),
    "members": Name("состав", msg("how many players the own side has")),
}
OF_A_PERIOD = {"played": Name("сыграно", msg("the player's rated games in the period"))}
BUILT_IN = OF_A_PLAYER | OF_A_GAME | OF_A_PERIOD
TRUTHS = {"true": 1.0, "false": 0.0}

_ANY = 1000
FUNCTIONS = {
    "IF": Function("ЕСЛИ", 3, 3, "IF(games < 30, 40, 20)"),
    "AND": Function("И", 1, _ANY, "AND(age < 18, rating < 2300)"),
    "OR": Function("ИЛИ", 1, _ANY, "OR(games < 30, age < 18)"),
    "NOT": Function("НЕ", 1, 1, "NOT(neutral)"),
    "MIN": Function("МИН", 1, _ANY, "MIN(games, 50)"),
    "MAX": Function("МАКС", 1, _ANY, "MAX(rating, 100)"),
    "CLAMP": Function("ОГРАНИЧИТЬ", 3, 3, "CLAMP(gap, -400, 400)"),
    "ABS": Function("ABS", 1, 1, "ABS(gap)"),
    "SQRT": Function("КОРЕНЬ", 1, 1, "SQRT(games)"),
    "LN": Function("LN", 1, 1, "LN(margin + 1)"),
    "EXP": Function("EXP", 1, 1, "EXP(gap / 200)"),
    "ROUND": Function("ОКРУГЛ", 1, 2, "ROUND(rating, 1)"),
    "TRUNC": Function("ОТБР", 1, 2, "TRUNC(gap / 25)"),
    "IFBLANK": Function("ЕСЛИПУСТО", 2, 2, "IFBLANK(age, 30)"),
    "LOOKUP": Function("ПРОСМОТР", 2, 2, 'LOOKUP(gap, "fide-table")'),
    "LOGISTIC": Function("ЛОГИСТ", 1, 2, "LOGISTIC(gap, 400)"),
    "NORMAL": Function("НОРМ", 1, 2, "NORMAL(gap, 283)"),
    "SUM": Function("СУММ", 1, 1, "SUM(change)"),
    "MEAN": Function("СРЗНАЧ", 1, 1, "MEAN(opponent)"),
    "SOLVE": Function("РЕШИТЬ", 3, 3, "SOLVE(SUM(LOGISTIC(x - opponent) - score), 0, 3000)"),
}

_OTHER_NAMES = {name.russian: english for english, name in BUILT_IN.items()} | {
    "партий": "games",
    "результат": "score",
    "проходов": "passes",
    "истина": "true",
    "ложь": "false",
    "х": "x",
    "ожидание": "expected",
    "изменение": "change",
    "новый_рейтинг": "new_rating",
}
_OTHER_FUNCTIONS = {function.russian: english for english, function in FUNCTIONS.items()} | {"AVERAGE": "MEAN"}
_RESPELT: dict[str, Callable[[str], object]] = {
    "list": vocabulary.list_name,
    "format": vocabulary.format_name,
    "round": vocabulary.round_name,
    "date": parse_day,
}
"""The columns whose cells are given one spelling as they are read."""


@lru_cache(4096)
def canonical(name: str) -> str:
    """A name in its one spelling.

    >>> canonical("Rating"), canonical("Возраст_соперника"), canonical("соперник_клуб")
    ('rating', 'opponent_age', 'opponent_клуб')
    """
    name = folded(name)
    if name not in _OTHER_NAMES and (own := opponents_own(name)):
        name = OPPONENT + _OTHER_NAMES.get(own, own)
    return "opponent" if name == "opponent_rating" else _OTHER_NAMES.get(name, name)


def opponents_own(name: str) -> str | None:
    """The rest of a folded name that says it is the opponent's."""
    found = re.fullmatch(r"(?:opponent|соперник)_(.+)|(.+)[_ ]соперника", name)
    return found and (found[1] or found[2])


def as_read(text: str, column: str) -> str:
    """A text as it would stand in a column once the file is read, so that the two can be compared.

    >>> as_read("Полуфинал", "тур"), as_read("01.09.2026", "date"), as_read("Полуфинал", "event")
    ('1/2', '2026-09-01', 'Полуфинал')
    """
    respelt = _RESPELT.get(vocabulary.COLUMNS["games"].get(vocabulary.squeezed(column), ""), str)
    try:
        return str(respelt(text.strip()) or text)
    except (InputError, Unreadable):
        return text


def function_name(name: str) -> str:
    return _OTHER_FUNCTIONS.get(name.upper(), name.upper())

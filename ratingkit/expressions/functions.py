"""The functions of the formula language, with their English and Russian names."""

from typing import NamedTuple

from rapidfuzz.distance import OSA

from ratingkit.text.language import Message, current_language, msg

VARIADIC = 1000
"""The `max_arguments` of a function that takes any number."""


class Function(NamedTuple):
    """A function's signature: its Russian name, how many arguments it takes, and an example call."""

    russian: str
    min_arguments: int
    max_arguments: int
    example: str


FUNCTIONS = {
    "IF": Function("ЕСЛИ", 3, 3, "IF(games < 30, 40, 20)"),
    "AND": Function("И", 1, VARIADIC, "AND(age < 18, rating < 2300)"),
    "OR": Function("ИЛИ", 1, VARIADIC, "OR(games < 30, age < 18)"),
    "NOT": Function("НЕ", 1, 1, "NOT(neutral)"),
    "MIN": Function("МИН", 1, VARIADIC, "MIN(games, 50)"),
    "MAX": Function("МАКС", 1, VARIADIC, "MAX(rating, 100)"),
    "CLAMP": Function("ОГРАНИЧИТЬ", 3, 3, "CLAMP(gap, -400, 400)"),
    "ABS": Function("ABS", 1, 1, "ABS(gap)"),
    "SIGN": Function("ЗНАК", 1, 1, "SIGN(gap)"),
    "SQRT": Function("КОРЕНЬ", 1, 1, "SQRT(games)"),
    "POWER": Function("СТЕПЕНЬ", 2, 2, "POWER(10, gap / 400)"),
    "LN": Function("LN", 1, 1, "LN(margin + 1)"),
    "LOG10": Function("LOG10", 1, 1, "LOG10(games + 1)"),
    "EXP": Function("EXP", 1, 1, "EXP(gap / 200)"),
    "ROUND": Function("ОКРУГЛ", 1, 2, "ROUND(rating, 1)"),
    "ROUNDUP": Function("ОКРУГЛВВЕРХ", 1, 2, "ROUNDUP(gap / 25, 0)"),
    "ROUNDDOWN": Function("ОКРУГЛВНИЗ", 1, 2, "ROUNDDOWN(peak, -2)"),
    "TRUNC": Function("ОТБР", 1, 2, "TRUNC(gap / 25)"),
    "INT": Function("ЦЕЛОЕ", 1, 1, "INT(gap / 25)"),
    "MOD": Function("ОСТАТ", 2, 2, "MOD(games, 10)"),
    "IFBLANK": Function("ЕСЛИПУСТО", 2, 2, "IFBLANK(age, 30)"),
    "LOOKUP": Function("ПРОСМОТР", 2, 2, 'LOOKUP(gap, "fide-table")'),
    "LOGISTIC": Function("ЛОГИСТ", 1, 2, "LOGISTIC(gap, 400)"),
    "NORMAL": Function("НОРМ", 1, 2, "NORMAL(gap, 283)"),
    "SUM": Function("СУММ", 1, 1, "SUM(change)"),
    "MEAN": Function("СРЗНАЧ", 1, 1, "MEAN(opponent)"),
    "SOLVE": Function("РЕШИТЬ", 3, 3, "SOLVE(SUM(LOGISTIC(x - opponent) - score), 0, 3000)"),
}

_SYNONYMS = {function.russian: english for english, function in FUNCTIONS.items()} | {"AVERAGE": "MEAN"}
_LOOKALIKES = ("ISBLANK", "LOG1P")
"""Functions of other programs that are one letter away from one of ours, and compute something else."""


def function_name(name: str) -> str:
    """Return a function's English name, in capitals."""
    return _SYNONYMS.get(name.upper(), name.upper())


def function_hint(unknown: str) -> Message:
    """Return a hint that offers the function that an unknown name misspells, or else lists all functions."""
    for known in (*FUNCTIONS, *_SYNONYMS):
        if _is_misspelling(unknown.upper(), known):
            return msg('Did you mean "{name}"?', name=known)
    russian = current_language() == "ru"
    names = [function.russian if russian else name for name, function in FUNCTIONS.items()]
    return msg("Choose from: {names}.", names=names)


def _is_misspelling(typed: str, known: str) -> bool:
    """Return whether `typed` is a typo for `known`.

    A short name, another first letter or an added letter is likely to mean another function: SIN, LOWER, MODE.
    """
    if OSA.distance(typed, known) != 1 or typed[0] != known[0] or typed in _LOOKALIKES:
        return False
    swaps_letters = sorted(typed) == sorted(known)
    return swaps_letters or (len(typed) > 3 and known not in typed)

"""Parse a game's result in any notation, including one that a spreadsheet has turned into a date or time."""

import math
import re
from typing import NamedTuple

from ratingkit.history.cells import UnreadableCell, truncate
from ratingkit.history.outcomes import BLANK, DOUBLE_FORFEIT, FORFEIT, PENDING, PLAYED
from ratingkit.text.language import msg


class Result(NamedTuple):
    """A parsed result: the first player's score, an outcome code, and both numbers if it was written like 5:7."""

    score: float
    outcome: int = PLAYED
    first: float = math.nan
    second: float = math.nan

    @property
    def is_match(self) -> bool:
        """Whether its two numbers are scores, and not the halves of one point."""
        return self.first + self.second > 0 and self.first + self.second != 1

    def reversed(self) -> "Result":
        """Return the result as the other player has it."""
        return Result(0 if self.outcome == DOUBLE_FORFEIT else 1 - self.score, self.outcome, self.second, self.first)


NO_RESULT = Result(math.nan, BLANK)
_SPELLINGS = {
    word: result
    for words, result in {
        "+- + +:- +/- +-- 1f-0f 1-0ff 1-0f +_": Result(1, FORFEIT),
        "-+ - -:+ -/+ --+ 0f-1f 0-1ff 0-1f": Result(0, FORFEIT),
        "-- -:- -/- --- 0f-0f 0-0ff 0-0f": Result(0, DOUBLE_FORFEIT),
        "w win won победа выигрыш": Result(1),
        "l loss lost поражение проигрыш": Result(0),
        "= d draw tie ничья =-= =:=": Result(0.5),
        "*": Result(math.nan, PENDING),
    }.items()
    for word in words.split()
}
_MONTHS = [
    "jan|янв",
    "feb|фев",
    "mar|мар",
    "apr|апр",
    "may|май",
    "jun|июн",
    "jul|июл",
    "aug|авг",
    "sep|сен",
    "oct|окт",
    "nov|ноя",
    "dec|дек",
]
_SET = r"(?<!\d)(\d{1,3}) ?[-:/] ?(\d{1,3})(?!\d)"
_WALKOVER = r"\b(?:w[/.]?o|walk.?over|forfeit|ff|неявка|тех(?:ническ\w+)?(?:\.? ?(?:поб|пор)\w*)?)\b\.?"
_RETIREMENT = r"\b(?:ret(?:ired|'?d)?|отказ|снят\w*|снялся|снялась)\b\.?"
_NUMBER = r"(\d{1,9}(?:\.\d+)?|\.\d+)"


def looks_like_result(cell: str) -> bool:
    """Whether a cell is clearly a result, such as 1-0 or ½-½. A spreadsheet turns 1-0 into 2000-01-01."""
    return bool(re.fullmatch(r"[01½]\s*[-:–]\s*[01½]|1/2-1/2|2000-01-01", cell.strip()))


def read_result(text: str) -> Result:
    """Parse a plain result, or one of racket sports: 6-4 6-3, 3-2 (8, -6, 6, -8, 6), W/O.

    The score is NaN where the text does not say who won, as after a retirement.
    """
    try:
        return read_plain_result(text)
    except UnreadableCell:
        if (result := _racket_result(text)) is None:
            raise
    return result


def _racket_result(text: str) -> Result | None:
    """Parse a score with details in brackets, a list of sets, a walkover or a retirement. Return None for any other."""
    text = re.sub(r"[‐‑‒–—−]", "-", text[:200].lower())
    if by_letters := re.fullmatch(r"([wв]) ?[-:] ?[lп]|[lп] ?[-:] ?[wв]", text):
        return Result(float(bool(by_letters[1])), FORFEIT)
    text, walkovers = re.subn(_WALKOVER, " ", text)
    text, retirements = re.subn(_RETIREMENT, " ", text)
    text, defaults = re.subn(r"\bdef(?:ault(?:ed)?)?\b\.?", " ", text)
    text = re.sub(r"\([^()]*\)|\[(\d+ ?[-:] ?\d+)\]", r" \1 ", text)
    sets = [(int(first), int(second)) for first, second in re.findall(_SET, text)]
    if re.sub(_SET, "", text).strip(" ,;") or not (sets or walkovers or retirements or defaults):
        return None
    if len(sets) == 1 and "/" in text and not (retirements or defaults):  # it may be a date or a fraction
        return None
    if len(sets) > 2 and sets[0] == _tally(sets[1:]):  # the match's score, and then its sets
        sets = sets[1:]
    won, lost = _tally(sets)
    score = math.nan if won == lost else float(won > lost)
    if walkovers or (defaults and not sets):
        return Result(score, FORFEIT)
    if retirements or defaults:
        return Result(math.nan)
    return (
        Result(0.5 if won == lost else score, PLAYED, *sets[0]) if len(sets) == 1 else Result(score, PLAYED, won, lost)
    )


def _tally(sets: list[tuple[int, int]]) -> tuple[int, int]:
    """Return the numbers of sets that each player won."""
    return sum(first > second for first, second in sets), sum(first < second for first, second in sets)


def read_plain_result(text: str) -> Result:
    """Parse a result such as 1-0, ½, +- or 5:7. Raise `UnreadableCell` if it is unknown or ambiguous."""
    compact = re.sub(r"[‐‑‒–—−]", "-", "".join(text[:60].lower().split()))
    if compact in _SPELLINGS:
        return _SPELLINGS[compact]
    compact = _undo_autoformat(compact, text)
    compact = re.sub(r"½|(?<!\d)1/2(?!\d)|1⁄2", ".5", compact).replace(",", ".")
    if re.fullmatch(_NUMBER + r"(e[-+]?\d\d?)?", compact) and float(compact) in (0, 0.5, 1):
        return Result(float(compact))
    if pair := re.fullmatch(f"{_NUMBER}[-:]{_NUMBER}", compact):
        first, second = float(pair[1]), float(pair[2])
        if first != second and {first, second} < {0, 0.5, 1} and 0.5 in (first, second):
            problem = msg(
                'the result "{text}" is an arbiter\'s decision, and does not add up to one point. '
                "Write the result that is to be rated. If the game is not to be rated, write +- or -+.",
                text=truncate(text),
            )
            raise UnreadableCell(problem)
        return Result(0.5 if first == second else float(first > second), PLAYED, first, second)
    if re.fullmatch(r"\d{5}|0\.\d{3,}", compact):
        raise _autoformat_error(text)
    raise UnreadableCell(
        msg(
            'the result "{text}" is not known. In the file, write 1-0, 0-1 or ½-½. '
            "A forfeit is +- or -+, and a game that is not played yet is *.",
            text=truncate(text),
        )
    )


def _undo_autoformat(compact: str, text: str) -> str:
    """Recover a result that a spreadsheet turned into a time or a date, and return any other text unchanged.

    Raise `UnreadableCell` unless exactly one result fits. `text` is the original cell, for the message.
    """
    if clock := re.fullmatch(r"(?:1899-12-3[01]|1900-01-0[01])?(\d\d?):(\d\d):00(?:am)?", compact):
        return f"{int(clock[1])}:{int(clock[2])}"
    if compact in ("36526", "1/1/2000", "1/1/00"):
        return "1-0"
    if iso := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", compact):
        year, month, day = map(int, iso.groups())
    elif local := re.fullmatch(r"(\d\d?)[./](\d\d?)[./](\d{4})", compact):
        day, month, year = map(int, local.groups())
    elif named := re.fullmatch(r"(\d\d?)?[-.]?([^\W\d]{3})[^\W\d]*[-.]*(\d\d)?", compact):
        month = next((number for number, name in enumerate(_MONTHS, 1) if re.fullmatch(name, named[2])), 0)
        if not month or not (named[1] or named[3]):
            return compact
        day = int(named[1] or named[3] or 0) or 1
        year = 2000 if named[3] == "00" else 0
    else:
        return compact
    if (year, day) == (2000, 1):
        return f"{month}-0"
    if day == month and (day != 1 or year not in range(1930, 2000)):
        return f"{day}-{month}"
    raise _autoformat_error(text)


def _autoformat_error(text: str) -> UnreadableCell:
    problem = msg(
        'the spreadsheet has turned this result into a date, a time or a formula ("{text}"). '
        "Format the column as text, and type the result again.",
        text=truncate(text),
    )
    return UnreadableCell(problem)

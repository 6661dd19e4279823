"""The invented histories that come with the package."""

from dataclasses import replace
from functools import cache

from ratingkit.errors import InputError, suggestion
from ratingkit.history import History, read_history
from ratingkit.language import msg
from ratingkit.storage import shipped

SAMPLES = {
    "hand": msg("Invented: six games, to work by hand"),
    "club": msg("Invented: a club of 200 over five years"),
    "fide": msg("Invented: chess, on three lists"),
    "fshr": msg("Invented: a children's chess school"),
    "league": msg("Invented: an online league"),
    "backgammon": msg("Invented: long and short backgammon"),
    "capital": msg("Invented: an economic board game"),
}


@cache
def sample(name: str = "club") -> History:
    """One of `SAMPLES`. Its players and results are invented.

    >>> len(sample("hand").games)
    6
    """
    if name not in SAMPLES:
        raise InputError(msg('There is no sample "{name}". {hint}', name=name, hint=suggestion(name, SAMPLES)))
    history = read_history(shipped("data") / name, encoding="utf-8")
    return replace(history, remarks=(msg("These players and results are invented."), *history.remarks))

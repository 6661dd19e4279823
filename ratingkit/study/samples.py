"""The invented histories that come with the package."""

from dataclasses import replace
from functools import cache

from ratingkit.engine.run import replay
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History, read_history
from ratingkit.rules import load_rules
from ratingkit.storage import shipped
from ratingkit.study.sweeps import sweep
from ratingkit.text.language import msg

SAMPLES = {
    "hand": msg("Invented: six games, to work by hand"),
    "club": msg("Invented: five years of a club"),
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


def warm() -> None:
    """Compile every loop that a control can reach, so that moving one never has to."""
    elo = load_rules("elo")
    books = [("club", elo), ("club", elo.amend(period="month")), ("club", load_rules("glicko2"))]
    books += [(name, load_rules(name)) for name in list(SAMPLES)[2:]]
    books += [("fshr", load_rules("fshr").amend(period="game")), ("backgammon", load_rules("fibs"))]
    for name, book in books:
        sample(name).notes, replay(sample(name), book).ledger
    sweep(sample("hand"), elo, k=[20])

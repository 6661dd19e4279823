"""The invented histories that come with the package."""

from dataclasses import replace
from functools import cache

from ratingkit.engine.run import replay
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.io.reading import read_history
from ratingkit.rules import BOOKS, load_rules
from ratingkit.storage import shipped_folder
from ratingkit.study.balance import balance
from ratingkit.study.checkup import checkup
from ratingkit.study.sweeps import sweep
from ratingkit.text.language import msg

SAMPLES = {
    "hand": msg("Invented: six games, to work by hand"),
    "club": msg("Invented: five years of a club"),
    "fide": msg("Invented: chess, on three lists"),
    "fshr": msg("Invented: a chess club with strong juniors"),
    "league": msg("Invented: an online league"),
    "backgammon": msg("Invented: long and short backgammon"),
    "capital": msg("Invented: an economic board game"),
    "football": msg("Invented: national football teams"),
}
"""The names that `sample` takes, each with a description."""
_ONE_GAME = '[Date "2026.03.14"]\n[White "A"]\n[Black "B"]\n[Result "1-0"]\n[WhiteElo "1500"]\n\n1. e4 1-0'


@cache
def sample(name: str = "club") -> History:
    """Load one of the sample histories. Its players and results are invented.

    Args:
        name: A key of `SAMPLES`.

    Returns:
        A `History`.

    >>> len(sample("hand").games)
    6
    """
    if name not in SAMPLES:
        raise InputError(msg('There is no sample "{name}". {hint}', name=name, hint=suggestion(name, SAMPLES)))
    history = read_history(shipped_folder("data") / name, encoding="utf-8")
    return replace(history, invented=True, remarks=(msg("These players and results are invented."), *history.remarks))


def precompile() -> None:
    """Compile every numba loop that a widget can reach, so that using one never waits for the compiler."""
    for book in map(load_rules, BOOKS):
        history = sample(system_of(book).sample)
        periods = {"game", "event"} & set(book.rules["period"].choices) if "period" in book.rules else set()
        for variant in (book, *(book.amend(period=period) for period in periods)):
            run = replay(history, variant)
            history.notes, run.ledger, run.ratings  # noqa: B018 - reading these compiles their loops
        if system_of(book).sweep:
            sweep(sample("hand"), book, start=[book["start"]])
    checkup(sample("club"), "elo").paragraphs()
    with_own_rule = load_rules("elo").adjust("A monthly rule", "0", "month")
    balance(replay(read_history(_ONE_GAME), with_own_rule, on="2026-03-31"))

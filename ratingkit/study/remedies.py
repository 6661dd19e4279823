"""The reform that each alarm offers: a first thing to try, from the rules that the book has."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import day_date
from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.study.games import Games
from ratingkit.text.language import Message, msg

_FASTER = msg("Let ratings move 50% faster, so that they catch up sooner.")
_SETTLED_SHARE, _TURNOVER = 2 / 3, 0.1
"""Over their first games newcomers show about this share of their error, and about so many are new each year."""


class Remedy(NamedTuple):
    reform: RuleBook
    advice: Message


def scaled_k(book: RuleBook, factor: float) -> dict[str, float]:
    """The change that multiplies a book's K, which is none if it has no K."""
    key = system_of(book).k_key
    return {key: float(f"{book[key] * factor:.2g}")} if key and book[key] else {}


def remedy(question: str, row: "pd.Series[float]", games: Games) -> Remedy | None:
    """The first of a question's remedies that the book can take."""
    book = games.runs[0].book
    # A fault at one level alone is not for a conversion of all.
    if question == "gaps" and row.name == 0 and games.runs[0].history.dated:
        factor = round(float(np.clip((1 + row["size"]) / (1 + min(row["twin"], 0)), 0.3, 3)), 2)
        middle = np.nanmean(games.runs[0].ratings_used[0][games.rows])
        # The size is an average over the games, so it holds best midway, and half of them are left to try it on.
        day = day_date(int(np.median(games.schedule.pairings.day[games.rows])))
        advice = msg(
            "Once, multiply each rating's distance from {middle:.0f} by {factor}.", middle=middle, factor=factor
        )
        return Remedy(book.convert(day, factor=factor, shift=round(middle * (1 - factor))), advice)
    for values, advice in _changes(question, row["size"], book):
        if any(book[key] != value for key, value in values.items()):
            with suppress(InputError):  # the rule has no effect in this book
                return Remedy(book.amend(None, **values), advice)
    return None


def _changes(question: str, size: float, book: RuleBook) -> Iterator[tuple[dict[str, float], Message]]:
    now = {key: book[key] for key in book.rules if book.has(key) and isinstance(book[key], int | float)}
    if question == "juniors" and size > 0 and "k_junior" in now:
        yield {"k_junior": round(1.5 * now["k_junior"])}, msg("Let juniors' ratings move 50% faster.")
    if question in ("newcomers", "drift") or (question == "juniors" and size < 0):
        shift = round(size / (-_TURNOVER if question == "drift" else _SETTLED_SHARE), -1)
        if "start" in now:
            start = max(now["start"] + shift, now.get("floor", 0))
            yield {"start": start}, msg("Start newcomers at {new:.0f}, not {old:.0f}.", new=start, old=now["start"])
        elif "first_opponent" in now:
            values = {"first_draws": max(now["first_draws"], 2), "first_opponent": now["first_opponent"] + shift}
            advice = msg("Add to a first rating's games {first_draws} draws against {first_opponent:.0f}.", **values)
            yield values, advice
    advice = _FASTER
    if question == "islands":
        advice = msg("Hold events where they meet the rest. Ratings that move faster make such games count for more.")
    yield scaled_k(book, 1.5), advice
    if "volatility" in now:
        yield {"volatility": round(1.5 * now["volatility"], 3)}, advice

"""The changes of a book that are worth a replay, for each kind of problem. The book's system names the keys."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.text.language import Message, msg

K_FACTORS = (0.5, 0.7, 1.4, 2)
_SPECIAL_K_FACTORS = (1.5, 2, 3)
_START_SHIFTS = {"newcomers": (1, 1.5, 2.5), "juniors": (1.5,), "drift": (-4, -10)}
"""How far to move the start, for each point of the problem. Newcomers shed some of their error as they play."""
_SEASON_RETURNS = (0.15, 0.3)


class Variant(NamedTuple):
    """A changed book, the change in `words` that can begin a sentence, and the `factor` on K if it is that."""

    book: RuleBook
    words: Message
    factor: float = 1


def other_ks(book: RuleBook, day: date | None = None) -> list[Variant]:
    """Return the book with a few other Ks. A book in formulas that has no value called K gets a factor on `change`."""
    key = system_of(book).k_key
    variants = []
    for factor in K_FACTORS:
        words = msg("K × {factor}", factor=factor)
        if key:
            value = float(f"{book[key] * factor:.2g}")
            is_plain_k = str(book.rules[key].title) == "K"
            changed = _amended(book, day, {key: value}, book.rules[key].setting(value) if is_plain_k else words)
            variants += [variant._replace(factor=factor) for variant in changed]
        elif book.formula_rules:
            with suppress(InputError):  # it has no such line
                line = {book.rule("change").name: f"{factor} * ({book['change']})"}
                words = msg("Every change multiplied by {factor}", factor=factor)
                variants.append(Variant(book.rewrite(day, game=line), words, factor))
    return variants


def with_other_ks(variant: Variant, day: date | None) -> list[Variant]:
    """Return a variant together with each of a few other Ks."""
    return [
        other._replace(words=msg("{change}, together with {k},", change=variant.words, k=other.words))
        for other in other_ks(variant.book, day)
    ]


def variants_for(question: str, size: float, book: RuleBook, day: date | None, mean: float) -> Iterator[Variant]:
    """Yield the changes, from a day on, that may mend a problem of this size. `mean` is the mean rating."""
    keys = system_of(book).remedy_keys
    if question == "advantage" and keys.advantage:
        value = 5 * round((book[keys.advantage] + size) / 5)
        yield from _amended(book, day, {keys.advantage: value}, msg("An advantage of {n} points", n=value))
    if question in ("gaps", "newcomers", "juniors", "groups"):
        yield from other_ks(book, day)
    if question == "gaps":
        yield from _gap_variants(size, book, day, mean)
    if question in ("juniors", "drift") and keys.junior_k:
        for value in _special_ks(book[keys.junior_k] or keys.usual_k):
            yield from _amended(book, day, {keys.junior_k: value}, msg("A junior K of {n}", n=value))
    if question in ("newcomers", "drift") and keys.newcomer_k:
        for value in _special_ks(book[keys.newcomer_k] or keys.usual_k):
            yield from _amended(book, day, {keys.newcomer_k: value}, msg("A K of {n} for new players", n=value))
    for share in _START_SHIFTS.get(question, ()) if book["start"] is not None else ():
        value = round(book["start"] + share * size, -1)
        yield from _amended(book, day, {"start": value}, msg("A starting rating of {n}", n=value))


def _gap_variants(size: float, book: RuleBook, day: date | None, mean: float) -> Iterator[Variant]:
    keys = system_of(book).remedy_keys
    if keys.season_return and keys.season_mean:
        # A return toward any other level would move the whole list.
        level = {} if book[keys.season_return] else {keys.season_mean: round(mean, -1)}
        for share in (round(book[keys.season_return] - step * np.sign(size), 2) for step in _SEASON_RETURNS):
            words = msg("A return of {n}% toward the mean each season", n=round(100 * share))
            yield from _amended(book, day, {keys.season_return: share, **level}, words)
    if day:
        # The size is a mean over the games, and they have mended some of it as they were played.
        for factor in (round(max(1 + share * size, 0.3), 2) for share in (1, 1.5)):
            words = msg("Multiplying all rating gaps once by {factor}", factor=factor)
            yield Variant(book.convert(day, factor=factor, shift=round(mean * (1 - factor))), words)


def _special_ks(k: float) -> list[float]:
    return [5 * round(k * factor / 5) for factor in _SPECIAL_K_FACTORS]


def _amended(book: RuleBook, day: date | None, values: Mapping[str, float], words: Message) -> list[Variant]:
    """Return the one variant with these values, or none if the book has them already or cannot take them."""
    with suppress(InputError):
        is_new = any(book[key] != value for key, value in values.items())
        return [Variant(book.amend(day, **values), words)] if is_new else []
    return []

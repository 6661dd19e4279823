"""The changes of a book that are worth a replay, for each kind of problem. The book's system names the keys."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ratingkit.engine.systems import system_of
from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.rules.rule_set import Values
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


@dataclass(frozen=True)
class Variants:
    """Makes changes of a book from the day `begins`, starting from the values that it had on the day `judged`."""

    book: RuleBook
    judged: date | None
    begins: date | None = None

    @cached_property
    def _values(self) -> Values:
        return self.book.values_on(self.judged or date.max)

    def other_ks(self) -> list[Variant]:
        """Return the book with a few other Ks. One in formulas that has no value called K gets a factor on `change`."""
        book = self.book
        key = system_of(book).k_key
        variants = []
        for factor in K_FACTORS:
            words = msg("K × {factor}", factor=factor)
            if key:
                value = float(f"{self._values[key] * factor:.2g}")
                is_plain_k = str(book.rules[key].title) == "K"
                changed = self._amended({key: value}, book.rules[key].setting(value) if is_plain_k else words)
                variants += [variant._replace(factor=factor) for variant in changed]
            elif book.formula_rules:
                with suppress(InputError):  # it has no such line
                    line = {book.rule("change").name: f"{factor} * ({book['change']})"}
                    words = msg("Multiplying every change by {factor}", factor=factor)
                    variants.append(Variant(book.rewrite(self.begins, game=line), words, factor))
        return variants

    def with_other_ks(self, variant: Variant) -> list[Variant]:
        """Return a variant together with each of a few other Ks."""
        return [
            other._replace(words=msg("{change}, together with {k},", change=variant.words, k=other.words))
            for other in replace(self, book=variant.book).other_ks()
        ]

    def for_problem(self, question: str, size: float, mean: float) -> Iterator[Variant]:
        """Yield the changes that may mend a problem of this size. `mean` is the mean rating."""
        keys, values = system_of(self.book).remedy_keys, self._values
        if question == "advantage" and keys.advantage:
            value = 5 * round((values[keys.advantage] + size) / 5)
            yield from self._amended({keys.advantage: value}, msg("An advantage of {n} points", n=value))
        if question in ("gaps", "newcomers", "juniors", "groups"):
            yield from self.other_ks()
        if question == "gaps":
            yield from self._for_gaps(size, mean)
        if question in ("juniors", "drift") and keys.junior_k:
            for value in _special_ks(values[keys.junior_k] or keys.usual_k):
                yield from self._amended({keys.junior_k: value}, msg("K = {n} for juniors", n=value))
        if question in ("newcomers", "drift") and keys.newcomer_k:
            for value in _special_ks(values[keys.newcomer_k] or keys.usual_k):
                yield from self._amended({keys.newcomer_k: value}, msg("K = {n} for newcomers", n=value))
        for share in _START_SHIFTS.get(question, ()) if values["start"] is not None else ():
            value = round(values["start"] + share * size, -1)
            yield from self._amended({"start": value}, msg("A starting rating of {n}", n=value))

    def _for_gaps(self, size: float, mean: float) -> Iterator[Variant]:
        keys = system_of(self.book).remedy_keys
        if keys.season_return and keys.season_mean:
            today = self._values[keys.season_return]
            # A return toward any other level would move the whole list.
            level = {} if today else {keys.season_mean: round(mean, -1)}
            for share in (round(today - step * np.sign(size), 2) for step in _SEASON_RETURNS):
                words = msg("Moving ratings {n}% toward the average each season", n=round(100 * share))
                yield from self._amended({keys.season_return: share, **level}, words)
        if self.begins:
            # The size is a mean over the games, and they have mended some of it as they were played.
            for factor in (round(max(1 + share * size, 0.3), 2) for share in (1, 1.5)):
                words = msg("Multiplying all rating gaps once by {factor}", factor=factor)
                yield Variant(self.book.convert(self.begins, factor=factor, shift=round(mean * (1 - factor))), words)

    def _amended(self, values: Mapping[str, float], words: Message) -> list[Variant]:
        """Return the one variant with these values, or none if the book has them already or cannot take them."""
        with suppress(InputError):
            is_new = any(self._values[key] != value for key, value in values.items())
            return [Variant(self.book.amend(self.begins, **values), words)] if is_new else []
        return []


def _special_ks(k: float) -> list[float]:
    return [5 * round(k * factor / 5) for factor in _SPECIAL_K_FACTORS]

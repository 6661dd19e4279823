"""Many variants of plain Elo in one pass over the games. It calls the formulas that `elo` calls."""

from collections.abc import Sequence

import numpy as np

from ratingkit import formulas
from ratingkit.books.elo.replay import EloEngine
from ratingkit.engine.journal import SURE
from ratingkit.engine.schedule import Pairings
from ratingkit.history import History
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats, loop
from ratingkit.rules import RuleBook

KEYS = ("k", "k_scale", "scale", "advantage", "cap", "floor", "start")
_PLAIN = {"expectation": "logistic", "period": "game", "rounding": "none", "margin": "none", "season_return": 0}
_PLAIN |= {"k_bands": None, "k_new": None, "printed_ratings": False}
K, SCALE, ADVANTAGE, CAP, FLOOR = range(5)
LOG_LOSS, BRIER, MOVED, PRODUCT = range(4)


def _is_plain(book: RuleBook) -> bool:
    """Whether the book is Elo game by game, with nothing but numbers to vary."""
    fixed = len(book.timeline) == 1 and not book.conversions and not book.adjustments
    return book.name == "elo" and fixed and all(book[key] == value for key, value in _PLAIN.items())


def fits(history: History, book: RuleBook, keys: Sequence[str]) -> bool:
    simple = set(keys) <= set(KEYS) and _is_plain(book) and not history.teams and not history.own_rules
    return simple and not EloEngine(history, book).decisions


def summed(history: History, books: Sequence[RuleBook], scored_from: int, end: int) -> Floats:
    """For each book, the sums of log loss and of Brier score over the scored rows, and of all movement."""
    engine = EloEngine(history, books[0])
    values = {key: np.array([book[key] for book in books], np.float64) for key in KEYS}
    rules = np.array([values["k"] * values["k_scale"], *(values[key] for key in KEYS[2:6])])
    rating = np.where(np.isnan(engine.brought)[:, None], values["start"], engine.brought[:, None])
    sums = np.zeros((4, len(books)))
    sums[PRODUCT] = 1
    _sweep(engine.pairings, engine.sheet.neutral, rules, rating, sums, np.zeros((2, len(books))), scored_from, end)
    sums[LOG_LOSS] -= np.log(sums[PRODUCT]) / 2
    return sums[:PRODUCT]


@loop
def _sweep(
    pairings: Pairings,
    neutral: Flags,
    rules: Floats,
    rating: Floats,
    sums: Floats,
    work: Floats,
    scored_from: int,
    end: int,
) -> None:
    """Each inner loop runs over the variants and touches few arrays, so that it vectorises."""
    variants = range(rules.shape[1])
    k, scale, advantage, cap, floor = rules[K], rules[SCALE], rules[ADVANTAGE], rules[CAP], rules[FLOOR]
    brier, moved, product, expected, change = sums[BRIER], sums[MOVED], sums[PRODUCT], work[0], work[1]
    multiplied = 0
    for row in range(end):
        if pairings.outcome[row] != PLAYED:
            continue
        own, other, score = rating[pairings.first[row]], rating[pairings.second[row]], pairings.result[row]
        home = 0.0 if len(neutral) and neutral[row] else 1.0
        for v in variants:
            expected[v] = formulas.capped(own[v] - other[v] + home * advantage[v], cap[v])
        for v in variants:
            expected[v] = formulas.logistic(expected[v], scale[v])
        for v in variants:
            change[v] = formulas.elo_change(k[v], score, expected[v])
            moved[v] += 2 * abs(change[v])
        for v in variants:
            own[v] = floor[v] if own[v] + change[v] < floor[v] else own[v] + change[v]
        for v in variants:
            other[v] = floor[v] if other[v] - change[v] < floor[v] else other[v] - change[v]
        if row >= scored_from:
            # The square of a game's likelihood is a product of two terms, for a draw as for a win.
            for v in variants:
                p = SURE if expected[v] < SURE else 1 - SURE if expected[v] > 1 - SURE else expected[v]
                brier[v] += (score - p) * (score - p)
                product[v] *= (p if score > 0 else 1 - p) * (p if score == 1 else 1 - p)
            multiplied += 1
            if multiplied % 48 == 0:
                for v in variants:
                    sums[LOG_LOSS, v] -= np.log(product[v]) / 2
                    product[v] = 1.0

"""Many variants of plain Elo in one pass over the games. It calls the formulas that `elo` calls."""

from collections.abc import Sequence

import numpy as np

from ratingkit import formulas
from ratingkit.books.elo.replay import EloEngine
from ratingkit.engine.journal import FORECAST_CLIP
from ratingkit.engine.schedule import Pairings
from ratingkit.history import History
from ratingkit.history.outcomes import PLAYED
from ratingkit.kernel import Flags, Floats, kernel, loop
from ratingkit.rules import RuleBook

KEYS = ("k", "k_scale", "scale", "advantage", "cap", "floor", "start")
_PLAIN = {"expectation": "logistic", "period": "game", "rounding": "none", "margin": "none", "season_return": 0}
_PLAIN |= {"k_bands": None, "k_new": None, "k_junior": None, "printed_ratings": False}
K, SCALE, ADVANTAGE, CAP, FLOOR = range(5)
"""The rows of `rules`, which has a column for each variant."""
LOG_LOSS, BRIER, MOVEMENT, PRODUCT = range(4)
"""The rows of `sums`. `PRODUCT` holds squared likelihoods multiplied together, so that few logarithms are taken."""


def _is_plain_elo(book: RuleBook) -> bool:
    """Whether the book is Elo game by game, with nothing but numbers to vary."""
    unchanging = len(book.timeline) == 1 and not book.conversions and not book.adjustments
    return book.name == "elo" and unchanging and all(book[key] == value for key, value in _PLAIN.items())


def can_sweep(history: History, book: RuleBook, keys: Sequence[str]) -> bool:
    """Return whether these keys of the book can be varied in a single pass over this history."""
    supported = set(keys) <= set(KEYS) and _is_plain_elo(book) and not history.teams and not history.own_rules
    return supported and not EloEngine(history, book).decisions


def error_sums(history: History, books: Sequence[RuleBook], scored_from: int, end: int) -> Floats:
    """Return each book's summed log loss and Brier score over the scored rows, and its total rating movement."""
    engine = EloEngine(history, books[0])
    values = {key: np.array([book[key] for book in books], np.float64) for key in KEYS}
    rules = np.array([values["k"] * values["k_scale"], *(values[key] for key in KEYS[2:6])])
    rating = np.where(np.isnan(engine.initial_rating)[:, None], values["start"], engine.initial_rating[:, None])
    sums = np.zeros((4, len(books)))
    sums[PRODUCT] = 1
    _sweep(engine.pairings, engine.inputs.neutral, rules, rating, sums, np.zeros((2, len(books))), scored_from, end)
    sums[LOG_LOSS] -= np.log(sums[PRODUCT]) / 2
    return sums[:PRODUCT]


@kernel
def _forecast(rules: Floats, first: Floats, second: Floats, home: float, expected: Floats) -> None:
    """Fill `expected` with the first player's expected score under each variant."""
    for v in range(len(expected)):
        expected[v] = formulas.capped(first[v] - second[v] + home * rules[ADVANTAGE, v], rules[CAP, v])
    for v in range(len(expected)):
        expected[v] = formulas.logistic(expected[v], rules[SCALE, v])


@kernel
def _compute_changes(k: Floats, score: float, expected: Floats, change: Floats, movement: Floats) -> None:
    """Fill `change` with the first player's change under each variant, and add both players' to `movement`."""
    for v in range(len(change)):
        change[v] = formulas.elo_change(k[v], score, expected[v])
        movement[v] += 2 * abs(change[v])


@kernel
def _apply_changes(first: Floats, second: Floats, change: Floats, floor: Floats) -> None:
    for v in range(len(change)):
        first[v] = floor[v] if first[v] + change[v] < floor[v] else first[v] + change[v]
    for v in range(len(change)):
        second[v] = floor[v] if second[v] - change[v] < floor[v] else second[v] - change[v]


@kernel
def _add_errors(score: float, expected: Floats, brier: Floats, product: Floats) -> None:
    """Add one game to each variant's Brier score and to its product of squared likelihoods."""
    for v in range(len(expected)):
        p = (
            FORECAST_CLIP
            if expected[v] < FORECAST_CLIP
            else 1 - FORECAST_CLIP
            if expected[v] > 1 - FORECAST_CLIP
            else expected[v]
        )
        brier[v] += (score - p) * (score - p)
        # The square of a game's likelihood is a product of two terms, for a draw as for a win.
        product[v] *= (p if score > 0 else 1 - p) * (p if score == 1 else 1 - p)


@loop
def _sweep(
    pairings: Pairings,
    neutral: Flags,
    rules: Floats,
    rating: Floats,
    sums: Floats,
    scratch: Floats,
    scored_from: int,
    end: int,
) -> None:
    """Replay the rows up to `end` under every variant, and add the errors and the movement to `sums`.

    Each inner loop runs over the variants and touches few arrays, so that it vectorises.
    """
    expected, change = scratch[0], scratch[1]
    scored_games = 0
    for row in range(end):
        if pairings.outcome[row] != PLAYED:
            continue
        first, second = rating[pairings.first[row]], rating[pairings.second[row]]
        score = pairings.result[row]
        home = 0.0 if len(neutral) and neutral[row] else 1.0
        _forecast(rules, first, second, home, expected)
        _compute_changes(rules[K], score, expected, change, sums[MOVEMENT])
        _apply_changes(first, second, change, rules[FLOOR])
        if row >= scored_from:
            _add_errors(score, expected, sums[BRIER], sums[PRODUCT])
            scored_games += 1
            if scored_games % 48 == 0:  # before the product can underflow
                for v in range(len(expected)):
                    sums[LOG_LOSS, v] -= np.log(sums[PRODUCT, v]) / 2
                    sums[PRODUCT, v] = 1.0

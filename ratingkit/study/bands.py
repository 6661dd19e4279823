"""Players in groups: bands of a figure, or the values of a column of the players table."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.kernel import Floats
from ratingkit.text.language import msg

AGES = (0, 15, 19, 26, 41, 61)
GAMES_SO_FAR = (0, 10, 30, 100, 300)
_MOST_VALUES = 12
"""A column of numbers with more values than this is put in bands."""


def banded(values: Floats, starts: Sequence[float] | Floats) -> pd.Categorical:
    """Values in bands, each named by where it starts and ends.

    >>> banded(np.array([14.0, 15, 70]), (0, 15, 19)).tolist()
    ['0–14', '15–18', '19+']
    """
    names = [f"{a:.0f}–{b - 1:.0f}" if b - a > 1 else f"{a:.0f}" for a, b in pairwise(starts)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(starts, values, "right") - 1)
    return pd.Categorical.from_codes(codes, pd.Index(np.array([*names, f"{starts[-1]:.0f}+"], object)))


def rating_bands(ratings: Floats) -> Floats:
    """Where each of about ten round bands starts."""
    known = ratings[~np.isnan(ratings)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    widest = 10 ** np.ceil(np.log10(max(high - low, 1))) / 10
    step = next(step for step in (50, 100, 200, 500, widest) if high - low <= 10 * step)
    return np.arange(low // step * step, high + 1, step, dtype=float)


def in_equal_bands(values: Floats, count: int) -> pd.Categorical:
    """Values in so many bands that hold about as many each."""
    starts = np.nanquantile(values, np.arange(count) / count) if len(values) else np.zeros(1)
    return banded(values, np.unique(np.floor(starts)))


def need_ages(history: History) -> None:
    if "birth_year" not in history.people or not history.dated:
        raise InputError(msg("Ages need games with dates, and a players table with each year of birth."))


def column_groups(history: History, column: str) -> pd.Categorical:
    """Each person's value in a column, in bands if it is a number."""
    people = history.people
    if column not in people:
        hint = suggestion(str(column), ["rating", "activity", "age", *people.columns[1:]])
        raise InputError(msg('The players have no column "{name}". {hint}', name=column, hint=hint))
    numbers = pd.to_numeric(people[column], errors="coerce")
    if numbers.count() == people[column].count() and numbers.nunique() > _MOST_VALUES:
        return in_equal_bands(numbers.to_numpy(float, na_value=np.nan), 6)
    return pd.Categorical(people[column])

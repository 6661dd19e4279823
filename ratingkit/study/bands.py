"""Grouping players by bands of a number, or by the values in a column of the players table."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.kernel import Floats
from ratingkit.text.language import msg

AGE_BANDS = (0, 15, 19, 26, 41, 61)
ACTIVITY_BANDS = (0, 10, 30, 100, 300)
_MAX_VALUES = 12
"""A column of numbers with more values than this is put in bands."""


def to_bands(values: Floats, starts: Sequence[float] | Floats) -> pd.Categorical:
    """Put values into bands that begin at `starts`. Each band is labelled with its range.

    >>> to_bands(np.array([14.0, 15, 70]), (0, 15, 19)).tolist()
    ['0–14', '15–18', '19+']
    """
    names = [f"{start:.0f}–{stop - 1:.0f}" if stop - start > 1 else f"{start:.0f}" for start, stop in pairwise(starts)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(starts, values, "right") - 1)
    return pd.Categorical.from_codes(codes, pd.Index(np.array([*names, f"{starts[-1]:.0f}+"], object)))


def rating_band_starts(ratings: Floats) -> Floats:
    """Return the lower bounds of about ten rating bands of a round width."""
    known = ratings[~np.isnan(ratings)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    widest = 10 ** np.ceil(np.log10(max(high - low, 1))) / 10
    step = next(step for step in (50, 100, 200, 500, widest) if high - low <= 10 * step)
    return np.arange(low // step * step, high + 1, step, dtype=float)


def to_quantile_bands(values: Floats, count: int) -> pd.Categorical:
    """Put values into `count` bands that hold about equally many."""
    starts = np.nanquantile(values, np.arange(count) / count) if len(values) else np.zeros(1)
    return to_bands(values, np.unique(np.floor(starts)))


def require_ages(history: History) -> None:
    """Raise an `InputError` unless the history has both dates and years of birth."""
    if "birth_year" not in history.people or not history.dated:
        raise InputError(msg("To tell ages, the games need dates, and your table of players needs years of birth."))


def column_groups(table: pd.DataFrame, column: str) -> pd.Categorical:
    """Return each row's group by a column of the players, or of the games. Numbers with many values are banded."""
    if column not in table:
        hint = suggestion(str(column), ["rating", "activity", "age", *table.columns[1:]])
        raise InputError(msg('The players have no column "{name}". {hint}', name=column, hint=hint))
    numbers = pd.to_numeric(table[column], errors="coerce")
    if numbers.count() == table[column].count() and numbers.nunique() > _MAX_VALUES:
        return to_quantile_bands(numbers.to_numpy(float, na_value=np.nan), 6)
    return pd.Categorical(table[column])

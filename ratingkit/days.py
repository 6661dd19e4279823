"""Dates as integers, for compiled loops. Days count from 1 January 1970, and each has two moments: start and end."""

from datetime import date, datetime, timedelta
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ratingkit.errors import InputError
from ratingkit.kernel import Ints, kernel
from ratingkit.text.language import msg

NEVER = 2**31 - 2
ALWAYS = -NEVER
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
Day = date | str
"""A date as a user gives it."""

Days = TypeVar("Days", int, Ints)
_EPOCH = date(1970, 1, 1)


def start_of(day: Days) -> Days:
    """Return the moment before a day's games."""
    return 2 * day


def end_of(day: Days) -> Days:
    """Return the moment of a day's games, and of whatever follows them."""
    return 2 * day + 1


@kernel
def day_of(moment: int) -> int:
    return moment // 2


def parse_day(value: Day) -> date:
    """Parse `2026-03-14`, `14.03.2026` or any kind of date object as a date."""
    if isinstance(value, date) and value == value:  # NaT is not equal to itself
        return date(value.year, value.month, value.day)
    text = str(value).strip()
    try:
        return (datetime.strptime(text, "%d.%m.%Y") if "." in text else datetime.fromisoformat(text)).date()
    except ValueError:
        raise InputError(
            msg(
                '"{text}" is not a date. Check the day and the month. A date looks like 14.03.2026 or 2026-03-14.',
                text=text,
            )
        ) from None


def day_number(day: date) -> int:
    """Return the number of days from 1 January 1970 to a date."""
    return day.toordinal() - _EPOCH.toordinal()


def day_date(number: int) -> date:
    """Return the date of a day number."""
    return _EPOCH + timedelta(int(number))


def day_numbers(dates: ArrayLike) -> Ints:
    """Return the day number of each date in a column, which must have no missing values."""
    ticks = np.asarray(dates, "datetime64[us]").view(np.int64)
    return np.floor_divide(ticks, 86_400_000_000, out=np.empty(ticks.shape, np.int32), casting="unsafe")


def period_of(days: ArrayLike, period: str) -> Ints:
    """Return the number of the month, quarter or year that contains each day, counted from 1970."""
    numbers = np.asarray(days)
    first, last = (int(numbers.min()), int(numbers.max())) if numbers.size else (0, 0)
    if numbers.size > last - first + 1:  # the calendar is slow, so each day is looked up in it once
        periods: Ints = period_of(np.arange(first, last + 1), period)[numbers - first]
        return periods
    return numbers.astype("datetime64[D]").astype("datetime64[M]").astype(np.int32) // MONTHS_IN[period]


def period_start(periods: ArrayLike, period: str) -> Ints:
    """Return the first day of each numbered month, quarter or year."""
    return day_numbers((np.asarray(periods, np.int64) * MONTHS_IN[period]).astype("datetime64[M]"))


def months_later(days: Ints | int, months: ArrayLike) -> Ints:
    """Add months to days. Where the resulting month is too short, return the first day of the next."""
    month = period_of(days, "month")
    later = month + np.asarray(months, np.int32)
    same_day: Ints = period_start(later, "month") + (days - period_start(month, "month"))
    return np.minimum(same_day, period_start(later + 1, "month"))

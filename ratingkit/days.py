"""The calendar as loops see it: a day is a whole number, counted from 1 January 1970."""

from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from ratingkit.errors import InputError
from ratingkit.kernel import Ints
from ratingkit.text.language import msg

NEVER = 2**31 - 2
ALWAYS = -NEVER
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
Day = date | str
"""A date as a user gives it."""

_EPOCH = date(1970, 1, 1)


def parse_day(given: Day) -> date:
    """A date from `2026-03-14`, `14.03.2026`, or any kind of date object."""
    if isinstance(given, date) and given == given:
        return date(given.year, given.month, given.day)
    text = str(given).strip()
    try:
        return (datetime.strptime(text, "%d.%m.%Y") if "." in text else datetime.fromisoformat(text)).date()
    except ValueError:
        raise InputError(msg('"{text}" is not a date. Write it as 2026-03-14.', text=text)) from None


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH.toordinal()


def day_date(number: int) -> date:
    return _EPOCH + timedelta(int(number))


def day_numbers(dates: Any) -> Ints:
    """The day of each value in a column of dates, which must have no gaps."""
    ticks = np.asarray(dates, "datetime64[us]").view(np.int64)
    return np.floor_divide(ticks, 86_400_000_000, out=np.empty(ticks.shape, np.int32), casting="unsafe")


def period_of(days: Any, period: str) -> Ints:
    """The number of the month, quarter or year that holds each day, counted from 1970."""
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.int32) // MONTHS_IN[period]


def period_start(periods: Any, period: str) -> Ints:
    """The first day of each numbered month, quarter or year."""
    return day_numbers((np.asarray(periods, np.int64) * MONTHS_IN[period]).astype("datetime64[M]"))

"""Parsing of dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from ratingkit.errors import InputError
from ratingkit.text.language import Text, msg

_MONTHS = "jan|янв feb|фев mar|мар apr|апр may|ма[йя] jun|июн jul|июл aug|авг sep|сен oct|окт nov|ноя dec|дек"
_MONTH = re.compile("|".join(f"({month})" for month in _MONTHS.split()))
_CLOCK = re.compile(
    r"(?:^|[t ,]+)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)?"
    r" ?(?:z|utc|gmt|[a-z]{1,3}t|msk|мск)?(?:[+-]\d\d?(?::?\d\d)?)?$"
)
_NUMERIC_DATE = re.compile(r"(\d{1,4}) ?([-./ ]) ?(\d\d?) ?[-./ ] ?(\d{1,4})\.?")
_EXCEL_EPOCH = datetime(1899, 12, 30)


def infer_date_order(cell_readings: Iterable[dict[str, datetime]]) -> str | None:
    """Infer "dmy" or "mdy" from a column's `date_candidates`. Return None if they need neither, or both."""
    required = {next(iter(orders)) for orders in cell_readings if len(orders) == 1} & {"dmy", "mdy"}
    return required.pop() if len(required) == 1 else None


def date_candidates(text: str) -> dict[str, datetime]:
    """Return each possible meaning of a date, keyed by "dmy" and "mdy", or by "plain" if the order is not in doubt."""
    text = " ".join(text[:60].lower().split())
    offset = timedelta()
    if clock := _CLOCK.search(text):
        if (since_midnight := time_of_day(clock[0])) is None:
            return {}
        text, offset = text[: clock.start()], since_midnight
    text = re.sub(r" ?(г\.?|года)$", "", text)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and 10000 < float(text.replace(",", ".")) < 80000:
        return {"plain": _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))}
    if re.fullmatch(r"1\d{9}(\d{3})?", text):  # seconds or milliseconds since 1970, as programs stamp the time
        return {"plain": datetime(1970, 1, 1) + timedelta(seconds=int(text[:10]))}
    orders: dict[str, tuple[str, str, str]] = {}
    if re.fullmatch(r"\d{8}", text):
        orders["plain"] = text[:4], text[4:6], text[6:]
    elif numeric := _NUMERIC_DATE.fullmatch(text):
        a, separator, b, c = numeric.groups()
        if len(a) == 4 or separator == ".":
            orders["plain"] = (a, b, c) if len(a) == 4 else (c, b, a)
        else:
            orders = {"dmy": (c, b, a), "mdy": (c, a, b)}
    elif (month := _MONTH.search(text)) and len(numbers := re.findall(r"\d+", text)) == 2:
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        orders["plain"] = year, str(month.lastindex), day
    days = {order: calendar_day(*parts) for order, parts in orders.items()}
    return {order: datetime(day.year, day.month, day.day) + offset for order, day in days.items() if day}


def calendar_day(year: str, month: str, day: str) -> date | None:
    """Return the date, or None if it does not exist. A two-digit year is between 1950 and 2049."""
    with suppress(ValueError, OverflowError):
        full_year = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 50 else 1900)
        if 1000 <= full_year < 9000:
            return date(full_year, int(month), int(day))
    return None


def time_of_day(text: str) -> timedelta | None:
    """Parse the clock time at the end of a text as the time since midnight. Return None if there is no valid one."""
    clock = _CLOCK.search(text.lower())
    if not clock or int(clock[1]) > 23 or int(clock[2]) > 59:
        return None
    hours = int(clock[1]) % 12 + 12 * (clock[5] == "pm") if clock[5] else int(clock[1])
    return timedelta(hours=hours, minutes=int(clock[2]), seconds=float((clock[3] or "0") + (clock[4] or "")))


def date_in(title: str) -> date | None:
    """Return the last date in a title, which for a date range is its end."""
    pattern = r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?\.\d\d?\.\d{4}|\d\d? [^\W\d]{3,9} \d{4}|[^\W\d]{3,9} \d\d?, \d{4}"
    days = [date_candidates(text).get("plain") for text in re.findall(pattern, title)]
    return next((day.date() for day in reversed(days) if day), None)


def parse_typed_day(text: str, place: Text) -> date:
    """Parse what was typed into a box, as a file's date is parsed. `place` names the box in an error.

    >>> print(parse_typed_day("14 марта 2026", "Day"))
    2026-03-14
    """
    # Only a spreadsheet means a day by a number of five digits.
    readings = {} if re.fullmatch(r"\d{5}", text) else date_candidates(text)
    days = sorted({moment.date() for moment in readings.values()})
    if not days:
        raise InputError(msg("{place}: “{text}” is not a date. Write it as 14.03.2026.", place=place, text=text[:60]))
    if len(days) > 1:
        problem = msg(
            "{place}: this could be {one} or {other}. Write it as 14.03.2026.", place=place, one=days[0], other=days[1]
        )
        raise InputError(problem)
    return days[0]


def first_day_candidates(text: str) -> dict[str, datetime]:
    """Return the `date_candidates` of the first day of a year, a month or a range, such as 13-14 January 2024."""
    text = re.sub(r" ?(г\.?|года?)$", "", text[:60].lower())
    if whole := re.fullmatch(r"(?:(\d\d?)[./]|([^\W\d]+)\.? )?((?:1[89]|20)\d\d)(?:[-./](\d\d))?", text):
        month = _MONTH.match(whole[2] or "")
        return date_candidates(f"{whole[3]}-{month.lastindex if month else whole[2] or whole[1] or whole[4] or 1}-1")
    for dash in re.finditer(r"\s*(?:[-–—]| по | to )\s*", text):
        start, end = text[: dash.start()].removeprefix("с "), text[dash.end() :]
        last_days = date_candidates(end) or date_candidates(re.sub(r"\d+", "", start) + end)  # as in May 1-3, 2026
        # The start may leave out the month and the year, which the end then has.
        for word in reversed([*re.finditer(r"\w+", end)]):
            first_days = date_candidates(start + end[word.end() :])
            days = {order: _not_after(day, last_days[order]) for order, day in first_days.items() if order in last_days}
            if days := {order: day for order, day in days.items() if day <= last_days[order]}:
                return days
    return {}


def _not_after(first: datetime, last: datetime) -> datetime:
    """Return a range's first day, a year earlier if the range runs over New Year."""
    return first.replace(year=first.year - 1) if first > last and first.month == 12 > last.month else first

"""Parse a column of dates."""

from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ratingkit.history.cells import UnreadableCell, truncate
from ratingkit.history.dates import date_candidates, first_day_candidates, infer_date_order
from ratingkit.io.table import Table
from ratingkit.text.language import Message, msg

_FAR_FUTURE = np.datetime64("9000-01-01")


def read_dates(table: Table, column: str, day_first: bool | None) -> NDArray[np.datetime64]:
    """Parse a column of dates, all in one order of day and month. If `day_first` is None, the dates decide it.

    In that case, a date that can be read in two ways sets `table.context_dependent`.
    """
    cells = table.frame[column]
    if cells.dtype.kind == "M":
        dates = pd.DatetimeIndex(cells).tz_localize(None).to_numpy("datetime64[us]", copy=True)
        if not (dates >= _FAR_FUTURE).any():
            return dates
    codes, texts = table.distinct_texts(column)
    with suppress(pa.ArrowInvalid):
        exact = pa.array([text or None for text in texts], pa.string()).cast(pa.timestamp("us"))
        dates = exact.to_numpy(zero_copy_only=False)
        if not ((dates < np.datetime64("1000-01-01")) | ((dates >= _FAR_FUTURE) & (not table.origin.stored))).any():
            return np.asarray(dates.take(codes))
    readings_by_text = {text: date_candidates(text) for text in texts}
    periods = {text: first_day_candidates(text) for text, orders in readings_by_text.items() if text and not orders}
    if not table.origin.legacy and (readable := [text for text in periods if periods[text]]):
        readings_by_text |= periods
        table.context_dependent = True
        table.note(msg("A date such as “{text}” has no day, so the first day is taken.", text=truncate(readable[0])))
    if day_first is None:
        table.context_dependent |= any(len(set(orders.values())) > 1 for orders in readings_by_text.values())
    order = infer_date_order(readings_by_text.values()) if day_first is None else "dmy" if day_first else "mdy"

    def parse(text: str) -> datetime:
        orders = readings_by_text[text]
        if moment := orders.get("plain") or orders.get(order or ""):
            return moment
        if order is None and len(orders) == 2 and len(set(orders.values())) == 1:
            return orders["dmy"]
        if orders:
            raise UnreadableCell(ambiguous_date_message(text))
        raise UnreadableCell(
            msg(
                '"{text}" is not a date. Check the day and the month. A date looks like 14.03.2026 or 2026-03-14.',
                text=truncate(text),
            )
        )

    return pd.DatetimeIndex(table.parse_texts(codes, texts, parse, None), dtype="datetime64[us]").to_numpy()[codes]


def ambiguous_date_message(text: str) -> Message:
    """Return the message for a date in which either the day or the month could come first."""
    return msg(
        'the date "{text}" could have the day or the month first. Write dates as 2026-03-14, or say which comes first.',
        text=text,
    )

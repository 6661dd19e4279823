"""The day of the next list, and the events that may not be over by it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

import numpy as np

from ratingkit.approvals.record import Record
from ratingkit.days import day_date, day_number, period_of, period_start
from ratingkit.engine.run import Run, replay
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.history.names import name_keys
from ratingkit.rules import RuleBook
from ratingkit.text.language import msg

RECENT_DAYS = 14


def list_day(run: Run) -> date | None:
    """The end of the month of the latest results, or the first of the book's own list days that counts them."""
    if run.on is None:
        return None
    if run.system.own_list_days:
        return run.on
    return day_date(int(period_start(period_of(day_number(run.on), "month") + 1, "month")) - 1)


def next_list_day(history: History, book: RuleBook, last_approved: date | None) -> date | None:
    """The day to propose for the next list, which is never before the last approved one."""
    days = (list_day(replay(history, book)), last_approved)
    return max(filter(None, days), default=None) if history.dated else None


def latest_events(run: Run, previous: Record) -> list[str]:
    """Return the events that are rated as a whole, and whose last known game is close to the last game of all."""
    events = run.history.events.table
    days = run.history.days
    if not run.system.whole_events or events.empty or run.on is None:
        return []
    last_days = days[events["last_row"]]
    has_ended = last_days <= run.day_number
    recent = has_ended & (last_days >= last_days[has_ended].max(initial=0) - RECENT_DAYS)
    if previous.day:
        recent &= (last_days > day_number(previous.day)) | events["event"].isin(previous.unfinished).to_numpy()
    return list(map(str, events["event"][recent].dropna().unique()))


def event_named(history: History, name: str) -> str:
    """Return an event's name as the results spell it, and raise if there is no such event."""
    names = history.games["event"].cat.categories
    spelling = dict(zip(name_keys(names.array).to_pylist(), names, strict=True)).get(name_keys([name])[0].as_py())
    if name and spelling is None:
        raise InputError(msg('There is no event "{name}". {hint}', name=name, hint=suggestion(name, names[:5000])))
    return spelling or ""


def without_events(history: History, names: Collection[str]) -> History:
    """Return the history without the latest occurrence of each of these events."""
    if not names:
        return history
    events = history.events.table
    event_names = events["event"].dropna().astype("str")
    latest = (
        event_names[event_names.isin([event_named(history, name) for name in names])].drop_duplicates(keep="last").index
    )
    return replace(history.only(np.flatnonzero(~np.isin(history.events.of_row, latest))), sources=history.sources)

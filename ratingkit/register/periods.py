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
    """Of the events that are rated as a whole, those whose last known game is close to the last of all."""
    events, days = run.history.events.table, run.history.days
    if not run.system.whole_events or events.empty or run.on is None:
        return []
    last = days[events["last_row"]]
    over = last <= run.day_number
    recent = over & (last >= last[over].max(initial=0) - RECENT_DAYS)
    if previous.day:
        recent &= (last > day_number(previous.day)) | events["event"].isin(previous.unfinished).to_numpy()
    return list(map(str, events["event"][recent].dropna().unique()))


def event_named(history: History, name: str) -> str:
    """An event's name as the results spell it."""
    names = history.games["event"].cat.categories
    found = dict(zip(name_keys(names.array).to_pylist(), names, strict=True)).get(name_keys([name])[0].as_py())
    if name and found is None:
        raise InputError(msg('There is no event "{name}". {hint}', name=name, hint=suggestion(name, names[:5000])))
    return found or ""


def without_events(history: History, names: Collection[str]) -> History:
    """The history without the latest holding of each of these events."""
    if not names:
        return history
    events = history.events.table
    known = events["event"].dropna().astype("str")
    latest = known[known.isin([event_named(history, name) for name in names])].drop_duplicates(keep="last").index
    return replace(history.only(np.flatnonzero(~np.isin(history.events.of_row, latest))), sources=history.sources)

"""Checks whether an approval looks like a mistake: by its day, its lack of games, or events that may not be over."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta

import numpy as np

from ratingkit.days import day_date, day_number, period_of
from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.kernel import Ints
from ratingkit.register.chain import Chain
from ratingkit.text.language import Message, counted, first_few, msg

YEAR = timedelta(366)
_STRAY_GAMES = 2


def refuse_day(day: date, history: History, chain: Chain) -> None:
    """Raise for a day that no list can have, whatever the user confirms."""
    if chain.of_day(day):
        return
    if chain.last_day and day < chain.last_day:
        raise InputError(
            msg(
                "The list of {last} is already approved. "
                "Type a later date, or the date of a list that you want to correct. "
                "If that list was a mistake, annul it.",
                last=chain.last_day,
            )
        )
    if is_far_off(day, history):
        raise InputError(
            msg(
                "{day} is more than a year after the last game, which was on {last}. Check the year.",
                day=day,
                last=_last_result_day(history),
            )
        )


def is_far_off(day: date, history: History) -> bool:
    """Whether a day is over a year after the last results."""
    return day - _last_result_day(history) > YEAR


def doubts_about(day: date, history: History, chain: Chain, *, was_given: bool) -> Iterator[Message]:
    """Yield the reasons why the list of this day may be a mistake. `was_given` is whether the user named the day."""
    if chain.of_day(day):
        if not was_given:
            yield msg(
                "There are no games after the approved list of {day}, so this list would replace that one.", day=day
            )
        return
    days = history.days[history.days <= day_number(day)]
    previous = [approval.record.day for approval in chain.current_lists[-2:] if approval.record.day]
    if not previous:
        yield from _first_list_doubts(day, days)
        return
    if not (days > day_number(previous[-1])).any():
        yield msg("No games have been added since the list of {last}.", last=previous[-1])
    months = _months_between(previous[-1], day)
    # A body that approves every quarter is asked only the first time.
    is_usual = months <= _months_between(previous[0], previous[-1]) and not list(_stray_game_doubts(days))
    if months > 1 and not is_usual:
        yield counted(
            "The last approved list is of {last}. A list of {day} skips {n:,} month.",
            "The last approved list is of {last}. A list of {day} skips {n:,} months.",
            months - 1,
            day=day,
            last=previous[-1],
        )
        yield from _stray_game_doubts(days)


def ask(doubts: list[Message], open_events: Collection[str]) -> None:
    """Raise one `Question` with all the doubts, if any, so that `confirm` answers nothing that was not asked."""
    if not open_events:
        if doubts:
            raise Question(*doubts, answers={msg("Approve anyway"): {"confirm": True}})
        return
    events = list(open_events)
    confirmed = {"confirm": True} if doubts else {}
    raise Question(
        *doubts,
        msg("These rules rate an event only when it is over. Are these over: {events}?", events=first_few(events)),
        answers={
            msg("Yes, all are over"): {"confirm": True},
            msg("No, some are still going on"): {"unfinished": events, **confirmed},
        },
    )


def _first_list_doubts(day: date, days: Ints) -> Iterator[Message]:
    if len(days) and _months_between(day_date(days[-1] + 1), day) > 1:
        yield msg(
            "The date of this list, {day}, is months after the last game, which was on {last}.",
            day=day,
            last=day_date(days[-1]),
        )
    yield from _stray_game_doubts(days)


def _stray_game_doubts(days: Ints) -> Iterator[Message]:
    """Warn of the last game or two, if they are months after the others and a mistyped date would explain that."""
    gaps = np.flatnonzero(np.diff(period_of(days, "month")) > 2) + 1
    if not len(gaps) or len(days) - gaps[-1] > _STRAY_GAMES:
        return
    last, stray = day_date(days[gaps[-1] - 1]), day_date(days[gaps[-1]])
    may_be_swapped = stray.day <= 12 and stray.day - last.month in (-1, 0, 1)
    may_have_wrong_year = (stray.month - last.month) % 12 <= 1
    if may_be_swapped or may_have_wrong_year:
        yield msg(
            "The game of {day} is months after all the others, which end on {last}. Check its date.",
            day=stray,
            last=last,
        )


def _months_between(earlier: date, later: date) -> int:
    """Count the months between two lists. A list of the 1st belongs to the month before."""
    first, second = period_of([day_number(earlier) - 1, day_number(later) - 1], "month")
    return int(second - first)


def _last_result_day(history: History) -> date:
    """Return the day of the last game, decision or award, or today if there is none."""
    dates = (table["date"].dropna() for table in (history.games, history.listed, history.awards) if "date" in table)
    return max((column.max().date() for column in dates if len(column)), default=date.today())

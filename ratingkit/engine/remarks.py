"""The notes that accompany any book's list, and the check that a replay gave finite ratings."""

import re
from collections.abc import Iterator

import numpy as np

from ratingkit.days import ALWAYS, day_date, end_of
from ratingkit.engine import journal
from ratingkit.engine.explanation.unrated import known_reasons
from ratingkit.engine.lists import doubtful_lists, overruled_clocks
from ratingkit.engine.recording import Recording
from ratingkit.errors import InputError
from ratingkit.text.language import Message, counted, msg

_MEANT_TO_COUNT = re.compile(
    r"(k|k.?factor|weight|importance|handicap|reported|к|коэффициент|вес|важность|гандикап|фора)\W?[12]?", re.IGNORECASE
)
"""Columns whose author would expect them to move ratings."""


def remarks_of(run: Recording) -> Iterator[Message]:
    """Yield the notes on a list: what decisions replaced, what was left out, and what falls due next."""
    engine, history, system = run._engine, run.history, run.system
    yield from engine.remarks
    rows = engine.rows_until(end_of(engine.on))
    if later := len(history.games) - rows:
        yield counted("{n:,} later row is left out.", "{n:,} later rows are left out.", later)
    yield from doubtful_lists(history, run.book)
    yield from overruled_clocks(history, run.book, engine.schedule.lists, rows)
    if len(history.awards) and not system.prizes:
        yield msg("These rules have no prizes, so the awards are not used.")
    if engine.gives_advantage and rows and "neutral" in history.games and history.games["neutral"][:rows].all():
        yield msg(
            "No game gets the home or White advantage, since all are on neutral ground. "
            "A game counts as neutral if its file has only a winner and a loser."
        )
    columns = dict.fromkeys(map(str, (*history.games.columns, *history.listed.columns)))
    if unused := [name for name in columns if _MEANT_TO_COUNT.fullmatch(name) and not system.reads(name)]:
        yield msg("These rules do not use these columns, so they move no rating: {names}.", names=unused)
    for status, reason in known_reasons(engine).items():
        if reason.noted and (games := engine.journal.left_out[status]):
            yield counted(
                "{n:,} game is not rated: {why}.", "{n:,} games are not rated: {why}.", games, why=reason.text
            )
    if inactive := int(run.inactive.sum()):
        yield counted(
            "{n:,} rating has no place in the ranking, after {months} without a game.",
            "{n:,} ratings have no place in the ranking, after {months} without a game.",
            inactive,
            months=counted("{n:,} month", "{n:,} months", run.inactive_months or 0),
        )
    if short := int(run.short_of_games.sum()):
        yield counted(
            "{n:,} rating has no place in the ranking yet, since that takes {games}.",
            "{n:,} ratings have no place in the ranking yet, since that takes {games}.",
            short,
            games=counted("{n:,} game", "{n:,} games", run.min_games),
        )
    first_day, closing = engine.spans
    if len(waiting := closing[(first_day <= engine.on) & (closing > engine.on)]):
        yield counted(
            "{n:,} event or period is not rated yet. It will be rated on {day}.",
            "{n:,} events or periods are not rated yet. The next will be rated on {day}.",
            len(waiting),
            day=day_date(waiting.min()),
        )
    yield from engine.closing_remarks()


def check_finite_ratings(run: Recording) -> None:
    """Raise an error if any rating is not finite, naming the game where the first such value arose."""
    engine = run._engine
    non_finite = engine.non_finite_seats()
    if not non_finite.any():
        return
    lines = run.lines(np.flatnonzero(non_finite))
    first = int(np.argmin(np.isfinite(lines.change)))
    seat, day, row = int(lines.seat[first]), int(lines.day[first]), int(lines.row[first])
    problem = msg(
        "the rating of {player} is too large or too small to calculate. "
        "Check both players' ratings, and the numbers in the rules.",
        player=engine.name(seat),
    )
    if lines.kind[first] > journal.ROUNDING:
        raise InputError(Message("{day}: {problem}", {"day": day_date(day), "problem": problem}))
    if lines.kind[first] != journal.GAME:  # of an event or a period, the game that was least expected
        since = lines.day[(lines.seat == seat) & (lines.day < day) & (lines.kind <= journal.EVENT)].max(initial=ALWAYS)
        period_rows = np.flatnonzero(
            engine.schedule.rows_of(seat) & (engine.pairings.day > since) & (engine.pairings.day <= day)
        )
        row = period_rows[np.nan_to_num(np.abs(engine.pairings.result - run.marks.forecast)[period_rows]).argmax()]
    run.history.refuse(np.bincount([row]), problem)

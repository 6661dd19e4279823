"""Where points come from, and where the whole list is drifting. Both are read from one account of its mean."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.days import ALWAYS, NEVER, Day, day_date, day_number, parse_day, period_of, period_start
from ratingkit.engine import journal
from ratingkit.engine.ledger import is_movement, running_totals
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.kernel import Floats, Ints, loop
from ratingkit.study.games import Games, Window, played_games
from ratingkit.study.intervals import Numbers
from ratingkit.study.result import Spec, Study
from ratingkit.study.traces import COLOURS, CURRENT, band, bars, figure, line, points
from ratingkit.text.headings import HEADINGS, heading
from ratingkit.text.language import msg

SOURCES = {
    "unequal_k": (journal.GAME, journal.EVENT, journal.RESCALING),
    "rounding": (journal.ROUNDING,),
    "floors": (journal.FLOOR,),
    "prizes": (journal.PRIZE, journal.EXPIRY),
    "decay": (journal.DECAY,),
    "other": (journal.SEASON, journal.DECISION, journal.CONVERSION),
}
_CAUSES = ["newcomers", "leavers", *SOURCES, "own_rules"]
_ALWAYS_SHOWN = 3
PATIENCE, PAUSES = 730, 3
"""A player has left after so many days without a game, or so many of their own longest pauses if that is longer."""
_NOTHING = 0.05
"""A change of the mean that prints as zero."""


class Movements(NamedTuple):
    """The ledger as arrays, in the order of days. `after` is NaN where a line takes a rating away."""

    day: Ints
    seat: Ints
    kind: Ints
    change: Floats
    after: Floats


def movements(run: Run, seats: Numbers | None = None) -> Movements:
    found = run.lines(seats)
    change, after = running_totals(run.state.start, found)
    after[found.kind == journal.UNRATED] = np.nan
    moves, kept = Movements(found.day, found.seat, found.kind, change, after), is_movement(found, change)
    return moves if kept.all() else Movements._make(column[kept] for column in moves)


def ratings_on(run: Run, moves: Movements, days: Numbers) -> Iterator[tuple[Movements, Floats]]:
    """For each of some days in order: the movements since the one before, and every seat's rating at its end."""
    rating, start = run.state.start.copy(), 0
    for stop in np.searchsorted(moves.day, days.astype(np.int32), "right"):
        part = Movements._make(column[start:stop] for column in moves)
        rating[part.seat] = part.after
        yield part, rating.copy()
        start = stop


def _membership(games: Games, moves: Movements) -> tuple[Numbers, Numbers]:
    """The first and the last day on which each seat counts as active.

    A pause that is usual for a player is no absence, so that in a closed pool nobody comes or goes.
    """
    run = games.runs[0]
    first, last, pause = (np.full(len(run.schedule), value, np.int64) for value in (NEVER, ALWAYS, 0))
    _follow(moves.day, moves.seat, moves.kind, first, last, pause)
    patience = np.maximum(PATIENCE, PAUSES * pause)
    founder = ~np.isnan(run.state.brought) & (first < NEVER) & (first - first.min() <= patience)
    return np.where(founder, ALWAYS, first), last + patience


@loop
def _follow(days: Ints, seats: Ints, kinds: Ints, first: Numbers, last: Numbers, pause: Numbers) -> None:
    """Fills in each seat's first and last day of play, and its longest pause."""
    for at in range(len(days)):
        if kinds[at] == journal.GAME or kinds[at] == journal.EVENT or kinds[at] == journal.FIRST_RATING:
            seat = seats[at]
            if first[seat] == NEVER:
                first[seat] = last[seat] = days[at]
            pause[seat] = max(pause[seat], days[at] - last[seat])
            last[seat] = days[at]


def _period_ends(games: Games, window: Window) -> Numbers:
    """The day before the account opens, then the end of each month, or of each year of a long history."""
    run = games.runs[0]
    if not run.history.dated:
        raise InputError(msg("The games have no dates, so the list cannot be followed in time. Add a date column."))
    if not len(games):
        raise InputError(msg("No game was played on the days that are looked at. Choose other days or results."))
    first = (
        int(run.schedule.pairings.day[games.rows.argmax()])
        if window.since is None
        else day_number(parse_day(window.since))
    )
    last = run.day_number if window.until is None else min(run.day_number, day_number(parse_day(window.until)))
    period = "year" if last - first > 20 * 365 else "month"
    opening, closing = period_of([first, last], period)
    return np.array([first - 1, *(period_start(np.arange(opening, closing) + 1, period) - 1), last])


def _level(day: int, ratings: Floats) -> dict[str, object]:
    ranked = np.sort(ratings)[::-1]
    ranks = {f"rank_{n}": ranked[n - 1] if len(ranked) >= n else np.nan for n in (10, 100)}
    level = {"players": len(ranked), "mean": ranked.mean(), "spread": ranked.std()}
    return {"date": pd.Timestamp(day_date(day)), **level, **ranks}


def _account(run: Run, window: Window) -> tuple[Games, pd.DataFrame]:
    """The opening level of active players, then a row a period: its level, and what each cause did to the mean."""
    games = played_games([run], window)
    ends, schedule = _period_ends(games, window), run.schedule
    several = len(schedule.lists.names) > 1
    moves = movements(run, np.flatnonzero(schedule.seat_list == games.span.list) if several else None)
    joins, leaves = _membership(games, moves)
    periods = ratings_on(run, moves, ends)
    rows, was, (_, previous) = list[dict[str, object]](), np.zeros(len(schedule), bool), next(periods)
    for opened, day, (part, rating) in zip(ends[:-1], ends[1:], periods, strict=True):
        active = (joins <= day) & (day <= leaves) & ~np.isnan(rating)
        if not active.any():
            continue
        by_kind = np.bincount(part.kind, part.change * active[part.seat], len(journal.KINDS) + 1) / active.sum()
        causes = {name: by_kind[[*kinds]].sum() for name, kinds in SOURCES.items()}
        causes["own_rules"] = by_kind[len(journal.KINDS) :].sum()
        if run.book.written:  # the line that closes a period then holds whatever its formulas add
            causes["own_rules"], causes["rounding"] = causes["own_rules"] + causes["rounding"], 0.0
        if not rows:
            earned = np.isin(part.kind, np.concatenate([*SOURCES.values()])) | (part.kind >= len(journal.KINDS))
            was, previous = active, rating - np.bincount(part.seat, part.change * earned, len(rating))
            rows.append(_level(opened, previous[was]))
        mean = previous[was].mean()
        change = rating[active].mean() - mean
        causes["leavers"] = (mean - previous[was & ~active]).sum() / active.sum()
        causes["newcomers"] = change - sum(causes.values())
        rows.append({**_level(day, rating[active]), **causes, "change": change})
        was, previous = active, rating
    if not rows:
        raise InputError(msg("Nobody has a rating yet."))
    return games, pd.DataFrame(rows)


def balance(run: Run, *, list: str | None = None, since: Day | None = None, until: Day | None = None) -> Study:
    """What moved the mean rating of active players each year, in points of that mean.

    Newcomers and leavers count by how far they are from the mean.
    """
    games, account = _account(run, Window(list, since, until, warm_up=0))
    years = account[1:].groupby(account["date"].dt.year.rename("year"))
    sums = years[[*_CAUSES, "change"]].sum().round(9) + 0.0
    sums = sums.drop(columns=[name for name in _CAUSES[_ALWAYS_SHOWN:] if not sums[name].any()])
    table = pd.concat([years["players"].last(), sums, years["mean"].last()], axis=1).reset_index()
    totals = sums.drop(columns="change").sum()
    largest = str(totals.abs().idxmax())
    finding = msg(
        "The mean rating of active players moved by {change:+.1f}. The largest cause is “{cause}” ({share:+.1f}).",
        change=sums["change"].sum(),
        cause=HEADINGS[largest],
        share=totals[largest],
    )
    clear = abs(totals[largest]) >= _NOTHING
    if not clear:
        finding = msg("No points enter or leave the list.")
    return games.with_scope(Study(msg("Where do points come from?"), finding, table, draw=_balance_chart, clear=clear))


def levels(run: Run, *, list: str | None = None, since: Day | None = None, until: Day | None = None) -> Study:
    """The mean, the spread and the ratings at ranks 10 and 100, among the active players whom `balance` counts."""
    games, account = _account(run, Window(list, since, until, warm_up=0))
    first, last = account.iloc[0], account.iloc[-1]
    clear = round(first["mean"]) != round(last["mean"])
    spreads = {"c": first["spread"], "d": last["spread"]}
    finding = msg(
        "The mean of active players went from {a:.0f} to {b:.0f}, and their spread from {c:.0f} to {d:.0f}.",
        a=first["mean"],
        b=last["mean"],
        **spreads,
    )
    if not clear:
        finding = msg(
            "There is no drift: the mean of active players began and ended at {mean:.0f}. "
            "Their spread went from {c:.0f} to {d:.0f}.",
            mean=last["mean"],
            **spreads,
        )
    table = account.drop(columns=[*_CAUSES, "change"]).dropna(axis=1, how="all")
    return games.with_scope(Study(msg("Is the list inflating?"), finding, table, draw=_levels_chart, clear=clear))


def _balance_chart(study: Study) -> Spec:
    table, colours = study.table, cycle((*COLOURS[2:7], *COLOURS[:2], COLOURS[8]))
    traces = [
        bars(table["year"], table[name], heading(name), colour)
        for name, colour in zip(_CAUSES, colours, strict=False)
        if name in table and table[name].any()
    ]
    traces.append(points(table["year"], table["change"], msg("Total"), "#000000"))
    axis = msg("Change of the mean, points")
    return figure(study.title, traces, msg("Year"), axis, barmode="relative", names="x" if len(table) < 15 else "")


def _levels_chart(study: Study) -> Spec:
    table = study.table
    traces = [band(table["date"], table["mean"] - table["spread"], table["mean"] + table["spread"], CURRENT)]
    traces.append(line(table["date"], table["mean"], msg("Mean ± spread"), CURRENT))
    traces += [
        line(table["date"], table[name], heading(name), colour)
        for name, colour in (("rank_10", COLOURS[2]), ("rank_100", COLOURS[3]))
        if name in table
    ]
    return figure(study.title, traces, msg("Date"), msg("Rating, points"))

"""Where points come from, and how the whole list drifts. Both studies use one breakdown of the mean rating."""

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
from ratingkit.study.traces import COLOURS, CURRENT, Marker, band, bars, figure, line, points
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
IDLE_DAYS, IDLE_PAUSES = 730, 3
"""A player has left after this many days without a game, or this many times their longest pause if that is longer."""
_NEGLIGIBLE = 0.05
"""A change of the mean that prints as zero."""


class Movements(NamedTuple):
    """The ledger as arrays, in order of date. `after` is NaN where a line removes a rating."""

    day: Ints
    seat: Ints
    kind: Ints
    change: Floats
    after: Floats


def movements(run: Run, seats: Numbers | None = None) -> Movements:
    """Return the ledger lines that move a rating, for the given seats or for all."""
    lines = run.lines(seats)
    change, after = running_totals(run.state.start, lines)
    after[lines.kind == journal.UNRATED] = np.nan
    moves = Movements(lines.day, lines.seat, lines.kind, change, after)
    moved = is_movement(lines, change)
    return moves if moved.all() else Movements._make(column[moved] for column in moves)


def ratings_on(run: Run, moves: Movements, days: Numbers) -> Iterator[tuple[Movements, Floats]]:
    """For each day in order, yield the movements since the previous one and every seat's rating at its end."""
    rating = run.state.start.copy()
    start = 0
    for stop in np.searchsorted(moves.day, days.astype(np.int32), "right"):
        part = Movements._make(column[start:stop] for column in moves)
        rating[part.seat] = part.after
        yield part, rating.copy()
        start = stop


def _active_days(games: Games, moves: Movements) -> tuple[Numbers, Numbers]:
    """Return the first and the last day on which each seat counts as active.

    The last day is that of its last game plus a grace period, so that a pause that is usual for a player does not count
    as leaving, and in a closed pool nobody comes or goes. The first day is `ALWAYS` for a founder: one who came with a
    rating, and first played within that grace period of the earliest game.
    """
    run = games.runs[0]
    first, last, pause = (np.full(len(run.schedule), value, np.int64) for value in (NEVER, ALWAYS, 0))
    _find_days_of_play(moves.day, moves.seat, moves.kind, first, last, pause)
    grace_days = np.maximum(IDLE_DAYS, IDLE_PAUSES * pause)
    founder = ~np.isnan(run.state.initial_rating) & (first < NEVER) & (first - first.min() <= grace_days)
    return np.where(founder, ALWAYS, first), last + grace_days


@loop
def _find_days_of_play(days: Ints, seats: Ints, kinds: Ints, first: Numbers, last: Numbers, pause: Numbers) -> None:
    """Fill in each seat's first and last day of play, and its longest pause."""
    for index in range(len(days)):
        if kinds[index] == journal.GAME or kinds[index] == journal.EVENT or kinds[index] == journal.FIRST_RATING:
            seat = seats[index]
            if first[seat] == NEVER:
                first[seat] = last[seat] = days[index]
            pause[seat] = max(pause[seat], days[index] - last[seat])
            last[seat] = days[index]


def _period_ends(games: Games, window: Window) -> Numbers:
    """Return the day before the window starts, then the end of each month, or of each year in a long history."""
    run = games.runs[0]
    if not run.history.dated:
        raise InputError(
            msg("The games have no dates, so the list cannot be followed over the years. Add a date column.")
        )
    if not len(games):
        raise InputError(msg("No game was played between these dates. Choose other dates."))
    first = (
        int(run.schedule.pairings.day[games.rows.argmax()])
        if window.since is None
        else day_number(parse_day(window.since))
    )
    last = run.day_number if window.until is None else min(run.day_number, day_number(parse_day(window.until)))
    period = "year" if last - first > 20 * 365 else "month"
    opening, closing = period_of([first, last], period)
    return np.array([first - 1, *(period_start(np.arange(opening, closing) + 1, period) - 1), last])


def _level_row(day: int, ratings: Floats) -> dict[str, object]:
    """Return one day's row: the number of players, their mean and spread, and the ratings at ranks 10 and 100."""
    ranked = np.sort(ratings)[::-1]
    ranks = {f"rank_{n}": ranked[n - 1] if len(ranked) >= n else np.nan for n in (10, 100)}
    level = {"players": len(ranked), "mean": ranked.mean(), "spread": ranked.std()}
    return {"date": pd.Timestamp(day_date(day)), **level, **ranks}


def _mean_breakdown(run: Run, window: Window) -> tuple[Games, pd.DataFrame]:
    """Return the games, and the table of `_follow_mean`, which a report asks for many times."""
    games = played_games([run], window)
    return games, run.cached(("mean breakdown", window), lambda: _follow_mean(games, window))


def _follow_mean(games: Games, window: Window) -> pd.DataFrame:
    """Return a table that follows the ratings of active players.

    Its first row is their opening level. Each later row has a period's level, and each cause's effect on the mean.
    """
    run = games.runs[0]
    ends = _period_ends(games, window)
    schedule = run.schedule
    several_lists = len(schedule.lists.names) > 1
    moves = movements(run, np.flatnonzero(schedule.seat_list == games.span.list) if several_lists else None)
    joins, leaves = _active_days(games, moves)
    periods = ratings_on(run, moves, ends)
    rows = list[dict[str, object]]()
    was_active = np.zeros(len(schedule), bool)
    _, previous = next(periods)
    for opened, day, (part, rating) in zip(ends[:-1], ends[1:], periods, strict=True):
        active = (joins <= day) & (day <= leaves) & ~np.isnan(rating)
        if not active.any():
            continue
        by_kind = np.bincount(part.kind, part.change * active[part.seat], len(journal.KINDS) + 1) / active.sum()
        causes = {name: by_kind[[*kinds]].sum() for name, kinds in SOURCES.items()}
        causes["own_rules"] = by_kind[len(journal.KINDS) :].sum()
        if run.book.formula_rules:  # the line that closes a period then holds whatever its formulas add
            causes["own_rules"], causes["rounding"] = causes["own_rules"] + causes["rounding"], 0.0
        if not rows:
            earned = np.isin(part.kind, np.concatenate([*SOURCES.values()])) | (part.kind >= len(journal.KINDS))
            was_active = active
            previous = rating - np.bincount(part.seat, part.change * earned, len(rating))
            rows.append(_level_row(opened, previous[was_active]))
        mean = previous[was_active].mean()
        change = rating[active].mean() - mean
        causes["leavers"] = (mean - previous[was_active & ~active]).sum() / active.sum()
        causes["newcomers"] = change - sum(causes.values())
        rows.append({**_level_row(day, rating[active]), **causes, "change": change})
        was_active, previous = active, rating
    if not rows:
        raise InputError(msg("Nobody has a rating yet."))
    return pd.DataFrame(rows)


def balance(run: Run, *, list: str | None = None, since: Day | None = None, until: Day | None = None) -> Study:
    """Split each year's change in the mean rating of active players into its causes.

    Newcomers and leavers count by how far they are from the mean.

    Args:
        run: A replay of dated results.
        list, since, until: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each year and a column for each cause, in points of the mean.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.balance(run).finding
    'No points enter or leave the list.'
    """
    games, breakdown = _mean_breakdown(run, Window(list, since, until, warm_up=0))
    years = breakdown[1:].groupby(breakdown["date"].dt.year.rename("year"))
    sums = years[[*_CAUSES, "change"]].sum().round(9) + 0.0
    sums = sums.drop(columns=[name for name in _CAUSES[_ALWAYS_SHOWN:] if not sums[name].any()])
    table = pd.concat([years["players"].last(), sums, years["mean"].last()], axis=1).reset_index()
    totals = sums.drop(columns="change").sum()
    largest = str(totals.abs().idxmax())
    finding = msg(
        "The average rating of active players moved by {change:+.1f} points. "
        "The largest cause is “{cause}” ({share:+.1f}).",
        change=sums["change"].sum(),
        cause=HEADINGS[largest],
        share=totals[largest],
    )
    clear = abs(totals[largest]) >= _NEGLIGIBLE
    if not clear:
        finding = msg("No points enter or leave the list.")
    return games.with_scope(Study(msg("Where do points come from?"), finding, table, draw=_balance_chart, clear=clear))


def levels(run: Run, *, list: str | None = None, since: Day | None = None, until: Day | None = None) -> Study:
    """Follow the level of the rating list over time, among the active players whom `balance` counts.

    Args:
        run: A replay of dated results.
        list, since, until: Which games to look at: see "Which games" in docs/studies.md.

    Returns:
        A `Study` with a row for each month, or each year of a long history: the mean, the spread, and the ratings
        at ranks 10 and 100 if there are that many players.

    >>> import ratingkit as rk
    >>> run = rk.replay(rk.sample("hand"), "elo")
    >>> rk.levels(run).table["mean"].round().tolist()
    [1850.0, 1850.0]
    """
    games, breakdown = _mean_breakdown(run, Window(list, since, until, warm_up=0))
    first, last = breakdown.iloc[0], breakdown.iloc[-1]
    clear = round(first["mean"]) != round(last["mean"])
    spreads = {"c": first["spread"], "d": last["spread"]}
    finding = msg(
        "The average rating of active players went from {a:.0f} to {b:.0f}. "
        "Their typical distance from it went from {c:.0f} to {d:.0f} points.",
        a=first["mean"],
        b=last["mean"],
        **spreads,
    )
    if not clear:
        finding = msg(
            "The average rating of active players began and ended at {mean:.0f}. "
            "Their typical distance from it went from {c:.0f} to {d:.0f} points.",
            mean=last["mean"],
            **spreads,
        )
    table = breakdown.drop(columns=[*_CAUSES, "change"]).dropna(axis=1, how="all")
    return games.with_scope(
        Study(msg("Are ratings rising or falling as a whole?"), finding, table, draw=_levels_chart, clear=clear)
    )


def _balance_chart(study: Study) -> Spec:
    """Draw each year's change of the mean rating as bars stacked by cause, with a point for the total."""
    table = study.table
    colours = cycle((*COLOURS[2:7], *COLOURS[:2], COLOURS[8]))
    traces = [
        bars(table["year"], table[name], heading(name), colour)
        for name, colour in zip(_CAUSES, colours, strict=False)
        if name in table and table[name].any()
    ]
    traces.append(points(table["year"], table["change"], msg("Total"), Marker("#000000")))
    axis = msg("Change in the average rating, points")
    return figure(
        study.title, traces, msg("Year"), axis, barmode="relative", category_axes="x" if len(table) < 15 else ""
    )


def _levels_chart(study: Study) -> Spec:
    table = study.table
    traces = [band(table["date"], table["mean"] - table["spread"], table["mean"] + table["spread"], CURRENT)]
    traces.append(line(table["date"], table["mean"], msg("Average, and the typical distance from it"), CURRENT))
    traces += [
        line(table["date"], table[name], heading(name), colour)
        for name, colour in (("rank_10", COLOURS[2]), ("rank_100", COLOURS[3]))
        if name in table
    ]
    return figure(study.title, traces, msg("Date"), msg("Rating, points"))

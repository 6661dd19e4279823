"""Where points come from, and where the whole list is drifting."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import ALWAYS, day_date, period_of, period_start
from ratingkit.engine import journal
from ratingkit.engine.ledger import Lines, running_totals
from ratingkit.engine.run import Run
from ratingkit.engine.study import Study
from ratingkit.errors import InputError, not_among
from ratingkit.history.vocabulary import list_name
from ratingkit.kernel import Floats
from ratingkit.text.headings import HEADINGS
from ratingkit.text.language import msg

SOURCES = {
    "unequal_k": (journal.GAME, journal.EVENT, journal.RESCALING),
    "rounding": (journal.ROUNDING,),
    "floors": (journal.FLOOR,),
    "prizes": (journal.PRIZE, journal.EXPIRY),
    "decay": (journal.DECAY,),
    "other": (journal.SEASON, journal.DECISION, journal.CONVERSION),
}


def _periods(run: Run, period: str, only: str | None) -> Iterator[tuple[int, Lines, Floats, Any, Any]]:
    """For each period: its last day, its lines, the ratings then, and each seat's latest and very last day of play."""
    engine, schedule = run.engine, run.engine.schedule
    engine.need_dates()
    if not len(run.history.games):
        raise InputError(msg("There are no results to read. Give a file of games."))
    names = schedule.lists.names
    if only is not None and (only := list_name(only)) not in names:
        raise not_among("list", only, names)
    chosen = names.index(only) if only is not None else np.bincount(schedule.lists.of_row).argmax()
    found = run.lines(None if len(names) == 1 else np.flatnonzero(schedule.seat_list == chosen))
    after = np.where(found.kind == journal.UNRATED, np.nan, running_totals(engine, found)[1])
    rating, latest = engine.start.copy(), np.full(len(schedule), ALWAYS)
    played = found.kind <= journal.EVENT
    last = np.full(len(schedule), ALWAYS)
    last[found.seat[played]] = found.day[played]
    # Whoever played in the history's last twelve months may well play again.
    last[last > last.max() - 365] = engine.on
    first, end = period_of([engine.pairings.day[0], engine.on], period)
    start = 0
    for following in period_start(np.arange(first, max(first, end) + 1) + 1, period):
        stop = int(np.searchsorted(found.day, following))
        part = Lines(*(column[start:stop] for column in found))
        moved = (part.figures[:, 0] != 0) | (part.kind <= journal.ROUNDING)
        rating[part.seat[moved]] = after[start:stop][moved]
        latest[part.seat[played[start:stop]]] = part.day[played[start:stop]]
        yield min(int(following) - 1, engine.on), part, rating, latest, last
        start = stop


def balance(run: Run, *, list: str | None = None) -> Study:
    """What moved the mean rating of active players each year, in points of that mean.

    A player is active from the year of their first rated game to that of their last, or to the end if that
    was within the last twelve months. Newcomers and leavers
    count by how far they are from the mean. Of several lists, the default is the one with most games.
    """
    rows, was, previous, mean = [], np.zeros(len(run.engine.schedule), bool), run.engine.start, np.nan
    for day, part, rating, latest, last in _periods(run, "year", list):
        year = day_date(day).year
        active = (latest > ALWAYS) & (last >= period_start(year - 1970, "year")) & ~np.isnan(rating)
        if not active.any():
            continue
        by_kind = np.bincount(part.kind, part.figures[:, 0] * active[part.seat], len(journal.KINDS) + 1) / active.sum()
        sources = {name: by_kind[[*kinds]].sum() for name, kinds in SOURCES.items()}
        sources["own_rules"] = by_kind[len(journal.KINDS) :].sum()
        mean = rating[active].mean() - sum(sources.values()) if np.isnan(mean) else mean
        leavers = -(previous[was & ~active] - mean).sum() / active.sum()
        change = rating[active].mean() - mean
        newcomers = change - leavers - sum(sources.values())
        was, previous, mean = active, rating.copy(), rating[active].mean()
        rows.append(
            {
                "year": year,
                "players": active.sum(),
                "newcomers": newcomers,
                "leavers": leavers,
                **sources,
                "change": change,
                "mean": mean,
            }
        )
    if not rows:
        raise InputError(msg("Nobody has a rating yet."))
    table = pd.DataFrame(rows).round(9)
    totals = table.iloc[:, 2:-2].sum()
    table = table.drop(columns=[name for name in totals.index[3:] if not table[name].any()])
    largest = str(totals.abs().idxmax())
    finding = msg(
        "The mean rating of active players moved by {change:+.1f}. The largest cause is “{cause}” ({share:+.1f}).",
        change=table["change"].sum(),
        cause=HEADINGS[largest],
        share=totals[largest],
    )
    return Study(
        "balance",
        msg("Where do points come from?"),
        finding if totals.any() else msg("No points enter or leave the list."),
        table,
    )


def levels(run: Run, *, list: str | None = None) -> Study:
    """The mean, the spread and the ratings at ranks 10 and 100, among those who played in the year before each day."""
    days = run.engine.pairings.day
    period = "year" if len(days) and days[-1] - days[0] > 20 * 365 else "month"
    rows = []
    for day, _, rating, latest, _ in _periods(run, period, list):
        active = np.sort(rating[(latest > day - 365) & ~np.isnan(rating)])[::-1]
        if len(active):
            ranks = {f"rank_{n}": active[n - 1] if len(active) >= n else np.nan for n in (10, 100)}
            rows.append(
                {
                    "date": pd.Timestamp(day_date(day)),
                    "players": len(active),
                    "mean": active.mean(),
                    "spread": active.std(),
                    **ranks,
                }
            )
    if not rows:
        raise InputError(msg("Nobody has a rating yet."))
    finding = msg(
        "The mean of active players went from {a:.0f} to {b:.0f}, and their spread from {c:.0f} to {d:.0f}.",
        a=rows[0]["mean"],
        b=rows[-1]["mean"],
        c=rows[0]["spread"],
        d=rows[-1]["spread"],
    )
    return Study("levels", msg("Is the list inflating?"), finding, pd.DataFrame(rows).dropna(axis=1, how="all"))

"""One player's rating over time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.study.games import distinct_labels, scope_of
from ratingkit.study.intervals import Numbers
from ratingkit.study.result import Spec, Study, list_named, sentences
from ratingkit.study.traces import by_book, figure, line
from ratingkit.text.language import Message, msg


def own_ledger(run: Run, person: int, name: str | None = None) -> tuple[Numbers, pd.DataFrame]:
    """A person's seat on a list, by default where they stand first, as an array that may be empty; and its lines."""
    schedule = run.schedule
    seats = run.seats[schedule.seat_player[run.seats] == person]
    if name in schedule.lists.names:
        seats = seats[schedule.seat_list[seats] == schedule.lists.names.index(name)]
    return seats[:1], run.ledger_of(seats[:1])


def path_of(runs: Sequence[Run], player: str, name: str | None = None) -> Study:
    """The rating under each book, on the list of this name, or else on the first that the player is on."""
    history, schedule = runs[0].history, runs[0].schedule
    person, lists = history.find(player), schedule.lists.names
    seats, _ = own_ledger(runs[0], person, name)
    name = lists[schedule.seat_list[seats[0]]] if len(seats) else name
    parts, ends = [], []
    for run, label in zip(runs, distinct_labels(run.book for run in runs), strict=True):
        own, ledger = own_ledger(run, person, name)
        ledger.loc[ledger["kind"] == "unrated", "rating"] = np.nan
        steps = ledger.drop_duplicates("date", keep="last") if history.dated else ledger[ledger["kind"] != "rounding"]
        parts.append(steps[["date", "rating"]].assign(book=np.full(len(steps), label)))
        rating = np.append(run.state.total[own], np.nan)[0]
        shown = msg("no rating") if np.isnan(rating) else round(rating)
        ends.append(Message("{rating} ({book})", {"rating": shown, "book": label}))
    who = history.people["player"].iloc[person]
    finding = msg("{player} ends on {ratings}.", player=who, ratings=ends)
    rows = np.isin(schedule.pairings.first, seats) | np.isin(schedule.pairings.second, seats)
    return Study(
        msg("{player}: the rating over time", player=who),
        sentences(finding, list_named(name) if name and len(lists) > 1 else None),
        pd.concat(parts, ignore_index=True),
        draw=_chart,
        clear=True,
        scope=scope_of(schedule, [run.book for run in runs], rows & (history.days <= runs[0].day_number), name or ""),
    )


def _chart(study: Study) -> Spec:
    dated, traces = study.table["date"].notna().all(), []
    for name, colour, part in by_book(study.table):
        along = part["date"] if dated else np.arange(1, len(part) + 1)
        traces.append(line(along, part["rating"], name, colour, shape="hv", markers=len(part) < 30))
    return figure(study.title, traces, msg("Date") if dated else msg("Games"), msg("Rating, points"))

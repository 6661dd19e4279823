"""One player's rating over time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.study.games import distinct_labels, scope_of
from ratingkit.study.intervals import Numbers
from ratingkit.study.result import Spec, Study, describe_list, sentences
from ratingkit.study.traces import by_book, figure, line
from ratingkit.text.language import Message, msg


def _seat_and_ledger(run: Run, person: int, list_name: str | None = None) -> tuple[Numbers, pd.DataFrame]:
    """Return a person's seat on a list, and that seat's ledger.

    The default list is the first that they are on. The seat is an array of one, or is empty if they have none.
    """
    schedule = run.schedule
    seats = run.seats[schedule.seat_player[run.seats] == person]
    if list_name in schedule.lists.names:
        seats = seats[schedule.seat_list[seats] == schedule.lists.names.index(list_name)]
    return seats[:1], run.ledger_of(seats[:1])


def rating_path(runs: Sequence[Run], player: str, list_name: str | None = None) -> Study:
    """Return a study of a player's rating under each book, on the named list or else the first that they are on."""
    history = runs[0].history
    schedule = runs[0].schedule
    person = history.find(player)
    lists = schedule.lists.names
    seats, _ = _seat_and_ledger(runs[0], person, list_name)
    list_name = lists[schedule.seat_list[seats[0]]] if len(seats) else list_name
    parts, final_ratings = [], []
    for run, label in zip(runs, distinct_labels(run.book for run in runs), strict=True):
        run_seats, ledger = _seat_and_ledger(run, person, list_name)
        ledger.loc[ledger["kind"] == "unrated", "rating"] = np.nan
        steps = ledger.drop_duplicates("date", keep="last") if history.dated else ledger[ledger["kind"] != "rounding"]
        parts.append(steps[["date", "rating"]].assign(book=np.full(len(steps), label)))
        rating = np.append(run.state.total[run_seats], np.nan)[0]
        shown = msg("no rating") if np.isnan(rating) else round(rating)
        final_ratings.append(Message("{rating} ({book})", {"rating": shown, "book": label}))
    player_name = history.people["player"].iloc[person]
    finding = msg("{player} ends on {ratings}.", player=player_name, ratings=final_ratings)
    rows = np.isin(schedule.pairings.first, seats) | np.isin(schedule.pairings.second, seats)
    return Study(
        msg("{player}: the rating over time", player=player_name),
        sentences(finding, describe_list(list_name) if list_name and len(lists) > 1 else None),
        pd.concat(parts, ignore_index=True),
        draw=_chart,
        clear=True,
        scope=scope_of(
            schedule, [run.book for run in runs], rows & (history.days <= runs[0].day_number), list_name or ""
        ),
    )


def _chart(study: Study) -> Spec:
    dated = study.table["date"].notna().all()
    traces = []
    for name, colour, part in by_book(study.table):
        x = part["date"] if dated else np.arange(1, len(part) + 1)
        traces.append(line(x, part["rating"], name, colour, shape="hv", markers=len(part) < 30))
    return figure(study.title, traces, msg("Date") if dated else msg("Games"), msg("Rating, points"))

"""What looks odd in a history. These notes take time, so they are made when first asked for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of, numbered
from ratingkit.history.names import mixes_alphabets, resembling
from ratingkit.history.origins import Places, fresh
from ratingkit.kernel import Floats
from ratingkit.text.language import Message, counted, msg

if TYPE_CHECKING:
    from ratingkit.history.model import History

FEW = 5
NEWCOMERS = 30
TEN_MONTHS = 300
MOST_PEOPLE = 100_000
"""Among more, near misses are mostly different people, and take seconds to find."""


NOT_CARRIED = msg(
    "A list cannot carry reliability points or games toward a first rating. "
    "To go on exactly, add results to an approval."
)


def oddities(history: History) -> Iterator[Message]:
    if {"reliability", "inactive"} & set(history.listed.columns):
        yield NOT_CARRIED
    if len(history.games):
        yield from _repeats(history)
        yield from _twice_in_a_round(history)
        yield from _odd_dates(history)
        yield from _splits(history)
    yield from _odd_ratings(history)
    if pairs := near_misses(history):
        shown = [Message("{a} / {b}", {"a": a, "b": b}) for a, b in pairs[:FEW]]
        yield msg(
            "Names that may be one person's, and were not merged ({n:,}): {pairs}. Merge those that are.",
            n=len(pairs),
            pairs=shown,
        )
    if len(history.games):
        yield from _newcomers(history)


def near_misses(history: History, most: int = 1000) -> list[tuple[str, str]]:
    """Pairs of names to offer for merging, the established one second. Opponents and holders of two ids are not."""
    names = history.people["player"].tolist() if len(history.people) <= MOST_PEOPLE else []
    pairs = np.array(list(islice(resembling(names), 20 * most)), np.int64).reshape(-1, 2)
    if not len(pairs):
        return []
    first, second = (codes_of(history.games, side).astype(np.int64) for side in ("player1", "player2"))
    met = (np.minimum(first, second) << 32) + np.maximum(first, second)
    pairs = pairs[~np.isin((pairs[:, 0] << 32) + pairs[:, 1], met)]
    if "id" in history.people:
        pairs = pairs[history.people["id"].isna().to_numpy()[pairs].any(axis=1)]

    games = np.bincount(np.r_[first, second[second >= 0]], minlength=len(names))
    listed = set(codes_of(history.listed, "player").tolist())

    def likelihood(person: int) -> tuple[bool, bool, int, int, int]:
        return not mixes_alphabets(names[person]), person in listed, games[person], len(names[person]), -person

    return [(names[min(pair, key=likelihood)], names[max(pair, key=likelihood)]) for pair in pairs[:most].tolist()]


def _rows(places: Places, rows: Positions) -> list[Message]:
    files, file, row, _ = places.take(rows[:FEW])
    named = [msg("{place}, row {row}", place=files[own], row=int(at)) for own, at in zip(file, row, strict=True)]
    return named + [Message("…")] * (len(rows) > FEW)


def _twice_in_a_round(history: History) -> Iterator[Message]:
    """Players with two opponents in a round, in an event where that is not the rule."""
    if "round" not in history.games or not (new := fresh(history.places["games"])).any():
        return
    first, second = (codes_of(history.games, side) for side in ("player1", "player2"))
    rows = np.flatnonzero((history.rounds != 0) & (second >= 0))
    row, own, other = np.r_[rows, rows], np.r_[first[rows], second[rows]], np.r_[second[rows], first[rows]]
    event = history.events.of_row[row]
    packed = (event.astype(np.int64) << 40) ^ (history.rounds[row].astype(np.int64) << 24) ^ own
    if np.diff(np.sort(packed)).all():  # nobody sits down twice, which sorting shows quickest
        return
    seat = numbered(event, history.rounds[row], own)
    some = np.zeros(len(seat), np.int32)
    some[seat] = other
    twice = (np.bincount(seat, some[seat] != other) > 0) & (np.bincount(seat, new[row]) > 0)
    odd = twice[seat] & (np.bincount(event, twice[seat]) <= np.maximum(np.bincount(event) / 2, 4))[event]
    for found in pd.unique(seat[odd])[:FEW]:
        games = np.sort(row[seat == found])
        yield msg(
            "{name} plays more than one opponent in round {round}: {rows}.",
            name=history.games["player1"].cat.categories[own[np.argmax(seat == found)]],
            round=str(history.games["round"].iloc[games[0]]),
            rows=_rows(history.places["games"], games),
        )


def _odd_dates(history: History) -> Iterator[Message]:
    """Rows, or a day's rows, that are ten months or more from those around them in their file."""
    places = history.places["games"]
    if history.days[-1] - history.days[0] < TEN_MONTHS:
        return
    order = np.flatnonzero(fresh(places))
    order = order[np.argsort((places.file[order].astype(np.int64) << 32) + places.row[order], kind="stable")]
    days, file = history.days[order], places.file[order]
    starts = np.flatnonzero(np.r_[True, (np.abs(np.diff(days)) >= TEN_MONTHS) | (np.diff(file) != 0)])
    odd = []
    for own in np.unique(file[starts[1:]][np.diff(file[starts]) == 0]):
        rows = order[file == own]
        cuts = starts[file[starts] == own]
        # A file that is not kept by date has jumps everywhere.
        if len(cuts) <= max(7, min(len(rows) / 10, 1000)):
            odd += _strays(np.split(rows, cuts[1:] - cuts[0]), history.days)
    if odd:
        yield msg(
            "These games are dated ten months or more from the rows around them. Check the year: {rows}.",
            rows=_rows(places, np.concatenate(odd)),
        )


def _strays(stretches: list[Positions], days: Positions) -> list[Positions]:
    """The stretches that interrupt another, or else an end that is only a row or a day beside a longer stretch."""
    triples = zip(stretches, stretches[1:], stretches[2:], strict=False)
    between = [
        own
        for before, own, after in triples
        if abs(days[after[0]] - days[before[-1]]) < TEN_MONTHS and len(own) < len(before) + len(after)
    ]
    ends = [(stretches[0], stretches[1]), (stretches[-1], stretches[-2])]
    return between + [
        own
        for own, beside in ends
        if len(own) < len(beside)
        and (len(own) == 1 or np.ptp(days[own]) == 0 < np.ptp(days[beside]))
        and not any(beside is stray for stray in between)
    ]


def _odd_ratings(history: History) -> Iterator[Message]:
    tables = {"players": history.listed, "games": history.games}
    columns = [
        (kind, tables[kind][name].to_numpy()) for kind, own in RATINGS.items() for name in own if name in tables[kind]
    ]
    every = np.concatenate([[], *(ratings for _, ratings in columns)])
    if np.isfinite(every).sum() < 2 or (usual := usual_rating(every)) < 500:
        return
    low, high = usual / 5, max(2 * usual, 3500)
    if 10 * (((every < low) | (every > high)).sum() - 1) > np.isfinite(every).sum():
        return
    for kind, ratings in columns:
        if len(rows := np.flatnonzero(((ratings < low) | (ratings > high)) & fresh(history.places[kind]))):
            yield msg(
                "These ratings are far from the others, which are near {usual:.0f}: {ratings} ({rows}).",
                usual=usual,
                ratings=ratings[rows[:FEW]].tolist(),
                rows=_rows(history.places[kind], rows),
            )


def _repeats(history: History) -> Iterator[Message]:
    games = history.games
    mixed: Positions = games["date"].to_numpy().view(np.int64)
    for side in ("player1", "player2"):
        mixed = (mixed ^ (mixed >> 29)) * 6364136223846793005 + codes_of(games, side)
    ordered = np.sort(mixed)
    suspects = np.flatnonzero(np.isin(mixed, ordered[1:][ordered[1:] == ordered[:-1]]))
    repeated = suspects[games.iloc[suspects].duplicated().to_numpy()]
    if len(repeated):
        yield counted(
            "{n:,} row repeats an earlier one, and counts as another game: {rows}.",
            "{n:,} rows repeat earlier ones, and count as more games: {rows}.",
            len(repeated),
            rows=_rows(history.places["games"], repeated),
        )


def _splits(history: History) -> Iterator[Message]:
    if history.games["event"].notna().any():
        events = history.events.table
        if len(names := events["event"][events["split"]].unique()):
            yield counted(
                "{n:,} event starts again under the same name, and was split: {names}.",
                "{n:,} events start again under the same name, and were split: {names}.",
                len(names),
                names=list(names[:FEW]),
            )


def _newcomers(history: History) -> Iterator[Message]:
    if not len(history.listed):
        return
    from rapidfuzz import fuzz, process, utils

    names = history.people["player"]
    known = np.zeros(len(names), bool)
    known[history.listed["player"].cat.codes] = True
    if known.all():
        return
    listed = names[known].tolist()
    shown: list[Message | str] = []
    for name in names[~known].iloc[:NEWCOMERS]:
        near = process.extractOne(name, listed, scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=86)
        shown.append(msg("{name} (resembles {other})", name=name, other=near[0]) if near else name)
    count = int((~known).sum())
    yield msg(
        "Newcomers, not in the players table ({n:,}): {names}.", n=count, names=shown + ["…"] * (count > NEWCOMERS)
    )


RATINGS = {"players": ("rating",), "games": ("rating1", "rating2")}


def usual_rating(ratings: Floats) -> float:
    """The middle rating, and of two the lower."""
    return float(np.nanquantile(ratings, 0.5, method="lower"))

"""Notes on what looks odd in a history. They are slow to compute, so `History` computes them on first use."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of, group_ids
from ratingkit.history.names import mixes_alphabets, similar_name_pairs
from ratingkit.history.origins import RowSources, unapproved_rows
from ratingkit.kernel import Floats
from ratingkit.text.language import Message, counted, msg

if TYPE_CHECKING:
    from ratingkit.history.model import History

MAX_EXAMPLES = 5
MAX_NEWCOMERS_LISTED = 30
TEN_MONTHS = 300
MAX_PEOPLE_COMPARED = 100_000
"""Among more people than this, similar names are mostly different people, and take seconds to find."""
RATINGS = {"players": ("rating",), "games": ("rating1", "rating2")}
"""The rating columns of each table."""
NOT_CARRIED_NOTE = msg(
    "A rating list does not hold reliability points, or games toward a first rating. "
    "To carry on exactly, start from an approval's ZIP file instead."
)


def anomaly_notes(history: History) -> Iterator[Message]:
    """Yield a note on each thing that looks odd in the history."""
    if {"reliability", "inactive"} & set(history.listed.columns):
        yield NOT_CARRIED_NOTE
    if len(history.games):
        yield from _duplicate_row_notes(history)
        yield from _double_pairing_notes(history)
        yield from _outlying_date_notes(history)
        yield from _split_event_notes(history)
    yield from _outlying_rating_notes(history)
    if pairs := merge_candidates(history):
        examples = [Message("{a} / {b}", {"a": a, "b": b}) for a, b in pairs[:MAX_EXAMPLES]]
        yield msg(
            "These names may belong to one person ({n:,}): {pairs}. If they do, merge them.",
            n=len(pairs),
            pairs=examples,
        )
    if len(history.games):
        yield from _newcomer_notes(history)


def uncounted_rows(history: History) -> Iterator[Message]:
    """Yield a note on the rows of each file that were skipped, and on the games that are not played yet."""
    for account in history.accounts:
        if account.skipped:
            yield counted(
                "{n:,} row of {file} was skipped.",
                "{n:,} rows of {file} were skipped.",
                account.skipped,
                file=account.name,
            )
    if pending := sum(account.pending for account in history.accounts):
        yield counted("{n:,} game is not played yet.", "{n:,} games are not played yet.", pending)


def merge_candidates(history: History, limit: int = 1000) -> list[tuple[str, str]]:
    """Return pairs of similar names to offer for merging, with the established name second.

    Two players who have met, or who both have ids, are never offered.
    """
    names = history.people["player"].tolist() if len(history.people) <= MAX_PEOPLE_COMPARED else []
    pairs = np.array(list(islice(similar_name_pairs(names), 20 * limit)), np.int64).reshape(-1, 2)
    if not len(pairs):
        return []
    first, second = (codes_of(history.games, side).astype(np.int64) for side in ("player1", "player2"))
    pairings = (np.minimum(first, second) << 32) + np.maximum(first, second)
    pairs = pairs[~pd.Index((pairs[:, 0] << 32) + pairs[:, 1]).isin(pairings)]
    if "id" in history.people:
        pairs = pairs[history.people["id"].isna().to_numpy()[pairs].any(axis=1)]

    games = np.bincount(np.r_[first, second[second >= 0]], minlength=len(names))
    listed = set(codes_of(history.listed, "player").tolist())

    def preference(person: int) -> tuple[bool, bool, int, int, int]:
        return not mixes_alphabets(names[person]), person in listed, games[person], len(names[person]), -person

    return [(names[min(pair, key=preference)], names[max(pair, key=preference)]) for pair in pairs[:limit].tolist()]


def _row_references(places: RowSources, rows: Positions) -> list[Message]:
    """Return the file and row number of the first few rows, and an ellipsis if there are more."""
    files, file, row, _ = places.take(rows[:MAX_EXAMPLES])
    references = [
        msg("{place}, row {row}", place=files[index], row=int(number)) for index, number in zip(file, row, strict=True)
    ]
    return references + [Message("…")] * (len(rows) > MAX_EXAMPLES)


def _double_pairing_notes(history: History) -> Iterator[Message]:
    """Report players with two opponents in one round, unless that is usual in the event."""
    if "round" not in history.games or not (is_new := unapproved_rows(history.places["games"])).any():
        return
    first, second = (codes_of(history.games, side) for side in ("player1", "player2"))
    rows = np.flatnonzero((history.rounds != 0) & (second >= 0))
    row = np.r_[rows, rows]
    player = np.r_[first[rows], second[rows]]
    opponent = np.r_[second[rows], first[rows]]
    event = history.events.of_row[row]
    packed = (event.astype(np.int64) << 40) ^ (history.rounds[row].astype(np.int64) << 24) ^ player
    if np.diff(np.sort(packed)).all():  # nobody appears twice in a round; sorting is the quickest test
        return
    seat = group_ids(event, history.rounds[row], player)
    any_opponent = np.zeros(len(seat), np.int32)
    any_opponent[seat] = opponent
    double_paired = (np.bincount(seat, any_opponent[seat] != opponent) > 0) & (np.bincount(seat, is_new[row]) > 0)
    unusual = (
        double_paired[seat] & (np.bincount(event, double_paired[seat]) <= np.maximum(np.bincount(event) / 2, 4))[event]
    )
    for flagged_seat in pd.unique(seat[unusual])[:MAX_EXAMPLES]:
        games = np.sort(row[seat == flagged_seat])
        yield msg(
            "{name} plays more than one opponent in round {round}: {rows}.",
            name=history.games["player1"].cat.categories[player[np.argmax(seat == flagged_seat)]],
            round=str(history.games["round"].iloc[games[0]]),
            rows=_row_references(history.places["games"], games),
        )


def _outlying_date_notes(history: History) -> Iterator[Message]:
    """Report rows, or a day's rows, that are ten months or more from those around them in their file."""
    places = history.places["games"]
    if history.days[-1] - history.days[0] < TEN_MONTHS:
        return
    order = np.flatnonzero(unapproved_rows(places))
    order = order[np.argsort((places.file[order].astype(np.int64) << 32) + places.row[order], kind="stable")]
    days, file = history.days[order], places.file[order]
    starts = np.flatnonzero(np.r_[True, (np.abs(np.diff(days)) >= TEN_MONTHS) | (np.diff(file) != 0)])
    strays = []
    for file_index in np.unique(file[starts[1:]][np.diff(file[starts]) == 0]):
        rows = order[file == file_index]
        cuts = starts[file[starts] == file_index]
        # A file that is not sorted by date has jumps everywhere.
        if len(cuts) <= max(7, min(len(rows) / 10, 1000)):
            strays += _stray_stretches(np.split(rows, cuts[1:] - cuts[0]), history.days)
    if strays:
        yield msg(
            "These games are dated ten months or more from the rows around them. Check the year: {rows}.",
            rows=_row_references(places, np.concatenate(strays)),
        )


def _stray_stretches(stretches: list[Positions], days: Positions) -> list[Positions]:
    """Return the stretches that interrupt another, and any end that is only a row or a day beside a longer one."""
    triples = zip(stretches, stretches[1:], stretches[2:], strict=False)
    between = [
        stretch
        for before, stretch, after in triples
        if abs(days[after[0]] - days[before[-1]]) < TEN_MONTHS and len(stretch) < len(before) + len(after)
    ]
    ends = [(stretches[0], stretches[1]), (stretches[-1], stretches[-2])]
    return between + [
        stretch
        for stretch, neighbour in ends
        if len(stretch) < len(neighbour)
        and (len(stretch) == 1 or np.ptp(days[stretch]) == 0 < np.ptp(days[neighbour]))
        and not any(neighbour is stray for stray in between)
    ]


def _outlying_rating_notes(history: History) -> Iterator[Message]:
    """Report ratings that are far from the median, if there are only a few."""
    tables = {"players": history.listed, "games": history.games}
    columns = [
        (kind, tables[kind][name].to_numpy())
        for kind, names in RATINGS.items()
        for name in names
        if name in tables[kind]
    ]
    all_ratings = np.concatenate([[], *(ratings for _, ratings in columns)])
    if np.isfinite(all_ratings).sum() < 2 or (median := median_rating(all_ratings)) < 500:
        return
    low, high = median / 5, max(2 * median, 3500)
    if 10 * (((all_ratings < low) | (all_ratings > high)).sum() - 1) > np.isfinite(all_ratings).sum():
        return
    for kind, ratings in columns:
        if len(rows := np.flatnonzero(((ratings < low) | (ratings > high)) & unapproved_rows(history.places[kind]))):
            yield msg(
                "These ratings are far from the others, which are near {usual:.0f}: {ratings} ({rows}).",
                usual=median,
                ratings=ratings[rows[:MAX_EXAMPLES]].tolist(),
                rows=_row_references(history.places[kind], rows),
            )


def _duplicate_row_notes(history: History) -> Iterator[Message]:
    """Yield a note on rows that repeat an earlier row exactly, comparing only those whose hashes collide."""
    games = history.games
    hashes: Positions = games["date"].to_numpy().view(np.int64)
    for side in ("player1", "player2"):
        hashes = (hashes ^ (hashes >> 29)) * 6364136223846793005 + codes_of(games, side)
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    repeated = suspects[games.iloc[suspects].duplicated().to_numpy()]
    if len(repeated):
        yield counted(
            "{n:,} row repeats an earlier one, and counts as another game: {rows}.",
            "{n:,} rows repeat earlier ones, and count as more games: {rows}.",
            len(repeated),
            rows=_row_references(history.places["games"], repeated),
        )


def _split_event_notes(history: History) -> Iterator[Message]:
    if history.games["event"].notna().any():
        events = history.events.table
        if len(names := events["event"][events["split"]].unique()):
            yield counted(
                "{n:,} event starts again under the same name, and was split: {names}.",
                "{n:,} events start again under the same name, and were split: {names}.",
                len(names),
                names=list(names[:MAX_EXAMPLES]),
            )


def _newcomer_notes(history: History) -> Iterator[Message]:
    """Report players who are not in the players table, each with any listed name that it resembles."""
    if not len(history.listed):
        return
    from rapidfuzz import fuzz, process, utils

    names = history.people["player"]
    is_listed = np.zeros(len(names), bool)
    is_listed[history.listed["player"].cat.codes] = True
    if is_listed.all():
        return
    listed = names[is_listed].tolist()
    entries: list[Message | str] = []
    for name in names[~is_listed].iloc[:MAX_NEWCOMERS_LISTED]:
        closest = process.extractOne(name, listed, scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=86)
        entries.append(msg("{name} (resembles {other})", name=name, other=closest[0]) if closest else name)
    count = int((~is_listed).sum())
    yield msg(
        "Newcomers who are not in the table of players ({n:,}): {names}.",
        n=count,
        names=entries + ["…"] * (count > MAX_NEWCOMERS_LISTED),
    )


def median_rating(ratings: Floats) -> float:
    """Return the median rating, taking the lower of two middle values."""
    return float(np.nanquantile(ratings, 0.5, method="lower"))

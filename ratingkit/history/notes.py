"""What looks odd in a history. These notes take time, so they are made when first asked for."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ratingkit.history.contents import Contents
from ratingkit.history.events import codes_of
from ratingkit.history.names import resembling
from ratingkit.text.language import Message, counted, msg

FEW = 5
NEWCOMERS = 30
MOST_PEOPLE = 100_000
"""Among more, near misses are mostly different people, and take seconds to find."""


NOT_CARRIED = msg(
    "A list cannot carry reliability points or games toward a first rating. "
    "To go on exactly, add results to an approval."
)


def oddities(history: Contents) -> Iterator[Message]:
    if {"reliability", "inactive"} & set(history.listed.columns):
        yield NOT_CARRIED
    if len(history.games):
        yield from _repeats(history)
        yield from _splits(history)
        yield from _newcomers(history)
    if pairs := near_misses(history):
        shown = [Message("{a} / {b}", {"a": a, "b": b}) for a, b in pairs[:FEW]]
        yield msg(
            "Names that may be one person's, and were not merged ({n:,}): {pairs}. Merge those that are.",
            n=len(pairs),
            pairs=shown,
        )


def near_misses(history: Contents, most: int = 1000) -> list[tuple[str, str]]:
    """Pairs of names to offer for merging, the shorter first. Opponents and holders of two ids are not."""
    names = history.people["player"].tolist() if len(history.people) <= MOST_PEOPLE else []
    pairs = np.array(list(islice(resembling(names), 20 * most)), np.int64).reshape(-1, 2)
    if len(pairs):
        first, second = (codes_of(history.games, side).astype(np.int64) for side in ("player1", "player2"))
        met = (np.minimum(first, second) << 32) + np.maximum(first, second)
        pairs = pairs[~np.isin((pairs[:, 0] << 32) + pairs[:, 1], met)]
        if "id" in history.people:
            pairs = pairs[history.people["id"].isna().to_numpy()[pairs].any(axis=1)]
    return [(min(names[a], names[b], key=len), max(names[b], names[a], key=len)) for a, b in pairs[:most]]


def _repeats(history: Contents) -> Iterator[Message]:
    games = history.games
    mixed: Any = games["date"].to_numpy().view(np.int64)
    for side in ("player1", "player2"):
        mixed = (mixed ^ (mixed >> 29)) * 6364136223846793005 + codes_of(games, side)
    ordered = np.sort(mixed)
    suspects = np.flatnonzero(np.isin(mixed, ordered[1:][ordered[1:] == ordered[:-1]]))
    repeated = suspects[games.iloc[suspects].duplicated().to_numpy()]
    if len(repeated):
        files, file, row, _ = history.places["games"].take(repeated[:FEW])
        rows = [msg("{place}, row {row}", place=files[f], row=int(r)) for f, r in zip(file, row, strict=True)]
        yield counted(
            "{n:,} row repeats an earlier one, and counts as another game: {rows}.",
            "{n:,} rows repeat earlier ones, and count as more games: {rows}.",
            len(repeated),
            rows=rows,
        )


def _splits(history: Contents) -> Iterator[Message]:
    if history.games["event"].notna().any():
        events = history.events.table
        if len(names := events["event"][events["split"]].unique()):
            yield counted(
                "{n:,} event starts again under the same name, and was split: {names}.",
                "{n:,} events start again under the same name, and were split: {names}.",
                len(names),
                names=list(names[:FEW]),
            )


def _newcomers(history: Contents) -> Iterator[Message]:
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

"""The same event in two files: an error, unless the newer is to replace the older."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.events import codes_of, numbered
from ratingkit.history.model import Places
from ratingkit.kernel import Flags
from ratingkit.text.language import Message, msg


class SameEventTwice(InputError):
    """Two files that report one event. `differences` are the rows that only one of them has."""

    newer: str = ""
    differences: pd.DataFrame


def superseded(games: pd.DataFrame, places: Places, replace: bool | Collection[str], notes: list[Message]) -> Flags:
    """The rows that a later file replaces. `replace` names the files that may, or is true for all."""
    first, second = codes_of(games, "player1"), codes_of(games, "player2")
    rows = pd.DataFrame(
        {
            "event": numbered(codes_of(games, "event"), codes_of(games, "list")),
            "day": games["date"].to_numpy().astype("datetime64[D]").view(np.int64),
            "round": codes_of(games, "round"),
            "file": places.file,
        }
    )
    unnamed = games["event"].isna().to_numpy()
    rows["event"] = numbered(rows["event"].to_numpy(), np.where(unnamed, numbered(rows["day"].clip(-(10**6))), -1))
    rows["pair"] = numbered(rows["event"].to_numpy(), np.minimum(first, second), np.maximum(first, second))
    if games["date"].isna().all():  # with no name and no day, only the very same row is the same game
        rows["pair"] = numbered(
            rows["pair"].to_numpy(), first * unnamed, (2 * games["result"].fillna(0)).to_numpy(int) * unnamed
        )
    dropped = np.zeros(len(games), bool)
    notes += _renamed(games, places, rows)
    shared = rows[(rows.groupby("pair")["file"].transform("nunique") > 1) & (second >= 0)]
    if shared.empty:
        return dropped
    sizes: dict[Any, Any] = rows.groupby(["event", "file"]).indices
    for _, twins in _twins(shared).groupby(["event", "file_old", "file_new"]):
        event, old, new = twins[["event", "file_old", "file_new"]].to_numpy()[0]
        older, newer = sizes[event, old], sizes[event, new]
        sure = twins["same_day"].any() and not unnamed[older[0]]
        # A weekly cup may repeat a pairing in the same round, and two files may part in the middle of a day.
        if dropped[older].all() or (
            not sure and 2 * twins["pair"].nunique() <= rows["pair"].iloc[min(older, newer, key=len)].nunique()
        ):
            continue
        days = np.r_[rows["day"].to_numpy()[newer], twins["day_old"]]
        older = older[rows["day"].iloc[older].between(days.min(), days.max())]
        name = (
            games["event"].iloc[newer[0]]
            if not unnamed[newer[0]]
            else str(games["date"].iloc[newer[0]])[:10].replace("NaT", "…")
        )
        names = {"event": name, "old": places.files[old], "new": places.files[new]}
        file = _file_of(places.files[new])
        if replace is not True and file not in (replace or ()):
            error = SameEventTwice(
                msg(
                    '{old} and {new} both report "{event}". '
                    "Give only one, or let the newer replace the older (replace).",
                    **names,
                )
            )
            error.newer, error.differences = file, _differences(games, places, older, newer)
            raise error
        notes.append(msg('"{event}" in {old} was replaced by {new}.', **names))
        dropped[older] = True
    return dropped


def _renamed(games: pd.DataFrame, places: Places, rows: pd.DataFrame) -> list[Message]:
    """A note on two files that have mostly the same games on the same days, under different names."""
    first, second, result = (
        codes_of(games, "player1"),
        codes_of(games, "player2"),
        2 * games["result"].fillna(0).to_numpy(),
    )
    score = np.where(first < second, result, 2 - result).astype(np.int8)
    game = numbered(numbered(rows["day"].clip(-(10**6))), np.minimum(first, second), np.maximum(first, second), score)
    earliest = np.unique(game, return_index=True)[1][game]
    again = (places.file[earliest] != places.file) & (rows["event"].to_numpy()[earliest] != rows["event"].to_numpy())
    return [
        msg(
            "{old} and {new} have mostly the same games under different events. "
            "Both are counted: if they are one event, give one.",
            old=places.files[places.file[earliest[np.argmax(again & (places.file == new))]]],
            new=places.files[new],
        )
        for new in np.flatnonzero(2 * np.bincount(places.file, again) > np.bincount(places.file))[:5]
    ]


def _file_of(place: Any) -> str:
    return str(place.arguments["file"] if isinstance(place, Message) else place)


def _twins(shared: pd.DataFrame) -> pd.DataFrame:
    """Pairs of rows in two files that have the same players, on the same day or in the same round."""
    found = []
    for key, rows in (("day", shared), ("round", shared[shared["round"] >= 0])):
        rows = rows.drop_duplicates().assign(key=rows[key])
        pairs = rows.merge(rows, on=["event", "pair", "key"], suffixes=("_old", "_new"))
        apart = (pairs["round_old"] != pairs["round_new"]) & (pairs[["round_old", "round_new"]].min(axis=1) >= 0)
        found.append(pairs[(pairs["file_old"] < pairs["file_new"]) & ~apart].assign(same_day=key == "day"))
    return pd.concat(found)


def _differences(games: pd.DataFrame, places: Places, older: Any, newer: Any) -> pd.DataFrame:
    columns = [name for name in ("date", "round", "player1", "player2", "result") if name in games]
    sides = [games.iloc[rows][columns].assign(file=str(places.files[places.file[rows[0]]])) for rows in (older, newer)]
    both: pd.DataFrame = pd.concat(sides)
    return both.drop_duplicates(columns, keep=False).reset_index(drop=True)

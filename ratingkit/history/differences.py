"""What one table of games has added, changed and dropped, against an older one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions, cell_text, factorized
from ratingkit.history.events import numbered
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import BLACK_PLAYER
from ratingkit.text.language import Message, msg

_BOOKKEEPING = {"played", "event_file", "played_late", "match_score", BLACK_PLAYER}
_NAMES = {"player1", "player2", "event"}
_LISTED = 20


class Differences(NamedTuple):
    """Rows of the two tables, with the index that they have there."""

    added: pd.DataFrame
    changed: pd.DataFrame
    """As the newer table has them."""
    dropped: pd.DataFrame
    before: pd.DataFrame
    """The changed games as the older table has them, in the same order."""

    @property
    def remarks(self) -> list[Message]:
        """A line for each kind of difference, which names the first games."""
        changes = [
            msg("{old} is now {new}", old=old, new=new)
            for old, new in zip(_worded(self.before), _worded(self.changed), strict=True)
        ]
        lines = (
            msg("Games dropped ({n:,}): {games}.", n=len(self.dropped), games=_worded(self.dropped)),
            msg("Games added ({n:,}): {games}.", n=len(self.added), games=_worded(self.added)),
            msg("Games changed ({n:,}): {games}.", n=len(self.changed), games=changes),
        )
        return [line for line in lines if line.arguments["n"]]


def compare_games(old: pd.DataFrame, new: pd.DataFrame) -> Differences:
    """Compare two histories' `games`. A game has changed if its two players still meet on its day, or in its round."""
    names = [name for name in dict.fromkeys(["event", "round", *old, *new]) if name not in _BOOKKEEPING]
    codes = {name: _shared_codes([old, new], name) for name in names if name not in ("player1", "player2")}
    sides = pd.DataFrame({"player1": old["player2"]}), pd.DataFrame({"player1": new["player2"]})
    first, second = np.split(_shared_codes([old, new, *sides], "player1"), 2)
    pair = np.minimum(first, second), np.maximum(first, second)
    day = pd.factorize(np.concatenate([own["date"].to_numpy().astype("datetime64[D]") for own in (old, new)]))[0]
    keys = [
        (first, second, *codes.values()),
        (*pair, day, codes["event"], codes["round"]),
        (*pair, day),
        (*pair, codes["event"], codes["round"]),
    ]
    free, twins = np.arange(len(old) + len(new)), []
    for key in keys:
        twins.append(_twins(free, numbered(*(part[free] for part in key)), len(old)))
        free = np.setdiff1d(free, twins[-1], assume_unique=True)
    before, after = np.concatenate(twins[1:], axis=1)
    order = np.argsort(after)
    return Differences(
        new.iloc[free[free >= len(old)] - len(old)],
        new.iloc[after[order] - len(old)],
        old.iloc[free[free < len(old)]],
        old.iloc[before[order]],
    )


def _twins(rows: Positions, key: Positions, first_new: int) -> Positions:
    """The old rows, and under them the new ones, that have one key. Repeats are paired in their order."""
    is_new = rows >= first_new
    turn = pd.Series(key).groupby(2 * key.astype(np.int64) + is_new, sort=False).cumcount().to_numpy()
    same = numbered(key, turn)
    older = np.full(len(rows), -1)
    older[same[~is_new]] = rows[~is_new]
    found = older[same[is_new]]
    return np.stack([found[found >= 0], rows[is_new][found >= 0]])


def _shared_codes(frames: list[pd.DataFrame], column: str) -> Positions:
    """One column of several tables, end to end, as numbers that are equal where the cells say the same."""
    if column == "date":
        return pd.factorize(np.concatenate([frame[column].to_numpy("datetime64[us]") for frame in frames]))[0]
    texts, codes = [""], []
    for frame in frames:
        own, distinct = factorized(frame[column]) if column in frame else (np.full(len(frame), -1), pd.Index([]))
        codes.append(np.where(own < 0, 0, own.astype(np.int64) + len(texts)))
        texts += ["" if value is False else cell_text(value) for value in distinct.tolist()]
    keys = name_keys(texts) if column in _NAMES else texts
    return np.take(pd.factorize(pd.Series(keys, dtype="str"))[0], np.concatenate(codes))


def _worded(games: pd.DataFrame) -> list[Message]:
    lines = []
    for game in games.iloc[:_LISTED].to_dict("records"):
        result = {1: "1-0", 0: "0-1"}.get(game["result"], "½-½")
        if game.get("match_score"):
            result = f"{game['score1']:g}:{game['score2']:g}"
        words = f"{game['player1']} – {cell_text(game['player2'])} {result}"
        about = [] if pd.isna(game["date"]) else [game["date"].date()]
        about += filter(None, [cell_text(game.get("event"))])
        if turn := cell_text(game.get("round")):
            about.append(msg("round {round}", round=turn))
        lines.append(Message("{words} ({about})" if about else "{words}", {"words": words, "about": about}))
    return lines + [Message("…")] * (len(games) > _LISTED)

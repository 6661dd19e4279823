"""Comparison of two tables of games: which games were added, changed or dropped."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.history.cells import Positions, cell_text, factorize
from ratingkit.history.events import group_ids, group_rows
from ratingkit.history.names import name_keys
from ratingkit.history.vocabulary import BLACK_PLAYER
from ratingkit.kernel import Ints
from ratingkit.text.language import Message, msg

_IGNORED_COLUMNS = {"played", "event_file", "played_late", "match_score", BLACK_PLAYER}
_NAME_COLUMNS = {"player1", "player2", "event"}
_MAX_GAMES_LISTED = 20


class Differences(NamedTuple):
    """The games that differ between two tables. Each row keeps the index that it has in its table."""

    added: pd.DataFrame
    changed: pd.DataFrame
    """The changed games as the newer table has them."""
    dropped: pd.DataFrame
    before: pd.DataFrame
    """The changed games as the older table has them, in the same order."""

    @property
    def remarks(self) -> list[Message]:
        """One message for each kind of difference, listing its first games."""
        changes = [
            msg("{old} is now {new}", old=old, new=new)
            for old, new in zip(_describe_games(self.before), _describe_games(self.changed), strict=True)
        ]
        lines = (
            msg("Games removed ({n:,}): {games}.", n=len(self.dropped), games=_describe_games(self.dropped)),
            msg("Games added ({n:,}): {games}.", n=len(self.added), games=_describe_games(self.added)),
            msg("Games changed ({n:,}): {games}.", n=len(self.changed), games=changes),
        )
        return [line for line in lines if line.arguments["n"]]


def compare_games(old: pd.DataFrame, new: pd.DataFrame) -> Differences:
    """Compare two histories' `games`. A game has changed if its two players still meet on its day, or in its round."""
    columns = [name for name in dict.fromkeys(["event", "round", *old, *new]) if name not in _IGNORED_COLUMNS]
    codes = {name: _shared_codes([old, new], name) for name in columns if name not in ("player1", "player2")}
    second_players = pd.DataFrame({"player1": old["player2"]}), pd.DataFrame({"player1": new["player2"]})
    first, second = np.split(_shared_codes([old, new, *second_players], "player1"), 2)
    pair = np.minimum(first, second), np.maximum(first, second)
    day = pd.factorize(np.concatenate([games["date"].to_numpy().astype("datetime64[D]") for games in (old, new)]))[0]
    keys = [
        (first, second, *codes.values()),
        (*pair, day, codes["event"], codes["round"]),
        (*pair, day),
        (*pair, codes["event"], codes["round"]),
    ]
    unmatched = np.arange(len(old) + len(new))
    matches = []
    for key in keys:
        matches.append(_matching_rows(unmatched, group_ids(*(part[unmatched] for part in key)), len(old)))
        unmatched = unmatched[~np.isin(unmatched, matches[-1], kind="table")]
    before, after = np.concatenate(matches[1:], axis=1)
    order = np.argsort(after)
    return Differences(
        new.iloc[unmatched[unmatched >= len(old)] - len(old)],
        new.iloc[after[order] - len(old)],
        old.iloc[unmatched[unmatched < len(old)]],
        old.iloc[before[order]],
    )


def _matching_rows(rows: Positions, key: Ints, first_new: int) -> Positions:
    """Pair old and new rows with equal keys, as a 2 × n array with the old ones first. Repeats pair in order."""
    count = int(key.max(initial=-1)) + 1
    order, starts = group_rows(key, count)
    # Each key's rows are now adjacent, with the old ones first. So a new row's partner is `old_count` places back.
    rows, key = rows[order], key[order]
    is_new = rows >= first_new
    old_count = np.bincount(key[~is_new], minlength=count)[key]
    partner = np.arange(len(rows)) - old_count
    paired = is_new & (partner < starts[key] + old_count)
    return np.stack([rows[partner[paired]], rows[paired]])


def _shared_codes(frames: list[pd.DataFrame], column: str) -> Positions:
    """Concatenate one column of several tables, as codes that are equal where the cells mean the same."""
    if column == "date":
        return pd.factorize(np.concatenate([frame[column].to_numpy("datetime64[us]") for frame in frames]))[0]
    texts, codes = pd.Index([""], dtype="str"), []
    for frame in frames:
        frame_codes, distinct = factorize(frame[column]) if column in frame else (np.full(len(frame), -1), pd.Index([]))
        codes.append(np.where(frame_codes < 0, 0, frame_codes.astype(np.int64) + len(texts)))
        if distinct.dtype != "str":
            distinct = pd.Index(
                ["" if value is False else cell_text(value) for value in distinct.tolist()], dtype="str"
            )
        texts = texts.append(distinct)
    text_codes, texts = factorize(pd.Series(texts, dtype="str").str.strip())
    if column in _NAME_COLUMNS:
        text_codes = pd.factorize(pd.Series(name_keys(texts.array), dtype="str"))[0][text_codes]
    return np.take(text_codes, np.concatenate(codes))


def _describe_games(games: pd.DataFrame) -> list[Message]:
    """Describe each of the first games in a line: players, result, date, event and round."""
    lines = []
    for game in games.iloc[:_MAX_GAMES_LISTED].to_dict("records"):
        result = {1: "1-0", 0: "0-1"}.get(game["result"], "½-½")
        if game.get("match_score"):
            result = f"{game['score1']:g}:{game['score2']:g}"
        pairing = f"{game['player1']} – {cell_text(game['player2'])} {result}"
        details = [] if pd.isna(game["date"]) else [game["date"].date()]
        details += filter(None, [cell_text(game.get("event"))])
        if round_name := cell_text(game.get("round")):
            details.append(msg("round {round}", round=round_name))
        lines.append(Message("{words} ({about})" if details else "{words}", {"words": pairing, "about": details}))
    return lines + [Message("…")] * (len(games) > _MAX_GAMES_LISTED)

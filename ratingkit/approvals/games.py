"""Game results as text, and the table of games that differ between two histories."""

import numpy as np
import pandas as pd

from ratingkit.history.cells import cell_text
from ratingkit.history.differences import compare_games
from ratingkit.history.events import codes_of
from ratingkit.history.outcomes import BYE, DOUBLE_FORFEIT, FORFEIT
from ratingkit.io.results import Result
from ratingkit.text.headings import register_headings, register_terms
from ratingkit.text.language import msg, say

_PLAYED: dict[float, str] = {1: "1-0", 0.5: "½-½", 0: "0-1"}
_FORFEITED: dict[float, str] = {1: "+-", 0: "-+"}

register_headings(was=msg("Was"), now=msg("Now"))
register_terms({"added": msg("added"), "changed": msg("changed"), "dropped": msg("removed")})


def result_text(result: Result) -> str:
    """Format a result so that `read_result` reads it back."""
    if result.outcome == DOUBLE_FORFEIT:
        return "--"
    if result.outcome == FORFEIT:
        return _FORFEITED.get(result.score, "--")
    if result.outcome == BYE:
        return cell_text(result.score)
    if not np.isnan(result.first + result.second):
        return f"{result.first:g}:{result.second:g}"
    return _PLAYED.get(result.score, "")


def result_texts(games: pd.DataFrame) -> list[str]:
    scores = games.reindex(columns=["score1", "score2"]).to_numpy(float)
    rows = zip(games["result"], codes_of(games, "unplayed").tolist(), scores.tolist(), strict=True)
    return [result_text(Result(score, outcome, *figures)) for score, outcome, figures in rows]


def games_that_differ(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Return the games that were dropped, changed or added between two tables.

    The columns are status, date, event, round, the players, and the result as it `was` and is `now`.
    """
    differences = compare_games(old, new)
    parts = [
        _display_table(differences.dropped).assign(status="dropped", was=result_texts(differences.dropped), now=""),
        _display_table(differences.changed).assign(
            status="changed", was=_old_result_texts(differences.before, differences.changed)
        ),
        _display_table(differences.added).assign(status="added", was=""),
    ]
    return pd.concat(parts, ignore_index=True)[["status", "date", "event", "round", "player1", "player2", "was", "now"]]


def _display_table(games: pd.DataFrame) -> pd.DataFrame:
    """Return each game's date, with its event, round, players and result (`now`) as text, and `neutral`."""
    texts = games.reindex(columns=["event", "round", "player1", "player2"]).astype("str").fillna("")
    return texts.assign(date=games["date"], now=result_texts(games), neutral=games.get("neutral", False))


def _old_result_texts(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """Return each old result, followed by the old day, event, round, colours or ground where those have changed."""
    texts = []
    for old, new in zip(
        _display_table(before).to_dict("records"), _display_table(after).to_dict("records"), strict=True
    ):
        others = [cell_text(old[name]) for name in ("date", "event", "round") if str(old[name]) != str(new[name])]
        if old["player1"] == new["player2"]:
            others.append(f"{old['player1']} – {old['player2']}")
        if old["neutral"] != new["neutral"]:
            others.append(say("neutral ground") if old["neutral"] else say("not neutral"))
        texts.append(f"{old['now']} ({', '.join(others)})" if any(others) else old["now"])
    return texts

"""Comparing a history with its corrected version."""

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, replay
from ratingkit.engine.systems import System, system_of
from ratingkit.history import History
from ratingkit.history.differences import compare_games
from ratingkit.history.renaming import with_current_names
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.io.reading import as_history
from ratingkit.rules import load_rules
from ratingkit.study.comparison import compare_runs
from ratingkit.study.drawings import draw_movers
from ratingkit.study.gains import describe_lost_and_gained, has_moved
from ratingkit.study.games import whole_scope
from ratingkit.study.result import Study, sentences
from ratingkit.text.language import counted, msg


def corrections(
    before: History, after: History, book: Book, *, on: Day | None = None, list: str | None = None
) -> Study:
    """Find whose ratings move when results are fixed, added or removed.

    Args:
        before: The results before the correction.
        after: The results after it.
        book: The rules.
        on: The day of the rating lists.
        list: The only list to compare. The default is every list.

    Returns:
        A `Study` with a row for each rating that moves. Its `status` is "directly" if the player's own games differ,
        and otherwise "indirectly". `facts["games"]` holds the rows that only one of the histories has.

    >>> import ratingkit as rk
    >>> before = rk.read_history("white,black,result\\nOrlova,Sokol,1-0")
    >>> after = rk.read_history("white,black,result\\nOrlova,Sokol,0-1")
    >>> rk.corrections(before, after, "elo").table[["player", "change", "status"]].to_numpy().tolist()
    [['Orlova', -20.0, 'directly'], ['Sokol', 20.0, 'directly']]
    """
    before, after, book = as_history(before), as_history(after), load_rules(book)
    comparison = compare_runs([replay(before, book, on), replay(after, book, on)], list=list)
    players = comparison.players
    games = _differing_games(before, after, system_of(book))
    involved = {
        member
        for name in pd.concat([games["player1"], games["player2"]]).dropna()
        for member in (name, *name.split(" + "))
    }
    table = players[has_moved(players)]
    table = table.assign(status=np.where(table["player"].isin(involved), "directly", "indirectly"))
    table = table.sort_values(
        "change", key=lambda change: -change.abs().fillna(np.inf), kind="stable", ignore_index=True
    )
    moved = msg(
        "{games}. Ratings that moved directly: {direct}. Ratings that moved through their opponents: {indirect}.",
        games=counted("{n:,} row differs", "{n:,} rows differ", len(games)),
        direct=int((table["status"] == "directly").sum()),
        indirect=int((table["status"] == "indirectly").sum()),
    )
    scope = whole_scope(comparison.runs[1:], list)
    title = msg("Who moves after the correction?")
    finding = sentences(describe_lost_and_gained(players), moved)
    return Study(title, finding, table, draw=draw_movers, facts={"games": games}, clear=not table.empty, scope=scope)


def _compared_columns(before: pd.DataFrame, after: pd.DataFrame, system: System) -> list[str]:
    """Return the columns that can affect a rating. A standard column that only one export has is ignored."""
    standard = set(COLUMNS["games"].values())
    shared = (standard & {*before} & {*after}) - {"round", "id1", "id2", "event_file"}
    return [
        name
        for name in dict.fromkeys(map(str, (*before, *after)))
        if name in shared or name == "unplayed" or (name not in standard and system.reads(name))
    ]


def _differing_games(before: History, after: History, system: System) -> pd.DataFrame:
    """Return the rows that only one of the histories has. The column `file` says which."""
    columns = _compared_columns(before.games, after.games, system)
    differences = compare_games(with_current_names(before, after).games.filter(columns), after.games.filter(columns))
    old = pd.concat([differences.dropped, differences.before]).sort_index()
    new = pd.concat([differences.added, differences.changed]).sort_index()
    parts = [
        rows.astype({"player1": "str", "player2": "str", "event": "str"}).assign(file=np.full(len(rows), name))
        for rows, name in ((old, msg("Before")), (new, msg("After")))
    ]
    return pd.concat(parts, ignore_index=True)

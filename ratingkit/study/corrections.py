"""One history against its correction."""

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
from ratingkit.study.comparison import compared
from ratingkit.study.drawings import draw_movers
from ratingkit.study.gains import has_moved, lost_and_gained
from ratingkit.study.games import whole_scope
from ratingkit.study.result import Study, sentences
from ratingkit.text.language import counted, msg


def corrections(
    before: History, after: History, book: Book, *, on: Day | None = None, list: str | None = None
) -> Study:
    """Who moves when results are fixed, added or removed: `directly` if their own games differ, else `indirectly`.

    `facts["games"]` holds the rows that only one of the histories has.
    """
    before, after, book = as_history(before), as_history(after), load_rules(book)
    comparison = compared([replay(before, book, on), replay(after, book, on)], list=list)
    players, games = comparison.players, _differing_games(before, after, system_of(book))
    named = {
        member
        for name in pd.concat([games["player1"], games["player2"]]).dropna()
        for member in (name, *name.split(" + "))
    }
    table = players[has_moved(players)]
    table = table.assign(status=np.where(table["player"].isin(named), "directly", "indirectly"))
    table = table.sort_values(
        "change", key=lambda change: -change.abs().fillna(np.inf), kind="stable", ignore_index=True
    )
    moved = msg(
        "{games}: ratings moved directly: {direct}; indirectly, through their opponents: {indirect}.",
        games=counted("{n:,} row differs", "{n:,} rows differ", len(games)),
        direct=int((table["status"] == "directly").sum()),
        indirect=int((table["status"] == "indirectly").sum()),
    )
    scope = whole_scope(comparison.runs[1:], list)
    title, finding = msg("Who moves after the correction?"), sentences(lost_and_gained(players), moved)
    return Study(title, finding, table, draw=draw_movers, facts={"games": games}, clear=not table.empty, scope=scope)


def _compared_columns(before: pd.DataFrame, after: pd.DataFrame, system: System) -> list[str]:
    """The columns that can move a rating. A standard one that only one export has is no difference between games."""
    standard = set(COLUMNS["games"].values())
    shared = (standard & {*before} & {*after}) - {"round", "id1", "id2", "event_file"}
    return [
        name
        for name in dict.fromkeys(map(str, (*before, *after)))
        if name in shared or name == "unplayed" or (name not in standard and system.reads(name))
    ]


def _differing_games(before: History, after: History, system: System) -> pd.DataFrame:
    """The rows that only one history has. `file` says which."""
    columns = _compared_columns(before.games, after.games, system)
    found = compare_games(with_current_names(before, after).games.filter(columns), after.games.filter(columns))
    old = pd.concat([found.dropped, found.before]).sort_index()
    new = pd.concat([found.added, found.changed]).sort_index()
    parts = [
        rows.astype({"player1": "str", "player2": "str", "event": "str"}).assign(file=np.full(len(rows), name))
        for rows, name in ((old, msg("Before")), (new, msg("After")))
    ]
    return pd.concat(parts, ignore_index=True)

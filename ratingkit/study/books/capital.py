"""What one large game would do to everybody."""

import numpy as np
import pandas as pd

from ratingkit.books.capital.replay import capitals
from ratingkit.days import day_date
from ratingkit.engine.run import Run, replay
from ratingkit.errors import InputError
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.io.reading import read_history
from ratingkit.io.writers.tables import history_tables
from ratingkit.study.drawings import draw_movers
from ratingkit.study.result import Study
from ratingkit.text.language import msg, say


def one_large_game(run: Run, times: float) -> Study:
    """Show how everybody's rating moves if two outsiders draw a game `times` as large as any before."""
    history = run.history.until(day_date(run.day_number))
    if history.games.empty:
        raise InputError(msg("There are no results to read. Add a file of games."))
    tables = history_tables(history)
    tables["games"] = tables["games"].filter(sorted(set(COLUMNS["games"].values()) - {"winner", "loser"}))
    half = times * np.add(*capitals(history)).max() / 2
    game = tables["games"].tail(1).drop(columns=["id1", "id2", "unplayed"], errors="ignore")
    game = game.assign(player1=say("Outsider 1"), player2=say("Outsider 2"), result=0.5, score1=half, score2=half)
    after = replay(read_history(pd.concat([tables["games"], game]), tables.get("players")), run.book, run.on).ratings
    table = run.ratings[["list", "player", "rating"]].rename(columns={"rating": "before"})
    table = table.merge(after[["list", "player", "rating"]].rename(columns={"rating": "after"}))
    table["change"] = table["after"] - table["before"]
    finding = msg(
        "Two outsiders draw a game that is {times} times as large as any other. "
        "That moves other players' ratings by up to {most:,.0f} points.",
        times=times,
        most=table["change"].abs().max(),
    )
    return Study(msg("One large game"), finding, table, draw=draw_movers)

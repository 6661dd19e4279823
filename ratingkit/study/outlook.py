"""What one book has in store: the league's stakes and prizes, backgammon's decay, capital's next large game."""

from datetime import date

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.books.capital.replay import capitals
from ratingkit.days import day_date
from ratingkit.engine.run import Run, replay
from ratingkit.engine.study import Study
from ratingkit.history import read_history
from ratingkit.history.writers.tables import plain_tables
from ratingkit.rules import RuleBook
from ratingkit.study.comparison import own_ledger, side_by_side
from ratingkit.study.tables import WIDTHS, percents
from ratingkit.text.language import counted, msg, say


def stakes(book: RuleBook) -> Study:
    """What the favourite wins and loses in a duel, by the gap."""
    gaps = np.arange(1001)
    width = book[WIDTHS[book["expectation"]]] if book["expectation"] in WIDTHS else None
    expected = percents(book["expectation"], gaps, width) / 100
    changes = {
        name: formulas.rounded(formulas.elo_change(book["k"], score, expected), book["rounding"])
        for name, score in (("win", 1), ("draw", 0.5), ("defeat", 0))
    }
    table = pd.DataFrame({"gap_from": gaps, **changes}).drop_duplicates(list(changes))
    table.insert(1, "gap_to", table["gap_from"].shift(-1) - 1)
    finding = msg(
        "Equals play for {equal} points. At the widest gaps the favourite wins {win} and loses {loss}.",
        equal=table["win"].iloc[0],
        win=table["win"].iloc[-1],
        loss=-table["defeat"].iloc[-1],
    )
    return Study("", msg("Stakes"), finding, table)


def prizes(run: Run, player: str) -> Study:
    """One player's total and Elo over time."""
    person = run.history.find(player)
    seats, ledger = own_ledger(run, person)
    ledger = ledger.drop_duplicates("date", keep="last")
    days = ledger["date"].to_numpy().astype("datetime64[D]").astype(int)
    held = np.array([(run.engine.totals(day) - run.engine.rating)[seats].sum() for day in days])
    table = pd.DataFrame({"date": ledger["date"], "rating": ledger["rating"], "elo": ledger["rating"] - held})
    finding = msg(
        "The gap between the lines is prize points: {prize} now, and {most} at their highest.",
        prize=held[-1:].sum(),
        most=held.max(initial=0),
    )
    title = msg("{player}: the rating over time", player=run.history.people["player"].iloc[person])
    return Study("lines", title, finding, table, {"axes": (msg("Date"), msg("Rating, points"))})


def coming_decay(run: Run) -> Study:
    """Who loses what on 31 December, if nobody plays again this year."""
    run.engine.need_dates()
    end = date(day_date(run.engine.on).year, 12, 31)
    later = replay(run.history.until(day_date(run.engine.on)), run.book, end)
    lines = later.ledger[(later.ledger["kind"] == "decay") & (later.ledger["date"] == pd.Timestamp(end))]
    table = lines.astype({"list": "str", "player": "str"}).merge(later.ratings[["list", "player", "reliability"]])
    table = table.assign(before=table["rating"] - table["change"], after=table["rating"]).sort_values("change")
    finding = counted(
        "{n:,} rating falls on {day}, by {total} in all.",
        "{n:,} ratings fall on {day}, by {total} in all.",
        len(table),
        day=end,
        total=-table["change"].sum(),
    )
    return Study(
        "movers",
        msg("Who will lose on 31 December"),
        finding,
        table[["list", "player", "reliability", "before", "change", "after"]],
    )


def one_large_game(run: Run, times: float) -> Study:
    """What happens to everybody when two outsiders draw a game so many times larger than any before."""
    tables, largest = plain_tables(run.history), np.add(*capitals(run.history)).max(initial=0)
    game = (
        tables["games"]
        .tail(1)
        .assign(
            player1=say("Outsider 1"),
            player2=say("Outsider 2"),
            result=0.5,
            score1=times * largest / 2,
            score2=times * largest / 2,
        )
    )
    games = pd.concat([tables["games"], game.drop(columns=["id1", "id2", "unplayed"], errors="ignore")])
    after = replay(read_history(games, tables.get("players")), run.book)
    table = side_by_side(replay(run.history, run.book), after).dropna(subset="before")
    finding = msg(
        "Two outsiders draw one game {times} times the largest. Other players' ratings move by up to {most:,.0f}.",
        times=times,
        most=table["change"].abs().max(),
    )
    return Study("comparison", msg("One large game"), finding, table)

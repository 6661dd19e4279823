"""A player's prize points over time, and the days on which they expire."""

import numpy as np
import pandas as pd

from ratingkit.books.league.system import prize_ledger
from ratingkit.days import day_date, day_numbers
from ratingkit.engine.run import Run
from ratingkit.study.drawings import LineChart
from ratingkit.study.result import Study, sentences
from ratingkit.text.language import msg


def prizes(run: Run, player: str | None = None) -> Study:
    """Show one player's total rating and Elo over time, and when their prizes expire. The default is the leader."""
    run.schedule.require_dates()
    seats = run.seats
    if player:
        seats = seats[run.persons == run.history.find(player)]
    if not len(seats):
        finding = msg('"{name}" is not on this list.', name=player) if player else msg("Nobody has a rating yet.")
        return Study(msg("Prizes"), finding, pd.DataFrame(columns=["date", "rating", "elo"]))
    seat = int(seats[0])
    prizes = prize_ledger(run)
    ledger = run.ledger_of([seat]).drop_duplicates("date", keep="last")
    held = np.array([prizes.held(day)[seat] for day in day_numbers(ledger["date"])])
    table = pd.DataFrame({"date": ledger["date"], "rating": ledger["rating"], "elo": ledger["rating"] - held})
    due = prizes.expiries(run.day_number, seat)
    dates = [msg("{points} on {day}", points=points, day=day_date(day)) for day, points in due.items()]
    finding = msg(
        "The space between the lines is prize points. They were {prize} on {day}, and {most} at their highest.",
        prize=sum(due.values()),
        day=run.on,
        most=held.max(initial=0),
    )
    return Study(
        msg("{player}: the rating over time", player=run.schedule.player_name(seat)),
        sentences(finding, msg("They expire: {dates}.", dates=dates) if dates else None),
        table,
        draw=LineChart((msg("Date"), msg("Rating, points"))),
    )

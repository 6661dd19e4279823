"""Whether a reform raises or lowers the whole list, and how much more ratings swing under it."""

from functools import partial

import numpy as np
import pandas as pd

from ratingkit.days import period_of
from ratingkit.engine import journal
from ratingkit.engine.ledger import JournalLines
from ratingkit.study.balance import levels
from ratingkit.study.comparison import Comparison
from ratingkit.study.examination import Examination
from ratingkit.study.games import Games
from ratingkit.study.result import Estimate, Spec, Study, sentences
from ratingkit.study.traces import CURRENT, REFORM, figure, line
from ratingkit.study.wording import TOO_FEW, points
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, msg

LEAST_SWING = 5
"""Swings that differ by under this many percent are called the same."""

register_headings(yearly=msg("Experienced players, points a year"), monthly_jump=msg("A rating's usual jump, points"))


def inflation_under(active: Comparison, examinations: list[Examination], games: Games, title: Message) -> Study:
    """Return a row for each book: the mean rating of active players, the yearly drift, and a rating's usual swing.

    `estimate` is the change of that mean, and `facts["swing"]` says by how many percent the swings grow.
    """
    players = active.players.dropna(subset="change")
    today, reformed = (_usual_swing(games, examination.lines) for examination in examinations)
    table = pd.DataFrame({"book": active.labels, "mean": [players["before"].mean(), players["after"].mean()]})
    table["yearly"] = [examination.reading("drift").estimate.value for examination in examinations]
    table["monthly_jump"] = today, reformed
    if not active.same_scale:
        return Study(title, msg("These rules use different scales of points, so this cannot be compared."), table)
    if players.empty or not today > 0 or np.isnan(reformed):
        return Study(title, TOO_FEW, table)
    shift = round(float(players["change"].mean()), 9)
    swing = 100 * (reformed / today - 1)
    dated = games.schedule.history.dated
    return Study(
        title,
        sentences(_describe_level(shift), _describe_swing(today, reformed, dated)),
        table,
        draw=partial(_draw_levels, games=games) if dated else None,
        facts={"swing": swing},
        clear=bool(round(shift)),
        estimate=Estimate(shift, shift, shift),
    )


def _describe_level(shift: float) -> Message:
    if not round(shift):
        return msg("The average rating of active players stays the same.")
    if shift > 0:
        return msg("The average rating of active players is {points} higher.", points=points(shift))
    return msg("The average rating of active players is {points} lower.", points=points(shift))


def _describe_swing(today: float, reformed: float, dated: bool) -> Message:
    if abs(reformed / today - 1) < LEAST_SWING / 100:
        return msg("Ratings jump about as much as today.")
    if dated:
        return msg(
            "A month of play moves a rating by {b:.1f} points on average. Today it is {a:.1f}.", a=today, b=reformed
        )
    return msg("A game moves a rating by {b:.1f} points on average. Today it is {a:.1f}.", a=today, b=reformed)


def _usual_swing(games: Games, lines: JournalLines) -> float:
    """Return the mean size of a player's net change in a month of play, by which books of any period compare."""
    schedule = games.schedule
    played = (lines.kind <= journal.EVENT) & (schedule.seat_list[lines.seat] == games.span.list)
    played &= (lines.row >= games.rows.argmax()) & (lines.row < games.span.end)
    when = period_of(lines.day[played], "month") if schedule.history.dated else lines.row[played]
    months = pd.factorize(when.astype(np.int64) * len(schedule) + lines.seat[played])[0]
    return float(np.abs(np.bincount(months, lines.change[played])).mean()) if played.any() else np.nan


def _draw_levels(study: Study, games: Games) -> Spec:
    """Draw the mean rating over time under both books."""
    traces = []
    for run, name, colour in zip(games.runs, (msg("Current rules"), msg("The reform")), (CURRENT, REFORM), strict=True):
        table = levels(run, list=games.list_name or None).table
        traces.append(line(table["date"], table["mean"], name, colour))
    return figure(msg("The average rating over the years"), traces, msg("Date"), msg("Rating, points"))

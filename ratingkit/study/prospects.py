"""Ten years of a reform, in simulated pools like the real one."""

from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.study.games import Games
from ratingkit.study.intervals import MIN_GAMES
from ratingkit.study.quality import reform_day
from ratingkit.study.result import Estimate, Study, sentences
from ratingkit.study.symptoms import YEAR
from ratingkit.study.trials import trial
from ratingkit.study.twin import JUNIOR_AGE, highest_floor, spread_of
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

YEARS, RUNS, FEWEST_PLAYERS, MOST_PLAYERS = 10, 8, 20, 400
GROWTH, _GAMES_AN_EVENT, _MOST_EVENTS = 80, 3.2, 4
"""A junior's assumed gain a year; the games of a simulated event; and the most events that are simulated a month."""


class PoolParameters(NamedTuple):
    """A pool as `simulate` takes it."""

    players: int
    mean: float
    spread: float
    activity: float
    juniors: float
    growth: float
    newcomers: float
    leavers: float
    draws: float

    @property
    def text(self) -> Message:
        return msg(
            "The simulated pool has {players:,} players, whose strengths are {mean:.0f} ± {spread:.0f}. "
            "Each plays about {games:.0f} games a year, and each year {turnover:.0f}% are replaced. "
            "Of newcomers, {young:.0f}% are juniors, "
            "who are assumed to gain {growth:.0f} points a year for four years.",
            games=12 * _GAMES_AN_EVENT * self.activity,
            turnover=100 * self.newcomers,
            young=100 * self.juniors,
            **self._asdict(),
        )


def likeness_of(games: Games) -> PoolParameters:
    """The size, spread and activity of the last year, and the ages and turnover of the last five."""
    run, schedule, sides = games.runs[0], games.schedule, games.sides()
    days = schedule.pairings.day[sides.row]
    last, years = days.max(), (days.max() - days.min()) / YEAR
    recent = days > last - YEAR
    active = np.unique(sides.seat[recent])
    mean, spread = np.nanmean(run.state.rating[active]), np.clip(spread_of(run, active), 50, 500).round(-1)
    if run.book["start"] is None:  # rules under which a first rating is earned take nobody below their floor
        mean = max(mean, highest_floor(run.book) + 2 * spread)
    # Those who first appear in the opening year were there before the results begin.
    watched = np.clip(years - 1, 0, 5)
    arrived = (schedule.first_row[sides.seat] == sides.row) & (days > last - watched * YEAR)
    turnover = round(min(float(arrived.sum() / len(active) / watched), 0.5), 2) if watched >= 0.5 else 0.1
    ages = sides.age[arrived if arrived.sum() >= FEWEST_PLAYERS else recent]
    games_a_month = recent.sum() / len(active) / 12 / np.clip(years, 1 / 12, 1)
    return PoolParameters(
        int(np.clip(len(active), FEWEST_PLAYERS, MOST_PLAYERS)),
        round(float(mean), -1),
        float(spread),
        round(float(np.clip(games_a_month / _GAMES_AN_EVENT, 0.05, _MOST_EVENTS)), 2),
        round(float(np.mean(ages <= JUNIOR_AGE)), 2),
        GROWTH,
        turnover,
        turnover,
        round(float(np.mean(sides.actual == 0.5)), 2),
    )


def prospects_of(games: Games, title: Message, progress: Progress | None = None) -> Study:
    """The error and the drift of ratings under the two books of these games. `facts` has the `trial` and the `pool`."""

    def unknown(reason: object) -> Study:
        return games.with_scope(Study(title, msg("We cannot tell. {reason}", reason=reason), pd.DataFrame()))

    books, run = [_simulated(run.book) for run in games.runs], games.runs[0]
    if not run.history.dated or len(games.sides()) < 2 * MIN_GAMES or np.isnan(run.state.rating).all():
        return unknown(msg("A pool can be imitated only from dated games of single players, 30 or more."))
    if any(rule.function is None for book in books for rule in book.adjustments):
        return unknown(msg("A rule of your own is stored only as its lines, and cannot be simulated."))
    pool = likeness_of(games)
    population = pool._asdict()
    if day := reform_day(*books):  # the pool comes under the current rules, and meets the reform a month or two later
        population["begin"] = (day - timedelta(31)).replace(day=1)
    try:
        tried = trial(*books, runs=RUNS, years=YEARS, progress=progress, **population)
    except InputError:
        return unknown(msg("These rules ask for something that a simulated pool does not have."))
    error, drift = tried.error, tried.drift
    if error.estimate is None or drift.estimate is None:
        return unknown(error.finding)
    off = msg("In simulated pools like ours, a rating is then off by {figures}.", figures=_ends(error, "error", ".0f"))
    drifts = msg("The whole list drifts by {figures}.", figures=_ends(drift, "drift", "+z.0f"))
    finding = sentences(_verdict(error.estimate), off, drifts, _left_out(*(run.book for run in games.runs)))
    facts = {"trial": tried, "pool": pool}
    return replace(error, title=title, finding=games.with_list_name(finding), facts=facts)


def _simulated(book: RuleBook) -> RuleBook:
    """A simulated list starts honest, and nobody plays at home: rules for either could only spoil it."""
    neutral = {"advantage": 0} if book.has("advantage") and book["advantage"] else {}
    return replace(book, conversions=()).amend(None, **neutral).titled(book.label)


def _left_out(old: RuleBook, new: RuleBook) -> Message | None:
    changes = new.differences(old) if old.system == new.system else pd.DataFrame({"key": []})
    if changes["key"].isin(["conversion", "advantage"]).any():
        return msg("A one-off conversion and a first player's advantage are not simulated.")
    return None


def _verdict(error: Estimate) -> Message:
    if not error.clear:
        return msg("There is no clear difference in accuracy.")
    if error.value < 0:
        return msg("If adults hold their strength, ratings become more accurate.")
    return msg("If adults hold their strength, ratings become less accurate.")


def _ends(study: Study, measure: str, spec: str) -> Message:
    assert study.estimate is not None
    now, then = study.table[study.table["year"] == YEARS][measure]
    return msg(
        "{then} points, against {now} under the current rules (a difference of {low:+.1f} to {high:+.1f})",
        now=Message(f"{{figure:{spec}}}", {"figure": now}),
        then=Message(f"{{figure:{spec}}}", {"figure": then}),
        low=study.estimate.low,
        high=study.estimate.high,
    )

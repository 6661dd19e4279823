"""A pool like ours: the arguments of `simulate` that imitate real results."""

from functools import cache

import numpy as np

from ratingkit.engine.run import Run, replay
from ratingkit.engine.schedule import float_column
from ratingkit.errors import InputError
from ratingkit.kernel import Floats
from ratingkit.study.games import RECENT_YEARS, YEAR, Games, Window, played_games, recent_games
from ratingkit.study.intervals import MIN_GAMES
from ratingkit.study.regression import JUNIOR_AGE, Regression
from ratingkit.study.samples import sample
from ratingkit.study.scales import USUAL_UNIT, home_ground
from ratingkit.study.simulation import Pool
from ratingkit.text.language import msg

FEWEST_PLAYERS, MOST_PLAYERS = 20, 400
GAMES_A_YEAR = 38.4
"""A simulated player's games in a year, at one event a month."""


def likeness_of(run: Run) -> Pool:
    """Fit a pool to a run's main list: the size, spread and activity of its last year, and the rest from five years.

    A junior's growth is not fitted.
    """
    games = played_games([run], Window(warm_up=0))
    recent = recent_games([run], Window(warm_up=0))
    ratings = run.state.rating[games.active & ~np.isnan(run.state.rating)]
    if not run.history.dated or len(recent) < MIN_GAMES or len(ratings) < 2:
        raise InputError(
            msg("To imitate your players, at least 30 games of one player against one are needed, with dates.")
        )
    sides, players = games.sides(), int(games.active.sum())
    years_ago = (run.history.days[sides.row].max() - run.history.days[sides.row]) / YEAR
    games_a_year = np.sum(years_ago < 1) / players / np.clip(years_ago.max(), 1 / 12, 1)
    # Those who first appear in the opening year were there before the results begin.
    watched = np.clip(years_ago.max() - 1, 0, RECENT_YEARS)
    arrived = (run.schedule.first_row[sides.seat] == sides.row) & (years_ago < watched)
    turnover = round(min(float(arrived.sum() / players / watched), 0.5), 2) if watched >= 0.5 else 0.1
    ages = sides.age[arrived if arrived.sum() >= FEWEST_PLAYERS else years_ago < 1]
    regression = Regression(recent, home_ground(run))
    gaps_play_like = 1 + np.nan_to_num(regression.estimate("gaps").value)
    spread = float(np.clip(ratings.std() * USUAL_UNIT / regression.scale.unit * gaps_play_like, 50, 500).round(-1))
    return Pool(
        players=int(np.clip(players, FEWEST_PLAYERS, MOST_PLAYERS)),
        mean=_mean_strength(ratings, spread, run.book["start"]),
        spread=spread,
        activity=round(float(np.clip(games_a_year, 2, 160))) / GAMES_A_YEAR,
        newcomers=turnover,
        leavers=turnover,
        juniors=round(float(np.mean(ages <= JUNIOR_AGE)), 2),
        draws=_draws_between_equals(recent),
    )


def _mean_strength(ratings: Floats, spread: float, start: float | None) -> float:
    """Return the level of the pool. Simulated newcomers are as strong as the rest, so it is their starting rating.

    If they have none, or start at the bottom, it is high enough for nearly all to be over the lowest rating.
    """
    if start is not None and start > np.quantile(ratings, 0.05):
        return start
    return round(float(max(ratings.mean(), ratings.min() + 2 * spread)), -1)


def _draws_between_equals(games: Games) -> float:
    """Return the share of draws, allowing for there being fewer where one player is the favourite."""
    sides = games.sides()
    closeness = 2 * np.minimum(sides.expected, 1 - sides.expected)
    return round(min(float(np.sum(sides.actual == 0.5) / closeness.sum()), 1), 2)


def scores_of(run: Run) -> Floats:
    """Return a run's recent scores as `simulate` takes them, or a sample's if it has none."""
    scores = np.column_stack([float_column(run.history.games, side) for side in ("score1", "score2")])
    margin = scores[:, 0] - scores[:, 1]
    rows = recent_games([run], Window(warm_up=0)).rows & ~np.isnan(margin)
    if not margin[rows].any():
        return sample_scores()
    winners_lead = np.subtract(*run.ratings_used) * np.sign(margin)
    ordered: Floats = scores[rows][np.argsort(winners_lead[rows])]
    return ordered


@cache
def sample_scores() -> Floats:
    """Return the scores of the sample that the books which read scores are shown on."""
    return scores_of(replay(sample("football"), "elo"))

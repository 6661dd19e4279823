"""Turning a run's games into what the filter reads. Every scale and mean comes from before the latest games."""

import numpy as np
import pandas as pd

from ratingkit.engine.run import Run
from ratingkit.engine.schedule import float_column
from ratingkit.errors import unknown_choice_error
from ratingkit.kernel import Flags, Floats, Ints, contiguous
from ratingkit.study.games import YEAR
from ratingkit.study.scales import home_ground, scale_of
from ratingkit.study.yardstick.kalman import Evidence

_UNDATED_YEARS = 3
"""Where there are no dates, the earlier games are spread evenly over this many years."""
_NOT_KINDS = ("player1", "player2", "played", "result", "score1", "score2")
_MAX_KINDS = 20
_MAX_MARGIN = 1.5


def evidence_of(run: Run, rows: Flags, earlier: Flags, by: str | None, advantage: bool | None) -> Evidence:
    """Gather the evidence of the games that `rows` marks. Those among them that `earlier` marks set its scales."""
    history, schedule = run.history, run.schedule
    day, first, second, result, *_ = schedule.pairings
    year = 1970 + day[rows] / YEAR if history.dated else np.arange(rows.sum()) * _UNDATED_YEARS / earlier.sum()
    born = float_column(history.people, "birth_year")[schedule.seat_player] + 0.5
    kind = _kinds(history.games, by, earlier)[rows]
    return Evidence(
        schedule.pairings._replace(day=day[rows], first=first[rows], second=second[rows], result=result[rows]),
        year,
        home_ground(run, advantage)[rows],
        _margins(history.games, earlier)[rows],
        kind,
        int(kind.max()) + 1,
        born if history.dated else np.full_like(born, np.nan),
        _brought(run, earlier),
    )


def _kinds(games: pd.DataFrame, by: str | None, earlier: Flags) -> Ints:
    """Number the commonest values of a column from 1. All the other games are of kind 0."""
    if by is None:
        return np.zeros(len(games), np.int32)
    columns = [str(name) for name in games if name not in _NOT_KINDS]
    if by not in columns:
        raise unknown_choice_error("by", str(by), columns)
    codes, _ = pd.factorize(games[by])
    commonest = pd.Series(codes[earlier]).value_counts().index[:_MAX_KINDS]
    return contiguous(commonest.get_indexer(pd.Index(codes)) + 1, np.int32)


def _margins(games: pd.DataFrame, earlier: Flags) -> Floats:
    """Return each game's lead in scores, over twice the typical one. It is NaN where there are no scores."""
    lead = float_column(games, "score1") - float_column(games, "score2")
    typical = np.sqrt(pd.Series(lead[earlier] ** 2).mean()) or np.nan
    margins: Floats = (lead / (2 * typical)).clip(-_MAX_MARGIN, _MAX_MARGIN)
    return margins


def _brought(run: Run, earlier: Flags) -> Floats:
    """Return the rating that each seat had before its first game, in log odds above the list's level."""
    schedule, pairings = run.schedule, run.schedule.pairings
    rating = run.state.initial_rating
    if len(pairings.printed1):  # a book also takes a rating that is first printed later in a player's first event
        debut = schedule.first_row
        is_first = pairings.first[debut] == np.arange(len(schedule))
        printed = np.where(is_first, pairings.printed1[debut], pairings.printed2[debut])
        rating = np.where(np.isnan(printed) & (rating == schedule.printed_start), np.nan, rating)
    level = pd.Series(np.concatenate([ratings[earlier] for ratings in run.ratings_used])).mean()
    brought: Floats = (rating - level) / scale_of(run, earlier).unit
    return brought

"""Whether a reform raises or lowers the whole list, and how much more ratings jump under it."""

import numpy as np
import pandas as pd

from ratingkit.days import period_of
from ratingkit.engine import journal
from ratingkit.study.comparison import Comparison
from ratingkit.study.games import Games, Window, played_games
from ratingkit.study.intervals import clustered_mean
from ratingkit.study.result import NO_ESTIMATE, Estimate, Study, sentences
from ratingkit.study.symptoms import YEAR, Pool
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, msg

register_headings(yearly=msg("Established adults, points a year"), monthly_jump=msg("A rating's usual move, points"))


def inflation_under(comparison: Comparison, window: Window, title: Message) -> Study:
    """A row a book: the mean rating of active players, the yearly drift, and the usual move of a rating."""
    each = [played_games([run], window) for run in comparison.runs]
    games, players = played_games(comparison.runs, window), comparison.players
    sides = games.sides()
    days = games.schedule.pairings.day[sides.row]
    recent = games.runs[0].history.people["player"].iloc[np.unique(sides.player[days > days.max(initial=0) - YEAR])]
    active = players[(players["list"] == games.list_name) & players["player"].isin(recent)].dropna(subset="change")
    drifts, jumps = [_yearly(run_games) for run_games in each], [_jump(run_games) for run_games in each]
    table = pd.DataFrame(drifts, columns=["yearly", "low", "high"]).assign(monthly_jump=jumps)
    table.insert(0, "book", comparison.labels)
    table.insert(1, "mean", [active["before"].mean(), active["after"].mean()])
    if not comparison.same_scale:
        return games.with_scope(
            Study(title, msg("We cannot tell: the two books' points are not the same size."), table)
        )
    level = clustered_mean(active["change"].to_numpy(), np.arange(len(active))) if len(active) else None
    yearly = msg(
        "Apart from one-off changes, established adults move by {now:+.1f} points a year now, "
        "and by {then:+.1f} under the reform.",
        now=drifts[0].value,
        then=drifts[1].value,
    )
    jump = {"now": jumps[0], "then": jumps[1], "more": 100 * (jumps[1] / (jumps[0] or np.nan) - 1)}
    if games.runs[0].history.dated:
        moves = msg("A month of play moves a rating by {then:.1f} points, against {now:.1f} ({more:+.0f}%).", **jump)
    else:
        moves = msg("A game moves a rating by {then:.1f} points, against {now:.1f} ({more:+.0f}%).", **jump)
    finding = sentences(
        _level(level), yearly if table["yearly"].notna().all() else None, None if np.isnan(jump["more"]) else moves
    )
    return games.with_scope(Study(title, finding, table, clear=level is not None and level.clear, estimate=level))


def _level(level: Estimate | None) -> Message:
    if level is None or np.isnan(level.low):
        return msg("There are too few active players to tell whether it inflates.")
    figures = msg("{value:+.1f} points ({low:+.1f} to {high:+.1f})", **level._asdict())
    if not level.clear:
        return msg("There is no clear sign of inflation: active players' mean changes by {figures}.", figures=figures)
    if level.value > 0:
        return msg("It raises the list: active players' mean changes by {figures}.", figures=figures)
    return msg("It lowers the list: active players' mean changes by {figures}.", figures=figures)


def _yearly(games: Games) -> Estimate:
    drift = Pool(games).drift()
    return drift.means().estimate() if drift else NO_ESTIMATE


def _jump(games: Games) -> float:
    """The mean size of a player's net change from a month's games, which books with any period can be compared by."""
    run, found, schedule = games.runs[0], games.runs[0].lines(), games.schedule
    played = (found.kind <= journal.EVENT) & (schedule.seat_list[found.seat] == games.span.list)
    played &= (found.row >= games.span.start) & (found.row < games.span.end)
    when = period_of(found.day[played], "month") if run.history.dated else found.row[played]
    months = pd.factorize(when.astype(np.int64) * len(schedule) + found.seat[played])[0]
    return float(np.abs(np.bincount(months, found.figures[played, 0])).mean()) if played.any() else np.nan

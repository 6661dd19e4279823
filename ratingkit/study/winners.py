"""Who gains by a reform, of the players who are active today."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ratingkit.engine.schedule import float_column
from ratingkit.study import gains
from ratingkit.study.comparison import Comparison
from ratingkit.study.drawings import draw_changes
from ratingkit.study.games import NEW_GAMES, Window, played_games
from ratingkit.study.regression import JUNIOR_AGE
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.wording import points
from ratingkit.text.language import Message, counted, msg

TOP = 10


def who_gains(active: Comparison, everybody: Comparison, title: Message) -> Study:
    """Return the active players' changes, in today's order. The finding names nobody.

    `facts["summary"]` has what the counts and the top ten do not show, and `facts["moves"]` has the counts.
    """
    players = active.players
    study = Study(
        title, "", players, draw=partial(_draw, measure=active.measure), clear=active.clear, scope=active.scope
    )
    if not everybody.clear:
        return replace(
            study, finding=everybody.finding.source, facts=dict.fromkeys(("summary", "moves"), everybody.finding.source)
        )
    games = played_games(active.runs, Window(active.list, warm_up=0))
    groups = (
        _describe_groups(active)
        if active.same_scale
        else msg("These rules use different scales of points, so places are compared.")
    )
    moves = _describe_moves(players) if active.same_scale else gains.describe_order_changes(players)
    detail = sentences(_describe_top(players), moves, groups)
    elsewhere = _describe_other_lists(everybody.players, games.list_name)
    lost_and_gained = gains.describe_lost_and_gained(players)
    return replace(
        study,
        finding=sentences(lost_and_gained, games.with_list_name(detail), elsewhere),
        facts={
            "summary": sentences(lost_and_gained, groups, elsewhere),
            "moves": sentences(lost_and_gained, moves, elsewhere),
        },
    )


def top_ten(active: Comparison) -> Study:
    """Return the players who are in the top ten before or after, in the reform's order."""
    players = active.players
    top = players[(players[["rank_before", "rank_after"]] <= TOP).any(axis=1)].sort_values("rank_after", kind="stable")
    table = top[["rank_after", "player", "before", "after", "rank_change"]].round().reset_index(drop=True)
    finding = _describe_top(players) or msg("Nobody has a place in the ranking yet.")
    return Study(msg("The top ten"), finding, table, clear=bool(top["rank_change"].any()), scope=active.scope)


def rises_and_falls(changes: "pd.Series[float]") -> tuple[int, int, float]:
    """Return how many of these changes are rises, how many are falls, and the median size of those."""
    moved = changes[(changes.abs() > gains.TOLERANCE).fillna(False)].astype(float)
    return int((moved > 0).sum()), int((moved < 0).sum()), float(moved.abs().median())


def _describe_top(players: pd.DataFrame) -> Message | None:
    was_top, is_top = ((players[column] <= TOP).fillna(False) for column in ("rank_before", "rank_after"))
    if not (was_top | is_top).any():
        return None
    if (players["rank_change"][was_top | is_top].fillna(1) == 0).all():
        return msg("The top ten keep their places.")
    is_first = (players[["rank_before", "rank_after"]] == 1).fillna(False)
    same_leader = is_first["rank_before"].equals(is_first["rank_after"])
    entering = int((is_top & ~was_top).sum())
    return sentences(
        msg("The leader stays the same.") if same_leader else msg("The list has a new leader."),
        counted("{n} player enters the top ten.", "{n} players enter the top ten.", entering)
        if entering
        else msg("The top ten are the same players, in another order."),
    )


def _describe_moves(players: pd.DataFrame) -> Message:
    up, down, typical = rises_and_falls(players["change"])
    if not up + down:
        return msg("No active player's rating goes up or down.")
    return sentences(
        counted(
            "Of {n:,} active player, it raises {up:,} and lowers {down:,}.",
            "Of {n:,} active players, it raises {up:,} and lowers {down:,}.",
            players["change"].count(),
            up=up,
            down=down,
        ),
        msg("A typical change is {points}.", points=points(typical) if round(typical) else msg("under a point")),
    )


def _describe_groups(active: Comparison) -> Message | None:
    """Say how juniors or newcomers fare, if the reform is about them, and otherwise the strongest and the weakest."""
    old, new = active.runs
    players = active.players.dropna(subset="change")
    changed = set(new.book.differences(old.book)["key"])
    keys = new.system.remedy_keys
    is_new = players["games"] < NEW_GAMES
    if keys.junior_k in changed and old.on:
        people = pd.Index(old.history.people["player"]).get_indexer(pd.Index(players["player"]))
        is_junior = old.on.year - float_column(old.history.people, "birth_year")[people] <= JUNIOR_AGE
        groups = {
            msg("Juniors with 30 games or more"): players[is_junior & ~is_new],
            msg("Juniors with under 30 games"): players[is_junior & is_new],
            msg("Adults"): players[~is_junior],
        }
    elif changed & {keys.newcomer_k, "start"}:
        groups = {msg("Players with under 30 games"): players[is_new], msg("The others"): players[~is_new]}
    else:
        quarter = len(players) // 4
        groups = {
            msg("Players in the top quarter"): players.nlargest(quarter, "before"),
            msg("Players in the bottom quarter"): players.nsmallest(quarter, "before"),
        }
    means = {name: rows["change"].mean() for name, rows in groups.items() if len(rows) > 1}
    parts = [
        msg("{who} gain {points} on average.", who=name, points=points(mean))
        if mean > 0
        else msg("{who} lose {points} on average.", who=name, points=points(mean))
        for name, mean in means.items()
        if np.round(mean)
    ]
    return sentences(*parts) if parts else None


def _describe_other_lists(players: pd.DataFrame, name: str) -> Message | None:
    """Say how many ratings change on each list but the one that is looked at."""
    moved = gains.has_moved(players) & (players["list"] != name)
    if not moved.any():
        return None
    return counted(
        "On other lists, {n:,} rating changes{lists}.",
        "On other lists, {n:,} ratings change{lists}.",
        moved.sum(),
        lists=gains.counts_per_list(players, moved),
    )


def _draw(study: Study, measure: str) -> Spec:
    return draw_changes(replace(study, title=msg("Change in each active player's rating"), scope=None), measure)

"""Two rating lists side by side, and the sentences that say how they differ."""

import numpy as np
import pandas as pd

from ratingkit.engine.matching import join_lists
from ratingkit.engine.run import Run
from ratingkit.study.intervals import clustered_means
from ratingkit.study.result import Estimate, sentences
from ratingkit.text.headings import WORDS, register_headings
from ratingkit.text.language import Message, counted, msg

TOLERANCE = 1e-6
"""Ratings that differ by no more than this count as equal."""

register_headings(
    lost=msg("Become unrated"), gained=msg("Rated only under the reform"), mean_places=msg("Average places gained")
)


def side_by_side(old: Run, new: Run) -> pd.DataFrame:
    """Return two runs' rating lists as one table, with a row for each player in the order of the first."""
    before, after = old.ratings, new.ratings
    if old.schedule is new.schedule and np.array_equal(old.state.entered, new.state.entered) and old.on == new.on:
        position = np.empty(len(old.schedule), int)
        position[new.seats] = np.arange(len(new.seats))
        matched = after[["rating", "rank"]].iloc[position[old.seats]].reset_index(drop=True)
        table = before.assign(after=matched["rating"], rank_after=matched["rank"])
    else:
        table = _join_by_player(old, new)
    table = table.rename(columns={"rating": "before", "rank": "rank_before"})
    table["change"] = table["after"] - table["before"]
    table["rank_change"] = table["rank_before"] - table["rank_after"]
    return table[["list", "player", "before", "after", "change", "rank_before", "rank_after", "rank_change", "games"]]


def ranked_anew(players: pd.DataFrame) -> pd.DataFrame:
    """Return some rows of a `side_by_side` table, with their places among themselves."""
    before, after = (players[column].rank(method="min").astype("Int64") for column in ("rank_before", "rank_after"))
    return players.assign(rank_before=before, rank_after=after, rank_change=before - after).reset_index(drop=True)


def _join_by_player(old: Run, new: Run) -> pd.DataFrame:
    """Join two lists whose players may differ. If each run has one list, the old run's name for it is kept."""
    table = join_lists(old.ratings.filter(["list", "player", "id", "rating", "rank", "games"]), new)
    if len(old.schedule.lists.names) == table["list"].nunique() == 1:
        table["list"] = old.schedule.lists.names[0]
    return table.sort_values(["list", "rank", "player"], ignore_index=True)


def is_lost(players: pd.DataFrame) -> "pd.Series[bool]":
    """Return a mask of the players who have a rating before, but none after."""
    return players["before"].notna() & players["after"].isna()


def is_gained(players: pd.DataFrame) -> "pd.Series[bool]":
    """Return a mask of the players who have a rating after, but none before."""
    return players["before"].isna() & players["after"].notna()


def has_moved(players: pd.DataFrame) -> "pd.Series[bool]":
    """Return a mask of the players whose rating changes, is lost or is gained."""
    return (players["change"].abs() > TOLERANCE) | is_lost(players) | is_gained(players)


def counts_per_list(players: pd.DataFrame, mask: "pd.Series[bool]") -> Message:
    """Say in brackets how many of the masked rows each list has. With only one list, the message is empty."""
    if players["list"].nunique() < 2 or not mask.any():
        return Message("")
    counts = players["list"][mask].value_counts(sort=False)
    parts = [Message("{name}: {n:,}", {"name": WORDS.get(str(name), name), "n": n}) for name, n in counts.items()]
    return Message(" ({parts})", {"parts": parts})


def describe_lost_and_gained(players: pd.DataFrame) -> Message | None:
    """Say how many ratings are lost and gained, or return None if there are none."""
    lost = is_lost(players)
    gained = is_gained(players)
    parts = []
    if count := int(lost.sum()):
        lists = counts_per_list(players, lost)
        parts.append(
            counted("{n:,} player becomes unrated{lists}.", "{n:,} players become unrated{lists}.", count, lists=lists)
        )
    if count := int(gained.sum()):
        lists = counts_per_list(players, gained)
        parts.append(
            counted(
                "{n:,} more player has a rating{lists}.",
                "{n:,} more players have a rating{lists}.",
                count,
                lists=lists,
            )
        )
    return sentences(*parts) if parts else None


def describe_moves(players: pd.DataFrame) -> Message | None:
    """Say how many ratings change and who gains and loses most, or return None if none changes."""
    change = players["change"].fillna(0)
    moved = change.abs() > TOLERANCE
    extremes = []
    if not moved.any():
        return None
    gainer, loser = players.iloc[int(np.argmax(change))], players.iloc[int(np.argmin(change))]
    if change.max() > TOLERANCE:
        extremes.append(msg("{player} gains most ({change:+.1f})", player=gainer["player"], change=gainer["change"]))
    if change.min() < -TOLERANCE:
        extremes.append(msg("{player} loses most ({change:+.1f})", player=loser["player"], change=loser["change"]))
    return counted(
        "{n:,} rating of {all:,} changes{lists}: {ends}.",
        "{n:,} ratings of {all:,} change{lists}: {ends}.",
        moved.sum(),
        all=players["change"].count(),
        lists=counts_per_list(players, moved),
        ends=extremes,
    )


def describe_ranks_lost_and_gained(players: pd.DataFrame) -> Message | None:
    """Say how many players leave and enter the ranking, for a reform that changes no rating."""
    before, after = players["rank_before"].notna(), players["rank_after"].notna()
    if before.equals(after):
        return None
    counts = {"lost": (before & ~after).sum(), "gained": (after & ~before).sum()}
    return msg(
        "No rating changes. Players who lose their place in the ranking: {lost:,}. Players who get one: {gained:,}.",
        **counts,
    )


def describe_order_changes(players: pd.DataFrame) -> Message | None:
    """Say how many players change places, and by how much."""
    places = players["rank_change"].dropna().abs()
    if places.empty:
        return None
    if not places.any():
        return msg("Everybody keeps the same order.")
    return counted(
        "Of {all:,} players, {n:,} changes place. The average move is {mean:.1f} places, and the largest is {most:,}.",
        "Of {all:,} players, {n:,} change places. The average move is {mean:.1f} places, and the largest is {most:,}.",
        int((places > 0).sum()),
        all=len(places),
        mean=places[places > 0].mean(),
        most=places.max(),
    )


def group_means(players: pd.DataFrame, groups: pd.Categorical, measure: str, mean_column: str) -> pd.DataFrame:
    """Return a row for each group of one list: its players, the ratings lost and gained, and the mean of `measure`.

    The mean is in the column `mean_column`, and its interval in `low` and `high`.
    """
    count = len(groups.categories)
    codes = groups.codes.astype(np.int64)
    values = players[measure].to_numpy(float, na_value=np.nan)
    known = (codes >= 0) & ~np.isnan(values)
    means = clustered_means(values[known], codes[known], np.flatnonzero(known), count)
    lost, gained = (
        np.bincount(codes[(codes >= 0) & predicate(players).to_numpy()], minlength=count)
        for predicate in (is_lost, is_gained)
    )
    table = pd.DataFrame({"group": groups.categories.astype("str"), "players": means.size + lost + gained})
    table["lost"] = lost
    table["gained"] = gained
    table[mean_column] = means.mean
    table["low"], table["high"] = means.mean - means.margin(), means.mean + means.margin()
    return table[table["players"] > 0]


def describe_groups(groups: pd.DataFrame, mean_column: str) -> tuple[Message, Estimate | None]:
    """Say which group fares best or worst, and return the estimate that is quoted if the difference is clear.

    A group that loses ratings is reported instead of any mean, since the means count only those who keep theirs.
    """
    if groups["lost"].any():
        worst = groups.iloc[int(np.argmax(groups["lost"]))]
        return msg(
            "In the group “{group}” the most players become unrated: {lost:,} of {all:,}. "
            "The averages count only those who keep a rating.",
            group=worst["group"],
            lost=worst["lost"],
            all=worst["players"] - worst["gained"],
        ), Estimate(worst["lost"], worst["lost"], worst["lost"])
    known = groups.dropna(subset="low")
    if len(known) < 2:
        return msg("There are too few players to tell whether one group does better."), None
    best, worst = known.iloc[int(np.argmax(known["low"]))], known.iloc[int(np.argmin(known["high"]))]
    if best["low"] <= worst["high"] + TOLERANCE:
        return msg("The differences between the groups could be chance."), None
    return msg(
        "The group “{best}” ({gain:+.1f} on average) clearly does better than “{worst}” ({loss:+.1f}).",
        best=best["group"],
        gain=best[mean_column],
        worst=worst["group"],
        loss=worst[mean_column],
    ), Estimate(best[mean_column], best["low"], best["high"])

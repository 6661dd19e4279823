"""Sets of players who hardly meet the rest."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ratingkit.study.games import Games
from ratingkit.study.intervals import ALPHA, MIN_CLUSTERS, MIN_GAMES, Numbers
from ratingkit.text.headings import register_headings
from ratingkit.text.language import msg

if TYPE_CHECKING:
    from scipy.sparse import csr_array

HARDLY = 5
"""An island plays under so many in 100 of its games against others."""
_MOST_CUTS = 30

register_headings(most_active=msg("Its most active players"))


def islands_of(games: Games) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row an island, the largest first, or else one for the set that comes nearest; and a row for each member.

    `size` is the percentage of a set's games that are against others.
    """
    from scipy import sparse, special

    schedule = games.schedule
    first, second = schedule.pairings.first[games.rows], schedule.pairings.second[games.rows]
    meetings = sparse.csr_array((np.ones(len(first), np.float32), (first, second)), (len(schedule),) * 2)
    meetings += meetings.T
    played = meetings.sum(axis=1)
    sets = sorted(_sets(meetings, np.flatnonzero(played)), key=len, reverse=True)
    member = np.full(len(schedule), len(sets))
    for number, seats in enumerate(sets):
        member[seats] = number
    apart, count = member[first] != member[second], len(sets) + 1
    inside = np.bincount(member[first[~apart]], minlength=count)[:-1]
    outside = np.bincount(np.r_[member[first[apart]], member[second[apart]]], minlength=count)[:-1]
    table = pd.DataFrame({"players": np.bincount(member, minlength=count)[:-1], "games": inside + outside})
    # Jeffreys' interval for a share.
    low, high = (100 * special.betaincinv(outside + 0.5, inside + 0.5, end) for end in (ALPHA / 2, 1 - ALPHA / 2))
    table = table.assign(size=100 * outside / table["games"], low=low * (outside > 0), high=high)
    table = table.assign(clear=high < HARDLY, alarm=high < HARDLY)[table["games"] >= MIN_GAMES]
    table = table[table["alarm"]] if table["alarm"].any() else table.nsmallest(1, "size")
    labels = pd.Series([msg("Set {n}", n=n + 1) for n in range(len(table))], table.index, object)
    seats = np.flatnonzero(np.isin(member, table.index))
    seats = seats[np.lexsort((-played[seats], member[seats]))]
    members = pd.DataFrame({"group": labels[member[seats]].array, "player": schedule.seat_columns(seats)["player"]})
    table.insert(0, "group", labels)
    table["most_active"] = members["player"].groupby(member[seats]).agg(lambda names: ", ".join(names[:3]))
    return table.reset_index(drop=True), members.assign(games=played[seats].astype(int))


def _sets(meetings: "csr_array", everybody: Numbers) -> list[Numbers]:
    """The pool cut where it is thinnest, again and again, without its mainland; or the nearest to such a cut."""
    from scipy.sparse.csgraph import connected_components

    _, part = connected_components(meetings, directed=False)
    parts = pd.Series(everybody).groupby(part[everybody]).indices.values()
    waiting = [everybody[indices] for indices in parts if len(indices) >= MIN_CLUSTERS]
    whole, nearest = list[Numbers](), list[Numbers]()
    for _ in range(_MOST_CUTS):
        if not waiting:
            break
        waiting.sort(key=len)
        seats = waiting.pop()
        order, count, share = _thinnest(meetings[seats][:, seats])
        halves = sorted(np.split(seats[order], [count]), key=len)
        if share < HARDLY / 100:
            waiting += halves
        else:
            whole.append(seats)
            nearest = halves[:1] if count else []
    return sorted([*whole, *waiting], key=len)[:-1] or nearest


def _thinnest(meetings: "csr_array") -> tuple[Numbers, int, float]:
    """An order of the players, how many of them stand before the thinnest cut, and the share of games across it.

    Random marks, averaged over opponents many times, even out within a set and stay different between sets.
    """
    played = np.maximum(meetings.sum(axis=1), 1)
    marks = np.random.default_rng(0).standard_normal(len(played), np.float32)
    for _ in range(60):
        marks = 0.7 * (meetings @ marks) / played + 0.3 * marks
        marks -= np.average(marks, weights=played)
        marks /= np.abs(marks).max() or 1
    order = np.argsort(marks, kind="stable")
    place, pairs = np.argsort(order), meetings.tocoo()
    sides = np.cumsum(played[order], dtype=float)
    within = np.cumsum(np.bincount(np.maximum(place[pairs.row], place[pairs.col]), pairs.data, len(order)))
    across = sides - within
    games = (np.minimum(sides, sides[-1] - sides) + across) / 2
    before = np.arange(1, len(order) + 1)
    large = (np.minimum(before, len(order) - before) >= MIN_CLUSTERS) & (games >= MIN_GAMES)
    share = np.where(large, across / np.maximum(games, 1), np.inf)
    return order, int(share.argmin() + 1) * bool(large.any()), float(share.min())

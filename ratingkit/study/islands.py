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
_FEWEST_STEPS, _MOST_STEPS, _WORK = 60, 1000, 10_000_000

register_headings(most_active=msg("Its most active players"))


def islands_of(games: Games) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row an island, the largest first, or else one for the set that comes nearest; and a row for each member.

    `size` is the percentage of a set's games that are against others.
    """
    from scipy import sparse, special

    schedule = games.schedule
    # Players are numbered as they appear in the games, so that no name or players table can sway the search.
    numbers, seat_of = pd.factorize(np.c_[schedule.pairings.first, schedule.pairings.second][games.rows].ravel())
    first, second = numbers.reshape(-1, 2).T
    meetings = sparse.csr_array((np.ones(len(first), np.float32), (first, second)), (len(seat_of),) * 2)
    meetings += meetings.T
    played = meetings.sum(axis=1)
    sets = sorted(_sets(meetings), key=len, reverse=True)
    member = np.full(len(seat_of), len(sets))
    for number, players in enumerate(sets):
        member[players] = number
    apart, count = member[first] != member[second], len(sets) + 1
    inside = np.bincount(member[first[~apart]], minlength=count)[:-1]
    outside = np.bincount(np.r_[member[first[apart]], member[second[apart]]], minlength=count)[:-1]
    table = pd.DataFrame({"players": np.bincount(member, minlength=count)[:-1], "games": inside + outside})
    # Jeffreys' interval for a share.
    low, high = (100 * special.betaincinv(outside + 0.5, inside + 0.5, end) for end in (ALPHA / 2, 1 - ALPHA / 2))
    table = table.assign(size=100 * outside / table["games"], low=low * (outside > 0), high=high)
    table = table.assign(clear=high < HARDLY, alarm=high < HARDLY)[table["games"] >= MIN_GAMES]
    table = table[table["alarm"]] if table["alarm"].any() else table.nsmallest(1, "size")
    labels = pd.Series([msg("Group {n}", n=n + 1) for n in range(len(table))], table.index, object)
    players = np.flatnonzero(np.isin(member, table.index))
    players = players[np.lexsort((-played[players], member[players]))]
    members = pd.DataFrame(
        {"group": labels[member[players]].array, "player": schedule.seat_columns(seat_of[players])["player"]}
    )
    table.insert(0, "group", labels)
    table["most_active"] = members["player"].groupby(member[players]).agg(lambda names: ", ".join(names[:3]))
    return table.reset_index(drop=True), members.assign(games=played[players].astype(int))


def _sets(meetings: "csr_array") -> list[Numbers]:
    """The pool cut where it is thinnest, again and again, without its mainland; or the nearest to such a cut."""
    from scipy.sparse.csgraph import connected_components

    _, part = connected_components(meetings, directed=False)
    parts = pd.Series(part).groupby(part).indices.values()
    waiting = [np.asarray(players) for players in parts if len(players) >= MIN_CLUSTERS]
    whole, nearest = list[Numbers](), list[Numbers]()
    for _ in range(_MOST_CUTS):
        if not waiting:
            break
        waiting.sort(key=len)
        players = waiting.pop()
        order, count, share = _thinnest(meetings[players][:, players])
        halves = sorted(np.split(players[order], [count]), key=len)
        if share < HARDLY / 100:
            waiting += halves
        else:
            whole.append(players)
            nearest = halves[:1] if count else []
    return sorted([*whole, *waiting], key=len)[:-1] or nearest


def _thinnest(meetings: "csr_array") -> tuple[Numbers, int, float]:
    """An order of the players, how many of them stand before the thinnest cut, and the share of games across it.

    Random marks, averaged over opponents many times, even out within a set and stay different between sets.
    """
    played = np.maximum(meetings.sum(axis=1), 1)
    marks = np.random.default_rng(0).standard_normal(len(played), np.float32)
    # Cuts that are nearly as thin take long to tell apart, so a small pool gets as many steps as are cheap.
    for _ in range(np.clip(_WORK // max(meetings.nnz, 1), _FEWEST_STEPS, _MOST_STEPS)):
        marks = 0.7 * (meetings @ marks) / played + 0.3 * marks
        marks -= marks @ played / played.sum()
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

"""Islands depend on who played whom, and on nothing else."""

import numpy as np
import pandas as pd

import ratingkit as rk
from ratingkit.study.games import Window, played_games
from ratingkit.study.islands import islands_of


def test_neither_names_nor_the_players_table_sway_the_islands():
    """In a ring of neighbours, many cuts are equally thin, so that any accident of order could choose among them."""
    size = 120
    first = np.tile(np.arange(size), 4)
    second = (first + np.repeat([1, 2, 1, 2], size)) % size
    found = set()
    for seed in range(5):
        names = np.array([f"P{number}" for number in np.random.default_rng(seed).permutation(size)])
        games = pd.DataFrame({"white": names[first], "black": names[second], "result": 1.0})
        run = rk.replay(rk.read_history(games, pd.DataFrame({"player": sorted(names), "rating": 1500})), "elo")
        _, members = islands_of(played_games([run], Window(warm_up=0)))
        found.add(tuple(pd.Index(names).get_indexer(members["player"])))
    assert len(found) == 1
    assert found != {()}

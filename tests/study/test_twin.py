import numpy as np

import ratingkit as rk
from ratingkit.study import twin
from tests.benchmarks import shapes


def test_strengths_are_fitted_where_each_player_meets_the_same_opponent_again_and_again():
    games, players = shapes.games(20_000, 200, per_event=2, everything=True)
    run = rk.replay(rk.read_history(games, players), "elo")
    # The true spread is 180 points, and so few opponents show only a part of it.
    assert 90 < twin.spread_of(run, np.arange(200)) < 220

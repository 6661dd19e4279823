"""A simulated pool is like the real one, and a trial says what it leaves out."""

import re

import numpy as np
import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.study.likeness import likeness_of, scores_of
from tests.making import history
from tests.pools import pool

ELO = rk.load_rules("elo")


def test_the_fitted_pool_has_what_was_planted():
    # In the last year 200 play, and 20 more arrive. Half of the newcomers are juniors. Equals draw a quarter of games.
    like = likeness_of(rk.replay(pool(0, 200, young=0.5), ELO))
    assert (like.players, like.newcomers, like.leavers) == (220, 0.09, 0.09)
    assert like.juniors == approx(0.5, abs=0.1)
    assert like.draws == approx(0.25, abs=0.02)
    games = rk.simulate(years=2, **like._asdict()).games
    assert 2 * len(games) / 2 / like.players == approx(36 * 200 / 220, rel=0.2)


@pytest.mark.parametrize(("stretch", "book"), [(1, ELO), (1.8, ELO.amend(k=1)), (2, ELO.amend(scale=800, k=40))])
def test_the_spread_is_that_of_strength_and_not_of_ratings(stretch, book):
    assert likeness_of(rk.replay(pool(0, 200, stretch=stretch, turnover=0), book)).spread == approx(200, abs=20)


def test_scores_are_ordered_from_the_upset_to_the_expected_win():
    read = history("white,black,score1,score2\nA,B,5,0\nA,B,1,2", "player,rating\nA,1900\nB,1500")
    assert scores_of(rk.replay(read, ELO)).tolist() == [[1, 2], [5, 0]]


def test_simulated_scores_are_real_ones_and_favourites_win_by_more():
    read = rk.simulate(40, 2, juniors=0, scores=[(1, 2), (3, 3), (5, 0)])
    games = read.games
    outcomes = set(zip(games["result"], games["score1"], games["score2"], strict=True))
    assert outcomes == {(1, 2, 1), (0, 1, 2), (0.5, 3, 3), (1, 5, 0), (0, 0, 5)}
    strength = read.truth.set_index("player")["strength"]
    gap = strength[games["player1"]].to_numpy() - strength[games["player2"]].to_numpy()
    assert gap[games["score1"] == 5].min() >= gap[games["score1"] == 2].max()


@pytest.mark.parametrize("like", [None, "football"])
def test_a_book_that_reads_scores_is_tried_on_scores_like_real_ones(like):
    book = rk.load_rules("world-football")
    trial = rk.trial(book, book.amend(home=80), like=like and rk.sample(like), runs=2, players=30, years=3)
    # With no rating at all, strengths that are spread by 200 would be off by 160.
    assert trial.table["error"].max() < 160
    assert trial.error.estimate.value == 0
    assert "Home advantage and one-off conversions are not simulated" in trial.finding


def test_a_conversion_is_left_out_and_said_to_be():
    trial = rk.trial(ELO, ELO.convert("2024-01-01", shift=50), runs=2, players=20, years=1)
    assert trial.drift.estimate.value == 0
    assert "not simulated" in trial.drift.finding
    assert "not simulated" not in rk.trial(ELO, runs=2, players=20, years=1).finding


def test_a_trials_figures_give_its_difference():
    error = rk.trial(ELO, ELO.amend(k=80), runs=6, players=30, years=2).error
    before, after = error.table.query("year == 2")["error"]
    assert after - before == approx(error.estimate.value)
    assert re.findall(r"(\d+) points", error.finding) == [str(int(figure)) for figure in np.round([before, after])]
    assert "favours a small K" in error.finding

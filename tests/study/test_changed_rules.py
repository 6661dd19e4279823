"""The studies, where rules have changed over time or the games are not of the usual kind."""

import numpy as np
import pandas as pd
import pytest

import ratingkit as rk
from tests.pools import pool

ELO = rk.load_rules("elo")


@pytest.fixture(scope="module")
def home():
    """Home ground is worth 60 points, from 2021 to 2025."""
    return pool(0, home=60, players=200)


@pytest.fixture(scope="module")
def winner_first():
    return pool(0, first_named="winner")


def test_an_advantage_is_not_tuned_where_the_winner_is_named_first(winner_first):
    tuned = rk.tune(winner_first, ELO, "k", "advantage")
    assert tuned.values["advantage"] == 0
    assert "name the winner first" in tuned.finding
    with pytest.raises(rk.InputError, match="name the winner first"):
        rk.tune(winner_first, ELO, "advantage")


def test_nor_is_it_said_to_predict_better(winner_first):
    found = rk.assess(winner_first, ELO, ELO.amend(advantage=200))
    assert not found.forecasts.clear
    assert "name the winner first" in found.finding
    assert "better" not in found.forecasts.finding


def test_the_latest_advantage_is_the_one_that_is_judged(home):
    found = rk.checkup(home, ELO.amend("2024-01-01", advantage=140))
    assert found.answers["advantage"].estimate.value == pytest.approx(60 - 140, abs=15)
    assert "the rules allow 140" in found.answers["advantage"].finding
    assert found.alarms == ("advantage",)


def test_a_remedy_starts_from_the_values_in_force_and_not_from_later_ones(home):
    found = rk.checkup(home, ELO.amend("2030-01-01", advantage=150, k=60))
    assert found.reforms["advantage"].values_on(pd.Timestamp("2025-01-01").date())["advantage"] == pytest.approx(
        60, abs=15
    )
    assert [str(name) for name in found.answers["k"].table["group"]] == ["K = 10", "K = 14", "K = 28", "K = 40"]


def test_the_problems_of_an_old_reform_are_still_those_of_the_last_five_years():
    history = pool(0, home=60, years=12)
    today = rk.checkup(history, ELO)
    found = rk.assess(history, ELO, ELO.amend(history.games["date"].iloc[1000].date(), advantage=60))
    assert found.checkups[0].answers["advantage"].estimate == today.answers["advantage"].estimate


def test_doubles_are_told_that_the_checks_do_not_apply():
    random = np.random.default_rng(0)
    sides = [random.choice(20, 4, replace=False) for _ in range(400)]
    rows = [f"P{a} + P{b},P{c} + P{d},{random.integers(2)},team" for a, b, c, d in sides]
    found = rk.checkup(rk.read_history("\n".join(["player1,player2,result,format", *rows])), ELO)
    assert found.finding == "These games are between teams, so little can be checked."
    assert found.verdicts["gaps"] == "inapplicable"
    assert found.scope.games == 320  # all but the first fifth


def test_a_reform_that_is_in_force_names_the_edition_to_compare_it_with():
    found = rk.assess(rk.sample("fide"), "fide", "fide-2024")
    assert "If the current rules already contain this reform" in found.changes.finding

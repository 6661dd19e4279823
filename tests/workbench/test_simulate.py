"""Simulate, driven through its controls."""

from datetime import date

import pytest

import ratingkit as rk
from ratingkit import widgets
from tests.pools import pool
from tests.workbench.clerking import box, fill, press, styled, text, unfold
from tests.workbench.reforming import ELO, headline, set_k, small_club

USUAL = {"growth": 80, "farmers": 2, "sitters": 2, "newcomers": 0.1, "leavers": 0.1, "juniors": 0.3, "draws": 0.2}
USUAL["activity"] = 19 / 38.4  # the slider has whole games a year
RUNS = "Times to repeat the simulation"


def simulating(years, runs):
    panel = widgets.Simulate()
    unfold(panel, "The invented players")
    fill(panel, "Years", years)
    fill(panel, RUNS, runs)
    return panel


def last_errors(trial):
    table = trial.error.table
    return table["error"][table["year"] == table["year"].max()].tolist()


def test_a_dated_reform_starts_a_month_into_the_simulation(workspace):
    small_club(workspace)
    panel = set_k(widgets.Simulate(), 45, "2020-01-01")
    days = date(2019, 12, 31), date(2020, 1, 1)
    assert [[book.values_on(day)["k"] for day in days] for book in panel.shown_books] == [[37, 37], [37, 45]]
    unfold(panel, "Details")
    assert "starts a month before the reform" in text(panel)


def test_it_starts_from_a_pool_like_the_clubs_and_shows_what_it_assumes(workspace):
    # Sixty players with three games a month each, and nobody comes or goes.
    history = pool(0, turnover=0)
    panel = widgets.Simulate(history=history, book=ELO)
    unfold(panel, "The invented players")
    assert [box(panel, label).value for label in ("Players", "Newcomers, % a year")] == ["60", "0"]
    assert int(box(panel, "Games a year, for each player").value) == pytest.approx(36, abs=2)
    for words in (
        "There are 60 players",
        "modelled on your own players",
        "favours a small K",
        "conversions are not simulated",
    ):
        assert words in text(panel)
    expected = rk.trial(*panel.shown_books, like=history, years=10, runs=8, farmers=2, sitters=2)
    assert panel.view.result.table["error"].tolist() == expected.table["error"].tolist()
    fill(panel, "Players", 20)
    assert "There are 20 players" in text(panel)
    press(panel, "Back to the usual players")
    assert "There are 60 players" in text(panel)


def test_a_club_of_two_games_is_told_that_the_pool_is_a_typical_one(workspace):
    small_club(workspace)
    assert "modelled on a typical club" in text(simulating(years=1, runs=2))


def test_with_no_reform_the_headline_gives_the_error_that_a_trial_finds(workspace):
    small_club(workspace)
    [error] = last_errors(rk.trial(ELO.amend(k=37), players=100, years=3, runs=4, **USUAL))
    panel = simulating(years=3, runs=4)
    assert (
        headline(panel) == f"Under the current rules, a typical rating ends {error:.0f} points from the true strength."
    )


@pytest.mark.parametrize(
    ("old", "new", "sign", "verdict"),
    [
        (5, 30, -1, "The change brings ratings closer to the players' true strength."),
        (30, 5, 1, "The change takes ratings further from the players' true strength."),
    ],
)
def test_with_a_reform_the_headline_gives_the_verdict_of_a_trial(workspace, old, new, sign, verdict):
    small_club(workspace).adopt(ELO.amend(k=old))
    trial = rk.trial(ELO.amend(k=old), ELO.amend(k=new), players=100, years=3, runs=8, **USUAL)
    assert trial.error.estimate.clear
    assert sign * trial.error.estimate.value > 0
    today, reformed = last_errors(trial)
    panel = set_k(simulating(years=3, runs=8), new)
    assert headline(panel) == verdict
    assert f"wrong by {reformed:.0f} points, against {today:.0f} without the change" in text(panel)


def test_the_headline_gives_no_verdict_on_too_few_runs(workspace):
    small_club(workspace).adopt(ELO.amend(k=5))
    trial = rk.trial(ELO.amend(k=5), ELO.amend(k=30), players=100, years=3, runs=4, **USUAL)
    assert "too few repeats" in str(trial.error.finding)
    assert "too few" in headline(set_k(simulating(years=3, runs=4), 30)).lower()


@pytest.mark.parametrize(("typed", "message"), [("5½", "type a whole number"), ("31", "type a number from 1 to 30")])
def test_a_count_must_be_whole_and_on_its_scale(workspace, typed, message):
    small_club(workspace)
    panel = widgets.Simulate()
    unfold(panel, "The invented players")
    fill(panel, "Years", typed)
    assert styled(panel, "error") == [f"Years: {message}."]
    assert panel.view.result is None

"""Choose K, driven through its controls."""

import pytest

import ratingkit as rk
from ratingkit import widgets
from tests.pools import pool
from tests.workbench.clerking import box, fill, named, press, styled, text, unfold
from tests.workbench.reforming import ELO, K, big_club, charts, headline, small_club


def test_it_starts_from_the_rules_in_force_and_its_best_is_tried_and_adopted(workspace):
    club = big_club(workspace)
    club.save_proposal(club.rules.amend(k=45).titled("A trial"))
    tuned = rk.tune(club.history, club.rules, "k").facts["book"]
    panel = widgets.ChooseK()
    losses = panel.view.result.table.set_index("k")["log_loss"]
    since = rk.quality(rk.replay(club.history, club.rules)).scope.since
    earlier = rk.quality(rk.replay(club.history, ELO.amend(k=99)), since=since, until=tuned.fitted_until, warm_up=0)
    assert losses[99] == pytest.approx(earlier.table["log_loss"][0])
    assert losses.idxmin() == tuned["k"] != 99
    assert "A trial" not in text(panel) + str(charts(panel))
    press(panel, "See who would gain")
    assert float(box(panel, K).value) == tuned["k"]
    assert (club.rules["k"], len(club.proposals)) == (99, 1)
    press(panel, "Back")
    unfold(panel, "Adopt the best value")
    press(panel, "Adopt")
    assert (club.rules["k"], club.rules.fitted_until) == (tuned["k"], None)
    assert "Adopted" in styled(panel, "done")[0]
    unfold(panel, "More settings")
    fill(panel, "And also", "Advantage of the first player (home, first move)")
    assert charts(panel)[0]["data"][0]["type"] == "heatmap"


def test_the_headline_gives_the_gain_that_tuning_finds(workspace):
    history, book = pool(0), ELO.amend(k=100)
    tuning = rk.tune(history, book, "k")
    assert tuning.estimate.high < 0
    k, gain = tuning.facts["values"]["k"], -tuning.estimate.value
    panel = widgets.ChooseK(history=history, book=book)
    assert headline(panel) == f"K = {k:g} would have predicted recent games {gain:.2g}% better."


def test_the_headline_claims_no_gain_that_could_be_chance(workspace):
    tuning = rk.tune(rk.sample("club"), ELO, "k")
    assert tuning.estimate.low < 0 < tuning.estimate.high
    k = tuning.facts["values"]["k"]
    assert headline(widgets.ChooseK()) == f"K = 20 can stay: K = {k:g} does not predict clearly better."


def test_two_games_are_too_few_to_choose_on(workspace):
    small_club(workspace)
    panel = widgets.ChooseK()
    assert "too few" in text(panel).lower()
    assert not named(panel, "Adopt the best value")

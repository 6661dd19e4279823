"""Choose K, driven through its controls."""

import re

import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from tests.pools import pool
from tests.workbench.clerking import box, fill, named, press, styled, text, unfold
from tests.workbench.clerking import club as new_club
from tests.workbench.reforming import ELO, K, cards, charts, headline, set_k, small_club


def test_it_starts_from_the_rules_in_force_and_its_best_is_tried_and_adopted(workspace):
    games = pool(0).games[["date", "event", "player1", "player2", "result"]]
    club = new_club(workspace, Upload("games.csv", games.to_csv(index=False).encode()), book=ELO.amend(k=99))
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
    fill(panel, "A second rule to vary", "Home or White advantage")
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
    panel = widgets.ChooseK()
    assert not named(panel, "Adopt the best value")
    assert headline(panel) == f"The current rules can stay: K = {k:g} does not predict clearly better."


def test_two_games_are_too_few_to_choose_on(workspace):
    small_club(workspace)
    panel = widgets.ChooseK()
    assert "too few" in text(panel).lower()
    assert not named(panel, "Adopt the best value")


def test_the_chart_marks_the_headlines_value_and_try_a_reform_gives_its_figure(workspace):
    history, book = pool(0), ELO.amend(k=100)
    panel = widgets.ChooseK(history=history, book=book)
    k, figure = re.fullmatch(r"K = (\d+) would have predicted recent games (.*)\.", headline(panel)).groups()
    marked = {trace["name"]: trace["x"] for trace in charts(panel)[0]["data"]}
    assert marked["Best on the earlier games"] == [int(k)]
    assert "Smallest error" not in marked
    sent = widgets.TryReform(panel.tuning.book, history=history, book=book)
    typed = set_k(widgets.TryReform(history=history, book=book), k)
    assert f"Predictions {figure}" in text(panel)
    for page in (panel, sent, typed):
        assert page.view.errors == []
    for page in (sent, typed):
        assert cards(page)["Predictions"].startswith(figure)


def test_after_a_dated_change_the_current_rules_have_their_history(workspace):
    # The earlier games end in 2024, so under these rules they were all rated with K 20.
    panel = widgets.ChooseK(history=pool(0), book=ELO.amend("2025-06-01", k=60))
    losses = panel.view.result.table.set_index("k")["log_loss"]
    [current] = [trace for trace in charts(panel)[0]["data"] if trace["name"] == "Current rules"]
    tuning = rk.tune(pool(0), ELO)
    under_20 = rk.sweep(pool(0), ELO, k=[20], since=tuning.scope.since, until=tuning.book.fitted_until, warm_up=0)
    assert current["y"][0] == pytest.approx(under_20["log_loss"][0], abs=1e-6)
    assert current["y"][0] < losses[60] - 0.001
    assert "Today K = 60 since 1 June 2025" in text(panel)

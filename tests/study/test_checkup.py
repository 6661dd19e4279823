"""The check-up, on pools whose truth is known. `tests.benchmarks faults` tries many more seeds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ratingkit as rk
from ratingkit.text.language import speaking
from tests.making import history, samples
from tests.pools import FAULTS, pool

ELO = rk.load_rules("elo")
QUESTIONS = ["advantage", "gaps", "newcomers", "juniors", "groups", "drift", "k", "islands"]


def again(read, change=lambda games: games):
    """A history read again, with its games changed."""
    games = change(read.games[["date", "event", "player1", "player2", "result"]].astype({"event": "str"}))
    return rk.read_history(games.astype({"player1": "str", "player2": "str"}), read.players)


def alarms(read, book="elo"):
    return rk.Checkup((rk.replay(read, book),)).alarms


@pytest.mark.parametrize("size", [{"players": 20, "years": 1}, {"players": 20}, {"players": 60}])
def test_at_most_one_healthy_club_in_ten_raises_an_alarm(size):
    assert sum(bool(alarms(pool(seed, **size))) for seed in range(100, 130)) <= 3


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_in_nine_clubs_of_ten(fault):
    question, planted = FAULTS[fault]
    assert sum(question in alarms(pool(seed, **planted)) for seed in range(40)) >= 36


def test_a_healthy_federation_needs_no_attention():
    found = rk.checkup(pool(0, 1000, home=0), "elo")
    assert found.table["question"].tolist() == QUESTIONS
    assert not found.table["alarm"].any()
    assert not found.clear
    assert found.finding == "Nothing needs attention."
    assert found.answers["juniors"].finding == "Juniors play about as well as their ratings say."
    assert found.answers["advantage"].finding == "Home advantage is about what the rules expect."
    assert set(found.reforms) <= {"k"}


@pytest.mark.parametrize("first_named", ["winner", "stronger"])
def test_who_is_listed_first_changes_nothing(first_named):
    usual, turned = (rk.checkup(pool(0, growth=100, first_named=order), "elo") for order in (None, first_named))
    assert turned.verdicts["advantage"] == "inapplicable"
    pd.testing.assert_frame_equal(turned.table, usual.table)


def test_the_advantage_is_asked_about_only_where_the_order_means_something():
    unsaid = again(pool(0, 200, home=60))
    assert rk.checkup(unsaid, ELO).verdicts["advantage"] == "inapplicable"
    assert rk.checkup(unsaid, ELO, advantage=True).answers["advantage"].estimate.value == pytest.approx(60, abs=8)
    assert rk.checkup(unsaid, ELO.amend(advantage=20)).answers["advantage"].estimate.value == pytest.approx(40, abs=8)
    assert rk.checkup(pool(0, 200, home=60), ELO, advantage=False).verdicts["advantage"] == "inapplicable"
    assert "advantage" not in rk.checkup(pool(0, first_named="winner"), ELO.amend(advantage=20)).alarms


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_has_a_chart_and_either_a_remedy_that_works_or_none(fault):
    question, planted = FAULTS[fault]
    found = rk.checkup(read := pool(0, 120, **planted), "elo")
    assert found.answers[question].clear
    assert rk.chart(found.answers[question]).data
    assert rk.chart(found).data
    if question in ("groups", "islands"):
        assert question not in found.reforms
        assert ("We found no change" in repr(found)) == (question == "groups")
        return
    reform = found.reforms[question]
    assert set(reform.differences(ELO)["effective"]) == {found.scope.since}
    after = rk.checkup(read, reform)
    assert abs(after.answers[question].estimate.value) <= 2 / 3 * abs(found.answers[question].estimate.value)
    assert set(after.alarms) <= set(found.alarms)
    assert rk.quality(found.runs[0], after.runs[0]).estimate.value <= 0
    assert "would have" in found.remedies[question].advice


def test_one_change_is_offered_for_two_problems_and_named_first():
    found = rk.checkup(pool(1, 200, newcomers_over=300), "elo")
    assert found.alarms == ("newcomers", "drift")
    assert found.reforms["newcomers"] == found.reforms["drift"]
    assert found.reforms["newcomers"]["start"] == pytest.approx(1800, abs=100)
    assert "Start with “Newcomers”." in repr(found)


def test_undated_results_get_an_undated_remedy():
    found = rk.checkup(again(pool(0, 200, newcomers_over=300), lambda games: games.drop(columns="date")), "elo")
    assert [found.verdicts[question] for question in ("juniors", "drift")] == ["inapplicable"] * 2
    assert "add a date column" in found.answers["drift"].finding
    assert found.reforms["newcomers"].differences(ELO)["effective"].isna().all()


def test_formulas_get_the_same_check_up_and_a_factor_on_the_change_if_they_have_no_k():
    read = pool(0, 120, growth=100, stretch=1.8)
    pd.testing.assert_frame_equal(rk.checkup(read, "formula").table, rk.checkup(read, "elo").table)
    nameless = rk.load_rules("formula").rewrite(values={"k": None}, game={"change": "100 * (score - expected)"})
    found = rk.checkup(pool(0, 200), nameless)
    assert found.reforms["k"]["change"] == "0.5 * (100 * (score - expected))"
    assert found.answers["k"].estimate == pytest.approx(
        rk.checkup(pool(0, 200), ELO.amend(k=100)).answers["k"].estimate
    )


def test_sizes_are_those_that_were_planted():
    """With K = 0.01 nothing corrects itself. A list stretched twice, with noise of 50 on 200, has a slope of 0.47."""
    frozen = ELO.amend(k=0.01)
    gaps = rk.checkup(pool(0, 400, stretch=2, turnover=0), frozen).answers["gaps"]
    assert gaps.estimate.value == pytest.approx(200**2 / (200**2 + 50**2) / 2 - 1, abs=0.03)
    groups = rk.checkup(pool(0, 400, north_under=150, turnover=0), frozen).answers["groups"].table
    assert groups.set_index(groups["group"].map(str))["size"]["region: North"] == pytest.approx(150, abs=20)


def test_a_group_has_one_figure_on_every_page():
    found = rk.checkup(pool(0, 200, north_under=250, growth=100, stretch=1.4, home=40), "elo")
    run = found.runs[0]
    assert rk.surprise(run, "region").estimate == found.answers["groups"].estimate
    assert rk.calibration(run).estimate == found.answers["gaps"].estimate
    juniors = rk.surprise(run, "age").table.set_index("group")["surprise"]["0–18"]
    assert juniors == pytest.approx(found.answers["juniors"].estimate.value, abs=0.5)


def test_another_scale_gives_the_same_answers_in_its_own_points():
    read = pool(0, growth=100, home=40)
    halved = replace(read, listed=read.listed.assign(rating=read.listed["rating"] / 2))
    usual, half = rk.checkup(read, ELO), rk.checkup(halved, ELO.amend(scale=200, k=10, start=750))
    assert np.allclose(half.table["size"], usual.table["size"] * [0.5, 1, 0.5, 0.5, 0.5, 0.5, 1, 1])


def test_a_yearly_gift_is_drift_and_a_conversion_is_not():
    read = pool(0, 200, turnover=0, young=0)
    gift = rk.checkup(read, ELO.adjust("Gift", lambda table: 1, every="month")).answers["drift"]
    assert gift.estimate.value == pytest.approx(12, abs=1)
    assert "given by rules that do not depend on games" in gift.finding
    converted = rk.checkup(read, ELO.convert("2024-01-01", shift=100)).answers["drift"]
    assert converted.estimate.value == pytest.approx(0, abs=1)


def test_a_young_list_is_left_to_settle():
    found = rk.checkup(pool(3, 25, years=1, rated=False), "elo")
    assert found.answers["gaps"].low > 0
    assert "The list is new" in found.answers["gaps"].finding
    assert found.alarms == ()
    assert found.reforms == {}
    assert found.benchmark is None


def test_it_looks_at_the_last_five_years_and_charts_them_all():
    read = pool(0, years=10, begin=2015)
    found = rk.checkup(read, "elo")
    assert (found.scope.since.year, found.scope.until.year) == (2020, 2024)
    assert found.answers["gaps"].table["year"].tolist() == [*range(2017, 2025)]
    window = rk.checkup(read, "elo", since="2017-06-01", until="2019-12-31")
    assert {(answer.scope.since.year, answer.scope.until.year) for answer in window.answers.values()} == {(2017, 2019)}
    assert window.verdicts["k"] == "fine"


def test_islands_are_counted_and_their_members_named():
    clubs = {"A": 10, "B": 8, "C": 6}
    rows = [f"{c}{i},{c}{j},1-0" for _ in range(8) for c, n in clubs.items() for i in range(n) for j in range(i)]
    found = rk.checkup(history(["white,black,result", *rows, "A0,B0,1-0"]), "elo", warm_up=0).answers["islands"]
    assert found.table[["players", "games"]].to_numpy().tolist() == [[8, 8 * 28 + 1], [6, 8 * 15]]
    assert found.table["size"].tolist() == pytest.approx([100 / 225, 0])
    assert sorted(found.facts["members"]["player"].str[0]) == ["B"] * 8 + ["C"] * 6
    assert found.finding.startswith("14 players rarely play the rest")


def test_a_far_too_large_k_is_an_alarm():
    found = rk.checkup(pool(0, 200), ELO.amend(k=100))
    assert "k" in found.alarms
    assert found.reforms["k"]["k"] == 50


def test_a_run_of_wins_by_favourites_is_no_problem():
    """Five players who are 400 points ahead win all 30 games, as they would once in 17 times."""
    players = "\n".join(["player,rating,club", *(f"S{i},1900,strong\nW{i},1500,weak" for i in range(5))])
    games = ["player1,player2,result", *(f"S{i % 5},W{i // 6},1" for i in range(30))]
    assert rk.checkup(rk.read_history("\n".join(games), players), ELO.amend(k=0.01), warm_up=0).alarms == ()


@pytest.mark.parametrize(("book", "sample"), [*samples().items(), ("elo", "hand")])
def test_every_book_is_checked_and_left_as_it_was(book, sample):
    read = rk.sample(sample)
    before = rk.replay(read, book).ratings
    found = rk.checkup(read, book)
    assert found.table["question"].tolist() == QUESTIONS
    assert all(text.endswith(".") for text in found.table["finding"])
    assert not any(word in repr(found) for word in ("nan", "—.", "−0 ", " 0 points", "deflat"))
    assert all(rk.chart(answer).data for answer in found.answers.values() if answer.draw)
    pd.testing.assert_frame_equal(rk.replay(read, book).ratings, before)


def test_it_says_what_it_looked_at_and_repeats_itself():
    first, second = (rk.checkup(rk.sample("fide"), "fide", list="rapid", since="2025-01-01") for _ in range(2))
    assert (first.scope.list, first.scope.since.year) == ("rapid", 2025)
    pd.testing.assert_frame_equal(first.table, second.table)
    with speaking("ru"):
        assert "фаворит" in repr(first).lower()
    with pytest.raises(rk.InputError, match="standard"):
        rk.checkup(rk.sample("fide"), "fide", list="bullet")


@pytest.mark.parametrize("window", [{}, {"since": "2040-01-01"}])
def test_with_next_to_no_games_it_says_so(window):
    read = rk.read_history("date,white,black,result\n2026-01-01,A,B,1\n2026-01-02,C,D,0")
    found = rk.checkup(read, ELO, **window)
    assert found.finding == "There are too few games to check the rating yet."
    assert "add that column" in found.answers["groups"].finding
    assert "add years of birth" in found.answers["juniors"].finding


def test_the_work_can_be_stopped():
    def stop(done, total):
        if done:
            raise rk.Cancelled

    with pytest.raises(rk.Cancelled):
        rk.checkup(pool(0), ELO, progress=stop)
    found = rk.checkup(pool(0, growth=100), ELO)
    with pytest.raises(rk.Cancelled):
        found.search_remedies(stop)
    assert "juniors" in found.reforms

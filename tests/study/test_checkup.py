"""The check-up and the assessment, on pools whose truth is known. `tests.benchmarks faults` tries many more seeds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ratingkit as rk
from ratingkit.study.twin import healthy_twins
from ratingkit.text.language import speaking
from tests.making import history, samples
from tests.pools import DEFLATING, FAULTS, pool

ELO = rk.load_rules("elo")


def again(read, change=lambda games: games, players=True):
    """A history read again, with its games changed."""
    games = change(read.games[["date", "event", "player1", "player2", "result"]].astype({"event": "str"}))
    return rk.read_history(games.astype({"player1": "str", "player2": "str"}), read.players if players else None)


def test_at_most_one_healthy_club_in_ten_raises_an_alarm():
    assert sum(bool(rk.checkup(pool(seed), "elo").alarms) for seed in range(10)) <= 1


def test_a_healthy_federation_is_told_what_could_hide():
    found = rk.checkup(pool(0, 500), "elo")
    assert found.table["question"].tolist() == ["gaps", "juniors", "newcomers", "groups", "drift", "k", "islands"]
    assert not found.table["alarm"].any() and not found.clear and found.finding == "There is no alarm."
    assert (found.table["low"] <= found.table["size"]).all() and (found.table["size"] <= found.table["high"]).all()
    assert "could still be off by up to" in found.answers["juniors"].finding
    assert "assumes that they hold their strength" in found.answers["drift"].finding


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_with_a_chart_and_a_reform(fault):
    question, planted = FAULTS[fault]
    read = pool(0, 120, **planted)
    found = rk.checkup(read, "elo")
    assert question in found.alarms and found.answers[question].clear
    assert rk.chart(found.answers[question]).data and rk.chart(found).data
    assert rk.compare(read, "elo", found.reforms[question]).clear


@pytest.mark.parametrize(("fault", "sign"), [("newcomers", 1), ("stretched", -1)])
def test_the_offered_reform_shrinks_the_fault(fault, sign):
    question, planted = FAULTS[fault]
    found = rk.checkup(read := pool(1, 200, **planted), "elo")
    checkups = rk.assess(read, "elo", found.reforms[question]).checkups
    before, after = (checkup.answers[question].estimate.value for checkup in checkups)
    assert sign * before > 0 and abs(after) < abs(before) / 2


def test_sizes_are_those_that_were_planted():
    """With K = 0.01 nothing corrects itself. A list stretched twice, with noise of 50 on 200, has a slope of 0.47."""
    frozen = ELO.amend(k=0.01)
    gaps = rk.checkup(pool(0, 400, stretch=2, turnover=0), frozen).answers["gaps"]
    assert gaps.estimate.value == pytest.approx(200**2 / (200**2 + 50**2) / 2 - 1, abs=0.03)
    groups = rk.checkup(pool(0, 400, north_under=150, turnover=0), frozen).answers["groups"].table
    assert groups.set_index(groups["group"].map(str))["size"]["region: North"] == pytest.approx(150, abs=20)


def test_another_scale_gives_the_same_answers_in_its_own_points():
    read = pool(0, growth=100)
    halved = replace(read, listed=read.listed.assign(rating=read.listed["rating"] / 2))
    usual, half = rk.checkup(read, ELO), rk.checkup(halved, ELO.amend(scale=200, k=10, start=750))
    assert np.allclose(half.table["size"], usual.table["size"] * [1, 0.5, 0.5, 0.5, 0.5, 1, 1])


def test_a_yearly_gift_is_drift_and_a_conversion_is_not():
    read = pool(0, 200, turnover=0, young=0)
    gift = rk.checkup(read, ELO.adjust("Gift", lambda table: 1, every="month")).answers["drift"]
    assert gift.clear and gift.estimate.value == pytest.approx(12, abs=0.5) and "Own rules (+1" in gift.finding
    converted = rk.checkup(read, ELO.convert("2024-01-01", shift=100)).answers["drift"]
    assert converted.estimate.value == pytest.approx(0, abs=0.1)


def test_it_cannot_tell_gaps_in_sections_nor_ages_without_dates():
    assert "cannot tell" in rk.checkup(pool(0, 120, sections=50), "elo").answers["gaps"].finding
    undated = rk.checkup(again(pool(0), lambda games: games.drop(columns="date")), "elo")
    assert [undated.verdicts[question] for question in ("gaps", "juniors", "drift")] == ["quiet", "unknown", "unknown"]


def test_a_file_that_names_the_winner_first_is_as_healthy():
    def winner_first(games):
        lost, sides = games["result"] == 0, games[["player1", "player2"]].astype("str")
        return games.assign(
            player1=sides["player1"].mask(lost, sides["player2"]),
            player2=sides["player2"].mask(lost, sides["player1"]),
            result=games["result"].mask(lost, 1),
        )

    usual, turned = (rk.checkup(read, "elo").answers["gaps"].table for read in (pool(0), again(pool(0), winner_first)))
    assert turned["size"][0] == pytest.approx(usual["size"][0])
    assert turned["twin"][0] == pytest.approx(usual["twin"][0], abs=0.02)


def test_islands_are_counted_and_their_members_named():
    clubs = {"A": 10, "B": 8, "C": 6}
    rows = [f"{c}{i},{c}{j},1-0" for _ in range(8) for c, n in clubs.items() for i in range(n) for j in range(i)]
    found = rk.checkup(history(["white,black,result", *rows, "A0,B0,1-0"]), "elo", warm_up=0).answers["islands"]
    assert found.table[["players", "games"]].to_numpy().tolist() == [[8, 8 * 28 + 1], [6, 8 * 15]]
    assert found.table["size"].tolist() == pytest.approx([100 / 225, 0])
    assert sorted(found.facts["members"]["player"].str[0]) == ["B"] * 8 + ["C"] * 6


def test_a_far_too_large_k_is_an_alarm():
    found = rk.checkup(pool(0, 200), ELO.amend(k=100))
    assert found.alarms == ("k",) and found.reforms["k"]["k"] == 50


@pytest.mark.parametrize(("book", "sample"), [*samples().items(), ("elo", "hand")])
def test_every_book_is_checked_and_left_as_it_was(book, sample):
    read = rk.sample(sample)
    before = rk.replay(read, book).ratings
    found = rk.checkup(read, book)
    assert len(found.table) == 7 and found.table["finding"].map(lambda text: text.endswith(".")).all()
    assert bool(found.twins) == (book != "capital" and sample != "hand")
    assert set(found.alarms) <= set(found.reforms)
    pd.testing.assert_frame_equal(rk.replay(read, book).ratings, before)


def test_it_says_what_it_looked_at_and_repeats_itself():
    first, second = (rk.checkup(rk.sample("fide"), "fide", list="rapid", since="2025-01-01") for _ in range(2))
    assert first.scope.list == "rapid" and first.scope.since.year == 2025
    pd.testing.assert_frame_equal(first.table, second.table)
    with speaking("ru"):
        assert "тревог" in first.finding.lower() and "фаворит" in repr(first).lower()
    with pytest.raises(rk.InputError, match="standard"):
        rk.checkup(rk.sample("fide"), "fide", list="bullet")


def test_the_twin_does_not_inherit_a_stretched_list():
    run = rk.replay(pool(0, 300, stretch=2, turnover=0), "elo")
    assert run.state.start.std() == pytest.approx(2 * np.hypot(200, 50), rel=0.1)
    twin = next(healthy_twins(run))
    assert twin.state.start.std() == pytest.approx(200, rel=0.12)
    draws = [np.mean(replayed.schedule.pairings.result == 0.5) for replayed in (run, twin)]
    assert draws[0] == pytest.approx(draws[1], abs=0.01)


def test_a_deflating_federation_and_the_reform_of_2024():
    read = pool(1, 400, begin=2018, **DEFLATING)
    found = rk.checkup(read, "fide@2022-01-01")
    assert {"gaps", "juniors", "drift"} <= set(found.alarms)
    assert (
        "deflates" in found.answers["drift"].finding and "from: games against juniors" in found.answers["drift"].finding
    )
    reform = rk.assess(read, "fide@2022-01-01", "fide-2024")
    assert reform.alarms.scope.since.isoformat() == "2024-03-04"
    assert "juniors (smaller), drift (smaller)" in reform.alarms.finding
    assert "New alarms: newcomers" in reform.alarms.finding and "raises the list" in reform.inflation.finding
    assert reform.outlook.facts["trial"].drift.estimate.low > 0


def test_an_assessment_tells_a_cleared_alarm_from_a_raised_one():
    read = pool(0, 200, newcomers_over=300, young=0)
    mended = rk.assess(read, ELO, ELO.amend(start=1800))
    assert "Alarms that it clears: newcomers, drift." in mended.alarms.finding
    assert mended.forecasts.clear and mended.forecasts.high < 0 and "latest 30%" in mended.forecasts.finding
    assert "New alarms: newcomers, drift." in rk.assess(read, ELO.amend(start=1800), ELO).alarms.finding


def test_inflation_and_jumps_by_hand():
    read = pool(0, turnover=0)
    shifted = rk.assess(read, ELO, ELO.convert("2024-01-01", shift=50)).inflation
    assert (
        shifted.clear and shifted.estimate.value == pytest.approx(50) and "(+0%)" in shifted.finding.replace("−", "+")
    )
    jumps = rk.assess(read, ELO.amend(k=1), ELO.amend(k=2)).inflation
    assert not jumps.clear and jumps.table["monthly_jump"][1] / jumps.table["monthly_jump"][0] == pytest.approx(2, 0.01)


def test_lost_ratings_come_first_and_nobody_is_named():
    fide = rk.load_rules("fide")
    found = rk.assess(rk.sample("fide"), fide, fide.amend("2025-01-01", floor=1800))
    assert found.changes.finding.startswith("54 ratings are lost") and found.finding.startswith("54 ratings are lost")
    assert not any(name in repr(found) for name in rk.sample("fide").people["player"])


def test_an_assessment_keeps_lists_apart_and_names_the_one():
    read = rk.read_history("white,black,result,list\nA,B,1,rapid\nC,D,1,rapid\nA,B,0,blitz")
    found = rk.assess(read, ELO, ELO.amend(k=30))
    assert found.changes.finding == (
        "It raises 2 and lowers 2 of 4 ratings. In points, a typical change is 5, and the extremes are −5 and +5. "
        "Everybody keeps the same order. List: rapid. On other lists, 2 ratings change (blitz: 2)."
    )
    assert found.forecasts.finding == "We cannot tell: there are too few games of this kind. List: rapid."


def test_a_small_club_is_told_of_too_few_games_and_told_once():
    read = rk.read_history("white,black,result\nA,B,1\nC,D,0", "player,Клуб\nA,Ладья\nB,Ладья\nC,Слон\nD,Слон")
    found = rk.checkup(read, ELO)
    assert "too few games" in found.answers["groups"].finding and "Cannot tell" not in repr(found)


def test_the_same_forecasts_and_no_games_get_no_caveat():
    club = rk.sample("club")
    assert rk.assess(club, ELO, ELO.amend(start=1000)).forecasts.finding == "No, the forecasts are the same."
    assert "settling" not in rk.checkup(club, ELO, since="2040-01-01").finding


def test_a_reform_with_no_games_yet_says_so_and_is_still_simulated():
    found = rk.assess(pool(0), ELO, ELO.amend("2030-07-01", k=60))
    assert found.table["clear"].tolist() == [False, False, False, False, True]
    assert "no such games" in found.forecasts.finding and "none of the games" in found.alarms.finding
    assert "less accurate" in found.outlook.finding


def test_the_simulated_pool_is_like_the_real_one():
    like = rk.assess(pool(0, 200, young=0.5), ELO, ELO.amend(k=30)).outlook.facts["pool"]
    assert (like.players, like.newcomers) == (220, 0.09)
    assert like.spread == pytest.approx(200, abs=20) and like.juniors == pytest.approx(0.5, abs=0.1)
    games = rk.simulate(years=2, **like._asdict()).games
    assert 2 * len(games) / 2 / like.players == pytest.approx(36 * 200 / 220, rel=0.2)


@pytest.mark.parametrize(
    ("sample", "book", "reform"),
    [("hand", "elo", "elo"), ("capital", "capital", "elo"), ("fshr", "fshr", "glicko2"), ("league", "league", "elo")],
)
def test_any_two_books_are_assessed(sample, book, reform):
    found = rk.assess(rk.sample(sample), book, reform)
    assert found.table["question"].tolist() == ["changes", "forecasts", "alarms", "inflation", "outlook"]
    assert all(text.endswith(".") and "—" not in text for text in found.table["finding"])

"""The assessment's four answers, by hand and on pools whose truth is known."""

import numpy as np
import pytest

import ratingkit as rk
from tests.pools import DEFLATING, pool

ELO = rk.load_rules("elo")


def test_it_counts_and_ranks_only_those_who_played_in_the_last_year():
    """Old beats Gone twice in 2020. With K = 30, Ann's win is worth 15 and not 10, and Bob's loss likewise."""
    read = rk.read_history(
        "date,white,black,result\n2020-01-01,Old,Gone,1\n2020-01-02,Old,Gone,1\n2026-01-01,Ann,Bob,1"
    )
    found = rk.assess(read, ELO, ELO.amend(k=30))
    assert found.changes.table[["player", "change", "rank_before"]].to_numpy().tolist() == [
        ["Ann", 5, 1],
        ["Bob", -5, 2],
    ]
    assert found.changes.finding == (
        "The top ten keep their places. Of 2 active players, it raises 1 and lowers 1. A typical change is 5 points."
    )
    assert found.top.table[["player", "before", "after"]].to_numpy().tolist() == [
        ["Ann", 1510, 1515],
        ["Bob", 1490, 1485],
    ]
    assert len(found.comparison.players) == 4


def test_the_top_ten_shows_who_enters_and_who_leaves():
    """P11 is 5 behind P10, and beats an equal: +2 with K = 4, and +10 with K = 20. The others draw with equals."""
    ratings = [*range(2000, 1900, -10), 1905]
    players = ["player,rating", *(f"P{i},{rating}\nQ{i},1000" for i, rating in enumerate(ratings, 1)), "Equal,1905"]
    games = ["white,black,result", *(f"P{i},Q{i},1" for i in range(1, 11)), "P11,Equal,1"]
    found = rk.assess(rk.read_history("\n".join(games), "\n".join(players)), ELO.amend(k=4), ELO)
    assert found.top.table["player"].tolist()[-2:] == ["P11", "P10"]
    assert found.top.finding == "The leader stays the same. 1 player enters the top ten."


def test_it_speaks_of_the_group_that_the_reform_is_about():
    read = pool(0, 200, growth=100)
    found = rk.assess(read, ELO, ELO.amend(k_junior=60))
    players = found.changes.table.merge(read.people, on="player")
    gain = players["change"][(2025 - players["birth_year"] <= 18) & (players["games"] >= 30)].mean()
    assert f"Juniors with 30 games or more gain {gain:.0f} points on average." in found.changes.finding


def test_the_share_is_of_the_model_s_gain_on_the_same_games():
    read = pool(0, 400, home=80)
    found = rk.assess(read, ELO, ELO.amend(advantage=40))
    model = rk.benchmark(read, ELO).forecasts
    scored, results = ~np.isnan(model), read.games["result"].to_numpy()

    def loss(expected):
        return -(results * np.log(expected) + (1 - results) * np.log(1 - expected))[scored].sum()

    current, reform = (loss(run.forecasts["expected"].to_numpy()) for run in found.runs)
    share = (current - reform) / (current - loss(model))
    assert found.share == pytest.approx(share, rel=1e-3)
    assert f"about {round(share, 1):.0%} of the possible improvement" in found.forecasts.finding


def test_no_share_is_given_of_a_gain_that_may_be_chance():
    found = rk.assess(pool(0, 20), ELO.amend(k=45), ELO)
    assert found.benchmark.estimate.value > -4 / 1.96 * (found.benchmark.high - found.benchmark.estimate.value)
    assert found.share is None
    assert "model" not in found.forecasts.finding


def test_a_solved_problem_is_told_from_a_caused_one_with_both_figures():
    read = pool(0, 200, newcomers_over=300, young=0)
    mended = rk.assess(read, ELO, ELO.amend(start=1800))
    before, after = (rk.checkup(read, run.book).answers["newcomers"].estimate.value for run in mended.runs)
    assert mended.alarms.finding.startswith("It solves all of today's problems. It causes no new problem.")
    assert abs(after) < 0.5
    figures = f"Newcomers. Solved. Today: underrated by {before:.0f} points. With the change: rated correctly."
    assert figures in mended.alarms.finding
    assert mended.forecasts.high < 0
    assert "It causes 2 new problems." in rk.assess(read, ELO.amend(start=1800), ELO).alarms.finding


def test_an_advantage_is_judged_under_both_books_if_one_has_it():
    read = pool(0, 200, home=60)
    unsaid = rk.read_history(read.games[["date", "player1", "player2", "result"]], read.players)
    assert rk.assess(unsaid, ELO, ELO.amend(advantage=60)).alarms.facts["solved"] == 1


def test_a_dated_reform_is_judged_from_its_day():
    found = rk.assess(pool(1, 400, begin=2018, **DEFLATING), "fide@2022-01-01", "fide-2024")
    assert {answer.scope.since.isoformat() for answer in (found.alarms, found.inflation, found.forecasts)} == {
        "2024-03-04"
    }
    assert "Yearly rise or fall. Eased" in found.alarms.finding
    assert "higher" in found.inflation.finding


def test_level_and_swings_by_hand():
    read = pool(0, turnover=0)
    shifted = rk.assess(read, ELO, ELO.convert("2024-01-01", shift=50)).inflation
    assert (
        shifted.finding
        == "The average rating of active players is 50 points higher. Ratings jump about as much as today."
    )
    swings = rk.assess(read, ELO.amend(k=1), ELO.amend(k=2)).inflation
    assert not swings.clear
    assert swings.facts["swing"] == pytest.approx(100, abs=2)


def test_lost_ratings_come_first_and_nobody_is_named():
    fide = rk.load_rules("fide")
    found = rk.assess(rk.sample("fide"), fide, fide.amend("2025-01-01", floor=1800))
    lost = found.changes.table.query("before.notna() and after.isna()")
    assert found.changes.finding.startswith(f"{len(lost)} players become unrated")
    assert found.finding.startswith(f"{len(lost)} players become unrated")
    assert not any(name in repr(found) for name in rk.sample("fide").people["player"])


def test_lists_are_kept_apart():
    read = rk.read_history("white,black,result,list\nA,B,1,rapid\nC,D,1,rapid\nA,B,0,blitz")
    finding = rk.assess(read, ELO, ELO.amend(k=30)).changes.finding
    assert "Of 4 active players, it raises 2 and lowers 2." in finding
    assert finding.endswith("List: rapid. On other lists, 2 ratings change (blitz: 2).")


def test_a_reform_with_no_games_yet_says_so():
    found = rk.assess(pool(0), ELO, ELO.amend("2030-07-01", k=60))
    assert not found.table["clear"].any()
    assert "no such games" in found.forecasts.finding
    assert "All of these games" in found.alarms.finding


@pytest.mark.parametrize(
    ("sample", "book", "reform"),
    [("hand", "elo", "elo"), ("capital", "capital", "elo"), ("fshr", "fshr", "glicko2"), ("league", "league", "elo")],
)
def test_any_two_books_are_assessed(sample, book, reform):
    found = rk.assess(rk.sample(sample), book, reform)
    assert found.table["question"].tolist() == ["changes", "forecasts", "alarms", "inflation"]
    assert all(text.endswith(".") and "—" not in text for text in found.table["finding"])

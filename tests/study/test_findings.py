"""A study says what it looked at, and claims only what the data support."""

import json
import pickle
from datetime import date
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.study.charts import as_study, chart_spec
from ratingkit.study.games import Window, scored_games
from ratingkit.text.language import msg, speaking
from tests.making import history
from tests.pools import pool

ELO, FIDE = rk.load_rules("elo"), rk.load_rules("fide")
STEADY = {"growth": 0, "juniors": 0}
CLOSED = {"newcomers": 0, "leavers": 0}
LISTS = """
    date,white,black,result,list
    2026-01-01,A,B,1,standard
    2026-02-01,A,B,1,standard
    2026-03-01,A,B,1,standard
    2026-04-01,A,C,1,standard
    2026-05-01,A,C,1,standard
    2026-01-15,A,B,0,blitz
    2026-06-01,A,D,0,blitz
"""


def test_a_finding_is_a_str_that_follows_the_language():
    study = rk.levels(rk.replay(rk.sample("club"), ELO))
    finding = study.finding
    assert isinstance(finding, str) and json.dumps(finding).startswith('"The average')
    with speaking("ru"):
        for text in (
            study.finding,
            f"{finding}",
            str(msg("“{name}”", name=finding)),
            pickle.loads(pickle.dumps(study)).finding,
        ):
            assert "активных игроков" in text


def test_a_study_says_what_it_looked_at():
    run = rk.replay(history(LISTS), ELO)
    scope = rk.quality(run).scope
    assert (scope.list, scope.since, scope.until, scope.games) == ("standard", date(2026, 2, 1), date(2026, 5, 1), 4)
    assert str(scope).startswith("Checked on 4 games from 1 February 2026 to 1 May 2026. List: standard. Rules: “Elo”.")
    assert rk.quality(run, since="2026-03-01", until="2026-04-01").scope.games == 2
    assert rk.quality(run, list="blitz").scope.games == 2


@pytest.mark.parametrize(
    "make",
    [
        rk.quality,
        rk.calibration,
        rk.band_grid,
        rk.surprise,
        rk.balance,
        rk.levels,
        lambda run, **window: rk.compare(run.history, FIDE, FIDE.amend(k=30), **window).forecast,
        lambda run, **window: as_study(rk.sweep(run.history, FIDE, k=[10, 30], **window)),
        lambda run, **window: rk.tune(run.history, FIDE, **window),
    ],
)
def test_every_study_takes_a_list_and_days(make):
    run = rk.replay(rk.sample("fide"), FIDE)
    study = make(run, list="rapid", since="2024-06-01", until="2026-03-31")
    assert date(2024, 6, 1) <= study.scope.since < study.scope.until <= date(2026, 3, 31)
    assert study.finding.endswith("List: rapid.") and type(study.clear) is bool
    for wrong in ({"list": "bullet"}, {"since": "2026-01-02", "until": "2026-01-01"}, {"since": "soon"}):
        with pytest.raises(rk.InputError):
            make(run, **wrong)


def test_lists_are_not_pooled_and_players_are_people():
    comparison = rk.compare(history(LISTS), ELO, ELO.amend(k=40))
    assert comparison.by().table["players"].sum() == 3 and "List: standard." in comparison.by().finding
    assert comparison.by("list").table["players"].tolist() == [3, 3]
    assert "(standard: 3, blitz: 3)" in comparison.finding
    assert set(rk.compare(history(LISTS), ELO, ELO.amend(k=40), list="blitz").players["player"]) == {"A", "B", "D"}
    assert rk.sweep(history(LISTS), ELO, k=[20], warm_up=0)["games"].tolist() == [5]


def test_players_are_taken_as_they_were_at_the_game():
    games = "date,white,black,result\n2016-01-01,A,B,1\n2026-01-01,B,A,1"
    run = rk.replay(history(games, "player,birth_year,rating,games\nA,2004,1500,7\nB,1980,1500,"), ELO)
    sides = scored_games([run], Window(warm_up=0)).sides()
    is_a = sides.player == run.history.find("A")
    assert [sides.age[is_a].tolist(), sides.games[is_a].tolist()] == [[12, 22], [7, 8]]
    assert [sides.rating[is_a].tolist(), sides.opponent_rating[is_a].tolist()] == [[1500, 1510], [1500, 1490]]
    table = rk.surprise(run, "age", since="2016-01-01", warm_up=0).table.set_index("group")
    assert table.loc[["0–18", "19–25"], "expected"].tolist() == approx([0.5, 1 / (1 + 10 ** (-20 / 400))])
    assert table.loc[["0–18", "19–25"], "actual"].tolist() == [1, 0]


def test_improving_juniors_are_found_by_their_age_at_the_game():
    study = rk.surprise(rk.replay(rk.simulate(300, 10, growth=150, mean=1500), ELO), "age")
    table = study.table.set_index("group")
    assert table["surprise"].idxmax() == "0–18"
    assert study.finding.startswith(f"Players aged 0–18 play {table['surprise']['0–18']:.0f} points better")
    assert (study.low, study.high) == (table["low"]["0–18"], table["high"]["0–18"])


def test_band_against_band_by_hand():
    # Five players of 1700 meet five of 1300 twice each. Each of the ten has two upsets in ten games.
    games = [
        f"A{a},B{b},{int(turn == 0 or (a != b and a != (b + 1) % 5))}"
        for turn in (0, 1)
        for a in range(5)
        for b in range(5)
    ]
    players = [f"{letter}{n},{rating}" for letter, rating in (("A", 1700), ("B", 1300)) for n in range(5)]
    run = rk.replay(history(["white,black,result", *games], ["player,rating", *players]), ELO.amend(k=0))
    study = rk.band_grid(run, warm_up=0)
    assert study.table[["own", "against", "games"]].to_numpy().tolist() == [[1200, 1600, 50], [1600, 1200, 50]]
    # A score of 0.8 is a gap of 400 × log₁₀(4) = 241, which is 159 short. Its error is 173.7 / √(50 × 0.16) = 61.4,
    # and Student's t for five players is 4.604. The ridge takes about 1% off both.
    row = study.table.iloc[1]
    assert [row["expected"], row["actual"]] == approx([10 / 11, 0.8])
    assert [row["surprise"], row["high"] - row["surprise"]] == approx([-159.2, 4.604 * 61.4], rel=0.02)
    assert not study.clear
    assert "too few games" in study.finding
    assert chart_spec(study)["data"][0]["text"][1][0].startswith("−157 ±")


GROUPINGS = (
    rk.band_grid,
    rk.calibration,
    *(partial(rk.surprise, by=by) for by in ("age", "activity", "rating")),
)


@pytest.mark.parametrize("study", GROUPINGS)
def test_a_healthy_club_seldom_shows_a_clear_sign(study):
    assert sum(study(rk.replay(pool(seed, 100), ELO)).clear for seed in range(10)) <= 1
    tiny = study(rk.replay(pool(0, 4, years=1), ELO), since="2021-11-01")
    assert not tiny.clear
    assert "to tell" in tiny.finding


def test_sections_stretch_a_list_and_no_cause_is_named():
    study = rk.calibration(rk.replay(pool(1, 1000, sections=50), ELO))
    assert study.high < -0.15
    worth = 100 * (1 + study.estimate.value)
    assert (
        study.finding
        == f"Favourites score less than the rating gap promises. A gap of 100 points is really worth {worth:.0f}."
    )


def test_planted_faults_are_found():
    by_games = rk.surprise(rk.replay(pool(1, 100, newcomers_over=300), ELO), "activity")
    assert by_games.finding.startswith("Players who have had 0–9 games play")
    assert by_games.low > 100
    grid = rk.band_grid(rk.replay(pool(1, 1000, stretch=1.8), ELO))
    above = grid.table.query("clear and surprise > 0")
    assert grid.clear
    assert (above["own"] < above["against"]).all()


def test_lost_ratings_come_first():
    comparison = rk.compare(rk.sample("fide"), FIDE, FIDE.amend("2025-01-01", floor=1800))
    for study in (comparison, comparison.by(), comparison.movers(), comparison.crossings(1800)):
        assert study.finding.startswith("54 players become unrated")
    assert (
        "“1600–1799” the most players become unrated" in comparison.by().finding
        and "does better" not in comparison.by().finding
    )
    assert comparison.crossings(1800).table["status"][:54].eq("loses a rating").all()
    assert comparison.summary["lost"].tolist() == [54]
    assert rk.compare(rk.sample("fide"), comparison.runs[1].book, FIDE).finding.startswith(
        "54 more players have a rating"
    )


def test_a_gain_that_comes_from_settling_is_said_to():
    unrated, rated = (rk.simulate(100, 5, rated=rated, **STEADY, **CLOSED) for rated in (False, True))
    study = rk.compare(unrated, ELO, ELO.amend(k=32)).forecast
    assert "may still be settling" in study.finding and not study.clear
    assert study.table["early"][1] < study.table["late"][1]
    study = rk.compare(rated, ELO, ELO.amend(k=32)).forecast
    assert "settling" not in study.finding
    assert f"would have predicted these games {study.estimate.value:.2g}% worse" in study.finding


def test_tuned_values_are_judged_on_games_that_did_not_choose_them():
    club = rk.sample("club")
    tuned = rk.tune(club, ELO)
    assert "does not predict clearly better" in tuned.finding and not tuned.clear
    carried, typed = (
        rk.compare(club, ELO, book).forecast for book in (tuned.facts["book"], ELO.amend(**tuned.facts["values"]))
    )
    assert carried.scope.games == approx(0.3 * 7836, rel=0.01)
    for study in (carried, typed):
        assert not study.clear and "no clear difference" in study.finding and study.low <= 0 <= study.high
    assert not as_study(rk.sweep(club, ELO, k=[20, 50])).clear


def test_a_dated_reform_is_scored_from_its_day():
    club = rk.sample("club")
    assert rk.compare(club, ELO, ELO.amend("2026-07-01", k=32)).forecast.table["games"].tolist() == [768, 768]
    study = rk.compare(club, ELO, ELO.amend("2027-07-01", k=32)).forecast
    assert "no such games" in study.finding and not study.clear and rk.chart(study).data


def test_a_closed_pool_does_not_drift():
    run = rk.replay(rk.simulate(100, 3, 1, **STEADY, **CLOSED), ELO)
    levels, balance = rk.levels(run), rk.balance(run)
    assert levels.table["mean"].to_numpy() == approx(run.history.listed["rating"].mean())
    assert not levels.clear and not balance.clear and not balance.table["change"].any()


@pytest.mark.parametrize("since", [None, "2024-02-15"])
def test_levels_and_the_balance_agree(since):
    run = rk.replay(rk.sample("fide"), FIDE)
    means = rk.levels(run, since=since).table["mean"]
    assert means.iloc[-1] - means.iloc[0] == approx(rk.balance(run, since=since).table["change"].sum())


def test_books_on_different_scales_are_compared_by_places():
    half, club = ELO.amend(scale=200, k=10), rk.sample("club")
    comparison = rk.compare(club, ELO, half)
    assert "different scales" in comparison.finding and "the same order" in comparison.finding
    assert not comparison.by().table["mean_places"].any() and not any(chart_spec(comparison)["data"][0]["y"])
    errors = rk.trial(ELO, half, runs=2, players=40, years=2).error.table.query("year == 2")["error"].tolist()
    assert errors[0] == approx(errors[1])
    for alike in (ELO.amend(cap=50), ELO.amend(expectation="league-table"), ELO.amend(advantage=100), ELO.amend(k=60)):
        assert rk.compare(club, ELO, alike).same_scale


@pytest.mark.parametrize(
    ("official", "pattern"),
    [
        (lambda ours: ours["rating"] + 0.3 * ours["games"] + 2, "ratings are lower"),
        (lambda ours: ours["rating"] + 0.3 * ours["games"] * (-1) ** ours["rank"], "grow with the number of games"),
        (lambda ours: ours["rating"] - 40 * (ours["player"] > "Invented 30"), "Only newcomers differ"),
    ],
)
def test_reconcile_says_when_no_reading_fits(official, pattern):
    read = rk.simulate(30, 2, newcomers=0.2)
    ours = rk.replay(read, ELO).ratings
    study = rk.reconcile(read, ELO, ours[["player"]].assign(rating=official(ours).astype(float).round()))
    assert "No other version" in study.finding and pattern in study.finding
    assert not study.clear and study.facts["best"] == ELO and not study.facts["values"]


@pytest.mark.parametrize(("k", "advice"), [(23, "try a larger K"), (16, "try a smaller K")])
def test_reconcile_points_to_another_k(k, advice):
    read = rk.simulate(40, 2)
    official = rk.replay(read, ELO.amend(k=k)).ratings[["player", "rating"]].round()
    assert advice in rk.reconcile(read, ELO, official).finding


@pytest.mark.parametrize("stretch", [0.8, 1.2])
def test_reconcile_names_no_k_under_a_book_that_has_none(stretch):
    read = rk.simulate(40, 2)
    ours = rk.replay(read, "glicko2").ratings
    official = ours[["player"]].assign(rating=(ours["start"] + stretch * (ours["rating"] - ours["start"])).round())
    finding = rk.reconcile(read, "glicko2", official).finding
    assert "check the rules that set how far a game moves a rating" in finding
    assert "K" not in finding


def test_reconcile_names_readings_that_tie():
    """A draw gives the favourite 20 × (0.5 − 0.64) = −2.8, which is −3 both to the nearest and away from zero."""
    read = rk.read_history("date,white,black,result\n2026-01-01,A,B,0.5", "player,rating\nA,1600\nB,1500")
    finding = rk.reconcile(read, ELO, "player,rating\nA,1597.0\nB,1503.0\nC,1500.5").finding
    assert "2 of 3 ratings match. Other versions fit as well" in finding


def test_a_slightly_wider_curve_is_another_scale_too():
    wider, club = ELO.amend(scale=480, k=24), rk.sample("club")
    comparison = rk.compare(club, ELO, wider)
    assert "different scales" in comparison.finding and "the same order" in comparison.finding
    assert comparison.forecast.finding.endswith("makes the same predictions.")
    assert rk.trial(ELO, wider, runs=5, players=30, years=1).error.estimate == (0, 0, 0)
    for alike in (ELO.amend(scale=410), ELO.amend(expectation="linear", linear_span=870)):
        assert rk.compare(club, ELO, alike).same_scale


def test_a_study_that_cannot_be_made_says_why():
    club = rk.sample("club")
    with pytest.raises(rk.InputError, match="takes a run"):
        rk.surprise(club)
    with pytest.raises(rk.InputError, match="on one list"):
        rk.checkup(club, ELO, list="blitz")
    with pytest.raises(rk.InputError, match="Choose other dates"):
        rk.levels(rk.replay(club, ELO), since="2040-01-01")
    with pytest.raises(rk.InputError, match="cannot be followed over the years"):
        rk.balance(rk.replay(rk.read_history("white,black,result\nA,B,1-0"), ELO))


def test_one_format_needs_no_brackets():
    assert set(rk.simulate(20, 1, formats="swiss").games["format"]) == {"swiss"}


def test_reconcile_takes_a_list():
    study = rk.reconcile(history(LISTS), ELO.amend(k=0), "player,rating\nA,1500\nB,1500\nD,1500", list="blitz")
    assert study.finding == "3 of 3 ratings match." and study.clear and study.scope.games == 2


def test_a_dated_reform_starts_a_month_into_the_simulation():
    usual, from_june = (
        rk.trial(ELO, ELO.amend("2027-07-01", k=60), runs=2, players=30, years=2, **begin).error
        for begin in ({}, {"begin": "2027-06-01"})
    )
    assert usual.table["error"].tolist() == from_june.table["error"].tolist()
    assert usual.estimate.value != 0
    assert "a month before the reform of 1 July 2027" in usual.finding


def test_a_pool_that_runs_out_says_so():
    trial = rk.trial(ELO, runs=2, players=60, years=10, newcomers=0, leavers=0.5)
    assert (
        "too few players are left" in trial.error.finding
        and "too few players are left" in trial.drift.finding
        and not trial.error.clear
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rk.trial("fide", players=20, sitters=200), "200 would game the rules"),
        (lambda: rk.simulate(begin="9998-01-01"), "by the year 8999"),
        (lambda: rk.simulate(activity=100), "activity cannot be 100"),
        (lambda: rk.simulate(spread=-1), "spread cannot be"),
        (lambda: rk.simulate(20.5), "whole number"),
        (lambda: rk.simulate(growth=np.nan), "growth cannot be"),
        (lambda: rk.simulate(pd.DataFrame({"name": ["A"]})), "column of players"),
        (lambda: rk.trial("capital"), "no predictions"),
        (lambda: rk.band_grid(rk.replay(rk.sample("club"), ELO), step=1), "over 100 rating levels"),
        (lambda: rk.calibration(rk.replay(rk.sample("club"), ELO), step=0), "width of a rating level"),
        (lambda: rk.simulate(scores=[(1, 1)]), "at least one win"),
        (lambda: rk.simulate(scores=[1, 2]), "pairs of numbers"),
        (lambda: rk.trial(like=rk.sample("hand")), "at least 30"),
    ],
)
def test_what_cannot_be_done_gets_a_message(call, words):
    with pytest.raises(rk.InputError, match=words):
        call()


def test_activity_is_events_a_month():
    games = rk.simulate(120, 1, activity=10, **CLOSED).games
    entries = games.melt("event", ["player1", "player2"]).drop_duplicates(["event", "value"])
    assert len(entries) / 120 / 12 == approx(10, rel=0.1)


def test_one_edited_row_does_not_change_a_tables_step():
    table = rk.make_table("logistic", 5)
    table.loc[1, "percent"] = 54
    # The row runs from 18 to 52.
    assert len(rk.table_against_curve(table).facts["differing"]) == 35
    assert (
        "is Elo's usual curve (400)" in rk.table_origin(table).finding and "35 of 900" in rk.table_origin(table).finding
    )


def test_two_books_with_one_title_get_a_bar_each():
    reforms = [ELO.amend(k=k).titled("Ours") for k in (30, 40)]
    comparison = rk.compare(rk.sample("club"), ELO, *reforms)
    study = comparison.by()
    traces = chart_spec(study)["data"]
    assert [trace["name"] for trace in traces] == ["Ours", "Ours (2)"]
    assert [y for trace in traces for y in trace["y"]] == approx(study.table["mean_change"].tolist(), abs=1e-6)
    assert (
        len(chart_spec(comparison.forecast)["data"])
        == len(chart_spec(comparison.path(comparison.players["player"][0]))["data"])
        == 3
    )


def test_a_sweep_and_a_tuning_carry_no_reforms_name():
    book, club = ELO.amend(k=30).titled("Ours"), rk.sample("club")
    swept = rk.sweep(club, book, k=[10, 30])
    for study in (as_study(swept), rk.tune(club, book)):
        assert "Ours" not in f"{study.finding}{study.table}{chart_spec(study)}"
    assert pd.read_parquet(BytesIO(swept.to_parquet())).equals(swept)


def test_ways_to_start_keep_the_rules_in_force():
    read, current = history("date,white,black,result\n2019-01-01,A,B,1\n2021-01-01,C,D,1"), ELO.amend(k=38)
    players = rk.compare_starts(read, current.amend(k=46), "2020-01-01", book=current).players
    assert players.query("player in ('A', 'C')")["after"].tolist() == [1523, 1523, 1519, 1523]

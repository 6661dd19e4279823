"""The lab finds what was planted, and its figures agree with single replays and with hand arithmetic."""

import math
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ratingkit as rk
from ratingkit.study.intervals import clustered_mean
from tests.making import history, samples

ELO = rk.load_rules("elo")
TWO = "date,player1,player2,result\n2026-01-01,A,B,1\n2026-01-02,A,B,="


def test_forecast_quality_by_hand():
    # The second game is forecast from 1700 against 1300, at 10/11.
    row = rk.sweep(history(TWO), ELO, k=[400]).iloc[0]
    assert row["log_loss"] == approx((math.log(2) - math.log(10 / 121) / 2) / 2)
    assert row["brier"] == approx((0.25 + (10 / 11 - 0.5) ** 2) / 2)
    assert row["jump"] == approx((200 + 400 * (10 / 11 - 0.5)) / 2)
    assert rk.sweep(history(TWO), ELO, k=[400], warm_up=0.5)["log_loss"][0] == approx(-math.log(10 / 121) / 2)
    assert rk.sweep(history(TWO), ELO, k=[10_000], warm_up=0.5)["log_loss"][0] == approx(-math.log(0.999 * 0.001) / 2)


@pytest.mark.parametrize("book", [name for name in rk.BOOKS if not rk.load_rules(name).formula_rules] + ["formula"])
@settings(max_examples=4)
@given(st.integers(0, 1000), st.sampled_from([0, 0.3]), st.sampled_from([None, "2022-09-30"]))
def test_a_sweeps_row_is_a_single_replay(book, seed, warm_up, on):
    read, rules = rk.simulate(30, 1, seed), rk.load_rules(book)
    keys = {
        "elo": {"k": [8, 40], "cap": [None, 100], "floor": [1750], "advantage": [30]},
        "capital": {"factor": [1, 2]},
        "glicko2": {"tau": [0.3, 1]},
        "fshr": {"k_scale": [0.5, 1]},
    }.get(book, {"k": [8, 40]})
    for row in rk.sweep(read, rules, on=on, warm_up=warm_up, **keys).to_dict("records"):
        run = rk.replay(read, rules.amend(**{key: None if pd.isna(row[key]) else row[key] for key in keys}), on)
        single = rk.quality(run, warm_up=warm_up).table.iloc[0]
        assert [row[name] for name in ("log_loss", "brier", "games")] == approx(
            single[["log_loss", "brier", "games"]].tolist(), nan_ok=True
        )


def test_every_executor_gives_the_same_figures():
    distributed = pytest.importorskip("distributed")
    read = rk.sample("hand")

    def figures(executor):
        trial = rk.trial("elo", runs=2, players=20, years=1, executor=executor)
        return rk.sweep(
            read, ELO.amend(period="month"), k=[10, 20, 30], executor=executor
        ).to_numpy().tolist(), trial.error.table["error"].tolist()

    expected = figures(None)
    with ThreadPoolExecutor(1) as threads, ProcessPoolExecutor(1, get_context("spawn")) as processes:
        assert figures(threads) == figures(processes) == expected
    with distributed.Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert figures(cluster.get_executor()) == expected


def test_long_work_reports_and_stops():
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done == 2:
            raise rk.Cancelled

    with pytest.raises(rk.Cancelled):
        rk.sweep(rk.sample("league"), "league", k=range(1, 41), progress=progress)
    assert seen == [(0, 40), (1, 40), (2, 40)]


def test_who_gains_by_hand():
    read = history("date,player1,player2,result\n2026-01-01,A,B,1", "player,rating,club\nA,1500,N\nB,1500,S\nC,1515,S")
    comparison = rk.compare(read, ELO, ELO.amend(k=40))
    assert comparison.players[["player", "change", "rank_change"]].to_numpy().tolist() == [
        ["C", 0, -1],
        ["A", 10, 1],
        ["B", -10, 0],
    ]
    assert str(comparison.finding) == "2 ratings of 3 change: A gains most (+10.0), B loses most (−10.0)."
    assert comparison.by("club").table["mean_change"].tolist() == [10, -5]
    assert comparison.crossings(1520).table[["player", "status"]].to_numpy().tolist() == [["A", "rises above"]]
    assert comparison.crossings(top=1).table["player"].tolist() == ["C", "A"]
    assert comparison.path("A").table["rating"].tolist() == [1510, 1520]
    assert "begins on 1 January 2027" in rk.compare(read, ELO, ELO.amend("2027-01-01", k=40)).finding
    assert "Largest rating gap that counts" in rk.compare(read, ELO, ELO.amend(cap=400)).finding
    starts = rk.compare_starts(read, ELO.amend(k=40), "2026-02-01", on="2026-02-01", shift=3)
    assert starts.players.query("player == 'A'")["change"].tolist() == [10, 0, 3]


def test_the_balance_by_hand():
    games = "date,player1,player2,result\n2025-01-01,A,B,1\n2027-06-01,A,C,="
    table = rk.balance(rk.replay(history(games, "player,rating\nC,1510"), ELO)).table
    # B leaves 10 under the mean, and A is left alone. Then C comes at the same 1510.
    assert table.iloc[2][["newcomers", "leavers", "unequal_k", "change"]].tolist() == [0, 10, 0, 10]
    games = "date,player1,player2,result\n2025-01-01,A,B,1\n2025-12-01,A,B,=\n2027-06-01,A,C,="
    table = rk.balance(rk.replay(history(games, "player,rating\nC,1800"), ELO)).table
    # C comes 300 over the mean, among three.
    assert table.iloc[2][["newcomers", "leavers", "unequal_k", "mean"]].tolist() == approx([100, 0, 0, 1600])


def test_it_finds_the_curve_that_made_the_results():
    curves = {"logistic": "logistic", "flat": lambda gap: 1 / (1 + 10 ** (-gap / 600)), "linear": "linear"}
    strengths = pd.DataFrame({"player": [f"P{n}" for n in range(200)], "rating": np.linspace(1000, 2600, 200)})
    for planted, curve in enumerate(curves.values()):
        read = rk.simulate(strengths, 8, 1, curve=curve, newcomers=0, leavers=0, activity=1, formats=["knockout"])
        assert rk.sweep(read, ELO.amend(k=0), expectation=list(curves.values()))["log_loss"].idxmin() == planted


def test_it_finds_a_known_inflation():
    read = rk.simulate(60, 4, 2, newcomers=0, leavers=0, juniors=0, activity=1)
    run = rk.replay(read, ELO.adjust("Gift", lambda table: 12), on="2025-12-31")
    assert rk.balance(run).table["own_rules"].tolist() == [12] * 4
    assert "Your own rules" in rk.balance(run).finding
    assert np.diff(rk.levels(run).table["mean"][11::12]) == approx(12, abs=3)
    trial = rk.trial(
        ELO, ELO.adjust("Gift", lambda table: 12), runs=3, players=40, years=3, newcomers=0, leavers=0, juniors=0
    )
    assert np.diff(trial.drift.table.query("year == 3")["drift"]) == approx(36)


def test_it_finds_an_underrated_cohort():
    run = rk.replay(rk.simulate(300, 4, 3, growth=150, newcomers=0), ELO)
    study = rk.surprise(run, "role")
    assert "“junior” play" in study.finding
    assert study.table.set_index("group")["low"]["junior"] > 20


def test_with_no_true_difference_the_interval_covers_zero_in_about_95_percent():
    covered = []
    for seed in range(200):
        # Among equals, forecasts that err by as much in opposite directions are equally good.
        read = rk.simulate(
            pd.DataFrame({"player": list("ABCDEFGHIJKL"), "rating": 1500}), 3, seed, newcomers=0, leavers=0, activity=1
        )
        row = rk.compare(read, ELO.amend(k=0, advantage=50), ELO.amend(k=0, advantage=-50)).forecast.table.iloc[1]
        covered.append(row["loss_low"] <= 0 <= row["loss_high"])
    assert 0.91 <= np.mean(covered) <= 0.99


def test_the_interval_is_wide_when_games_of_an_event_go_together():
    shared = np.random.default_rng(1).normal(size=20).repeat(100)
    by_event, by_game = (
        np.ptp(clustered_mean(shared, events)) for events in (np.arange(20).repeat(100), np.arange(2000))
    )
    assert by_event > 7 * by_game
    assert "no clear difference" in rk.compare(rk.sample("hand"), ELO, ELO.amend(k=21)).forecast.finding


def test_a_trial_says_why_it_lacks_a_column_that_the_real_results_have():
    with pytest.raises(rk.InputError, match=r'(?s)fail on invented games.*"importance"'):
        rk.trial("fifa")


def test_a_trial_shows_settling_and_both_abuses():
    generous = ELO.amend(cap=100)
    trial = rk.trial(ELO, generous, runs=3, players=60, years=4, farmers=2, sitters=2)
    gains = trial.abuse.table["gain"].tolist()
    assert gains[1] > 50 and gains[2] > gains[0] + 100
    errors = trial.settling.table.query("book == @ELO.label")["error"]
    assert errors.iloc[0] > errors.iloc[4]


def test_a_simulation_is_seeded_and_takes_a_list_as_the_truth():
    assert rk.simulate(20, 1, 5).games.equals(rk.simulate(20, 1, 5).games)
    ratings = rk.replay(rk.sample("hand"), ELO).ratings
    assert rk.simulate(ratings, 1, newcomers=0).truth["strength"].tolist() == ratings["rating"].tolist()


def test_the_facts_about_the_printed_tables():
    assert rk.table_against_curve("league-table", "normal").facts["differing"] == list(range(555, 900))
    assert rk.table_against_curve("backgammon-table", "fide-table").facts["differing"] == [735]
    assert rk.table_against_curve("backgammon-table", "normal", width=2000 / 7).facts["differing"] == [
        54,
        343,
        344,
        358,
        392,
        620,
        735,
    ]
    assert len(rk.table_against_curve("backgammon-table", "normal").facts["differing"]) == 109
    logistic = rk.table_against_curve("backgammon-table", "logistic")
    assert "gap of 560, by 1.83" in logistic.finding
    assert logistic.table.iloc[400][["table", "curve"]].tolist() == approx([92, 90.9], abs=0.05)
    assert "bell curve (285.7)" in rk.table_origin("backgammon-table").finding


def test_a_made_table_serves_as_a_rule():
    made = rk.make_table("normal", 5)
    assert ELO.amend(expectation=made)["expectation"][:-1] == ELO.tables["league-table"]


def test_on_football_the_tuned_rules_win_on_held_out_years(real_data):
    tuned = rk.tune(rk.read_history(real_data / "football/results.csv"), ELO, "k", "advantage")
    assert tuned.high < 0 and tuned.facts["book"]["advantage"] > 50


def test_reconcile_names_the_rounding():
    # Toward zero, a first win of 3.5 is 3, a second of 3.44 is 3, and a draw of −0.06 is 0.
    study = rk.reconcile(
        history(TWO + "\n2026-01-03,C,D,1\n2026-01-04,C,D,1"),
        ELO.amend(k=7, rounding="half-away"),
        "ФИО;Рейтинг\na;1503\nB;1497\nC;1506\nD;1494\nE;1400",
    )
    assert study.finding.startswith(
        "0 of 5 ratings match. With “Rounding: drop the fraction (8.9 → 8)”, 4 of 5 ratings match. Players who"
    )
    assert study.table.set_index("player").loc[["A", "E"], "status"].tolist() == ["differs", "only official"]
    assert study.facts["best"]["rounding"] == "toward-zero"


def test_a_correction_moves_others_indirectly():
    games = "date,player1,player2,result\n2026-01-01,A,B,{}\n2026-01-02,A,C,1\n2026-01-02,D,E,1"
    table = rk.corrections(history(games.format(1)), history(games.format(0)), ELO).table
    assert dict(zip(table["player"], table["status"], strict=True)) == {
        "A": "directly",
        "B": "directly",
        "C": "indirectly",
    }


@pytest.mark.parametrize("book", rk.BOOKS)
def test_every_study_has_a_finding_and_a_chart(book):
    read, rules = rk.sample(samples()[book]), rk.load_rules(book)
    comparison = rk.compare(read, rules, rules.convert(read.games["date"][len(read.games) // 2], factor=1.1))
    run = comparison.runs[1]
    results = [
        run,
        comparison,
        comparison.movers(),
        comparison.by(),
        comparison.by("activity"),
        rk.balance(run),
        rk.levels(run),
    ]
    results += [comparison.forecast, rk.calibration(run), rk.band_grid(run)] if book != "capital" else []
    for result in results:
        assert str(result.finding).endswith(".") and rk.chart(result).layout.title.text and rk.chart(result).data
    table = rk.balance(run).table
    assert table.iloc[:, 2:-2].sum(axis=1).to_numpy() == approx(table["change"], abs=1e-6)


def test_names_stay_text_in_a_chart():
    figure = rk.chart(rk.replay(history("white,black,result\n<b>x</b>,007,1"), ELO))
    assert figure.data[0].y == ("&lt;b&gt;x&lt;/b&gt;", "007") and figure.layout.yaxis.type == "category"


def test_a_corrected_notice_is_a_changed_game():
    before, after = (f"white,black,result,notice_hours\nA,B,+-,{hours}" for hours in (72, 2))
    assert rk.corrections(before, after, "league").table["status"].tolist() == ["directly"] * 2


@pytest.mark.parametrize(
    "study",
    [
        lambda: rk.balance(rk.replay(history(TWO), ELO), list="nonsense"),
        lambda: rk.band_grid(rk.replay(history("white,black,result,format\nA + B,C + D,1,team"), ELO)),
        lambda: rk.surprise(rk.replay(history("white,black,result"), ELO), "activity"),
        lambda: rk.replay(history(TWO), ELO, on=pd.NaT),
        lambda: rk.simulate(seed=-1),
    ],
)
def test_a_study_that_cannot_be_made_says_so(study):
    with pytest.raises(rk.InputError):
        study()


def test_calibration_beside_a_decision():
    read = history("date,white,black,result\n2026-01-02,A,B,1", "player,rating,date\nA,1900,\nB,1500,2026-01-01")
    assert rk.calibration(rk.replay(read, ELO)).table["expected"].tolist() == approx([10 / 11])


def test_a_run_against_itself_forecasts_no_differently():
    run = rk.replay(rk.sample("club"), "elo")
    study = rk.quality(run, run)
    assert study.table["loss_change"][1] == 0
    assert "makes the same predictions" in str(study.finding)


def test_bands_of_surprise_rise():
    read = history(["white,black,result", *["A,B,1"] * 12, *["A,C,1"] * 2])
    assert rk.surprise(rk.replay(read, "elo"), "activity").table["group"].tolist() == ["0–9", "10–29"]

"""Which rules predict better, and which values: `quality`, `tune` and `sweep`."""

import math
from datetime import date

import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.study.quality import better_or_worse
from tests.making import history
from tests.pools import pool

ELO = rk.load_rules("elo")


@pytest.mark.parametrize(
    ("percent", "words"),
    [
        (-1.26, "1.3% better"),
        (12.4, "12% worse"),
        (0.1, "0.1% worse"),
        (-0.099, "about the same"),
        (-0.0, "about the same"),
    ],
)
def test_a_change_has_two_digits_or_none(percent, words):
    assert str(better_or_worse(percent)) == words


def test_books_side_by_side_are_scored_on_the_same_games():
    read = history("date,white,black,result\n2026-01-01,A,B,1\n2026-02-01,A,B,1")
    study = rk.compare(
        read, ELO.amend(k=0), ELO.amend(k=400), ELO.amend(k=0).amend("2026-02-01", k=400), warm_up=0
    ).forecast
    # Only the second game counts. K 400 predicts it from 1700 against 1300, at 10/11, and the others at a half.
    assert study.table["games"].tolist() == [1, 1, 1]
    assert study.table["log_loss"].tolist() == approx([math.log(2), math.log(1.1), math.log(2)])
    assert "Only the games from 1 February 2026 count" in study.finding


def test_the_recent_figure_is_that_of_the_last_three_games_in_ten():
    days = (f"2026-01-{day:02},A,B,{int(day > 7)},Cup {day}" for day in range(1, 11))
    read = history("\n".join(["date,white,black,result,event", *days]))
    # An advantage of 400 predicts 10/11 where the current rules predict a half, and A wins the last three.
    still = ELO.amend(k=0)
    recent = 100 * (math.log(1.1) / math.log(2) - 1)
    whole = 100 * ((3 * math.log(1.1) + 7 * math.log(11)) / 10 / math.log(2) - 1)
    study = rk.compare(read, still, still.amend(advantage=400), warm_up=0).forecast
    assert (study.estimate.value, study.facts["recent"].value) == approx((whole, recent))
    late = rk.compare(read, still, still.amend("2026-01-09", advantage=400), warm_up=0).forecast
    assert (late.scope.games, late.facts["recent"].value) == (2, approx(recent))


def test_a_clear_gain_is_one_sentence_with_two_figures():
    study = rk.compare(pool(0), ELO.amend(k=100), ELO.titled("K = 20")).forecast
    whole, recent = -study.estimate.value, -study.facts["recent"].value
    assert (
        study.finding
        == f"“K = 20” would have predicted these games {whole:.2g}% better, and recent games {recent:.2g}% better."
    )


def test_a_tuned_book_has_one_recent_figure_whether_it_is_sent_or_typed():
    # The split falls within an evening.
    read, book = pool(0, 70), ELO.amend(k=100)
    tuning = rk.tune(read, book)
    assert tuning.book is tuning.facts["book"]
    assert tuning.values == {"k": tuning.book["k"]}
    for reform in (tuning.book, book.amend(**tuning.values)):
        assert rk.compare(read, book, reform).forecast.facts["recent"] == tuning.estimate


def test_a_tuning_splits_inside_its_window():
    read = pool(0)
    games = int((read.games["date"] >= "2025-01-01").sum())
    tuning = rk.tune(read, ELO, "k", since="2025-01-01")
    assert tuning.table["games"].tolist() == approx([0.7 * games] * 2 + [0.3 * games] * 2, abs=1)
    assert date(2025, 8, 15) < tuning.book.fitted_until < date(2025, 10, 1)


def test_a_value_on_its_sliders_limit_is_said_to_be():
    read = history("\n".join(["white,black,result", *(f"A{n},B{n},{int(n % 10 > 0)}" for n in range(100))]))
    # Nine wins in ten are worth 382 points.
    tuning = rk.tune(read, ELO, "advantage")
    assert tuning.values == {"advantage": 200}
    assert "= 200 is at the end of its slider" in tuning.finding


@pytest.mark.parametrize("keys", [["advantage"], ["k", "advantage"]])
def test_a_key_that_changes_no_prediction_keeps_its_value(keys):
    read = rk.read_history(pool(0).games.assign(neutral=True))
    tuning = rk.tune(read, ELO.amend(k=100, advantage=30), *keys)
    assert tuning.book["advantage"] == 30
    assert (tuning.book["k"] < 100) == ("k" in keys)
    assert "has no effect on these games" in tuning.finding
    assert "limit" not in tuning.finding


def test_rules_that_nothing_beats_keep_their_history():
    # The ratings are true and never move until the last year, so no K does better on the earlier games.
    rows = (f"{2000 + n // 4}-01-0{1 + n % 4},A,B,0.5" for n in range(40))
    book = ELO.amend(k=0).amend("2009-01-01", k=60)
    tuning = rk.tune(history("\n".join(["date,white,black,result", *rows])), book, "k")
    assert tuning.book.differences(book).empty


def test_a_sweep_and_a_trial_have_a_finding_and_a_scope():
    swept = rk.sweep(rk.sample("hand"), ELO, k=[10, 20], warm_up=0)
    assert "has the smallest prediction error" in swept.finding
    assert swept.scope.games == 6
    trial = rk.trial(ELO, runs=2, players=20, years=1)
    assert "a typical rating ends" in trial.finding
    assert "2 repeats" in str(trial.scope)


def test_a_sweep_with_no_best_row_says_why():
    assert "no predictions" in rk.sweep(rk.sample("capital"), "capital", factor=[1, 2]).finding
    assert "none is best" in rk.sweep(rk.sample("hand"), ELO, cap=[900, 1000]).finding

"""Studies of a book whose keys are its author's own. Written as plain Elo, it must give Elo's figures."""

import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.study.charts import as_study

ELO = rk.load_rules("elo")


@pytest.fixture(scope="module")
def book():
    lines = {"expected": "LOGISTIC(gap, width)", "change": "pace * (score - expected)"}
    return rk.load_rules("formula").rewrite(values={"k": None, "pace": 20, "width": 400}, game=lines)


def test_a_sweep_and_a_tuning_take_the_authors_values(book):
    club = rk.sample("club")
    swept = rk.sweep(club, book, pace=[10, 40])
    assert swept.iloc[:, 1:].to_numpy() == approx(rk.sweep(club, ELO, k=[10, 40]).iloc[:, 1:].to_numpy())
    assert "pace = 40" in as_study(swept).finding and rk.chart(swept).data
    tuned = rk.tune(club, book, "pace")
    highest = book.rule("pace").range[1]
    assert tuned.facts["book"]["pace"] == approx(min(highest, rk.tune(club, ELO).facts["book"]["k"]), abs=3)
    assert set(rk.tune(club.until("2022-06-30"), book).facts["values"]) == {"pace", "width"}


def test_reconcile_finds_the_period(book):
    read = rk.simulate(20, 1)
    official = rk.replay(read, ELO.amend(period="event")).ratings[["player", "rating"]].round(1)
    assert rk.reconcile(read, book, official).facts["values"] == {"period": "event"}


def test_a_trial_and_the_balance_agree_with_elo(book):
    silent = book.rewrite(game={"expected": None, "change": "pace * (score - LOGISTIC(gap, width))"})
    errors = rk.trial(ELO, book, silent, runs=1, players=30, years=1).error.table.query("year == 1")["error"].tolist()
    assert errors == approx([errors[0]] * 3)
    ours, elos = (rk.balance(rk.replay(rk.sample("club"), rules)).table for rules in (book, ELO))
    assert ours.to_numpy() == approx(elos.to_numpy(), abs=1e-6)


def test_a_periods_bonus_is_not_put_down_to_newcomers(book):
    generous = book.amend(period="month").rewrite(period={"new_rating": "rating + SUM(change) + 3"})
    games = "date,white,black,result\n2026-01-05,A,B,1\n2026-02-05,A,B,0"
    row = rk.balance(rk.replay(rk.read_history(games), generous)).table.iloc[0]
    assert (row["change"], row["newcomers"]) == approx((6, 0)) and row["own_rules"] == approx(6)


def test_a_wider_curve_is_another_scale(book):
    assert not rk.compare(rk.sample("club"), book, book.amend(pace=40, width=800)).same_scale

"""Expected values are worked by hand, or are FiveThirtyEight's."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.books.elo.sweep import can_sweep
from tests.making import history, rated

WIN = "player1,player2,result\nA,B,1-0"
TWO_WINS = "date,player1,player2,result\n2026-01-05,A,B,1-0\n2026-01-20,A,B,1-0"


def chance(gap):
    return 1 / (1 + 10 ** (-gap / 400))


def starts(a, b):
    return f"player,rating\nA,{a}\nB,{b}"


def test_the_textbook_example():
    assert rated(WIN, players=starts(1800, 2000))["A"] == approx(1815.19, abs=0.005)
    assert rated(WIN.replace("1-0", "0-1"), players=starts(1800, 2000))["A"] == approx(1795.19, abs=0.005)


@pytest.mark.parametrize(
    ("rules", "a", "b", "change"),
    [
        ({"expectation": "linear"}, 1585, 1500, 8),
        ({"expectation": "linear"}, 2000, 1500, 0),
        ({"expectation": "normal"}, 1700, 1500, 20 * (1 - 0.5 * (1 + math.erf(0.5)))),
        ({"expectation": "fide-table"}, 1503.4, 1500, 10),
        ({"expectation": "fide-table"}, 1503.5, 1500, 9.8),
        ({"expectation": "fide-table"}, 1500, 1503.5, 10.2),
        ({"expectation": [[0, 50], [100, 75]]}, 1600, 1500, 5),
        ({"expectation": lambda gap: min(1, max(0, 0.5 + gap / 1000))}, 1600.5, 1500, 20 * (0.5 - 0.1005)),
        ({"cap": 400}, 2400, 1500, 20 / 11),
        ({"cap": 400, "advantage": 100}, 1850, 1500, 20 / 11),
        ({"scale": 200}, 1700, 1500, 20 / 11),
        ({"k_bands": [[1600, 30], [1800, 10]]}, 1500, 1500, 15),
        ({"k_bands": [[1600, 30], [1800, 10]]}, 1799, 1799, 15),
        ({"k_bands": [[1600, 30], [1800, 10]]}, 1800, 1800, 5),
        ({"k_scale": 1.5}, 1500, 1500, 15),
        ({"k_new": 40}, 1500, 1500, 10),
        ({"k": 5, "rounding": "half-away"}, 1500, 1500, 3),
        ({"k": 5, "rounding": "half-even"}, 1500, 1500, 2),
        ({"k": 7, "rounding": "half-even"}, 1500, 1500, 4),
        ({"k": 7.9, "rounding": "toward-zero"}, 1500, 1500, 3),
    ],
)
def test_one_win(rules, a, b, change):
    assert rated(WIN, players=starts(a, b), **rules)["A"] - a == approx(change, abs=1e-9)


def test_a_new_player_has_their_own_k_until_enough_games():
    players = "player,rating,games\nA,1500,29\nB,1500,30"
    assert rated(WIN, players=players, k_new=40) == {"A": 1520, "B": 1490}
    assert rated(WIN, k_new=40) == {"A": 1520, "B": 1480}


def test_a_period_uses_its_opening_ratings_whatever_is_decided_meanwhile():
    assert rated(TWO_WINS)["A"] == approx(1510 + 20 * (1 - chance(20)))
    assert rated(TWO_WINS, period="month")["A"] == 1520
    assert rated(TWO_WINS, period="month", on="2026-01-30")["A"] == 1500
    assert rated(TWO_WINS, players="player,rating,date\nA,1900,2026-01-10", period="month")["A"] == 1920
    assert str(rk.replay(history(TWO_WINS), rk.load_rules("elo").amend(period="quarter")).on) == "2026-03-31"


def test_the_floor_raises_only_those_who_played():
    assert rated(WIN, players=starts(1000, 1000) + "\nC,900", floor=995) == {"A": 1010, "B": 995, "C": 900}


def test_a_neutral_game_has_no_advantage():
    games = "player1,player2,result,neutral\nA,B,1,yes\nC,D,1,no"
    assert rated(games, advantage=400) == approx({"A": 1510, "B": 1490, "C": 1500 + 20 / 11, "D": 1500 - 20 / 11})


def test_margins():
    games = "player1,player2,score1,score2\nA,B,3,1\nC,D,0,0"
    assert rated(games, margin="share") == {"A": 1505, "B": 1495, "C": 1500, "D": 1500}
    assert rated(games, margin="log")["A"] == approx(1500 + 10 * math.log(3))
    with pytest.raises(rk.InputError, match=r"row 2.*score1"):
        rated(WIN, margin="log")


def test_a_season_returns_a_share_unless_a_decision_came_between():
    games = "date,season,player1,player2,result\n2025-01-01,1,A,B,1\n2026-01-01,2,A,C,=\n2026-01-01,2,B,D,="
    found = rated(games, players="player,rating,date\nB,1600,2025-06-01", season_return=0.5, expectation="linear")
    assert found["A"] == approx(1505 - 20 * 5 / 850)
    assert found["B"] == approx(1600 - 20 * 100 / 850)


def test_teams_share_exactly_or_in_whole_points():
    games = "player1,player2,result,format\nA + B + C,D + E + F,1-0,team"
    assert rated(games)["C"] == approx(1500 + 10 / 3)
    assert [rated(games, rounding="half-away")[name] for name in "ABCDEF"] == [1504, 1503, 1503, 1496, 1497, 1497]


def test_printed_ratings_start_a_player_and_can_be_used_throughout():
    games = "player1,player2,result,rating1,rating2\nA,B,1,1900,1500\nA,B,1,1500,1500"
    assert rated(games, printed_ratings=True)["A"] == approx(1900 + 20 / 11 + 10)
    assert "1500 for A" in str(rk.replay(history(games), "elo").explain("A"))


def test_forfeits_and_byes_move_nothing_and_say_why():
    run = rk.replay(history("player1,player2,result\nA,B,+-\nA,B,--\nA,bye,\nA,B,*"), "elo")
    assert run.ratings["rating"].tolist() == [1500, 1500]
    assert run.unrated["reason"].tolist() == ["it was a forfeit", "neither player came", "there was no opponent"]


def test_fshr_example_and_lists():
    run = rk.one_event("fshr", 1650, [1600, 1700, 1900], [1, 0.5, 0])
    assert "+10.85, rounded to +11" in str(run.explain("Player"))
    games = "player1,player2,result,time_control\nA,B,1,15+10\nA,B,1,2+1"
    table = rk.replay(history(games), "fshr").ratings
    assert table[["list", "rating"]].to_numpy().tolist() == [
        ["rapid", 1030],
        ["rapid", 1000],
        ["blitz", 1000],
        ["blitz", 1000],
    ]


def test_fivethirtyeight(real_data):
    read = rk.read_history(real_data / "nfl/nfl_games.csv", real_data / "nfl/decisions.csv")
    book = rk.load_rules("elo").amend(advantage=65, margin="log", season_return=1 / 3, season_mean=1505)
    run, theirs = rk.replay(read, book), pd.read_csv(real_data / "nfl/nfl_games.csv")
    assert len(run.forecasts) == 16810
    assert np.abs(run.forecasts["expected"] - theirs["elo_prob1"]).max() < 1e-5
    assert rk.quality(run, warm_up=0).table["log_loss"][0] == approx(0.61401, abs=1e-5)


def test_football_as_it_is(real_data, command):
    answer = command("rate", real_data / "football/results.csv", "--rules", "elo", "--csv")
    assert pd.read_csv(io.StringIO(answer.out))["games"].sum() == 2 * 49520


def test_glickmans_example():
    players = "player,rating,rd\nA,1500,200\nB,1400,30\nC,1550,100\nD,1700,300"
    games = "date,player1,player2,result\n2026-01-01,A,B,1\n2026-01-02,A,C,0\n2026-01-03,A,D,0"
    run = rk.replay(history(games, players), "glicko2", on="2026-01-31")
    a = run.ratings.set_index("player").loc["A"]
    assert (a["rating"], a["rd"]) == approx((1464.06, 151.52), abs=0.02)
    assert a["volatility"] == approx(0.05999, abs=1e-5)
    idle = rk.replay(run.history, "glicko2", on="2026-02-28").ratings.set_index("player").loc["A", "rd"]
    assert idle == approx(math.hypot(151.52, 173.7178 * 0.06), abs=0.02)


def test_fibs_by_hand():
    # A match to 9 between 1500 and 2000: √9 = 3, so the weaker expects 1 / (1 + 10^0.75) = 0.150980.
    games, players = "player1,player2,result\nA,B,9:4", "player,rating,experience\nA,1500,150\nB,2000,400"
    assert rated(games, "fibs", players) == approx({"A": 1500 + 12 * 3.5 * 0.84902, "B": 2000 - 12 * 0.84902}, abs=1e-3)
    assert rated(WIN, "fibs", boost=False) == {"A": 1502, "B": 1498}
    # Between equals the winner gains 2√N: N is the given length, else the winning score, else 1.
    mixed = "player1,player2,result,length\nA,B,10:4,9\nC,D,2:4,\nE,F,1,"
    assert rated(mixed, "fibs", boost=False) == {"A": 1506, "B": 1494, "C": 1496, "D": 1504, "E": 1502, "F": 1498}


def test_formulas_take_arrays_and_round_as_exact_arithmetic():
    assert rk.formulas.logistic(np.array([0, 400])) == approx([0.5, 10 / 11])
    assert rk.formulas.rounded(10 * (0.5 - 9 * 0.05)) == 1


def test_an_established_player_shows_their_own_games_and_reads_back_established():
    book = rk.load_rules("elo").amend(k_new=40)
    listed = rk.replay(history(WIN, "player,rating\nA,1500"), book).ratings
    assert listed[["games", "established"]].to_numpy().tolist() == [[1, True], [1, False]]
    assert rk.replay(rk.read_history(WIN, listed), book).working()["k"].tolist() == [20, 40]


def junior_wins(*days, born=2008):
    """A, who was born in that year, beats a fresh adult on each day."""
    games = [f"{day},Cup,A,B{number},1-0" for number, day in enumerate(days)]
    return {"games": ["date,event,player1,player2,result", *games], "players": f"player,birth_year\nA,{born}"}


@pytest.mark.parametrize("period", ["game", "event", "month"])
@pytest.mark.parametrize(
    ("day", "rules", "change"),
    [
        ("2026-12-31", {}, 30),
        ("2027-01-01", {}, 10),
        ("2024-12-31", {"junior_age": 16}, 30),
        ("2025-01-01", {"junior_age": 16}, 10),
        ("2026-12-31", {"k_scale": 1.5}, 45),
        ("2026-12-31", {"k_bands": [[0, 30]]}, 30),
        ("2027-01-01", {"k_bands": [[0, 30]]}, 15),
        ("2026-12-31", {"k_new": 100}, 30),
        ("2027-01-01", {"k_new": 100}, 50),
    ],
)
def test_a_juniors_k_comes_first_until_the_end_of_the_year(day, rules, change, period):
    assert rated(**junior_wins(day), k_junior=60, period=period, **rules)["A"] == 1500 + change


def test_a_player_with_no_year_of_birth_is_an_adult():
    run = rk.replay(history(**junior_wins("2026-03-14")), rk.load_rules("elo").amend(k_junior=40))
    assert run.ratings["rating"].tolist() == [1520, 1490]
    assert run.working()["k"].tolist() == [40, 20]
    assert "40, as a junior" in str(run.explain("A"))
    assert run.notes == []


def test_each_game_of_an_event_over_the_new_year_has_its_own_age():
    assert rated(**junior_wins("2026-12-31", "2027-01-01"), k_junior=60, period="event")["A"] == 1500 + 30 + 10


def test_a_juniors_k_comes_before_the_bands_of_fshr():
    assert rated(**junior_wins("2026-03-14"), book="fshr", k_junior=100) == {"A": 1050, "B0": 1000}


@pytest.mark.parametrize(("effective", "change"), [("2026-03-14", 30), ("2026-03-15", 10)])
def test_a_juniors_k_can_be_dated(effective, change):
    assert rated(**junior_wins("2026-03-14"), k_junior=60, effective=effective)["A"] == 1500 + change


def test_a_junior_raises_the_mean_k_of_a_team():
    games = "date,player1,player2,result,format\n2026-03-14,A + B,C + D,1-0,team"
    ratings = rated(games, players="player,birth_year\nA,2008\nB,2007", k_junior=60)
    assert ratings == {"A": 1510, "B": 1510, "C": 1495, "D": 1495}  # (60 + 20) / 2 × 0.5, shared by two


@pytest.mark.parametrize(
    ("games", "players", "cause"),
    [(TWO_WINS, None, "no player has a year of birth"), (WIN, "player,birth_year\nA,1960", "have no dates")],
)
def test_a_note_says_when_nobody_can_be_a_junior(games, players, cause):
    run = rk.replay(history(games, players), rk.load_rules("elo").amend(k_junior=60))
    assert set(run.working()["k"]) == {20}
    assert cause in run.notes[0]


def test_the_fast_sweep_refuses_a_juniors_k():
    games, elo = history(**junior_wins("2026-03-14")), rk.load_rules("elo")
    assert can_sweep(games, elo, ["k"])
    assert not can_sweep(games, elo, ["k_junior"])
    assert not can_sweep(games, elo.amend(k_junior=60), ["k"])

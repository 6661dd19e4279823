"""The regulations' own figures, and others worked by hand."""

import pytest
from pytest import approx

import ratingkit as rk
from tests.making import history, rated

HEAD = "date,event,category,player1,player2,result"
PLAYERS = "player,rating\nA,1700\nB,1700\nC,1600\nD,1450"
YEAR = f"{HEAD}\n2025-02-01,X,championship,A,B,="
MATCH = "player1,player2,capital1,capital2\nA,B,300,100\nA,B,900,1100"


def test_the_swiss_example():
    text = str(rk.one_event("backgammon", 2337, [2312] * 9, [1] * 6 + [0.5, 0, 0]).explain("Player"))
    for step in ("table row 18–25: 53%", "9 × 53% = 4.77", "10 × (6.5 − 4.77) = +17.3, rounded to +17", "2337 → 2354"):
        assert step in text


def test_a_round_robin_counts_the_player_in_the_average_and_falls_back_to_swiss():
    lines = ["event,format,player1,player2,result", "X,round-robin,A,B,1", "X,,A,C,1", "X,,B,C,1"]
    players = "player,rating\nA,1650\nB,1500\nC,1500"
    # The average is 1550, and a gap of 100 gives 64%: 10 × (2 − (3 × 0.64 − 0.5)) = 5.8.
    assert rated(lines, "backgammon", players)["A"] == 1656
    assert rated([*lines, *lines[1:]], "backgammon", players)["A"] == 1662
    # With a forfeit it is a Swiss, in which a gap of 150 gives 70%: 10 × (1 − 0.7) = 3.
    assert rated([*lines[:2], "X,,A,C,+-", lines[3]], "backgammon", players)["A"] == 1653


def test_events_of_a_period_use_its_opening_ratings():
    games = f"{HEAD}\n2025-02-01,X,,A,B,1\n2025-02-09,Y,,A,B,1"
    assert rated(games, "backgammon", k=100)["A"] == 1586
    assert rated(games, "backgammon", k=100, period="month")["A"] == 1600


@pytest.mark.parametrize(
    ("on", "rules", "expected"),
    [
        ("2025-12-30", {}, [1700, 1600, 1450]),
        ("2025-12-31", {}, [1650, 1500, 1450]),
        ("2026-12-31", {}, [1500, 1500, 1450]),
        ("2025-12-31", {"decay_share": 0.25}, [1687, 1562, 1450]),
        ("2025-12-31", {"decay_limit": 60}, [1650, 1540, 1450]),
        ("2025-12-31", {"decay_from": 2026}, [1700, 1600, 1450]),
    ],
)
def test_decay(on, rules, expected):
    assert [rated(YEAR, "backgammon", PLAYERS, on=on, **rules)[name] for name in "ACD"] == expected


def test_a_category_is_found_in_the_name_and_the_list_shows_it():
    run = rk.replay(
        history(f"{HEAD}\n2025-02-01,XII кубок россии,,A,B,1\n2025-03-01,Чемпионат России,,A,C,1"), "backgammon"
    )
    assert run.ratings.set_index("player").loc[["A", "B"], ["reliability", "confirmed"]].to_numpy().tolist() == [
        [160, True],
        [60, False],
    ]
    assert "31 December 2025" in " ".join(run.notes)


@pytest.mark.parametrize(
    ("games", "words"),
    [
        (YEAR.replace("02-01", "04-01"), "decay_from"),
        (YEAR.replace("championship", ""), "yearly_quota"),
        (YEAR.replace("championship", "open"), "championship, cup, pro-league, stage"),
        ([HEAD, *(f"2025-{month:02}-{day},Club,cup,A,B,1" for month in range(1, 6) for day in (10, 20, 28))], "split"),
    ],
)
def test_missing_data_is_not_punished(games, words):
    with pytest.raises(rk.InputError, match=words):
        rated(games, "backgammon", on="2025-12-31")


def test_the_capital_match_in_either_order():
    header, *games = MATCH.split("\n")
    assert rated(MATCH, "capital") == rated([header, *games[::-1]], "capital") == approx({"A": 800, "B": -800})
    assert rated(MATCH, "capital", scaled=False) == {"A": 0, "B": 0}
    assert rated(MATCH, "capital", factor=0.5, start=100)["A"] == approx(500)


def test_a_larger_game_rescales_everybody_in_the_ledger():
    games = history("player1,player2,capital1,capital2\nA,B,300,100\nC,D,500,500\nE,F,-5,0")
    ledger = rk.replay(games, "capital").ledger
    assert ledger[ledger["player"] == "A"][["kind", "change"]].to_numpy().tolist() == [
        ["game", 200],
        ["rescaling", 300],
    ]


def test_a_played_game_needs_capitals():
    with pytest.raises(rk.InputError, match="row 3"):
        rated("player1,player2,result,score1,score2\nA,B,+-,,\nA,B,1-0,,", "capital")


def test_standings_give_a_point_a_match_and_break_ties_by_d():
    read = history(MATCH + "\nC,D,700,300\nE,F,0.1,0.2\nE,F,0.4,0.2")
    table = rk.standings(read, None, "capital")
    assert table[["player", "points", "place"]].to_numpy().tolist() == [
        ["A", 1, 1],
        ["C", 1, 1],
        ["E", 0.5, 3],
        ["F", 0.5, 3],
        ["B", 0, 5],
        ["D", 0, 5],
    ]
    assert rk.standings(read, None, rk.load_rules("capital").amend(points_for="game"))["points"].tolist() == [
        1,
        1,
        1,
        1,
        1,
        0,
    ]


def test_standings_count_forfeits_and_byes():
    read = history("event,player1,player2,result\nCup,A,B,+-\nCup,C,bye,=\nCup,B,D,--\nOther,A,B,0-1")
    assert rk.standings(read, "cup", "elo")[["player", "points"]].to_numpy().tolist() == [
        ["A", 1],
        ["C", 0.5],
        ["B", 0],
        ["D", 0],
    ]
    with pytest.raises(rk.InputError, match='Did you mean "Cup"'):
        rk.standings(read, "Cap", "elo")


@pytest.mark.parametrize(("games", "points", "earned"), [(7, 4.5, ["II"]), (7, 4, []), (6, 6, [])])
def test_a_norm_is_rounded_up_to_a_half(games, points, earned):
    # 60% of 7 is 4.2.
    book = rk.load_rules("fshr").amend(norms=[["I", 1501, 1600, 60], ["II", 1401, 1500, 60]])
    scores = [min(1, max(0, points - n)) for n in range(games)]
    assert rk.ranks(rk.one_event(book, 1400, [1500] * games, scores))["norm"].tolist() == earned


def test_a_knockouts_champion_is_first_however_few_their_games():
    ties = ["1/4,A,E,1", "1/2,A,B,1", "1/2,C,D,1", "final,D,B,1", "final,C,A,1"]
    table = rk.standings(history(["event,round,player1,player2,result", *(f"K,{tie}" for tie in ties)]), "K")
    assert (table["player"].tolist(), table["place"].tolist()) == (list("CADBE"), [1, 2, 3, 4, 5])

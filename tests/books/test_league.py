"""The regulation's own figures, and each assumption on both sides."""

import pytest

import ratingkit as rk
from tests.making import history, rated

STARTS = "player,rating\nA,1160\nB,1089"
CUP = "date,event,category,round,player1,player2,result"


def prizes(lines, on=None, players=None, awards=None, **rules):
    run = rk.replay(history(lines, players, awards), rk.load_rules("league").amend(**rules), on)
    return {name: prize for name, prize in zip(run.ratings["player"], run.ratings["prize"], strict=True) if prize}


def cup(*ties, category="ТФ"):
    return [CUP, *(f"2004-03-10,Cup,{category},{tie.replace(' ', ',')}" for tie in ties)]


@pytest.mark.parametrize(("result", "change"), [("1-0", 8), ("0-1", -12), ("=", -2)])
def test_a_duel(result, change):
    assert rated(f"player1,player2,result\nA,B,{result}", "league", STARTS) == {"A": 1160 + change, "B": 1089 - change}


@pytest.mark.parametrize(
    ("result", "notice", "after"), [("+-", 48, 1160), ("+-", 47, 1168), ("+-", "", 1168), ("--", 0, 1160)]
)
def test_a_no_show(result, notice, after):
    assert rated(f"player1,player2,result,notice_hours\nA,B,{result},{notice}", "league", STARTS)["A"] == after


def test_a_round_robin_is_not_multiplied_by_its_games():
    games = "player1,player2,result,format\nA,B,1,круговая\nA,C,1,\nB,C,=,".replace("player1", "event,player1").replace(
        "\n", "\nX,"
    )
    assert rated(games, "league") == {"A": 1010, "B": 995, "C": 995}


def test_teams_share_in_whole_points():
    players = "player,rating\nA,1071\n" + "\n".join(f"{name},1000" for name in "BCDEF")
    found = rated("player1,player2,result,format\nA + B + C,D + E + F,1-0,team", "league", players)
    assert [found[name] for name in "ABCDEF"] == [1074, 1003, 1002, 997, 997, 998]


@pytest.mark.parametrize("rounds", [("1", "2", "3"), ("1/4", "полуфинал", "финал")])
def test_prizes_of_eight(rounds):
    a, b, c = rounds
    ties = [
        f"{a} A B 1",
        f"{a} C D 1",
        f"{a} E F +-",
        f"{a} G H 1",
        f"{b} A C 1",
        f"{b} E G 1",
        f"{c} A E 1",
        f"{c} C G 1",
    ]
    assert prizes(cup(*ties)) == {"A": 10, "E": 6, "C": 2, "G": 2}
    assert prizes(cup(*ties, category="tbsh"))["A"] == 40


@pytest.mark.parametrize(
    ("ties", "earned"),
    [
        (["1 A B 1"], {}),
        (["1 A B 1", "1 C D 1"], {"A": 2, "C": 2}),
        (["1 A B 1", "2 A C 0"], {"A": 2, "C": 4}),
        (["1 A B 1", "1 C bye 1", "2 A C 0"], {"A": 2, "C": 4}),
        (["1 A B 1", "1 B A 1", "1 C D 1", "2 B C 1"], {"B": 4, "C": 2}),
        (["1 A B --", "1 C D 1"], {"C": 2}),
        (["1 A B =", "1 C D 1", "2 B C 1", "3 A D 1"], {"B": 4, "C": 2}),
    ],
)
def test_brackets(ties, earned):
    assert prizes(cup(*ties)) == earned


@pytest.mark.parametrize(
    ("earned", "on", "held"),
    [
        ("2004-03-10", "2005-03-09", 1),
        ("2004-03-10", "2005-03-10", 0),
        ("2004-02-29", "2005-02-28", 1),
        ("2004-02-29", "2005-03-01", 0),
    ],
)
def test_expiry(earned, on, held):
    assert len(prizes(cup("1 A B 1"), on, awards=f"date,player,points\n{earned},A,5")) == held


def test_the_reform():
    games, players = "date,player1,player2,result\n2004-01-10,X,Y,1", "player,old_rating,old_prizes\nA,1959,169"
    assert "1790(1160)" in str(rk.replay(history(games, players), "league").explain("A"))
    assert [prizes(games, on, players) for on in ("2004-12-31", "2005-01-01")] == [{"A": 630}, {}]
    # 630 in twelve parts is six of 53 and six of 52.
    assert prizes(games, "2004-03-01", players, carry="monthly") == {"A": 524}
    assert "A" not in rated(games, "league", players, on="2003-12-31")


def test_an_exported_list_needs_its_prizes_as_awards():
    games, players = "date,player1,player2,result\n2004-06-10,X,Y,1", "player,rating\nA,1959(1160)"
    with pytest.raises(rk.InputError, match="awards, with their dates"):
        rated(games, "league", players)
    assert rated(games, "league", players, "date,player,points\n2004-01-01,A,799")["A"] == 1959


@pytest.mark.parametrize(
    ("games", "players", "words"),
    [
        (cup("1 A B 1", category="gold"), None, r"gold.*tf, tm, tbsh"),
        (cup(" A B 1"), None, "round"),
        ("date,player1,player2,result\n2003-12-31,A,B,1", "player,old_rating\nA,2000", "reform_date"),
        ("date,player1,player2,result\n2005-01-02,A,B,1", "player,old_rating\nA,2000", "reform_date"),
    ],
)
def test_errors(games, players, words):
    with pytest.raises(rk.InputError, match=words):
        rated(games, "league", players)


def test_an_award_enters_a_player_at_that_days_start():
    book = rk.load_rules("league").amend("2027-01-01", start=1200)
    assert (
        rated("date,player1,player2,result\n2026-01-01,A,B,1", book, awards="date,player,points\n2026-01-05,Z,5")["Z"]
        == 1005
    )

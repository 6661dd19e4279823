"""FIDE's own figures, and each threshold on both sides."""

import pandas as pd
import pytest
from pytest import approx

import ratingkit as rk
from tests.making import history, rated

HEAD = "date,event,player1,player2,result"


def starts(a, b, more="", columns=""):
    return f"player,rating{columns}\nA,{a}{more}\nB,{b}"


def lists(control, a=1500, b=1500, day="2026-03-02", result=1):
    """A's change on each list, after one game."""
    games = f"date,player1,player2,result,time_control\n{day},A,B,{result},{control}"
    players = "player,list,rating\n" + "\n".join(
        f"{p},{list_name},{r}" for p, r in (("A", a), ("B", b)) for list_name in ("standard", "rapid", "blitz")
    )
    table = rk.replay(history(games, players), "fide").ratings.query("player == 'A' and rating != @a")
    return dict(zip(table["list"], table["rating"] - a, strict=True))


@pytest.mark.parametrize(
    ("control", "a", "expected"),
    [
        ("3+0", 1500, {}),
        ("3+1", 1500, {"blitz": 10}),
        ("10+0", 1500, {"blitz": 10}),
        ("10+1", 1500, {"rapid": 10}),
        ("49+10", 1500, {"rapid": 10}),
        ("50+10", 1799, {"standard": 10}),
        ("59+30", 1800, {}),
        ("60+30", 1800, {"standard": 10}),
        ("89+30", 2399, {"standard": 10}),
        ("89+30", 2400, {}),
        ("90+30", 2400, {"standard": 5}),
    ],
)
def test_the_time_control_chooses_the_list(control, a, expected):
    assert lists(control, a, a) == expected


@pytest.mark.parametrize(
    ("a", "b", "day", "expected"),
    [
        (2601, 2001, "2024-12-01", {}),
        (2601, 2001, "2024-11-30", {"rapid": -9}),
        (2600, 2000, "2024-12-01", {"rapid": -9}),
        (2601, 2002, "2024-12-01", {"rapid": -9}),
        (2700, 2150, "2026-01-01", {"rapid": -9}),
    ],
)
def test_rapid_keeps_the_cap_and_drops_lopsided_games(a, b, day, expected):
    assert lists("15+10", a, b, day, result=0) == expected


def test_a_standard_rating_enters_rapid_as_a_new_player():
    read = history(
        "date,player1,player2,result,list\n2026-03-02,A,B,1,рапид", "player,rating,list\nA,1900,standard\nB,1900,rapid"
    )
    assert rk.replay(read, "fide").ratings.query("list == 'rapid'")["rating"].tolist() == [1920, 1890]


@pytest.mark.parametrize(
    ("day", "rating", "change"), [("2025-10-01", 2700, 0.4), ("2025-09-30", 2700, 0.8), ("2025-10-01", 2649, 0.8)]
)
def test_the_cap_and_its_exception(day, rating, change):
    ledger = rk.replay(history(f"{HEAD}\n{day},X,A,B,1", starts(rating, rating - 500)), "fide").ledger
    assert ledger.query("kind == 'game'").set_index("player")["change"].to_dict() == approx({"A": change, "B": -1.6})


def test_in_2022_a_favourite_has_the_cap_once():
    ledger = rk.replay(
        history(f"{HEAD}\n2023-03-01,X,A,B,1\n2023-03-01,X,A,C,1", starts(2700, 2200) + "\nC,2100"), "fide"
    ).ledger
    assert ledger.query("kind == 'game' and player == 'A'")["change"].tolist() == approx([0.4, 0.8])


@pytest.mark.parametrize(
    ("columns", "values", "k"),
    [
        ("", "", 20),
        ("peak", "2399", 20),
        ("peak,birth_year", "2400,2012", 10),
        ("birth_year", "2008", 40),
        ("birth_year", "2007", 20),
        ("birth_year,peak", "2008,2300", 20),
        ("games", "29", 40),
        ("games", "30", 20),
        ("k", "10", 10),
        ("k", "40", 40),
        ("k,birth_year", "20,2012", 20),
    ],
)
def test_k(columns, values, k):
    assert (
        rated(f"{HEAD}\n2026-03-02,X,A,B,1", "fide", starts(2000, 2000, f",{values}", f",{columns}"))["A"]
        == 2000 + k / 2
    )


@pytest.mark.parametrize(("games", "after"), [(35, 2350), (36, 2342)])
def test_the_limit_of_700(games, after):
    assert rated([HEAD, *["2026-03-02,X,A,B,1"] * games], "fide", starts(2000, 2000))["A"] == after


@pytest.mark.parametrize(
    ("day", "reported", "on"), [("03-29", "", "04-01"), ("03-30", "", "05-01"), ("03-02", "2026-04-29", "06-01")]
)
def test_closing_days(day, reported, on):
    assert (
        str(rk.replay(history(f"{HEAD},reported\n2026-{day},X,A,B,1,{reported}", starts(2000, 2000)), "fide").on)
        == f"2026-{on}"
    )


@pytest.mark.parametrize(("last", "on_april"), [("04-09", 2000), ("04-10", 2010)])
def test_a_long_event_is_cut_at_the_months(last, on_april):
    games = f"{HEAD},round\n2026-03-10,X,A,B,1,1\n2026-{last},X,A,B,1,2"
    assert rated(games, "fide", starts(2000, 2000), on="2026-04-01")["A"] == on_april


def test_falling_under_the_floor_is_not_a_clamp():
    assert rated(f"{HEAD}\n2026-03-02,X,A,B,0", "fide", starts(1410, 1410))["A"] == 1400
    assert rated(f"{HEAD}\n2026-03-02,X,A,B,0", "fide", starts(1409, 1409))["A"] is None


def test_the_conversion_of_2024_needs_an_earlier_history():
    players = starts(2100, 2100) + "\nC,1000\nD,1500\nE,1950"
    found = rated(f"{HEAD}\n2024-02-02,X,A,B,=", "fide", players)
    assert [found[name] for name in "ACDE"] == [2100, 1400, 1700, 1970]
    assert rated(f"{HEAD}\n2024-03-01,X,A,B,=", "fide", players)["D"] == 1500
    assert rated(f"{HEAD}\n2024-02-02,X,A,B,=", "fide@2024-03-01", players)["D"] == 1500


def test_the_pool():
    def first(*events):
        lines = [f"{day},{day},A,B,{score}" for day, scores in events for score in scores]
        return rated([HEAD, *lines], "fide", "player,rating\nB,1800")["A"]

    assert first(("2026-01-05", "====")) is None
    assert first(("2026-01-05", "=====")) == 1800
    assert first(("2026-01-05", "000"), ("2026-02-05", "====")) is None
    assert first(("2026-01-05", "==="), ("2028-02-05", "==")) == 1800
    assert first(("2026-01-05", "==="), ("2028-03-05", "==")) is None
    assert rk.one_event("fide", None, [2600] * 5, [1] * 5).state.rating[0] == 2200
    assert rk.one_event("fide", None, [1902, 1877, 1884, 2012, 1832], [1, 1, 0, 0, 1]).state.rating[0] == 1922


def test_a_year_without_games_marks_a_player_inactive():
    read = history(f"{HEAD}\n2026-03-02,X,A,B,1", starts(2000, 2000))
    assert [rk.replay(read, "fide", on).ratings["inactive"].all() for on in ("2027-03-01", "2027-04-01")] == [
        False,
        True,
    ]


def test_a_start_gives_newcomers_a_rating():
    assert rated(f"{HEAD}\n2026-03-02,X,A,B,1", "fide", start=1600) == {"A": 1620, "B": 1580}


@pytest.mark.parametrize(
    ("games", "players", "words"),
    [
        (f"{HEAD}\n2021-12-31,X,A,B,1", starts(2000, 2000), "fide@2024-03-01"),
        (f"{HEAD},list\n2024-02-29,X,A,B,1,blitz", starts(2000, 2000), "fide@2024-03-01"),
        (f"{HEAD}\n2026-03-02,X,A,B,1", starts(1399, 2000), r"A \(1399\).*FShR.*floor"),
        (f"{HEAD}\n2026-03-02,X,A,B,1", None, "table of players.*start"),
        (f"{HEAD}\n2026-03-02,X,A,B,5:3", starts(2000, 2000), "score of a match"),
        (f"{HEAD},time_control\n2026-03-02,X,A,B,1,slow", starts(2000, 2000), "Add a list column"),
        ("player1,player2,result\nA,B,1", starts(2000, 2000), "date"),
    ],
)
def test_errors(games, players, words):
    with pytest.raises(rk.InputError, match=words):
        rated(games, "fide", players)


def test_the_us_championship(real_data):
    games, players = (pd.read_csv(real_data / f"fide/us_championship_2025_{name}.csv") for name in ("games", "players"))
    games = games.rename(columns={"white_id": "player1", "black_id": "player2", "white_score": "result"}).assign(
        date="2025-10-12", event="US"
    )
    listed = players.rename(columns={"fide_id": "player", "rating_2025_10": "rating"})[["player", "rating", "k"]]
    run = rk.replay(rk.read_history(games, listed), "fide")
    changes = (
        run.ledger.query("kind == 'game'")
        .groupby("player", observed=True)["change"]
        .sum()[players["fide_id"].astype(str)]
        .to_numpy()
    )
    assert changes == approx(players["fide_event_change"])
    assert (
        players["rating_2025_10"] + rk.formulas.rounded(changes + players["fide_other_events_change"])
        == players["rating_2025_11"]
    ).sum() == 12


def test_recorded_calculations(real_data):
    games, periods = (pd.read_csv(real_data / f"fide/calculation_{name}.csv") for name in ("games", "periods"))
    sums = {}
    for (case, _), event in games.groupby(["case", "event"]):
        first = event.iloc[0]
        book = rk.load_rules(f"fide@{first['event_start'] if first['event_start'] > '2022' else '2024-03-01'}").amend(
            floor=None
        )
        book = book.amend(k=first["k"], k_top=first["k"])
        ledger = rk.one_event(book, first["ro"], event["opponent_rating"].tolist(), event["score"].tolist()).ledger
        changes = ledger.query("kind == 'game' and player == 'Player'")["change"].to_numpy()
        assert changes == approx(first["k"] * event["fide_delta"].to_numpy(), abs=1e-6), case
        sums[case] = sums.get(case, 0) + changes.sum()
    off = [
        row.case
        for row in periods.dropna(subset="published_change").itertuples()
        if rk.formulas.rounded(sums[row.case]) != row.published_change
    ]
    assert off == ["P02", "P04"]
    assert len(games) == 126


def test_recorded_first_ratings(real_data):
    for row in pd.read_csv(real_data / "fide/first_ratings.csv").itertuples():
        opponents = row.opponents.split() if isinstance(row.opponents, str) else [row.opponents_average] * row.games
        scores = [min(1, max(0, row.score - n)) for n in range(row.games)]
        book = "fide@2022-01-01" if row.rule == 2022 else "fide"
        assert rk.one_event(book, None, opponents, scores).state.rating[0] == row.expected, row


@pytest.mark.parametrize(
    ("row", "start", "after"), [("10,", None, 2305), (",2450", None, 2305), (",", 1500, 2310), ("40,", None, 2320)]
)
def test_a_decision_says_as_much_as_a_starting_row(row, start, after):
    players = f"player,rating,date,k,peak\nA,2300,2026-01-01,{row}\nB,2300,,,"
    assert rated(f"{HEAD}\n2026-01-10,X,A,B,1", "fide", players, start=start)["A"] == after


def test_a_rule_of_ones_own_sees_the_months_list():
    seen = []
    book = rk.load_rules("fide").adjust("Watch", lambda table: seen.append(table["change"][0]) or 0, every="month")
    rk.replay(history(f"{HEAD}\n2025-12-10,X,A,B,1", starts(2000, 2000)), book, "2026-02-28")
    assert seen == [0, 10, 0]

"""What each name stands for, and how periods, passes and teams are worked."""

import pytest
from pytest import approx

import ratingkit as rk
from tests.expressions.writing import ONE_GAME, book, ratings, worked
from tests.making import history

GAMES = """
    date,event,player1,player2,score1,score2,handicap1,handicap2,Вес турнира,big,neutral
    2026-01-10,Cup,B,A,0,0,,,1,no,
    2026-03-14,Open,A,B,1,4,2,"0,5","1,5",TRUE,
"""
PLAYERS = """
    player,rating,games,peak,birth_year,club,floor
    A,1600,12,1700,2010,Rook,1400
    B,1450,,,1980,rook,
"""


@pytest.mark.parametrize(
    ("name", "of_a", "of_b"),
    [
        ("rating", 1600, 1450),
        ("games", 13, 101),
        ("peak", 1700, 1450),
        ("age", 16, 46),
        ("idle", 63, 63),
        ("pass + 10 * passes", 11, 11),
        ("opponent", 1450, 1600),
        ("opponent_before", 1450, 1600),
        ("gap", 150, -150),
        ("opponent_games", 101, 13),
        ("opponent_age", 46, 16),
        ("opponent_peak", 1450, 1700),
        ("score", 0, 1),
        ("10 * scored + conceded", 14, 41),
        ("margin", 3, 3),
        ("side", 1, -1),
        ("members", 1, 1),
        ("10 * handicap + opponent_handicap", 20.5, 7),
        ("handicap1", 2, 2),
        ("[вес турнира] + big + neutral", 2.5, 2.5),
        ("IFBLANK(floor, 1) + IFBLANK(opponent_floor, 2)", 1402, 1401),
        ("club = opponent_club", 1, 1),
        ("birth_year", 2010, 1980),
        ("player = 'a'", 1, 0),
        ("date >= '2026-03-01'", 1, 1),
    ],
)
def test_a_name(name, of_a, of_b):
    line = f"IF(event = 'Open', {name}, 0)"
    assert [worked(line, GAMES, PLAYERS, who=who) for who in "AB"] == approx([of_a, of_b])


RESPELT = "дата,список,система,тур,белые,чёрные,результат\n14.03.2026,Блиц,Олимпийская,Полуфинал,A,B,1-0"


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('list = "Блиц"', 1),
        ('"blitz" = список', 1),
        ('list = "Рапид"', 0),
        ('система <> "Олимпийская"', 0),
        ('format = "no format at all"', 0),
        ('тур = "Полуфинал"', 1),
        ('IFBLANK(тур, "Финал") = "полуфинал"', 1),
        ('IFBLANK(IF(1, absent, тур), "Финал") = "Финал"', 1),
        ('дата < "01.09.2026"', 1),
        ('date = "14.03.2026"', 1),
        ('date >= "2026-04"', 0),
        ("LOOKUP(тур, stages)", 2),
        ('LOOKUP(IFBLANK(round, ""), stages)', 2),
    ],
)
def test_a_text_meets_a_cell_that_reading_has_respelt(line, value):
    assert worked(line, RESPELT, tables={"stages": {"Финал": 3, "Полуфинал": 2, "*": 1}}) == value


def test_a_blank_built_in_name_says_what_it_is_made_of():
    with pytest.raises(rk.InputError, match=r'"age" is blank.*the year of the game minus the year of birth'):
        worked("age")


def test_two_rows_that_are_read_as_one_are_an_error():
    with pytest.raises(rk.InputError, match='"За 3 место" is read as "final"'):
        worked("LOOKUP(тур, stages)", RESPELT, tables={"stages": {"Финал": 3, "За 3 место": 2, "*": 1}})


def test_a_list_carries_the_peak_and_says_what_it_cannot_carry():
    rules = book("MAX(-50, peak - 60 - rating)")
    first = rk.replay(history(ONE_GAME), rules)
    assert first.ratings[["rating", "peak"]].to_numpy().tolist() == [[1450, 1500]] * 2
    assert rk.replay(rk.read_history(ONE_GAME, first.ratings), rules).ratings["rating"].tolist() == [1440] * 2
    assert not first.system.not_carried
    assert "assumed games" in rk.replay(first.history, book("games")).system.not_carried


@pytest.mark.parametrize("name", ["formula", "fibs"])
def test_an_explanation_says_where_a_printed_rating_is_not_the_one_used(name):
    read = history("player1,player2,result,rating2\nA,B,1,1710", "player,rating\nB,1700")
    assert "1710 for B, but 1700 is used" in str(rk.replay(read, name).explain("A"))


def test_a_line_a_value_or_a_table_hides_a_column():
    games = "player1,player2,result,weight,k\nA,B,1,3,50"
    assert worked({"first": "weight", "weight": "first * 2", "change": "weight + k"}, games, values={"k": 1}) == 7


def test_names_that_other_books_have_keys_for():
    values = dict.fromkeys(("rounding", "start", "effective", "edition", "cap", "inactive_months"), 0.25)
    rules = book(
        {"period": "1", "change": "period + " + " + ".join(values)},
        {"change": "SUM(change)", "new_rating": "rating + change"},
        values=values,
    )
    assert ratings(rules.convert("2026-04-01", shift=0.3), on="2026-04-01")["A"] == approx(1502.8)


def test_a_name_in_both_tables_is_an_error():
    with pytest.raises(rk.InputError, match='both the games and the players have a column "weight"'):
        worked("weight", "player1,player2,result,weight\nA,B,1,3", "player,rating,weight\nA,1500,70")


def test_a_name_is_not_taken_for_another_spelling_of_a_column_that_it_is_not():
    games, players = "round,player1,player2,result\n3,A,B,1", "player,rating,rd\nA,1500,70\nB,1500,50"
    assert worked("rd + IFBLANK(home, 1) + тур", games, players) == 74


def test_notes_on_names():
    rules = book({"spare": "1", "change": "[side] + IFBLANK(bonus, 0)"}, values={"old": 1})
    run = rk.replay(history("player1,player2,result,side\nA,B,1,5"), rules)
    assert run.ratings["rating"].tolist() == [1505, 1505]
    for words in ('no column "bonus"', "write it as [side]", 'Nothing uses "spare"', 'Nothing uses "old"'):
        assert words in " ".join(run.notes)


def test_a_fault_names_the_first_game_that_has_it():
    games = ["player1,player2,result,weight", *(f"P{n},Q{n},1,{'' if n in (700, 900) else 1}" for n in range(1000))]
    with pytest.raises(rk.InputError, match=r'row 702: P700 – Q700, line "change" for P700: "weight" is blank'):
        worked("weight", games)


def test_the_peak_follows_the_rating():
    games = "player1,player2,result\nA,B,1\nA,B,0\nA,B,0"
    assert worked({"seen": "peak", "change": "IF(games = 2, seen, 20 * score - 10)"}, games) == 1510


EVENTS = """
    date,event,round,player1,player2,result
    2026-03-01,Long,1,A,B,1
    2026-03-02,Short,1,A,C,1
    2026-03-03,Long,2,A,D,0.5
    2026-03-03,Long,2,B,,+
"""


def test_a_period_uses_its_opening_and_adds_to_what_stands():
    rules = book("10 * score", "rating + SUM(change) + 100 * played + MEAN(opponent - rating) + games", length="event")
    # Long opens at 1500 with no games: 15 + 200. Short, inside it, gives 10 + 100.
    assert ratings(rules, EVENTS) == {"A": 1825, "D": 1605, "B": 1600, "C": 1600}
    run = rk.replay(history(EVENTS), rules, on="2026-03-02")
    assert run.ratings["rating"].tolist() == [1610, 1600, 1500] and "not rated yet" in " ".join(run.notes)


def test_idle_days_run_to_the_periods_first_day():
    games = "date,player1,player2,result\n2026-01-20,A,B,1\n2026-03-05,A,B,1\n2026-03-09,A,B,1"
    assert ratings(book("0", "rating + IFBLANK(idle, 0)", length="month"), games)["A"] == 1500 + 11 + 28 + 1


def test_the_second_pass_meets_the_first_passes_ratings():
    lines = {"expected": "0.5 + gap / 1000", "change": "100 * (score - expected) + pass * (opponent_before - 1500)"}
    run = rk.replay(history(ONE_GAME, "player,rating\nA,1500\nB,1501"), book(lines, passes=2))
    # Pass 1: A 1500 + 50.1 + 1, B 1501 − 50.1. Pass 2: A's gap is 49.1, and B's −50.1.
    assert run.ratings["rating"].tolist() == approx([1500 + 45.09 + 2, 1501 - 44.99])
    assert run.forecasts["expected"].tolist() == approx([0.499])


@pytest.mark.parametrize(("team_rating", "gap"), [("sum", 200), ("mean", 100)])
def test_each_member_is_worked_and_gets_the_whole_change(team_rating, gap):
    games = "date,player1,player2,result,format\n2026-03-14,A + B,C + D,1,team"
    players = "player,rating,birth_year\nA,1700,2000\nB,1500,2000\nC,1400,2006\nD,1600,2016"
    found = ratings(book("gap + members + opponent_age + rating / 100", team_rating=team_rating), games, players)
    assert (found["A"], found["B"], found["C"]) == (1700 + gap + 34, 1500 + gap + 32, 1400 - gap + 42)


@pytest.mark.parametrize(
    ("expression", "solution"),
    [
        ("x - 1234.5", 1234.5),
        ("SUM(LOGISTIC(x - opponent) - 10 / 11)", 1900),
        ("SUM(CLAMP(0.5 + (x - opponent) / 800, 0, 1) - score)", 1900),
        ("MAX(0, x - 1300) + MIN(0, x - 1200)", 1300),
        ("MAX(0, x - 1800) + MIN(0, x - 1200)", 1500),
        ("x - 5000", 3000),
    ],
)
def test_solve(expression, solution):
    assert ratings(book("0", f"SOLVE({expression}, 0, 3000)"))["A"] == approx(solution, abs=1e-9)


def test_players_of_one_period_each_get_their_own_solution():
    games = "date,player1,player2,result\n2026-03-01,A,B,1\n2026-03-02,C,D,0\n2026-03-03,E,A,1"
    players = """
        player,rating,slope,aim
        A,1500,1,1800
        B,1500,-2,1100
        C,1500,1,1500
        D,1500,1,5000
        E,1500,-1,-400
    """
    found = ratings(book("0", "SOLVE(slope * (x - aim), 0, 3000)", length="month"), games, players)
    assert found == approx({"A": 1800, "B": 1100, "C": 1500, "D": 3000, "E": 0}, abs=1e-9)


def test_a_player_with_more_games_than_a_batch_holds():
    games = ["date,player1,player2,result", *(f"2026-03-01,A,B{n % 7},1" for n in range(700))]
    assert ratings(book("score", "rating + SUM(change) + played", length="year"), games)["A"] == 2900


def test_a_rating_without_a_count_has_assumed_games_that_the_list_hides():
    run = rk.replay(history(ONE_GAME, "player,rating\nA,1500"), book("games", assumed_games=25))
    assert run.ratings[["rating", "games"]].to_numpy().tolist() == [[1525, 1], [1500, 1]]

"""What the order of the two players means: home ground, White, or nothing."""

import pandas as pd
import pytest

import ratingkit as rk
from ratingkit.history import Upload
from tests.making import rated

WINNERS = "date,winner,loser\n2026-03-01,Ann,Bob\n"
HOME = "date,home,away,result\n2026-03-02,Cy,Dan,1-0\n"
PLAIN = "date,player1,player2,result\n2026-03-03,Eve,Fay,1-0\n"
NO_ADVANTAGE = "No game gets the home or White advantage"


def test_a_winner_has_no_advantage_for_being_named_first():
    assert rated(WINNERS, advantage=400) == {"Ann": 1510, "Bob": 1490}
    assert rated(HOME, advantage=400)["Cy"] == pytest.approx(1500 + 20 / 11)


def test_only_winners_and_losers_are_neutral():
    beside = "date,player1,player2,winner\n2026-03-04,Gus,Hal,Hal\n"
    assert rk.read_history([WINNERS, HOME, beside]).games["neutral"].tolist() == [True, False, False]


def test_a_file_that_an_earlier_release_kept_has_the_same_rows():
    assert "neutral" not in rk.read_history(Upload("old.csv", WINNERS.encode(), legacy=True)).games


def test_they_stay_neutral_when_saved_and_approved(tmp_path):
    games = rk.read_history(WINNERS)
    rk.approve(rk.replay(games, "elo"), "Board", tmp_path / "list.zip")
    for path in (games.save(tmp_path / "games.csv"), tmp_path / "list.zip"):
        assert rk.read_history(path).games["neutral"].tolist() == [True]


def test_a_book_with_an_advantage_says_when_every_game_is_neutral():
    def is_noted(sources, book):
        return NO_ADVANTAGE in " ".join(rk.replay(rk.read_history(sources), book).notes)

    elo = rk.load_rules("elo")
    assert is_noted(WINNERS, elo.amend(advantage=50))
    assert is_noted("date,event,winner,loser,score\n2026-03-01,Friendly,Chile,Peru,2:0\n", "world-football")
    assert not is_noted(WINNERS, elo)
    assert not is_noted(WINNERS, "formula")
    assert not is_noted([WINNERS, HOME], elo.amend(advantage=50))


@pytest.mark.parametrize(
    ("source", "side"),
    [
        (HOME, "home"),
        ("home_team,away_team,home_score,away_score\nA,B,2,0\n", "home"),
        ("Хозяева,Гости,Счёт\nА,Б,2:0\n", "home"),
        ("player1,player2,result,neutral\nA,B,1-0,no\n", "home"),
        ("Белые,Чёрные,Результат\nА,Б,1-0\n", "white"),
        (pd.DataFrame({"white": ["A"], "black": ["B"], "result": [1.0]}), "white"),
        ('[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1. e4 1-0\n', "white"),
        ("No,Name,1.Rd\n1,Ann,2w1\n2,Bob,1b0\n", "white"),
        ("No,Name,1,2\n1,Ann,*,1\n2,Bob,0,*\n", ""),
        (PLAIN, ""),
        (WINNERS, ""),
        ("winner,loser,neutral\nA,B,no\n", ""),
        ([WINNERS, HOME], "home"),
        ([Upload("old.csv", WINNERS.encode(), legacy=True), Upload("older.csv", HOME.encode(), legacy=True)], "home"),
        ([HOME, PLAIN], ""),
    ],
)
def test_what_the_files_say_of_the_first_player(source, side):
    assert rk.read_history(source).first_side == side


@pytest.mark.parametrize(
    ("approved", "side", "continued"), [(HOME, "home", "home"), (WINNERS, "", "home"), ([WINNERS, PLAIN], "", "")]
)
def test_an_approval_keeps_the_first_side(tmp_path, approved, side, continued):
    path = tmp_path / "list.zip"
    rk.approve(rk.replay(rk.read_history(approved).until("2026-03-31"), "elo"), "Board", path)
    assert rk.verify(path).result.history.first_side == side
    assert rk.read_history([path, HOME.replace("-03-", "-04-")]).first_side == continued

"""A register reads a file back, remembers its layout, and reads what an earlier release kept as it was read then."""

import json
import shutil
from pathlib import Path

import pytest

import ratingkit as rk
from ratingkit.history import Layout, Upload
from ratingkit.text.language import speaking
from tests.io.test_duplicates import INPUTS
from tests.io.test_layouts import winners
from tests.register.keeping import FLAT, MARCH, file, ratings

STORED = Path(__file__).with_name("release-0.2")


def month(number, *rows, header="date,home_team,home_player,away_team,away_player,sets,counts"):
    return Upload(f"{number}.csv", "\n".join([header, *(f"2026-0{number}-04,{row}" for row in rows)]).encode())


APRIL = month(4, "North,Cy,South,Fay,3:0,no", "North,Ann,South,Dan,3:1,yes", "North,Bob,South,Eve,2:3,yes")
MAY = month(5, "North,Ann,South,Eve,3:2,yes")
PLAYERS = {"assume": {"home_player": "player1"}}


@pytest.fixture
def club(empty):
    empty.adopt(FLAT)
    return empty


def test_games_are_read_back_in_sentences(club):
    preview = club.look(APRIL, **PLAYERS)
    assert preview.examples == ["Ann beat Dan, 3–1", "Eve beat Bob, 3–2", "Cy and Fay: not rated"]
    assert [example.row for example in preview.read_back] == [3, 4, 2]
    with speaking("ru"):
        assert preview.examples[0] == "Ann побеждает, Dan проигрывает, 3–1"
    assert club.look("player,rating\nAnn,1850\nBob,\n").examples == ["Ann has a rating of 1850", "Bob has no rating"]


def test_an_answer_is_remembered_for_those_headings_until_the_file_is_removed(club):
    with pytest.raises(rk.Question) as asked:
        club.add(APRIL)
    assert PLAYERS in asked.value.answers.values()
    club.add(APRIL, **PLAYERS)
    assert rk.Register(club.folder).look(MAY).examples == ["Ann beat Eve, 3–2"]
    assert club.look(month(5, "North,South,3:2", header="date,home_team,away_team,sets")).examples == [
        "North beat South, 3–2"
    ]
    club.remove("4.csv")
    with pytest.raises(rk.Question):
        club.look(MAY)


def test_what_cells_mean_is_remembered_too(club):
    header = "date,player,opponent,result"
    club.add(month(4, "Ann,Bob,1", "Bob,Ann,0", header=header), assume={"both_sides": "once"})
    club.add(month(5, "Ann,Cy,1", "Cy,Ann,0", header=header))
    assert len(club.history.games) == 2


def test_the_chosen_rating_of_a_crosstable_is_kept(club):
    grid = "Cup, 04.04.2026\nNo;Name;RtgI;RtgN;1;2\n1;Ann;1900;1700;x;1\n2;Bob;1800;1750;0;x\n"
    with pytest.raises(rk.Question) as asked:
        club.add(Upload("cup.csv", grid.encode()))
    club.add(Upload("cup.csv", grid.encode()), **list(asked.value.answers.values())[1])
    assert rk.Register(club.folder).history.games.loc[0, ["rating1", "rating2"]].tolist() == [1700, 1750]


def test_a_changed_layout_holds_for_later_files_and_not_for_earlier_ones(club):
    club.add(APRIL, **PLAYERS)
    (layout,) = club.look(MAY).layouts
    club.add(MAY, layouts=[layout.reversed()])
    club.add(month(6, "North,Bob,South,Dan,3:0,yes"))
    assert winners(rk.Register(club.folder).history) == ["Cy", "Ann", "Eve", "Eve", "Dan"]


def test_a_kept_file_is_read_again_in_place_and_its_correction_is_asked_about(club):
    (layout,) = club.add(MAY, **PLAYERS).layouts
    assert club.add(MAY, replaces="5.csv").known
    club.correct("Ann", "Eve", result="½-½", reason="Appeal")
    with pytest.raises(rk.Question, match="that you corrected"):
        club.add(MAY, replaces="5.csv", layouts=[layout.reversed()])
    club.add(MAY, replaces="5.csv", layouts=[layout.reversed()], stands="correction")
    assert winners(club.history) == [None]
    club.withdraw(0)
    assert (winners(club.history), len(club.files), club.removed_files) == (["Eve"], 1, [])


def test_a_column_that_the_user_names_wins_over_a_remembered_layout(club):
    club.add(APRIL, **PLAYERS)
    assert club.look(MAY, columns={"home_team": "player1", "away_team": "player2"}).examples == [
        "North beat South, 3–2"
    ]


def test_a_rating_of_0_and_namesakes_are_asked_about_before_the_file_is_kept(club):
    with pytest.raises(rk.Question, match="rating of 0"):
        club.add(INPUTS / "tt-list-namesakes-merged.csv")
    club.add(INPUTS / "tt-list-namesakes-merged.csv", assume={"zero": "rating"})
    with pytest.raises(rk.Question, match="Which of them has played"):
        club.add(INPUTS / "tt-game.csv")
    club.add(INPUTS / "tt-game.csv", assume={"Котов Илья": "Котов Илья (2014)"})
    assert ratings(club) == {"Орлов Иван": 630, "Котов Илья (1990)": 350, "Котов Илья (2014)": -10}
    assert club.approve("Commission").result.ratings["rating"].min() == -10


def test_what_the_reader_proposed_for_one_file_is_checked_again_for_the_next(club):
    club.add(month(4, "Ann,Bob,½-½,", header="date,Black,White,Result,comment"))
    may = month(5, "Ann,Bob,40-24,", "Cy,Dan,64-0,walkover", header="date,Black,White,Result,comment")
    assert club.look(may).examples == ["Ann beat Bob, 40–24", "Cy won by forfeit against Dan"]


def test_an_answer_can_be_changed(club):
    club.add(APRIL, **PLAYERS)
    club.reread("4.csv", assume={"home_team": "player1"})
    assert winners(club.history) == ["North", "North", "South"]


def test_which_namesake_has_played_is_asked_of_each_file(club):
    club.add("player,rating,born\nKim,1600,1990\nKim,1400,1995\n")
    header = "date,white,black,result"
    club.add(month(4, "Kim,Ann,1", header=header), assume={"Kim": "Kim (1990)"})
    with pytest.raises(rk.Question, match="Which of them"):
        club.add(month(5, "Kim,Ann,1", header=header))
    club.add(month(5, "Kim,Ann,1", header=header), assume={"Kim": "Kim (1995)"})
    assert winners(club.history) == ["Kim (1990)", "Kim (1995)"]


def test_an_answer_that_comes_with_a_list_is_for_the_games_that_are_already_kept(club):
    header = "date,white,black,result"
    club.add(month(3, "Kim,Ann,1", header=header))
    club.add("player,rating,born\nKim,1600,1990\nKim,1400,1995\n", kind="players", assume={"Kim": "Kim (1990)"})
    for number, answer in ((4, "Kim"), (5, "Kim (1995)")):
        with pytest.raises(rk.Question, match="Which of them"):
            club.add(month(number, "Kim,Ann,1", header=header))
        club.add(month(number, "Kim,Ann,1", header=header), assume={"Kim": answer})
    assert winners(club.history) == ["Kim (1990)", "Kim", "Kim (1995)"]


def test_an_earlier_answer_can_be_given_again(club):
    club.add(APRIL, **PLAYERS)
    club.reread("4.csv", assume={"home_team": "player1"})
    club.reread("4.csv", **PLAYERS)
    club.add(MAY)
    assert winners(club.history) == ["Cy", "Ann", "Eve", "Ann"]


def test_roles_by_position_change_no_file_that_is_already_kept(club):
    club.add(Upload("a.csv", b"2026-03-01,Ann,Bob,1-0\n"), columns=["date", "player1", "player2", "result"])
    club.add(Upload("b.csv", b"2026-04-01,Eve,Fay,1-0\n"), columns=["date", "player2", "player1", "result"])
    club.add(Upload("c.csv", b"Cy,Dan,1-0,2026-05-01\n"), columns=["player1", "player2", "result", "date"])
    club.add(Upload("d.csv", b"Gus,Hal,1-0,2026-06-01\n"))
    assert winners(rk.Register(club.folder).history) == ["Ann", "Fay", "Cy", "Gus"]


def test_naming_or_forgetting_a_column_changes_nothing_else(club):
    club.add("name,rating,Old\nAnn,1500,1000\n")
    games = month(4, "Ann,Bob,3-1,big", header="date,white,black,score,hall")
    club.add(games, layouts=[club.look(games).layouts[0].reversed()], columns={"hall": "event"})
    club.add("name,rating,Old\nAnn,1490,1100\n", kind="official", columns={"Old": "rating"})
    assert (club.official.listed["rating"][0], club.history.games["event"][0]) == (1100, "big")
    club.forget_column("hall")
    assert (ratings(club)["Ann"], club.history.games["hall"][0]) == (1490, "big")


def test_a_layout_with_no_headings_takes_no_file_that_has_them(club):
    layout = Layout(("",) * 4, ("date", "player1", "player2", "result"), row=0)
    club.add("2026-04-04,Ann,Bob,1-0\n", layouts=[layout])
    assert club.look("2026-05-04,Cy,Bob,1-0\n").examples == ["Cy beat Bob"]
    assert club.look("name,rating,games,club\nAnn,1700,5,X\n", kind="players").examples == ["Ann has a rating of 1700"]


def test_a_correction_stays_with_its_row_when_the_partners_are_read(club):
    doubles = month(4, "Ann,Bob,Cy,Dan,1-0", header="date,player1,with1,player2,with2,result")
    (layout,) = club.add(doubles).layouts
    club.correct("Ann", "Cy", result="0-1", reason="Appeal")
    club.add(doubles, replaces="4.csv", layouts=[layout.with_role("with1", "partner1").with_role("with2", "partner2")])
    assert winners(club.history) == ["Cy + Dan"]


@pytest.fixture
def misread(tmp_path):
    return rk.Register(shutil.copytree(STORED / "misread", tmp_path / "misread"))


def test_files_of_release_0_2_give_the_same_games_until_the_fix_is_accepted(misread):
    before = json.loads((STORED / "lists.json").read_text("utf-8"))["misread"]
    assert ratings(misread) == before
    fix = misread.pending_fix
    assert "about them: black-first.csv, flags.csv, both-sides.csv, skipped.csv." in fix.reasons[0]
    assert fix.games.set_index("player1").loc[["Bob", "Gus"], ["was", "now"]].to_numpy().tolist() == [
        ["40:24", "24:40"],
        ["", "2:0"],
    ]
    misread.accept_fix()
    # Ann's win over Bob is now hers, Cy's over Dan is not rated, and Gus's sets are read. Eve's still counts twice.
    moves = {player: rating - before.get(player, 1500) for player, rating in ratings(misread).items()}
    assert {player: move for player, move in moves.items() if move} == {
        "Ann": 20,
        "Bob": -20,
        "Cy": -10,
        "Dan": 10,
        "Gus": 10,
        "Hal": -10,
    }
    assert misread.pending_fix is None
    assert misread.approvals[0].result.ratings.set_index("player")["rating"].to_dict() == before
    again = Upload("both-sides.csv", misread.content_of("both-sides.csv"))
    misread.add(again, replaces="both-sides.csv", assume={"both_sides": "once"})
    assert ratings(misread)["Eve"] == 1510


def test_a_register_of_format_3_opens_whole(tmp_path):
    register = rk.Register(shutil.copytree(STORED.with_name("format-3"), tmp_path / "moved"))
    assert winners(register.history) == ["Cy", "Ann", "Eve", "Eve"]
    assert register.look(month(6, "North,Bob,South,Dan,3:0,yes")).examples == ["Dan beat Bob, 3–0"]
    assert register.rules == FLAT


def test_winners_and_losers_of_release_0_2_become_neutral_only_by_the_fix(tmp_path):
    register = rk.Register(shutil.copytree(STORED / "winners", tmp_path / "winners"))
    assert ratings(register)["Orlova"] == 1500 + 20 * (1 - 0.75)
    assert register.pending_fix.games["was"].tolist() == ["1-0 (not neutral)"]
    register.accept_fix()
    assert ratings(register)["Orlova"] == 1500 + 20 * (1 - 0.5)


def test_a_register_keeps_the_first_side_beside_a_game_that_only_a_correction_has(club):
    club.add(MARCH)
    club.correct("Orlova", "Sokolov", result="0-1", reason="Appeal")
    club.add(file("2.csv", "2026-03-21,Cup,Lebedev,Chizhova,1-0"), replaces="march.csv", stands="correction")
    assert rk.Register(club.folder).history.first_side == "white"
    assert club.approve("Commission").result.history.first_side == "white"


def test_files_of_release_0_2_say_who_is_first(tmp_path):
    assert rk.Register(shutil.copytree(STORED / "voided", tmp_path / "voided")).history.first_side == "white"

"""A table's layout: what is proposed, what is asked, and what the user says. All the players are invented."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratingkit as rk
from ratingkit.history import Layout, Upload
from tests.io.test_duplicates import INPUTS
from tests.io.test_tables import text, workbook
from tests.making import history, pairings


def readings(source, players=None, **options):
    """The games under each answer to the question that a file raises, by the answer's words."""
    with pytest.raises(rk.Question) as asked:
        rk.read_history(source, players, **options)
    answers = asked.value.answers.items()
    return {str(label): rk.read_history(source, players, **options | answer) for label, answer in answers}


def winners(read):
    return [first if score == 1 else second if score == 0 else None for first, second, score, _ in pairings(read)]


@pytest.mark.parametrize(
    "table",
    [
        INPUTS / "black-first.csv",
        "Чёрные;Белые;Счёт\nAnn;Bob;40:24\n",
        "away_team,home_team,score\nAnn,Bob,40-24\n",
        "black,black_score,white,white_score\nAnn,40,Bob,24\n",
    ],
)
def test_a_pair_of_scores_follows_the_order_of_the_names(table):
    read = rk.read_history(table)
    assert pairings(read) == [("Bob", "Ann", 0, True)]
    assert read.games.loc[0, ["score1", "score2"]].tolist() == [24, 40]


def test_one_goal_to_nil_is_a_score_among_scores_and_a_rating_stays_with_its_player():
    assert winners(history("away,home,score\nAnn,Bob,3-1\nCy,Dan,1-0")) == ["Ann", "Cy"]
    read = history("black,rating,white,rating,score\nAnn,1900,Bob,1500,40-24")
    assert read.games.loc[0, ["player1", "rating1"]].tolist() == ["Bob", 1500]


@pytest.mark.parametrize("table", ["black,white,result\nAnn,Bob,1-0\n", "black,white,score1,score2\nAnn,Bob,3,1\n"])
def test_with_black_first_a_bare_result_is_asked_about(table):
    assert {label: winners(read) for label, read in readings(table).items()} == {"black": ["Ann"], "white": ["Bob"]}


def test_an_answer_reaches_no_file_that_has_no_such_doubt():
    files = [Upload("a.csv", b"black,white,result\nAnn,Bob,1-0"), Upload("b.csv", b"white,black,result\nCy,Dan,1-0")]
    assert winners(readings(files)["black"]) == ["Ann", "Cy"]


def test_teams_or_players_is_asked():
    answers = readings(INPUTS / "pool-frames-with-team-columns.csv")
    teams, players = answers.values()
    assert list(answers) == [
        "“home_team” and “away_team”, such as Red Lion",
        "“winner_name” and “loser_name”, such as Ann Ash",
    ]
    assert winners(teams) == ["Red Lion", "Crown", "Crown"]
    assert winners(players) == ["Ann Ash", "Eve Elm", "Fay Fir"]
    assert players.people["id"].tolist() == ["11", "21", "22", "12", "23", "13"]
    assert "score1" not in players.games
    both = "home_team,home_player,away_team,away_player,sets\nNorth,Ann,South,Dan,1:3\n"
    assert [winners(read) for read in readings(both).values()] == [["South"], ["Dan"]]


@pytest.mark.parametrize("roles", [("winner", "loser"), ("player1", "player2")])
def test_columns_that_the_user_names_win(roles):
    named = dict(zip(("winner_name", "loser_name"), roles, strict=True))
    read = rk.read_history(INPUTS / "pool-frames-with-team-columns.csv", columns=named)
    assert winners(read) == ["Ann Ash", "Eve Elm", "Fay Fir"]


def test_two_columns_for_one_role_are_asked_about_unless_they_agree():
    days = readings("Отметка времени;Дата;white;black;result\n2026-03-02;2026-03-01;A;B;1\n")
    assert {label: read.games["date"][0].day for label, read in days.items()} == {"Дата": 1, "Отметка времени": 2}
    lists = readings(None, "ФИО;Рейтинг ФШР;Рейтинг ФИДЕ\nA;1700;1800\n")
    assert [read.listed["rating"][0] for read in lists.values()] == [1700, 1800]
    assert winners(history("Белые;Чёрные;Результат;Счёт\nA;B;0-1;1:3")) == ["B"]
    assert winners(history("white,black,Итог,Счёт\nA,B,,1:3")) == ["B"]


def test_a_team_beside_a_persons_name_is_no_player():
    assert history(None, "Команда;ФИО;Рейтинг\nСевер;Орлов;1700").people["player"].tolist() == ["Орлов"]
    assert winners(history("player,team,opponent,result\nAnn,North,Bob,1")) == ["Ann"]
    assert winners(history("No;Team;Name;1;2\n1;North;Ann;X;1\n2;South;Bob;0;X")) == ["Ann"]


def test_dates_under_a_heading_that_does_not_say_so_are_asked_about():
    answers = readings("white,black,result,joined\nA,B,1,2026-03-01\n")
    assert {label: read.dated for label, read in answers.items()} == {"Yes, it is": True, "No, it is not": False}
    assert not history("white,black,result,start_number\nA,B,1,2019").dated


def test_the_ids_of_the_winner_and_the_loser():
    read = rk.read_history(INPUTS / "winner-ids-namesakes.csv")
    assert winners(read) == ["Dan Dale (1)", "Dan Dale (3)"]
    assert "id1" not in history("white,black,winner,winner_id\nA,B,B,7").games


def test_every_column_is_used_or_named():
    read = history("hall,white,black,result,comment,\nbig,A,B,1,fine,7")
    assert read.notes == [
        "pasted.txt: these columns are not used, unless a formula names them: hall, comment, column 6."
    ]
    assert read.games["hall"][0] == "big"
    months = [Upload(f"{n}.csv", f"date,white,black,result,hall\n2026-0{n}-01,A,B,1,big".encode()) for n in (1, 2)]
    assert len(rk.read_history(months).notes) == 1


TITLED = "Турнир\nКто;С кем;Чем кончилось\nA;B;0-1\n"
NAMED = {"Кто": "player1", "С кем": "player2", "Чем кончилось": "result"}


def test_a_title_is_not_taken_for_the_headings_and_the_user_can_say_which_row():
    with pytest.raises(rk.InputError, match="The headings are: Кто, С кем, Чем кончилось"):
        history(TITLED)
    with pytest.raises(rk.InputError, match="The headings are: Кто, Сила"):
        history(None, "Участник\nКто;Сила\nA;1800")
    twice = "white;black;result\n" + TITLED
    assert winners(history(twice, header_row=3, columns=NAMED)) == ["B"]
    assert winners(history("A;B;0-1\n", header_row=0, columns=["player1", "player2", "result"])) == ["B"]


def test_a_layout_is_a_value_that_the_user_can_change():
    table = "Cup\nwhite,black,score,hall\nAnn,Bob,3-1,big"
    (layout,) = history(table).accounts[0].layouts
    assert layout == Layout(
        ("white", "black", "score", "hall"), ("player1", "player2", "result", ""), row=2, proposed=True
    )
    assert winners(history(table, layouts=[layout.reversed()])) == ["Bob"]
    assert history(table.upper()[4:], layouts=[layout.with_role("hall", "event")]).games["event"][0] == "BIG"
    with pytest.raises(rk.InputError, match="no column is named Result"):
        history(table, layouts=[layout.with_role("score", None)])
    with pytest.raises(rk.InputError, match="role cannot be umpire"):
        history(table, layouts=[layout.with_role(3, "umpire")])
    (by_outcome,) = history("winner,winner_id,loser,loser_id\nA,1,B,2").accounts[0].layouts
    assert by_outcome.reversed().roles == ("loser", "id2", "winner", "id1")


def test_the_command_line_reads_a_game_back_and_words_each_answer(command, tmp_path):
    answer = command("rate", INPUTS / "black-first.csv", "--rules", "elo")
    assert answer.err.splitlines()[0] == "black-first.csv, row 2: Ann beat Bob, 40–24"
    asked = command("rate", INPUTS / "game-from-both-sides.csv", "--rules", "elo")
    assert asked.code == 1
    assert '  Count each game once: --assume "both_sides=once"' in asked.err
    assert (
        command("rate", INPUTS / "game-from-both-sides.csv", "--rules", "elo", "--assume", "both_sides=once").code == 0
    )
    (path := tmp_path / "a.csv").write_text("Cup\nwinner,loser,score\nAnn,Bob,three frames")
    answer = command("rate", path, "--rules", "elo", "--column", "score=None", "--header-row", "2")
    assert (answer.code, answer.err.splitlines()[0]) == (0, "a.csv, row 3: Ann beat Bob")


TABLES = [
    [
        ["date", "white", "black", "result", "round"],
        ["2026-03-01", "Ann", "Bob", "1-0", "1"],
        ["2026-03-02", "Cy", "Ann", "0-1", "2"],
    ],
    [["black", "white", "score", "event"], ["Ann", "Bob", "40-24", "Cup"], ["Cy", "Ann", "20-44", "Cup"]],
    [
        ["winner_name", "loser_name", "score", "winner_id", "loser_id"],
        ["Ann", "Bob", "6-4 6-3", "1", "2"],
        ["Ann", "Cy", "W/O", "3", "4"],
    ],
    [
        ["Игрок 1", "Игрок 2", "Партнёр 1", "Партнёр 2", "Счёт", "В зачёт"],
        ["Ann", "Bob", "Cy", "Dan", "3:1", "да"],
        ["Bob", "Cy", "Ann", "Dan", "0:3", "нет"],
    ],
    [
        ["home", "away", "home_score", "away_score", "forfeit"],
        ["Ann", "Bob", "0", "2", ""],
        ["Bob", "Cy", "3", "0", "x"],
    ],
]
UNKNOWN = st.sampled_from(["hall", "board", "zz", "Зал", "x1", "referee", "note", "#"])
CELLS = st.sampled_from(["", "1", "0-1", "Ann", "yes", "2026-05-01", "-1", "3:1", "1500", "bye"])


def essence(source):
    games = rk.read_history(source).games
    return games.reindex(columns=["date", "event", "player1", "player2", "result", "played", "score1", "score2"])


@settings(max_examples=150)
@given(st.sampled_from(TABLES), UNKNOWN, st.lists(CELLS, min_size=2, max_size=2), st.integers(0, 6))
def test_an_unknown_column_changes_no_game_in_silence(rows, heading, cells, position):
    wider = [[*row[:position], cell, *row[position:]] for row, cell in zip(rows, [heading, *cells], strict=True)]
    try:
        pd.testing.assert_frame_equal(essence(text(wider)), essence(text(rows)))
    except rk.Question:
        assert "2026-05-01" in cells


@settings(max_examples=100)
@given(st.sampled_from(TABLES).flatmap(lambda rows: st.tuples(st.just(rows), st.permutations(range(len(rows[0]))))))
def test_columns_in_any_order_that_keeps_the_sides_give_the_same_games(example):
    rows, order = example
    sides = [
        at
        for at, role in enumerate(rk.read_history(text(rows)).accounts[0].layouts[0].roles)
        if role in ("player1", "player2", "winner", "loser")
    ]
    kept = iter(sides)
    order = [next(kept) if position in sides else position for position in order]
    pd.testing.assert_frame_equal(essence(text([[row[at] for at in order] for row in rows])), essence(text(rows)))


@pytest.mark.parametrize("rows", TABLES)
def test_each_kind_of_table_is_the_same_however_it_is_saved(rows, tmp_path):
    clean = essence(text(rows))
    titled = [["Club championship"], [], *([cell.upper() for cell in row] for row in rows[:1]), *rows[1:]]
    saved = rk.read_history(text(rows)).save(tmp_path / "games.csv")
    forms = [workbook(a=titled), text(titled, "\t"), pd.DataFrame(rows[1:], columns=rows[0]), saved]
    for form in [*forms, Upload("a.csv", text(rows, ",").encode("cp1251"))]:
        pd.testing.assert_frame_equal(essence(form), clean)


def test_under_numbered_players_a_bare_result_is_the_firsts_and_a_score_is_asked_about():
    assert winners(history("player2,player1,result\nBob,Ann,1-0")) == ["Ann"]
    answers = readings("Игрок 2;Игрок 1;Счёт\nBob;Ann;3:1\n")
    assert {label: winners(read) for label, read in answers.items()} == {"Игрок 2": ["Bob"], "Игрок 1": ["Ann"]}


def test_other_columns_of_results():
    assert winners(history("Black,White,Score,\nAnn,Bob,40,24")) == ["Ann"]
    assert winners(history("player1,player2,result1,result2\nAnn,Bob,1,0")) == ["Ann"]
    assert winners(history("home,away,home_score,away_score,outcome\nAnn,Bob,1,0,H")) == ["Ann"]
    assert winners(history("player1,player2,sets,outcome\nAnn,Bob,1-3,away win")) == ["Bob"]
    games = history("winner,loser,sets,outcome\nAnn,Bob,6-4 6-3,completed\nCy,Dan,W/O,").games
    assert games["played"].tolist() == [True, False]
    answers = readings("Player,Opponent,Outcome,Score\nAnn,Bob,L,6-4 6-3\n")
    assert {label: winners(read) for label, read in answers.items()} == {"Score": ["Ann"], "Outcome": ["Bob"]}


def test_a_named_column_wins_over_a_layout_and_the_row_of_headings_is_the_games_alone():
    table = "Cup\nwhite,black,score,hall\nAnn,Bob,3-1,big"
    (layout,) = history(table).accounts[0].layouts
    for given_layout in (layout, layout.reversed()):
        assert history(table, layouts=[given_layout], columns={"hall": "event"}).games["event"][0] == "big"
    assert history(table, "player,rating\nAnn,1700", header_row=2).listed["rating"][0] == 1700
    with pytest.raises(rk.InputError, match="as a list"):
        history(table, layouts=layout)

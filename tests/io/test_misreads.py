"""Files that were once misread in silence, or refused for the wrong cause, and others of their kinds."""

import io
import json
import os

import openpyxl
import pandas as pd
import pytest

import ratingkit as rk
from ratingkit.history import Upload
from tests.io.test_duplicates import INPUTS, zipped
from tests.io.test_formats import GRID, SWISS, line, trf
from tests.io.test_tables import CLEAN, ROWS, text, workbook
from tests.making import history, pairings


def given(*names, **options):
    return rk.read_history(*(name and INPUTS / name for name in names), **options)


def ratings(read, book, **rules):
    table = rk.replay(read, rk.load_rules(book).amend(**rules)).ratings
    return dict(zip(table["player"], table["rating"], strict=True))


def pgn(*games, **tags):
    """Each game is its result and its moves."""
    return "".join(
        "".join(f'[{tag} "{value}"]\n' for tag, value in {"White": f"W{n}", "Black": f"B{n}", **tags}.items())
        + f'[Result "{result}"]\n\n{moves} {result}\n\n'
        for n, (result, moves) in enumerate(games)
    )


def test_byes_in_brackets():
    read = given("pairings-byes-in-brackets.csv")
    assert (read.games["played"].sum(), len(read.games), len(read.people)) == (1, 4, 5)
    for name in ("[BYE]", "Bye 2", "1/2 bye", "Full-point bye", "(свободен)", "bye (½)", "---"):
        assert pairings(history(f"white;black;result\nA;{name};1")) == [("A", None, 1, False)], name
    assert pairings(history("white;black;result\nBye, Anna;Ботов;1")) == [("Bye, Anna", "Ботов", 1, True)]


def test_a_name_that_is_paired_many_times_in_a_round():
    with pytest.raises(rk.InputError, match=r'(?s)row 3: "Ghost" is paired many times.*row 4.*row 5'):
        history(["round,white,black,result", "1,A,B,1", "1,C,Ghost,1", "1,D,Ghost,1", "1,Ghost,E,0"])
    pool = [f"1,{a},{b},1" for a, b in ("AB", "AC", "AD", "BC", "BD", "CD")]
    assert history(["round,white,black,result", *pool]).notes == []


def test_a_control_in_minutes_is_settled_by_the_clocks():
    read = given("pgn-control-in-minutes.pgn")
    assert ratings(read, "fide") == {"Arden, Mila": 1910, "Brook, Tomas": 1890}
    assert set(rk.replay(read, "fide").ratings["list"]) == {"standard"}
    bullet = pgn(("1-0", "1. e4 {[%clk 0:02:00]}"), TimeControl="120+1")
    on_a_server = pgn(("1-0", "1. e4"), TimeControl="120+1", Site="https://lichess.org/abcdEFGH")
    assert [rk.read_history(source).games["time_control"][0] for source in (bullet, on_a_server)] == ["2+1", "2+1"]
    with pytest.raises(rk.InputError, match="min or sec"):
        rk.replay(rk.read_history(pgn(("1-0", "1. e4"), TimeControl="90+30", Date="2026.03.07")), "fide")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("2 x 10 min", "10+0"),
        ("2х15 мин + 5 сек", "15+5"),
        ("15/10", "15+10"),
        ("40/120", "120+0"),
        ("10 min + 5 sec from move 61", "10+0"),
        ("10 мин + 6 сек с 31-го хода", "10+3"),
        ("G/60;d5", "60+5"),
        ("1 час 30 минут с добавлением 30 секунд на ход, начиная с первого", "90+30"),
        ("90 minutes for 40 moves, then 30 minutes, with 30 seconds per move starting from move 1", "120+30"),
        ("100'x40mm + 50'x20mm + 30\" from move 1", "150+30"),
        *(
            (control, control)
            for control in ("3 days", "5 min vs 4 min", "10-15 min", "1 min per move", "40/2", "3 x 10 min")
        ),
    ],
)
def test_a_control_is_understood_whole_or_not_at_all(written, kept):
    frame = pd.DataFrame({"date": ["2026-03-07"], "white": "A", "black": "B", "result": 1, "time_control": written})
    read = rk.read_history(frame)
    assert read.games["time_control"][0] == kept
    if kept == written:
        with pytest.raises(rk.InputError, match="time control"):
            rk.replay(read, "fide")


def test_unequal_times_are_not_rated():
    read = rk.read_history(trf("042 2026/03/07", "222 W300-B240"))
    assert not read.games["played"].any() and "different times" in read.notes[0]
    assert rk.read_history(trf("222 W300-B300")).games["played"].sum() == 2


def test_vegas_crosstables():
    assert len(given("swiss-after-round-one.html").games) == 2
    assert pairings(given("swiss-result-above-opponent.html")) == [
        ("Arden,Mila", "Corin,Eva", 1, True),
        ("Dale,Oskar", "Brook,Tomas", 0, True),
        ("Brook,Tomas", "Arden,Mila", 0, True),
        ("Corin,Eva", "Dale,Oskar", 0.5, True),
    ]

    def row(number, title, name, *cells):
        games = "".join(f'<td><div class="res"> {a} </div><div class="{b}">{c} </div>' for a, b, c in cells)
        return f'<tr><td><span class="idn"> {number} </span><span class="title">{title}</span> {name}{games}<td> </tr>'

    page = "<html><title>Open</title><table><tr><th>Player<th>1<th>2<th>3</tr>\n" + "".join(
        [
            row(3, "FM", "C", ("½", "cf", "BYE"), ("0", "cb", 1)),
            row(1, "1N", "A", (1, "cf", 2), (1, "cw", 3)),
            row(2, "", "B", (0, "cf", 1), (1, "cf", "BYE")),
        ]
    )
    read = rk.read_history(page)
    assert pairings(read) == [("C", None, 0.5, False), ("A", "B", 1, False), ("A", "C", 1, True), ("B", None, 1, False)]
    assert read.games["event"][0] == "Open"


@pytest.mark.parametrize("content", ["white,black,result\n", "Name,Rtg,Pts\nA,1500,1\n", "No;Name;1;2\n1;A;;\n2;B;;\n"])
def test_a_results_file_with_no_games_is_never_silent(content):
    assert "no games" in rk.read_history(content).notes[0]


@pytest.mark.parametrize("header", ["timestamp", "Submitted On", "Отметка времени", "Когда", "Время"])
def test_a_column_of_dates_under_another_name(header):
    read = rk.read_history((INPUTS / "timestamp-column.csv").read_text().replace("timestamp", header))
    assert ratings(read, "elo", k=20)["Tomas"] == pytest.approx(1500.58, abs=0.005)


@pytest.mark.parametrize("written", ["2026/03/14 10:15:02 AM GMT+3", "1773489600", "1773489600000"])
def test_time_stamps(written):
    assert str(history(f"timestamp;white;black;result\n{written};A;B;1").games["date"][0].date()) == "2026-03-14"


@pytest.mark.parametrize(
    ("termination", "played"), [("unplayed", False), ("Forfeit", False), ("Time forfeit", True), ("Normal", True)]
)
def test_a_termination_may_say_that_a_game_was_not_played(termination, played):
    assert rk.read_history(pgn(("1-0", "1. e4"), Termination=termination)).games["played"][0] == played


@pytest.mark.parametrize(("with_moves", "without", "played"), [(1, 4, 5), (3, 1, 4), (4, 1, 4)])
def test_no_moves_mean_a_forfeit_only_where_most_games_have_them(with_moves, without, played):
    read = rk.read_history(pgn(*[("1-0", "1. e4")] * with_moves, *[("1-0", "")] * without))
    assert read.games["played"].sum() == played


def test_an_arbiters_result_a_double_forfeit_and_a_bye_in_a_pgn():
    with pytest.raises(rk.InputError, match='"1/2-0" is an arbiter'):
        given("pgn-half-zero.pgn")
    assert given("pgn-double-forfeit.pgn").games["unplayed"][0] == "double forfeit"
    assert pairings(rk.read_history(pgn(("1-0", ""), Black="?"))) == [("W0", None, 1, False)]


def test_a_postponed_first_round(tmp_path):
    read = given("pgn-postponed-first-round.pgn")
    assert len(read.events.table) == len(rk.read_history(read.save(tmp_path / "games.csv")).events.table) == 1
    assert (ratings(read, "fshr")["Arden"], ratings(read, "fshr")["Dale"]) == (1945, 1855)


@pytest.mark.parametrize("encoding", ["cp866", "utf-8"])
def test_a_zip_whose_names_do_not_say_their_encoding(encoding):
    name = "Игроки.csv".encode(encoding)
    packed = zipped("a.zip", {"games.csv": text(), "x" * len(name): "ФИО;Рейтинг\nОрлова Анна;2100", "scan.djvu": "x"})
    read = rk.read_history(Upload("a.zip", packed.content.replace(b"x" * len(name), name)))
    assert read.listed["rating"].tolist() == [2100] and "scan.djvu" in read.notes[0]


@pytest.mark.parametrize("fault", ["#REF!", "#N/A", "=B9"])
@pytest.mark.parametrize("column", ["black", "rating1", "event", "birth_year1"])
def test_a_spreadsheets_errors_are_bad_rows(fault, column):
    row = {"white": "A", "black": "B", "result": 1, "rating1": 1800, "event": "Cup", "birth_year1": 2000}
    with pytest.raises(rk.InputError, match=r"row 3: .*value"):
        rk.read_history(workbook(a=[list(row), list(row.values()), list((row | {column: fault}).values())]))


def test_errors_in_a_csv_and_in_rows_that_are_not_used_yet():
    for rows in (1, 5000):
        with pytest.raises(rk.InputError, match='"#Н/Д" in place of a value'):
            history(["white;black;result", *["A;B;1-0"] * rows, "A;#Н/Д;1-0"])
    assert pairings(rk.read_history(workbook(a=[*ROWS, [None, None, "#N/A"]]))) == CLEAN


def test_a_hidden_sheet_is_passed_over_and_hidden_rows_are_read():
    book = openpyxl.load_workbook(io.BytesIO(workbook(**{"A & B": ROWS, "Old": ROWS}).content))
    book["Old"].sheet_state, book["A & B"].row_dimensions[3].hidden = "hidden", True
    book.save(saved := io.BytesIO())
    read = rk.read_history(Upload("g.xlsx", saved.getvalue()))
    assert pairings(read) == CLEAN and '"Old" is hidden' in read.notes[0] and "too (1): 3" in read.notes[1]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_linked_and_unreadable_folders(tmp_path, monkeypatch):
    for name in ("results", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/games.csv").write_text(text(), "utf-8")
    (tmp_path / "results/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "results")
    assert pairings(rk.read_history(tmp_path / "results")) == CLEAN

    def forbidden(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(tmp_path), "iterdir", forbidden)
    with pytest.raises(rk.InputError, match="results cannot be opened"):
        rk.read_history(tmp_path / "results")


def test_files_have_one_order_on_every_system(tmp_path):
    for name, player in (("Рапид.csv", "R"), ("блиц.csv", "B")):
        (tmp_path / name).write_text(f"date,white,black,result\n2026-03-01,{player},X,1")
    assert rk.read_history(tmp_path).games["player1"].tolist() == ["B", "R"]


def test_more_than_two_players():
    games = "player1,player2,player3,player4,result\nA,B,C,D,1"
    with pytest.raises(rk.InputError, match='"player3" has more players'):
        history(games)
    with pytest.raises(rk.InputError, match="more players"):
        history("player,partner,opponent,result\nA,B,C,1")
    assert len(history(games, columns={"player3": None, "player4": None}).games) == 1


@pytest.mark.parametrize(
    "pasted",
    [
        "```csv\nplayer,rating\nA,1800\n```\n",
        "Here it is:\n```\n| player | rating |\n|:--|--:|\n| A | 1800 |\n```\nGood luck\n".replace("--", "---"),
    ],
)
def test_markdown(pasted):
    assert rk.read_history(None, pasted).players.to_numpy().tolist() == [["A", 1800]]


def test_a_grid_sorted_by_place_with_start_numbers():
    games = given("grid-sorted-with-start-numbers.csv").games
    points = (
        games["result"]
        .groupby(games["player1"])
        .sum()
        .add((1 - games["result"]).groupby(games["player2"]).sum(), fill_value=0)
    )
    assert len(games) == 6 and points.to_dict() == {"Arden": 2.5, "Brook": 2, "Corin": 1, "Dale": 0.5}


def test_the_russian_federations_list():
    for read in (
        given("smanager-games.csv", "smanager_standard.csv"),
        rk.read_history([INPUTS / "smanager-games.csv", INPUTS / "smanager_standard.csv"]),
    ):
        assert read.people["id"].tolist() == ["501", "502", "503", "504"] and set(read.listed["list"]) == {"standard"}
        assert [ratings(read, "fshr")[name] for name in read.people["player"][:2]] == [1668, 1632]


def test_fides_lists_with_long_titles_old_headers_and_an_id_twice():
    listed = given(None, "fide-list-long-titles.txt").players
    assert listed.loc[listed["id"] == "900002", ["rating", "k", "birth_year"]].to_numpy().tolist() == [
        [rating, 20, 1970] for rating in (1934, 1850, 1800)
    ]
    for old in (
        "   CODE NAME          TITLE COUNTRY JAN01 GAMES BIRTHDAY\n"
        "1400001 Arden, Mila   m     NOR     2400  7     01.02.70\n",
        "ID number Name          TitlFed  Sep09 GamesBorn  Flag\n1400001   Arden, Mila   m   NOR  2400    7  1970\n",
    ):
        assert rk.read_history(None, old).players[["id", "rating", "fed"]].to_numpy().tolist() == [
            ["1400001", 2400, "NOR"]
        ]
        with pytest.raises(rk.InputError, match="row 3: the ID 1400001 is listed twice"):
            rk.read_history(None, old + old.splitlines()[1])


def test_lines_of_a_trf_that_are_no_players_or_no_games():
    for name, players in (("trf-dummy-player.trf", 3), ("trf-entered-twice.trf", 2)):
        assert (given(name).games["played"].sum(), len(given(name).people)) == (1, players)
    paired = [
        line(1, "A", "2 w 1", "2 b Z"),
        line(2, "B", "1 b 0", "1 w Z"),
        line(3, "C", "4 w +"),
        line(4, "BYE", "3 b -"),
    ]
    assert pairings(history(paired)) == [
        ("A", "B", 1, True),
        ("C", None, 1, False),
        ("A", None, 0, False),
        ("B", None, 0, False),
    ]


def test_a_misspelt_winner():
    with pytest.raises(rk.InputError, match=r'^[^\n]*row 3: the winner "Oscar" is neither player[^\n]*$'):
        given("winner-misspelt.csv")
    assert history("white,black,winner\nA,B,white\nA,B,Чёрные").games["result"].tolist() == [1, 0]
    with pytest.raises(rk.Question, match="and the result disagree, as in row 2"):
        history("white,black,result,winner\nA,B,1-0,B\nA,B,1-0,A")
    assert pairings(history("player1,player2,winner\nMila,Пётр,петр")) == [("Mila", "Пётр", 0, True)]


@pytest.mark.parametrize("total", [["Итого партий"], ["", "Итого партий:", "2"], ["Total games: 2", "", "", ""]])
def test_totals_are_passed_over(total):
    read = rk.read_history(text([*ROWS[:2], total, ROWS[2], total]))
    assert pairings(read) == CLEAN and read.accounts[0].passed == 2


def test_captions_are_no_players():
    rows = [ROWS[0][1:], ["Тур 1"], ROWS[1][1:], ["2-й тур, 15 марта"], ROWS[2][1:], ["Главный судья: Зимина"]]
    for source in (text(rows), workbook("A2:C2", a=rows)):
        read = rk.read_history(source)
        assert pairings(read) == CLEAN and 'Row 2 ("Тур 1") was skipped' in read.notes[0]
    assert len(history(None, "Уровень,ФИО,Рейтинг\nСредний,A,1500\nСудья,B,1600").listed) == 2
    assert len(history("round,white,black,result\nТур 1,A,,1").games) == 1


def test_json():
    games = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    for content in (games, ROWS, {"games": games, "players": [{"name": "Орлова Анна"}], "version": 1}):
        assert pairings(rk.read_history(Upload("g.json", json.dumps(content).encode()))) == CLEAN
    for pasted in ("\n".join(map(json.dumps, games)), f"```json\n{json.dumps(games)}\n```"):
        assert pairings(rk.read_history(pasted)) == CLEAN
    with pytest.raises(rk.InputError, match="row 2: this JSON file is damaged"):
        rk.read_history('[{"white": "A"},\n{"white"}]')


def test_the_day_of_an_export_is_not_the_day_of_the_event():
    read = rk.read_history("Exported: 2026-05-01\n" + GRID.replace("\n", "\nСформировано 02.05.2026\n", 1))
    assert (read.games["event"][0][:10], str(read.games["date"][0].date())) == ("Первенство", "2026-03-14")


def test_a_stray_cell_is_refused_before_room_is_made_for_it():
    with pytest.raises(rk.InputError, match="far from the table, as far as row 1048576 and column 47"):
        given("stray-cell.xlsx")


def test_printed_points_are_checked_against_the_games():
    assert not any(
        "do not add up" in note for source in (GRID, workbook(a=SWISS)) for note in rk.read_history(source).notes
    )
    assert "Соколов (row 4) has 2 in the table, but 1 by" in rk.read_history(GRID.replace("+;1;2", "+;2;2")).notes[0]
    assert rk.read_history("No;Name;1;2;3;Pts\n1;A;X;1;=;4\n2;B;0;X;1;3\n3;C;=;0;X;1\n").notes == []
    wrong = (INPUTS / "trf-dummy-player.trf").read_text().replace("1.0    1", "0.5    1")
    assert "Arden, Mila (row 3) has 0.5 in the table, but 1 by" in rk.read_history(wrong).notes[0]


def test_many_small_files_are_each_read_in_their_own_light():
    def month(name, *rows):
        return Upload(name, "\n".join(["date,white,black,result", *rows]).encode())

    files = [month("a", "13/02/2026,A,B,1", "01/02/2026,C,D,1"), month("b", "03/13/2026,E,F,1", "03/01/2026,G,H,1")]
    assert rk.read_history(files).games["date"].dt.month.tolist() == [2, 2, 3, 3]
    with pytest.raises(rk.InputError, match=r'd, row 2: the result "0-0"'):
        rk.read_history([month("c", "2026-01-01,A,B,5:3"), month("d", "2026-01-02,A,B,0-0")])

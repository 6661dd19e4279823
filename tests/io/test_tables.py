"""Tables as people save and type them: the same games as a clean file, or a message that names the cause."""

import csv
import io
import zipfile
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import pytest
import xlwt

import ratingkit as rk
from ratingkit.history import Upload
from tests.making import history, pairings

ROWS = [
    ["Дата", "Белые", "Чёрные", "Результат"],
    ["14.03.2026", "Орлова Анна", "Соколов Пётр", "1-0"],
    ["15.03.2026", "Лебедев Иван", "Орлова Анна", "0,5"],
]
CLEAN = [("Орлова Анна", "Соколов Пётр", 1, True), ("Лебедев Иван", "Орлова Анна", 0.5, True)]


def text(rows=ROWS, separator=";", ending="\r\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=ending).writerows(rows)
    return out.getvalue()


def workbook(merged=None, **sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if merged:
            sheet.merge_cells(merged)
    book.save(out)
    return Upload("games.xlsx", out.getvalue())


def old_workbook():
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Лист1")
    for at, row in enumerate(ROWS):
        for place, cell in enumerate(row):
            sheet.write(at, place, cell)
    book.save(out)
    return Upload("games.xls", out.getvalue())


def open_workbook():
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(out := io.BytesIO(), engine="odf", index=False)
    return Upload("games.ods", out.getvalue())


UNTIDY = [
    ["Первенство клуба, 2026"],
    [],
    [" ДАТА ", "белые", "Черные ", "результат"],
    ROWS[1],
    ["", "", "", ""],
    [" ДАТА ", "белые", "Черные ", "результат"],
    ["15.03.26", " Лебедев  Иван", "ОРЛОВА, АННА", " ½ – ½ "],
]
SAVED = {
    **{
        encoding: lambda e=encoding: Upload("g.csv", text().encode(e))
        for encoding in ("utf-8", "utf-8-sig", "cp1251", "utf-16")
    },
    **{repr(mark): lambda mark=mark: Upload("g.csv", text(separator=mark).encode()) for mark in ",\t|"},
    "old Mac": lambda: Upload("g.csv", text(ending="\r").encode()),
    "sep line": lambda: Upload("g.csv", ("sep=;\n" + text()).encode()),
    "pasted": lambda: text(separator="\t"),
    "untidy": lambda: text(UNTIDY),
    "untidy workbook": lambda: workbook(Лист1=[[None, *row] for row in UNTIDY], Заметки=[["судья"]]),
    "typed cells": lambda: workbook(
        a=[ROWS[0], [date(2026, 3, 14), *ROWS[1][1:3], date(2000, 1, 1)], [46096, *ROWS[2][1:3], 0.5]]
    ),
    "xls": old_workbook,
    "ods": open_workbook,
    "frame": lambda: pd.DataFrame(ROWS[1:], columns=ROWS[0]),
    "out of order": lambda: text([ROWS[0], ROWS[2], ROWS[1]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(way):
    read = rk.read_history(SAVED[way]())
    assert pairings(read) == CLEAN
    assert read.games["date"].dt.day.tolist() == [14, 15]


def test_a_long_file_takes_the_fast_path_and_gives_the_same_rows():
    rows = [["Title"], ROWS[0], *[ROWS[1], [], ROWS[2]] * 400, ["16.03.2026", "'=x", "Y", "huh"]]
    with pytest.raises(rk.InputError, match='row 1203: the result "huh"'):
        rk.read_history(text(rows))
    assert pairings(rk.read_history(text(rows).replace("huh", "1"))) == [
        *CLEAN[:1] * 400,
        *CLEAN[1:] * 400,
        ("=x", "Y", 1, True),
    ]


@pytest.mark.parametrize(
    ("spellings", "score", "played"),
    [
        ("1-0|1:0|1|1.0|1,0|1E+00|1 – 0|Jan-00|янв.00|01.01.2000|1:00|01:00:00|5:3|7:05|2000-05-01", 1, True),
        ("0-1|0:1|0|0—1|5:7|00:01:00", 0, True),
        ("1/2-1/2|½-½|.5|0,5|=|½|1/2|0.5-0.5|0,5:0,5|3-3|2026-03-03|03.мар", 0.5, True),
        ("+-|+:-|+/-", 1, False),
        ("-+|--|-:+", 0, False),
    ],
)
def test_results(spellings, score, played):
    for spelling in spellings.split("|"):
        assert pairings(history(f"white;black;result\nA;B;{spelling}")) == [("A", "B", score, played)], spelling


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("A;B;0-0", 'row 2: the result "0-0" could be a draw or a double forfeit'),
        ("A;B;2026-02-01", "spreadsheet has turned"),
        ("A;B;#ИМЯ?", "in place of a value"),
        ("A;B;maybe", '"maybe" is not known'),
        ("A;B;2", '"2" is not known'),
        ("A;B;", "no result"),
        ("A;?;1", r'"\?"'),
        ("A;a;1", "against themselves"),
        ("A;B;1;extra", "more cells than there are headings"),
        ('"A;B;1\nC;D;1\nE;F;1', "quotation mark"),
    ],
)
def test_bad_rows(row, words):
    with pytest.raises(rk.InputError, match=words):
        history(f"white;black;result\n{row}")


def test_all_bad_rows_are_named_at_once_or_skipped_with_a_note():
    games = "date,white,black,result\n2026-01-01,A,B,x\n2026-01-02,A,B,1\n,A,B,1\n2026-13-45,A,B,1\n2026-01-01,C,C,1"
    with pytest.raises(rk.InputError) as error:
        history(games)
    assert [line.split(":")[0] for line in str(error.value).splitlines()] == [
        f"pasted.txt, row {n}" for n in (2, 4, 5, 6)
    ]
    read = history(games, skip_bad_rows=True)
    assert len(read.games) == 1 and sum("Skipped" in note for note in read.notes) == 4


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14",
        "2026/03/14",
        "14.3.26",
        "14/03/2026",
        "3/14/2026",
        "14 марта 2026 г.",
        "March 14, 2026",
        "14-Mar-26",
        "20260314",
        "2026-03-14T10:00:00Z",
        "14.03.2026 9:30",
    ],
)
def test_dates(written):
    assert history(f"date;white;black;result\n{written};A;B;1").games["date"][0].date() == date(2026, 3, 14)


def test_a_column_has_one_order_of_day_and_month():
    games = "date,white,black,result\n01/02/2026,A,B,1"
    with pytest.raises(rk.InputError, match="day or the month"):
        history(games)
    assert history(games, day_first=False).games["date"][0].month == 1
    assert history(games + "\n13/02/2026,A,B,1").games["date"][0].month == 2
    with pytest.raises(rk.InputError):
        history(games + "\n13/02/2026,A,B,1\n02/13/2026,A,B,1")


def test_a_time_orders_a_days_games():
    assert pairings(history("date,time,white,black,result\n2026-01-01,15:00,A,B,1\n2026-01-01,9:00,C,D,1"))[0][0] == "C"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1 850", 1850),
        ("1\xa0850,5", 1850.5),
        ("1,850", 1850),
        ("1.850", 1850),
        ("1,850.5", 1850.5),
        ("1.850,5", 1850.5),
        ("1850.125", 1850.125),
    ],
)
def test_numbers(written, value):
    assert history(None, f"player;rating\nA;{written}").players["rating"][0] == value


def test_a_doubtful_thousand_is_asked_about():
    with pytest.raises(rk.InputError, match="thousands or a fraction"):
        history("white;black;score1;score2\nA;B;1,250;900")


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("3", 3),
        ("3 тур", 3),
        ("1.10", 1),
        ("финал", "final"),
        ("Полуфинал", "1/2"),
        ("1/4", "1/4"),
        ("2026-04-01", "1/4"),
        ("2026-01-04", "1/4"),
        ("01.апр", "1/4"),
        ("1932-01-01", "1/32"),
    ],
)
def test_rounds(written, name):
    assert history(f"round;white;black;result\n{written};A;B;1").games["round"][0] == name


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("90+30", "90+30"),
        ("90 мин + 30 сек", "90+30"),
        ("1:30 + 10 from move 1", "90+10"),
        ("90 min/40 moves + 30 min + 30 sec", "120+30"),
        ("40/90+30:30+30", "120+30"),
        ("300 sec + 2", "5+2"),
        ("3 h", "180 min+0"),
    ],
)
def test_time_controls(written, kept):
    assert history(f"Контроль;white;black;result\n{written};A;B;1").games["time_control"][0] == kept


def test_a_large_base_needs_its_unit():
    with pytest.raises(rk.InputError, match="needs its unit"):
        history("time_control,white,black,result\n180+2,A,B,1")


def test_other_shapes_of_a_row():
    assert pairings(history("winner,loser\nA,B")) == [("A", "B", 1, True)]
    assert pairings(history("home_team,away_team,home_score,away_score\n007,NA,1,2")) == [("007", "NA", 0, True)]
    assert pairings(history("Игрок;Соперник;Счёт\nA;B;0:0\nA;B;2:1"))[0] == ("A", "B", 0.5, True)
    for nobody in ("", "bye", "Свободен", "пропуск", "бот", "-", "not paired"):
        assert pairings(history(f"white,black,result\nA,{nobody},\n{nobody},B,0-1")) == [
            ("A", None, 1, False),
            ("B", None, 1, False),
        ]
    assert history("white,black,result,Зал\nA,B,5:7,большой").games.loc[0, ["score1", "score2", "Зал"]].tolist() == [
        5,
        7,
        "большой",
    ]


def test_a_score_in_two_cells():
    for header, row in (("Счёт;", "1;3"), ("Счёт;Счёт", "1;3"), ("Счёт;;", "1;:;3")):
        assert pairings(history(f"Игрок 1;{header};Игрок 2\nA;{row};B")) == [("A", "B", 0, True)]


def test_players_under_hand_typed_headers():
    read = history(None, "Фамилия;Имя;Рейтинг на 01.03.2026\nОрлова;Анна;1800")
    assert read.players.to_numpy().tolist() == [["Орлова Анна", 1800]]
    assert history(None, "ФИО;Классика;Блиц\nA;1800;1700").players[["list", "rating"]].to_numpy().tolist() == [
        ["standard", 1800],
        ["blitz", 1700],
    ]
    assert "not read as ratings: Сила" in history(None, "ФИО;Сила\nA;1800").notes[0]


def test_columns_are_mapped_by_header_or_by_position():
    with pytest.raises(rk.InputError, match=r"no column is named Player 1, Player 2.*Кто, С кем"):
        history("Кто,С кем,Результат\nA,B,1")
    for read in (
        history("Кто,С кем,Результат\nA,B,1", columns={"Кто": "player1", "с кем": "player2"}),
        history("A,B,1", columns=["player1", "player2", "result"]),
    ):
        assert pairings(read) == [("A", "B", 1, True)]


def test_a_workbook_holds_all_the_tables_and_merged_cells_fill():
    games = [
        ["event", "white", "black", "result", "id1"],
        ["Cup", "A", "B", time(7, 5), 12345],
        [None, "C", "D", 1, None],
    ]
    read = rk.read_history(workbook("A2:A3", games=games))
    assert read.games["event"].tolist() == ["Cup", "Cup"] and read.games.loc[0, ["score1", "id1"]].tolist() == [
        7,
        "12345",
    ]
    whole = workbook(
        games=games[:2],
        Игроки=[["ФИО", "Рейтинг"], ["A", 1700]],
        awards=[["date", "player", "points"], ["2004-01-01", "A", 5]],
        events=[["event", "date"], ["cup", datetime(2004, 2, 1)]],
    )
    assert rk.replay(rk.read_history(whole), "league").ratings["rating"][0] == 1706


def test_merged_cells_fill_in_an_ods():
    table = pd.DataFrame({"event": ["Cup", None], "white": ["A", "C"], "black": ["B", "D"], "result": 1})
    with pd.ExcelWriter(out := io.BytesIO(), engine="odf") as writer:
        table.to_excel(writer, index=False)
        writer.book.spreadsheet.firstChild.childNodes[1].firstChild.setAttribute("numberrowsspanned", 2)
    assert rk.read_history(Upload("g.ods", out.getvalue())).games["event"].tolist() == ["Cup", "Cup"]


def test_a_sheet_for_each_tournament_and_standings_are_not_players():
    read = rk.read_history(
        workbook(Весна=ROWS[:2], Осень=[ROWS[0], ROWS[2]], Итоги=[["ФИО", "Рейтинг"], ["Орлова Анна", 2000]])
    )
    assert read.games["event"].tolist() == ["Весна", "Осень"]
    assert read.listed.empty and "Итоги" in read.notes[0]


def test_a_folder_or_a_zip_and_the_events_table(tmp_path):
    (tmp_path / "spring.csv").write_text("white,black,result\nA,B,1")
    (tmp_path / "autumn.csv").write_text("white,black,result\nA,B,0")
    (tmp_path / "events.csv").write_text(
        "event,date,list\nspring,2026-03-01,рапид\nautumn.csv,2026-09-01,блиц", "utf-8"
    )
    (tmp_path / "~$lock.xlsx").write_text("x")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in tmp_path.glob("*.csv"):
            archive.write(path, path.name)
    for source in (tmp_path, Upload("all.zip", packed.getvalue())):
        assert rk.read_history(source).games[["result", "list"]].to_numpy().tolist() == [[1, "rapid"], [0, "blitz"]]


@pytest.mark.parametrize("name", ["编抉布递", "Muvo 👩‍🔧 ✅", "Ё", "Øyvind"])
def test_utf_8_is_never_taken_for_another_encoding(name):
    assert pairings(rk.read_history(Upload("g.csv", f"white,black,result\n{name},B,½-½".encode()))) == [
        (name, "B", 0.5, True)
    ]


def test_a_total_is_no_player_and_an_exported_list_says_what_it_lacks():
    read = history(None, "player,rating,reliability\nA,1500,10\nИтого,1500,10")
    assert read.people["player"].tolist() == ["A"]
    assert "is a total" in read.notes[0] and "does not hold reliability points" in read.notes[1]


def test_an_encoding_can_be_overruled():
    upload = Upload("g.csv", text().encode("koi8-r"))
    assert "choose another encoding" in rk.read_history(Upload("g.csv", text().encode("cp1251"))).notes[0]
    assert pairings(rk.read_history(upload, encoding="koi8-r")) == CLEAN
    assert pairings(rk.read_history(Upload("g.csv", "white,black,result\nMüller,Núñez,1".encode("cp1252"))))[0][:2] == (
        "Müller",
        "Núñez",
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_what_we_write_reads_back_and_runs_no_formula(tmp_path, command, suffix):
    names = ["=1+1", "+x", "-y", "@z", "'=q", 'a "b", c', "Ёлкин", "007"]
    games = pd.DataFrame(
        {
            "player1": names,
            "player2": names[::-1],
            "result": ["+-", "--", *["1-0"] * 6],
            "score1": 1.125,
            "score2": -2,
            "date": "1872-11-30",
        }
    )
    read = rk.read_history(games)
    path = read.save(tmp_path / f"games.{suffix}")
    pd.testing.assert_frame_equal(rk.read_history(path).games, read.games)
    assert command("rate", path, "--rules", "elo", "--out", tmp_path / f"list.{suffix}").code == 0
    again = rk.replay(rk.read_history(None, tmp_path / f"list.{suffix}"), "elo").ratings
    pd.testing.assert_frame_equal(
        again[["player", "rating"]], rk.replay(read, "elo").ratings[["player", "rating"]], rtol=1e-15
    )
    if suffix == "csv":
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        assert not any(
            cell[:1] in ("=", "+", "@") or cell == "-y"
            for row in csv.reader(path.read_text("utf-8").splitlines())
            for cell in row
        )
    else:
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(path).active for cell in row)

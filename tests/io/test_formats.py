"""TRF, PGN, crosstables and FIDE's lists."""

import io
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.io.writers.trf import trf_text
from tests.io.test_tables import ROWS, text, workbook
from tests.making import history, pairings

COUNTS = {
    "trf/icu_armstrong_2011.trf": (160, 522),
    "trf/icu_armstrong_2012_with_bom.trf": (2, 1),
    "trf/icu_bunratty_masters_2011.trf": (34, 97),
    "trf/javafo_gros_2010.trf": (52, 89),
    "trf/trf25_team_sample.trf": (249, 1030),
    "trf/bbp_40p9r.trf": (40, 173),
    "pgn/FWWRC.pgn": (110, 605),
    "pgn/uzchesscup.pgn": (10, 45),
    "crosstables/frome2026_open_crosstable.html": (38, 83),
    "crosstables/ussa2026_roundrobin_crosstable.html": (9, 35),
    "crosstables/swissperfect_LimerickClubChampionship09.txt": (18, 56),
    "fide/rapid_list_2013_head.txt": (199, 0),
    "fide/players_list_2012.xml": (11, 0),
}


@pytest.mark.parametrize("name", COUNTS)
def test_real_files(real_data, name):
    read = rk.read_history(real_data / name)
    assert (read.players["player"].nunique(), read.games["played"].sum()) == COUNTS[name]


def line(number, name, *cells, rating="2000", code=""):
    return f"001 {number:4}      {name:33} {rating:>4}     {code:>11} 2014/00/00  0.0    0" + "".join(
        f"  {cell:>8}" for cell in cells
    )


def trf(*headers, first="Anna"):
    players = [
        line(1, first, "2 w 1", "3 - +", "0000 - h", "2 b w", "3 w  "),
        line(2, "Boris", "1 b 0", "0000 - U", "3 w =", "1 w l", rating="0000", code="0"),
        line(3, "Vera", "", "1 - -", "2 b =", "0000 - Z", "1 b  "),
    ]
    return "\n".join(["012 Cup", "### a comment", "XYZ 1", *headers, *players]) + "\n"


TRF_GAMES = [
    ("Anna", "Boris", 1, True),
    ("Anna", "Vera", 1, False),
    ("Boris", None, 1, False),
    ("Anna", None, 0.5, False),
    ("Boris", "Vera", 0.5, True),
    ("Boris", "Anna", 0, False),
    ("Vera", None, 0, False),
]
PGN = """\ufeff[Event "Open - Round 1"]
[Date "2022.01.??"]
[Round "1.10"]

[White "O\\"Hara [x]"]
[Black "B"]
[My Tag "?"]
[WhiteElo "0"]
[BlackElo "1900"]
[TimeControl "40/5400+30:1800+30"]
[Result "1/2-1/2"]

1. e4 {a comment
[White "Nobody"] ; [%clk 1:00]} e5 ; [Black "Nobody"] {
1/2-1/2

[Event "Open, Board 2"] [Date "????.??.??"] [UTCDate "2022.01.05"] [Round "?"]
[White "B"] [Black "C"] [Result "1-0"] [WhiteElo "-"] [Termination "unplayed"]

{no moves} 1-0
"""
GRID = (
    "Первенство школы, 14.03.2026\n№;ФИО;1;2;3;Очки;Место\n1;Орлова;X;1;½;1,5;1\n2;Соколов;0;X;+;1;2\n"
    "3;Лебедев;0,5;-;X;0,5;3\nСудья;;;\n"
)
SWISS = [
    ["From the Tournament-Database of Chess-Results"],
    ["Spring Open"],
    ["Final Ranking crosstable"],
    [],
    ["Rk.", None, "Name", "Rtg", "1.Rd", "2.Rd", "3.Rd", "Pts."],
    [1, "FM", "A", 2100, "2w1", "3b+", -1, 3],
    [None, None, "B", 0, "1b0", "-½", "3w", 0.5],
    [3, None, "C", 1800, 0, "1w-", "2b", 0],
    [],
    ["Chess-Tournament-Results-Server"],
]


def test_a_trf_with_every_mark():
    read = rk.read_history(trf("222 5400+30"))
    assert pairings(read) == TRF_GAMES
    assert (read.games["time_control"][0], read.people["birth_year"][0], "id" in read.people) == ("90+30", 2014, False)


@pytest.mark.parametrize(
    ("start", "end", "rounds", "expected"),
    [
        ("28. 07. 2005", "31. 07. 2005", "", "2005-07-28"),
        ("24/09/2010", "02/10/2010", "", "2010-09-24"),
        ("10.09.13", "11.03.13", "", "2010-09-13"),
        ("May 29, 2020", "May 30, 2020", "", "2020-05-29"),
        ("01.02.2011", "05.02.2011", "11.02.02  11.03.02  11.03.02  11.04.02  11.05.02", "2011-02-02"),
    ],
)
def test_trf_dates(start, end, rounds, expected):
    assert rk.read_history(trf(f"042 {start}", f"052 {end}", "132".ljust(91) + rounds)).games["date"][
        0
    ] == pd.Timestamp(expected)


def test_a_trf_padded_by_the_byte_or_in_eight_bits():
    padded = trf(first="Орлова Анна").replace("Орлова Анна" + " " * 10, "Орлова Анна")
    for content in (padded.encode(), trf(first="Орлова Анна Петровна").encode("cp1251")):
        read = rk.read_history(Upload("report.txt", content))
        assert read.games["player1"][0].startswith("Орлова Анна") and read.games["rating1"][0] == 2000


def test_both_lines_of_a_game_must_agree():
    with pytest.raises(rk.InputError, match=r"row 4: the game of Anna and Boris.*row 5"):
        rk.read_history(trf().replace("1 b 0", "1 b 1"))


@given(st.integers(2, 12), st.integers(1, 6), st.randoms(use_true_random=False))
def test_history_to_trf_and_back(count, rounds, random):
    from caissify_pairings.trf import parse_trf

    lines = ["date,event,round,player1,player2,result,rating1,id1,rating2,id2"]
    for turn in range(1, rounds + 1):
        order = random.sample(range(count), count)
        for a, b in zip(order[::2], [*order[1::2], None], strict=False):
            result = random.choice(["1-0", "0-1", "=", "+-", "-+", "--"] if b is not None else ["1", "=", "0"])
            lines.append(
                f"2026-03-{turn:02},Кубок,{turn},Игрок "
                f"{a},{'' if b is None else f'Игрок {b}'},{result},{1500 + a},{a + 1},"
                + ("," if b is None else f"{1500 + b},{b + 1}")
            )
    read = history(lines)
    written = trf_text(read)

    def rows(source):
        return sorted(source.games[[*read.games.columns]].astype(object).fillna("").astype(str).to_numpy().tolist())

    assert rows(rk.read_history(written)) == rows(read)
    theirs = parse_trf(written)["players"]
    assert sorted(player["rating"] for player in theirs) == [1500 + n for n in range(count)]
    assert all(len(player["results"]) == rounds for player in theirs)


def test_a_converted_report_keeps_the_years_of_birth(tmp_path):
    assert (
        rk.read_history(rk.read_history(trf()).save(tmp_path / "games.csv")).people["birth_year"].tolist() == [2014] * 3
    )


def test_convert(tmp_path, command):
    (tmp_path / "grid.csv").write_text(GRID, "utf-8")
    assert command("convert", tmp_path / "grid.csv", "--out", tmp_path / "event.trf").code == 0
    assert command("convert", tmp_path / "event.trf", "--out", tmp_path / "games.csv").code == 0
    assert sorted(pairings(rk.read_history(tmp_path / "games.csv"))) == sorted(pairings(rk.read_history(GRID)))
    assert "one event" in command("convert", "data/club", "--out", tmp_path / "all.trf").err


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_pgn(ending):
    read = rk.read_history(PGN.replace("\n", ending))
    assert pairings(read) == [('O"Hara [x]', "B", 0.5, True), ("B", "C", 1, False)]
    assert read.games["date"].dt.day.tolist() == [1, 5] and set(read.games["event"]) == {"Open"}
    assert read.games.loc[0, ["round", "rating2", "time_control"]].tolist() == [1, 1900, "120+30"]


@pytest.mark.parametrize(
    ("cut", "words"), [(PGN[: PGN.index("{no")], "cut short"), (PGN[: PGN.index("e5") - 2], "never closed")]
)
def test_a_cut_pgn_is_not_a_forfeit(cut, words):
    with pytest.raises(rk.InputError, match=words):
        rk.read_history(cut)


def test_a_round_robin_grid():
    read = rk.read_history(GRID)
    assert pairings(read) == [
        ("Орлова", "Соколов", 1, True),
        ("Орлова", "Лебедев", 0.5, True),
        ("Соколов", "Лебедев", 1, False),
    ]
    assert (str(read.games["date"][0].date()), read.games["format"][0]) == ("2026-03-14", "round-robin")
    with pytest.raises(rk.InputError, match="Make the two agree"):
        rk.read_history(GRID.replace("2;Соколов;0", "2;Соколов;1"))


@pytest.mark.parametrize(
    ("cell", "other", "results"),
    [
        ("1 ½", "0 ½", [1, 0.5]),
        ("10", "01", [1, 0]),
        ("7:5", "5:7", [1]),
        ("07:05:00", "5:7", [1]),
        ("1;1", "0;0", [1, 1]),
    ],
)
def test_two_cycles_and_match_scores(cell, other, results):
    assert rk.read_history(f"No\tName\t1\t2\n1\tA\t\t{cell}\n2\tB\t{other}\t*\n").games["result"].tolist() == results


@pytest.mark.parametrize(
    "text",
    [
        "№;Фамилия;Имя;Нач. рейтинг;1;2;Рейтинг после\n1;Орлова;Анна;1800;X;1;1811\n2;Соколов;Пётр;1700;0;X;1689",
        "№;Фамилия, имя участника;Рейтинг;Туры;\n;;;1;2\n1;Орлова Анна;1800;X;1\n2;Соколов Пётр;1700;0;X",
        "Rank;Name;Рейт.Межд.;1.Rd.;;;Pts\n1;Орлова Анна;1800;2;w;1;1\n2;Соколов Пётр;1700;1;b;0;0",
    ],
)
def test_crosstables_under_hand_typed_headers(text):
    titles = "УТВЕРЖДАЮ\nМемориал (12.05.1950-03.02.2020)\n14.03.2026\nКонтроль: 10 мин + 5 сек\n"
    read = rk.read_history(titles + text)
    assert pairings(read) == [("Орлова Анна", "Соколов Пётр", 1, True)]
    game = read.games.iloc[0]
    assert (game["rating1"], game["event"][:8], game["date"].year, game["time_control"]) == (
        1800,
        "Мемориал",
        2026,
        "10+5",
    )
    assert rk.read_history(titles + text, events="event,date\npasted,2025-01-01").games["date"][0].year == 2025


def test_a_second_cycle_on_its_own_row_and_a_second_table():
    grid = "№;Кто;1;2\n1;A;X;1\n;;;½\n2;B;0;X\n;;½;\n"
    assert rk.read_history(grid, columns={"Кто": "player"}).games["result"].tolist() == [1, 0.5]
    with pytest.raises(rk.InputError, match="row 6: another table"):
        rk.read_history((grid * 2).replace("Кто", "ФИО"))


def test_an_undated_report_is_one_fault_and_a_renamed_one_a_version():
    undated = Upload("grid.csv", GRID.partition("\n")[2].encode())
    with pytest.raises(rk.InputError, match="no date") as error:
        rk.read_history([GRID, undated])
    assert len(error.value.problems) == 1
    with pytest.raises(rk.InputError, match="both report"):
        rk.read_history([GRID, GRID.replace("школы", "школы (исправлено)")])
    assert "sound like rapid" in rk.replay(rk.read_history(GRID.replace("школы", "по блицу")), "fshr").notes[0]


def test_a_swiss_export():
    read = rk.read_history(workbook(Sheet1=SWISS))
    assert pairings(read) == [
        ("A", "B", 1, True),
        ("C", None, 0, False),
        ("B", None, 0.5, False),
        ("C", "A", 0, False),
        ("A", None, 1, False),
    ]
    assert read.games["event"][0] == "Spring Open"
    with pytest.raises(rk.InputError, match="cut short"):
        rk.read_history(workbook(Sheet1=SWISS[:7]))


FIDE_TEXT = (
    "ID Number      Name                 Fed Sex SRtng SGm SK RRtng RGm Rk BRtng BGm BK B-day Flag\n"
    "1001           Orlova, Anna         RUS F   2100  9   20 0     0   0  1950  0   40 0000  w\n"
)
FIDE_XML = (
    "<playerslist><player><fideid>1001</fideid><name>Orlova, Anna</name><rating>2100</rating><games>9</games>"
    "<k>20</k><rapid_rating/><blitz_rating>1950</blitz_rating><blitz_k>40</blitz_k><birthday/></player>"
    "</playerslist>"
)


@pytest.mark.parametrize("content", [FIDE_TEXT, FIDE_XML])
def test_fides_lists_plain_or_zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("players_list.txt", content)
    for upload in (Upload("list.txt", content.encode()), Upload("list.zip", packed.getvalue())):
        players = rk.read_history(None, upload).players
        assert players[["id", "list", "rating", "k"]].to_numpy().tolist() == [
            ["1001", "standard", 2100, 20],
            ["1001", "blitz", 1950, 40],
        ]
        assert "games" not in players


WHOLE = {
    "trf": trf("042 2026/03/01", "122 90+30").encode(),
    "pgn": PGN.encode(),
    "grid": GRID.encode(),
    "table": text(ROWS).encode(),
    "columns": b"date,event,round,format,white,black,result,id1,rating1,time_control,neutral\n"
    + b"1/13/2026,X,1,team,A + B,C + D,5:7,,1500,5+2,1\n2026-01-02,Y,final,,A,,1,7,,,\n" * 35,
    "swiss": text([["" if cell is None else cell for cell in row] for row in SWISS], "\t").encode(),
    "html": (
        "<html><h2>Cup</h2><table>"
        + "".join("<tr><td>" + "<td>".join(row.split(";")) for row in GRID.splitlines())
        + "</table>"
    ).encode(),
    "xlsx": workbook(a=ROWS).content,
    "list": FIDE_TEXT.encode(),
    "xml": FIDE_XML.encode(),
}


@pytest.mark.parametrize("kind", WHOLE)
@settings(max_examples=80)
@given(st.randoms(use_true_random=False))
def test_damaged_files_give_a_history_or_an_input_error(kind, random):
    content = bytearray(WHOLE[kind])
    for _ in range(random.randint(0, 4)):
        at = random.randrange(len(content))
        content[at : at + random.choice([0, 1, 1, 9])] = random.choice(
            [
                b"",
                b"\0",
                b"\xff",
                b"\n",
                b'"',
                b";",
                b",",
                b"[",
                b"{",
                b" ",
                b"-",
                b"99999999999999999999",
                "²".encode(),
                b"0",
            ]
        )
    try:
        read = rk.read_history(
            Upload("file", bytes(content[: random.choice([len(content), random.randint(0, len(content))])]))
        )
        assert isinstance(read.notes, list) and len(rk.replay(read, "elo").ratings) <= 3 * len(read.people)
    except rk.InputError as error:
        assert str(error)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "large.csv").open("wb") as large:
        large.truncate(2 * 10**9 + 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "x")
        archive.filelist[0].file_size = 3 * 10**9
    (tmp_path / "many.csv").write_bytes(b"white,black,result\n" + b"a,b,1\n" * 50_000_001)
    far = workbook(a=ROWS)
    with zipfile.ZipFile(io.BytesIO(far.content)) as small, zipfile.ZipFile(tmp_path / "far.xlsx", "w") as archive:
        for name in small.namelist():
            archive.writestr(
                name,
                small.read(name).replace(
                    b"</sheetData>", b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
                ),
            )
    script = """
import resource, sys, ratingkit as rk
rk.sample("club")
cap = 1024 * int(open("/proc/self/status").read().split("VmData:")[1].split()[0]) + 500 * 10**6
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for name in sys.argv[1:]:
    try:
        rk.read_history(name)
    except rk.InputError as error:
        print(error)
"""
    said = subprocess.run(
        [sys.executable, "-c", script, *sorted(tmp_path.iterdir())], capture_output=True, text=True, check=False
    )
    assert [("2 GB" in line, "50 million" in line) for line in said.stdout.splitlines()] == [
        (False, True),
        (True, False),
    ] * 2, said.stderr[-300:]

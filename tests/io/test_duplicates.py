"""The same report twice, the choices of one file, and what became of each file."""

import io
import zipfile
from pathlib import Path

import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.history.differences import compare_games
from ratingkit.io.duplicates import DuplicateEventError
from ratingkit.io.table import TypedTable
from tests.io.test_tables import ROWS, text, workbook
from tests.making import pairings

INPUTS = Path(__file__).parent / "inputs"
VERSIONS = INPUTS / "versions"


def report(name, *rows, header="date,event,round,white,black,result", **choices):
    return Upload(name, "\n".join([header, *rows]).encode(), **choices)


def zipped(name, members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return Upload(name, packed.getvalue())


@pytest.mark.parametrize(
    ("old", "new", "kept", "said"),
    [
        ("log", "log-name-corrected", 5, "Games removed (1): Гусев – Ершов 1-0 (8 September 2026)"),
        ("log", "log-date-corrected", 5, "(15 September 2026) is now Белов – Ершов 1-0 (16 September 2026)"),
        ("event", "event-last-game-cancelled", 4, "Games removed (1): Белов – Ершов"),
        ("event", "event-renamed", 5, "changed (1): Белов – Гусев 1-0 (1 September 2026, round 1) is now"),
    ],
)
def test_versions_are_asked_about_replaced_or_kept(old, new, kept, said):
    files = [VERSIONS / f"{old}.csv", VERSIONS / f"{new}.csv"]
    with pytest.raises(DuplicateEventError, match=r"replace.*separate") as error:
        rk.read_history(files)
    assert (error.value.older, error.value.newer, error.value.whole) == (files[0].name, files[1].name, True)
    for replace in (True, [files[1].name]):
        read = rk.read_history(files, replace=replace)
        assert pairings(read) == pairings(rk.read_history(files[1])) and len(read.games) == kept
        assert said in " ".join(read.notes) and read.accounts[0].replaced == 5
    assert len(rk.read_history(files, replace=True, separate=[files[1].name]).games) == 5 + kept


def test_one_row_cannot_replace_an_event():
    with pytest.raises(DuplicateEventError, match="under half") as error:
        rk.read_history([VERSIONS / "event.csv", VERSIONS / "event-one-row.csv"], replace=True)
    assert error.value.too_few and error.value.events == ("Осень",)


def test_reports_that_are_kept_separate_are_two_events():
    read = rk.read_history([VERSIONS / "event.csv", VERSIONS / "event-last-game-cancelled.csv"], separate=True)
    assert len(read.events.table) == 2


def test_a_monthly_cup_is_three_events_also_after_an_approval(tmp_path):
    months = sorted((INPUTS / "monthly-cup").iterdir())
    rk.approve(rk.replay(rk.read_history(months[:2]), "elo"), "Commission", tmp_path / "february.zip")
    for source in (months, [tmp_path / "february.zip", months[2]]):
        for replace in (False, True):
            read = rk.read_history(source, replace=replace)
            assert (len(read.games), len(read.events.table)) == (18, 3)
    again = rk.read_history([tmp_path / "february.zip", months[1]], replace=True)
    assert [(account.kinds, account.replaced) for account in again.accounts] == [(("approval",), 6), (("games",), 0)]


@pytest.mark.parametrize("event", ["", "Ladder"])
def test_exports_that_overlap(event):
    days = [f"2026-{month:02}-{day:02},{event},,A,B{day},1" for month in range(1, 6) for day in (5, 15, 25)]
    files = [report("spring.csv", *days[:9]), report("summer.csv", *days[6:])]
    with pytest.raises(DuplicateEventError) as error:
        rk.read_history(files)
    assert not error.value.whole and len(rk.read_history(files, replace=True).games) == 15


def test_without_dates():
    def two(header, old, new):
        return rk.read_history([report("a.csv", *old, header=header), report("b.csv", *new, header=header)])

    assert len(two("white,black,result", ["A,B,5:3", "C,D,2:0"], ["A,B,5:4", "C,D,3:0"]).games) == 4
    with pytest.raises(DuplicateEventError):
        two("white,black,result", ["A,B,5:3", "C,D,2:0"], ["B,A,3:5", "C,D,2:0"])
    with pytest.raises(DuplicateEventError):
        two("event,white,black,result", ["X,A,B,1", "X,C,D,1"], ["X,A,B,0", "X,C,D,1"])
    assert "mostly the same games" in two("event,white,black,result", ["X,A,B,1"], ["Y,A,B,1"]).notes[0]


@pytest.mark.parametrize(
    ("column", "rapid", "blitz"),
    [("list", "rapid", "blitz"), ("time_control", "15+10", "3+2"), ("event", "Рапид", "Кубок по блицу")],
)
def test_a_rapid_and_a_blitz_on_one_day_are_two_events(column, rapid, blitz):
    header = f"date,white,black,result,{column}"
    files = [report(f"{n}.csv", f"2026-03-01,A,B,1,{cell}", header=header) for n, cell in enumerate((rapid, blitz))]
    assert len(rk.read_history(files).games) == 2


def test_a_play_off_is_another_event():
    cup = report("cup.csv", *(f"2026-03-01,Cup,,{a},{b},1" for a, b in ("AB", "AC", "BC")))
    assert len(rk.read_history([cup, report("more.csv", "2026-03-01,Play-off,,A,B,0")]).games) == 4


def test_two_tables_of_games_are_compared():
    old = report("a", "2026-01-01,,1,A,B,1", "2026-01-01,,1,C,D,1", "2026-01-02,,2,A,C,1", "2026-01-02,,2,A,C,1")
    new = report("b", "2026-01-01,,1,c,d,1", "2026-01-01,,1,A,B,0", "2026-01-02,,2,A,C,1", "2026-01-03,,final,A,,1")
    found = compare_games(rk.read_history(old).games, rk.read_history(new).games)
    assert [rows.index.tolist() for rows in found] == [[3], [1], [3], [0]]


def test_choices_are_one_files_alone():
    koi = Upload("koi.csv", text().encode("koi8-r"), encoding="koi8-r")
    american = report("us.csv", "01/02/2026,,,Ёж,B,1", "01/02/2026,,,A,B,x", day_first=False, skip_bad_rows=True)
    british = report("uk.csv", "01/02/2026,,,C,D,1", "01/02/2026,,,C,E,*")
    listed = report("list.csv", "Zed", header="name", kind="players")
    read = rk.read_history([koi, american, british, listed], day_first=True)
    assert read.games["date"].dt.month.tolist() == [1, 2, 3, 3]
    assert read.file_names().tolist() == ["us.csv", "uk.csv", "koi.csv", "koi.csv"]
    assert [(account.rows, account.skipped, account.pending) for account in read.accounts] == [
        ({"games": 2}, 0, 0),
        ({"games": 1}, 1, 0),
        ({"games": 1}, 0, 1),
        ({"players": 1}, 0, 0),
    ]
    with pytest.raises(rk.InputError, match=r"^later\.csv, row 2[^\n]*$") as error:
        rk.read_history([american, report("later.csv", "2026-05-01,,,A,B,x")])
    assert error.value.files == ("later.csv",)
    with pytest.raises(rk.InputError, match="no column is named"):
        rk.read_history(report("list.csv", "Zed,1500", header="name,rating", kind="games"))


def test_sheets_and_members_are_traced_to_the_file_that_was_given():
    book = workbook(Весна=ROWS[:2], Игроки=[["ФИО", "Рейтинг"], ["A", 1700]])
    read = rk.read_history([book, zipped("all.zip", {"a/b.csv": text([ROWS[0], ROWS[2]]), "a/Thumbs.db": "x"})])
    assert read.file_names().tolist() == ["games.xlsx", "all.zip"]
    assert [account.kinds for account in read.accounts] == [("games", "players"), ("games",)]


def test_a_typed_table_has_its_own_row_numbers():
    frame = rk.read_history(text()).games.assign(result=["1", "x"])
    with pytest.raises(rk.InputError, match=r"^Your games, row 2:"):
        rk.read_history(TypedTable("Your games", frame))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (b"%PDF-1.7\n", "a PDF"),
        (zipped("", {"[Content_Types].xml": "", "word/document.xml": ""}).content, "a Word document"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"), "a Word document"),
    ],
)
def test_other_files_are_told_what_they_are(content, words):
    with pytest.raises(rk.InputError, match=f"results is {words}"):
        rk.read_history(Upload("results", content), encoding="cp1251")


def test_what_windows_leaves_in_a_folder_is_passed_over(tmp_path):
    (tmp_path / "games.csv").write_text(text(), "utf-8")
    for name in ("desktop.ini", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    assert rk.read_history(tmp_path).notes == []
    assert len(rk.read_history(list(tmp_path.iterdir())).games) == 2

"""An officer's slips are caught, every row is accounted for, and what an approval stores is left as it is."""

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.history.notes import merge_candidates
from tests.io.test_duplicates import INPUTS, report, zipped
from tests.io.test_tables import text, workbook
from tests.making import history

HEADER = ["date", "white", "black", "result"]


def dated(*days):
    return history([",".join(HEADER), *(f"{day},A,B{n},1" for n, day in enumerate(days))])


def test_the_slips_of_one_report():
    files = INPUTS / "slips.csv", INPUTS / "slips-players.csv"
    with pytest.raises(rk.InputError) as error:
        rk.read_history(*files)
    first, second = str(error.value).splitlines()
    assert 'row 4: the ID 4 belongs to "Davis Di", but the name here is "Evans Ed"' in first
    assert "row 6: 12 March 2062 is in the future" in second
    notes = rk.read_history(*files, skip_bad_rows=True).notes
    assert "Adams Ann plays more than one opponent in round 1: slips.csv, row 2, slips.csv, row 3." in notes


def test_ids_that_are_no_slips_and_one_id_for_two_people():
    players = "id,player\n1,Ivanov\n2,Ivanov\n3,Petrov"
    assert len(history("id1,white,id2,black,result\n2,Ivanov,3,Petroff,1", players).games) == 1
    with pytest.raises(rk.InputError, match='row 5: the ID 3 is listed twice: "Petrov"'):
        history(None, players + "\n3,Sidorov")


@pytest.mark.parametrize(
    ("days", "rows"),
    [
        (["2025-12-20", "2025-01-10", "2026-01-17"], [3]),
        (["2025-01-10", "2026-01-17", "2026-01-24"], [2]),
        (["2025-12-13", "2025-12-20", "2025-12-27", "2025-01-10", "2025-01-10"], [5, 6]),
        (["2026-03-01", "2006-03-02", "2026-03-03", "2026-03-04"], [3]),
        (["2023-05-01", "2023-05-01", "2024-05-01", "2024-05-01", "2025-05-01", "2025-05-01"], []),
    ],
)
def test_a_game_far_from_the_rows_around_it_is_noted(days, rows):
    named = ", ".join(f"pasted.txt, row {row}" for row in rows)
    assert [note.partition("Check the year: ")[2] for note in dated(*days).notes] == [named + "."] * bool(rows)


def test_a_history_may_lie_in_the_future_but_not_in_the_year_9999():
    assert len(dated("2062-03-01", "2062-03-02").games) == 2
    with pytest.raises(rk.InputError, match='row 2: "9999-12-31" is not a date'):
        dated("9999-12-31")
    frame = dated("2026-01-01").games.assign(date=pd.Timestamp("9999-12-31"))
    with pytest.raises(rk.InputError, match="row 2"):
        rk.read_history(frame)


def test_a_rating_far_from_the_others():
    def listed(*ratings):
        return history(None, ["player,rating", *(f"P{n},{rating}" for n, rating in enumerate(ratings))])

    with pytest.raises(rk.InputError, match="row 3: the rating 18000 is far"):
        listed(1750, 18000, 1820, 1900)
    with pytest.raises(rk.InputError, match="row 2: the rating 18000"):
        history("white,black,result,rating1,rating2\nA,B,1,18000,1800\nC,D,1,1700,1750")
    assert all(": 18000 (pasted.txt, row 2)" in listed(18000, *few).notes[0] for few in ([1800], [1800, 1700]))
    assert all(f": {odd} (pasted.txt, row 4)" in listed(1750, 1820, odd, 1900).notes[0] for odd in (180, 8100))
    assert listed(1000, 1100, 1200, 2700).notes == listed(9000, 18000, 30000).notes == []


def test_near_names():
    assert set(merge_candidates(rk.read_history(INPUTS / "near-names.csv"))) == {
        ("Кузнецова Наталия", "Кузнецова Наталья"),
        ("Гуcев Пётр", "Гусев Пётр"),
        ("Ершёв Олег", "Ершов Олег"),
        ("Иванов И.", "Иванов Иван"),
        ("Иванов И.", "Иванов Игорь"),
    }


def test_an_approval_of_the_first_release_keeps_its_slips_and_its_readings():
    """It has a player "( bye )", one "#Н/Д", the year 2062, a rating of 18000, a crossed id and a postponed round."""
    path = Path(__file__).with_name("approved-with-slips.zip")
    approved = rk.verify(path).result.history
    assert {"( bye )", "#Н/Д", "Итого партий"} <= set(approved.people["player"])
    assert (approved.events.table["event"] == "Winter").sum() == 2
    later = rk.read_history([path, report("april.csv", "2026-04-01,April,1,Adams,Brown,1")])
    assert len(later.games) == len(approved.games) + 1 and (later.events.table["event"] == "Winter").sum() == 2
    assert not any("Check the year" in note or "far from" in note or "more than one" in note for note in later.notes)


def test_of_chained_approvals_the_latest_is_read(tmp_path):
    source = []
    for month, name in enumerate("cab", 1):
        read = rk.read_history([*source, report("new.csv", f"2026-0{month}-01,,,A,B,1")])
        rk.approve(rk.replay(read, "elo"), "Commission", tmp_path / f"{name}.zip")
        source = [tmp_path / f"{name}.zip"]
    read = rk.read_history(tmp_path)
    assert len(read.games) == 3 and [approval.name for approval in read.approvals] == ["b.zip"]
    assert sum("another approval continues or replaces it" in note for note in read.notes) == 2


CELLS = st.sampled_from(["", "A", "B", "bye", "1-0", "*", "?", "2026-03-01", "Итого", "white", "#N/A", "7", "note"])
ROW = st.one_of(
    st.lists(CELLS, min_size=4, max_size=4),
    st.sampled_from([HEADER, ["", "", "", ""], ["2026-03-02", "A", "B", "1-0"], ["2026-03-02", "C", "B", "*"]]),
)


@settings(max_examples=120)
@given(st.lists(ROW, max_size=2), st.lists(ROW, max_size=8), st.sampled_from(["csv", "xlsx", "zip"]))
def test_every_row_is_accounted_for(above, below, kind):
    rows = [*above, HEADER, *below]
    upload = workbook(a=rows) if kind == "xlsx" else Upload("g.csv", text(rows).encode())
    read = rk.read_history(zipped("g.zip", {"g.csv": upload.content}) if kind == "zip" else upload, skip_bad_rows=True)
    (account,) = read.accounts
    said = sum(bool(set(row) - {"", "#N/A"}) for row in rows) - 1
    assert len(read.games) + account.skipped + account.pending + account.passed == said
    assert len({note.split(":")[1] for note in read.notes if note.startswith("Skipped")}) == account.skipped


PARTS = {
    "games.csv": text([HEADER, ["2026-03-01", "A", "B", "1"]]).encode(),
    "players.csv": b"player,rating\nA,1500",
    "standings.csv": b"player,rating\nA,1600",
    "minutes.txt": b"We met.",
    "settings.json": b'{"order": ["games.csv"]}',
    "page.html": b"<html><p>Hello</p></html>",
    "photo.jpg": b"\xff\xd8\xff",
    "nothing.zip": zipped("", {".hidden": ""}).content,
    "book.xlsx": workbook(Notes=[["judge"]], Plans=[["soon"]]).content,
}


@given(st.sets(st.sampled_from(sorted(PARTS))))
def test_every_file_ends_as_rows_or_as_a_note(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("results")
    for name in {*names, "games.csv"}:
        (folder / name).write_bytes(PARTS[name])
    read = rk.read_history(folder)
    assert {account.name for account in read.accounts} == {*names, "games.csv"}
    assert all(account.rows or account.name in " ".join(read.notes) for account in read.accounts)

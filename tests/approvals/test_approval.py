import io
import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.io import approval_files
from ratingkit.io.writers.tables import history_tables
from tests.making import history, samples

ELO = rk.load_rules("elo")
STORED = Path(__file__).with_name("format-1")
JANUARY = "date,event,player1,player2,result\n2026-01-10,Cup,A,B,1\n2026-01-11,Cup,C,D,1\n"
FEBRUARY = "date,event,player1,player2,result\n2026-02-10,Open,A,C,=\n"


def repacked(parts, *, rehash=False):
    if rehash:
        parts = {**parts, approval_files.MANIFEST: approval_files.build_manifest(parts)}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return Upload("changed.zip", packed.getvalue())


@pytest.fixture
def approval(tmp_path):
    dossier = rk.Dossier(tmp_path / "dossier")
    dossier.annotate("Checked", player="Orlova")
    return rk.approve(rk.replay(rk.sample("hand"), ELO), "Commission", tmp_path / "a.zip", dossier, decision="7")


def test_a_changed_byte_in_any_part_fails(approval):
    assert {name.split("/")[0] for name in approval.parts} == {
        "approval.json",
        "book.toml",
        "dossier",
        "findings",
        "given",
        "ledger.csv",
        "list.csv",
        "manifest.txt",
        "read",
    }
    for name, content in approval.parts.items():
        for at in (0, len(content) // 2, len(content) - 1):
            with pytest.raises(rk.InputError):
                rk.verify(
                    repacked({**approval.parts, name: content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]})
                )
    for parts in (
        {**approval.parts, "extra.txt": b""},
        {name: part for name, part in approval.parts.items() if name != "ledger.csv"},
    ):
        with pytest.raises(rk.InputError, match="has been changed"):
            rk.verify(repacked(parts))


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("list.csv", b"Orlova,1814", b"Orlova,1815", r'list.csv, row 4 \(Orlova\): "rating"'),
        ("list.csv", b"Orlova", b"Orlowa", '"player"'),
        ("ledger.csv", b"15.19", b"15.29", r'ledger.csv, row \d+ \(\w+\): "change"'),
        ("book.toml", b"value = 20\n", b"value = 21\n", "the calculation gives"),
        ("read/games.csv", b"Sokolov,1", b"Sokolov,0", "the calculation gives"),
    ],
)
def test_a_changed_figure_fails_even_with_its_hash_put_right(approval, name, old, new, words):
    with pytest.raises(rk.InputError, match=words):
        rk.verify(repacked({**approval.parts, name: approval.parts[name].replace(old, new, 1)}, rehash=True))


def test_any_other_edit_changes_the_fingerprint(approval, tmp_path):
    forged = repacked(
        {**approval.parts, "approval.json": approval.parts["approval.json"].replace(b"Commission", b"Somebody")},
        rehash=True,
    )
    assert "undamaged" in str(rk.verify(forged)) and "approved file" not in str(rk.verify(forged))
    assert "the approved file" in str(rk.verify(tmp_path / "a.zip", approval.fingerprint.upper()))
    with pytest.raises(rk.InputError, match="not the file that was signed"):
        rk.verify(forged, approval.fingerprint)


def test_a_newer_format_is_refused_and_an_approval_is_never_overwritten(approval, tmp_path):
    with pytest.raises(rk.InputError, match="Install the newer"):
        rk.verify(repacked({**approval.parts, "approval.json": json.dumps({"format": 4}).encode()}, rehash=True))
    with pytest.raises(rk.InputError, match="already exists"):
        rk.approve(approval.result, "Somebody", tmp_path / "a.zip")
    assert rk.verify(tmp_path / "a.zip").fingerprint == approval.fingerprint


@pytest.mark.parametrize("book", rk.BOOKS)
def test_an_approval_plus_the_rest_is_the_whole_history(book, tmp_path):
    whole = rk.sample(samples()[book])
    tables = history_tables(whole)
    games = tables.pop("games")
    early = games["date"] < games["date"].iloc[len(games) // 2].replace(day=1)
    rk.approve(rk.replay(rk.read_history(games[early], **tables), book), "Commission", tmp_path / "a.zip")
    continued = rk.replay(rk.read_history([tmp_path / "a.zip", games[~early]]), tmp_path / "a.zip")
    assert continued.ratings.equals(rk.replay(whole, book).ratings)


def test_a_late_result_is_a_correction_apart_from_the_months_changes(tmp_path):
    book = ELO.amend(expectation=[[0, 50]])
    first = rk.approve(rk.replay(history(JANUARY), book, "2026-01-31"), "Commission", tmp_path / "1.zip")
    late = FEBRUARY.replace("=", "1") + "2026-01-20,Late,A,D,1\n"
    second = rk.approve(
        rk.replay(rk.read_history([tmp_path / "1.zip", late]), book),
        "Commission",
        tmp_path / "2.zip",
        replaces=tmp_path / "1.zip",
    )
    changes = second.table("changes.csv").set_index("player")[["previous", "correction", "change", "rating"]]
    assert changes.loc[["A", "C", "D"]].to_numpy().tolist() == [
        [1510, 10, 10, 1530],
        [1510, 0, -10, 1500],
        [1490, -10, 0, 1480],
    ]
    assert second.record.previous == second.record.replaces == first.fingerprint
    assert second.table("replaced.csv")["change"].tolist() == [20, -10, -10]
    page = rk.report(second, tmp_path / "r.html").read_text("utf-8")
    assert "Corrections to the last list" in page and first.fingerprint in page


def test_a_rule_of_ones_own_is_stored_as_data_and_needed_to_go_on(tmp_path):
    bonus = ELO.adjust("Bonus", lambda table: 3 * (table.points > 0), every="month")
    rk.approve(rk.replay(history(JANUARY), bonus, "2026-01-31"), "Commission", tmp_path / "a.zip")
    assert "written in Python, so their changes were taken as stored" in str(rk.verify(tmp_path / "a.zip"))
    later = rk.read_history([tmp_path / "a.zip", FEBRUARY])
    for book in (ELO, tmp_path / "a.zip"):
        with pytest.raises(rk.InputError, match='"Bonus"'):
            rk.replay(later, book)
    assert rk.replay(later, bonus).ratings["rating"][0] == 1513
    assert rk.compare(later, bonus, ELO).players["change"][0] == -3
    rk.approve(rk.compare(history(JANUARY), ELO, bonus, on="2026-01-31"), "Commission", tmp_path / "proposal.zip")
    assert rk.replay(rk.read_history([tmp_path / "proposal.zip", FEBRUARY]), ELO).ratings["rating"][0] == 1510


def test_going_on_under_another_book_is_a_correction(tmp_path):
    rk.approve(rk.replay(history(JANUARY), ELO), "Commission", tmp_path / "1.zip")
    second = rk.approve(
        rk.replay(rk.read_history([tmp_path / "1.zip", FEBRUARY]), "fshr"), "Commission", tmp_path / "2.zip"
    )
    assert second.table("changes.csv").iloc[0][["previous", "correction", "change"]].tolist() == [1510, -480, 0]


def test_untidy_histories_verify(tmp_path):
    namesakes = "white,black,result,id1,id2,Зал\nIvanov,=1+1,5:3,1,3,a\nIvanov,007,+-,2,,\n'+x,bye,,,,-1"
    for number, read in enumerate(
        [history(namesakes), rk.simulate(20, 1), rk.read_history(None, "player,rating\nA,1500.125\n")]
    ):
        book = ELO.amend(expectation=lambda gap: 1 / (1 + 2 ** (-gap / 100)))
        approval = rk.approve(run := rk.replay(read, book), "Commission", tmp_path / f"{number}.zip")
        assert approval.result.ratings.loc[:, :"start"].equals(run.ratings.loc[:, :"start"])


def test_the_commands(command, tmp_path):
    made = command(
        "approve", "data/hand", "--rules", "elo", "--set", "k=32", "--by", "Commission", "--out", tmp_path / "a.zip"
    )
    assert "approved file" in command("verify", tmp_path / "a.zip", "--fingerprint", made.out.split()[-1]).out
    assert command("verify", tmp_path / "a.zip", "--fingerprint", "0").code == 1
    assert command("report", tmp_path / "a.zip", "--out", tmp_path / "r.html", "--lang", "ru").code == 0
    assert "Рейтинг-лист" in (tmp_path / "r.html").read_text("utf-8")


def test_what_format_1_stored_still_opens(tmp_path):
    approval = rk.verify(STORED / "approval.zip", (STORED / "fingerprint.txt").read_text())
    assert approval.result.players["player"].tolist() == ["Sokolov", "Lebedev", "Orlova", "Chizhova"]
    for pins in (approval.pins, rk.Dossier(STORED / "dossier").pins):
        assert [(pin.note, bool(pin.shown.chart), bool(pin.shown.table)) for pin in pins] == [
            ("A chart", True, True),
            ("A working", False, True),
            ("A remark", False, False),
        ]
    assert "A working" in rk.report(approval, tmp_path / "r.html").read_text("utf-8")
    reform = rk.load_rules(STORED / "reform.toml")
    assert (reform["k"], reform["cap"], reform.conversions[0].shift, str(reform.reason)) == (32, 400, 10, "Invented")
    for book in ("elo", "fide", "fshr", "league", "backgammon", "capital", "fibs", "glicko2"):
        assert rk.verify(STORED / f"{book}.zip").result.book.name == book


def test_pins_are_edited_moved_and_removed_and_survive(tmp_path):
    dossier = rk.Dossier(tmp_path)
    a, b, c = (dossier.annotate(note) for note in "abc")
    dossier.move(c, 0), dossier.move(a, 2), dossier.edit(a, "A"), dossier.remove(b)
    assert [pin.note for pin in rk.Dossier(tmp_path).pins] == ["c", "A"]


def test_two_writers_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: rk.Dossier(tmp_path).annotate(str(n)), range(40)))
    assert sorted(int(pin.note) for pin in rk.Dossier(tmp_path).pins) == list(range(40))


@pytest.mark.skipif(os.name == "nt", reason="file size limits are Unix's")
@pytest.mark.parametrize(
    "fault", ["resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))", "os.fsync = lambda _: os.kill(os.getpid(), 9)"]
)
def test_a_full_disk_or_a_kill_leaves_the_earlier_file_whole(tmp_path, fault):
    (path := tmp_path / "list.csv").write_text("earlier")
    script = f"import os, resource, sys; from ratingkit.storage import save; {fault}; save(sys.argv[1], b'x' * 1000)"
    assert subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True, check=False).returncode
    assert path.read_text() == "earlier"

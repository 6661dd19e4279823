"""What people do to a register's folder loses nothing."""

import json
import shutil
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.register import snapshots
from ratingkit.register.registers import Registers
from tests.register.keeping import APRIL, FLAT, MARCH, figures, file, page, ratings, snapshot

ROWS = "2026-03-14,Cup,Orlova,Sokolov,1-0", "2026-03-21,Cup,Lebedev,Chizhova,1-0"
AS_KEPT = {"Orlova": 1510, "Lebedev": 1510, "Sokolov": 1490, "Chizhova": 1490}


def edit(register, name, *rows):
    (register.folder / name).write_bytes(file(name, *rows).content)
    return register.folder / name


def reopened(register):
    return rk.Register(register.folder)


def said(register):
    return " ".join(map(str, register.left_out()))


def test_a_file_that_is_edited_waits_as_a_new_version(club):
    path = edit(club, "march.csv", "2026-03-14,Cup,Orlova,Sokolov,0-1", ROWS[1])
    assert ratings(reopened(club)) == AS_KEPT
    assert club.waiting == [path]
    assert "new or changed" in said(club)
    assert "changed: 1" in club.look(path).finding
    for _ in range(2):
        club.add(path)
    assert (ratings(club)["Orlova"], club.waiting, len(club.files)) == (1490, [], 1)
    club.remove("march.csv")
    assert ratings(club) == AS_KEPT
    assert club.content_of(club.files[0]) == MARCH.content


def test_an_edit_that_is_undone_waits_too(club):
    club.add(edit(club, "march.csv", "2026-03-14,Cup,Orlova,Sokolov,0-1", ROWS[1]))
    assert club.waiting == [] and [edit(club, "march.csv", *ROWS)] == club.waiting
    club.add(club.waiting[0])
    assert ratings(club) == AS_KEPT


@pytest.mark.parametrize("length", [0, 20, 40, len(MARCH.content) - 3])
def test_a_file_that_is_cut_short_changes_nothing_and_can_be_set_aside(club, length):
    path = club.folder / "march.csv"
    path.write_bytes(MARCH.content[:length])
    assert ratings(reopened(club)) == AS_KEPT
    for _ in range(2):
        club.set_aside(path)
    assert (path.read_bytes(), club.waiting, ratings(club)) == (MARCH.content, [], AS_KEPT)
    assert [club.content_of(kept) for kept in club.removed_files] == [MARCH.content[:length]]


def test_a_file_that_is_saved_over_with_the_next_month_is_asked_about(club):
    path = club.folder / "march.csv"
    path.write_bytes(APRIL.content)
    with pytest.raises(rk.Question, match="most of its games"):
        club.add(path)
    club.add(path, beside=True)
    assert (len(club.history.games), club.waiting) == (3, [])


def test_an_edited_file_is_read_as_it_was_before(empty):
    empty.add(file("a.csv", "01/02/2026,Cup,A,B,1-0"), day_first=True)
    empty.add(edit(empty, "a.csv", "01/02/2026,Cup,A,B,0-1"))
    assert empty.next_day == date(2026, 2, 28)


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.rename(path.with_name("Март.csv"))])
def test_a_file_that_is_deleted_or_renamed_still_counts(club, change):
    change(club.folder / "march.csv")
    assert (ratings(reopened(club)), club.waiting, said(club)) == (AS_KEPT, [], "")


def test_a_damaged_copy_heals_from_the_folder_or_is_named(club, monkeypatch):
    monkeypatch.setattr("ratingkit.register.store.cached_reading", lambda folder, key, read: read())
    (copy,) = (club.folder / "_register" / "files").iterdir()
    copy.write_bytes(APRIL.content)
    assert ratings(reopened(club)) == AS_KEPT
    assert copy.read_bytes() == MARCH.content
    copy.unlink(), (club.folder / "march.csv").unlink()
    with pytest.raises(rk.InputError, match=r"copy of march\.csv is lost"):
        ratings(reopened(club))
    reopened(club).add(MARCH)
    assert ratings(reopened(club)) == AS_KEPT


@pytest.mark.parametrize("accepted", [False, True])
def test_a_correction_stays_with_its_game_when_rows_move(empty, accepted):
    first, second = "2026-03-14,Cup,Orlova,Lebedev,1-0", "2026-03-07,Cup,Orlova,Sokolov,1-0"
    empty.adopt(FLAT), empty.add(file("march.csv", first))
    empty.correct("Orlova", "Lebedev", on="2026-03-14", result="0-1", reason="Appeal 3")
    path = edit(empty, "march.csv", second, first)
    if accepted:
        empty.add(path)
    assert ratings(empty)["Lebedev"] == 1510
    assert ratings(empty).get("Sokolov") == (1490 if accepted else None)


@pytest.mark.parametrize(
    "again",
    [MARCH, file("sorted.csv", *ROWS[::-1]), file("turned.csv", "2026-03-14,Cup,SOKOLOV,Orlova,0-1", ROWS[1])],
    ids=["the same", "sorted", "turned"],
)
def test_a_correction_applies_again_when_its_game_comes_back(club, again):
    club.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal 3")
    club.remove("march.csv")
    assert "does not apply" in said(club)
    club.add(again)
    assert (ratings(reopened(club))["Orlova"], said(club)) == (1490, "")


def test_of_two_games_on_a_day_the_corrected_one_is_found_again(empty):
    rows = "2026-03-14,Cup,A,B,1-0", "2026-03-14,Cup,A,B,1-0", "2026-03-14,Cup,C,D,1-0"
    empty.add(file("a.csv", *rows))
    empty.correct("A", "B", on="2026-03-14", result="½-½", reason="Appeal", number=2)
    empty.remove("a.csv"), empty.add(file("b.csv", rows[2], *rows[:2]))
    assert empty.history.games["result"].tolist() == [1, 1, 0.5]


@pytest.mark.parametrize("row", ["2026-03-14,Cup,Orlova,Sokolov,½-½", "2026-03-14,Blitz,Orlova,Sokolov,1-0"])
def test_a_game_that_comes_back_changed_is_asked_about(club, row):
    club.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal 3")
    club.remove("march.csv")
    with pytest.raises(rk.Question, match="Which result counts"):
        club.add(file("b.csv", row))


DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:100]),
    "empty": lambda path: path.write_bytes(b""),
    "zeros": lambda path: path.write_bytes(bytes(500)),
    "deleted": Path.unlink,
    "no fields": lambda path: path.write_text('{"format": 2}'),
    "a list": lambda path: path.write_text("[1]"),
    "one digit": lambda path: path.write_bytes(path.read_bytes().replace(b"k = 32", b"k = 33")),
    "its format": lambda path: path.write_bytes(path.read_bytes().replace(b'"format": 3', b'"format": 1')),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_state_heals_and_says_so(approved, damage):
    approved.adopt(approved.rules.amend("2026-04-01", k=32))
    approved.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal 3")
    DAMAGE[damage](approved.folder / "_register" / "register.json")
    for register in (reopened(approved), approved):
        assert (register.rules["k"], len(register.approvals), ratings(register)["Orlova"]) == (32, 1, 1490)
        assert "the last good copy" in said(register)
    approved.add(APRIL)
    assert said(approved) == ""


def test_a_damaged_snapshot_is_passed_over_and_few_are_kept(club, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_SNAPSHOTS", 3)
    for k in (30, 31, 32, 33):
        club.adopt(club.rules.amend(k=k))
    *_, last = kept = sorted((club.folder / "_register" / "states").iterdir())
    for path in (last, club.folder / "_register" / "register.json"):
        path.write_text("{")
    assert (len(kept), reopened(club).rules["k"]) == (3, 32)


def test_a_state_that_cannot_be_opened_for_a_moment_is_not_written_over(club, monkeypatch):
    before, read_bytes = snapshot(club.folder), Path.read_bytes

    def locked(path):
        if path.name == "register.json":
            raise PermissionError(13, "In use by another process")
        return read_bytes(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", locked)
        assert ratings(reopened(club)) == AS_KEPT
        assert "last good copy" in said(club)
    assert (snapshot(club.folder), said(club)) == (before, "")


def test_with_no_good_state_left_nobody_is_told_to_delete(club):
    shutil.rmtree(club.folder / "_register" / "states")
    (club.folder / "_register" / "register.json").write_text("{")
    with pytest.raises(rk.InputError, match="Put back a copy") as error:
        ratings(reopened(club))
    assert "delete" not in str(error.value)


def test_a_newer_state_is_refused_and_not_healed(club):
    path = club.folder / "_register" / "register.json"
    path.write_text(newer := json.dumps(json.loads(path.read_text("utf-8")) | {"format": 4}))
    with pytest.raises(rk.InputError, match="Install the newer"):
        ratings(reopened(club))
    assert path.read_text() == newer


def test_none_and_numbers_are_saved_as_what_they_mean(club):
    club.add(
        file("a.csv", "2026-04-01,7,A,B,1-0,x", header="date,event,white,black,result,who\n"), columns={"who": None}
    )
    club.describe_events([{"event": 7, "category": np.int64(2), "list": None, "date": date(2026, 4, 1)}])
    assert reopened(club).columns == {"who": ""}
    assert reopened(club).event_details == [{"event": "7", "category": "2", "list": "", "date": "2026-04-01"}]
    assert "last good copy" not in said(club)


def test_a_state_that_would_not_read_back_replaces_nothing(club):
    before = snapshot(club.folder)
    for change in (lambda: club.put_away("perhaps"), lambda: club.rename("\ud800")):
        with pytest.raises(rk.InputError, match="could not be saved"):
            change()
    assert snapshot(club.folder) == before


@pytest.mark.parametrize("name", ["_register/approved/March", "signed.zip", "papers/2026/March.zip"])
def test_an_approval_that_is_renamed_is_found_by_its_fingerprint(approved, name):
    (approval,), path = approved.approvals, approved.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    approval.path.rename(path)
    (found,) = reopened(approved).approvals
    assert (found.path, found.fingerprint, found.result.ratings["rating"][0]) == (path, approval.fingerprint, 1510)
    assert said(approved) == ""


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:300])])
def test_work_goes_on_when_an_approval_is_lost(approved, lose, tmp_path):
    (march,) = approved.approvals
    content = march.path.read_bytes()
    lose(march.path)
    assert f"The approval {march.path.name} is missing" in said(approved)
    approved.add(APRIL)
    approved.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal 3")
    assert figures(approved)["Orlova"] == (1510, -20, 10, 1500)
    april = approved.approve("Commission")
    assert april.record.previous == march.fingerprint
    assert "earlier approval is missing" in page(april, tmp_path)
    (approved.folder / "found.zip").write_bytes(content)
    assert (len(approved.approvals), said(approved)) == (2, "")


def test_work_goes_on_when_nothing_is_left_of_an_approval(approved):
    approved.approvals[0].path.unlink()
    shutil.rmtree(approved.folder / "_register" / "files")
    assert ratings(reopened(approved)) == AS_KEPT
    assert "is missing" in said(approved)


@pytest.mark.parametrize("name", ["register (conflicted copy).json", "register-LAPTOP.json"])
def test_a_second_copy_of_the_state_is_on_every_paper_until_it_is_removed(approved, name, tmp_path):
    inner = approved.folder / "_register"
    copy = shutil.copy(inner / "register.json", inner / name)
    approved.add(APRIL)
    april = approved.approve("Commission")

    def papers():
        study = approved.draft_of(rk.compare(approved.history, FLAT, FLAT.amend(k=30)))
        made = approved.draft(), study, approved.approvals[0], april.path
        return [said(approved), str(rk.verify(april.path)), *(page(paper, tmp_path) for paper in made)]

    assert all(name in text for text in papers())
    copy.unlink()
    assert not any(name in text for text in papers())


def everything(register):
    proposals = [(proposal, register.pins(proposal).pins) for proposal in register.proposals]
    approvals = [(paper.fingerprint, paper.marks, paper.pins) for paper in (*register.approvals, *register.annulled)]
    waiting = [path.name for path in register.waiting]
    return register.name, figures(register), register.rules, proposals, approvals, register.pins().pins, waiting


def test_a_backup_carries_all_of_a_register(approved, tmp_path):
    approved.pins(approved.save_proposal(approved.rules.amend(k=30))).annotate("For the board")
    approved.add(APRIL), approved.approve("Commission"), approved.annul("2026-04-30", reason="Too early")
    approved.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Appeal 3")
    approved.annotate("Late entry"), approved.remove("april.csv"), edit(approved, "may.csv", ROWS[0])
    for _ in range(2):
        path = approved.backup(approved.folder / "backup.zip")
    assert "backup.zip" not in str(zipfile.ZipFile(path).namelist())
    successor = rk.Register.from_backup(path, tmp_path / "Преемник")
    assert everything(successor) == everything(approved)
    successor.restore("april.csv")
    assert successor.approve("Commission").record.previous == approved.approvals[0].fingerprint


def test_a_clubs_folder_and_its_backup_are_not_read_as_plain_results(approved, tmp_path):
    with pytest.raises(rk.InputError, match="is a club's folder"):
        rk.read_history(approved.folder)
    for opening in (rk.read_history, rk.verify):
        with pytest.raises(rk.InputError, match="backup of a whole club"):
            opening(approved.backup(tmp_path / "backup.zip"))


def test_a_zip_of_the_folder_is_a_backup_and_no_file_of_results(approved, tmp_path):
    approved.add(file("march-2.csv", *ROWS, "2026-03-22,Cup,A,B,1-0"), replaces="march.csv")
    path = Path(shutil.make_archive(tmp_path / "by hand", "zip", approved.folder))
    with pytest.raises(rk.InputError, match="backup of a whole club"):
        rk.Register(tmp_path / "new").add(path)
    assert figures(rk.Register.from_backup(path, tmp_path / "restored")) == figures(approved)
    shelf, upload = Registers(tmp_path), Upload("b.zip", approved.backup(tmp_path / "b.zip").read_bytes())
    assert [str(shelf.restore(upload).name) for _ in range(2)] == ["Club (2)", "Club (3)"]


def test_a_zip_with_two_versions_of_a_file_is_asked_about(empty, tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("1.csv", MARCH.content)
        archive.writestr("2.csv", MARCH.content.replace(b"Sokolov,1-0", b"Sokolov,0-1"))
    with pytest.raises(rk.Question) as asked:
        empty.add(tmp_path / "both.zip")
    empty.add(tmp_path / "both.zip", **next(iter(asked.value.answers.values())))
    assert empty.history.games["result"].tolist() == [0, 1]


def test_a_backup_writes_over_nothing(approved, tmp_path):
    approval, path = approved.approvals[0].path, approved.backup(tmp_path / "backup.zip")
    (tmp_path / "cut.zip").write_bytes(path.read_bytes()[:-50])
    other = shutil.copy(approval, tmp_path / "signed.zip")
    before = snapshot(tmp_path)
    for action, words in [
        (lambda: approved.backup(other), "already exists"),
        (lambda: approved.backup(approval), "own files"),
        (lambda: approved.backup(tmp_path / "backup.csv"), "has to end in"),
        (lambda: rk.Register.from_backup(path, approved.folder), "not empty"),
        (lambda: rk.Register.from_backup(approval, tmp_path / "new"), "not a club's backup"),
        (lambda: rk.Register.from_backup(tmp_path / "cut.zip", tmp_path / "new"), "damaged"),
        (lambda: rk.Register.from_backup(tmp_path / "none.zip", tmp_path / "new"), "cannot be opened"),
    ]:
        with pytest.raises(rk.InputError, match=words):
            action()
    assert snapshot(tmp_path) == before
    assert not (tmp_path / "new").exists()


def test_no_name_in_a_backup_leads_out_of_its_folder(club, tmp_path):
    with zipfile.ZipFile(club.backup(tmp_path / "backup.zip"), "a") as archive:
        archive.writestr("Club/../../../outside.txt", "x")
    restored = rk.Register.from_backup(tmp_path / "backup.zip", tmp_path / "a" / "b")
    assert all(path.is_relative_to(restored.folder) for path in tmp_path.parent.rglob("outside.txt"))


def test_an_approval_holds_only_what_came_since_the_list_before(approved, tmp_path):
    approved.add(APRIL), approved.approve("Commission")
    approved.add(file("may.csv", "2026-05-11,Open,Orlova,Sokolov,1-0"))
    may = rk.verify(shutil.copy(approved.approve("Commission").path, tmp_path / "alone.zip"))
    assert [name for name in may.parts if name.startswith("given/")] == ["given/3-may.csv"]
    assert set(may.table("ledger.csv")["date"]) == {"2026-05-11"}
    assert may.result.ratings["rating"][0] == 1530


def test_an_approval_is_verified_when_it_is_looked_into(approved):
    with zipfile.ZipFile(approved.approvals[0].path, "a") as archive:
        archive.writestr("extra.txt", "x")
    (approval,) = approved.approvals
    assert repr(approval) == "<Rating list of 31 March 2026, decision no. 3.>"
    for look in (lambda: approval.result, lambda: approval.pins, lambda: str(approval)):
        with pytest.raises(rk.InputError, match="has been changed"):
            look()


def test_a_correction_does_not_pass_to_the_pairs_game_of_another_day_and_result(club):
    club.add(file("2.csv", "2026-03-28,Cup,Orlova,Sokolov,0-1", ROWS[1]), replaces="march.csv")
    club.correct("Orlova", "Sokolov", on="2026-03-28", result="½-½", reason="Appeal 3")
    club.remove("2.csv")
    assert ratings(club) == AS_KEPT


def test_taking_out_a_version_does_not_pass_its_correction_to_another_opponent(club):
    club.add(file("2.csv", ROWS[0].replace("Sokolov", "Galkin"), ROWS[1]), replaces="march.csv")
    club.correct("Orlova", "Galkin", on="2026-03-14", result="0-1", reason="Appeal 3")
    club.remove("2.csv")
    assert ratings(club) == AS_KEPT
    assert "does not apply" in said(club)


def test_a_void_outlives_a_version_that_lacks_its_game(club):
    club.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Appeal 3")
    club.add(file("2.csv", ROWS[1]), replaces="march.csv", stands="correction")
    club.add(file("3.csv", *ROWS[::-1]), replaces="2.csv")
    assert set(ratings(club)) == {"Lebedev", "Chizhova"}


def test_a_correction_finds_its_game_when_it_is_put_in_force_again_or_a_name_is_merged(club):
    club.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal 3")
    club.withdraw(0), club.add(file("2.csv", *ROWS[::-1]), replaces="march.csv"), club.withdraw(0, withdrawn=False)
    assert ratings(club)["Orlova"] == 1490
    club.remove("2.csv"), club.remove("march.csv")
    club.add(file("3.csv", ROWS[0].replace("Sokolov", "Sokollov"), "2026-03-30,Cup,Sokolov,Galkin,1-0"))
    club.merge("Sokollov", "Sokolov")
    assert ratings(club)["Orlova"] == 1490


def test_a_file_that_was_set_aside_is_looked_at_when_it_is_brought_back(approved):
    (approved.folder / "list.csv").write_text("date,player,rating\n2026-03-31,Orlova,1999\n")
    approved.set_aside("list.csv")
    with pytest.raises(rk.Question, match="official list"):
        approved.restore("list.csv")
    approved.restore("list.csv", kind="official")
    assert (ratings(approved), approved.removed_files, len(approved.official.listed)) == (AS_KEPT, [], 1)


def test_a_file_that_excel_holds_goes_on_waiting(club, monkeypatch):
    path, replace = edit(club, "march.csv", ROWS[0]), Path.replace

    def held(source, target):
        if target == path:
            raise PermissionError(13, "In use by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    with pytest.raises(rk.InputError, match="could not be saved"):
        club.set_aside(path)
    assert (club.waiting, club.removed_files) == ([path], [])


def test_a_file_that_excel_saves_as_utf8_does_not_keep_its_old_encoding(empty):
    text = "date,white,black,result\n2026-03-14,Орлова,Соколов,1-0\n"
    empty.add(Upload("a.csv", text.encode("cp1251")), encoding="cp1251")
    (empty.folder / "a.csv").write_bytes(text.encode("utf-8-sig"))
    empty.add(empty.waiting[0])
    assert set(ratings(empty)) == {"Орлова", "Соколов"}


def test_a_backup_has_a_moved_approval_and_a_copy_that_had_to_be_made_again(approved, tmp_path):
    (approved.folder / "Signed").mkdir()
    approved.approvals[0].path.rename(approved.folder / "Signed" / "March.zip")
    shutil.rmtree(approved.folder / "_register" / "files")
    assert approved.warnings == []
    (approved.folder / "march.csv").unlink()
    restored = rk.Register.from_backup(approved.backup(tmp_path / "backup.zip"), tmp_path / "new")
    assert (ratings(restored), len(restored.approvals)) == (AS_KEPT, 1)


def test_an_older_state_that_is_put_back_is_warned_of(club):
    path = club.folder / "_register" / "register.json"
    older = path.read_bytes()
    club.adopt(club.rules.amend(k=30))
    path.write_bytes(older)
    assert "replaced by an older copy" in said(club)
    shutil.copy(max(path.with_name("states").iterdir()), path)
    assert (club.rules["k"], said(club)) == (30, "")

"""Workspaces and registers as earlier releases stored them. Their players are invented."""

import shutil
from pathlib import Path

import pytest

import ratingkit as rk
from ratingkit.register.registers import Registers, attach_approval, attach_pin, attach_reform, detach_approval
from tests.register.keeping import figures, snapshot

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def shelf(tmp_path):
    return Registers(shutil.copytree(STORED / "workspace", tmp_path / "workspace"))


def test_each_set_opens_with_its_choices_and_no_file_changes(shelf):
    before = snapshot(shelf.workspace)
    first, carried, school = shelf.registers
    assert first.history.games["result"].tolist() == [1, 0] and len(carried.history.games) == 4
    assert school.history.games["date"].dt.strftime("%m-%d").tolist() == ["02-01", "02-03"]
    assert sorted(school.history.people["player"]) == ["Лебедев", "Орлова Анна", "Соколов"]
    assert figures(school)["Соколов"][0] == 1600 and "1 row of log.csv was skipped" in school.left_out()[0]
    first.restore("mistake.csv")
    assert len(first.history.games) == 3 and snapshot(shelf.workspace).items() >= before.items()


def test_a_set_from_an_approval_takes_its_rules_and_chain(shelf):
    register = shelf.registers[1]
    assert register.rules["k"] == 32 and [approval.record.decision for approval in register.approvals] == ["1", "2"]
    assert figures(register)["Sokolov"] == (1484, 0, 16, 1500)
    assert register.approve("Commission").record.previous == register.approvals[1].fingerprint


def test_any_other_set_confirms_the_workspaces_rules_first(shelf):
    register = shelf.registers[0]
    assert register.rules["k"] == 10
    with pytest.raises(rk.InputError, match="Confirm"):
        register.approve("Commission")
    register.adopt(register.rules)
    assert register.approve("Commission").result.ratings["rating"].max() == 1505
    assert shelf.start("New").rules["k"] == 20


def test_earlier_work_stays_in_sight_and_can_be_attached(shelf):
    rk.Dossier(shelf.workspace / "dossier").annotate("From a notebook")
    register, work = shelf.registers[0], shelf.earlier_work
    assert [path.name for path in work.approvals] == ["2026-01-10 Reform proposal.zip"]
    assert [dossier.pins[0].note for dossier in work.dossiers] == ["From a notebook", "An earlier note"]
    register.adopt(rk.load_rules("elo").amend(k=32, cap=300))
    assert attach_reform(register, work.reforms[0]).book["cap"] == 300
    for _ in range(2):
        attach_pin(register, work.dossiers[1].pins[0])
        attach_approval(register, shelf.workspace / "approved" / "2026-01-31 Rating list.zip")
    assert len(register.pins().pins) == len(register.approvals) == 1
    assert figures(register, "2026-02-28")["Orlova"] == (1516, 0, 0, 1516)
    detach_approval(register, register.chain.approvals[0].path)
    assert register.approvals == []


def test_registers_are_named_renamed_and_put_away(shelf):
    for name in (" ", "SCHOOL"):
        with pytest.raises(rk.InputError, match="name"):
            shelf.start(name)
    register = shelf.start("A/B: club")
    register.rename("Chess club"), register.put_away()
    assert ("Chess club", True) in [(shelved.name, shelved.is_put_away) for shelved in shelf.registers]


@pytest.mark.parametrize("text", ['{"order": 3}', '{"aliases": []}', "[1]", "{"])
def test_damaged_choices_get_a_message(shelf, text):
    (shelf.workspace / "results" / "school" / "choices.json").write_text(text)
    with pytest.raises(rk.InputError, match=r"choices\.json"):
        rk.Register(shelf.workspace / "results" / "school")


def test_a_workspace_that_was_kept_through_the_pages(real_data, tmp_path):
    shelf = Registers(shutil.copytree(real_data / "workspace-5a0a813", tmp_path / "workspace"))
    first, carried, second = shelf.registers
    assert [register.rules["k"] for register in (first, carried, second)] == [20, 32, 20]
    assert not carried.changes()["correction"].any() and len(first.history.games) + 1 == len(second.history.games)
    work = shelf.earlier_work
    assert (len(work.approvals), len(work.reforms), len(work.dossiers[0].pins)) == (4, 2, 6)
    for path in work.approvals:
        assert rk.report(path, tmp_path / "report.html").stat().st_size


def test_a_register_of_format_1_opens_whole(tmp_path):
    register = rk.Register(shutil.copytree(STORED / "register", tmp_path / "moved"))
    (approval,), (proposal,) = register.approvals, register.proposals
    assert (register.name, approval.pins[0].note, register.pins(proposal).pins[0].note) == (
        "Invented club",
        "Late entry",
        "For the board",
    )
    assert figures(register)["Orlova"] == (1510, -20, 15, 1505) and proposal.book["cap"] == 400
    assert register.official.listed["rating"].tolist() == [1510] and "1 row of april.csv" in register.left_out()[0]


def test_a_register_of_format_2_and_a_rule_file_of_format_3_open_whole(tmp_path):
    register = rk.Register(shutil.copytree(STORED.with_name("format-2"), tmp_path / "moved"))
    (march, april), (slip,), (proposal,) = register.approvals, register.annulled, register.proposals
    # Each game is worth 10, and earns a bonus of 1 in March and of 2 in April.
    assert [paper.result.ratings.set_index("player")["rating"]["Orlova"] for paper in (march, april)] == [1511, 1503]
    assert figures(register)["Orlova"] == (1503, 0, 0, 1503)
    assert (march.pins[0].note, register.pins(proposal).pins[0].note) == ("Late entry", "For the board")
    assert "Reason: Mistyped" in str(rk.verify(slip.path))
    assert ([register.content_of(file) for file in register.removed_files], register.left_out()) == ([b"cut"], [])
    assert register.rules == rk.load_rules(STORED.parents[1] / "rules" / "format-3.toml")

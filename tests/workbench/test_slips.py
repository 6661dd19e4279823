"""Slips and damage, as the pages meet them."""

import shutil

import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from tests.register.keeping import APRIL, ELO, MARCH, file
from tests.register.test_migration import STORED
from tests.workbench.clerking import (
    accept,
    accepting,
    approve,
    approving,
    club,
    come_back,
    drop,
    fill,
    go_to,
    named,
    new_tab,
    one,
    press,
    ratings,
    saved_file,
    text,
    unfold,
)
from tests.workbench.secretary import at, listed, start_at

RECONCILE = "Compare with the official list"
PAGES = widgets.Start, widgets.RateAndReconcile, widgets.ApproveAndReport, widgets.TryReform, widgets.WriteRule


def test_a_changed_file_is_kept_as_a_new_version_or_set_aside(workspace):
    register = club(workspace, MARCH)
    (register.folder / "march.csv").write_bytes(MARCH.content.replace(b"Sokolov,1-0", b"Sokolov,0-1"))
    panel = widgets.RateAndReconcile()
    assert ratings(panel)["Orlova"] == 1510
    press(panel, "Have a look"), accept(panel)
    assert ratings(panel)["Orlova"] == 1490
    (register.folder / "march.csv").write_bytes(b"cut")
    come_back(panel)
    press(panel, "Ignore")
    assert (ratings(panel)["Orlova"], register.waiting) == (1490, [])
    assert saved_file(start_at("Files"), "Download", -1) == ("march.csv", b"cut")


@pytest.mark.parametrize("page", PAGES)
def test_every_page_says_what_is_amiss(workspace, page):
    register = club(workspace, MARCH)
    register.approve("Commission").path.unlink()
    state = register.folder / "_register" / "register.json"
    shutil.copy(state, state.with_name("register (conflicted copy).json"))
    state.write_text("{")
    shown = text(page())
    for words in ("last good copy", "register (conflicted copy).json", "is missing or damaged"):
        assert shown.count(words) == 1


def test_start_makes_a_backup_and_restores_it(workspace):
    club(workspace, MARCH).approve("Commission")
    backup = Upload(*saved_file(start_at("Club and backup"), "Download a backup"))
    shutil.rmtree(workspace / "results")
    new_tab()
    drop(successor := widgets.Start(), backup)
    press(successor, "Restore it")
    assert "“Club” is restored" in text(successor)
    drop(at(successor, "Club and backup"), backup)
    assert [(str(kept.name), len(kept.approvals)) for kept in Registers(workspace).registers] == [
        ("Club", 1),
        ("Club (2)", 1),
    ]


def test_a_list_that_skips_months_is_asked_about_and_can_be_annulled(workspace):
    panel = approving(workspace, MARCH)
    approve(panel)
    register = panel.register
    register.add(APRIL), come_back(panel)
    fill(panel, "Date of the list", "30.04.2062")
    approve(panel)
    assert "more than a year after" in text(panel)
    fill(panel, "Date of the list", "30.11.2026")
    approve(panel)
    assert "skips 7 months" in text(panel) and "confirm" not in text(panel)
    press(panel, "Do not approve")
    assert len(register.approvals) == 1
    press(panel, "Approve"), press(panel, "Approve anyway")
    unfold(at(panel, "4. Download"), "This list was a mistake")
    fill(panel, "Why it is annulled", "Wrong month")
    button = one(panel, "Annul this list")
    button.click(), button.click()
    assert [str(approval.on) for approval in register.approvals] == ["2026-03-31"]
    assert "It was annulled" in text(panel)


def test_one_recent_event_has_to_be_answered_for(workspace):
    players = file("players.csv", "A,1800", "B,1800", header="player,rating\n")
    panel = approving(workspace, players, file("a.csv", "2026-03-28,League,A,B,1-0"), book="fide")
    approve(panel)
    assert "whether the latest events are over" in text(panel)
    assert panel.register.approvals == []


def about_to_adopt(reform):
    new_tab()
    unfold(tab := widgets.TryReform(reform), "Adopt these rules")
    return tab


def test_the_second_tab_is_told_that_the_rules_have_changed(workspace):
    register = club(workspace, MARCH)
    tabs = about_to_adopt(register.rules.amend(k=32)), about_to_adopt(register.rules.amend(start=1200))
    for tab in tabs:
        press(tab, "Adopt")
    assert "changed on another page" in text(tabs[1])
    assert (register.rules["k"], register.rules["start"]) == (32, 1200)


def test_a_tab_that_would_undo_an_adoption_adopts_nothing(workspace):
    register = club(workspace, MARCH, book="formula")
    tab = widgets.WriteRule()
    fill(tab, "Formula", "7", at=-1)
    go_to(tab, "Save or adopt")
    register.adopt(register.rules.amend(k=32))
    press(tab, "Adopt")
    assert "so nothing was adopted" in text(tab)
    assert register.rules == rk.load_rules("formula").amend(k=32)


def test_adopting_under_reconcile_says_from_when_and_offers_to_backdate(workspace):
    history = rk.sample("club").until("2022-03-31")
    register = club(workspace, history.games.iloc[:, :5], book=ELO)
    register.approve("Commission")
    official = rk.replay(register.history, ELO.amend(rounding="half-away")).ratings[["player", "rating"]]
    register.add(official, kind="official")
    panel = widgets.RateAndReconcile()
    assert "would be in force from 1 April 2022" in text(at(panel, RECONCILE))
    press(panel, "Adopt")
    assert "This is in force from 1 April 2022. This list will still differ" in text(at(panel, RECONCILE))
    press(panel, "Adopt")
    assert len(register.adoptions) == 2
    press(panel, "Backdate, and change these ratings")
    assert f"{len(official)} of {len(official)} ratings match" in text(at(panel, RECONCILE))
    assert not named(panel, "Adopt")


def test_either_spelling_can_be_kept_and_the_established_one_is_first(workspace):
    rows = [f"2026-03-0{day},Cup,Кузнецов,Орлова,1-0" for day in range(2, 10)]
    club(workspace, file("a.csv", "2026-03-01,Cup,Кузнеццов,Орлова,1-0", *rows))
    start = start_at("Names")
    assert "Кузнеццов → Кузнецов" in text(start)
    press(start, "Keep the name Кузнеццов")
    assert set(listed()) == {"Кузнеццов", "Орлова"}


def test_the_approval_that_a_club_began_from_is_not_offered_for_replacing(workspace):
    path = club(workspace / "elsewhere", MARCH).approve("Commission").path
    register = Registers(workspace).start("Successor")
    register.add(path), register.add(APRIL)
    panel = widgets.RateAndReconcile()
    drop(panel, file("may.csv", "2026-05-11,Open,Orlova,Lebedev,1-0"))
    unfold(panel, "Other settings")
    assert [name for name, _ in one(panel, "It is the new version of").options] == ["—", "april.csv"]


def test_a_fix_is_offered_with_who_would_move(workspace):
    shutil.copytree(STORED / "voided", workspace / "results" / "Club")
    panel = widgets.RateAndReconcile()
    assert "would change 1 rating" in text(panel)
    press(panel, "Go on as before")
    assert "would change" not in text(widgets.RateAndReconcile())
    assert ratings(panel)["Orlova"] == 1510
    press(start_at("Rules"), "Accept the fix")
    assert ratings(widgets.RateAndReconcile())["Orlova"] == 2210


def test_a_second_tab_does_not_set_the_same_rule_unseen(workspace):
    register = club(workspace, MARCH)
    for tab in about_to_adopt(register.rules.amend(k=40)), about_to_adopt(register.rules.amend(k=30)):
        press(tab, "Adopt")
    assert "so nothing was adopted" in text(tab)
    assert register.rules["k"] == 40


def test_an_edit_that_was_set_aside_is_looked_at_before_it_counts(workspace):
    register = club(workspace, MARCH)
    (register.folder / "march.csv").write_bytes(MARCH.content.replace(b"Sokolov,1-0", b"Sokolov,0-1"))
    panel = widgets.RateAndReconcile()
    press(panel, "Have a look"), press(panel, "Cancel"), press(panel, "Ignore")
    assert not accepting(panel)
    press(panel := start_at("Files"), "Have a look")
    press(panel, "It is the new version of march.csv"), accept(panel)
    assert (listed()["Orlova"], register.waiting, register.removed_files) == (1490, [], [])


def test_a_lost_approval_is_put_back_by_dropping_a_copy(workspace):
    register = club(workspace, MARCH)
    path = register.approve("Commission").path
    copy = Upload("From the mail.zip", path.read_bytes())
    path.unlink()
    panel = widgets.RateAndReconcile()
    drop(panel, copy), accept(panel)
    assert "is missing" not in text(panel)
    assert ([approval.path for approval in register.approvals], len(register.files)) == ([path], 1)


def test_start_points_out_a_list_with_a_mistyped_year(workspace):
    shutil.copytree(STORED / "mistyped-year", workspace / "results" / "Club")
    assert "30 April 2062, more than a year after its games" in text(widgets.Start())

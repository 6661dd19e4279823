"""Registers of release 0.2 open with the same figures. A fix that would move some is offered."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.rules import read_rules
from tests.register.keeping import FLAT, figures, file, page, ratings, snapshot

STORED = Path(__file__).with_name("release-0.2")
LISTS = json.loads((STORED / "lists.json").read_text("utf-8"))
"""What that release gave for each."""
FIXED = {
    # No bonus for 0.1 + 0.1 + 0.1, no point for a game before May, a root of 1600, and 17 idle days.
    "arithmetic": {"Orlova": 1500 + 1.6 + 300 - 17},
    "added-again": {"Orlova": 1490},
    "dated-start": {"Orlova": 1210},
    # Black has the four stones and wins, against an expectation of 1 / (1 + (1450 / 1800)^7). K is 9^1.6.
    "european-go": {"Orlova": 1500 + 9**1.6 * (1 - 1 / (1 + (1450 / 1800) ** 7)) + 2},
    "order-approved": {"Orlova": 1530},
    "sorted-by-hand": {"Lebedev": 1510, "Sokolov": 1490},
    "us-chess": {"Orlova": 1651.0},
    "voided": {"Orlova": 2210},
    # The winner was expected to score 75%, for being named first. Now it is 50%.
    "winners": {"Orlova": 1510},
    "world-football": {"North": 1520},
}
MENDED_AT_ONCE = "order-stuck", "order-unapproved"


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(STORED / name, tmp_path / name)


@pytest.mark.parametrize("name", sorted(LISTS.keys() - MENDED_AT_ONCE))
def test_a_register_and_its_approvals_open_with_the_same_figures(name, copy, tmp_path):
    folder = copy(name)
    before = {path: content for path, content in snapshot(folder).items() if path.name != "register.json"}
    register = rk.Register(folder)
    assert ratings(register) == approx(LISTS[name])
    assert not register.changes()["correction"].any()
    assert register.waiting == []
    approval = register.approvals[-1]
    assert approval.result.ratings.set_index("player")["rating"].to_dict() == approx(LISTS[name])
    assert approval.fingerprint in page(approval.path, tmp_path)
    assert snapshot(folder).items() >= before.items()


@pytest.mark.parametrize("name", FIXED)
def test_a_fix_shows_who_would_move_and_waits_to_be_accepted(name, copy):
    register = rk.Register(copy(name))
    moved = register.pending_fix.moved.set_index("player")
    assert moved["after"][list(FIXED[name])].to_dict() == approx(FIXED[name], abs=0.05)
    assert register.warnings == register.pending_fix.reasons
    register.decline_fix()
    assert (register.warnings, ratings(register)) == ([], approx(LISTS[name]))
    for _ in range(2):
        register.accept_fix()
    register = rk.Register(register.folder)
    assert register.pending_fix is None
    for player, rating in FIXED[name].items():
        previous, correction, _, now = figures(register)[player]
        assert (previous, previous + correction, now) == approx((LISTS[name][player], rating, rating), abs=0.05)
    assert register.approvals[0].result
    assert register.approve("Commission", register.next_day, decision="9").record.replaces_causes["en"]


def test_a_register_keeps_its_edition_through_later_adoptions_and_approvals(copy, tmp_path):
    register = rk.Register(copy("us-chess"))
    register.adopt(register.rules.amend("2026-04-01", lowest=200))
    register.add(file("april.csv", "2026-04-11,Cup,New,P1,0-1"))
    april = register.approve("Commission", unfinished=[])
    successor = rk.Register(tmp_path / "successor")
    successor.add(april.path)
    for rules in (rk.Register(register.folder).rules, rk.load_rules(april.path), successor.rules):
        assert (rules.name, rules["b"], rules["start"], rules["lowest"]) == ("us-chess", 12, 1500, 200)
    register.accept_fix()
    assert register.rules == rk.load_rules("us-chess").amend("2026-04-01", lowest=200)


def test_a_proposal_follows_the_fix(copy):
    register = rk.Register(copy("dated-start"))
    assert rk.replay(register.history, register.proposals[0].book).ratings["rating"][0] == 1510
    register.accept_fix()
    assert register.proposals[0].book == register.rules.amend("2025-06-01", k=30).titled("Faster")


def test_a_loose_file_gets_the_fix_unless_it_states_its_revision():
    assert read_rules(b'base = "us-chess"', "a.toml")["start"] == 1300
    assert read_rules(b'base = "us-chess"\nrevision = 1', "a.toml")["start"] == 1500
    with pytest.raises(rk.InputError, match="revision"):
        read_rules(b'base = "elo"\nrevision = 3', "a.toml")


@pytest.mark.parametrize("name", MENDED_AT_ONCE)
def test_lines_out_of_order_are_mended_where_nothing_approved_rests_on_them(name, copy):
    register = rk.Register(copy(name))
    assert (ratings(register)["Orlova"], register.pending_fix) == (1530, None)
    register.adopt("elo")


def test_the_user_is_told_where_approved_figures_rest_on_the_wrong_order(copy):
    assert "in the wrong order" in rk.Register(copy("order-approved")).left_out()[0]


def test_other_rules_can_be_adopted_where_those_in_force_give_no_list(approved):
    approved.adopt(read_rules(b'base = "formula"\n[game]\nchange = "missing"', "a.toml"), backdate=True)
    approved.adopt(FLAT)
    assert ratings(approved)["Orlova"] == 1510


def test_a_register_that_no_fix_touches_is_offered_none(copy, tmp_path):
    plain = shutil.copytree(STORED.with_name("format-1") / "register", tmp_path / "plain")
    for folder in (plain, copy("mistyped-year")):
        assert (rk.Register(folder).pending_fix, rk.Register(folder).warnings) == (None, [])


def test_a_mistyped_year_can_be_annulled(copy):
    register = rk.Register(copy("mistyped-year"))
    register.annul("30.04.2062", reason="Mistyped")
    assert register.approve("Commission").on == date(2026, 4, 30)


def test_a_state_that_was_saved_with_none_opens(copy):
    path = copy("mistyped-year") / "_register" / "register.json"
    fields = json.loads(path.read_text("utf-8")) | {
        "columns": {"who": None},
        "events": [{"event": "Cup", "category": 2}],
    }
    path.write_text(json.dumps(fields))
    assert ratings(rk.Register(path.parent.parent)) == LISTS["mistyped-year"]


def test_what_was_renamed_or_lost_before_the_migration_is_found_or_named(copy, tmp_path):
    folder = copy("mistyped-year")
    march, slip = sorted((folder / "_register" / "approved").iterdir())
    march.rename(march.with_name("March.zip")), slip.rename(tmp_path / slip.name)
    (folder / "april.csv").rename(tmp_path / "april.csv")
    register = rk.Register(folder)
    assert [approval.path.name for approval in register.approvals] == ["March.zip"]
    assert slip.name in register.warnings[-1]
    with pytest.raises(rk.InputError, match=r"april\.csv is lost"):
        register.run()
    register.add((tmp_path / "april.csv").rename(folder / "april.csv"))
    (tmp_path / slip.name).rename(slip)
    assert (ratings(register), len(register.approvals)) == (LISTS["mistyped-year"], 2)


def test_a_loose_file_with_its_lines_out_of_order_is_mended_unless_it_was_written_so():
    state = json.loads((STORED / "order-stuck" / "_register" / "register.json").read_text("utf-8"))
    saved = state["adoptions"][0]["book"]
    games = rk.read_history("white,black,result,bonus\nA,B,1-0,90")
    pinned = saved.replace("format = 2", "format = 2\nrevision = 1")
    for text, rating in ((saved, 1530), (pinned, 1530), ("# The column is meant.\n" + saved, 1600)):
        assert rk.replay(games, read_rules(text.encode(), "a.toml")).ratings["rating"][0] == rating


def test_an_approval_that_was_moved_before_the_migration_still_holds_its_figures(copy, tmp_path):
    for target in ("Signed/March.zip", "../elsewhere.zip"):
        folder = copy("order-approved")
        (folder / "Signed").mkdir()
        next(folder.glob("_register/approved/*.zip")).rename(folder / target)
        register = rk.Register(folder)
        assert (ratings(register), len(register.approvals)) == (LISTS["order-approved"], target.startswith("Signed"))
        shutil.rmtree(folder)


def test_a_proposal_is_not_fixed_unasked_and_an_approved_one_prints_as_before(copy, tmp_path):
    register = rk.Register(copy("proposed-start"))
    assert rk.replay(register.history, register.proposals[0].book).ratings["start"][0] == 1500
    assert register.pending_fix.moved.empty
    text = page(register.chain.approvals[0].path, tmp_path)
    assert "from 1 January 2024" in text
    assert "revision" not in text


def test_a_name_that_came_later_says_that_it_needs_the_fix(copy):
    register = rk.Register(copy("us-chess"))
    with pytest.raises(rk.InputError, match="accept the fix"):
        register.adopt(register.rules.adjust("Decay", "-idle", "month", "2026-04-01"))

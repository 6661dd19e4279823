"""Write a rule, driven through its controls."""

import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.controls import inside
from ratingkit.workbench.widgets.panels.write_rule import IN_FORCE, WriteRule
from tests.making import history
from tests.workbench import clerking

GAMES = "date,event,player1,player2,result,weight\n2026-03-14,Cup,Anna,Boris,1,2\n2026-04-14,Open,Clara,Denis,1,1\n"


@pytest.fixture
def register(workspace):
    club = Registers(workspace).start("Club")
    club.add(Upload("games.csv", GAMES.encode()))
    return club


def words(widget):
    return " ".join(child.value for child in inside(widget) if type(child).__name__ in ("HTML", "Notice"))


def line(section, name):
    return next(entry for entry in section.entries if entry.name == name)


def write(section, name, formula):
    section.adding.click()
    entry = line(section, "")
    entry.title.value, entry.formula.value = name, formula


def ratings(run):
    return dict(zip(run.ratings["player"], run.ratings["rating"], strict=True))


def test_from_plain_elo_to_a_matching_list_that_is_adopted(register):
    register.add(
        Upload("official.csv", b"player,rating\nAnna,1532\nBoris,1468\nClara,1516\nDenis,1484"), kind="official"
    )
    page = WriteRule()
    assert "0 of 4 match" in words(page.view) and '<code title="">weight</code>' in page.names.value
    line(page.values, "k").control.field.value = 32
    write(page.game, "stake", "k * weight")
    line(page.game, "change").formula.value = "stake * (score - expected)"
    assert "4 of 4 match" in words(page.view) and "64 × (1 − 0.5) = 32" in words(page.view)
    assert register.rules == rk.load_rules("elo")
    page.title.value = "Our ladder"
    page.go_to("Save or adopt")
    page.adopt.adopt.click()
    assert (
        str(register.rules.label) == "Our ladder"
        and ratings(rk.replay(register.history, register.rules))["Anna"] == 1532
    )
    again = WriteRule()
    assert page.start.value == again.start.value == IN_FORCE and page.book == again.book == register.rules


def test_a_mistake_is_shown_at_its_line_and_goes_when_mended(register):
    page = WriteRule()
    expected, change = page.game.entries
    change.formula.value = "k * (scor - expected)"
    assert "Did you mean &quot;score&quot;" in change.notice.value and not expected.notice.value
    change.formula.value = "k / (weight - 1)"
    assert "Clara – Denis" in change.notice.value
    change.formula.value = "k"
    assert not change.notice.value and not page.view.notice.value


def test_the_rules_in_force_change_from_a_day_as_a_proposal(register):
    register.adopt(rk.load_rules("formula").amend(k=30), reason="First")
    page = WriteRule()
    page.effective.value = "2026-04-01"
    page.values.name.value, page.values.first.value = "prize", "2,5"
    page.values.adding.click()
    line(page.period, "new_rating").formula.value = "rating + SUM(change) + prize"
    page.saving.save.click()
    (proposal,) = register.proposals
    assert ratings(rk.replay(register.history, proposal.book)) == {
        "Clara": 1517.5,
        "Anna": 1515,
        "Denis": 1487.5,
        "Boris": 1485,
    }
    again = WriteRule()
    again.start.value = proposal.id
    assert again.book.timeline == proposal.book.timeline


def test_a_value_can_become_a_line_with_a_table_and_be_put_back(register):
    page = WriteRule()
    page.values.remove(line(page.values, "k"))
    assert "not a known name" in line(page.game, "change").notice.value
    page.values.undo.children[0].click()
    assert page.book == rk.load_rules("formula")
    page.values.remove(line(page.values, "k"))
    page.tables.name.value, page.tables.first.index = "by_event", 1
    page.tables.adding.click()
    line(page.tables, "by_event").control.field.value = [["Cup", "50"], ["*", "10"]]
    write(page.game, "k", "LOOKUP(event, by_event)")
    assert (ratings(page.current)["Anna"], ratings(page.current)["Clara"]) == (1525, 1505)
    page.saving.save.click()
    assert ratings(rk.replay(register.history, register.proposals[0].book)) == ratings(page.current)


def test_a_monthly_rule_for_a_book_that_has_no_lines(register):
    page = WriteRule()
    page.start.value = IN_FORCE
    write(page.ends, "Activity bonus", "IF(games >= 1, 5, 0)")
    line(page.ends, "Activity bonus").every.value = "month"
    page.go_to("Save or adopt")
    page.adopt.adopt.click()
    assert register.rules.name == "elo" and ratings(rk.replay(register.history, register.rules))["Anna"] == 1515
    assert [entry.name for entry in WriteRule(book=register.rules).ends.entries] == ["Activity bonus"]


def test_a_readers_own_history_and_book(workspace):
    page = WriteRule(history=history(GAMES), book=rk.load_rules("formula").amend(k=10))
    assert ratings(page.current)["Anna"] == approx(1505)
    for start in ("club", "us-chess", "european-go"):
        page.start.value = start
        assert page.view.notice.error is None and page.book == page.opened


def test_choosing_another_start_loses_nothing(register):
    page = WriteRule()
    page.title.value, line(page.game, "change").formula.value = "Mine", "7 * score"
    written = page.book
    page.start.value = "club"
    assert str(page.book.label) == "A club, by events"
    page.start.label = "Mine"
    assert page.book == written


def test_an_official_list_is_looked_at_first_and_matched_on_its_own_day(register):
    page = WriteRule()
    page.day.value = "2026-03-31"
    clerking.drop(page.go_to("Reconcile"), Upload("list.csv", b"player,rating\nAnna,1510\nBoris,1490"))
    assert register.official is None
    clerking.press(page, "Keep")
    register.add("date,player1,player2,result\n2026-05-14,Anna,Boris,1\n")
    assert "2 of 2 match" in words(WriteRule().view)


def test_the_page_opens_on_the_rule_that_was_saved_last(register):
    page = WriteRule()
    line(page.values, "k").control.field.value = 32
    page.title.value = "Our ladder"
    page.saving.save.click()
    again = WriteRule()
    assert again.title.value == "Our ladder" and ratings(again.current)["Anna"] == 1516


def test_a_plain_line_under_a_labelled_one_is_adopted_as_written(register):
    page = WriteRule()
    write(page.game, "surprise", "score - expected")
    line(page.game, "change").formula.value = "60 * surprise"
    page.go_to("Save or adopt")
    page.adopt.adopt.click()
    assert ratings(rk.Register(register.folder).run())["Anna"] == 1530


@pytest.mark.parametrize("formula", ["-score^2", "2^score^2", "2^-score^2"])
def test_a_power_that_reads_in_two_ways_needs_brackets_when_it_is_typed(register, formula):
    page = WriteRule()
    line(page.game, "change").formula.value = formula
    assert "read in two ways" in line(page.game, "change").notice.value
    line(page.game, "change").formula.value = "(-score)^2 - 3^2 + (2^2)^2"
    assert ratings(page.current)["Anna"] == 1508
    assert ratings(WriteRule(book=rk.load_rules("formula").amend(change="-3^2")).current)["Anna"] == 1491


@pytest.mark.parametrize("typed", [True, False], ids=["on the page", "under Adopt"])
@pytest.mark.parametrize(("formula", "in_april"), [("100", 100), (None, 0)], ids=["changed", "removed"])
def test_a_monthly_rule_that_changes_from_a_day_stays_in_earlier_lists(register, typed, formula, in_april):
    register.adopt(register.rules.adjust("Bonus", "5", every="month"))
    register.approve("Commission", "2026-03-31")
    page = WriteRule()
    page.effective.value = "2026-04-01" if typed else ""
    if formula:
        line(page.ends, "Bonus").formula.value = formula
    else:
        page.ends.remove(line(page.ends, "Bonus"))
    page.go_to("Save or adopt")
    page.adopt.adopt.click()
    assert ratings(register.run("2026-03-31"))["Anna"] == 1515
    assert ratings(register.run("2026-04-30"))["Anna"] == 1515 + in_april
    assert [entry.formula.value for entry in WriteRule().ends.entries] == ([formula] if formula else [])


def test_a_dated_proposal_keeps_its_day_when_its_value_is_changed(register):
    register.adopt("formula")
    register.save_proposal(register.rules.amend("2026-04-01", k=30).adjust("Bonus", "1", "year", "2026-04-01"))
    page = WriteRule()
    line(page.values, "k").control.field.value = 40
    line(page.ends, "Bonus").formula.value = "2"
    assert str(page.effective.day) == "2026-04-01"
    assert page.book == register.rules.amend("2026-04-01", k=40).adjust("Bonus", "2", "year", "2026-04-01")


def test_points_from_a_table_are_a_starting_point(register):
    page = WriteRule()
    page.start.label = "Points from a table"
    assert ratings(page.current)["Anna"] == 1008


def test_rules_that_start_from_us_chess_can_be_named_and_keep_its_editions(register):
    page = WriteRule()
    page.start.value, page.title.value = "us-chess", "Our state"
    page.go_to("Save or adopt")
    page.adopt.adopt.click()
    assert str(register.rules.label) == "Our state"
    assert [values["b"] for _, values in register.rules.timeline] == [14, 12, 10]

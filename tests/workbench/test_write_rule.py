"""Write a rule, driven through its controls."""

import re
import shutil
from pathlib import Path

import ipywidgets as w
import pytest
from pytest import approx

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.rules.reading import CLUB, LADDER
from ratingkit.study.samples import SAMPLES
from ratingkit.text.language import say
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.panels.write_rule import WriteRule
from tests.making import history
from tests.workbench.clerking import (
    accept,
    box,
    drop,
    fill,
    go_to,
    in_sight,
    named,
    of_kind,
    plain,
    press,
    styled,
    text,
    unfold,
)
from tests.workbench.reforming import cells, chosen, headline, offered, reloaded

GAMES = "date,event,player1,player2,result,weight\n2026-03-14,Cup,Anna,Boris,1,2\n2026-04-14,Open,Clara,Denis,1,1\n"
OFFICIAL = Upload("official.csv", b"player,rating\nAnna,1532\nBoris,1468\nClara,1516\nDenis,1484")
PLAIN, BY_EVENTS = "Plain Elo, in formulas", "A club, by events"
FORMULA_BOOKS = [name for name in rk.BOOKS if rk.load_rules(name).formula_rules]
COLUMNS = {"handicap", "black_player", "black_side", "weight", "shootout", "importance", "knockout", "floor"}
IN_LATIN_LETTERS = {"ABS", "EXP", "LN", *COLUMNS}
"""A Russian spreadsheet spells these functions so too, and the columns are those of the user's files."""


@pytest.fixture
def register(workspace):
    club = Registers(workspace).start("Club")
    club.add(Upload("games.csv", GAMES.encode()))
    return club


def lines(page):
    """Each formula in sight, by the name of its line."""
    names, formulas = named(page, say("Name of the line")), named(page, say("Formula"))
    return {name.value: formula.value for name, formula in zip(names, formulas, strict=True)}


def edit(page, name, formula):
    fill(page, say("Formula"), formula, list(lines(page)).index(name))


def write(page, name, formula, button="Add a line"):
    press(page, button)
    at = list(lines(page)).index("")
    fill(page, "Name of the line", name, at)
    fill(page, "Formula", formula, at)


def entry(page, name):
    """The widgets of a line or a value: its boxes, its buttons and what is written under it."""
    for group in reversed(of_kind(page, w.Box)):
        if group.children and "rk-line" in group.children[0]._dom_classes:
            parts = list(in_sight(group))
            if any(isinstance(part, w.Text) and name in (part.value, part.description) for part in parts):
                return parts
    pytest.fail(f"no {name!r} in: {text(page)}")


def mistake(page, name):
    return " ".join(plain(part.value) for part in entry(page, name) if isinstance(part, w.HTML)).strip()


def remove(page, name):
    next(part for part in entry(page, name) if getattr(part, "description", "") == "✕").click()


def add_value(page, name, number):
    unfold(page, "Add a value")
    fill(page, "Its name", name)
    fill(page, "Number", number)
    press(page, "Add")


def add_table(page, name, rows):
    unfold(page, "Tables")
    unfold(page, "Add a table")
    fill(page, "Its name", name, -1)
    fill(page, "Its rows are found", "by a text")
    press(page, "Add", -1)
    of_kind(page, Grid)[-1].value = rows


def start_from(page, beginning):
    [name] = [name for name in offered(page, say("Start from")) if name.startswith(beginning)]
    fill(page, say("Start from"), name)


def finish(page, button):
    go_to(page, say("Save or adopt"))
    press(page, say(button))


def ratings(run):
    return dict(zip(run.ratings["player"], run.ratings["rating"], strict=True))


def listed(page):
    result = go_to(page, say("The list"))
    assert result, text(page)
    return dict(zip(result.table["player"], result.table["rating"], strict=True))


def written(page):
    [book] = page.shown_books
    return book


def test_from_plain_elo_to_a_matching_list_that_is_adopted(register):
    register.add(OFFICIAL, kind="official")
    page = WriteRule()
    assert headline(page) == "These formulas match 0 of 4 official ratings."
    go_to(page, "Help with formulas")
    assert "Your columns date event weight" in text(page)
    go_to(page, "The list")
    fill(page, "k", 32)
    assert headline(page) == "These formulas match 2 of 4 official ratings."
    write(page, "stake", "k * weight")
    edit(page, "change", "stake * (score - expected)")
    assert headline(page) == "These formulas match 4 of 4 official ratings."
    assert "64 × (1 − 0.5) = 32" in text(page)
    assert register.rules == rk.load_rules("elo")
    fill(page, "Name of the rules", "Our ladder")
    finish(page, "Adopt")
    assert str(register.rules.label) == "Our ladder"
    assert ratings(rk.replay(register.history, register.rules))["Anna"] == 1532
    for shown in (page, reloaded(page)):
        assert chosen(shown, "Start from") == "Current rules: Our ladder"
        assert written(shown) == register.rules


def test_a_mistake_is_shown_at_its_line_and_goes_when_mended(register):
    page = WriteRule()
    edit(page, "change", "k * (scor - expected)")
    assert 'Did you mean "score"' in mistake(page, "change")
    assert mistake(page, "expected") == ""
    assert headline(page) == "The line “change” has a mistake."
    edit(page, "change", "k / (weight - 1)")
    assert "Clara – Denis" in mistake(page, "change")
    edit(page, "change", "k")
    assert styled(page, "error") == []


def test_the_rules_in_force_change_from_a_day_as_a_proposal(register):
    register.adopt(rk.load_rules("formula").amend(k=30), reason="First")
    page = WriteRule()
    fill(page, "In force from", "2026-04-01")
    add_value(page, "prize", "2,5")
    edit(page, "new_rating", "rating + SUM(change) + prize")
    finish(page, "Save the proposal")
    (proposal,) = register.proposals
    assert ratings(rk.replay(register.history, proposal.book)) == {
        "Clara": 1517.5,
        "Anna": 1515,
        "Denis": 1487.5,
        "Boris": 1485,
    }
    again = reloaded(page)
    start_from(again, "Proposal:")
    assert written(again).timeline == proposal.book.timeline


def test_a_value_can_become_a_line_with_a_table_and_be_put_back(register):
    page = WriteRule()
    remove(page, "k")
    assert "not a known name" in mistake(page, "change")
    press(page, "Put back “k”")
    assert written(page) == rk.load_rules("formula")
    remove(page, "k")
    add_table(page, "by_event", [["Cup", "50"], ["*", "10"]])
    write(page, "k", "LOOKUP(event, by_event)")
    shown = listed(page)
    assert (shown["Anna"], shown["Clara"]) == (1525, 1505)
    finish(page, "Save the proposal")
    assert ratings(rk.replay(register.history, register.proposals[0].book)) == shown == listed(page)


def test_a_monthly_rule_for_a_book_that_has_no_lines(register):
    page = WriteRule()
    start_from(page, "Current rules")
    write(page, "Activity bonus", "IF(games >= 1, 5, 0)", "Add a rule")
    fill(page, "How often", "monthly")
    finish(page, "Adopt")
    assert register.rules.name == "elo"
    assert ratings(rk.replay(register.history, register.rules))["Anna"] == 1515
    assert list(lines(WriteRule(book=register.rules))) == ["Activity bonus"]


def test_a_readers_own_history_and_book(workspace):
    page = WriteRule(history=history(GAMES), book=rk.load_rules("formula").amend(k=10))
    assert listed(page)["Anna"] == approx(1505)
    for book in map(rk.load_rules, (CLUB, "us-chess", "european-go")):
        fill(page, "Start from", str(book.label))
        assert page.view.errors == []
        assert written(page) == book


def test_choosing_another_start_loses_nothing(register):
    page = WriteRule()
    fill(page, "Name of the rules", "Mine")
    edit(page, "change", "7 * score")
    mine = written(page)
    fill(page, "Start from", BY_EVENTS)
    assert str(written(page).label) == BY_EVENTS
    fill(page, "Start from", f"{PLAIN} (with your changes)")
    assert written(page) == mine
    assert box(page, "Name of the rules").value == "Mine"


def test_an_official_list_is_looked_at_first_and_matched_on_its_own_day(register):
    page = WriteRule()
    go_to(page, "Official list")
    fill(page, "Date of the list", "2026-03-31")
    drop(page, Upload("list.csv", b"player,rating\nAnna,1510\nBoris,1490"))
    assert register.official is None
    accept(page)
    register.add("date,player1,player2,result\n2026-05-14,Anna,Boris,1\n")
    assert headline(reloaded(page)) == "These formulas match 2 of 2 official ratings."


def test_the_page_opens_on_the_rule_that_was_saved_last(register):
    page = WriteRule()
    fill(page, "k", 32)
    fill(page, "Name of the rules", "Our ladder")
    finish(page, "Save the proposal")
    again = reloaded(page)
    assert chosen(again, "Start from") == "Proposal: Our ladder"
    assert box(again, "Name of the rules").value == "Our ladder"
    assert listed(again)["Anna"] == 1516


def test_a_plain_line_under_a_labelled_one_is_adopted_as_written(register):
    page = WriteRule()
    write(page, "surprise", "score - expected")
    edit(page, "change", "60 * surprise")
    finish(page, "Adopt")
    assert ratings(rk.Register(register.folder).run())["Anna"] == 1530


@pytest.mark.parametrize("formula", ["-score^2", "2^score^2", "2^-score^2"])
def test_a_power_that_reads_in_two_ways_needs_brackets_when_it_is_typed(register, formula):
    page = WriteRule()
    edit(page, "change", formula)
    assert "read in two ways" in mistake(page, "change")
    edit(page, "change", "(-score)^2 - 3^2 + (2^2)^2")
    assert listed(page)["Anna"] == 1508
    assert listed(WriteRule(book=rk.load_rules("formula").amend(change="-3^2")))["Anna"] == 1491


@pytest.mark.parametrize("typed", [True, False], ids=["on the page", "under Adopt"])
@pytest.mark.parametrize(("formula", "in_april"), [("100", 100), (None, 0)], ids=["changed", "removed"])
def test_a_monthly_rule_that_changes_from_a_day_stays_in_earlier_lists(register, typed, formula, in_april):
    register.adopt(register.rules.adjust("Bonus", "5", every="month"))
    register.approve("Commission", "2026-03-31")
    page = WriteRule()
    fill(page, "In force from", "2026-04-01" if typed else "")
    if formula:
        edit(page, "Bonus", formula)
    else:
        remove(page, "Bonus")
    finish(page, "Adopt")
    assert ratings(register.run("2026-03-31"))["Anna"] == 1515
    assert ratings(register.run("2026-04-30"))["Anna"] == 1515 + in_april
    assert list(lines(reloaded(page)).values()) == ([formula] if formula else [])


def test_a_dated_proposal_keeps_its_day_when_its_value_is_changed(register):
    register.adopt("formula")
    register.save_proposal(register.rules.amend("2026-04-01", k=30).adjust("Bonus", "1", "year", "2026-04-01"))
    page = WriteRule()
    fill(page, "k", 40)
    edit(page, "Bonus", "2")
    assert box(page, "In force from").value == "2026-04-01"
    assert written(page) == register.rules.amend("2026-04-01", k=40).adjust("Bonus", "2", "year", "2026-04-01")


def test_points_from_a_table_are_a_starting_point(register):
    page = WriteRule()
    fill(page, "Start from", "Points from a table")
    assert listed(page)["Anna"] == 1008


def test_rules_that_start_from_us_chess_can_be_named_and_keep_its_editions(register):
    page = WriteRule()
    fill(page, "Start from", "US Chess")
    fill(page, "Name of the rules", "Our state")
    finish(page, "Adopt")
    assert str(register.rules.label) == "Our state"
    assert [values["b"] for _, values in register.rules.timeline] == [14, 12, 10]


def by_another_start(page):
    fill(page, "Start from", BY_EVENTS)
    assert "stake" not in lines(page)
    start_from(page, PLAIN)
    return page


def by_another_club(page):
    for other in ("Other", str(SAMPLES["hand"])):
        fill(page, "Club", other)
        assert "stake" not in lines(page)
    fill(page, "Club", "Club")
    return page


def in_russian(page):
    fill(page, "Language · Язык", "Русский")
    return page


def in_russian_after_a_reload(page):
    return reloaded(in_russian(page))


@pytest.mark.parametrize("score", ["score", "scor"], ids=["right", "mistaken"])
@pytest.mark.parametrize("leave", [reloaded, by_another_start, by_another_club, in_russian, in_russian_after_a_reload])
def test_nothing_that_was_typed_is_lost(register, workspace, leave, score):
    Registers(workspace).start("Other").add("date,player1,player2,result\n2026-05-14,Eve,Fay,1\n")
    page = WriteRule()
    fill(page, "Club", "Club")
    fill(page, "Name of the rules", "Mine")
    fill(page, "k", 30)
    add_value(page, "prize", "2,5")
    add_table(page, "by_event", [["Cup", "2"], ["*", "1"]])
    write(page, "stake", "k * LOOKUP(event, by_event)")
    edit(page, "change", f"stake * ({score} - expected) + prize")

    page = leave(page)
    assert list(lines(page)) == ["expected", "stake", "change", "new_rating"]
    assert lines(page)["stake"] == "k * LOOKUP(event, by_event)"
    assert lines(page)["change"] == f"stake * ({score} - expected) + prize"
    assert box(page, say("Name of the rules")).value == "Mine"
    assert box(page, "k").value == "30"
    assert box(page, "prize").value.replace(",", ".") == "2.5"
    assert cells(page) == [["Cup", "2"], ["*", "1"]]
    if score == "scor":
        assert "scor" in mistake(page, "change")
        edit(page, "change", "stake * (score - expected) + prize")
    assert listed(page) == {"Anna": 1532.5, "Clara": 1517.5, "Denis": 1487.5, "Boris": 1472.5}
    assert (register.proposals, register.rules) == ([], rk.load_rules("elo"))


def test_lines_that_were_typed_in_russian_stay_on_an_english_page(register):
    page = in_russian(WriteRule())
    edit(page, "изменение", "60 * (очки - ожидание)")
    fill(page, "Language · Язык", "English")
    assert lines(page)["изменение"] == "60 * (очки - ожидание)"
    assert listed(page)["Anna"] == 1530


def test_a_change_to_the_rules_in_force_survives_a_change_of_language(register):
    register.adopt("formula")
    page = WriteRule()
    edit(page, "change", "60 * (score - expected)")
    in_russian(page)
    assert lines(page)["change"] == "60 * (score - expected)"
    assert listed(page)["Anna"] == 1530


def test_after_adopting_a_change_can_be_given_a_day_at_once(register):
    page = WriteRule()
    fill(page, "k", 32)
    assert not named(page, "In force from")
    finish(page, "Adopt")
    fill(page, "In force from", "2026-04-01")
    fill(page, "k", 40)
    assert listed(page) == {"Clara": 1520, "Anna": 1516, "Boris": 1484, "Denis": 1480}


def test_on_a_russian_page_every_shipped_example_is_in_russian(register, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", "ru")
    page = WriteRule()
    assert lines(page)["изменение"] == "k * (очки - ожидание)"
    assert listed(page)["Anna"] == 1510
    _, *examples = offered(page, say("Start from"))
    assert len(examples) == len(FORMULA_BOOKS) + 2
    for example in examples:
        fill(page, say("Start from"), example)
        assert lines(page), example
        for name, formula in lines(page).items():
            assert set(re.findall(r"\b[A-Za-z_]{2,}\b", f"{name} {formula}")) <= IN_LATIN_LETTERS, example


@pytest.mark.parametrize("book", FORMULA_BOOKS)
def test_on_a_russian_page_an_untouched_shipped_book_is_the_rules_in_force(workspace, monkeypatch, book):
    monkeypatch.setenv("RATINGKIT_LANG", "ru")
    club = Registers(workspace).start("Club")
    columns = "date,event,player1,player2,result,score1,score2,importance,category"
    club.add(f"{columns}\n2026-03-14,Cup,Anna,Boris,1,1,0,10,cup\n")
    club.adopt(book)
    page = WriteRule()
    formulas = " ".join(lines(page).values())
    assert re.search("[а-я]{4}", formulas)
    assert not re.search(r"\b(IF|SUM|LOOKUP|score|rating)\b", formulas)
    assert written(page) == club.rules
    assert written(page).differences(club.rules).empty
    finish(page, "Adopt")
    assert styled(page, "change") == []
    assert styled(page, "error") == [say("These are already the current rules.")]


def test_bringing_a_proposal_back_leaves_what_is_being_written(register):
    register.remove_proposal(register.save_proposal(rk.load_rules("formula").amend(k=5).titled("Old")))
    page = WriteRule()
    edit(page, "change", "60 * (score - expected)")
    finish(page, "Bring back “Old”")
    assert lines(page)["change"] == "60 * (score - expected)"
    assert "Proposal: Old" in offered(page, "Start from")


def test_a_draft_takes_in_a_rule_that_was_adopted_elsewhere(register):
    register.adopt("formula")
    page = WriteRule()
    unfold(page, "Monthly or yearly rules")
    write(page, "gift", "1", "Add a rule")
    register.adopt(register.rules.adjust("bonus", "5", "month"))
    assert {rule.name for rule in written(reloaded(page)).adjustments} == {"bonus", "gift"}


def test_a_draft_still_opens_when_its_values_are_gone_from_the_rules_in_force(register):
    register.adopt("formula")
    page = WriteRule()
    add_value(page, "prize", "2")
    register.adopt(rk.load_rules(LADDER))
    page = reloaded(page)
    assert "unexpected" not in text(page)
    assert box(page, "prize").value == "2"


def test_what_a_newcomer_wrote_on_the_sample_is_there_in_her_first_club(workspace):
    page = WriteRule()
    edit(page, "change", "60 * (score - expected)")
    start = widgets.Start()
    unfold(start, "Start a club that has no results yet")
    fill(start, "The name of the club or federation", "Club")
    press(start, "Start the club")
    page = reloaded(page)
    assert page.register.name == "Club"
    assert lines(page)["change"] == "60 * (score - expected)"


def test_the_match_is_counted_on_the_list_that_the_official_one_is_of(workspace):
    club = Registers(workspace).start("Club")
    club.add("date,list,player1,player2,result\n2026-03-14,rapid,Anna,Boris,1\n2026-03-15,blitz,Anna,Boris,0\n")
    club.add(Upload("official.csv", b"player,rating\nAnna,1510\nBoris,1490"), kind="official")
    page = WriteRule()
    go_to(page, "Official list")
    for name, matches in (("rapid", 2), ("blitz", 0)):
        fill(page, "It is the list of", name)
        assert headline(page) == f"These formulas match {matches} of 2 official ratings."


def test_a_stored_draft_opens(workspace):
    shutil.copytree(Path(__file__).with_name("drafts"), workspace / "drafts")
    assert lines(WriteRule())["change"] == "60 * (score - expected)"

"""The monthly round on Start, Rate and Approve. Under FLAT every game is worth ±10."""

import io
import shutil
from functools import partial

import ipywidgets as w
import numpy as np
import openpyxl
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.engine.systems import system_of
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.workbench.chosen import name_of
from tests.register.keeping import APRIL, ELO, FLAT, INPUTS, MARCH, file, snapshot
from tests.workbench.clerking import (
    accept,
    accepting,
    approve,
    approving,
    box,
    club,
    come_back,
    download,
    drop,
    figures,
    fill,
    go_to,
    in_sight,
    keep,
    named,
    new_tab,
    of_kind,
    one,
    pick,
    plain,
    press,
    rating,
    ratings,
    styled,
    tables,
    text,
    unfold,
)
from tests.workbench.secretary import at, choose_sample, start_at

pytestmark = pytest.mark.usefixtures("workspace")
LATE = file("late.csv", "2026-03-19,Match,Novikov,Sokolov,1-0")
RECONCILE = "Compare with the official list"
REPLACING = "Approve in place of the earlier list"


def report(panel):
    return download(at(panel, "4. Download"), "HTML")[1]


def test_the_next_month_needs_no_step_and_keeps_the_rules(workspace):
    approve(approving(workspace, MARCH, book=FLAT.amend(k=32)), "1")
    panel = widgets.ApproveAndReport()
    keep(panel, APRIL)
    assert box(panel, "Date of the list").placeholder == "30 April 2026"
    assert figures(panel) == {
        "Orlova": (1516, 0, 16, 1532),
        "Lebedev": (1516, 0, -16, 1500),
        "Sokolov": (1484, 0, 0, 1484),
        "Chizhova": (1484, 0, 0, 1484),
    }
    approve(panel, "2")
    assert [str(approval.on) for approval in panel.register.approvals] == ["2026-03-31", "2026-04-30"]


def test_fides_list_day_is_the_first(workspace):
    players = Upload("players.csv", b"player,rating\nOrlova,1800\nSokolov,1800\nLebedev,1800\nChizhova,1800\n")
    panel = approving(workspace, players, MARCH, book="fide")
    assert box(panel, "Date of the list").placeholder == "1 April 2026"


def test_a_saved_proposal_is_not_the_rules_in_force(workspace):
    club(workspace, MARCH).save_proposal(FLAT.amend(k=40))
    for panel in (widgets.ApproveAndReport(), widgets.RateAndReconcile()):
        assert ratings(panel)["Orlova"] == 1510 and "before" not in panel.view.result.table


def test_late_games_are_corrections_for_newcomers_too_and_are_traced(workspace):
    approve(panel := approving(workspace, MARCH))
    keep(panel, LATE, file("later.csv", "2026-03-28,Blitz,Chizhova,Orlova,1-0"), APRIL)
    for page in (panel, widgets.RateAndReconcile()):
        found = figures(page)
        assert (found["Novikov"], found["Sokolov"]) == ((1500, 10, 0, 1510), (1490, -10, 0, 1480))
        assert found["Orlova"] == (1510, -10, 10, 1510)
    traced = "19 March 2026, Match, Novikov – Sokolov: 1-0 was added"
    assert traced in text(at(page, "Corrections")) and traced in text(at(panel, "3. Approve"))
    approve(panel)
    assert traced in report(panel)


def test_a_typed_day_says_what_it_leaves_out_and_is_not_carried_on(workspace):
    club(workspace, APRIL, name="School")
    panel = approving(workspace, MARCH, APRIL)
    fill(panel, "Date of the list", "31.03.2026")
    assert "1 later row is left out" in text(panel) and ratings(panel)["Orlova"] == 1510
    approve(panel)
    assert figures(panel)["Orlova"] == (1510, 0, 10, 1520)
    fill(panel, "Date of the list", "<soon>")
    assert "<soon>" in text(panel) and panel.view.result is None
    fill(panel, "Club", "School")
    assert ratings(panel) == {"Orlova": 1510, "Lebedev": 1490}


def test_a_correction_replaces_only_its_own_day_and_the_replaced_one_is_marked(workspace):
    approve(panel := approving(workspace, MARCH), "7")
    assert "no rating has changed since" in text(panel) and not named(panel, REPLACING)
    assert "No approved rating has changed" in text(at(widgets.RateAndReconcile(), "Corrections"))
    old = Upload(*download(at(panel, "4. Download"), "The approval, ZIP"))
    fingerprint = panel.register.approvals[0].fingerprint
    keep(panel, LATE)
    assert "It replaces this approval: Rating list of 31 March 2026, decision no. 7" in text(at(panel, "3. Approve"))
    assert "It replaces" in download(panel, "HTML")[1]
    approve(panel, "8", REPLACING)
    keep(panel, APRIL)
    approve(panel, "9")
    assert "replaces" not in report(panel) and figures(widgets.RateAndReconcile())["Novikov"][1] == 0
    labels = [label for label, _ in one(panel, "Approval").options]
    assert [label.split(", approved")[0][15:] for label in labels] == [
        "30 April 2026, decision no. 9",
        "31 March 2026, decision no. 8",
        "31 March 2026, decision no. 7",
    ]
    assert [label.endswith("(replaced)") for label in labels] == [False, False, True]
    fill(panel, "Approval", labels[2])
    name, words = download(panel, "HTML")
    assert name.endswith("(replaced).html") and "It has been replaced by" in words
    choose_sample(panel, "hand")
    drop(at(panel, "5. Check a file"), old)
    fill(panel, "The fingerprint on the signed report, if you have it", f"Fingerprint: {fingerprint}")
    assert "It has been replaced by: Rating list of 31 March 2026, decision no. 8" in text(panel)
    assert "has the fingerprint that you gave" in text(panel) and "approved file" not in text(panel)
    fill(panel, "The fingerprint on the signed report, if you have it", fingerprint[:20])
    assert "incomplete" in text(panel)


def test_a_merged_player_does_not_vanish_without_a_word(workspace):
    approve(panel := approving(workspace, MARCH))
    keep(panel, APRIL)
    fill(start := start_at("Names"), "This name", "Chizhova")
    fill(start, "means this player", "Sokolov")
    press(start, "Merge the two")
    come_back(panel)
    assert ["Chizhova", "1490", "merged into Sokolov"] in tables(at(panel, "3. Approve"))[-1]


def test_approve_asks_whether_the_latest_events_are_over(workspace):
    other = file("blitz.csv", "2026-03-22,Blitz,Orlova,Chizhova,1-0")
    approve(panel := approving(workspace, MARCH, other, book=FLAT.amend(period="event")))
    assert "whether the latest events are over" in text(panel) and not panel.register.approvals
    go_to(panel, "No, some are still going on")
    fill(panel, "Cup is still going on", True)
    assert "1 event is not over, and waits for a later list: Cup" in text(panel)
    approve(panel)
    assert {row[1] for row in figures(widgets.RateAndReconcile()).values()} == {0}
    assert "Everything is approved" in text(widgets.Start())
    keep(panel, file("april.csv", "2026-04-02,Cup,Orlova,Lebedev,1-0"))
    assert figures(panel)["Orlova"] == (1510, 0, 20, 1530)
    approve(panel)
    assert "whether the latest events are over" in text(panel) and len(panel.register.approvals) == 1
    go_to(panel, "Yes, all are over")
    approve(panel)
    assert len(panel.register.approvals) == 2


def test_a_double_click_approves_once_and_another_tabs_change_is_shown_first(workspace):
    panel = approving(workspace, MARCH, APRIL)
    fill(panel, "Date of the list", "2026-03-31")
    fill(at(panel, "3. Approve"), "Approved by", "Commission")
    for button in (one(panel, "Approve"),) * 2:
        button.click()
    press(panel, "Approve")
    assert len(panel.register.approvals) == 1
    fill(panel, "Approved by", "Commission")
    new_tab()
    keep(widgets.Start(), LATE)
    press(panel, "Approve")
    assert "nothing was approved" in text(panel) and "Novikov" in text(panel)
    add_note(widgets.ApproveAndReport(), "Unread")
    press(panel, "Approve")
    assert "nothing was approved" in text(panel) and "Charts, tables and notes added: 1" in text(panel)
    assert len(panel.register.approvals) == 1


def add_note(panel, note, about="the whole report", subject=""):
    at(panel, "2. Add notes")
    for label, value in (
        ("A note on", about),
        *([("Their name", subject)] if about != "the whole report" else ()),
        ("Note", note),
    ):
        fill(panel, label, value)
    press(panel, "Add the note")


def add_to_report(panel):
    unfold(panel, "Add to the report")
    press(panel, "Add the table")


def test_pins_and_notes_belong_to_one_list(workspace):
    panel = approving(workspace, MARCH)
    choose_sample(panel, "hand")
    add_to_report(panel)
    fill(panel, "Club", "Club")
    add_to_report(panel)
    add_note(panel, "Fair play", "a player", "orlova")
    add_note(panel, "A veteran", "a player", "Orlova")
    add_note(panel, "Rained off", "an event", "Marathon")
    assert "There is no event" in text(panel) and "The list of 31 March 2026" in text(panel)
    for button in (one(panel, "Remove", 1),) * 2:
        button.click()
    assert [box.value for box in of_kind(panel, w.Textarea)] == ["", "A veteran"]
    press(panel, "Bring back")
    approve(panel)
    march = report(panel)
    assert "Fair play" in march and "A veteran" in march and "invented" not in march.lower()
    keep(panel, APRIL)
    assert "Nothing has been added yet" in text(at(panel, "2. Add notes"))
    approve(panel)
    assert "Fair play" not in report(panel)


def test_a_proposal_has_its_own_notes_and_its_approval_adopts_nothing(workspace):
    register = club(workspace, MARCH)
    register.save_proposal(FLAT.amend(k=40).titled("Faster"))
    panel = widgets.ApproveAndReport()
    add_note(panel, "For the list")
    fill(panel, "Document", "Proposal: Faster")
    add_note(panel, "For the meeting")
    fill(at(panel, "3. Approve"), "Your recommendation", "Vote for it")
    assert download(panel, "HTML")[0] == "DRAFT Club Proposal Faster.html"
    approve(panel, "4")
    words = report(panel)
    assert "For the meeting" in words and "Vote for it" in words and "For the list" not in words
    assert register.rules == FLAT and not register.approvals
    paper = Upload(*download(panel, "The approval, ZIP"))
    club(workspace, name="School")
    drop(other := widgets.Start(), paper)
    assert "choose that of a rating list" in text(other) and not accepting(other)


def test_a_health_report_is_approved(workspace):
    panel = approving(workspace, MARCH, book=ELO)
    fill(panel, "Document", "Health report")
    assert panel.view.result
    approve(panel)
    assert "Health report" in one(at(panel, "4. Download"), "Approval").label and "cannot show" in report(panel)


def test_the_list_has_the_players_own_columns_and_is_cut_by_them(workspace):
    people = "player,rating,region,born\nOrlova,1500,North,2012\nSokolov,1600,North,1980\nLebedev,1700,South,2011\n"
    panel = approving(workspace, Upload("players.csv", people.encode()), MARCH)
    unfold(panel, "Show only some players")
    fill(panel, "Oldest age, in the year of the list", "15")
    assert list(ratings(panel)) == ["Lebedev", "Orlova"]
    fill(panel, "region", "North")
    unfold(panel, "Download")
    *_, header, row = openpyxl.load_workbook(io.BytesIO(download(panel, "Excel")[1])).active.values
    assert len(ratings(panel)) == 1
    assert row[:3] == (1, 3, "Orlova") and "North" in row and header[:3] == ("Place", "Place among all", "Player")
    name, words = download(at(panel, "3. Approve"), "HTML")
    assert name.startswith("DRAFT Club Rating list of 31 March 2026") and "North" in name
    assert "Orlova" in words and "Sokolov" not in words
    approve(panel)
    assert len(panel.register.approvals[0].result.ratings) == 4 and "Sokolov" not in report(panel)


def test_inactive_players_keep_their_ratings_and_lose_their_ranks(workspace):
    autumn = file("autumn.csv", "2026-10-03,Open,Sokolov,Chizhova,1-0")
    panel = rating(workspace, MARCH, autumn, book=FLAT.amend(inactive_months=6))
    rows = {row[1]: row[0] for row in tables(panel)[0]}
    assert rows == {"Sokolov": "1", "Chizhova": "2", "Lebedev": "", "Orlova": ""} and ratings(panel)["Orlova"] == 1510
    assert "2 ratings have no place in the ranking" in text(panel)


def test_standings_give_a_performance(workspace):
    panel = rating(
        workspace, *(INPUTS / "monthly-cup" / name for name in ("01.csv", "02.csv")), book=ELO.amend(period="event")
    )
    fill(at(panel, "Standings"), "Event", "Monthly cup, 10 January 2026")
    table = panel.view.result.table.set_index("player")
    # Ann scores 2 of 3 against three players of 1500: 1500 + 400 × log10(2).
    assert table.loc["Ann", "points"] == 2 and table.loc["Ann", "performance"] == pytest.approx(1620.4, abs=0.6)


def calculation(panel):
    """The text of the card that a click on a player opens."""
    (card,) = (part for part in of_kind(panel, w.Box) if "rk-calculation" in part._dom_classes)
    return " ".join(plain(part.value) for part in in_sight(card) if isinstance(part, w.HTML))


def test_the_list_explains_a_row(workspace):
    pick(panel := rating(workspace, MARCH), 3)
    assert "20 × (0 − 0.5) = −10" in calculation(panel)


def test_reconcile_remembers_the_official_list_picks_its_columns_and_adopts(workspace):
    club(workspace, APRIL, name="School")
    # Under K 25 the first game is worth 12.5 and the second 25 × (1 − 0.5345) = 11.64: toward zero, 12 and 11.
    twice = file("a.csv", "2026-03-14,Cup,A,B,1-0", "2026-03-15,Cup,A,B,1-0")
    panel = rating(workspace, twice, book=ELO.amend(k=25))
    drop(at(panel, RECONCILE), Upload("list.csv", b"Who,Figure\nA,1523\nB,1477\n"))
    fill(panel, "Who", "Player")
    accept(panel)
    press(at(panel, RECONCILE), "Change how it is read")
    fill(panel, "Figure", "Rating")
    accept(panel)
    panel = widgets.RateAndReconcile()
    assert "(8.9 → 8)”, 2 of 2 ratings match" in text(at(panel, RECONCILE))
    press(panel, "Adopt")
    assert "Adopted" in text(panel)
    assert "2 of 2 ratings match" in text(panel) and not named(panel, "Adopt")
    assert ratings(widgets.ApproveAndReport()) == {"A": 1523, "B": 1477}
    fill(panel, "Club", "School")
    assert "Add the official list" in text(panel) and "match" not in text(panel)


def test_an_official_list_is_shown_before_it_is_kept_and_stays_that_of_its_day(workspace):
    panel = rating(workspace, MARCH)
    drop(at(panel, RECONCILE), file("list.csv", "Orlova,1510", "Lebedev,1510", header="name,rating\n"))
    assert "row 2 Orlova has a rating of 1510 row 3 Lebedev has a rating of 1510" in text(panel)
    accept(panel)
    keep(at(panel, "The list"), APRIL)
    panel = widgets.RateAndReconcile()
    assert "2 of 2 ratings match" in text(at(panel, RECONCILE)) and "list of 31 March 2026" in text(panel)
    pick(panel, next(at for at, row in enumerate(tables(panel)[0]) if "Orlova" in row))
    assert "14 March 2026" in calculation(panel)
    assert "April" not in calculation(panel) and not named(panel, "Remember this date")
    fill(panel, "Date of the list", "2026-03-14")
    press(panel, "Remember this date")
    assert "list of 14 March 2026" in text(at(widgets.RateAndReconcile(), RECONCILE))


def test_a_player_who_is_only_on_the_official_list_has_no_calculation_and_that_is_no_error(workspace):
    panel = at(rating(workspace, MARCH), RECONCILE)
    keep(panel, file("list.csv", "Orlova,1510", "Stranger,1400", header="name,rating\n"))
    pick(panel, next(at for at, row in enumerate(tables(panel)[0]) if "Stranger" in row))
    assert "Stranger is not in the club's results" in text(panel)
    assert panel.view.errors == []


def test_a_page_sees_a_list_that_another_has_approved(workspace):
    panel = approving(workspace, MARCH)
    assert styled(panel, "headline") == ["The list of 31 March 2026 is a draft."]
    rk.Register(panel.register.folder).approve(by="Commission")
    come_back(panel)
    assert styled(panel, "headline") == ["The list of 31 March 2026 is approved."]


def test_start_names_the_next_step(workspace):
    panel = widgets.Start()
    unfold(panel, "Start a club that has no results yet")
    fill(panel, "The name of the club or federation", "Club")
    press(panel, "Start the club")
    assert styled(panel, "headline") == ["Add the results, and the starting ratings if the players have any."]
    keep(panel, MARCH)
    assert "approve the list of 31 March 2026" in text(panel)
    approve(widgets.ApproveAndReport(), "5")
    panel = widgets.Start()
    assert "Everything is approved" in text(panel) and "decision no. 5" in text(panel)
    keep(panel, LATE)
    assert "2 ratings differ from the approved list" in text(panel)


def test_start_switches_the_language_by_itself(workspace, monkeypatch):
    monkeypatch.setattr("ratingkit.workbench.widgets.visit.set_language", partial(monkeypatch.setenv, "RATINGKIT_LANG"))
    club(workspace, MARCH)
    fill(panel := widgets.Start(), "Language · Язык", "Русский")
    assert "31 марта 2026" in styled(panel, "headline")[0] and "approve" not in text(panel)
    assert '"ru"' in (workspace / "settings.json").read_text()


@pytest.fixture
def released(workspace):
    return shutil.copytree(INPUTS.with_name("format-1") / "workspace", workspace, dirs_exist_ok=True)


def test_a_released_set_confirms_its_rules_before_its_first_approval(released):
    fill(panel := widgets.ApproveAndReport(), "Club", "Your results")
    approve(panel)
    assert "K = 10" in text(panel) and not panel.register.approvals
    press(panel, "Yes, confirm these rules")
    approve(panel)
    assert panel.register.approvals[0].result.ratings["rating"].max() == 1505


def test_the_released_choice_is_still_chosen_and_can_take_other_rules(released):
    school = Registers(released).registers[2]
    unfold(panel := widgets.Start(), "No, choose others")
    press(panel, "Adopt these instead")
    assert school.confirmed and school.rules == ELO and not named(panel, "Yes, confirm these rules")


def test_rules_to_confirm_name_their_k_even_if_it_is_the_books_own(released):
    (released / "settings.json").write_text('{"rules": "elo", "results": "results/school"}')
    assert "It was: Elo (K = 20). Are these the rules of “school”?" in text(widgets.Start())


def test_earlier_work_is_attached(released):
    register = Registers(released).registers[0]
    rk.Dossier(released / "dossier").annotate("From a notebook")
    panel = widgets.ApproveAndReport()
    fill(panel, "Club", str(name_of(register)))

    def attach(words):
        rows = [row.children for row in of_kind(at(panel, "Earlier work"), w.Box) if len(row.children) == 2]
        next(
            button
            for line, button in rows
            if isinstance(line, w.HTML) and words in plain(line.value) and button in named(panel, "Attach")
        ).click()

    attach("From a notebook")
    assert [box.value for box in of_kind(at(panel, "2. Add notes"), w.Textarea)] == ["From a notebook"]
    attach(str(rk.load_rules(Registers(released).earlier_work.reforms[0]).label))
    assert len(register.proposals) == 1 and len(one(panel, "Document").options) == 3
    unfold(at(panel, "Earlier work"), "Its players and report")
    assert "Orlova" in text(panel).partition("these players")[2]
    assert download(panel, "HTML")[1].startswith("Reform proposal")
    attach("It says that")
    assert len(register.chain.approvals) == 1
    press(panel, "Undo")
    assert not register.chain.approvals


def open_everything(panel):
    """Open each fold in its turn, since one may close its neighbours, and the folds inside it before the next."""
    opened = []
    while closed := [fold for fold in of_kind(panel, w.ToggleButton) if not fold.value and fold not in opened]:
        assert len(opened) < 100
        closed[-1].value = True
        opened.append(closed[-1])
        assert panel.view.errors == [] and styled(panel, "error") == []
    assert panel.view.errors == []


@pytest.mark.parametrize("book", rk.BOOKS)
def test_opening_every_fold_and_tab_changes_no_file_and_no_figure(workspace, tmp_path_factory, book):
    whole = rk.sample(system_of(rk.load_rules(book)).sample)
    early = whole.only(np.arange(60))
    register = club(workspace, early.save(tmp_path_factory.mktemp("given") / "games.xlsx"), book=book)
    register.approve("Commission", on=early.games["date"].iloc[30].date(), confirm=True)
    expected, before = register.changes(), snapshot(workspace)
    for page in (widgets.Start, widgets.RateAndReconcile, widgets.ApproveAndReport):
        panel = page()
        for title in panel.tabs():
            open_everything(at(panel, title))
        if page is not widgets.Start:
            shown = go_to(panel, next(iter(panel.tabs()))).table
            assert shown.reindex(columns=list(expected), fill_value=0.0).equals(expected)
    assert snapshot(workspace) == before and register.rules == rk.load_rules(book)

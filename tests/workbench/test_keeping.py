"""Files, games, names and clubs, through the pages' controls. Under FLAT every game is worth ±10."""

import io
import json
import re

import docx
import ipywidgets as w
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.parts import Download, FileDrop, PagedTable
from ratingkit.workbench.workspace import Workspace
from tests.register.keeping import APRIL, FLAT, MARCH, file, snapshot
from tests.workbench.clerking import (
    accept,
    accepting,
    club,
    come_back,
    drop,
    fill,
    keep,
    named,
    new_tab,
    of_kind,
    one,
    paste,
    pick,
    press,
    rating,
    ratings,
    saved_file,
    tables,
    text,
    unfold,
    version,
)
from tests.workbench.secretary import at, choose_sample, listed, start_at

pytestmark = pytest.mark.usefixtures("workspace")
AFTER_MARCH = {"Orlova": 1510, "Sokolov": 1490, "Lebedev": 1510, "Chizhova": 1490}
MENDED = file("march.csv", "2026-03-14,Cup,Orlova,Sokolov,0-1", "2026-03-21,Cup,Lebedev,Chizhova,1-0")


def games():
    """How many games the Start page lists if it is opened now."""
    return of_kind(start_at("Games"), PagedTable)[0].page["total"]


def test_a_file_is_looked_at_and_kept_only_when_asked(workspace):
    panel = rating(workspace, MARCH)
    before = snapshot(workspace)
    drop(panel, APRIL)
    assert "1 game, 2 players, 11 April 2026 row 2 Orlova beat Lebedev" in text(panel)
    assert "New players None Largest gain Orlova, +10" in text(panel)
    unfold(panel, "All its games")
    assert tables(panel)[0][0][:3] == ["added", "2026-04-11", "Open"]
    unfold(panel, "Whose ratings it changes")
    assert "directly: 2" in text(panel) and snapshot(workspace) == before
    press(panel, "Cancel")
    assert ratings(panel) == AFTER_MARCH and snapshot(workspace) == before
    keep(panel, APRIL)
    assert ratings(panel)["Orlova"] == 1520
    drop(panel, APRIL._replace(name="copy.csv"))
    assert "already has this file" in text(panel) and not accepting(panel)


@pytest.mark.parametrize(
    ("older", "newer", "count"),
    [
        ("log.csv", "log-name-corrected.csv", 5),
        ("log.csv", "log-date-corrected.csv", 5),
        ("event.csv", "event-last-game-cancelled.csv", 4),
        ("event.csv", "event-renamed.csv", 5),
    ],
)
def test_a_new_version_is_asked_about_and_replaces_the_whole_older_file(workspace, older, newer, count):
    panel = rating(workspace, version(older))
    drop(panel, version(newer))
    assert not accepting(panel)
    press(panel, f"It is the new version of {older}")
    assert re.search(r"Games \d added, \d changed, \d removed", text(panel))
    accept(panel)
    assert games() == count


def test_an_answers_loss_is_shown_before_it_is_kept(workspace):
    panel = rating(workspace, version("event.csv"))
    drop(panel, version("event-one-row.csv"))
    press(panel, "It is the new version of event.csv")
    assert "4 games that count now will no longer count" in text(panel) and games() == 5
    assert [row[0] for row in tables(panel)[0]] == ["removed"] * 4 + ["changed"]
    press(panel, "Start again")
    assert named(panel, "These are other games: keep both") and not accepting(panel)


def test_the_same_name_is_a_new_version_and_either_way_back_works(workspace):
    panel = rating(workspace, MARCH)
    for upload, orlova in ((MENDED, 1490), (MARCH, 1510)):
        drop(panel, upload)
        press(panel, "It is the new version of march.csv")
        accept(panel)
        assert ratings(panel)["Orlova"] == orlova and games() == 2
    press(start := start_at("Files"), "Remove")
    assert "earlier version, march.csv, counts again" in text(start) and listed()["Orlova"] == 1490
    press(start, "Bring back")
    assert listed()["Orlova"] == 1510


def test_skipping_rows_is_one_files_choice_and_is_said_beside_the_list(workspace):
    panel = rating(workspace)
    drop(panel, file("a.csv", "2026-03-14,Cup,A,B,1-0", "2026-03-14,Cup,C,D,?!"))
    assert "row 3" in text(panel)
    press(panel, "Go on without these rows")
    accept(panel)
    assert "1 row of a.csv was skipped" in text(panel)
    drop(panel, file("b.csv", "2026-04-14,Open,A,B,1-0", "2026-04-14,Open,C,D,?!", "2026-04-14,Open,E,F,?!"))
    assert named(panel, "Go on without these rows") and not accepting(panel)


def word_file():
    docx.Document().save(content := io.BytesIO())
    return Upload("letter.docx", content.getvalue())


@pytest.mark.parametrize(
    ("upload", "words"), [(Upload("hall.png", b"\x89PNG\r\n\x1a\n" + bytes(99)), "picture"), (word_file(), "Word")]
)
def test_what_is_no_table_is_named_and_changes_nothing(workspace, upload, words):
    panel = rating(workspace, MARCH)
    before = snapshot(workspace)
    drop(panel, upload)
    assert words in text(panel) and not named(panel, "Other settings")
    assert not accepting(panel) and listed() == AFTER_MARCH
    press(panel, "Cancel")
    assert ratings(panel) == AFTER_MARCH and snapshot(workspace) == before


def test_an_encoding_is_one_files_and_can_be_changed_later(workspace):
    panel = rating(workspace, file("a.csv", "2026-03-14,Cup,Белов,Гусев,1-0"))
    drop(panel, Upload("dos.csv", "date,white,black,result\n2026-04-01,Орлова,Соколов,1".encode("cp866")))
    unfold(panel, "Other settings")
    fill(panel, "Encoding, if letters are garbled", "DOS 866")
    accept(panel)
    assert set(ratings(panel)) == {"Белов", "Гусев", "Орлова", "Соколов"}
    press(start := start_at("Files"), "Change how it is read", at=1)
    assert not accepting(start)
    unfold(start, "Other settings")
    fill(start, "Encoding, if letters are garbled", "KOI8-R")
    assert "Орлова" in listed()
    accept(start)
    assert "Белов" in listed() and "Орлова" not in listed()


def test_columns_and_merges_carry_on_and_each_is_undone_by_itself(workspace):
    panel, header = rating(workspace), "Дата,Кто,Чёрные,Итог\n"
    drop(panel, file("a.csv", "01.01.2026,Орлова А.,Соколов,1-0", "02.01.2026,Орлова Анна,Белов,1", header=header))
    fill(panel, "Кто", "Player 1")
    accept(panel)
    press(panel, "Merge")
    keep(panel, file("b.csv", "01.02.2026,Орлова А.,Гусев,1", header=header))
    fill(start := start_at("Names"), "This name", "Гусев")
    fill(start, "means this player", "Белов")
    press(start, "Merge the two")
    assert listed() == {"Орлова Анна": 1530, "Соколов": 1490, "Белов": 1480}
    press(start, "Undo")
    assert listed() == {"Орлова А.": 1520, "Орлова Анна": 1510, "Соколов": 1490, "Белов": 1480}


def test_files_whose_columns_were_forgotten_are_mended_together(workspace):
    register, header = club(workspace), "Дата,Кто,Чёрные,Итог\n"
    register.add(file("a.csv", "01.01.2026,Орлова,Соколов,1-0", header=header), columns={"Кто": "player1"})
    register.add(file("b.csv", "01.02.2026,Орлова,Белов,1-0", header=header))
    press(start := start_at("Files"), "Undo")
    assert "The list cannot be calculated until this is corrected" in text(start)
    press(start, "Change how it is read")
    fill(start, "Кто", "Player 1")
    accept(start)
    assert listed()["Орлова"] == 1520


LEAGUE = "Town league\ndate,home_team,home_player,away_team,away_player,sets,counts\n"


def test_a_new_kind_of_file_is_asked_about_and_shown_in_full_only_once(workspace):
    panel = rating(workspace)
    drop(panel, file("april.csv", "2026-04-04,North,Ann,South,Dan,3:1,yes", header=LEAGUE))
    assert not accepting(panel)
    press(panel, "“home_player” and “away_player”, such as Ann")
    assert "row 3 Ann beat Dan, 3–1" in text(panel)
    assert [one(panel, name).label for name in ("home_team", "sets", "counts")] == [
        "Not used",
        "Result",
        "Rated? (yes or no)",
    ]
    press(panel, "The winners are the wrong way round")
    assert "Dan beat Ann, 3–1" in text(panel)
    accept(panel)
    drop(panel, file("may.csv", "2026-05-04,North,Bob,South,Dan,3:0,yes", header=LEAGUE))
    assert "Dan beat Bob, 3–0" in text(panel)
    assert not named(panel, "sets")
    accept(panel)
    assert ratings(panel) == {"Dan": 1520, "Ann": 1490, "Bob": 1490}


def test_the_row_of_the_headings_is_chosen_or_there_is_none(workspace):
    panel = rating(workspace)
    drop(panel, Upload("a.csv", b"Date,Event,Hall\nWho,Whom,How\nAnn,Bob,0-1\n"))
    fill(panel, "The headings are in row", "2")
    for column, role in (("Who", "Player 1"), ("Whom", "Player 2"), ("How", "Result")):
        fill(panel, column, role)
    for number in "12":
        fill(panel, "The headings are in row", number)
    assert "1 game, 2 players, no dates row 3 Bob beat Ann" in text(panel)
    press(panel, "Cancel")
    drop(panel, Upload("b.csv", b"Ann,Bob,0-1\nCy,Dan,1-0\n"))
    fill(panel, "The headings are in row", "none")
    for number, role in enumerate(("Player 1", "Player 2", "Result"), 1):
        fill(panel, f"column {number}", role)
    accept(panel)
    assert ratings(panel) == {"Bob": 1510, "Cy": 1510, "Ann": 1490, "Dan": 1490}


def test_under_unknown_headings_the_dates_are_found_and_a_list_of_players_has_a_way_in(workspace):
    drop(panel := rating(workspace), Upload("a.csv", b"Night,Who,Whom,Score\n02.09.2026,Ann,Bob,3:1\n"))
    assert one(panel, "Night").label == "Date"
    press(panel, "Cancel")
    drop(panel, Upload("grades.csv", b"Member,Grade\nAnn,1700\n"))
    press(panel, "It is a list of players, and not of games")
    fill(panel, "Member", "Player")
    fill(panel, "Grade", "Rating")
    assert "Ann has a rating of 1700" in text(panel)


def test_the_preview_says_whether_an_approved_list_is_affected(workspace):
    club(workspace, MARCH).approve("Commission")
    drop(panel := widgets.RateAndReconcile(), APRIL)
    assert "Approved lists None is affected" in text(panel)
    press(panel, "Cancel")
    drop(panel, file("late.csv", "2026-03-28,Late,Orlova,Lebedev,1-0"))
    assert "Approved lists 2 approved ratings will be corrected" in text(panel)


def test_a_kept_file_that_no_longer_reads_has_its_remedies(workspace):
    register = club(workspace, MARCH)
    register.add(APRIL._replace(content=APRIL.content + b"2026-04-12,Open,Orlova,Sokolov,?!\n"), skip_bad_rows=True)
    register.reread("april.csv", skip_bad_rows=False)
    panel = widgets.RateAndReconcile()
    press(panel, "Go on without these rows")
    assert ratings(panel)["Orlova"] == 1520 and [file.skip_bad_rows for file in register.files] == [False, True]
    register.reread("april.csv", skip_bad_rows=False)
    panel = widgets.RateAndReconcile()
    press(panel, "Remove")
    assert ratings(panel) == AFTER_MARCH


def test_an_undated_file_takes_its_events_date(workspace):
    panel = rating(workspace, MARCH)
    drop(panel, Upload("Blitz.csv", b"white,black,result\nOrlova,Lebedev,1-0\n"))
    unfold(panel, "Fill in an event's date, list or format")
    paste(panel, "28.03.2026", place=1)
    press(panel, "Use these details")
    assert panel.register.event_details == []
    accept(panel)
    assert ratings(panel)["Orlova"] == 1520
    assert of_kind(start_at("Events"), Grid)[0].value[-1][:2] == ["Blitz", "28.03.2026"]


def test_a_first_file_with_no_dates_is_given_one_and_then_another(workspace):
    drop(panel := rating(workspace), Upload("Blitz.csv", b"white,black,result\nOrlova,Lebedev,1-0\n"))
    unfold(panel, "Fill in an event's date, list or format")
    for day in ("28.03.2025", "28.03.2026"):
        paste(panel, day, place=1)
        press(panel, "Use these details")
    accept(panel)
    assert "The list of 31 March 2026" in text(panel)


def test_the_date_of_a_file_that_is_not_kept_is_forgotten(workspace):
    panel, blitz = rating(workspace, MARCH), Upload("Blitz.csv", b"white,black,result\nOrlova,Lebedev,1-0\n")
    drop(panel, blitz)
    unfold(panel, "Fill in an event's date, list or format")
    paste(panel, "28.03.2026", place=1)
    press(panel, "Use these details")
    press(panel, "Cancel")
    drop(panel, blitz)
    assert panel.register.event_details == [] and not accepting(panel)


def test_a_file_that_waits_for_a_club_is_not_asked_for_again(workspace):
    drop(panel := widgets.RateAndReconcile(), MARCH)
    fill(panel, "The name of the club or federation", "Club")
    press(panel, "Start the club")
    assert accepting(panel) and "Drop" not in text(panel) and not of_kind(panel, FileDrop)


def test_missing_columns_are_named_as_the_picker_names_them(workspace):
    drop(panel := rating(workspace), Upload("a.csv", b"Who,With whom,Result\nOrlova,Lebedev,1-0\n"))
    assert "no column is named Player 1, Player 2" in text(panel) and "Player 1" in dict(one(panel, "Who").options)


def test_a_page_catches_up_with_clubs_that_another_has_started_or_renamed(workspace):
    panel = rating(workspace, MARCH)
    club(workspace, name="School")
    Registers(workspace).rename(panel.register, "Rook")
    come_back(panel)
    assert one(panel, "Club").label == "Rook" and "School" in dict(one(panel, "Club").options)
    panel.register.put_away()
    come_back(panel)
    assert one(panel, "Club").label == "Rook" and ratings(panel) == AFTER_MARCH


def test_a_file_that_the_rules_cannot_rate_says_so_before_it_is_kept(workspace):
    drop(panel := rating(workspace, book="capital"), MARCH)
    assert "the list cannot be calculated under the current rules" in text(panel)


def test_a_list_of_ratings_on_the_results_zone_is_asked_about(workspace):
    panel = rating(workspace, MARCH)
    drop(panel, Upload("list.csv", b"player,rating\nOrlova,1510\nSokolov,1491\n"))
    assert named(panel, "Starting ratings") and not accepting(panel)
    press(panel, "They are the official list, to compare with")
    accept(panel)
    assert ratings(panel) == AFTER_MARCH and "1 of 2 ratings match" in text(at(panel, "Compare with the official list"))


def test_a_file_dropped_on_a_sample_goes_nowhere_unasked(workspace):
    first, panel = club(workspace, MARCH), widgets.RateAndReconcile()
    choose_sample(panel, "hand")
    before = snapshot(first.folder)
    drop(panel, APRIL)
    assert named(panel, "Club", w.Button) and not accepting(panel)
    press(panel, "Start the club")
    assert "Type a name" in text(panel) and len(Registers(workspace).folders) == 1
    fill(panel, "The name of the club or federation", "School")
    fill(panel, "Rules", str(rk.load_rules("glicko2").title))
    press(panel, "Start the club")
    accept(panel)
    assert (panel.register.name, panel.rules.name, games()) == ("School", "glicko2", 1)
    assert len(panel.register.adoptions) == 1 and snapshot(first.folder) == before


def test_answers_given_for_one_club_are_not_carried_to_another(workspace):
    club(workspace, MARCH, name="School")
    panel = rating(workspace, MARCH)
    drop(panel, MENDED)
    press(panel, "It is the new version of march.csv")
    fill(panel, "Club", "School")
    assert "Club: School" in text(panel) and not accepting(panel)


def test_clutter_is_passed_over_and_a_file_put_in_by_hand_is_offered(workspace):
    register = club(workspace, MARCH)
    for name, content in (("desktop.ini", b"[x]"), ("Thumbs.db", bytes(9)), APRIL[:2]):
        (register.folder / name).write_bytes(content)
    panel = widgets.RateAndReconcile()
    assert ratings(panel) == AFTER_MARCH and "1 file in the club's folder is new" in text(panel)
    press(panel, "Have a look")
    accept(panel)
    assert ratings(panel)["Orlova"] == 1520 and "by hand" not in text(panel)


def test_pasting_templates_and_an_empty_paste(workspace):
    panel = rating(workspace)
    unfold(panel, "Download a blank table")
    blanks = [saved_file(panel, button.label) for button in of_kind(panel, Download)]
    assert [len(rk.read_history(Upload(*blank)).games) for blank in blanks] == [0] * len(rk.BOOKS)
    unfold(panel, "Paste a table")
    press(panel, "Add")
    assert "There is nothing to add" in text(panel) and not panel.register.files
    fill(panel, "Copy the cells with their headings, and paste them here", "white\tblack\tresult\nA\tB\t1")
    press(panel, "Add")
    accept(panel)
    assert ratings(panel) == {"A": 1510, "B": 1490}


def test_several_files_are_kept_together_only_while_they_add_games(workspace):
    panel = rating(workspace)
    drop(panel, MARCH, APRIL, MENDED._replace(name="march-2.csv"))
    press(panel, "Also add the next files that are like this one")
    assert games() == 3 and named(panel, "It is the new version of march.csv")


def test_a_double_click_acts_once(workspace):
    panel = rating(workspace)
    drop(panel, MARCH, APRIL)
    for button in (one(panel, "Yes, add these games"),) * 2:
        button.click()
    assert games() == 2
    accept(panel)
    for button in (one(start_at("Files"), "Remove"),) * 2:
        button.click()
    assert [file.name for file in panel.register.files] == ["april.csv"]


def test_two_tabs_lose_nothing_and_keep_only_what_was_shown(workspace):
    first = rating(workspace)
    new_tab()
    second = widgets.Start()
    drop(first, MARCH)
    keep(second, APRIL)
    accept(first)
    assert "changed meanwhile" in text(first) and games() == 1
    accept(first)
    come_back(second)
    assert len(first.history.games) == len(tables(at(second, "Games"))[0]) == 3


def pick_game(panel, row, *players):
    for label, name in zip(("Player", "Opponent"), (*players, ""), strict=False):
        fill(panel, label, name)
    pick(panel, row)


def test_one_of_several_like_games_is_voided_corrected_and_undone(workspace):
    rows = ["2026-03-14,Cup,A,B,1-0", "2026-03-14,Cup,B,A,1-0", "2026-03-14,Cup,A,B,1-0", "2026-03-15,Cup,A,C,½-½"]
    club(workspace, file("cup.csv", *rows))
    panel = start_at("Games")
    pick_game(panel, 2, "b", "A")
    press(panel, "Cancel the game")
    assert "Type a reason" in text(panel)
    fill(panel, "Reason", "Appeal 3")
    press(panel, "Cancel the game")
    assert listed()["A"] == 1500 and "1 game was cancelled" in text(widgets.RateAndReconcile())
    pick_game(panel, 1, "B")
    fill(panel, "The right result", "0-1: A won")
    fill(panel, "Reason", "A slip")
    press(panel, "Correct the result")
    assert listed()["A"] == 1520
    fill(panel, "Player", "")
    assert [row[-1] for row in tables(panel)[0]] == ["½-½", "1-0", "0-1, corrected", "cancelled"]
    press(panel, "Undo")
    assert listed()["A"] == 1530
    press(panel, "Bring back")
    assert listed()["A"] == 1520


@pytest.mark.parametrize(("answer", "orlova"), [("Keep my correction", 1500), ("Use the file's result", 1490)])
def test_a_new_version_of_a_corrected_game_asks_which_stands(workspace, answer, orlova):
    club(workspace, MARCH).correct("Orlova", "Sokolov", result="½-½", reason="Appeal")
    panel = widgets.RateAndReconcile()
    drop(panel, MENDED)
    for label in ("It is the new version of march.csv", answer, "Yes, add these games"):
        press(panel, label)
    assert ratings(panel)["Orlova"] == orlova


def test_clubs_are_renamed_put_away_and_brought_back(workspace):
    club(workspace, MARCH), club(workspace, APRIL, name="School")
    panel = start_at("Club and backup")
    fill(panel, "The club's name", "school")
    press(panel, "Rename")
    assert "already" in text(panel)
    fill(panel, "The club's name", "Rooks <b>")
    press(panel, "Rename")
    assert one(panel, "Club").label == "Rooks <b>"
    press(panel, "Move to the archive")
    assert one(panel, "Club").label == "School" and "Rooks <b>" not in dict(one(panel, "Club").options)
    assert Workspace(workspace).settings["results"] == "results/School"
    press(panel, "Bring back")
    assert ratings(widgets.RateAndReconcile()) == AFTER_MARCH


def test_another_book_for_one_club_leaves_the_other_alone(workspace):
    club(workspace, MARCH), club(workspace, MARCH, name="School")
    panel = widgets.Start()
    fill(panel, "Club", "School")
    unfold(at(panel, "Rules"), "Adopt another rule book")
    fill(panel, "Rules", str(rk.load_rules("glicko2").title))
    press(panel, "Adopt")
    assert [candidate.rules.name for candidate in Registers(workspace).registers] == ["elo", "glicko2"]
    assert "Current rules: Glicko-2" in text(panel)
    rate = widgets.RateAndReconcile()
    fill(rate, "Club", "Club")
    assert ratings(rate) == AFTER_MARCH


@pytest.mark.parametrize("name", ["settings.json", "results/Old/choices.json"])
def test_a_wrong_type_in_the_settings_gets_a_message(workspace, name):
    (workspace / "results/Old").mkdir(parents=True)
    (workspace / name).write_text(json.dumps({"results": 5, "order": 5}))
    assert name.rpartition("/")[2] in text(widgets.RateAndReconcile())


@pytest.mark.parametrize("name", ["hand", "fide", "league", "capital"])
def test_a_sample_is_shown_under_its_own_book_and_cannot_be_written_to(workspace, name):
    choose_sample(panel := widgets.RateAndReconcile(), name)
    assert (
        f"Rules: {rk.load_rules(name.replace('hand', 'elo')).label}." in text(panel)
        and "invented" in text(panel).lower()
    )
    start = widgets.Start()
    assert not of_kind(start, w.ToggleButtons) and not of_kind(start, w.Button)
    approving = widgets.ApproveAndReport()
    for title in ("2. Add notes", "3. Approve"):
        assert "cannot be changed" in text(at(approving, title)) and not of_kind(approving, w.Button)


def test_a_books_page_opens_on_what_it_can_rate_and_changes_no_setting(workspace):
    club(workspace, MARCH)
    before = snapshot(workspace)
    assert widgets.Capital().history.invented
    assert widgets.RateAndReconcile().register.name == "Club"
    assert snapshot(workspace) == before


def test_a_readers_own_history_and_book(workspace):
    club(workspace, APRIL)
    history, double = rk.read_history(MARCH), FLAT.amend(k=40)
    assert ratings(widgets.RateAndReconcile(history=history)) == AFTER_MARCH
    assert ratings(widgets.ApproveAndReport(history=history, book=double))["Orlova"] == 1520
    assert ratings(widgets.RateAndReconcile(book=double)) == {"Orlova": 1520, "Lebedev": 1480}
    assert "6 games" in text(widgets.Start(history=rk.sample("hand")))

"""What a secretary meets first, and what the pages keep for her. Under FLAT every game is worth ±10."""

import io
from urllib.parse import quote

import ipywidgets as w
import openpyxl
import pytest

from ratingkit import widgets
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.parts import FileDrop
from tests.register.keeping import APRIL, FLAT, MARCH, file
from tests.workbench.clerking import (
    accept,
    approve,
    approving,
    box,
    club,
    come_back,
    download,
    drop,
    fill,
    named,
    new_tab,
    of_kind,
    one,
    plain,
    press,
    rating,
    ratings,
    saved_file,
    styled,
    tables,
    text,
    unfold,
)
from tests.workbench.secretary import at, start_at

pytestmark = pytest.mark.usefixtures("workspace")
PASTE = "Copy the cells with their headings, and paste them here"
TABLE = "date\twhite\tblack\tresult\n2026-05-09\tОрлова\tСоколов\t1-0"
PLAYERS = file(
    "players.csv", "Orlova,1500,2012", "Sokolov,1600,1980", "Lebedev,1700,2011", header="player,rating,born\n"
)


def links(panel):
    """The markup of each link to another page, by its words."""
    return {plain(part.value): part.value for part in of_kind(panel, w.HTML) if part.value.startswith("<a ")}


def zones(panel):
    return [zone.label for zone in of_kind(panel, FileDrop)]


def test_a_newcomer_sees_the_welcome_and_three_ways_in():
    panel = widgets.Start()
    assert styled(panel, "headline") == ["Rate your results, and test a rule before you vote on it"]
    assert zones(panel) == ["Drop your results here, or choose a file"]
    assert styled(panel, "heading")[1:] == ["I keep a rating list", "We want to change a rule", "I teach"]
    ways = links(panel)
    assert list(ways) == ["Open the list", "Check the rating", "Start the lesson"]
    for link, page in zip(ways.values(), ("Rate and reconcile", "Is our rating healthy", "How Elo works"), strict=True):
        assert f"{quote(page)}.ipynb" in link
    assert not of_kind(panel, w.ToggleButtons)
    assert not named(panel, "Earlier work")
    assert "Earlier work" not in text(panel)


def test_a_returning_user_sees_the_next_step_and_the_top_of_the_list(workspace):
    club(workspace, MARCH).approve("Commission")
    register = widgets.Start().register
    register.add(APRIL)
    new_tab()
    panel = widgets.Start()
    assert styled(panel, "headline") == ["Check and approve the list of 30 April 2026."]
    assert [row[1:3] for row in tables(panel)[0]] == [
        ["Orlova", "1520"],
        ["Lebedev", "1500"],
        ["Chizhova", "1490"],
        ["Sokolov", "1490"],
    ]
    assert "Largest gain since the last approved list +10 Orlova" in text(panel)
    assert "Last approved list 31 March 2026" in text(panel)
    assert [words for words, link in links(panel).items() if "rk-main" in link] == ["Approve and report"]
    assert "I keep a rating list" not in text(panel)
    assert "Earlier work" not in dict(of_kind(panel, w.ToggleButtons)[0].options)


def test_start_shows_only_the_top_of_a_long_list(workspace):
    club(workspace, file("cup.csv", *(f"2026-03-14,Cup,Winner {name},Loser {name},1-0" for name in "ABCDEFGHIJ")))
    panel = widgets.Start()
    assert [row[1] for row in tables(panel)[0]] == [f"Winner {name}" for name in "ABCDEFGH"]
    assert "The whole list" in links(panel)


def test_two_tabs_on_two_clubs_each_approve_and_show_their_own(workspace):
    registers = club(workspace, MARCH), club(workspace, APRIL, name="School")
    first, start = widgets.ApproveAndReport(), widgets.Start()
    new_tab()
    fill(second := widgets.ApproveAndReport(), "Club", "School")
    come_back(first)
    approve(first, "1")
    assert [len(register.approvals) for register in registers] == [1, 0]
    come_back(second)
    approve(second, "2")
    assert [[str(paper.on) for paper in register.approvals] for register in registers] == [
        ["2026-03-31"],
        ["2026-04-30"],
    ]
    for tab in (first, second, start):
        come_back(tab)
    assert [one(tab, "Club").label for tab in (first, second, start)] == ["Club", "School", "Club"]
    assert ratings(first) == {"Orlova": 1510, "Sokolov": 1490, "Lebedev": 1510, "Chizhova": 1490}
    assert ratings(second) == {"Orlova": 1510, "Lebedev": 1490}
    assert "Last approved list 31 March 2026" in text(start)
    for tab, name, decision in ((first, "Club", "decision no. 1"), (second, "School", "decision no. 2")):
        (label,) = dict(one(at(tab, "4. Download"), "Approval").options)
        assert decision in label
        assert download(tab, "HTML")[0].startswith(name)


def recommendation(panel):
    fill(panel, "Document", "Proposal: Faster")
    return box(at(panel, "3. Approve"), "Your recommendation")


def signature(panel):
    return box(at(panel, "3. Approve"), "Approved by")


def pasted_table(panel):
    unfold(panel, "Paste a table")
    return box(panel, PASTE)


@pytest.mark.parametrize(
    ("page", "find", "typed"),
    [
        (widgets.ApproveAndReport, recommendation, "Vote for it.\nЯ — за."),
        (widgets.ApproveAndReport, signature, "The commission"),
        (widgets.Start, pasted_table, TABLE),
        (widgets.RateAndReconcile, pasted_table, TABLE),
    ],
    ids=["recommendation", "approved by", "table on Start", "table on Rate"],
)
def test_what_is_typed_outlives_a_reload_and_stays_with_its_club(workspace, page, find, typed):
    for name in ("Club", "School"):
        club(workspace, MARCH, name=name).save_proposal(FLAT.amend(k=40).titled("Faster"))
    find(page()).value = typed
    new_tab()
    panel = page()
    assert find(panel).value == typed
    fill(panel, "Club", "School")
    assert find(panel).value == ""
    new_tab()
    panel = page()
    assert one(panel, "Club").label == "School"
    assert find(panel).value == ""
    find(panel).value = "The school's own"
    fill(panel, "Club", "Club")
    assert find(panel).value == typed
    fill(panel, "Club", "School")
    assert find(panel).value == "The school's own"


def test_a_pasted_table_is_in_sight_after_a_reload_until_it_is_kept(workspace):
    pasted_table(panel := rating(workspace, MARCH)).value = TABLE
    press(panel, "Add")
    new_tab()
    panel = widgets.RateAndReconcile()
    assert box(panel, PASTE).value == TABLE
    press(panel, "Add")
    accept(panel)
    assert ratings(panel)["Орлова"] == 1510
    new_tab()
    assert pasted_table(widgets.RateAndReconcile()).value == ""


def test_a_newcomers_pasted_table_is_gone_from_the_welcome_once_it_is_kept():
    pasted_table(panel := widgets.Start()).value = TABLE
    press(panel, "Add")
    fill(panel, "The name of the club or federation", "Club")
    press(panel, "Start the club")
    accept(panel)
    assert [row[1] for row in tables(panel)[0]] == ["Орлова", "Соколов"]
    fill(panel, "Club", "A new club…")
    assert pasted_table(panel).value == ""


@pytest.mark.parametrize(
    ("results", "events"),
    [(MARCH, ["Cup"]), (file("Blitz.csv", "Orlova,Lebedev,1-0", header="white,black,result\n"), ["Blitz"])],
    ids=["named", "by its file"],
)
def test_events_does_not_list_the_starting_ratings(workspace, results, events):
    club(workspace, PLAYERS, results)
    assert [row[0] for row in of_kind(start_at("Events"), Grid)[0].value] == events


def test_two_removed_versions_of_a_file_can_be_told_apart(workspace):
    mended = MARCH._replace(content=MARCH.content.replace(b"Sokolov,1-0", b"Sokolov,0-1"))
    drop(panel := rating(workspace, MARCH, APRIL), mended)
    press(panel, "It is the new version of march.csv")
    accept(panel)
    start = start_at("Files")
    for _ in range(2):
        names = [line.partition(":")[0] for line in styled(start, "plain")]
        press(start, "Remove", names.index("march.csv"))
    removed = [line for line in styled(start, "plain") if line.startswith("march.csv")]
    assert sorted(line.partition(", added on ")[0] for line in removed) == [
        "march.csv, version 1 of 2",
        "march.csv, version 2 of 2",
    ]
    first = next(place for place, line in enumerate(removed) if "version 1" in line)
    assert saved_file(start, "Download", 1 + first) == ("march.csv", MARCH.content)
    assert saved_file(start, "Download", 2 - first) == ("march.csv", mended.content)
    press(start, "Bring back", first)
    assert ratings(widgets.RateAndReconcile())["Orlova"] == 1520


@pytest.mark.parametrize(
    "name",
    [
        "The Chess and Draughts Federation of the Northern Lakes District and its Schools",
        "Федерация шахмат и шашек Северного озёрного района и его школ",
    ],
    ids=["latin", "cyrillic"],
)
def test_the_juniors_download_keeps_the_age_in_its_name_and_has_a_title(workspace, name):
    panel = approving(workspace, PLAYERS, MARCH, name=name)
    unfold(panel, "Show only some players")
    fill(panel, "Oldest age, in the year of the list", "15")
    unfold(panel, "Download")
    saved, content = saved_file(panel, "Excel")
    assert saved.endswith(".xlsx")
    assert "15" in saved
    assert "15" in saved_file(panel, "CSV")[0]
    title, *_, header, first, second = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert name in title[0]
    assert "15" in title[0]
    assert [row[header.index("Player")] for row in (first, second)] == ["Lebedev", "Orlova"]
    assert "15" in saved_file(at(panel, "3. Approve"), "HTML")[0]
    approve(panel)
    assert "15" in saved_file(at(panel, "4. Download"), "HTML")[0]


def test_reconcile_has_only_one_drop_zone_in_sight(workspace):
    panel = rating(workspace, MARCH)
    assert zones(panel) == ["Drop your results here, or choose a file"]
    assert zones(at(panel, "Compare with the official list")) == ["Drop the official list here, or choose a file"]
    drop(panel, file("list.csv", "Orlova,1510", "Lebedev,1511", header="name,rating\n"))
    accept(panel)
    assert "1 of 2 ratings match" in text(panel)
    assert zones(panel) == ["Drop the official list here, or choose a file"]
    assert zones(at(panel, "The list")) == ["Drop your results here, or choose a file"]


@pytest.mark.parametrize("page", [widgets.RateAndReconcile, widgets.ApproveAndReport])
def test_a_typed_day_is_read_in_words_and_refused_if_it_is_ambiguous(workspace, page):
    club(workspace, MARCH)
    fill(panel := page(), "Date of the list", "14 March 2026")
    assert "The list of 14 March 2026" in text(panel)
    assert ratings(panel) == {"Orlova": 1510, "Sokolov": 1490}
    fill(panel, "Date of the list", "01/02/2026")
    assert styled(panel, "error") == [
        "Date of the list: this could be 2 January 2026 or 1 February 2026. Write it as 14.03.2026."
    ]
    assert box(panel, "Date of the list").value == "01/02/2026"
    assert panel.view.result is None
    fill(panel, "Date of the list", "")
    assert styled(panel, "error") == []
    assert "The list of 31 March 2026" in text(panel)

"""Table or curve, driven through its controls."""

import math
import re

import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.workbench.widgets.grid import Grid
from tests.pools import pool
from tests.workbench.clerking import box, fill, go_to, of_kind, paste, press, styled, text, unfold
from tests.workbench.reforming import (
    ELO,
    K,
    big_club,
    cards,
    cells,
    chosen,
    follow,
    headline,
    reloaded,
    save,
    small_club,
)

EDIT, TRY, OWN = "Edit or paste a table", "Try the table as a reform", "Your own table"
PASTED = "0\t50\n26\t57\n101\t64\n"
CELLS = [["0", "50"], ["26", "57"], ["101", "64"]]


@pytest.fixture
def club(workspace):
    return small_club(workspace)


def with_table(pasted):
    panel = widgets.TableOrCurve()
    unfold(panel, EDIT)
    paste(panel, pasted)
    return panel


def test_in_the_app_a_made_table_goes_to_try_a_reform_on_the_same_club(club, workspace, monkeypatch):
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/1")
    panel = widgets.TableOrCurve()
    made = go_to(panel, "Make a table").table
    press(panel, "Use it as the table")
    assert follow(panel, TRY, monkeypatch) == "Try a reform.ipynb"
    (workspace / "settings.json").write_text('{"results": "hand"}')  # as another tab might
    there = widgets.TryReform()
    assert there.register.folder == club.folder
    assert box(there, K).value == "37"
    assert there.shown_books[1]["expectation"] == tuple(map(tuple, made[["gap_from", "percent"]].values))


def test_a_table_is_pasted_added_to_saved_and_offered_again(club):
    panel = widgets.TableOrCurve()
    assert "up to 1.8% at a rating gap of 560" in text(panel)
    unfold(panel, "Details")
    assert "gap of 560, by 1.83" in text(panel)
    unfold(panel, EDIT)
    paste(panel, "0\t50\n100\t40")
    assert "from 50 to 100%" in styled(panel, "error")[0]
    paste(panel, "0\t50\n100\t64\n200\t60")
    assert "cannot fall" in styled(panel, "error")[0]
    paste(panel, "0\t50\n100\t64\n200\t76%\n")
    of_kind(panel, Grid)[0].value = [*cells(panel), ["50", "57,5"]]
    save(panel, "Ours", "Save the table as a proposal")
    again = reloaded(panel)
    unfold(again, EDIT)
    assert chosen(again, "Table") == "Saved: Ours"
    assert cells(again) == [["0", "50"], ["50", "57.5"], ["100", "64"], ["200", "76"]]
    assert club.proposals[0].book["k"] == 37
    assert club.rules["expectation"] == "logistic"
    fill(again, "Curve", "the bell curve")
    go_to(again, "Make a table")
    press(again, "Use it as the table")
    assert again.view.result.facts["differing"] == []


def test_a_pasted_table_is_the_users_own_and_leaves_the_printed_one_as_it_was(club):
    panel = widgets.TableOrCurve()
    unfold(panel, EDIT)
    printed = cells(panel)
    paste(panel, PASTED)
    assert chosen(panel, "Table") == OWN
    assert "FIDE" not in str(panel.view.result.title)
    fill(panel, "Table", "FIDE's table")
    assert cells(panel) == printed
    fill(panel, "Table", OWN)
    assert cells(panel) == CELLS


def test_a_pasted_table_survives_being_tried_as_a_reform(club):
    panel = with_table(PASTED)
    press(panel, TRY)
    assert chosen(panel, "Expected score comes from") == "a table of your own"
    assert cells(panel) == CELLS
    press(panel, "Back")
    for page in (panel, reloaded(panel)):
        assert chosen(page, "Table") == OWN
        assert cells(page) == CELLS


def test_in_the_app_a_pasted_table_survives_being_tried_as_a_reform(club, monkeypatch):
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/1")
    panel = with_table(PASTED)
    assert follow(panel, TRY, monkeypatch) == "Try a reform.ipynb"
    there = widgets.TryReform()
    assert cells(there) == CELLS
    assert cells(reloaded(there)) == CELLS
    back = reloaded(panel)
    assert chosen(back, "Table") == OWN
    assert cells(back) == CELLS
    paste(back, "58", at=1, place=1)
    follow(back, TRY, monkeypatch)
    assert cells(widgets.TryReform()) == [["0", "50"], ["26", "58"], ["101", "64"]]
    assert (club.proposals, club.rules) == ([], ELO.amend(k=37))


@pytest.mark.parametrize(
    "pasted",
    [
        pytest.param("0-25\t50\n26–100\t57\n101+\t64", id="ranges"),
        pytest.param("From\tTo\tExpected\n0\t25\t50\n26\t100\t57\n101\t\t64", id="from and to"),
        pytest.param("0\t0.50\n26\t0,57\n101\t.64", id="fractions"),
        pytest.param("Gap\tH\tL\n0-25\t.50\t.50\n26-100\t.57\t.43\n> 100\t.64\t.36", id="both players"),
    ],
)
def test_a_table_is_taken_as_regulations_print_it(club, pasted):
    panel = with_table(pasted)
    assert styled(panel, "error") == []
    assert cells(panel) == CELLS
    save(panel, fold="Save the table as a proposal")
    assert club.proposals[0].book["expectation"] == ((0, 50), (26, 57), (101, 64))


def test_the_headline_bounds_the_differences_that_a_comparison_finds(workspace):
    club = big_club(workspace)
    panel = with_table(PASTED)
    by_table = club.rules.amend(expectation=((0, 50), (26, 57), (101, 64)))
    moves = rk.compare(club.history, by_table, club.rules).players["change"].abs()
    largest = math.ceil(10 * moves.max()) / 10
    assert largest > 1
    assert headline(panel) == f"Table or curve, no player's rating differs by more than {largest:.1f} points."
    assert f"A typical rating differs by {moves.median():.1f} rating points" in text(panel)


def test_editing_a_printed_table_keeps_the_one_that_was_pasted(club):
    panel = with_table(PASTED)
    fill(panel, "Table", "FIDE's table")
    unfold(panel, EDIT)
    paste(panel, "1\t51", at=1)
    assert chosen(panel, "Table") == f"{OWN} 2"
    fill(panel, "Table", OWN)
    assert cells(panel) == CELLS


@pytest.mark.parametrize(
    ("book", "reform", "way"),
    [
        (ELO.amend(scale=800), {"expectation": "fide-table"}, "better"),
        (ELO.amend(expectation="fide-table"), {"expectation": "logistic", "scale": 800}, "worse"),
    ],
)
def test_try_a_reform_prints_the_same_figure(workspace, book, reform, way):
    # A curve that is twice too wide predicts worse than the table.
    panel = widgets.TableOrCurve(history=pool(0), book=book)
    fill(panel, "The curve's scale, points", 800)
    [figure] = re.findall(rf"Predictions ([\d.]+% {way})", text(panel))
    there = widgets.TryReform(book.amend(**reform), history=pool(0), book=book)
    assert there.view.errors == []
    assert cards(there)["Predictions"].startswith(figure)

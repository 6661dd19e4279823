"""The parts that every panel is made of."""

import io
import threading

import ipywidgets as w
import openpyxl
import pandas as pd
import pytest

import ratingkit as rk
from ratingkit.workbench.widgets.controls import Day, Slider, fold, slider
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Grid, PagedTable
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import Board, LongView, View

pytestmark = pytest.mark.usefixtures("workspace")
ONE_GAME = "date,white,black,result\n2026-01-01,A,B,1-0"


def test_a_fault_shows_on_the_page_and_clears_the_stale_result():
    day = Day("Day", "")
    view = Panel([day], {"List": lambda: View(lambda: rk.replay(rk.read_history(ONE_GAME), "elo", day.day))}).view
    day.value = "<soon>"
    assert "&lt;soon&gt;" in view.notice.value and view.result is None and view.body.layout.display == "none"
    day.value = "31.01.2026"
    assert view.result.table["rating"].tolist() == [1510, 1490]
    rows = list(openpyxl.load_workbook(io.BytesIO(view.downloads["xlsx"].make()[1])).active.values)
    assert (rows[0][:3], rows[1][:3]) == (("Rank", "Player", "Rating"), (1, "A", 1510))


def test_a_long_table_is_paged_searched_and_sorted_in_the_kernel():
    table = PagedTable()
    table.show(pd.DataFrame({"rank": range(1, 31), "player": [*["Orlov"] * 27, "Сёмин", "Семенов", "Орлов"]}))
    table.query = {"start": 12}
    assert table.page["rows"][0][0] == "13"
    table.query = {"text": "СЕМ", "column": 1}
    assert [row[1] for row in table.page["rows"]] == ["Семенов", "Сёмин"]


@pytest.mark.parametrize(
    ("value", "step", "digits"), [(400, 10, ".0f"), (405, 5, ".0f"), (37.5, 0.5, ".1f"), (80000**0.5, 0.1, ".1f")]
)
def test_a_slider_has_steps_that_meet_its_value(value, step, digits):
    made = Slider("", value, 100, 700, 10)
    assert (made.value, made.step, made.readout_format) == (value, step, digits) and made.min <= value


def test_a_slider_takes_a_move_from_the_browser_but_not_a_snap():
    made = slider("", 80000**0.5, 100, 700)
    made.set_state({"value": 282.84})
    assert made.value == 80000**0.5
    made.set_state({"value": 282.85})
    assert made.value == 282.85


def test_cells_are_pasted_from_their_place_and_fixed_rows_stay():
    grid = Grid("ABC", [["Cup", "", ""], ["Open", "", ""]], fixed=1, options={"2": [["Swiss", "swiss"]]})
    grid.paste('"14\t03"\tSWISS\textra\r\n15.03\t\r\n16.03\t', 0, 1)
    assert grid.value == [["Cup", "14\t03", "swiss"], ["Open", "15.03", ""]]
    names = Grid("AB", [["Ann", 1500]])
    names.paste("Bob\nCid", 1)
    assert names.value == [["Ann", "1500"], ["Bob", ""], ["Cid", ""]]


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize("book", rk.BOOKS)
def test_a_books_controls_give_it_back_as_it_is_when_each_is_read(book, language, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", language)
    rules = RuleControls(book)
    rules.box.children[-1].children[0].value = True
    for control in rules.controls.values():
        control._untouched = None
        start = control.start
        assert control.setting == (pytest.approx(start, abs=1e-9) if isinstance(start, float) else start)


def test_a_view_that_comes_into_a_panel_later_pins_for_that_panel():
    view = View(lambda: None)
    later = fold("More", lambda: [view])
    panel = Panel([], {"Tab": lambda: Board([later])})
    later.children[0].value = True
    assert view.pinning.panel is panel


def test_long_work_stops_and_only_the_latest_is_shown():
    release, slider = threading.Event(), w.IntSlider(0)

    def compute(progress):
        value = slider.value
        release.wait()
        progress(1, 2)
        return rk.table_against_curve("fide-table", gaps=value)

    view = LongView(compute, slider)
    slider.value = 1
    slider.value = 2
    assert "rk-stale" in view._dom_classes
    release.set()
    assert len(view.wait().result.table) == 2
    release.clear()
    slider.value = 3
    view.stop.click()
    release.set()
    assert view.wait().result is None and view.again.layout.display is None

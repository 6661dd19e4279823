"""`widgets.explore`: its controls, what a function may return, and whose results it gets."""

from datetime import date

import ipywidgets as w
import pandas as pd
import plotly.express as px
import pytest

import ratingkit as rk
from ratingkit import msg, widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from tests.workbench.running import errors_in, words_in

pytestmark = pytest.mark.usefixtures("workspace")
GAME = "date,white,black,result\n2026-01-01,A,B,1-0"


def who_gains(history, book, k=32):
    return rk.compare(history, book, book.amend(k=k))


def changes(panel):
    return panel.view.result.table["change"].tolist()


def passed(default, **described):
    """A panel of one argument, and the values that its function has been called with."""
    seen = []
    return widgets.explore(lambda value=default: seen.append(value) or "seen", **described), seen


def test_history_and_book_come_from_the_register_unless_they_are_given(workspace):
    register = rk.Register(workspace / "results" / "Club")
    register.add(Upload("games.csv", GAME.encode()))
    register.adopt(register.rules.amend(k=40), reason="Decision 1")
    panel = widgets.explore(who_gains, k=(10, 60))
    assert changes(panel) == [-4, 4]
    panel.controls["k"].value = 60
    assert changes(panel) == [10, -10]
    assert changes(widgets.explore(who_gains, book="elo")) == [6, -6]
    other = rk.read_history(GAME.replace(",1-0", ",="))
    assert changes(widgets.explore(who_gains, history=other, book="elo")) == [0, 0]


@pytest.mark.parametrize(
    ("default", "described", "first", "typed", "then"),
    [
        (32, (10, 60), 32, 40, 40),
        (0.5, (0, 1), 0.5, 0.25, 0.25),
        (100, (0, 50, 10), 100, 20, 20),
        ("normal", ["logistic", "normal"], "normal", "logistic", "logistic"),
        (1, {"Win": 1, "Loss": 0}, 1, 0, 0),
        (1, range(5), 1, 4, 4),
        (1, w.IntSlider(7), 7, 8, 8),
        (1, 5, 5, 2.5, 2.5),
        ("a", "b", "b", "c", "c"),
        (False, (), False, True, True),
        (None, (), None, "2 008", 2008),
        (date(2026, 3, 14), (), date(2026, 3, 14), "01.02.2027", date(2027, 2, 1)),
        ((1, 2), (), [1, 2], [["3,5"], [""]], [3.5]),
        ((1, 2), (), [1, 2], [["1,500"], ["0,125"]], [1500, 0.125]),
        (((1, 2),), ("Left", "Right"), [(1, 2)], [["4", "½"]], [(4, 0.5)]),
    ],
)
def test_each_kind_of_control(default, described, first, typed, then):
    panel, seen = passed(default, value=described)
    panel.controls["value"].value = typed
    assert seen == [first, then]


def test_an_argument_with_no_default_starts_in_the_middle_and_a_fixed_one_has_no_control():
    run = rk.replay(rk.sample("hand"), "elo")
    panel = widgets.explore(lambda k, j, replayed=run: f"{k} {j} {len(replayed.ratings)}", k=(10, 60), j=w.fixed(3))
    assert panel.view.result.finding == f"35 3 {len(run.ratings)}"


def test_keyword_arguments_get_their_controls():
    panel = widgets.explore(lambda **rules: str(rk.load_rules("elo").amend(**rules)["k"]), k=(10, 30))
    assert float(panel.view.result.finding) == 20


def test_labels_are_translated_and_text_stays_text(monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", "ru")
    panel = widgets.explore(lambda games=5, n=1: "<b>{x}</b>", n=(msg("Win"), 0, 3))
    assert [control.description for control in panel.controls.values()] == ["Партии", "Победа"]
    assert "&lt;b&gt;{x}&lt;/b&gt;" in words_in(panel.view)


@pytest.mark.parametrize(
    ("make", "charted"),
    [
        (lambda: rk.replay(rk.sample("hand"), "elo"), True),
        (lambda: rk.sweep(rk.sample("hand"), "elo", k=[10, 20]), True),
        (lambda: rk.replay(rk.read_history(GAME), "elo").explain("A"), False),
        (lambda: pd.DataFrame({"n": [1, 2]}), False),
        (lambda: rk.sample("hand").games.groupby("player1").size(), False),
        (lambda: rk.sample("hand").games.pivot_table(index="player1", columns="player2", values=["result"]), False),
        (lambda: px.line(x=[1, 2], y=[3, 4]), True),
        (lambda: px.histogram(x=[1, 2, 2], title="Mine"), True),
        (lambda: rk.lines("Squares", "They grow.", {"n": [1, 2], "square": [1, 4]}, marks=[(2, 4, "Here")]), True),
        (lambda: 0.76, False),
    ],
)
def test_whatever_is_returned_is_shown_downloaded_and_pinned(make, charted, workspace):
    panel = widgets.explore(make)
    assert bool(panel.view.chart.figure) == charted
    for download in panel.view.downloads.values():
        assert download.layout.display == "none" or download.make()[1]
    panel.view.pin.click()
    assert errors_in(panel) == []
    assert bool(Registers(workspace).loose_pins.pins[0].shown.chart) == charted


def test_a_figures_points_are_its_table():
    table = widgets.explore(lambda: px.line(x=[1, 2], y=[3, 4])).view.result.table
    assert table.to_numpy().tolist() == [[1, 3], [2, 4]]


def test_a_function_that_takes_progress_runs_beside_the_page():
    panel = widgets.explore(lambda progress, n=2: progress(1, 2) or n * n)
    assert panel.view.wait().result.finding == "4"


def test_a_fault_takes_the_results_place_until_it_is_mended():
    panel = widgets.explore(lambda n=1: 1 / n)
    panel.controls["n"].value = 0
    assert panel.view.result is None and "ZeroDivisionError" in words_in(panel.view)
    panel.controls["n"].value = 4
    assert panel.view.result.finding == "0.25" and errors_in(panel) == []
    assert "returned nothing" in words_in(widgets.explore(lambda: None))


def test_a_bad_cell_is_named_by_the_pages_own_column_and_row():
    panel, _ = passed(((1, 2),), value=("Left", "Right"))
    panel.controls["value"].value = [["1", "2"], ["", ""], ["3", "x"]]
    assert "Right, row 3: give a number." in words_in(panel.view)


@pytest.mark.parametrize(
    ("function", "described", "words"),
    [
        (lambda gap=1: gap, {"gapp": (1, 2)}, 'Did you mean "gap"'),
        (lambda gap: gap, {}, "Give gap a default value"),
        (lambda gap=1: gap, {"gap": (5, 1)}, "a range such as"),
    ],
)
def test_a_wrong_description_is_explained(function, described, words):
    with pytest.raises(rk.InputError, match=words):
        widgets.explore(function, **described)

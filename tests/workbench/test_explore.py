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
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.parts import Download
from tests.register.keeping import ELO, MARCH
from tests.workbench.clerking import (
    box,
    club,
    come_back,
    fill,
    named,
    new_tab,
    of_kind,
    paste,
    press,
    saved_file,
    slide,
    styled,
    text,
    unfold,
)
from tests.workbench.running import as_the_app, charts, errors_in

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


def test_history_and_book_come_from_the_club_unless_they_are_given(workspace):
    register = rk.Register(workspace / "results" / "Club")
    register.add(Upload("games.csv", GAME.encode()))
    register.adopt(register.rules.amend(k=40), reason="Decision 1")
    panel = widgets.explore(who_gains, k=(10, 60))
    assert changes(panel) == [-4, 4]
    slide(panel, "K", 60)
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
    assert panel.controls["value"].value == then


@pytest.mark.parametrize(
    ("default", "described", "typed", "then"),
    [
        (32, (10, 60), "40", 40),
        (1500, (1000, 2000, 10), "1613", 1613),
        (0.5, (0, 1), "1/2", 0.5),
        ("normal", ["logistic", "normal"], "Elo's usual curve", "logistic"),
        (1, {"Win": 1, "Loss": 0}, "Loss", 0),
        (1, range(5), "4", 4),
        (1, 5, "5½", 5.5),
        (False, False, True, True),
        (None, None, "–3", -3),
        (None, date(2026, 3, 14), "1 February 2027", date(2027, 2, 1)),
    ],
)
def test_each_kind_of_control_from_the_page(default, described, typed, then):
    panel, seen = passed(default, value=("Mine", *(described if isinstance(described, tuple) else [described])))
    fill(panel, "Mine", typed)
    assert seen[-1] == then
    assert type(seen[-1]) is type(then)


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
    assert [field.description for field in of_kind(panel, w.Text)] == ["Партии", "Победа"]
    assert styled(panel, "finding") == ["<b>{x}</b>"]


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
def test_whatever_is_returned_is_shown_downloaded_and_added_to_a_report(make, charted, workspace):
    panel = widgets.explore(make)
    assert bool(charts(panel)) == charted
    if len(getattr(panel.view.result, "table", ())):
        unfold(panel, "Download")
        labels = [button.label for button in of_kind(panel, Download)]
        assert labels == ["Excel", "CSV", *["Picture"] * charted]
        for label in labels:
            assert saved_file(panel, label)[1]
    unfold(panel, "Add to the report")
    press(panel, "Add the chart" if named(panel, "Add the chart") else "Add")
    assert styled(panel, "error") == []
    assert errors_in(panel) == []
    assert bool(Registers(workspace).loose_pins.pins[0].shown.chart) == charted


def test_a_figures_points_are_its_table():
    table = widgets.explore(lambda: px.line(x=[1, 2], y=[3, 4])).view.result.table
    assert table.to_numpy().tolist() == [[1, 3], [2, 4]]


def test_a_function_that_takes_progress_runs_beside_the_page():
    panel = widgets.explore(lambda progress, n=2: progress(1, 2) or n * n)
    assert panel.view.result.finding == "4"


def test_a_fault_takes_the_results_place_until_it_is_mended():
    panel = widgets.explore(lambda n=1: 1 / n)
    panel.controls["n"].value = 0
    assert panel.view.result is None
    assert "ZeroDivisionError" in text(panel)
    panel.controls["n"].value = 4
    assert panel.view.result.finding == "0.25"
    assert errors_in(panel) == []
    assert "returned nothing" in text(widgets.explore(lambda: None))


def test_a_bad_cell_is_named_by_the_pages_own_column_and_row():
    panel, _ = passed(((1, 2),), value=("Left", "Right"))
    of_kind(panel, Grid)[0].value = [["1", "2"], ["", ""], ["3", "x"]]
    assert styled(panel, "error") == ["Right, row 3: “x” is not a number. Type one number."]


def test_a_grids_cells_are_read_as_any_number_box_is():
    panel, seen = passed(((1, 2),), value=("Left", "Right"))
    paste(panel, "5½\t1/2\n–12\t2,5")
    assert seen[-1] == [(5.5, 0.5), (-12, 2.5)]
    for typed in ("1959(1160)", "1600 1700"):
        paste(panel, typed, at=1)
        assert styled(panel, "error") == [f"Left, row 2: “{typed}” is not a number. Type one number."]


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


def test_a_table_stands_under_the_functions_docstring():
    def winners():
        """Who has won most."""
        return pd.DataFrame({"n": [1, 2]})

    assert styled(widgets.explore(winners), "finding") == ["Who has won most."]


@pytest.mark.parametrize("described", [("Your rating",), msg("Your rating")])
def test_a_label_alone_keeps_the_default(described):
    panel, seen = passed(1650, value=described)
    assert box(panel, "Your rating").value == "1650"
    assert seen == [1650]


def test_a_readers_own_widget_is_the_control():
    mine = w.IntText(32)
    panel, seen = passed(1, value=mine)
    assert of_kind(panel, w.IntText) == [mine]
    mine.value = 40
    assert seen == [32, 40]


def test_a_panel_follows_a_change_of_club(workspace):
    club(workspace, MARCH, name="North", book=ELO.amend(k=40))
    club(workspace, MARCH, name="South", book=ELO.amend(k=10))
    panel = widgets.explore(who_gains)
    fill(panel, "Club", "North")
    assert sorted(changes(panel)) == [-4, -4, 4, 4]
    fill(panel, "Club", "South")
    assert sorted(changes(panel)) == [-11, -11, 11, 11]


def test_a_panel_follows_rules_that_were_adopted_in_another_tab(workspace):
    register = club(workspace, MARCH, book=ELO.amend(k=40))
    panel = widgets.explore(lambda book: book["k"])
    register.adopt(ELO.amend(k=24), reason="Decision 2")
    come_back(panel)
    assert styled(panel, "finding") == ["24"]


@pytest.mark.parametrize(("in_app", "after_reload"), [(True, "5½"), (False, "1")])
def test_the_app_keeps_what_was_typed_and_a_cell_starts_from_its_own_figures(in_app, after_reload, monkeypatch):
    if in_app:
        as_the_app(monkeypatch)
    fill(passed(1, value=("Points",))[0], "Points", "5½")
    new_tab()
    assert box(passed(1, value=("Points",))[0], "Points").value == after_reload


def test_start_again_brings_back_the_defaults():
    panel, _ = passed(1, value=("Points",))
    assert named(panel, "Start again") == []
    fill(panel, "Points", "x")
    press(panel, "Start again")
    assert box(panel, "Points").value == "1"
    assert errors_in(panel) == []


def test_only_a_slider_can_be_played():
    with pytest.raises(rk.InputError, match="Only a slider"):
        passed(1)[0].play("value")


def test_a_plain_figure_is_added_to_the_clubs_report(workspace):
    register = club(workspace, MARCH)
    panel = widgets.show(px.line(x=[1, 2], y=[3, 4], title="Mine"))
    assert len(charts(panel)) == 1
    unfold(panel, "Add to the report")
    fill(panel, "A note to go with it", "It rises.")
    press(panel, "Add the chart")
    assert "Approve and report" in styled(panel, "done")[0]
    (pin,) = register.pins().pins
    assert pin.note == "It rises."
    assert pin.shown.title == "Mine"
    assert pin.shown.chart
    assert not Registers(workspace).loose_pins.pins

"""The parts that every panel is made of."""

import io
import threading

import ipywidgets as w
import openpyxl
import pandas as pd
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.workbench.widgets import controls
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import Scale
from ratingkit.workbench.widgets.grid import Grid, grid
from ratingkit.workbench.widgets.layout import button, words
from ratingkit.workbench.widgets.parts import PagedTable
from ratingkit.workbench.widgets.rules import RuleEditor, rule_control
from ratingkit.workbench.widgets.state import State
from ratingkit.workbench.widgets.view import view
from tests.register.keeping import MARCH
from tests.workbench.clerking import (
    box,
    club,
    download,
    fill,
    in_sight,
    named,
    new_tab,
    of_kind,
    one,
    paste,
    pick,
    press,
    slide,
    styled,
    tables,
    text,
    unfold,
)
from tests.workbench.running import charts, errors_in

pytestmark = pytest.mark.usefixtures("workspace")
ONE_GAME = "date,white,black,result\n2026-01-01,A,B,1-0"
PATIENCE = 30
"""Seconds after which held work goes on anyway, so that a test fails and does not hang."""


class Sketch(ClubPanel):
    """A panel that a function describes."""

    draft_name = "Sketch"

    def __init__(self, describe):
        self.describe = describe
        super().__init__()

    def draw(self):
        return self.describe(self)


def showing(make):
    """A panel of one control, which says the control's value."""

    def describe(panel):
        control = make(panel.draft)
        return control, view(panel, "value", lambda: rk.answer("Value", repr(control.value)))

    return Sketch(describe)


def shown(panel):
    assert errors_in(panel) == []
    return str(panel.view.result.finding)


def form():
    return Sketch(lambda panel: [panel.club_chooser(), *(controls.text(panel.draft, name, name) for name in "AB")])


def typed_in(panel):
    return [box(panel, name).value for name in "AB"]


def test_a_fault_shows_on_the_page_and_clears_the_stale_result():
    def describe(panel):
        day = controls.day(panel.screen, "day", "Day")
        return day, view(panel, "list", lambda: rk.replay(rk.read_history(ONE_GAME), "elo", day.value))

    panel = Sketch(describe)
    assert tables(panel)
    fill(panel, "Day", "<soon>")
    assert "“<soon>” is not a date" in styled(panel, "error")[0]
    assert not any("<soon>" in widget.value for widget in of_kind(panel, w.HTML))
    assert panel.view.result is None
    assert tables(panel) == []
    assert charts(panel) == []
    fill(panel, "Day", "31.01.2026")
    assert styled(panel, "error") == []
    assert panel.view.result.table["rating"].tolist() == [1510, 1490]
    unfold(panel, "Download")
    rows = list(openpyxl.load_workbook(io.BytesIO(download(panel, "Excel")[1])).active.values)
    assert rows[0][0] == "Rating list on 31 January 2026: Elo"
    assert (rows[1][:3], rows[2][:3]) == (("Place", "Player", "Rating"), (1, "A", 1510))


def test_a_long_table_is_paged_searched_and_sorted_in_the_kernel():
    table = PagedTable(pd.DataFrame({"rank": range(1, 31), "player": [*["Orlov"] * 27, "Сёмин", "Семенов", "Орлов"]}))
    table.query = {"start": 12}
    assert table.page["rows"][0][0] == "13"
    table.query = {"text": "СЕМ", "column": 1}
    assert [row[1] for row in table.page["rows"]] == ["Семенов", "Сёмин"]


@pytest.mark.parametrize(("value", "typed"), [(400, "400"), (405, "405"), (37.5, "37.5"), (80000**0.5, "282.8427")])
def test_a_slider_holds_a_value_between_its_steps_or_beyond_its_ends(value, typed):
    panel = showing(lambda state: controls.slider(state, "n", "N", value, Scale(100, 700, 10)))
    assert shown(panel) == repr(value)
    assert box(panel, "N").value == typed
    handle = one(panel, "N", kind=w.FloatSlider)
    assert handle.min <= value
    assert abs(handle.value - value) <= 5


def test_a_slider_takes_a_move_from_the_browser_but_not_a_snap():
    panel = showing(lambda state: controls.slider(state, "n", "N", 80000**0.5, Scale(100, 700)))
    handle = one(panel, "N", kind=w.FloatSlider)
    handle.set_state({"value": 282.84})
    assert shown(panel) == repr(80000**0.5)
    handle.set_state({"value": 284})
    assert shown(panel) == "284.0"
    assert box(panel, "N").value == "284"


def test_a_number_that_is_typed_beside_a_slider_is_not_moved_to_a_step():
    panel = showing(lambda state: controls.slider(state, "n", "Rating", 1500, Scale(1000, 2000, 10)))
    fill(panel, "Rating", "1613")
    slide(panel, "Rating", 1610)
    assert shown(panel) == "1613"
    assert box(panel, "Rating").value == "1613"
    slide(panel, "Rating", 1620)
    assert shown(panel) == "1620"
    assert box(panel, "Rating").value == "1620"


@pytest.mark.parametrize(("typed", "asked"), [("5½", "a whole number"), ("31", "a number from 1 to 30")])
def test_a_slider_says_what_it_cannot_take(typed, asked):
    panel = showing(lambda state: controls.slider(state, "n", "Games", 9, Scale(1, 30)))
    fill(panel, "Games", typed)
    assert styled(panel, "error") == [f"Games: type {asked}."]


NUMBER_BOXES = {
    "number": lambda state: controls.number(state, "n", "Points", 1),
    "optional": lambda state: controls.optional_number(state, "n", "Points"),
    "slider": lambda state: controls.slider(state, "n", "Points", 1, Scale(-20, 20, 0.1)),
    "open slider": lambda state: controls.slider(state, "n", "Points", 1, Scale(1, 2, is_open=True)),
}


@pytest.mark.parametrize("kind", NUMBER_BOXES)
def test_a_number_box_takes_all_that_was_typed(kind):
    panel = showing(NUMBER_BOXES[kind])
    for typed, value in [("5½", "5.5"), ("1/2", "0.5"), ("–12", "-12"), ("2,5", "2.5")]:
        fill(panel, "Points", typed)
        assert shown(panel) == value
        assert box(panel, "Points").value == typed


@pytest.mark.parametrize("typed", ["1959(1160)", "1600 1700"])
@pytest.mark.parametrize("kind", NUMBER_BOXES)
def test_a_number_box_refuses_two_numbers_by_its_name(kind, typed):
    panel = showing(NUMBER_BOXES[kind])
    fill(panel, "Points", typed)
    assert styled(panel, "error") == [f"Points: “{typed}” is not a number. Type one number."]
    assert panel.view.result is None
    assert box(panel, "Points").value == typed
    assert "rk-invalid" in box(panel, "Points")._dom_classes
    fill(panel, "Points", "2")
    assert "rk-invalid" not in box(panel, "Points")._dom_classes


@pytest.mark.parametrize(("language", "half"), [("en", "6.5"), ("ru", "6,5")])
def test_a_box_shows_a_fraction_as_its_language_writes_it(language, half, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", language)
    panel = Sketch(
        lambda panel: [
            controls.number(panel.draft, "a", "Box", 6.5),
            controls.slider(panel.draft, "b", "Slider", 1, Scale(0, 9, 0.5)),
            grid(panel.draft, "c", ["Grid"], [[6.5]]),
        ]
    )
    slide(panel, "Slider", 6.5)
    assert box(panel, "Box").value == half
    assert box(panel, "Slider").value == half
    assert of_kind(panel, Grid)[0].value == [[half]]


def test_cells_are_pasted_from_their_place_and_fixed_rows_stay():
    rows, options = [["Cup", "", ""], ["Open", "", ""]], {"2": [["Swiss", "swiss"]]}
    events = showing(lambda state: grid(state, "events", "ABC", rows, fixed=1, options=options))
    paste(events, '"14\t03"\tSWISS\textra\r\n15.03\t\r\n16.03\t', place=1)
    assert of_kind(events, Grid)[0].value == [["Cup", "14\t03", "swiss"], ["Open", "15.03", ""]]
    names = showing(lambda state: grid(state, "names", "AB", [["Ann", 1500]]))
    paste(names, "Bob\nCid", at=1)
    assert of_kind(names, Grid)[0].value == [["Ann", "1500"], ["Bob", ""], ["Cid", ""]]


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize("name", rk.BOOKS)
def test_a_books_controls_give_it_back_as_it_is_when_each_is_typed_again(name, language, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", language)
    book = rk.load_rules(name)
    editor = RuleEditor(None, State(), book)
    for key in editor.keys:
        start, state = editor.starts[key], State()

        def control(key=key, start=start, state=state):
            return rule_control(state, book, book.rules[key], start)

        panel = Sketch(lambda _: control())
        for field in of_kind(panel, w.Text | Grid):
            as_shown, field.value = field.value, [] if isinstance(field, Grid) else "0"
            field.value = as_shown
        state.under(key).set("touched", True)
        assert control().value == (pytest.approx(start, abs=1e-9) if isinstance(start, float) else start), key


def test_a_result_in_a_fold_is_added_to_the_report_of_its_panels_club(workspace):
    register = club(workspace, MARCH)
    panel = Sketch(
        lambda panel: controls.fold(
            panel.screen, "More", lambda: view(panel, "late", lambda: rk.answer("Late", "Yes."))
        )
    )
    unfold(panel, "More")
    unfold(panel, "Add to the report")
    fill(panel, "A note to go with it", "Mine")
    press(panel, "Add")
    assert [pin.note for pin in register.pins().pins] == ["Mine"]


def test_a_redraw_keeps_the_same_widgets():
    panel = widgets.League(history=rk.read_history(ONE_GAME))
    before = list(in_sight(panel))
    panel.redraw()
    assert list(in_sight(panel)) == before
    fill(panel, "K: the most that one game can move a rating", 30)
    assert panel.view.result.table["rating"].tolist() == [1015, 985]
    assert [widget for widget in in_sight(panel) if getattr(widget, "description", "") != "Undo my changes"] == before


def test_a_button_that_has_left_the_page_does_nothing():
    approved = []

    def describe(panel):
        month = controls.choice(panel.screen, "month", "Month", {name: name for name in ("March", "April")})
        subject = month.value
        return month, button("Approve", lambda: approved.append(subject), about=subject)

    panel = Sketch(describe)
    of_march = one(panel, "Approve")
    fill(panel, "Month", "April")
    of_march.click()
    assert approved == []
    press(panel, "Approve")
    assert approved == ["April"]


def test_a_draft_is_saved_at_every_key_and_each_club_has_its_own(workspace):
    club(workspace, name="North")
    club(workspace, name="South")
    panel = form()
    fill(panel, "Club", "North")
    box(panel, "A").value = "half a wo"
    new_tab()
    reloaded = form()
    assert typed_in(reloaded) == ["half a wo", ""]
    fill(reloaded, "Club", "South")
    assert typed_in(reloaded) == ["", ""]
    fill(reloaded, "Club", "North")
    assert typed_in(reloaded) == ["half a wo", ""]


def test_the_drafts_of_two_tabs_are_merged():
    first = form()
    new_tab()
    second = form()
    fill(first, "A", "one")
    fill(second, "B", "two")
    fill(first, "A", "one more")
    new_tab()
    assert typed_in(form()) == ["one more", "two"]


@pytest.mark.parametrize("damage", [b'{"A": "on', b"", b"[1, 2]", b"null", b"\xff\xfe\0"])
def test_a_damaged_draft_is_ignored(damage, workspace):
    fill(form(), "A", "one")
    (draft,) = (workspace / "drafts").glob("*.json")
    draft.write_bytes(damage)
    panel = form()
    assert errors_in(panel) == []
    assert typed_in(panel) == ["", ""]
    fill(panel, "B", "two")
    assert typed_in(form()) == ["", "two"]


def test_looking_at_a_page_writes_no_draft(workspace):
    form().redraw()
    assert not (workspace / "drafts").exists()


def test_an_error_that_several_parts_meet_is_shown_once():
    def describe(panel):
        k = controls.number(panel.screen, "k", "K", 20)
        parts = [panel.part(name, lambda: words(k.value)) for name in ("answer", "table")]
        return k, parts, panel.part("other", lambda: words("Still here."))

    panel = Sketch(describe)
    fill(panel, "K", "x")
    assert text(panel) == "K: “x” is not a number. Type one number. Still here."


def test_a_pages_bad_box_is_complained_of_once():
    panel = widgets.League(history=rk.read_history(ONE_GAME))
    fill(panel, "K: the most that one game can move a rating", "1959(1160)")
    assert len(styled(panel, "error")) == 1


def test_an_actions_fault_is_shown_until_the_next_action():
    panel = Sketch(lambda _: [button("Divide", lambda: 1 / 0), button("Rest", lambda: None)])
    press(panel, "Divide")
    assert len(styled(panel, "error")) == 1
    assert "ZeroDivisionError" in text(panel)
    press(panel, "Rest")
    assert styled(panel, "error") == []


class Held:
    """A panel whose work waits for `release`. `clerking` would wait too, so `now` finds what is in sight meanwhile."""

    def __init__(self):
        self.release, self.finished = threading.Event(), []
        self.panel = widgets.explore(self.compute, gaps=("Gaps", 1, 9))

    def compute(self, progress, gaps=1):
        self.release.wait(PATIENCE)
        progress(1, 2)
        self.finished.append(gaps)
        return rk.table_against_curve("fide-table", gaps=gaps)

    def now(self, label):
        return next(widget for widget in in_sight(self.panel) if getattr(widget, "description", "") == label)

    @property
    def is_greyed(self):
        return any("rk-stale" in widget._dom_classes for widget in in_sight(self.panel))


def test_only_the_latest_long_work_is_finished_and_shown():
    held = Held()
    held.now("Gaps").value = 3
    held.now("Gaps").value = 2
    assert held.is_greyed
    assert held.panel.browser.working
    held.release.set()
    assert len(held.panel.view.result.table) == 2
    assert held.finished == [2]
    assert not held.is_greyed
    assert not held.panel.browser.working


def test_long_work_is_stopped_and_run_again():
    held = Held()
    held.release.set()
    assert len(held.panel.view.result.table) == 1
    held.release.clear()
    held.now("Gaps").value = 3
    held.now("Stop").click()
    held.release.set()
    assert held.panel.view.result is None
    assert "The calculation was stopped." in text(held.panel)
    assert named(held.panel, "Stop") == []
    press(held.panel, "Run again")
    assert len(held.panel.view.result.table) == 3
    assert held.finished == [1, 3]
    assert named(held.panel, "Run again") == []


def test_the_browser_is_given_finished_work_when_it_asks():
    held = Held()
    held.release.set()
    held.panel.jobs.wait()
    held.panel.browser._handle_custom_msg({"call": 1}, [])
    assert not held.is_greyed
    assert not held.panel.browser.working


def test_a_players_calculation_opens_at_its_latest_line():
    games = "date,white,black,result\n" + "".join(f"2026-01-0{day},Anna,Rival {day},1-0\n" for day in range(1, 7))
    panel = widgets.League(history=rk.read_history(games))
    pick(panel, 0)
    assert text(panel).index("against Rival 6") < text(panel).index("against Rival 5")
    assert "against Rival 1" not in text(panel)
    unfold(panel, "Earlier games")
    places = [text(panel).index(f"against Rival {day}") for day in range(6, 0, -1)]
    assert places == sorted(places)

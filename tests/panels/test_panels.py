"""Every panel, driven through its controls."""

import io
import threading

import ipywidgets as w
import openpyxl
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.workbench.widgets.parts import Download, Grid
from ratingkit.workbench.widgets.view import LongView, open_dossier

pytestmark = pytest.mark.usefixtures("workspace")
HEAD = "date,event,round,white,black,result\n"
ONE_GAME = Upload("games.csv", (HEAD + "2026-01-01,Cup,1,A,B,1-0").encode())


def inside(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from inside(child)


def control(root, label):
    return next(own for own in inside(root) if getattr(own, "description", getattr(own, "label", None)) == label)


def of_kind(root, kind):
    return next(own for own in inside(root) if isinstance(own, kind))


def shown(root):
    return " ".join(
        own.value for own in inside(root) if isinstance(own, w.HTML | w.HTMLMath) and "<style>" not in own.value
    )


def column(view, name):
    return view.result.table[name].tolist()


def loaded(panel, *uploads):
    panel.results.add(list(uploads or [ONE_GAME]))
    return panel


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize("name", [name for name in widgets.__all__ if name != "Lesson"])
def test_every_tab_opens_on_a_result_that_downloads_and_pins(name, language, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", language)
    panel = getattr(widgets, name)()
    for number, title in enumerate(panel.makers):
        view = panel.go_to(title)
        if (name, number) == ("RateAndReconcile", 3):
            assert isinstance(view.notice.error, rk.InputError)
            continue
        assert view.notice.error is None, title
        if getattr(view, "result", None) is not None:
            view.pin.click()
            assert open_dossier().pins[-1].shown.title == str(view.result.title)
            for download in view.downloads.values():
                assert download.layout.display == "none" or len(download.make()[1]) > 20


def test_rate_moves_k_explains_and_downloads():
    panel = loaded(widgets.RateAndReconcile())
    panel.rules.controls["k"].field.value = 40
    assert (column(panel.view, "rating"), column(panel.view, "change")) == ([1520, 1480], [10, -10])
    panel.view.table.pick(1)
    assert "40 × (0 − 0.5) = −20" in shown(panel.view.detail)
    rows = list(openpyxl.load_workbook(io.BytesIO(panel.view.downloads["xlsx"].make()[1])).active.values)
    assert rows[:2] == [("Rank", "Player", "Rating", "Before", "Change", "Games"), (1, "A", 1520, 1510, 10, 1)]


def test_a_fault_shows_on_the_page_and_clears_the_stale_result():
    panel = loaded(widgets.RateAndReconcile())
    panel.day.value = "<soon>"
    assert (
        "&lt;soon&gt;" in shown(panel.view.notice)
        and panel.view.result is None
        and panel.view.body.layout.display == "none"
    )
    panel.day.value = ""
    assert column(panel.view, "rating") == [1510, 1490]


def test_a_rules_table_is_an_editable_grid_and_an_idle_control_says_so():
    panel = loaded(widgets.RateAndReconcile())
    panel.rules.controls["k"].field.value = 40
    control(panel.rules, "All rules").value = True
    panel.rules.controls["k_bands"].switch.value = True
    panel.rules.controls["k_bands"].field.value = [["1000", "12,5"], ["", ""]]
    assert column(panel.view, "rating")[0] == 1506.25 and "k has no effect" in shown(panel.rules)


def test_a_long_table_is_paged_searched_and_sorted_in_the_kernel():
    table = widgets.RateAndReconcile().view.table
    table.query = {"start": 12}
    assert table.page["rows"][0][0] == "13"
    table.query = {"text": "ORLOV", "column": 1}
    names = [row[1] for row in table.page["rows"]]
    assert names == sorted(names) and all("Orlov" in name for name in names) and names


def test_the_choices_of_loading_are_kept_for_next_month():
    panel = loaded(
        widgets.Start(),
        Upload(
            "jan.csv",
            "Дата;Кто;Чёрные;Итог\n01.01.2026;Орлова А.;Соколов;1-0\n02.01.2026;Орлова Анна;Соколов;1".encode(),
        ),
    )
    next(
        own for own in inside(panel.results.loading) if isinstance(own, w.Dropdown) and own.value == ""
    ).value = "player1"
    control(panel, "Use these columns").click()
    control(panel, "Merge").click()
    later = loaded(
        widgets.RateAndReconcile(), Upload("feb.csv", "Дата;Кто;Чёрные;Итог\n01.02.2026;Орлова А.;Соколов;=".encode())
    )
    assert (column(later.view, "player"), column(later.view, "games")) == (["Орлова Анна", "Соколов"], [3, 3])


def test_bad_rows_events_pasting_encodings_and_templates():
    panel = widgets.Start()
    control(panel, "Paste from a spreadsheet").value = True
    of_kind(panel, w.Textarea).value = "event\twhite\tblack\tresult\nCup\tA\tB\t1\nCup\tA\tB\t?"
    control(panel, "Add").click()
    assert "row 3" in shown(panel)
    control(panel, "Go on without these rows").click()
    control(panel, "Each event's date, list, format and category").value = True
    of_kind(panel, Grid).value = [["Cup", "14.03.2026", "блиц", "swiss", ""]]
    control(panel, "Save").click()
    assert (str(column(panel.view, "date")[0].date()), column(panel.view, "list")) == ("2026-03-14", ["blitz"])
    panel.results.start_set("Old", [Upload("dos.csv", "white,black,result\nОрлова,Соколов,1".encode("cp866"))])
    control(panel, "Encoding, dates and columns").value = True
    control(panel, "Encoding").value = "cp866"
    assert column(panel.view, "player1") == ["Орлова"]
    control(panel, "Blank templates").value = True
    blanks = [own.make() for own in inside(panel.results.loading) if isinstance(own, Download)]
    assert [len(rk.read_history(Upload(*blank)).games) for blank in blanks] == [0] * len(rk.BOOKS)


def test_a_corrected_report_replaces_the_older_and_shows_who_moved(workspace):
    other = Upload("other.csv", (HEAD + "2026-02-01,Open,1,A,C,1-0").encode())
    panel = loaded(
        widgets.RateAndReconcile(), ONE_GAME, other, Upload("games.csv", ONE_GAME.content.replace(b",1-0", b",0-1"))
    )
    control(panel, "Replace the older").click()
    view = panel.go_to("Corrections")
    assert dict(zip(column(view, "player"), column(view, "status"), strict=True)) == {
        "A": "directly",
        "B": "directly",
        "C": "indirectly",
    }
    assert (workspace / "results/games.csv").read_bytes() == ONE_GAME.content


def test_reconcile_takes_an_official_list():
    panel = loaded(widgets.RateAndReconcile())
    panel.go_to("Reconcile")
    panel.official_drop.receive([Upload("official.csv", b"player,rating\nA,1510\nB,1491")])
    assert column(panel.view.wait(), "status") == ["differs", "matches"]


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


def test_each_book_works_its_regulations_example():
    league, backgammon, chess = widgets.League(), widgets.Backgammon(), widgets.Chess()
    control(league.view, "Result").value = 0
    assert "1160 to 1148" in shown(league.view)
    assert "1790(1160)" in shown(league.go_to("The conversion of 2004"))
    assert "+3, +3, +2" in shown(league.go_to("Teams"))
    assert league.go_to("Stakes").result.table.iloc[2].tolist() == [54, 90, 8, -2, -12]
    assert "2337 to 2354" in shown(backgammon.view)
    loaded(
        backgammon,
        Upload(
            "g.csv",
            b"date,category,white,black,result,rating1,rating2\n2026-01-01,championship,A,B,=,1700,1700",
        ),
    )
    assert column(backgammon.go_to("Who will lose on 31 December"), "after") == [1650, 1650]
    assert "D = +800" in shown(widgets.Capital().view)
    assert "1922" in shown(chess.go_to("A first rating"))
    chess.rules.choice.value = "fshr"
    assert "1650 to 1661" in shown(chess.go_to("An event's changes"))


@pytest.mark.parametrize(
    ("idea", "value", "words"),
    [
        ("curve", 400, "= 0.91"),
        ("game", 1800, "= +15.19"),
        ("draw", -400, "= +8.18"),
        ("k", 60, "= +30.00"),
        ("strength", 0, "average 200"),
        ("order", 3, "period on 1500.0"),
        ("leak", 50, "changes by +15.0"),
    ],
)
def test_a_lesson_puts_the_sliders_numbers_into_its_formula(idea, value, words):
    lesson = widgets.Lesson(idea)
    lesson.controls[0].value = value
    assert words in shown(lesson)


def test_a_class_tournament_undoes_and_survives_a_reload():
    panel = widgets.ClassTournament()
    panel.names.value = "Аня\nБоря\nВера"
    panel.enter[1].click()
    assert "32 × (1 − 0.5) = +16" in shown(panel.last) and (panel.first.value, panel.second.value) == ("Аня", "Вера")
    panel.enter[0].click()
    panel.undo.click()
    assert column(widgets.ClassTournament().list, "rating") == [1516, 1500, 1484]


def test_an_exercise_checks_the_answer_and_shows_the_working():
    panel = widgets.Exercises()
    assert "1650 expect against 1850" in shown(panel)
    panel.answer.value = "0.5"
    assert "Not yet" in shown(panel) and panel.working.result is None
    panel.answer.value = "0,24"
    assert "Right" in shown(panel) and "10^(200 / 400)" in shown(panel)


def test_annotate_approve_download_verify_and_carry_on():
    panel = loaded(widgets.ApproveAndReport())
    panel.view.pin.click()
    panel.go_to("2. Annotate")
    panel.about.value, panel.subject.value, panel.note.value = "player", "a", "Well played"
    panel.add.click()
    control(panel.pins, "Down").click()
    panel.go_to("3. Approve")
    panel.by.value = "Commission"
    panel.freeze.click()
    panel.go_to("4. Download")
    assert b"1. A</h3>" in panel.files["html"].make()[1]
    panel.go_to("5. Verify")
    panel.to_verify.receive([Upload(*panel.files["zip"].make())])
    assert "consistent" in shown(panel.verdict)
    panel.carry_on.click()
    loaded(panel, Upload("next.csv", (HEAD + "2026-02-01,Open,1,C,D,1-0").encode()))
    assert sorted(column(panel.go_to("1. Review"), "change")) == [-10, 0, 0, 10]

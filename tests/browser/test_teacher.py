"""A teacher's and a reader's work, in a real browser."""

import pypdf
from playwright.sync_api import expect

from tests.browsing import ru


def standings(page):
    return page.locator(".rk-rows tbody").first.locator("tr")


def test_a_class_in_russian_loses_no_name_and_doubles_no_game(visit):
    user = visit("app", "--lang", "ru")
    page = user.open("Class tournament")
    box = user.field("Новый ученик").locator("input")
    for name in ("Аня", "Боря", "Вера"):
        box.fill(name)
        box.press("Enter")
        expect(page.locator(".rk-rows").first).to_contain_text(name)
    page.reload()
    expect(standings(page)).to_have_count(3)

    user.field("Первый игрок").locator("select").select_option(label="Вера")
    box.press_sequentially("Глеб")
    page.get_by_role("button", name="Победа первого").dblclick(delay=60)
    user.sees("Записано: Вера – Боря, 1–0")
    expect(box).to_have_value("Глеб")
    box.press("Enter")
    expect(standings(page)).to_have_count(4)
    user.click("Партии")
    user.sees("В зачёт идёт 1 партия.")
    expect(standings(page)).to_have_count(1)


def test_a_tournament_is_run_and_corrected_by_keyboard_alone(visit):
    user = visit("app")
    page = user.open("Class tournament")

    def press(name):
        user.tab_to(page.get_by_role("button", name=name).first)
        page.keyboard.press("Enter")

    user.tab_to(user.field("Add a pupil").locator("input"))
    for name in ("Anna", "Boirs"):
        page.keyboard.type(f"{name}\n")
        user.sees(f"Added: {name}")
    press("First wins")
    user.sees("Anna leads, with a rating of 1516.")

    press("Games")
    user.tab_to(user.field("Result").locator("select"))
    page.keyboard.type("Second")
    press("Save the correction")
    user.sees("Saved: Anna – Boirs, 0–1")

    press("Pupils")
    user.tab_to(user.field("Pupil").locator("select"))
    page.keyboard.press("ArrowDown")
    name = user.field("The name, corrected").locator("input")
    expect(name).to_have_value("Boirs")
    user.tab_to(name)
    page.keyboard.type("Boris\n")
    user.sees("Boris leads, with a rating of 1516.")


def test_a_lesson_an_exercise_and_a_worksheet_in_russian(visit, tmp_path):
    user = visit("app", "--lang", "ru")
    page = user.open("How Elo works")
    user.type("Разница рейтингов, пункты", "400")
    user.sees("равен 0,91")
    expect(page.locator("mjx-container").first).to_be_visible()
    expect(page.locator(".rk-result")).to_have_count(9)
    assert "def " not in page.locator("body").inner_text()

    user.open("Exercises")
    user.type("Ваш ответ", "0,24")
    user.click(ru("Check"))
    user.sees("Верно!")
    sheet = pypdf.PdfReader(user.download("Задачи и ответы, PDF", tmp_path))
    assert "Ответы" in "".join(pdf_page.extract_text() for pdf_page in sheet.pages)


def test_in_jupyterlab_a_reader_changes_a_formula_and_gives_a_panel_their_own_file(visit, tmp_path):
    user = visit("lab")
    (tmp_path / "workspace" / "mine.csv").write_text("date,white,black,result\n2026-01-01,Orlova,Sokolov,1-0")
    page = user.open("How Elo works")
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("Idle")

    def run(old, new, cells):
        """Type over the cell that holds `old`, and run it and those below it."""
        page.locator(".jp-CodeCell .cm-content", has_text=old).first.click()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(new)
        for _ in range(cells):
            page.keyboard.press("Shift+Enter")

    page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 300)")
    run("def expected", "def expected(gap, scale=400):\n    return 1 / (1 + 2 ** (-gap / scale))", cells=4)
    user.sees("the expected score is 0.59")
    # Running the cell replaces the chart, so it is looked up afresh each time.
    page.wait_for_function('Math.abs(document.querySelector(".js-plotly-plot")?.data?.[0].y.at(-1) - 0.8) < 1e-6')

    call = 'widgets.League(history=rk.read_history("mine.csv"), book=rk.load_rules("league").amend(k=30))'
    run("def forecast", call, cells=1)
    user.sees("Orlova leads the list, with 1015")

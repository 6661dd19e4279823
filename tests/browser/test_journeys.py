"""What users do, in Chromium."""

import pandas as pd
import pypdf
from playwright.sync_api import expect

import ratingkit as rk
from tests.reading.test_tables import workbook


def month(folder, name, *games):
    rows = [["Первенство клуба"], [], ["Дата", "Турнир", "Кто", " ЧЁРНЫЕ", "Результат"], *games]
    (path := folder / name).write_bytes(workbook(Лист1=rows).content)
    return path


def test_football_in_jupyterlab(visit, real_data, tmp_path):
    user = visit("lab")
    page = user.open("Rate and reconcile")
    user.upload(real_data / "football/results.csv")
    user.sees("49,520 games")
    leader = page.locator(".rk-rows tbody tr").first
    expect(leader).to_contain_text(
        rk.replay(rk.read_history(real_data / "football/results.csv"), "elo").ratings["player"][0]
    )
    before = leader.inner_text()
    page.locator(".rk .noUi-handle").first.press("ArrowRight")
    user.sees("gains most")
    expect(leader).not_to_have_text(before, use_inner_text=True)
    expect(page.locator(".rk-chart .gtitle").first).to_contain_text("k = 21")
    leader.press("Enter")
    user.sees("On the list")
    assert pd.read_csv(user.download("CSV", tmp_path))["Games"].sum() == 2 * 49520


def test_a_commission_loads_reconciles_tries_a_reform_and_pins(visit, tmp_path):
    user = visit("app")
    page = user.open("Rate and reconcile")
    january = [
        ["10.01.2026", "Зима", "Орлова Анна", "Соколов Пётр", "1-0"],
        ["11.01.2026", "Зима", "Орлова А.", "Лебедев Иван", "0:1"],
    ]
    user.upload(month(tmp_path, "январь.xlsx", *january))
    page.locator(".rk-column select").nth(2).select_option(label="Player 1")
    user.click("Use these columns")
    user.sees("Орлова А. → Орлова Анна")
    user.click("Merge")
    user.sees("2 games, 3 players")
    user.upload(
        month(
            tmp_path,
            "февраль.xlsx",
            ["10.02.2026", "Весна", "Орлова А.", "Чижов Глеб", "0,5"],
            ["11.02.2026", "Весна", "Соколов Пётр", "Лебедев Иван", "1"],
        )
    )
    user.sees("4 games, 4 players")

    # Toward zero: 10, then 10.29 is 10, the draw is 0, and 10.58 is 10.
    (official := tmp_path / "список.csv").write_bytes(
        "ФИО;Рейтинг\nОрлова Анна;1500\nСоколов Пётр;1500\nЛебедев Иван;1500\nЧижов Глеб;1500".encode("cp1251")
    )
    user.click("Reconcile")
    user.sees("Drop the official list above")
    user.upload(official, zone=1)
    user.sees("With rounding toward zero, 4 of 4 match")

    user.upload(month(tmp_path, "январь.xlsx", [*january[0][:4], "0-1"], january[1]))
    user.click("Replace the older")
    user.click("Corrections")
    user.sees("directly: 2; indirectly, through their opponents: 2")

    page.get_by_role("link", name="Try a reform").first.click()
    user.sees("4 games, 4 players")
    user.slide("K: the most that one game can move a rating", 50)
    expect(page.locator(".rk-chart .gtitle").first).to_contain_text("k = 50")
    page.get_by_placeholder("A note for the dossier").first.fill("For the meeting")
    user.click("Pin")
    user.sees("Pinned")
    [pin] = rk.Dossier(tmp_path / "workspace/dossiers/dossier").pins
    assert pin.note == "For the meeting" and "k = 50" in pin.shown.title
    assert user.download("PNG", tmp_path).read_bytes().startswith(b"\x89PNG")


def test_a_commissioner_annotates_approves_downloads_and_verifies(visit, tmp_path):
    user = visit("app")
    page = user.open("Approve and report")
    user.field("Results").locator("select").select_option(label="Invented: six games, to work by hand")
    user.click("2. Annotate")
    user.type("Note", "<b>Checked</b>")
    user.click("Add the note")
    expect(page.locator(".rk-card textarea")).to_have_value("<b>Checked</b>")
    user.click("3. Approve")
    user.type("Approved by", "Rating commission")
    user.click("Approve")
    user.sees("Fingerprint")
    user.click("4. Download")
    approval, paper, web = (user.download(name, tmp_path) for name in ("The approval, ZIP", "PDF", "HTML"))
    text = pypdf.PdfReader(paper).pages[0].extract_text()
    assert "<b>Checked</b>" in text
    user.click("5. Verify")
    user.sees("Drop an approval")
    user.upload(approval, zone=1)
    user.sees("This file is consistent")
    user.type("The fingerprint on the signed paper, if you have it", text.split("Fingerprint: ")[1][:64])
    user.sees("This is the approved one")
    page.goto(web.as_uri())
    page.get_by_label("Find a player").fill("orl")
    expect(page.locator(".players tbody tr:visible")).to_have_count(1)
    expect(page.locator(".working tbody:visible")).to_have_count(1)


def test_a_teacher_in_russian_works_a_game_runs_a_class_and_gets_a_worksheet(visit, tmp_path):
    user = visit("app")
    page = user.open("Start")
    user.click("Русский")
    user.sees("Язык сохранён")
    user.open("How Elo works")
    user.sees("изменяется на +15,19")
    expect(page.locator(".rk mjx-container").first).to_be_visible()

    user.open("Class tournament")
    user.type("Имена, по одному в строке", "Аня\nБоря\nВера\nГлеб")
    expect(page.locator(".rk-rows tbody").first).to_contain_text("Глеб")
    for played, result in enumerate(["Победил первый"] * 6, 1):
        user.click(result)
        page.wait_for_function(
            "n => [...document.querySelectorAll('.rk-rows td:last-child')].reduce((sum, cell) => sum + "
            "+cell.textContent, 0) == n",
            arg=2 * played,
        )
    page.reload()
    expect(page.locator(".rk-rows tbody tr").first).to_contain_text("Аня")
    user.sees("Последняя партия")

    user.open("Exercises", ".rk-finding")
    assert "Ответы" in "".join(
        own.extract_text() for own in pypdf.PdfReader(user.download("Задание с ответами, PDF", tmp_path)).pages
    )

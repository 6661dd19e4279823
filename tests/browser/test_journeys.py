"""What a commissioner does, in Chromium."""

import re

import pandas as pd
import pypdf
from playwright.sync_api import expect

import ratingkit as rk
from ratingkit.register.registers import Registers
from tests.browsing import ru
from tests.io.test_tables import workbook
from tests.register.keeping import MARCH

K = ru(rk.load_rules("elo").rules["k"].label)


def month(folder, name, *games):
    rows = [["Первенство клуба"], [], ["Дата", "Турнир", "Белые", "Чёрные", "Результат"]]
    (path := folder / name).write_bytes(workbook(Лист1=[*rows, *(game.split(";") for game in games)]).content)
    return path


def start_register(user, name, k):
    user.type(ru("The name of the club or federation"), name)
    user.type(K, str(k))
    user.click(ru("Start the club"))


def keep(user, path):
    expect(user.page.locator(".rk-arrival h1")).to_contain_text(path.name)
    user.click(ru("Yes, add these games"))
    user.sees(f"Добавлено: {path.name}")


def add(user, path):
    user.upload(path)
    keep(user, path)


def approve(user, decision, label="Approve"):
    user.click(ru("3. Approve"))
    user.type(ru("Approved by"), "Комиссия")
    user.type(ru("Decision no."), decision)
    user.click(ru(label))
    user.sees(re.compile(rf"решение № {decision}\W+Контрольный код"))
    user.click(ru("1. Review"))


def has_row(user, player, *figures):
    """The last list, the correction if anybody has one, the change and the rating."""
    row = user.page.locator(".rk-rows tbody tr", has_text=player).first
    cells = row.locator(f"td:nth-child(n+3):nth-child(-n+{2 + len(figures)})")
    expect(cells).to_have_text(figures)


def test_two_clubs_in_russian_with_a_restart_between_months(visit, tmp_path):
    user = visit("app")
    user.open("Start")
    user.click("Русский")
    user.sees(ru("Rate your results, and test a rule before you vote on it"))
    user.upload(march := month(tmp_path, "март.xlsx", "14.03.2026;Весна;Орлова Анна;Соколов Пётр;1-0"))
    start_register(user, "Ладья", 32)
    keep(user, march)
    user.follow(ru("Approve and report"), "Approve and report")
    has_row(user, "Орлова", "1500", "+16", "1516")
    approve(user, "1")
    user.upload(month(tmp_path, "март.xlsx", "14.03.2026;Весна;Орлова Анна;Соколов Пётр;0-1"))
    user.click(ru("It is the new version of {file}", file="март.xlsx"))
    keep(user, march)
    approve(user, "2", "Approve in place of the earlier list")
    user.follow(ru("Start"), "Start")
    user.click(ru("Club and backup"))
    user.click(ru("Start another club"))
    start_register(user, "Школа", 10)
    user.sees(ru("The club “{name}” is ready.", name="Школа"))
    user.follow(ru("Approve and report"), "Approve and report")
    add(user, month(tmp_path, "класс.xlsx", "07.03.2026;Класс;Аня;Боря;1-0"))
    has_row(user, "Аня", "1500", "+5", "1505")

    user = visit("app", restart=True)
    user.open("Approve and report")
    user.club.select_option(label="Ладья")
    user.click(ru("3. Approve"))
    user.click(ru("Approve it again, with other notes or another decision"))
    user.sees("K = 32")
    user.click(ru("1. Review"))
    late, on_time = "19.03.2026;Матч;Новиков Олег;Соколов Пётр;1-0", "11.04.2026;Апрель;Орлова А.;Лебедев Иван;1-0"
    add(user, month(tmp_path, "апрель.xlsx", late, on_time))
    user.click(ru("Merge"))
    # A gap of 16 makes the weaker player's expected score 0.4770, and 32 × (1 − 0.4770) = 16.74.
    has_row(user, "Соколов", "1516", "−16,74", "0,00", "1499,3")
    has_row(user, "Орлова", "1484", "0,00", "+16,74", "1500,7")
    approve(user, "3")
    user.open("Try a reform", ".rk-side")
    user.type(K, "16")
    user.click(ru("Adopt these rules"))
    user.sees("32 → 16")
    user.click(ru("Adopt"))
    user.sees("Принято")

    user = visit("app", restart=True)
    user.open("Approve and report")
    add(user, month(tmp_path, "май.xlsx", "16.05.2026;Май;Глебов Лев;Чижова Вера;1-0"))
    has_row(user, "Глебов", "1500,0", "+8", "1508,0")
    has_row(user, "Орлова", "1500,7", "0", "1500,7")
    assert [register.rules["k"] for register in Registers(tmp_path / "workspace").registers] == [16, 10]


def test_football_in_jupyterlab(visit, real_data, tmp_path):
    user = visit("lab")
    page = user.open("Rate and reconcile")
    user.upload(real_data / "football/results.csv")
    user.type("The name of the club or federation", "Football")
    user.click("Start the club")
    user.sees("49,520 games")
    user.click("Yes, add these games")
    leader = page.locator(".rk-rows tbody tr").first
    expect(leader).to_contain_text(
        rk.replay(rk.read_history(real_data / "football/results.csv"), "elo").ratings["player"][0]
    )
    leader.get_by_role("button").press("Enter")
    user.sees("On the list")
    user.click("Download")
    assert pd.read_csv(user.download("CSV", tmp_path))["Games"].sum() == 2 * 49520


def test_a_commissioner_annotates_approves_downloads_and_verifies(visit, tmp_path):
    Registers(tmp_path / "workspace").start("Club").add(MARCH)
    user = visit("app")
    page = user.open("Approve and report")
    user.click("2. Add notes")
    user.type("Note", "<b>Checked</b>")
    page.get_by_role("button", name="Add the note").dblclick()
    expect(page.locator(".rk-card textarea")).to_have_value("<b>Checked</b>")
    user.click("3. Approve")
    user.type("Approved by", "Rating commission")
    page.get_by_role("button", name="Approve", exact=True).dblclick()
    user.sees("Fingerprint")
    user.click("4. Download")
    expect(user.field("Approval").locator("option")).to_have_count(1)
    approval, paper, web = (user.download(name, tmp_path) for name in ("The approval, ZIP", "PDF", "HTML"))
    text = pypdf.PdfReader(paper).pages[0].extract_text()
    assert "<b>Checked</b>" in text
    user.click("5. Check a file")
    user.sees("Drop an approval")
    user.upload(approval)
    user.sees("This file is undamaged")
    user.type("The fingerprint on the signed report, if you have it", text.split("Fingerprint: ")[1][:64])
    user.sees("This is the approved file")
    page.goto(web.as_uri())
    page.get_by_label("Find a player").fill("orl")
    expect(page.locator(".players tbody tr:visible")).to_have_count(1)
    expect(page.locator(".working tbody:visible")).to_have_count(1)

"""Takes the manual's screenshots, in both languages: `python -m docs.pictures`. It needs Chromium."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import ratingkit as rk
from ratingkit.storage import shipped_folder
from ratingkit.text.language import LANGUAGES, say, speaking
from ratingkit.workbench.workspace import Workspace
from tests.browsing import Visitor, launched, served

FOLDER = Path(__file__).with_suffix("")
CLUBS = {"en": "Invented club", "ru": "Вымышленный клуб"}
SAMPLES = {"en": "club", "ru": "fshr"}
PUPILS = {"en": ["Anna", "Boris", "Vera", "Gleb"], "ru": ["Анна", "Борис", "Вера", "Глеб"]}
NEW_GAMES = {
    "en": "Date,White,Black,Result\n14.01.2027,Ash,Birch,1-0\n14.01.2027,Cedar,Elm,½-½\n21.01.2027,Birch,Elm,0-1",
    "ru": "Дата,Белые,Чёрные,Результат\n14.01.2027,Ясин,Юдин,1-0\n14.01.2027,Чаев,Яшин,½-½\n21.01.2027,Юдин,Яшин,0-1",
}


def scenes(user, folder, language):
    """Bring each page into the state that the manual shows, and yield its picture's name."""
    user.open("Is our rating healthy")
    yield "checkup"
    user.click(say("Try this change"))
    user.arrive("Try a reform")
    yield "reform"
    user.open("Approve and report")
    yield "approve"
    user.open("Write a rule")
    yield "rule"
    user.open("How Elo works")
    yield "lesson"

    user.open("Class tournament")
    user.click(say("Paste a whole class"))
    user.type(say("Names, one a line"), "\n".join(PUPILS[language]))
    user.click(say("Add these pupils"))
    for result in ("First wins", "Draw", "Second wins"):
        user.settle()
        user.click(say(result))
    yield "class"

    (file := folder / "2027-01.csv").write_text(NEW_GAMES[language], "utf-8")
    user.open("Start")
    user.upload(file)
    user.sees(say("Yes, add these games"))
    yield "file"


def take_pictures(browser, folder, language):
    register = rk.Register(folder / "results" / CLUBS[language])
    for name in ("games.csv", "players.csv"):
        register.add(shipped_folder("data") / SAMPLES[language] / name, kind=Path(name).stem)
    register.adopt(register.rules)
    with served("app", folder) as address:
        workspace = Workspace.at(folder)
        workspace.remember(language=language)
        workspace.install_notebooks(language)
        user = Visitor(browser, address)
        for name in scenes(user, folder, language):
            user.settle()
            picture = Image.open(io.BytesIO(user.page.screenshot())).quantize(method=Image.Quantize.MAXCOVERAGE)
            picture.save(FOLDER / (f"{name}.png" if language == "en" else f"{name}.{language}.png"), optimize=True)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = launched(playwright)
        for language in LANGUAGES:
            with TemporaryDirectory() as folder, speaking(language):
                take_pictures(browser, Path(folder), language)

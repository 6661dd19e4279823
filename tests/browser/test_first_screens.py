"""Every page of the app is short at first sight, and open to a screen reader."""

from itertools import cycle

import pytest
from playwright.sync_api import expect

from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.storage import shipped_folder
from ratingkit.workbench.frame import NOTEBOOKS
from ratingkit.workbench.workspace import Workspace
from tests.browsing import Visitor, served

FOLD = 768
LONGER = ("How Elo works",)
WITH_EVERY_TAB = ("Start", "Rate and reconcile", "Write a rule", "Try a reform", "Approve and report")
SETTINGS = ("club", "ru"), ("club", "en"), ("none", "ru"), ("none", "en")
ALWAYS_IN_RUSSIAN = ("Is our rating healthy", "Try a reform")
"""Their first screens are the fullest, and Russian is the longer language."""
VISITS = sorted(
    {
        ("none", "en", "Start"),
        *((*setting, name) for setting, name in zip(cycle(SETTINGS), NOTEBOOKS, strict=False)),
        *((*setting, name) for setting in SETTINGS[::2] for name in ALWAYS_IN_RUSSIAN),
    }
)
WORDS_IN_SIGHT = """() => {
  const texts = document.createTreeWalker(document.querySelector("#rendered_cells"), NodeFilter.SHOW_TEXT), seen = [];
  while (texts.nextNode()) {
    const holder = texts.currentNode.parentElement, { top, width } = holder.getBoundingClientRect();
    const isProse = !holder.closest("table, .rk-pager, .rk-chart, option");
    if (isProse && holder.checkVisibility() && top < innerHeight && width > 2) seen.push(texts.currentNode.data);
  }
  return seen.join(" ").split(/\\s+/).filter(Boolean);
}"""


@pytest.fixture(scope="module")
def app(request, chromium, tmp_path_factory):
    """A visitor and the workspace of an app, with a small club or with none.

    The tests share a tab, since a new one takes over a second to compile the scripts.
    """
    folder = tmp_path_factory.mktemp("workspace")
    if request.param == "club":
        lines = (shipped_folder("data") / "club/games.csv").read_bytes().splitlines(keepends=True)
        Registers(folder).start("Riverside chess club").add(Upload("games.csv", b"".join(lines[:400])))
    with served("app", folder) as address:
        user = Visitor(chromium, address)
        yield user, Workspace.at(folder)
        user.context.close()
    assert user.outside == []


@pytest.mark.parametrize(("app", "language", "name"), VISITS, indirect=["app"])
def test_a_first_screen_is_short_and_has_no_barrier(app, language, name):
    user, workspace = app
    workspace.remember(language=language)
    workspace.install_notebooks(language)
    user.errors.clear()
    page = user.open(name)
    user.settle()
    expect(page.locator("html")).to_have_attribute("lang", language)
    assert page.locator(".rk-error").all_inner_texts() == []
    assert user.barriers() == []

    if name not in LONGER:
        words = page.evaluate(WORDS_IN_SIGHT)
        assert 10 < len(words) <= 200
        assert len([word for word in words if any(map(str.isdigit, word))]) <= 20
        expect(page.get_by_role("heading", level=1).first).to_be_in_viewport()
        for chart in page.locator(".rk").first.locator(".rk-chart").all()[:1]:
            assert chart.evaluate("element => element.getBoundingClientRect().bottom") <= FOLD

    for tab in page.locator(".rk-tabs button, .rk-card-tabs button").all()[1:] if name in WITH_EVERY_TAB else ():
        tab.click()
        user.settle()
        assert user.barriers() == [], tab.inner_text()
    assert user.errors == []


@pytest.mark.parametrize("app", ["club"], indirect=True)
def test_a_files_preview_fits_one_screen_and_has_no_barrier(app, tmp_path):
    user, workspace = app
    workspace.remember(language="en")
    workspace.install_notebooks("en")
    (file := tmp_path / "April.csv").write_text("Cup\ndate,Who,player2,sets,counts\n2026-04-04,Ann,Dan,3:1,yes\n")
    page = user.open("Start")
    user.upload(file)
    page.get_by_label("Who", exact=True).select_option(label="Player 1")
    user.sees("Ann beat Dan, 3–1")
    user.settle()
    assert user.barriers() == []
    assert len(page.evaluate(WORDS_IN_SIGHT)) <= 200
    expect(user.button("Yes, add these games")).to_be_in_viewport()

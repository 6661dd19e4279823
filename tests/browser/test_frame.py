"""What the frame promises: the keyboard reaches everything, a tab keeps its club, and nothing typed is lost."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import ratingkit as rk
from ratingkit.register.registers import Registers
from tests.browsing import served
from tests.register.keeping import MARCH, file

NORTH, SOUTH, HAND = "results/North", "results/South", "results/Hand"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """Two leagues with different Ks, and a club with a proposal. Each test types on pages of its own."""
    registers = Registers(folder := tmp_path_factory.mktemp("workspace"))
    for name, k, games in (("North", 30, MARCH), ("South", 10, file("may.csv", "2026-05-02,Cup,Yuzhin,Zotov,1-0"))):
        club = registers.start(name)
        club.add(games)
        club.adopt(rk.load_rules("league").amend(k=k))
    club = registers.start("Hand")
    club.add(rk.sample("hand").save(tmp_path_factory.mktemp("files") / "hand.csv"))
    club.save_proposal(club.rules.amend(k=40).titled("Faster"))
    return folder


@pytest.fixture(scope="module")
def app(workspace):
    with served("app", workspace) as address:
        yield address


@pytest.fixture(scope="module")
def lab(workspace):
    with served("lab", workspace) as address:
        yield address


@pytest.fixture
def user(request, visitor_at):
    """A visitor of the app, or of the front end that the test names. No script may fail under them."""
    visitor = visitor_at(request.getfixturevalue(getattr(request, "param", "app")))
    yield visitor
    assert visitor.errors == []


def press(user, control):
    """Reach a control by the keyboard, press it, and wait for the page to be drawn again."""
    user.tab_to(control)
    user.page.keyboard.press("Enter")
    user.settle()


def club_in(address):
    return parse_qs(urlsplit(address).query)["club"][0]


@pytest.mark.parametrize("user", ["app", "lab"], indirect=True)
def test_the_keyboard_goes_through_a_table_its_calculation_tabs_and_folds(user):
    page = user.open("Rate and reconcile", ".rk-rows tbody button")
    user.settle()
    user.box("Date of the list").focus()
    player = page.locator(".rk-rows tbody button").nth(1)
    press(user, player)
    expect(page.locator(".rk-calculation")).to_contain_text(player.inner_text())
    expect(player).to_be_focused()

    press(user, page.locator(".rk-calculation").get_by_role("button", name="Close"))
    expect(page.locator(".rk-calculation")).to_have_count(0)
    expect(page.locator(".rk-result :focus")).to_have_count(1)

    press(user, fold := user.button("Download"))
    expect(fold).to_be_focused()
    expect(fold).to_have_attribute("aria-expanded", "true")
    user.tab_to(user.button("CSV"))

    press(user, tab := user.button("Standings"))
    user.sees("First place")
    expect(tab).to_be_focused()
    expect(tab).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("user", ["app", "lab"], indirect=True)
def test_enter_adds_a_pupil_clicking_away_does_not_and_arrows_move_a_slider(user, workspace):
    page = user.open("Class tournament")
    user.click("Start a new tournament")
    user.type("The new tournament's name", page.url.split("/")[3])
    page.get_by_label("With the same pupils").uncheck()
    user.click("Start it")
    user.sees("Add your pupils")
    user.settle()

    box, pupils = user.box("Add a pupil"), page.locator(".rk-rows tbody tr")
    box.press_sequentially("Anna\n")
    expect(pupils).to_have_count(1)
    expect(box).to_have_value("")
    expect(box).to_be_focused()
    page.keyboard.type("Ul")
    page.locator(".rk-headline").click()
    user.settle()
    expect(pupils).to_have_count(1)
    expect(box).to_have_value("Ul")

    box.press("End")
    page.keyboard.type("yana Konstantinopolskaya")
    user.click("Add")
    expect(pupils).to_contain_text(["Anna", "Ulyana Konstantinopolskaya"])
    press(user, win := user.button("First wins"))
    user.sees("Anna leads")
    expect(win).to_be_focused()

    k = "K: the most that one game can move a rating"
    user.tab_to(handle := page.get_by_role("slider", name=k))
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(user.box(k)).to_have_value("34")
    expect(handle).to_be_focused()
    press(user, user.button("Use K = 34"))
    user.sees("with a rating of 1517")
    expect(page.locator(".rk-side :focus")).to_have_count(1)


def test_the_keyboard_reaches_the_cards_of_a_reform_and_their_other_views(user):
    page = user.open("Try a reform", club=HAND)
    user.settle()
    for title in ("Predictions", "Problems", "Jumps in ratings", "Who gains"):
        press(user, card := user.button(title))
        expect(page.locator(".rk-card-tabs > .rk-open button")).to_have_text(title)
        expect(card).to_be_focused()
    press(user, fold := user.button("Every player"))
    expect(page.locator(".rk-top.rk-card")).to_have_count(0)
    expect(page.locator(".rk-rows tbody tr")).to_have_count(4)
    expect(fold).to_be_focused()
    press(user, fold)
    expect(page.locator(".rk-top.rk-card")).to_be_visible()


def test_each_tab_keeps_its_club_and_every_calculator_follows_the_bar(user):
    def shows(club, player):
        expect(user.page.locator(".rk-rows").first).to_contain_text(player)
        expect(user.club).to_have_value(club)
        assert club_in(user.page.url) == club
        links = user.page.locator(".rk-top a").evaluate_all("links => links.map(link => link.href)")
        assert set(map(club_in, links)) == {club}

    first = user.open("Start", club=NORTH)
    user.page = second = user.context.new_page()
    user.open("League", club=NORTH)
    user.sees(re.compile(r"^30 × \(1 − 0.6\) gives"))
    user.sees("Equals play for a stake of 15.")
    second.evaluate("window.isTheSamePage = true")
    user.club.select_option(label="South")
    user.sees(re.compile(r"^10 × \(1 − 0.6\) gives"))
    user.sees("Equals play for a stake of 5.")
    shows(SOUTH, "Yuzhin")
    assert second.evaluate("window.isTheSamePage")

    user.page = first
    first.bring_to_front()
    user.click("Approve and report")
    user.arrive("Approve and report")
    shows(NORTH, "Orlova")
    user.follow("Rate and reconcile", "Rate and reconcile")
    shows(NORTH, "Orlova")
    user.club.select_option(label="Hand")
    expect(first).to_have_url(re.compile("Hand$"))
    first.go_back()
    user.arrive("Approve and report")
    shows(NORTH, "Orlova")

    user.page = second
    second.reload()
    shows(SOUTH, "Yuzhin")


def test_what_is_typed_outlives_a_reload_and_back(user):
    def type_on(box, text):
        box.press("ControlOrMeta+End")
        page.keyboard.type(text)
        expect(page.locator("[data-unsent]")).to_have_count(0)  # until then, the browser would ask

    page = user.open("Write a rule", club=HAND)
    formula = page.locator(".rk-formula textarea").nth(1)
    written = formula.input_value()
    type_on(formula, " * wieght")
    page.reload()
    expect(formula).to_have_value(f"{written} * wieght")
    user.sees("has a mistake")

    user.follow("Approve and report", "Approve and report")
    user.field("Document").locator("select").select_option(label="Proposal: Faster")
    user.click("3. Approve")
    recommendation = user.box("Your recommendation")
    type_on(recommendation, "Adopt it from May,")
    page.reload()
    user.click("3. Approve")
    expect(recommendation).to_have_value("Adopt it from May,")
    type_on(recommendation, " and look again in a year.")
    page.go_back()
    type_on(formula, " + (")
    page.go_forward()
    user.click("3. Approve")
    expect(recommendation).to_have_value("Adopt it from May, and look again in a year.")
    page.go_back()
    expect(formula).to_have_value(f"{written} * wieght + (")


def test_a_reform_that_another_page_sends_always_gets_every_answer(user):
    page = user.open("Choose K", club=HAND)
    for arrival in range(3):
        if arrival:
            page.go_back()
        user.click("See who would gain")
        user.arrive("Try a reform")
        expect(page.locator(".rk-card-tabs .rk-part:not(.rk-stale) .rk-large")).to_have_count(4)
        expect(page.locator(".rk-stale")).to_have_count(0)
        expect(page.get_by_text("Calculating…")).to_have_count(0)
        expect(page.get_by_text(re.compile("javascript error", re.IGNORECASE))).to_have_count(0)


def test_after_a_restart_reload_brings_the_page_back_and_a_stranger_is_told_what_to_do(visitor_at, tmp_path):
    with served("app", tmp_path) as address:
        user = visitor_at(address)
        page = user.open("Start")
        user.follow("Teach", "How Elo works")
        user.follow("Exercises", "Exercises")
        user.type("Your answer", "0.2")
        user.settle()
    user.sees("This page has lost its connection")
    user.click("Reload")
    user.sees("This page has lost its connection")

    with served("app", tmp_path, "--port", str(urlsplit(address).port)) as again:
        assert urlsplit(again).port == urlsplit(address).port
        with page.expect_navigation():
            user.click("Reload")
        expect(user.box("Your answer")).to_have_value("0.2")
        expect(page.locator(".rk-banner")).to_have_count(0)

        stranger = visitor_at(address).page
        for stale in (address, page.url):
            stranger.goto(stale)
            expect(stranger.locator("body")).to_contain_text("This address has expired")
            expect(stranger.locator("input")).to_have_count(0)


@pytest.mark.parametrize("user", ["lab"], indirect=True)
def test_in_jupyterlab_a_link_opens_its_notebook_and_both_themes_can_be_read(user):
    page = user.open("Start")
    user.field("Club").locator("select").select_option(label="A new club…")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the list").click()
    user.page = page = opened.value
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("Rate and reconcile.ipynb")

    user.run_all()
    page.locator(".rk-rows tbody button:visible").first.click()
    user.sees("On the list")
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        user.menu("Settings", "Theme", theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        assert user.barriers(".rk") == [], theme

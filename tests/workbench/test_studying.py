"""What holds for each of the pages that study a change, in every one of its views."""

import re
from itertools import chain

import ipywidgets as w
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.register.registers import Registers
from ratingkit.text.language import say
from ratingkit.workbench.widgets.parts import Download
from tests.workbench.clerking import (
    boxes,
    club,
    fill,
    go_to,
    inside,
    named,
    of_kind,
    press,
    saved_file,
    styled,
    text,
    unfold,
)
from tests.workbench.reforming import ELO, HEAD, cards, charts, files, small_club

PAGES = ("TryReform", "ChooseK", "Simulate", "TableOrCurve")


def other_views(panel):
    """The folds of Try a reform that take the place of a tab's main view."""
    if not isinstance(panel, widgets.TryReform):
        return []
    [main] = boxes(panel, "main")
    footers = [fold for result in boxes(panel, "result") for fold in inside(result, w.ToggleButton)]
    return [fold for fold in inside(main, w.ToggleButton) if fold not in footers]


def every_view(panel):
    """Open each tab on its main view, and then each of its other views."""
    if isinstance(panel, widgets.TryReform) and not cards(panel):
        yield "no reform"
        return
    for title in panel.tabs():
        go_to(panel, title)
        for fold in other_views(panel):
            fold.value = False
        yield title
        for name in [fold.description for fold in other_views(panel)]:
            unfold(panel, name)
            yield name


def draw_sliders(panel):
    """A browser reports the step that is nearest to a slider's value as soon as it draws it."""
    for slider in of_kind(panel, w.FloatSlider):
        slider.set_state({"value": slider.min + round((slider.value - slider.min) / slider.step) * slider.step})


def open_folds(panel, seen):
    """Open in turn each fold that is not among those `seen`, since one may close its neighbour."""
    while titles := [fold.description for fold in of_kind(panel, w.ToggleButton) if fold.description not in seen]:
        seen.add(titles[0])
        unfold(panel, titles[0])
        draw_sliders(panel)
        yield titles[0]


def first_view(panel):
    next(every_view(panel))
    result, errors = panel.view
    answer = styled(panel, "headline"), styled(panel, "cards"), cards(panel), str(result.finding) if result else None
    return answer, set(map(str, errors)), panel.shown_books, charts(panel)


@pytest.mark.parametrize("page", PAGES)
def test_a_readers_own_history_and_book_stand_in_for_the_clubs(page, workspace):
    small_club(workspace)
    history = rk.read_history(HEAD + "2026-03-14,Cup,Eve,Fay,1-0")
    panel = getattr(widgets, page)(history=history, book=ELO.amend(k=10))
    assert not named(panel, "Club")
    assert panel.history is history
    assert panel.rules["k"] == 10


@pytest.mark.parametrize("page", PAGES)
def test_every_view_opens_in_russian_on_a_result_that_downloads_and_goes_into_a_report(page, workspace, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", "ru")
    panel = getattr(widgets, page)()
    for title in every_view(panel):
        result, errors = panel.view
        assert errors == [], title
        assert not re.search("[a-z]{4}_", text(panel)), title
        if named(panel, say("Details")):
            unfold(panel, say("Details"))
        assert not re.search("[a-z]{4}_", text(panel)), title
        unfold(panel, say("Add to the report"))
        press(panel, say("Add the chart") if named(panel, say("Add the chart")) else say("Add"))
        assert Registers(workspace).loose_pins.pins[-1].shown.title == str(result.title)
        if len(result.table.columns):
            unfold(panel, say("Download"))
            assert len(of_kind(panel, Download)) == 2 + len(charts(panel))
        for button in of_kind(panel, Download):
            assert len(saved_file(panel, button.label)[1]) > 20, title


def test_try_a_reform_has_these_views(workspace):
    assert list(every_view(widgets.TryReform())) == [
        *("Who gains", "Every player", "By group", "Titles and top places", "One player", "Other reforms"),
        "When to start",
        *("Predictions", "By rating gap", "Each rating level against each other"),
        "Problems",
        *("Jumps in ratings", "Where points come from", "Ratings over the years"),
    ]


@pytest.mark.usefixtures("short_simulations")
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("book", rk.BOOKS)
def test_opening_every_fold_and_tab_changes_no_file_and_no_figure(book, page, workspace):
    games = (f"2026-03-{day + 1:02},Cup,P{day % 5},P{(day + 1 + day % 3) % 5},{'10'[day % 2]}" for day in range(20))
    rows = (f"{game},{game[-1]},{1 - int(game[-1])},1,10,cup" for game in games)
    club(workspace, "\n".join([HEAD.strip() + ",score1,score2,length,importance,category", *rows]), book=book)
    panel = getattr(widgets, page)()
    if page == "Simulate":
        unfold(panel, "The invented players")
        fill(panel, "Players", 20)
    if page == "TryReform":
        fill(panel, "In force from", "2026-03-10")
        unfold(panel, "Convert all ratings once")
        fill(panel, "Add to every rating", 10)
        assert len(cards(panel)) == 4
    before = files(workspace), first_view(panel)
    seen = set()
    for title in every_view(panel):
        seen |= {fold.description for fold in other_views(panel)}  # they have their own turns
        seen -= {"Details", "Table", "Download", "Add to the report"}  # each result has its own
        for place in chain([title], open_folds(panel, seen)):
            assert [error for error in panel.view.errors if not isinstance(error, rk.InputError)] == [], place
            assert "Something unexpected" not in text(panel), place
    assert (files(workspace), first_view(panel)) == before

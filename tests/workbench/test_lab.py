"""The pages of the reform lab on a club's own register, driven through their controls."""

import re
from datetime import date
from html import unescape
from urllib.parse import urlsplit

import ipywidgets as w
import pytest
from ratingkit.workbench.widgets.background import Background

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Slider, inside
from ratingkit.workbench.widgets.view import Details, LongView, View
from tests.workbench import clerking

HEAD = "date,event,white,black,result\n"
PAGES = ("TryReform", "ChooseK", "Simulate", "TableOrCurve")
ELO = rk.load_rules("elo")


@pytest.fixture(autouse=True)
def no_work_left_running(monkeypatch):
    started, start = set(), Background.start
    monkeypatch.setattr(
        Background, "start", lambda background, work: (started.add(background), start(background, work))
    )
    yield
    for background in started:
        background.abandon()
        background.wait()


@pytest.fixture
def club(workspace):
    """An invented club on K 37. Ann beats Bob in 2019, and Cid beats Dan in March 2026, all from 1500."""
    register = Registers(workspace).start("Club")
    register.add(Upload("games.csv", (HEAD + "2019-05-01,Old,Ann,Bob,1-0\n2026-03-14,Cup,Cid,Dan,1-0").encode()))
    register.adopt(ELO.amend(k=37))
    return register


@pytest.fixture
def big_club(workspace, tmp_path_factory):
    register, file = Registers(workspace).start("Club"), tmp_path_factory.mktemp("given") / "games.csv"
    rk.simulate(players=30, years=2, seed=3).games[["date", "event", "player1", "player2", "result"]].to_csv(
        file, index=False
    )
    register.add(file)
    register.adopt(ELO.amend(k=99))
    return register


def control(root, label):
    return next(widget for widget in inside(root) if getattr(widget, "description", None) == label)


def shown(root):
    texts = (widget.value for widget in inside(root) if isinstance(widget, w.HTML) and "<style>" not in widget.value)
    return unescape(re.sub("<[^>]+>", " ", " ".join(texts)))


def settled(panel):
    for widget in inside(panel):
        if hasattr(widget, "background"):
            widget.background.wait()
    return panel


def detail(panel, tab, title):
    details = panel.go_to(tab)
    details.choice.value = title
    return settled(details).view


def ratings(panel):
    """Each player's rating under the current rules and under the reform."""
    table = detail(panel, "Who gains", "Every player").result.table
    return {row.player: (row.before, row.after) for row in table.itertuples()}


def set_k(panel, k, day=None):
    panel.reform.editor.controls["k"].field.hold(k)
    if day is not None:
        panel.reform.effective.value = day
    return panel


def save(panel, title=None):
    if title is not None:
        panel.saving.title.value = title
    panel.saving.save.click()
    return panel


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_club_on_k_37_tries_45_from_2020_against_37(club):
    panel = set_k(widgets.TryReform(), 45, "2020-01-01")
    assert (ratings(panel)["Ann"], ratings(panel)["Cid"]) == ((1518.5, 1518.5), (1518.5, 1522.5))
    assert "K: 37 → 45 from 1 January 2020" in shown(panel.reform)
    assert detail(panel, "Who gains", "Old rule and new").result.table[["old", "new"]].values.tolist() == [["37", "45"]]
    simulation = set_k(widgets.Simulate(), 45, "2020-01-01")
    days = date(2019, 12, 31), date(2020, 1, 1)
    assert [[book.values_on(day)["k"] for day in days] for book in simulation.shown_books] == [[37, 37], [37, 45]]
    assert "The reform starts with the simulation" in shown(settled(simulation).view)


def test_a_register_opens_on_its_own_rules_and_a_sample_on_five_answers(club):
    panel = widgets.TryReform()
    assert panel.reform.book == club.rules and panel.unchanged.layout.display is None
    panel.results.choice.value = "club"
    expected = rk.assess(rk.sample("club"), ELO, ELO.amend(k=32)).answers
    assert {name: shown(line).strip() for name, line in settled(panel).answers.lines.items()} == {
        name: str(answer.finding) for name, answer in expected.items()
    }
    control(panel, "What will it do in ten years?").click()
    assert settled(panel).view.result.finding == expected["outlook"].finding


def test_a_saved_proposal_changes_no_rule_and_fills_every_control_when_reopened(club):
    panel = set_k(widgets.TryReform(), 30, "2020-01-01")
    panel.reform.conversion["shift"].value = 100
    control(panel, "All rules").value = True
    panel.reform.editor.controls["floor"].switch.value = True
    save(panel)
    assert club.rules == ELO.amend(k=37)

    reform = (panel := widgets.TryReform()).reform
    assert (reform.effective.value, control(reform, "Add to every rating").value) == ("2020-01-01", 100)
    assert {key: field.setting for key, field in reform.editor.controls.items()} == {
        "k": 30,
        "expectation": "logistic",
        "floor": 1000,
    }
    assert ratings(panel)["Ann"] == (1518.5, 1618.5)
    reform.conversion["shift"].value = 50
    assert ratings(panel)["Ann"] == (1518.5, 1568.5)


def test_a_new_day_gives_a_new_title_and_does_not_pass_to_the_next_reform(club):
    club.save_proposal(club.rules.amend(k=10))
    club.save_proposal(club.rules.amend(k=30, effective="2020-01-01").titled("From the twenties"))
    panel = widgets.TryReform()
    assert "From the twenties" in panel.view.view.result.title
    panel.reform.effective.value = "2027-01-01"
    assert "K = 30 from 1 January 2027" in panel.view.view.result.title and ratings(panel)["Cid"][1] == 1518.5
    panel.reform.choice.label = "Saved: Elo: K = 10"
    assert panel.reform.effective.value == "" and ratings(panel)["Ann"] == (1518.5, 1505)


@pytest.mark.parametrize(
    ("answer", "kept"), [("Replace it", {"Faster": 50}), ("Keep both", {"Faster": 45, "Elo: K = 50": 50})]
)
def test_a_users_title_goes_to_other_rules_only_after_asking(club, answer, kept):
    panel = save(set_k(save(set_k(widgets.TryReform(), 45), "Faster"), 50))
    assert [proposal.book["k"] for proposal in club.proposals] == [45]
    control(panel.saving, answer).click()
    save(panel)
    assert {str(proposal.book.label): proposal.book["k"] for proposal in club.proposals} == kept


def test_a_proposal_is_a_difference_from_whatever_is_adopted_later(club):
    panel = save(set_k(widgets.TryReform(), 45))
    club.adopt(club.rules.amend(start=1000))
    assert ratings(widgets.TryReform())["Ann"] == (1018.5, 1022.5)
    panel.adopt.adopt.click()
    assert (club.rules["k"], club.rules["start"]) == (45, 1000)


def test_a_page_that_is_come_back_to_catches_up_with_what_another_has_adopted(club):
    panel = set_k(widgets.TryReform(), 45)
    club.adopt(club.rules.amend(k=40))
    panel.catch_up()
    assert "K: 40 → 45" in shown(panel.reform) and "K = 40" in shown(panel.results)


def test_a_reform_of_the_plain_book_is_a_change_to_the_rules_in_force(club):
    panel = widgets.TryReform(ELO.amend(k=45, effective="2020-01-01"))
    assert (ratings(panel)["Ann"], ratings(panel)["Cid"]) == ((1518.5, 1518.5), (1518.5, 1522.5))
    panel.reform.choice.label = "Sonas's proposal of 2002"
    assert str(panel.reform.book.label) == "Sonas's proposal of 2002"
    assert "Sonas" not in str(set_k(panel, 30).reform.book.label)
    control(panel, "Back to the rules in force").click()
    assert panel.reform.book == club.rules and panel.reform.editor.controls["k"].field.value == 37


def test_a_club_can_go_back_to_a_k_that_it_once_had(club):
    club.approve(by="Commission", on="2026-03-31")
    club.adopt(club.rules.amend(k=45, effective="2026-04-01"))
    save(set_k(widgets.TryReform(), 30))
    adopt = save(set_k(widgets.TryReform(), 37)).adopt
    adopt.effective.value = "2026-06-01"
    adopt.adopt.click()
    assert [club.rules.values_on(date(2026, month, 1))["k"] for month in (3, 5, 6)] == [37, 45, 37]


def test_a_removed_proposal_can_be_brought_back_on_another_day(club):
    control(save(set_k(widgets.TryReform(), 45), "Faster").saving, "Remove this proposal").click()
    panel = widgets.TryReform()
    assert (club.proposals, panel.reform.book) == ([], club.rules)
    control(panel.saving, "Bring back “Faster”").click()
    assert (len(club.proposals), panel.saving.title.value, ratings(panel)["Ann"]) == (1, "Faster", (1518.5, 1522.5))


def test_side_by_side_has_each_reform_once_also_under_one_title(club):
    for k in (10, 50):
        club.save_proposal(club.rules.amend(k=k).titled("Plan"))
    panel = widgets.TryReform()
    view = detail(panel, "Other reforms", "Side by side")
    for box in panel.others.boxes.values():
        box.value = box.description == "Plan"
    table, bars = view.result.table, view.chart.figure["data"]
    assert [trace["name"] for trace in bars] == list(map(str, table["book"].unique())) == ["Plan", "Plan (2)"]
    assert [y for trace in bars for y in trace["y"]] == pytest.approx(table["mean_change"].tolist())


def test_a_rule_in_python_can_be_tried_but_is_not_saved_or_adopted(club):
    panel = widgets.TryReform(club.rules.adjust("Gift", lambda table: 4))
    panel.day.value = "2019-12-31"
    assert ratings(panel)["Ann"] == (1518.5, 1522.5)
    save(panel).adopt.adopt.click()
    assert "Python" in shown(panel.saving) and "Python" in shown(panel.adopt)
    assert (club.proposals, club.rules) == ([], ELO.amend(k=37))


def test_adopt_proposes_the_day_after_the_last_approval(club):
    club.approve(by="Commission", on="2026-03-31")
    panel = save(set_k(widgets.TryReform(), 45), "Faster")
    assert panel.adopt.effective.value == "2026-04-01"
    panel.adopt.adopt.click()
    assert [club.rules.values_on(date(2026, *day))["k"] for day in ((3, 31), (4, 1))] == [37, 45]
    assert club.adoptions[-1].reason == "Faster" and "Adopted" in shown(panel.adopt)
    assert panel.reform.book == widgets.TryReform().reform.book == club.rules


def test_backdating_first_shows_who_moves_and_only_that_is_adopted(club):
    club.approve(by="Commission", on="2026-03-31")
    adopt = (panel := set_k(widgets.TryReform(), 45)).adopt
    adopt.effective.value = "2020-01-01"
    adopt.adopt.click()
    assert dict(adopt.moved.frame[["player", "change"]].values) == {"Cid": 4, "Dan": -4} and club.rules["k"] == 37
    set_k(panel, 47)
    assert adopt.backdating.layout.display == "none"
    adopt.backdate.click()
    assert adopt.moved.frame["change"].max() == 5 and club.rules["k"] == 37
    adopt.backdate.click()
    assert club.rules == ELO.amend(k=37).amend(k=47, effective="2020-01-01")


def test_a_second_club_has_its_own_rules_and_proposals(club, workspace):
    save(set_k(widgets.TryReform(), 45))
    (other := Registers(workspace).start("Other")).add(HEAD + "2026-03-14,Cup,Eve,Fay,1-0")
    panel = widgets.TryReform()
    panel.results.select(other)
    assert ratings(panel)["Eve"] == (1510, 1510)
    set_k(panel, 10).adopt.adopt.click()
    assert (club.rules["k"], other.rules["k"], other.proposals) == (37, 10, [])


def test_a_pin_goes_to_one_document_and_says_where_it_came_from(club):
    panel = set_k(widgets.TryReform(), 45)
    panel.day.value = "2026-06-30"
    panel.view.view.pin.click()
    detail(set_k(panel, 50), "Who gains", "Old rule and new").pin.click()
    [proposal] = club.proposals
    first, second = (pin.made_from for pin in club.pins(proposal).pins)
    assert all(part in first for part in ("2 games", "K = 37", "K = 45", "30 June 2026"))
    assert all(part in second for part in ("2 games", "K = 37", "K = 50", "30 June 2026")) and not club.pins().pins
    panel.view.view.pinning.document.label = "For the rating list"
    panel.view.view.pin.click()
    assert (len(club.pins().pins), len(club.pins(proposal).pins)) == (1, 2)


def test_a_sample_is_not_written_to_and_its_pins_reach_no_register(club, workspace):
    panel = widgets.TryReform()
    panel.results.choice.value = "hand"
    before = files(workspace / "results")
    save(panel).adopt.adopt.click()
    panel.view.view.pin.click()
    assert panel.saving.notice.error and panel.adopt.notice.error and files(workspace / "results") == before
    assert "invented" in Registers(workspace).loose_pins.pins[0].made_from.lower()
    assert "invented" in shown(panel.view).lower()


def test_a_readers_own_history_and_book_stand_in_for_the_register(club):
    history = rk.read_history(HEAD + "2026-03-14,Cup,Eve,Fay,1-0")
    given = {"history": history, "book": ELO.amend(k=10)}
    assert ratings(set_k(widgets.TryReform(**given), 12))["Eve"] == (1505, 1506)
    for page in PAGES:
        results = getattr(widgets, page)(**given).results
        assert results.history is history and results.rules["k"] == 10


def test_a_fault_is_in_the_pages_own_words_with_its_own_row_number(club):
    panel = set_k(widgets.TryReform(), 40)
    control(panel, "All rules").value = True
    bands = panel.reform.editor.controls["k_bands"]
    bands.switch.value = True
    bands.field.paste("From\tK\r\n1 600\t20\r\n\t\r\n1000\tmany\r\n")
    assert shown(panel).count("“K by rating”, row 3") == 1 and panel.view.view.result is None
    bands.field.paste("12,5", 2, 1)
    assert ratings(panel)["Ann"] == (1518.5, 1506.25) and "“K” has no effect while “K by rating”" in shown(panel)


def test_a_formula_books_values_are_sliders(club):
    lines = {"change": "pace * (score - LOGISTIC(gap))"}
    club.adopt(rk.load_rules("formula").rewrite(values={"pace": 30}, game=lines))
    panel = widgets.TryReform()
    panel.reform.editor.controls["pace"].field.value = 40
    assert ratings(save(panel))["Ann"] == (1515, 1520)
    assert widgets.TryReform().reform.editor.controls["pace"].field.value == 40


def test_choose_k_starts_from_the_rules_in_force_and_its_best_is_tried_and_adopted(big_club):
    big_club.save_proposal(big_club.rules.amend(k=45).titled("A trial"))
    panel = settled(widgets.ChooseK())
    losses = panel.view.result.table.set_index("k")["log_loss"]
    assert losses[99] == pytest.approx(rk.quality(rk.replay(big_club.history, ELO.amend(k=99))).table["log_loss"][0])
    assert "A trial" not in shown(panel) + str(panel.view.chart.figure)
    control(panel, "Try it as a reform").click()
    assert control(panel, "K: the most that one game can move a rating").value == losses.idxmin() != 99
    assert (big_club.rules["k"], len(big_club.proposals)) == (99, 1)
    control(panel, "Back").click()
    control(panel, "Adopt it").value = True
    control(panel, "Adopt").click()
    assert (big_club.rules["k"], big_club.rules.fitted_until) == (losses.idxmin(), None)
    assert "Adopted" in shown(next(widget for widget in inside(settled(panel)) if isinstance(widget, Adopt)))
    panel.second.value = "advantage"
    assert settled(panel).view.chart.figure["data"][0]["type"] == "heatmap"


def test_in_the_app_a_made_table_goes_to_try_a_reform_by_the_address(club, workspace, monkeypatch):
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/0.5")
    panel, sent = widgets.TableOrCurve(), []
    monkeypatch.setattr(panel.page, "go", sent.append)
    made = panel.go_to("Make a table")
    control(made, "Try it as a reform").click()
    (workspace / "settings.json").write_text('{"results": "hand"}')  # as another tab might
    monkeypatch.setenv("QUERY_STRING", urlsplit(sent[0]).query)
    there = widgets.TryReform()
    assert there.results.register.folder == club.folder and there.reform.book["k"] == 37
    assert there.reform.book["expectation"] == tuple(map(tuple, made.result.table[["gap_from", "percent"]].values))


def test_a_table_is_pasted_added_to_saved_and_offered_again(club):
    panel = widgets.TableOrCurve()
    assert "gap of 560, by 1.83" in shown(panel.view)
    panel.grid.paste("0\t50\n100\t40")
    assert "cannot fall" in shown(panel.view)
    panel.grid.paste("0\t50\n100\t64\n200\t76%\n")
    panel.grid.value = [*panel.grid.value, ["50", "57,5"]]
    save(panel, "Ours")
    again = widgets.TableOrCurve()
    assert (again.table.label, again.rows) == ("Saved: Ours", ((0, 50), (50, 57.5), (100, 64), (200, 76)))
    assert club.proposals[0].book["k"] == 37 and club.rules["expectation"] == "logistic"
    again.curve.value = "normal"
    control(again.go_to("Make a table"), "Use it as the table").click()
    assert again.view.result.facts["differing"] == []


def test_simulate_takes_the_users_players(big_club):
    panel = widgets.Simulate()
    panel.sizes["years"].value, panel.sizes["runs"].value, panel.source.value = 2, 2, "own"
    assert settled(panel).view.result.table["year"].max() == 2


def drawn_as_a_browser_does(slider):
    """A browser reports the step that is nearest to a slider's value as soon as it draws it."""
    slider.set_state({"value": slider.min + round((slider.value - slider.min) / slider.step) * slider.step})


def open_folds(panel):
    while closed := [widget for widget in inside(panel) if isinstance(widget, w.ToggleButton) and not widget.value]:
        closed[0].value = True
    for widget in inside(panel):
        if isinstance(widget, Slider | w.IntSlider):
            drawn_as_a_browser_does(widget)


def every_view(panel):
    for title in panel.makers:
        tab = panel.go_to(title)
        for name in tab.makers if isinstance(tab, Details) else ():
            tab.choice.value = name
            yield settled(tab).view
        if isinstance(tab, View):
            yield tab.wait() if isinstance(tab, LongView) else tab


@pytest.mark.parametrize("page", PAGES)
def test_every_view_opens_in_russian_on_a_result_that_downloads_and_pins(page, workspace, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", "ru")
    for view in every_view(getattr(widgets, page)()):
        assert view.notice.error is None and not re.search("[a-z]{4}_", shown(view))
        view.pin.click()
        assert Registers(workspace).loose_pins.pins[-1].shown.title == str(view.result.title)
        for download in view.downloads.values():
            assert download.layout.display == "none" or len(download.make()[1]) > 20


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("book", rk.BOOKS)
def test_opening_every_fold_and_tab_changes_no_file_and_no_figure(book, page, workspace):
    register = Registers(workspace).start("Club")
    games = (f"2026-03-{day + 1:02},Cup,P{day % 5},P{(day + 1 + day % 3) % 5},{'10'[day % 2]}" for day in range(20))
    rows = (f"{game},{game[-1]},{1 - int(game[-1])},1,10,cup" for game in games)
    register.add("\n".join([HEAD.strip() + ",score1,score2,length,importance,category", *rows]))
    register.adopt(book)
    panel = getattr(widgets, page)()
    if page == "Simulate":
        panel.sizes["years"].value, panel.sizes["runs"].value, panel.sizes["players"].value = 1, 2, 20
    first = next(every_view(panel))
    before = files(workspace), shown(first.words), shown(first.notice), panel.shown_books, first.chart.figure
    for view in every_view(panel):
        open_folds(panel)
        assert isinstance(view.notice.error, rk.InputError | None), view.notice.value
    first = next(every_view(panel))
    assert (files(workspace), shown(first.words), shown(first.notice), panel.shown_books, first.chart.figure) == before


def test_a_draft_is_printed_on_a_sample_where_nothing_can_be_saved(workspace):
    panel = widgets.TryReform(ELO.amend(k=32), history=rk.sample("hand"), book=ELO)
    clerking.fill(panel, "Print a draft", True)
    name, words = clerking.download(panel, "HTML")
    assert name == "DRAFT Invented results Proposal.html" and "K = 32" in words and "Who gains" in words
    clerking.press(panel, "Back to the rules in force")
    with pytest.raises(rk.InputError, match="Change one of them first"):
        clerking.download(panel, "HTML")

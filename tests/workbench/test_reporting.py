"""From a result on any page to the signed paper."""

import io
import zipfile
from itertools import chain

import ipywidgets as w
import openpyxl
import plotly.express as px
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.approvals.findings.blocks import Picture
from ratingkit.history import Upload
from ratingkit.register.registers import Registers
from ratingkit.reports.writing import FORMATS
from ratingkit.study.pictures import chart_png
from ratingkit.study.printing.support import unprinted_options
from ratingkit.study.samples import SAMPLES
from ratingkit.workbench.widgets.parts import Chart, PagedTable
from ratingkit.workbench.widgets.visit import current_visit
from tests.reports.test_reports import pages
from tests.workbench.clerking import (
    approve,
    boxes,
    club,
    download,
    fill,
    go_to,
    inside,
    named,
    new_tab,
    of_kind,
    one,
    pick,
    press,
    styled,
    text,
    unfold,
)
from tests.workbench.reforming import ELO, HEAD, follow, set_k
from tests.workbench.test_studying import every_view

pytestmark = pytest.mark.usefixtures("short_simulations")
MARCH = Upload("march.csv", f"{HEAD}2026-03-01,Cup,Ann,Bob,1-0\n2026-03-02,Cup,Cid,Dan,1-0".encode())
LATE = Upload("late.csv", f"{HEAD}2026-03-20,Evening,Eve,Fay,1-0".encode())
APRIL = Upload("april.csv", f"{HEAD}2026-04-02,Open,Ann,Cid,1-0".encode())
ADD = "Add to the report"
UNPRINTABLE = chart_png({"data": [{"type": "violin"}]})
ADDING = "Add", "Add the chart", "Add the table"
PAGES = [name for name in widgets.__all__ if name[0].isupper()]
BOOK_PAGES = {
    "fide": ["Chess"],
    "fshr": ["Chess"],
    "league": ["League"],
    "backgammon": ["Backgammon"],
    "capital": ["Capital"],
}
SAMPLE_PAGES = [name for name in PAGES if name not in {"ClassTournament", "Exercises", *chain(*BOOK_PAGES.values())}]
"""The pages that show whichever sample is chosen. A rule book's page shows only its own."""


def add(panel, note=""):
    unfold(panel, ADD)
    fill(panel, "A note to go with it", note)
    press(panel, "Add the table" if named(panel, "Add the table") else "Add")


def open_page(name):
    panel = getattr(widgets, name)()
    if name == "Simulate":
        unfold(panel, "The invented players")
        fill(panel, "Players", 20)
    if name == "TryReform" and panel.register.writable:
        set_k(panel, 32)
    return panel


def views_of(panel):
    """Bring each of a page's results into sight in turn, with the calculation of a player where one can be picked."""
    if isinstance(panel, widgets.Checkup):
        yield from views_of_the_checkup(panel)
        return
    for _ in every_view(panel) if boxes(panel, "columns") and hasattr(panel, "tabs") else [None]:
        if any(table.pickable for table in of_kind(panel, PagedTable)[:1]):
            pick(panel, 0)
        yield


def views_of_the_checkup(panel):
    for fold in of_kind(panel, w.ToggleButton):
        if fold.description.startswith("See the") or "more check" in fold.description:
            fold.value = True
    for check in boxes(panel, "check"):
        for button in inside(check, w.Button):
            if button.description in ("By year", "Details"):
                button.click()
                yield
    yield


def check_that_all_print(dossier, folder):
    pins = dossier.pins
    assert len(pins) > 20
    for pin in pins:
        assert pin.shown.finding or pin.shown.table
        if pin.shown.chart:
            assert unprinted_options(pin.shown.chart) == []
            assert Picture(pin.shown.chart).png() != UNPRINTABLE, pin.shown.title
    approval = rk.approve(rk.replay(rk.sample("hand"), ELO), "Board", folder / "all.zip", dossier)
    titles = ["".join(f"{number}. {pin.shown.title}".split()) for number, pin in enumerate(pins, 1)]
    for kind in FORMATS:
        printed = "".join("".join(pages(rk.report(approval, folder / f"all.{kind}"))).split())
        assert [title for title in titles if title not in printed] == [], kind


def test_on_a_tiny_club_every_button_that_adds_a_result_works_and_all_of_them_print(workspace):
    register = club(workspace, MARCH, book=ELO)
    for panel in map(open_page, PAGES):
        for _ in views_of(panel):
            for at in range(len(named(panel, ADD))):
                unfold(panel, ADD, at)
                for button in [button for label in ADDING for button in named(panel, label, w.Button)]:
                    if any(button in inside(result, w.Button) for result in boxes(panel, "result")):
                        button.click()
                        assert "Added" in " ".join(styled(panel, "done")), text(panel)
                one(panel, ADD, at).value = False
    gathered = Registers(workspace).loose_pins
    for document in (None, *register.proposals):
        for pin in register.pins(document).pins:
            gathered.take(pin)
    check_that_all_print(gathered, workspace)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_view_of_a_sample_prints_in_every_format(sample, workspace):
    current_visit().choose(sample)
    results = {}
    for panel in map(open_page, [*SAMPLE_PAGES, *BOOK_PAGES.get(sample, ())]):
        for _ in views_of(panel):
            assert [error for error in panel.view.errors if not isinstance(error, rk.InputError)] == []
            results |= {(str(result.title), name): result for name, result in panel.results.items()}
    dossier = rk.Dossier(workspace / "all")
    for result in results.values():
        dossier.pin(result)
    check_that_all_print(dossier, workspace)


def test_an_answer_with_no_table_prints(tmp_path):
    dossier = rk.Dossier(tmp_path / "dossier")
    dossier.pin(rk.answer("Is it fair?", "We cannot tell."))
    dossier.pin(rk.answer("Who?", "Nobody.", {"player": []}))
    dossier.pin(px.pie(names=["North", "South"], values=[3, 1]))
    approval = rk.approve(rk.replay(rk.sample("hand"), ELO), "Board", tmp_path / "a.zip", dossier)
    for kind in FORMATS:
        assert "We cannot tell." in " ".join(pages(rk.report(approval, tmp_path / f"r.{kind}")))


def test_a_figure_of_ones_own_is_kept_as_the_browser_drew_it_or_else_refused(workspace):
    register = club(workspace, MARCH)
    panel = widgets.show(px.violin(y=[1, 2, 3]))
    unfold(panel, ADD)
    press(panel, "Add the chart")
    assert "cannot be printed without a browser" in styled(panel, "error")[0]
    assert register.pins().pins == []
    drawn = chart_png({"data": [{"x": [1, 2], "y": [2, 1]}], "layout": {}})
    [chart] = of_kind(panel, Chart)
    assert chart.pictured
    chart._handle_custom_msg("picture", [drawn])
    press(panel, "Add the chart")
    report = rk.report(register.approve("Board"), workspace / "list.docx")
    assert zipfile.ZipFile(report).read("word/media/image1.png") == drawn


def test_a_late_game_makes_a_pinned_list_stale_and_update_mends_it(workspace):
    register = club(workspace, MARCH)
    add(widgets.RateAndReconcile(), "As it stands")
    register.add(LATE)
    with pytest.raises(rk.Question, match="1 item in the report is out of date"):
        register.approve("Board")
    panel = widgets.ApproveAndReport()
    go_to(panel, "3. Approve")
    assert not named(panel, "Approve")
    press(panel, "Update")
    approve(panel)
    [pin] = register.last_list.pins
    assert pin.note == "As it stands"
    assert sorted(row[1] for row in pin.shown.table.rows) == ["Ann", "Bob", "Cid", "Dan", "Eve", "Fay"]


@pytest.mark.parametrize(("button", "rows"), [("Update", [6]), ("Remove", []), ("Keep it as it is", [4])])
def test_a_list_that_was_pinned_in_python_is_caught_too(workspace, button, rows):
    register = club(workspace, MARCH)
    register.pins().pin(register.run())
    register.annotate("A note is never stale.")
    register.add(LATE)
    panel = widgets.ApproveAndReport()
    go_to(panel, "3. Approve")
    press(panel, button)
    approve(panel)
    assert [len(pin.shown.table.rows) for pin in register.last_list.pins if pin.shown.table] == rows
    printed = pages(rk.report(register.last_list, workspace / "list.html"))[0]
    assert ("before the latest changes" in printed) == (rows == [4])


def test_a_proposals_result_is_updated_with_what_was_chosen_when_it_was_added(workspace):
    register = club(workspace, MARCH, book=ELO)
    reform = set_k(widgets.TryReform(), 60)
    unfold(reform, "Every player")
    add(reform)
    set_k(reform, 10)
    register.add(APRIL)
    [proposal] = register.proposals
    with pytest.raises(rk.Question, match="out of date"):
        register.approve_paper(register.draft_of(rk.assess(register.history, ELO, proposal.book), proposal), "Board")
    press(widgets.ApproveAndReport(), "Update")
    [pin] = register.pins(proposal).pins
    # Ann has won twice against equals, which makes a whole K.
    assert pin.shown.table.rows[0][:3] == ["Ann", "1520", "1560"]
    assert register.stale_pins(proposal) == []


def test_an_event_that_is_left_for_later_makes_a_pinned_list_stale(workspace):
    register = club(workspace, MARCH, LATE, book=ELO.amend(period="event"))
    add(widgets.RateAndReconcile())
    with pytest.raises(rk.Question, match="out of date"):
        register.approve("Board", unfinished=["Evening"])
    panel = widgets.ApproveAndReport()
    go_to(panel, "No, some are still going on")
    go_to(panel, "3. Approve")
    press(panel, "Update")
    approve(panel)
    [pin] = register.last_list.pins
    assert {row[1] for row in pin.shown.table.rows if "1510" in row} == {"Ann", "Cid"}


def test_a_pinned_list_is_judged_by_what_it_shows(workspace):
    register = club(workspace, MARCH, APRIL)
    earlier = register.run()
    march = register.pins().pin(register.run("2026-03-31"), title="March")
    register.add(Upload("more.csv", f"{HEAD}2026-04-15,Blitz,Bob,Dan,1-0".encode()))
    april = register.pins().pin(earlier, title="April")
    assert register.stale_pins() == [april]
    assert register.pins().update(april, register.run()).shown.title == "April"
    assert register.stale_pins() == []
    register.add(LATE)
    assert march in register.stale_pins()


def test_other_rules_make_a_proposals_pins_stale_even_if_they_begin_later(workspace):
    register = club(workspace, MARCH, book=ELO)
    proposal = register.save_proposal(ELO.amend("2030-01-01", k=30))
    pin = register.pins(proposal).pin(rk.compare(register.history, ELO, proposal.book))
    register.save_proposal(proposal.book.titled("Faster"), proposal)
    assert register.stale_pins(proposal) == []
    register.save_proposal(ELO.amend("2030-01-01", k=50), proposal)
    assert register.stale_pins(proposal) == [pin]


def test_what_is_added_after_an_approval_goes_to_the_next_list_and_is_not_stale(workspace):
    register = club(workspace, MARCH)
    register.approve("Board")
    add(widgets.RateAndReconcile(), "For April")
    panel = widgets.ApproveAndReport()
    fill(panel, "Note", "Also for April")
    press(panel, "Add the note")
    register.add(APRIL)
    assert [pin.note for pin in register.approve("Board").pins] == ["For April", "Also for April"]
    assert register.pins("2026-03-31").pins == []


def test_but_while_the_approved_list_needs_correcting_it_goes_to_the_correction(workspace):
    register = club(workspace, MARCH)
    register.approve("Board")
    register.add(LATE)
    add(widgets.RateAndReconcile(), "Why it changed")
    assert [pin.note for pin in register.approve("Board", "2026-03-31").pins] == ["Why it changed"]


def test_the_link_under_an_added_result_opens_its_proposal(workspace, monkeypatch):
    club(workspace, MARCH, book=ELO)
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/1")
    new_tab()
    reform = set_k(widgets.TryReform(), 60)
    add(reform)
    assert follow(reform, "See it in “Approve and report”", monkeypatch) == "Approve and report.ipynb"
    panel = widgets.ApproveAndReport()
    assert styled(panel, "headline") == ["The proposal “Elo: K = 60” is a draft."]
    assert "1. Who gains and who loses?" in text(panel)


def test_leaving_out_the_names_says_which_results_still_have_them(workspace):
    club(workspace, MARCH, book=ELO)
    reform = set_k(widgets.TryReform(), 60)
    unfold(reform, "Every player")
    add(reform)
    panel = widgets.ApproveAndReport()
    go_to(panel, "3. Approve")
    assert "still name players" not in text(panel)
    fill(panel, "With the names of players", False)
    assert "still name players: " in text(panel)


def main_buttons(panel):
    return [button.description for button in of_kind(panel, w.Button) if "rk-main" in button._dom_classes]


def test_one_main_button_leads_from_the_draft_to_the_website(workspace):
    register = club(workspace, MARCH)
    register.add("player,rating,town,birth_year\nAnn,1500,Tver,1990", kind="players")
    panel = widgets.ApproveAndReport()
    assert (styled(panel, "headline"), main_buttons(panel)) == (
        ["The list of 31 March 2026 is a draft."],
        ["Next: approve"],
    )
    press(panel, "Next: approve")
    assert main_buttons(panel) == ["Approve"]
    approve(panel)
    assert (styled(panel, "headline"), main_buttons(panel)) == (
        ["The list of 31 March 2026 is approved."],
        ["Next: print and publish"],
    )
    press(panel, "Next: print and publish")
    unfold(panel, "Publish more than names, ratings and games")
    fill(panel, "town", True)
    name, content = download(panel, "The website, ZIP")
    index = zipfile.ZipFile(io.BytesIO(content)).read("index.html").decode()
    assert name == "Club 2026-03-31 Rating list website.zip"
    assert ("Tver" in index, ">1990" in index) == (True, False)
    register.add(LATE)
    assert styled(widgets.ApproveAndReport(), "headline") == [
        "The list of 31 March 2026 was approved, but its ratings have changed since."
    ]


def test_next_month_an_approved_proposal_is_still_approved_and_is_the_one_to_download(workspace):
    register = club(workspace, MARCH, book=ELO)
    register.save_proposal(ELO.amend(k=30).titled("Faster"))
    panel = widgets.ApproveAndReport()
    fill(panel, "Document", "Proposal: Faster")
    approve(panel)
    register.add(APRIL)
    register.approve("Board")
    panel = widgets.ApproveAndReport()
    assert styled(panel, "headline") == ["The proposal “Faster” was approved, and the results have changed since."]
    go_to(panel, "4. Download")
    assert one(panel, "Approval").label.startswith("Faster · Reform proposal of 2 March 2026")


def test_an_adopted_proposal_stays_approved_and_keeps_its_evidence(workspace):
    register = club(workspace, MARCH, book=ELO)
    proposal = register.save_proposal(ELO.amend(k=30).titled("Faster"))
    register.pins(proposal).pin(rk.compare(register.history, ELO, proposal.book))
    panel = widgets.ApproveAndReport()
    fill(panel, "Document", "Proposal: Faster")
    approve(panel)
    register.adopt(ELO.amend("2026-04-01", k=30))
    register.adopt(register.rules.amend("2026-05-01", k=10))
    panel = widgets.ApproveAndReport()
    assert styled(panel, "headline") == ["The proposal “Faster” is approved and adopted."]
    assert [book["k"] for book in panel.books] == [20, 30]
    go_to(panel, "3. Approve")
    assert named(panel, "Approve", w.Button) == []
    assert register.stale_pins(proposal) == []


@pytest.mark.parametrize(("later", "first_day"), [((), "2026-04-01"), ((APRIL,), "2026-05-01")])
def test_an_approved_proposal_is_adopted_where_it_was_approved(workspace, later, first_day):
    register = club(workspace, MARCH, book=ELO)
    register.approve("Board")
    register.save_proposal(ELO.amend(k=30).titled("Faster"))
    panel = widgets.ApproveAndReport()
    fill(panel, "Document", "Proposal: Faster")
    approve(panel, "7")
    for upload in later:
        register.add(upload)
        register.approve("Board")
    panel = widgets.ApproveAndReport()
    assert "The rules have not changed yet." in text(panel)
    press(panel, "Next: adopt")
    assert "The change was tried on all past games. It begins later" in text(panel)
    press(panel, "Adopt")
    assert ("on today's results" in text(panel)) == bool(later)
    assert f"Current rules: {register.rules.label}." in text(panel)
    assert register.rules.timeline == ELO.amend(first_day, k=30).timeline
    assert register.adoptions[-1].reason == "decision no. 7"
    assert named(panel, "Adopt these rules") == []
    assert styled(panel, "headline") == ["The proposal “Faster” is approved and adopted."]


@pytest.mark.parametrize(("tried", "is_told"), [("2026-03-02", True), ("2026-04-01", False), ("2026-06-01", False)])
def test_the_form_says_when_it_offers_a_later_day_than_the_proposals_own(workspace, tried, is_told):
    club(workspace, MARCH, book=ELO).approve("Board")
    panel = widgets.TryReform(ELO.amend(tried, k=30))
    unfold(panel, "Adopt these rules")
    assert ("It begins later" in text(panel)) == is_told
    assert ("The change was tried from 2 March 2026." in text(panel)) == is_told


def test_two_proposals_of_one_meeting_are_adopted_each_with_its_own_words(workspace):
    register = club(workspace, MARCH, book=ELO)
    register.save_proposal(ELO.amend(k=30).titled("Faster"))
    register.save_proposal(ELO.amend(cap=300).titled("Capped"))
    panel = widgets.ApproveAndReport()
    for title in ("Faster", "Capped"):
        fill(panel, "Document", f"Proposal: {title}")
        approve(panel)
        fill(panel, "Decision or reason", f"For {title}")
    for title in ("Faster", "Capped"):
        fill(panel, "Document", f"Proposal: {title}")
        unfold(panel, "Adopt these rules")
        press(panel, "Adopt")
    assert (register.rules["k"], register.rules["cap"]) == (30, 300)
    assert [adoption.reason for adoption in register.adoptions[-2:]] == ["For Faster", "For Capped"]


def test_a_proposal_of_a_monthly_book_is_compared_at_the_months_end_and_can_be_approved(workspace):
    register = club(workspace, MARCH, book=ELO)
    register.approve("Board")
    register.save_proposal(rk.load_rules("glicko2").titled("Glicko"))
    trying = widgets.TryReform("glicko2")
    assert [str(run.on) for run in trying.assessment.runs] == ["2026-03-31"] * 2
    panel = widgets.ApproveAndReport()
    fill(panel, "Document", "Proposal: Glicko")
    approve(panel)
    assert styled(panel, "headline") == ["The proposal “Glicko” is approved."]
    unfold(panel, "Adopt these rules")
    press(panel, "Adopt")
    assert "would move 4 approved ratings" in text(panel)
    assert "Let them begin" not in text(panel)


def test_a_proposal_that_was_adopted_first_is_compared_with_the_rules_before_it(workspace):
    register = club(workspace, MARCH, book=ELO)
    register.adopt(register.save_proposal(ELO.amend(k=30).titled("Faster")))
    panel = widgets.ApproveAndReport()
    fill(panel, "Document", "Proposal: Faster")
    assert styled(panel, "headline") == ["The proposal “Faster” is adopted, and its report is not approved."]
    approve(panel)
    approved = rk.verify(register.chain.approvals[-1].path).result
    assert [run.ratings["rating"].max() for run in approved.runs] == [1510, 1515]


def test_starts_next_step_opens_the_list_and_not_the_proposal_that_was_open_last(workspace, monkeypatch):
    club(workspace, MARCH, book=ELO).save_proposal(ELO.amend(k=30).titled("Faster"))
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/1")
    new_tab()
    fill(widgets.ApproveAndReport(), "Document", "Proposal: Faster")
    assert follow(widgets.Start(), "Approve and report", monkeypatch) == "Approve and report.ipynb"
    assert styled(widgets.ApproveAndReport(), "headline") == ["The list of 31 March 2026 is a draft."]


def test_a_list_can_be_printed_without_its_calculation(workspace):
    club(workspace, MARCH, book=ELO).approve("Board")
    panel = widgets.ApproveAndReport()
    go_to(panel, "4. Download")
    assert "Each player's calculation" in download(panel, "HTML")[1]
    fill(panel, "With each player's calculation, which is long", False)
    short = download(panel, "HTML")[1]
    assert "Each player's calculation" not in short
    assert "Ann" in short
    assert openpyxl.load_workbook(io.BytesIO(download(panel, "XLSX")[1])).sheetnames == ["Report", "The list"]


def test_the_health_report_has_the_days_that_were_chosen_on_the_checkup(workspace):
    register = club(workspace, MARCH, APRIL, book=ELO)
    checkup = widgets.Checkup()
    unfold(checkup, "Other years")
    fill(checkup, "Look at games up to", "2026-03-15")
    panel = widgets.ApproveAndReport()
    fill(panel, "Document", "Health report")
    approve(panel)
    assert styled(panel, "headline") == ["The health report is approved."]
    assert register.chain.approvals[0].record.options["until"] == "2026-03-15"

"""Try a reform on a club's own results, driven through its controls."""

import re
from datetime import date

import ipywidgets as w
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.register.registers import Registers
from ratingkit.study.samples import SAMPLES
from ratingkit.workbench.widgets.parts import PagedTable
from tests.workbench.clerking import (
    box,
    come_back,
    download,
    fill,
    go_to,
    named,
    new_tab,
    of_kind,
    one,
    paste,
    press,
    saved_file,
    slide,
    styled,
    text,
    unfold,
)
from tests.workbench.reforming import (
    ELO,
    HEAD,
    UNCHANGED,
    K,
    adopt,
    cards,
    charts,
    chosen,
    detail,
    files,
    headline,
    ratings,
    reloaded,
    save,
    set_k,
    small_club,
    unchanged_ratings,
)

BACKDATE = "Backdate, and change these ratings"
FLOOR = "Lowest possible rating"
SHIFT = "Add to every rating"
START = "Starting rating"


@pytest.fixture
def club(workspace):
    return small_club(workspace)


def convert(panel, shift):
    unfold(panel, "Convert all ratings once")
    fill(panel, SHIFT, shift)
    return panel


def add_to_report(panel, button="Add the chart", report=None):
    unfold(panel, "Add to the report")
    if report:
        fill(panel, "Which report", report)
    press(panel, button)


def moved(panel):
    """The change of each rating that backdating would move. Its table is on the left, before the results."""
    return dict(of_kind(panel, PagedTable)[0].frame[["player", "change"]].values)


def test_a_club_on_k_37_tries_45_from_2020_against_37(club):
    panel = set_k(widgets.TryReform(), 45, "2020-01-01")
    assert ratings(panel)["Ann"] == (1518.5, 1518.5)
    assert ratings(panel)["Cid"] == (1518.5, 1522.5)
    assert styled(panel, "change") == ["K: 37 → 45 from 1 January 2020"]


def test_a_club_opens_on_its_own_rules_and_a_sample_on_four_answers(club):
    panel = widgets.TryReform()
    assert panel.shown_books == [club.rules, club.rules]
    assert headline(panel) == UNCHANGED
    assert cards(panel) == {}
    fill(panel, "Club", str(SAMPLES["club"]))
    expected = rk.assess(rk.sample("club"), ELO, ELO.amend(k=32)).answers
    assert list(cards(panel)) == ["Who gains", "Predictions", "Problems", "Jumps in ratings"]
    assert go_to(panel, "Who gains").finding == expected["changes"].finding
    assert go_to(panel, "Predictions").finding == expected["forecasts"].finding
    assert str(go_to(panel, "Problems").finding) == str(expected["alarms"].facts["summary"])
    assert go_to(panel, "Jumps in ratings").finding == expected["inflation"].finding


def test_a_saved_proposal_changes_no_rule_and_fills_every_control_when_reopened(club, workspace):
    panel = convert(set_k(widgets.TryReform(), 30, "2020-01-01"), 100)
    unfold(panel, "All rules")
    fill(panel, FLOOR, True)
    save(panel)
    assert club.rules == ELO.amend(k=37)

    for draft in (workspace / "drafts").iterdir():
        draft.unlink()  # the proposal alone has to fill the controls
    panel = reloaded(panel)
    typed = [box(panel, label).value for label in ("In force from", SHIFT, K, FLOOR)]
    assert typed == ["2020-01-01", "100", "30", "1000"]
    assert chosen(panel, "Expected score comes from") == "Elo's usual curve"
    assert ratings(panel)["Ann"] == (1518.5, 1618.5)
    fill(panel, SHIFT, 50)
    assert ratings(panel)["Ann"] == (1518.5, 1568.5)


def test_a_new_day_gives_a_new_title_and_does_not_pass_to_the_next_reform(club):
    club.save_proposal(club.rules.amend(k=10))
    club.save_proposal(club.rules.amend(k=30, effective="2020-01-01").titled("From the twenties"))
    panel = widgets.TryReform()
    assert "From the twenties" in detail(panel, "Who gains", "Every player").title
    fill(panel, "In force from", "2027-01-01")
    assert "K = 30 from 1 January 2027" in panel.view.result.title
    assert ratings(panel)["Cid"][1] == 1518.5
    fill(panel, "Start from", "Saved: Elo: K = 10")
    assert box(panel, "In force from").value == ""
    assert ratings(panel)["Ann"] == (1518.5, 1505)


@pytest.mark.parametrize(
    ("answer", "kept"), [("Replace it", {"Faster": 50}), ("Keep both", {"Faster": 45, "Elo: K = 50": 50})]
)
def test_a_users_title_goes_to_other_rules_only_after_asking(club, answer, kept):
    panel = save(set_k(save(set_k(widgets.TryReform(), 45), "Faster"), 50))
    assert [proposal.book["k"] for proposal in club.proposals] == [45]
    press(panel, answer)
    save(panel)
    assert {str(proposal.book.label): proposal.book["k"] for proposal in club.proposals} == kept


def test_a_proposal_is_a_difference_from_whatever_is_adopted_later(club):
    panel = save(set_k(widgets.TryReform(), 45))
    unfold(panel, "Adopt these rules")
    club.adopt(club.rules.amend(start=1000))
    assert ratings(reloaded(panel))["Ann"] == (1018.5, 1022.5)
    press(panel, "Adopt")
    assert (club.rules["k"], club.rules["start"]) == (45, 1000)


def test_a_page_that_is_come_back_to_catches_up_with_what_another_has_adopted(club):
    panel = set_k(widgets.TryReform(), 45)
    club.adopt(club.rules.amend(k=40))
    come_back(panel)
    assert styled(panel, "change") == ["K: 40 → 45"]
    assert ratings(panel)["Ann"] == (1520, 1522.5)


def test_a_reform_of_the_plain_book_is_a_change_to_the_rules_in_force(club):
    panel = widgets.TryReform(ELO.amend(k=45, effective="2020-01-01"))
    assert ratings(panel)["Ann"] == (1518.5, 1518.5)
    assert ratings(panel)["Cid"] == (1518.5, 1522.5)
    fill(panel, "Start from", "Sonas's proposal of 2002")
    assert "Sonas's proposal of 2002" in detail(panel, "Who gains", "Every player").title
    assert "Sonas" not in detail(set_k(panel, 30), "Who gains", "Every player").title
    assert "Sonas" not in text(panel)
    press(panel, "Back to the current rules")
    assert panel.shown_books == [club.rules, club.rules]
    assert box(panel, K).value == "37"


def test_a_club_can_go_back_to_a_k_that_it_once_had(club):
    club.approve(by="Commission", on="2026-03-31")
    club.adopt(club.rules.amend(k=45, effective="2026-04-01"))
    panel = save(set_k(widgets.TryReform(), 30))
    adopt(save(set_k(reloaded(panel), 37)), "2026-06-01")
    assert [club.rules.values_on(date(2026, month, 1))["k"] for month in (3, 5, 6)] == [37, 45, 37]


def test_a_removed_proposal_can_be_brought_back_on_another_day(club):
    panel = save(set_k(widgets.TryReform(), 45), "Faster")
    press(panel, "Remove this proposal")
    panel = reloaded(panel)
    assert club.proposals == []
    assert headline(panel) == UNCHANGED
    unfold(panel, "Save as a proposal")
    press(panel, "Bring back “Faster”")
    assert len(club.proposals) == 1
    assert box(panel, "Title").value == "Faster"
    assert ratings(panel)["Ann"] == (1518.5, 1522.5)


def test_side_by_side_has_each_reform_once_also_under_one_title(club):
    for k in (10, 50):
        club.save_proposal(club.rules.amend(k=k).titled("Plan"))
    panel = widgets.TryReform()
    detail(panel, "Who gains", "Other reforms")
    for at in range(2):
        fill(panel, "Plan", True, at)
    table, bars = panel.view.result.table, charts(panel)[0]["data"]
    assert [trace["name"] for trace in bars] == list(map(str, table["book"].unique())) == ["Plan", "Plan (2)"]
    assert [y for trace in bars for y in trace["y"]] == pytest.approx(table["mean_change"].tolist())


def test_a_rule_in_python_can_be_tried_but_is_not_saved_or_adopted(club):
    panel = widgets.TryReform(club.rules.adjust("Gift", lambda table: 4))
    fill(panel, "Date of the list", "2019-12-31")
    assert ratings(panel)["Ann"] == (1518.5, 1522.5)
    assert "Python" in styled(save(panel), "error")[0]
    assert "Python" in styled(adopt(panel), "error")[0]
    assert (club.proposals, club.rules) == ([], ELO.amend(k=37))


@pytest.mark.parametrize(("day", "told"), [("", "2 past games"), ("2026-03-14", "1 past game"), ("2026-03-15", None)])
def test_adopt_says_how_many_past_games_it_reaches(club, day, told):
    panel = set_k(widgets.TryReform(), 45)
    unfold(panel, "Adopt these rules")
    fill(panel, "Adopt from", day)
    assert re.findall(r"\d+ past games?(?= will be rated again)", text(panel)) == ([told] if told else [])


def test_adopt_proposes_the_day_after_the_last_approval(club):
    club.approve(by="Commission", on="2026-03-31")
    panel = save(set_k(widgets.TryReform(), 45), "Faster")
    unfold(panel, "Adopt these rules")
    assert box(panel, "Adopt from").value == "2026-04-01"
    press(panel, "Adopt")
    assert [club.rules.values_on(date(2026, *day))["k"] for day in ((3, 31), (4, 1))] == [37, 45]
    assert club.adoptions[-1].reason == "Faster"
    assert "Adopted" in styled(panel, "done")[0]
    assert panel.shown_books == reloaded(panel).shown_books == [club.rules, club.rules]


def test_backdating_first_shows_who_moves_and_only_that_is_adopted(club):
    club.approve(by="Commission", on="2026-03-31")
    panel = adopt(set_k(widgets.TryReform(), 45), "2020-01-01")
    assert moved(panel) == {"Cid": 4, "Dan": -4}
    assert club.rules["k"] == 37
    earlier_button = one(panel, BACKDATE)
    set_k(panel, 47)
    assert not named(panel, BACKDATE)
    earlier_button.click()
    assert club.rules["k"] == 37
    press(panel, "Adopt")
    assert moved(panel) == {"Cid": 5, "Dan": -5}
    assert club.rules["k"] == 37
    press(panel, BACKDATE)
    assert club.rules == ELO.amend(k=37).amend(k=47, effective="2020-01-01")


def test_a_second_club_has_its_own_rules_and_proposals(club, workspace):
    save(set_k(widgets.TryReform(), 45))
    (other := Registers(workspace).start("Other")).add(HEAD + "2026-03-14,Cup,Eve,Fay,1-0")
    panel = widgets.TryReform()
    fill(panel, "Club", "Other")
    assert unchanged_ratings(panel)["Eve"] == (1510, 1510)
    adopt(set_k(panel, 10))
    assert (club.rules["k"], other.rules["k"], other.proposals) == (37, 10, [])


def test_a_result_is_added_to_one_report_and_says_where_it_came_from(club):
    panel = set_k(widgets.TryReform(), 45)
    fill(panel, "Date of the list", "2026-06-30")
    detail(panel, "Who gains", "Every player")
    add_to_report(panel)
    go_to(set_k(panel, 50), "Jumps in ratings")
    add_to_report(panel, "Add")
    [proposal] = club.proposals
    for pin, reform in zip(club.pins(proposal).pins, ("K = 45", "K = 50"), strict=True):
        for part in ("2 games", "K = 37", reform, "30 June 2026"):
            assert part in pin.made_from
    assert not club.pins().pins
    add_to_report(panel, "Add", "The rating list")
    assert (len(club.pins().pins), len(club.pins(proposal).pins)) == (1, 2)


def test_a_sample_is_not_written_to_and_its_results_reach_no_clubs_report(club, workspace):
    panel = widgets.TryReform()
    fill(panel, "Club", str(SAMPLES["hand"]))
    before = files(workspace / "results")
    assert "Only a club of your own" in styled(save(panel), "error")[0]
    assert "Only a club of your own" in styled(adopt(panel), "error")[0]
    add_to_report(panel, "Add")
    assert files(workspace / "results") == before
    assert "invented" in Registers(workspace).loose_pins.pins[0].made_from.lower()
    assert "invented" in text(panel).lower()


def test_a_readers_own_history_and_book_stand_in_for_the_clubs(club):
    history = rk.read_history(HEAD + "2026-03-14,Cup,Eve,Fay,1-0")
    assert ratings(set_k(widgets.TryReform(history=history, book=ELO.amend(k=10)), 12))["Eve"] == (1505, 1506)


def test_a_fault_is_in_the_pages_own_words_with_its_own_row_number(club):
    panel = set_k(widgets.TryReform(), 40)
    unfold(panel, "All rules")
    fill(panel, "K by rating", True)
    paste(panel, "From\tK\r\n1 600\t20\r\n\t\r\n1000\tmany\r\n")
    assert text(panel).count("“K by rating”, row 3") == 1
    assert panel.view.result is None
    paste(panel, "12,5", at=2, place=1)
    assert ratings(panel)["Ann"] == (1518.5, 1506.25)
    assert "“K” has no effect while “K by rating”" in text(panel)


def test_a_formula_books_values_are_sliders(club):
    lines = {"change": "pace * (score - LOGISTIC(gap))"}
    club.adopt(rk.load_rules("formula").rewrite(values={"pace": 30}, game=lines))
    panel = widgets.TryReform()
    slide(panel, "pace", 40)
    assert ratings(save(panel))["Ann"] == (1515, 1520)
    assert one(reloaded(panel), "pace", kind=w.FloatSlider).value == 40


def test_a_draft_is_printed_on_a_sample_where_nothing_can_be_saved(workspace):
    panel = widgets.TryReform(ELO.amend(k=32), history=rk.sample("hand"), book=ELO)
    unfold(panel, "Print a draft")
    name, words = download(panel, "HTML")
    assert name == "DRAFT Invented results Proposal.html"
    assert "K = 32" in words
    assert "Who gains" in words
    press(panel, "Back to the current rules")
    assert saved_file(panel, "HTML") == ("", b"")
    assert "Change one of them first" in styled(panel, "error")[0]


def test_a_typed_reform_survives_a_reload(club):
    panel = convert(set_k(widgets.TryReform(), 45, "2020-01-01"), 100)
    unfold(panel, "Save as a proposal")
    fill(panel, "Title", "Faster")
    panel = reloaded(panel)
    assert [box(panel, label).value for label in (K, "In force from", SHIFT)] == ["45", "2020-01-01", "100"]
    assert ratings(panel)["Ann"] == (1518.5, 1618.5)
    assert ratings(panel)["Cid"] == (1518.5, 1522.5)
    unfold(panel, "Save as a proposal")
    assert box(panel, "Title").value == "Faster"
    assert (club.proposals, club.rules) == ([], ELO.amend(k=37))


def test_a_reform_with_a_mistake_in_a_folded_rule_comes_back_in_sight(club):
    panel = widgets.TryReform()
    unfold(panel, "All rules")
    fill(panel, START, "high")
    panel = reloaded(panel)
    assert box(panel, START).value == "high"
    assert START in styled(panel, "error")[0]


@pytest.mark.parametrize("is_saved", [False, True], ids=["typed", "saved"])
def test_a_conversion_that_is_adopted_here_is_not_applied_twice(club, is_saved):
    panel = convert(set_k(widgets.TryReform(), 37, "2020-01-01"), 100)
    adopt(save(panel) if is_saved else panel)
    for page in (panel, reloaded(panel)):
        assert unchanged_ratings(page)["Ann"] == (1618.5, 1618.5)
        assert styled(adopt(page), "error") == ["These are already the current rules."]
    assert len(club.rules.conversions) == 1


@pytest.mark.parametrize("comes_back", [True, False], ids=["caught up", "stale"])
def test_a_conversion_that_is_adopted_in_another_tab_is_not_applied_twice(club, comes_back):
    panel = convert(set_k(widgets.TryReform(), 37, "2020-01-01"), 100)
    unfold(panel, "Adopt these rules")
    adopt(reloaded(panel))
    if comes_back:
        come_back(panel)
        assert unchanged_ratings(panel)["Ann"] == (1618.5, 1618.5)
    press(panel, "Adopt")
    assert len(club.rules.conversions) == 1
    assert unchanged_ratings(reloaded(panel))["Ann"] == (1618.5, 1618.5)


def test_a_conversion_that_is_adopted_from_a_later_day_is_not_applied_twice(club):
    club.approve(by="Commission", on="2026-03-31")
    panel = save(convert(set_k(widgets.TryReform(), 37, "2020-01-01"), 100), "Lift")
    adopt(panel)
    assert [conversion.day for conversion in club.rules.conversions] == [date(2026, 4, 1)]
    new_tab()
    panel = widgets.TryReform()
    fill(panel, "Start from", "Saved: Lift")
    fill(panel, "Date of the list", "2026-06-30")
    assert unchanged_ratings(panel)["Ann"] == (1618.5, 1618.5)


def test_a_sliders_box_takes_a_number_between_the_steps(club):
    panel = widgets.TryReform()
    unfold(panel, "All rules")
    fill(panel, START, "1613")
    handle = one(panel, START, kind=w.FloatSlider)
    handle.set_state({"value": 1610})  # a browser reports the step at which it has drawn the handle
    assert box(panel, START).value == "1613"
    assert ratings(panel)["Ann"] == (1518.5, 1631.5)


def test_a_sliders_box_takes_a_half(club):
    panel = set_k(widgets.TryReform(), "5½")
    assert styled(panel, "change") == ["K: 37 → 5.5"]
    assert ratings(panel)["Ann"] == (1518.5, 1502.75)


def test_a_sliders_box_refuses_two_numbers_and_says_why(club):
    panel = widgets.TryReform()
    unfold(panel, "All rules")
    fill(panel, START, "1959(1160)")
    [message] = styled(panel, "error")
    assert START in message
    assert "1959(1160)" in message
    assert box(panel, START).value == "1959(1160)"
    assert panel.view.result is None
    save(panel)
    assert club.proposals == []
    slide(panel, START, 1600)
    assert ratings(panel)["Ann"] == (1518.5, 1618.5)

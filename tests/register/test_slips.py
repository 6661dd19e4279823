"""A slip is asked about, or can be taken back."""

from datetime import date

import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.history.notes import merge_candidates
from ratingkit.register.registers import Registers
from tests.register.keeping import APRIL, ELO, FLAT, HEADER, MARCH, figures, file, page, ratings, snapshot


def asked(register, action, words):
    """The answers to the question that an action raises, having changed nothing."""
    before = snapshot(register.folder)
    with pytest.raises(rk.Question, match=words) as question:
        action()
    assert snapshot(register.folder) == before
    return list(question.value.answers.values())


@pytest.mark.parametrize("day", ["30.04.2062", "2027-04-30"])
def test_a_day_over_a_year_past_the_results_is_refused(approved, day):
    approved.add(APRIL)
    with pytest.raises(rk.InputError, match="more than a year after the last game, which was on 11 April 2026"):
        approved.approve("Commission", day, confirm=True)
    assert approved.approve("Commission", "2027-03-31", confirm=True).on == date(2027, 3, 31)


@pytest.mark.parametrize("first", [False, True])
def test_a_row_with_day_and_month_swapped_is_asked_about(club, first):
    if not first:
        club.approve("Commission")
    club.add(file("april.csv", "2026-04-11,Open,Orlova,Lebedev,1-0", "2026-12-04,Open,Sokolov,Lebedev,1-0"))
    words = "game of 4 December 2026 is months after all the others"
    assert asked(club, lambda: club.approve("Commission"), words) == [{"confirm": True}]
    assert club.approve("Commission", "2026-04-30").on == date(2026, 4, 30)


def test_a_list_that_skips_months_is_asked_about_until_that_is_the_custom(approved):
    approved.add(file("a.csv", *(f"2026-0{month}-11,Open {month},Orlova,Lebedev,1-0" for month in range(4, 10))))
    asked(approved, lambda: approved.approve("Commission", "2026-06-30"), "skips 2 months.*\n.*confirm=True")
    approved.approve("Commission", "2026-06-30", confirm=True)
    assert approved.approve("Commission").on == date(2026, 9, 30)


def test_a_first_list_long_after_its_games_is_asked_about(club):
    asked(club, lambda: club.approve("Commission", "2026-11-30"), "months after the last game")
    assert club.approve("Commission", "2026-04-30").on == date(2026, 4, 30)


def test_a_month_with_no_games_is_asked_about(approved):
    asked(approved, lambda: approved.approve("Commission", decision="4"), "would replace that one")
    asked(approved, lambda: approved.approve("Commission", "2026-04-30"), "No games have been added since")
    assert approved.approve("Commission", decision="4", confirm=True).record.replaces


def test_events_that_may_go_on_are_asked_about(empty):
    empty.adopt("fide"), empty.add("player,rating\nA,1800\nB,1800")
    empty.add(file("a.csv", "2026-03-28,League,A,B,1-0"))
    over, going_on = asked(empty, lambda: empty.approve("Commission"), "Are these over: League")
    assert empty.approve("Commission", **going_on).result.ratings["rating"].tolist() == [1800, 1800]
    empty.annul("2026-04-01", reason="It was over")
    assert empty.approve("Commission", **over).result.ratings["rating"].tolist() == [1810, 1790]


def test_the_last_list_is_annulled_and_stays_on_file_marked(approved, tmp_path):
    approved.add(APRIL), approved.annotate("For April")
    slip = approved.approve("Commission", "2026-12-31", confirm=True)
    for day, reason, words in [("2026-03-31", "Wrong", "Only the last"), ("2026-12-31", " ", "Type the reason")]:
        with pytest.raises(rk.InputError, match=words):
            approved.annul(day, reason=reason)
    for _ in range(2):
        approved.annul("31.12.2026", reason="Mistyped")
    assert [approval.on for approval in approved.approvals] == [date(2026, 3, 31)]
    assert approved.first_free_day == date(2026, 4, 1)
    upload = Upload("a.zip", slip.path.read_bytes())
    for marked in (*approved.annulled, rk.verify(slip.path, slip.fingerprint), Registers(tmp_path).verify(upload)):
        assert "It was annulled" in str(marked)
        assert "Reason: Mistyped" in page(marked, tmp_path)
    april = approved.approve("Commission")
    assert (april.on, april.record.previous) == (date(2026, 4, 30), approved.approvals[0].fingerprint)
    assert [pin.note for pin in april.pins] == ["For April"]


def test_annulling_a_replacement_brings_back_what_it_replaced(approved):
    (first,) = approved.approvals
    approved.approve("Commission", decision="4", confirm=True)
    for _ in range(2):
        approved.annul("2026-03-31", reason="Clicked twice")
    assert [(approval.fingerprint, approval.marks) for approval in approved.approvals] == [(first.fingerprint, ())]
    assert rk.verify(first.path).marks == ()


def test_the_same_list_can_be_approved_again_at_once(approved):
    approved.annul("2026-03-31", reason="By mistake")
    again = approved.approve("Commission", decision="3")
    assert rk.verify(again.path).marks == ()
    assert (len(approved.approvals), len(approved.annulled)) == (1, 1)


def test_a_proposal_that_is_approved_again_replaces_the_earlier(club):
    def approve(k, recommendation):
        study = rk.assess(club.history, club.rules, club.rules.amend(k=k)).recommending(recommendation)
        return club.approve_paper(club.draft_of(study), "Board")

    first, other, second = approve(30, "Adopt"), approve(40, "Adopt"), approve(30, "Reject")
    assert approve(30, "Reject").fingerprint == second.fingerprint
    assert [paper.fingerprint for paper in club.chain.approvals if paper.is_current] == [
        other.fingerprint,
        second.fingerprint,
    ]
    assert "replaced by" in str(rk.verify(first.path))


def test_the_same_adoption_twice_is_one(club):
    for _ in range(2):
        club.adopt(club.rules.convert("2026-03-25", shift=100))
    for _ in range(2):
        club.adopt(club.rules.amend("2026-04-01", k=30).titled("Faster"))
    assert (ratings(club)["Orlova"], len(club.adoptions)) == (1610, 3)


def test_the_second_of_two_tabs_is_told_that_the_rules_have_changed(club):
    other, before = rk.Register(club.folder), club.rules
    first, second = club.rules.amend(k=32), other.rules.amend(start=1200)
    club.adopt(first)
    assert asked(club, lambda: other.adopt(second), "Somebody has changed the rules") == [{"confirm": True}]
    club.adopt(first.amend(cap=400))
    other.adopt(other.rules.amend(start=1200))
    assert ratings(club)["Orlova"] == 1216
    club.adopt(before)
    club.adopt(ELO)
    assert club.rules == ELO


PRINTED = HEADER.strip() + ",rating1,rating2,list\n"


@pytest.mark.parametrize(
    ("later", "start"),
    [
        ("2026-03-15,Cup,Lebedev,Orlova,0-1,,,rapid", 2200),
        ("2026-04-15,Open,Orlova,Lebedev,1-0,,,rapid", 2200),
        ("2026-04-15,Open,Orlova,Lebedev,1-0,2150,,rapid", 2150),
        ("2026-04-15,Open,Orlova,Lebedev,1-0,,,blitz", 1500),
    ],
)
def test_a_voided_game_leaves_the_rating_that_it_printed(empty, later, start):
    empty.adopt(FLAT), empty.add(file("a.csv", "2026-03-14,Cup,Orlova,Sokolov,1-0,2200,,rapid", later, header=PRINTED))
    empty.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Appeal 3")
    assert ratings(empty) == {"Orlova": start + 10, "Lebedev": 1490}
    assert rk.verify(empty.approve("Commission").path).result.ratings["rating"].max() == start + 10


def test_a_voided_game_with_a_printed_rating_is_one_cause(empty):
    rows = "2026-03-14,Cup,Orlova,Sokolov,1-0,2200,,", "2026-03-15,Cup,Orlova,Lebedev,1-0,,,"
    empty.adopt(FLAT), empty.add(file("a.csv", *rows, header=PRINTED)), empty.approve("Commission")
    empty.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Appeal 3")
    (cause,) = empty.draft("2026-04-30").record.causes["en"]
    assert "was cancelled" in cause


@pytest.mark.parametrize("name", ["list.csv", "players.csv", "Игроки.csv"])
@pytest.mark.parametrize(
    "text",
    [
        "player,rating,date\nOrlova,1777,2026-03-31",
        "player,rating,date,points\nOrlova,1777,2026-03-31,3",
        "player,rating,date\nOrlova,1777,the end of March",
        "player,rating\nOrlova,1777\nOrlova,1778",
    ],
)
def test_a_list_of_ratings_is_asked_about_before_any_other_error(approved, name, text):
    answers = asked(approved, lambda: approved.add(Upload(name, text.encode())), "What are they for")
    assert answers[:2] == [{"kind": "players"}, {"kind": "official"}]


def test_the_established_spelling_is_offered(empty):
    rows = [f"2026-03-0{day},Cup,Кузнецов,Орлова,1-0" for day in range(2, 10)]
    empty.add(file("a.csv", "2026-03-01,Cup,Кузнеццов,Орлова,1-0", *rows))
    assert merge_candidates(empty.history) == [("Кузнеццов", "Кузнецов")]
    empty.add("player,birth_year\nКузнеццов,2000", kind="players")
    assert merge_candidates(empty.history) == [("Кузнецов", "Кузнеццов")]
    empty.merge("Кузнеццов", "Кузнецов")
    assert set(ratings(empty)) == {"Кузнецов", "Орлова"}


def test_the_approval_that_a_register_began_from_cannot_be_replaced(approved, tmp_path):
    other, path = rk.Register(tmp_path / "Successor"), approved.approvals[0].path
    other.add(path)
    with pytest.raises(rk.InputError, match="began from"):
        other.add(MARCH, replaces=path.name)
    assert {"replaces": path.name} not in asked(other, lambda: other.add(MARCH), "march")
    assert other.rules == FLAT


def test_a_list_tells_of_no_correction_after_its_day(approved, tmp_path):
    approved.add(file("april.csv", "2026-04-11,Open,Orlova,Lebedev,1-0", "2026-04-12,Open,Orlova,Sokolov,1-0"))
    approved.correct("Orlova", "Lebedev", on="2026-04-11", result="0-1", reason="Appeal 9")
    approved.correct("Orlova", "Sokolov", on="2026-04-12", result=None, reason="Appeal 9")
    march = page(approved.approve("Commission", "2026-03-31", decision="4"), tmp_path)
    assert "Appeal 9" not in march
    assert "cancelled" not in march
    assert "Appeal 9" in page(approved.approve("Commission"), tmp_path)
    assert figures(approved)["Orlova"][0] == 1500


@pytest.mark.parametrize("values", [{}, {"expectation": "normal"}])
def test_an_official_list_with_its_fractions_dropped_is_named(values):
    history = rk.sample("club")
    official = rk.replay(history, ELO.amend(**values)).ratings[["player", "rating"]].astype({"rating": int})
    found = rk.reconcile(history, ELO, official)
    assert "the fractions dropped on the list (1886.9 as 1886), 296 of 296 ratings match" in found.finding
    assert found.facts["values"] == values


def test_an_event_that_the_last_list_rated_is_not_asked_about_again(empty):
    (
        empty.adopt(FLAT.amend(period="event")),
        empty.add(file("a.csv", "2026-03-25,Cup,A,B,1-0", "2026-03-26,Ladder,C,D,1-0")),
    )
    empty.approve("Commission", unfinished=["Ladder"])
    empty.add(file("b.csv", "2026-04-05,Open,A,C,1-0"))
    assert empty.latest_events() == ["Ladder", "Open"]


def test_a_health_report_replaces_none_of_another_list(empty):
    empty.add("date,list,white,black,result\n2026-03-14,rapid,A,B,1-0\n2026-03-14,blitz,A,B,1-0")
    for name in ("rapid", "blitz"):
        empty.approve_paper(empty.draft_of(rk.checkup(empty.history, empty.rules, list=name)), "Board")
    assert [paper.is_current for paper in empty.chain.approvals] == [True, True]

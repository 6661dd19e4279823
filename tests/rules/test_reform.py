"""A reform is its base, its changes and its day, however the book that holds it was made."""

from datetime import date

import pytest

import ratingkit as rk
from ratingkit.rules.reform import Reform, rebased

ELO = rk.load_rules("elo")
DAY, LATER = date(2027, 1, 1), date(2027, 7, 1)


def test_a_reform_holds_only_what_is_new():
    current = ELO.amend(cap=400)
    reform = Reform.between(current, current.amend(DAY, k=30))
    assert reform.base == current
    assert reform.changes.values == {"k": 30}
    assert reform.day == DAY


def test_going_back_to_an_earlier_value_is_a_change():
    current = ELO.amend(k=30).amend(k=10)
    games = rk.read_history("date,white,black,result\n2027-03-01,A,B,1-0")
    starts = rk.compare_starts(games, current.amend(k=30), DAY, book=current)
    # A win between equals gains half of K.
    assert [run.ratings["rating"].max() for run in starts.runs] == [1505, 1515, 1515]


@pytest.mark.parametrize(
    "proposed",
    [
        ELO.amend(DAY, k=30),
        ELO.amend(k=25).amend(DAY, k=30),
        ELO.amend(DAY, k=30).convert(LATER, shift=50),
        ELO.adjust("Bonus", "5", effective=DAY),
        ELO.convert(DAY, shift=50),
    ],
)
def test_the_last_step_keeps_its_day_and_gives_the_proposal_again(proposed):
    step = Reform.last_step(ELO, proposed)
    assert step.day == DAY
    assert step.book == proposed


def test_a_conversion_moves_with_a_reform_only_from_its_first_day():
    proposed = ELO.amend(DAY, k=30).convert(DAY, shift=50).convert("2028-01-01", shift=10)
    moved = Reform.between(ELO, proposed).moved_to(LATER).book
    assert moved == ELO.amend(LATER, k=30).convert(LATER, shift=50).convert("2028-01-01", shift=10)


def test_a_proposal_follows_the_rules_in_force():
    assert rebased(ELO.amend(k=30), ELO.amend(cap=400)) == ELO.amend(cap=400).amend(k=30)


def test_a_proposal_that_has_been_adopted_adds_nothing():
    adopted = ELO.convert(DAY, shift=50)
    assert rebased(adopted, adopted) == adopted


def test_the_same_conversion_once_more_is_a_difference():
    once = ELO.convert(DAY, shift=10)
    assert once.convert(DAY, shift=10).differences(once)["key"].tolist() == ["conversion"]


def test_a_proposal_that_was_adopted_from_another_day_does_not_convert_again(tmp_path):
    register = rk.Register(tmp_path)
    register.save_proposal(ELO.amend(DAY, k=36).convert(DAY, shift=25))
    register.adopt(ELO.amend(LATER, k=36).convert(LATER, shift=25))
    assert register.proposals[0].book.differences(register.rules).empty


def test_a_reform_file_converts_although_the_same_was_done_years_ago():
    in_force = ELO.convert("2020-01-01", shift=25)
    assert rebased(ELO.convert(DAY, shift=25), in_force) == in_force.convert(DAY, shift=25)

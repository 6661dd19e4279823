"""What a reform is compared with, and what a day means, on the pages that edit one."""

from datetime import date

import pytest

import ratingkit as rk
from ratingkit import widgets
from tests.workbench.clerking import club, fill, text
from tests.workbench.reforming import ELO, HEAD, ratings, set_k

NOTE = "it is compared with the rules before it"


@pytest.mark.parametrize("page", ["TryReform", "Simulate"])
def test_a_reform_that_is_in_force_is_compared_with_the_edition_before_it(page, workspace):
    panel = getattr(widgets, page)(history=rk.sample("fide"), book="fide")
    assert NOTE not in text(panel)
    fill(panel, "Start from", "Other rules: FIDE's reform of 2024")
    assert panel.shown_books == [rk.load_rules("fide@2022-01-01"), rk.load_rules("fide-2024")]
    assert NOTE in text(panel)
    assert not panel.view.errors
    if page == "TryReform":
        assert panel.assessment.comparison.summary["moved"].tolist() == [268]


def test_a_reform_that_is_not_yet_in_force_is_compared_with_the_rules_in_force(workspace):
    book = rk.load_rules("fide@2022-01-01")
    panel = widgets.TryReform("fide-2025", history=rk.sample("fide"), book=book)
    assert panel.reform.baseline == book
    assert NOTE not in text(panel)


@pytest.fixture
def k_60_from_2022(workspace):
    games = HEAD + "2019-05-01,Cup,A,B,1-0\n2021-05-01,Cup,C,D,1-0\n2023-05-01,Cup,E,F,1-0"
    return club(workspace, games, book=ELO.amend("2022-01-01", k=60))


def test_an_adopted_value_can_be_tried_from_an_earlier_day(k_60_from_2022):
    found = ratings(set_k(widgets.TryReform(), 60, "2020-01-01"))
    # A win between equals gains half of K.
    assert [found[player] for player in "ACE"] == [(1510, 1510), (1510, 1530), (1530, 1530)]


def test_beside_another_change_an_adopted_value_is_backdated_only_if_it_is_typed(k_60_from_2022):
    panel = widgets.TryReform()
    fill(panel, "In force from", "2020-01-01")
    fill(panel, "Expected score comes from", "the bell curve")
    assert panel.reform.book.values_on(date(2021, 1, 1))["k"] == 20
    set_k(set_k(panel, 6), 60)
    assert panel.reform.book.values_on(date(2021, 1, 1))["k"] == 60

"""The lessons' cells, against hand arithmetic."""

from itertools import pairwise

import ipywidgets as w
import numpy as np
import pytest

import ratingkit as rk
from tests.workbench.clerking import box, download, fill, of_kind, tables, text, unfold
from tests.workbench.running import Ran, charts

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture
def lessons():
    return Ran("How Elo works")


def test_each_lesson_puts_the_sliders_numbers_into_its_sentence(lessons):
    for function, values, words in [
        ("forecast", {"gap": 400}, "is 0.91: that is 91 of 100"),
        ("forecast", {"gap": 400, "scale": 200}, "is 0.99"),
        ("one_game", {}, "20 × (1 − 0.2403) = +15.19"),
        ("each_result", {"gap": -400}, "20 × (0.5 − 0.0909) = +8.18"),
        ("hidden_strength", {"games": 0}, "on average 200"),
        (
            "in_another_order",
            {"wins": 1},
            "With the wins first, the rating ends on 1498.5, and with the losses first on 1501.5",
        ),
        ("in_another_order", {"wins": 3}, "period it ends on 1500.0"),
        ("leak", {"k_new": 50}, "changes by +15.0"),
        ("in_a_chain", {}, "odds gives 90.0%. The gaps add up to 382, where the curve gives 90.0%"),
        ("how_sure", {}, "1991 has a standard error of 90"),
        ("how_sure", {"games": 80}, "standard error of 45"),
    ]:
        assert words in lessons.told(function, **values)


def test_a_higher_k_always_wanders_more_and_arrives_no_later(lessons):
    told = [lessons.names["speed_and_noise"](k).finding.source.arguments for k in (1, 2, 3, 5, 10, 20, 40, 70, 100)]
    assert all(low["noise"] < high["noise"] for low, high in pairwise(told))
    assert all(low["games"] > high["games"] for low, high in pairwise(told[4:]))
    # In the long run the variance is K × 400 / (2 ln 10).
    assert told[6]["noise"] == pytest.approx((40 * 86.86) ** 0.5, rel=0.1)


def test_the_lessons_formulas_are_the_packages(lessons):
    names, gaps = lessons.names, np.arange(-1000, 1001)
    assert names["change"](gaps, 1, 20) == pytest.approx(rk.formulas.elo_change(20, 1, rk.formulas.logistic(gaps)))
    assert names["gap_for"](0.3) == pytest.approx(rk.formulas.inverse_logistic(0.3))
    assert names["standard_error"](50, 0.3) == pytest.approx(rk.formulas.standard_error(50, 0.3))
    assert np.abs(names["expected"](gaps) - rk.formulas.normal(gaps)).max() < 0.015


def test_a_changed_formula_moves_its_chart_and_the_later_lessons():
    lessons = Ran("How Elo works", edit=lambda source: source.replace("10 ** (-gap", "2 ** (-gap"))
    curve = charts(lessons.panels["forecast"])[0]["data"][0]
    assert curve["y"][curve["x"].index(400)] == pytest.approx(2 / 3)
    assert "20 × (1 − 0.3333) = +13.33" in lessons.told("one_game", first=1600)


def test_a_lines_points_are_downloaded_but_not_shown(lessons):
    panel = lessons.panels["forecast"]
    assert tables(panel) == []
    unfold(panel, "Download")
    assert len(download(panel, "CSV")[1].splitlines()) == 1 + 161
    assert len(tables(lessons.panels["one_game"])[0]) == 2


def test_play_moves_the_slider(lessons):
    panel = lessons.panels["hidden_strength"]
    of_kind(panel, w.Play)[0].value = 10
    assert "played by each: 10" in text(panel)
    assert box(panel, "Games").value == "10"


def test_a_typed_rating_stays_as_it_is_between_a_sliders_steps(lessons):
    panel = lessons.panels["one_game"]
    first, second = (field.description for field in of_kind(panel, w.Text)[:2])
    fill(panel, first, 1613)
    fill(panel, second, 1613)
    assert box(panel, first).value == "1613"
    assert panel.view.result.table["before"].tolist() == [1613, 1613]
    assert panel.view.result.table["after"].tolist() == [1623, 1603]


def test_the_reform_labs_cells_work_their_examples():
    assert "prediction of 60%" in Ran("Choose K").told("honest_forecast", percent=60)
    assert "up to 2.5%, which is 0.50" in Ran("Table or curve").told("stairs")
    assert "move by −80" in Ran("Simulate").told("envelope")

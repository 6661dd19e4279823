"""The page “Is our rating healthy?”, through its controls."""

import ipywidgets as w
import pytest

from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.controls import inside
from ratingkit.workbench.widgets.panels.checkup import Checkup
from tests.pools import pool
from tests.workbench.clerking import one

pytestmark = pytest.mark.usefixtures("workspace")


def words(widget):
    return " ".join(child.value for child in inside(widget) if isinstance(child, w.HTML))


def buttons(widget, label):
    return [child for child in inside(widget) if isinstance(child, w.Button) and child.description == label]


def test_an_alarm_leads_to_its_chart_and_to_its_reform():
    panel = Checkup(history=pool(0, newcomers_over=300, young=0), book="elo")
    view = panel.go_to("All the answers")
    assert words(view).index("Newcomers are underrated") < words(view).index("no clear sign")
    buttons(view, "Are newcomers rated fairly?")[0].click()
    assert panel.tabs.value == "Newcomers" and panel.view.wait().chart.figure
    start = panel.checkup.reforms["newcomers"]["start"]
    assert start == pytest.approx(1800, abs=100)
    buttons(panel.view, "Try it as a reform")[0].click()
    assert f"{start:.0f}" in words(panel) and buttons(panel, "Back")


def test_it_follows_the_register_and_the_days(workspace, tmp_path):
    register = Registers(workspace).start("Club")
    register.add(pool(0).save(tmp_path / "club.xlsx"))
    register.adopt(register.rules.amend(k=100), reason="A trial")
    panel = Checkup()
    assert "Multiply K by 0.5" in words(panel.go_to("K"))
    panel.since.value = "2025-12-15"
    assert "too few games" in words(panel.view.wait()) and not buttons(panel.view, "Try it as a reform")
    panel.since.value = "never"
    assert "not a date" in words(panel.view.wait())
    panel.since.value = ""
    name, content = one(panel, "HTML").make()
    assert name == "DRAFT Club Health report.html" and b"Multiply K by 0.5" in content

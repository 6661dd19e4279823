"""The page “Is our rating healthy?”, through its controls."""

import re

import ipywidgets as w
import pytest

from ratingkit.register.registers import Registers
from ratingkit.workbench.widgets.panels.checkup import Checkup
from tests.pools import pool
from tests.workbench.clerking import box, download, fill, go_to, named, of_kind, press, styled, text, unfold
from tests.workbench.reforming import charts

pytestmark = pytest.mark.usefixtures("workspace")


def test_a_problem_leads_to_its_chart_and_to_its_reform():
    panel = Checkup(history=pool(0, newcomers_over=300, young=0), book="elo")
    go_to(panel, "All the answers")
    assert text(panel).index("Newcomers are underrated") < text(panel).index("no clear sign")
    press(panel, "Are newcomers rated fairly?")
    assert [tabs.label for tabs in of_kind(panel, w.ToggleButtons)] == ["Newcomers"]
    assert charts(panel)
    [advice] = styled(panel, "change")
    [start] = re.findall(r"Start newcomers at (\d+), not 1500", advice)
    assert int(start) == pytest.approx(1800, abs=100)
    press(panel, "Try it as a reform")
    assert box(panel, "A newcomer's rating").value == start
    assert start in text(panel)
    assert named(panel, "Back")


def test_it_follows_the_club_and_the_days(workspace, tmp_path):
    register = Registers(workspace).start("Club")
    register.add(pool(0).save(tmp_path / "club.xlsx"))
    register.adopt(register.rules.amend(k=100), reason="A trial")
    panel = Checkup()
    go_to(panel, "K")
    assert "Multiply K by 0.5" in text(panel)
    fill(panel, "Look at games from", "2025-12-15")
    assert "too few games" in text(panel)
    assert not named(panel, "Try it as a reform")
    fill(panel, "Look at games from", "never")
    assert "not a date" in text(panel)
    fill(panel, "Look at games from", "")
    unfold(panel, "Print a draft")
    name, words = download(panel, "HTML")
    assert name == "DRAFT Club Health report.html"
    assert "Multiply K by 0.5" in words

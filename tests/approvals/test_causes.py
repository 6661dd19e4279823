"""The causes that a report gives for a correction: what differs on or before the last approved day, and no more."""

import pytest

import ratingkit as rk
from tests.making import history
from tests.register.keeping import FLAT, page

GAMES = ["date,player1,player2,result", "2026-01-10,A,B,1", "2026-01-31,A,B,1"]
LATE_GAME = "date,player1,player2,result\n2026-01-20,C,D,1"
"""It is a correction in any case, so that the report has causes to give."""


def february_report(folder, old_rules, new_rules, **tables):
    january = folder / "january.zip"
    rk.approve(rk.replay(history(GAMES), old_rules, "2026-01-31"), "Commission", january)
    run = rk.replay(rk.read_history([january, LATE_GAME], **tables), new_rules, "2026-02-28")
    return page(rk.approve(run, "Commission", folder / "february.zip"), folder)


@pytest.mark.parametrize(("day", "is_cause"), [("2026-01-30", True), ("2026-01-31", True), ("2026-02-01", False)])
def test_a_new_rule_is_a_cause_if_it_begins_by_the_approved_day(tmp_path, day, is_cause):
    report = february_report(tmp_path, FLAT, FLAT.amend(day, k=30))
    assert ("was 20, and is now 30" in report) == is_cause


@pytest.mark.parametrize(("day", "is_cause"), [("2026-01-31", True), ("2026-02-01", False)])
@pytest.mark.parametrize(("table", "column"), [("players", "rating"), ("awards", "points")])
def test_a_decision_or_an_award_is_a_cause_if_it_is_dated_by_the_approved_day(tmp_path, table, column, day, is_cause):
    report = february_report(tmp_path, "league", "league", **{table: f"date,player,{column}\n{day},A,1200"})
    assert ("award for A, dated" in report) == is_cause

"""The proposal and the health report."""

import re

import pandas as pd
import pytest

import ratingkit as rk
from tests.pools import pool
from tests.reports.test_reports import FORMATS, pages

ELO = rk.load_rules("elo")


@pytest.fixture(scope="module")
def ailing():
    return pool(0, newcomers_over=300, north_travels=0.01)


@pytest.fixture(scope="module")
def assessment(ailing):
    reform = ELO.amend(start=1800).titled("A higher start", "Newcomers arrive strong.")
    return rk.assess(ailing, ELO, reform, recommendation="Adopt it <b>now</b>.")


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_page_one_of_a_proposal_stands_alone(assessment, lang, tmp_path):
    first, second, *rest = pages(rk.report(assessment, tmp_path / "p.pdf", lang=lang))
    assert re.search("1800.*1500.*Newcomers arrive strong.*1\\. .*2\\. .*3\\. .*4\\. .*Adopt it <b>", first)
    assert "Invented" not in first
    assert "Invented" in second
    assert "Invented" in rest[-1]
    assert second.removeprefix("DRAFT ").removeprefix("ПРОЕКТ ").startswith(("Old rule", "Прежнее"))
    assert bool(re.search("[a-z]{4} [a-z]+ [a-z]{4}", first.replace("Newcomers arrive strong", ""))) == (lang == "en")


@FORMATS
def test_both_reports_have_their_parts_in_order_and_can_name_nobody(assessment, kind, tmp_path):
    text = " ".join(pages(rk.report(assessment, tmp_path / f"p.{kind}", names=False)))
    assert re.search("What is proposed.*recommendation.*The evidence.*Method.*cannot show.*Signatures", text, re.DOTALL)
    assert not re.search(r"Invented \d", text)
    text = " ".join(pages(rk.report(assessment.checkups[0], tmp_path / f"h.{kind}", names=False)))
    assert re.search("Problem.*would have cut.*The evidence.*Method.*Signatures", text, re.DOTALL)
    assert not re.search(r"Invented \d", text)


def test_the_health_report_names_an_island_in_its_annex(assessment, tmp_path):
    text = pages(rk.report(assessment.checkups[0], tmp_path / "h.html"))[0]
    assert re.search(r"Signatures.*Annex.*Invented 1\b", text, re.DOTALL)


def test_both_are_approved_and_come_back_the_same(ailing, assessment, tmp_path):
    gift = ELO.adjust("Gift", lambda table: 5)
    for number, result in enumerate((assessment, rk.checkup(ailing, gift, since="2023-01-01", warm_up=0.1))):
        rk.approve(result, "Commission", tmp_path / f"{number}.zip")
        back = rk.verify(tmp_path / f"{number}.zip").result
        pd.testing.assert_frame_equal(back.table, result.table)
    assert rk.verify(tmp_path / "0.zip").result.recommendation == "Adopt it <b>now</b>."


def test_several_reforms_each_have_a_first_page(tmp_path):
    comparison = rk.compare(rk.sample("hand"), ELO, ELO.amend(k=30), "glicko2")
    first, second, *_ = pages(rk.report(comparison, tmp_path / "p.pdf"))
    assert "30 in place of 20" in first and "To replace “Elo” by “Glicko-2”" in second


def test_an_added_conversion_is_proposed_in_words(tmp_path):
    elo = rk.load_rules("elo")
    comparison = rk.compare(rk.sample("hand"), elo, elo.convert("2026-01-01", shift=50))
    text = rk.report(comparison, tmp_path / "proposal.html").read_text("utf-8")
    assert "One-off conversion — " in text and "none →" not in text and "in place of none" not in text

"""The proposal and the health report."""

import re

import pandas as pd
import pytest

import ratingkit as rk
from tests.pools import pool
from tests.reports.test_reports import FORMATS, pages, tables

ELO = rk.load_rules("elo")


@pytest.fixture(scope="module")
def ailing():
    return pool(0, newcomers_over=300, north_travels=0.01)


@pytest.fixture(scope="module")
def assessment(ailing):
    reform = ELO.amend(start=1800).titled("A higher start", "Newcomers arrive strong.")
    return rk.assess(ailing, ELO, reform, recommendation="Adopt it <b>now</b>.")


PAGE_ONE = {
    "en": "The problem Newcomers play .*Newcomers arrive strong.* The change .*1800 in place of 1500.* Newcomers "
    "underrated by .*Solved.* The top ten .*Invented.* More about its effects .*recommendation Adopt it <b>",
    "ru": "В чём проблема .*Newcomers arrive strong.* Что предлагается .*1800.*1500.*Invented.*Adopt it <b>",
}


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_page_one_of_a_proposal_is_enough_to_vote_on(assessment, lang, tmp_path):
    first, second, *rest = pages(rk.report(assessment, tmp_path / "p.pdf", lang=lang))
    assert re.search(PAGE_ONE[lang], first)
    assert "Invented" in rest[-1]
    assert second.removeprefix("DRAFT ").removeprefix("ПРОЕКТ ").startswith(("Old rule", "Правила до и после"))
    assert bool(re.search("[a-z]{4} [a-z]+ [a-z]{4}", first.replace("Newcomers arrive strong", ""))) == (lang == "en")


def test_a_reform_that_begins_later_still_names_todays_problem(ailing, tmp_path):
    first, *_ = pages(rk.report(rk.assess(ailing, ELO, ELO.amend("2030-01-01", start=1800)), tmp_path / "p.pdf"))
    assert re.search(
        "The problem Newcomers play .* from 1 January 2030.* This change begins after the last game", first
    )
    assert "too few games" not in first


def test_the_top_ten_are_set_side_by_side_and_are_active(tmp_path):
    # Each game is between equals, so its winner gains half of K.
    games = "date,player1,player2,result,rating1,rating2\n2019-05-01,Retired,Gone,1,2400,2400\n"
    games += "2026-03-01,Ann,Bob,1,2000,2000\n2026-03-02,Cid,Dan,1,1950,1950"
    path = rk.report(rk.compare(rk.read_history(games), ELO, ELO.amend(k=60)), tmp_path / "p.docx")
    assert tables(path)[0][1:] == [
        ["1", "Ann", "2010", "1", "Ann", "2030"],
        ["2", "Bob", "1990", "2", "Cid", "1980"],
        ["3", "Cid", "1960", "3", "Bob", "1970"],
        ["4", "Dan", "1940", "4", "Dan", "1920"],
    ]
    assert "Retired" not in pages(path)[0]


@pytest.mark.parametrize("sample", ["hand", "fide", "league", "capital"])
def test_every_paper_names_its_club_and_rules_and_has_no_clutter(sample, tmp_path):
    register = rk.Register(tmp_path / "Northern club")
    read = rk.sample(sample)
    register.add(read.until(read.games["date"].iloc[:1200].max()).save(tmp_path / "games.xlsx"))
    register.adopt(rk.load_rules("elo" if sample == "hand" else sample))
    history, rules = register.history, register.rules
    reform = rules.convert(history.games["date"].iloc[-2].date(), shift=5)
    studies = rk.checkup(history, rules), rk.assess(history, rules, reform)
    approvals = [register.approve_paper(register.draft_of(study), "Board", decision="7") for study in studies]
    approvals.append(register.approve("Board", decision="7", confirm=True, unfinished=[]))
    for approval in approvals:
        path = rk.report(approval, tmp_path / "paper.docx")
        text = pages(path)[0]
        assert re.match(rf"Northern club · .*Approved by Board on .* Decision no. 7. Rules: {rules.label}", text)
        assert not re.search(r"\b(Low|High|DataFrame|nan|None [^h]|[a-z]+_[a-z]+|encoding)\b|−0(?![.\d])", text)
        assert text.count("Results: ") == 1
        for headings, *rows in tables(path):
            assert rows
            for heading, *cells in zip(headings, *(row for row in rows if len(set(row)) > 1), strict=True):
                assert not cells or set(cells) - {"", "0", "no"}, heading


def test_a_list_has_only_the_assumptions_that_touched_it(tmp_path):
    def text(games):
        return pages(rk.report(rk.replay(rk.read_history(games), ELO), tmp_path / "list.html"))[0]

    singles = text("player1,player2,result,rating1,rating2\nA,B,1,1600,1400")
    assert ["A team's K" in singles, "A newcomer with no" in singles, "K is 20" in singles] == [False, False, True]
    doubles = text("player1,player2,result,format\nA + B,C + D,1,team")
    assert ["A team's K" in doubles, "A newcomer with no" in doubles] == [True, True]


def test_a_paper_says_what_was_skipped_but_not_how_a_file_was_read(tmp_path):
    (tmp_path / "games.csv").write_bytes(
        "Белые;Чёрные;Результат\nОрлова;Соколов;1-0\nОрлова;Лебедев;ой".encode("cp1251")
    )
    read = rk.read_history(tmp_path / "games.csv", skip_bad_rows=True)
    text = pages(rk.report(rk.replay(read, ELO), tmp_path / "list.html"))[0]
    assert "1 row of games.csv was skipped." in text
    assert read.notes
    assert not any(note in text for note in read.notes)


def test_leaving_names_out_tells_which_pins_still_have_them(assessment, tmp_path, caplog):
    dossier = rk.Dossier(tmp_path / "dossier")
    dossier.pin(assessment.top.table, title="Leaders")
    dossier.pin(assessment.inflation)
    dossier.annotate("Invented 12 was ill.")
    rk.report(assessment, tmp_path / "p.html", dossier, names=False)
    assert caplog.messages == [
        "These items were added to the report, and still name players: Leaders, Invented 12 was ill."
    ]


@FORMATS
def test_both_reports_have_their_parts_in_order_and_can_name_nobody(assessment, kind, tmp_path):
    text = " ".join(pages(rk.report(assessment, tmp_path / f"p.{kind}", names=False)))
    assert re.search("The problem.*recommendation.*The evidence.*Method.*cannot show.*Signatures", text, re.DOTALL)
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
    assert "One-off conversion: " in text and "none →" not in text and "in place of none" not in text

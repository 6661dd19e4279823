"""An approval's report stays as it was signed."""

import json
from pathlib import Path

import pytest

import ratingkit as rk
from ratingkit.approvals.findings import papers
from tests.approvals.test_approval import repacked
from tests.pools import pool
from tests.reports.test_reports import FORMATS, pages

ELO = rk.load_rules("elo")
HERE = Path(__file__).parent
AGAIN = "were made again"


@pytest.fixture(scope="module")
def results():
    history = pool(0, 30, years=3, newcomers_over=300)
    return {
        "list": rk.replay(history, ELO),
        "health": rk.checkup(history, ELO),
        "proposal": rk.assess(history, ELO, ELO.amend(start=1800), recommendation="Adopt it."),
    }


@pytest.mark.parametrize("kind", ["list", "health", "proposal"])
def test_a_later_release_prints_what_was_signed(kind, results, tmp_path, monkeypatch):
    def reports():
        choices = {"lang": "en"}, {"lang": "ru"}, {"lang": "en", "names": False}
        return [rk.report(tmp_path / "a.zip", tmp_path / "r.html", **choice).read_text("utf-8") for choice in choices]

    rk.approve(results[kind], "Board", tmp_path / "a.zip")
    signed = reports()
    for module in (papers.health, papers.proposal, papers.rating_list):
        monkeypatch.delattr(module, "compose")
    assert reports() == signed
    assert AGAIN not in signed[0]
    assert "Подписи" in signed[1]
    assert ("Invented 1" in signed[2]) == (kind == "list")


def test_an_approval_says_what_its_draft_said(results, tmp_path):
    draft = pages(rk.report(results["proposal"], tmp_path / "draft.docx"))[0]
    approval = rk.approve(results["proposal"], "Board", tmp_path / "a.zip")
    signed = pages(rk.report(approval, tmp_path / "signed.docx"))[0]
    said = signed.partition("Rules: ")[2].partition("Fingerprint")[0]
    assert "The top ten" in said
    assert said == draft.partition("Rules: ")[2].partition("DRAFT")[0]


@FORMATS
def test_the_stored_format_3_prints_its_own_words(kind, tmp_path):
    text = " ".join(pages(rk.report(HERE / "format-3/proposal.zip", tmp_path / f"r.{kind}")))
    assert "K — 32 in place of 20" in text
    assert "A pie that a browser drew" in text
    assert AGAIN not in text


def test_the_stored_dossier_of_format_2_opens():
    [pin] = rk.Dossier(HERE / "format-3/dossier").pins
    assert (pin.format, pin.note, pin.basis.day) == (2, "A pie that a browser drew", None)
    assert pin.picture.startswith("iVBOR")


@pytest.mark.parametrize(
    "path",
    [
        "format-1/approval.zip",
        "format-1/fide.zip",
        "../register/format-2/_register/approved/2026-03-31 Rating list no. 2.zip",
    ],
)
def test_an_earlier_approval_is_worked_out_again_and_its_first_page_says_so(path, tmp_path):
    assert AGAIN in pages(rk.report(HERE / path, tmp_path / "r.pdf"))[0]


def test_findings_that_are_not_a_paper_are_called_damaged(tmp_path):
    approval = rk.approve(rk.replay(rk.sample("hand"), ELO), "Board", tmp_path / "a.zip")
    parts = {**approval.parts, "findings/en.json": json.dumps({"title": "x", "blocks": [{"kind": "script"}]}).encode()}
    with pytest.raises(rk.InputError, match="damaged"):
        rk.report(rk.verify(repacked(parts, rehash=True)), tmp_path / "r.html")


@FORMATS
def test_a_report_in_place_of_the_approval_is_told_so(kind, tmp_path):
    with pytest.raises(rk.InputError, match=r"is a report.*ZIP"):
        rk.verify(rk.report(rk.replay(rk.sample("hand"), ELO), tmp_path / f"r.{kind}"))


@pytest.mark.parametrize(("typed", "named"), [("O", "O"), ("l", "L"), ("о", "О")])
def test_a_letter_in_place_of_a_digit_is_named(typed, named):
    fingerprint = (HERE / "format-1/fingerprint.txt").read_text().strip()
    with pytest.raises(rk.InputError, match=f"has the letter “{named}”"):
        rk.verify(HERE / "format-1/approval.zip", f"Fingerprint: {fingerprint[:20]}{typed}{fingerprint[21:]}")

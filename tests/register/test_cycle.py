from datetime import date

import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.register.register import ReadOnlyRegister
from ratingkit.register.registers import Registers
from ratingkit.register.rules import MovesApproved
from tests.register.keeping import APRIL, ELO, FLAT, MARCH, figures, file, page, ratings, snapshot

LATE = file("late.csv", "2026-03-19,Blitz,Galkin,Orlova,1-0")


def test_the_next_month_is_under_the_rules_that_were_adopted(empty):
    empty.adopt(FLAT.amend(k=32), "Decision 1")
    empty.add(MARCH)
    assert empty.approve("Commission").on == date(2026, 3, 31)
    again = rk.Register(empty.folder)
    again.add(APRIL)
    assert again.next_day == date(2026, 4, 30) and again.adoptions[-1].reason == "Decision 1"
    assert figures(again)["Orlova"] == (1516, 0, 16, 1532) and not again.changes()["correction"].any()
    assert rk.Register(empty.folder.with_name("Another")).rules == ELO


def test_an_adoption_moves_no_approved_figure_unless_it_is_backdated(approved, tmp_path):
    for effective in (None, "2026-03-21"):
        with pytest.raises(MovesApproved, match="1 April 2026") as refused:
            approved.adopt(approved.rules.amend(effective, k=30))
    assert refused.value.moved[["player", "change"]].to_numpy().tolist() == [["Chizhova", -5], ["Lebedev", 5]]
    assert approved.rules["k"] == 20
    approved.adopt(approved.rules.amend(approved.first_free_day, k=30))
    approved.add(APRIL)
    assert figures(approved)["Orlova"] == (1510, 0, 15, 1525)
    approved.adopt(approved.rules.amend(k=40), backdate=True)
    assert figures(approved)["Orlova"] == (1510, 10, 20, 1540)
    text = page(approved.draft(), tmp_path)
    assert "was 20, and is now 40" in text and "Club · Rating list of 30 April 2026 This is a draft" in text


def test_a_proposal_changes_nothing_and_applies_as_a_difference(club):
    club.adopt(club.rules.amend(k=37))
    proposal = club.save_proposal(club.rules.amend("2020-01-01", k=45).titled("Faster"))
    assert club.save_proposal(proposal.book).id == proposal.id and club.rules["k"] == 37
    club.adopt(club.rules.amend(start=1200))
    (reopened,) = rk.Register(club.folder).proposals
    assert (reopened.book.values_on(date(2019, 1, 1))["k"], reopened.book["k"], reopened.book["start"]) == (
        37,
        45,
        1200,
    )
    for _ in range(2):
        club.adopt(proposal)
    assert ratings(club)["Orlova"] == 1222.5 and len(club.adoptions) == 4
    club.remove_proposal(proposal)
    assert club.proposals == [] and club.removed_proposals[0].id == proposal.id


def test_a_proposal_to_go_back_keeps_all_that_is_in_force(club):
    club.adopt(club.rules.amend(k=37).amend("2026-05-01", k=45))
    proposal = club.save_proposal(club.rules.amend(k=37))
    assert proposal.book.amendments[:-1] == club.rules.amendments and proposal.book["k"] == 37


def test_a_python_rule_is_refused_when_it_is_saved(club):
    for keep in (club.save_proposal, club.adopt):
        with pytest.raises(rk.InputError, match="written in Python"):
            keep(ELO.adjust("Bonus", lambda table: table["games"]))
    assert club.proposals == [] and ratings(club)["Orlova"] == 1510


def test_a_late_game_is_a_correction_for_a_newcomer_too_and_is_traced(approved, tmp_path):
    approved.add(LATE), approved.add(APRIL)
    assert figures(approved)["Galkin"] == (1500, 10, 0, 1510) and figures(approved)["Orlova"] == (1510, -10, 10, 1510)
    for paper in (approved.draft(), approved.approve("Commission")):
        text = page(paper, tmp_path)
        assert "1. 19 March 2026, Blitz, Galkin – Orlova: 1-0 was added." in text
        assert "Orlova · from 1510, corrected by −10 to 1500" in text


def test_a_game_after_marchs_last_is_still_marchs(approved):
    approved.add(file("a.csv", "2026-03-28,X,Orlova,Lebedev,1-0"))
    assert approved.next_day == date(2026, 3, 31)
    assert figures(approved)["Orlova"] == figures(approved, "2026-04-30")["Orlova"] == (1510, 10, 0, 1520)


def test_what_a_day_leaves_out_stands_above_the_list(club, tmp_path):
    club.add(APRIL)
    text = page(club.draft("2026-03-31"), tmp_path)
    assert text.index("1 later row is left out") < text.index("The list")


def test_a_voided_game_its_reason_and_those_who_leave_are_told(empty, tmp_path):
    empty.add(MARCH), empty.add(file("a.csv", "2026-03-22,X,Orlova,Galkin,1-0"))
    empty.approve("Commission")
    empty.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Appeal 3")
    approval = empty.approve("Commission", "2026-04-30", confirm=True)
    assert [(game.before, game.after, game.reason) for game in approval.record.corrections] == [
        ("1-0", None, "Appeal 3")
    ]
    text = page(approval, tmp_path)
    assert "Orlova – Sokolov: 1-0 was cancelled. Reason: Appeal 3" in text
    assert "No longer on the list Player Rating Why Sokolov 1490" in text and "ratings changed" in text
    assert "Appeal 3" in page(approval, tmp_path, lang="ru")


def test_a_merge_is_a_correction_and_nobody_vanishes(club, tmp_path):
    club.add(file("a.csv", "2026-03-25,X,Orlova A.,Lebedev,1-0"))
    club.approve("Commission")
    club.merge("Orlova A.", "Orlova")
    assert figures(club, "2026-04-30")["Orlova"] == (1510, 10, 0, 1520)
    text = page(club.draft("2026-04-30"), tmp_path)
    assert "Orlova A. 1510 merged into Orlova" in text and "The name Orlova A. was merged into Orlova." in text
    club.unmerge("Orlova A.")
    assert not club.changes("2026-04-30")["correction"].any()


def test_a_respelt_name_keeps_its_approved_figure(approved):
    approved.add(Upload("march-2.csv", MARCH.content.replace(b"Orlova", b"ORLOVA")), replaces="march.csv")
    assert figures(approved, "2026-04-30")["ORLOVA"] == (1510, 0, 0, 1510)


def test_an_event_that_went_on_is_traced_or_is_left_for_later(empty, tmp_path):
    empty.adopt(FLAT.amend(period="event"))
    empty.add(file("a.csv", "2026-03-01,Cup,A,B,1-0", "2026-03-28,League,A,C,1-0"))
    assert empty.latest_events() == ["League"]
    assert "1 event is not over" in page(empty.draft(unfinished=["League"]), tmp_path)
    assert empty.run(unfinished=["league"]).ratings["rating"].tolist() == [1510, 1490]
    empty.approve("Commission", unfinished=["League"])
    assert not empty.changes()["correction"].any()
    empty.approve("Commission", "2026-03-31", unfinished=[])
    empty.add(file("b.csv", "2026-04-04,League,A,B,1-0"))
    assert figures(empty)["A"] == (1520, -10, 20, 1530)
    assert "“League” went on after 31 March 2026" in page(empty.draft(), tmp_path)


def test_fides_list_is_of_the_first_and_adds_up_for_first_ratings(empty):
    empty.adopt("fide")
    empty.add("player,rating\n" + "\n".join(f"R{n},1800" for n in range(6)))
    empty.add(file("a.csv", "2026-02-10,Cup,R0,R1,1-0"))
    assert empty.approve("Commission", unfinished=[]).on == date(2026, 3, 1)
    empty.add(file("b.csv", *(f"2026-03-1{n},Open,New,R{n},½-½" for n in range(2, 6)), "2026-03-16,Open,New,R2,½-½"))
    assert empty.next_day == date(2026, 4, 1) and figures(empty)["New"] == (1800, 0, 0, 1800)


def test_an_approval_replaces_only_its_own_day_and_is_marked(approved, tmp_path):
    approved.add(APRIL)
    approved.approve("Commission", decision="4")
    approved.add(LATE)
    with pytest.raises(rk.InputError, match="later date"):
        approved.approve("Commission", "2026-03-30")
    first = approved.approvals[0]
    draft = page(approved.draft("2026-03-31"), tmp_path)
    assert (
        f"It replaces this approval: Rating list of 31 March 2026, decision no. 3, with the "
        f"fingerprint {first.fingerprint}" in draft
    )
    assert "Galkin – Orlova: 1-0 was added" in draft
    approved.approve("Commission", "2026-03-31", decision="5")
    may = approved.approve("Commission", "2026-05-31", confirm=True)
    march, april, corrected, _ = rk.Register(approved.folder).approvals
    assert (corrected.record.replaces, corrected.record.previous) == (march.fingerprint, "")
    assert (may.record.replaces, may.record.previous) == ("", april.fingerprint) and "replaces" not in page(
        may, tmp_path
    )
    for checked in (
        rk.verify(march.path, march.fingerprint),
        Registers(tmp_path).verify(Upload("a.zip", march.path.read_bytes())),
    ):
        assert "replaced by: Rating list of 31 March 2026, decision no. 5" in str(checked)
        assert "the approved file" not in str(checked)
    assert (
        "replaced by" in page(march.path, tmp_path)
        and "follows on from" in page(april, tmp_path)
        and not corrected.marks
    )
    assert "(replaced)" in approved.chain.lists[0].label


def test_a_second_click_approves_nothing_more(approved):
    before = snapshot(approved.folder)
    assert approved.approve("Commission", decision="3").fingerprint == approved.approvals[0].fingerprint
    assert snapshot(approved.folder) == before


def test_a_pin_belongs_to_one_document_and_says_where_it_came_from(club, tmp_path):
    proposal = club.save_proposal(club.rules.amend(k=30))
    club.pins(proposal).annotate("For the board")
    club.pins().pin(club.run(), "For March")
    club.annotate("Late entry", player="orlova"), club.annotate("Paid", player="Orlova")
    with pytest.raises(rk.InputError, match='no event "Kup"'):
        club.annotate("Where?", event="Kup")
    text = page(club.approve("Commission"), tmp_path)
    assert "For March" in text and "Late entry · Paid" in text and "For the board" not in text
    assert "Results: 2 games, 4 players, from 14 March 2026 to 21 March 2026. Rules: Elo" in text
    club.add(APRIL)
    assert club.approve("Commission").pins == [] and len(club.pins("2026-03-31").pins) == 3
    paper = club.approve_paper(club.draft_of(rk.compare(club.history, club.rules, proposal.book), proposal), "Board")
    assert [pin.note for pin in paper.pins] == ["For the board"] and len(club.approvals) == 2
    with pytest.raises(rk.InputError, match="choose that of a rating list"):
        rk.Register(tmp_path / "Another").add(paper.path)


def test_a_removed_pin_comes_back_and_a_cut_off_one_is_not_approved(club):
    pin = club.annotate("Kept")
    for _ in range(2):
        club.pins().remove(pin)
    club.pins().restore(club.pins().removed.pins[0])
    assert [kept.note for kept in club.pins().pins] == ["Kept"]
    (club.pins().folder / "cut.json").write_text('{"format": 1, "id"')
    with pytest.raises(rk.InputError, match=r"cut\.json"):
        club.approve("Commission")
    assert club.approvals == []


def test_a_register_carries_on_from_an_approval_and_corrects_its_games(approved, tmp_path):
    other = rk.Register(tmp_path / "Successor")
    other.add(approved.approvals[0].path), other.add(APRIL)
    other.correct("Lebedev", "Chizhova", on="2026-03-21", result="0-1", reason="Appeal")
    assert figures(other)["Lebedev"] == (1510, -20, -10, 1480)
    assert other.approve("Commission").record.previous == approved.approvals[0].fingerprint
    with pytest.raises(rk.InputError, match="has its own"):
        approved.add(other.approvals[-1].path)


def test_a_sample_cannot_be_written_to_and_says_invented(tmp_path):
    sample = ReadOnlyRegister(rk.sample("hand"), "elo", "Sample")
    for change in (lambda: sample.add(MARCH), lambda: sample.adopt(FLAT), lambda: sample.approve("Me"), sample.pins):
        with pytest.raises(rk.InputError, match="invented sample"):
            change()
    assert "invented" in page(sample.draft(), tmp_path)
    assert "invented" in rk.Dossier(tmp_path / "pins").pin(sample.run()).made_from


def test_the_list_is_cut_by_the_players_own_columns(club, tmp_path):
    rows = "Orlova,Tver,2010", "Sokolov,Tver,2007", "Lebedev,Omsk,2008"
    club.add(file("players.csv", *rows, header="player,region,birth_year\n"))
    approval = club.approve("Commission")
    tver, juniors = (page(approval, tmp_path, where=where) for where in ({"region": "tver"}, {"age": 18}))
    assert "Sokolov" in tver and "Lebedev" not in tver and "Lebedev" in juniors and "Sokolov" not in juniors
    assert "1 player has no year of birth, and is left out: Chizhova." in juniors
    assert "1 player has nothing under “region”" in tver
    with pytest.raises(rk.InputError, match='Did you mean "Tver"'):
        page(approval, tmp_path, where={"region": "Tvver"})


def test_a_fingerprint_may_be_pasted_with_its_label(approved):
    (approval,) = approved.approvals
    for pasted in (f"Fingerprint: {approval.fingerprint} 1 / 3", f"Отпечаток: {approval.fingerprint.upper()}"):
        assert rk.verify(approval.path, pasted).vouched
    with pytest.raises(rk.InputError, match="incomplete: it has 20 of the 64"):
        rk.verify(approval.path, approval.fingerprint[:20])


@pytest.mark.parametrize("kind", ["checkup", "assess", "compare"])
def test_a_study_is_approved_verified_and_reported_with_its_options(club, kind, tmp_path):
    books = [club.rules] if kind == "checkup" else [club.rules, club.rules.amend(k=30)]
    study = getattr(rk, kind)(club.history, *books, since=date(2026, 3, 20))
    approval = rk.verify(club.approve_paper(club.draft_of(study), "Board").path)
    assert type(approval.result) is type(study) and approval.result.since == "2026-03-20" and club.approvals == []
    assert approval.result.finding == study.finding and approval.fingerprint in page(approval, tmp_path)


def test_an_approval_as_a_first_file_asks_about_its_rules_and_can_be_taken_out(approved, tmp_path):
    other, path = rk.Register(tmp_path / "Successor"), approved.approvals[0].path
    other.adopt("glicko2")
    with pytest.raises(rk.InputError, match="other rules"):
        other.add(path)
    for _ in range(2):
        other.add(path, adopt=True)
        assert (other.rules.name, len(other.approvals)) == ("elo", 1)
        other.remove(path)
        assert (other.rules.name, other.approvals) == ("glicko2", [])


def test_the_cause_is_told_when_players_only_leave_and_a_namesake_is_no_cause(empty, tmp_path):
    header = "date,white,black,result,id1,id2\n"
    empty.add(file("a.csv", "2026-03-01,Ivanov,B,1-0,1,3", "2026-03-02,X,Y,1-0,4,5", header=header))
    empty.approve("Commission")
    empty.add(file("b.csv", "2026-04-01,Ivanov,B,1-0,2,3", header=header))
    empty.correct("X", "Y", on="2026-03-02", result=None, reason="Appeal 77")
    assert len(empty.draft().record.causes["en"]) == 1 and "Appeal 77" in page(empty.draft(), tmp_path)


def test_a_proposal_takes_back_what_it_leaves_out_and_formulas_are_printed(club, tmp_path):
    club.adopt(club.rules.adjust("Bonus", "IF(games >= 20, 5, 0)"))
    assert "Bonus IF(games >= 20, 5, 0)" in page(club.draft(), tmp_path)
    assert club.save_proposal(FLAT.amend(k=30)).book.adjustments == ()
    assert club.save_proposal(ELO).book == ELO
    assert club.save_proposal(ELO.amend("2020-01-01", k=45)).book["expectation"] == FLAT["expectation"]


def test_of_two_who_are_level_neither_leads(club):
    assert "At the top, with 1510: Lebedev, Orlova." in club.run().finding


def test_a_lead_of_under_a_point_is_a_lead():
    # B beats a player rated 5 lower, and gains 20 × (1 − 0.5072) = 9.86, against A's 10.
    games = ["player1,player2,result\nA,C,1\nB,D,1", "player,rating\nA,1500\nB,1500\nC,1500\nD,1495"]
    assert "A leads with 1510." in rk.replay(rk.read_history(games), "elo").finding

"""What is only a second click on Approve, and what replaces an earlier paper."""

import pytest

import ratingkit as rk

SIGNATURE = {"by": "Commission", "on": "2026-03-31", "decision": "3", "note": "Checked"}


@pytest.fixture
def first(club):
    return club.approve(**SIGNATURE)


def test_the_same_list_with_the_same_signature_is_the_same_approval(club, first):
    assert club.approve(**SIGNATURE).fingerprint == first.fingerprint
    assert len(club.approvals) == 1


@pytest.mark.parametrize("word", ["by", "decision", "note"])
def test_another_signature_makes_a_new_approval(club, first, word):
    assert club.approve(**{**SIGNATURE, word: "Other"}).fingerprint != first.fingerprint
    assert len(club.approvals) == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda club: club.add("date,white,black,result\n2026-03-25,Orlova,Lebedev,1-0"),
        lambda club: club.adopt(club.rules.amend(k=30), backdate=True),
        lambda club: club.pins("2026-03-31").annotate("Late entry", player="Orlova"),
    ],
    ids=["results", "rules", "pins"],
)
def test_other_contents_make_a_new_approval(club, first, change):
    change(club)
    assert club.approve(**SIGNATURE).fingerprint != first.fingerprint
    assert len(club.approvals) == 2


@pytest.mark.parametrize(
    ("day", "k", "is_replaced"), [("2026-03-31", 30, True), ("2026-04-30", 30, False), ("2026-03-31", 40, False)]
)
def test_a_proposal_replaces_only_one_of_the_same_day_and_rules(club, day, k, is_replaced):
    def approve(day, k, decision):
        comparison = rk.compare(club.history, club.rules, club.rules.amend(k=k), on=day)
        return club.approve_paper(club.draft_of(comparison), "Board", decision=decision)

    earlier = approve("2026-03-31", 30, decision="1")
    approve(day, k, decision="2")
    assert ("has been replaced" in str(rk.verify(earlier.path))) == is_replaced

"""What `verify` learns of an approval from the files beside it."""

import pytest

import ratingkit as rk
from tests.register.keeping import MARCH


@pytest.fixture
def register(tmp_path):
    """The list of March, approved by decision 1 and replaced by decision 2."""
    register = rk.Register(tmp_path / "Club")
    register.add(MARCH)
    register.approve("Commission", decision="1")
    register.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal")
    register.approve("Commission", "2026-03-31", decision="2")
    return register


def verdict(approval):
    return str(rk.verify(approval.path, approval.fingerprint))


def test_a_replaced_list_is_no_longer_the_approved_one(register):
    first, second = register.approvals
    assert "has been replaced" in verdict(first)
    assert "the approved file" not in verdict(first)
    assert "the approved file" in verdict(second)


def test_a_list_is_the_approved_one_again_when_its_replacement_is_annulled(register):
    first, second = register.approvals
    register.annul("2026-03-31", "The appeal was withdrawn")
    assert "the approved file" in verdict(first)
    assert "annulled" in verdict(second)
    assert "the approved file" not in verdict(second)

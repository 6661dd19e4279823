"""Which rules a proposal is compared with, as the club goes on adopting others."""

import pytest

import ratingkit as rk

ELO = rk.load_rules("elo")
FASTER = ELO.amend(k=30)


def ks(register, proposal):
    return [book["k"] for book in register.rules_to_compare(proposal)]


@pytest.mark.parametrize("later", [FASTER.amend(start=1400), ELO.amend(k=24), "glicko2"])
def test_an_adopted_proposal_keeps_the_rules_before_it(later, tmp_path):
    register = rk.Register(tmp_path)
    register.adopt(proposal := register.save_proposal(FASTER))
    register.adopt(later)
    assert ks(register, proposal) == [20, 30]


def test_saving_an_adopted_proposal_again_keeps_them_too(tmp_path):
    register = rk.Register(tmp_path)
    register.adopt(proposal := register.save_proposal(FASTER))
    assert register.save_proposal(FASTER).id == proposal.id
    assert ks(register, proposal) == [20, 30]


def test_a_proposal_that_other_rules_overtook_is_compared_with_those(tmp_path):
    register = rk.Register(tmp_path)
    register.adopt(FASTER)
    proposal = register.save_proposal(FASTER.amend(k=20))
    register.adopt(ELO.amend(start=1400))
    assert register.rules_to_compare(proposal)[0] == register.rules

"""Elo's three sources of K."""

import pytest

from tests.making import rated


# A win between equals gains K × 1.5 × 0.5.
@pytest.mark.parametrize(
    ("rules", "gain"),
    [({"k": 20}, 15), ({"k_bands": [[0, 32], [2000, 16]]}, 24), ({"k_new": 40}, 30)],
    ids=["k", "k_bands", "k_new"],
)
def test_the_multiplier_applies_to_every_k(rules, gain):
    ratings = rated(["player1,player2,result", "A,B,1"], k_scale=1.5, **rules)
    assert ratings == {"A": 1500 + gain, "B": 1500 - gain}

"""The edge of the backgammon federation's yearly quota (§4 to §6)."""

import pytest

from tests.making import run_of

# 100 + 40 + 10 = 150 reliability points. The draws between equals move no rating.
GAMES = (
    "date,event,category,player1,player2,result;"
    "2026-01-10,Winter,championship,A,B,0.5;"
    "2026-02-10,Spring,pro-league,A,B,0.5;"
    "2026-03-10,Summer,stage,A,B,0.5"
)


@pytest.mark.parametrize(("rules", "confirmed"), [({}, True), ({"yearly_quota": 151}, False)])
def test_just_the_quota_confirms_a_rating_and_a_point_less_does_not(rules, confirmed):
    player = run_of("backgammon", GAMES, **rules).ratings.iloc[0]
    assert player["reliability"] == 150
    assert player["confirmed"] == confirmed

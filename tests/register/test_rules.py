"""An adoption is checked against every approved list."""

import pytest

import ratingkit as rk
from tests.register.keeping import FLAT, file


# A wins in March and loses in April. K = 30 throughout gives 1515 and then the approved 1500, so only March's list
# moves. From 1 April it gives the approved 1510 and then 1495, so only April's does.
@pytest.mark.parametrize(("effective", "change"), [(None, 5), ("2026-04-01", -5)], ids=["earlier", "last"])
def test_rules_that_move_any_one_approved_list_are_refused(empty, effective, change):
    empty.adopt(FLAT)
    empty.add(file("games.csv", "2026-03-14,Cup,A,B,1-0", "2026-04-11,Open,A,B,0-1"))
    empty.approve("Commission", "2026-03-31")
    empty.approve("Commission", "2026-04-30")
    with pytest.raises(rk.InputError, match="would move 2 approved ratings") as refused:
        empty.adopt(empty.rules.amend(effective, k=30))
    assert refused.value.moved.set_index("player")["change"].to_dict() == {"A": change, "B": -change}

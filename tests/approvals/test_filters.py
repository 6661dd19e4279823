"""A list cut by the players' own columns."""

import pytest

from tests.making import run_of
from tests.register.keeping import page

PLAYERS = "player,birth_year;Orlova,2009;Sokolov,2008;Lebedev,2007"


# In 2026 they turn 17, 18 and 19.
@pytest.mark.parametrize("day", ["2026-01-01", "2026-12-31"])
def test_an_age_cut_keeps_those_who_are_at_most_that_age_in_the_lists_year(tmp_path, day):
    games = "date,player1,player2,result;2025-12-10,Orlova,Sokolov,1;2025-12-11,Orlova,Lebedev,1"
    juniors = page(run_of("elo", games, PLAYERS, on=day), tmp_path, where={"age": 18})
    assert "Orlova" in juniors
    assert "Sokolov" in juniors
    assert "Lebedev" not in juniors

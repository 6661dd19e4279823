"""The edge of FIDE's year without a game (7.2.2)."""

import pytest

from tests.making import run_of


# Between 28 February 2025 and the list of 1 March 2026 lie 365 whole days. After 1 March there are only 364.
@pytest.mark.parametrize(("last_game", "inactive"), [("2025-02-28", True), ("2025-03-01", False)])
def test_a_player_is_inactive_after_a_whole_year_without_a_game_and_keeps_their_rating(last_game, inactive):
    games = f"date,event,player1,player2,result;{last_game},Cup,A,B,0.5"
    player = run_of("fide", games, "player,rating;A,1800;B,1800", on="2026-03-01").ratings.iloc[0]
    assert player["inactive"] == inactive
    assert player["rating"] == 1800

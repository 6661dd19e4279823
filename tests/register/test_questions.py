"""When a file that was edited in the folder is asked about."""

import pytest

import ratingkit as rk
from tests.register.keeping import file

ROWS = [f"2026-03-1{number},Cup,A,B{number},1-0" for number in range(4)]


def cut_short(register, kept):
    register.add(file("march.csv", *ROWS))
    path = register.folder / "march.csv"
    path.write_bytes(file("march.csv", *ROWS[:kept]).content)
    return path


def test_an_edited_file_with_just_half_of_its_games_is_the_new_version(empty):
    empty.add(cut_short(empty, kept=2))
    assert len(empty.history.games) == 2


def test_an_edited_file_that_lacks_over_half_of_its_games_is_asked_about(empty):
    with pytest.raises(rk.Question, match="most of its games"):
        empty.add(cut_short(empty, kept=1))
    assert len(empty.history.games) == 4

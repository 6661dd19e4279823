"""The furthest day that a list can have."""

from datetime import date

import pytest

import ratingkit as rk
from tests.register.keeping import file


def test_a_list_may_be_a_whole_leap_year_after_the_last_results_and_not_a_day_more(empty):
    empty.add(file("games.csv", "2023-03-31,Cup,A,B,1-0"))  # the year from here has a 29 February
    with pytest.raises(rk.InputError, match="more than a year after the last game"):
        empty.approve("Commission", "2024-04-01", confirm=True)
    assert empty.approve("Commission", "2024-03-31", confirm=True).on == date(2024, 3, 31)

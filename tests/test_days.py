import pytest

from ratingkit.days import period_of


@pytest.mark.parametrize("repeats", [1, 200])
@pytest.mark.parametrize(("period", "expected"), [("month", [-1, 0, 0, 1, 3]), ("quarter", [-1, 0, 0, 0, 1])])
def test_a_day_has_the_same_period_among_few_games_and_among_many(period, expected, repeats):
    days = [-1, 0, 30, 31, 90]  # 31 December 1969, then 1 and 31 January, 1 February and 1 April 1970
    assert period_of(days * repeats, period).tolist() == expected * repeats

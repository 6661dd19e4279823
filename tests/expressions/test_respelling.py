import pytest

from ratingkit.expressions.respelling import in_russian


@pytest.mark.parametrize(
    ("english", "russian"),
    [
        ("=rating + sum(change)", "=рейтинг + СУММ(изменение)"),
        ("IF(a>1,2,3)", "ЕСЛИ(a>1;2;3)"),
        ("MAX( gap , 0.125, .5, 1e-3)", "МАКС( разница ; 0,125; .5; 1e-3)"),
        ('IF([games, 1.5] = "score, 1.5", true, my_games)', 'ЕСЛИ([games, 1.5] = "score, 1.5"; истина; my_games)'),
        ("opponent_age - opponent_club + Opponent_rating", "соперник_возраст - opponent_club + соперник"),
        ("SIGN(score - 0.5)", "ЗНАК(очки - 0,5)"),
        ("0,5 * MIN(1, 2)", "0,5 * МИН(1; 2)"),
        ("SOLVE(x - peak, 0, 1)", "РЕШИТЬ(x - пик; 0; 1)"),
        # With no semicolon, a comma here would part two arguments, or thousands.
        ("ROUND(gap * 0.5)", "ОКРУГЛ(разница * 0.5)"),
        ("SUM(score - 0.5)", "СУММ(очки - 0.5)"),
        ("1.125 * gap", "1.125 * разница"),
    ],
)
def test_a_line_in_russian(english, russian):
    assert in_russian(english) == russian
    assert in_russian(russian) == russian


def test_kept_names_stay():
    assert in_russian("score - Expected", keep=["expected"]) == "очки - Expected"

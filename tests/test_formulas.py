"""The teachers' formulas, against hand arithmetic and against simulated games."""

import numpy as np
import pandas as pd
import pytest

from ratingkit import InputError, formulas


@pytest.mark.parametrize(
    ("gap", "table", "expected"),
    [
        (200, "fide-table", 0.76),
        (-200, "fide-table", 0.24),
        (25, "backgammon-table", 0.53),
        (71, "league-table", 0.60),
        (18, pd.DataFrame({"gap_from": [0, 18], "percent": [50, 55]}), 0.55),
    ],
)
def test_a_table_is_given_by_its_name_or_its_rows(gap, table, expected):
    assert formulas.from_table(gap, table) == pytest.approx(expected)


def test_an_unknown_gap_expects_nothing_by_a_table():
    assert formulas.from_table([np.nan, 0], "fide-table") == pytest.approx([np.nan, 0.5], nan_ok=True)


@pytest.mark.parametrize(
    ("table", "words"),
    [("fide-tabel", 'Did you mean "fide-table"'), ([50, 55], "needs a gap"), ([(10, 55)], "begin at 0")],
)
def test_a_wrong_table_is_explained(table, words):
    with pytest.raises(InputError, match=words):
        formulas.from_table(5, table)


def test_the_inverse_curve():
    assert formulas.inverse_logistic([0, 1 / 11, 0.5, 100 / 101, 1]) == pytest.approx([-np.inf, -400, 0, 800, np.inf])
    assert formulas.inverse_logistic(10 / 11, scale=200) == pytest.approx(200)
    with pytest.raises(InputError, match="from 0 to 1"):
        formulas.inverse_logistic(75)


def test_a_performance_stops_800_points_from_the_opponents():
    shares = np.array([0, 0.5, 10 / 11, 0.999, 1, np.nan])
    assert formulas.performance(1800, shares) == pytest.approx([1000, 1800, 2200, 2600, 2600, np.nan], nan_ok=True)


@pytest.mark.parametrize("expected", [0.5, 0.8])
def test_the_standard_error_is_the_spread_of_simulated_performances(expected):
    share = np.random.default_rng(1).binomial(400, expected, 20_000) / 400
    measured = 400 * np.log10(share / (1 - share))
    assert formulas.standard_error(400, expected) == pytest.approx(measured.std(), rel=0.02)


def test_four_times_the_games_halve_the_error():
    assert formulas.standard_error([0, 25, 100]) == pytest.approx([np.inf, 69.49, 34.74], abs=0.01)
    with pytest.raises(InputError, match="negative"):
        formulas.standard_error(-1)


def test_the_normal_curve_keeps_a_columns_labels_and_blanks():
    expected = formulas.normal(pd.Series([0, None], ["level", "unknown"], dtype="Float64"))
    assert expected["level"] == 0.5
    assert pd.isna(expected["unknown"])

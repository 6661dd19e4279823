import pandas as pd
import plotly.graph_objects as go
import pytest

import ratingkit as rk
from ratingkit.study.custom import study_of


def test_a_figure_has_its_points_as_a_table():
    study = study_of(go.Figure(go.Scatter(x=[1, 2], y=[1, 4])), "Squares", "They grow.")
    assert (study.title, study.finding) == ("Squares", "They grow.")
    assert study.table.to_numpy().tolist() == [[1, 1], [2, 4]]


def test_only_an_index_that_numbers_the_rows_is_dropped():
    table = pd.DataFrame({"club": ["A", "B"], "wins": [3, 1]})
    assert list(study_of(table.iloc[::-1], "Wins").table) == ["club", "wins"]
    assert list(study_of(table.set_index("club")["wins"], "Wins").table) == ["club", "wins"]


def test_a_text_or_a_number_is_the_finding():
    assert [study_of(value, "Answer").finding for value in ("{Yes}", -2.5)] == ["{Yes}", "−2.5"]


def test_other_results_keep_their_own_words():
    run = rk.replay(rk.sample("hand"), "elo")
    working = run.explain("Orlova")
    assert study_of(working, "Other") is working
    assert study_of(run, "Other").title == str(run.title)
    with pytest.raises(rk.InputError, match="not NoneType"):
        study_of(None, "Other")

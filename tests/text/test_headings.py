import pandas as pd
import pytest

from ratingkit.text.headings import decimals, heading
from ratingkit.text.language import LANGUAGES, speaking


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("column", ["score", "low", "high", "points", "rating", "change"])
def test_a_column_does_not_take_the_decimals_of_another_with_its_heading(column, language):
    with speaking(language):
        assert decimals(heading(column), pd.Series([0.5, 1.0]).to_numpy()) == 1

"""Tables of expected scores as people paste them. The figures are the first and last rows of FIDE's table 8.1.2."""

import pytest

from ratingkit.errors import InputError
from ratingkit.io.printed_tables import expectation_rows
from ratingkit.text.language import speaking

FIDE = [["0", "50"], ["4", "51"], ["11", "52"], ["47", "57"], ["736", "100"]]


def cells(text):
    return [line.split("|") for line in text.split("/")]


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize(
    "table",
    [
        "0|50/4|51/11|52/47|57/736|100",
        "Gap|Percent/0|50%/4|51 %//11|52%/ | /47|57%/736|100%",
        "0-3|0.50/4–10|0.51/11 - 17|0.52/47..53|0.57/736+|1",
        "Разница|Ожидание/0-3|0,50/4-10|0,51/11-17|0,52/47-53|0,57/свыше 735|1,00",
        "Table 8.1.2/D|PD/Rtg Dif|H|L/0-3|.50|.50/4-10|.51|.49/11-17|.52|.48/47-53|.57|.43/> 735|1.0|.00",
        "0|50|50/4|51|49/11|52|48/47|57|43/736|100|0",
        "From|To|%/0|3|50/4|10|51/11|17|52/47|53|57/736||100",
        "0|3|.50|.50/4|10|.51|.49/11|17|.52|.48/47|53|.57|.43/736|и более|1|0",
        "|0|50||/|4|51||/|11|52||/|47|57||/|736|100||",
    ],
)
def test_each_form_gives_the_same_rows(table, language):
    with speaking(language):
        assert expectation_rows(cells(table)) == FIDE
        assert expectation_rows(FIDE) == FIDE


@pytest.mark.parametrize("gap", ["736+", "736 and over", "736 и более", ">735", "Over 735", "свыше 735", "≥736"])
def test_an_open_row(gap):
    assert expectation_rows([[gap, "100"]]) == [["736", "100"]]


def test_a_to_column_that_happens_to_add_up_with_the_score():
    assert expectation_rows(cells("0|50|50/51|100|60")) == [["0", "50"], ["51", "60"]]


def test_russian_decimals_are_read_again():
    with speaking("ru"):
        rows = expectation_rows(cells("0|0,5/1 000|0,99125"))
        assert rows == [["0", "50"], ["1000", "99,125"]]
        assert expectation_rows(rows) == rows


def test_an_empty_table_has_no_rows():
    assert expectation_rows(cells("Gap|Percent/|")) == []


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ("Gap|%/0|50//4|", "Row 4: type a rating gap and an expected score"),
        ("0|50|4|51|11|52", "Row 1: type a rating gap and an expected score"),
        ("0|50/four|51", 'Row 2: "four" is not a rating gap'),
        ("zero|50/4|51", 'Row 1: "zero" is not a rating gap'),
        ("0|50/10-4|51", 'Row 2: "10-4" is not a rating gap'),
        ("0|50/4|5l", "Row 2: “5l” is not a number"),
        ("0|50/4|0.51", "Row 2: the stronger player expects from 50 to 100%"),
        ("0|0.5%", "Row 1: the stronger player expects from 50 to 100%"),
        ("0-3|50|50/4-10|51|59", "Row 2: the two players' scores must add up"),
        ("0|50|50/4|51|59/11|52|48", "Row 2: the two players' scores must add up"),
        ("0|3|50/10|4|51", "Row 2: the gap ends before it begins"),
        ("0||50/4|10|51", "Row 1: type a number"),
    ],
)
def test_a_fault_names_its_row(table, problem):
    with pytest.raises(InputError, match=problem):
        expectation_rows(cells(table))

"""Numbers and days that are typed into a box."""

from datetime import date

import pytest

import ratingkit as rk
from ratingkit.history.cells import parse_typed_number
from ratingkit.history.dates import parse_typed_day


@pytest.mark.parametrize("language", ["en", "ru"])
@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("1613", 1613),
        (" 1613 ", 1613),
        ("1 613", 1613),
        ("1\xa0613", 1613),
        ("1 000 000", 1000000),
        ("20.0", 20),
        ("+8", 8),
        ("-12", -12),
        ("–12", -12),
        ("−12", -12),
        ("5.5", 5.5),
        ("5,5", 5.5),
        ("0,125", 0.125),
        ("5½", 5.5),
        ("5 ½", 5.5),
        ("5 1/2", 5.5),
        ("½", 0.5),
        ("1/2", 0.5),
        ("–½", -0.5),
    ],
)
def test_a_number_is_read_whole(typed, number, language, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", language)
    read = parse_typed_number(typed, "Points")
    assert read == number
    assert type(read) is type(number)


@pytest.mark.parametrize(("language", "number"), [("en", 1500), ("ru", 1.5)])
def test_the_language_says_what_a_comma_before_three_digits_means(language, number, monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", language)
    assert parse_typed_number("1,500", "Rating") == number


@pytest.mark.parametrize(
    "typed",
    [
        *("1959(1160)", "1600 1700", "1600 900", "5 5", "1600, 1700", "1,5 2,5", "1600-1700"),
        *("11/2", "3/4", "5.5½", "12abc", "1.2.3", "-", "nan", "inf", "1e999"),
    ],
)
def test_anything_but_one_number_is_refused_by_the_boxs_name(typed):
    with pytest.raises(rk.InputError) as refusal:
        parse_typed_number(typed, "Your Elo")
    assert str(refusal.value) == f"Your Elo: “{typed}” is not a number. Type one number."


@pytest.mark.parametrize("typed", ["", "  "])
def test_an_empty_box_asks_for_a_number(typed):
    with pytest.raises(rk.InputError, match=r"^Your Elo: type a number\.$"):
        parse_typed_number(typed, "Your Elo")


@pytest.mark.parametrize("parse", [parse_typed_number, parse_typed_day])
def test_a_long_text_is_quoted_in_part(parse):
    with pytest.raises(rk.InputError) as refusal:
        parse("x" * 1000, "Box")
    assert len(str(refusal.value)) < 150


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-03-14", "14.03.2026", "14.3.26", "14/03/2026", "03/14/2026", "20260314", "2026-03-14 18:30"),
        *("14 March 2026", "March 14, 2026", "14 марта 2026 г."),
    ],
)
def test_a_day_is_read_in_any_form_that_a_file_may_have(typed):
    assert parse_typed_day(typed, "Day") == date(2026, 3, 14)


def test_dots_put_the_day_first():
    assert parse_typed_day("01.02.2027", "Day") == date(2027, 2, 1)


def test_a_day_that_could_be_either_of_two_is_asked_about():
    with pytest.raises(rk.InputError, match=r"^Day: this could be 2 January 2027 or 1 February 2027\."):
        parse_typed_day("01/02/2027", "Day")
    assert parse_typed_day("02/02/2027", "Day") == date(2027, 2, 2)


@pytest.mark.parametrize("typed", ["soon", "2026", "14.03", "March 2026", "31.02.2026", "14.03.202", "46095"])
def test_what_is_no_day_is_refused_by_the_boxs_name(typed):
    with pytest.raises(rk.InputError) as refusal:
        parse_typed_day(typed, "Day")
    assert str(refusal.value) == f"Day: “{typed}” is not a date. Write it as 14.03.2026."

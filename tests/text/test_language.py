import re

import pytest
from babel.messages.pofile import read_po

import ratingkit as rk
from ratingkit.text.language import CATALOGUE, counted, format_argument, speaking
from tests.strings import ROOT, strings_of


@pytest.fixture(scope="module")
def catalogue():
    with CATALOGUE.open("rb") as source:
        return {message.id: message.string for message in read_po(source) if message.id}


def test_every_string_is_translated_and_no_translation_is_left_over(catalogue):
    used = {
        text
        for folder in ("ratingkit", "notebooks")
        for path in (ROOT / folder).rglob("*")
        for text in strings_of(path)
    }
    assert used - set(catalogue) == set()
    assert set(catalogue) - used == set()


def fields_of(text):
    """The braces of a notebook's displayed formula are not fields."""
    return set(re.findall(r"{\w+[^{}]*}", re.sub(r"\$\$.*?\$\$", "", text)))


def test_a_translation_has_the_fields_of_its_original(catalogue):
    for original, translation in catalogue.items():
        forms = translation if isinstance(original, tuple) else [translation]
        fields = fields_of(original[-1] if isinstance(original, tuple) else original)
        assert len(forms) in (1, 3) and all(form and fields_of(form) == fields for form in forms), original


def test_russian_has_three_plurals_and_its_own_numbers():
    with speaking("ru"):
        assert [str(counted("{n:,} game", "{n:,} games", n)) for n in (21, 3, 11)] == [
            "21 партия",
            "3 партии",
            "11 партий",
        ]
        assert format_argument(-1234.5, ",") == "−1\xa0234,5"


def test_an_error_is_worded_when_it_is_shown():
    with pytest.raises(rk.InputError) as error:
        rk.read_history("white,black,result\nA,B,0-0")
    with speaking("ru"):
        assert "строка 2" in str(error.value)

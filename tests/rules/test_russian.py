"""The shipped formula books give the same ratings in Russian."""

import re

import pytest

import ratingkit as rk
from ratingkit.engine.systems import system_of
from ratingkit.expressions.respelling import in_russian
from ratingkit.rules import read_rules, russian_book, verified_toml
from ratingkit.rules.reading import CLUB, LADDER
from tests.expressions.writing import ratings

BOOKS = [book for name in (*rk.BOOKS, CLUB, LADDER) if (book := rk.load_rules(name)).formula_rules]


@pytest.mark.parametrize("book", BOOKS, ids=repr)
def test_the_ratings_are_the_same(book):
    games, russian = rk.sample(system_of(book).sample).until("2023-06-30"), russian_book(book)
    own = [rule.name for rule in book.formula_rules]
    respelt = book.amend(
        **{rule.key: in_russian(rule.value, own) for rule in book.formula_rules if rule.kind == "line"}
    )
    expected = rk.replay(games, book).ratings
    assert expected["rating"].nunique() > 5
    assert rk.replay(games, respelt).ratings.equals(expected)
    assert rk.replay(games, russian).ratings.equals(expected)


@pytest.mark.parametrize("book", BOOKS, ids=repr)
def test_a_copy_has_russian_names_and_can_be_saved(book):
    russian = russian_book(book)
    assert [rule.name for rule in russian.formula_rules if re.search("[a-z]{2}", rule.name)] == []
    assert read_rules(verified_toml(russian).encode(), "copy.toml") == russian
    assert system_of(russian).forecasts == system_of(book).forecasts
    assert system_of(russian).k_key == system_of(book).k_key


def test_the_club_in_russian():
    club = russian_book(rk.load_rules(CLUB))
    assert club["новый_рейтинг"] == "ОКРУГЛ(рейтинг + СУММ(изменение) + бонус)"
    assert club["k"].endswith("ЕСЛИПУСТО(ПРОСМОТР(турнир; веса_турниров); 1)")
    assert system_of(club).template.games == []
    # 32 × 1.5 × (1 − 0.5) = 24
    assert ratings(club, "date,event,player1,player2,result\n2026-03-14,Championship,A,B,1") == {"A": 1224, "B": 1176}

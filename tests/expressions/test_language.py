"""What a line means, and what is said of a wrong one."""

import math
import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ratingkit as rk
from ratingkit.rules import read_rules
from ratingkit.text.language import speaking
from tests.expressions.writing import ONE_GAME, book, ratings, worked
from tests.making import history

TABLES = {
    "bands": [[1000, 30], [2000, 20]],
    "kinds": {"Open": 2, "*": 1},
    "strict": {"Cup": 3},
    "small": {"1": 7, "0": 0},
}


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("1 + 2 * 3 - 8 / 4 / 2", 6),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("LN(1) + LN(10) + LN(1e-310) / 310", 0),
        ("LN(EXP(705)) + LN(EXP(-705)) + SIGN(EXP(-800)) + (1e300 * EXP(-800) * 1e300 > 0)", 0),
        ("= 6 × 2 − 1", 11),
        (".5 + 1e-1", 0.6),
        ("(1 < 2) + (2 <= 2) + (3 > 4) + (1 <> 1) + (2 >= 1) + (TRUE = 1)", 4),
        ("('Open' = \"OPEN\") + (event = 'open') + (event <> 'Cup') + ('a' < 'B')", 4),
        ("ROUND(2.5) + 10 * ROUND(-2.5)", -27),
        ("ROUND(10 * (0.5 - 9 * 0.05))", 1),
        ("ROUND(1.005, 2)", 1.01),
        ("ROUND(1250, -2)", 1300),
        ("TRUNC(-2.9) + TRUNC(0.3 / 0.1)", 1),
        ("CLAMP(500, -400, 400) + CLAMP(-500, -1, 1)", 399),
        ("MIN(3, 1, 2) + MAX(3, 5, 4) + ABS(-2) + SQRT(9) + LN(EXP(2))", 13),
        ("AND(2, 3) + AND(1, 0) + OR(0, 5) + NOT(0) + NOT(7)", 3),
        ("AND(0, 1 / 0) + OR(1, 1 / 0)", 1),
        ("IF(1, 5, 1 / 0) + IF(0, age, 2) + IF(1, 1, LOOKUP(event, strict))", 8),
        ("LOGISTIC(400) + LOGISTIC(600, 600)", 20 / 11),
        ("NORMAL(SQRT(80000)) - NORMAL(-1, 1)", 0.682689492),
        ("LOOKUP(5, bands) + LOOKUP(1999.9, bands) + LOOKUP(2000 - 1e-10, bands)", 80),
        ("LOOKUP(event, kinds) + LOOKUP('x', kinds) + LOOKUP(score, small)", 10),
        ("LOOKUP(400, 'fide-table') + 10 * LOOKUP(-3.5, 'fide-table')", 0.92 + 4.9),
        ("LOOKUP(IF(score = 1, 'open', 'other'), kinds)", 2),
        ("IFBLANK(age + 1, 7) + IFBLANK(nothing, 2) + IFBLANK(3, 4)", 12),
        ("если(Рейтинг > 1499,5; ОКРУГЛ(2,5) + МИН(0.5; 1); 0)", 3.5),
        ("очки + Разница + рейтинг_соперника + ([Турнир] = 'open')", 1502),
        ("IF(event = 'a;b', 1, MAX(1, 5))", 5),
        pytest.param("1" + "+1" * 900, 901, id="long"),
    ],
)
def test_a_line(line, value):
    assert worked(line, tables=TABLES) == approx(value, abs=1e-9)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1 < 2 < 3", "character 7.*two things at a time"),
        ("'a' = 1", "text cannot be compared"),
        ("'a' + 1", "number is needed"),
        ("IF(1, 'a', 2)", "text and the other is a number"),
        ("MAX(1,5)", '"1,5" one number or two'),
        ("MAX(1, 0,5 * score)", "write 0.5"),
        ("ROUND(score * 2,1)", "write 2.1"),
        ("IF(score, 1,5, 2)", "write 1.5"),
        ("rating - 1,500", "Write 1500 or 1.500"),
        ("MAX(1; 2, 3)", "comma can only stand in a number"),
        ("2 * (score", "at the end: a closing bracket"),
        ("2 score", "character 3"),
        ("'open", "not closed"),
        ("score % 2", "no meaning"),
        ("", "missing here"),
        ("ROUDN(2)", 'Did you mean "ROUND"'),
        ("2 * ratng", 'Line "change", character 5.*Did you mean "rating"'),
        ("IF(1, 2)", r"as in IF\("),
        ("SUM(score)", "line for the whole period"),
        ("played", "line for the whole period"),
        ("bands", "is a table"),
        ("LOOKUP(1, band)", 'Did you mean "bands"'),
        ("__import__('os')", "no function"),
        ("rating.real", "no meaning"),
        ("1e999", "too large"),
        pytest.param("(" * 60 + "1" + ")" * 60, "have up to 40", id="deep"),
        pytest.param("1+" * 1001 + "1", "up to 2,000", id="long"),
        ("age", 'row 2: A – B, line "change" for A: "age" is blank'),
        ("MIN(1 / 0, 5)", "row 2.*1 / 0 cannot be calculated"),
        ("IFBLANK(LN(0), 5)", r"LN\(0\) cannot be calculated"),
        ("(-8) ^ 0.5 > 1", "cannot be calculated"),
        ("EXP(1000)", "cannot be calculated"),
        ("LOOKUP(event, strict)", 'row 2.*strict has no row "Open"'),
        ("2 * event", '"event" is not a number'),
    ],
)
def test_a_mistake_names_its_place(line, words):
    with pytest.raises(rk.InputError, match=words):
        worked(line, tables=TABLES)


@pytest.mark.parametrize(
    ("game", "period", "values", "words"),
    [
        ({"k": "1"}, None, None, 'need one called "change"'),
        ("1", {"bonus": "1"}, None, 'need one called "new_rating"'),
        ({"gap": "1", "change": "1"}, None, None, "built-in name"),
        ("1", None, {"Rating": 1}, "built-in name"),
        ({"k": "1", "change": "k"}, None, {"K": 1}, "given twice"),
        ({"a b": "1", "change": "1"}, None, None, "cannot be a name"),
        ({"change": "k", "k": "1"}, None, None, "a line above"),
        ("1", "rating + change", None, r"write SUM\(change\)"),
        ("1", "rating + (event = 'a')", None, "belongs to one game"),
        ("1", "SOLVE(SOLVE(x, 0, 1), 0, 1)", None, "Move it to a line"),
        ("1", "SOLVE(rating, 0, 1)", None, "no x"),
        ({"expected": "1.2", "change": "expected"}, None, None, "row 2.*from 0 to 1, and this one is 1.2"),
        ("k", None, {"k": {"value": 1, "lable": "K"}}, 'Did you mean "label"'),
        ("k", None, {"k": {"value": 1, "range": [5, 1]}}, "has to rise"),
        ("k", None, {"k": "many"}, "Type a number"),
    ],
)
def test_a_faulty_book(game, period, values, words):
    with pytest.raises(rk.InputError, match=words):
        ratings(book(game, period, values=values))


def test_a_file_whose_game_has_no_lines_is_not_plain_elo():
    with pytest.raises(rk.InputError, match='need one called "change"'):
        read_rules(b'format = 2\nbase = "formula"\n[game]\n', "rule.toml")


def test_a_mistake_in_russian():
    with pytest.raises(rk.InputError) as error:
        worked("2 * рейтнг")
    with speaking("ru"):
        assert "Формула «change», символ 5" in str(error.value) and "«рейтинг»" in str(error.value)


def _half_away(x):
    return math.copysign(math.floor(abs(Fraction(f"{x:.9f}")) + Fraction(1, 2)), x)


_UNARY = {
    "(-{})": operator.neg,
    "ABS({})": abs,
    "SQRT({})": math.sqrt,
    "LN({})": math.log,
    "EXP({})": math.exp,
    "ROUND({})": _half_away,
    "NOT({})": operator.not_,
}
_BINARY = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": operator.truediv,
    "({} ^ {})": math.pow,
    "({} < {})": operator.lt,
    "({} >= {})": operator.ge,
    "({} = {})": operator.eq,
    "MIN({}, {})": min,
    "MAX({}, {})": max,
}
_LAZY = {"IF({}, {}, {})": lambda a, b, c: b() if a() else c(), "AND({}, {}, {})": lambda *all_: all(a() for a in all_)}
_LEAVES = {"0": 0, "1": 1, "2": 2, "0.25": 0.25, "7.5": 7.5, "rating": 12, "opponent": 9, "gap": 3, "score": 1}


def _finite(value):
    if not math.isfinite(value):
        raise OverflowError
    return float(value)


def _joined(forms, count, parts):
    def join(form, operands):
        def value():
            return _finite(forms[form](*(part if forms is _LAZY else part() for _, part in operands)))

        return form.format(*(text for text, _ in operands)), value

    return st.builds(join, st.sampled_from(list(forms)), st.tuples(*[parts] * count))


SMALL_RATINGS = history(ONE_GAME, "player,rating\nA,12\nB,9")
FORMULAS = st.recursive(
    st.sampled_from([(text, lambda value=value: value) for text, value in _LEAVES.items()]),
    lambda parts: _joined(_BINARY, 2, parts) | _joined(_UNARY, 1, parts) | _joined(_LAZY, 3, parts),
    max_leaves=12,
)
"""A formula's text, and a function that works it in plain Python, for a player of 12 who beats one of 9."""


@settings(max_examples=200)
@given(FORMULAS)
def test_a_random_formula_gives_what_python_gives(formula):
    (text, python), games = formula, SMALL_RATINGS
    rules = book({"found": f"IF(side = 1, {text}, 0)", "change": "0"})
    try:
        expected = python()
    except (ArithmeticError, ValueError):
        with pytest.raises(rk.InputError, match="cannot be calculated"):
            rk.replay(games, rules)
    else:
        assert rk.replay(games, rules).working().query("player == 'A'")["found"].iloc[0] == approx(expected, abs=1e-9)


@settings(max_examples=300)
@given(st.data())
def test_damaged_text_is_worked_or_refused(data):
    text = list("IF(AND(age < 18, [event] = 'x'), 1e2, LOOKUP(rating, bands)) * -IFBLANK(w, .5) ^ 2")
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(text) - 1))
        text[at : at + data.draw(st.integers(0, 3))] = data.draw(
            st.text("(),;'\"[]^.e0 x²٣\0\n{}", min_size=1, max_size=2)
        )
    try:
        run = rk.replay(history(ONE_GAME, "player,birth_year\nA,2000\nB,2015"), book("".join(text), tables=TABLES))
    except rk.InputError as error:
        assert "change" in str(error)
    else:
        assert "change" in str(run.explain("A"))

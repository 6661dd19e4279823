"""Formulas compute what a spreadsheet would, and their mistakes are named for what they are."""

import subprocess

import openpyxl
import pytest
from openpyxl.utils import FORMULAE
from pytest import approx

import ratingkit as rk
from ratingkit.expressions.functions import FUNCTIONS, function_hint, function_name
from tests.expressions.writing import ONE_GAME, book, ratings, worked
from tests.making import history

AS_IN_EXCEL = [
    ("ROUND(2.5,0)", 3),
    ("IF(score>0,2,3)", 2),
    ("CLAMP(500,-400,400)", 400),
    ("ROUND(130/25,0)", 5),
    ("MAX(0,2000-rating)", 500),
    ("MAX(rating-1600,0)", 0),
    ("0,5 * score + SQRT(0,25)", 1),
    ("INT(2.7) + 10 * INT(-2.1)", -28),
    ("INT(0.3 / 0.1)", 3),
    ("ROUNDUP(2.1) + 10 * ROUNDUP(-2.1, 0)", -27),
    ("ROUNDUP(1.1 * 100, 0)", 110),
    ("ROUNDUP(3.14159, 3) + ROUNDUP(1201, -2)", 1303.142),
    ("ROUNDDOWN(-3.19, 1) + ROUNDDOWN(1899, -2)", 1796.9),
    ("POWER(2, 10) + POWER(9, 0.5)", 1027),
    ("LOG10(1000)", 3),
    ("MOD(7, 3) + 10 * MOD(-7, 3) + 100 * MOD(7, -3)", -179),
    ("MOD(0.3, 0.1)", 0),
    ("SIGN(-4) + 10 * SIGN(0) + 100 * SIGN(0.2)", 99),
    ("ЦЕЛОЕ(2,7) + ОКРУГЛВВЕРХ(0,1; 0) + ОКРУГЛВНИЗ(1,9; 0) + СТЕПЕНЬ(2; 3) + ОСТАТ(7; 4) + ЗНАК(-2)", 14),
    ("(0.1 + 0.2 = 0.3) + 2 * (0.1 + 0.2 <= 0.3) + 4 * (0.3 >= 0.1 + 0.2)", 7),
    ("(0.1 + 0.2 <> 0.3) + (0.1 + 0.2 > 0.3) + (0.3 < 0.1 + 0.2)", 0),
    ("(1.00000001 > 1) + 2 * (1 < 1.00000001) + 4 * (1 <> 1.00000001)", 7),
]


@pytest.mark.parametrize(("line", "value"), AS_IN_EXCEL)
def test_a_line_is_worth_what_it_is_in_a_spreadsheet(line, value):
    assert worked(line) == approx(value, abs=1e-9)


def on_the_threshold():
    """FIDE's table expects 0.68, 0.66 and 0.66, so three wins are one point over. In floats they fall short."""
    games = ["date,event,player1,player2,result", *(f"2026-03-14,Open,A,{name},1" for name in "BCD")]
    rules = book(
        {"expected": "LOOKUP(gap, 'fide-table')", "change": "0"},
        "rating + IF(SUM(score - expected) >= 1, 10, 0)",
        length="event",
    )
    assert (1 - 0.68) + (1 - 0.66) + (1 - 0.66) < 1
    return rk.replay(history(games, "player,rating\nA,1632\nB,1500\nC,1515\nD,1515"), rules)


def test_an_event_on_the_threshold_earns_the_bonus():
    run = on_the_threshold()
    assert run.ratings["rating"][0] == 1642
    assert "IF(1 ≥ 1, 10, 0) = 1642" in str(run.explain("A"))


def test_libreoffice_agrees_on_the_threshold_and_on_every_function(tmp_path, program):
    lines = {f"line{number}": line for number, (line, _) in enumerate(AS_IN_EXCEL)}
    everything = rk.replay(history(ONE_GAME), book({**lines, "change": " + ".join(lines)}))
    for name, run in {"threshold": on_the_threshold(), "functions": everything}.items():
        openpyxl.load_workbook(rk.report(run, tmp_path / "report.xlsx")).save(tmp_path / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "out", "threshold.xlsx", "functions.xlsx"]
    subprocess.run(
        [program("soffice", "libreoffice"), profile, *convert], check=True, capture_output=True, cwd=tmp_path
    )

    def rating_of_a(name):
        rows = openpyxl.load_workbook(tmp_path / "out" / name, data_only=True)["Calculation"].values
        return [row[-1] for row in rows if row[0] == "A"][-1]

    assert rating_of_a("threshold.xlsx") == 1642
    assert rating_of_a("functions.xlsx") == approx(1500 + sum(value for _, value in AS_IN_EXCEL))


@pytest.mark.parametrize("key", ["=1+1", "{=1+1}", "http://example.org"])
def test_a_tables_key_stays_text_in_the_workbook(key, tmp_path):
    rules = book("LOOKUP(event, weights)", tables={"weights": {key: 2, "*": 1}})
    cell = openpyxl.load_workbook(rk.report(rk.replay(history(ONE_GAME), rules), tmp_path / "a.xlsx"))["Tables"]["A2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (key, "s", None)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('date >= "01.03.26"', 1),
        ('date >= "15.03.26"', 0),
        ('date >= "2026-3-1"', 1),
        ('"2026-10-1" > date', 1),
        ('date = "14 March 2026"', 1),
        ('date <= "14/03/2026"', 1),
        ('joined < "01.03.2026"', 1),
    ],
)
def test_dates_are_compared_as_dates(line, value):
    games = ONE_GAME.replace("2026-03-14", "2026-03-14 18:30")
    assert worked(line, games, "player,joined\nA,15.02.2026\nB,2026-04-01") == value


@pytest.mark.parametrize(
    "line", ['date >= "31.02.2026"', 'date = "soon"', '"01/02/2026" < date', 'joined < "31.02.26"']
)
def test_a_text_that_is_no_one_day_is_an_error(line):
    with pytest.raises(rk.InputError, match="is not a date"):
        book(line)
    with pytest.raises(rk.InputError, match="is not a date"):
        rk.load_rules("elo").adjust("Bonus", line)


@pytest.mark.parametrize(
    ("expression", "low", "high", "root"),
    [
        ("1600 - x", 0, 3000, 1600),
        ("1400 - x", 0, 3000, 1400),
        ("0.25 - x", 0, 1, 0.25),
        ("7 - LN(x)", 0, 3000, 1096.633158),
        ("0.75 - LOGISTIC(x - rating)", 0, 3000, 1690.848502),
        ("5000 - x", 0, 3000, 3000),
        ("-5 - x", 0, 3000, 0),
        ("LN(x) - 9", 0, 3000, 3000),
        ("x + 5", 0, 3000, 0),
    ],
)
def test_solve_finds_the_root_whichever_way_the_expression_goes(expression, low, high, root):
    assert ratings(book("0", f"SOLVE({expression}, {low}, {high})"))["A"] == approx(root, abs=1e-6)


def test_no_function_of_a_spreadsheet_is_offered_another():
    russian = ["ОКРУГЛТ", "ОКРВВЕРХ", "МОДА", "МИНА", "МАКСА", "ДМИН", "СРЗНАЧА", "СУММКВ", "ЕПУСТО", "ИСКЛИЛИ"]
    unknown = [name for name in (*FORMULAE, "XOR", "IFS", "XLOOKUP", *russian) if function_name(name) not in FUNCTIONS]
    assert len(unknown) > 300
    assert [name for name in unknown if "Did you mean" in function_hint(name)] == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("LOGISTC(gap)", 'Did you mean "LOGISTIC"'),
        ("CEILING(gap)", "Choose from: IF, AND"),
        ("gap>0 AND score=1", r"AND goes before its conditions, as in AND\("),
        ("IF(gap>0 или score=1; 1; 0)", "или goes before its conditions"),
        ("event = Club", 'put it in quotes: "Club"'),
        ("event = Club Cup", "put them in quotes"),
    ],
)
def test_a_mistake_is_named_for_what_it_is(line, words):
    with pytest.raises(rk.InputError, match=words):
        worked(line)


def notes(rules, players=None):
    games = ONE_GAME.replace("Open", "Championship") + "\n2027-03-14,Open,A,B,1"
    return " ".join(rk.replay(history(games, players), rules).notes)


def test_a_text_that_no_game_has_gets_a_note():
    slip = '"Champoinship" in the column "event", and it is never there. Did you mean "Championship"?'
    assert slip in notes(book("IF(event = 'Champoinship', 2, 1)"))
    assert slip in notes(book("LOOKUP(event, weights)", tables={"weights": {"Champoinship": 2, "*": 1}}))
    assert '"Roook"' in notes(rk.load_rules("elo").adjust("Bonus", "club = 'Roook'"), "player,club\nA,Rook\nB,Pawn")
    assert notes(book({"kind": "IF(side > 0, 'First', event)", "change": "(kind = 'first') + (event <> 'OPEN')"})) == ""


def test_a_row_is_not_called_misspelt_when_every_cell_has_its_own():
    weights = {"Open": 1, "Championship": 2, "Championships": 3}
    assert notes(book("LOOKUP(event, weights)", tables={"weights": weights})) == ""


def test_a_value_that_an_earlier_edition_uses_is_not_called_unused():
    rules = book("bonus", values={"bonus": 2, "spare": 3}).amend("2027-01-01", change="1")
    assert notes(rules) == 'Nothing uses "spare", so it moves no rating.'


@pytest.mark.parametrize(
    ("line", "cell", "other", "value"),
    [
        ('joined >= "2026-02-01"', "05/01/2026", "25/12/2020", 0),
        ('joined >= "2026-02-01"', "05/01/2026", "12/25/2020", 1),
        ('joined >= "1 January 2026"', "15.01.2020", "3 March 2026", 0),
        ('joined > "2026-03-14 12:00"', "2026-03-14 18:00", "2026-03-14", 1),
        ('joined = "2026-03-14 15:00"', "2026-03-14 10:00", "2026-03-14", 0),
    ],
)
def test_a_column_that_is_compared_with_a_date_is_read_as_a_file_is(line, cell, other, value):
    assert worked(line, ONE_GAME, f"player,joined\nA,{cell}\nB,{other}") == value


@pytest.mark.parametrize("cell", ["05/01/2026", "long ago"])
def test_a_cell_that_is_no_one_date_is_not_ordered_as_a_text(cell):
    with pytest.raises(rk.InputError, match='"joined" is not one date'):
        worked('joined >= "2026-02-01"', ONE_GAME, f"player,joined\nA,{cell}\nB,2020-01-01")


@pytest.mark.parametrize("line", ["SUM(score*2,5)", "AVERAGE(1500,1600)"])
def test_a_comma_in_a_sum_is_asked_about(line):
    with pytest.raises(rk.InputError, match="one number or two"):
        book("0", line)


def test_of_a_long_table_only_a_near_miss_gets_a_note():
    weights = {f"Cup {number}": 2 for number in range(20)} | {"Champoinship": 2, "*": 1}
    assert notes(book("LOOKUP(event, weights)", tables={"weights": weights})).count("never there") == 1

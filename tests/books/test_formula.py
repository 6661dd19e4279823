"""Formula books beside published figures and beside our other books, and in everything that takes a book."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import ratingkit as rk
from ratingkit.rules import read_rules, reform_text
from ratingkit.text.language import speaking
from tests.expressions.writing import ONE_GAME, book, ratings
from tests.making import history, samples
from tests.strings import ROOT

STORED = Path(__file__).parents[1] / "rules" / "format-2"
LADDER = rk.load_rules(STORED / "ladder.toml")
GAMES = """
    date,event,round,player1,player2,result
    2026-03-14,Championship,1,Anna,Boris,1
    2026-03-14,Championship,2,Anna,Clara,0.5
    2027-02-01,Open,1,Boris,Clara,1
"""
PLAYERS = "player,rating,birth_year\nAnna,1600,2010\nBoris,2000,1980\nClara,1600,1990"


def against_official(folder, rules):
    run = rk.replay(rk.read_history(folder / "games.csv", folder / "players.csv"), rules)
    official = pd.read_csv(folder / "official.csv", keep_default_na=False).set_index("player")["rating"]
    return run.ratings.set_index("player")["rating"][official.index], official


def test_world_football(real_data):
    ours, official = against_official(real_data / "bodies/world-football", "world-football")
    assert (ours == official).sum() == 227


def test_fifa(real_data):
    ours, official = against_official(real_data / "bodies/fifa", "fifa")
    assert ((ours - official).abs() <= 0.01).sum() == 50


def test_us_chess(real_data):
    ours, official = against_official(real_data / "bodies/us-chess", "us-chess@2024-01-01")
    assert ((ours.round() - official).abs() <= 1).sum() == 64 and (ours.round() == official).sum() == 53
    ours, _ = against_official(real_data / "bodies/us-chess", rk.load_rules("us-chess").amend(passes=1, b=12))
    assert ((ours.round() - official).abs() <= 1).sum() == 14


def test_european_go(real_data):
    folder = real_data / "bodies/european-go"
    ledger = rk.replay(rk.read_history(folder / "games.csv", folder / "players.csv"), "european-go").ledger
    ours = {(line.player, line.opponent): line.change for line in ledger.query("kind == 'game'").itertuples()}
    differences = [
        ours[player, other] - published
        for game in pd.read_csv(folder / "games.csv").itertuples()
        for player, other, published in (
            (game.player1, game.player2, game.published_change1),
            (game.player2, game.player1, game.published_change2),
        )
        if not np.isnan(published)
    ]
    assert len(differences) == 11 and np.abs(differences).max() <= 0.001


@pytest.mark.parametrize(
    ("name", "games", "players", "rating"),
    [
        # 60 × 1.75 × (1 − 0.64) = 37.8
        ("world-football", "event,player1,player2,score1,score2\nWorld Cup,A,B,3,0", None, 1538),
        ("fifa", "player1,player2,result,importance,knockout,shootout\nA,B,0.5,40,1,1", None, 1510),
        ("fifa", "player1,player2,result,importance,knockout\nA,B,0,40,1", None, 1500),
        # 5^1.6 × 0.5 + ln 2 / 5
        ("european-go", "player1,player2,result\nA,B,1", "player,rating\nA,2300\nB,2300", 2306.70494),
        # A newcomer who wins is put 400 above the opponent, but no higher than 2700. One who loses stays at the start.
        ("us-chess", "player1,player2,result\nA,B,1", "player,rating\nB,2400", 2700),
        ("us-chess", "player1,player2,result\nA,B,0", "player,rating\nB,2400", 1300),
        ("european-go", "player1,player2,result\nA,B,0", "player,rating\nA,-895\nB,-895", -900),
    ],
)
def test_a_shipped_book_by_hand(name, games, players, rating):
    assert ratings(rk.load_rules(name), games, players)["A"] == approx(rating, abs=1e-4)


ROWS = st.lists(
    st.tuples(st.integers(0, 5), st.integers(1, 5), st.sampled_from([0, 0.5, 1, "+-"]), st.integers(0, 2)),
    min_size=1,
    max_size=40,
)


def _history(rows, decision="P1,1800,2026-02-03"):
    days = pd.date_range("2026-01-20", periods=len(rows), freq="2D")
    games = [
        f"{day.date()},E{event},P{a},P{(a + step) % 6},{result}"
        for day, (a, step, result, event) in zip(days, rows, strict=True)
    ]
    players = "player,rating,date\nP0,2300,\nP1,1190,\nP2,1010,\n" + decision
    return history(["date,event,player1,player2,result", *games], players)


@given(ROWS, st.sampled_from(["game", "event", "month"]))
def test_elo_equals_its_formulas(rows, period):
    games = _history(rows)
    ours, elo = (
        rk.replay(games, rk.load_rules(name).amend(period=period).amend("2026-02-10", k=33))
        for name in ("formula", "elo")
    )
    pd.testing.assert_frame_equal(ours.ratings, elo.ratings, atol=1e-9)
    pd.testing.assert_frame_equal(ours.forecasts, elo.forecasts, atol=1e-12)
    assert ours.unrated.equals(elo.unrated)


@given(ROWS)
def test_fshr_equals_its_formulas(rows):
    # The floor of `fshr` looks at the rating as it stands, which no line can, so events must not overlap.
    games = _history([(a, step, result, at // 5) for at, (a, step, result, _) in enumerate(rows)], decision="")
    bands = [[1000 + 200 * at, k] for at, k in enumerate((60, 50, 40, 35, 30, 25, 20, 10))]
    lines = {
        "expected": "LOOKUP(CLAMP(gap, -400, 400), 'fide-table')",
        "change": "LOOKUP(rating, k) * (score - expected)",
    }
    rules = book(lines, "MAX(1000, rating + ROUND(SUM(change)))", tables={"k": bands}, start=1000, length="event")
    ours, fshr = (rk.replay(games, candidate).ratings[["player", "rating", "games"]] for candidate in (rules, "fshr"))
    assert ours.equals(fshr)


def test_the_explanation_puts_the_numbers_in():
    run = rk.replay(history(GAMES, PLAYERS), LADDER)
    text = " ".join(str(run.explain("Anna")).split())
    for words in (
        "Gap 1600 − 2000 = −400",
        "expected LOGISTIC(−400) = 0.090909",
        'LOOKUP("Championship", weight) = 1.5',
        "k IF(16 < 18, 40, 32) × 1.5 = 60",
        "change 60 × (1 − 0.090909) = 54.5455",
        "SUM(change) = 54.5455",
        "bonus IF(2 ≥ 5, 2, 0) = 0",
        "new_rating ROUND(1600 + 54.5455 + 0) = 1655",
        "Rating 1600 → 1655",
    ):
        assert words in text
    with speaking("ru"):
        assert "IF(16 < 18; 40; 32) × 1,5 = 60" in str(run.explain("Anna"))
    ledger = run.ledger.query("player == 'Anna'")
    assert ledger["kind"].tolist() == ["game", "game", "period"] and ledger["change"].sum() == 55


def test_a_reform_changes_a_line_from_a_day(tmp_path):
    reform = LADDER.amend("2027-01-01", k="10")
    assert ratings(reform, GAMES, PLAYERS) == {"Boris": 1974, "Anna": 1655, "Clara": 1599}
    assert reform.differences()[["key", "new"]].to_numpy().tolist() == [["k", "10"]]
    assert str(reform.label) == "Club ladder: k = 10 from 1 January 2027"


@pytest.mark.parametrize("name", ["ladder", "us-chess"])
@pytest.mark.parametrize("title", ["", "Extra"])
@pytest.mark.parametrize("whole", [False, True])
def test_a_reform_that_adds_lines_reads_back(name, title, whole):
    base = LADDER if name == "ladder" else rk.load_rules(name)
    lines = {"change": "SUM(change)", "new_rating": "rating + extra + LOOKUP(1, steps) + 0 * change"}
    added = {"values": {"extra": 3}, "tables": {"steps": {"1": 4}}, "period": lines}
    reform = base.rewrite("2027-01-01", **added).adjust("Bonus", "IF(games > 1, 5, 0)").titled(title)
    again = read_rules(reform_text(reform, whole=whole).encode(), "r.toml")
    assert again.unamended == base == reform.unamended and again.timeline == reform.timeline
    assert str(again.label) == str(reform.label)
    before = ratings(base, GAMES, PLAYERS, "2026-12-31")
    assert ratings(again, GAMES, PLAYERS) == approx(
        {"Anna": before["Anna"] + 5, **{name: before[name] + 7 for name in ("Boris", "Clara")}}
    )


def test_a_reform_file_rewrites_a_shipped_books_lines():
    text = 'format = 2\nbase = "fifa"\neffective = 2026-01-01\n[game]\nextra = "2"\nchange = "earned + extra"'
    games = "date,player1,player2,result,importance\n2025-12-31,A,B,1,10\n2026-01-01,C,D,1,10"
    assert ratings(read_rules(text.encode(), "r.toml"), games) == {"C": 1507, "A": 1505, "D": 1497, "B": 1495}


def test_only_a_formula_book_takes_lines():
    with pytest.raises(rk.InputError, match="not written in formulas"):
        read_rules(b'format = 2\nbase = "elo"\n[game]\nchange = "1"', "r.toml")


def test_the_studies_take_a_formula_book():
    games, rules = rk.sample("club").until("2022-12-31"), rk.load_rules("formula")
    ours, elo = (rk.sweep(games, candidate, k=[10, 30]) for candidate in (rules, "elo"))
    assert ours[["log_loss", "jump"]].to_numpy() == approx(elo[["log_loss", "jump"]].to_numpy())
    official = rk.replay(games, "elo").ratings[["player", "rating"]]
    assert set(rk.reconcile(games, rules, official).table["status"]) == {"matches"}
    assert rk.compare(games, "elo", rules).table["change"].abs().max() < 1e-9
    assert rk.tune(games, rules, "k").facts["book"]["k"] == approx(rk.tune(games, "elo", "k").facts["book"]["k"], abs=1)


def test_an_approval_holds_its_formulas_and_computes_them_again(tmp_path):
    games = history(GAMES.replace("Championship", "Open"), PLAYERS)
    rules = LADDER.adjust("Junior bonus", "IF(age < 18, 5, 0)")
    rk.approve(rk.replay(games, rules), "Commission", tmp_path / "a.zip")
    approval = rk.verify(tmp_path / "a.zip")
    assert approval.result.ratings.set_index("player")["rating"]["Anna"] == 1600 + 36 + 5
    assert "taken as stored" not in repr(approval)
    assert rk.load_rules(tmp_path / "a.zip") == rules


def test_the_stored_files_of_format_2_open():
    assert rk.verify(STORED / "approval.zip").result.ratings["rating"].tolist() == [1977, 1660, 1602]
    assert ratings(rk.load_rules(STORED / "reform.toml"), GAMES, PLAYERS) == {
        "Boris": 1977,
        "Anna": 1660,
        "Clara": 1602,
    }


@pytest.mark.parametrize(
    ("formula", "of_a"),
    [
        ("IF(games >= 1, 5, 0) + points + change / 10", 7),
        ("ЕСЛИ(Партии >= 1; 0,5; 0) + очки", 1.5),
        ("IF(club = 'rook', IFBLANK(bonus, 3), 0) + age", 19),
        ("IF(дата < '2027-01-01', 5, 10)", 5),
        ("MAX(0, [Свой минимум] - rating)", 90),
    ],
)
def test_a_rule_at_the_years_end_can_be_a_formula(formula, of_a):
    players = "player,club,birth_year,Свой минимум\nA,Rook,2010,1600\nB,Pawn,2000,0"
    rules = rk.load_rules("elo").adjust("Bonus", formula)
    assert ratings(rules, ONE_GAME, players, "2026-12-31")["A"] == 1510 + of_a


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("gmes", 'Did you mean "games"'),
        ("1 +", "missing"),
        ("SUM(games)", "period"),
        ("1 / points", "31 December 2026.* B"),
    ],
)
def test_a_faulty_rule_at_the_years_end(formula, words):
    with pytest.raises(rk.InputError, match=f"(?s)(?=.*Bonus).*{words}"):
        ratings(rk.load_rules("elo").adjust("Bonus", formula), on="2026-12-31")


EVERYTHING = {
    "kind": "IF(IFBLANK(age, 30) < 18, 'Junior', IFBLANK(club, 'None'))",
    "a": "-gap^2 / 1e5 + 2^-1^2 - (1 - (2 - score)) + (score = 1) + AND(side > 0, NOT(games)) + OR(0, score)",
    "b": "ROUND(gap / 7, 1) + TRUNC(gap / 9) + CLAMP(gap, -5, 5) + LN(EXP(SQRT(ABS(a)))) + NORMAL(gap)",
    "c": "LOOKUP(kind, kinds) + LOOKUP(gap, bands) + LOOKUP(gap, 'fide-table') + LOOKUP(side, sides)",
    "e": "ROUND(gap, -1) + (kind = 'JUNIOR')",
    "d": "IFBLANK(LOOKUP(club, kinds) * age, 7) / 100 + IF(score, 1 / score, 0) + (club = '=1+{1}\"')",
    "change": "(a + b + c + d + e) / 10",
}


def test_libreoffice_recalculates_the_working(tmp_path, program):
    club = rk.sample("club").until("2022-02-15")
    people = club.players.assign(club=np.resize(["Rook", "ёж", '=1+{1}"', "R*"], len(club.players)))
    people.loc[::5, "birth_year"] = np.nan
    tables = {
        "kinds": {"junior": 3, "Еж": 2, "R*": 5, "*": 1},
        "bands": [[-5, 1], [0, 2], [9, 3]],
        "sides": {"1": 2, "-1": 4},
    }
    period = {
        "mean": "MEAN(opponent)",
        "new_rating": "ROUND(rating + SUM(change * played) + SUM(opponent - mean + score))",
    }
    custom = book(EVERYTHING, period, tables=tables, length="month").rewrite("2022-02-01", game={"change": "a"})
    runs = {
        "own": rk.replay(rk.read_history(club.games.iloc[:, :7], people[["player", "birth_year", "club"]]), custom),
        **{name: rk.replay(club, name) for name in ("formula", "us-chess", "european-go")},
        **{name: rk.replay(rk.sample("football").until("2022-06-01"), name) for name in ("fifa", "world-football")},
    }
    for name, run in runs.items():
        # Saved again, the formulas lose the figures that we put beside them.
        openpyxl.load_workbook(rk.report(run, tmp_path / "report.xlsx")).save(tmp_path / f"{name}.xlsx")
        (tmp_path / "report.xlsx").rename(tmp_path / f"{name}-ours.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    files = [tmp_path / f"{name}.xlsx" for name in runs]
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out"]
    subprocess.run([program("soffice", "libreoffice"), profile, *convert, *files], check=True, capture_output=True)
    for name in runs:
        formulas = pd.DataFrame(openpyxl.load_workbook(tmp_path / f"{name}.xlsx")["Calculation"].values)
        assert formulas.iloc[1:, -2].map(lambda cell: str(cell).startswith("=")).all()
        ours, theirs = (
            pd.read_excel(path, "Calculation", engine="openpyxl").replace("JUNIOR", "Junior")
            for path in (tmp_path / f"{name}-ours.xlsx", tmp_path / "out" / f"{name}.xlsx")
        )
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-6, check_dtype=False, obj=name)


@pytest.mark.parametrize(
    ("guide", "names"), [("rule.md", "new_k usual_k weights"), ("rule.ru.md", "к_новичка обычный_к веса")]
)
def test_the_guides_lines_follow_its_regulation(guide, names):
    text = (ROOT / "docs/guides" / guide).read_text("utf-8")
    *game, (last, new_rating) = re.findall(r"\| `(\w+)` \| `(.+)` \|", text)
    new_k, usual_k, weights = names.split()
    tables = {usual_k: [[0, 24], [2000, 16]], weights: {"Championship": 2, "*": 1}}
    rules = book(dict(game), {last: new_rating}, values={new_k: 40}, tables=tables, start=1200, length="event")
    # A newcomer beats 2000: 40 × 2 × 10/11 = 72.7, and the loser has 16 × 2 × 10/11 = 29.1 less.
    found = ratings(rules, ONE_GAME.replace("Open", "Championship"), "player,rating\nB,2000")
    assert found == {"B": 1971, "A": 1273}


@pytest.mark.parametrize("name", [name for name in rk.BOOKS if rk.load_rules(name).formula_rules])
def test_every_value_of_a_shipped_book_moves_a_rating(name):
    rules, games = rk.load_rules(name), rk.sample(samples()[name])
    games = replace(games, games=games.games.assign(handicap=2, black_side=1))
    before = rk.replay(games, rules)
    assert not any("Nothing uses" in note for note in before.notes)
    for rule in (rule for rule in rules.formula_rules if rule.section == "values"):
        other = {"lowest": 1600, "full_from": 1300, "provisional_top": 1300}.get(rule.key, rule.range[1])
        assert not rk.replay(games, rules.amend(**{rule.key: other})).ratings.equals(before.ratings), rule.key

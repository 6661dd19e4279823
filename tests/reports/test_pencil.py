"""Each printed line of a calculation is worked out again from the figures on that line, as a reader would."""

import csv
import re
from math import exp, log, sqrt

import pytest
from pytest import approx

import ratingkit as rk
from tests.making import samples
from tests.reports.test_reports import tables
from tests.strings import ROOT

ELO = rk.load_rules("elo")
NUMBER = r"[+−]?\d+(?:\.\d+)?"


def number(text):
    return float(text.replace("−", "-"))


def logistic(gap, scale=400):
    return 1 / (1 + 10 ** (-gap / scale))


def from_table(name, gap):
    """The expected score by a regulation's table, whose rows have the first gap and the percentage."""
    with (ROOT / f"ratingkit/rules/tables/{name}.csv").open() as file:
        _, *rows = csv.reader(file)
    share = [float(row[1]) / 100 for row in rows if float(row[0]) <= int(abs(gap) + 0.5)][-1]
    return share if gap >= 0 else 1 - share


def gap(line):
    return line["Own rating"] - line["Rating played against"] + line.get("Advantage", 0)


def elo(line):
    assert line["Expected"] == approx(logistic(gap(line)), abs=1e-4)
    return line["K"] * line.get("Multiplier", 1) * (line["Score"] - line["Expected"]) / line.get("In the team", 1)


def chess(line):
    # The rule of 400 points has had exceptions.
    assert round(line["Expected"], 2) in {
        round(from_table("fide", max(-cap, min(gap(line), cap))), 2) for cap in (400, 9999)
    }
    return line["K"] * (line["Score"] - line["Expected"])


def backgammon(line):
    share = line["Expected share of the points"]
    assert share == approx(from_table("backgammon", gap(line)))
    expected = line["Cycles"] * (line["Participants"] * share - 0.5) if line["Cycles"] else line["Games"] * share
    assert line["Expected"] == approx(expected, abs=1e-3)
    return line["K"] * (line["Score"] - line["Expected"])


def league(line):
    return line["K"] * (line["Score"] / line.get("Games", 1) - line["Expected"]) / line.get("In the team", 1)


def capital(line):
    own, other = line["Own capital"], line["Opponent's capital"]
    return (own - other) / (own + other) * line["Largest game"]


def fibs(line):
    assert line["Expected"] == approx(logistic(gap(line) * sqrt(line["Match length"]), 2000), abs=1e-4)
    return line["K"] * sqrt(line["Match length"]) * line["Multiplier"] * (line["Score"] - line["Expected"])


def fifa(line):
    assert line["Expected"] == approx(logistic(gap(line), 600), abs=1e-4)
    earned = line["importance"] * (line["Outcome"] - line["Expected"])
    return max(earned, 0) if line["knockout"] else earned


def world_football(line):
    assert line["Expected"] == approx(logistic(gap(line) + (1 - line["Neutral"]) * line["side"] * 100), abs=1e-4)
    return approx(line["match_weight"] * line["goals"] * (line["Score"] - line["Expected"]), abs=0.51)


def go(line):
    own, other = (-7 * log(3300 - line[name]) for name in ("Rating as the period began", "Rating played against"))
    assert line["Expected"] == approx(1 / (1 + exp(other - own)), abs=1e-4)
    return line["K"] * (line["Score"] - line["Expected"]) + line["bonus"]


def surplus(line):
    assert line["Expected"] == approx(logistic(gap(line)), abs=1e-4)
    return line["Score"] - line["Expected"]


CHANGES = {
    "backgammon": backgammon,
    "capital": capital,
    "elo": elo,
    "european-go": go,
    "fibs": fibs,
    "fide": chess,
    "fifa": fifa,
    "formula": lambda line: 20 * surplus(line),
    "fshr": chess,
    "glicko2": lambda line: approx(
        line["New uncertainty (RD)"] ** 2 / 173.7178 * line["Points above expected, weighted"], abs=0.04
    ),
    "league": league,
    "us-chess": surplus,
    "world-football": world_football,
}
BUSY_ELO = ELO.amend(advantage=40, margin="log", season_return=0.25, floor=1420, rounding="half-away", k_new=40)


def check_words(words, before, change):
    """Every sum in a line's words holds, and they lead to its change."""
    for sum_, result in re.findall(rf": ([−+×/^(). \d]+) = ({NUMBER})", words):
        python = sum_.replace("−", "-").replace("×", "*").replace("^", "**")
        assert eval(python) == approx(number(result), abs=0.02), words
    if moves := re.findall(rf"Rating: ({NUMBER}|—) → ({NUMBER}|—)", words):
        assert number(moves[-1][1].replace("—", "0")) == approx(before + change, abs=0.02), words
    elif "First rating" in words:
        assert number(re.findall(rf"→ ({NUMBER})", words)[-1]) == change
    else:
        assert change in map(number, re.findall(r"[+−]\d+(?:\.\d+)?", words)), words


def check_report(run, change_of, path):
    headings, *rows = tables(rk.report(run, path))[-1]
    ends = []
    for row in rows:
        if len(row) == 1:
            ends.append(number(re.search(rf"from ({NUMBER})$", row[0])[1]))
            continue
        line = {heading: number(cell) for heading, cell in zip(headings[2:], row[2:], strict=True) if cell}
        assert line["Rating"] == approx(ends[-1] + line["Change"], abs=0.016), row
        if len(line) > 2:
            worked = change_of(line)
            assert line["Change"] == (approx(worked, abs=0.011) if isinstance(worked, float) else worked), row
        elif row[1] == "rounding":
            assert abs(line["Change"]) <= 0.5
        else:
            check_words(row[1], ends[-1], line["Change"])
        ends[-1] = line["Rating"]
    rated = run.ratings[run.ratings["games"] > 0]["rating"].dropna().round(2)
    assert len(rows) > 300
    assert all(min(abs(rating - end) for end in ends) < 0.011 for rating in rated)


@pytest.mark.parametrize("book", rk.BOOKS)
def test_every_line_follows_from_its_own_figures(book, tmp_path):
    read = rk.sample(name := samples()[book])
    read = read.until(read.games["date"].iloc[500]) if name == "club" else read
    check_report(rk.replay(read, book), CHANGES[book], tmp_path / "list.docx")


def test_so_does_every_line_under_the_rules_that_are_usually_off(tmp_path):
    games = rk.sample("football").games
    seasons = rk.read_history(games.assign(season=games["date"].dt.year))
    check_report(rk.replay(seasons, BUSY_ELO), elo, tmp_path / "list.docx")

"""What holds for every book."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core import event

import ratingkit as rk
from ratingkit.io.writers.tables import history_tables
from ratingkit.study.samples import precompile
from tests.making import samples

BOOKS = pytest.mark.parametrize("book", rk.BOOKS)
SEEDS = st.integers(0, 10_000)
FEW = settings(max_examples=5)


def invented(book, seed):
    read = rk.simulate(30, 2, seed, mean=1700, prizes=book == "league", begin="2023-01-01")
    return replace(read, games=read.games.assign(importance=25)) if book == "fifa" else read


def by_player(run):
    return run.ratings.set_index(["list", "player"]).sort_index()


@BOOKS
@FEW
@given(SEEDS)
def test_start_and_ledger_add_up_to_the_rating(book, seed):
    rules = rk.load_rules(book)
    for read in (invented(book, seed), rk.sample(samples()[book])):
        run = rk.replay(read, rules)
        table = by_player(run)
        moved = run.ledger.groupby(["list", "player"], observed=True)["change"].sum().reindex(table.index, fill_value=0)
        exact = "rounding" in rules.rules and rules["rounding"] != "none"
        assert (table["start"].fillna(0) + moved - table["rating"].fillna(0)).abs().max() <= (0 if exact else 1e-6)


@BOOKS
@FEW
@given(SEEDS)
def test_an_empty_reform_changes_nothing(book, seed):
    rules = rk.load_rules(book)
    same = rules.amend().amend("2024-01-01", start=rules["start"])
    comparison = rk.compare(invented(book, seed), rules, same)
    assert not comparison.players["change"].fillna(0).any()
    assert "the rules are the same" in comparison.finding


@BOOKS
@FEW
@given(SEEDS)
def test_renaming_players_changes_no_figure(book, seed):
    read = invented(book, seed)
    names = dict(
        zip(
            read.people["player"],
            (f"Игрок {n}" for n in np.random.default_rng(seed).permutation(len(read.people))),
            strict=True,
        )
    )
    games, players = history_tables(read).values()
    games = games.assign(**{side: games[side].map(names) for side in ("player1", "player2")})
    renamed = rk.read_history(games, players.assign(player=players["player"].map(names)))
    before, after = (rk.replay(version, book).ratings.set_index("player")["rating"] for version in (read, renamed))
    pd.testing.assert_series_equal(before.rename(names).sort_index(), after.sort_index(), check_exact=True)


@BOOKS
@FEW
@given(SEEDS, st.integers(0, 23))
def test_a_list_on_a_day_is_that_of_the_history_cut_there(book, seed, month):
    # No simulated event reaches the 27th.
    read, day = invented(book, seed), f"{2023 + month // 12}-{month % 12 + 1:02}-27"
    games, players = history_tables(read).values()
    cut = rk.read_history(games[games["date"] <= day], players)
    pd.testing.assert_series_equal(
        by_player(rk.replay(read, book, day))["rating"], by_player(rk.replay(cut, book, day))["rating"]
    )


@FEW
@given(SEEDS)
def test_duels_conserve_points(seed):
    read = rk.simulate(30, 2, seed, formats=["duel"])
    for book in ("elo", "league", "capital"):
        assert rk.replay(read, book).ledger["change"].sum() == pytest.approx(0, abs=1e-6)


@cache
def eventful(book):
    """The book's sample, with every column that some rule reads."""
    tables = history_tables(rk.sample({"elo": "league"}.get(book, samples()[book])))
    games, random = tables["games"].copy(), np.random.default_rng(1)
    if book in ("elo", "fshr"):
        games = games.assign(score1=random.integers(5, size=len(games)), score2=1, season=games["date"].dt.year)
    if book == "elo":
        games["birth_year1"] = 1980 + pd.factorize(games["player1"])[0] % 15
    if book in ("league", "elo", "fshr"):
        games.loc[::50, ["unplayed", "notice_hours"]] = "forfeit", 40
    if book == "fshr":
        games = games.astype(dict.fromkeys(("player1", "player2", "format", "event"), object))
        games.loc[1, ["player1", "player2", "format", "event"]] = "Орлова Вера + X", "Липина Ирина + Y", "team", "Pairs"
    if book in ("fide", "fshr"):
        controls = np.array(["3+2", "10+0", "15+10", "60+0", "60+30", "90+30"])[pd.factorize(games["event"])[0] % 6]
        games["time_control"] = np.where(games["date"] < "2024-03-01", "90+30", controls)
        tables["players"] = tables["players"].assign(list="standard")
    if book == "fide":
        # Pairs from all over the list, so that there are wide gaps.
        games["player2"] = games["player2"].where(games.index % 4 > 0, random.permutation(games["player2"]))
        games = games[games["player1"] != games["player2"]].drop(columns="format")
        games["event"] = games["event"].astype(str).where(games["date"] < "2026-10-01", "Autumn")
        games["round"] = games["round"].where(games["event"] != "Autumn", games["date"].dt.day_of_year)
        games["reported"] = games["date"] + pd.Timedelta(days=40)
        games["format"] = np.where(pd.factorize(games["event"])[0] % 3 == 0, "match", None)
    if book != "league":
        games = games.assign(rating1=np.where(games.index % 9 == 0, 1900, np.nan), rating2=np.nan)
    else:
        games = games.assign(rating1=np.where(games.index > 500, 1111, np.nan), rating2=np.nan)
    return rk.read_history(games, tables.get("players") if book != "elo" else None, tables.get("awards"))


def figures(read, book):
    run = rk.replay(read, book)
    found = [run.ratings, run.ledger[["date", "change"]]]
    if "norms" in book.rules:
        found.append(rk.ranks(run))
    if "points_for" in book.rules:
        found.append(rk.standings(read, read.games["event"][0], book))
    return found


def other_values(rule, value):
    if rule.options or rule.kind == "flag":
        return [option for option in rule.options or (True, False) if option != value]
    if rule.kind == "date":
        return [value + pd.Timedelta(days=days) for days in (-100, 300, 3000)]
    if rule.kind == "table":
        return [[[*row[:-1], row[-1] / 2] for row in value or [[0, 10]]]]
    return [*rule.range, 2025, (value or 1) - 1]


ENABLING = {"none": None, "set": 35, "over 0": 0.5}


KEYED = [book for book in rk.BOOKS if not rk.load_rules(book).formula_rules]


@pytest.mark.parametrize(("book", "key"), [(book, key) for book in KEYED for key in rk.load_rules(book).rules])
def test_every_key_changes_some_result(book, key):
    base, read = rk.load_rules(book), eventful(book)
    rule = base.rules[key]
    if base.no_effect_reason(key):
        other, (wanted, *_) = next(iter(rule.needs.items()))
        base = base.amend(**{other: ENABLING.get(wanted, wanted)})
    before = figures(read, base)

    def differs(value):
        try:
            return any(not a.equals(b) for a, b in zip(before, figures(read, base.amend(**{key: value})), strict=True))
        except rk.InputError:
            return False

    assert any(map(differs, other_values(rule, base[key])))


def test_once_warm_no_control_compiles_anything():
    precompile()
    changes = {
        "elo": {"k": 33.5, "period": "event", "cap": 400, "k_new": 40, "expectation": [[0, 50], [90, 70]]},
        "fide": {"k": 25, "start": 1500},
        "league": {"expectation": "normal"},
    }
    with event.install_recorder("numba:compile") as compiled:
        for book, sample in samples().items():
            run = rk.replay(
                rk.sample(sample),
                rk.load_rules(book)
                .amend("2025-01-01", start=1600)
                .amend(**changes.get(book, {}))
                .convert("2025-06-01", shift=5),
            )
            run.explain(run.ratings["player"][0])
        repr(rk.checkup(rk.sample("club"), "elo"))
        rk.replay(rk.sample("hand"), rk.load_rules("elo").adjust("Bonus", "games", "year"), on="2026-12-31")
    assert not compiled.buffer

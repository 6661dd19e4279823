"""The check-up on other people's results. Each figure is set against a trial's, and against a separate calculation."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import ratingkit as rk
from tests.pools import DEFLATING, pool

ELO = rk.load_rules("elo")
POINTS = 400 / np.log(10)
FILES = {
    "tennis": ("tennis/games.zip", "tennis/players.csv"),
    "germany": ("germany/games.csv",),
    "internationals": ("football/results.csv",),
    "nfl": ("nfl/nfl_games.csv",),
}
CASES = {
    "tennis": ("tennis", 32, 0, {"gaps": (-0.19, 0.04), "newcomers": (-32, 12), "juniors": (100, 44)}),
    "germany": ("germany", 20, 0, {"advantage": (46, 18)}),
    "germany at 65": ("germany", 20, 65, {"advantage": (-21, 18)}),
    "internationals": ("internationals", 20, 0, {"advantage": (75, 16)}),
    "nfl": ("nfl", 20, 0, {"advantage": (40, 26), "gaps": (-0.27, 0.20)}),
}
"""The results, K and advantage; and each alarm with its size and margin, as a separate trial of the method found."""


@cache
def read(folder, name):
    return rk.read_history(*(folder / file for file in FILES[name]))


@cache
def checked(folder, case):
    name, k, advantage, _ = CASES[case]
    return rk.checkup(read(folder, name), ELO.amend(k=k, advantage=advantage))


def by_hand(history, k, advantage):
    """Plain Elo in Python. Gives the last five years' games, with what was known of both players before each."""
    games = history.games[history.games["played"]].astype({"player1": str, "player2": str}).reset_index(drop=True)
    home = ~games["neutral"] if "neutral" in games else np.ones(len(games), bool)
    printed = games.reindex(columns=["rating1", "rating2"]).to_numpy()
    rating, played, brought, rows = {}, {}, {}, []
    for first, second, result, at_home, starts in zip(
        games["player1"], games["player2"], games["result"], home, printed, strict=True
    ):
        for player, start in zip((first, second), starts, strict=True):
            if player not in rating:
                brought[player] = not np.isnan(start)
                rating[player], played[player] = start if brought[player] else 1500, 0
        gap = rating[first] - rating[second]
        expected = 1 / (1 + 10 ** (-(gap + advantage * at_home) / 400))
        is_new = [not brought[player] and played[player] < 30 for player in (first, second)]
        rows.append((expected, k * (result - expected), *is_new))
        for player, sign in ((first, 1), (second, -1)):
            rating[player] += sign * k * (result - expected)
            played[player] += 1
    games[["expected", "change", "new1", "new2"]] = pd.DataFrame(rows)
    born = history.people.set_index("player").get("birth_year", pd.Series(dtype=float))
    for side in "12":
        games["age" + side] = games["date"].dt.year - games["player" + side].map(born)
    return games.assign(home=home)[games["date"] > games["date"].max() - pd.Timedelta(days=5 * 365.25)]


def fitted(games, advantage, **more_terms):
    """Each term's coefficient and its larger error, by statsmodels."""
    odds = np.log(games["expected"].clip(0.01, 0.99) / (1 - games["expected"].clip(0.01, 0.99)))
    juniors = [(games["age" + side] <= 18) & ~games["new" + side] for side in "12"]
    terms = pd.DataFrame(
        {
            "advantage": games["home"] * 1.0,
            "gaps": odds - advantage / POINTS * games["home"],
            "newcomers": games["new1"] * 1.0 - games["new2"],
            "juniors": juniors[0] * 1.0 - juniors[1],
            **more_terms,
        }
    )
    terms = terms.loc[:, (terms != 0).sum() >= 30]
    model = sm.GLM(games["result"], terms, sm.families.Binomial(), offset=odds)
    fit = model.fit(cov_type="HC0")
    influence = pd.DataFrame(
        model.score_obs(fit.params.to_numpy(), scale=1) @ np.linalg.inv(model.hessian(fit.params, scale=1))
    )
    by_player = pd.concat([influence] * 2).groupby(np.r_[games["player1"], games["player2"]]).sum()
    clustered = np.sqrt(((by_player**2).sum() - (influence**2).sum()).clip(lower=0)).to_numpy()
    return fit.params, np.maximum(fit.bse, clustered)


@pytest.mark.parametrize("case", CASES)
def test_the_alarms_are_those_of_the_trial(real_data, case):
    found, alarms = checked(real_data, case), CASES[case][3]
    assert set(found.alarms) == set(alarms)
    for question, (size, margin) in alarms.items():
        estimate = found.answers[question].estimate
        assert estimate.value == pytest.approx(size, rel=0.04)
        assert estimate.high - estimate.value == pytest.approx(margin, rel=0.2)


@pytest.mark.parametrize("case", CASES)
def test_the_figures_agree_with_statsmodels(real_data, case):
    name, k, advantage, alarms = CASES[case]
    games = by_hand(read(real_data, name), k, advantage)
    found = checked(real_data, case)
    sizes, errors = fitted(games, advantage)
    assert found.scope.games == len(games)
    everybody = pd.concat([games["player1"], games["player2"]]).nunique()
    for question in {*alarms, "gaps"}:
        unit = 1 if question == "gaps" else POINTS
        estimate = found.answers[question].estimate
        assert estimate.value == pytest.approx(unit * sizes[question], rel=0.01)
        if question in ("advantage", "gaps"):
            margin = unit * errors[question] * stats.t.ppf(0.995, everybody - 1)
            assert estimate.high - estimate.value == pytest.approx(margin, rel=0.01)


def test_a_group_is_fitted_beside_the_four_terms(real_data):
    history = read(real_data, "tennis")
    games = by_hand(history, 32, 0)
    flags = [games["age" + side].between(26, 40) & ~games["new" + side] for side in "12"]
    games[["age1", "age2"]] = np.nan  # bands of age take the place of the term for juniors
    sizes, errors = fitted(games, 0, group=flags[0] * 1.0 - flags[1])
    table = rk.surprise(checked(real_data, "tennis").runs[0], "age").table.set_index("group")
    row = table.loc["26–40"]
    assert row["surprise"] == pytest.approx(POINTS * sizes["group"], rel=0.01)
    level = 1 - 0.005 / table["low"].count()
    margin = POINTS * errors["group"] * stats.t.ppf(level, row["players"] - 1)
    assert row["high"] - row["surprise"] == pytest.approx(margin, rel=0.01)
    assert table.loc["0–18", "surprise"] == pytest.approx(
        checked(real_data, "tennis").answers["juniors"].estimate.value, abs=0.1
    )


def test_the_fall_of_tennis_players_is_ageing(real_data):
    games = by_hand(read(real_data, "tennis"), 32, 0)
    sides = pd.concat(
        pd.DataFrame({"player": games["player" + side], "age": games["age" + side], "new": games["new" + side]}).assign(
            year=games["date"].dt.year, change=sign * games["change"]
        )
        for side, sign in (("1", 1), ("2", -1))
    ).sort_index()
    years = sides.groupby(["player", "year"]).agg(age=("age", "first"), new=("new", "first"), change=("change", "sum"))
    years = years[~years["new"] & ~(years["age"] < 25)]
    found = checked(real_data, "tennis")
    drift = found.answers["drift"]
    assert drift.estimate.value == pytest.approx(years["change"].mean(), rel=0.02)
    assert drift.estimate.value == pytest.approx(-13, abs=0.5)
    assert drift.high - drift.estimate.value == pytest.approx(4, abs=0.5)
    assert years["change"][years["age"] <= years["age"].quantile(1 / 3)].mean() > 0
    assert found.verdicts["drift"] == "ageing"
    assert "due to age" in drift.finding
    assert "deflat" not in repr(found)


def test_what_is_real_but_no_problem(real_data):
    internationals = checked(real_data, "internationals")
    assert internationals.verdicts["gaps"] == "small"
    assert internationals.answers["gaps"].estimate.value == pytest.approx(0.15, abs=0.01)
    assert checked(real_data, "germany").verdicts["drift"] == "fine"
    assert checked(real_data, "tennis").verdicts["advantage"] == "inapplicable"


def test_home_ground_is_worth_less_than_it_was(real_data):
    advantage = checked(real_data, "germany at 65").answers["advantage"]
    assert advantage.finding == "Home advantage is worth 44 points, but the rules allow 65."
    by_year = advantage.table.set_index("year")["size"]
    assert by_year.loc[:1989].mean() > 50 > 0 > by_year.loc[2020:].mean()


@pytest.mark.parametrize("case", CASES)
def test_every_remedy_does_what_it_says(real_data, case):
    found = checked(real_data, case)
    history, book = found.runs[0].history, found.runs[0].book
    assert set(found.alarms) <= set(found.reforms)
    for question in found.alarms:
        reform = found.reforms[question]
        after = rk.checkup(history, reform)
        assert abs(after.answers[question].estimate.value) <= 2 / 3 * abs(found.answers[question].estimate.value)
        assert set(after.alarms) <= set(found.alarms)
        losses = rk.quality(found.runs[0], after.runs[0]).table
        assert losses["games"].tolist() == [found.scope.games] * 2
        assert losses["log_loss"][1] <= losses["log_loss"][0]
        assert rk.assess(history, book, reform).alarms.facts["caused"] == 0


def test_a_lower_start_for_tennis_wears_off(real_data):
    found = checked(real_data, "tennis")
    history, book = found.runs[0].history, found.runs[0].book
    dated, undated = (
        rk.checkup(history, book.amend(day, start=1450)).answers["newcomers"].estimate.value
        for day in ("2020-01-01", None)
    )
    assert dated == pytest.approx(-20, abs=1)
    assert undated == pytest.approx(-32, abs=1)
    assert "wears off" in found.remedies["newcomers"].advice
    assert next(iter(found.reforms)) == "juniors"
    assert "Start with “Juniors”." in repr(found)


def test_an_assessment_of_tennis_counts_those_who_played_in_the_last_year(real_data):
    history = read(real_data, "tennis")
    last_year = history.games[history.games["date"] > history.games["date"].max() - pd.Timedelta(days=365.25)]
    active = {*last_year["player1"], *last_year["player2"]}
    changes = rk.assess(history, ELO.amend(k=32), ELO.amend(k=40)).changes
    assert set(changes.table["player"]) == active
    assert f"Of {len(active):,} active players" in changes.finding


def test_surprise_takes_a_column_of_the_games(real_data):
    games = by_hand(read(real_data, "tennis"), 32, 0)
    sizes, _ = fitted(games, 0, clay=np.sign(games["expected"] - 0.5) * (games["surface"] == "Clay"))
    table = rk.surprise(checked(real_data, "tennis").runs[0], "surface").table.set_index("group")
    assert table.loc["Clay", "surprise"] == pytest.approx(POINTS * sizes["clay"], abs=0.1)


def test_a_deflating_federation():
    found = rk.checkup(pool(1, 400, begin=2018, **DEFLATING), "fide@2022-01-01")
    sizes = found.table.set_index("question")["size"]
    assert {"juniors", "drift"} <= set(found.alarms)
    assert sizes["juniors"] == pytest.approx(72, abs=2)
    assert sizes["drift"] == pytest.approx(-28, abs=3)
    assert sizes["gaps"] == pytest.approx(-0.14, abs=0.01)
    assert found.verdicts["gaps"] == "small"
    assert "Most of that goes to juniors." in found.answers["drift"].finding

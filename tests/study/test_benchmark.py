"""The statistical model that the rules are measured against."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import ratingkit as rk
from ratingkit.study.benchmark import _describe
from ratingkit.study.result import Estimate
from tests.known_pools import PAIRINGS, coverage, known_pool

ELO = rk.load_rules("elo")


@pytest.fixture(scope="module")
def games():
    """3,240 games with scores, draws, a surface and an event for each day."""
    games, _ = known_pool(1, "sections", wander=60)
    random = np.random.default_rng(1)
    result = games["result"].mask(random.random(len(games)) < 0.1, 0.5)
    return games.assign(
        result=result,
        score1=5 + np.sign(result - 0.5) * random.integers(1, 5, len(games)),
        score2=5,
        surface=random.choice(["clay", "grass"], len(games)),
        event=games["date"].astype(str),
    )


@pytest.fixture(scope="module")
def players():
    _, strength = known_pool(1)
    number = np.arange(len(strength))
    rating = strength.round().where(number % 2 == 0)
    return pd.DataFrame({"player": strength.index, "rating": rating.to_numpy(), "birth_year": 2012 - number})


def swapped(games, rows):
    """The same games, with the players of some rows named the other way round."""
    names = {"player1": "player2", "player2": "player1", "score1": "score2", "score2": "score1"}
    other_way = games.rename(columns=names).assign(result=1 - games["result"])
    return pd.concat([games[~rows], other_way[rows]]).sort_index()


def forecasts(games, players=None, **options):
    return rk.benchmark(rk.read_history(games, players), "elo", **options).forecasts


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("changed_from", [2268, 2800])
def test_a_forecast_does_not_depend_on_its_own_game_or_later_ones(games, players, dated, changed_from):
    games = games if dated else games.drop(columns="date")
    changed = games.copy()
    changed.loc[changed_from:, ["result", "score1"]] = 0, 0
    changed.loc[changed_from + 1 :, "surface"] = "carpet"
    changed.loc[changed_from + 1 :: 3, "player2"] = "Late Comer"
    more_players = pd.concat([players, pd.DataFrame({"player": ["Late Comer"], "rating": 2900, "birth_year": 2015})])
    before = forecasts(games, players, by="surface", advantage=True)
    after = forecasts(changed, more_players, by="surface", advantage=True)
    assert not np.isnan(before[changed_from])
    np.testing.assert_array_equal(before[: changed_from + 1], after[: changed_from + 1])
    assert not np.allclose(before[changed_from + 1 :], after[changed_from + 1 :])


def test_a_rating_that_is_dated_or_printed_later_is_not_used_earlier(games, players):
    decision = pd.DataFrame({"player": ["Invented 2"], "rating": 2600, "date": "2025-11-01"})
    np.testing.assert_array_equal(forecasts(games, players), forecasts(games, pd.concat([players, decision])))
    one_event = games.drop(columns="date").assign(event="League")
    printed = one_event.assign(rating1=np.where(games.index == 3200, 2600, np.nan))
    np.testing.assert_array_equal(forecasts(one_event), forecasts(printed))


@pytest.mark.parametrize("order", ["shuffled", "winner first"])
def test_it_does_not_matter_who_is_named_first(games, players, order):
    rows = (games.index % 3 == 0) if order == "shuffled" else (games["result"] == 0).to_numpy()
    advantage = True if order == "winner first" else None
    turned = forecasts(swapped(games, rows), players, by="surface", advantage=advantage)
    np.testing.assert_allclose(np.where(rows, 1 - turned, turned), forecasts(games, players, by="surface"), atol=1e-6)


def test_the_estimate_follows_from_the_forecasts(games):
    history = rk.read_history(games)
    study = rk.benchmark(history, "elo")
    late = slice(2268, None)  # 70% of 3,240
    assert np.isnan(study.forecasts[:2268]).all()
    result = games["result"].to_numpy()[late]
    book, model = (
        -result * np.log(expected[late]) - (1 - result) * np.log(1 - expected[late])
        for expected in (rk.replay(history, "elo").forecasts["expected"].to_numpy(), study.forecasts)
    )
    assert study.estimate.value == pytest.approx(100 * (model.sum() / book.sum() - 1))
    assert study.table["log_loss"].tolist() == pytest.approx([book.mean(), model.mean()])
    clusters = {"groups": pd.factorize(games["event"][late])[0]}
    fit = sm.OLS(100 * (model - book) / book.mean(), np.ones(972)).fit(
        cov_type="cluster", cov_kwds=clusters, use_t=True
    )
    assert [study.low, study.high] == pytest.approx(fit.conf_int()[0], abs=0.02)


def test_it_cannot_beat_a_book_that_knows_the_truth():
    games, strength = known_pool(2)
    truth = pd.DataFrame({"player": strength.index, "rating": strength.to_numpy()})
    study = rk.benchmark(rk.read_history(games, truth), ELO.amend(k=0.01))
    assert study.estimate.value > 0
    assert "no better than these rules" in study.finding


def test_it_finds_an_advantage_and_a_strength_on_each_surface():
    random = np.random.default_rng(3)
    first = random.integers(20, size=4000)
    second = (first + random.integers(1, 20, size=4000)) % 20
    surface = random.integers(2, size=4000)
    strength = random.normal(0, 0.7, (20, 2))
    truth = 1 / (1 + np.exp(strength[second, surface] - strength[first, surface] - 0.5))
    names = np.array([f"Invented {number}" for number in range(20)])
    games = {"player1": names[first], "player2": names[second], "result": 1.0 * (random.random(4000) < truth)}
    games = pd.DataFrame(games).assign(surface=np.array(["clay", "grass"])[surface])

    def miss(**options):
        return np.nanmean(abs(forecasts(games, **options) - truth))

    assert miss(by="surface", advantage=True) < 0.06
    assert miss(by="surface") > 0.09
    assert miss(advantage=True) > 0.09


def test_team_games_show_who_is_strong():
    random = np.random.default_rng(4)
    strength = pd.Series(random.normal(0, 1.5, 16), [f"Invented {number}" for number in range(16)])
    seats = np.array([random.permutation(16)[:4] for _ in range(3000)])
    won = random.random(3000) < 1 / (1 + np.exp(strength.to_numpy()[seats] @ [-0.5, -0.5, 0.5, 0.5]))
    games = pd.DataFrame(strength.index.to_numpy()[seats], columns=["player1", "partner1", "player2", "partner2"])
    found = rk.benchmark(rk.read_history(games.assign(result=1.0 * won)), "elo").players.set_index("player")
    assert found["strength"].corr(strength) > 0.95
    assert found["rank_low"].notna().all()


def test_forfeits_are_neither_scored_nor_learnt_from(games):
    games = games[["date", "player1", "player2", "result"]]
    forfeits = games[::10].assign(result="+-")
    history = rk.read_history(pd.concat([games.astype({"result": object}), forfeits]).sort_index(kind="stable"))
    found, played = rk.benchmark(history, "elo").forecasts, history.games["played"]
    assert np.isnan(found[~played]).all()
    np.testing.assert_array_equal(found[played], forecasts(games))


@pytest.mark.parametrize("book", ["fide", "fshr", "league", "backgammon"])
def test_it_scores_only_the_games_that_the_book_forecasts(book):
    history = rk.sample(book)
    study = rk.benchmark(history, book)
    scored = np.flatnonzero(~np.isnan(study.forecasts))
    assert set(scored) <= set(rk.replay(history, book).forecasts.index)
    assert len(scored) == study.scope.games
    assert study.low < study.estimate.value < study.high
    for part in study, study.order:
        assert rk.chart(part).data


def test_a_window_chooses_the_list_and_the_days(games):
    other_list = swapped(games, games.index >= 0).assign(result=1, score1=9, list="blitz")
    history = rk.read_history(pd.concat([games.assign(list="rapid"), other_list]).sort_index(kind="stable"))
    study = rk.benchmark(history, "elo", list="rapid", since="2024-01-01", until="2024-12-31")
    scored = history.games[~np.isnan(study.forecasts)]
    assert set(scored["list"]) == {"rapid"}
    assert set(scored["date"].dt.year) == {2024}
    assert len(scored) == 0.3 * (games["date"].dt.year == 2024).sum()
    alone = forecasts(games, since="2024-01-01", until="2024-12-31")
    np.testing.assert_array_equal(study.forecasts[scored.index], alone[~np.isnan(alone)])


def test_a_warm_up_that_leaves_nothing_to_fit(games):
    assert np.isfinite(forecasts(games, warm_up=0.9)).sum() == 324


def test_it_needs_a_thousand_games(games):
    assert np.isfinite(forecasts(games[:1000])).sum() == 300
    with pytest.raises(rk.InputError, match="needs 1,000 played games, and these results have 999"):
        forecasts(games[:999])


def test_it_needs_forecasts(games):
    with pytest.raises(rk.InputError, match="no predictions"):
        rk.benchmark(rk.read_history(games), "capital")


@pytest.mark.parametrize(("by", "hint"), [("surfase", 'Did you mean "surface"'), ("result", "Choose from")])
def test_by_is_a_column_that_is_known_before_the_game(games, by, hint):
    with pytest.raises(rk.InputError, match=hint):
        forecasts(games, by=by)


def test_it_can_be_stopped(games):
    def stop(done, total):
        assert done <= total
        if done == 3:
            raise rk.Cancelled

    with pytest.raises(rk.Cancelled):
        forecasts(games, progress=stop)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ((-2.14, -3, -1), r"games 2\.1% better than"),
        ((-0.4, -1, 0.2), r"not clearly better .* 0\.4% .* chance"),
        ((-0.4, np.nan, np.nan), "not clearly better"),
        ((-0.04, -0.06, -0.02), "no better"),
        ((1, 0.5, 1.5), "no better"),
    ],
)
def test_the_finding_claims_only_what_is_clear(change, words):
    assert re.search(words, str(_describe(Estimate(*change), None)))


@pytest.mark.parametrize("pairing", PAIRINGS)
def test_the_ranges_cover_the_true_ranks(pairing):
    covered, width, ranged = coverage(range(200, 212), pairing, wander=60)
    assert 0.8 < covered < 0.97
    assert width < 24  # of 60 places
    assert ranged > 0.95


def test_strengths_are_in_the_books_points():
    games, strength = known_pool(5)
    history = rk.read_history(games)
    found = rk.benchmark(history, "elo").players.set_index("player")
    miss = (found["strength"] - (strength - strength.mean() + 1500)).dropna()
    assert 0.5 < np.sqrt(((miss / found["error"]) ** 2).mean()) < 1.5
    doubled = rk.benchmark(history, ELO.amend(scale=800, k=40, start=3000)).players
    assert doubled["strength"].tolist() == pytest.approx((2 * found["strength"]).tolist())


def test_those_who_never_meet_the_rest_have_no_range():
    mainland, _ = known_pool(6)
    island = known_pool(7, players=12)[0].replace("Invented", "Islander", regex=True)
    order = rk.benchmark(rk.read_history(pd.concat([mainland, island]).sort_values("date")), "elo").order
    islanders = order.table["player"].str.startswith("Islander")
    assert islanders.any()
    assert order.table["rank_low"].isna().tolist() == islanders.tolist()
    assert f"{islanders.sum()} of the leaders" in order.finding


def test_an_unbeaten_player_is_clearly_first_until_she_retires():
    games, _ = known_pool(8)
    wins = games[::15].assign(player1="Champion", result=1.0)
    order = rk.benchmark(rk.read_history(pd.concat([games, wins]).sort_values("date")), "elo").order
    assert re.fullmatch(r"Champion is clearly first\. Places \d+ (to|and) \d+ are too close to call\.", order.finding)
    assert order.clear
    early_wins = wins[wins["date"] < "2024-06-01"]
    retired = rk.benchmark(rk.read_history(pd.concat([games, early_wins]).sort_values("date")), "elo")
    assert "Champion" not in set(retired.players["player"])


def test_no_place_is_sure_among_equals():
    games, _ = known_pool(9)
    finding = rk.benchmark(rk.read_history(games.assign(result=0.5)), "elo").order.finding
    assert re.search(r"is first, but not clearly\. Places 1 to 5\d are too close", finding)


def test_it_says_when_the_list_has_another_leader():
    games, strength = known_pool(8)
    overrated = pd.DataFrame({"player": [strength.idxmin()], "rating": 1900})
    order = rk.benchmark(rk.read_history(games, overrated), ELO.amend(k=1)).order
    assert f"model's. On the rating list, {strength.idxmin()} is ahead" in order.finding


@pytest.mark.parametrize(("by", "target"), [(None, -1.8), ("surface", -2.3)])
def test_it_beats_tuned_elo_at_tennis(real_data, by, target):
    history = rk.read_history(pd.read_csv(real_data / "tennis/games.zip"), real_data / "tennis/players.csv")
    assert rk.benchmark(history, rk.tune(history, "elo").facts["book"], by=by).high < target


@pytest.mark.parametrize(
    ("path", "target"), [("germany/games.csv", -1.5), ("football/results.csv", -1.6), ("nfl/nfl_games.csv", -1.0)]
)
def test_it_beats_tuned_elo_at_team_sports(real_data, path, target):
    history = rk.read_history(real_data / path)
    book = rk.tune(history, "elo", "k", "advantage").facts["book"]
    assert rk.benchmark(history, book, advantage=True).estimate.value < target

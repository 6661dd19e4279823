"""What real regulations need: dated monthly rules, decay, a least number of games, and the four bodies' books."""

import pandas as pd
import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.rules.reading import LADDER
from tests.expressions.writing import ONE_GAME, book, ratings
from tests.making import history, samples

FLAT = rk.load_rules("elo").amend(expectation=[[0, 50]])
HEADER = "date,event,player1,player2,result\n"


def test_a_monthly_rule_that_changes_from_a_day_stays_in_earlier_lists():
    rules = FLAT.adjust("Bonus", "1", every="month").adjust("Bonus", "100", every="month", effective="2026-09-01")
    assert ratings(rules, on="2026-08-31")["A"] == 1510 + 6
    assert ratings(rules, on="2026-10-31")["A"] == 1510 + 6 + 200
    assert ratings(rules.adjust("Bonus", "2", every="month"), on="2026-10-31")["A"] == 1510 + 16
    earlier = rules.adjust("Bonus", "10", every="year", effective="2026-06-01")
    assert ratings(earlier, on="2026-12-31")["A"] == 1510 + 3 + 10


def test_a_changed_monthly_rule_can_be_started_on_a_day():
    current = FLAT.adjust("Bonus", "1", every="month")
    starts = rk.compare_starts(
        history(ONE_GAME), current.adjust("Bonus", "100", every="month"), "2026-05-01", book=current, on="2026-05-31"
    )
    assert [run.ratings["rating"][0] for run in starts.runs] == [1513, 1810, 1612]


@pytest.mark.parametrize("rules", [FLAT, book("20 * (score - 0.5)")], ids=["elo", "formula"])
def test_decay_by_idleness_stops_at_a_floor_from_the_peak(rules):
    # A reaches 1520 in the middle of one day, and ends it at 1510. On 30 April the game is 47 days old.
    games = HEADER + "2026-03-14,Open,A,B,1\n2026-03-14,Open,A,B,1\n2026-03-14,Open,A,B,0"
    decay = rules.adjust("Decay", "IF(idle > 46, MAX(-15, peak - 50 - rating), 0)", every="month")
    days = "2026-03-31", "2026-04-30", "2026-05-31", "2026-06-30", "2026-12-31"
    assert [ratings(decay, games, on=day)["A"] for day in days] == [1510, 1495, 1480, 1470, 1470]
    assert ratings(decay, games, on="2026-12-31")["B"] == 1450
    assert ratings(rules.adjust("Спад", "-ЕСЛИПУСТО(простой; 0) + 0 * пик", "month"), games, on=days[0])["A"] == 1493


@pytest.mark.parametrize("name", rk.BOOKS)
def test_the_peak_is_never_below_a_rating_that_was_listed(name):
    games = rk.sample(samples()[name])
    run = rk.replay(games, rk.load_rules(name).adjust("Back to the peak", "peak - rating", every="year"))
    lines = run.ledger[run.ledger["kind"] == "Back to the peak"]
    assert (lines["change"] > 0).all() or "peak" in games.listed


def test_a_column_of_the_players_hides_a_name_that_came_later():
    rules, players = FLAT.adjust("Own", "idle + peak / 100"), "player,idle,peak\nA,3,1200\nB,0,1500"
    run = rk.replay(history(ONE_GAME, players), rules, "2026-12-31")
    assert run.ratings["rating"][0] == 1510 + 3 + 12
    assert "takes the peak from your table" in run.notes[0]


@pytest.mark.parametrize("name", rk.BOOKS)
def test_a_player_with_too_few_games_is_listed_with_no_rank(name):
    games, rules = rk.sample(samples()[name]), rk.load_rules(name)
    plain = rk.replay(games, rules).ratings.dropna(subset="rating")
    least = int(plain["games"].median()) + 1
    table = rk.replay(games, rules.amend(min_games=least)).ratings.dropna(subset="rating")
    assert sorted(table["rating"]) == sorted(plain["rating"])
    assert table["rank"].isna().tolist() == (table["games"] < least).tolist()
    for _, ranked in table.dropna(subset="rank").groupby("list"):
        assert ranked["rank"].tolist() == ranked["rating"].round(7).rank(method="min", ascending=False).tolist()


def test_one_who_has_no_rank_does_not_lead():
    run = rk.replay(history(ONE_GAME), FLAT.amend(min_games=2))
    assert str(run.finding) == "2 players have a rating, but nobody has a place in the ranking."
    assert run.notes == ["2 ratings have no place in the ranking yet, since that takes 2 games."]


def test_a_books_own_min_games_hides_the_setting(tmp_path):
    rules = book("min_games", values={"min_games": 5}).amend("2026-01-01", min_games=7)
    table = rk.replay(history(ONE_GAME), rk.load_rules(rules.save(tmp_path / "a.toml"))).ratings
    assert table[["rank", "rating"]].to_numpy().tolist() == [[1, 1507], [1, 1507]]
    with pytest.raises(rk.InputError, match="given twice"):
        rk.load_rules("formula").amend(min_games=3).rewrite(values={"min_games": 5})


@pytest.mark.parametrize("name", ["elo", "formula", "glicko2", "fibs", "league"])
def test_a_listed_newcomer_has_the_start_in_force_at_the_first_game(name):
    games = history(HEADER + "2023-06-01,Cup,B,C,1\n2025-03-14,Open,A,B,1", "player,birth_year\nA,2010\nB,1990\nD,2000")
    rules = rk.load_rules(name).amend(start=1500).amend("2024-01-01", start=1200)

    def starts(on=None):
        return rk.replay(games, rules, on).ratings.set_index("player")["start"].to_dict()

    assert starts() == {"A": 1200, "B": 1500, "C": 1500, "D": 1200}
    assert starts("2023-12-31") == dict.fromkeys("ABCD", 1500)


@pytest.mark.parametrize(("row", "change"), [("A,B,1", 4), ("A,B,0", -20), ("B,A,1", -20), ("A,B,0.5", 0)])
def test_the_ladder_pays_by_the_gap_and_more_for_an_upset(row, change):
    found = ratings(rk.load_rules(LADDER), HEADER + "2026-03-14,Open," + row, "player,rating\nA,1120\nB,1000")
    assert found == {"A": 1120 + change, "B": 1000 - change}


@pytest.mark.parametrize(
    ("day", "threshold"),
    [("2016-01-01", 14), ("2023-01-31", 14), ("2023-02-01", 12), ("2024-12-31", 12), ("2025-01-01", 10), (None, 10)],
)
def test_us_chess_has_the_bonus_threshold_of_the_day(day, threshold):
    games = ["date,event,player1,player2,result", *(f"{day or ''},Open,A,P{n},1" for n in range(5))]
    players = "player,rating\nA,1500\n" + "\n".join(f"P{n},1500" for n in range(5))
    # 1651.0 under a threshold of 10, and each point of the threshold costs √5.
    assert ratings(rk.load_rules("us-chess"), games, players)["A"] == approx(1651 - (threshold - 10) * 5**0.5, abs=0.05)


def test_world_football_knows_the_weights_by_name(real_data):
    folder = real_data / "bodies/world-football"
    games = pd.read_csv(folder / "games.csv", keep_default_na=False)
    weights = dict(rk.load_rules("world-football")["weights"])
    assert games["event"].map(weights).fillna(weights["*"]).tolist() == games["weight"].tolist()
    run = rk.replay(rk.read_history(games.drop(columns="weight"), folder / "players.csv"), "world-football")
    official = pd.read_csv(folder / "official.csv", keep_default_na=False).set_index("player")["rating"]
    assert (run.ratings.set_index("player")["rating"][official.index] == official).sum() == 227
    assert "never there" not in " ".join(run.notes)


@pytest.mark.parametrize(
    "games",
    [
        "player1,player2,winner,handicap,black_side\nA,B,A,4,1",
        "player1,player2,winner,handicap,black_side\nB,A,A,4,-1",
        "black,white,winner,handicap\nA,B,A,4",
        "black,white,winner,handicap,black_side\nA,B,A,4,1",
        "Белые,Чёрные,winner,handicap\nB,A,A,4",
    ],
)
def test_in_go_the_handicap_goes_to_black(games, tmp_path):
    # With 350 for four stones the game is even: 5^1.6 × 0.5 + ln 2 / 5.
    run = rk.replay(rk.read_history(games + "\n", "player,rating\nA,2300\nB,2650"), "european-go")
    approved = rk.approve(run, "Commission", tmp_path / "a.zip").result
    assert approved.ratings.set_index("player")["rating"]["A"] == approx(2306.70494, abs=1e-4)


def test_in_go_black_is_one_of_the_two_sides():
    with pytest.raises(rk.InputError, match=r'row 2.*no row "2"'):
        ratings(rk.load_rules("european-go"), "player1,player2,result,handicap,black_side\nA,B,1,4,2")


DECAY = "IF(IFBLANK(idle, 999) > 30, -CLAMP(rating - (peak - 50), 0, 10), 0)"


@pytest.mark.parametrize("rules", [FLAT, book("20 * (score - 0.5)")], ids=["elo", "formula"])
def test_the_peak_counts_conversions_decisions_and_what_a_player_came_with(rules):
    players = "player,rating,date\nA,1500,\nB,1500,\nB,1800,2026-04-08\nC,2000,\nD,1200,2026-04-08"
    rules = rules.convert("2026-04-05", shift=100).adjust("Decay", DECAY, "month")
    assert ratings(rules, ONE_GAME, players, "2027-12-31") == {"A": 1560, "B": 1750, "C": 2040, "D": 1150}


def test_a_reform_that_drops_a_monthly_rule_from_a_day_leaves_it_until_then():
    current = FLAT.adjust("Bonus", "1", every="month")
    starts = rk.compare_starts(history(ONE_GAME), FLAT, "2026-05-01", book=current, on="2026-05-31")
    assert [run.ratings["rating"][0] for run in starts.runs] == [1513, 1510, 1512]


@pytest.mark.parametrize(("formula", "new"), [("5", "monthly: 5"), ("0", "none")])
def test_a_monthly_rule_that_changes_is_set_beside_its_old_self(formula, new):
    current = FLAT.adjust("Bonus", "2", "month")
    (row,) = current.adjust("Bonus", formula, "month", "2026-09-01").differences(current).to_numpy().tolist()
    assert [*row[1:4], str(row[4])] == ["Bonus", "monthly: 2", new, "2026-09-01"]


def test_a_comparison_counts_those_who_lose_their_rank():
    games = history(HEADER + "2026-03-14,Open,A,B,1\n2026-03-15,Open,A,C,1")
    assert (
        "lose their place in the ranking: 2. Players who get one: 0"
        in rk.compare(games, FLAT, FLAT.amend(min_games=2)).finding
    )

"""The rule books' notebooks: their calculators against the regulations and the engine, and their panels."""

from datetime import date

import numpy as np
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.storage import shipped_folder
from tests.workbench.running import Ran, errors_in, words_in

pytestmark = pytest.mark.usefixtures("workspace")


def change_by_engine(*event, **options):
    ledger = rk.one_event(*event, **options).ledger
    return ledger["change"][ledger["player"] == "Player"].sum()


def register_of(workspace, sample, book=None):
    register = rk.Register(workspace / "results" / "Ours")
    if book:
        register.adopt(rk.load_rules(book), reason="Ours")
    for path in sorted((shipped_folder("data") / sample).glob("*.csv"), key=lambda path: path.name != "games.csv"):
        register.add(path, kind="players" if path.stem == "players" else None)
    return register


def test_the_leagues_examples():
    league = Ran("League")
    assert "gives −12. The Elo goes from 1160 to 1148" in words_in(league.moved("duel", score=0))
    assert league.moved("stakes").result.table.iloc[2].tolist() == [54, 90, 8, -2, -12]
    assert "20 × (0.6667 − 0.5566), or +2, to 1162" in words_in(league.moved("round_robin"))
    assert "+3, +3, +2" in words_in(league.moved("teams"))
    assert "1790(1160). Prize points: 630" in words_in(league.moved("conversion"))


def test_a_prize_is_worked_without_a_file():
    league = Ran("League")
    view = league.moved("knockout", day="10.03.2004")
    assert view.result.table["prize"].tolist() == [2, 4, 4] and "gone on 10 March 2005" in words_in(view)
    view = league.moved("knockout", base=4, entrants=9, day="2004-02-29")
    assert view.result.table["prize"].tolist() == [8, 16, 32, 32] and "gone on 1 March 2005" in words_in(view)
    assert "earns 0 in all" in words_in(league.moved("knockout", entrants=2))


def test_backgammons_examples():
    backgammon = Ran("Backgammon")
    assert "10 × (6.5 − 4.77) gives +17. The rating goes from 2337 to 2354" in words_in(backgammon.moved("event"))
    assert backgammon.moved("event").chart.figure["layout"]["xaxis"]["title"]["text"] == "Points"
    assert "Points go in halves" in words_in(backgammon.moved("event", games=5))
    for rating, earned, after in [(1700, 100, 1650), (1600, 0, 1500), (1450, 0, 1450), (1700, 150, 1700)]:
        assert f"to {after}." in words_in(backgammon.moved("year_end", rating=rating, earned=earned))


@pytest.mark.parametrize("amended", [{}, {"k": 33, "expectation": "normal", "sigma": 250, "rounding": "toward-zero"}])
def test_the_cells_formulas_agree_with_the_engine(amended):
    cells = {name: Ran(name, in_app=True).names for name in ("League", "Backgammon", "FIDE and FShR")}
    league, backgammon = (rk.load_rules(name).amend(**amended) for name in ("league", "backgammon"))
    random = np.random.default_rng(1)
    for _ in range(8):
        rating, *others = random.integers(1500, 2800, 5).tolist()
        scores = random.choice([0, 0.5, 1], 4).tolist()
        duel = rating - others[0], scores[0]
        assert cells["League"]["stake"](league, *duel) == change_by_engine(league, rating, others[:1], scores[:1])
        told = cells["League"]["round_robin"](league, rating, [*zip(others, scores, strict=True)]).finding.source
        assert told.arguments["change"] == change_by_engine(league, rating, others, scores, format="round-robin")
        for format in ("swiss", "round-robin"):
            expected = cells["Backgammon"]["expected_points"](backgammon, rating, np.mean(others), 4, format != "swiss")
            by_cell = cells["Backgammon"]["change"](backgammon, sum(scores), expected)
            assert by_cell == change_by_engine(backgammon, rating, others, scores, format=format)
        fide = rk.load_rules("fide").amend(rounding="none")
        by_cell = cells["FIDE and FShR"]["game_change"](
            fide, rating, others[0], scores[0], 10 if rating >= 2400 else 20
        )
        assert by_cell == pytest.approx(change_by_engine(fide, rating, others[:1], scores[:1]))


def test_capitals_d_is_the_sum_of_its_table_whatever_the_factor():
    capital = Ran("Capital")
    assert "D = +800" in words_in(capital.moved("match"))
    view = capital.moved("match", games=[["500", "250"], ["1000", "1400"]], factor=0.1)
    assert "Scaled, D = +400, which moves the rating by 0.1 × D = +40." in words_in(view)
    assert view.result.table.iloc[:, -1].tolist() == [800, -400]
    assert "from −150 to +800. Scaled, it is +800" in words_in(capital.moved("by_size"))


def test_fides_k_goes_by_the_day_and_the_peak():
    chess = Ran("FIDE and FShR")
    assert chess.panels["event"].controls["day"].value == date.today().isoformat()
    # The table expects 0.57 + 0.43 + 0.19 = 1.19, and the score is 1.5.
    assert "1650 to 1662" in words_in(chess.moved("event", born="2008", day="2026-12-05"))
    assert "1650 to 1656" in words_in(chess.moved("event", day="2027-03-14"))
    assert "1650 to 1653" in words_in(chess.moved("event", peak="2400"))
    assert "1650 to 1661" in words_in(chess.moved("event", rules="fshr"))
    assert "The first rating is 1922" in words_in(chess.moved("first_rating"))


def test_a_calculators_fault_is_in_the_pages_words():
    view = Ran("FIDE and FShR", in_app=True).moved("event", games=[["1600", "1"], ["1600", "2"]])
    assert "Games, row 2: the result" in words_in(view)


def test_a_rating_that_falls_under_the_floor_is_said_to():
    assert "1405 falls under the floor" in str(rk.working_of(rk.one_event("fide", 1405, [1405], [0])).title)


def test_a_rank_is_worked_without_a_file():
    chess = Ran("FIDE and FShR")
    assert "earns rank II. These norms are an illustration" in words_in(chess.moved("rank"))
    assert "earns rank III" in words_in(chess.moved("rank", points=5.5))
    assert "earns rank I." in words_in(chess.moved("rank", average=1625.5, points=6))
    assert "no rank" in words_in(chess.moved("rank", games=6))


def test_calculators_and_panel_follow_the_rules_in_force(workspace):
    register_of(workspace, "league", rk.load_rules("league").amend(k=40))
    league = Ran("League")
    assert "40 × (1 − 0.6) gives +16" in words_in(league.moved("duel"))
    assert league.panels["panel"].current.book["k"] == 40
    assert widgets.in_force("backgammon") == rk.load_rules("backgammon")


@pytest.mark.parametrize("adopted", [None, "league"])
def test_with_league_results_each_book_opens_on_something_that_it_can_rate(workspace, adopted):
    register_of(workspace, "league", adopted)
    for panel, opened in [
        (widgets.Backgammon(), "backgammon"),
        (widgets.Capital(), "capital"),
        (widgets.Chess(), "fide"),
        (widgets.League(), "results/Ours"),
    ]:
        assert panel.results.choice.value == opened
        for title in panel.makers:
            assert panel.go_to(title).result is not None and errors_in(panel) == []


def test_a_panel_takes_the_readers_history_and_book():
    history = rk.read_history("date,white,black,result\n2026-01-01,A,B,1-0")
    panel = widgets.League(history=history, book=rk.load_rules("league").amend(k=30))
    assert panel.view.result.table["rating"].tolist() == [1015, 985]


def test_prizes_before_the_first_game_are_no_crash():
    panel = widgets.League()
    panel.day.value = "1990-01-01"
    assert "Nobody has a rating yet" in words_in(panel.go_to("Prizes"))


def test_prizes_are_those_of_the_lists_day_with_their_dates_of_expiry():
    games = "date,event,category,round,white,black,result\n" + "".join(
        f"2004-03-10,Cup,tf,{round},{first},{second},1-0\n" for round, first, second in ("1AB", "1CD", "2AC")
    )
    panel = widgets.League(history=rk.read_history(games))
    assert "They expire: 4 on 10 March 2005" in words_in(panel.go_to("Prizes"))
    panel.day.value = "2005-03-10"
    assert "prize points: 0 on 10 March 2005" in words_in(panel.view)


def test_who_will_lose_puts_the_biggest_first_and_its_working_shows_the_loss():
    games = "date,category,white,black,result,rating1,rating2\n2026-01-01,championship,A,B,=,1520,1700"
    panel = widgets.Backgammon(history=rk.read_history(Upload("games.csv", games.encode())))
    view = panel.go_to("Who will lose on 31 December")
    # The table expects 74% of B, so the draw moves both by 2. Each is 50 short of the quota.
    assert view.result.table[["player", "change"]].to_numpy().tolist() == [["B", -50], ["A", -22]]
    view.table.pick(0)
    assert "1698 → 1648" in words_in(view.detail)


def test_a_shared_first_place_names_everybody():
    panel = widgets.Capital(history=rk.read_history("player1,player2,capital1,capital2\nA,B,100,100"))
    assert "First place: A, B." in words_in(panel.view)

"""The rule books' notebooks: their calculators against the regulations and the engine, and their panels."""

from datetime import date

import ipywidgets as w
import numpy as np
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.history import Upload
from ratingkit.storage import shipped_folder
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.parts import PagedTable
from tests.register.keeping import file, snapshot
from tests.workbench.clerking import (
    box,
    club,
    come_back,
    fill,
    go_to,
    new_tab,
    of_kind,
    one,
    paste,
    pick,
    press,
    styled,
    tables,
    text,
    unfold,
)
from tests.workbench.running import Ran, as_the_app, charts, errors_in

pytestmark = pytest.mark.usefixtures("workspace")
MATCH = file(
    "match.csv",
    "2026-03-14,Anna,Boris,300,100",
    "2026-03-15,Anna,Boris,900,1100",
    header="date,player1,player2,capital1,capital2\n",
)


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


def typed_games(panel, *games):
    of_kind(panel, Grid)[0].value = [list(game) for game in games]
    return text(panel)


def change_club(ran, name, in_app):
    """Choose a club in the top bar, or on the page's panel. The browser then tells the other panels."""
    page = ran.panels["panel"]
    if in_app:
        key = next(key for key, label in page.browser.bar["clubs"] if label == name)
        page.browser._handle_custom_msg({"club": key}, [])
    else:
        fill(page, "Club", name)
    for panel in ran.panels.values():
        come_back(panel)


def test_the_leagues_examples():
    league = Ran("League")
    assert "gives −12. The Elo goes from 1160 to 1148" in league.told("duel", score=0)
    assert league.moved("stakes").view.result.table.iloc[2].tolist() == [54, 90, 8, -2, -12]
    assert "20 × (0.6667 − 0.5566), or +2, to 1162" in league.told("round_robin")
    assert "+3, +3, +2" in league.told("teams")
    assert "1790(1160). Prize points: 630" in league.told("conversion")
    assert "a stake of 15." in league.told("stakes", k=30)


def test_a_prize_is_worked_without_a_file():
    league = Ran("League")
    panel = league.panels["knockout"]
    fill(panel, "Date of the game", "10.03.2004")
    assert panel.view.result.table["prize"].tolist() == [2, 4, 4]
    assert "expires on 10 March 2005" in text(panel)
    fill(panel, "Category", "ТБШ")
    fill(panel, "Participants", 9)
    fill(panel, "Date of the game", "2004-02-29")
    assert panel.view.result.table["prize"].tolist() == [8, 16, 32, 32]
    assert "expires on 1 March 2005" in text(panel)
    assert "earns 0 in all" in league.told("knockout", entrants=2)


def test_backgammons_examples():
    backgammon = Ran("Backgammon")
    assert "10 × (6.5 − 4.77) gives +17. The rating goes from 2337 to 2354" in backgammon.told("event")
    assert charts(backgammon.panels["event"])[0]["layout"]["xaxis"]["title"]["text"] == "Points"
    assert "Points go in halves" in backgammon.told("event", games=5)
    for rating, earned, after in [(1700, 100, 1650), (1600, 0, 1500), (1450, 0, 1450), (1700, 150, 1700)]:
        assert f"to {after}." in backgammon.told("year_end", rating=rating, earned=earned)


@pytest.mark.parametrize("amended", [{}, {"k": 33, "expectation": "normal", "sigma": 250, "rounding": "toward-zero"}])
def test_the_cells_formulas_agree_with_the_engine(amended, monkeypatch):
    as_the_app(monkeypatch)
    cells = {name: Ran(name).names for name in ("League", "Backgammon", "FIDE and FShR")}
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


def test_capitals_d_is_the_sum_of_its_table_whatever_the_factor(workspace):
    club(workspace, MATCH, book=rk.load_rules("capital").amend(factor=0.1))
    capital = Ran("Capital")
    panel = capital.panels["match"]
    assert "D = +800" in text(panel)
    paste(panel, "500\t250\n1000\t1400")
    assert "By the new formula, D = +400, which moves the rating by 0.1 × D = +40." in text(panel)
    assert panel.view.result.table.iloc[:, -1].tolist() == [800, -400]
    assert "from −150 to +800. By the new one, it is +800" in capital.told("by_size")


def test_fides_k_goes_by_the_day_and_the_peak():
    chess = Ran("FIDE and FShR")
    assert box(chess.panels["event"], "Date of the event").value == date.today().isoformat()
    typed_games(chess.panels["event"], ("1600", "1"), ("1700", "½"), ("1900", "0"))
    # The table expects 0.57 + 0.43 + 0.19 = 1.19, and the score is 1.5.
    assert "1650 to 1662" in chess.told("event", born="2008", day="2026-12-05")
    assert "1650 to 1656" in chess.told("event", day="2027-03-14")
    assert "1650 to 1653" in chess.told("event", peak="2400")
    assert "1650 to 1661" in chess.told("event", rules="fshr")
    assert "The first rating is 1922" in chess.told("first_rating")


@pytest.mark.parametrize(("win", "draw", "loss"), [("1-0", "½-½", "0-1"), ("1–0", "1/2-1/2", "0:1"), ("1", "0,5", "0")])
def test_fides_calculator_takes_results_as_they_are_written_and_an_empty_box_for_the_unrated(win, draw, loss):
    panel = Ran("FIDE and FShR").panels["event"]
    told = typed_games(panel, ("1600", win), ("1700", draw), ("", win), ("1900", loss))
    # 20 × (1.5 − 1.19) = 6.2.
    assert "1650 to 1656" in told
    assert "against Opponent 3 Not rated the opponent had no rating" in told


@pytest.mark.parametrize("function", ["event", "first_rating"])
def test_a_calculators_fault_is_in_the_pages_words(function, monkeypatch):
    as_the_app(monkeypatch)
    panel = Ran("FIDE and FShR").panels[function]
    for game, error in [
        (("1600", "2"), "Game 2: a result is 1, ½ or 0."),
        (("1200", "1"), "FIDE has no ratings under 1400. Leave the box empty for an unrated opponent."),
        (("1959(1160)", "1"), "Opponent's rating, row 2: “1959(1160)” is not a number. Type one number."),
    ]:
        typed_games(panel, ("1600", "1"), game)
        assert styled(panel, "error") == [error]


@pytest.mark.parametrize(
    ("label", "typed"),
    [
        ("Your rating", "1200"),
        ("Date of the event", "2001-01-01"),
        ("Year of birth", "20"),
        ("Games so far", "-1"),
    ],
)
def test_fides_errors_have_no_names_from_python_or_from_files(label, typed):
    panel = Ran("FIDE and FShR").panels["event"]
    fill(panel, label, typed)
    (error,) = styled(panel, "error")
    for jargon in ("Games, row", "floor", "fide@", "column", "unexpected"):
        assert jargon not in error


def test_no_rating_yet_says_why():
    panel = Ran("FIDE and FShR").panels["first_rating"]
    for games, reason in [
        ([("1600", "1")] * 4 + [("", "1")], "It takes 5 games against rated opponents. Played so far: 4."),
        ([("1600", "0")] * 5, "A first event with no points against rated opponents does not count."),
        # (14000 + 2 × 1800) / 12 = 1467, and 1.5 of 12 is 13%, for which the table takes off 322.
        ([("1400", "0")] * 9 + [("1400", "½")], "It would be 1145, and the lowest rating is 1400."),
    ]:
        assert f"No rating yet. {reason}" in typed_games(panel, *games)


def test_a_rating_that_falls_under_the_floor_is_said_to():
    assert "1405 falls below the lowest possible one" in str(
        rk.working_of(rk.one_event("fide", 1405, [1405], [0])).title
    )


def test_a_rank_is_worked_without_a_file():
    chess = Ran("FIDE and FShR")
    assert "earns rank II. These norms are an illustration" in chess.told("rank")
    assert "earns rank III" in chess.told("rank", points=5.5)
    assert "earns rank I." in chess.told("rank", average=1625.5, points=6)
    assert "no rank" in chess.told("rank", games=6)


@pytest.mark.parametrize(
    ("average", "games", "points", "told"),
    [
        (1450, 9, "5½", "rank III."),
        (1450, 8, "5½", "rank II."),
        (1450, 8, "5", "rank III."),
        (1450, 9, "4 1/2", "rank III."),
        (1450, 9, "4", "no rank: rank III takes 4.5 points."),
        (1450, 6, "6", "no rank: a rank takes at least 7 games."),
        (1000, 9, "9", "no rank: the table has no norm for opponents of this average."),
    ],
)
def test_a_half_point_counts_toward_a_rank_and_no_rank_has_a_reason(average, games, points, told):
    """Against 1450, rank II takes 65%, which is 6 of 9 or 5½ of 8. Rank III takes 45%, which is 4½ of 9."""
    panel = Ran("FIDE and FShR").panels["rank"]
    for label, typed in [("Opponents' average", average), ("Games", games), ("Points", points)]:
        fill(panel, label, typed)
    assert f"This earns {told}" in text(panel)


def test_ranks_opens_on_a_sample_that_earns_some():
    panel = widgets.Chess()
    assert len(go_to(panel, "Sports ranks").table) > 0
    assert "invented chess school" in text(panel)


def test_a_club_that_has_earned_no_rank_is_told_what_one_takes(workspace):
    games = file("games.csv", "2026-03-14,A,B,1-0,1600,1700", header="date,white,black,result,rating1,rating2\n")
    club(workspace, games, book=rk.load_rules("fshr"))
    panel = widgets.Chess()
    assert go_to(panel, "Sports ranks").table.empty
    assert "at least 7 games" in text(panel)


@pytest.mark.parametrize("name", ["League", "Backgammon", "Capital", "FIDE and FShR"])
def test_every_number_box_of_a_books_notebook_refuses_two_numbers_by_its_name(name):
    for panel in Ran(name).panels.values():
        for field in of_kind(panel, w.Text):
            label, before = field.description, field.value
            for typed in () if label.startswith("Date") else ("1959(1160)", "1600 1700"):
                fill(panel, label, typed)
                assert styled(panel, "error") == [f"{label}: “{typed}” is not a number. Type one number."]
            fill(panel, label, before)


def test_a_russian_calculator_shows_a_decimal_comma(monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", "ru")
    assert "6,5" in [field.value for field in of_kind(Ran("Backgammon").panels["event"], w.Text)]
    assert of_kind(Ran("FIDE and FShR").panels["event"], Grid)[0].value[1] == ["1700", "0,5"]


def test_calculators_and_panel_follow_the_rules_in_force(workspace):
    register_of(workspace, "league", rk.load_rules("league").amend(k=40))
    league = Ran("League")
    assert "40 × (1 − 0.6) gives +16" in league.told("duel")
    assert box(league.panels["panel"], "K: the most that one game can move a rating").value == "40"
    assert league.panels["panel"].current.book["k"] == 40
    assert widgets.in_force("backgammon") == rk.load_rules("backgammon")


@pytest.mark.parametrize("in_app", [False, True])
@pytest.mark.parametrize(
    ("notebook", "book", "amended", "told"),
    [
        (
            "League",
            "league",
            {"k": 40},
            {
                "duel": ("20 × (1 − 0.6) gives +8", "40 × (1 − 0.6) gives +16"),
                "stakes": ("a stake of 10.", "a stake of 20."),
                "round_robin": ("20 × (0.6667 − 0.5566), or +2", "40 × (0.6667 − 0.5566), or +4"),
                "teams": ("+3, +3, +2", "+6, +5, +5"),
            },
        ),
        (
            "Backgammon",
            "backgammon",
            {"k": 20},
            {"event": ("10 × (6.5 − 4.77) gives +17", "20 × (6.5 − 4.77) gives +35")},
        ),
        ("Capital", "capital", {"factor": 0.1}, {"match": ("1 × D = +800", "0.1 × D = +80.")}),
        ("FIDE and FShR", "fide", {"k": 30}, {"event": ("1650 to 1656", "1650 to 1659")}),
    ],
)
def test_calculators_follow_a_change_of_club(notebook, book, amended, told, in_app, workspace, monkeypatch):
    if in_app:
        as_the_app(monkeypatch)
    club(workspace, name="North", book=rk.load_rules(book))
    club(workspace, name="South", book=rk.load_rules(book).amend(**amended))
    ran = Ran(notebook)
    for name, which in [("North", 0), ("South", 1), ("North", 0)]:
        change_club(ran, name, in_app)
        for function, words in told.items():
            assert words[which] in text(ran.panels[function])


def test_a_calculator_keeps_its_tabs_club(workspace):
    club(workspace, name="North", book=rk.load_rules("league"))
    club(workspace, name="South", book=rk.load_rules("league").amend(k=40))
    first = Ran("League")
    change_club(first, "North", in_app=False)
    visit = first.panels["duel"].visit
    visit.workspace.remember(results="results/South")  # as another tab's kernel does
    come_back(first.panels["duel"])
    assert "20 × (0 − 0.6) gives −12" in first.told("duel", score=0)
    new_tab()
    assert "40 × (1 − 0.6) gives +16" in Ran("League").told("duel")


def test_fides_calculator_follows_rules_that_were_adopted_in_another_tab(workspace):
    register = club(workspace, book=rk.load_rules("fide"))
    panel = Ran("FIDE and FShR").panels["event"]
    register.adopt(register.rules.amend(k=30), reason="Decision 2")
    come_back(panel)
    assert "1650 to 1659" in text(panel)


@pytest.mark.parametrize(
    ("notebook", "book", "ratings"),
    [
        ("League", "league", [1610, 1590]),
        ("Backgammon", "backgammon", [1605, 1595]),
        ("Capital", "capital", [1800, 1400]),
        ("FIDE and FShR", "fide", [1610, 1590]),
    ],
)
def test_a_books_page_begins_with_the_clubs_own_list(notebook, book, ratings, workspace, monkeypatch):
    as_the_app(monkeypatch)
    header = "date,category,player1,player2,result,rating1,rating2,capital1,capital2\n"
    game = f"2026-03-14,{'championship' * (book == 'backgammon')},Anna,Boris,1-0,1600,1600,300,100"
    club(workspace, file("games.csv", game, header=header), book=rk.load_rules(book))
    page = next(iter(Ran(notebook).panels.values()))
    assert f"Anna leads the list, with {ratings[0]}." in styled(page, "headline")[0]
    assert page.view.result.table["rating"].tolist() == ratings
    assert "invented" not in text(page)


@pytest.mark.parametrize("adopted", [None, "league"])
def test_with_league_results_each_book_opens_on_something_that_it_can_rate(workspace, adopted):
    register_of(workspace, "league", adopted)
    for panel, opened in [
        (widgets.Backgammon(), "backgammon"),
        (widgets.Capital(), "capital"),
        (widgets.Chess(), "fide"),
        (widgets.League(), None),
    ]:
        assert one(panel, "Club").label == "Ours"
        assert panel.history is rk.sample(opened) if opened else panel.register.name == "Ours"
        assert ("An example: these players are invented." in text(panel)) == bool(opened)
        assert ("things out here. The club's list does not change" in text(panel)) == (not opened and not adopted)
        for title in panel.tabs():
            assert go_to(panel, title) is not None
            assert errors_in(panel) == []


def test_a_panel_takes_the_readers_history_and_book():
    history = rk.read_history("date,white,black,result\n2026-01-01,A,B,1-0")
    panel = widgets.League(history=history, book=rk.load_rules("league").amend(k=30))
    assert panel.view.result.table["rating"].tolist() == [1015, 985]


def test_prizes_before_the_first_game_are_no_crash():
    panel = widgets.League()
    fill(panel, "Date of the list", "1990-01-01")
    go_to(panel, "Prizes")
    assert "Nobody has a rating yet" in " ".join(styled(panel, "finding") + styled(panel, "error"))
    assert "unexpected" not in text(panel)


def test_prizes_are_those_of_the_lists_day_with_their_dates_of_expiry():
    games = "date,event,category,round,white,black,result\n" + "".join(
        f"2004-03-10,Cup,tf,{round},{first},{second},1-0\n" for round, first, second in ("1AB", "1CD", "2AC")
    )
    panel = widgets.League(history=rk.read_history(games))
    go_to(panel, "Prizes")
    assert "They expire: 4 on 10 March 2005" in text(panel)
    fill(panel, "Date of the list", "2005-03-10")
    assert "prize points. They were 0 on 10 March 2005" in text(panel)


def test_who_will_lose_puts_the_biggest_first_and_its_calculation_shows_the_loss():
    games = "date,category,white,black,result,rating1,rating2\n2026-01-01,championship,A,B,=,1520,1700"
    panel = widgets.Backgammon(history=rk.read_history(Upload("games.csv", games.encode())))
    result = go_to(panel, "Whose rating will drop on 31 December")
    # The table expects 74% of B, so the draw moves both by 2. Each is 50 short of the quota.
    assert result.table[["player", "change"]].to_numpy().tolist() == [["B", -50], ["A", -22]]
    pick(panel, 0)
    assert "1698 → 1648" in text(panel)


def test_a_shared_first_place_names_everybody():
    panel = widgets.Capital(history=rk.read_history("player1,player2,capital1,capital2\nA,B,100,100"))
    go_to(panel, "Standings")
    assert "First place: A, B." in text(panel)


def test_capitals_columns_are_named_for_the_formulas():
    """Anna's +200 and −200 cancel. Scaled to a game of 2000, her 300:100 is worth +1000, which leaves +800."""
    panel = widgets.Capital(history=rk.read_history(MATCH))
    go_to(panel, "Old formula against new")
    (table,) = of_kind(panel, PagedTable)
    assert table.page["headings"][-4:] == ["Player", "Old formula", "New formula", "Change"]
    assert sorted(row[-4:] for row in tables(panel)[0]) == [
        ["Anna", "0", "800", "+800"],
        ["Boris", "0", "−800", "−800"],
    ]


def test_a_panel_that_is_given_results_or_rules_changes_no_club(workspace):
    register = club(workspace, MATCH, book=rk.load_rules("capital"))
    before = snapshot(register.folder)
    for given in ({"history": rk.read_history(MATCH)}, {"book": rk.load_rules("capital").amend(factor=2)}):
        panel = widgets.Capital(**given)
        unfold(panel, "Add to the report")
        press(panel, "Add the table")
        assert "but not to any club" in styled(panel, "done")[0]
    assert snapshot(register.folder) == before


def test_rules_that_are_tried_on_a_books_page_outlive_a_reload_until_they_are_undone():
    label = rk.load_rules("league").rules["k"].label
    fill(widgets.League(), label, 33)
    new_tab()
    panel = widgets.League()
    assert panel.tried["k"] == 33
    press(panel, "Undo my changes")
    assert panel.tried["k"] == 20

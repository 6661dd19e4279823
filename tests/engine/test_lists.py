"""What a published list and an event's standings show, and what is said beside them."""

import numpy as np
import pytest
from pytest import approx

import ratingkit as rk
from tests.making import history, run_of, samples

HEAD = "date,event,player1,player2,result"
ONE = f"{HEAD};2026-03-14,Cup,A,B,1"


def column(run, name):
    return run.ratings.set_index("player")[name].astype(object).where(lambda cells: cells.notna(), None).to_dict()


def test_a_list_carries_the_players_own_columns_and_not_their_contacts():
    run = run_of("elo", ONE, "player,rating,club,sex,born,E-mail,Телефон;B,1400,Rook,f,2012,b@example.org,123")
    assert run.ratings.columns.tolist()[-4:] == ["start", "club", "sex", "birth_year"]
    assert column(run, "club") == {"A": None, "B": "Rook"}


@pytest.mark.parametrize(
    ("day", "ranks"),
    [("2026-09-13", {"A": 1, "C": 2, "D": 3, "B": 4}), ("2026-09-14", {"C": 1, "D": 2, "A": None, "B": None})],
)
def test_months_without_a_game_take_a_player_out_of_the_ranking(day, ranks):
    games = ONE + ";2026-06-01,Open,C,D,1;2026-06-01,Open,A,B,+-"
    run = run_of("elo", games, "player,rating;A,1600;B,1400", on=day, inactive_months=6)
    assert list(column(run, "rank").items()) == list(ranks.items())
    assert column(run, "rating") == column(run_of("elo", games, "player,rating;A,1600;B,1400", on=day), "rating")
    assert column(run, "inactive") == {name: rank is None for name, rank in ranks.items()}
    assert ("2 ratings have no place in the ranking, after 6 months without a game." in run.notes) == (
        ranks["A"] is None
    )


@pytest.mark.parametrize("book", rk.BOOKS)
def test_any_book_can_leave_the_idle_unranked(book):
    read, rules = rk.sample(samples()[book]), rk.load_rules(book)
    assert rules["inactive_months"] is None
    later = read.games["date"].max() + np.timedelta64(400, "D")
    table = rk.replay(read, rules.amend(inactive_months=12), later).ratings
    assert table["rank"].isna().all() and table["rating"].notna().any()


@pytest.mark.parametrize(("book", "rules"), [("fide", {}), ("elo", {"k_new": 40})])
def test_games_are_those_recorded_and_a_list_carries_on_with_the_same_k(book, rules):
    run = run_of(book, ONE, "player,rating,games;A,1800,;B,1800,100", **rules)
    assert column(run, "games") == {"A": 1, "B": 101}
    again = rk.read_history(f"{HEAD}\n2026-05-14,Open,A,B,0.5", run.ratings.assign(rating=1800))
    assert rk.replay(again, run.book).working()["k"].dropna().tolist() == [20, 20]


def test_a_dated_row_of_a_fide_list_keeps_a_player_established():
    run = run_of("fide", ONE, "player,rating,games,established,date;A,1800,4,true,2026-03-01;B,1800,4,false,2026-03-01")
    assert column(run, "rating") == {"A": 1810, "B": 1780} and column(run, "games") == {"A": 5, "B": 5}


def test_columns_that_move_nothing_get_one_note():
    games = f"{HEAD},K,weight,handicap1,reported;2026-03-14,Cup,A,B,1,30,2,1,2026-03-20"
    (note,) = run_of("elo", games).notes
    assert note.startswith("These rules do not use these columns")
    assert set(note.lower().rstrip(".").split(": ")[1].split(", ")) == {"k", "weight", "handicap1", "reported"}
    assert (
        run_of("fide", f"{HEAD},reported;2026-03-14,Cup,A,B,1,2026-03-20", "player,rating,k;A,1800,20;B,1800,20").notes
        == []
    )


@pytest.mark.parametrize("book", ["fide", "fshr"])
def test_games_that_are_too_fast_are_counted(book):
    games = f"{HEAD},time_control;2026-03-14,Cup,A,B,1,1+0;2026-03-14,Cup,A,B,1,2+1"
    notes = run_of(book, games, "player,rating,list;A,1800,blitz;B,1800,blitz").notes
    assert notes == ["2 games are not rated: the time control is too fast for any list."]


@pytest.mark.parametrize("rating", [15_000, 90_000])
def test_a_figure_that_is_not_finite_names_its_game(rating):
    games = f"{HEAD};2026-03-01,Cup,A,C,1;2026-03-02,Cup,A,B,0;2026-03-03,Cup,A,C,1;2026-04-02,Cup,B,C,1"
    with pytest.raises(rk.InputError, match=r"row 3: the rating of \w is too large or too small"):
        run_of("glicko2", games, "player,rating,rd;B,1500,50;C,1500,50", start=rating)


def test_a_conversion_that_overflows_is_refused():
    book = rk.load_rules("elo")
    for day in range(40):
        book = book.convert(str(np.datetime64("2026-04-01") + day), factor=1e9)
    with (
        np.errstate(all="ignore"),
        pytest.raises(rk.InputError, match="2026: the rating of A is too large or too small"),
    ):
        rk.replay(history(ONE.split(";")), book, "2026-12-31")


def test_standings_give_a_performance_from_the_ratings_at_the_start():
    games = [HEAD, *(f"2026-03-14,Cup,A,{game}" for game in ("B,1", "C,1", "B,1", "C,0", "D,+-"))]
    table = rk.standings(history(games, "player,rating\nA,1500\nB,1600\nC,1800\nD,2500"), "Cup").set_index("player")
    # 3 of 4 against 1700 is 1700 + 400 × log10(3).
    assert table["performance"].to_dict() == approx({"A": 1891, "C": 1500, "B": 700, "D": np.nan}, nan_ok=True)


def test_a_printed_rating_counts_for_a_performance():
    read = history(f"{HEAD},rating1,rating2\n2020-03-14,Cup,A,B,0.5,2000,2100")
    assert rk.standings(read, "Cup", "fide")["performance"].tolist() == [2100, 2000]


def test_the_standings_of_an_unplayed_event():
    with pytest.raises(rk.InputError, match='The event "Cup" has no results yet'):
        rk.standings(history(f"{HEAD}\n2026-03-01,Open,A,B,1\n2026-03-14,Cup,A,B,*"), "Cup")


@pytest.mark.parametrize("book", ["fide", "fshr"])
def test_a_note_counts_the_games_that_are_too_fast_for_their_given_list(book):
    clocks = ["blitz,3+0", "blitz,3+1", "rapid,10+0", "rapid,10+1", "rapid,"]
    rows = [f"2026-03-14,A,B,1,2000,2000,{clock}" for clock in clocks]
    run = run_of(book, ";".join(["date,player1,player2,result,rating1,rating2,list,time_control", *rows]))
    assert run.ratings["games"].sum() == 10
    assert [note[:25] for note in run.notes] == ["2 games count on the list"]

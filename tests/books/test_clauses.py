"""Clauses and studies that only one book has, each on both sides of its edge."""

import pytest
from pytest import approx

import ratingkit as rk
from ratingkit.rules import read_rules, reform_text
from ratingkit.study.books.backgammon import coming_decay
from ratingkit.study.books.capital import one_large_game
from ratingkit.study.books.elo import ranks_study
from ratingkit.study.books.league import prizes
from tests.making import history, run_of

HEAD = "date,event,player1,player2,result"
PAIR = "player,rating;A,1800;B,1800"


def rating(run, player="A"):
    value = run.ratings.set_index("player")["rating"][player]
    return None if value != value else value


def six_games(format):
    return ";".join([f"{HEAD},format", *(f"2026-03-1{n},Cup,A,B,{n % 2},{format}" for n in range(6))])


def test_fide_rates_no_match_with_an_unrated_player():
    run = run_of("fide", six_games("match"), "player,rating;B,1800")
    assert rating(run) is None and set(run.unrated["reason"]) == {"a match with an unrated player"}
    assert run.notes == ["6 games are not rated: a match with an unrated player."]
    assert "a match with an unrated player    6.1" in str(run.explain("A"))
    assert rating(run_of("fide", six_games("swiss"), "player,rating;B,1800")) == 1800
    assert run_of("fide", six_games("match"), PAIR).unrated.empty


# The third list after 14 March is that of 1 June, which closes on 29 May.
@pytest.mark.parametrize(("reported", "expected"), [("2026-05-29", 1810), ("2026-05-30", 1800), ("2026-11-14", 1800)])
def test_fide_rates_no_event_that_misses_the_third_list(reported, expected):
    run = run_of("fide", f"{HEAD},reported;2026-03-14,Cup,A,B,1,{reported}", PAIR, on="2027-01-01")
    assert rating(run) == expected
    assert run.unrated["reason"].tolist() == ([] if expected == 1810 else ["the event was reported too late"])


def test_a_book_stored_before_those_two_clauses_replays_without_them():
    text = reform_text(rk.load_rules("fide"), whole=True)
    sections = [
        section
        for section in text.split("\n[")
        if "report_lists" not in section and "rated_matches_only" not in section
    ]
    old = read_rules("\n[".join(sections).encode(), "book.toml")
    assert rating(rk.replay(history(six_games("match").split(";"), "player,rating\nB,1800"), old)) == 1800
    late = history(f"{HEAD},reported\n2026-03-14,Cup,A,B,1,2026-11-14", PAIR.split(";"))
    assert rating(rk.replay(late, old)) == 1810


@pytest.mark.parametrize(("control", "noted"), [("30+30", True), ("90+29", True), ("90+30", False)])
def test_fide_takes_a_given_list_and_notes_a_short_control(control, noted):
    games = f"{HEAD},list,time_control;2026-03-14,Cup,A,B,1,standard,{control}"
    run = run_of("fide", games, "player,rating;A,2450;B,2450")
    assert rating(run) == 2455 and any("clause 1.1" in note for note in run.notes) == noted


def test_a_raised_floor_is_no_fault_of_a_listed_player():
    read = history([HEAD, "2026-01-14,Cup,B,C,1", "2026-03-14,Open,A,B,0"], "player,rating\nA,1450\nB,1800\nC,1800")
    assert rating(rk.replay(read, rk.load_rules("fide").amend("2026-02-01", floor=1500))) is None


def test_fibs_can_count_the_present_match_as_experience():
    games = f"{HEAD},length;2026-03-14,Cup,A,B,1,7"
    assert rating(run_of("fibs", games)) == approx(1526.46, abs=0.005)
    assert rating(run_of("fibs", games, earlier_only=False)) == approx(1526.09, abs=0.005)
    assert "one of FIBS's own help pages" in str(run_of("fibs", games).explain("A"))


def test_ranks_say_that_the_norms_are_an_illustration_until_they_are_replaced():
    run = rk.replay(rk.sample("fshr"), "fshr")
    assert set(rk.ranks(run)["norm_table"]) == {"an illustration, not the official one"}
    assert "illustration" in ranks_study(run).finding
    amended = rk.replay(run.history, run.book.amend(norms=[["III", 1000, 3000, 50]]))
    assert len(rk.ranks(amended)) and "illustration" not in str(ranks_study(amended))


def test_league_prizes_have_their_dates_of_expiry():
    tables = f"{HEAD};2004-03-14,Cup,A,B,1", None, "date,player,points;2004-04-01,A,10;2004-06-01,A,5"
    assert str(prizes(run_of("league", *tables)).finding).endswith(
        "15 on 1 June 2004, and 15 at their highest. They expire: 10 on 1 April 2005, 5 on 1 June 2005."
    )
    assert "0 on 1 June 2005, and 15 at their highest." in prizes(run_of("league", *tables, on="2005-06-01")).finding
    early = run_of("league", *tables, on="2004-01-01")
    assert "Nobody has a rating yet" in prizes(early).finding and "not on this list" in prizes(early, "A").finding


def test_the_coming_decay_has_the_biggest_losers_first_and_their_working():
    run = run_of("backgammon", f"{HEAD};2026-03-14,Кубок России,A,B,1", PAIR + ";C,1900;D,1520;E,1400")
    study = coming_decay(run)
    assert study.table[["player", "change"]].to_numpy().tolist() == [["C", -150], ["A", -90], ["B", -90], ["D", -20]]
    assert "1900 → 1750" in str(study.facts["run"].explain("C"))


def test_one_large_game_scales_everybody_up():
    table = one_large_game(run_of("capital", "player1,player2,capital1,capital2;A,B,300,100"), 3).table
    assert table[["player", "before", "after"]].to_numpy().tolist() == [["A", 200, 600], ["B", -200, -600]]

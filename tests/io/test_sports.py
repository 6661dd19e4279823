"""Results as racket sports, leagues, brackets and arbiters write them. The players of the small files are invented."""

import pytest

import ratingkit as rk
from ratingkit.history import Upload
from tests.io.test_duplicates import INPUTS
from tests.io.test_formats import line, trf
from tests.io.test_layouts import readings, winners
from tests.io.test_misreads import given, pgn, ratings
from tests.making import history, pairings


def outcomes(read):
    return read.games["unplayed"].astype(object).fillna("played").tolist()


def test_the_winner_wins_whichever_score_is_first():
    read = given("winner-loser-score-loser-first.csv")
    assert pairings(read) == [("Ann", "Bob", 1, True)]
    assert read.games.loc[0, ["score1", "score2"]].tolist() == [21, 15]
    winner_first = history("player1,player2,winner,score\nAnn,Bob,Bob,6-4 6-3\nAnn,Cy,Ann,6-1 6-1")
    assert winners(winner_first) == ["Bob", "Ann"]
    assert winner_first.games["score2"].tolist() == [2, 0]
    slip = readings("player1,player2,winner,score\nAnn,Bob,Bob,3-1\nAnn,Cy,Cy,0-3\n")
    assert [winners(read) for read in slip.values()] == [["Bob", "Cy"], ["Ann", "Cy"]]


@pytest.mark.parametrize(
    ("written", "score", "played", "figures"),
    [
        ("6-4 6-3", 1, True, [2, 0]),
        ("6-7(5) 7-6(10) 3-6", 0, True, [1, 2]),
        ("6:4, 4:6, [10:8]", 1, True, [2, 1]),
        ("11-9,7-11,5-11", 0, True, [1, 2]),
        ("6/4 6/3", 1, True, [2, 0]),
        ("3 - 2  (8, -6, 6, -8, 6)", 1, True, [3, 2]),
        ("1:3 (11:5, 9:11, 7:11, 4:11)", 0, True, [1, 3]),
        ("2:1 11:5 9:11 11:7", 1, True, [2, 1]),
        ("0-2, 4-6, 3-6", 0, True, [0, 2]),
        ("2-2 (4-3 pen)", 0.5, True, [2, 2]),
        ("0:3 (неявка)", 0, False, None),
        ("W:L", 1, False, None),
        ("П-В", 0, False, None),
    ],
)
def test_sets_and_games(written, score, played, figures):
    read = history(f"player1;player2;score\nA;B;{written}")
    assert pairings(read) == [("A", "B", score, played)]
    assert figures is None or read.games.loc[0, ["score1", "score2"]].tolist() == figures


def test_a_walkover_is_a_forfeit_and_a_retirement_is_played():
    assert outcomes(given("set-scores-and-walkover.csv")) == ["played", "forfeit"]
    assert pairings(given("tt-score-with-games.csv")) == [("Орлов", "Белов", 1, True)]
    assert pairings(history("winner,loser,score\nA,B,3-6 0-1 RET")) == [("A", "B", 1, True)]
    for unclear in ("6-3 1-0 ret.", "w/o", "6-4 4-6"):
        with pytest.raises(rk.InputError, match="does not say who won"):
            history(f"player1,player2,score\nA,B,{unclear}")


def test_a_season_of_tennis_as_it_is_published(real_data):
    read = rk.read_history(real_data / "tennis/atp_matches_2024.csv")
    # The file has 3,076 rows, of which 20 say W/O.
    assert (len(read.games), read.games["played"].sum(), set(read.games["result"])) == (3076, 3056, {1})
    brisbane = read.games[read.games["event"] == "Brisbane"]
    assert list(dict.fromkeys(brisbane["round"])) == ["1/16", "1/8", "1/4", "1/2", "final"]
    final = brisbane.iloc[-1]
    assert (final["player1"], final["id1"], str(final["date"].date())) == ("Grigor Dimitrov", "105777", "2024-01-01")


@pytest.mark.parametrize(
    ("heading", "cells", "second"),
    [
        ("rated", "yes,no", "not rated"),
        ("rated", ",нет", "not rated"),
        ("Рейтинговая", "+,", "not rated"),
        ("Без рейтинга", ",да", "not rated"),
        ("forfeit", "FALSE,TRUE", "forfeit"),
        ("Неявка", ",х", "forfeit"),
        ("rated", "✓,x", "not rated"),
        ("status", "time forfeit,won by walkover", "forfeit"),
        ("comment", "not a forfeit,white no-show", "forfeit"),
        ("status", "forfeit overturned,победа по неявке", "forfeit"),
        ("comment", "default clock settings,техническое поражение", "forfeit"),
        ("Comment", "Retired,Walkover", "forfeit"),
        ("Статус", "сыграна,без обсчёта", "not rated"),
    ],
)
def test_a_column_that_says_how_a_game_counts(heading, cells, second):
    rows = [f"A,B,1-0,{cell}" for cell in cells.split(",")]
    read = history([f"player1,player2,result,{heading}", *rows])
    assert outcomes(read) == ["played", second]
    assert heading in read.games


def test_flags_of_the_sample_files_and_a_draw_that_is_no_flag():
    assert ratings(given("rated-flag.csv"), "elo") == {"Ann": 1510, "Cy": 1500, "Dan": 1500, "Bob": 1490}
    assert given("winner-loser-tied.csv").games["result"].tolist() == [1, 0.5]
    assert history("Победитель;Проигравший;Ничья\nA;B;да").games["result"][0] == 0.5
    assert history("winner,loser,draw\nA,B,Main").games["result"][0] == 1
    assert history("Draw,Team1,Team2,Score\n1,Ann,Bob,7-3").games["result"][0] == 1
    assert history("winner,loser,score,tied\nA,B,2-2,true").games["result"][0] == 0.5
    with pytest.raises(rk.InputError, match="marked as a draw, but"):
        history("white,black,result,tied\nA,B,1-0,true")
    with pytest.raises(rk.InputError, match="neither yes nor no"):
        history("winner,loser,rated\nA,B,maybe")


def test_a_negative_score_is_asked_about_unless_it_is_a_capital():
    answers = readings(INPUTS / "challonge-dq.csv")
    assert {label: pairings(read)[1] for label, read in answers.items()} == {
        "The player forfeited": ("Cy", "Dan", 1, False),
        "It is a real score": ("Cy", "Dan", 1, True),
    }
    assert history("player1,player2,capital1,capital2\nA,B,900,-50").games["played"][0]
    with pytest.raises(rk.InputError, match="negative cannot be dq"):
        given("challonge-dq.csv", assume={"negative": "dq"})


@pytest.mark.parametrize(
    "table",
    [
        INPUTS / "doubles-partner-columns.csv",
        "player1,player2,opponent1,opponent2,score\nAnn,Bob,Cy,Dan,21-15\n",
        "player,partner,opponent1,opponent2,result\nAnn,Bob,Cy,Dan,W\n",
        "team1_player1,team1_player2,team2_player1,team2_player2,score1,score2\nAnn,Bob,Cy,Dan,21,15\n",
        "Игрок 1;Напарник;Игрок 2;Напарник;Счёт\nAnn;Bob;Cy;Dan;3:1\n",
        "winner1,winner2,loser1,loser2\nAnn,Bob,Cy,Dan\n",
        "player1,player2,score\nAnn/Bob,Cy / Dan,6-4 6-4\n",
    ],
)
def test_doubles_are_four_players(table):
    # The pair gains 20 × 0.5 = 10, which its two players share.
    assert ratings(rk.read_history(table), "elo") == {"Ann": 1505, "Bob": 1505, "Cy": 1495, "Dan": 1495}


def test_slashes_and_missing_partners():
    assert len(given("doubles-slash-format-team.csv").people) == 4
    assert len(given("doubles-slash-format-team.csv", assume={"pairs": "sides"}).people) == 2
    clubs = history("home,away,score\nBodø/Glimt,Ull/Kisa,3-1\nBodø/Glimt,Molde,2-1\nMolde,Ull/Kisa,2-0")
    assert len(clubs.people) == 3
    mixed = history("winner,winner_partner,loser,loser_partner\nAnn,Bob,Cy,Dan\nAnn,,Cy,-")
    assert [pair[:2] for pair in pairings(mixed)] == [("Ann + Bob", "Cy + Dan"), ("Ann", "Cy")]


def test_a_game_from_both_sides_is_asked_about():
    answers = readings(INPUTS / "game-from-both-sides.csv")
    assert [len(read.games) for read in answers.values()] == [2, 4]
    assert answers["Count each game once"].accounts[0].passed == 2
    by_player = "player1,player2,score\nA,B,3-1\nA,B,3-0\nA,C,1-3\nB,A,1-3\nB,A,0-3\nC,A,3-1\n"
    assert winners(readings(by_player)["Count each game once"]) == ["A", "A", "C"]
    assert len(history("white,black,result\nA,B,1\nB,A,0\nC,D,1\nD,C,0").games) == 4
    assert len(history("player,opponent,result\nA,B,1\nB,A,1").games) == 2


def crosstable(headings, *ratings):
    return f"No;Name;{headings};1;2\n1;Ann;{ratings[0]};x;1\n2;Bob;{ratings[1]};0;x\n"


@pytest.mark.parametrize(
    ("headings", "labels"), [("RtgI;RtgN", ["RtgI", "RtgN"]), ("Рейтинг;Рейтинг", ["Рейтинг (3)", "Рейтинг (4)"])]
)
def test_a_crosstable_with_two_ratings_is_asked_about(headings, labels):
    answers = readings(crosstable(headings, "1900;1700", "1800;1750"))
    assert list(answers) == labels
    assert [read.games["rating1"][0] for read in answers.values()] == [1900, 1700]


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (crosstable("RtgI;RtgN", "1900;1700", "1800;1750"), {"RtgN": "rating"}),
        (crosstable("RtgI;RtgN", "1900;1700", "1800;1750"), {"RtgI": None}),
        (crosstable("Rtg;Сила", "1900;1700", "1800;1750"), {"Сила": "rating"}),
        (crosstable("RtgI;RtgN", "0;1700", ";1750"), None),
        (crosstable("RtgI;RtgN", "1700;1700", "1750;1750"), None),
        (crosstable("RtgI;Rtg", "1900;1700", "1800;1750"), None),
    ],
)
def test_a_crosstables_rating_is_the_one_that_is_named_filled_or_plainly_headed(table, columns):
    assert history(table, columns=columns).games.loc[0, ["rating1", "rating2"]].tolist() == [1700, 1750]


def test_an_empty_slot_is_a_bye_and_an_x_that_wins_is_a_player():
    assert outcomes(given("tt-empty-slot-x.csv")) == ["bye", "played", "bye", "bye"]
    for slot in "xX/":
        assert pairings(history(f"white,black,result\n{slot},Ann,0-1")) == [("Ann", None, 1, False)]
    assert len(history("white,black,result\nAnn,X,1\nBob,X,0").people) == 3


def test_a_cycle_in_progress_and_a_simultaneous_display_are_read():
    assert given("cycle-in-progress.csv").games["played"].sum() == 4
    display = [f"1,Master,P{n},{result}" for n, result in enumerate(("1-0", "1-0", "½-½", "0-1"))]
    assert history(["round,white,black,result", *display]).games["played"].sum() == 4
    beginner = ["round,player1,player2,score", "1,A,New,3:1", "1,B,New,3:0", "1,C,New,3:0"]
    assert len(history(beginner).games) == 3


def test_a_name_that_never_scores_in_many_games_of_a_round_is_asked_about_or_goes_whole():
    games = "round,white,black,result\n1,A,Ghost,1\n1,B,Ghost,1\n1,C,Ghost,1\n2,A,Ghost,1\n2,B,C,1\n"
    answers = readings(games)
    assert {label: read.games["played"].sum() for label, read in answers.items()} == {
        "It means that there was no opponent": 1,
        "It is a player": 5,
    }
    skipped = rk.read_history(games, skip_bad_rows=True)
    assert pairings(skipped) == [("B", "C", 1, True)]
    assert "Ghost" not in ratings(skipped, "elo")


def test_a_rating_of_0_is_asked_about_where_it_would_lead_the_list():
    read = given("tt-game.csv", "tt-list-zero.csv")
    with pytest.raises(rk.Question, match="row 5: Котов Илья has a rating of 0") as asked:
        rk.replay(read, "elo")
    answers = asked.value.answers.values()
    runs = [rk.replay(given("tt-game.csv", "tt-list-zero.csv", **answer), "elo") for answer in answers]
    assert [run.ratings.set_index("player")["start"]["Котов Илья"] for run in runs] == [0, 1500]
    assert (
        rk.replay(read, rk.load_rules("elo").amend(start=100)).ratings.set_index("player")["start"]["Котов Илья"] == 100
    )


def test_a_rating_of_0_outlives_an_approval(tmp_path):
    read = given("tt-game.csv", "tt-list-zero.csv", assume={"zero": "rating"})
    rk.approve(rk.replay(read, "elo"), "Commission", tmp_path / "a.zip")
    assert rk.verify(tmp_path / "a.zip").result.ratings["start"].min() == 0


def test_namesakes_are_two_people_and_asked_about_only_if_one_plays():
    people = given("tt-game.csv", "tt-list-namesakes.csv").listed
    assert people["player"].tolist() == ["Орлов Иван", "Белов Пётр (2001)", "Белов Пётр (2013)", "Котов Илья"]
    answers = readings(INPUTS / "tt-game.csv", INPUTS / "tt-list-namesakes-merged.csv")
    assert [pairings(read)[0][1] for read in answers.values()] == [
        "Котов Илья (1990)",
        "Котов Илья (2014)",
        "Котов Илья",
    ]
    twins = history(None, "player,rating,born\nKim,1500,02.05.2010\nKim,1400,03.06.2010")
    assert twins.people["player"].tolist() == ["Kim (2010-05-02)", "Kim (2010-06-03)"]
    one = history(None, "player,list,rating,born\nKim,rapid,1500,02.05.2010\nKim,blitz,1400,2010")
    assert one.people["player"].tolist() == ["Kim"]
    with pytest.raises(rk.InputError, match="row 4: Kim has another rating in row 2"):
        history(None, "player,rating\nKim,1500\nLee,1400\nKim,1300")


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("13-14 января 2024 года", "2024-01-13"),
        ("13–14.01.2024", "2024-01-13"),
        ("13.01.2024 - 14.01.2024", "2024-01-13"),
        ("30 декабря - 2 января 2024", "2023-12-30"),
        ("Jan 13-14, 2024", "2024-01-13"),
        ("март 2019", "2019-03-01"),
        ("2019-03", "2019-03-01"),
        ("2019", "2019-01-01"),
    ],
)
def test_a_range_of_days_is_its_first_with_a_note(written, day):
    read = history(f"date;white;black;result\n{written};A;B;1")
    assert str(read.games["date"][0].date()) == day
    assert "has no day, so the first day" in read.notes[0]


@pytest.mark.parametrize("written", ["2026-02-30", "31-04-2026", "14-13 января 2024", "spring 2019", "2019-20"])
def test_a_day_that_does_not_exist_is_no_range(written):
    with pytest.raises(rk.InputError, match="is not a date"):
        history(f"date;white;black;result\n{written};A;B;1")


def test_othello():
    assert pairings(given("othello-black-first.pgn")) == [("Birch Bob", "Ash Ann", 0, True)]
    assert str(given("othello-year-only.pgn").games["date"][0].date()) == "2019-01-01"
    assert winners(rk.read_history('[Black "Ann"]\n[White "Bob"]\n[Result "1-0"]\n\n1. e4 1-0\n')) == ["Bob"]
    assert winners(rk.read_history(pgn(("45-19", "1. F5")))) == ["W0"]


def test_a_days_games_go_in_the_order_of_their_rounds():
    rows = ["Cup,final,A,C", "Open,2,X,Y", "Cup,1/2,A,B", "Open,1,Y,Z", "Cup,1/2,C,D", "Cup,group,D,E"]
    read = history(["date,event,round,winner,loser", *(f"2026-03-01,{row}" for row in rows)])
    assert read.games["round"].tolist() == ["group", "1", "1/2", "2", "1/2", "final"]
    assert read.places["games"].row.tolist() == [7, 5, 4, 3, 6, 2]
    assert history("round,winner,loser\nF,A,C\nSF,A,B\nSF,C,D").games["player1"].tolist() == ["A", "C", "A"]
    seasons = history("round,winner,loser\n1,A,B\n2,A,C\n1,B,A\n2,C,A")
    assert seasons.games["round"].tolist() == [1, 2, 1, 2]
    assert history("round,winner,loser\nR15,A,B\nR16,A,C").games["round"].tolist() == [15, 16]


def test_a_grid_headed_by_names():
    games = [("Ann", "Bob", 1, True), ("Ann", "Cy", 0.5, True), ("Bob", "Cy", 1, True)]
    assert pairings(given("grid-headed-by-names.csv")) == games
    assert pairings(history("Cup\nNo;;Ann;Bob;Cy;Pts\n1;Ann;;1;½;1,5\n2;Bob;0;;1;1\n3;Cy;½;0;;0,5")) == games


def test_a_trfs_national_ratings_count_except_under_fides_rules(tmp_path):
    read = given("trf-national-ratings.trf")
    for history_ in (read, rk.read_history(read.save(tmp_path / "games.csv"))):
        assert rk.replay(history_, "fshr").ratings["start"].tolist() == [1850, 1210]
        assert rk.replay(history_, "fide").ratings["start"].dropna().tolist() == [1500]


def test_a_match_gives_no_first_rating():
    assert rk.replay(given("trf-match.trf"), "fide").ratings["rating"].dropna().tolist() == [2000]
    untyped = (INPUTS / "trf-match.trf").read_text().replace("092 Individual: Match\n", "")
    assert set(rk.read_history(untyped).games["format"]) == {"match"}
    assert set(rk.read_history(trf("192 CUSTOM_MATCH")).games["format"]) == {"match"}
    assert "format" not in rk.read_history(trf("092 Team match")).games


@pytest.mark.parametrize(
    ("control", "kept"), [("40/3600:1200+30", "80+10"), ("40/5400+30:1800+30", "120+30"), ("60/3600:1200+30", "80+0")]
)
def test_a_later_periods_increment_counts_for_its_moves(control, kept):
    # Moves 41 to 60 bring 20 × 30 seconds, which is 10 seconds for each of the 60 moves.
    for source in (pgn(("1-0", "1. e4"), TimeControl=control), trf(f"222 {control}")):
        assert rk.read_history(source).games["time_control"][0] == kept


@pytest.mark.parametrize(
    ("assume", "games"),
    [
        ({}, [(1, False), (0.5, False)]),
        ({"arbiter": "draw"}, [(0.5, True), (0.5, True)]),
        ({"arbiter": "win"}, [(1, True), (0.5, False)]),
    ],
)
def test_an_arbiters_result_in_a_trf(assume, games):
    lines = [line(1, "A", "2 w ="), line(2, "B", "1 b 0"), line(3, "C", "4 w 0"), line(4, "D", "3 b 0")]
    read = history(lines, assume=assume)
    assert [game[2:] for game in pairings(read)] == games
    assert ("A – B, C – D. They are not rated until you say how" in " ".join(read.notes)) == (not assume)


def test_one_cause_gives_one_message():
    rows = [f"A,B,r{n}" for n in range(1200)]
    with pytest.raises(rk.InputError) as error:
        rk.read_history(Upload("a.csv", "\n".join(["white,black,result", *rows, "A,A,1"]).encode()))
    assert str(error.value).splitlines() == [
        'a.csv, row 2: the result "r0" is not known. In the file, write 1-0, 0-1 or ½-½. '
        "A forfeit is +- or -+, and a game that is not played yet is *. "
        "The same goes for 1,199 more rows (row 3: r1, row 4: r2, …).",
        'a.csv, row 1202: "A" plays against themselves. Correct one of the names.',
    ]

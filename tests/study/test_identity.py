"""Every study knows a player by one rule, and sees the same changes between two histories."""

import pytest

import ratingkit as rk

HEADER = "date,white,black,result\n"
GAMES = HEADER + "2026-01-01,Ann,Bob,1-0\n2026-01-02,Carl,Dora,1-0\n"
TWICE_MERGED = {"Annie": "Anna", "Anna": "Ann"}


def statuses(study):
    return dict(zip(study.table["player"], study.table["status"], strict=True))


@pytest.mark.parametrize("name", ["Annie", "anna", "ANN"])
def test_a_player_is_explained_under_any_name_that_was_merged(name):
    run = rk.replay(rk.read_history(GAMES.replace("Ann", "Annie"), aliases=TWICE_MERGED), "elo")
    assert str(run.explain(name)) == str(run.explain("Ann"))


def test_an_official_list_may_use_a_name_that_was_merged_twice():
    history = rk.read_history(GAMES, aliases=TWICE_MERGED)
    official = "player,rating\nAnnie,1510\nBob,1490\nCarl,1510\nDora,1490"
    assert rk.reconcile(history, "elo", official).finding.startswith("4 of 4 ratings match.")


def test_an_alias_in_the_players_table_is_known_too():
    history = rk.read_history(GAMES, "player,aliases\nAnn,Nancy")
    assert history.people["player"][history.find("Nancy")] == "Ann"


def test_a_respelt_name_changes_nothing():
    study = rk.corrections(GAMES, GAMES.replace("Ann", "ANN"), "elo")
    assert study.table.empty
    assert study.facts["games"].empty


def test_a_new_surname_under_the_same_id_changes_nothing():
    games = "date,white,id1,black,id2,result\n2026-01-01,Orlova,7,Sokolov,8,1-0\n"
    study = rk.corrections(games, games.replace("Orlova", "Lebedeva"), "elo")
    assert study.table.empty
    assert study.facts["games"].empty


def test_a_corrected_game_is_found_beside_a_respelt_name():
    study = rk.corrections(GAMES, GAMES.replace("Ann,Bob,1-0", "ANN,Bob,0-1"), "elo")
    assert statuses(study) == {"ANN": "directly", "Bob": "directly"}
    assert study.table.set_index("player")["change"].to_dict() == {"ANN": -20, "Bob": 20}
    assert study.facts["games"]["result"].tolist() == [1, 0]


def test_a_merge_moves_its_players_directly():
    after = rk.read_history(GAMES, aliases={"Carl": "Ann"})
    study = rk.corrections(GAMES, after, "elo")
    assert study.finding.startswith("1 player becomes unrated.")
    assert statuses(study) == {"Carl": "directly", "Ann": "directly", "Dora": "directly"}


def test_a_corrected_column_of_the_users_own_is_a_changed_game():
    before, after = (f"date,white,black,result,weight\n2026-01-01,Ann,Bob,1-0,{weight}\n" for weight in (1, 0.5))
    assert statuses(rk.corrections(before, after, "european-go")) == {"Ann": "directly", "Bob": "directly"}


def test_a_merged_name_is_not_merged_again_into_somebody_else(tmp_path):
    register = rk.Register(tmp_path)
    register.add(GAMES)
    register.merge("Carl", "Ann")
    with pytest.raises(rk.InputError, match="Carl is already merged into Ann"):
        register.merge("Carl", "Bob")
    assert register.merges == {"Carl": "Ann"}


@pytest.mark.parametrize(("columns", "cells"), [("note", "x"), ("round", "1"), ("time_control", "90+30")])
def test_a_column_that_only_the_new_export_has_changes_no_game(columns, cells):
    before = HEADER + "2026-01-01,Ann,Bob,1-0\n2026-01-03,Bob,Eve,1-0\n"
    after = f"date,white,black,result,{columns}\n2026-01-01,Ann,Bob,0-1,{cells}\n2026-01-03,Bob,Eve,1-0,{cells}\n"
    assert statuses(rk.corrections(before, after, "elo")) == {"Ann": "directly", "Bob": "directly", "Eve": "indirectly"}


def test_a_win_that_becomes_a_forfeit_is_a_changed_game():
    study = rk.corrections(GAMES, GAMES.replace("Bob,1-0", "Bob,+-"), "elo")
    assert statuses(study) == {"Ann": "directly", "Bob": "directly"}


def test_a_respelt_player_who_leaves_a_list_does_so_directly():
    rapid = "date,white,black,result,list\n2026-01-01,Ann,Bob,1-0,rapid\n"
    study = rk.corrections(rapid + "2026-01-02,Ann,Bob,1-0,blitz\n", rapid.replace("Ann", "ANN"), "elo")
    assert statuses(study) == {"ANN": "directly", "Bob": "directly"}


def test_an_id_prevails_over_a_name_that_another_player_had():
    header = "date,white,id1,black,id2,result\n"
    before = header + "2026-01-01,Ann,1,Bob,2,1-0\n2026-01-02,Eve,3,Carl,4,0-1\n"
    table = rk.corrections(before, header + "2026-01-02,Ann,3,Carl,4,0-1\n", "elo").table
    assert table.set_index("player")["before"].to_dict() == {"Ann": 1510, "Bob": 1490}
    assert table["after"].isna().all()


def test_a_rename_by_an_alias_changes_no_game():
    assert rk.corrections(GAMES, rk.read_history(GAMES, aliases={"Ann": "Anna"}), "elo").facts["games"].empty


def test_a_team_members_new_name_changes_no_game():
    games = "date,event,format,player1,player2,result\n2026-01-01,Cup,team,{0} + Bob,Carl + Dora,1"
    before, after = (rk.read_history(games.format(name), f"player,id\n{name},7") for name in ("Ann", "Zoe"))
    assert rk.corrections(before, after, "elo").facts["games"].empty


def test_renaming_the_only_list_moves_nobody():
    before, after = (f"list,player1,player2,result\n{name},Ann,Bob,1" for name in ("rapid", "Rapid club"))
    assert rk.corrections(before, after, "elo").table.empty


def test_an_official_list_with_two_merged_names_has_one_player():
    games = rk.read_history("player1,player2,result\nAnna,Bob,1", aliases={"Ann": "Anna"})
    assert rk.reconcile(games, "elo", "player,rating\nAnn,1510\nAnna,1510\nBob,1490").finding == "2 of 2 ratings match."


def test_a_player_with_no_rating_of_ours_keeps_the_official_spelling():
    games = rk.read_history("date,player1,player2,result\n2026-03-14,Ann,Bob,1", players="player,rating\nBob,1800")
    table = rk.reconcile(games, "fide", "player,rating\nANN,1500").table
    assert table["player"][table["status"] == "only official"].tolist() == ["ANN"]

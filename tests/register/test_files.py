import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.register import cache
from tests.register.keeping import APRIL, INPUTS, MARCH, file, ratings, snapshot

VERSIONS = INPUTS / "versions"


def answers(register, given, **choices):
    before = snapshot(register.folder)
    with pytest.raises(rk.Question) as asked:
        register.add(given, **choices)
    assert snapshot(register.folder) == before
    return list(asked.value.answers.values())


def test_a_new_register_is_empty_and_under_elo(empty):
    assert (len(empty.history.games), empty.rules.name, empty.approvals, len(empty.changes())) == (0, "elo", [], 0)
    with pytest.raises(rk.InputError, match="no results"):
        empty.approve("Commission")


@pytest.mark.parametrize(
    ("older", "newer", "games", "statuses"),
    [
        ("log.csv", "log-name-corrected.csv", 5, ["dropped", "added"]),
        ("log.csv", "log-date-corrected.csv", 5, ["changed"]),
        ("event.csv", "event-last-game-cancelled.csv", 4, ["dropped"]),
        ("event.csv", "event-renamed.csv", 5, ["changed"] * 5),
    ],
)
def test_a_new_version_is_asked_about_and_replaces_the_whole_older_file(empty, older, newer, games, statuses):
    empty.add(VERSIONS / older)
    first = ratings(empty)
    assert {"replaces": older} in answers(empty, VERSIONS / newer)
    assert empty.look(VERSIONS / newer, replaces=older).games["status"].tolist() == statuses
    empty.add(VERSIONS / newer, replaces=older)
    assert len(rk.Register(empty.folder).history.games) == games
    empty.remove(newer)
    assert ratings(empty) == first
    empty.restore(newer)
    assert [file.name for file in empty.files] == [newer]


def test_one_row_shows_the_games_that_it_would_drop(empty):
    empty.add(VERSIONS / "event.csv")
    assert {"repeats": "replace"} not in answers(empty, VERSIONS / "event-one-row.csv")
    preview = empty.look(VERSIONS / "event-one-row.csv", replaces="event.csv")
    assert "changed: 1; removed: 4" in preview.finding and len(empty.history.games) == 5


def test_a_file_that_repeats_some_events_is_offered_as_their_version(club):
    club.add(file("two.csv", "2026-04-01,Rapid,A,B,1-0", "2026-04-20,Blitz,C,D,1-0"))
    again = file("blitz.csv", "2026-04-20,Blitz,C,D,0-1")
    assert answers(club, again)[0] == {"repeats": "replace"}
    club.add(again, repeats="replace")
    assert (ratings(club)["A"], ratings(club)["C"]) == (1510, 1490)


def test_a_monthly_cup_is_three_events(empty):
    for path in sorted((INPUTS / "monthly-cup").iterdir()):
        empty.add(path)
    assert len(empty.history.games) == 18


def test_a_mended_file_of_the_same_name_and_the_first_version_again(club):
    mended = Upload("march.csv", MARCH.content.replace(b"Sokolov,1-0", b"Sokolov,0-1"))
    for version, orlova in ((mended, 1490), (MARCH, 1510)):
        assert answers(club, version)[0] == {"replaces": "march.csv"}
        for _ in range(2):
            club.add(version, replaces="march.csv")
        assert ratings(club)["Orlova"] == orlova and [file.name for file in club.files] == ["march.csv"]
    newest = club.files[0]
    for _ in range(2):
        club.remove(newest)
    assert ratings(club)["Orlova"] == 1490


def test_other_games_under_the_same_name_can_be_kept_too(club):
    club.add(APRIL._replace(name="march.csv"), beside=True)
    assert [file.name for file in club.files] == ["march.csv", "march (2).csv"] and len(club.history.games) == 3


def test_skipping_rows_is_one_files_choice_and_is_said(club):
    club.add(file("a.csv", "2026-04-01,X,A,B,1-0", "2026-04-01,X,C,D,what"), skip_bad_rows=True)
    assert list(map(str, club.left_out())) == ["1 row of a.csv was skipped."]
    with pytest.raises(rk.InputError, match=r"b.csv, row 3"):
        club.add(file("b.csv", "2026-04-02,Y,A,C,1-0", "2026-04-02,Y,B,D,what", "2026-04-02,Y,E,F,what"))


def test_an_encoding_is_one_files_and_columns_carry_on(club):
    club.add(Upload("a.csv", "День;Кто;С кем;Итог\n01.04.2026;Ёж;Уж;1-0".encode("cp866")), encoding="cp866",
             columns={"День": "date", "Кто": "player1", "С кем": "player2", "Итог": "result"})  # fmt: skip
    club.add(Upload("b.csv", "День;Кто;С кем;Итог\n02.04.2026;Ёж;Чиж;1-0".encode()))
    assert ratings(club)["Ёж"] == 1520
    club.forget_column("Кто")
    assert "Кто" not in club.columns and "Итог" in club.columns


def word_file():
    docx.Document().save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (Upload("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(100)), "picture"),
        (Upload("letter.docx", word_file()), "Word"),
        (Upload("empty.csv", b""), "empty"),
        ("", "nothing to add"),
        (" \n", "nothing to add"),
        ("missing.csv", "cannot be opened"),
    ],
)
def test_what_does_not_read_changes_nothing(club, given, words):
    before = snapshot(club.folder)
    with pytest.raises(rk.InputError, match=words):
        club.add(given)
    assert snapshot(club.folder) == before and len(club.history.games) == 2


def test_a_list_of_ratings_is_asked_about_and_the_official_one_is_remembered(club):
    official = file("list.csv", "Orlova,1777", header="name,rating\n")
    assert answers(club, official) == [{"kind": "players"}, {"kind": "official"}]
    club.add(file("other.csv", "Orlova,1510", header="who,how much\n"), kind="official",
             columns={"who": "player", "how much": "rating"})  # fmt: skip
    assert rk.Register(club.folder).official.listed["rating"].tolist() == [1510] and club.columns == {}
    club.add(official, kind="official")
    assert club.official.listed["rating"].tolist() == [1777] and ratings(club)["Orlova"] == 1510
    club.add(file("players.csv", "Orlova,1800", header="name,rating\n"), kind="players")
    assert ratings(club)["Orlova"] == 1810


def test_clutter_is_passed_over_and_a_file_put_in_by_hand_waits(club):
    for name in ("desktop.ini", "Thumbs.db", "~$march.xlsx", "april.csv"):
        (club.folder / name).write_bytes(APRIL.content)
    assert len(club.history.games) == 2 and "april.csv" in club.left_out()[0]
    club.add(club.waiting[0])
    assert len(club.history.games) == 3 and not club.left_out()


def test_a_correction_is_of_the_first_named_player(club):
    for _ in range(2):
        club.correct("sokolov", "Orlova", on="2026-03-14", result="1-0", reason="Appeal 3")
    assert ratings(club)["Sokolov"] == 1510 and len(club.corrections) == 1
    club.correct("Sokolov", "Orlova", "14.03.2026", result="+-", reason="No show")
    assert ratings(club)["Sokolov"] == 1500 and club.history.games["result"][0] == 0
    club.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Replayed")
    assert "Orlova" not in ratings(club) and "1 game was cancelled" in club.left_out()[0]
    club.withdraw(2), club.withdraw(1)
    assert ratings(club)["Sokolov"] == 1510


def test_a_correction_needs_one_game_a_result_and_a_reason(empty):
    rows = "2026-03-01,Cup,1,A,B,1-0", "2026-03-01,Cup,2,B,A,1-0", "2026-03-01,Cup,2,A,B,1-0"
    empty.add(file("a.csv", *rows, header="date,event,round,white,black,result\n"))
    for wrong, words in (
        ({}, "round=, event= or"),
        ({"round": 2}, "number="),
        ({"on": "2026-03-02"}, "They have 3 games"),
        ({"round": 1, "reason": " "}, "reason"),
        ({"round": 1, "result": "0-0"}, "not a result"),
        ({"round": 1, "result": "perhaps"}, "not known"),
    ):
        with pytest.raises(rk.InputError, match=words):
            empty.correct("A", "B", **{"on": "2026-03-01", "result": "½-½", "reason": "Slip", **wrong})
    empty.correct("A", "B", on="2026-03-01", result=0.5, reason="Slip", round=2, number=2)
    assert empty.history.games["result"].tolist() == [1, 1, 0.5]


def test_scores_are_corrected_with_the_result(empty):
    empty.add("date,player1,player2,score1,score2\n2026-03-01,A,B,500,250")
    empty.correct("B", "A", on="2026-03-01", result="700:300", reason="Recount")
    assert empty.history.games[["result", "score1", "score2"]].to_numpy().tolist() == [[0, 300, 700]]


def test_a_correction_follows_merged_names(club):
    club.add(file("a.csv", "2026-04-01,X,Orlova A.,Lebedev,1-0"))
    club.correct("Orlova A.", "Lebedev", on="2026-04-01", result="0-1", reason="Before the merge")
    club.merge("Orlova A.", "Orlova")
    assert ratings(club)["Orlova"] == 1500
    club.correct("Orlova A.", "Lebedev", on="2026-04-01", result="½-½", reason="After it")
    assert ratings(club)["Orlova"] == 1510
    with pytest.raises(rk.InputError, match="against themselves"):
        club.merge("Orlova", "Sokolov")
    assert club.merges == {"Orlova A.": "Orlova"}


@pytest.mark.parametrize(
    ("row", "by_the_file"),
    [("2026-03-14,Cup,Orlova,Sokolov,½-½", 1500), ("2026-03-14,Cup 2,Sokolov,Orlova,0-1", 1510), ("", None)],
)
@pytest.mark.parametrize("stands", ["file", "correction"])
def test_a_new_version_against_a_correction(club, row, by_the_file, stands):
    club.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal 3")
    newer = file("march-2.csv", row, "2026-03-21,Cup,Lebedev,Chizhova,1-0")
    assert answers(club, newer, replaces="march.csv") == [{"stands": "correction"}, {"stands": "file"}]
    club.add(newer, replaces="march.csv", stands=stands)
    assert ratings(rk.Register(club.folder)).get("Orlova") == (by_the_file if stands == "file" else 1490)
    club.remove("march-2.csv")
    assert ratings(club)["Orlova"] == 1490 and len(club.history.games) == 2 and not club.left_out()


def test_two_tabs_lose_nothing(empty):
    def add(n):
        rk.Register(empty.folder).add(file(f"{n}.csv", f"2026-03-0{n},Cup {n},A{n},B{n},1-0"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, [1, 2, 3, 4, 1, 2]))
    assert len(empty.history.games) == len(empty.files) == 4


def test_a_kept_reading_follows_the_files_and_survives_damage(club, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "SLOW_SECONDS", -1)
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    assert ratings(rk.Register(club.folder)) == ratings(rk.Register(club.folder)) == ratings(club)
    (cached,) = (tmp_path / "cache" / "registers").iterdir()
    cached.write_bytes(cached.read_bytes()[:200])
    assert ratings(rk.Register(club.folder))["Orlova"] == 1510
    rk.Register(club.folder).add(file("march.csv", "2026-03-14,Cup,Orlova,Sokolov,0-1"), replaces="march.csv")
    assert ratings(rk.Register(club.folder))["Orlova"] == ratings(club)["Orlova"] == 1490


def results_of(register):
    return register.history.games["result"].tolist()


def test_a_correction_stays_with_its_own_game_among_the_pairs_others(empty):
    empty.add(file("a.csv", "2026-03-01 18:00,Cup,A,B,1-0"))
    empty.correct("A", "B", on="2026-03-01", result="0-1", reason="Appeal")
    empty.add(file("b.csv", "2026-03-01 10:00,Cup,A,B,1-0", "2026-03-01 18:00,Cup,A,B,1-0"), replaces="a.csv")
    assert results_of(empty) == [1, 0]
    empty.correct("A", "B", on="2026-03-01", result="½-½", reason="Second appeal", number=2)
    empty.remove("b.csv")
    assert results_of(empty) == [0.5]


def test_a_correction_goes_with_its_file_and_not_to_a_rematch(empty):
    empty.add(file("1.csv", "A,B,1-0", header="white,black,result\n"))
    empty.correct("A", "B", result="0-1", reason="Appeal")
    empty.add(file("2.csv", "A,B,½-½", header="white,black,result\n"))
    empty.remove("1.csv")
    assert results_of(empty) == [0.5] and "does not apply" in empty.left_out()[0]


@pytest.mark.parametrize("number", [1, 2])
def test_a_row_entered_twice_is_voided_and_then_mended_in_the_file(empty, number):
    empty.add(file("a.csv", *["2026-03-01,Cup,A,B,1-0"] * 2))
    empty.correct("A", "B", on="2026-03-01", result=None, reason="Twice", number=number)
    mended = file("b.csv", "2026-03-01,Cup,A,B,1-0")
    assert {"stands": "file"} in answers(empty, mended, replaces="a.csv")
    empty.add(mended, replaces="a.csv", stands="file")
    assert results_of(empty) == [1] and not empty.left_out()


def test_a_teams_correction_outlives_a_merge(empty):
    rows = "2026-03-01,team,A + C,B + Dd,0-1", "2026-03-02,duel,A,D,1-0"
    empty.add(file("a.csv", *rows, header="date,format,white,black,result\n"))
    empty.correct("C + A", "B + Dd", on="2026-03-01", result="1-0", reason="Appeal")
    empty.merge("Dd", "D")
    assert results_of(empty) == [1, 1]


def test_a_revived_game_that_comes_back_counts_once_and_a_void_follows_a_respelt_name(club):
    other = "2026-03-21,Cup,Lebedev,Chizhova,1-0"
    club.correct("Orlova", "Sokolov", on="2026-03-14", result="0-1", reason="Appeal")
    club.add(file("2.csv", other), replaces="march.csv", stands="correction")
    third = file("3.csv", "2026-03-15,Cup,Sokolov,Orlova,0-1", other)
    assert answers(club, third, replaces="2.csv")
    club.add(third, replaces="2.csv", stands="correction")
    assert results_of(club) == [1, 1] and ratings(club)["Sokolov"] == 1510
    club.correct("Lebedev", "Chizhova", on="2026-03-21", result=None, reason="Replayed")
    club.add(Upload("4.csv", third.content.replace(b"Chizhova", b"Chijova")), replaces="3.csv", stands="correction")
    assert results_of(club) == [1]


def test_a_path_means_the_file_that_came_from_it(empty, tmp_path):
    for month, upload in (("march", MARCH), ("april", APRIL)):
        (tmp_path / month).mkdir()
        (path := tmp_path / month / "results.csv").write_bytes(upload.content)
        empty.add(path, beside=True)
    path.write_bytes(APRIL.content + MARCH.content.partition(b"\n")[2])
    assert answers(empty, path, replaces=path)[0] == {"repeats": "replace"}
    path.write_bytes(APRIL.content.replace(b"1-0", b"0-1"))
    empty.add(path, replaces=path)
    assert results_of(empty) == [1, 1, 0]


def test_a_new_version_takes_over_a_late_file(club):
    club.add(APRIL)
    both = Upload("both.csv", MARCH.content + APRIL.content.partition(b"\n")[2])
    club.add(both, replaces="march.csv", **answers(club, both, replaces="march.csv")[0])
    assert len(club.history.games) == 3


def test_of_two_versions_that_lay_in_the_folder_one_can_replace_the_other(tmp_path):
    for name in ("event.csv", "event-last-game-cancelled.csv"):
        shutil.copy(VERSIONS / name, tmp_path)
    register = rk.Register(tmp_path)
    register.add(tmp_path / "event-last-game-cancelled.csv", replaces="event.csv")
    assert len(register.history.games) == 4

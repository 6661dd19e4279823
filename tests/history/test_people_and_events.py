import unicodedata

import pytest

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.history.notes import merge_candidates
from tests.making import history, pairings


def players(read):
    return read.people["player"].tolist()


def test_spellings_of_one_name():
    spellings = [
        "Ёлкин, Андрей",
        "елкин андрей",
        "ЁЛКИН  АНДРЕЙ",
        unicodedata.normalize("NFD", "Ёлкин\xa0Андрей"),
        "Ёлкин,Андрей",
    ]
    assert players(history(["white;black;result", *(f"X;{name};1" for name in spellings)])) == ["X", "Ёлкин, Андрей"]


def test_an_id_decides():
    games = "white,black,result,id1,id2\nIvanov,Petrov,1,1,3\nIvanov,Petroff,1,2,3\nPetrov,Sidorov,1,,"
    assert players(history(games)) == ["Ivanov (1)", "Petrov", "Ivanov (2)", "Sidorov"]
    with pytest.raises(rk.InputError, match='row 5: several players are called "Ivanov"'):
        history(games + "\nIvanov,Sidorov,1,,")


def test_near_misses_are_offered_and_never_merged_unasked():
    games = (
        "white;black;result\nОрлова Анна Петровна;X;1\nОрлова А.П.;X;1\nСоколов Иван;Соколов И.;1\n"
        "Lebedev Konstant;X;1\nLebedev Konstantin;X;1"
    )
    assert set(merge_candidates(history(games))) == {
        ("Орлова А.П.", "Орлова Анна Петровна"),
        ("Lebedev Konstant", "Lebedev Konstantin"),
    }
    assert "Орлова А.П." not in players(history(games, aliases={"орлова а. п.": "Орлова Анна Петровна"}))
    assert "Орлова А.П." not in players(history(games, "player,aliases\nОрлова Анна Петровна,Орлова А.П.; Аня"))


def test_newcomers_stand_beside_whom_they_resemble():
    assert (
        "Sokolow Ivan (resembles Sokolov Ivan), Zed"
        in history("white,black,result\nSokolow Ivan,Zed,1", "player\nSokolov Ivan").notes[-1]
    )


def test_a_repeated_row_is_a_game_and_a_note():
    read = history("white,black,result\nA,B,1\nA,B,1")
    assert len(read.games) == 2 and "row 3" in read.notes[0]


def test_two_ratings_for_one_player():
    with pytest.raises(rk.InputError, match=r"row 3.*another rating"):
        history(None, "player,rating\nA,1500\na,1600")


def events(*rows, more="", **options):
    return history(
        [
            f"event,date,round,player1,player2,result{more}",
            *(f"Cup,2026-{row.replace(' ', ',')},1" + ",round-robin" * bool(more) for row in rows),
        ],
        **options,
    ).events.of_row.tolist()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["01-01  A B", "01-15  A B", "01-30  A B"], [0, 0, 1]),
        (["01-01 1 A B", "06-30 2 A C", "12-28 3 A D"], [0, 0, 1]),
        (["01-01 1 A B", "01-01 2 A C", "01-08 1 D E", "01-08 1 A B"], [0, 0, 1, 1]),
        (["01-01 1 A B", "01-02 1 A B", "01-03 2 A C", "01-04 1 C D"], [0, 0, 0, 0]),
        (["01-01 1/2 A B", "01-02 final A C", "01-09 1/2 A B"], [0, 0, 1]),
    ],
)
def test_where_an_event_starts_again(rows, expected):
    assert events(*rows) == expected


def test_a_round_robin_starts_again_when_a_pair_meets_again():
    assert events("01-01  A B", "02-01  A C", "03-01  B C", "04-01  B A", more=",format") == [0, 0, 0, 1]


def test_split_replaces_the_rule():
    rows = "01-01  A B", "01-02  A B", "03-01  A B"
    assert [events(*rows, split=split) for split in ("day", "month", "never")] == [[0, 1, 2], [0, 0, 1], [0, 0, 0]]


def test_formats_are_inferred():
    pairs = [f"X,,{a},{b},1" for a, b in ("AB", "AC", "AD", "BC", "BD", "CD")]

    def found(rows):
        return history(["event,round,white,black,result", *rows]).events.table["format"][0]

    assert [found(pairs), found(pairs * 2), found(pairs[1:]), found([*pairs[1:], pairs[1]])] == [
        "round-robin",
        "round-robin",
        "swiss",
        "swiss",
    ]
    assert (found([row[1:] for row in pairs]), found(["X,финал,A,B,1"])) == ("swiss", "knockout")


def report(name, *rows):
    return Upload(name, "\n".join(["date,event,round,white,black,result", *rows]).encode())


def test_the_same_event_twice():
    old = report("old.csv", "2026-01-01,Cup,1,A,B,1", "2026-01-02,Cup,2,A,C,1", "2026-02-01,Other,1,A,B,1")
    new = report("new.csv", "2026-01-01,cup,1,B,A,1", "2026-01-02,Cup,2,A,C,1")
    with pytest.raises(rk.InputError, match=r'old\.csv and new\.csv both report "Cup"') as error:
        rk.read_history([old, new])
    assert error.value.differences["player1"].tolist() == ["A", "B"]
    assert [game[0] for game in pairings(rk.read_history([old, new], replace=True))] == ["B", "A", "A"]
    moved = report("moved.csv", "2026-01-02,Cup,1,A,B,1", "2026-01-04,Cup,2,A,C,1")
    with pytest.raises(rk.InputError, match="both report"):
        rk.read_history([old, moved])
    next_month = report("next.csv", "2026-02-01,Cup,1,A,B,1", "2026-02-01,Cup,1,C,D,1", "2026-02-02,Cup,2,A,D,1")
    assert len(rk.read_history([old, next_month]).games) == 6

"""Class tournament and Exercises, driven through their controls."""

import json
import shutil
from pathlib import Path

import ipywidgets as w
import pytest

import ratingkit as rk
from ratingkit import widgets
from tests.workbench.clerking import (
    box,
    come_back,
    fill,
    go_to,
    named,
    new_tab,
    of_kind,
    one,
    press,
    slide,
    styled,
    tables,
    text,
    unfold,
)
from tests.workbench.running import errors_in

pytestmark = pytest.mark.usefixtures("workspace")
STORED = Path(__file__).with_name("tournaments")
K = "K: the most that one game can move a rating"


def add(panel, name):
    fill(panel, "Add a pupil", name)
    press(panel, "Add")


def with_pupils(*names):
    panel = widgets.ClassTournament()
    for name in names or ("Аня", "Боря", "Вера"):
        add(panel, name)
    return panel


def paste_class(panel, names):
    unfold(panel, "Paste a whole class")
    fill(panel, "Names, one a line", names)
    press(panel, "Add these pupils")


def use_k(panel, k):
    slide(panel, K, k)
    press(panel, f"Use K = {k}")


def choose_pair(panel, first, second):
    fill(panel, "First player", first)
    fill(panel, "Second player", second)


def play(panel, first, second):
    """The first wins."""
    choose_pair(panel, first, second)
    press(panel, "First wins")


def pair(panel):
    return one(panel, "First player").label, one(panel, "Second player").label


def start_anew(panel, title):
    unfold(panel, "Start a new tournament")
    fill(panel, "The new tournament's name", title)
    press(panel, "Start it")


def another_tab():
    new_tab()
    return widgets.ClassTournament()


def ratings():
    """The list as a page that is opened now shows it."""
    table = another_tab().view.result.table
    return dict(zip(table["player"], table["rating"], strict=True))


def test_a_result_takes_one_click_and_shows_its_calculation():
    panel = with_pupils()
    press(panel, "First wins")
    assert "32 × (1 − 0.5) = +16" in text(panel)
    assert pair(panel) == ("Аня", "Вера")
    assert styled(panel, "headline") == ["Аня leads, with a rating of 1516."]
    assert ratings() == {"Аня": 1516, "Вера": 1500, "Боря": 1484}


def test_a_new_name_or_k_leaves_the_chosen_pair_alone():
    panel = with_pupils()
    choose_pair(panel, "Вера", "Боря")
    add(panel, "Гоша")
    use_k(panel, 20)
    assert pair(panel) == ("Вера", "Боря")
    press(panel, "First wins")
    assert ratings() == {"Вера": 1510, "Аня": 1500, "Гоша": 1500, "Боря": 1490}


def test_a_name_is_saved_as_it_is_added_and_a_class_can_be_pasted():
    panel = with_pupils("Аня")
    assert ratings() == {"Аня": 1500}
    assert box(panel, "Add a pupil").value == ""
    paste_class(panel, "Боря\r\n\r\n  Вера   К. \n")
    press(panel, "Add these pupils")
    assert list(ratings()) == ["Аня", "Боря", "Вера К."]


@pytest.mark.parametrize(("reply", "added"), [("No, do not add", []), ("Yes, add them", ["Anna (2)", "Gleb (2)"])])
def test_pasting_the_class_again_asks(reply, added):
    panel = widgets.ClassTournament()
    paste_class(panel, "Anna\nGleb")
    paste_class(panel, "Anna\nGleb\nUlyana")
    assert styled(panel, "asked") == [
        "The class already has: Anna, Gleb. Do you want to add another pupil with the same name?"
    ]
    assert list(ratings()) == ["Anna", "Gleb", "Ulyana"]
    press(panel, reply)
    assert styled(panel, "asked") == []
    assert list(ratings()) == ["Anna", "Gleb", "Ulyana", *added]


def test_half_a_name_is_kept_in_its_box_and_is_no_pupil_until_it_is_added():
    panel = with_pupils("Anna", "Gleb")
    fill(panel, "Add a pupil", "Ul")
    press(panel, "Draw")
    come_back(panel)
    assert list(ratings()) == ["Anna", "Gleb"]
    reloaded = another_tab()
    assert box(reloaded, "Add a pupil").value == "Ul"
    add(reloaded, "Ulyana")
    assert list(ratings()) == ["Anna", "Gleb", "Ulyana"]


def test_only_a_pupil_with_no_games_can_be_removed():
    panel = with_pupils("Аня", "Ul", "Боря")
    play(panel, "Аня", "Боря")
    go_to(panel, "Pupils")
    for name in ("Аня", "Боря"):
        fill(panel, "Pupil", name)
        assert named(panel, "Remove this pupil") == []
    fill(panel, "Pupil", "Ul")
    press(panel, "Remove this pupil")
    assert ratings() == {"Аня": 1516, "Боря": 1484}
    go_to(panel, "Play")
    assert list(dict(one(panel, "First player").options)) == ["Аня", "Боря"]
    assert set(pair(panel)) == {"Аня", "Боря"}


def test_a_pupil_who_has_played_in_another_tab_meanwhile_is_not_removed():
    panel = with_pupils("Аня", "Боря")
    go_to(panel, "Pupils")
    press(another_tab(), "First wins")
    press(panel, "Remove this pupil")
    assert styled(panel, "error") == ["Аня has games, and cannot be removed."]
    assert ratings() == {"Аня": 1516, "Боря": 1484}


def test_moving_k_changes_nothing_until_it_is_confirmed():
    panel = with_pupils("Аня", "Боря")
    press(panel, "First wins")
    slide(panel, K, 20)
    assert styled(panel, "asked") == ["Every game so far will be rated again with this K."]
    assert styled(panel, "headline") == ["Аня leads, with a rating of 1516."]
    assert ratings() == {"Аня": 1516, "Боря": 1484}
    press(panel, "Keep K = 32")
    assert box(panel, K).value == "32"
    assert ratings() == {"Аня": 1516, "Боря": 1484}
    use_k(panel, 20)
    assert styled(panel, "asked") == []
    assert ratings() == {"Аня": 1510, "Боря": 1490}


def test_a_class_of_31_is_shown_whole():
    names = [f"Pupil {number}" for number in range(1, 32)]
    panel = widgets.ClassTournament()
    paste_class(panel, "\n".join(names))
    for tab in ("Play", "Pupils"):
        go_to(panel, tab)
        assert [row[1] for row in tables(panel)[0]] == names


def test_a_corrected_spelling_is_the_same_pupil():
    panel = with_pupils("Аня", "Бобя")
    press(panel, "Second wins")
    go_to(panel, "Pupils")
    fill(panel, "Pupil", "Бобя")
    fill(panel, "The name, corrected", "Боря")
    press(panel, "Rename")
    assert ratings() == {"Боря": 1516, "Аня": 1484}
    fill(panel, "The name, corrected", "аня")
    press(panel, "Rename")
    assert "Another pupil is called" in text(panel)
    assert ratings() == {"Боря": 1516, "Аня": 1484}


def test_namesakes_and_odd_names_are_pupils_of_their_own():
    panel = with_pupils("Саша", "саша")
    press(panel, "Yes, add them")
    for name in ("Bye", "A + B", "NA", "<i>7</i>"):
        add(panel, name)
    play(panel, "саша (2)", "Саша")
    play(panel, "Bye", "A + B")
    play(panel, "<i>7</i>", "NA")
    assert ratings() == {"саша (2)": 1516, "Bye": 1516, "<i>7</i>": 1516, "Саша": 1484, "A + B": 1484, "NA": 1484}
    assert "<i>7</i>" in text(panel)
    assert not any("<i>" in widget.value for widget in of_kind(panel, w.HTML))


def test_any_game_is_corrected_cancelled_and_brought_back():
    panel = with_pupils("Аня", "Боря", "Вера", "Гоша", "Даша")
    play(panel, "Аня", "Боря")
    play(panel, "Вера", "Гоша")
    assert go_to(panel, "Games").table["player1"].tolist() == ["Вера", "Аня"]
    fill(panel, "The game to correct", "1. Аня – Боря, 1–0")
    fill(panel, "Second player", "Даша")
    fill(panel, "Result", "Second wins")
    press(panel, "Save the correction")
    corrected = {"Вера": 1516, "Даша": 1516, "Боря": 1500, "Аня": 1484, "Гоша": 1484}
    assert ratings() == corrected
    for result, expected in [("Cancel the game", corrected | {"Аня": 1500, "Даша": 1500}), ("Second wins", corrected)]:
        fill(panel, "Result", result)
        press(panel, "Save the correction")
        assert ratings() == expected


def test_undo_offers_that_pair_again():
    panel = with_pupils()
    play(panel, "Вера", "Боря")
    press(panel, "Cancel the last game")
    assert set(ratings().values()) == {1500}
    assert pair(panel) == ("Вера", "Боря")
    assert named(panel, "Cancel the last game") == []


def test_nobody_plays_themselves():
    panel = with_pupils()
    play(panel, "Аня", "Аня")
    assert "two different players" in text(panel)
    assert set(ratings().values()) == {1500}


def test_a_pupil_who_is_away_keeps_their_games_and_is_not_offered():
    panel = with_pupils()
    press(panel, "First wins")
    go_to(panel, "Pupils")
    fill(panel, "Is here today", False)
    go_to(panel, "Play")
    assert pair(panel) == ("Боря", "Вера")
    assert ratings()["Аня"] == 1516


def test_a_new_tournament_keeps_a_pupil_who_was_away():
    panel = with_pupils()
    go_to(panel, "Pupils")
    fill(panel, "Is here today", False)
    start_anew(panel, "Spring")
    assert one(panel, "Tournament").label == "Spring"
    assert ratings() == {"Аня": 1500, "Боря": 1500, "Вера": 1500}


def test_two_tabs_lose_nothing():
    first, second = with_pupils("Аня", "Боря"), another_tab()
    add(first, "Вера")
    use_k(first, 20)
    add(second, "Гоша")
    play(second, "Аня", "Боря")
    add(first, "Даша")
    play(first, "Вера", "Гоша")
    press(second, "Cancel the last game")
    assert ratings() == {"Вера": 1510, "Аня": 1500, "Боря": 1500, "Даша": 1500, "Гоша": 1490}


def test_a_new_tournament_is_asked_about_and_the_old_one_opens_again():
    panel, other_tab = with_pupils("Аня", "Боря"), another_tab()
    press(panel, "First wins")
    start_anew(panel, "")
    assert "Give the new tournament a name" in text(panel)
    assert ratings()["Аня"] == 1516
    start_anew(panel, "Spring")
    assert one(panel, "Tournament").label == "Spring"
    assert ratings() == {"Аня": 1500, "Боря": 1500}
    press(other_tab, "Draw")
    assert ratings() == {"Аня": 1500, "Боря": 1500}
    one(panel, "Tournament").index = 0
    # A draw from 1516 against 1484 expects 0.5459, and so costs 1.47.
    assert ratings() == {"Аня": 1514.5, "Боря": 1485.5}


def test_pupils_who_are_level_share_the_lead():
    panel = with_pupils(*"АБВГДЕ")
    for _ in range(3):
        press(panel, "First wins")
    assert styled(panel, "headline") == ["Level in first place, with a rating of 1516: А, В, Д."]
    assert panel.view.result.table["rank"].tolist() == [1, 1, 1, 4, 4, 4]


@pytest.mark.parametrize("format", [1, 2])
def test_every_stored_format_opens_whole_and_looking_changes_nothing(format, workspace):
    for name in ("class.json", "class (2).json"):
        shutil.copy(STORED / f"format-{format}.json", workspace / name)
    panel = widgets.ClassTournament()
    one(panel, "Tournament").index = 1
    for title in ("Play", "Pupils", "Games"):
        go_to(panel, title)
        assert errors_in(panel) == []
    assert ratings() == {"Алёна": 1510, "Вера": 1500, "Гоша": 1500, "Боря": 1490}
    assert (workspace / "class (2).json").read_bytes() == (STORED / f"format-{format}.json").read_bytes()
    use_k(panel, 40)
    assert json.loads((workspace / "class (2).json").read_bytes())["format"] == 2
    assert ratings() == {"Алёна": 1520, "Вера": 1500, "Гоша": 1500, "Боря": 1480}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"names": 5}, "cannot be read"),
        ({"names": [1, "a"]}, "cannot be read"),
        ({"format": 2, "games": [{"day": "2026-01-01", "first": 0, "second": 1, "score": 1}]}, "cannot be read"),
        ({"format": 3}, "Install the newer version"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_written_over(fields, words, workspace):
    (workspace / "class.json").write_text(json.dumps(fields))
    panel = widgets.ClassTournament()
    assert words in text(panel)
    assert len(styled(panel, "error")) == 1
    assert named(panel, "Add a pupil") == []
    assert json.loads((workspace / "class.json").read_text()) == fields


def test_a_file_that_is_damaged_while_the_page_is_open_is_never_written_over(workspace):
    panel = with_pupils("Аня")
    fill(panel, "Add a pupil", "Боря")
    (workspace / "class.json").write_text('{"names": 5}')
    press(panel, "Add")
    assert (workspace / "class.json").read_text() == '{"names": 5}'
    (error,) = styled(panel, "error")
    assert "cannot be read" in error


def test_a_new_tournament_can_be_started_beside_one_that_cannot_be_read(workspace):
    (workspace / "class.json").write_text('{"names": 5}')
    panel = widgets.ClassTournament()
    unfold(panel, "Start a new tournament")
    fill(panel, "With the same pupils", False)
    start_anew(panel, "Spring")
    assert one(panel, "Tournament").label == "Spring"
    assert (workspace / "class.json").read_text() == '{"names": 5}'


def test_an_exercise_checks_the_answer_and_shows_only_its_own_calculation():
    panel = widgets.Exercises()
    assert "1650 expect against 1850" in text(panel)
    fill(panel, "Your answer", "0,25")
    press(panel, "Check")
    assert "Not yet" in text(panel)
    assert panel.view.result is None
    fill(panel, "Your answer", "0,24")
    press(panel, "Check")
    assert "Right" in text(panel)
    assert "10^(200 / 400)" in text(panel)
    assert "Change" not in text(panel)
    assert "→" not in text(panel)


def test_an_answer_with_two_numbers_is_refused_by_name():
    panel = widgets.Exercises()
    for typed in ("1959(1160)", "1600 1700"):
        fill(panel, "Your answer", typed)
        press(panel, "Check")
        assert styled(panel, "error") == [f"Your answer: “{typed}” is not a number. Type one number."]


@pytest.mark.parametrize(
    ("position", "right", "wrong"),
    [
        (0, ["0.24", "24%", "0,2403", 0.24], ["0,25", "0.23", "0.2", "0", "0.245"]),
        (1, ["-2.4", "−2", "-2,40"], ["2.4", "-2.8", "-3", "-2.5"]),
        (2, ["1453", "1453.5", "1453.49"], ["1454.4", "1452.6", "1452"]),
        (3, ["1420", "1419.6", "1419.61"], ["1419", "1420.3"]),
    ],
)
def test_an_answer_is_right_in_every_digit_that_it_has(position, right, wrong):
    """1650 against 1850; 10 × (0 − 0.2403); 1450 + 10 × (0.5 − 0.151); and 1450 + 40 × (1 − 1.7597)."""
    exercise = rk.exercises(1)[position]
    assert [given for given in right + wrong if exercise.is_right(given)] == right


@pytest.mark.parametrize("given", ["-", "", "0.2 0.3"])
def test_an_answer_that_is_not_one_number_is_refused_and_not_marked_wrong(given):
    with pytest.raises(rk.InputError, match="Your answer"):
        rk.exercises(1)[0].is_right(given)


@pytest.mark.parametrize(("seed", "count"), [*((seed, 24) for seed in range(1, 6)), (6, 100)])
def test_no_two_questions_of_a_sheet_are_the_same(seed, count):
    sheet = rk.exercises(seed, count)
    assert len({str(exercise.question) for exercise in sheet}) == count
    assert len({round(exercise.answer, 6) for exercise in sheet[::4]}) == count // 4
    assert [exercise.question for exercise in rk.exercises(seed, 4)] == [exercise.question for exercise in sheet[:4]]

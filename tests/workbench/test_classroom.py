"""Class tournament and Exercises, driven through their controls."""

import json
import shutil
from pathlib import Path

import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.workbench.widgets.controls import inside
from tests.workbench.running import errors_in, words_in

pytestmark = pytest.mark.usefixtures("workspace")
STORED = Path(__file__).with_name("tournaments")


def with_pupils(*names):
    panel = widgets.ClassTournament()
    for name in names or ("Аня", "Боря", "Вера"):
        panel.newcomer.value = name
    return panel


def play(panel, first, second, score):
    panel.first.label, panel.second.label = first, second
    panel.enter[score].click()


def pair(panel):
    return panel.first.label, panel.second.label


def ratings():
    """The list as a page that is opened now shows it."""
    table = widgets.ClassTournament().list.result.table
    return dict(zip(table["player"], table["rating"], strict=True))


def click(panel, fold, label):
    for description in (fold, label):
        control = next(widget for widget in inside(panel) if getattr(widget, "description", "") == description)
        control.click() if description == label else setattr(control, "value", True)


def test_a_result_takes_one_click_and_shows_its_working():
    panel = with_pupils()
    panel.enter[1].click()
    assert "32 × (1 − 0.5) = +16" in words_in(panel.last) and pair(panel) == ("Аня", "Вера")
    assert "Аня leads, with a rating of 1516." in words_in(panel.list)
    assert ratings() == {"Аня": 1516, "Вера": 1500, "Боря": 1484}


def test_a_new_name_or_k_leaves_the_chosen_pair_alone():
    panel = with_pupils()
    panel.first.label, panel.second.label = "Вера", "Боря"
    panel.newcomer.value, panel.k.value = "Гоша", 20
    assert pair(panel) == ("Вера", "Боря")
    panel.enter[1].click()
    assert ratings() == {"Вера": 1510, "Аня": 1500, "Гоша": 1500, "Боря": 1490}


def test_a_name_is_saved_as_it_is_entered_and_a_class_can_be_pasted():
    panel = with_pupils("Аня")
    assert ratings() == {"Аня": 1500} and panel.newcomer.value == ""
    panel.many.value = "Боря\r\n\r\n  Вера   К. \n"
    click(panel, "Paste a whole class", "Add these pupils")
    click(panel, "Paste a whole class", "Add these pupils")
    assert list(ratings()) == ["Аня", "Боря", "Вера К."]


def test_a_corrected_spelling_is_the_same_pupil():
    panel = with_pupils("Аня", "Бобя")
    panel.enter[0].click()
    panel.go_to("Pupils")
    panel.pupil.label, panel.name.value = "Бобя", "Боря"
    assert ratings() == {"Боря": 1516, "Аня": 1484}
    panel.name.value = "аня"
    assert "Another pupil is called" in words_in(panel) and ratings() == {"Боря": 1516, "Аня": 1484}


def test_namesakes_and_odd_names_are_pupils_of_their_own():
    panel = with_pupils("Саша", "саша", "Bye", "A + B", "NA", "<i>7</i>")
    play(panel, "саша (2)", "Саша", 1)
    play(panel, "Bye", "A + B", 1)
    play(panel, "<i>7</i>", "NA", 1)
    assert ratings() == {"саша (2)": 1516, "Bye": 1516, "<i>7</i>": 1516, "Саша": 1484, "A + B": 1484, "NA": 1484}
    assert "<i>" not in words_in(panel)


def test_any_game_is_corrected_cancelled_and_brought_back():
    panel = with_pupils("Аня", "Боря", "Вера", "Гоша", "Даша")
    play(panel, "Аня", "Боря", 1)
    play(panel, "Вера", "Гоша", 1)
    panel.go_to("Games")
    assert panel.record.result.table["player1"].tolist() == ["Вера", "Аня"]
    panel.game.label = "1. Аня – Боря, 1–0"
    panel.game_sides[1].label, panel.game_result.label = "Даша", "Second wins"
    panel.correct.click()
    corrected = {"Вера": 1516, "Даша": 1516, "Боря": 1500, "Аня": 1484, "Гоша": 1484}
    assert ratings() == corrected
    for result, expected in [("Cancel the game", corrected | {"Аня": 1500, "Даша": 1500}), ("Second wins", corrected)]:
        panel.game_result.label = result
        panel.correct.click()
        assert ratings() == expected


def test_undo_offers_that_pair_again():
    panel = with_pupils()
    play(panel, "Вера", "Боря", 1)
    panel.undo.click()
    assert set(ratings().values()) == {1500} and pair(panel) == ("Вера", "Боря") and panel.undo.disabled


def test_nobody_plays_themselves():
    panel = with_pupils()
    play(panel, "Аня", "Аня", 1)
    assert "two different players" in words_in(panel) and set(ratings().values()) == {1500}


def test_a_pupil_who_is_away_keeps_their_games_and_is_not_offered():
    panel = with_pupils()
    panel.enter[1].click()
    panel.go_to("Pupils")
    panel.playing.value = False
    assert pair(panel) == ("Боря", "Вера") and ratings()["Аня"] == 1516


def test_two_tabs_lose_nothing():
    one, two = with_pupils("Аня", "Боря"), widgets.ClassTournament()
    one.newcomer.value, one.k.value = "Вера", 20
    two.newcomer.value = "Гоша"
    play(two, "Аня", "Боря", 1)
    one.newcomer.value = "Даша"
    play(one, "Вера", "Гоша", 1)
    two.undo.click()
    assert ratings() == {"Вера": 1510, "Аня": 1500, "Боря": 1500, "Даша": 1500, "Гоша": 1490}


def test_a_new_tournament_is_asked_about_and_the_old_one_opens_again():
    panel, other_tab = with_pupils("Аня", "Боря"), widgets.ClassTournament()
    panel.enter[1].click()
    click(panel, "Start a new tournament", "Start it")
    assert "Give the new tournament a name" in words_in(panel) and ratings()["Аня"] == 1516
    panel.title.value = "Spring"
    click(panel, "Start a new tournament", "Start it")
    assert panel.which.label == "Spring" and ratings() == {"Аня": 1500, "Боря": 1500}
    other_tab.enter[0.5].click()
    assert ratings() == {"Аня": 1500, "Боря": 1500}
    panel.which.index = 0
    # A draw from 1516 against 1484 expects 0.5459, and so costs 1.47.
    assert ratings() == {"Аня": 1514.5, "Боря": 1485.5}


def test_pupils_who_are_level_share_the_lead():
    panel = with_pupils(*"АБВГДЕ")
    for _ in range(3):
        panel.enter[1].click()
    assert "Level in first place, with a rating of 1516: А, В, Д." in words_in(panel.list)
    assert panel.list.result.table["rank"].tolist() == [1, 1, 1, 4, 4, 4]


@pytest.mark.parametrize("format", [1, 2])
def test_every_stored_format_opens_whole_and_looking_changes_nothing(format, workspace):
    for name in ("class.json", "class (2).json"):
        shutil.copy(STORED / f"format-{format}.json", workspace / name)
    panel = widgets.ClassTournament()
    panel.which.index = 1
    for title in panel.makers:
        panel.go_to(title)
    assert errors_in(panel) == [] and ratings() == {"Алёна": 1510, "Вера": 1500, "Гоша": 1500, "Боря": 1490}
    assert (workspace / "class (2).json").read_bytes() == (STORED / f"format-{format}.json").read_bytes()
    panel.k.value = 40
    assert ratings() == {"Алёна": 1520, "Вера": 1500, "Гоша": 1500, "Боря": 1480}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"names": 5}, "cannot be read"),
        ({"names": [1, "a"]}, "cannot be read"),
        ({"format": 2, "games": [{"day": "2026-01-01", "first": 0, "second": 1, "score": 1}]}, "cannot be read"),
        ({"format": 3}, "Upgrade ratingkit"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_written_over(fields, words, workspace):
    (workspace / "class.json").write_text(json.dumps(fields))
    panel = with_pupils("Аня")
    assert words in words_in(panel) and json.loads((workspace / "class.json").read_text()) == fields


def test_an_exercise_checks_the_answer_and_shows_only_its_own_working():
    panel = widgets.Exercises()
    assert "1650 expect against 1850" in words_in(panel)
    panel.answer.value = "0,25"
    assert "Not yet" in words_in(panel) and panel.working.result is None
    panel.answer.value = "0,24"
    assert "Right" in words_in(panel) and "10^(200 / 400)" in words_in(panel)
    assert "Change" not in words_in(panel.working) and "→" not in words_in(panel.working)


@pytest.mark.parametrize(
    ("position", "right", "wrong"),
    [
        (0, ["0.24", "24%", "0,2403", 0.24], ["0,25", "0.23", "0.2", "0", "0.245", "-"]),
        (1, ["-2.4", "−2", "-2,40"], ["2.4", "-2.8", "-3", "-2.5"]),
        (2, ["1453", "1453.5", "1453.49"], ["1454.4", "1452.6", "1452"]),
        (3, ["1420", "1419.6", "1419.61"], ["1419", "1420.3"]),
    ],
)
def test_an_answer_is_right_in_every_digit_that_it_has(position, right, wrong):
    """1650 against 1850; 10 × (0 − 0.2403); 1450 + 10 × (0.5 − 0.151); and 1450 + 40 × (1 − 1.7597)."""
    exercise = rk.exercises(1)[position]
    assert [given for given in right + wrong if exercise.is_right(given)] == right


@pytest.mark.parametrize(("seed", "count"), [*((seed, 24) for seed in range(1, 6)), (6, 100)])
def test_no_two_questions_of_a_sheet_are_the_same(seed, count):
    sheet = rk.exercises(seed, count)
    assert len({str(exercise.question) for exercise in sheet}) == count
    assert len({round(exercise.answer, 6) for exercise in sheet[::4]}) == count // 4
    assert [exercise.question for exercise in rk.exercises(seed, 4)] == [exercise.question for exercise in sheet[:4]]

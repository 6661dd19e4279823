"""The page “Is our rating healthy?”, through its controls."""

import re
import threading

import ipywidgets as w
import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.register.registers import Registers
from ratingkit.study.examination import Examination
from ratingkit.study.remedies import RemedySearch
from ratingkit.workbench.widgets.panels.checkup import Checkup
from tests.pools import pool
from tests.workbench.clerking import (
    box,
    boxes,
    download,
    fill,
    go_to,
    inside,
    named,
    new_tab,
    one,
    press,
    styled,
    tables,
    text,
    texts_in,
    unfold,
)
from tests.workbench.reforming import ELO, cards, charts, follow, headline, reloaded, set_k

pytestmark = pytest.mark.usefixtures("workspace")

TRY = "Try this change"
SINCE, UNTIL = "Look at games from", "Look at games up to"
AT_HOME = "In our games, the player named first is at home, or has White"
PATIENCE = 20


@pytest.fixture
def club(workspace, tmp_path):
    """A healthy pool, rated with K 100."""
    register = Registers(workspace).start("Club")
    register.add(pool(0).save(tmp_path / "club.xlsx"))
    register.adopt(register.rules.amend(k=100), reason="A trial")
    return register


def line(panel, words):
    """The one line that has these words."""
    [found] = [check for check in boxes(panel, "check") if words in " ".join(texts_in(check))]
    return found


def verdicts(panel):
    return [texts_in(check)[0] for check in boxes(panel, "check")]


def buttons(check):
    return {button.description: button for button in inside(check, w.Button)}


def show_every_line(panel):
    [checks] = boxes(panel, "checks")
    [more] = inside(checks, w.ToggleButton)
    more.value = True


def outcomes(panel):
    """Each question's outcome, its figure today and its figure with the change, on Try a reform."""
    go_to(panel, "Problems")
    return {question: rest for question, *rest in tables(panel)[0]}


def test_every_question_has_a_line_and_the_problems_come_first():
    panel = Checkup(history=pool(0, newcomers_over=300, young=0), book="elo")
    assert headline(panel) == "2 things need attention."
    assert styled(panel, "next") == ["Start with “Newcomers”."]
    assert verdicts(panel) == ["Problem", "Problem", "Small problem", "Small problem", "Too few games"]
    assert boxes(panel, "check")[:2] == [line(panel, "Newcomers play"), line(panel, "Experienced adults lose")]
    assert list(buttons(line(panel, "Favourites score"))) == ["By year"]
    assert [button for button in named(panel, TRY) if "rk-main" in button._dom_classes] == named(panel, TRY)[:1]
    unfold(panel, "3 more checks")
    assert len(verdicts(panel)) == 8


def test_a_healthy_pool_has_no_problem_and_nothing_to_try():
    panel = Checkup(history=pool(0), book="elo")
    assert headline(panel) == "No serious problem was found, but some checks need more games."
    show_every_line(panel)
    assert "Problem" not in verdicts(panel)
    assert not named(panel, TRY)


def test_by_year_opens_one_chart_at_a_time_and_closes_it():
    panel = Checkup(history=pool(0, newcomers_over=300, young=0), book="elo")
    assert charts(panel) == []
    buttons(line(panel, "Newcomers play"))["By year"].click()
    [newcomers] = charts(panel)
    buttons(line(panel, "Favourites score"))["By year"].click()
    [gaps] = charts(panel)
    assert "ewcomers" in newcomers["layout"]["title"]["text"]
    assert "gap" in gaps["layout"]["title"]["text"]
    buttons(line(panel, "Favourites score"))["By year"].click()
    assert charts(panel) == []


def test_a_problem_leads_to_the_reform_that_solves_it():
    panel = Checkup(history=pool(0, newcomers_over=300, young=0), book="elo")
    check = line(panel, "Newcomers play")
    _, finding, advice, _ = texts_in(check)
    [today] = re.findall(r"Newcomers play (\d+) points better than their ratings", finding)
    [(start, left)] = re.findall(r"A starting rating of (\d+) would have cut that to (\d+) points", advice)
    assert int(start) == pytest.approx(1500 + 300, abs=100)
    buttons(check)[TRY].click()
    assert box(panel, "Starting rating").value == start
    [there] = inside(panel, widgets.TryReform)
    assert outcomes(there)["Newcomers"] == ["Solved", f"underrated by {today} points", f"underrated by {left} points"]
    assert cards(there)["Problems"] == "2 of 2 solved and no new one"
    press(panel, "Back")
    assert headline(panel) == "2 things need attention."


def test_in_the_app_the_samples_juniors_lead_to_a_reform_that_eases_their_problem(monkeypatch):
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/1")
    monkeypatch.setenv("QUERY_STRING", "club=fshr")
    new_tab()
    panel = Checkup()
    _, finding, advice, _ = texts_in(line(panel, "Juniors play"))
    [today] = re.findall(r"Juniors play (\d+) points better than their ratings", finding)
    [(k, left)] = re.findall(r"K = (\d+) for juniors would have cut that to (\d+) points", advice)
    assert int(left) <= int(today) * 2 / 3
    assert follow(panel, TRY, monkeypatch) == "Try a reform.ipynb"
    there = widgets.TryReform()
    assert styled(there, "change")[0].startswith(f"K for juniors: none → {k} from")
    figures = [f"underrated by {today} points", f"underrated by {left} points"]
    assert outcomes(there)["Juniors"] == ["Eased, but not solved", *figures]
    assert cards(there)["Problems"] == "2 of 2 eased and no new one"


def test_the_models_cards_give_its_gain_and_its_order():
    history, book = pool(0), ELO.amend(k=100)
    panel = Checkup(history=history, book=book)
    model = rk.benchmark(history, book)
    [twins] = boxes(panel, "twins")
    gain, order = map(texts_in, twins.children)
    assert gain == [
        "How much better could the rules be?",
        f"On the games since {model.scope.since.day} {model.scope.since:%B %Y}, "
        f"a statistical model predicts {-model.estimate.value:.1f}% better than these rules.",
    ]
    assert order[0] == "How sure is the order at the top?"
    assert order[1].startswith(f"{model.players['player'][0]} is clearly first.")
    assert charts(panel) == []
    unfold(panel, "See the test")
    unfold(panel, "See the ranges")
    assert len(charts(panel)) == 2
    assert panel.view.errors == []


def test_six_games_are_too_few_for_a_verdict_or_a_model():
    panel = Checkup(history=rk.sample("hand"), book="elo")
    assert headline(panel) == "There are too few games to check the rating yet."
    assert boxes(panel, "twins") == []
    assert panel.view.errors == []


def test_home_advantage_is_looked_for_only_once_the_order_is_said_to_mean_something():
    home = pool(0, home=60)
    games = home.games[["date", "event", "player1", "player2", "result"]]
    panel = Checkup(history=rk.read_history(games, home.people), book="elo")
    assert "Problem" not in verdicts(panel)
    show_every_line(panel)
    fill(panel, AT_HOME, True)
    verdict, finding, *_ = texts_in(line(panel, "is worth"))
    assert verdict == "Problem"
    assert int(re.search(r"is worth (\d+) points", finding)[1]) == pytest.approx(60, abs=20)
    fill(panel, AT_HOME, False)
    assert "Problem" not in verdicts(panel)


def test_a_remedy_for_ticked_home_advantage_solves_it_on_try_a_reform():
    home = pool(0, home=60)
    games = home.games[["date", "event", "player1", "player2", "result"]]
    panel = Checkup(history=rk.read_history(games, home.people), book="elo")
    show_every_line(panel)
    fill(panel, AT_HOME, True)
    buttons(line(panel, "is worth"))[TRY].click()
    [there] = inside(panel, widgets.TryReform)
    assert cards(there)["Problems"] == "1 of 1 solved and no new one"


def test_it_follows_the_club_and_the_days(club):
    panel = Checkup()
    assert texts_in(line(panel, "K = 50 would have predicted"))[0] == "Problem"
    unfold(panel, "Other years")
    fill(panel, SINCE, "2025-12-15")
    assert "too few games" in text(panel)
    assert not named(panel, TRY)
    fill(panel, SINCE, "never")
    [error] = styled(panel, "error")
    assert "not a date" in error
    fill(panel, SINCE, "")
    unfold(panel, "Download the report")
    name, words = download(panel, "HTML")
    assert name == "DRAFT Club Health report.html"
    assert "K = 50 would have predicted" in words


def test_the_chosen_years_survive_a_reload_in_sight(club):
    panel = Checkup()
    unfold(panel, "Other years")
    fill(panel, SINCE, "2023-01-01")
    fill(panel, UNTIL, "2024-12-31")
    panel = reloaded(panel)
    assert [box(panel, label).value for label in (SINCE, UNTIL)] == ["2023-01-01", "2024-12-31"]
    games = pool(0).games["date"].between("2023-01-01", "2024-12-31").sum()
    assert f"{games:,} games from 4 January 2023 to 18 December 2024" in text(panel)


def test_the_tick_survives_a_reload_and_holds_on_try_a_reform(workspace):
    games = pool(0, home=60).games[["date", "event", "player1", "player2", "result"]]
    Registers(workspace).start("Club").add(games.to_csv(index=False))
    panel = Checkup()
    show_every_line(panel)
    fill(panel, AT_HOME, True)
    assert one(reloaded(panel), AT_HOME).value
    assert outcomes(set_k(widgets.TryReform(), 24))["Home or White advantage"][0] == "Not solved"


def test_the_checks_show_their_progress_and_can_be_stopped_and_run_again(monkeypatch):
    reached, release, read = threading.Event(), threading.Event(), Examination.reading

    def held(examination, question):
        if question == "groups":
            reached.set()
            release.wait(PATIENCE)
        return read(examination, question)

    monkeypatch.setattr(Examination, "reading", held)
    panel = Checkup(history=pool(0), book=ELO.amend(k=90))
    assert reached.wait(PATIENCE)
    panel.browser._handle_custom_msg({"call": 1}, [])
    [progress] = inside(panel, w.FloatProgress)
    assert progress.value == 4 / 8  # groups are the fifth question of eight
    buttons(panel)["Stop"].click()
    release.set()
    assert text(panel).count("The calculation was stopped.") == 1
    assert verdicts(panel) == []
    assert not named(panel, "Stop")
    press(panel, "Run again")
    assert "Problem" in verdicts(panel)
    assert len(boxes(panel, "twins")) == 1
    assert not named(panel, "Run again")


def test_stopping_the_search_for_remedies_keeps_the_answers(monkeypatch):
    reached, release, search = threading.Event(), threading.Event(), RemedySearch.remedies

    def held(self):
        reached.set()
        release.wait(PATIENCE)
        return search(self)

    monkeypatch.setattr(RemedySearch, "remedies", held)
    panel = Checkup(history=pool(0), book=ELO.amend(k=95))
    while not reached.wait(0.05):
        panel.browser._handle_custom_msg({"call": 1}, [])
    buttons(panel)["Stop"].click()
    release.set()
    assert text(panel).count("The calculation was stopped.") == 1
    assert verdicts(panel)[0] == "Problem"
    assert not named(panel, TRY)
    press(panel, "Run again")
    assert named(panel, TRY)

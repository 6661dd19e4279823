"""What the tests of the pages that study a change share: two clubs, and a commission's usual steps."""

from urllib.parse import unquote, urlsplit

import ipywidgets as w

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.workbench.widgets.grid import Grid
from ratingkit.workbench.widgets.parts import Chart
from tests.workbench.clerking import (
    boxes,
    club,
    fill,
    go_to,
    inside,
    new_tab,
    of_kind,
    one,
    press,
    styled,
    texts_in,
    unfold,
)

HEAD = "date,event,white,black,result\n"
ELO = rk.load_rules("elo")
K = "K: the most that one game can move a rating"
UNCHANGED = "These are the current rules."


def small_club(workspace):
    """An invented club on K 37. Ann beats Bob in 2019, and Cid beats Dan in March 2026, all from 1500."""
    games = HEAD + "2019-05-01,Old,Ann,Bob,1-0\n2026-03-14,Cup,Cid,Dan,1-0"
    return club(workspace, Upload("games.csv", games.encode()), book=ELO.amend(k=37))


def big_club(workspace):
    """Two years of thirty invented players, on K 99."""
    games = rk.simulate(players=30, years=2, seed=3).games[["date", "event", "player1", "player2", "result"]]
    return club(workspace, Upload("games.csv", games.to_csv(index=False).encode()), book=ELO.amend(k=99))


def reloaded(panel):
    new_tab()
    return type(panel)()


def follow(panel, label, monkeypatch):
    """Press a button of the app that leads to another page, go to its address, and give that page's name."""
    sent = []
    monkeypatch.setattr(panel.browser, "send", sent.append)
    press(panel, label)
    [message] = sent
    address = urlsplit(message["go"])
    monkeypatch.setenv("QUERY_STRING", address.query)
    new_tab()
    return unquote(address.path)


def headline(panel):
    [words] = styled(panel, "headline")
    return words


def chosen(panel, label):
    return one(panel, label, kind=w.Dropdown).label


def offered(panel, label):
    return [name for name, _ in one(panel, label, kind=w.Dropdown).options]


def cells(panel):
    return of_kind(panel, Grid)[0].value


def charts(panel):
    return [chart.figure for chart in of_kind(panel, Chart)]


def detail(panel, tab, title):
    go_to(panel, tab)
    unfold(panel, title)
    return panel.view.result


def cards(panel):
    """The figure and the note on each card of Try a reform, by its title."""
    shown = [card for row in boxes(panel, "card-tabs") for card in row.children]
    return {inside(card, w.Button)[0].description: " ".join(texts_in(card)) for card in shown}


def ratings(panel):
    """Each player's rating under the current rules and under the reform."""
    table = detail(panel, "Who gains", "Every player").table
    return {row.player: (row.before, row.after) for row in table.itertuples()}


def unchanged_ratings(panel):
    """The same, on a page that says that nothing is changed, and so shows no table."""
    assert headline(panel) == UNCHANGED
    return {row.player: (row.before, row.after) for row in panel.assessment.comparison.table.itertuples()}


def set_k(panel, k, day=None):
    fill(panel, K, k)
    if day is not None:
        fill(panel, "In force from", day)
    return panel


def save(panel, title=None, fold="Save as a proposal"):
    unfold(panel, fold)
    if title is not None:
        fill(panel, "Title", title)
    press(panel, "Save the proposal")
    return panel


def adopt(panel, day=None):
    unfold(panel, "Adopt these rules")
    if day is not None:
        fill(panel, "Adopt from", day)
    press(panel, "Adopt")
    return panel


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

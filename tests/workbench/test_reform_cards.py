"""The four cards and the top ten of Try a reform, against figures that are worked out apart from the package."""

import re
from collections import defaultdict
from math import log
from statistics import mean, median

import ipywidgets as w
import pytest

import ratingkit as rk
from ratingkit import widgets
from tests.pools import pool
from tests.workbench.clerking import boxes, fill, go_to, inside, one, plain, texts_in, unfold
from tests.workbench.reforming import ELO, cards, charts, headline, ratings, set_k

pytestmark = pytest.mark.usefixtures("workspace")

# Each game is between equals, so its winner gains half of K, and its loser loses as much.
GAMES = """date,player1,player2,result,rating1,rating2
2019-05-01,Retired,Gone,1-0,2400,2400
2026-03-01,<b>,Bob,1-0,2000,2000
2026-03-02,Cid,Dan,1-0,1950,1950
2026-03-03,Eve,Fay,1-0,1900,1900
2026-03-04,Gus,Hal,1-0,1850,1850
2026-03-05,Ida,Jon,1-0,1800,1800
2026-03-06,Kim,Lev,1-0,1750,1750
2026-03-07,Max,Ned,½-½,1200,1200
"""


@pytest.fixture
def panel():
    return widgets.TryReform(history=rk.read_history(GAMES), book=ELO.amend(k=20))


def top_ten(panel):
    [card] = boxes(panel, "top")
    _, *rows = re.findall("<tr>(.*?)</tr>", inside(card, w.HTML)[-1].value)
    return [plain(row) for row in rows]


def by_hand(history, k):
    """Plain Elo: the last ratings, each game's log loss, and each player's change in each month."""
    rating = history.players.set_index("player")["rating"].fillna(1500).astype(float).to_dict()
    losses, months = [], defaultdict(float)
    for day, first, second, score in history.games[["date", "player1", "player2", "result"]].itertuples(index=False):
        expected = 1 / (1 + 10 ** ((rating[second] - rating[first]) / 400))
        losses.append(-score * log(expected) - (1 - score) * log(1 - expected))
        for player, change in ((first, k * (score - expected)), (second, k * (expected - score))):
            rating[player] += change
            months[day.year, day.month, player] += change
    return rating, losses, months


def test_the_cards_count_active_players_alone(panel):
    set_k(panel, 60)
    # A win is worth 30 in place of 10. The draw moves nobody, and the two of 2019 are not counted.
    assert cards(panel) == {
        "Who gains": "6 up, 6 down typically by 20 points",
        "Predictions": "About the same",  # both rules give every game even odds
        "Problems": "Too few games",
        "Jumps in ratings": "200% larger the average holds steady",
    }
    assert headline(panel) == "This change predicts about as well. Ratings jump more."
    assert ratings(panel)["Retired"] == (2410, 2430)


@pytest.mark.parametrize(
    ("k", "swings", "said"),
    [
        (10, "50% smaller", "Ratings jump less."),
        (20.8, "About the same", ""),
        (21.2, "6% larger", "Ratings jump more."),
    ],
)
def test_swings_that_differ_by_under_5_percent_are_about_the_same(panel, k, swings, said):
    assert cards(set_k(panel, k))["Jumps in ratings"] == f"{swings} the average holds steady"
    assert headline(panel) == f"This change predicts about as well. {said}".strip()


def test_a_shift_of_every_rating_moves_the_average(panel):
    set_k(panel, 20, "2026-03-06")
    unfold(panel, "Convert all ratings once")
    fill(panel, "Add to every rating", 100)
    # Ten active players are rated by then, and four come later with ratings of their own: 10 × 100 / 14 = 71.
    assert cards(panel)["Who gains"] == "10 up, 0 down typically by 100 points"
    assert cards(panel)["Jumps in ratings"] == "About the same average rating: +71"


def test_the_top_ten_has_active_players_in_the_reforms_order_and_names_stay_text(panel):
    assert top_ten(set_k(panel, 60)) == [
        "1 <b> 2010 2030",
        "2 Cid 1960 1980 ▲ 1",
        "3 Bob 1990 1970 ▼ 1",
        "4 Eve 1910 1930 ▲ 1",
        "5 Dan 1940 1920 ▼ 1",
        "6 Gus 1860 1880 ▲ 1",
        "7 Fay 1890 1870 ▼ 1",
        "8 Ida 1810 1830 ▲ 1",
        "9 Hal 1840 1820 ▼ 1",
        "10 Kim 1760 1780 ▲ 1",
    ]


def test_a_card_opens_its_tab_and_another_view_takes_the_place_of_the_main_one(panel):
    set_k(panel, 60)
    for title in ("Jumps in ratings", "Who gains"):
        go_to(panel, title)
        [opened] = boxes(panel, "open")
        assert inside(opened, w.Button)[0].description == title
    main = charts(panel)
    unfold(panel, "One player")
    assert boxes(panel, "top") == []
    assert len(charts(panel)) == 1
    assert charts(panel) != main
    one(panel, "One player").value = False
    assert texts_in(boxes(panel, "top")[0])[0] == "The top ten"
    assert charts(panel) == main


def test_the_cards_of_a_halved_k_agree_with_plain_elo():
    history = pool(0)
    panel = set_k(widgets.TryReform(history=history, book=ELO.amend(k=100)), 50)
    shown = cards(panel)
    (old, old_losses, old_months), (new, new_losses, new_months) = (by_hand(history, k) for k in (100, 50))

    changes = [new[player] - old[player] for player in {player for year, _, player in old_months if year == 2025}]
    up, down = sum(change > 0 for change in changes), sum(change < 0 for change in changes)
    assert shown["Who gains"] == f"{up} up, {down} down typically by {median(map(abs, changes)):.0f} points"

    recent = round(0.3 * 0.8 * len(old_losses))  # the latest 30% of the games after the warm-up
    gain = 100 * (1 - sum(new_losses[-recent:]) / sum(old_losses[-recent:]))
    [figure] = re.findall(r"^([\d.]+)% better on recent games", shown["Predictions"])
    assert float(figure) == pytest.approx(gain, abs=0.1)

    before, after = (
        mean(abs(change) for (year, *_), change in months.items() if year > 2021) for months in (old_months, new_months)
    )
    assert (
        shown["Jumps in ratings"] == f"{100 * (1 - after / before):.0f}% smaller average rating: {mean(changes):+.0f}"
    )
    assert headline(panel) == "This change predicts better. Ratings jump less."

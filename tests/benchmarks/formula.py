"""Formula books: beside evalica's plain Elo, and how soon an edit shows."""

import time
from functools import partial
from itertools import count

import numpy as np

import ratingkit as rk
from ratingkit.rules import read_rules
from tests.benchmarks import shapes
from tests.benchmarks.peers import plain_elo
from tests.benchmarks.timing import best, shown, table

FIVE_LINES = """
base = "formula"
values = { new_k = 40 }
tables = { usual_k = [[0, 32], [1600, 24], [2000, 16]] }

[game]
expected = "LOGISTIC(CLAMP(gap, -400, 400))"
k = "IF(games < 30, new_k, LOOKUP(rating, usual_k))"
change = "k * (score - expected)"

[period]
bonus = "IF(played >= 5, 2, 0)"
new_rating = "MAX(100, ROUND(rating + SUM(change) + bonus))"
"""


def run(folder):
    table(["formulas, a million games, CPU", "ours", "peer", "ratio", "goal"], _against_evalica())
    table(["after an edit", "club sample", "a million games"], _edits())


def _against_evalica():
    frame, _ = shapes.games()
    peer = plain_elo(frame)
    plain, events = rk.read_history(frame), rk.read_history(*shapes.games(everything=True))
    ours = rk.replay(plain, "formula").ratings.set_index("player")["rating"]
    assert np.allclose(peer().scores[ours.index], ours, rtol=0, atol=1e-6), "the two must end on equal ratings"
    theirs, five, ks = best(peer, clock=time.process_time), read_rules(FIVE_LINES.encode(), "five.toml"), count(41)

    def row(name, history, book, goal=""):
        seconds = best(lambda: rk.replay(history, book()).ratings, clock=time.process_time)
        return name, shown(seconds), shown(theirs), f"{theirs / seconds:.1f}x faster", goal

    yield row("plain Elo, with a new K", plain, lambda: rk.load_rules("formula").amend(k=next(ks)))
    yield row("five lines, game by game", plain, lambda: five.amend(new_k=next(ks)), "10x")
    yield row("five lines, game by game, in rounds of ten", events, lambda: five.amend(new_k=next(ks)), "10x")
    for period in ("event", "month"):
        yield row(f"five lines, by {period}", events, lambda period=period: five.amend(period=period), "10x")
    for players in (100, 20):
        few = rk.read_history(shapes.games(players=players)[0])
        yield row(f"five lines, game by game, {players} players", few, lambda: five, "10x")
    yield row("`european-go`", events, lambda: "european-go", "10x")
    frame, players = shapes.games(everything=True)
    with_stones = rk.read_history(frame.assign(handicap=frame.index % 4, black_side=1), players)
    yield row("`european-go`, with handicaps", with_stones, lambda: "european-go", "10x")
    yield row("`us-chess`", events, lambda: "us-chess", "6x")
    yield row("`us-chess`, where everybody starts unrated", rk.read_history(frame), lambda: "us-chess", "6x")


def _edits():
    five, numbers = read_rules(FIVE_LINES.encode(), "five.toml"), count(400)

    def edited(history):
        replayed = rk.replay(history, five.amend(expected=f"LOGISTIC(gap, {next(numbers)})"))
        return str(replayed.explain(replayed.ratings["player"][0]))

    histories = rk.sample("club"), rk.read_history(shapes.games()[0])
    yield (
        "a line, to the list and one player's working",
        *(shown(best(partial(edited, history))) for history in histories),
    )

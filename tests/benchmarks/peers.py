"""Beside evalica, pandas and a bare Python."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import evalica
import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

import ratingkit as rk
from tests.benchmarks import shapes
from tests.benchmarks.features import BOOKS
from tests.benchmarks.timing import best, shown, table


def run(folder):
    table(["a million games, 10,000 players", "ours", "peer", "ratio", "goal"], against_evalica())
    table(["task", "ours", "reference", "ratio", "goal"], _others(folder))


def plain_elo(frame):
    """The peer's run on a table of games, ready to be timed."""
    first, second = (frame[side].astype(object) for side in ("player1", "player2"))
    winners = frame["result"].map({1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}).astype(object)
    return partial(evalica.elo, first, second, winners, initial=1500, k=20)


def against_evalica():
    frame, _ = shapes.games()
    peer = plain_elo(frame)
    ours = rk.replay(history := rk.read_history(frame), "elo").ratings.set_index("player")["rating"]
    assert np.allclose(peer().scores[ours.index], ours, rtol=0, atol=1e-6), "the two must end on equal ratings"
    theirs, elo, ks = best(peer), rk.load_rules("elo"), count(21)

    def row(name, action, goal, against=theirs, clock=time.perf_counter):
        seconds = best(action, clock=clock)
        return name, shown(seconds), shown(against), f"{against / seconds:.1f}x faster", f"{goal}x"

    yield row("DataFrame to list, against evalica", lambda: rk.replay(rk.read_history(frame), elo).ratings, 8)
    yield row("replay with a new K", lambda: rk.replay(history, elo.amend(k=next(ks))).ratings, 25)
    cpu = 64 * best(peer, clock=time.process_time)
    yield row(
        "64 values of K with log loss, CPU", lambda: rk.sweep(history, elo, k=range(4, 68)), 150, cpu, time.process_time
    )
    frame, players = shapes.games(everything=True)
    for book in BOOKS:
        read = rk.read_history(shapes.with_knockouts(frame) if book == "league" else frame, players)
        yield row(f"replay under `{book}`", lambda read=read, book=book: rk.replay(read, book).ratings, 10)
    frame, players = shapes.games(everything=True, per_event=20)
    printed = {f"rating{side}": frame[f"player{side}"].map(players.set_index("player")["rating"]) for side in "12"}
    small = rk.read_history(frame.assign(**printed), players)
    for book in ("fide", "glicko2"):
        yield row(f"`{book}`, events of 20, printed ratings", lambda book=book: rk.replay(small, book).ratings, 10)
    with ThreadPoolExecutor(1) as one:
        alone = best(lambda: rk.sweep(read, "fide", k=range(10, 26), executor=one))
    yield row(
        "16 values of K under `fide`, against one core",
        lambda: rk.sweep(read, "fide", k=range(10, 26)),
        "over 1",
        alone,
    )


def _others(folder):
    path = folder / "games.csv"
    shapes.games(name="Иванова Анна {}")[0].to_csv(path, index=False)
    reference = best(
        lambda: (pd.read_csv(path), str(from_bytes(path.read_bytes(), cp_isolation=["utf_8", "cp1251"]).best())),
        clock=time.process_time,
    )
    ours = best(lambda: rk.read_history(path), clock=time.process_time)
    yield (
        "CSV of a million games, CPU, against `read_csv` and decoding",
        shown(ours),
        shown(reference),
        f"{ours / reference:.2f}",
        "at most 2",
    )
    (pgn := folder / "games.pgn").write_text(shapes.pgn(200_000))
    ours = best(lambda: rk.read_history(pgn))
    yield "PGN of 200,000 games of 40 moves", shown(ours), "", f"{200_000 / ours:,.0f} a second", "100,000"
    shapes.games(2000, 100, everything=True)[0].to_csv(path, index=False)

    def python(*arguments):
        return best(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True))

    ours, reference = python("-m", "ratingkit", "rate", path, "--rules", "elo"), python("-c", "import pandas")
    yield (
        "`ratingkit rate` on a club, against `import pandas`",
        shown(ours),
        shown(reference),
        f"{ours / reference:.1f}",
        "at most 4.5",
    )

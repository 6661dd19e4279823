"""The check-up: how long it takes, how often it cries wolf, and how often it finds a fault that was planted."""

import time
from functools import partial

import ratingkit as rk
from ratingkit.study.checkup import Checkup
from tests.benchmarks import shapes
from tests.benchmarks.peers import plain_elo
from tests.benchmarks.timing import best, shown, table
from tests.pools import FAULTS, pool

SEEDS = 40
SIZES = {
    "20 players, 1 year": {"players": 20, "years": 1},
    "20 players": {"players": 20},
    "60 players": {"players": 60},
    "1,000 players": {"players": 1000},
}
RANDOM = {"north_travels": 0.75}
HEALTHY = {
    "random pairings": ({}, "elo"),
    "the north plays three quarters of its games at home": ({"north_travels": 0.25}, "elo"),
    "the winner is named first": ({"first_named": "winner"}, "elo"),
    "the stronger is named first": ({"first_named": "stronger"}, "elo"),
    "home is named first, and is worth nothing": ({"home": 0}, "elo"),
    "unrated founders": ({"rated": False}, "elo"),
    "`fide@2024-03-01`": ({"mean": 1900, "spread": 150, "floor": 1400}, "fide@2024-03-01"),
    "`glicko2`": ({}, "glicko2"),
}
_cpu = partial(best, clock=time.process_time)


def speed(folder):
    table(["task", "CPU time", "evalica's plain runs", "goal"], _times())


def _times():
    club, elo = rk.sample("club"), rk.load_rules("elo")
    yield "check-up, club sample", shown(_cpu(lambda: rk.checkup(club, elo))), "", "under 1 s"
    yield "the same, with remedies and the model", shown(_cpu(lambda: repr(rk.checkup(club, elo)))), "", "under 3 s"
    yield "assessment, club sample", shown(_cpu(lambda: rk.assess(club, elo, elo.amend(k=32)).table)), "", ""
    frame, players = shapes.games()
    peer = _cpu(plain_elo(frame))
    number = players.index
    players = players.assign(region=number % 20, birth_year=1960 + number % 55)
    history = rk.read_history(
        frame.assign(event=frame.index // 50), players.assign(rating=players["rating"].mask(number % 10 == 0))
    )
    for book in ("elo", "fide"):
        seconds = _cpu(lambda book=book: rk.checkup(history, book))
        yield f"check-up, a million games, `{book}`", shown(seconds), f"{seconds / peer:.1f}", "at most 10"


def faults(folder):
    table([f"pools of {SEEDS} with any alarm", *SIZES], _false_alarms())
    table([f"found in {SEEDS} pools", "question", *[*SIZES][2:]], _found())


def _false_alarms():
    for name, (options, book) in HEALTHY.items():
        yield name, *(sum(bool(alarms) for alarms in _alarms(RANDOM | size | options, book)) for size in SIZES.values())


def _found():
    for name, (question, planted) in FAULTS.items():
        counts = (
            sum(question in alarms for alarms in _alarms(size | planted, "elo")) for size in [*SIZES.values()][2:]
        )
        yield name, f"`{question}`", *counts


def _alarms(options, book):
    return [Checkup((rk.replay(pool(seed, **options), book),)).alarms for seed in range(SEEDS)]

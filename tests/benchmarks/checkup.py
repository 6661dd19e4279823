"""The check-up: how long it takes, how often it cries wolf, and how often it finds a fault that was planted."""

import time
from collections import Counter
from functools import partial

import ratingkit as rk
from tests.benchmarks import shapes
from tests.benchmarks.peers import plain_elo
from tests.benchmarks.timing import best, shown, table
from tests.pools import FAULTS, pool

SEEDS = 20
SIZES = {"club, 60": 60, "federation, 1,000": 1000}
STEADY = {"growth": 0, "juniors": 0, "mean": 1500}
HEALTHY = {
    "random pairings": (pool, "elo"),
    "unrated founders": (partial(pool, rated=False), "elo"),
    "five sections": (partial(pool, sections=50), "elo"),
    "`rk.simulate`: Swiss, round robins, knockouts": (lambda seed, size: rk.simulate(size, 5, seed, **STEADY), "elo"),
    "random pairings, `fide@2024-03-01`": (partial(pool, mean=1900, spread=150, floor=1400), "fide@2024-03-01"),
    "random pairings, `glicko2`": (pool, "glicko2"),
}
_cpu = partial(best, clock=time.process_time)


def speed(folder):
    table(["task", "CPU time", "evalica's plain runs", "goal"], _times())


def _times():
    club, elo = rk.sample("club"), rk.load_rules("elo")
    yield "check-up, club sample", shown(_cpu(lambda: rk.checkup(club, elo))), "", "about 1 s"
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
    headings = ["`gaps`, `juniors` or `drift`", "`newcomers`", "`groups`", "`islands`", "`k`"]
    table([f"alarms in {SEEDS} healthy pools", "players", *headings, "`surprise`", "`band_grid`"], _false_alarms())
    table([f"found in {SEEDS} pools", "question", *SIZES], _found())


def _false_alarms():
    for name, (make, book) in HEALTHY.items():
        for label, size in SIZES.items():
            count = Counter()
            for seed in range(SEEDS):
                found = rk.checkup(make(seed, size), book)
                count.update(found.alarms)
                count["any"] += bool({"gaps", "juniors", "drift"} & set(found.alarms))
                count["surprise"] += rk.surprise(found.runs[0]).clear
                count["grid"] += rk.band_grid(found.runs[0]).clear
            counts = (count[key] for key in ("any", "newcomers", "groups", "islands", "k", "surprise", "grid"))
            yield name, label, *counts


def _found():
    for name, (question, planted) in FAULTS.items():
        counts = (
            sum(question in rk.checkup(pool(seed, size, **planted), "elo").alarms for seed in range(SEEDS))
            for size in SIZES.values()
        )
        yield name, f"`{question}`", *counts

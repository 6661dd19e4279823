"""How often studies are `clear` on simulated pools: `python -m tests.study.false_claims [SEEDS]`."""

import sys
from dataclasses import replace
from functools import partial

import ratingkit as rk

STEADY = {"growth": 0, "juniors": 0}
CLOSED = {"newcomers": 0, "leavers": 0}
SIZES = {"club": (100, 3), "federation": (3000, 5)}
STUDIES = {
    "age": partial(rk.surprise, by="age"),
    "activity": partial(rk.surprise, by="activity"),
    "rating": partial(rk.surprise, by="rating"),
    "band_grid": rk.band_grid,
    "calibration": rk.calibration,
}


def closed(size, seed, book="elo", **population):
    return rk.replay(rk.simulate(*SIZES[size], seed, **STEADY, **CLOSED, **population), book)


def with_turnover(size, seed):
    """Newcomers start at 1500, which is their mean strength."""
    return rk.replay(rk.simulate(*SIZES[size], seed, **STEADY, mean=1500), "elo")


def improving_juniors(size, seed):
    return rk.replay(rk.simulate(*SIZES[size], seed, growth=150, juniors=0.5, mean=1500), "elo")


def underrated_newcomers(size, seed):
    return rk.replay(rk.simulate(*SIZES[size], seed, **STEADY, newcomers=0.2, mean=1800), "elo")


def stretched(size, seed):
    """The starting list has every gap 1.8 times too wide."""
    read = rk.simulate(*SIZES[size], seed, **STEADY, **CLOSED)
    listed = read.listed.assign(rating=1800 + 1.8 * (read.listed["rating"] - 1800))
    return rk.replay(replace(read, listed=listed), "elo")


POOLS = {
    "healthy, closed": closed,
    "healthy, with turnover": with_turnover,
    "healthy, founders unrated": partial(closed, rated=False),
    "healthy, under fide": partial(closed, book="fide", begin="2026-01-01", mean=2000, curve="fide-table"),
    "healthy, under glicko2": partial(closed, book="glicko2"),
    "juniors gain 150 a year": improving_juniors,
    "newcomers 300 low": underrated_newcomers,
    "scale stretched 1.8 times": stretched,
}


def claims(pool, size, seeds, studies=tuple(STUDIES)):
    """In how many of the seeds each study is clear."""
    found = [[STUDIES[name](run).clear for name in studies] for run in (pool(size, seed) for seed in seeds)]
    return dict(zip(studies, map(sum, zip(*found, strict=True)), strict=True))


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 20
    print("| pool | size |", " | ".join(STUDIES), "|")
    for size in SIZES:
        for name, pool in POOLS.items():
            cells = claims(pool, size, range(1, count + 1)).values()
            print(f"| {name} | {size} |", " | ".join(map(str, cells)), "|", flush=True)

"""Invented pools, healthy or with one planted fault. They share no code with the package's own simulation."""

import numpy as np
import pandas as pd

import ratingkit as rk

FAULTS = {
    "juniors": ("juniors", {"growth": 100}),
    "newcomers": ("newcomers", {"newcomers_over": 300}),
    "stretched": ("gaps", {"stretch": 1.8}),
    "region": ("groups", {"north_under": 250}),
    "home": ("advantage", {"home": 60}),
    "deflation": ("drift", {"growth": 100}),
    "islands": ("islands", {"north_travels": 0.01}),
}
"""Each planted fault: the question that has to find it, and its size."""
DEFLATING = {
    "floor": 1000,
    "mean": 1750,
    "spread": 250,
    "years": 9,
    "turnover": 0.15,
    "young": 0.6,
    "juniors_under": 450,
    "growth": 120,
    "sections": 150,
}
"""As in chess before 2024: many juniors enter low and improve. Those who take it to FIDE's rules begin in 2018."""


def pool(
    seed, players=60, *, years=5, mean=1500, spread=200, turnover=0.1, young=0.25, growth=0, juniors_under=0,
    newcomers_over=0, stretch=1, north_under=0, north_travels=0.25, sections=0, rated=True, floor=0, begin=2021,
    home=None, first_named=None,
):  # fmt: skip
    """Everybody plays three games a month. Each year the share `turnover` leave, and as many arrive.

    With `sections`, they play in five halls by strength, give or take so many points. Otherwise
    a quarter live in the north, and play a quarter of their games elsewhere. Juniors are 10 to 13 when they come.
    With `home`, the headings say who is at home, and that is worth so many points. `first_named` may be "winner" or
    "stronger", for a club that lists its games so.
    """
    random, leaving = np.random.default_rng(seed), round(players * turnover)
    joined = np.r_[np.zeros(players, int), 6 + 12 * np.repeat(np.arange(years), leaving)]
    count, founder = len(joined), joined == 0
    junior = random.random(count) < np.where(founder, min(young, 0.25), young)
    born = begin + joined // 12 - np.where(junior, random.integers(10, 14, count), random.integers(20, 60, count))
    north = np.arange(count) % 4 == 0
    first = random.normal(mean, spread, count) + newcomers_over * ~founder - juniors_under * junior
    listed = mean + stretch * (first + random.normal(0, 50, count) - mean) - north_under * north
    active, rounds = np.flatnonzero(founder), []
    for month in range(12 * years):
        if (joined == month).any() and month:
            active = np.r_[random.permutation(active)[leaving:], np.flatnonzero(joined == month)]
        strength = first + growth * junior * np.clip((month - joined) / 12, 0, 18 - (begin + joined // 12 - born))
        for turn in range(3):
            order = active[np.argsort(random.normal(strength[active], sections))]
            if sections:
                halls = [random.permutation(hall) for hall in np.array_split(order, 5)]
            else:
                order = random.permutation(active)
                away = random.random(len(order)) < north_travels * 4 / 3
                halls = [order[away], order[~away & north[order]], order[~away & ~north[order]]]
            one, other = np.concatenate([hall[: len(hall) // 2 * 2] for hall in halls]).reshape(-1, 2).T
            expected = 1 / (1 + 10 ** ((strength[other] - strength[one] - (home or 0)) / 400))
            drawn, roll = 0.25 * np.minimum(expected, 1 - expected), random.random(len(one))
            result = 0.5 * (roll < expected - drawn) + 0.5 * (roll < expected + drawn)
            turned = {"winner": result == 0, "stronger": strength[one] < strength[other]}.get(first_named, False)
            one, other = np.where(turned, other, one), np.where(turned, one, other)
            result = np.where(turned, 1 - result, result)
            day = np.datetime64(f"{begin}-01") + month + np.timedelta64(3 + 7 * turn, "D")
            rounds.append((np.full(len(one), day), np.full(len(one), 3 * month + turn), one, other, result))
    day, event, one, other, result = map(np.concatenate, zip(*rounds, strict=True))
    names = np.array([f"Invented {number + 1}" for number in range(count)])
    games = {"date": day, "event": np.char.add("Evening ", event.astype(str)), "result": result}
    people = {
        "player": names,
        "rating": np.where(founder & rated, listed.round().clip(min=floor), np.nan),
        "birth_year": born,
    }
    sides = ("player1", "player2") if home is None else ("home", "away")
    return rk.read_history(
        pd.DataFrame(games | dict(zip(sides, (names[one], names[other]), strict=True))),
        pd.DataFrame(people).assign(region=np.where(north, "North", "South")),
    )

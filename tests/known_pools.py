"""Invented pools whose true strengths are known, for checking the statistical model's ranges of rank."""

import numpy as np
import pandas as pd

import ratingkit as rk

PAIRINGS = ("random", "sections", "divisions", "regions")


def known_pool(seed, pairing="random", players=60, *, wander=0, travel=0.05, rounds=108):
    """Return the games of three years, in which everybody begins unrated, and each player's strength at the end.

    Sections are five halls by strength, give or take 150 points, drawn anew for each round. Divisions are drawn in
    the same way, but only once in 18 rounds. The four regions differ in strength, and their players are away for the
    share `travel` of their games. Strengths change by about `wander` points a year.
    """
    random = np.random.default_rng(seed)
    region = np.arange(players) % 4
    strength = random.normal(1500, 200, players) + (pairing == "regions") * random.normal(0, 100, 4)[region]
    names = np.array([f"Invented {number + 1}" for number in range(players)])
    halls, games = [np.arange(players)], []
    for turn in range(rounds):
        strength = strength + random.normal(0, wander / 6, players)
        if pairing == "sections" or (pairing == "divisions" and turn % 18 == 0):
            halls = np.array_split(np.argsort(random.normal(strength, 150)), 5)
        elif pairing == "regions":
            place = np.where(random.random(players) < travel, 4, region)
            halls = [np.flatnonzero(place == hall) for hall in range(5)]
        one, other = np.concatenate([random.permutation(hall)[: len(hall) // 2 * 2] for hall in halls]).reshape(-1, 2).T
        won = random.random(len(one)) < 1 / (1 + 10 ** ((strength[other] - strength[one]) / 400))
        games.append((np.full(len(one), np.datetime64("2023-01-01") + 10 * turn), names[one], names[other], 1.0 * won))
    columns = dict(
        zip(("date", "player1", "player2", "result"), map(np.concatenate, zip(*games, strict=True)), strict=True)
    )
    return pd.DataFrame(columns), pd.Series(strength, names)


def coverage(seeds, pairing, players=60, **options):
    """Return the share of ranges that hold the true rank, their mean width, and the share of leaders with one."""
    tables = []
    for seed in seeds:
        games, strength = known_pool(seed, pairing, players, **options)
        leaders = rk.benchmark(rk.read_history(games), "elo").players
        tables.append(leaders.assign(truth=leaders["player"].map(strength.rank(ascending=False))))
    leaders = pd.concat(tables)
    ranged = leaders.dropna()
    covered = ranged["truth"].between(ranged["rank_low"], ranged["rank_high"])
    return covered.mean(), (ranged["rank_high"] - ranged["rank_low"] + 1).mean(), len(ranged) / len(leaders)

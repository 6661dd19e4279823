"""The figures behind the lessons of How Elo works."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.engine.run import replay
from ratingkit.engine.study import Study
from ratingkit.history import History, read_history
from ratingkit.rules import load_rules
from ratingkit.text.language import Text, msg

GAMES = 300
_GAPS = np.arange(-800, 801, 10)
_GAP = msg("Rating gap, points")


def _lines(title: Text, finding: Text, columns: dict[Any, Any], axes: tuple[Text, Text], marks: Any = ()) -> Study:
    return Study("lines", title, finding, pd.DataFrame(columns), {"axes": axes, "marks": marks})


def curve(gap: float, scale: float) -> Study:
    expected = formulas.logistic(gap, scale)
    finding = msg(
        "At a gap of {gap:+}, a player expects {percent:.0f} points from 100 games. "
        "A gap of {scale} means odds of 10 to 1.",
        gap=gap,
        percent=100 * expected,
        scale=scale,
    )
    columns = {"gap": _GAPS, "expected": formulas.logistic(_GAPS, scale)}
    return _lines(
        msg("The expected score by the gap"),
        finding,
        columns,
        (_GAP, msg("Expected score")),
        [(gap, expected, msg("This gap"))],
    )


def one_game(own: float, other: float, k: float, score: float) -> Study:
    change = formulas.elo_change(k, score, formulas.logistic(own - other))
    table = pd.DataFrame(
        {
            "player": [str(msg("First player")), str(msg("Second player"))],
            "before": [own, other],
            "change": [change, -change],
        }
    )
    finding = msg(
        "The first player's rating changes by {change:+.2f}, and the second's by exactly the opposite.", change=change
    )
    return Study("", msg("One game, for both sides"), finding, table.assign(after=table["before"] + table["change"]))


def draw(gap: float, k: float) -> Study:
    names = {1: msg("Win"), 0.5: msg("Draw"), 0: msg("Loss")}
    columns: dict[Any, Any] = {
        "gap": _GAPS,
        **{name: formulas.elo_change(k, score, formulas.logistic(_GAPS)) for score, name in names.items()},
    }
    change = formulas.elo_change(k, 0.5, formulas.logistic(gap))
    finding = msg(
        "A draw is worth {change:+.1f} here: it gains whenever less than half a point was expected.", change=change
    )
    return _lines(
        msg("What each result is worth"),
        finding,
        columns,
        (_GAP, msg("Change, points")),
        [(gap, change, msg("This gap"))],
    )


@lru_cache(8)
def _matches(strengths: tuple[float, ...], rounds: int) -> History:
    """Everybody of these strengths plays a game a round, against a random other, from a rating of 1500."""
    random = np.random.default_rng(1)
    pairs = np.concatenate([random.permutation(len(strengths)) for _ in range(rounds)]).reshape(-1, 2)
    won = random.random(len(pairs)) < formulas.logistic(np.subtract(*np.array(strengths)[pairs].T))
    names = np.array([f"{number}" for number in range(len(strengths))])
    return read_history(
        pd.DataFrame({"player1": names[pairs[:, 0]], "player2": names[pairs[:, 1]], "result": won * 1.0})
    )


def _path(history: History, k: float, player: int) -> Any:
    ledger = replay(history, load_rules("elo").amend(k=k)).ledger
    return np.r_[1500, ledger["rating"][ledger["player"] == str(player)]]


def speed_and_noise(k: float) -> Study:
    history = _matches((1800.0, *[1490.0] * 29), GAMES)
    path = _path(history, k, 0)
    reached = np.flatnonzero(path >= 1750)
    finding = msg(
        "With K = {k}, games to come within 50 of the truth: {games}. Later the rating wanders by about {noise:.0f}.",
        k=k,
        games=int(reached[0]) if len(reached) else msg("over {n}", n=GAMES),
        noise=path[GAMES // 2 :].std(),
    )
    columns: dict[Any, Any] = {
        "games": np.arange(GAMES + 1),
        "K = 10": _path(history, 10, 0),
        msg("Your K"): path,
        msg("True strength"): 1800,
    }
    return _lines(msg("A newcomer of strength 1800"), finding, columns, (msg("Games"), msg("Rating, points")))


def hidden_strength(games: int, k: float) -> Study:
    strengths = (1800.0, 1600.0, 1400.0, 1200.0)
    paths = [_path(_matches(strengths, GAMES), k, player) for player in range(len(strengths))]
    shown = np.arange(GAMES + 1) <= games
    columns: dict[Any, Any] = {
        "games": np.arange(GAMES + 1),
        **{msg("Strength {n}", n=s): np.where(shown, path, np.nan) for s, path in zip(strengths, paths, strict=True)},
    }
    error = np.mean([abs(path[games] - strength) for path, strength in zip(paths, strengths, strict=True)])
    finding = msg(
        "Games played by each: {games}. The ratings are on average {error:.0f} from the hidden strengths.",
        games=games,
        error=error,
    )
    study = _lines(msg("Ratings find a hidden strength"), finding, columns, (msg("Games"), msg("Rating, points")))
    return Study(study.kind, study.title, finding, study.table, {**study.facts, "ranges": ([0, GAMES], [1050, 1950])})


def order(wins: int, k: float) -> Study:
    """The same wins and losses between two players of 1500, in two orders, and as one period."""
    results, elo = [1] * wins + [0] * wins, load_rules("elo").amend(k=k)
    columns: dict[Any, Any] = {"games": np.arange(2 * wins + 1)}
    ways = (
        (msg("Wins first"), results, "game"),
        (msg("Losses first"), results[::-1], "game"),
        (msg("One period"), results, "event"),
    )
    for name, scores, period in ways:
        ledger = replay(
            read_history(pd.DataFrame({"player1": "A", "player2": "B", "result": scores})), elo.amend(period=period)
        ).ledger
        columns[name] = np.r_[1500, ledger["rating"][ledger["player"] == "A"]]
    ends = [columns[name][-1] for name, _, _ in ways]
    finding = msg(
        "Wins first ends on {a:.1f}, losses first on {b:.1f}, and as one period on {c:.1f}: later games weigh more.",
        a=ends[0],
        b=ends[1],
        c=ends[2],
    )
    return _lines(msg("The same results in another order"), finding, columns, (msg("Games"), msg("Rating, points")))


def leak(k_new: float, k: float, score: float) -> Study:
    expected = formulas.logistic(0)
    changes = formulas.elo_change(np.array([k_new, k]), np.array([score, 1 - score]), expected)
    table = pd.DataFrame(
        {"player": [str(msg("Newcomer")), str(msg("Veteran")), str(msg("Total"))], "change": [*changes, changes.sum()]}
    )
    finding = msg(
        "The list as a whole changes by {change:+.1f}. "
        "Points also leave with every player who quits above their start.",
        change=changes.sum(),
    )
    return Study("", msg("Why points leak"), finding, table)

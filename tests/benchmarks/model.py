"""The statistical model of `rk.benchmark`: beside tuned Elo, `openskill` and `whr`, and its ranges of rank."""

import time
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import whr
from openskill.models import PlackettLuce
from scipy import optimize, special

import ratingkit as rk
from tests.benchmarks import shapes
from tests.benchmarks.timing import cpu, once, shown, table
from tests.known_pools import PAIRINGS, coverage

DATA = Path(__file__).parents[3] / "shared" / "data"
TEAM_SPORTS = {
    "German football": "germany/games.csv",
    "internationals": "football/results.csv",
    "NFL": "nfl/nfl_games.csv",
}
PEERS_GAMES = 68_000
"""`whr` would take too long on all the tennis."""


def run(_):
    if DATA.is_dir():
        table(["results", "games", "change of log loss against tuned Elo, %", "CPU"], _against_elo())
        table([f"the first {PEERS_GAMES:,} tennis matches", "change against tuned Elo, %", "CPU"], _against_peers())
    table(["invented results", "CPU", "and for the order at the top"], _speeds())
    table(["players", "wander, points a year", *PAIRINGS], _coverages())


def tennis(folder):
    return rk.read_history(pd.read_csv(folder / "tennis/games.zip"), folder / "tennis/players.csv")


def tuned_elo(history, *keys):
    return rk.tune(history, "elo", "k", *keys).facts["book"]


def _against_elo():
    def row(name, history, book, **options):
        action = partial(rk.benchmark, history, book, **options)
        change = "{:.1f} ({:.1f} to {:.1f})".format(*action().estimate)
        return name, f"{len(history.games):,}", change, shown(cpu(action))

    history = tennis(DATA)
    book = tuned_elo(history)
    yield row("men's tennis", history, book)
    yield row("the same, by surface", history, book, by="surface")
    for name, path in TEAM_SPORTS.items():
        history = rk.read_history(DATA / path)
        yield row(name, history, tuned_elo(history, "advantage"), advantage=True)


def _against_peers():
    """The winner is always named first, so a game's log loss is that of a win."""
    history = tennis(DATA).only(np.arange(PEERS_GAMES))
    book = tuned_elo(history)
    start, late = int(0.2 * PEERS_GAMES), int(0.7 * PEERS_GAMES)
    elo_loss = -np.log(rk.replay(history, book).marks.forecast[late:]).mean()
    games = list(zip(history.games["player1"], history.games["player2"], history.days.tolist(), strict=True))

    def calibrated(odds):
        """A peer gets the factor on its log odds that suits the earlier games. Return their loss, and the factor."""
        best = optimize.minimize_scalar(lambda factor: np.logaddexp(0, -factor * odds[start:late]).mean())
        return best.fun, best.x

    def row(name, forecasts, seconds):
        return name, f"{100 * (-np.log(forecasts[late:]).mean() / elo_loss - 1):.1f}", shown(seconds)

    for name, read in ("ours", history), ("ours, without ages", rk.read_history(history.games)):
        action = partial(rk.benchmark, read, book)
        yield row(f"{name}, fitting included", action().forecasts, cpu(action))
    for name, peer, settings in (
        ("`openskill`, one run of the best of 9 settings", _openskill, list(product((4, 6, 9), (0.1, 0.25, 0.5)))),
        ("`whr`, refitted weekly, one run of the best of 3", _whr, [(5,), (14,), (40,)]),
    ):
        runs = [_timed(partial(peer, games, *setting)) for setting in settings]
        odds, seconds = min(runs, key=lambda run: calibrated(run[0])[0])
        yield row(name, special.expit(calibrated(odds)[1] * odds), seconds)


def _timed(action):
    start = time.process_time()
    return action(), time.process_time() - start


def _openskill(games, beta, tau):
    model = PlackettLuce(beta=beta, tau=tau)
    ratings, forecasts = defaultdict(model.rating), []
    for winner, loser, _ in games:
        teams = [[ratings[winner]], [ratings[loser]]]
        forecasts.append(model.predict_win(teams)[0])
        [ratings[winner]], [ratings[loser]] = model.rate(teams)
    return special.logit(np.clip(forecasts, 1e-6, 1 - 1e-6))


def _whr(games, daily_variance):
    model = whr.Base(config={"w2": daily_variance})
    ratings, gaps = defaultdict(float), []
    frame = pd.DataFrame(games, columns=["winner", "loser", "day"])
    for _, week in frame.groupby(frame["day"] // 7):
        for winner, loser, day in week.itertuples(index=False):
            gaps.append(ratings[winner] - ratings[loser])
            model.create_game(winner, loser, "B", day, 0)
        model.iterate(1)
        ratings |= {player: model.ratings_for_player(player)[-1][1] for player in {*week["winner"], *week["loser"]}}
    return np.array(gaps) * np.log(10) / 400


def _speeds():
    for name, history in (
        ("the `club` sample", rk.sample("club")),
        ("a million games", rk.read_history(*shapes.games())),
    ):
        action = partial(rk.benchmark, history, "elo")
        seconds, study = cpu(action), action()
        yield name, shown(seconds), shown(once(lambda study=study: study.order, time.process_time))


def _coverages():
    for (players, pools), wander in product(((60, 40), (300, 20)), (0, 60)):
        shares = (coverage(range(100, 100 + pools), pairing, players, wander=wander) for pairing in PAIRINGS)
        yield players, wander, *(f"{covered:.0%}, {width:.0f} places wide" for covered, width, _ in shares)

"""How long a list's website takes to write, and how large it is."""

from functools import partial

import ratingkit as rk
from tests.benchmarks import shapes
from tests.benchmarks.timing import once, shown, table


def run(folder):
    table(["website", "time", "files", "largest file", "all"], _rows(folder))


def _rows(folder):
    rk.publish(rk.replay(rk.sample("hand"), "elo"), folder / "first")
    histories = {
        "the club sample": rk.sample("club"),
        "20,000 players, 200,000 games": rk.read_history(*shapes.games(200_000, 20_000)),
    }
    for name, history in histories.items():
        seconds = once(partial(rk.publish, rk.replay(history, "elo"), folder / name))
        sizes = [path.stat().st_size for path in (folder / name).rglob("*.*")]
        yield name, shown(seconds), f"{len(sizes):,}", f"{max(sizes) / 1e3:.0f} KB", f"{sum(sizes) / 1e6:.0f} MB"

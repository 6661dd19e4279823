"""Every feature, on every shape, and how each grows."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace
from functools import partial
from itertools import count

import ratingkit as rk
from ratingkit.io.writers.trf import trf_text
from tests.benchmarks import shapes
from tests.benchmarks.timing import best, once, shown, table

ELO = rk.load_rules("elo")
NUMBERS = count()
BOOKS = [name for name in rk.BOOKS if not rk.load_rules(name).formula_rules]
"""Those written as formulas have a part of their own."""


def features(folder, **shape):
    """Each feature as an action. A replay is timed on a history that has derived nothing yet."""
    frame, players = shapes.games(**shape, everything=True)
    history = rk.read_history(frame, players)
    path, approved = history.save(folder / "games.csv"), folder / f"{next(NUMBERS)}.zip"
    run, reform = partial(rk.replay, history, ELO), ELO.amend(k=30)
    name, official = players["player"][0], run().ratings
    rk.approve(run(), "Commission", approved)
    return {
        "read a DataFrame": lambda: rk.read_history(frame, players),
        "read CSV": lambda: rk.read_history(path),
        "reading notes": lambda: replace(history).notes,
        **{f"first replay, `{book}`": lambda book=book: rk.replay(replace(history), book).ratings for book in BOOKS},
        "ledger": lambda: run().ledger,
        "explanation": lambda: str(run().explain(name)),
        "compare": lambda: rk.compare(history, ELO, reform).by(),
        "forecast interval": lambda: rk.compare(history, ELO, reform).forecast,
        "balance": lambda: rk.balance(run()),
        "levels": lambda: rk.levels(run()),
        "calibration": lambda: rk.calibration(run()),
        "sweep of 64": lambda: rk.sweep(history, ELO, k=range(4, 68)),
        "tune K": lambda: rk.tune(history, ELO),
        "reconcile": lambda: rk.reconcile(history, ELO, official),
        "corrections": lambda: rk.corrections(history, history.only(slice(1, None)), ELO),
        "chart": lambda: rk.chart(rk.compare(history, ELO, reform)),
        "approve": lambda: rk.approve(run(), "Commission", folder / f"{next(NUMBERS)}.zip"),
        "verify": lambda: rk.verify(approved),
    }


def run(folder):
    for action in features(folder, **shapes.SHAPES["club"]).values():
        action()
    times = {
        name: {feature: once(action) for feature, action in features(folder, **shape).items()}
        for name, shape in shapes.SHAPES.items()
    }
    table(
        ["feature", *times],
        ([feature, *(shown(by_feature[feature]) for by_feature in times.values())] for feature in times["club"]),
    )


def growth(folder):
    def measured(games):
        found = {}
        for feature, action in features(folder, count=games, players=games // 100).items():
            seconds = best(action, 3)
            tracemalloc.start()
            action()
            found[feature] = seconds, tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return found

    small, large = measured(100_000), measured(1_000_000)
    rows = ([name, *(f"{b / a:.1f}x" for a, b in zip(small[name], large[name], strict=True))] for name in small)
    table(["from 100,000 games to a million", "time (goal 15x)", "memory (goal 12x)"], rows)


def papers(folder):
    """The other readers, the reports and the simulations, at the sizes at which they are used."""
    frame, players = shapes.games(5000, 1000, everything=True)
    run = rk.replay(rk.read_history(frame, players), ELO)
    approval = rk.approve(run, "Commission", folder / "list.zip")
    book = rk.read_history(shapes.games(100_000, 2000, everything=True)[0]).save(folder / "games.xlsx")
    trf = trf_text(rk.read_history(shapes.games(5000, 2000, per_event=5000, everything=True)[0]))
    grid = "\n".join(
        ";".join(
            [
                (row and str(row)) or "No",
                (row and f"P{row}") or "Name",
                *("=" if row else str(n) for n in range(1, 101)),
            ]
        )
        for row in range(101)
    )
    listed = "ID Number      Name                Fed SRtng SK RRtng Rk B-day\n" + "".join(
        f"{n + 1:<15}Player {n:<13}RUS 2000  20 1900  20 1990\n" for n in range(500_000)
    )
    command = [sys.executable, "-m", "ratingkit"]
    actions = {
        **{
            f"report for 1,000 players, {kind}": partial(rk.report, approval, folder / f"list.{kind}")
            for kind in ("pdf", "docx", "html", "xlsx")
        },
        "read XLSX, 100,000 games": partial(rk.read_history, book),
        "read TRF, 2,000 players": partial(rk.read_history, trf),
        "read a grid of 100 players": partial(rk.read_history, grid),
        "read FIDE's list, 500,000 players": partial(rk.read_history, None, listed),
        "simulate 10,000 players for 5 years": partial(rk.simulate, 10_000),
        "trial of 20 runs": partial(rk.trial, ELO),
        "a table's origin": partial(rk.table_origin, "fide-table"),
    }
    rk.read_history(shapes.games(everything=True)[0]).save(million := folder / "million.csv")
    for name, arguments in {
        "verify, 1,000 players": ["verify", folder / "list.zip"],
        "report, 1,000 players, pdf": ["report", folder / "list.zip", "--out", folder / "list.pdf"],
        "rate, a million games": ["rate", million, "--rules", "elo"],
        "explain, a million games": ["explain", "Player 1", million, "--rules", "elo"],
        "convert, a million games": ["convert", million, "--out", folder / "again.csv"],
    }.items():
        actions[f"command: {name}"] = partial(subprocess.run, [*command, *arguments], check=True, capture_output=True)
    # Each is timed once: typst would remember a second report.
    table(["task", "time"], ([name, shown(once(action))] for name, action in actions.items()))


SCALE = """
import resource, sys, time, ratingkit as rk
start = time.perf_counter()
history = rk.read_history(sys.argv[1], sys.argv[2])
read = time.perf_counter()
run = rk.replay(history, "fide")
run.ratings
replayed = time.perf_counter()
str(run.explain("Player 1"))
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(read - start, replayed - read, time.perf_counter() - replayed, peak * 1024 / 1e9)
"""


def scale(folder):
    """Linux only: the peak is read from /proc."""
    from ratingkit.io.writers.tables import csv_bytes

    frame, players = shapes.games(30_000_000, 1_000_000, everything=True)
    for name, contents in (("games", frame.drop(columns=["score1", "score2"])), ("players", players)):
        (folder / f"{name}.csv").write_bytes(csv_bytes(contents))
    del frame
    *times, peak = map(
        float,
        subprocess.check_output([sys.executable, "-c", SCALE, folder / "games.csv", folder / "players.csv"]).split(),
    )
    table(
        [
            "30 million games, a million players, `fide`",
            "read CSV",
            "replay",
            "one explanation",
            "peak memory (goal 8 GB)",
        ],
        [[f"a CSV of {(folder / 'games.csv').stat().st_size / 1e9:.1f} GB", *map(shown, times), f"{peak:.1f} GB"]],
    )

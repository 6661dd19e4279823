"""A register's work, month after month and on a million games."""

import os
import subprocess
import sys
import time
from datetime import timedelta
from unittest.mock import patch

import ratingkit as rk
from ratingkit import widgets
from tests.benchmarks import shapes
from tests.benchmarks.timing import best, once, shown, table

MONTHS = 60


def run(folder):
    _months(folder / "warm", shapes.games(200, 20, days=59, everything=True)[0])
    monthly = _months(folder / "monthly", shapes.games(30_000, 500, days=1825, everything=True)[0])
    million = _months(folder / "million", shapes.games(everything=True)[0], at_once=True)
    table(
        ["a register, CPU", "500 games, the first month", f"the {MONTHS}th month", "a month after a million games"],
        ([step, shown(monthly[0][step]), shown(monthly[-1][step]), shown(million[-1][step])] for step in million[-1]),
    )
    _ten_years(folder / "workspace/results/Club")
    _clicks(folder / "workspace")


def _ten_years(folder):
    """A club of 300 with 250 games a month, and a list approved for each month."""
    _months(folder, shapes.games(30_000, 300, days=3652, everything=True)[0])
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    results = sum(path.stat().st_size for path in folder.glob("*.csv"))
    listing = "import sys, time, ratingkit as rk; Register = rk.Register; began = time.perf_counter(); "
    listing += "repr(Register(sys.argv[1]).approvals); print(time.perf_counter() - began)"
    seconds = float(subprocess.run([sys.executable, "-c", listing, folder], capture_output=True, check=True).stdout)
    row = [len(rk.Register(folder).approvals), f"{results / 1e6:.1f} MB", f"{size / 1e6:.1f} MB", shown(seconds)]
    table(
        ["ten years of a club: approvals", "its results", "its folder", "listing the approvals, in a new process"],
        [row],
    )


def _clicks(workspace):
    """What a click costs in the workspace's one club."""
    with patch.dict(os.environ, RATINGKIT_WORKSPACE=str(workspace)):
        pages = widgets.Start(), widgets.RateAndReconcile(), widgets.ApproveAndReport()
        assert all(page.register.writable for page in pages)
        table(
            ["drawing a page of it again", "time"], ([type(page).__name__, shown(best(page.redraw))] for page in pages)
        )


def _cpu(action):
    return once(action, time.process_time)


def _months(folder, games, at_once=False):
    """Each step's time in each month. With `at_once`, all the months but the last come as one file."""
    month = games["date"].dt.to_period("M")
    files = games.groupby(month == month.max() if at_once else month)
    return [
        _month(folder, f"{number}.csv", file_games, timed=number in (0, len(files) - 1))
        for number, (_, file_games) in enumerate(files)
    ]


def _month(folder, name, games, timed):
    register, file = rk.Register(folder), rk.history.Upload(name, games.to_csv(index=False).encode())
    steps = {"add a file": lambda: register.add(file)}
    if timed:
        steps |= {
            "open": lambda: rk.Register(folder).history,
            "open again": lambda: rk.Register(folder).history,
            "changes": register.changes,
            "adopt": lambda: register.adopt(register.rules.amend(k=24, effective=_next_year(games))),
        }
    steps["approve"] = lambda: register.approve("Commission", confirm=True)
    return {step: _cpu(action) for step, action in steps.items()}


def _next_year(games):
    return games["date"].max().date() + timedelta(365)

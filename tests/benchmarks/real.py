"""A commission's whole journey on real results, and on ten times as many: in Python, by command, and on the pages."""

import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

import ratingkit as rk
from tests.benchmarks.pages import PAUSE_MS
from tests.benchmarks.timing import once, shown, table
from tests.browsing import Visitor, launched, served

DATA = Path(__file__).parents[3] / "shared/data"
FILES = {"Germany": "germany/games.csv", "tennis": "tennis/games.zip"}
NAME_COLUMNS = ("home_team", "away_team", "winner", "loser", "event")
PAGES = ("Start", "Rate and reconcile", "Is our rating healthy", "Try a reform", "Choose K", "Simulate")
PAGES += ("Approve and report",)
MOST_PUBLISHED = 100_000
"""A list of more games is not printed or published here. The parts `goals` and `website` time large ones."""


def run(folder):
    if not DATA.is_dir():
        print("The real results of ../shared/data are not here.")
        return
    in_python(rk.sample("club").save(folder / "warm.csv"))
    for (name, source), copies in product(FILES.items(), (1, 10)):
        file = _copies(DATA / source, copies, folder / f"{name}{copies}")
        times = (step for journey in (in_python, by_command, on_pages) for step in journey(file).items())
        table([f"{name} × {copies}", "time"], ((step, shown(seconds)) for step, seconds in times))


def _copies(source, copies, folder):
    """Write the games several times over, each time between other players."""
    games = pd.read_csv(source)
    names = games.columns.intersection(NAME_COLUMNS)
    suffixes = ["", *(f" {letter}" for letter in "BCDEFGHIJ")][:copies]
    parts = [games.assign(**{name: games[name] + suffix for name in names}) for suffix in suffixes]
    folder.mkdir()
    pd.concat(parts).sort_values("date", kind="stable").to_csv(folder / "games.csv", index=False)
    return folder / "games.csv"


def in_python(file):
    club, folder = rk.Register(file.parent / "workspace/results/Club"), file.parent
    times = {"add the file": once(partial(club.add, file))}
    history, rules = club.history, club.rules
    reform = rules.amend(k=32)
    steps = {
        "check-up, with remedies": lambda: repr(rk.checkup(history, rules)),
        "benchmark": lambda: repr(rk.benchmark(history, rules)),
        "assess a reform": lambda: repr(rk.assess(history, rules, reform)),
        "simulate it for this club": lambda: repr(rk.trial(rules, reform, like=history)),
        "approve the proposal": lambda: rk.approve(rk.assess(history, rules, reform), "Us", folder / "proposal.zip"),
        "print the proposal": lambda: rk.report(folder / "proposal.zip", folder / "proposal.pdf"),
        "approve the list": lambda: club.approve("Us", confirm=True),
    }
    if len(history.games) <= MOST_PUBLISHED:
        steps["print the list"] = lambda: rk.report(club.approvals[-1], folder / "list.pdf")
        steps["publish the list"] = lambda: rk.publish(club.approvals[-1], folder / "site")
    return times | {step: once(action) for step, action in steps.items()}


def by_command(file):
    given, approval = (file, "--rules", "elo"), file.with_name("list.zip")
    commands = [
        ("rate", *given),
        ("checkup", *given),
        ("compare", *given, "--set", "k=32"),
        ("approve", *given, "--by", "Us", "--out", approval),
        ("verify", approval),
    ]
    call = partial(subprocess.run, check=True, capture_output=True)
    return {
        f"`{command[0]}`": once(partial(call, [sys.executable, "-m", "ratingkit", *command])) for command in commands
    }


def on_pages(file):
    with served("app", file.parent / "workspace") as address, sync_playwright() as playwright:
        user = Visitor(launched(playwright), address)
        user.context.set_default_timeout(0)
        times = {}
        for page in PAGES:
            user.page.wait_for_timeout(PAUSE_MS)
            times[f"page: {page}"] = once(partial(user.open, page, club="results/Club")) + once(user.settle)
    return times

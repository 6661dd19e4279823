"""The headline goals, each beside its reference, in one run of a few minutes."""

import shutil
import subprocess
import sys
import time
from functools import partial
from itertools import count

import ratingkit as rk
from tests.benchmarks import files, pages, peers, shapes
from tests.benchmarks.timing import against, best, cpu, once, shown, table

HEADINGS = ["ours", "reference", "ratio", "goal"]
REPORT = """
import sys, time, ratingkit as rk
from tests.benchmarks import shapes
path, players = sys.argv[1], int(sys.argv[2])
given = shapes.games(5 * players, players, everything=True, name="Иванова Анна {}") if players else ()
run = rk.replay(rk.read_history(*given) if given else rk.sample("club"), "elo")
start = time.process_time()
rk.report(run, path)
print(time.process_time() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def run(folder):
    table(["a million games, 10,000 players", *HEADINGS], peers.against_evalica())
    table(["waits", *HEADINGS], _waits(folder))
    table(["growth, CPU", *HEADINGS], _growth(folder))
    table(["a list's report", "CPU", "peak memory", "file", "goal"], _reports(folder))
    table(["in Chromium", *HEADINGS], [pages.first_chart(folder)])


def _waits(folder):
    yield from files.small_files(folder)
    register = rk.Register(folder / "csv").folder
    # A copy is a register that this machine has never opened.
    first = min(
        once(partial(_opened, shutil.copytree(register, folder / f"copy{n}")), time.process_time) for n in range(3)
    )
    again = cpu(partial(_opened, folder / "copy2"))
    yield against("a register of those CSV files opened again, against its first time", again, first, "at most 0.1")
    yield from _approvals(folder)


def _opened(folder):
    return rk.Register(folder).history


def _approvals(folder):
    shapes.games()[0].to_csv(path := folder / "million.csv", index=False)
    numbers = count()
    for label, clock in (("", time.perf_counter), (", CPU", time.process_time)):
        reading = best(partial(rk.read_history, path), clock=clock)
        times = []
        for _ in range(2):
            listed, approval = rk.replay(rk.read_history(path), "elo"), folder / f"{next(numbers)}.zip"
            times.append(once(partial(rk.approve, listed, "Commission", approval), clock))
        yield against(f"approving a million games, against reading their CSV{label}", min(times), reading, "at most 8")
        yield against(f"verifying them{label}", once(partial(rk.verify, approval), clock), reading)


def _growth(folder):
    yield from files.growth(folder)
    register = rk.Register(folder / "chain")
    games = shapes.games(3000, 100, days=1825, everything=True)[0]
    for month, month_games in games.groupby(games["date"].dt.to_period("M")):
        register.add(rk.history.Upload(f"{month}.csv", month_games.to_csv(index=False).encode()))
        register.approve("Commission", confirm=True)
    approvals = [paper.path for paper in register.chain.lists]
    few, many = (cpu(partial(rk.read_history, approvals[:size])) for size in (15, 60))
    yield against("60 chained approvals read together, against 15", many, few, "about 4")
    few, many = (_with_pins(folder, pins) for pins in (500, 1000))
    yield against("DOCX with 1,000 pinned explanations, against 500", many, few, "about 2")
    few, many = (_report(folder / "list.pdf", players)[0] for players in (200, 2000))
    yield against("PDF of 10,000 games, against 1,000", many, few, "about 10")


def _with_pins(folder, pins):
    listed, dossier = rk.replay(rk.sample("hand"), "elo"), rk.Dossier(folder / f"pins{pins}")
    first = dossier.pin(listed.explain("Orlova"), "A note")
    for number in range(1, pins):
        copy = first.model_copy(update={"id": str(number), "order": first.order + number})
        (dossier.folder / f"{number}.json").write_text(copy.model_dump_json(), "utf-8")
    return cpu(partial(rk.report, listed, folder / "pins.docx", dossier))


def _reports(folder):
    cases = [("the club sample", 0, "pdf", "600 MB and 3 MB")]
    cases += [("20,000 names", 20_000, kind, "1,500 MB") for kind in ("pdf", "docx", "html", "xlsx")]
    for name, players, kind, goal in cases:
        seconds, peak = _report(path := folder / f"list.{kind}", players)
        size = f"{path.stat().st_size / 1e6:.1f} MB"
        yield f"{name}, {kind.upper()}", shown(seconds), f"{peak / 1e6:,.0f} MB", size, goal


def _report(path, players):
    """CPU time and the peak in bytes, in a process of its own. Linux only: the peak is read from /proc."""
    seconds, kilobytes = subprocess.check_output([sys.executable, "-c", REPORT, path, str(players)]).split()
    return float(seconds), 1024 * int(kilobytes)

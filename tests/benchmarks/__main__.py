"""Prints the tables of docs/figures.md: `python -m tests.benchmarks [PART...]`.

`goals` has the headline ratios in one table. `faults` and `real` take ten minutes each, and run only when named.
"""

import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import checkup, features, files, formula, goals, model, panels, peers, real, registers, website

USUAL = {
    "goals": goals.run,
    "peers": peers.run,
    "panels": panels.run,
    "files": files.run,
    "registers": registers.run,
    "formula": formula.run,
    "checkup": checkup.speed,
    "model": model.run,
    "features": features.run,
    "papers": features.papers,
    "website": website.run,
    "growth": features.growth,
    "scale": features.scale,
}
PARTS = {**USUAL, "faults": checkup.faults, "real": real.run}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part called {', '.join(sorted(unknown))}. The parts are {', '.join(PARTS)}.")

print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or USUAL:
    with TemporaryDirectory() as folder:
        PARTS[name](Path(folder))

"""Prints the tables of docs/figures.md: `python -m tests.benchmarks [PART...]`."""

import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import features, panels, peers

PARTS = {
    "peers": peers.run,
    "panels": panels.run,
    "features": features.run,
    "papers": features.papers,
    "growth": features.growth,
    "scale": features.scale,
}

print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or PARTS:
    with TemporaryDirectory() as folder:
        PARTS[name](Path(folder))

"""Compiles the rating loops before any page needs them: `python -m ratingkit.workbench.warm_up`."""

import hashlib
import os
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from ratingkit.storage import compiled_folder, file_stamp

COMMAND = (sys.executable, "-m", "ratingkit.workbench.warm_up")


def is_warm() -> bool:
    """Whether the loops have been compiled for this code. That is told without loading them, which takes seconds."""
    return _mark().exists()


def warm_up() -> None:
    """Compile the loops, and leave a mark beside them."""
    from ratingkit.study.samples import precompile

    precompile()
    with suppress(OSError):
        _mark().touch()


def _mark() -> Path:
    sources = [(path, file_stamp(path)) for path in sorted(Path(__file__).parent.parent.rglob("*.py"))]
    inputs = sources, sys.version, version("numba"), os.environ.get("NUMBA_BOUNDSCHECK")
    return compiled_folder() / f"warm-{hashlib.sha256(os.fsencode(str(inputs))).hexdigest()[:16]}"


if __name__ == "__main__" and not is_warm():
    warm_up()

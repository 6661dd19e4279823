import gc
import logging
import os
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ratingkit import cli
from ratingkit.register import cache
from ratingkit.workbench import warm_up

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
Answer = namedtuple("Answer", "code out err")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Compile the loops once, before each worker and each server would."""
    subprocess.run(warm_up.COMMAND, check=True)


def pytest_collection_finish():
    """The libraries and the tests' parameters are never garbage, and scanning them takes a twentieth of the time."""
    gc.freeze()


def missing(what):
    """Skips a test for what it lacks. Under `.ci/run` it fails instead."""
    (pytest.fail if os.environ.get("RATINGKIT_REQUIRE_PROGRAMS") else pytest.skip)(what)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    """Tests' registers must not push a user's out of the cache."""
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path_factory.getbasetemp())


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("RATINGKIT_LANG", "en")


@pytest.fixture(scope="session")
def real_data():
    """The folder of other people's files, which may not be part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        missing("the third-party files of ../shared/data are not here")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds the first of several programs."""

    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            missing(f"{names[0]} is not installed")
        return found

    return find


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command line in this process, and gives its exit code and what it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ratingkit", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        gc.enable()
        logging.getLogger("ratingkit").handlers = []
        return Answer(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def short_simulations(monkeypatch):
    """Simulate opens on one year and two repeats, for tests that visit it with every book or sample."""
    from ratingkit.workbench.widgets.panels import simulate

    monkeypatch.setattr(simulate, "_ASSUMED", simulate._ASSUMED | {"years": 1, "runs": 2})


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGKIT_WORKSPACE", str(tmp_path))
    return tmp_path

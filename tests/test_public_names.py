"""Editors can see the public names, which load only when they are used."""

import subprocess
import sys
from pathlib import Path

import jedi
import pytest

import ratingkit as rk

ROOT = Path(__file__).parents[1]


def completions(source):
    return {found.name for found in jedi.Script(source, project=jedi.Project(ROOT)).complete()}


def test_an_editor_completes_every_public_name():
    assert {*rk.__all__, "widgets"} <= completions("import ratingkit as rk\nrk.")


def test_an_editor_knows_what_a_function_returns():
    assert {"ratings", "ledger", "explain"} <= completions("import ratingkit as rk\nrk.replay(history, 'elo').")


@pytest.mark.parametrize(
    ("statement", "unused"), [("import ratingkit", "numpy"), ("from ratingkit import *", "ipywidgets")]
)
def test_importing_loads_nothing_before_it_is_needed(statement, unused):
    code = f"import sys; {statement}; print({unused!r} in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == "False"

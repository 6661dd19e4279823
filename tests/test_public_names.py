"""Editors can see the public names, which load only when they are used."""

import inspect
import re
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


def loaded_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()


def test_the_formulas_need_only_numpy():
    loaded = loaded_by("from ratingkit import formulas as f; f.normal(200), f.from_table(5, 'fide-table')")
    assert {"numba", "scipy", "pandas", "pyarrow", "pydantic"}.isdisjoint(loaded)


def test_the_core_loads_nothing_above_it():
    loaded = loaded_by(
        "import ratingkit as rk; from ratingkit.engine.systems import system_of; "
        "rk.replay, [system_of(rk.load_rules(name)) for name in rk.BOOKS]"
    )
    packages = {name.split(".")[1] for name in loaded if name.startswith("ratingkit.")}
    assert packages.isdisjoint({"io", "study", "approvals", "reports", "register", "workbench"})


@pytest.mark.parametrize("name", [*rk.__all__, "widgets"])
def test_the_api_page_lists_every_name(name):
    assert re.search(rf"`{name}\b", (ROOT / "docs" / "api.md").read_text("utf-8"))


@pytest.mark.parametrize("name", [name for name in rk.__all__ if callable(getattr(rk, name))])
def test_a_public_name_has_an_example_and_describes_its_arguments(name):
    public = getattr(rk, name)
    assert ">>>" in public.__doc__
    if inspect.isfunction(public):
        described = public.__doc__.partition("Args:")[2]
        assert [key for key in inspect.signature(public).parameters if not re.search(rf"\b{key}[:,]", described)] == []

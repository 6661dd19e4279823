"""The notebooks run, and reach the workspace without harming the user's own."""

import json
import os
import subprocess
import sys

import nbformat

from ratingkit import widgets
from ratingkit.storage import shipped
from ratingkit.workbench.workspace import NOTEBOOKS, Workspace


def test_nbval_runs_every_notebook(workspace):
    assert {path.stem for path in shipped("notebooks").glob("*.ipynb")} == set(NOTEBOOKS)
    Workspace(workspace).furnish("en")
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "-q", workspace],
        env=env,
        cwd=workspace,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-3000:]


def test_the_switch_translates_the_prose_and_keeps_an_edited_notebook(workspace):
    Workspace(workspace).furnish("en")
    edited, run = (nbformat.read(workspace / f"{name}.ipynb", 4) for name in ("League", "Capital"))
    edited.cells.append(nbformat.v4.new_code_cell("mine = 1"))
    run.cells[-1].execution_count = 3
    for name, notebook in (("League", edited), ("Capital", run)):
        nbformat.write(notebook, workspace / f"{name}.ipynb")
    widgets.Start().language.value = "ru"
    assert json.loads((workspace / "settings.json").read_text())["language"] == "ru"
    assert nbformat.read(workspace / "League.ipynb", 4) == edited
    translated = nbformat.read(workspace / "Capital.ipynb", 4)
    assert translated.cells[1].source.startswith("# Капитал") and translated.cells[-1].source == run.cells[-1].source

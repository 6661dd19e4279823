"""The notebooks run with no error in any panel, and their cells can be read."""

import ast
import os
import subprocess
import sys

import pytest

import ratingkit as rk
from ratingkit import widgets
from ratingkit.storage import shipped_folder
from ratingkit.workbench.widgets.explore import Exploration
from ratingkit.workbench.widgets.page import Page
from ratingkit.workbench.workspace import NOTEBOOKS, Workspace
from tests.workbench.clerking import go_to, styled
from tests.workbench.running import Ran, as_the_app, cells_of, errors_in

pytestmark = pytest.mark.usefixtures("workspace")
WORKED = ["How Elo works", "League", "Backgammon", "Capital", "FIDE and FShR"]
REFORM_LAB = ["Choose K", "Table or curve", "Try a reform", "Simulate"]
SCREEN = 26


def test_nbval_runs_every_notebook(workspace):
    assert {path.stem for path in shipped_folder("notebooks").glob("*.ipynb")} == set(NOTEBOOKS)
    Workspace(workspace).install_notebooks("en")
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


@pytest.mark.parametrize(("language", "in_app"), [("en", False), ("ru", True)])
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_no_panel_shows_an_error(name, language, in_app, monkeypatch):
    """A panel catches what goes wrong and shows it, so its cell succeeds and nbval sees nothing."""
    monkeypatch.setenv("RATINGKIT_LANG", language)
    if in_app:
        as_the_app(monkeypatch)
    panels = Ran(name).panels
    assert panels
    for function, panel in panels.items():
        assert errors_in(panel) == [], function
        assert styled(panel, "error") == [], function
        if isinstance(panel, Exploration):
            assert panel.view.result is not None, function
        for title in panel.tabs() if isinstance(panel, Page) and name in WORKED else ():
            assert go_to(panel, title) is not None, title
            assert errors_in(panel) == [], title


def test_that_check_sees_a_fault_in_a_cell():
    ran = Ran("Capital", edit=lambda source: source.replace("sum(scaled(games))", "sum(scaled(gmes))"))
    assert "gmes" in errors_in(ran.panels["by_size"])[0]


@pytest.mark.parametrize("name", WORKED + REFORM_LAB)
def test_a_notebook_works_its_question_in_live_cells(name):
    assert sum("widgets.explore(" in cell.source for cell in cells_of(name) if cell.cell_type == "code") >= 2


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_cells_fit_a_screen_use_public_names_and_have_no_outputs(name):
    public = {"rk": rk.__all__, "widgets": widgets.__all__}
    for cell in cells_of(name):
        if cell.cell_type == "code":
            assert (cell.outputs, cell.execution_count) == ([], None)
            assert len(cell.source.splitlines()) <= SCREEN, cell.source
            for node in ast.walk(ast.parse(cell.source)):
                if isinstance(node, ast.ImportFrom):
                    assert not node.module.startswith("ratingkit.")
                elif isinstance(node, ast.Attribute):
                    assert not node.attr.startswith("_")
                    assert node.attr != "engine"
                    assert node.attr in public.get(getattr(node.value, "id", ""), [node.attr])


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_apps_prose_has_no_python(name):
    shown = [cell for cell in cells_of(name) if cell.cell_type == "markdown" and not cell.metadata.get("tags")]
    assert [cell.source for cell in shown if "`" in cell.source] == []

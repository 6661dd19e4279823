"""Runs a notebook's cells in this process, so that a test can reach the panels that they make."""

import ast

import nbformat

from ratingkit.storage import shipped_folder
from ratingkit.workbench.widgets.explore import Exploration
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Chart
from ratingkit.workbench.widgets.visit import in_app
from tests.workbench.clerking import of_kind, text


def cells_of(name):
    return nbformat.read(shipped_folder("notebooks") / f"{name}.ipynb", 4).cells


def as_the_app(monkeypatch):
    """Panels that are made from now on are on a page of the app, and not in JupyterLab."""
    monkeypatch.setenv("SERVER_SOFTWARE", "voila/1")


class Ran:
    """`names` is what the cells defined, and `panels` what they showed: an exploration by its function's name."""

    def __init__(self, name, *, edit=lambda source: source):
        self.names, self.panels = {}, {}
        for cell in cells_of(name):
            if cell.cell_type == "code" and not (in_app() and "lab" in cell.metadata.get("tags", ())):
                shown = self._run(edit(cell.source))
                if isinstance(shown, Panel):
                    self.panels[shown.function.__name__ if isinstance(shown, Exploration) else "panel"] = shown

    def _run(self, source):
        cell = ast.parse(source)
        last = cell.body.pop().value if isinstance(cell.body[-1], ast.Expr) else ast.Constant(None)
        exec(compile(cell, "cell", "exec"), self.names)
        return eval(ast.unparse(last), self.names)

    def moved(self, function, **values):
        """An exploration, after its controls have been set."""
        panel = self.panels[function]
        for name, value in values.items():
            panel.controls[name].value = value
        return panel

    def told(self, function, **values):
        """What an exploration says, after its controls have been set."""
        return text(self.moved(function, **values))


def errors_in(panel):
    return list(map(repr, panel.view.errors))


def charts(panel):
    return [chart.figure for chart in of_kind(panel, Chart)]

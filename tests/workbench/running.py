"""Runs a notebook's cells in this process, so that a test can reach the panels that they make."""

import ast

import ipywidgets as w
import nbformat

from ratingkit.storage import shipped_folder
from ratingkit.workbench.widgets.controls import Notice, inside
from ratingkit.workbench.widgets.explore import Exploration
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.view import LongView


def cells_of(name):
    return nbformat.read(shipped_folder("notebooks") / f"{name}.ipynb", 4).cells


class Ran:
    """`names` is what the cells defined, and `panels` what they showed: an exploration by its function's name."""

    def __init__(self, name, *, in_app=False, edit=lambda source: source):
        self.names, self.panels = {}, {}
        for cell in cells_of(name):
            if cell.cell_type == "code" and not (in_app and "lab" in cell.metadata.get("tags", ())):
                shown = self._run(edit(cell.source))
                if isinstance(shown, Panel):
                    self.panels[shown.function.__name__ if isinstance(shown, Exploration) else "panel"] = shown

    def _run(self, source):
        cell = ast.parse(source)
        last = cell.body.pop().value if isinstance(cell.body[-1], ast.Expr) else ast.Constant(None)
        exec(compile(cell, "cell", "exec"), self.names)
        return eval(ast.unparse(last), self.names)

    def moved(self, function, **values):
        """An exploration's view, after its controls have been set."""
        panel = self.panels[function]
        for name, value in values.items():
            panel.controls[name].value = value
        return panel.view


def errors_in(panel):
    for part in inside(panel):
        if isinstance(part, LongView):
            part.wait()
    return [repr(part.error) for part in inside(panel) if isinstance(part, Notice) and part.error]


def words_in(widget):
    return " ".join(part.value for part in inside(widget) if isinstance(part, w.HTML) and "<style>" not in part.value)

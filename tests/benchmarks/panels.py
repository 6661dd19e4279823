"""From a slider's move to the redrawn chart, in Chromium."""

import shutil
from statistics import median

import nbformat
from playwright.sync_api import sync_playwright

import ratingkit as rk
from tests.benchmarks import shapes
from tests.benchmarks.timing import shown, table
from tests.browsing import Visitor, launched, served

BARE = """
import ipywidgets as w, plotly.graph_objects as go
slider, figure = w.IntSlider(20), go.FigureWidget([go.Scatter(x=list(range(296)), y=list(range(296)), mode="markers")])
slider.observe(lambda change: figure.data[0].update(y=[change["new"] * n for n in range(296)]), "value")
w.VBox([slider, figure])
"""
OURS = """
from ratingkit import load_rules, widgets
widgets.TryReform(load_rules("elo").amend(k=32))
"""
MOVE = """async () => {
  const plot = document.querySelector(".js-plotly-plot"), handle = document.querySelector(".noUi-handle");
  const start = performance.now(), drawn = new Promise(done => plot.once("plotly_afterplot", done));
  handle.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  await drawn;
  return performance.now() - start;
}"""


def _latency(user, notebook):
    page = user.open(notebook, ".noUi-handle")
    page.locator(".js-plotly-plot").first.wait_for()
    times = []
    for _ in range(20):
        page.wait_for_timeout(600)
        times.append(page.evaluate(MOVE))
    return median(times[5:]) / 1000


def run(folder):
    (workspace := folder / "workspace").mkdir()
    kernel = {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}}
    for name, source in (("Bare", BARE), ("Ours", OURS)):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata=kernel)
        nbformat.write(notebook, workspace / f"{name}.ipynb")
    with served("lab", workspace) as address, sync_playwright() as playwright:
        user = Visitor(launched(playwright), address)
        bare, sample = _latency(user, "Bare"), _latency(user, "Ours")
        rk.Register(workspace / "results/Large").add(rk.read_history(shapes.games()[0]).save(folder / "games.csv"))
        shutil.copy(workspace / "Ours.ipynb", workspace / "Large.ipynb")
        million = _latency(user, "Large")
    rows = (("the club sample", sample, 2), ("a million games", million, 4))
    table(
        ["slider to chart, JupyterLab", "ours", "bare slider and chart", "ratio", "goal"],
        ([name, shown(ours), shown(bare), f"{ours / bare:.1f}", f"at most {goal}"] for name, ours, goal in rows),
    )

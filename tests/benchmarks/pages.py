"""From a click to a page's chart, beside a stock Voilà page with one plotly chart."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from statistics import median
from urllib.parse import quote

import nbformat
from playwright.sync_api import sync_playwright

from tests.benchmarks.timing import against, once
from tests.browsing import launched, served

PAGE = "Try a reform"
STOCK = "import plotly.graph_objects as go\ngo.FigureWidget([go.Scatter(y=list(range(296)), mode='markers')])"
PAUSE_MS = 5000
"""A reader stays on a page for a while before the next click."""


def first_chart(folder):
    for name in ("workspace", "stock"):
        (folder / name).mkdir()
    with sync_playwright() as playwright:
        browser = launched(playwright)
        with served("app", folder / "workspace") as address:
            ours = _wait(browser, address.replace("Start", quote(PAGE)))
        with _stock_voila(folder / "stock") as address:
            stock = _wait(browser, address)
    return against("from a click to a page's chart, against stock Voilà", ours, stock, "at most 0.4")


def _wait(browser, address):
    """The middle time of three visits, after one that warms up."""
    page, times = browser.new_page(viewport={"width": 1366, "height": 768}), []
    for _ in range(4):
        page.wait_for_timeout(PAUSE_MS)
        times.append(once(partial(_visit, page, address)))
    page.context.close()
    return median(times[1:])


def _visit(page, address):
    page.goto(address, wait_until="commit")
    page.locator(".js-plotly-plot .main-svg").first.wait_for(state="attached")


@contextmanager
def _stock_voila(folder):
    kernel = {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(STOCK)], metadata=kernel)
    nbformat.write(notebook, folder / "Stock.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "voila", "Stock.ipynb", "--no-browser", f"--port={port}", "--Voila.ip=127.0.0.1"]
    env = {**os.environ, "JUPYTER_CONFIG_DIR": str(folder), "JUPYTER_RUNTIME_DIR": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield next(line.strip() for line in server.stderr if line.startswith("http"))
        finally:
            server.terminate()

"""A published website, and the picture that a report keeps of a reader's own figure, in a real browser."""

import threading
from base64 import b64decode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import numpy as np
import plotly.express as px
import pytest
from playwright.sync_api import expect

import ratingkit as rk
from ratingkit.register.registers import Registers
from ratingkit.reports.website import pages
from ratingkit.study.pictures import figure_json
from ratingkit.study.printing.histograms import with_histograms_as_bars
from tests.reports.test_website import MARCH

PHONE = {"width": 360, "height": 700}
FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.fixture(params=["folder", "server"])
def address(request, tmp_path):
    """The address of the folder `tmp_path`."""
    if request.param == "folder":
        yield tmp_path.as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("page_bytes", [400_000, 200])
def test_a_player_finds_their_games_on_a_phone(address, page_bytes, visitor_at, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_BYTES", page_bytes)
    rk.publish(rk.replay(rk.read_history(MARCH + "2026-03-03,Cup,Ёлкина,Z9,Orlova,Z7704,1"), "elo"), tmp_path, "ru")
    user = visitor_at(address)
    page, names = user.page, user.page.locator(".players tbody a")
    page.set_viewport_size(PHONE)
    page.goto(f"{address}/index.html")
    assert page.evaluate(FITS)
    assert user.barriers() == []

    page.get_by_role("button", name="Рейтинг", exact=True).click()
    page.get_by_role("button", name="Рейтинг").click()
    expect(names).to_have_text(["<b>", "Orlova", "Ivanov (2)", "Ivanov (1)", "Ёлкина"])
    page.get_by_role("searchbox").fill("елк")
    expect(names).to_have_text(["Ёлкина"])
    page.get_by_role("searchbox").fill("nobody")
    expect(page.get_by_text("Никого не найдено.")).to_be_visible()
    page.get_by_role("searchbox").fill("<b")
    expect(names).to_have_text(["<b>"])
    names.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>")
    if page_bytes > 1000:
        expect(page.get_by_role("img")).to_be_visible()
        assert page.evaluate(FITS)
        assert user.barriers() == []
        page.get_by_role("link", name="Ivanov (1)").click()
        expect(page.get_by_text("20 × (1 − 0,5) = +10")).to_be_visible()
    page.get_by_role("link", name="Правила").click()
    expect(page.get_by_role("cell", name="20", exact=True)).to_be_visible()
    assert page.evaluate(FITS)
    assert user.errors == []


def test_a_report_keeps_the_picture_that_the_browser_drew(visit, tmp_path):
    club = Registers(tmp_path / "workspace").start("Club")
    club.add(MARCH)
    source = "import plotly.express as px\nfrom ratingkit import widgets\nwidgets.show(px.violin(y=[1, 2, 2, 5]))"
    kernel = {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "workspace/Own.ipynb")
    user = visit("lab")
    user.open("Own", ".violinlayer .violin")
    user.click("Add to the report")
    user.settle()
    user.click("Add the chart")
    user.sees("Added.")
    [pin] = club.pins().pins
    picture = b64decode(pin.picture)
    assert (picture[1:4], int.from_bytes(picture[16:20])) == (b"PNG", 1400)


def test_a_printed_histogram_has_the_bins_that_plotly_draws(chromium):
    random = np.random.default_rng(0)
    samples = [
        random.normal(1500, 200, 300),
        random.integers(1, 400, 200),
        random.integers(0, 7, 50),
        random.random(90),
    ]
    samples += [random.integers(0, 20, 100) / 2, np.array([3.5]), random.exponential(0.01, 1000)]
    figures = [px.histogram(x=values, nbins=count) for values in samples for count in (None, 7)]
    page = chromium.new_page()
    page.set_content(figures[0].to_html(div_id="plot"))
    for chart in map(figure_json, figures):
        drawn = page.evaluate(
            "async chart => (await Plotly.newPlot('plot', chart)).calcdata[0].map(bin => [bin.p, bin.s])", chart
        )
        [bars] = with_histograms_as_bars(chart)["data"]
        ours = [[x, y] for x, y in zip(bars["x"], bars["y"], strict=True) if y]
        assert np.array(ours) == pytest.approx(np.array([bin_ for bin_ in drawn if bin_[1]]))
    page.close()

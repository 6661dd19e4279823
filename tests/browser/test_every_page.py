"""What holds on every page, tried on a small notebook of its own."""

import json
import os
import signal

import nbformat
import pytest
from playwright.sync_api import expect

PANEL = """
import os, time
import pandas as pd
from ratingkit.study.result import Study
from ratingkit.errors import InputError
from ratingkit.text.language import msg
from ratingkit.workbench.widgets.controls import Scale, choice, fold, number, slider
from ratingkit.workbench.widgets.grid import grid, without_headings
from ratingkit.workbench.widgets.layout import box, button
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.view import view

def fail():
    raise InputError(msg("No such day."))

class Small(Panel):
    clicks = 0

    def count(self):
        time.sleep(1)
        self.clicks += 1

    def draw(self):
        typed = number(self.draft, "box", "Box", 1.0)
        share = slider(self.draft, "share", "Share", 0.3, Scale(0, 1, 0.1))
        sigma = slider(self.draft, "sigma", "Sigma", 80000**0.5, Scale(100, 700, 1, is_open=True))
        cells = grid(self.draft, "grid", "AB", [[0, 50], [9, 60]], replacing=without_headings)
        tab = choice(self.screen, "tab", "", {"State": "State", "Faults": "Faults"}, style="tabs")

        def state():
            words = f"kernel {os.getpid()}; box {float(typed.value)}; share {share.value:.3}; "
            words += f"sigma {float(sigma.value)}"
            return Study("State", f"{words}; grid {cells.value}; clicks {self.clicks}", pd.DataFrame())

        shown = {"State": {"state": state}, "Faults": {"one": fail, "other": fail}}[tab.value]
        side = box("side", typed, share, cells, button("Count", self.count), fold(self.screen, "More", lambda: sigma))
        return box("columns", side, box("main", tab, (view(self, name, make) for name, make in shown.items())))

Small()
"""


@pytest.fixture
def small(visit, tmp_path):
    def start(front):
        user = visit(front)
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(PANEL)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python", "language": "python"}
        (tmp_path / "workspace/Small.ipynb").write_text(json.dumps(notebook))
        user.open("Small")
        user.sees("box 1.0")
        return user

    return start


def kernel_of(user):
    return int(user.page.locator(".rk-finding").inner_text().split(";")[0].split()[1])


def test_numbers_clicks_grids_and_faults(small):
    user = small("app")
    page = user.page
    user.click("More")
    expect(user.box("Sigma")).to_have_value("282.8427")
    user.box("Sigma").click()
    for typed, read in (("0,5", "0.5"), ("1 250,5", "1250.5"), ("1,500", "1500.0"), ("−2", "-2.0")):
        user.type("Box", typed)
        user.sees(f"box {read};")
    user.type("Share", "0,7")
    user.sees("share 0.7; sigma 282.842712474619;")
    for typed, read in (("312,5", "312.5"), ("50", "50.0"), ("7,25", "7.25"), ("900", "900.0")):
        user.type("Sigma", typed)
        user.sees(f"sigma {read};")

    count = page.get_by_role("button", name="Count")
    count.dblclick()
    count.dispatch_event("click")
    user.sees("clicks 1")
    count.click()
    user.sees("clicks 2")

    os.kill(kernel := kernel_of(user), signal.SIGSTOP)
    user.box("Box").fill("7")
    may_leave = page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    os.kill(kernel, signal.SIGCONT)
    assert not may_leave
    user.sees("box 7.0;")

    user.paste(page.get_by_label("A 1"), "Gap\tPercent\r\n0\t50\r\n20\t53,5\r\n40\t56\r\n")
    user.sees("grid [['0', '50'], ['20', '53,5'], ['40', '56']]")
    page.get_by_role("button", name="Add a row below").first.dblclick()
    page.get_by_label("A 2").click()
    for key in ("1", "0", "Tab", "5", "1", "Tab"):
        page.keyboard.press(key)
    user.sees("grid [['0', '50'], ['10', '51'], ['20', '53,5'], ['40', '56']]; clicks 2")
    user.sees("sigma 900.0;")

    user.click("Faults")
    expect(page.locator(".rk-main > .rk-part")).to_have_count(2)
    expect(page.locator(".rk-error:visible")).to_have_text(["No such day."])
    expect(page.locator(".rk-banner")).to_have_count(0)


@pytest.mark.parametrize("front", ["app", "lab"])
def test_a_page_without_its_kernel_says_so_and_shows_no_figure(small, front):
    user = small(front)
    os.kill(kernel_of(user), signal.SIGTERM)
    user.sees("This page has lost its connection")
    expect(user.page.locator(".rk-finding")).to_be_hidden()
    assert user.page.locator(".rk-columns").evaluate("columns => Boolean(columns.closest('[inert]'))")


@pytest.mark.skipif(not os.access("/proc", os.R_OK), reason="processes are looked up in /proc")
def test_a_page_outlives_its_kernels_patience_and_a_lost_page_does_not(small):
    kept = small("app")
    closed = []
    kept.page.on("websocket", lambda socket: socket.on("close", closed.append))
    kept.open("Small")
    kept.sees("box 1.0")
    first, kept.page = kept.page, kept.context.new_page()
    # A browser that is killed does not get to ask for its kernel to be stopped.
    kept.page.add_init_script("navigator.sendBeacon = () => true")
    kept.open("Small")
    kept.sees("box 1.0")
    lost = kernel_of(kept)
    kept.page.close()
    kept.page = first
    for waited in range(90):
        first.wait_for_timeout(1000)
        if not os.access(f"/proc/{lost}", os.F_OK):
            break
        assert waited < 80
    assert waited > 30
    assert closed == []
    with open(f"/proc/{kernel_of(kept)}/stat") as status:  # noqa: PTH123
        os.kill(int(status.read().split()[3]), signal.SIGTERM)
    kept.sees("This page has lost its connection")

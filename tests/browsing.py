"""The workbench in a real browser, for the tests and the benchmarks."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote, urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@contextmanager
def served(front, folder, *options, command=(sys.executable, "-m", "ratingkit"), **popen):
    """Runs `ratingkit lab` or `ratingkit app`, and gives the address that it prints."""
    arguments = [*command, front, str(folder), "--no-browser", "--port", "0", *options]
    private = {name: str(folder / ".jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    env = {**os.environ, "RATINGKIT_LANG": "en", **private}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8", env=env, **popen) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http"))
        finally:
            server.terminate()


class Visitor:
    """A page at 1366×768. A request to any other host is stopped, and noted in `outside`."""

    def __init__(self, browser, address):
        self.address, self.outside = address, []
        self.context = browser.new_context(viewport={"width": 1366, "height": 768})
        self.context.route(re.compile(rf"^https?://(?!{re.escape(urlsplit(address).netloc)}/)"), self._stop)
        self.page = self.context.new_page()
        self.page.set_default_timeout(60_000)

    def _stop(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def open(self, notebook, ready=".rk-result"):
        in_lab = "/lab/" in self.address
        self.page.goto(self.address.replace("Start", quote(notebook)) + "&reset" * in_lab)
        if in_lab:
            expect(self.page.locator(".jp-StatusBar-Widget")).to_contain_text("Idle")
            self.page.get_by_role("menuitem", name="Run", exact=True).click()
            self.page.get_by_text("Run All Cells", exact=True).last.click()
        self.page.locator(ready).first.wait_for(state="attached")
        return self.page

    def click(self, name):
        self.page.get_by_role("button", name=re.compile(rf"^\W*{re.escape(name)}\s*$")).first.click()

    def field(self, label):
        return self.page.locator(".widget-inline-hbox", has=self.page.get_by_text(label, exact=True)).first

    def type(self, label, text):
        self.field(label).locator("input, textarea").fill(text)
        self.page.keyboard.press("Tab")

    def slide(self, label, value):
        self.field(label).locator(".widget-readout").fill(str(value))
        self.page.keyboard.press("Enter")

    def paste(self, cell, text):
        self.context.grant_permissions(["clipboard-read", "clipboard-write"])
        cell.click()
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("ControlOrMeta+V")

    def upload(self, *files, zone=0):
        self.page.locator(".rk-drop input").nth(zone).set_input_files(files)

    def download(self, name, folder):
        with self.page.expect_download() as saved:
            self.click(name)
        saved.value.save_as(path := folder / saved.value.suggested_filename)
        return path

    def sees(self, text):
        expect(self.page.locator(".rk").get_by_text(text).first).to_be_visible()

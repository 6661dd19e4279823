"""The workbench in a real browser, for the tests and the benchmarks."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import quote, urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ratingkit.text.language import Message, speaking

TIMEOUT = 60_000
expect.set_options(timeout=TIMEOUT)

AHEAD = "element => document.activeElement.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING"
SETTLED = """last => {
  const panels = [...document.querySelectorAll(".rk")], text = panels.map(panel => panel.innerText).join();
  const waiting = ".rk-stale, .rk-working .widget-hprogress, .rk [aria-disabled=true], .rk-chart:not(:has(.main-svg))";
  const busy = [...document.querySelectorAll(waiting)].some(part => part.checkVisibility());
  if (busy || !text || text !== last.text) Object.assign(last, { text, since: Date.now() });
  return Date.now() - last.since > 400;
}"""
CHROMIUMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"


def launched(playwright):
    """A browser that can reach this computer alone. Stopping each request instead would turn its cache off."""
    path = next(filter(None, map(shutil.which, CHROMIUMS)))
    options = "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"
    return playwright.chromium.launch(executable_path=path, args=options)


def ru(english, **values):
    with speaking("ru"):
        return str(Message(english, values))


@contextmanager
def served(front, folder, *options, command=(sys.executable, "-m", "ratingkit"), **popen):
    """Runs `ratingkit lab` or `ratingkit app`, and gives the address that it prints. `options` may name a port."""
    arguments = [*command, front, str(folder), "--no-browser", "--port", "0", *options]
    private = {name: str(folder / ".jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    env = {**os.environ, "RATINGKIT_LANG": "en", **private}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8", env=env, **popen) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http"))
        finally:
            server.terminate()


class Visitor:
    """A page at 1366×768. A request to any other host is noted in `outside`.

    `errors` has what the scripts of any of its tabs have thrown.
    """

    def __init__(self, browser, address):
        self.address, self.outside, self.errors = address, [], []
        self.context = browser.new_context(viewport={"width": 1366, "height": 768})
        self.context.on("request", self._note)
        self.context.set_default_timeout(TIMEOUT)
        self.context.on("weberror", lambda thrown: self.errors.append(thrown.error.stack or thrown.error.message))
        self.page = self.context.new_page()

    def _note(self, request):
        asked = urlsplit(request.url)
        if asked.scheme in ("http", "https") and asked.netloc != urlsplit(self.address).netloc:
            self.outside.append(request.url)

    def open(self, notebook, ready=".rk-part", club=None):
        in_lab = "/lab/" in self.address
        query = "&reset" * in_lab + ("" if club is None else f"&club={quote(club)}")
        self.page.goto(self.address.replace("Start", quote(notebook)) + query)
        if in_lab:
            self.run_all()
        self.page.locator(ready).first.wait_for(state="attached")
        return self.page

    def run_all(self):
        expect(self.page.locator(".jp-StatusBar-Widget")).to_contain_text("Idle")
        self.menu("Run", "Run All Cells")

    def menu(self, title, *items):
        """Choose from JupyterLab's menu."""
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        for item in items:
            self.page.locator(".lm-Menu").get_by_text(item, exact=True).last.click()

    def settle(self):
        """Wait until every panel is drawn, with its slow work and its charts."""
        self.page.wait_for_function(SETTLED, polling=100, arg={})

    def barriers(self, within="html"):
        """What axe-core finds serious or critical in a part of the page."""
        found = Axe().run(self.page, within, {"resultTypes": ["violations"]}).response["violations"]
        serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
        return [f"{rule['id']}: {node['html']} {node['failureSummary']}" for rule in serious for node in rule["nodes"]]

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(rf"^\W*{re.escape(name)}\s*$")).first

    def click(self, name):
        self.button(name).click()

    def follow(self, name, page):
        """Click a link of the app, and wait for the page that it must lead to."""
        self.page.get_by_role("link", name=name, exact=True).last.click()
        self.arrive(page)

    def arrive(self, page):
        self.page.wait_for_url(re.compile(re.escape(f"/{quote(page)}.ipynb")))
        self.page.locator(".rk-part").first.wait_for(state="attached")

    @property
    def club(self):
        """The top bar's choice of club."""
        return self.page.locator("#rk-choices select")

    def tab_to(self, control):
        """Press Tab or Shift+Tab until a control has the focus. One that the keyboard cannot reach fails the test."""
        expect(control).to_be_visible()
        for _ in range(80):
            if control.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab" if control.evaluate(AHEAD) else "Shift+Tab")
        raise AssertionError("the keyboard does not reach this control")

    def field(self, label):
        return self.page.locator(".widget-inline-hbox", has=self.page.get_by_text(label, exact=True)).first

    def box(self, label):
        """A box to type in, which may be the one beside a slider."""
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input, textarea")).first

    def type(self, label, text):
        self.box(label).fill(text)
        self.page.keyboard.press("Tab")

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

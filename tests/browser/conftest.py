from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.browsing import Visitor, served


@pytest.fixture
def visit(program, tmp_path):
    """Opens a front end on a new workspace. No page may ask anything of another host.

    With `restart`, the servers that were opened before are stopped first.
    """
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright, ExitStack() as servers:
        browser, visitors = playwright.chromium.launch(executable_path=chromium), []

        def start(front, *options, restart=False):
            if restart:
                servers.close()
            visitors.append(Visitor(browser, servers.enter_context(served(front, tmp_path / "workspace", *options))))
            return visitors[-1]

        yield start
        browser.close()
    assert [request for visitor in visitors for request in visitor.outside] == []

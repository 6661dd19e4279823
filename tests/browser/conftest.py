from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.browsing import Visitor, served


@pytest.fixture
def visit(program, tmp_path):
    """Opens a front end on a new workspace. No page may ask anything of another host."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with ExitStack() as stack:
        browser, visitors = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium), []

        def start(front, *options):
            visitors.append(Visitor(browser, stack.enter_context(served(front, tmp_path / "workspace", *options))))
            return visitors[-1]

        yield start
        browser.close()
    assert [request for visitor in visitors for request in visitor.outside] == []

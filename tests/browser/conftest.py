from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.browsing import CHROMIUMS, Visitor, launched, served


@pytest.fixture(scope="module")
def chromium(program):
    program(*CHROMIUMS)
    with sync_playwright() as playwright:
        yield launched(playwright)


@pytest.fixture
def visitor_at(chromium):
    """Gives a new visitor of a server that is running. No page may ask anything of another host."""
    visitors = []

    def come(address):
        visitors.append(Visitor(chromium, address))
        return visitors[-1]

    yield come
    for visitor in visitors:
        visitor.context.close()
    assert [request for visitor in visitors for request in visitor.outside] == []


@pytest.fixture
def visit(visitor_at, tmp_path):
    """Opens a front end on a new workspace. With `restart`, the servers that were opened before are stopped first."""
    with ExitStack() as servers:

        def start(front, *options, restart=False):
            if restart:
                servers.close()
            return visitor_at(servers.enter_context(served(front, tmp_path / "workspace", *options)))

        yield start

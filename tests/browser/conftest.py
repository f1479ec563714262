import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import Visitor, running_server


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def server(tmp_path):
    """The address of a server with a new workspace. All its visitors are the same user."""
    with running_server("--workspace", str(tmp_path / "workspace")) as running:
        yield running.url


@pytest.fixture(scope="session")
def demo():
    """The address of a demo that is already running, where each visitor starts afresh."""
    with running_server("--demo") as running:
        yield running.url


@pytest.fixture
def visit(browser):
    """Open a page as a new visitor. Afterwards, no request may have left the server's own address."""
    visitors = []

    def open_page(url, locale="en-US", **options):
        visitors.append(Visitor(browser, url, locale, **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.foreign_requests == []

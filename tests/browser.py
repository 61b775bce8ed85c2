"""Finds Chromium: the one on PATH, else Playwright's own. Without one, browser tests are skipped loudly."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_MISSING = "NO CHROMIUM: THE BROWSER TESTS DID NOT RUN"
_SCREEN = {"viewport": {"width": 1400, "height": 1000}, "reduced_motion": "reduce"}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=path, args=_QUIET)
        except Error as error:
            if path or os.environ.get("RATCOT_REQUIRE_BROWSER"):
                raise
            pytest.skip(f"{_MISSING} ({error.message.splitlines()[0]})")
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens an address as a new person, with cookies of their own. A script error fails the test."""
    contexts, errors = [], []

    def open_page(address, beside=None, **options):
        """With `beside`, as another tab of that page's browser."""
        if beside is None:
            contexts.append(browser.new_context(**_SCREEN | options))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.on("pageerror", errors.append)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


def pytest_terminal_summary(terminalreporter):
    if any(_MISSING in str(report.longrepr) for report in terminalreporter.stats.get("skipped", [])):
        terminalreporter.write_sep("!", _MISSING, red=True, bold=True)
        terminalreporter.write_line("Install Chromium, or run `playwright install --with-deps chromium`.", red=True)

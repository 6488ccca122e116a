"""A real browser: the Chromium on PATH, driven by Playwright.

Import both fixtures into a conftest.py: `from tests.support.browser import browser, page`.
"""

import shutil

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
# The browser's own background traffic finds no host.
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def browser():
    # Playwright keeps an event loop running, so it must end before other modules' tests begin.
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        pytest.skip("Install Chromium to run the browser tests.")
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", OFFLINE])
        yield running
        running.close()


@pytest.fixture
def page(browser):
    """Fails the test on a script error or a CSP violation. `requested` lists the URLs asked for."""
    opened = browser.new_page()
    errors = []
    opened.requested = []
    opened.on("request", lambda request: opened.requested.append(request.url))
    opened.on("pageerror", lambda error: errors.append(str(error)))
    opened.on("console", lambda line: line.type == "error" and errors.append(line.text))
    yield opened
    opened.close()
    assert errors == []

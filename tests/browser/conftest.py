import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import program

expect.set_options(timeout=60_000)


# Not for the session: Django refuses to use a database while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page on which any uncaught error, or any request to another host, fails the test."""
    context, faults = browser.new_context(), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: r.url.startswith("http://127.0.0.1") or faults.append(r.url))
    yield context.new_page()
    context.close()
    assert faults == []

from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.installation import Installation
from tests.browser.editor import Editor, sign_in
from tests.support import as_jsonl, marked, program

NUMBERS = count()

expect.set_options(timeout=60_000)


# Not for the session: Django refuses to use a database while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, request):
    """An uncaught error, blocked content or a request to another host fails the test."""
    context, faults = browser.new_context(**getattr(request, "param", {})), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    context.on(
        "request",
        lambda r: r.url.startswith(("http://127.0.0.1", "chrome://crash")) or faults.append(r.url),
    )
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("editor"))
    site.run("user", "add", "ada", "--admin", "--password-stdin", input="long enough")
    with site.serving("--no-workers"):
        yield site


@pytest.fixture
def start(site, page):
    """Open the editor on a new project: on sentences with these suggestions, or on a text."""

    def open_editor(*markups, text=None, labels="PER,LOC"):
        slug = f"project{next(NUMBERS)}"
        (site.folder / slug).write_text(text or as_jsonl(list(map(marked, markups))))
        site.run("import", slug, slug, "--as", "suggestions", "--labels", labels)
        page.goto(f"{site.address}/projects/{slug}/label")
        sign_in(page, "ada")
        return Editor(page)

    return open_editor

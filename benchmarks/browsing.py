"""Chromium, signed in to a Spanloop of its own."""

import shutil
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.corpora import as_text
from benchmarks.installation import Installation
from benchmarks.vectors import FOLDER

PASSWORD = "long enough"


@contextmanager
def chromium():
    """It can reach this machine alone, so that no peer waits for fonts or analytics."""
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])


@contextmanager
def new_site():
    with TemporaryDirectory() as folder:
        site = Installation(folder, SPANLOOP_CACHE_DIR=str(FOLDER))
        site.run("user", "add", "ada", "--admin", "--password-stdin", input=PASSWORD)
        yield site


def add_sentences(site, slug, sentences, *options):
    written = as_text(sentences)
    (site.folder / "sentences.jsonl").write_text(written, encoding="utf-8")
    site.run("import", slug, "sentences.jsonl", *options)


def signed_in(browser, site, **options):
    page = browser.new_page(**{"viewport": {"width": 1366, "height": 800}} | options)
    page.goto(site.address)
    page.fill("[name=username]", "ada")
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page

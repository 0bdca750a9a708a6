"""Make the README's picture from the running app."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.installation import Installation, settled


def main():
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Installation(folder)
        with site.serving():
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 980, "height": 520}, device_scale_factor=1.5)
            page.goto(site.setup_link)
            page.fill("[name=username]", "ada")
            page.fill("[name=password]", "long enough")
            page.get_by_role("button", name="Create admin").click()
            page.get_by_role("button", name="Open English demo").click()
            settled(site.client("ada"), "english-demo")
            page.goto(f"{site.address}/projects/english-demo/label")
            while page.locator("#sentence mark").count() < 3:
                page.keyboard.press("s")
                page.wait_for_selector("[data-sentence-id]")
            for key in ("ArrowRight", "a", "Escape"):
                page.keyboard.press(key)
            page.wait_for_timeout(500)
            page.screenshot(path=Path(__file__).parents[1] / "docs" / "editor.png")


if __name__ == "__main__":
    main()

"""Make the README's picture from the running app."""

from pathlib import Path

from benchmarks.browsing import chromium, new_site, signed_in
from benchmarks.installation import settled


def main():
    with chromium() as browser, new_site() as site, site.serving():
        page = signed_in(
            browser, site, viewport={"width": 980, "height": 585}, device_scale_factor=1.5
        )
        page.get_by_role("button", name="Open English demo").click()
        settled(site.client("ada"), "english-demo")
        page.goto(f"{site.address}/projects/english-demo/label")
        while (
            page.locator("#sentence mark").count() < 3
            or not page.locator("#sentence .unsure").count()
        ):
            page.keyboard.press("Enter")
            page.wait_for_timeout(300)
        page.keyboard.press("Space")
        page.wait_for_timeout(500)
        page.screenshot(path=Path(__file__).parents[1] / "docs" / "editor.png")


if __name__ == "__main__":
    main()

from playwright.sync_api import expect

from benchmarks.installation import Installation
from tests.browser.editor import sign_in
from tests.tagger.formats.samples import lines

_DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_files_are_dropped_previewed_imported_exported_and_undone(page, tmp_path):
    site = Installation(tmp_path)
    site.run(
        "user",
        "add",
        "ada",
        "--admin",
        "--project",
        "news",
        "--password-stdin",
        input="long enough",
    )
    (folder := tmp_path / "letters").mkdir()
    for number in range(230):  # more than one request holds
        (folder / f"{number}.txt").write_text(f"This is letter {number}.")
    record = {"tokens": ["<b>Ada", "in", "Oslo"], "ner_tags": [1, 0, 2]}
    with site.serving("--no-workers"), site.running("worker", "--queues", "files"):
        page.goto(f"{site.address}/projects/news/data")
        sign_in(page, "ada")
        expect(page.locator("#export")).to_be_visible()
        page.evaluate(
            _DROP, ["data.json", lines(record, {"tokens": ["a"], "ner_tags": [0, 0]}).decode()]
        )
        expect(page.locator("#outcome")).to_contain_text("The tags are numbers")
        expect(page.get_by_role("button", name="Import")).to_be_disabled()
        page.get_by_label("Names of the tags").fill("O, B-per, B-LOC")
        page.keyboard.press("Tab")
        page.get_by_label("Import per as").fill("Person")
        page.get_by_label("Drop LOC").check()
        expect(page.locator("#first mark")).to_have_text(["<b>AdaPerson"])
        expect(page.locator("#outcome")).to_contain_text("line 2: The record has 1 tokens but 2")
        page.get_by_role("button", name="Import").click()
        expect(page.locator("#imports")).to_contain_text("1 imported · 1 rejected")

        page.set_input_files("[webkitdirectory]", folder)
        expect(page.locator("#outcome")).to_contain_text("230 files in all")
        page.get_by_role("button", name="Import").click()
        expect(page.locator("#summary")).to_contain_text("leaves out 230 without gold")
        with page.expect_download() as started:
            page.get_by_role("button", name="Download").click()
        assert started.value.path().read_text() == "<b>Ada\tB-Person\nin\tO\nOslo\tO\n\n"

        page.get_by_role("link", name="Report and undo").first.click()
        page.get_by_text("Undo this import").click()
        page.get_by_role("button", name="Delete what was imported (230)").click()
        expect(page.locator("#summary [role=status]")).to_have_text(
            "The export holds 1 gold sentence."
        )
    assert "Traceback" not in site.log.read_text()

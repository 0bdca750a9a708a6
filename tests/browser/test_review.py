from playwright.sync_api import expect

from tests.browser.editor import Editor, sign_in
from tests.support import phrases
from tests.tagger.formats.samples import lines


def test_a_reviewer_accepts_takes_an_answer_undoes_and_comments(site, page):
    def record(name):
        tags = {"a": ["B-PER", "O"], "b": ["B-PER", "O"], "c": ["B-LOC", "O"]}
        return {"tokens": [name, "left"], "annotators": tags}

    (site.folder / "crowd").write_bytes(lines(record("Ada"), record("Oslo"), record("Omar")))
    site.run("import", "crowd", "crowd")
    page.goto(f"{site.address}/projects/crowd/review")
    sign_in(page, "ada")
    page.get_by_role("link", name="Start reviewing").click()
    editor = Editor(page)
    expect(page.locator("#answers button")).to_have_count(3)
    editor.save()
    page.locator("#answers button").last.click()
    editor.press("f")
    page.fill("#comment", "A city.")
    editor.press("Enter")
    expect(page.locator("#notes")).to_contain_text("Your comment: A city.")
    editor.save()
    editor.save()
    expect(page.locator("#ending-title")).to_have_text("Nothing is left in this queue")
    expect(page.locator("#count")).to_have_text("3 of 3 done")
    editor.press("z")
    expect(page.locator("#count")).to_have_text("2 of 3 done")
    assert list(map(phrases, editor.gold())) == [[("Ada", "PER")], [("Oslo", "LOC")]]

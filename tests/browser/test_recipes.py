"""From a typed dictionary to a chosen recipe and its reasons, as a manager would."""

import pytest
from playwright.sync_api import expect

from benchmarks.installation import Installation, settled
from tests.browser.editor import Editor, sign_in
from tests.support import as_jsonl, corpus, phrases


@pytest.fixture(scope="module")
def working(tmp_path_factory, encoder):
    site = Installation(tmp_path_factory.mktemp("recipes"), SPANLOOP_ENCODER=encoder)
    site.run("user", "add", "ada", "--admin", "--password-stdin", input="long enough")
    (site.folder / "gold.jsonl").write_text(as_jsonl(corpus(60)))
    (site.folder / "pile.txt").write_text("We flew to <b>Oslo</b> today.")
    site.run("import", "news", "gold.jsonl", "pile.txt")
    site.run("import", "tags", "pile.txt", "--task", "tags", "--labels", "PRON,VERB")
    with site.serving():
        yield site


def visit(site, page, path):
    page.goto(f"{site.address}/projects/{path}")
    sign_in(page, "ada")


def test_a_dictionary_shows_its_matches_and_its_faults_as_it_is_typed(working, page):
    visit(working, page, "news/dictionaries/new")
    page.select_option("[name=label]", "LOC")
    page.fill("[name=lines]", "Oslo\n/(/")
    expect(page.locator("#trial")).to_contain_text("cannot be read")
    page.fill("[name=lines]", "Oslo")
    expect(page.locator("#matches")).to_contain_text("We flew to <b>Oslo")
    expect(page.locator("#precision .figure")).to_contain_text("100.0")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#dictionaries tbody tr")).to_have_count(1)


def test_a_compared_recipe_becomes_the_projects_and_explains_itself(working, page):
    visit(working, page, "news/compare")
    for box in page.locator("[name=recipes]").all():
        box.set_checked(box.get_attribute("value") in ("hmm", "dictionary"))
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#comparison tbody tr")).to_have_count(2)
    expect(page.locator("#plots .chart")).to_have_count(3)
    page.get_by_role("button", name="Use this hmm").click()
    expect(page.locator("#comparison tr", has_text="In use")).to_contain_text("hmm")
    settled(working.client("ada"), "news")
    page.goto(f"{working.address}/projects/news/why")
    page.fill("[name=text]", "Ada Byron moved to Oslo")
    page.get_by_role("button", name="Explain").click()
    columns = page.locator("#marginals thead th").all_text_contents()
    chosen = page.locator("#marginals td.viterbi").evaluate_all(
        "all => all.map(td => td.cellIndex)"
    )
    assert [columns[number - 1] for number in chosen] == ["B-PER", "I-PER", "O", "O", "B-LOC"]
    expect(page.locator("#transitions")).to_contain_text("START")


def test_one_key_a_token_tags_a_sentence(working, page):
    visit(working, page, "tags/label")
    editor = Editor(page)
    expect(editor.sentence).to_contain_text("We flew")
    editor.press("1", "2")
    editor.save()
    assert phrases(editor.gold()[0]) == [("We", "PRON"), ("flew", "VERB")]

"""The models' pages, in Chromium, against real workers."""

import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.installation import Installation, settled
from tests.browser.editor import Editor, sign_in
from tests.support import as_jsonl, corpus, marked, phrases, sentences_in

ODD = "Chen Town Byron New Rossi Cape"


@pytest.fixture(scope="module")
def site(tmp_path_factory, encoder):
    site = Installation(tmp_path_factory.mktemp("site"), SPANLOOP_ENCODER=encoder)
    mislabelled = marked("[Omar|LOC] moved to [Oslo|LOC] after 3 years.")
    files = {
        "dev.jsonl": ([mislabelled, *corpus(20, first=300)], ["--split", "dev"]),
        "train.jsonl": (corpus(60, first=100), []),
        "pile.jsonl": ([marked(ODD)], ["--as", "text"]),
    }
    for name, (sentences, options) in files.items():
        (site.folder / name).write_text(as_jsonl(sentences))
        site.run("import", "news", name, *options)
    site.run("user", "add", "ada", "--admin", "--password-stdin", input="long enough\n")
    with site.serving():
        settled(site.client("ada"), "news")
        yield site
    assert "Traceback" not in site.log.read_text()


@pytest.fixture
def page(page, site):
    page.goto(f"{site.address}/projects/news/models")
    sign_in(page, "ada")
    return page


def downloaded(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path()


def test_pasted_text_is_tagged_and_stays_text(page):
    page.get_by_role("link", name="Try it").click()
    page.fill("textarea", "Omar moved to Oslo after 3 years.\n<script>😀</script>")
    page.get_by_role("button", name="Tag", exact=True).click()
    expect(page.locator("#result mark").nth(1)).to_contain_text("OsloLOC")
    expect(page.locator("#result")).to_contain_text("😀")
    expect(page.locator("#result script")).to_have_count(0)


def test_the_confusion_matrix_leads_to_its_mistakes(page):
    page.get_by_role("link", name="Model 1").click()
    page.locator("#confusion a").first.click()
    expect(page.locator("#mistakes h2")).to_have_text("1 mistake of this kind")
    expect(page.locator("#mistakes mark")).to_have_text(["OmarLOC", "OmarPER"])


def test_the_slider_is_saved_as_it_moves(page):
    slider = page.get_by_role("slider")
    slider.press("End")
    expect(page.locator("#expected")).to_contain_text("Only surer spans")
    page.reload()
    expect(slider).to_have_value("4")
    slider.fill("0")
    expect(page.locator("#expected")).to_contain_text("best reading")


def test_arrow_keys_step_through_the_models_other_readings(page):
    page.get_by_role("link", name="Editor").click()
    editor = Editor(page)
    expect(editor.notes).to_contain_text("Another reading (1 of")
    first = editor.marks()
    editor.press("ArrowDown")
    expect(editor.notes).to_contain_text("Another reading (2 of")
    assert editor.marks() != first
    editor.press("ArrowUp")
    assert editor.marks() == first


def test_an_admin_tunes_pins_and_takes_away_a_model(page, site, tmp_path):
    page.get_by_role("button", name="Train thoroughly").click()
    expect(page.locator("#thorough .outcome")).to_contain_text("Thorough model")
    first = page.get_by_role("row", name="Model 1")
    first.get_by_role("button", name="Pin").click()
    expect(first).to_contain_text("Live, pinned")

    page.get_by_role("button", name="Tag the pile").click()
    predictions = downloaded(page, page.get_by_role("link", name="JSONL"))
    assert [sentence.text for sentence in sentences_in(predictions.read_bytes())] == [ODD]

    page.get_by_role("button", name="Train a final model").click()
    archive = downloaded(page, page.get_by_role("link", name="Download final model"))
    zipfile.ZipFile(archive).extractall(tmp_path)
    (model,) = tmp_path.glob("news-model-*")
    elsewhere = Installation(tmp_path)
    tagged = elsewhere.run("tag", model, input="Tom moved to Lima after 9 years.").stdout
    assert phrases(sentences_in(tagged)[0]) == [("Tom", "PER"), ("Lima", "LOC")]
    assert not elsewhere.data.exists()

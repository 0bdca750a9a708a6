from itertools import count

import pytest
from playwright.sync_api import expect

from benchmarks.installation import Installation
from tagger.text.documents import Sentence
from tests.browser.editor import Editor, sign_in
from tests.support import as_jsonl, marked, phrases, sentences_in

NUMBERS = count()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Installation(tmp_path_factory.mktemp("editor"))
    site.run("user", "add", "ada", "--admin", "--password-stdin", input="long enough")
    with site.serving("--no-workers"):
        yield site


@pytest.fixture
def start(site, page):
    """Open the editor on a new project, whose sentences come with these suggestions."""

    def open_editor(*markups):
        slug = f"project{next(NUMBERS)}"
        (site.folder / slug).write_text(as_jsonl([marked(markup) for markup in markups]))
        site.run("import", slug, slug, "--as", "suggestions", "--labels", "PER,LOC")
        page.goto(f"{site.address}/projects/{slug}/label")
        sign_in(page, "ada")
        return Editor(page)

    return open_editor


def gold(page) -> list[Sentence]:
    return sentences_in(page.request.get(page.url.removesuffix("label") + "export.jsonl").body())


def test_the_mouse_selects_code_points_in_any_script(start, page):
    editor = start("😀 Paris", "𠮷田在北京", "Hi\r\nBob", "הוא גר בחיפה עם IBM 12")
    for extent in [(2, 7), (3, 5), (4, 7)]:
        editor.drag(*extent)
        editor.press("2")
        editor.save()
    assert editor.sentence.evaluate("e => getComputedStyle(e).direction") == "rtl"
    editor.drag(7, 12, right_to_left=True)
    editor.press("2")
    editor.save()
    spans = [(span.start, span.end) for sentence in gold(page) for span in sentence.spans]
    assert spans == [(2, 7), (3, 5), (4, 7), (7, 12)]
    expect(page.get_by_text("Every sentence is done")).to_be_visible()


def test_selections_snap_to_tokens_unless_alt_is_held(start, page):
    editor = start("Ada flew to New York with iPhone15")
    editor.drag(13, 21)
    editor.press("2")
    page.mouse.click(*editor.point(2, across=0.9))
    page.locator("#labels").get_by_text("PER").click()
    page.keyboard.down("Alt")
    editor.drag(25, 32)
    page.keyboard.up("Alt")
    editor.press("1")
    assert editor.marks() == [("Ada", "PER"), ("New York", "LOC"), ("iPhone", "PER")]


def test_suggestions_are_accepted_changed_removed_and_brought_back(start, page):
    editor = start("[Ada|PER] saw [Oslo|PER] and [rain|LOC] in [Lima|LOC]")
    editor.press("ArrowRight", "a")
    page.mouse.click(*editor.point(9))
    editor.press("2", "ArrowRight", "Delete", "ArrowLeft", "Backspace", "z")
    assert editor.marks(".suggested") == [("Lima", "LOC")]
    editor.save()
    assert phrases(*gold(page)) == [("Ada", "PER"), ("Oslo", "LOC"), ("Lima", "LOC")]


def test_enter_pressed_twice_does_not_accept_a_sentence_unseen(start, page):
    editor = start("One", "Two", "Three")
    page.evaluate(
        "[1, 2].map(() => document.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'})))"
    )
    editor.wait_until_saved()
    assert (editor.text, len(gold(page))) == ("Two", 1)


def test_keys_work_while_an_input_method_is_on(start, page):
    editor = start("[张三|LOC]来了")
    editor.press("ArrowRight")
    page.locator("body").dispatch_event("keydown", {"key": "Process", "code": "Digit1"})
    assert editor.marks() == [("张三", "PER")]


def test_an_edit_survives_a_reload_and_an_answer_can_be_gone_back_to(start, page):
    editor = start("Ada left", "Two")
    editor.drag(0, 3)
    editor.press("1")
    page.reload()
    assert editor.marks() == [("Ada", "PER")]
    editor.save()
    page.reload()
    editor.press("b", "ArrowRight", "2")
    editor.save()
    assert (editor.text, phrases(*gold(page))) == ("Two", [("Ada", "LOC")])


def test_answers_outlast_a_lost_network_and_an_expired_sign_in(start, page):
    editor = start("[Ada|PER] left", "[Oslo|LOC] froze", "Three")
    page.context.set_offline(True)
    editor.press("Enter")
    expect(page.locator("#saved")).to_contain_text("Not connected")
    page.context.clear_cookies()
    page.context.set_offline(False)
    editor.press("Escape", "Enter")
    with page.expect_popup() as popup:
        page.get_by_text("Sign in again").click()
    sign_in(popup.value, "ada")
    editor.wait_until_saved()
    assert list(map(phrases, gold(page))) == [[("Ada", "PER")], [("Oslo", "LOC")]]


def test_the_later_of_two_tabs_is_told_of_the_earlier(start, page):
    first = start("[Ada|PER] left", "Two")
    second = Editor(page.context.new_page())
    second.page.goto(page.url)
    first.save()
    second.press("ArrowRight", "2")
    second.save()
    assert phrases(*gold(page)) == [("Ada", "LOC")]
    second.page.get_by_text("See the other answer").click()
    second.save()
    assert phrases(*gold(page)) == [("Ada", "PER")]


def test_skipped_sentences_can_be_gone_through_at_the_end(start, page):
    editor = start("One", "Two")
    editor.press("s")
    editor.save()
    page.get_by_text("Go through those I skipped").click()
    expect(editor.sentence).to_have_text("One")
    editor.save()
    expect(page.get_by_text("Every sentence is done")).to_be_visible()

"""Nothing is lost, and nothing is saved unseen."""

from contextlib import suppress

from playwright.sync_api import Error, expect

from tests.browser.editor import Editor, sign_in
from tests.support import phrases


def test_enter_pressed_twice_does_not_accept_a_sentence_unseen(start, page):
    editor = start("One", "Two", "Three")
    page.evaluate(
        "[1, 2].map(() => document.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'})))"
    )
    editor.wait_until_saved()
    assert (editor.text, len(editor.gold())) == ("Two", 1)


def test_a_save_whose_reply_is_lost_is_sent_again_and_counts_once(start, page):
    editor, revisions = start("[Ada|PER] left", "Two"), []

    def lose_the_first_reply(route):
        response = route.fetch()
        revisions.append(response.json()["revision"])
        route.fulfill(response=response) if len(revisions) > 1 else route.abort()

    page.route("**/annotation", lose_the_first_reply)
    editor.save()
    assert revisions == [revisions[0]] * 2


def test_an_edit_survives_a_reload_and_a_crash_and_can_be_gone_back_to(start, page):
    editor = start("Ada saw Oslo", "Two")
    editor.press("ArrowRight", "1")
    page.reload()
    expect(page.locator("#saved")).to_have_text("Draft kept here")
    editor.press("End", "2", "f")
    page.keyboard.type("Half a thought")
    address, reopened = page.url, page.context.new_page()
    with page.expect_event("crash"), suppress(Error):
        page.goto("chrome://crash")
    reopened.goto(address)
    editor = Editor(reopened)
    assert editor.marks() == [("Ada", "PER"), ("Oslo", "LOC")]
    editor.press("f")
    expect(reopened.locator("#comment")).to_have_value("Half a thought")
    editor.press("Enter")
    editor.save()
    reopened.reload()
    editor.press("b", "ArrowRight", "Delete")
    editor.save()
    assert (editor.text, phrases(*editor.gold())) == ("Two", [("Oslo", "LOC")])


def test_answers_outlast_a_lost_network_a_closed_tab_and_an_expired_sign_in(start, page):
    editor, address = start("[Ada|PER] left", "[Oslo|LOC] froze", "Three"), page.url
    page.context.set_offline(True)
    editor.press("Enter")
    expect(page.locator("#saved")).to_contain_text("Not connected")
    reopened = page.context.new_page()
    page.close()
    page.context.set_offline(False)
    reopened.goto(address)
    editor = Editor(reopened)
    editor.wait_until_saved()
    page.context.clear_cookies()
    editor.press("Enter")
    with reopened.expect_popup() as popup:
        reopened.get_by_text("Sign in again").click()
    sign_in(popup.value, "ada")
    editor.wait_until_saved()
    assert list(map(phrases, editor.gold())) == [[("Ada", "PER")], [("Oslo", "LOC")]]


def test_the_later_of_two_tabs_is_told_of_the_earlier(start, page):
    first = start("[Ada|PER] left", "Two")
    second = Editor(page.context.new_page())
    second.page.goto(page.url)
    first.save()
    second.press("ArrowRight", "2")
    second.save()
    assert phrases(*first.gold()) == [("Ada", "LOC")]
    second.page.get_by_text("See the other answer").click()
    second.save()
    assert phrases(*first.gold()) == [("Ada", "PER")]


def test_with_no_worker_only_answers_become_gold_and_skips_come_again(start, page):
    editor = start("[Ada|PER] is skipped", "None here", "[Oslo|LOC] is not seen")
    expect(page.locator("#notices")).to_contain_text("worker is down")
    editor.press("s")
    editor.save()
    assert [(s.text, s.spans) for s in editor.gold()] == [("None here", [])]
    editor.save()
    page.get_by_text("Go through those I skipped").click()
    expect(editor.sentence).to_have_text("Ada is skipped")
    editor.save()
    expect(page.get_by_text("Every sentence is done")).to_be_visible()

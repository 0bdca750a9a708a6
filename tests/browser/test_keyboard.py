"""The editor by keyboard alone."""

from playwright.sync_api import expect

from tests.support import phrases


def test_spans_are_made_moved_changed_and_removed(start, page):
    editor = start("Ada Byron saw [the New|PER] York in [rain|LOC] by iPhone15")
    editor.press("ArrowRight", "Shift+ArrowRight", "1", ".", "]", "Shift+ArrowRight", "2")
    editor.press(".", "Delete", "End", "Alt+Shift+ArrowLeft", "Alt+Shift+ArrowLeft", "2")
    assert editor.marks() == [("Ada Byron", "PER"), ("New York", "LOC"), ("iPhone", "LOC")]
    editor.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    editor.press("Escape")
    editor.save()
    assert len(phrases(*editor.gold())) == 3


def test_undo_and_redo_cross_sentences_and_reach_the_server(start, page):
    editor = start("[Ada|PER] left", "Oslo froze", "Three")
    editor.save()
    editor.press("ArrowRight", "2", "Enter", "z", "z", "z")
    editor.wait_until_saved()
    assert (editor.text, editor.marks(".suggested")) == ("Ada left", [("Ada", "PER")])
    expect(page.locator("#count")).to_have_text("0 of 3 done")
    editor.press("y", "Control+Shift+z", "y")
    editor.wait_until_saved()
    assert editor.text == "Three"
    assert list(map(phrases, editor.gold())) == [[("Ada", "PER")], [("Oslo", "LOC")]]


def test_a_phrase_is_offered_again_and_its_other_labels_are_counted(start, page):
    editor = start(text="Jordan met Jordan and Jordanians.\nAsk Jordan.")
    editor.press("ArrowRight", "2")
    expect(editor.notes).to_contain_text("Other places with this phrase: 1")
    editor.press("e")
    editor.save()
    assert editor.marks(".suggested") == [("Jordan", "LOC")]
    editor.press("Space", "1")
    expect(editor.notes).to_contain_text("is LOC ×2")


def test_a_long_text_with_forty_labels_is_usable_from_the_keyboard(start, page):
    names = [f"Kind {number}" for number in range(40)]
    part = "[Ada Byron|{}] went over the hill and far away, and came home by the sea. "
    editor = start("".join(part.format(names[n % 40]) for n in range(300)), labels=",".join(names))
    expect(editor.sentence.locator("mark")).to_have_count(300)
    editor.press(",", "/")
    page.keyboard.type("kind 3")
    editor.press("ArrowDown", "Enter")
    expect(page.locator("mark.focused")).to_be_in_viewport()
    assert editor.marks("mark:not(.suggested)") == [("Ada Byron", "Kind 30")]
    editor.press("Home", *["Shift+ArrowRight"] * 200)
    assert editor.marks()[0][0].count("Ada") == 12
    editor.press("Shift+ArrowLeft")
    editor.save()
    assert len(phrases(*editor.gold())) == 289


def test_a_label_is_added_without_leaving_and_earlier_answers_come_again(start, page):
    editor = start("[Ada|PER] left on Monday", "Friday came")
    editor.save()
    editor.press("ArrowRight", "/")
    page.keyboard.type("Date")
    editor.press("Enter")
    assert editor.marks() == []
    editor.press("ArrowDown", "Enter")
    expect(editor.sentence.locator("[data-label=Date]")).to_have_text("Friday")
    editor.save()
    assert [sentence.known_labels for sentence in editor.gold()] == [{"PER", "LOC"}, None]
    page.get_by_role("link", name="Dashboard").click()
    page.get_by_text("Look at them again").click()
    expect(editor.notes).to_contain_text("Added since this was answered: Date")
    editor.press("End", "3")
    editor.save()
    expect(page.get_by_text("Nothing is left to look at again")).to_be_visible()
    assert phrases(editor.gold()[0]) == [("Ada", "PER"), ("Monday", "Date")]


def test_a_document_is_labelled_straight_through_and_cut_anew(start, page):
    editor = start(text="The U.S. Army left. 他来了。她走了！\nAda saw\nOslo Bo slept.")
    assert (editor.text, page.locator("#after").inner_text()) == ("The U.S. Army left.", "他来了。")
    editor.press("d")
    expect(page.locator(".passage")).to_have_count(4)
    page.locator(".passage", has_text="Ada saw").click()
    editor.press("ArrowRight", "1", "j")
    expect(editor.sentence).to_have_text("Ada saw Oslo Bo slept.")
    editor.press("z")
    expect(editor.sentence).to_have_text("Ada saw")
    editor.press("j")
    expect(editor.sentence).to_have_text("Ada saw Oslo Bo slept.")
    editor.press("End", "ArrowLeft", "ArrowLeft", "x")
    for text in ("Ada saw Oslo", "Bo slept.", "The U.S. Army left."):
        expect(editor.sentence).to_have_text(text)
        editor.save()
    page.wait_for_url(f"**?sentence={editor.sentence.get_attribute('data-sentence-id')}")
    page.reload()
    assert editor.text == "他来了。"
    expect(page.locator(".passage.done")).to_have_count(3)
    assert [(s.text, phrases(s)) for s in editor.gold()] == [
        ("The U.S. Army left.", []),
        ("Ada saw\nOslo", [("Ada", "PER")]),
        ("Bo slept.", []),
    ]


def test_keys_work_under_an_input_method_and_none_fires_from_a_field(start, page):
    editor = start("[张三|LOC]来了", "第二句")
    for code in ("Period", "Digit1", "KeyF"):
        editor.sentence.dispatch_event("keydown", {"key": "Process", "code": code})
    page.keyboard.type("s2z")
    devtools = page.context.new_cdp_session(page)
    devtools.send(
        "Input.imeSetComposition", {"text": "ren", "selectionStart": 3, "selectionEnd": 3}
    )
    page.locator("#comment").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    devtools.send("Input.insertText", {"text": "人名？"})
    editor.press("Enter")
    assert (editor.text, editor.marks()) == ("张三来了", [("张三", "PER")])
    editor.save()
    page.get_by_role("link", name="Dashboard").click()
    expect(page.locator("#flags")).to_contain_text("s2z人名？")
    page.get_by_role("button", name="Resolve").click()
    expect(page.locator("#flags")).to_have_count(0)


def test_the_guide_and_the_draft_follow_changes_to_the_labels(start, page):
    editor = start("[Ada|PER] of [Acme|ORG] saw [Oslo|CITY]", labels="PER,LOC,ORG,CITY")
    editor.press("End", "a")
    other = page.context.new_page()
    other.goto(page.url + "s")
    other.fill("[name=guidelines]", "Mark **whole** names.")
    other.get_by_text("Save guidelines").click()
    other.get_by_role("link", name="Edit PER").click()
    other.fill("[name=name]", "Person")
    other.fill("[name=description]", "Someone real.")
    other.select_option("[name=key]", "p")
    other.get_by_text("Save label").click()
    other.get_by_role("link", name="Edit CITY").click()
    other.select_option("[name=into]", label="LOC")
    other.get_by_role("button", name="Merge").click()
    other.get_by_role("link", name="Edit ORG").click()
    other.get_by_role("button", name="Delete it").click()
    expect(other.locator("#retired")).to_contain_text("ORG")
    expect(editor.sentence.locator("mark")).to_have_count(2)
    editor.press("g", "Home", "ArrowRight", "p")
    expect(page.locator("#guide strong")).to_have_text("whole")
    expect(page.locator("#guide")).to_contain_text("Someone real.")
    editor.save()
    assert phrases(*editor.gold()) == [("Ada", "Person"), ("of", "Person"), ("Oslo", "LOC")]

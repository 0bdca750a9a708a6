"""The editor by mouse and by touch, in any script."""

import pytest
from playwright.sync_api import expect

from tests.support import phrases

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


def test_the_mouse_selects_code_points_in_any_script(start, page):
    cases = {
        "😀 Paris": ((2, 7), (2, 7)),
        "𠮷田在北京": ((3, 5), (3, 5)),
        "Hi\r\nBob": ((4, 7), (4, 7)),
        "to Oslo now": ((2, 8), (3, 7)),
        "Jose\u0301 👩\u200d🚀 left": ((1, 3), (0, 5)),
        "東京タワーに行く": ((0, 5), (0, 5)),
        "ไปเชียงใหม่กัน": ((2, 10), (2, 11)),
    }
    editor = start(*cases)
    for _ in cases:
        editor.drag(*cases[editor.text][0])
        editor.press("2")
        editor.save()
    spans = [(span.start, span.end) for sentence in editor.gold() for span in sentence.spans]
    assert spans == [wanted for _, wanted in cases.values()]


def test_right_to_left_text_keeps_its_offsets_in_logical_order(start, page):
    editor = start("הוא גר בחיפה עם IBM 12")
    assert editor.sentence.evaluate("e => getComputedStyle(e).direction") == "rtl"
    editor.drag(7, 12, right_to_left=True)
    editor.press("2", "ArrowLeft", "ArrowLeft", "1")
    editor.save()
    spans = [(span.start, span.end) for sentence in editor.gold() for span in sentence.spans]
    assert spans == [(7, 12), (16, 19)]
    expect(page.get_by_text("Every sentence is done")).to_be_visible()


def test_selections_snap_to_tokens_and_the_export_keeps_what_alt_selected(start, page):
    editor = start("Paris London Apple买了iPhone15", labels="PER,LOC,work of art")
    for place in (2, 8):
        page.mouse.click(*editor.point(place, across=0.9))
        page.locator("#menu").get_by_text("LOC").click()
    page.keyboard.down("Alt")
    editor.drag(20, 26)
    page.keyboard.up("Alt")
    page.locator("#labels").get_by_text("work of art").click()
    editor.press("t")
    tags = ["B-LOC", "B-LOC", "O", "O", "O", "B-work of art", "O"]
    assert page.locator("#tags span").all_text_contents() == [
        "Paris",
        "London",
        "Apple",
        "买",
        "了",
        "iPhone",
        "15",
    ]
    assert page.locator("#tags code").all_text_contents() == tags
    editor.save()
    written = page.request.get(page.url.replace("/label", "/export?format=conll")).text()
    assert written.split()[1::2] == [tag.replace(" ", "␣") for tag in tags]


def test_a_double_click_takes_a_word_and_a_handle_moves_an_edge(start, page):
    editor = start("我们明天去[北京|LOC]大学参观")
    page.mouse.dblclick(*editor.point(2))
    assert editor.selected == "明天"
    page.mouse.click(*editor.point(5))
    assert page.locator("#choices button").first.inner_text().endswith("LOC")
    for edge, place in (("end", editor.point(8, 0.9)), ("start", editor.point(6, 0.1))):
        page.locator(f"[data-edge={edge}]").hover()
        page.mouse.down()
        page.mouse.move(*place, steps=3)
        page.mouse.up()
    assert editor.marks() == [("京大学", "LOC")]
    page.locator("#menu").get_by_text("Remove").click()
    assert editor.marks() == []


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_finger_taps_drags_and_saves_on_a_phone(start, page):
    editor = start("Ada saw New York City")
    page.touchscreen.tap(*editor.point(1))
    page.locator("#menu").get_by_text("PER").tap()
    devtools = page.context.new_cdp_session(page)

    def swipe(*points):
        for kind, (x, y) in zip(["touchStart", *["touchMove"] * len(points)], points, strict=False):
            devtools.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(*map(editor.point, (8, 11, 14)))
    assert editor.selected == "New York"
    handle = page.locator("[data-edge=end]").bounding_box()
    swipe((handle["x"] + 8, handle["y"] + 8), editor.point(19), editor.point(20))
    page.locator("#menu").get_by_text("LOC").tap()
    page.get_by_text("Save and next").tap()
    editor.wait_until_saved()
    assert phrases(*editor.gold()) == [("Ada", "PER"), ("New York City", "LOC")]


def test_words_that_were_dragged_over_are_not_saved_unlabelled_by_a_slip(start, page):
    editor = start("IBM פתחה משרד בתל אביב", "ไปเชียงใหม่")
    editor.drag(14, 22, right_to_left=True)
    editor.press("Enter")
    expect(editor.notes).to_contain_text("Choose a label")
    editor.press("2")
    editor.save()
    editor.press("ArrowRight", "ArrowRight")
    assert editor.selected == "เชียงใหม่"
    assert phrases(*editor.gold()) == [("בתל אביב", "LOC")]

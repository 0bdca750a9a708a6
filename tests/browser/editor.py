"""The editor as a person uses it: with the mouse and the keyboard."""

from playwright.sync_api import expect

from tests.support import sentences_in

_BOX_OF_CHARACTER = """(offset) => {
  const sentence = document.getElementById("sentence");
  const walker = document.createTreeWalker(sentence, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const characters = [...walker.currentNode.nodeValue];
    if (offset < characters.length) {
      const range = new Range();
      range.setStart(walker.currentNode, characters.slice(0, offset).join("").length);
      range.setEnd(walker.currentNode, characters.slice(0, offset + 1).join("").length);
      return range.getBoundingClientRect().toJSON();
    }
    offset -= characters.length;
  }
}"""


class Editor:
    def __init__(self, page):
        self.page = page
        self.sentence = page.locator("[data-sentence-id]")

    @property
    def text(self):
        return self.sentence.text_content()

    def marks(self, selector="mark"):
        read = "marks => marks.map((mark) => [mark.textContent, mark.dataset.label])"
        return [tuple(mark) for mark in self.sentence.locator(selector).evaluate_all(read)]

    @property
    def selected(self):
        return self.page.evaluate(
            """() => document.querySelector("mark.focused")?.textContent
              ?? [...CSS.highlights.get("chosen") ?? []].join()"""
        )

    @property
    def notes(self):
        return self.page.locator("#notes")

    def gold(self):
        address = self.page.url.partition("/label")[0]
        return sentences_in(self.page.request.get(f"{address}/export?format=jsonl").body())

    def point(self, offset, across=0.5):
        box = self.page.evaluate(_BOX_OF_CHARACTER, offset)
        return box["x"] + across * box["width"], box["y"] + box["height"] / 2

    def drag(self, start, end, right_to_left=False):
        near, far = (0.9, 0.1) if right_to_left else (0.1, 0.9)
        self.page.mouse.move(*self.point(start, near))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(end - 1, far), steps=3)
        self.page.mouse.up()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def save(self):
        # Escape shows that the person is there, so that a quick Enter is not taken for a slip.
        self.press("Escape", "Enter")
        self.wait_until_saved()

    def wait_until_saved(self):
        expect(self.page.locator("#saved")).to_have_text("All saved")


def sign_in(page, name):
    page.fill("[name=username]", name)
    page.fill("[name=password]", "long enough")
    with page.expect_navigation():
        page.keyboard.press("Enter")

"""The editor as a person uses it: with the mouse and the keyboard."""

from playwright.sync_api import expect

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
        found = self.sentence.locator(selector).all()
        return [
            (m.text_content(), m.locator("[data-label]").get_attribute("data-label")) for m in found
        ]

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

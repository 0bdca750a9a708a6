"""axe-core finds nothing on any page, and none is wider than the screen."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.installation import Installation, settled
from tests.browser.editor import Editor, sign_in
from tests.support import ROOT, as_jsonl, corpus, marked

LOOKS = [
    {"color_scheme": "light", "locale": "en-GB", "viewport": {"width": 1280, "height": 800}},
    {"color_scheme": "dark", "locale": "zh-CN", "viewport": {"width": 320, "height": 640}},
]
PAGES = [
    "/",
    "/new",
    "/people",
    "/jobs",
    "/jobs/1",
    "/accounts/tokens",
    "/accounts/password",
    "/join/none",
    "/nowhere",
    "/projects/empty/",
    "/projects/empty/label",
] + [
    f"/projects/news/{page}"
    for page in (
        "",
        "labels",
        "labels/1",
        "models",
        "models/1",
        "why?sentence=1",
        "compare",
        "start",
        "dictionaries",
        "dictionaries/1",
        "imports/1",
        "settings",
        "browse",
        "browse/change?label=PER",
        "entities",
        "review",
        "team",
        "members",
        "sentences/1",
        "label?queue=review",
    )
]
_FIND = """async () => {
  const { violations } = await axe.run({ rules: { "target-size": { enabled: true } } });
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  return document.documentElement.scrollWidth > innerWidth ? [...found, "too wide"] : found;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, encoder):
    site = Installation(tmp_path_factory.mktemp("looks"), SPANLOOP_ENCODER=encoder)
    hard = [marked(f"[Place {n}|{'LOC' if n % 3 else 'PER'}] is odd") for n in range(40)]
    (site.folder / "gold").write_text(as_jsonl([*corpus(40), *hard]) + "[]")
    (site.folder / "text").write_text(" ".join(f"Place {n} saw Omar." for n in range(50, 70)))
    answers = {"tokens": ["Ada", "left"], "annotators": {"a": ["B-PER", "O"], "b": ["B-LOC", "O"]}}
    (site.folder / "crowd").write_text(json.dumps(answers))
    site.run("import", "news", "gold", "text", "crowd", "--labels", "PER,LOC,A,B,C,D,E,F,G,H")
    site.run(
        "user",
        "add",
        "ada",
        "--admin",
        "--project",
        "empty",
        "--password-stdin",
        input="long enough",
    )
    with site.serving():
        client = site.client("ada")
        client.post(
            "/projects/news/dictionaries", json={"label": "LOC", "lines": ["Place", "Oslo"]}
        )
        client.post("/projects/news/comparison", json={"recipes": ["hmm", "dictionary"]})
        settled(client, "news")
        yield site


@pytest.fixture
def check(page):
    page.context.add_init_script(path=ROOT / "node_modules/axe-core/axe.min.js")
    faults = {}
    yield lambda name: faults.update({name: found} if (found := page.evaluate(_FIND)) else {})
    assert faults == {}


@pytest.mark.parametrize("page", LOOKS, indirect=True)
def test_every_page_and_every_state_of_the_editor(site, page, check):
    page.goto(site.address)
    check("sign-in")
    sign_in(page, "ada")
    page.goto(f"{site.address}/projects/news/label")
    editor = Editor(page)
    for keys in (
        ["Home", "2"],
        ["Enter", "d"],
        ["d", "t"],
        ["t", "/"],
        ["Escape", "?"],
        ["Escape", "f"],
        ["Enter", "g"],
    ):
        editor.press(*keys)
        expect(page.locator("#saved")).not_to_have_attribute("data-state", "saving")
        check(f"editor after {keys}")
    for address in PAGES:
        page.goto(site.address + address)
        check(address)
    page.goto(f"{site.address}/projects/news/data")
    page.locator("#more summary").click()
    page.locator("#upload summary").click()
    page.fill("textarea", '{"text": "Ada Lee", "label": [[0, 3, "A"], [0, 7, "B"]]}\n{"text": 5}')
    check("data, unfolded")
    page.locator("#upload button").click()
    expect(page.locator("#first")).to_be_visible()
    check("preview")
    page.goto(f"{site.address}/projects/news/try")
    page.fill("textarea", "Omar moved to Oslo after 3 years.")
    page.locator("main button.primary").click()
    expect(page.locator("#result")).to_be_visible()
    page.locator("[popovertarget]").click()
    check("try it, with the account menu")


def test_the_first_admins_page(tmp_path, page, check):
    site = Installation(tmp_path)
    with site.serving("--no-workers"):
        page.goto(site.setup_link)
        check("set-up")

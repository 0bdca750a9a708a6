"""The editor's speed in Chromium on 10,000 sentences, beside Label Studio and doccano."""

import argparse
from dataclasses import replace
from itertools import islice
from statistics import median, quantiles

from benchmarks import corpora, other_editors
from benchmarks.browsing import add_sentences, chromium, new_site, signed_in
from benchmarks.installation import settled
from benchmarks.other_editors import Editor
from benchmarks.table import print_header, print_row
from tagger.text.documents import Sentence
from tagger.text.spans import Span

LABELS = ["LOC", "MISC", "ORG", "PER"]
LOADS, PRESSES = 7, 40

# A task that is posted from a frame's callback runs once that frame has been painted.
_WATCH = """
window.shown = () => document.querySelector(%r)?.textContent.match(/No\\d+/)?.[0];
window.paintedOnce = (isReady) => new Promise((resolve) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => resolve(performance.now());
  const look = () => (isReady() ? channel.port2.postMessage(0) : requestAnimationFrame(look));
  requestAnimationFrame(look);
});
window.loaded = paintedOnce(shown);
window.timeNext = (type, changesSentence) => {
  const before = shown();
  const isReady = () => !changesSentence || (shown() && shown() !== before);
  window.taken = new Promise((resolve) => addEventListener(type, async function timed(event) {
    if (event.key === "Shift") return;
    removeEventListener(type, timed, true);
    resolve((await paintedOnce(isReady)) - event.timeStamp);
  }, true));
};
"""
_SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter(({ name }) => /\\.js($|\\?)/.test(name))
  .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0)"""


def set_network(page, command, **parameters):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send(f"Network.{command}", parameters)


def open_cold(browser, editor):
    """A page with an empty cache, and the milliseconds until it showed a sentence."""
    page = browser.new_page(viewport={"width": 1366, "height": 800})
    page.context.add_cookies(editor.cookies)
    page.add_init_script(f"{_WATCH % editor.sentence}{editor.set_up}")
    if editor.blocked:
        set_network(page, "setBlockedURLs", urls=editor.blocked)
    page.wait_for_timeout(1000)
    page.goto(editor.address, wait_until="commit")
    milliseconds = page.evaluate("loaded")
    page.wait_for_timeout(700)
    return page, milliseconds


def time_input(page, key=None, button=None, changes_sentence=True, pause=400):
    page.evaluate("args => timeNext(...args)", ["keydown" if key else "click", changes_sentence])
    page.keyboard.press(key) if key else page.click(button)
    page.wait_for_timeout(pause)
    return page.evaluate("taken")


def spread(times):
    return median(times), quantiles(times, n=20, method="inclusive")[-1]


def measure(browser, editor):
    loads = []
    for _ in range(LOADS):
        page, milliseconds = open_cold(browser, editor)
        loads.append(milliseconds)
        if len(loads) < LOADS:
            page.close()
    how = {"button": editor.next_button, "pause": 800} if editor.next_button else {"key": "Enter"}
    kilobytes = round(page.evaluate(_SCRIPT_BYTES) / 1000)
    times = [time_input(page, **how) for _ in range(PRESSES)]
    print_row(editor.name, round(median(loads)), kilobytes, *spread(times))
    return page


def under_strain(page, api):
    def while_training():
        api.post("/projects/news/train?kind=afresh").raise_for_status()
        return time_input(page, "Enter")

    print_row("while a model trains", "", "", *spread([while_training() for _ in range(PRESSES)]))
    slow = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
    set_network(page, "emulateNetworkConditions", **slow)
    print_row(
        "and with 200 ms of delay", "", "", *spread([while_training() for _ in range(PRESSES)])
    )


def long_texts(count):
    """Each has 5,000 tokens and 300 suggestions, under 40 labels."""
    words = (s.text[a:b] for s in corpora.load("conll2003", "train") for a, b in s.tokens)
    for number in range(count):
        text, spans = f"No{number}", []
        for place, word in enumerate(islice(words, 4999)):
            if place % 16 == 0 and len(spans) < 300:
                spans.append(Span(len(text) + 1, len(text) + 1 + len(word), f"L{len(spans) % 40}"))
            text += f" {word}"
        yield Sentence(text, spans)


def in_a_long_text(browser, editor):
    page, _ = open_cold(browser, editor)
    keys = [
        "End",
        "ArrowLeft",
        ",",
        "1",
        "Shift+ArrowRight",
        "[",
        "Delete",
        "z",
        "y",
        "Home",
        "/",
        "Escape",
        "Enter",
    ]
    times = {key: [] for key in keys}
    for _ in range(10):
        for key in keys:
            times[key].append(time_input(page, key, changes_sentence=key == "Enter", pause=150))
    print_header("key, in 5,000 tokens", "median, ms", "slowest, ms")
    for key in keys:
        print_row(key, median(times[key]), max(times[key]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label-studio", metavar="URL")
    parser.add_argument("--doccano", metavar="URL")
    options = vars(parser.parse_args())
    sample = corpora.sample("conll2003", 10_200, 0)
    texts = [f"No{number} {sentence.text}" for number, sentence in enumerate(sample[200:])]
    with chromium() as browser, new_site() as site:
        print_header(
            "editor",
            "cold load, ms",
            "JavaScript, KB",
            "next sentence: median, ms",
            "95th percentile",
        )
        for name, address in options.items():
            if address:
                measure(browser, getattr(other_editors, name)(address, texts, LABELS)).close()
        add_sentences(site, "news", sample[:200])
        add_sentences(site, "news", [Sentence(text, []) for text in texts], "--as", "text")
        add_sentences(site, "long", list(long_texts(12)), "--as", "suggestions")
        with site.serving():
            api, page = site.client("ada"), signed_in(browser, site)
            api.post("/projects/news/next?count=6")
            settled(api, "news")
            address = f"{site.address}/projects/news/label"
            own = Editor("Spanloop", address, page.context.cookies(), "#sentence", None)
            page = measure(browser, own)
            under_strain(page, api)
            page.close()
        with site.serving("--no-workers"):
            in_a_long_text(browser, replace(own, address=f"{site.address}/projects/long/label"))


if __name__ == "__main__":
    main()

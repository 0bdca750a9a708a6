"""How many key presses it takes to correct conll2003's sentences to their gold, in Chromium."""

import argparse
from pathlib import Path

import tagger
from benchmarks import corpora
from benchmarks.browsing import add_sentences, chromium, new_site, signed_in
from benchmarks.edits import CATCH_UP_EVERY
from benchmarks.installation import settled
from benchmarks.table import print_header, print_row

_READY = """(last) => {
  const { sentenceId } = document.getElementById("sentence").dataset;
  return sentenceId !== last && sentenceId;
}"""
# The editor takes a second Enter within a quarter of a second for a slip.
_GLANCE_MS = 270


def correct(page, api, gold, count, before_key=lambda number, key: None):
    """Yield the keys that each sentence took."""
    script = Path(__file__).with_name("route.js")
    page.route("**/route.js", lambda route: route.fulfill(path=script), times=1)
    route, last = page.evaluate_handle("import('/route.js')"), ""
    for number in range(1, count + 1):
        last = page.wait_for_function(_READY, arg=last).json_value()
        page.wait_for_timeout(_GLANCE_MS)
        spans = [span.as_dict() for span in gold[page.text_content("#sentence")]]
        keys = [*route.evaluate("(module, gold) => module.route(gold)", spans), "Enter"]
        for key in keys:
            before_key(number, key)
            page.keyboard.press(key)
        yield keys
        if number % CATCH_UP_EVERY == 0 or number == count:
            page.wait_for_selector("#saved[data-state=saved]")
            settled(api, "news")


def run(browser, pile, count, seed):
    sample = corpora.sample("conll2003", pile, seed)
    gold = {sentence.text: sentence.spans for sentence in sample}
    with new_site() as site:
        add_sentences(site, "news", sample, "--as", "text", "--labels", "PER,ORG,LOC,MISC")
        with site.serving():
            api, page = site.client("ada"), signed_in(browser, site)
            settled(api, "news")
            page.goto(f"{site.address}/projects/news/label")
            presses = list(map(len, correct(page, api, gold, count)))
        site.run("export", "news", "-o", "gold.jsonl")
        exported = tagger.read(site.folder / "gold.jsonl")
    is_gold = len(exported) == count and all(s.spans == gold[s.text] for s in exported)
    entities = sum(len(sentence.spans) for sentence in exported)
    print_row(
        pile,
        entities,
        f"{sum(presses) / count:.2f}",
        f"{presses.count(1) / count:.0%}",
        "yes" if is_gold else "NO",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piles", nargs="+", type=int, default=[500, 10_000])
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print_header("pile", "entities", "keys a sentence", "Enter alone", "export equals gold")
    with chromium() as browser:
        for pile in options.piles:
            run(browser, pile, options.count, options.seed)


if __name__ == "__main__":
    main()

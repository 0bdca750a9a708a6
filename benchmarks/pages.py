"""Each page's time in a small project and in a very large one."""

import argparse
import re

import httpx

from benchmarks import corpora
from benchmarks.exchange import milliseconds, spanloop, workload
from benchmarks.installation import wait_for
from benchmarks.table import print_header, print_row
from tagger import Sentence

PAGES = [
    *("", "label", "guide", "labels", "labels/1", "models", "data", "export/choices", "settings"),
    *(
        "browse",
        "browse?label=PER",
        "browse?phrase=Germany",
        "browse?phrase=Zagreb",
        "browse?state=open",
        "browse?q=the",
    ),
    *("browse?annotator=ada", "browse/change?phrase=Germany", "browse?q=xyzzy", "entities"),
    *("review", "label?queue=review", "team", "members", "sentences/1"),
]


def times(size):
    """Nine tenths of the sentences are gold."""
    sentences = workload(size, "conll2003")
    mixed = [one if number % 10 else Sentence(one.text) for number, one in enumerate(sentences)]
    with spanloop() as tool:
        project = tool.create([])
        tool.load(project, corpora.as_text(mixed).encode())
        wait_for(lambda: not tool.client.get(f"/projects/{project}/team").json()["stale"], 600)
        browser = httpx.Client(base_url=tool.site.address, timeout=120)
        token = re.search(
            r'csrfmiddlewaretoken" value="(\w+)', browser.get("/accounts/login/").text
        )[1]
        account = {"username": "ada", "password": "long enough", "csrfmiddlewaretoken": token}
        browser.post("/accounts/login/", data=account)
        return [
            milliseconds(
                lambda page: browser.get(f"/projects/{project}/{page}").raise_for_status(), page
            )
            for page in PAGES
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs=2, type=int, default=[10_000, 1_000_000])
    sizes = parser.parse_args().sizes
    print_header("page", *(f"at {size:,}, ms" for size in sizes), "times as long")
    for page, small, large in zip(PAGES, *map(times, sizes), strict=True):
        print_row(f"/{page}", small, large, large / small)


if __name__ == "__main__":
    main()

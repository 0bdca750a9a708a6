import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.review import search
from tagger.text.spans import Span
from tests.annotator.exchange.support import export_text
from tests.support import corpus, marked, phrases, sentences_in

GOLD = [
    "[Jordan|PER] left [Oslo|LOC]",
    "[Jordan|LOC] is 100% dry",
    "他在[北京|LOC]见了Jordan",
    "Jordanian and Jordan",
]


@pytest.fixture
def gold(project, upload):
    upload(list(map(marked, GOLD)))
    return lambda: list(map(phrases, sentences_in(export_text(project, format="jsonl"))))


@pytest.mark.parametrize("few", [0, 100])
def test_filters(gold, upload, rita, monkeypatch, few):
    monkeypatch.setattr(search, "_FEW", few)
    upload('{"text": "Låter.", "source": "web", "page": 7}')
    texts = [marked(one).text for one in GOLD]
    for filters, expected in [
        ({"q": "北京"}, [texts[2]]),
        ({"q": "LÅT"}, ["Låter."]),
        ({"q": "JORDAN"}, texts),
        ({"q": "%"}, [texts[1]]),
        ({"q": "jordan", "label": "PER"}, [texts[0]]),
        ({"phrase": "Jordan"}, texts[:2]),
        ({"phrase": "Jordan", "label": "LOC"}, [texts[1]]),
        ({"state": "open"}, ["Låter."]),
        ({"meta": "source=web"}, ["Låter."]),
        ({"meta": "page = 7"}, ["Låter."]),
        ({"annotator": "nobody"}, []),
    ]:
        assert rita.found(**filters) == expected, filters
    first = rita.get("sentences", count=3, total=True)
    assert (first["total"], rita.found(after=first["next"])) == (5, [texts[3], "Låter."])


def test_confidence_finds_the_unsure_suggestions(project, upload, rita, work):
    upload(corpus(20))
    upload(corpus(5, first=50), mode="text")
    work()
    assert (len(rita.found(confidence=100)) > 0, rita.found(confidence=0)) == (True, [])


def test_the_entity_list_counts_and_a_dismissed_phrase_stays_dismissed(gold, rita, upload, work):
    def varied():
        rita.get("phrases")
        work(["files"])
        return rita.get("phrases", varied=True)["phrases"]

    assert varied() == [{"text": "Jordan", "counts": {"PER": 1, "LOC": 1}}]
    rita.call("POST", "/projects/news/phrases/dismissed", {"text": "Jordan"})
    upload([marked("[Jordan|PER] again")])
    assert varied() == []
    assert rita.get("phrases")["phrases"][0]["counts"] == {"PER": 2, "LOC": 1}


@pytest.mark.parametrize(
    ("edit", "jordans"),
    [
        ({"action": "label", "text": "Jordan", "new": "PER"}, ["PER", "LOC", "PER", "PER"]),
        ({"action": "relabel", "text": "Jordan", "new": "LOC"}, ["LOC", "LOC"]),
        ({"action": "remove", "old": "PER"}, ["LOC"]),
    ],
)
def test_a_bulk_change_does_what_its_preview_shows_and_is_undone(gold, rita, work, edit, jordans):
    before, body = gold(), {"search": {}, "edit": edit}
    preview = rita.call("POST", "/projects/news/changes/preview", body).json()
    assert gold() == before
    change = rita.call("POST", "/projects/news/changes", body).json()
    work(["files"])
    assert [label for one in gold() for phrase, label in one if phrase == "Jordan"] == jordans
    assert preview["sentences"] == sum(a != b for a, b in zip(before, gold(), strict=True))
    for _ in range(2):
        rita.call("DELETE", f"/projects/news/changes/{change['id']}")
        work(["files"])
        assert gold() == before


def test_undoing_a_bulk_change_keeps_later_edits(gold, rita, work):
    body = {"search": {"state": "gold"}, "edit": {"action": "relabel", "old": "LOC", "new": "PER"}}
    change = rita.call("POST", "/projects/news/changes", body).json()
    work(["files"])
    first, second, *_ = rita.get("sentences")["sentences"]
    rita.save(first, [Span(12, 16, "PER")], review={})
    rita.save(second, [Span(0, 9, "PER")], review={})
    rita.call("DELETE", f"/projects/news/changes/{change['id']}")
    work(["files"])
    assert gold()[:3] == [[("Oslo", "LOC")], [("Jordan is", "PER")], [("北京", "LOC")]]
    assert "edited later: 1" in rita.get("changes")[0]["job"]["message"]


def test_no_pages_queries_grow_with_the_data(shared, admin, ann, member, upload, work, client):
    pages = ["", "label", "label?queue=review", "browse", "browse?label=PER", "entities", "review"]
    pages += ["team", "members", "labels", "data", "browse/change?label=PER", "guide"]
    client.force_login(admin.user)
    counts = []
    for turn, size in enumerate((20, 60)):
        gold, bo = corpus(size, first=100 * turn), member(f"bo{turn}")
        shared(gold)
        for sentence in ann.next(1000):
            ann.save(sentence, [Span(0, 2, "PER")])
        for sentence in bo.next(1000):
            bo.save(sentence)
        upload(corpus(size, first=500 + 100 * turn))
        upload(corpus(7, first=900 + 100 * turn), mode="text")
        for _ in range(2):
            work(["files"])
            counts.append({})
            for page in pages:
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(f"/projects/news/{page}").status_code == 200
                counts[-1][page] = len(queries)
    assert counts[1] == counts[3]

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.models import Project, Reservation, Sentence
from tagger.text.spans import Span
from tests.support import corpus


def ids(sentences):
    return [sentence["id"] for sentence in sentences]


def test_next_gives_those_held_then_new_ones_and_none_at_the_end(ann, upload):
    upload(corpus(3), mode="text")
    first = ann.next()
    assert ann.next() == first
    everything = ann.next(10)
    assert (len(everything), everything[0]) == (3, first[0])
    for sentence in everything:
        ann.save(sentence)
    assert ann.next() == []


def test_two_people_get_different_sentences_until_a_reservation_lapses(ann, member, upload):
    upload(corpus(4), mode="text")
    bo, held = member("bo"), ids(ann.next(3))
    assert not set(ids(bo.next(4))) & set(held)
    Reservation.objects.filter(user=ann.user).update(expires_at=timezone.now())
    assert set(ids(bo.next(4))) > set(held)


def test_a_skipped_sentence_comes_back_on_request_and_goes_to_colleagues_last(ann, member, upload):
    upload(corpus(2), mode="text")
    skipped, other = ann.next(2)
    ann.skip(skipped)
    assert ids(ann.next(2)) == [other["id"]]
    assert ann.call("POST", "/projects/news/skipped").json() == {"reserved": 1}
    assert ann.next(2)[1]["annotation"]["spans"] is None
    ann.skip(skipped)
    assert ids(member("bo").next(2)) == [skipped["id"]]


def test_a_phrase_labelled_once_is_suggested_in_the_next_sentence(ann, upload):
    upload("Oslo is cold\nWe love Oslo")
    first, _ = ann.next(2)
    ann.save(first, [Span(0, 4, "LOC")])
    assert ann.next()[0]["suggestions"] == [
        {"start": 8, "end": 12, "label": "LOC", "confidence": 0.5}
    ]


def test_phrases_of_a_test_split_are_not_suggested(ann, upload):
    upload(corpus(30), split="test")
    upload(corpus(1, first=50), mode="text")
    assert ann.next()[0]["suggestions"] == []


def test_one_in_five_joins_the_check_set_until_it_is_full_and_then_one_in_twenty(ann, upload):
    upload(corpus(300), mode="text")
    Project.objects.update(check_size=10)
    ann.next(50)
    assert Sentence.objects.filter(in_check_set=True).count() == 10
    ann.next(250)
    assert Sentence.objects.filter(in_check_set=True).count() == 20


def test_a_drawn_sentence_takes_its_duplicates_into_the_check_set(ann, upload):
    upload(corpus(50) * 2, mode="text")
    drawn = Sentence.objects.get(pk=ann.next(5)[-1]["id"])
    assert [s.text for s in Sentence.objects.filter(in_check_set=True)] == [drawn.text] * 2


def test_after_the_first_hundred_some_random_sentences_are_blind(ann, upload):
    upload(corpus(600), mode="suggestions")
    handed = ann.next(600)
    blind = [sentence for sentence in handed if sentence["blind"]]
    assert 15 <= len(blind) <= 35
    assert not any(sentence["blind"] for sentence in handed[:100])
    assert all(bool(sentence["suggestions"]) != sentence["blind"] for sentence in handed)
    assert all(Sentence.objects.get(pk=pk).in_check_set for pk in ids(blind))


def test_saving_and_asking_for_more_never_scans_or_sorts_the_pile(ann, upload, work):
    upload(corpus(30))
    upload(corpus(6000, first=100), mode="text")
    work()
    with CaptureQueriesContext(connection) as queries:
        ann.save(ann.next(5)[0])
        ann.project()
    for sql in (query["sql"] for query in queries if query["sql"].startswith("SELECT")):
        with connection.cursor() as cursor:
            cursor.execute(f"{connection.ops.explain_prefix} {sql}")
            plan = str(cursor.fetchall())
        assert "SCAN annotator_sentence" not in plan, sql
        assert "Seq Scan on annotator_sentence" not in plan, sql
        assert not ("INDEX sentences_" in plan and "TEMP B-TREE" in plan), sql

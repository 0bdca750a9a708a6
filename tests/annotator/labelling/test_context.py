import pytest

from annotator.labelling.check_set import DRAWN_LAST
from annotator.models import Sentence
from tagger.text.spans import Span
from tests.support import marked


def test_reading_order_passes_a_colleagues_sentence_and_goes_round(ann, member, upload):
    upload("One. Two. Three. Four.")
    one, two, three, _ = ({"id": row.pk} for row in Sentence.objects.order_by("pk"))
    member("bo").ask(three, "open")
    following = ann.call("POST", f"/projects/news/next?count=9&after={two['id']}").json()
    assert [s["text"] for s in following["sentences"]] == ["Four.", "One."]
    assert ann.ask(one, "open").json()["sentences"][0]["after"] == "Two."


def test_reading_order_gives_the_check_set_its_share_of_text_no_model_has_read(ann, upload):
    upload("\n".join(f"Sentence {number}." for number in range(100)))
    ann.call("POST", f"/projects/news/next?count=100&after={Sentence.objects.first().pk}")
    drawn = Sentence.objects.filter(in_check_set=True).values_list("digest", flat=True)
    assert 12 <= len(drawn) <= 20
    assert max(drawn) < DRAWN_LAST


def test_an_annotator_sees_no_colleagues_spans_in_a_document(admin, ann, member, upload):
    upload("Ada left. Bo came.")
    first, second = ann.next(2)
    ann.save(first, [Span(0, 3, "PER")])
    member("bo").save(second, [Span(0, 2, "PER")])
    for caller, counts in ((ann, [1, 0]), (admin, [1, 1])):
        assert [len(p["spans"]) for p in caller.ask(first, "surroundings", "GET").json()] == counts
    assert "colleague has answered" in ann.ask(second, "open").json()["detail"]


def test_precedents_count_other_sentences_gold_and_never_a_test_split(ann, upload):
    upload([marked("[Jordan|LOC] is hot"), marked("[Jordan|LOC] beat [Jordan|PER]")])
    upload([marked("Ask [Jordan|PER]")], split="test")
    upload("Jordan won")
    (sentence,) = ann.next()
    ann.save(sentence, [Span(0, 6, "PER")])
    assert ann.ask(sentence, "precedents", phrases=["Jordan", "won"]).json() == {
        "Jordan": {"LOC": 2, "PER": 1}
    }
    Sentence.objects.update(blind=True)
    assert ann.ask(sentence, "precedents", phrases=["Jordan"]).json() == {}


@pytest.mark.parametrize("text", ["a\0b", "\ud800", "x" * 2001])
def test_a_comment_that_cannot_be_stored_is_refused(text, ann, upload):
    upload("Ada left")
    assert ann.ask(ann.next()[0], "flag", "PUT", comment=text).status_code == 422


def test_a_withdrawn_answer_leaves_the_gold_and_comes_back_to_its_author(ann, member, upload):
    upload("Ada left")
    (sentence,) = ann.next()
    revision = ann.save(sentence, [Span(0, 3, "PER")], idempotency_key="first").json()["revision"]
    for _ in ("once", "retried"):
        undone = ann.ask(sentence, "withdrawal", "PUT", revision=revision, idempotency_key="undo")
        assert undone.json()["revision"] == 0
    assert (ann.project()["done"], member("bo").next(), ann.next()[0]["annotation"]) == (
        0,
        [],
        None,
    )
    assert ann.save(sentence, revision=0).status_code == 200
    ann.ask(sentence, "withdrawal", "PUT", revision=revision, idempotency_key="undo")
    assert ann.project()["done"] == 1


def test_the_dashboard_turns_answers_into_pace_edits_saved_and_time_left(ann, upload, client):
    upload(
        [marked(f"[Ada|PER] saw [Oslo|PER] {number}") for number in range(12)], mode="suggestions"
    )
    first, second = ann.next(2)
    right = [Span(0, 3, "PER"), Span(8, 12, "LOC")]
    assert ann.save(first, right, active_ms=4000).json()["edits"]["relabelled"] == 1
    ann.save(second, [], active_ms=2000)
    ann.save(second, right, active_ms=6000, suggestions=second["suggestions"])
    client.force_login(ann.user)
    effort = client.get("/projects/news/").context["effort"]
    assert (effort.per_hour, effort.saved, effort.edits.unaided, effort.seconds_left) == (
        600,
        2,
        4,
        60,
    )


def test_a_skip_leaves_the_history_once_a_colleague_has_answered(ann, member, upload, client):
    upload("Ada left")
    (sentence,) = ann.next()
    ann.skip(sentence)
    member("bo").save(sentence, [Span(0, 3, "PER")])
    client.force_login(ann.user)
    assert (
        client.get(f"/projects/news/label?sentence={'9' * 5000}").context["start"]["history"] == []
    )

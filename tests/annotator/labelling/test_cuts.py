import random

import pytest

from annotator.labelling.queries import free_sentences, random_draws
from annotator.models import Revision, Sentence
from tagger.text.spans import Span
from tests.annotator.exchange.support import export_text

CONLL = (
    "-DOCSTART-\tO\n\n😀\tO\nAda\tB-PER\nleft\tO\nNew\tB-LOC\nYork\tI-LOC\n\n"
    "北\tB-LOC\n京\tI-LOC\n好\tO\n\nBo\tB-PER\nsat\tO\n\n"
)


@pytest.mark.parametrize("seed", range(3))
def test_any_cuts_keep_every_token_and_tag_in_order(seed, project, admin, upload):
    upload(CONLL)
    dice, made = random.Random(seed), 0
    for _ in range(14):
        pk = dice.choice(list(Sentence.objects.filter(state="done").order_by("position"))).pk
        (sentence,) = admin.ask({"id": pk}, "open").json()["sentences"]
        if dice.random() < 0.6:
            reply = admin.ask(sentence, "split", offset=dice.choice(sentence["tokens"])[0])
        else:
            reply = admin.ask(sentence, "join", previous=dice.random() < 0.5)
        made += len(reply.json().get("sentences", []))
    project.refresh_from_db()
    written = export_text(project, format="conll")
    assert made >= 4
    assert written.split() == CONLL.split()
    live = Sentence.objects.exclude(state="retired")
    assert admin.project()["sentences"] == admin.project()["done"] == live.count()
    assert all(row.document.text[row.start :].startswith(row.text) for row in live)


def test_a_cut_that_cannot_be_made_says_why(ann, member, upload):
    upload("Ada saw New York. Bo slept.", "Other file.")
    first, (second,) = ann.next()[0], member("bo").next()
    ann.save(first, [Span(8, 16, "LOC")])
    for reply, reason in [
        (ann.ask(first, "split", offset=1), "first word"),
        (ann.ask(first, "split", offset=12), "span lies across"),
        (ann.ask(first, "join"), "colleague is working"),
        (ann.ask(first, "join", previous=True), "no sentence to join"),
        (ann.ask(second, "open"), "colleague is working"),
    ]:
        assert reason in reply.json()["detail"]
    assert ann.project()["sentences"] == 3


def test_a_late_answer_to_a_cut_sentence_is_refused_and_kept(ann, upload):
    upload("Ada left Bo came")
    (sentence,) = ann.next()
    ann.ask(sentence, "split", offset=9)
    ann.ask(sentence, "flag", "PUT", comment="Two?")
    assert ann.save(sentence, [Span(0, 3, "PER")]).status_code == 410
    assert (ann.project()["done"], Revision.objects.count()) == (0, 1)
    shown = [(s["text"], s["before"], s["after"], s["flag"]) for s in ann.next(5)]
    assert shown == [("Ada left", "", "Bo came", "Two?"), ("Bo came", "Ada left", "", None)]


def test_text_that_was_trained_on_is_not_joined_into_the_check_set(admin, upload):
    upload(CONLL)
    Sentence.objects.update(in_check_set=True)
    first = Sentence.objects.first()
    Sentence.objects.filter(pk=first.pk).update(in_check_set=False)
    (joined,) = admin.ask({"id": first.pk}, "join").json()["sentences"]
    assert not Sentence.objects.get(pk=joined["id"]).in_check_set


def test_a_split_keeps_everyones_answers_and_a_join_takes_none_from_a_colleague(
    ann, member, upload
):
    upload("Ada left Oslo froze. Bo came.")
    first, second = ann.next(2)
    ann.save(first, [Span(0, 3, "PER"), Span(9, 13, "LOC")])
    member("bo").save(first, [Span(0, 3, "PER")])
    ann.save(second)
    _, half = ann.ask(first, "split", offset=9).json()["sentences"]
    live = Sentence.objects.exclude(state="retired").order_by("position")
    assert [row.state for row in live] == ["done", "disputed", "done"]
    assert "colleague has answered" in ann.ask(half, "join").json()["detail"]


def test_text_that_has_lost_its_gold_is_never_drawn_for_the_check_set(project, ann, upload):
    upload("Ada left. Bo came. Cy sat.")
    first, _, third = ann.next(3)
    ann.save(first, [Span(0, 3, "PER")])
    ann.save(third)
    (joined,) = ann.ask(first, "join").json()["sentences"]
    ann.ask(third, "withdrawal", "PUT")
    assert (joined["annotation"], joined["suggestions"][0]["end"]) == (None, 3)
    project.reservations.all().delete()
    assert (free_sentences(project).count(), random_draws(project).count()) == (2, 0)

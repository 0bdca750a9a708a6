import json

import pytest

from annotator.models import Sentence
from annotator.training.gold import training_rows
from tagger.text.spans import Span
from tests.annotator.exchange.support import export_text
from tests.support import corpus, marked, phrases, sentences_in

RIGHT, WRONG = marked("[Ada|PER] left [Oslo|LOC]"), marked("[Ada|PER] left [Oslo|PER]")


def spans_of(listed):
    return [Span(one["start"], one["end"], one["label"]) for one in listed]


def accept(reviewer, sentence, **fields):
    return reviewer.save(
        sentence, spans_of(sentence["suggestions"]), review=sentence["review"], **fields
    )


@pytest.fixture
def disputed(shared, ann, member):
    shared([RIGHT], people=3)
    for person, answer in ((ann, WRONG), (member("bo"), RIGHT), (member("cy"), RIGHT)):
        (sentence,) = person.label([answer], 1)
    return sentence


def test_a_dispute_is_out_of_the_gold_until_a_reviewer_decides_and_can_undo(
    project, disputed, ann, rita, admin
):
    assert (ann.project()["done"], training_rows(project).count()) == (0, 0)
    (sentence,) = rita.to_review()
    assert [one["name"] for one in sentence["review"]["answers"]] == ["ann", "bo", "cy"]
    assert admin.to_review() == []
    assert accept(ann, sentence).status_code == 403
    for _ in range(2):
        accept(rita, sentence, idempotency_key="a")
    assert sentences_in(export_text(project, format="jsonl"))[0].spans == RIGHT.spans
    assert rita.to_review() == []
    rita.ask(sentence, "withdrawal", "PUT", review=sentence["review"])
    assert len(rita.to_review()) == 1


def test_an_answer_changed_after_review_is_heard_and_any_revision_can_be_restored(
    disputed, ann, rita
):
    accept(rita, *rita.to_review())
    ann.save(disputed, [])
    assert rita.found(state="disputed") == [RIGHT.text]
    history = rita.ask(disputed, "history", "GET").json()
    assert [(one["name"], one["kind"]) for one in history[:2]] == [
        ("ann", "answer"),
        ("rita", "review"),
    ]
    assert spans_of(history[1]["spans"]) == RIGHT.spans
    rita.ask(disputed, f"history/{history[-1]['id']}/restore")
    assert spans_of(rita.get("sentences")["sentences"][0]["spans"]) == WRONG.spans


def test_a_flag_is_resolved_by_the_decision_and_a_comment_goes_back(upload, ann, rita, client):
    upload("Ada left.")
    (sentence,) = ann.next()
    ann.ask(sentence, "flag", "PUT", comment="A name?")
    ann.save(sentence)
    (flagged,) = rita.to_review()
    assert flagged["review"]["flags"] == [{"name": "ann", "comment": "A name?"}]
    rita.ask(flagged, "flag", "PUT", comment="<b>Yes", review=flagged["review"])
    rita.save(flagged, [Span(0, 3, "PER")], review=flagged["review"])
    assert rita.to_review() == []
    client.force_login(ann.user)
    assert "&lt;b&gt;Yes" in client.get("/projects/news/").text
    ann.call("PUT", f"/projects/news/comments/{ann.get('comments')[0]['id']}/read")
    assert ann.get("comments") == []


def test_a_decision_survives_a_split(disputed, rita, ann):
    accept(rita, *rita.to_review())
    assert ann.ask(disputed, "split", offset=4).status_code == 200
    assert rita.found(label="LOC") == rita.found(q="oslo") == ["left Oslo"]


def test_imported_annotators_are_weighed_and_their_differences_lead_to_sentences(upload, rita):
    def record(number, **tags):
        return json.dumps(
            {
                "tokens": [f"Name{number}", "left"],
                "annotators": {p: [t, "O"] for p, t in tags.items()},
            }
        )

    crowd = [record(n, good="B-PER", fair="B-PER", poor="B-LOC") for n in range(20)]
    upload(
        "\n".join([record(99, poor="B-LOC", good="B-PER"), record(98, good="O", fair="O"), *crowd])
    )
    assert rita.to_review()[0]["suggestions"][0]["label"] == "PER"
    team = rita.get("team")
    pairs = {tuple(pair["people"]): pair["f1"] for pair in team["all"]["pairs"]}
    assert (team["stale"], pairs) == (
        False,
        {("fair", "good"): 1, ("fair", "poor"): 0, ("good", "poor"): 0},
    )
    assert team["confused"] == [{"labels": ["LOC", "PER"], "sentences": 21}]
    assert len(rita.found(between=["poor", "fair"], confused=["PER", "LOC"])) == 20
    assert rita.found(between=["good", "fair"]) == []
    assert rita.found(state="gold") == ["Name98 left"]


def test_an_undisputed_answer_that_the_teams_others_belie_is_offered_too(upload, rita):
    both = {"tokens": ["Oslo", "froze"], "annotators": dict.fromkeys("ab", ("B-LOC", "O"))}
    missed = {"tokens": ["in", "Oslo"], "annotators": {"a": ["O", "O"]}}
    upload("\n".join(map(json.dumps, [both, both, missed])))
    (sentence,) = rita.to_review(count=5)
    assert (sentence["review"]["gold"], spans_of(sentence["suggestions"])) == (
        [],
        [Span(3, 7, "LOC")],
    )
    rita.save(sentence, [], review=sentence["review"])
    assert rita.to_review() == []


def test_agreement_on_blind_sentences_is_apart(project, shared, ann, member, rita, work):
    shared([RIGHT, marked("[Omar|PER] came")])
    Sentence.objects.filter(text=RIGHT.text).update(blind=True)
    for person, first in ((ann, RIGHT), (member("bo"), WRONG)):
        person.label([first, marked("[Omar|PER] came")], 2)
    assert rita.get("team")["stale"]
    work(["files"])
    team = rita.get("team")
    assert (team["all"]["f1"], team["blind"]["f1"]) == (pytest.approx(2 / 3), 0.5)
    assert [person["done"] for person in team["people"]] == [2, 2]


@pytest.mark.learning
def test_likely_mistakes_come_with_their_fix_and_a_dismissed_one_stays_dismissed(
    project, upload, rita, work
):
    gold = corpus(120)
    for one in gold[:2]:
        one.spans = one.spans[:1]
    upload(gold)
    for turn in range(2):
        rita.call("POST", "/projects/news/mistakes")
        work(["long"])
        found = rita.to_review("mistakes", 2)
        if turn == 0:
            assert {one["text"] for one in found} == {one.text for one in gold[:2]}
            accept(rita, found[0])
            rita.ask(found[1], "skip", "PUT", review=found[1]["review"])
    assert not {one["text"] for one in found} & {one.text for one in gold[:2]}
    counts = [len(phrases(one)) for one in sentences_in(export_text(project, format="jsonl"))]
    assert sorted(counts[:2]) == [1, 2]


@pytest.mark.learning
@pytest.mark.parametrize("reads", [True, False])
def test_someone_who_accepts_everything_shows(project, upload, ann, rita, work, client, reads):
    gold = corpus(60)
    upload(gold, mode="text")
    upload(corpus(40, first=200))
    work()
    project.check_percent, project.blind_percent, project.blind_after = 50, 40, 0
    project.save()
    for _ in range(6):
        ann.next(10)
        work(["loop"])
        for sentence in ann.next(10):
            ann.label(gold, 1) if reads else ann.save(sentence, spans_of(sentence["suggestions"]))
    work(["loop"])
    assert rita.get("team")["acceptance"]["is_rubber_stamped"] is not reads
    client.force_login(rita.user)
    assert ("accepting them unread" in client.get("/projects/news/").text) is not reads


def test_a_reviewer_is_told_of_a_change_made_while_they_had_the_sentence(disputed, ann, rita):
    (sentence,) = rita.to_review()
    ann.save(disputed, [])
    stale = accept(rita, sentence)
    assert (stale.status_code, stale.json()["annotation"]["spans"]) == (409, [])
    assert (
        accept(rita, sentence, revision=stale.json()["annotation"]["revision"]).status_code == 200
    )


def test_a_late_first_answer_does_not_overturn_a_decision(disputed, rita, member):
    accept(rita, *rita.to_review())
    assert member("late").save(disputed, []).status_code == 200
    assert rita.found(state="gold") == [RIGHT.text]

from annotator.models import Mention, Sentence
from tests.support import corpus, marked

GOLD = [marked("[Ada|PER] left [Oslo|LOC]"), marked("[Ada|PER] came")]


def test_a_shared_sentence_has_no_gold_and_gives_no_hint_until_all_have_answered(
    shared, ann, member, rita
):
    shared(GOLD)
    (first,) = ann.label(GOLD, 1)
    ann.ask(first, "flag", "PUT", comment="")
    assert rita.to_review() == []
    bo = member("bo")
    (again,) = bo.next()
    assert (again["id"], again["suggestions"], again["annotation"]) == (first["id"], [], None)
    assert (ann.project()["done"], Mention.objects.count()) == (0, 0)
    for colleague in (bo, rita):
        assert colleague.ask(again, "history", "GET").json() == []
        assert not any(one["spans"] for one in colleague.ask(again, "surroundings", "GET").json())
    assert rita.get("sentences")["sentences"][0]["spans"] is None
    bo.label(GOLD, 1)
    assert ann.project()["done"] == 1
    assert [one["name"] for one in bo.ask(again, "history", "GET").json()] == ["bo"]


def test_the_chosen_share_goes_to_several_people_and_the_rest_to_one(shared, ann, member):
    gold, bo = corpus(100), member("bo")
    shared(gold, percent=30)
    ann.label(gold, 100)
    waiting = Sentence.objects.filter(state="shared").count()
    assert 18 < waiting < 42
    bo.label(gold, waiting)
    assert (bo.next(), ann.next(), ann.project()["done"]) == ([], [], 100)


def test_none_is_stranded_by_a_skip_or_by_a_lower_share(shared, admin, ann, member):
    shared(GOLD)
    ann.label(GOLD, 2)
    bo = member("bo")
    bo.skip(bo.next()[0])
    assert ann.project()["done"] == 1
    admin.call("PUT", "/projects/news/sharing", {"percent": 0})
    assert ann.project()["done"] == 2


def test_assigned_sentences_go_to_their_person_until_that_person_leaves(upload, admin, ann, member):
    upload("One left. Two left. Three came.")
    bo, body = member("bo"), {"search": {"q": "LEFT"}, "name": "bo"}
    assert admin.call("POST", "/projects/news/assignments", body).json() == {"sentences": 2}
    assert [one["text"] for one in ann.next(3)] == ["Three came."]
    bo.save(*bo.next())
    assert admin.found(assignee="bo") == ["Two left."]
    admin.call("PUT", "/users/bo", {"active": False})
    assert len(ann.next(3)) == 2
    assert (bo.call("GET", "/projects/news").status_code, admin.found(annotator="bo")) == (
        401,
        ["One left."],
    )


def test_a_sentence_that_stops_waiting_is_not_handed_on_with_its_answer(shared, admin, ann, member):
    shared(GOLD[:1])
    ann.label(GOLD, 1)
    bo = member("bo")
    assert len(bo.next()) == 1
    admin.call("PUT", "/projects/news/sharing", {"percent": 0})
    assert bo.next() == []


def test_a_skip_passes_a_shared_sentence_on_also_in_reading_order(shared, ann, member):
    shared(GOLD)
    bo, cy = member("bo"), member("cy")
    first, second = ann.label(GOLD, 2)
    bo.skip(*bo.next())
    following = cy.call("POST", f"/projects/news/next?after={second['id']}").json()["sentences"]
    assert ([one["id"] for one in following], ann.project()["done"]) == ([first["id"]], 0)

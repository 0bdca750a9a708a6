import pytest

from annotator.projects.label_changes import add_labels, change_label, restore_label, retire_label
from annotator.projects.labels import Labels
from tagger.errors import TaggerError
from tagger.text.spans import Span
from tests.annotator.exchange.support import export_text
from tests.support import corpus, marked, phrases, sentences_in


def exported(project):
    project.refresh_from_db()
    return sentences_in(export_text(project, format="jsonl"))


def label(project, name):
    return project.labels.filter(name=name).last()


@pytest.mark.parametrize(("into", "left"), [("PER", 2), (None, 1)])
def test_gold_suggestions_and_the_model_follow_a_merge_or_a_deletion(
    into, left, project, admin, ann, upload, work, client
):
    upload(corpus(30))
    upload(corpus(5, first=100), mode="text")
    work()
    before = exported(project)
    retire_label(None, label(project, "LOC"), label(project, into))
    for _ in ("with the old model", "with the new"):
        assert [span["label"] for span in ann.next()[0]["suggestions"]] == ["PER"] * left
        assert {tuple(s.label for s in one.spans) for one in exported(project)} == {("PER",) * left}
        work()
    assert list(project.live_model.label_ids) == ["PER"]
    client.force_login(admin.user)
    assert client.get("/projects/news/models/1").status_code == 200
    restore_label(None, label(project, "LOC"))
    assert exported(project) == before


def test_the_pages_count_what_a_change_affects(project, admin, upload, client):
    upload([marked("[Ada|PER] met [Bo|PER] in [Oslo|LOC]"), marked("[Lima|LOC] is far")])
    client.force_login(admin.user)
    person, place = (f"/projects/news/labels/{label(project, name).pk}" for name in ("PER", "LOC"))
    assert "2 entities · " in client.get(person).text
    client.post(f"{place}/merge", {"into": label(project, "PER").pk})
    assert "Delete it and 4 entities" in client.get(person).text
    assert "2 entities · merged into PER" in client.get("/projects/news/labels").text


def test_a_new_label_with_a_deleted_name_has_none_of_its_spans(project, upload):
    upload([marked("[Ada|PER] left [Oslo|LOC]")])
    deleted = label(project, "LOC")
    retire_label(None, deleted)
    add_labels(None, project, ["LOC"])
    (sentence,) = exported(project)
    assert (phrases(sentence), sentence.known_labels) == ([("Ada", "PER")], {"PER"})
    with pytest.raises(TaggerError, match="already a label"):
        restore_label(None, deleted)


def test_only_a_late_answer_may_name_a_deleted_label(project, ann, upload):
    upload("Oslo froze")
    (sentence,), earlier = ann.next(), project.label_set_id
    retire_label(None, label(project, "LOC"))
    assert ann.project()["former_labels"] == {"LOC": None}
    assert ann.save(sentence, [Span(0, 4, "LOC")]).status_code == 422
    assert ann.save(sentence, [Span(0, 4, "LOC")], label_set=earlier).json()["spans"] == []
    restore_label(None, label(project, "LOC"))
    assert phrases(*exported(project)) == [("Oslo", "LOC")]


def test_a_merge_settles_a_dispute_over_the_two_labels(project, ann, member, upload):
    upload("Jordan won")
    (sentence,) = ann.next()
    ann.save(sentence, [Span(0, 6, "LOC")])
    member("bo").save(sentence, [Span(0, 6, "PER")])
    assert ann.project()["done"] == 0
    retire_label(None, label(project, "LOC"), label(project, "PER"))
    assert phrases(*exported(project)) == [("Jordan", "PER")]
    restore_label(None, label(project, "LOC"))
    assert ann.project()["done"] == 0


def test_a_late_answer_means_the_names_of_its_time(project, ann, upload):
    upload("Ada left")
    (sentence,), earlier = ann.next(), project.label_set_id
    change_label(None, label(project, "PER"), name="Person")
    change_label(None, label(project, "LOC"), name="PER")
    ann.save(sentence, [Span(0, 3, "PER")], label_set=earlier)
    assert phrases(*exported(project)) == [("Ada", "Person")]


def test_nine_labels_get_keys_and_a_taken_key_is_swapped(project):
    add_labels(None, project, [f"L{number}" for number in range(10)])
    change_label(None, label(project, "L9"), key="1")
    change_label(None, label(project, "LOC"), key="3")
    assert [one.key for one in Labels(project).all] == ["", "3", "2", *"456789", "", "", "1"]


def test_answers_from_before_a_label_come_again_likeliest_first(project, admin, ann, upload, work):
    retire_label(None, label(project, "LOC"))
    early = [
        marked("[Omar|PER] slept."),
        marked("[Tom|PER] moved to Oslo after 3 years."),
        marked("[Ivan|PER] ate."),
    ]
    upload(early, mode="text")
    ann.label(early, 3)
    upload(corpus(40))
    work()
    again = ann.call("POST", "/projects/news/next?revisit=true&count=5").json()["sentences"]
    assert (len(again), again[0]["text"], again[0]["missing_labels"]) == (3, early[1].text, ["LOC"])
    assert [(s["start"], s["label"]) for s in again[0]["suggestions"]][-1] == (13, "LOC")
    ann.save(again[0], [Span(0, 3, "PER"), Span(13, 17, "LOC")])
    assert (
        len(ann.call("POST", "/projects/news/next?revisit=true&count=5").json()["sentences"]) == 2
    )
    assert admin.call("POST", "/projects/news/next?revisit=true").json()["sentences"] == []


def test_guidelines_are_markdown_that_runs_and_fetches_nothing(project, admin, client):
    client.force_login(admin.user)
    written = "## Rules\n**Bold** <b>x</b> [a](javascript:alert(1)) ![p](http://example.com/p.png)"
    client.post("/projects/news/labels", {"guidelines": written})
    page = client.get("/projects/news/guide").text
    assert "<h3>Rules</h3>" in page
    assert "<strong>Bold</strong> &lt;b&gt;" in page
    assert "<img" not in page
    assert 'href="javascript' not in page

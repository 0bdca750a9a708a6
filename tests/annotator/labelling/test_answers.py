import pytest

from annotator.models import Revision, Sentence
from annotator.projects.label_changes import add_labels, change_label
from tagger.text.spans import Span
from tests.annotator.exchange.support import export_text
from tests.support import marked

ADA, OSLO = Span(0, 3, "PER"), Span(7, 11, "LOC")


@pytest.fixture
def sentence(ann, upload):
    upload("Ada in Oslo\nIt rained\nIt snowed")
    return ann.next()[0]


def exported(project):
    return export_text(project, format="conll")


def test_of_no_entities_skipped_and_unseen_only_the_first_is_exported(project, ann, sentence):
    ann.skip(sentence)
    ann.save(ann.next()[0], [])
    assert exported(project) == "It\tO\nrained\tO\n\n"
    assert ann.project()["done"] == 1


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([{"start": 0, "end": 3, "label": "ORG"}], '"ORG" is not a label of this project'),
        ([{"start": 7, "end": 12, "label": "LOC"}], "outside its text"),
        ([ADA.as_dict(), {"start": 2, "end": 6, "label": "LOC"}], "overlap"),
        ([{"start": 0, "label": "PER"}], "spans.0.end: Field required"),
        ([{"start": 0, "end": 3, "label": "\ud83d"}], "label"),
        (None, "spans"),
    ],
)
def test_a_bad_answer_is_refused_and_nothing_is_saved(ann, sentence, spans, message):
    response = ann.call("PUT", f"/sentences/{sentence['id']}/annotation", {"spans": spans})
    assert response.status_code == 422
    assert message in response.json()["detail"]
    assert not Revision.objects.exists()
    assert ann.next() == [sentence]


def test_a_retried_request_makes_one_revision_even_after_a_later_change(ann, sentence):
    first = ann.save(sentence, [ADA], idempotency_key="k", revision=0).json()
    assert ann.save(sentence, [ADA]).json() == first
    ann.save(sentence, [ADA, OSLO], revision=first["revision"])
    assert ann.save(sentence, [ADA], idempotency_key="k", revision=0).json() == first
    assert Revision.objects.count() == 2
    assert len(Sentence.objects.get(pk=sentence["id"]).gold) == 2
    assert ann.project()["done"] == 1


def test_a_save_from_a_second_tab_is_told_of_the_first(ann, sentence):
    first = ann.save(sentence, [ADA], revision=0).json()
    second = ann.save(sentence, [OSLO], revision=0)
    assert (second.status_code, second.json()["annotation"]) == (409, first)
    assert ann.save(sentence, [OSLO], revision=first["revision"]).status_code == 200
    assert Revision.objects.count() == 2


def test_people_who_disagree_leave_no_gold_until_they_agree(project, ann, member, sentence):
    bo = member("bo")
    ann.save(sentence, [ADA])
    bo.save(sentence, [ADA, OSLO])
    assert ann.project()["done"] == 0
    ann.save(sentence, [ADA, OSLO])
    assert exported(project) == "Ada\tB-PER\nin\tO\nOslo\tB-LOC\n\n"


def test_a_skip_does_not_take_an_answer_away(ann, sentence):
    saved = ann.save(sentence, [ADA]).json()
    assert ann.skip(sentence).json() == saved
    assert ann.project()["done"] == 1


def test_an_answer_made_before_the_labels_changed_is_taken_as_it_was_meant(project, ann, sentence):
    label_set = ann.project()["label_set"]
    change_label(None, project.labels.get(name="PER"), name="PERSON")
    add_labels(None, project, ["DATE"])
    assert ann.save(sentence, [ADA], label_set=label_set).json()["spans"][0]["label"] == "PERSON"
    assert Sentence.objects.get(pk=sentence["id"]).gold_label_set_id == label_set
    ann.save(sentence, [ADA])
    assert Sentence.objects.get(pk=sentence["id"]).gold_label_set == project.label_set


def test_only_an_admin_corrects_imported_gold(project, ann, admin, upload):
    upload([marked("[Ada|LOC] left")])
    imported = {"id": Sentence.objects.get().pk}
    assert ann.save(imported, []).status_code == 403
    admin.save(imported, [ADA])
    assert exported(project) == "Ada\tB-PER\nleft\tO\n\n"


def test_a_revision_records_what_was_shown_and_how_long_it_took(project, ann, upload):
    upload([marked("[Ada|LOC] left")], mode="suggestions")
    ann.save(ann.next()[0], [ADA], active_ms=900)
    revision = Revision.objects.get()
    assert revision.suggestions == [[0, 3, project.labels.get(name="LOC").pk]]
    assert (revision.active_ms, revision.label_set) == (900, project.label_set)

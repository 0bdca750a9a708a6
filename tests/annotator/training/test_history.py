from dataclasses import replace

import numpy as np
import pytest
from django.test import Client

from annotator.models import TrainedModel
from annotator.projects.label_changes import change_label
from annotator.projects.labels import Labels
from annotator.training import checking, report
from annotator.training.history import _is_milestone
from tagger.text.spans import Span
from tests.support import corpus, marked


def poisoned(sentences):
    swap = {"PER": "LOC", "LOC": "PER"}
    return [
        replace(s, spans=[Span(x.start, x.end, swap[x.label]) for x in s.spans]) for s in sentences
    ]


def rounds(admin, work, count=1):
    for _ in range(count):
        admin.call("POST", "/projects/news/train")
        work()


def make_live(admin, version, **fields):
    return admin.call("PUT", "/projects/news/live", {"version": version, **fields})


def test_poisoned_labels_do_not_go_live_though_they_fill_the_check_set(
    project, trained, admin, upload, work
):
    upload(poisoned(corpus(200, first=100)))
    rounds(admin, work, 3)
    newest = project.trained_models.get(version=4)
    assert (newest.f1 > 0.5, newest.clearly_worse, project.live_model.version) == (True, True, 1)
    assert "Check the latest labels" in admin.project()["notices"][0]["text"]
    make_live(admin, 4)
    rounds(admin, work)
    assert project.live_model.version == 5


def test_quality_cannot_sink_a_little_at_a_time(project, trained, admin, work, monkeypatch):
    def counts(model, check, labels):
        """Each model misses one sentence more than the last, which alone proves nothing."""
        version = model.version or project.trained_models.count() + 1
        return np.array([(int(row >= version), 2) for row in range(len(check.rows))])

    monkeypatch.setattr(checking, "_counts", counts)
    rounds(admin, work, 8)
    assert 3 <= project.live_model.version <= 6


def test_a_pinned_model_stays_until_it_is_unpinned(project, trained, admin, upload, work):
    rounds(admin, work)
    make_live(admin, 1, pinned=True)
    upload(corpus(5, first=100))
    work()
    assert (project.live_model.version, project.trained_models.count()) == (1, 3)
    assert "Model 1 is pinned" in admin.project()["notices"][0]["text"]
    make_live(admin, 1)
    work()
    assert project.live_model.version == 4


def test_old_models_are_thinned_and_keep_their_scores(project, trained, admin, work, settings):
    rounds(admin, work, 8)
    listed = admin.call("GET", "/projects/news/models").json()
    assert [model["version"] for model in listed] == [9, 8, 7, 6, 4]
    assert all(model["interval"][0] <= model["f1"] <= model["interval"][1] for model in listed)
    assert len(list(settings.DATA_DIR.glob("models/*/*"))) == 5
    assert TrainedModel.objects.exclude(f1=None).count() == 9
    assert "too old" in make_live(admin, 2).json()["detail"]


@pytest.mark.parametrize("newest", [10, 777, 5000])
def test_few_models_are_kept_and_some_of_them_are_old(newest):
    kept = [v for v in range(1, newest + 1) if _is_milestone(v, newest)]
    assert all(_is_milestone(v, then) for v in kept for then in range(v, newest))
    assert len(kept) <= newest.bit_length() + 3
    assert kept[0] <= 0.75 * newest


def test_mistakes_are_counted_by_kind_and_shown_as_text(project, admin, upload, work):
    odd = [
        "[Omar|LOC] moved to [Oslo|LOC] after 3 <b>years</b>.",
        "Ivan moved to [Lima after|LOC] 4 years.",
    ]
    upload(list(map(marked, odd)), split="dev")
    upload(corpus(60, first=100))
    work()
    person, place = Labels(project).all
    change_label(None, person, name="Person")
    matrix = report.confusion_matrix(project.live_model, Labels(project))
    wrong = {cell: count for _, cells in matrix["rows"] for cell, _, count in cells if count}
    assert wrong == {(place.pk, person.pk): 1, (None, person.pk): 1, (place.pk, place.pk): 1}
    browser = Client()
    browser.force_login(admin.user)
    page = browser.get(f"/projects/news/models/1?gold={place.pk}&found={person.pk}").text
    assert "1 mistake of this kind" in page
    assert "Omar<small>Person" in page
    assert "&lt;b&gt;years" in page


@pytest.mark.parametrize(
    ("f1", "entities", "advice"),
    [
        ([0.6, 0.65, 0.7], 200, "added about 5"),
        ([0.8, 0.8, 0.801], 200, "levelled off"),
        ([0.6, 0.65, 0.7], 9, "too early"),
    ],
)
def test_the_curve_says_whether_more_labels_help(f1, entities, advice):
    assert advice in str(report._advice(np.array([[100, 200, 400], f1, [25, 50, 100]]).T, entities))

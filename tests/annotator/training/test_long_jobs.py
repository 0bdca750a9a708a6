import io
import shutil
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

import tagger
from annotator.jobs.runs import Run, run_next
from annotator.models import Job, Sentence
from annotator.projects.label_changes import add_labels, change_label
from annotator.projects.labels import Labels
from annotator.training import live, tuning
from annotator.training.checking import Verdict
from annotator.training.gold import training_in_context
from tagger.models import recipes
from tagger.models.folder import read_config
from tests.support import corpus, sentences_in

pytestmark = pytest.mark.learning

TEXTS = corpus(10, first=900)


@pytest.fixture(autouse=True)
def _brief_tuning(monkeypatch):
    brief = replace(recipes.THOROUGH.fine_tuning, min_steps=15)
    monkeypatch.setitem(recipes.RECIPES, "thorough", replace(recipes.THOROUGH, fine_tuning=brief))


def start(admin, kind):
    return admin.call("POST", f"/projects/news/train?kind={kind}").json()


def downloaded(admin, version, folder):
    response = admin.call("GET", f"/projects/news/models/{version}/download")
    content = response.getvalue()
    assert len(content) == int(response["Content-Length"])
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    return folder / f"news-model-{version}"


def tags_well(folder):
    return tagger.load(folder).tag([s.text for s in TEXTS]) == [s.spans for s in TEXTS]


def test_rounds_go_on_during_thorough_training_and_then_over_its_encoder(
    project, trained, admin, upload, work, monkeypatch, tmp_path, settings
):
    real = Run.progress

    def label_meanwhile(run, stage, share):
        if (stage, share) == ("Fine-tuning", 0):
            assert start(admin, "thorough")["id"] == run.job.pk
            upload(corpus(5, first=100))
            assert run_next("loop", "test")
        real(run, stage, share)

    monkeypatch.setattr(Run, "progress", label_meanwhile)
    start(admin, "thorough")
    work()
    models = list(project.trained_models.order_by("version"))
    assert [m.recipe for m in models] == ["quick", "quick", "thorough", "quick"]
    assert (project.live_model, project.live_model.tuned_by) == (models[3], models[2])

    for _ in range(5):
        start(admin, "afresh")
        work()
    settings.DATA_DIR = shutil.move(tmp_path / "models", tmp_path / "moved" / "models").parent
    assert read_config(project.live_model.path).encoder.startswith("../")
    folder = downloaded(admin, project.live_model.version, tmp_path / "out")
    shutil.rmtree(settings.DATA_DIR)
    assert tags_well(folder)


def test_a_thorough_model_that_does_not_win_changes_nothing(
    project, trained, admin, work, monkeypatch
):
    monkeypatch.setattr(tuning, "judge", lambda *_: Verdict(False, False, False))
    job = start(admin, "thorough")
    work()
    assert "did not beat" in Job.objects.get(pk=job["id"]).message
    assert project.live_model.version == 1


def test_labels_may_change_during_thorough_training(
    project, trained, admin, work, monkeypatch, client
):
    real = Run.progress

    def change_labels(run, stage, share):
        if (stage, share) == ("Fine-tuning", 0):
            change_label(None, Labels(project).all[0], name="Person")
            add_labels(None, project, ["ORG"])
        real(run, stage, share)

    monkeypatch.setattr(Run, "progress", change_labels)
    start(admin, "thorough")
    work()
    client.force_login(admin.user)
    assert "Person" in client.get("/projects/news/models/2").text


def test_a_rollback_stands_against_a_thorough_model_that_had_won(
    project, trained, admin, work, monkeypatch
):
    start(admin, "round")
    work()
    monkeypatch.setattr(tuning, "judge", lambda *_: Verdict(False, True, True))
    monkeypatch.setattr(
        tuning, "_encode_ahead", lambda *_: admin.call("PUT", "/projects/news/live", {"version": 1})
    )
    start(admin, "thorough")
    work()
    assert (project.trained_models.count(), project.live_model.version) == (3, 1)


def test_no_check_sentence_is_read_as_context(
    project, admin, upload, django_assert_max_num_queries
):
    gold = corpus(20)
    upload(" ".join(sentence.text for sentence in gold))
    admin.label(gold, 20)
    with django_assert_max_num_queries(8):
        training = training_in_context(project, Labels(project))
    read = " ".join(side for sentence in training for side in sentence.context)
    assert {s.text for s in gold if s.text in read} == {s.text for s in training}
    assert len(training) == 16


def test_thorough_training_can_be_cancelled(project, trained, admin, work, monkeypatch, settings):
    job, real = start(admin, "thorough"), Run.progress

    def cancel(run, stage, share):
        if stage == "Fine-tuning":
            admin.call("DELETE", f"/projects/news/jobs/{job['id']}")
        real(run, stage, share)

    monkeypatch.setattr(Run, "progress", cancel)
    work()
    assert Job.objects.get(pk=job["id"]).state == "cancelled"
    assert project.trained_models.count() == len(list(settings.DATA_DIR.glob("models/*/*"))) == 1


def test_with_a_gpu_thorough_training_starts_itself_each_time_the_gold_doubles(project, trained):
    asked = []
    for size in (100, 200, 300, 400):
        model = project.live_model
        model.pk, model.version, model.trained_on = None, size, size
        model.save()
        tuning.tune_if_due(model, SimpleNamespace(device=torch.device("cuda")))
        asked.append(Job.objects.filter(kind="tune", state="queued").update(state="done"))
    assert asked == [0, 1, 0, 1]


def test_a_final_model_learns_from_the_check_set_and_runs_without_the_app(
    project, admin, upload, work, tmp_path, settings, encoder
):
    settings.ENCODER = str(shutil.copytree(encoder, tmp_path / "pretrained"))
    upload(corpus(60))
    upload(corpus(5, first=100), split="test")
    work()
    start(admin, "final")
    work()
    assert project.live_model.version == 1
    assert admin.call("PUT", "/projects/news/live", {"version": 2}).status_code == 409
    scored, final = (downloaded(admin, version, tmp_path / "out") for version in (1, 2))
    shutil.rmtree(settings.ENCODER)
    assert tags_well(final)
    assert "Trained on: 60 sentences" in (final / "README.md").read_text()
    assert "| All | 100.0 | 100.0 | 100.0 | 24 |" in (scored / "README.md").read_text()


def test_the_pile_is_tagged_into_files_marked_as_predictions(project, trained, admin, upload, work):
    assert admin.call("POST", "/projects/news/predictions").status_code == 409
    upload(TEXTS, mode="text")
    for _ in range(2):
        admin.call("POST", "/projects/news/predictions")
        work()
    for format in ("conll", "jsonl"):
        response = admin.call("GET", f"/projects/news/predictions?format={format}")
        assert f"news-predictions-model-1.{format}" in response["Content-Disposition"]
        content = response.getvalue()
        assert [len(s.spans) for s in sentences_in(content)] == [2] * 10
    assert content.count(b'"predicted_by":"Spanloop model 1"') == 10
    assert Sentence.objects.filter(gold__isnull=True).count() == 10
    assert len(list(live.settings.DATA_DIR.glob("predictions/*/*"))) == 1

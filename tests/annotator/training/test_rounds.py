import shutil
from dataclasses import replace

import pytest

from annotator.jobs.operations import cancel_jobs
from annotator.models import Job, Sentence, TrainedModel
from annotator.training import live, rounds, window
from annotator.training.operations import make_live
from tagger.text.spans import Span
from tests.support import corpus, marked


def notices(caller):
    return " ".join(notice["text"] for notice in caller.project()["notices"])


def train(admin):
    return admin.call("POST", "/projects/news/train")


@pytest.fixture
def trained(upload, work):
    upload(corpus(60))
    work()


@pytest.fixture
def trained_on(monkeypatch):
    """The texts that the last round learned from."""
    texts, real = set(), rounds.train

    def train_and_note(sentences, *arguments, **options):
        texts.clear()
        texts.update(sentence.text for sentence in sentences)
        return real(sentences, *arguments, **options)

    monkeypatch.setattr(rounds, "train", train_and_note)
    return texts


def test_the_first_model_trains_at_ten_sentences_and_then_suggests(ann, upload, work):
    gold = corpus(40)
    upload(gold, mode="text")
    ann.label(gold, 9)
    work()
    assert "after 1 more sentence." in notices(ann)
    ann.label(gold, 1)
    assert ann.project()["busy"]
    work()
    model = ann.project()["model"]
    assert (model["version"], model["trained_on"], model["recipe"]) == (1, 8, "quick")
    assert all(sentence["suggestions"] for sentence in ann.next(30))


def test_train_pressed_five_times_queues_one_run(admin, upload):
    upload(corpus(3))
    assert len({train(admin).json()["id"] for _ in range(5)}) == 1
    assert Job.objects.filter(kind="train").count() == 1


def test_a_project_with_no_entities_says_so(admin, upload, work):
    upload([marked(f"Nothing in {number}") for number in range(12)])
    work()
    response = train(admin)
    assert response.status_code == 409
    assert "no entities" in response.json()["detail"]
    assert "no entities" in notices(admin)


def test_no_copy_of_a_check_sentence_is_trained_on(upload, work, trained_on):
    upload(corpus(30))
    upload(corpus(30)[::-1])
    work()
    check = set(Sentence.objects.filter(in_check_set=True).values_list("text", flat=True))
    assert (len(check), len(trained_on), check & trained_on) == (6, 24, set())


def test_a_corpus_keeps_its_own_splits(project, upload, work, trained_on):
    upload(corpus(20), split="train")
    upload(corpus(7, first=100), split="dev")
    upload(corpus(9, first=200), split="test")
    work()
    assert trained_on == {sentence.text for sentence in corpus(20)}
    assert project.live_model.checked_on == 7


def test_a_failed_run_shows_its_reason_and_the_live_model_stays(trained, admin, work, monkeypatch):
    def run_out_of_memory(*arguments, **options):
        raise MemoryError("no room")

    monkeypatch.setattr(rounds, "train", run_out_of_memory)
    train(admin)
    work()
    assert "Training failed: MemoryError: no room" in notices(admin)
    assert admin.project()["model"]["version"] == 1


def test_a_run_cancelled_at_its_last_moment_publishes_nothing(
    trained, admin, work, monkeypatch, settings
):
    monkeypatch.setattr(rounds, "is_clearly_worse", lambda *_: not cancel_jobs(Job.objects.all()))
    job = train(admin).json()
    work()
    assert admin.call("GET", f"/projects/news/jobs/{job['id']}").json()["state"] == "cancelled"
    assert TrainedModel.objects.count() == len(list(settings.DATA_DIR.glob("models/*/*"))) == 1


def test_poisoned_labels_do_not_go_live_unless_an_admin_overrules(project, admin, upload, work):
    upload(corpus(30, first=900), split="dev")
    upload(corpus(30))
    work()
    swap = {"PER": "LOC", "LOC": "PER"}
    upload(
        [
            replace(s, spans=[Span(x.start, x.end, swap[x.label]) for x in s.spans])
            for s in corpus(150, first=100)
        ]
    )
    work()
    poisoned = project.trained_models.get(version=2)
    assert (poisoned.clearly_worse, project.live_model.version) == (True, 1)
    make_live(admin.user, poisoned)
    assert admin.project()["model"]["version"] == 2


def test_a_live_model_whose_files_are_gone_is_replaced(project, trained, upload, work):
    shutil.rmtree(project.live_model.path)
    live._load.cache_clear()
    upload(corpus(3, first=100), mode="text")
    work()
    assert project.live_model.version == 2


def test_old_models_lose_their_files_and_keep_their_scores(
    trained, admin, work, monkeypatch, settings
):
    monkeypatch.setattr(rounds, "_MODELS_KEPT", 1)
    train(admin)
    work()
    assert TrainedModel.objects.exclude(f1=None).count() == 2
    assert len(list(settings.DATA_DIR.glob("models/*/*"))) == 1


def test_without_its_encoder_a_features_only_model_serves(admin, upload, work, settings, encoder):
    settings.ENCODER = "/no/such/folder"
    upload(corpus(30))
    work()
    assert admin.project()["model"]["recipe"] == "features"
    assert "features-only model serves. The encoder /no/such/folder" in notices(admin)
    settings.ENCODER = encoder
    train(admin)
    work()
    assert (admin.project()["model"]["recipe"], notices(admin)) == ("quick", "")


def test_a_round_decodes_a_window_and_not_the_pile(project, trained, upload, work):
    upload(corpus(2000, first=100), mode="text")
    work()
    assert window.INTAKE <= project.predictions.count() <= window.WINDOW_SIZE


def test_the_sentence_that_the_model_doubts_comes_first(trained, ann, upload, work, monkeypatch):
    monkeypatch.setattr(window, "_DRAWS_AHEAD", 0)
    odd = marked("Chen Town Byron New Rossi Cape")
    upload([*corpus(20, first=100), odd], mode="text")
    work()
    assert ann.next()[0]["text"] == odd.text

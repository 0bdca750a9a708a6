import shutil
import weakref

import pytest

from annotator.jobs.operations import cancel_jobs
from annotator.models import Job, Prediction, Sentence, TrainedModel
from annotator.projects.labels import Labels
from annotator.projects.operations import change_settings
from annotator.training import live, rounds, window
from annotator.training.operations import set_caution
from tagger.learning import selection
from tagger.learning.selection import MAX_INTAKE, WINDOW_SIZE
from tagger.models.folder import read_config
from tagger.text.spans import Span
from tests.support import corpus, marked

pytestmark = pytest.mark.learning


def notices(caller):
    return " ".join(notice["text"] for notice in caller.project()["notices"])


def train(admin):
    return admin.call("POST", "/projects/news/train")


@pytest.fixture
def trained_on(monkeypatch):
    """The texts that the last round learned from."""
    texts, real = set(), rounds._learn

    def learn_and_note(run, sentences, *arguments):
        texts.clear()
        texts.update(sentence.text for sentence in sentences)
        return real(run, sentences, *arguments)

    monkeypatch.setattr(rounds, "_learn", learn_and_note)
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

    monkeypatch.setattr(rounds, "update", run_out_of_memory)
    train(admin)
    work()
    assert "Training failed: MemoryError: no room" in notices(admin)
    assert admin.project()["model"]["version"] == 1


def test_a_run_cancelled_at_its_last_moment_publishes_nothing(
    trained, admin, work, monkeypatch, settings
):
    monkeypatch.setattr(
        rounds, "decode_window", lambda *_, moving: [] * cancel_jobs(Job.objects.all())
    )
    job = train(admin).json()
    work()
    assert admin.call("GET", f"/projects/news/jobs/{job['id']}").json()["state"] == "cancelled"
    assert TrainedModel.objects.count() == len(list(settings.DATA_DIR.glob("models/*/*"))) == 1


def test_a_round_goes_on_from_the_live_model_unless_asked_not_to(
    project, trained, admin, upload, work
):
    def afresh_on():
        work()
        return read_config(project.live_model.path).afresh_on

    upload(corpus(10, first=100))
    assert (afresh_on(), project.live_model.trained_on) == (48, 56)
    admin.call("POST", "/projects/news/train?kind=afresh")
    assert afresh_on() == 56


def test_the_gate_does_not_stand_against_a_choice_of_compact(
    project, trained, admin, work, monkeypatch
):
    monkeypatch.setattr(rounds, "judge", lambda *_: rounds.Verdict(True, False, False))
    change_settings(None, project, "", recipe="compact")
    work()
    assert project.live_model.recipe == "compact"
    assert admin.call("POST", "/projects/news/train?kind=thorough").status_code == 409


def test_a_live_model_whose_files_are_gone_is_replaced(project, trained, upload, work):
    shutil.rmtree(project.live_model.path)
    live._loaded.clear()
    upload(corpus(3, first=100), mode="text")
    work()
    assert project.live_model.version == 2


def test_an_idle_model_leaves_memory_and_comes_back_when_asked(project, trained, settings):
    held = weakref.ref(live.tagger_of(project.live_model))
    live.release_idle()
    assert held() is not None
    settings.IDLE_SECONDS = 0
    live.release_idle()
    assert held() is None
    assert live.tag(project.pk, ["Omar moved to Oslo after 3 years."])[0]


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
    assert MAX_INTAKE <= project.predictions.count() <= WINDOW_SIZE


def test_the_sentence_that_the_model_doubts_comes_first(trained, ann, upload, work, monkeypatch):
    monkeypatch.setattr(window, "_DRAWS_AHEAD", 0)
    monkeypatch.setattr(selection, "_NOISE", 0)
    odd = marked("Chen Town Byron New Rossi Cape")
    upload([*corpus(20, first=100), odd], mode="text")
    work()
    (first,) = ann.next()
    assert first["text"] == odd.text
    assert first["alternatives"]
    assert first["suggestions"] not in [reading["spans"] for reading in first["alternatives"]]


def test_in_document_order_every_sentence_comes_in_turn(project, trained, ann, upload, work):
    gold = corpus(30, first=100)
    change_settings(None, project, "", order="document")
    upload(gold, mode="text")
    work()
    handed = ann.next(30)
    assert [sentence["text"] for sentence in handed] == [sentence.text for sentence in gold]
    assert all(sentence["suggestions"] for sentence in handed)
    assert Sentence.objects.filter(in_check_set=True, state="open").count() == 6


def test_caution_changes_suggestions_with_no_job(project, trained, admin, upload, work):
    upload([marked("Chen Town Byron New Rossi Cape")], mode="text")
    work()
    Prediction.objects.update(
        spans=Labels(project).pack([Span(0, 4, "PER", 0.7)]),
        rivals=Labels(project).pack([Span(5, 9, "LOC", 0.15)]),
    )
    counts = []
    for level in (-4, 0, 4):
        set_caution(admin.user, project, level)
        counts.append(len(admin.next()[0]["suggestions"]))
    assert (counts, admin.project()["busy"]) == ([2, 1, 0], False)

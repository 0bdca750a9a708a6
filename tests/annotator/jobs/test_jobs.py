from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.utils import timezone

from annotator.exchange import importing
from annotator.jobs import operations
from annotator.jobs.heartbeat import MAX_ATTEMPTS, beat, sweep
from annotator.jobs.operations import request_job
from annotator.jobs.runs import Run, Stopped, claim
from annotator.models import Job, Revision, Worker
from tests.support import as_jsonl, corpus


def start(job):
    beat("worker", ["loop"])
    assert claim(job, "worker")
    return job


def let_the_worker_die(job):
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    sweep()
    return Job.objects.get(pk=job.pk)


@pytest.fixture
def running(project):
    return start(request_job(project, Job.Kind.TRAIN))


def test_a_job_is_claimed_once_and_the_next_waits_for_it(project, running):
    assert not claim(Job.objects.get(pk=running.pk), "worker")
    queued = request_job(project, Job.Kind.TRAIN)
    assert queued != running
    assert not claim(queued, "worker")
    assert claim(request_job(project, Job.Kind.ENCODER), "worker")


def test_the_job_of_a_dead_worker_is_requeued_and_the_old_run_can_write_no_more(running):
    start(let_the_worker_die(running))
    with pytest.raises(Stopped):
        Run(running).progress("Training", 0.5)


def test_a_job_that_keeps_killing_its_worker_fails(running):
    for _ in range(MAX_ATTEMPTS - 1):
        start(let_the_worker_die(running))
    assert let_the_worker_die(running).state == "failed"


def test_a_dead_workers_job_gives_way_to_its_queued_twin(project, running):
    queued = request_job(project, Job.Kind.TRAIN)
    let_the_worker_die(running)
    assert list(operations.active_jobs(project)) == [queued]


def test_a_job_ends_even_if_the_database_drops_out_as_it_does(running, monkeypatch):
    run, faults = Run(running), [OperationalError("gone")]
    row = run._row

    def row_after_a_fault():
        if faults:
            raise faults.pop()
        return row()

    monkeypatch.setattr(run, "_row", row_after_a_fault)
    monkeypatch.setattr("annotator.jobs.runs.close_old_connections", lambda: None)
    run.execute()
    assert Job.objects.get().state == "done"


def test_with_no_worker_and_no_broker_the_page_says_so_and_labelling_goes_on(
    ann, upload, monkeypatch, django_capture_on_commit_callbacks
):
    def refuse(*arguments, **options):
        raise ConnectionError

    gold = corpus(12)
    upload(gold, mode="text")
    Worker.objects.all().delete()
    monkeypatch.setattr(operations.app, "send_task", refuse)
    with django_capture_on_commit_callbacks(execute=True) as wake_ups:
        ann.label(gold, 12)
    assert (len(wake_ups), ann.project()["done"]) == (1, 12)
    assert "worker is down" in ann.project()["notices"][0]["text"]


def test_an_import_that_meets_an_outage_keeps_its_upload_and_is_tried_again(
    admin, work, monkeypatch
):
    publish, faults = importing._publish, [OperationalError("gone")]

    def publish_after_a_fault(*arguments):
        if faults:
            raise faults.pop()
        return publish(*arguments)

    monkeypatch.setattr(importing, "_publish", publish_after_a_fault)
    file = SimpleUploadedFile("a.jsonl", as_jsonl(corpus(5)).encode())
    job = admin.client.post("/api/projects/news/imports", {"files": file}).json()
    work(["files"])
    assert admin.project()["sentences"] == 0
    sweep()
    work(["files"])
    assert (admin.get(f"jobs/{job['id']}")["state"], admin.project()["sentences"]) == ("done", 5)


def test_a_save_during_an_outage_is_asked_to_come_again(ann, upload, monkeypatch):
    def refuse(*_):
        raise OperationalError("database or disk is full")

    upload(corpus(2), mode="text")
    (sentence,) = ann.next()
    monkeypatch.setattr("annotator.labelling.answers.refresh_gold", refuse)
    assert ann.save(sentence).status_code == 503
    assert not Revision.objects.exists()

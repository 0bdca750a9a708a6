from datetime import timedelta

from django.apps import apps
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from annotator.jobs import runs
from annotator.jobs.operations import create_job
from annotator.models import Job, Project, Sentence, Worker
from annotator.projects.deleting import purge_expired
from annotator.projects.operations import create_project
from annotator.training import rounds
from tests.support import corpus


def test_health_and_metrics_say_which_queues_wait(admin, upload, client):
    upload(corpus(20))
    queues = {"loop": False, "tag": False, "files": True, "long": False}
    assert client.get("/health").json() == {"database": True, "queues": queues}
    families = text_string_to_metric_families(admin.call("GET", "/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}
    assert values["spanloop_gold_sentences",] == 20
    assert values["spanloop_jobs", "train", "queued"] == 1
    assert values["spanloop_queue_wait_seconds", "loop"] > 0


def test_a_failed_job_shows_its_traceback_and_can_be_retried(
    project, admin, upload, work, client, monkeypatch
):
    upload(corpus(20))
    with monkeypatch.context() as patch:
        patch.setattr(rounds, "basis_of_round", lambda run: 1 / 0)
        work()
    failed = Job.objects.get(state="failed")
    client.force_login(admin.user)
    assert f'name="retry" value="{failed.pk}"' in client.get("/jobs").text
    assert "in run_training" in client.get(f"/jobs/{failed.pk}").text
    client.post("/jobs", {"retry": failed.pk})
    work()
    assert project.live_model.trained_on == 16


def test_projects_take_turns_on_a_queue(project, monkeypatch):
    other, served = create_project(None, "Other"), []
    for owner in (project, project, project, other):
        create_job(owner, Job.Kind.IMPORT, None, {}, wake=False)

    def execute(run):
        served.append(run.job.project)
        run.job.delete()

    monkeypatch.setattr(runs.Run, "execute", execute)
    Worker.objects.create(name="test", seen_at=timezone.now())
    while runs.run_next("files", "test"):
        pass
    assert served == [project, other, project, project]


def test_a_deleted_project_is_hidden_comes_back_and_at_last_leaves_nothing(
    project, admin, ann, upload, work, client, settings
):
    texts = corpus(30, first=500)
    upload(corpus(40), "\n".join(one.text for one in texts))
    work()
    (sentence,) = ann.label(texts, 1)
    edit = {"action": "remove", "text": "Oslo"}
    admin.call("POST", "/projects/news/changes", {"search": {}, "edit": edit})
    admin.call("POST", "/projects/news/dictionaries", {"label": "LOC", "lines": ["Oslo"]})
    admin.get("team")
    work()
    client.force_login(admin.user)
    client.post("/projects/news/delete")
    assert (ann.save(sentence).status_code, admin.call("GET", "/projects/news").status_code) == (
        404,
        404,
    )
    purge_expired()
    assert "Bring it back" in client.get("/").text
    client.post(f"/deleted/{project.pk}")
    assert (ann.project()["done"], Sentence.objects.count()) == (41, 70)

    Project.objects.update(deleted_at=timezone.now() - timedelta(days=31))
    client.post(f"/deleted/{project.pk}")
    purge_expired()
    tables = apps.get_app_config("annotator").get_models()
    assert {t.__name__ for t in tables if t.objects.exists()} == {"ApiToken", "User", "Worker"}
    assert not list((settings.DATA_DIR / "models").iterdir())


def test_a_teams_site_asks_for_tls_everywhere_but_on_localhost(db, client, settings):
    settings.SECURE_SSL_REDIRECT = settings.CSRF_COOKIE_SECURE = True
    assert client.get("/accounts/login/?a=b").url == "https://testserver/accounts/login/?a=b"
    assert client.get("/accounts/login/", secure=True).cookies["csrftoken"]["secure"]
    local = client.get("/accounts/login/", headers={"Host": "localhost:8000"})
    assert (local.status_code, local.cookies["csrftoken"]["secure"]) == (200, False)
    assert local["Content-Security-Policy"].startswith("default-src 'self';")

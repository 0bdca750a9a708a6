"""Every route, as an admin, an annotator, an outsider and a stranger."""

import json
import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.accounts.operations import add_user, issue_token
from annotator.models import Sentence
from tests.support import corpus

MEMBERS, ADMINS, SITE_ADMINS, SIGNED_IN = "members", "admins", "site admins", "signed in"
ROUTES = {
    ("GET", ""): SIGNED_IN,
    ("GET", "new"): SITE_ADMINS,
    ("GET", "people"): SITE_ADMINS,
    ("POST", "demos/<str:slug>"): SITE_ADMINS,
    ("GET", "projects/<str:slug>/"): MEMBERS,
    ("GET", "projects/<str:slug>/label"): MEMBERS,
    ("GET", "projects/<str:slug>/data"): ADMINS,
    ("GET", "projects/<str:slug>/export"): ADMINS,
    ("GET", "projects/<str:slug>/export/choices"): ADMINS,
    ("POST", "projects/<str:slug>/uploads"): ADMINS,
    ("GET", "projects/<str:slug>/uploads/<int:upload_id>"): ADMINS,
    ("GET", "projects/<str:slug>/imports/<int:job_id>"): ADMINS,
    ("GET", "projects/<str:slug>/settings"): ADMINS,
    ("GET", "projects/<str:slug>/guide"): MEMBERS,
    ("POST", "projects/<str:slug>/flags/<int:flag_id>/resolve"): ADMINS,
    ("GET", "projects/<str:slug>/labels"): ADMINS,
    ("POST", "projects/<str:slug>/labels/add"): ADMINS,
    ("GET", "projects/<str:slug>/labels/<int:label_id>"): ADMINS,
    ("POST", "projects/<str:slug>/labels/<int:label_id>/merge"): ADMINS,
    ("POST", "projects/<str:slug>/labels/<int:label_id>/delete"): ADMINS,
    ("POST", "projects/<str:slug>/labels/<int:label_id>/restore"): ADMINS,
    ("POST", "projects/<str:slug>/train"): ADMINS,
    ("POST", "projects/<str:slug>/train/cancel"): ADMINS,
    ("POST", "projects/<str:slug>/models/<int:version>/live"): ADMINS,
    ("POST", "projects/<str:slug>/members"): ADMINS,
    ("POST", "projects/<str:slug>/jobs/<int:job_id>/cancel"): ADMINS,
    ("GET", "projects/<str:slug>/models"): ADMINS,
    ("GET", "projects/<str:slug>/models/<int:version>"): ADMINS,
    ("GET", "projects/<str:slug>/models/<int:version>/download"): ADMINS,
    ("POST", "projects/<str:slug>/caution"): ADMINS,
    ("GET", "projects/<str:slug>/predictions.<str:format>"): ADMINS,
    ("POST", "projects/<str:slug>/predictions"): ADMINS,
    ("GET", "projects/<str:slug>/try"): MEMBERS,
    ("GET", "api/projects/<slug>"): MEMBERS,
    ("POST", "api/projects/<slug>/next"): MEMBERS,
    ("POST", "api/projects/<slug>/skipped"): MEMBERS,
    ("POST", "api/projects/<slug>/tag"): MEMBERS,
    ("PUT", "api/sentences/<id>/annotation"): MEMBERS,
    ("PUT", "api/sentences/<id>/skip"): MEMBERS,
    ("PUT", "api/sentences/<id>/withdrawal"): MEMBERS,
    ("PUT", "api/sentences/<id>/flag"): MEMBERS,
    ("POST", "api/sentences/<id>/open"): MEMBERS,
    ("POST", "api/sentences/<id>/precedents"): MEMBERS,
    ("GET", "api/sentences/<id>/surroundings"): MEMBERS,
    ("POST", "api/sentences/<id>/split"): MEMBERS,
    ("POST", "api/sentences/<id>/join"): MEMBERS,
    ("POST", "api/projects/<slug>/labels"): ADMINS,
    ("POST", "api/projects/<slug>/train"): ADMINS,
    ("DELETE", "api/projects/<slug>/train"): ADMINS,
    ("GET", "api/projects/<slug>/jobs/<id>"): ADMINS,
    ("DELETE", "api/projects/<slug>/jobs/<id>"): ADMINS,
    ("GET", "api/projects/<slug>/models"): ADMINS,
    ("GET", "api/projects/<slug>/models/<version>/download"): ADMINS,
    ("PUT", "api/projects/<slug>/live"): ADMINS,
    ("GET", "api/projects/<slug>/predictions"): ADMINS,
    ("POST", "api/projects/<slug>/predictions"): ADMINS,
    ("GET", "api/projects/<slug>/export"): ADMINS,
    ("POST", "api/projects/<slug>/preview"): ADMINS,
    ("POST", "api/projects/<slug>/imports"): ADMINS,
    ("GET", "api/projects/<slug>/imports"): ADMINS,
    ("GET", "api/projects/<slug>/imports/<id>"): ADMINS,
    ("DELETE", "api/projects/<slug>/imports/<id>"): ADMINS,
    ("POST", "projects/<str:slug>/imports/<int:job_id>/undo"): ADMINS,
}
PUBLIC = {"accounts/login/", "accounts/logout/", "accounts/setup/<str:code>", "appearance"}
API_DOCS = {"api/", "api/docs", "api/openapi.json"}
BODY = {
    "spans": [],
    "texts": [],
    "phrases": [],
    "version": 1,
    "offset": 4,
    "comment": "",
    "name": "PER",
}
ALLOWED = "allowed"
EXPECTED = {
    "admin": dict.fromkeys([MEMBERS, ADMINS, SITE_ADMINS, SIGNED_IN], ALLOWED),
    "annotator": {MEMBERS: ALLOWED, ADMINS: 403, SITE_ADMINS: 403, SIGNED_IN: ALLOWED},
    "outsider": {MEMBERS: 404, ADMINS: 404, SITE_ADMINS: 403, SIGNED_IN: ALLOWED},
}


def routes(patterns, prefix=""):
    for entry in patterns:
        path = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, path) if isinstance(entry, URLResolver) else [path]


def test_every_route_is_in_the_table():
    assert set(routes(get_resolver().url_patterns)) == {r for _, r in ROUTES} | PUBLIC | API_DOCS


@pytest.mark.parametrize("role", [*EXPECTED, "stranger"])
def test_each_role_reaches_only_what_it_may(role, project, admin, ann, upload, work):
    upload("One left. Two came. Three stayed.")
    flag = Sentence.objects.first().flags.create(project=project, user=ann.user)
    job = upload(corpus(12))
    work(["loop"])
    admin.call("POST", "/projects/news/predictions")
    work(["long"])
    users = {"admin": admin.user, "annotator": ann.user, "outsider": add_user(None, "out", None)}
    pages = Client()
    if role in users:
        pages.force_login(users[role])
    token = issue_token(users[role]) if role in users else "wrong"
    api = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})
    for (method, route), audience in ROUTES.items():
        path = "/" + route
        for part, value in {
            "demos/<str:slug>": "demos/english-demo",
            "<str:slug>": "news",
            "<slug>": "news",
            "<str:format>": "conll",
            "<int:label_id>": project.label_set.label_ids[0],
            "<int:version>": 1,
            "<version>": 1,
            "<int:job_id>": job.pk,
            "<id>": job.pk
            if "jobs" in route or "imports" in route
            else Sentence.objects.exclude(state="retired").first().pk,
            "<int:upload_id>": 1,
            "<int:flag_id>": flag.pk,
        }.items():
            path = path.replace(part, str(value))
        if method == "POST" and route.endswith(("/imports", "/preview")):
            response = api.post(path, {"files": SimpleUploadedFile("a.txt", b"Hello.")})
        elif route.startswith("api/"):
            response = api.generic(method, path, json.dumps(BODY), "application/json")
        else:
            response = pages.generic(method, path)
        if role == "stranger":
            sent_away = response.headers.get("Location", "").startswith("/accounts/login/")
            assert response.status_code == 401 if route.startswith("api/") else sent_away, path
        else:
            # Tagging is allowed, but finds no worker in this process.
            allowed = response.status_code < 400 or (
                route.endswith("/tag") and response.status_code == 503
            )
            assert (ALLOWED if allowed else response.status_code) == EXPECTED[role][audience], path


def test_a_signed_in_browser_needs_its_csrf_token_and_must_be_who_the_editor_says(ann):
    browser = Client(enforce_csrf_checks=True)
    assert browser.post("/api/projects/news/next").status_code == 401
    browser.force_login(ann.user)
    assert browser.post("/api/projects/news/next").status_code == 403
    assert (
        browser.get("/api/projects/news", headers={"X-User": str(ann.user.pk)}).status_code == 200
    )
    assert browser.get("/api/projects/news", headers={"X-User": "0"}).status_code == 401


def test_another_host_name_is_refused(client, db):
    assert client.get("/accounts/login/", headers={"Host": "rebound.example"}).status_code == 400


def test_the_api_docs_load_nothing_from_elsewhere(client, db):
    page = client.get("/api/docs").text
    assert "swagger-ui" in page
    assert "https://" not in page
    assert "/api/projects/{slug}/next" in client.get("/api/openapi.json").json()["paths"]


def test_the_web_process_does_not_import_torch():
    code = (
        "import django, sys; django.setup(); import annotator.urls, annotator.server, annotator.cli"
    )
    result = subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)"])
    assert result.returncode == 0


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)

"""Every route, as each role, an outsider and a stranger."""

import json
import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.accounts.operations import add_user, issue_token
from annotator.models import Revision, Sentence
from annotator.projects.models import Role
from tests.support import corpus

MEMBERS, REVIEWERS, MANAGERS, ADMINS, SIGNED_IN = (
    "members",
    "reviewers",
    "managers",
    "admins",
    "all",
)
DELETERS = "admins, in a project"
ROUTES = {
    ("GET", ""): SIGNED_IN,
    ("GET", "new"): ADMINS,
    ("POST", "api/projects/<slug>/comparison"): MANAGERS,
    ("GET", "people"): ADMINS,
    ("POST", "demos/<str:slug>"): ADMINS,
    ("GET", "projects/<str:slug>/"): MEMBERS,
    ("GET", "projects/<str:slug>/label"): MEMBERS,
    ("GET", "projects/<str:slug>/data"): MANAGERS,
    ("GET", "projects/<str:slug>/export"): MANAGERS,
    ("GET", "projects/<str:slug>/export/choices"): MANAGERS,
    ("POST", "projects/<str:slug>/uploads"): MANAGERS,
    ("GET", "projects/<str:slug>/uploads/<int:upload_id>"): MANAGERS,
    ("GET", "projects/<str:slug>/imports/<int:job_id>"): MANAGERS,
    ("GET", "projects/<str:slug>/settings"): MANAGERS,
    ("GET", "projects/<str:slug>/guide"): MEMBERS,
    ("POST", "projects/<str:slug>/flags/<int:flag_id>/resolve"): REVIEWERS,
    ("GET", "projects/<str:slug>/labels"): MANAGERS,
    ("POST", "projects/<str:slug>/labels/add"): MANAGERS,
    ("GET", "projects/<str:slug>/labels/<int:label_id>"): MANAGERS,
    ("POST", "projects/<str:slug>/labels/<int:label_id>/merge"): MANAGERS,
    ("POST", "projects/<str:slug>/labels/<int:label_id>/delete"): MANAGERS,
    ("POST", "projects/<str:slug>/labels/<int:label_id>/restore"): MANAGERS,
    ("POST", "projects/<str:slug>/train"): MANAGERS,
    ("POST", "projects/<str:slug>/train/cancel"): MANAGERS,
    ("POST", "projects/<str:slug>/models/<int:version>/live"): MANAGERS,
    ("POST", "projects/<str:slug>/members"): MANAGERS,
    ("POST", "projects/<str:slug>/jobs/<int:job_id>/cancel"): MANAGERS,
    ("GET", "projects/<str:slug>/models"): MANAGERS,
    ("GET", "projects/<str:slug>/models/<int:version>"): MANAGERS,
    ("GET", "projects/<str:slug>/models/<int:version>/download"): MANAGERS,
    ("POST", "projects/<str:slug>/caution"): MANAGERS,
    ("GET", "projects/<str:slug>/predictions.<str:format>"): MANAGERS,
    ("POST", "projects/<str:slug>/predictions"): MANAGERS,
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
    ("POST", "api/projects/<slug>/labels"): MANAGERS,
    ("POST", "api/projects/<slug>/train"): MANAGERS,
    ("DELETE", "api/projects/<slug>/train"): MANAGERS,
    ("GET", "api/projects/<slug>/jobs/<id>"): REVIEWERS,
    ("DELETE", "api/projects/<slug>/jobs/<id>"): MANAGERS,
    ("GET", "api/projects/<slug>/models"): MANAGERS,
    ("GET", "api/projects/<slug>/models/<version>/download"): MANAGERS,
    ("PUT", "api/projects/<slug>/live"): MANAGERS,
    ("GET", "api/projects/<slug>/predictions"): MANAGERS,
    ("POST", "api/projects/<slug>/predictions"): MANAGERS,
    ("GET", "accounts/password"): SIGNED_IN,
    ("POST", "people/<int:user_id>"): ADMINS,
    ("GET", "projects/<str:slug>/members"): MANAGERS,
    ("POST", "projects/<str:slug>/browse/assign"): MANAGERS,
    ("GET", "projects/<str:slug>/team"): REVIEWERS,
    ("GET", "projects/<str:slug>/review"): REVIEWERS,
    ("GET", "projects/<str:slug>/browse"): REVIEWERS,
    ("GET", "projects/<str:slug>/browse/change"): REVIEWERS,
    ("GET", "projects/<str:slug>/entities"): REVIEWERS,
    ("POST", "projects/<str:slug>/review/mistakes"): REVIEWERS,
    ("POST", "projects/<str:slug>/review/phrases"): REVIEWERS,
    ("POST", "projects/<str:slug>/changes/<int:change_id>/undo"): REVIEWERS,
    ("POST", "projects/<str:slug>/comments/<int:comment_id>/read"): MEMBERS,
    ("GET", "projects/<str:slug>/sentences/<int:sentence_id>"): MEMBERS,
    ("POST", "projects/<str:slug>/sentences/<int:sentence_id>"): REVIEWERS,
    ("GET", "api/projects/<slug>/sentences"): REVIEWERS,
    ("GET", "api/projects/<slug>/team"): REVIEWERS,
    ("GET", "api/projects/<slug>/phrases"): REVIEWERS,
    ("GET", "api/projects/<slug>/changes"): REVIEWERS,
    ("GET", "api/projects/<slug>/members"): REVIEWERS,
    ("POST", "api/projects/<slug>/review/next"): REVIEWERS,
    ("POST", "api/projects/<slug>/mistakes"): REVIEWERS,
    ("POST", "api/projects/<slug>/phrases/dismissed"): REVIEWERS,
    ("POST", "api/projects/<slug>/changes/preview"): REVIEWERS,
    ("POST", "api/projects/<slug>/changes"): REVIEWERS,
    ("DELETE", "api/projects/<slug>/changes/<id>"): REVIEWERS,
    ("POST", "api/projects/<slug>/assignments"): MANAGERS,
    ("GET", "api/projects/<slug>/comments"): MEMBERS,
    ("PUT", "api/projects/<slug>/comments/<id>/read"): MEMBERS,
    ("GET", "api/sentences/<id>/history"): MEMBERS,
    ("POST", "api/sentences/<id>/history/<revision>/restore"): REVIEWERS,
    ("PUT", "api/projects/<slug>/members/<name>"): MANAGERS,
    ("DELETE", "api/projects/<slug>/members/<name>"): MANAGERS,
    ("GET", "api/projects/<slug>/invitations"): MANAGERS,
    ("POST", "api/projects/<slug>/invitations"): MANAGERS,
    ("DELETE", "api/projects/<slug>/invitations/<id>"): MANAGERS,
    ("PUT", "api/projects/<slug>/sharing"): MANAGERS,
    ("GET", "api/users"): ADMINS,
    ("PUT", "api/users/<name>"): ADMINS,
    ("POST", "api/users/<name>/reset"): ADMINS,
    ("GET", "api/projects/<slug>/export"): MANAGERS,
    ("POST", "api/projects/<slug>/preview"): MANAGERS,
    ("POST", "api/projects/<slug>/imports"): MANAGERS,
    ("GET", "api/projects/<slug>/imports"): MANAGERS,
    ("GET", "api/projects/<slug>/imports/<id>"): MANAGERS,
    ("DELETE", "api/projects/<slug>/imports/<id>"): MANAGERS,
    ("POST", "projects/<str:slug>/imports/<int:job_id>/undo"): MANAGERS,
    ("GET", "projects/<str:slug>/why"): MEMBERS,
    ("GET", "projects/<str:slug>/compare"): MANAGERS,
    ("POST", "projects/<str:slug>/recipe"): MANAGERS,
    ("GET", "projects/<str:slug>/start"): MANAGERS,
    ("GET", "projects/<str:slug>/dictionaries"): MANAGERS,
    ("GET", "projects/<str:slug>/dictionaries/new"): MANAGERS,
    ("GET", "projects/<str:slug>/dictionaries/<int:dictionary_id>"): MANAGERS,
    ("GET", "projects/<str:slug>/dictionaries/<int:dictionary_id>/download"): MANAGERS,
    ("GET", "api/projects/<slug>/dictionaries"): MANAGERS,
    ("POST", "api/projects/<slug>/dictionaries"): MANAGERS,
    ("POST", "api/projects/<slug>/dictionaries/files"): MANAGERS,
    ("POST", "api/projects/<slug>/dictionaries/trial"): MANAGERS,
    ("GET", "api/projects/<slug>/dictionaries/<int:id>"): MANAGERS,
    ("PUT", "api/projects/<slug>/dictionaries/<int:id>"): MANAGERS,
    ("DELETE", "api/projects/<slug>/dictionaries/<int:id>"): MANAGERS,
    ("POST", "projects/<str:slug>/dictionaries/<int:dictionary_id>/delete"): MANAGERS,
    ("POST", "api/projects/<slug>/explain"): MEMBERS,
    ("GET", "api/projects/<slug>/comparison"): MANAGERS,
    ("PUT", "api/projects/<slug>/recipe"): MANAGERS,
    ("PUT", "api/projects/<slug>/start"): MANAGERS,
    ("POST", "api/projects/<slug>/start"): MANAGERS,
    ("DELETE", "api/projects/<slug>/start"): MANAGERS,
    ("GET", "accounts/tokens"): SIGNED_IN,
    ("GET", "jobs"): ADMINS,
    ("GET", "jobs/<int:job_id>"): ADMINS,
    ("GET", "api/metrics"): ADMINS,
    ("POST", "deleted/<int:project_id>"): ADMINS,
    ("POST", "projects/<str:slug>/delete"): DELETERS,
    ("PUT", "api/password"): SIGNED_IN,
}
PUBLIC = {"accounts/login/", "accounts/logout/", "accounts/setup/<str:code>", "appearance"}
PUBLIC |= {"join/<str:secret>", "accounts/reset/<str:uidb64>/<str:token>"}
PUBLIC |= {"accounts/oidc", "accounts/oidc/return", "health"}
API_DOCS = {"api/", "api/docs", "api/openapi.json"}
BODY = {
    "spans": [],
    "texts": [],
    "phrases": [],
    "version": 1,
    "offset": 4,
    "comment": "",
    "text": "a",
}
BODY |= {"search": {}, "edit": {"action": "remove", "text": "Oslo"}, "percent": 0, "active": True}
BODY |= {"name": "other", "old": "long enough", "new": "longer still"}
BODY |= {"label": "PER", "lines": [], "recipe": "quick", "recipes": ["hmm"], "project": "news"}
FILES = ("files", "model")
ALLOWED = "allowed"
_RANKS = [MEMBERS, REVIEWERS, MANAGERS, ADMINS]
EXPECTED = {
    role: {SIGNED_IN: ALLOWED} | {a: ALLOWED if n <= rank else 403 for n, a in enumerate(_RANKS)}
    for rank, role in enumerate(["annotator", "reviewer", "manager", "admin"])
}
EXPECTED["outsider"] = dict.fromkeys(_RANKS, 404) | {ADMINS: 403, SIGNED_IN: ALLOWED}
for role, own in EXPECTED.items():
    own[DELETERS] = 404 if role == "outsider" else own[ADMINS]


def routes(patterns, prefix=""):
    for entry in patterns:
        path = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, path) if isinstance(entry, URLResolver) else [path]


def test_every_route_is_in_the_table():
    assert set(routes(get_resolver().url_patterns)) == {r for _, r in ROUTES} | PUBLIC | API_DOCS


@pytest.mark.parametrize("role", [*EXPECTED, "stranger"])
def test_each_role_reaches_only_what_it_may(role, project, admin, member, upload, work):
    upload("One left. Two came. Three stayed.")
    other = member("other").user
    flag = Sentence.objects.first().flags.create(project=project, user=other)
    change = project.changes.create(user=other, edit={}, search={})
    job = upload(corpus(12))
    work(["loop"])
    admin.call("POST", "/projects/news/predictions")
    admin.call("POST", "/projects/news/comparison", BODY)
    work(["long"])
    listed = [admin.call("POST", "/projects/news/dictionaries", BODY).json() for _ in range(2)]
    users = {one.name.lower(): member(one.name, one).user for one in Role}
    users |= {"admin": admin.user, "outsider": add_user(None, "out", None)}
    if role in users:
        users[role].set_password(BODY["old"])
        users[role].save()
    gold = Revision.objects.first()
    pages = Client()
    if role in users:
        pages.force_login(users[role])
    token = issue_token(users[role]) if role in users else "wrong"
    api = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})
    for (method, route), audience in ROUTES.items():
        project.jobs.filter(kind="start").delete()  # a second one would have to wait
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
            "<id>/history/<revision>": f"{gold.sentence_id}/history/{gold.pk}",
            "changes/<id>": f"changes/{change.pk}",
            "sentences/<id>": f"sentences/{Sentence.objects.exclude(state='retired').first().pk}",
            "<id>": job.pk,
            "<int:change_id>": change.pk,
            "<int:comment_id>": 1,
            "<int:sentence_id>": gold.sentence_id,
            "<int:user_id>": other.pk,
            "<int:dictionary_id>": listed[0]["id"],
            "<int:id>": listed[1]["id"],
            "<name>": "other",
            "<int:project_id>": project.pk,
            "<int:upload_id>": 1,
            "<int:flag_id>": flag.pk,
        }.items():
            path = path.replace(part, str(value))
        if method == "POST" and route.endswith((">/imports", ">/preview", "/files", ">/start")):
            response = api.post(path, {n: SimpleUploadedFile("a.txt", b"Hi.") for n in FILES})
        elif route.startswith("api/"):
            response = api.generic(method, path, json.dumps(BODY), "application/json")
        else:
            response = (
                pages.post(path, {"revision": gold.pk}) if method == "POST" else pages.get(path)
            )
        if role == "stranger":
            sent_away = response.headers.get("Location", "").startswith("/accounts/login/")
            assert response.status_code == 401 if route.startswith("api/") else sent_away, path
        else:
            # Tagging is allowed, but finds no worker in this process.
            allowed = response.status_code < 400 or (
                route.endswith(("/tag", "/explain")) and response.status_code == 503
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

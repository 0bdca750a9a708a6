"""The app in one process: jobs run when a test calls `work`."""

import json
from itertools import count

import pytest
from django.test import Client

from annotator.accounts.operations import add_user, issue_token
from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.jobs.heartbeat import beat
from annotator.jobs.runs import run_next
from annotator.projects.members import add_member
from annotator.projects.models import Role
from annotator.projects.operations import create_project
from tests.support import as_jsonl


class Caller:
    """One person's calls to the API."""

    def __init__(self, user):
        self.user = user
        self.client = Client(headers={"Authorization": f"Bearer {issue_token(user)}"})

    def call(self, method, path, body=None):
        return self.client.generic(method, f"/api{path}", json.dumps(body), "application/json")

    def project(self):
        return self.call("GET", "/projects/news").json()

    def next(self, count=1):
        return self.call("POST", f"/projects/news/next?count={count}").json()["sentences"]

    def save(self, sentence, spans=(), **fields):
        body = {"spans": [span.as_dict() for span in spans], **fields}
        return self.call("PUT", f"/sentences/{sentence['id']}/annotation", body)

    def ask(self, sentence, what, method="POST", **body):
        return self.call(method, f"/sentences/{sentence['id']}/{what}", body)

    def skip(self, sentence):
        return self.call("PUT", f"/sentences/{sentence['id']}/skip", {})

    def get(self, path, **query):
        return self.client.get(f"/api/projects/news/{path}", query).json()

    def found(self, **search):
        return [one["text"] for one in self.get("sentences", **search)["sentences"]]

    def to_review(self, queue="review", count=1):
        path = f"/projects/news/review/next?queue={queue}&count={count}"
        return self.call("POST", path).json()["sentences"]

    def label(self, gold, count):
        """Answer the next sentences from their gold, and return them as they were handed out."""
        spans, handed = {sentence.text: sentence.spans for sentence in gold}, []
        for _ in range(count):
            handed += self.next()
            assert self.save(handed[-1], spans[handed[-1]["text"]]).status_code == 200
        return handed


@pytest.fixture
def project(db, settings, encoder, tmp_path):
    settings.ENCODER, settings.DATA_DIR = encoder, tmp_path
    return create_project(None, "News", slug="news", labels=["PER", "LOC"])


@pytest.fixture
def admin(project):
    return Caller(add_user(None, "admin", "long enough", admin=True))


@pytest.fixture
def member(project):
    def add(name, role=Role.ANNOTATOR):
        user = add_user(None, name, None)
        add_member(None, project, user, role)
        return Caller(user)

    return add


@pytest.fixture
def ann(member):
    return member("ann")


@pytest.fixture
def work(project):
    def run(queues=("files", "tag", "long", "loop")):
        beat("test", queues)
        while any(run_next(queue, "test") for queue in queues):
            pass
        project.refresh_from_db()

    return run


@pytest.fixture
def upload(project, work, tmp_path):
    """Import files, each given as its content or its sentences, and return the finished job."""
    numbers = count(1)

    def run(*contents, into=project, **options):
        files = []
        for content in contents:
            path = tmp_path / f"file{next(numbers)}"
            path.write_text(content if isinstance(content, str) else as_jsonl(content))
            files.append(ImportFile(name=path.name, path=path))
        job = request_import(None, into, ImportRequest(files=files, **options))
        work(["files"])
        job.refresh_from_db()
        return job

    return run

"""Simulated annotators, who make the editor's requests. Tests use them too."""

import json
import subprocess
import sys
from uuid import uuid4

import httpx

_HELD = 6
_CSRF = "x" * 32


class Annotator:
    def __init__(self, address, slug, gold, name, session):
        self.name, self.project, self.gold = name, f"/projects/{slug}", gold
        self.sentence = None
        self.client = httpx.Client(
            base_url=f"{address}/api",
            cookies={"spanloop_session": session, "csrftoken": _CSRF},
            headers={"X-CSRFToken": _CSRF},
            timeout=60,
            verify=False,  # plain HTTP, and loading certificates is slow
        )

    def send(self, method, path, body=None):
        return self.client.request(method, path, json=body).raise_for_status().json()

    def take(self, count=1):
        self.sentence = self.send("POST", f"{self.project}/next?count={count}")["sentences"][0]

    def save(self, key=None):
        answer = {
            "spans": [span.as_dict() for span in self.gold.get(self.sentence["text"], ())],
            "suggestions": self.sentence["suggestions"],
            "idempotency_key": key or uuid4().hex,
        }
        self.send("PUT", f"/sentences/{self.sentence['id']}/annotation", answer)

    def save_and_next(self):
        self.save()
        self.take()

    def save_and_refresh(self):
        """All that the editor sends after a save, while it shows a sentence that it holds."""
        self.save()
        self.take(_HELD + 1)
        self.send("GET", self.project)
        text, spans = self.sentence["text"], self.sentence["suggestions"]
        if phrases := [text[span["start"] : span["end"]] for span in spans]:
            self.send("POST", f"/sentences/{self.sentence['id']}/precedents", {"phrases": phrases})


def sessions(site, slug, count):
    """New members of a project who are signed in, by name."""
    command = [sys.executable, __file__, slug, str(count)]
    return json.loads(subprocess.check_output(command, env=site.environment))


def _sign_in(slug, count):
    from annotator.startup import start_django

    start_django()
    from django.test import Client

    from annotator.accounts.operations import add_user
    from annotator.projects.members import add_member
    from annotator.projects.models import Project, Role

    for _ in range(count):
        user, browser = add_user(None, f"person-{uuid4().hex[:8]}", None), Client()
        add_member(None, Project.objects.get(slug=slug), user, Role.ANNOTATOR)
        browser.force_login(user)
        yield user.username, browser.session.session_key


if __name__ == "__main__":
    print(json.dumps(dict(_sign_in(sys.argv[1], int(sys.argv[2])))))

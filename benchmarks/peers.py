"""A running Label Studio or doccano, through the requests that its own pages make."""

import json
import os
from uuid import uuid4

import httpx

from benchmarks.installation import wait_for

_LONGEST_SECONDS = 1800


class _Peer:
    def __init__(self, address):
        def add_csrf(request):
            request.headers["X-CSRFToken"] = self.client.cookies.get("csrftoken", "")

        hooks = {"request": [add_csrf], "response": [lambda r: r.is_error and r.raise_for_status()]}
        self.address = address
        self.client = httpx.Client(
            base_url=address, timeout=_LONGEST_SECONDS, event_hooks=hooks, trust_env=False
        )

    def cookies(self):
        pairs = self.client.cookies.items()
        return [{"name": name, "value": value, "url": self.address} for name, value in pairs]


class LabelStudio(_Peer):
    name, format = "Label Studio", "label-studio"

    def __init__(self, address, email="admin@example.com", form="/user/login/"):
        super().__init__(address)
        self.client.get(form)
        account = {"email": email, "password": os.environ["PEER_PASSWORD"]}
        self.client.post(form, data=account | {"persist_session": "on"})

    def annotator(self, project, gold, place):
        person = LabelStudio(self.address, f"{uuid4().hex}@example.com", "/user/signup/")
        person.project, person.gold = project, gold
        return person

    def take(self):
        action = f"/api/dm/actions?id=next_task&project={self.project}"
        self.task = self.client.post(action, json={"project": self.project}).json()
        self.client.get(f"/api/label_links?project={self.project}&expand=label")

    def save_and_next(self):
        text, common = self.task["data"]["text"], {"from_name": "label", "to_name": "text"}
        values = (
            {"start": s.start, "end": s.end, "text": text[s.start : s.end], "labels": [s.label]}
            for s in self.gold[text]
        )
        result = [common | {"type": "labels", "value": value} for value in values]
        address = f"/api/tasks/{self.task['id']}/annotations?project={self.project}"
        self.client.post(address, json={"result": result, "project": self.project})
        self.take()

    def create(self, labels):
        choices = "".join(f'<Label value="{label}"/>' for label in labels)
        text = '<Text name="text" value="$text"/>'
        view = f'<View><Labels name="label" toName="text">{choices}</Labels>{text}</View>'
        project = {"title": "Timing", "label_config": view}
        return self.client.post("/api/projects", json=project).json()["id"]

    def load(self, project, content):
        self.client.post(f"/api/projects/{project}/import", files={"a.json": ("a.json", content)})

    def export(self, project, kind="JSON"):
        return self.client.get(f"/api/projects/{project}/export?exportType={kind}").content

    def search(self, project, text):
        wanted = {
            "filter": "filter:tasks:data.text",
            "operator": "contains",
            "type": "String",
            "value": text,
        }
        query = json.dumps({"filters": {"conjunction": "and", "items": [wanted]}})
        self.client.get("/api/tasks", params={"project": project, "page_size": 30, "query": query})


class Doccano(_Peer):
    name = format = "doccano"

    def __init__(self, address, name="admin"):
        super().__init__(address)
        account = {"username": name, "password": os.environ["PEER_PASSWORD"]}
        self.client.post("/v1/auth/login/", json=account)

    def annotator(self, project, gold, place):
        """doccano hands nothing out, so each person starts at a place of their own."""
        name, root = uuid4().hex, f"/v1/projects/{project}"
        passwords = dict.fromkeys(["password1", "password2"], os.environ["PEER_PASSWORD"])
        user = self.client.post("/v1/users/create", json={"username": name} | passwords).json()
        roles = {role["name"]: role["id"] for role in self.client.get("/v1/roles").json()}
        self.client.post(f"{root}/members", json={"user": user["id"], "role": roles["annotator"]})
        person = Doccano(self.address, name)
        person.root, person.gold, person.place = root, gold, place
        person.labels = {t["text"]: t["id"] for t in self.client.get(f"{root}/span-types").json()}
        return person

    def take(self):
        page = self.client.get(f"{self.root}/examples", params={"limit": 1, "offset": self.place})
        (example,) = page.json()["results"]
        self.example, self.text = f"{self.root}/examples/{example['id']}", example["text"]
        self._redraw()

    def save_and_next(self):
        try:
            for span in self.gold[self.text]:
                edges = {"start_offset": span.start, "end_offset": span.end}
                label = {"label": self.labels[span.label]}
                self.client.post(f"{self.example}/spans", json=edges | label)
                self._redraw()
            self.client.post(f"{self.example}/states", json={})
            self.take()
            self.client.get(f"{self.root}/metrics/progress")
        finally:
            self.place += 1
            self.take()

    def _redraw(self):
        self.client.get(f"{self.example}/spans")
        self.client.get(f"{self.example}/relations")

    def create(self, labels):
        kind = {"project_type": "SequenceLabeling", "resourcetype": "SequenceLabelingProject"}
        about = {"name": "Timing", "description": "-"}
        project = self.client.post("/v1/projects", json=about | kind).json()["id"]
        for label in labels:
            self.client.post(f"/v1/projects/{project}/span-types", json={"text": label})
        return project

    def load(self, project, content):
        upload = self.client.post("/v1/fp/process/", files={"filepond": ("a.jsonl", content)}).text
        columns = {"column_data": "text", "column_label": "label", "encoding": "utf_8"}
        wanted = {"format": "JSONL", "task": "SequenceLabeling", "uploadIds": [upload]} | columns
        self._finished(self.client.post(f"/v1/projects/{project}/upload", json=wanted))

    def export(self, project):
        address, wanted = (
            f"/v1/projects/{project}/download",
            {"format": "JSONL", "exportApproved": False},
        )
        job = self._finished(self.client.post(address, json=wanted))
        return self.client.get(address, params={"taskId": job}).content

    def search(self, project, text):
        self.client.get(f"/v1/projects/{project}/examples", params={"limit": 10, "q": text})

    def _finished(self, response):
        job = response.json()["task_id"]
        wait_for(
            lambda: self.client.get(f"/v1/tasks/status/{job}").json()["ready"], _LONGEST_SECONDS
        )
        return job

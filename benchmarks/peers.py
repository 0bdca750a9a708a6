"""A running Label Studio or doccano, through the requests that its own pages make."""

import json
import os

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

    def __init__(self, address):
        super().__init__(address)
        self.client.get("/user/login/")
        account = {"email": "admin@example.com", "password": os.environ["PEER_PASSWORD"]}
        self.client.post("/user/login/", data=account | {"persist_session": "on"})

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

    def __init__(self, address):
        super().__init__(address)
        account = {"username": "admin", "password": os.environ["PEER_PASSWORD"]}
        self.client.post("/v1/auth/login/", json=account)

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

"""A project of given texts in a running Label Studio or doccano."""

import json
import os
from dataclasses import dataclass

import httpx

from benchmarks.installation import wait_for


@dataclass(frozen=True)
class Editor:
    name: str
    address: str
    cookies: list[dict]
    sentence: str
    next_button: str | None
    """None is the Enter key."""
    set_up: str = ""
    blocked: tuple[str, ...] = ()


def _client(address):
    def add_csrf(request):
        request.headers["X-CSRFToken"] = client.cookies.get("csrftoken", "")

    hooks = {"request": [add_csrf], "response": [lambda r: r.is_error and r.raise_for_status()]}
    client = httpx.Client(base_url=address, timeout=300, event_hooks=hooks, trust_env=False)
    return client


def _cookies(client, address):
    return [
        {"name": name, "value": value, "url": address} for name, value in client.cookies.items()
    ]


def label_studio(address, texts, labels):
    client = _client(address)
    client.get("/user/login/")
    account = {"email": "admin@example.com", "password": os.environ["PEER_PASSWORD"]}
    client.post("/user/login/", data=account | {"persist_session": "on"})
    choices = "".join(f'<Label value="{label}"/>' for label in labels)
    body = '<Text name="body" value="$text"/>'
    view = f'<View><Labels name="ner" toName="body">{choices}</Labels>{body}</View>'
    project = client.post("/api/projects", json={"title": "Timing", "label_config": view}).json()[
        "id"
    ]
    client.post(f"/api/projects/{project}/import", json=[{"text": text} for text in texts])
    return Editor(
        "Label Studio",
        f"{address}/projects/{project}/data?labeling=1",
        _cookies(client, address),
        ".lsf-htx-richtext",
        "button[name=submit]",
        "localStorage['dm:labelstream:mode'] = 'all'",
        ("*heidi-tips*", "*__lsa*"),  # its server would fetch these from the internet
    )


def doccano(address, texts, labels):
    client = _client(address)
    client.post(
        "/v1/auth/login/", json={"username": "admin", "password": os.environ["PEER_PASSWORD"]}
    )
    task = "SequenceLabeling"
    kind = {"project_type": task, "resourcetype": f"{task}Project"}
    project = client.post(
        "/v1/projects", json={"name": "Timing", "description": "-"} | kind
    ).json()["id"]
    for label in labels:
        client.post(f"/v1/projects/{project}/span-types", json={"text": label})
    lines = "\n".join(json.dumps({"text": text, "label": []}) for text in texts)
    upload = client.post(
        "/v1/fp/process/", files={"filepond": ("texts.jsonl", lines.encode())}
    ).text
    columns = {"column_data": "text", "column_label": "label", "encoding": "utf_8"}
    wanted = {"format": "JSONL", "task": task, "uploadIds": [upload]} | columns
    job = client.post(f"/v1/projects/{project}/upload", json=wanted).json()["task_id"]
    wait_for(lambda: client.get(f"/v1/tasks/status/{job}").json()["ready"], 300)
    return Editor(
        "doccano",
        f"{address}/projects/{project}/sequence-labeling?page=1",
        _cookies(client, address),
        ".annotation-text",
        "button:has(path[d^='M8.59,16.58']):visible",  # its icon is a chevron
    )

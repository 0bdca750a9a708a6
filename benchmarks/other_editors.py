"""A project of given texts in a running Label Studio or doccano."""

from dataclasses import dataclass

from benchmarks.corpora import as_text
from benchmarks.peers import Doccano, LabelStudio
from tagger import Sentence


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


def _project(peer, texts, labels):
    project = peer.create(labels)
    peer.load(project, as_text(list(map(Sentence, texts)), peer.format).encode())
    return f"{peer.address}/projects/{project}"


def label_studio(address, texts, labels):
    peer = LabelStudio(address)
    return Editor(
        peer.name,
        f"{_project(peer, texts, labels)}/data?labeling=1",
        peer.cookies(),
        ".lsf-htx-richtext",
        "button[name=submit]",
        "localStorage['dm:labelstream:mode'] = 'all'",
        ("*heidi-tips*", "*__lsa*"),  # its server would fetch these from the internet
    )


def doccano(address, texts, labels):
    peer = Doccano(address)
    return Editor(
        peer.name,
        f"{_project(peer, texts, labels)}/sequence-labeling?page=1",
        peer.cookies(),
        ".annotation-text",
        "button:has(path[d^='M8.59,16.58']):visible",  # its icon is a chevron
    )

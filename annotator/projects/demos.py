"""The two demo projects, whose sentences ship with Spanloop."""

from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from annotator.accounts.models import User
from annotator.accounts.operations import require_admin
from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.projects.deleting import bring_back
from annotator.projects.models import Project
from annotator.projects.operations import create_project
from tagger.messages import Message

_DESCRIPTION = Message(
    "A demo. Its sentences were written by a language model, and its people and companies are "
    "invented. The 90 sentences that came with spans are model-labelled."
)


@dataclass(frozen=True)
class Demo:
    name: str
    language: str
    labels: tuple[str, ...]
    file: str


DEMOS = {
    "english-demo": Demo("English demo", "en", ("PER", "ORG", "LOC", "DATE"), "english.jsonl"),
    "chinese-demo": Demo("中文示例", "zh", ("人名", "机构", "地点", "时间"), "chinese.jsonl"),
}


@transaction.atomic
def open_demo(user: User, slug: str) -> Project:
    require_admin(user)
    if project := Project.objects.filter(slug=slug).first():
        bring_back(user, project.pk)
        return project
    demo = DEMOS[slug]
    project = create_project(
        user,
        demo.name,
        slug=slug,
        labels=demo.labels,
        language=demo.language,
        description=str(_DESCRIPTION),
    )
    path = Path(__file__).with_name("demo_texts") / demo.file
    request_import(user, project, ImportRequest(files=[ImportFile(name=demo.file, path=path)]))
    return project

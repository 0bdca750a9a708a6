"""The dataset card that goes with an export."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

from django.utils.translation import gettext as _

from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.formats.catalogue import FORMATS
from tagger.text.documents import Document

_MARKUP = re.compile(r"[\\`*_\[\]<>|#]")


@dataclass
class Contents:
    sentences: int = 0
    entities: Counter[str] = field(default_factory=Counter)

    def counting(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            self.sentences += len(document.sentences)
            for sentence in document.sentences:
                for span in sentence.spans or ():
                    self.entities[span.label] += 1
            yield document


def dataset_card(
    project: Project, labels: Labels, format: str, parts: dict[str, Contents], summary: str
) -> str:
    contents = parts.values()
    rows = [
        ["", *parts, _("Description")],
        ["---", *["--:"] * len(parts), "---"],
        [_("Sentences"), *(f"{one.sentences:,}" for one in contents), ""],
        [_("Entities"), *(f"{one.entities.total():,}" for one in contents), ""],
    ]
    for label in labels.all:
        counts = (f"{one.entities[label.name]:,}" for one in contents)
        rows.append([_literal(label.name), *counts, _literal(label.description)])
    about = _("Format: {format}. Language: {language}. Offsets count Unicode code points.")
    sections = [
        f"# {_literal(project.name)}",
        _literal(project.description),
        about.format(format=FORMATS[format].title, language=project.language or "–"),
        summary,
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
    ]
    if project.guidelines:
        sections += [f"## {_('Guidelines')}", project.guidelines]
    if format == "label-studio":
        choices = "".join(f"<Label value={quoteattr(name)}/>" for name in labels.ids)
        text = '<Text name="text" value="$text"/>'
        view = f'    <View><Labels name="label" toName="text">{choices}</Labels>{text}</View>'
        sections += ["## Label Studio", view]
    return "\n\n".join(filter(None, sections)) + "\n"


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

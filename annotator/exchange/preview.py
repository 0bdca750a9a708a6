"""What an import would bring, from as much of its files as can be read in a moment."""

import time
from dataclasses import dataclass, field

from annotator.accounts.operations import Actor
from annotator.exchange.operations import ImportRequest
from annotator.projects.access import require_role
from annotator.projects.models import Project, Role
from tagger.errors import TaggerError
from tagger.formats.files import read_files
from tagger.formats.report import Report
from tagger.text.documents import Sentence

_SECONDS = 0.6
_SHOWN = 6


@dataclass
class Preview:
    report: Report
    file_count: int = 0
    splits: dict[str, str] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)
    """The first ones."""
    labelled: int = 0
    is_whole: bool = False
    """Whether the counts are of all the files."""
    problem: str = ""
    """What would stop the import."""


def preview_import(actor: Actor, project: Project, request: ImportRequest) -> Preview:
    require_role(actor, project, Role.MANAGER)
    preview, deadline = Preview(Report(request.strict)), None
    try:
        with request.opened() as files:
            preview.file_count, preview.splits = len(files), request.splits_of(files)
            for _, document in read_files(files, request.options_for(project), preview.report):
                preview.sentences += document.sentences[: _SHOWN - len(preview.sentences)]
                preview.labelled += sum(one.spans is not None for one in document.sentences)
                deadline = deadline or time.monotonic() + _SECONDS
                if time.monotonic() > deadline:
                    return preview
        preview.is_whole = True
    except (TaggerError, OSError) as error:
        preview.problem = str(error)
    return preview

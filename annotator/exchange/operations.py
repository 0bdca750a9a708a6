"""Asking for an import."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from pydantic import BaseModel

from annotator.accounts.operations import Actor
from annotator.exchange.models import Import
from annotator.jobs.models import Job
from annotator.jobs.operations import create_job
from annotator.projects.access import require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.storage import fetched
from tagger.errors import TaggerError
from tagger.formats.archives import opened_files
from tagger.formats.files import splits_by_name
from tagger.formats.options import ReadOptions
from tagger.formats.source import File
from tagger.text.spans import clean_label

NO_SPLIT = "none"


class ImportFile(BaseModel):
    name: str
    path: Path
    uploaded: bool = False
    """An upload is our own copy, and goes when the import ends."""

    @property
    def own_path(self) -> Path:
        """On this machine, whose data folder may not be that of the one that took the upload."""
        return settings.DATA_DIR / "uploads" / self.path.name if self.uploaded else self.path

    def fetched(self) -> Path:
        return fetched(self.own_path) if self.uploaded else self.path


class ImportRequest(BaseModel):
    files: list[ImportFile]
    mode: Import.Mode = Import.Mode.GOLD
    split: str = ""
    """By default, the files' names may give their splits."""
    labels: list[str] = []
    """Labels to add to the project, whether or not the files use them."""
    accept_new_labels: bool = True
    strict: bool = False
    """Whether one faulty record stops the whole import."""
    reading: ReadOptions = ReadOptions()

    def opened(self) -> AbstractContextManager[list[File]]:
        dropped = all(file.uploaded for file in self.files)
        return opened_files(
            ((file.name, file.fetched()) for file in self.files), in_folders=dropped
        )

    def options_for(self, project: Project) -> ReadOptions:
        labels = Labels(project)
        if self.reading.task not in (None, labels.task):
            raise TaggerError(
                "This project's task is {task}. Import into a new one.", task=labels.task
            )
        known = frozenset([*labels.ids, *map(clean_label, self.labels)])
        return replace(
            self.reading,
            task=labels.task,
            language=project.language if project.language_given else None,
            ignore_labels=self.mode == Import.Mode.TEXT,
            allowed_labels=None if self.accept_new_labels else known,
        )

    def splits_of(self, files: Sequence[File]) -> dict[str, str]:
        """By file name."""
        if self.split == NO_SPLIT:
            return {}
        return {file.name: self.split for file in files} if self.split else splits_by_name(files)


def request_import(
    actor: Actor, project: Project, request: ImportRequest, wake: bool = True
) -> Job:
    require_role(actor, project, Role.MANAGER)
    return create_job(project, Job.Kind.IMPORT, actor, request.model_dump(mode="json"), wake=wake)

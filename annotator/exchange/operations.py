"""Asking for an import."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from pydantic import BaseModel

from annotator.accounts.operations import Actor
from annotator.exchange.models import Import
from annotator.jobs.models import Job
from annotator.jobs.operations import create_job
from annotator.projects.access import require_role
from annotator.projects.models import Project, Role
from tagger.formats.files import check_size


class ImportFile(BaseModel):
    name: str
    path: Path
    uploaded: bool = False
    """An upload is our own copy, and goes when the import ends."""


class ImportRequest(BaseModel):
    files: list[ImportFile]
    mode: Import.Mode = Import.Mode.GOLD
    split: str = ""
    labels: list[str] = []
    """Labels to add to the project, whether or not the files use them."""
    accept_new_labels: bool = True
    format: str | None = None
    encoding: str | None = None


def request_import(
    actor: Actor, project: Project, request: ImportRequest, wake: bool = True
) -> Job:
    require_role(actor, project, Role.MANAGER)
    return create_job(project, Job.Kind.IMPORT, actor, request.model_dump(mode="json"), wake=wake)


@contextmanager
def store_uploads(uploads: Sequence["UploadedFile[Any]"]) -> Iterator[list[ImportFile]]:
    """Put uploads where a worker can read them, and take them away again if the block fails."""
    folder = settings.DATA_DIR / "uploads"
    folder.mkdir(exist_ok=True)
    files: list[ImportFile] = []
    try:
        for upload in uploads:
            files.append(
                ImportFile(name=str(upload.name), path=folder / uuid4().hex, uploaded=True)
            )
            check_size(files[-1].name, upload.size or 0)
            with files[-1].path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
        yield files
    except BaseException:
        remove_uploads(files)
        raise


def remove_uploads(files: Sequence[ImportFile]) -> None:
    for file in files:
        if file.uploaded:
            file.path.unlink(missing_ok=True)

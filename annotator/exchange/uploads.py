"""Keeping uploaded files where a worker can read them, under names of our own."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import zip_longest
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from annotator.accounts.operations import Actor
from annotator.exchange.models import Upload
from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.jobs.models import Job
from annotator.projects.access import lock_project, require_role
from annotator.projects.models import Project, Role
from annotator.storage import discard, publish
from tagger.errors import printable
from tagger.formats.limits import check_size

_KEPT_FOR = timedelta(days=1)


@contextmanager
def store_uploads(
    uploads: Sequence["UploadedFile[Any]"], names: Sequence[str] = ()
) -> Iterator[list[ImportFile]]:
    """The files go again if the block fails. `names` give their places in a dropped folder."""
    folder = settings.DATA_DIR / "uploads"
    folder.mkdir(exist_ok=True)
    files: list[ImportFile] = []
    try:
        for upload, name in zip_longest(uploads, names[: len(uploads)]):
            shown = printable(name or str(upload.name))
            files.append(ImportFile(name=shown, path=folder / uuid4().hex, uploaded=True))
            check_size(shown, upload.size or 0)
            with files[-1].path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
            publish(files[-1].path)
        yield files
    except BaseException:
        remove_uploads(files)
        raise


def remove_uploads(files: Sequence[ImportFile]) -> None:
    for file in files:
        if file.uploaded:
            discard(file.own_path)


def files_of(upload: Upload) -> list[ImportFile]:
    return [ImportFile.model_validate(file) for file in upload.files]


@transaction.atomic
def keep_for_preview(
    actor: Actor, project: Project, files: Sequence[ImportFile], upload_id: int | None = None
) -> Upload:
    """A large folder comes in several requests, each adding to the first's upload."""
    require_role(actor, project, Role.MANAGER)
    _remove_forgotten()
    upload = _locked(project, upload_id) if upload_id else Upload(project=project)
    upload.files += [file.model_dump(mode="json") for file in files]
    upload.save()
    return upload


@transaction.atomic
def import_upload(actor: Actor, upload: Upload, request: ImportRequest) -> Job:
    """The files pass to the job, once, however often the button is pressed."""
    _locked(upload.project, upload.pk).delete()
    return request_import(actor, upload.project, request)


@transaction.atomic
def discard_upload(actor: Actor, upload: Upload) -> None:
    require_role(actor, upload.project, Role.MANAGER)
    _delete(_locked(upload.project, upload.pk))


def _locked(project: Project, upload_id: int) -> Upload:
    upload = lock_project(project).uploads.filter(pk=upload_id).first()
    if upload is None:
        raise Http404
    return upload


def _delete(upload: Upload) -> None:
    remove_uploads(files_of(upload))
    upload.delete()


def _remove_forgotten() -> None:
    """Also the files of jobs that were cancelled, or failed, before they could run."""
    long_ago = timezone.now() - _KEPT_FOR
    for upload in Upload.objects.filter(created_at__lt=long_ago):
        _delete(upload)
    if not Job.objects.filter(kind=Job.Kind.IMPORT, finished_at=None).exists():
        for path in (settings.DATA_DIR / "uploads").iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < long_ago.timestamp():
                    discard(path)

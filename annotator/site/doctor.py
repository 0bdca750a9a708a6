"""What is misconfigured, and what to do about it. Each check yields its findings."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import connection

from annotator.accounts.operations import setup_code
from annotator.jobs.celery import app
from annotator.jobs.operations import unserved_queues
from annotator.projects.models import Project
from annotator.storage import bucket
from annotator.training.operations import encoder_name
from tagger.models.folder import WEIGHTS
from tagger.models.hub import find_encoder
from tagger.models.recipes import FROM_ENCODER, recipe_named

_LEAST_FREE_BYTES = 2**30


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    text: str


def examine() -> Iterator[Finding]:
    yield Finding("ok", f"The database is {connection.display_name}, and is up to date.")
    for check in (_folders, _bucket, _broker, _workers, _models, _access):
        try:
            yield from check()
        except ConnectionError as error:
            yield Finding("problem", f"{error}. Check SPANLOOP_STORAGE_URL and the AWS_ variables.")


def _folders() -> Iterator[Finding]:
    for folder in (settings.DATA_DIR, settings.CACHE_DIR):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            yield Finding("problem", f"Cannot write in {folder}: {error.strerror}.")
            continue
        free = shutil.disk_usage(folder).free
        level: Literal["ok", "problem"] = "ok" if free > _LEAST_FREE_BYTES else "problem"
        yield Finding(level, f"{folder} has {free / 2**30:,.1f} GB free.")


def _bucket() -> Iterator[Finding]:
    if settings.BUCKET:
        with bucket() as remote:
            remote.delete(remote.save("doctor", BytesIO(b"a test")))
        yield Finding("ok", "The bucket can be written to.")


def _broker() -> Iterator[Finding]:
    if not settings.BROKER_URL:
        return
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:  # each transport has errors of its own
        yield Finding("problem", f"The broker does not answer: {error} Check SPANLOOP_BROKER_URL.")
    else:
        yield Finding("ok", "The broker answers.")


def _workers() -> Iterator[Finding]:
    if missing := ",".join(unserved_queues()):
        remedy = f"`spanloop serve`, or `spanloop worker --queues {missing}`"
        yield Finding("warning", f"No worker is running for {missing}. Start {remedy}.")
    else:
        yield Finding("ok", "Every queue has a worker.")


def _models() -> Iterator[Finding]:
    encoders = {settings.ENCODER} - {""}
    for project in Project.objects.filter(deleted_at=None).select_related("live_model"):
        if (recipe := recipe_named(project.recipe)).uses_encoder and project.language:
            encoders.add(encoder_name(project, recipe.name))
        if project.live_model and not (project.live_model.files() / WEIGHTS).is_file():
            remedy = "Every process needs the same data folder, or the same bucket"
            yield Finding("problem", f"The live model of {project.slug} has no files. {remedy}.")
    for name in sorted(name for name in encoders if not find_encoder(name)):
        if Path(name).is_absolute():
            yield Finding("problem", f"SPANLOOP_ENCODER names {name}, which is no folder.")
        else:
            yield Finding("warning", f"The encoder {name} has yet to be downloaded.")
    if settings.VECTORS not in ("", FROM_ENCODER) and not Path(settings.VECTORS).is_file():
        yield Finding("problem", f"SPANLOOP_VECTORS names {settings.VECTORS}, which is no file.")


def _access() -> Iterator[Finding]:
    if setup_code():
        yield Finding("warning", "There is no admin. `spanloop serve` prints a link to make one.")
    if set(settings.ALLOWED_HOSTS) - set(settings.LOCAL_HOSTS) and not settings.HTTPS:
        remedy = "Put a TLS proxy in front, and set SPANLOOP_URL to its https address"
        yield Finding("warning", f"Passwords and texts cross the network in the clear. {remedy}.")
    if settings.OIDC_ISSUER and not settings.OIDC_CLIENT_ID:
        yield Finding("problem", "SPANLOOP_OIDC_ISSUER is set, but not SPANLOOP_OIDC_CLIENT_ID.")
    if settings.OIDC_ISSUER and not find_spec("authlib"):
        yield Finding("problem", "OpenID Connect needs `pip install 'spanloop[oidc]'`.")

"""Models, uploads and tagged piles. With a bucket, each machine's data folder holds copies.

None of them changes once it is published, so a copy is never out of date.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.files.storage import storages


def publish(path: Path) -> None:
    """Make a new file or folder outlast this machine, before the database names it."""
    for file in _files_at(path):
        with file.open("r+b") as content:
            os.fsync(content.fileno())
            if settings.BUCKET:
                with bucket() as remote:
                    remote.save(_key(file), content)


def fetched(path: Path) -> Path:
    """The same path, with what another machine has published there."""
    if settings.BUCKET and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as drafts, bucket() as remote:
            for key in _keys_at(remote, _key(path)):
                copy = Path(drafts, (settings.DATA_DIR / key).relative_to(path.parent))
                copy.parent.mkdir(parents=True, exist_ok=True)
                with remote.open(key) as content, copy.open("wb") as file:
                    shutil.copyfileobj(content, file)
            with suppress(OSError):  # there is nothing, or another thread was first
                Path(drafts, path.name).rename(path)
    return path


def discard(path: Path) -> None:
    drop_copy(path)
    if settings.BUCKET:
        with suppress(ConnectionError), bucket() as remote:  # what is left only takes room
            for key in _keys_at(remote, _key(path)):
                remote.delete(key)


def drop_copy(path: Path) -> None:
    if path.is_file():
        path.unlink(missing_ok=True)
    shutil.rmtree(path, ignore_errors=True)


@contextmanager
def bucket() -> Iterator[Any]:
    """A failure is no TaggerError, which would pass for a model that is beyond repair."""
    try:
        yield storages["bucket"]
    except OSError:
        raise
    except Exception as error:  # boto3 and botocore have no one base class
        raise ConnectionError(f"The bucket does not answer: {error}") from error


def _key(path: Path) -> str:
    return path.relative_to(settings.DATA_DIR).as_posix()


def _files_at(path: Path) -> list[Path]:
    return [file for file in (path, *path.rglob("*")) if file.is_file()]


def _keys_at(remote: Any, key: str) -> list[str]:
    folders, files = remote.listdir(key)
    below = [found for name in folders for found in _keys_at(remote, f"{key}/{name}")]
    inside = [*below, *(f"{key}/{name}" for name in files)]
    return inside or ([key] if remote.exists(key) else [])

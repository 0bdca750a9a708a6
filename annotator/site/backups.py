"""One zip of the database and the models, which restores into either database."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, transaction
from pydantic import BaseModel

from annotator.database.rows import refresh_statistics
from annotator.site import tables
from annotator.storage import fetched, publish
from tagger.errors import TaggerError
from tagger.progress import Progress, unreported

_MANIFEST = "spanloop-backup.json"


class _Manifest(BaseModel):
    migration: str
    """Which says what the rows mean."""


def back_up(path: Path, progress: Progress = unreported) -> None:
    """While people work. An earlier file of that name stays until this one is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        (draft := Path(folder, "backup")).touch(0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, tables.snapshot():
                _fill(archive, progress)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _fill(archive: ZipFile, progress: Progress) -> None:
    migration = tables.applied_migration()
    assert migration is not None
    archive.writestr(_MANIFEST, _Manifest(migration=migration).model_dump_json())
    every = tables.tables_at(migration)
    for path in _files(every):
        progress("Copying models", 0)
        with suppress(FileNotFoundError):  # an old model has been pruned meanwhile
            archive.write(path, path.relative_to(settings.DATA_DIR), ZIP_STORED)
    for number, (name, table) in enumerate(every.items()):
        progress("Copying the database", number / len(every))
        with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
            member.writelines(tables.dump(table))


def _files(every: dict[str, tables.Table]) -> Iterator[Path]:
    """The newest models first: they are the live ones, which later rounds soon replace."""
    kept = every["trainedmodel"]._default_manager.exclude(folder="").order_by("-pk")
    for folder in kept.values_list("folder", flat=True):
        for parent, _, names in os.walk(fetched(settings.DATA_DIR / "models" / folder)):
            yield from (Path(parent, name) for name in names)


def restore(path: Path, progress: Progress = unreported) -> None:
    """Into an installation that has nothing to lose. A failure leaves it empty."""
    present = tables.applied_migration()
    if present and any(t._default_manager.exists() for t in tables.tables_at(present).values()):
        raise TaggerError(
            "This installation has people or projects already. "
            "Restore into a new data folder, and with PostgreSQL into a new database."
        )
    try:
        with ZipFile(path) as archive:
            migration = _Manifest.model_validate_json(archive.read(_MANIFEST)).migration
            if migration not in tables.known_migrations():
                raise TaggerError("The backup needs a newer Spanloop. Upgrade it.")
            call_command("migrate", tables.APP, migration, verbosity=0, skip_checks=True)
            _unpack(archive, tables.tables_at(migration), progress)
        refresh_statistics()
    except (BadZipFile, DatabaseError, EOFError, KeyError, ValueError, zlib.error) as error:
        raise TaggerError(
            "{file} could not be restored as a backup: {reason}", file=path, reason=error
        ) from error
    finally:
        call_command("migrate", verbosity=0, skip_checks=True)


def _unpack(archive: ZipFile, every: dict[str, tables.Table], progress: Progress) -> None:
    with TemporaryDirectory(dir=settings.DATA_DIR, prefix=".") as folder, transaction.atomic():
        progress("Restoring models", 0)
        # `extractall` drops any part of a name that would lead out of the folder.
        archive.extractall(folder, [n for n in archive.namelist() if n.startswith("models/")])
        for number, (name, table) in enumerate(every.items()):
            progress("Restoring the database", number / len(every))
            with archive.open(f"tables/{name}.jsonl") as member:
                tables.load(table, member)
        if (models := Path(folder, "models")).is_dir():
            target = settings.DATA_DIR / "models"
            shutil.copytree(models, target, copy_function=os.replace, dirs_exist_ok=True)
            publish(target)

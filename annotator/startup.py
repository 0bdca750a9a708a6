"""Getting Django ready in a command's process."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from tagger.errors import TaggerError


def start_django() -> None:
    """Load the settings, and create or migrate the database."""
    # Imported here, so that `spanloop --help` does not wait for them.
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from annotator.data_folder import setup_lock

    # A batch of sentences is many small objects, which the default would sweep again and again.
    gc.set_threshold(50_000)
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    try:
        django.setup()
        with setup_lock(settings.DATA_DIR), _alone_in_database():
            _migrate()
    except ImproperlyConfigured as error:
        raise TaggerError(
            f"{error}. Check SPANLOOP_DATABASE_URL; PostgreSQL needs the `team` extra."
        ) from error
    except OperationalError as error:
        raise TaggerError(f"The database could not be opened: {error}") from error


@contextmanager
def _alone_in_database() -> Iterator[None]:
    """Machines that share no folder may start at the same moment."""
    from django.db import connection

    try:
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(hashtext('spanloop'))")
        yield
    finally:
        connection.close()  # which gives the lock back


def _migrate() -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
        raise TaggerError("The database is from a newer Spanloop. Upgrade this one.")
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    from annotator.site.backups import back_up
    from annotator.site.tables import applied_migration

    if connection.vendor == "sqlite" and (applied := applied_migration()):
        back_up(settings.DATA_DIR / "backups" / f"before-upgrade-from-{applied[:4]}.zip")
    call_command("migrate", verbosity=0, skip_checks=True)

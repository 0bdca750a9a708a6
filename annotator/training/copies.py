"""Model folders that no model owns: left by a run that died, or pruned on another machine."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.storage import drop_copy

_CLOCKS_DIFFER_BY = timedelta(minutes=10)


def drop_stray_copies(project: Project) -> None:
    # A running job's folder has no row yet. Jobs are read first, so one that ends is still seen.
    running = project.jobs.filter(state=Job.State.RUNNING).aggregate(since=Min("created_at"))
    before = ((running["since"] or timezone.now()) - _CLOCKS_DIFFER_BY).timestamp()
    owned = set(project.trained_models.exclude(folder="").values_list("folder", flat=True))
    for path in (settings.DATA_DIR / "models" / str(project.pk)).glob("*"):
        with suppress(FileNotFoundError):
            if f"{project.pk}/{path.name}" not in owned and path.stat().st_mtime < before:
                drop_copy(path)

"""Reading a project's latest survey, and asking for a new one when it is stale."""

from datetime import timedelta

from django.db.models import Max, Sum
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.operations import active_jobs, request_job
from annotator.projects.models import Project
from annotator.review.models import Survey

# While people label, it is always stale, and must not keep a core to itself.
_REST_FOR_EACH_SECOND = 4


def stamp_of(project: Project) -> str:
    work = project.revisions.filter(user__isnull=False).order_by("-pk").values_list("pk", flat=True)
    imports = project.imports.filter(published=True).aggregate(
        Max("pk"), Sum("sentences"), Sum("done")
    )
    return str([work.first(), project.label_set_id, *imports.values()])


def latest_survey(project: Project) -> Survey | None:
    finished = project.surveys.filter(figures__isnull=False)
    return finished.defer("figures", "reliabilities").order_by("pk").last()


def current_survey(project: Project) -> tuple[Survey | None, bool]:
    """And whether it is stale, in which case a new one is on its way."""
    survey = latest_survey(project)
    if survey and survey.stamp == stamp_of(project):
        return survey, False
    rest = timedelta(seconds=(1 + _REST_FOR_EACH_SECOND) * survey.seconds if survey else 0)
    is_rested = survey is None or survey.seconds < 1 or survey.created_at + rest < timezone.now()
    if is_rested and not active_jobs(project).filter(kind=Job.Kind.SURVEY).exists():
        request_job(project, Job.Kind.SURVEY)
    return survey, True

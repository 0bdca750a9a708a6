"""The admins' page of every project's jobs, and of the workers."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.models import SignedInRequest
from annotator.accounts.operations import require_admin
from annotator.jobs.models import Job
from annotator.jobs.operations import (
    ACTIVE,
    cancel_jobs,
    living_workers,
    retry_job,
    unserved_queues,
)
from annotator.pages import errors_as_messages, number_in, render_live

_SHOWN = 15


def job_list(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    if request.method == "POST":
        with errors_as_messages(request):
            if pk := number_in(request.POST, "retry"):
                retry_job(request.user, get_object_or_404(Job, pk=pk))
            cancel_jobs(Job.objects.filter(pk=number_in(request.POST, "cancel")))
        return redirect("jobs")
    jobs = Job.objects.select_related("project").defer("log", "parameters").order_by("-pk")
    context = {
        "workers": living_workers(),
        "unserved": unserved_queues(),
        "active": jobs.filter(state__in=ACTIVE).reverse(),
        "failed": jobs.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])[:_SHOWN],
        "done": jobs.filter(state=Job.State.DONE)[:_SHOWN],
    }
    return render_live(request, "jobs/list.html", "jobs/overview.html", context)


def job_log(request: SignedInRequest, job_id: int) -> HttpResponse:
    require_admin(request.user)
    return render(request, "jobs/log.html", {"job": get_object_or_404(Job, pk=job_id)})

"""How the installation is doing, for a load balancer and for Prometheus."""

import shutil
from collections.abc import Iterator

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from ninja import Router
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from annotator.accounts.models import SignedInRequest
from annotator.accounts.operations import require_admin
from annotator.exchange.models import Import
from annotator.jobs import QUEUES
from annotator.jobs.models import Job
from annotator.jobs.operations import unserved_queues

router = Router(tags=["site"])


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """Labelling needs only the database, so a missing worker is told, but is no failure."""
    try:
        unserved = unserved_queues()
    except Error:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse(
        {"database": True, "queues": {name: name not in unserved for name in QUEUES}}
    )


@router.get("/metrics")
def metrics(request: SignedInRequest) -> HttpResponse:
    """For Prometheus, with an admin's token."""
    require_admin(request.user)
    text = generate_latest(REGISTRY) + generate_latest(_Site())
    return HttpResponse(text, content_type=CONTENT_TYPE_LATEST)


class _Site(Collector):
    """Read from the database, so that every web process gives the same figures."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = GaugeMetricFamily("spanloop_jobs", "Jobs on record", labels=["kind", "state"])
        for kind, state, count in Job.objects.values_list("kind", "state").annotate(Count("pk")):
            jobs.add_metric([kind, state], count)
        served = GaugeMetricFamily("spanloop_queue_served", "Has a worker", labels=["queue"])
        waits = GaugeMetricFamily("spanloop_queue_wait_seconds", "Oldest job", labels=["queue"])
        queued, now = Job.objects.filter(state=Job.State.QUEUED), timezone.now()
        oldest = dict(queued.values_list("queue").annotate(Min("created_at")))
        unserved = unserved_queues()
        for queue in QUEUES:
            served.add_metric([queue], queue not in unserved)
            waits.add_metric([queue], (now - oldest.get(queue, now)).total_seconds())
        done = Import.objects.filter(published=True).aggregate(done=Sum("done"))["done"] or 0
        free = shutil.disk_usage(settings.DATA_DIR).free
        yield from (jobs, served, waits)
        yield GaugeMetricFamily("spanloop_gold_sentences", "In all projects", done)
        yield GaugeMetricFamily("spanloop_data_free_bytes", "On the data folder's disk", free)

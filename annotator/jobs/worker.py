"""A Celery worker. Each of its queues runs one job at a time, and none waits behind another."""

import logging
import os
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib import import_module
from threading import Event, Lock, Thread

from django.db import Error, close_old_connections
from django.db.models import QuerySet

from annotator.jobs.celery import app
from annotator.jobs.heartbeat import heartbeat, worker_name
from annotator.jobs.models import Job
from annotator.jobs.runs import run_next
from annotator.projects.deleting import purge_expired
from annotator.supervisor import when_released

_SPARE_THREADS = 3

logger = logging.getLogger(__name__)

_draining: defaultdict[str, Lock] = defaultdict(Lock)
_woken: defaultdict[str, Event] = defaultdict(Event)


@app.task(name="wake", ignore_result=True)
def wake(queue: str) -> None:
    """Run the queue's jobs. If a thread is at it already, have that one look once more."""
    _woken[queue].set()
    while _woken[queue].is_set() and _draining[queue].acquire(blocking=False):
        try:
            _woken[queue].clear()
            close_old_connections()
            # No thread runs these. The database went away as they were claimed.
            _running_here().filter(queue=queue).update(worker=None)
            while run_next(queue, worker_name()):
                close_old_connections()
        except Error as error:  # the next heartbeat wakes the queue again
            logger.warning("The database gave no job: %s", error)
        finally:
            _draining[queue].release()


def _running_here() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.RUNNING, worker=worker_name())


def run_worker(queues: Sequence[str], *, supervised: bool = False) -> None:
    """Work until interrupted or, if supervised, until the parent closes standard input."""
    if hasattr(os, "nice"):
        os.nice(10)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Memory would creep up, as torch keeps a compiled kernel for each of 1,024 shapes of batch.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
    stopping, about = Event(), dict[str, str]()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    def pick_up_missed_jobs() -> None:
        waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues) | _running_here()
        for queue in set(waiting.values_list("queue", flat=True)):
            if not _draining[queue].locked():
                Thread(target=wake, args=[queue], daemon=True).start()

    def consume() -> None:
        try:
            if "files" in queues:
                import_module("annotator.exchange.importing").warm_up()
            if set(queues) != {"files"}:
                live = import_module("annotator.training.live")
                about["device"] = live.warm_up()
                Thread(target=_repeat, args=[live.release_idle, 10], daemon=True).start()
            # Threads share one copy of the encoder, and CUDA would not survive a fork.
            app.WorkController(
                hostname=worker_name(),
                queues=queues,
                pool_cls="threads",
                concurrency=len(queues) + _SPARE_THREADS,
                without_gossip=True,
                without_heartbeat=True,
                without_mingle=True,
            ).start()
        finally:
            stopping.set()

    with heartbeat(queues, pick_up_missed_jobs, about):
        consumer = Thread(target=consume, daemon=True)
        consumer.start()
        if "files" in queues:
            Thread(target=_repeat, args=[purge_expired, 3600], daemon=True).start()
        if supervised:
            when_released(stopping.set)
        stopping.wait()
    # Unfinished jobs are queued again by now, so there is no need to wait for their threads.
    os._exit(0 if consumer.is_alive() else 1)


def _repeat(chore: Callable[[], None], seconds: int) -> None:
    while True:
        try:
            close_old_connections()
            chore()
        except Error as error:
            logger.warning("%s will be tried again: %s", chore.__name__, error)
        time.sleep(seconds)

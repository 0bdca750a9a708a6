"""A Celery worker. Each of its queues runs one job at a time, and none waits behind another."""

import logging
import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from threading import Event, Lock, Thread

from django.db import Error, close_old_connections

from annotator.jobs.celery import app
from annotator.jobs.heartbeat import beat, heartbeat, worker_name
from annotator.jobs.models import Job
from annotator.jobs.runs import run_next
from annotator.projects.deleting import purge_expired

_SPARE_THREADS = 3
_HOUSEKEEPING_SECONDS = 3600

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
            while run_next(queue, worker_name()):
                close_old_connections()
        finally:
            _draining[queue].release()


def run_worker(queues: Sequence[str], *, supervised: bool = False) -> None:
    """Work until interrupted or, if supervised, until the parent closes standard input."""
    if hasattr(os, "nice"):
        os.nice(10)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    stopping = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    def pick_up_missed_jobs() -> None:
        waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues)
        for queue in set(waiting.values_list("queue", flat=True)):
            if not _draining[queue].locked():
                Thread(target=wake, args=[queue], daemon=True).start()

    def consume() -> None:
        try:
            if "files" in queues:
                import_module("annotator.exchange.importing").warm_up()
            if set(queues) != {"files"}:
                device = import_module("annotator.training.live").warm_up()
                beat(worker_name(), queues, device=device)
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

    def watch_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        stopping.set()

    with heartbeat(queues, pick_up_missed_jobs):
        consumer = Thread(target=consume, daemon=True)
        consumer.start()
        if "files" in queues:
            Thread(target=_keep_house, daemon=True).start()
        if supervised:
            Thread(target=watch_parent, daemon=True).start()
        stopping.wait()
    # Unfinished jobs are queued again by now, so there is no need to wait for their threads.
    os._exit(0 if consumer.is_alive() else 1)


def _keep_house() -> None:
    while True:
        try:
            close_old_connections()
            purge_expired()
        except Error as error:
            logger.warning("Deleted projects are not yet purged: %s", error)
        time.sleep(_HOUSEKEEPING_SECONDS)

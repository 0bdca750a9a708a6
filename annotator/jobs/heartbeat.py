"""Keeping a process's claim on its jobs alive, and recovering the jobs of those that died."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django.db import Error, IntegrityError, close_old_connections, connection, transaction
from django.utils import timezone

from annotator.jobs.models import MAX_ATTEMPTS, Job, Worker, in_every_language
from annotator.jobs.operations import PRESUMED_DEAD_AFTER, cancel_jobs
from tagger.messages import Message

_BEAT_SECONDS = 3

logger = logging.getLogger(__name__)


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


@contextmanager
def heartbeat(
    queues: Sequence[str],
    after_beat: Callable[[], None] = lambda: None,
    about: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """Register this process as a worker. Jobs that it leaves unfinished are requeued."""
    stopping = Event()

    def keep_beating() -> None:
        while not stopping.wait(_BEAT_SECONDS):
            try:
                close_old_connections()
                beat(worker_name(), queues, **about or {})
                sweep()
                after_beat()
            except Error as error:
                logger.warning("The database took no heartbeat: %s", error)
        connection.close()

    forget_worker(worker_name())  # a restarted container has its predecessor's name
    beat(worker_name(), queues)
    thread = Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        with suppress(Error):  # then another's sweep will
            forget_worker(worker_name())


def beat(name: str, queues: Sequence[str], **about: str) -> None:
    fields = {"queues": queues, "seen_at": timezone.now(), **about}
    Worker.objects.update_or_create(fields, name=name)


def forget_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()
    sweep()


def sweep() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - PRESUMED_DEAD_AFTER).delete()
    orphans = Job.objects.filter(state=Job.State.RUNNING, worker=None)
    orphans.filter(attempts__gte=MAX_ATTEMPTS).update(
        state=Job.State.FAILED,
        messages=in_every_language(
            Message(
                "Its worker stopped {times} times. It may have run out of memory.",
                times=MAX_ATTEMPTS,
            )
        ),
        finished_at=now,
    )
    for pk in orphans.values_list("pk", flat=True):
        try:
            with transaction.atomic():
                orphans.filter(pk=pk).update(state=Job.State.QUEUED, stage="", progress=0)
        except IntegrityError:  # a job that will do the same work is queued already
            cancel_jobs(orphans.filter(pk=pk))

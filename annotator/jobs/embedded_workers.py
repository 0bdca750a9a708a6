"""The workers of `spanloop serve`."""

import logging
from contextlib import AbstractContextManager

from django.conf import settings
from django.db import Error, connection
from kombu import Queue

from annotator.data_folder import setup_lock
from annotator.jobs import QUEUES
from annotator.jobs.celery import app
from annotator.jobs.heartbeat import forget_worker, worker_name
from annotator.supervisor import supervised

# An import is all Python, and would hold up training's threads if it shared their interpreter.
_PROCESSES = ("loop,tag,long", "files")

logger = logging.getLogger(__name__)


def supervised_workers() -> AbstractContextManager[None]:
    if not settings.BROKER_URL:
        # kombu creates its tables and queues on first use, and two processes would collide.
        with setup_lock(settings.DATA_DIR), app.connection_for_write() as broker:
            for queue in QUEUES:
                Queue(queue).bind(broker).queue_declare()
    commands = [["worker", "--supervised", "--queues", queues] for queues in _PROCESSES]
    return supervised(commands, _requeue_jobs)


def _requeue_jobs(pid: int) -> None:
    try:
        forget_worker(worker_name(pid))
    except Error as error:  # the workers' sweep will do it
        logger.warning("The stopped worker's jobs are not yet requeued: %s", error)
    connection.close()

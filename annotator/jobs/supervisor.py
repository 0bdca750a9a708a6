"""Starting, watching and stopping the workers of `spanloop serve`."""

import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django.conf import settings
from django.db import connection
from kombu import Queue

from annotator.data_folder import setup_lock
from annotator.jobs.celery import app
from annotator.jobs.heartbeat import forget_worker, worker_name

# An import is all Python, and would hold up training's threads if it shared their interpreter.
_PROCESSES = ("loop,tag,long", "files")
_RESTART_AFTER_SECONDS = 1
_STOP_WITHIN_SECONDS = 5

logger = logging.getLogger(__name__)


@contextmanager
def supervised_workers() -> Iterator[None]:
    if not settings.BROKER_URL:
        # kombu creates its tables and queues on first use, and two processes would collide.
        with setup_lock(settings.DATA_DIR), app.connection_for_write() as broker:
            for queue in ",".join(_PROCESSES).split(","):
                Queue(queue).bind(broker).queue_declare()
    stopping = Event()
    threads = [Thread(target=_keep_running, args=[queues, stopping]) for queues in _PROCESSES]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _keep_running(queues: str, stopping: Event) -> None:
    # -P keeps the working directory off the import path.
    command = [
        sys.executable,
        "-P",
        "-m",
        "annotator",
        "worker",
        "--supervised",
        "--queues",
        queues,
    ]
    while not stopping.is_set():
        # Its own session keeps Ctrl-C away. It stops when the pipe closes, even if we are killed.
        process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        while process.poll() is None and not stopping.wait(0.2):
            pass
        try:
            process.communicate(timeout=_STOP_WITHIN_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
        try:
            forget_worker(worker_name(process.pid))
        except Exception as error:  # the workers' sweep will do it
            logger.warning("The stopped worker's jobs are not yet requeued: %s", error)
        connection.close()
        if not stopping.wait(_RESTART_AFTER_SECONDS):
            logger.warning(
                "The worker for %s stopped (%s). Restarting.", queues, process.returncode
            )

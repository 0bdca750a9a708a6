"""Claiming a job and running it."""

import logging
import sys
import time
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import (
    IntegrityError,
    InterfaceError,
    OperationalError,
    close_old_connections,
    transaction,
)
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.jobs.kinds import HANDLING
from annotator.jobs.models import MAX_ATTEMPTS, Job, in_every_language
from tagger.errors import TaggerError, printable
from tagger.messages import Message
from tagger.progress import Progress, unreported

_REPORT_EVERY_SECONDS = 0.25
_ESTIMATE_AFTER_SECONDS = 5
_LOGGED_LINES = 200

# The database or the bucket is away, or the database has no room.
_OUTAGES = (InterfaceError, OperationalError, ConnectionError)

_last_turns: dict[tuple[str, int], datetime] = {}

logger = logging.getLogger(__name__)


class Stopped(BaseException):
    """The job was cancelled, or given to another worker. No `except Exception` swallows this."""


class Run:
    """One attempt at a job. It can write to the job's row only while the job is still its own."""

    def __init__(self, job: Job, watcher: Progress = unreported) -> None:
        self.job = job
        self._watcher = watcher
        self._reported_at = 0.0
        self._stage, self._stage_began = "", (0.0, 0.0)
        self._log = deque(job.log.splitlines(), _LOGGED_LINES)

    def progress(self, stage: str, share: float) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._note(stage)
        if stage != self._stage or share < self._stage_began[1]:
            self._stage, self._stage_began = stage, (now, share)
        if now - self._reported_at >= _REPORT_EVERY_SECONDS:
            taken, done = now - self._stage_began[0], share - self._stage_began[1]
            left = taken * (1 - share) / done if done and taken > _ESTIMATE_AFTER_SECONDS else None
            self._watcher(stage, share)
            self._update(stage=stage, progress=share, seconds_left=left)
            self._reported_at = time.monotonic()

    @contextmanager
    def publishing(self, done: float = 1.0) -> Iterator[None]:
        """A transaction that a cancelled or superseded run cannot commit."""
        with transaction.atomic():
            yield
            self._update(progress=done)

    def is_last_attempt(self) -> bool:
        """For a `finally` block: not if the job will be queued again, or another attempt has it."""
        if self._is_worth_retrying(sys.exception()):
            return False
        own = Job.objects.filter(pk=self.job.pk, attempts=self.job.attempts)
        return own.exclude(state=Job.State.QUEUED).exists()

    def _is_worth_retrying(self, error: BaseException | None) -> bool:
        return isinstance(error, _OUTAGES) and self.job.attempts < MAX_ATTEMPTS

    def execute(self) -> None:
        self._note(f"Attempt {self.job.attempts}, on {self.job.worker_id}")
        try:
            message = import_string(HANDLING[self.job.kind].handler)(self)
        except Stopped:
            return
        except TaggerError as error:
            self._finish(Job.State.FAILED, error.message)
        except Exception as error:
            self._note(traceback.format_exc())
            if self._is_worth_retrying(error):
                self._end(worker=None)  # the next sweep queues it again
                return
            if not isinstance(error, OSError):
                logger.exception("Job %s failed", self.job.pk)
            self._finish(
                Job.State.FAILED, Message("{name}: {error}", name=type(error).__name__, error=error)
            )
        else:
            self._finish(Job.State.DONE, message)

    def _finish(self, state: Job.State, message: Message) -> None:
        messages, job = in_every_language(message), self.job
        self._note(f"{state}: {message}")
        logger.info("Job %s, %s in project %s, is %s", job.pk, job.kind, job.project_id, state)
        self._end(state=state, messages=messages, finished_at=timezone.now())

    def _end(self, **fields: object) -> None:
        while True:
            try:
                self._row().update(**fields, log="\n".join(self._log))
                return
            except (InterfaceError, OperationalError) as error:
                logger.warning("The end of job %s is not yet recorded: %s", self.job.pk, error)
                close_old_connections()
                time.sleep(1)

    def _note(self, text: str) -> None:
        self._log.extend(printable(line) for line in f"{timezone.now():%F %T} {text}".splitlines())

    def _update(self, **fields: object) -> None:
        if not self._row().update(**fields, log="\n".join(self._log)):
            raise Stopped

    def _row(self) -> QuerySet[Job]:
        running = Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING)
        return running.filter(attempts=self.job.attempts)


def claim(job: Job, worker: str) -> bool:
    """Take a queued job, unless another worker is first or its project has a run on its queue."""
    queued = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, attempts=job.attempts)
    try:
        with transaction.atomic():
            if not queued.update(state=Job.State.RUNNING, worker=worker, attempts=job.attempts + 1):
                return False
            job.refresh_from_db()
    except IntegrityError:
        return False
    return True


def run_next(queue: str, worker: str) -> bool:
    """Run the oldest job of the project that has waited longest for its turn. False if none."""
    queued = Job.objects.filter(state=Job.State.QUEUED, queue=queue).order_by("pk")

    def waiting_since(job: Job) -> datetime:
        return max(job.created_at, _last_turns.get((queue, job.project_id), job.created_at))

    for job in sorted(queued, key=waiting_since):
        if claim(job, worker):
            Run(job).execute()
            _last_turns[queue, job.project_id] = timezone.now()
            return True
    return False

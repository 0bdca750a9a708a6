"""Running a job in a command's own process, so that the command needs no server."""

import time

from annotator.jobs.heartbeat import heartbeat, worker_name
from annotator.jobs.models import Job
from annotator.jobs.operations import cancel_jobs
from annotator.jobs.runs import Run, claim
from tagger.errors import TaggerError
from tagger.progress import Progress


def run_here(job: Job, progress: Progress) -> str:
    """Return the job's message, or raise its failure. If a worker takes the job, wait for it."""
    with heartbeat([]):
        try:
            while job.finished_at is None:
                if claim(job, worker_name()):
                    Run(job, progress).execute()
                else:
                    time.sleep(0.2)
                job.refresh_from_db()
        finally:
            cancel_jobs(Job.objects.filter(pk=job.pk))
    if job.state != Job.State.DONE:
        raise TaggerError(job.message)
    return job.message

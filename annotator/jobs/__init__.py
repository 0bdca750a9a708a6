"""Background work. The job table is the truth; a Celery message is only a wake-up."""

QUEUES = ("loop", "tag", "files", "long")

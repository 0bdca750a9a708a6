"""The Celery app: on Redis when the environment names it, otherwise on files in the data folder."""

from celery import Celery
from django.conf import settings

app = Celery("spanloop")
app.conf.update(
    # A wake-up never waits in a worker, so there is nothing to gain by limiting them, and the
    # thread pool stalls for seconds at the limit.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    result_expires=300,
)
if settings.BROKER_URL:
    app.conf.update(
        broker_url=settings.BROKER_URL,
        broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0},
        result_backend=settings.BROKER_URL,
        result_backend_transport_options={"retry_policy": {"max_retries": 1}},
    )
else:
    _results = settings.DATA_DIR / "results"
    _results.mkdir(exist_ok=True)
    app.conf.update(
        broker_url=f"sqlite:///{settings.DATA_DIR / 'broker.sqlite3'}",
        broker_transport="annotator.jobs.embedded_broker:Transport",
        result_backend=f"file://{_results}",
    )

"""Where each kind of job runs. Handlers are named, not imported, since some need torch."""

from typing import NamedTuple

from annotator.jobs.models import Job


class Handling(NamedTuple):
    queue: str
    handler: str


HANDLING: dict[str, Handling] = {
    Job.Kind.TRAIN: Handling("loop", "annotator.training.rounds.run_training"),
    Job.Kind.SUGGEST: Handling("loop", "annotator.training.window.run_suggesting"),
    Job.Kind.ENCODER: Handling("long", "annotator.training.encoders.run_download"),
    Job.Kind.IMPORT: Handling("files", "annotator.exchange.importing.run_import"),
}

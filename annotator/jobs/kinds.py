"""Where each kind of job runs. Handlers are named, not imported, since some need torch."""

from typing import NamedTuple

from annotator.jobs.models import Job


class Handling(NamedTuple):
    queue: str
    handler: str


HANDLING: dict[str, Handling] = {
    Job.Kind.TRAIN: Handling("loop", "annotator.training.rounds.run_training"),
    Job.Kind.SUGGEST: Handling("loop", "annotator.training.window.run_suggesting"),
    Job.Kind.START: Handling("loop", "annotator.training.starting.run_start"),
    Job.Kind.COMPARE: Handling("long", "annotator.training.comparing.run_comparison"),
    Job.Kind.TUNE: Handling("long", "annotator.training.tuning.run_tuning"),
    Job.Kind.FINAL: Handling("long", "annotator.training.tuning.run_final"),
    Job.Kind.PILE: Handling("long", "annotator.training.pile.run_tagging"),
    # A new project must not wait for its encoder behind another's hour of fine-tuning.
    Job.Kind.ENCODER: Handling("tag", "annotator.training.encoders.run_download"),
    Job.Kind.IMPORT: Handling("files", "annotator.exchange.importing.run_import"),
    Job.Kind.SURVEY: Handling("files", "annotator.review.surveying.run_survey"),
    Job.Kind.BULK: Handling("files", "annotator.review.bulk.run_change"),
    Job.Kind.AUDIT: Handling("long", "annotator.review.auditing.run_audit"),
    Job.Kind.UNDO: Handling("files", "annotator.exchange.undoing.run_undo"),
}

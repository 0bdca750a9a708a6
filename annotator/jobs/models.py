from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from annotator.projects.models import Project
from tagger.messages import Message

MAX_ATTEMPTS = 4


class Worker(models.Model):
    """A process that runs jobs. If its heartbeat stops, its row goes and its jobs are requeued."""

    name = models.CharField(max_length=300, primary_key=True)
    queues = models.JSONField(default=list)
    device = models.CharField(max_length=200, blank=True)
    seen_at = models.DateTimeField()


class Job(models.Model):
    class Kind(models.TextChoices):
        TRAIN = "train", _("Training")
        SUGGEST = "suggest", _("Suggesting")
        TUNE = "tune", _("Thorough training")
        FINAL = "final", _("Training a final model")
        COMPARE = "compare", _("Comparing")
        START = "start", _("Taking in a model")
        PILE = "pile", _("Tagging the pile")
        ENCODER = "encoder", _("Encoder")
        IMPORT = "import", _("Importing")
        SURVEY = "survey", _("Counting")
        BULK = "bulk", _("Changing in bulk")
        AUDIT = "audit", _("Looking for likely mistakes")
        UNDO = "undo", _("Undoing an import")

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    queue = models.CharField(max_length=20)
    parameters = models.JSONField(default=dict)
    requested_by = models.ForeignKey(User, models.SET_NULL, null=True)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    worker = models.ForeignKey(Worker, models.SET_NULL, null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    stage = models.CharField(max_length=300, blank=True)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)  # of the stage
    # The outcome, or the reason for a failure, by language.
    messages = models.JSONField(default=dict)
    # When each attempt and stage began, and any traceback.
    log = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "id"], name="latest_jobs")]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=Q(state="queued") & ~Q(kind__in=["import", "bulk"]),
                name="requests_coalesce",
            ),
            models.UniqueConstraint(
                fields=["project", "queue"], condition=Q(state="running"), name="one_run_a_queue"
            ),
        ]

    @property
    def message(self) -> str:
        return in_active_language(self.messages)

    @property
    def can_be_retried(self) -> bool:
        """Not one whose upload is gone, or that belongs to a change that people can undo."""
        is_tied = self.kind in (Job.Kind.IMPORT, Job.Kind.START, Job.Kind.BULK, Job.Kind.UNDO)
        return self.state in (Job.State.FAILED, Job.State.CANCELLED) and not is_tied


def in_active_language(wordings: dict[str, str]) -> str:
    return wordings.get(str(translation.get_language()), wordings.get(settings.LANGUAGE_CODE, ""))


def in_every_language(message: Message) -> dict[str, str]:
    """A worker does not know who will read what it writes."""
    wordings = {}
    for code in dict(settings.LANGUAGES):
        with translation.override(code):
            wordings[code] = str(message)
    return wordings

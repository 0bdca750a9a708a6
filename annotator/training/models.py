from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.labelling.models import Sentence
from annotator.projects.models import Project


class TrainedModel(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    version = models.PositiveIntegerField()
    recipe = models.CharField(max_length=50)
    encoder = models.TextField(blank=True)
    # Empty once the files have been pruned.
    folder = models.CharField(max_length=100, blank=True)
    # The names that the model's folder knows its labels by, with their ids.
    label_ids = models.JSONField()
    trained_on = models.PositiveIntegerField()
    checked_on = models.PositiveIntegerField()
    # Null while the check set has no entities.
    f1 = models.FloatField(null=True)
    scores = models.JSONField()
    clearly_worse = models.BooleanField(default=False)
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_version")]

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "models" / self.folder


class Prediction(models.Model):
    """The live model's reading of one sentence in the window of those that may come next."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="predictions", db_index=False)
    model = models.ForeignKey(TrainedModel, models.CASCADE)
    spans = models.JSONField()
    worth = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["project", "-worth"], name="window_by_worth")]

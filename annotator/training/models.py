from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.jobs.models import Job
from annotator.labelling.models import Sentence
from annotator.projects.models import Project
from annotator.storage import fetched
from tagger.models.recipes import FEATURES, Recipe, recipe_named


class TrainedModel(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    version = models.PositiveIntegerField()
    recipe = models.CharField(max_length=50)
    # The pretrained encoder's name, also where the model runs over a tuned copy of it.
    encoder = models.TextField(blank=True)
    # Whether its folder holds such a copy. If not, the model whose folder does.
    own_encoder = models.BooleanField(default=False)
    tuned_by = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    # Where a model that was not trained in this project came from.
    origin = models.TextField(blank=True)
    # A final model has learned from the check set too, so it has no scores and is never live.
    final = models.BooleanField(default=False)
    # Empty once the files have been pruned.
    folder = models.CharField(max_length=100, blank=True)
    # The names that the model's folder knows its labels by, with their ids; null if none.
    label_ids = models.JSONField()
    # How many entities it has learned from, by label id.
    label_counts = models.JSONField(default=dict)
    trained_on = models.PositiveIntegerField()
    checked_on = models.PositiveIntegerField(default=0)
    # Null while the check set has no entities.
    f1 = models.FloatField(null=True)
    scores = models.JSONField(default=dict)
    # Rows of a check sentence's id, its gold span and the span found; emptied with the folder.
    mistakes = models.JSONField(default=list)
    clearly_worse = models.BooleanField(default=False)
    # When the gold that it learned from was read.
    gold_as_of = models.DateTimeField()
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_version")]

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "models" / self.folder

    def files(self) -> Path:
        """Its path, with all that it takes to load it on this machine."""
        if self.tuned_by:
            self.tuned_by.files()
        return fetched(self.path) if self.folder else self.path

    @property
    def interval(self) -> list[float] | None:
        return None if self.f1 is None else list(self.scores["interval"])

    @property
    def tuner(self) -> "TrainedModel | None":
        """The model whose tuned encoder this one runs over."""
        return self if self.own_encoder else self.tuned_by

    @property
    def made_by(self) -> Recipe:
        return recipe_named(self.recipe)

    def stands_in_for(self, recipe: str) -> bool:
        """Whether it is the kind of model that serves until that recipe's encoder has come."""
        return self.recipe == FEATURES.name and recipe_named(recipe).uses_encoder


class Prediction(models.Model):
    """The live model's reading of one sentence in the window of those that may come next."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="predictions", db_index=False)
    model = models.ForeignKey(TrainedModel, models.CASCADE)
    spans = models.JSONField()
    rivals = models.JSONField(default=list)
    worth = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["project", "-worth"], name="window_by_worth")]


class Comparison(models.Model):
    """What a job has found so far of several recipes, on one split of the gold."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True)
    trained_on = models.PositiveIntegerField()
    checked_on = models.PositiveIntegerField()
    # The fields of each `Outcome`, with a failure in every language.
    outcomes = models.JSONField(default=list)

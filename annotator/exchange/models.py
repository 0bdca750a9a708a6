from collections.abc import Iterable
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.jobs.models import Job, in_active_language
from annotator.projects.models import Project

_Gold = list[list[Any]] | None


class Upload(models.Model):
    """Files that wait in the data folder while an admin looks at their preview."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    files = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)


class Import(models.Model):
    """One job's files of one split, written in short batches and hidden until published."""

    class Mode(models.TextChoices):
        GOLD = "gold", _("Gold: finished work, to train on and export")
        SUGGESTIONS = "suggestions", _("Suggestions for people to correct")
        TEXT = "text", _("Ignore them, and take the text alone")

    class Split(models.TextChoices):
        TRAIN = "train", _("Train: to learn from")
        DEV = "dev", _("Dev: scores the models, and is never trained on")
        TEST = "test", _("Test: kept aside, and never trained on")

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    job = models.ForeignKey(Job, models.PROTECT)
    mode = models.CharField(max_length=20, choices=Mode)
    split = models.CharField(max_length=10, choices=Split, blank=True)
    published = models.BooleanField(default=False)
    # Kept here so that a project's progress never has to count its sentences.
    sentences = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    entities = models.JSONField(default=dict)  # by label id
    created_at = models.DateTimeField(auto_now_add=True)

    def count_gold(self, gained: Iterable[_Gold], lost: Iterable[_Gold] = ()) -> None:
        for step, golds in ((1, gained), (-1, lost)):
            for gold in golds:
                self.done += step * (gold is not None)
                for span in gold or ():
                    label = str(span[2])
                    self.entities[label] = self.entities.get(label, 0) + step


class ImportReport(models.Model):
    """What became of a finished job's files. It counts sentences, and a rejected record as one."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="report")
    name = models.TextField()
    total = models.PositiveIntegerField()
    imported = models.PositiveIntegerField()
    duplicates = models.PositiveIntegerField()
    rejected = models.PositiveIntegerField()
    # Whether anything in the files was left out or changed.
    has_remarks = models.BooleanField()
    undone = models.BooleanField(default=False)
    added_labels = models.JSONField(default=list)
    # Each file's hash, with its split.
    digests = models.JSONField(default=dict)


class RejectedRecord(models.Model):
    report = models.ForeignKey(ImportReport, models.CASCADE, related_name="rejections")
    file = models.TextField()
    line = models.PositiveIntegerField(null=True)
    reasons = models.JSONField()  # by language

    class Meta:
        ordering = ["pk"]

    @property
    def reason(self) -> str:
        return in_active_language(self.reasons)

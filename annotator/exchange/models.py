from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.jobs.models import Job
from annotator.projects.models import Project


class Import(models.Model):
    """One file. Its sentences are written in short batches, hidden until it is published."""

    class Mode(models.TextChoices):
        GOLD = "gold", _("Gold: finished work, to train on and export")
        SUGGESTIONS = "suggestions", _("Suggestions for people to correct")
        TEXT = "text", _("Ignore them, and take the text alone")

    class Split(models.TextChoices):
        TRAIN = "train"
        DEV = "dev"
        TEST = "test"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    job = models.ForeignKey(Job, models.PROTECT)
    name = models.TextField()
    digest = models.CharField(max_length=64)
    mode = models.CharField(max_length=20, choices=Mode)
    split = models.CharField(max_length=10, choices=Split, blank=True)
    published = models.BooleanField(default=False)
    # Kept here so that a project's progress never has to count its sentences.
    sentences = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

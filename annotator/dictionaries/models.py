from django.db import models

from annotator.projects.models import Label, Project


class Dictionary(models.Model):
    """Phrases and rules for one label."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dictionaries")
    label = models.ForeignKey(Label, models.CASCADE)
    name = models.CharField(max_length=100)
    size = models.PositiveIntegerField(default=0)
    # Raised by each change, so that caches and stale forms can tell.
    version = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    lines = models.TextField()

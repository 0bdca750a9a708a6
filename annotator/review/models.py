from django.db import models

from annotator.accounts.models import User
from annotator.labelling.models import MAX_PHRASE_LENGTH, Sentence
from annotator.projects.models import Project


class Survey(models.Model):
    """Figures that take reading all of a project. A job makes them anew once they are stale."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="surveys")
    stamp = models.TextField()  # how the project stood
    last_revision = models.BigIntegerField()
    figures = models.JSONField(null=True)  # null until all its rows have been written
    reliabilities = models.JSONField(default=dict)
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)


class Phrase(models.Model):
    survey = models.ForeignKey(Survey, models.CASCADE, related_name="phrases", db_index=False)
    text = models.CharField(max_length=MAX_PHRASE_LENGTH)
    counts = models.JSONField()  # label names with their counts, commonest first
    total = models.PositiveIntegerField()
    # How often it has other labels than its commonest.
    others = models.PositiveIntegerField()

    class Meta:
        # Rows are written commonest first.
        indexes = [
            models.Index(fields=["survey", "id"], name="commonest_phrases"),
            models.Index(
                fields=["survey", "-others"], condition=models.Q(others__gt=0), name="varied"
            ),
        ]


class Disagreement(models.Model):
    """See `tagger.scoring.agreement.Difference`."""

    survey = models.ForeignKey(Survey, models.CASCADE, related_name="disagreements")
    sentence = models.ForeignKey(Sentence, models.DO_NOTHING, db_constraint=False, related_name="+")
    first = models.TextField()
    second = models.TextField()
    label = models.TextField()
    other_label = models.TextField()


class Proposal(models.Model):
    survey = models.ForeignKey(Survey, models.CASCADE, related_name="proposals")
    sentence = models.ForeignKey(Sentence, models.DO_NOTHING, db_constraint=False, related_name="+")
    spans = models.JSONField()
    doubts_gold = models.BooleanField()


class Suspect(models.Model):
    """Gold that models which had not learned from it disagree with."""

    sentence = models.OneToOneField(Sentence, models.CASCADE, primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="suspects", db_index=False)
    strength = models.FloatField()
    fix = models.JSONField()
    found_at = models.DateTimeField()
    dismissed = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["project", "dismissed", "-strength"], name="suspects")]


class DismissedPhrase(models.Model):
    """One that is rightly labelled in different ways."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dismissed_phrases")
    text = models.CharField(max_length=MAX_PHRASE_LENGTH)


class BulkChange(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    user = models.ForeignKey(User, models.PROTECT)
    edit = models.JSONField()
    search = models.JSONField()
    sentences = models.PositiveIntegerField(default=0)
    undone = models.BooleanField(default=False)
    job = models.ForeignKey("Job", models.SET_NULL, null=True)  # the change's, or else its undo's
    created_at = models.DateTimeField(auto_now_add=True)


class Comment(models.Model):
    """From a reviewer to one of those who answered or flagged a sentence."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # The author has a copy too, which is the history's.
    recipient = models.ForeignKey(User, models.CASCADE, related_name="+")
    text = models.TextField()
    read = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotator.accounts.models import User
from tagger.models.recipes import QUICK
from tagger.text.spans import MAX_LABEL_LENGTH


class Role(models.IntegerChoices):
    """Each role may do all that a lower one may."""

    ANNOTATOR = 10, _("Annotator")
    REVIEWER = 20, _("Reviewer")
    MANAGER = 30, _("Manager")


class Project(models.Model):
    class Task(models.TextChoices):
        ENTITIES = "entities", _("Entities, such as people and places")
        CHUNKS = "chunks", _("Chunks, such as noun phrases")
        TAGS = "tags", _("A tag on every token, such as its part of speech")

    class Order(models.TextChoices):
        TEACHING = "teaching", _("Those that teach the model most")
        DOCUMENT = "document", _("In the order of the documents")

    slug = models.SlugField(max_length=60, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    guidelines = models.TextField(blank=True)  # Markdown
    task = models.CharField(max_length=20, choices=Task, default=Task.ENTITIES)
    language = models.CharField(max_length=20, blank=True)
    language_given = models.BooleanField(default=False)
    label_set = models.ForeignKey("LabelSet", models.SET_NULL, null=True, related_name="+")
    live_model = models.ForeignKey("TrainedModel", models.SET_NULL, null=True, related_name="+")
    live_model_pinned = models.BooleanField(default=False)
    # The best model so far, which keeps the gate from sinking a little with each round.
    best_model = models.ForeignKey("TrainedModel", models.SET_NULL, null=True, related_name="+")
    # Another project's model or an uploaded one, from which training afresh starts.
    start_model = models.ForeignKey("TrainedModel", models.SET_NULL, null=True, related_name="+")
    handed_out = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    recipe = models.CharField(max_length=50, default=QUICK.name)
    order = models.CharField(max_length=20, choices=Order, default=Order.TEACHING)
    caution = models.SmallIntegerField(default=0)
    check_percent = models.PositiveSmallIntegerField(default=20)
    check_size = models.PositiveIntegerField(default=300)
    later_check_percent = models.PositiveSmallIntegerField(default=5)
    blind_percent = models.PositiveSmallIntegerField(default=25)
    blind_after = models.PositiveIntegerField(default=100)
    shared_percent = models.PositiveSmallIntegerField(default=0)
    shared_by = models.PositiveSmallIntegerField(default=2)

    viewer_role = 0
    """Of the person that `get_project` fetched it for, so that pages can fit themselves to it."""

    def __str__(self) -> str:
        return self.name

    @property
    def tags_tokens(self) -> bool:
        return self.task == self.Task.TAGS

    @property
    def score_name(self) -> str:
        return gettext("Accuracy") if self.tags_tokens else "F1"

    @property
    def spans_name(self) -> str:
        names = {"entities": _("Entities"), "chunks": _("Chunks"), "tags": _("Tokens")}
        return str(names[self.task])

    @property
    def viewer_reviews(self) -> bool:
        return self.viewer_role >= Role.REVIEWER

    @property
    def viewer_manages(self) -> bool:
        return self.viewer_role >= Role.MANAGER


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.ANNOTATOR)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]


class Invitation(models.Model):
    """A link that lets one person in. Only its secret's digest is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(User, models.CASCADE, null=True)
    expires_at = models.DateTimeField()


class Label(models.Model):
    """Stored spans hold a label's id, so a rename, a merge or a deletion reaches all at once.

    A label is in use only once the project's label set lists it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=MAX_LABEL_LENGTH)
    # Answers made before a rename may still be on their way.
    former_names = models.JSONField(default=list)
    key = models.CharField(max_length=1, blank=True)
    colour = models.PositiveSmallIntegerField(default=0)
    description = models.TextField(blank=True)
    examples = models.TextField(blank=True)  # one a line
    # A retired label's spans stay stored. They read as its successor's, or are left out.
    retired = models.BooleanField(default=False)
    successor = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"],
                condition=models.Q(retired=False),
                name="one_label_a_name",
            )
        ]

    def __str__(self) -> str:
        return self.name


class LabelSet(models.Model):
    """The labels in force at one time. An answer says nothing about labels outside its set."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_sets")
    label_ids = models.JSONField(default=list)
    # The ids by the names of the time, since a name may have passed to another label.
    names = models.JSONField(default=dict)

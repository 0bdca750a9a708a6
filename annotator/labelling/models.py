from hashlib import blake2b

from django.db import models
from django.db.models import F, Q

from annotator.accounts.models import User
from annotator.database.prepared import prepared
from annotator.exchange.models import Import
from annotator.projects.models import Label, LabelSet, Project

MAX_PHRASE_LENGTH = 200
UNFINISHED = ("open", "skipped", "shared")
"""The states in which a sentence still wants an answer."""


def digest_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1


class Document(models.Model):
    source = models.ForeignKey(Import, models.CASCADE, db_index=False)
    name = models.TextField(blank=True)
    # Where the text begins in the named document, if it is only a part of that.
    offset = models.PositiveBigIntegerField(default=0)
    meta = models.JSONField(default=dict)
    marked = models.BooleanField(default=False)
    # Hashes of the text and metadata, and of those with the spans: a later import's duplicates.
    text_digest = models.BigIntegerField(default=0)
    labelled_digest = models.BigIntegerField(default=0)
    text = models.TextField()

    class Meta:
        indexes = [
            models.Index(
                fields=["source", "id", "text_digest", "labelled_digest"], name="documents_imported"
            )
        ]


class Sentence(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        SKIPPED = "skipped"
        SHARED = "shared"  # it has an answer, and waits for more
        DISPUTED = "disputed"
        DONE = "done"
        RETIRED = "retired"  # it has been split or joined, and keeps its revisions

    class Picker(models.TextChoices):
        MODEL = "model"
        CHANCE = "chance"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    source = models.ForeignKey(Import, models.CASCADE)
    document = models.ForeignKey(Document, models.CASCADE)
    start = models.PositiveIntegerField()
    # Reading order, which ids do not keep once sentences have been split or joined.
    position = models.GeneratedField(
        expression=F("document") * 2**31 + F("start"),
        output_field=models.BigIntegerField(),
        db_persist=True,
    )
    # A copy of the document's range, so that no query has to read a long document.
    text = models.TextField()
    tokens = models.JSONField(null=True)
    columns = models.JSONField(null=True)
    meta = models.JSONField(null=True)
    # The text's hash. It finds duplicates, and ordering by it shuffles.
    digest = models.BigIntegerField()
    imported_suggestions = models.JSONField(null=True)

    in_check_set = models.BooleanField(default=False)
    blind = models.BooleanField(default=False)
    # Empty where it was imported as gold, or came in reading order.
    picked_by = models.CharField(max_length=10, choices=Picker, blank=True)

    # How many people it is meant for. That is settled by its first answer.
    wanted = models.PositiveSmallIntegerField(null=True)
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, db_index=False, related_name="+")

    # Derived from the revisions.
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    gold = models.JSONField(null=True)
    gold_label_set = models.ForeignKey(LabelSet, models.RESTRICT, null=True, db_index=False)
    gold_at = models.DateTimeField(null=True)
    # Its text has had gold and lost it, so a model may have learned from it.
    was_gold = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["project", "state", "position"], name="sentences_by_state"),
            models.Index(fields=["project", "position"], name="sentences_in_order"),
            models.Index(fields=["project", "state", "digest"], name="sentences_shuffled"),
            models.Index(
                fields=["project", "gold_at"],
                condition=Q(gold_at__isnull=False),
                name="latest_gold",
            ),
            models.Index(fields=["project"], condition=Q(in_check_set=True), name="check_set"),
            models.Index(
                fields=["project", "assignee", "position"],
                condition=Q(assignee__isnull=False),
                name="assigned",
            ),
        ]

    def history(self) -> list["Revision"]:
        """Oldest first."""
        return _revisions_of(self)


@prepared
def _revisions_of(sentence: Sentence) -> models.QuerySet["Revision"]:
    return sentence.revisions.order_by("pk")


class Revision(models.Model):
    """Only ever appended. A person's annotation of a sentence is their last revision of it."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="revisions")
    project = models.ForeignKey(Project, models.CASCADE, related_name="revisions", db_index=False)
    # An import's revisions have a source and no user.
    user = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)
    source = models.ForeignKey(Import, models.DO_NOTHING, null=True, db_index=False)
    # Who gave this answer in the imported file, where that names its annotators.
    annotator = models.TextField(blank=True)
    # A reviewer's decision, which is the gold and is nobody's independent answer.
    is_ruling = models.BooleanField(default=False)
    change = models.ForeignKey("BulkChange", models.RESTRICT, null=True, db_index=False)
    # Null is a skip; an empty list is "no entities".
    spans = models.JSONField(null=True)
    # The person has taken their answer or skip back.
    withdrawn = models.BooleanField(default=False)
    suggestions = models.JSONField(default=list)
    # What was done to the suggestions, as the fields of `Edits`.
    edits = models.JSONField(null=True)
    label_set = models.ForeignKey(LabelSet, models.RESTRICT, null=True, db_index=False)
    active_ms = models.PositiveIntegerField(null=True)
    idempotency_key = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "id"], condition=Q(user__isnull=False), name="latest_work"
            ),
            models.Index(
                fields=["user", "sentence"], condition=Q(user__isnull=False), name="own_work"
            ),
            models.Index(
                fields=["project", "annotator"], condition=~Q(annotator=""), name="named_work"
            ),
            models.Index(fields=["change"], condition=Q(change__isnull=False), name="bulk_work"),
        ]


class TextBlock(models.Model):
    """Many sentences' texts in lower case, which are searched far faster than row by row."""

    source = models.ForeignKey(Import, models.CASCADE)
    ids = models.BinaryField()  # 64 bits each, little-endian
    texts = models.BinaryField()  # UTF-8, with a NUL after each but the last


class Mention(models.Model):
    """One span of gold, derived from it so that phrases can be looked up and counted."""

    sentence = models.ForeignKey(Sentence, models.CASCADE)
    label = models.ForeignKey(Label, models.CASCADE, db_index=False)
    phrase = models.CharField(max_length=MAX_PHRASE_LENGTH)

    class Meta:
        indexes = [models.Index(fields=["label", "phrase", "sentence"], name="phrases")]


class Flag(models.Model):
    """A person's request that a reviewer look at a sentence."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="flags")
    project = models.ForeignKey(Project, models.CASCADE, related_name="flags")
    user = models.ForeignKey(User, models.PROTECT)
    comment = models.TextField(blank=True)
    resolved = models.BooleanField(default=False)
    resolved_by = models.ForeignKey(Revision, models.DO_NOTHING, null=True, db_index=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Reservation(models.Model):
    """Keeps a sentence for one person for a while."""

    sentence = models.OneToOneField(Sentence, models.CASCADE)
    project = models.ForeignKey(Project, models.CASCADE, related_name="reservations")
    user = models.ForeignKey(User, models.CASCADE)
    expires_at = models.DateTimeField()
    for_review = models.BooleanField(default=False)
    suggestions = models.JSONField(default=list)

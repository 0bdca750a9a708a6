"""Django looks for an app's models here; each is defined beside its subject."""

from annotator.accounts.models import ApiToken, SignInAttempt, User
from annotator.dictionaries.models import Dictionary
from annotator.exchange.models import Import, ImportReport, RejectedRecord, Upload
from annotator.jobs.models import Job, Worker
from annotator.labelling.models import (
    Document,
    Flag,
    Mention,
    Reservation,
    Revision,
    Sentence,
    TextBlock,
)
from annotator.projects.models import Invitation, Label, LabelSet, Membership, Project
from annotator.review.models import (
    BulkChange,
    Comment,
    Disagreement,
    DismissedPhrase,
    Phrase,
    Proposal,
    Survey,
    Suspect,
)
from annotator.training.models import Comparison, Prediction, TrainedModel

__all__ = [
    "ApiToken",
    "BulkChange",
    "Comment",
    "Comparison",
    "Dictionary",
    "Disagreement",
    "DismissedPhrase",
    "Document",
    "Flag",
    "Import",
    "ImportReport",
    "Invitation",
    "Job",
    "Label",
    "LabelSet",
    "Membership",
    "Mention",
    "Phrase",
    "Prediction",
    "Project",
    "Proposal",
    "RejectedRecord",
    "Reservation",
    "Revision",
    "Sentence",
    "SignInAttempt",
    "Survey",
    "Suspect",
    "TextBlock",
    "TrainedModel",
    "Upload",
    "User",
    "Worker",
]
